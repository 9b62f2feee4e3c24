//! `checkpoint`: where the work in a scope stands.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::Scope;
use wikic_compiler::config::Visibility;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;
use wikic_engine::{ToolContext, memory, naming};

use super::create::{self, Created};
use super::{Subject, Terms, Written};
use crate::list::List;
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Checkpoint;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// One line.
    title: String,
    /// What the work is meant to achieve.
    intent: String,
    /// What is done or decided. Cite notes as `[[id]]`.
    established: List,
    /// What is under way, with the next step.
    pursuing: List,
    /// What is still unknown.
    open_questions: List,
    /// The `mem/folder` of the work.
    #[schemars(length(max = 200))]
    scope: Option<Scope>,
    /// Another name for `scope`.
    #[schemars(length(max = 200))]
    domain: Option<Scope>,
    /// More scopes whose reads should find it.
    also: Option<List>,
    /// Words to find it by.
    tags: Option<List>,
    /// The ids of the scope's checkpoint and of each overdue one above. They are archived.
    supersedes: Option<List>,
    /// Only where a mem has several `one_per_scope` types.
    #[serde(rename = "type")]
    type_name: Option<String>,
    /// As in `create`.
    visibility: Option<Visibility>,
    #[serde(flatten)]
    terms: Terms,
}

impl Tool for Checkpoint {
    const NAME: &str = "checkpoint";
    const DESCRIPTION: &str = "Records where the work in a scope stands, for the next \
        conversation. A scope has one, so name the last in `supersedes`.";
    type Arguments = Arguments;
    type Answer = Written<Created>;

    fn is_served(view: &View<'_>) -> bool {
        memory::has_checkpoint_types(view)
    }
}

impl WriteTool for Checkpoint {
    const EFFECT: Effect = Effect::Changes { is_idempotent: false };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Created>, Refusal> {
        let request =
            arguments.terms.request(Self::NAME, arguments.supersedes.iter().flat_map(List::items));
        let session = request.session.unwrap_or(&context.caller.session);
        let planner =
            |view: &View<'_>, plan: &mut Plan| checkpoint(view, plan, &arguments, session);
        context.write(&request, planner).map(Written::from)
    }
}

pub(crate) fn checkpoint(
    view: &View<'_>,
    plan: &mut Plan,
    arguments: &Arguments,
    session: &str,
) -> Result<(Subject, Created), Refusal> {
    let scope = view.memory_scope(arguments.scope.as_ref().or(arguments.domain.as_ref()));
    let domain = view.memory_scope(arguments.domain.as_ref());
    if arguments.domain.is_some()
        && view.scope(domain.as_ref(), None) != view.scope(scope.as_ref(), None)
    {
        return Err(invalid_arguments([Fault::new("domain", "differs from `scope`")]));
    }
    let mem = naming::folder_of_scope(view, scope.as_ref(), arguments.visibility)?.mem;
    let entity_type = match &arguments.type_name {
        Some(name) => mem.schemas.entity_type(name).filter(|it| it.traits.one_per_scope),
        None => mem.checkpoint_type(),
    };
    let entity_type = entity_type.ok_or_else(|| {
        let allowed = mem.schemas.types().filter(|it| it.traits.one_per_scope);
        let mems = view.mems().filter(|it| it.checkpoint_type().is_some());
        Refusal::new(
            Code::UnknownEntityType,
            format!("`{}` has no such type of checkpoint", mem.name),
        )
        .with_detail("allowed", Vec::from_iter(allowed.map(|it| it.name.as_str())))
        .with_detail("mems", Vec::from_iter(mems.map(|it| it.name)))
        .with_remedy("Pick a `type` from `details.allowed`, or a scope in one of `details.mems`.")
    })?;
    let sections = [
        ("intent", arguments.intent.clone()),
        ("established", arguments.established.markdown()),
        ("pursuing", arguments.pursuing.markdown()),
        ("open_questions", arguments.open_questions.markdown()),
    ];
    let wanted = create::Wanted {
        entity_type: Some(entity_type.name.to_string()),
        title: arguments.title.clone(),
        sections: sections.into_iter().map(|(key, text)| (key.into(), text)).collect(),
        scope,
        visibility: arguments.visibility,
        also: arguments.also.clone(),
        supersedes: arguments.supersedes.clone(),
        ..create::Wanted::default()
    };
    let batch = create::Batch { is_memory: true, ..create::Batch::alone(session) };
    let (mut draft, created) = create::begin(view, plan, &wanted, &batch)?;
    draft.set_tags("tags", arguments.tags.as_ref());
    Ok((draft.finish(plan), created))
}
