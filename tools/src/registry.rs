//! The list of all tools.

use std::sync::LazyLock;

use serde_json::Value;
use wikic_engine::ToolContext;
use wikic_engine::access::Caller;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::view::View;
use wikic_engine::write::secrets;

use crate::tool::{Answer, Effect, ReadTool, Reply, Tool, WriteTool};
use crate::{arguments, reading, untrusted, writing};

pub(crate) static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    vec![
        reader::<reading::overview::Overview>(),
        reader::<reading::schema::Schema>(),
        reader::<reading::search::Search>(),
        reader::<reading::query::Query>(),
        reader::<reading::entity::Entity>(),
        reader::<reading::resolve::Resolve>(),
        reader::<reading::graph::Graph>(),
        reader::<reading::context::Context>(),
        reader::<reading::ask::Ask>(),
        reader::<reading::readiness::CheckReadiness>(),
        reader::<reading::check::Check>(),
        reader::<reading::changes::Changes>(),
        writer::<writing::create::Create>(),
        writer::<writing::update::Update>(),
        writer::<writing::relate::Relate>(),
        writer::<writing::rename::Rename>(),
        writer::<writing::r#move::Move>(),
        writer::<writing::archive::Archive>(),
        writer::<writing::delete::Delete>(),
        writer::<writing::refactor::Refactor>(),
        writer::<writing::remember::Remember>(),
        writer::<writing::checkpoint::Checkpoint>(),
        writer::<writing::ingest::Ingest>(),
        writer::<writing::respond::Respond>(),
    ]
});

pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) effect: Effect,
    pub(crate) schema: Value,
    pub(crate) is_served: fn(&View<'_>) -> bool,
    pub(crate) stores_questions: fn(&View<'_>) -> bool,
    pub(crate) run: Run,
}

impl Entry {
    pub(crate) fn is_offered(&self, caller: &Caller, view: Option<&View<'_>>) -> bool {
        (self.effect == Effect::Reads || !caller.is_read_only) && view.is_none_or(self.is_served)
    }
}

/// Takes the tool's schema and the caller's arguments.
type Run = fn(ToolContext<'_>, &Value, Value) -> Result<Reply, Refusal>;

fn reader<T: ReadTool>() -> Entry {
    entry::<T>(Effect::Reads, |context, schema, given| {
        reply(&run_reader::<T>(context, schema, given)?)
    })
}

pub(crate) fn run_reader<T: ReadTool>(
    context: ToolContext<'_>,
    schema: &Value,
    given: Value,
) -> Result<T::Answer, Refusal> {
    let given = arguments::normalized(schema, given);
    let run = |given| {
        let arguments = arguments::parse(schema, given)?;
        if let Some(name) = T::rereads(&arguments) {
            context.reread(name);
        }
        context.read(|view| T::run(view, arguments))
    };
    let answer = run(given.clone());
    if context.has_outdated_files() { run(given) } else { answer }
}

fn writer<T: WriteTool>() -> Entry {
    entry::<T>(T::EFFECT, |context, schema, given| {
        let given = arguments::normalized(schema, given);
        secrets::check_arguments(&given)?;
        reply(&T::run(context, arguments::parse(schema, given)?)?)
    })
}

fn entry<T: Tool>(effect: Effect, run: Run) -> Entry {
    let schema = arguments::schema_of::<T::Arguments>();
    Entry {
        name: T::NAME,
        description: T::DESCRIPTION,
        effect,
        schema,
        is_served: T::is_served,
        stores_questions: T::stores_questions,
        run,
    }
}

fn reply(answer: &impl Answer) -> Result<Reply, Refusal> {
    let structured = serde_json::to_value(answer)
        .map_err(|error| Refusal::new(Code::InternalError, error.to_string()))?;
    Ok(Reply { structured: untrusted::marked_first(structured), text: answer.text() })
}
