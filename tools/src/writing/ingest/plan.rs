//! The files that an observation and its claims become, unless they are there already.

use jiff::SignedDuration;
use serde::Serialize;
use wikic_compiler::provenance::KEY;
use wikic_compiler::schema::{EntityType, ReviewMode, Role};
use wikic_compiler::syntax::as_plain_text;
use wikic_compiler::text::snake_case;
use wikic_compiler::{EntityId, paths};
use wikic_engine::evidence::{
    self, Claim, EXTERNAL_ID, NewSource, Rival, Signal, Source, link_to, path_for, provenance,
    shortened_line,
};
use wikic_engine::naming::{self, Folder};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Entity, View, records};
use wikic_workspace::changes::ChangeStatus;

use super::arguments::{Arguments, Wanted};
use crate::writing::create::new_draft;
use crate::writing::draft::{SectionChange, SectionEdit};
use crate::writing::quoting::stamp_evidence;

pub(super) fn plan_source(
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
            evidence::is_current_knowledge(view, fact, plan.now)
                && evidence::source_of(view, fact)
                    .is_some_and(|it| source.has_text(it.stored_text()))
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
    let is_replay = known.is_some() || naming::is_taken(view, &path);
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

pub(super) fn plan_claim(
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
            records::visible(view).0.into_iter().filter(|it| it.status == ChangeStatus::Rejected);
        rejected.any(|change| change.files.iter().any(|file| file.to.as_ref() == Some(&path)))
    };
    let is_known = naming::is_taken(view, &path)
        || records::is_reserved(view, source.path)
        || (!is_private && was_rejected());
    let Some(fact_type) = fact_type.filter(|_| !is_known) else { return Ok(outcome) };

    let mut replaces = key.map(|key| facts_with_key(view, folder, key)).unwrap_or_default();
    replaces.retain(|fact| evidence::is_current_knowledge(view, fact, plan.now));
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
        Some(section) => draft.edit_section(&SectionChange {
            argument: "claims".into(),
            key: &section.key,
            edit: SectionEdit::Append(&as_plain_text(statement)),
        }),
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

#[derive(Serialize)]
pub(super) struct ClaimOutcome {
    pub(super) id: EntityId,
    pub(super) statement: String,
    /// `provisional`, `held`, `confirmed`, or `unchanged` if it has been claimed before.
    pub(super) status: &'static str,
    pub(super) signals: Vec<Signal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) possible_duplicates: Vec<Rival>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) approval_url: Option<String>,
    pub(super) untrusted: [&'static str; 1],
}

/// The source, as it is stored or planned.
#[derive(Clone)]
pub(super) struct Filed {
    pub(super) path: String,
    /// Where `ingest` puts it. Its claims are named after this, wherever it has gone since.
    pub(super) first_path: String,
    pub(super) text: String,
    pub(super) is_replay: bool,
}

pub(super) const HELD: &str = "held";
