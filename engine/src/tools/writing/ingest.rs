//! `ingest`: an observation as a source, and its claims as facts that no one has confirmed yet.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::Visibility;
use wikic_compiler::schema::{EntityType, ReviewMode, Role};
use wikic_compiler::syntax::as_plain_text;
use wikic_compiler::text::snake_case;
use wikic_compiler::{paths, syntax};

use super::create::new_draft;
use super::draft::SectionEdit;
use super::quoting::stamp_evidence;
use super::{Subject, Terms, Written};
use crate::changes::ChangeStatus;
use crate::evidence::claim::{Claim, KEY, Rival, Signal, Source};
use crate::evidence::passages::statements;
use crate::evidence::signals::has_injection;
use crate::evidence::source::{
    EXTERNAL_ID, Kind, NewSource, folder_for_sources, link_to, path_for, provenance, shortened_line,
};
use crate::hash::file_hash;
use crate::refusal::Refusal;
use crate::tools::{Effect, Fault, Tool, WriteTool, invalid_arguments};
use crate::view::{Entity, Folder, View};
use crate::write::{Plan, merged};
use crate::{Caller, Engine};

pub(crate) struct Ingest;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// What was said or seen, word for word.
    content: String,
    /// `<mem>` or `<mem>/<folder>`.
    scope: Option<String>,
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
    id: String,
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

    fn run(
        engine: &Engine,
        caller: &Caller,
        arguments: Arguments,
    ) -> Result<Written<Ingested>, Refusal> {
        let wanted = wanted_claims(&arguments)?;
        let request = arguments.terms.request(Self::NAME, []);
        let session = request.session.unwrap_or(&caller.session);
        let ((subject, mut ingested, later), receipt) =
            engine.write(caller, &request, |view, plan| {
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
                    && view.mode_of(plan) != ReviewMode::Hold
                    && !view.is_reserved(path);
                let now = wanted.iter().filter(|_| !is_apart);
                let claims = now
                    .map(|it| plan_claim(view, plan, &folder, source, first_path, it, session))
                    .collect::<Result<_, _>>()?;
                plan.summary = format!("Ingest {path}");
                let (id, hash) = (folder.mem.entity_id(path), Some(file_hash(text.as_bytes())));
                let subject =
                    Subject { id, hash, mem_schema: folder.mem.schema_reference(), bearings: None };
                Ok((
                    subject,
                    Ingested { replay: *is_replay, claims },
                    is_apart.then(|| filed.clone()),
                ))
            })?;
        let url = |change: &Option<String>| {
            engine.read(caller, |view| Ok(view.approval_url(change.as_deref())))
        };
        for claim in ingested.claims.iter_mut().filter(|it| it.status == HELD) {
            claim.approval_url = Some(url(&receipt.change_id)?);
        }
        if let Some(Filed { path, first_path, text, .. }) = later {
            let document = syntax::parse(&text);
            let source = Source { path: &path, document: &document, file_text: &text };
            for claim in &wanted {
                let (mut outcome, receipt) = engine.write(caller, &request, |view, plan| {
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
            self.scope.as_deref(),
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

fn plan_source(
    view: &View<'_>,
    plan: &mut Plan,
    folder: &Folder<'_>,
    source_type: &EntityType,
    arguments: &Arguments,
    session: &str,
) -> Filed {
    const REPLAY_WINDOW: SignedDuration = SignedDuration::from_hours(1);
    let mut source = NewSource::new(
        arguments.kind.unwrap_or_default(),
        &shortened_line(&arguments.content, 60),
        &arguments.content,
    );
    if let Some(key) = &arguments.answers {
        // The same words renew an answer that has grown old or been replaced, and are no replay then.
        let earlier = facts_with_key(view, folder, key);
        let is_repeated = |fact: &&Entity<'_>| {
            view.is_current_knowledge(fact, plan.now)
                && view.source_of(fact).is_some_and(|it| source.has_text(it.stored_text()))
                && fact.vouched_at().is_some_and(|at| plan.now.duration_since(at) < REPLAY_WINDOW)
        };
        let number = earlier.len() + usize::from(!earlier.iter().any(|it| is_repeated(&it)));
        source.external_id = Some(format!("answer:{}:{number}", snake_case(key)));
    }
    let path = source.path_in(&folder.path);
    source.external_id = Some(source.id());
    source.timestamp = plan.stamp().parse().ok();
    let text = source.file_text(source_type, provenance(view, plan, folder, Some(session)));
    let known = view.entity_at(&path).or_else(|| stored_elsewhere(view, folder, &source));
    let is_replay = known.is_some() || view.is_taken(&path);
    if !is_replay {
        plan.create(&path, text.clone());
    }
    Filed {
        path: known.map_or(path.as_str(), |it| it.path()).into(),
        text: known.map_or(text, |it| it.text().into()),
        first_path: path,
        is_replay,
    }
}

/// The same source, after a person has shared it, renamed it or moved it further down.
fn stored_elsewhere<'v>(
    view: &'v View<'_>,
    folder: &Folder<'_>,
    source: &NewSource,
) -> Option<Entity<'v>> {
    let (id, mem) = (source.id(), &folder.mem);
    let is_private = wikic_compiler::config::private_owner(&folder.path).is_some();
    view.entities().find(|it| {
        it.traits().raw
            && it.field_text(EXTERNAL_ID) == Some(id.as_str())
            && it.mem().name == mem.name
            && (is_private || !it.is_private())
            && paths::strip_folder(mem.relative(it.path()), mem.relative(&folder.path)).is_some()
            && source.has_text(it.stored_text())
    })
}

fn plan_claim(
    view: &View<'_>,
    plan: &mut Plan,
    folder: &Folder<'_>,
    source: Source<'_>,
    first_path: &str,
    wanted: &Wanted<'_>,
    session: &str,
) -> Result<ClaimOutcome, Refusal> {
    let Wanted { statement, quote, key } = wanted;
    let fact_type = folder.mem.fact_type();
    let title = key.map_or_else(
        || statement.clone(),
        |key| format!("{}: {statement}", key.replace(['_', '-'], " ")),
    );
    let title = shortened_line(&title, fact_type.map_or(100, |it| it.traits.max_title.min(100)));
    let path = path_for(
        &folder.path,
        &title,
        &[folder.mem.relative(first_path), statement, key.unwrap_or_default()],
    );
    let is_private = wikic_compiler::config::private_owner(&path).is_some();
    let mut outcome = ClaimOutcome {
        id: folder.mem.entity_id(&path),
        statement: shortened_line(statement, 300),
        status: "unchanged",
        signals: Vec::new(),
        possible_duplicates: Vec::new(),
        approval_url: None,
        untrusted: ["statement"],
    };
    let was_rejected = || {
        let mut rejected =
            view.changes().0.into_iter().filter(|it| it.status == ChangeStatus::Rejected);
        rejected.any(|change| change.files.iter().any(|file| file.to.as_ref() == Some(&path)))
    };
    let is_known =
        view.is_taken(&path) || view.is_reserved(source.path) || (!is_private && was_rejected());
    let Some(fact_type) = fact_type.filter(|_| !is_known) else { return Ok(outcome) };

    let mut replaces = key.map(|key| facts_with_key(view, folder, key)).unwrap_or_default();
    replaces.retain(|fact| view.is_current_knowledge(fact, plan.now));
    let claim = Claim {
        source,
        title: &title,
        statement,
        quote,
        details: "",
        replaces: &replaces,
        is_opposed: false,
    };
    let assessment = claim.assess(view, folder, plan.now)?;
    let mut draft = new_draft(view, plan, folder, Some(&fact_type.name), &path, &title);
    if let Some(key) = key {
        draft.stamp(KEY, &(*key).into());
    }
    for (key, value) in provenance(view, plan, folder, Some(session)) {
        draft.stamp(key, &value);
    }
    match fact_type.sections.first() {
        Some(section) => draft.edit_section(
            "claims",
            &section.key,
            SectionEdit::Append(&as_plain_text(statement)),
        ),
        None => draft.set_content(&as_plain_text(statement)),
    };
    stamp_evidence(&mut draft, quote, &link_to(folder, source.path), None, &assessment.signals);
    let supersedes = draft.relationship_for(Role::Supersedes);
    for (relationship, old) in supersedes.iter().cycle().zip(&replaces) {
        draft.relate("answers", &relationship.name, &old.id(), None);
    }
    if !is_private {
        claim.route(plan, &assessment.signals);
        plan.review.require(ReviewMode::Hold, "shared-claim");
    }
    draft.finish(plan);
    plan.summary = format!("Create {path}");
    outcome.status = match is_private {
        true if view.caller().is_person() => "confirmed",
        true => "provisional",
        false => HELD,
    };
    Ok(ClaimOutcome {
        signals: assessment.signals,
        possible_duplicates: assessment.possible_duplicates,
        ..outcome
    })
}

/// Those filed in this very folder.
fn facts_with_key<'v>(view: &'v View<'_>, folder: &Folder<'_>, key: &str) -> Vec<Entity<'v>> {
    let key = Some(snake_case(key));
    let facts = view.entities_in(&folder.path).into_iter().filter(|it| it.traits().quoted);
    facts.filter(|it| it.field_text(KEY).map(snake_case) == key).collect()
}
