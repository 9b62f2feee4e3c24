//! The list of all tools.

use std::sync::LazyLock;

use serde_json::Value;

use super::{Answer, Effect, ReadTool, Reply, Tool, WriteTool, arguments};
use crate::refusal::{Code, Refusal};
use crate::view::View;
use crate::{Caller, Engine};

pub(super) static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    vec![
        reader::<super::overview::Overview>(),
        reader::<super::schema::Schema>(),
        reader::<super::search::Search>(),
        reader::<super::entity::Entity>(),
        reader::<super::resolve::Resolve>(),
        reader::<super::graph::Graph>(),
        reader::<super::context::Context>(),
        reader::<super::ask::Ask>(),
        reader::<super::readiness::CheckReadiness>(),
        reader::<super::check::Check>(),
        reader::<super::changes::Changes>(),
        writer::<super::writing::create::Create>(),
        writer::<super::writing::update::Update>(),
        writer::<super::writing::relate::Relate>(),
        writer::<super::writing::rename::Rename>(),
        writer::<super::writing::r#move::Move>(),
        writer::<super::writing::archive::Archive>(),
        writer::<super::writing::remember::Remember>(),
        writer::<super::writing::checkpoint::Checkpoint>(),
        writer::<super::writing::ingest::Ingest>(),
        writer::<super::writing::respond::Respond>(),
    ]
});

pub(super) struct Entry {
    pub(super) name: &'static str,
    pub(super) description: &'static str,
    pub(super) effect: Effect,
    pub(super) schema: Value,
    pub(super) is_served: fn(&View<'_>) -> bool,
    pub(super) run: Run,
}

impl Entry {
    pub(super) fn is_offered(&self, caller: &Caller, view: Option<&View<'_>>) -> bool {
        (self.effect == Effect::Reads || !caller.is_read_only) && view.is_none_or(self.is_served)
    }
}

/// Takes the tool's schema and the caller's arguments.
type Run = fn(&Engine, &Caller, &Value, Value) -> Result<Reply, Refusal>;

fn reader<T: ReadTool>() -> Entry {
    entry::<T>(Effect::Reads, |engine, caller, schema, given| {
        let arguments = arguments::parse(schema, given)?;
        if let Some(name) = T::rereads(&arguments) {
            engine.reread(name);
        }
        reply(&engine.read(caller, |view| T::run(view, arguments))?)
    })
}

fn writer<T: WriteTool>() -> Entry {
    entry::<T>(T::EFFECT, |engine, caller, schema, given| {
        crate::write::secrets::check_arguments(&given)?;
        reply(&T::run(engine, caller, arguments::parse(schema, given)?)?)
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
        run,
    }
}

fn reply(answer: &impl Answer) -> Result<Reply, Refusal> {
    let structured = serde_json::to_value(answer)
        .map_err(|error| Refusal::new(Code::InternalError, error.to_string()))?;
    Ok(Reply { structured, text: answer.text() })
}
