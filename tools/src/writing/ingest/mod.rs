//! `ingest`: an observation as a source, and its claims as facts that no one has confirmed yet.

mod arguments;
mod plan;

pub(crate) use arguments::Arguments;
use arguments::wanted_claims;
use plan::{ClaimOutcome, Filed, HELD, plan_claim, plan_source};
use serde::Serialize;
use wikic_compiler::schema::ReviewMode;
use wikic_compiler::syntax;
use wikic_engine::evidence::Source;
use wikic_engine::refusal::{Refusal, merged};
use wikic_engine::view::{View, records};
use wikic_engine::{ToolContext, approval};
use wikic_workspace::{ChangeId, ContentHash};

use super::{Subject, Written};
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Ingest;

#[derive(Serialize)]
pub(crate) struct Ingested {
    /// Whether the source was there already.
    replay: bool,
    claims: Vec<ClaimOutcome>,
    /// Why a reply has become no fact.
    #[serde(skip_serializing_if = "Option::is_none")]
    unanswered: Option<&'static str>,
}

const UNANSWERED: &str = "The reply says that the answer is not known, so the gap stays. Do not ask \
    again: tell the person what it blocks.";

impl Tool for Ingest {
    const NAME: &str = "ingest";
    const DESCRIPTION: &str = "Stores an observation unchanged as a source, and its claims as facts: provisional \
        if private, held for review if shared. A replay stores nothing.";
    type Arguments = Arguments;
    type Answer = Written<Ingested>;

    fn is_served(view: &View<'_>) -> bool {
        view.has_type(|it| it.traits.raw)
    }
}

impl WriteTool for Ingest {
    const EFFECT: Effect = Effect::Adds { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Ingested>, Refusal> {
        let wanted = wanted_claims(&arguments)?;
        let request = arguments.terms.request(Self::NAME, []);
        let session = request.session.unwrap_or(&context.caller.session);
        let ((subject, mut ingested, later), receipt) = context.write(&request, |view, plan| {
            let (folder, source_type) = arguments.folder(view)?;
            let filed = plan_source(view, plan, &folder, source_type, &arguments, session);
            let Filed { path, first_path, text, is_replay } = &filed;
            let document = syntax::parse(text);
            let source = Source { path, document: &document, file_text: text };
            let given = arguments.claims.iter().flatten().enumerate();
            let faults = given.filter_map(|(index, it)| {
                source.verify(&format!("claims[{index}].quote"), &it.quote, None).err()
            });
            merged(faults.collect()).map_or(Ok(()), Err)?;
            // A shared claim is a change of its own, so that a person can decide on each.
            let is_apart = !arguments.is_private()
                && !request.is_dry_run
                && approval::mode_of(view, plan) != ReviewMode::Hold
                && !records::is_reserved(view, path);
            let now = wanted.iter().filter(|_| !is_apart);
            let claims = now
                .map(|it| plan_claim(view, plan, &folder, source, first_path, it, session))
                .collect::<Result<_, _>>()?;
            plan.summary = format!("Ingest {path}");
            let (id, hash) =
                (folder.mem.entity_id(path), Some(ContentHash::of_bytes(text.as_bytes())));
            let subject =
                Subject { id, hash, mem_schema: folder.mem.schema_reference(), breadcrumbs: None };
            let unanswered = arguments.is_unanswered().then_some(UNANSWERED);
            Ok((
                subject,
                Ingested { replay: *is_replay, claims, unanswered },
                is_apart.then(|| filed.clone()),
            ))
        })?;
        let url = |change: &Option<ChangeId>| {
            context.read(|view| Ok(approval::url(view, change.as_deref())))
        };
        for claim in ingested.claims.iter_mut().filter(|it| it.status == HELD) {
            claim.approval_url = Some(url(&receipt.change_id)?);
        }
        if let Some(Filed { path, first_path, text, .. }) = later {
            let document = syntax::parse(&text);
            let source = Source { path: &path, document: &document, file_text: &text };
            for claim in &wanted {
                let (mut outcome, receipt) = context.write(&request, |view, plan| {
                    plan_claim(
                        view,
                        plan,
                        &arguments.folder(view)?.0,
                        source,
                        &first_path,
                        claim,
                        session,
                    )
                })?;
                outcome.approval_url =
                    receipt.is_held().then(|| url(&receipt.change_id)).transpose()?;
                ingested.claims.push(outcome);
            }
        }
        Ok(Written::from(((subject, ingested), receipt)))
    }
}
