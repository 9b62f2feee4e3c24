//! `ingest`: an observation as a source, and its claims as facts that no one has confirmed yet.

mod plan;

use plan::{plan_claim, plan_source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::Visibility;
use wikic_compiler::schema::{EntityType, ReviewMode};
use wikic_compiler::{EntityId, Scope, syntax};
use wikic_engine::evidence::{
    Kind, Rival, Signal, Source, folder_for_sources, has_injection, shortened_line, statements,
};
use wikic_engine::naming::Folder;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments, merged};
use wikic_engine::view::{View, records};
use wikic_engine::{ToolContext, approval};
use wikic_workspace::{ChangeId, ContentHash};

use super::{Subject, Terms, Written};
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Ingest;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// What was said or seen, word for word.
    content: String,
    /// `<mem>` or `<mem>/<folder>`.
    scope: Option<Scope>,
    /// By default `observation`.
    kind: Option<Kind>,
    /// What it establishes. With none, a short message's statements are taken.
    #[schemars(length(max = 20))]
    claims: Option<Vec<GivenClaim>>,
    /// The key of the requirement to which `content` is the person's reply.
    #[schemars(length(min = 1, max = 200))]
    answers: Option<String>,
    /// By default `private`. Shared claims wait for a person.
    visibility: Option<Visibility>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Deserialize, JsonSchema)]
struct GivenClaim {
    /// One sentence.
    #[schemars(length(max = 2000))]
    statement: String,
    /// At least 20 characters of `content`.
    quote: String,
}

#[derive(Serialize)]
pub(crate) struct Ingested {
    /// Whether the source was there already.
    replay: bool,
    claims: Vec<ClaimOutcome>,
}

#[derive(Serialize)]
struct ClaimOutcome {
    id: EntityId,
    statement: String,
    /// `provisional`, `held`, `confirmed`, or `unchanged` if it has been claimed before.
    status: &'static str,
    signals: Vec<Signal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    possible_duplicates: Vec<Rival>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval_url: Option<String>,
    untrusted: [&'static str; 1],
}

/// A claim from any of the three origins.
struct Wanted<'a> {
    statement: String,
    quote: &'a str,
    key: Option<&'a str>,
}

/// The source, as it is stored or planned.
#[derive(Clone)]
struct Filed {
    path: String,
    /// Where `ingest` puts it. Its claims are named after this, wherever it has gone since.
    first_path: String,
    text: String,
    is_replay: bool,
}

const HELD: &str = "held";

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
            Ok((subject, Ingested { replay: *is_replay, claims }, is_apart.then(|| filed.clone())))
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

impl Arguments {
    fn is_private(&self) -> bool {
        self.visibility.is_none_or(|it| it == Visibility::Private)
    }

    fn folder<'v>(&self, view: &'v View<'_>) -> Result<(Folder<'v>, &'v EntityType), Refusal> {
        let found = folder_for_sources(
            view,
            self.scope.as_ref(),
            self.visibility.or(Some(Visibility::Private)),
        )?;
        let has_claims =
            self.answers.is_some() || self.claims.as_ref().is_some_and(|it| !it.is_empty());
        match found.0.mem.fact_type() {
            None if has_claims => Err(invalid_arguments([Fault::new(
                "scope",
                "is in a mem with no `quoted` type for claims",
            )])),
            _ => Ok(found),
        }
    }
}

fn wanted_claims(arguments: &Arguments) -> Result<Vec<Wanted<'_>>, Refusal> {
    const LONGEST_REPLY: usize = 20_000;
    let content = arguments.content.trim();
    let given = arguments.claims.as_deref().unwrap_or_default();
    let mut faults = Vec::from_iter(content.is_empty().then(|| Fault::new("content", "is empty")));
    let empty = given.iter().enumerate().filter(|(_, claim)| claim.statement.trim().is_empty());
    faults.extend(
        empty.map(|(index, _)| Fault::new(&format!("claims[{index}].statement"), "is empty")),
    );
    if arguments.answers.is_some() && content.chars().count() > LONGEST_REPLY {
        faults.push(Fault::new(
            "content",
            format!(
                "is longer than the {LONGEST_REPLY} characters of a reply; give `claims` instead"
            ),
        ));
    }
    if !faults.is_empty() {
        return Err(invalid_arguments(faults));
    }
    let claim = |statement: &str, quote, key| Wanted {
        statement: shortened_line(statement, LONGEST_REPLY),
        quote,
        key,
    };
    let mut wanted =
        Vec::from_iter(given.iter().map(|it| claim(&it.statement, it.quote.as_str(), None)));
    wanted
        .extend(arguments.answers.as_deref().map(|key| claim(content, content, Some(key.trim()))));
    let is_message = matches!(arguments.kind, None | Some(Kind::Message | Kind::Observation));
    // Nobody has chosen these sentences, so an instruction among them would become a statement.
    if arguments.claims.is_none() && wanted.is_empty() && is_message && !has_injection(content) {
        wanted.extend(statements(content).into_iter().map(|it| claim(it, it, None)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    wanted.retain(|it| seen.insert((it.statement.clone(), it.key)));
    Ok(wanted)
}
