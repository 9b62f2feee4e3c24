//! A change as the command line, the editor and the pages show it.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::{Content, EntityId, Scope, paths, syntax};
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::{
    Change, ChangeKind, ChangeStatus, Damage, Decision, FileRecord, NoText, Note, UNDO_DATA,
};
use wikic_workspace::{ChangeId, ContentHash, clock};

use crate::decisions::Presence;
use crate::decisions::bulk::risks;
use crate::decisions::confirmations::Confirmations;
use crate::decisions::targets::{hash_of_change, subject_paths, with_present_path};
use crate::diff::{FileDiff, diff_lines};
use crate::filter::{Filter, is_decision, scope_of};
use crate::three_way::has_same_lines;

const NOT_RECORDED_WHOLE: &str =
    "the note as this change left it is not recorded whole, so read it as it is now";

#[derive(Serialize)]
pub struct Item {
    pub change_id: ChangeId,
    /// A decision repeats this, and fails if the content has changed since.
    pub hash: ContentHash,
    pub status: ChangeStatus,
    pub group: Group,
    /// The scope of the first file.
    pub scope: Scope,
    /// Where the first file is now.
    pub path: String,
    /// Where each of its files is now, and the scope of that.
    #[serde(skip)]
    pub(crate) places: Vec<(String, Scope)>,
    /// The recorded paths of the files in which it only updated links.
    #[serde(skip)]
    pub(crate) referrers: Vec<String>,
    pub summary: String,
    pub at: Timestamp,
    pub by: String,
    pub session: String,
    /// The reason that the writer gave.
    pub reason: Option<String>,
    /// Why the change needs review.
    pub reasons: Vec<String>,
    pub notes: Vec<Note>,
    pub deferred_until: Option<Timestamp>,
    pub decision: Option<Decision>,
    /// The signs of risk, for which a confirmation in bulk leaves it out.
    pub risks: Vec<String>,
    /// Whether the person's grants cover it.
    pub may_decide: bool,
    #[serde(flatten)]
    pub presence: Presence,
    /// For a settled change in force: what has superseded its note since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub superseded_by: Vec<EntityId>,
    /// Whether it is the record of a decision on other changes.
    #[serde(skip)]
    pub is_decision: bool,
}

/// The parts of the inbox, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    Held,
    Structure,
    Links,
    Edits,
    Deferred,
}

#[derive(Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub item: Item,
    pub entities: Vec<ItemEntity>,
    /// With the person's edit, if they made one when they confirmed it.
    pub files: Vec<FileDiff>,
    /// The first file as it was proposed, if the person made such an edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_proposed: Option<FileDiff>,
    /// Later edits of its files, which a confirmation covers too.
    pub edits_since: Vec<FileDiff>,
    /// Data that the tool stored with the change, such as a quote.
    pub data: Map<String, Value>,
}

#[derive(Serialize)]
pub struct ItemEntity {
    pub id: EntityId,
    pub title: String,
    /// Whether it has a file now.
    pub exists: bool,
    /// The titles from the root of its hierarchy down to it.
    pub path: Vec<String>,
    /// The earlier `path`, if the change moves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_path: Option<Vec<String>>,
}

/// The pending changes by group, scope and session, oldest first; and the unreadable records.
pub fn inbox(view: &ReviewView<'_>) -> (Vec<Item>, Vec<Damage>) {
    inbox_matching(view, &Filter::default())
}

pub fn inbox_matching(view: &ReviewView<'_>, filter: &Filter) -> (Vec<Item>, Vec<Damage>) {
    let mut listing = view.inbox();
    listing.changes.retain(|change| filter.matches(view, change));
    let mut items = Vec::from_iter(listing.changes.iter().rev().map(|it| Item::of(view, it)));
    let mut starts = rustc_hash::FxHashMap::default();
    for item in &items {
        starts.entry(item.session.clone()).or_insert_with(|| item.change_id.clone());
    }
    items.sort_by_cached_key(|it| (it.group, it.scope.clone(), starts[&it.session].clone()));
    (items, listing.damaged)
}

impl Item {
    pub fn of(view: &ReviewView<'_>, change: &Change) -> Item {
        let paths = subject_paths(view, change);
        let path = paths.first().cloned().unwrap_or_default();
        let mut superseded_by = Vec::new();
        if change.is_in_force() && !change.is_pending() {
            let successors = view.standing(&path).superseded_by;
            superseded_by.extend(successors.into_iter().map(|it| view.snapshot().id(it)));
        }
        let deferred_until = change.deferred_until.filter(|until| *until > clock::now());
        let referrers = change.files.iter().filter(|it| it.is_referrer);
        Item {
            change_id: change.id.clone(),
            hash: hash_of_change(view, change),
            status: change.status,
            group: match change.kind {
                _ if deferred_until.is_some() => Group::Deferred,
                _ if change.was_held => Group::Held,
                ChangeKind::Structure => Group::Structure,
                ChangeKind::Link => Group::Links,
                ChangeKind::Content => Group::Edits,
            },
            scope: scope_of(view, &path),
            path,
            places: paths.iter().map(|it| (it.clone(), scope_of(view, it))).collect(),
            referrers: referrers.filter_map(|it| it.to.clone()).collect(),
            summary: with_present_path(view, change, change.summary.clone()),
            at: change.at,
            by: change.by.clone(),
            session: change.session.clone(),
            reason: change.reason.clone(),
            reasons: change.reasons.clone(),
            notes: change.notes.clone(),
            deferred_until,
            decision: change.decision.clone(),
            risks: risks(view, change),
            may_decide: view.may_decide(change),
            presence: Presence::of(view, change),
            superseded_by,
            is_decision: is_decision(change),
        }
    }

    /// `ID@HASH`, the form that a decision takes.
    pub fn target(&self) -> String {
        format!("{}@{}", self.change_id, self.hash)
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.status, ChangeStatus::Unconfirmed | ChangeStatus::Proposed)
    }

    /// `reasons`, in words for a person.
    pub fn causes(&self) -> Vec<String> {
        let words = |reason: &String| match reason.as_str() {
            "policy" => "the policy asks for review".into(),
            "type" => "its type asks for review".into(),
            "persons-work" => "it changes a person's work".into(),
            "captured-link" => "it takes over a link in a person's note".into(),
            "deletion" => "it deletes a note that is not the agent's own".into(),
            "org-visibility" => "everyone could read it".into(),
            "private-source" => "its source is private, and confirming shares the quote".into(),
            other => other.replace(['-', '_'], " "),
        };
        self.reasons.iter().map(words).collect()
    }
}

impl Group {
    pub fn heading(self) -> &'static str {
        match self {
            Group::Held => "Held",
            Group::Structure => "Structure",
            Group::Links => "Proposed links",
            Group::Edits => "Edits",
            Group::Deferred => "Deferred",
        }
    }
}

impl Detail {
    pub fn of(view: &ReviewView<'_>, change_id: &str) -> Result<Detail, Refusal> {
        let mut change = view.shown(change_id)?;
        view.find_texts_in_git(&mut change);
        let mut edited = None;
        if !change.is_pending() {
            let history = view.history().changes;
            edited = versions_with_edit(view, &Confirmations::of(&history), change_id);
            let known = history.iter().find(|it| it.id == change.id);
            change.status = known.map_or(change.status, |it| it.status);
        }
        let (mut entities, mut edits_since) = (Vec::new(), Vec::new());
        let subjects = change.authored().zip(subject_paths(view, &change));
        for (index, (file, path)) in subjects.enumerate() {
            let now = view.content(&path);
            if !view.may_read(&path) {
                continue;
            }
            let versions = match &edited {
                Some(versions) if index == 0 => versions.clone(),
                _ => file.versions(&now).unwrap_or_else(|_| [now.clone(), now.clone()]),
            };
            let texts = versions.each_ref().map(|it| it.shown_text());
            entities.extend(entity(view, file, &path, texts));
            let known = &versions[usize::from(!change.was_held)];
            let is_as_recorded = |content: &Content| {
                let is_absent = content.text().is_none();
                if change.was_held {
                    file.has_found(content) || (is_absent && file.hash_before.is_none())
                } else {
                    file.has_left(content) || (is_absent && file.hash_after.is_none())
                }
            };
            if change.is_pending()
                && !is_as_recorded(&now)
                && !(is_as_recorded(known) && has_same_lines(now.shown_text(), known.shown_text()))
            {
                edits_since.push(FileDiff {
                    from: Some(path.clone()),
                    to: if now.is_note() { Some(path) } else { None },
                    lines: diff_lines(known.shown_text(), now.shown_text()),
                    unavailable: if is_as_recorded(known) {
                        None
                    } else {
                        Some(NOT_RECORDED_WHOLE)
                    },
                });
            }
        }
        let mut files = Vec::from_iter(
            change.files.iter().filter(|it| it.paths().all(|path| view.may_read(path))),
        );
        files.sort_by_key(|file| file.is_referrer);
        let mut files = Vec::from_iter(files.into_iter().map(|it| file_diff(view, &change, it)));
        let mut as_proposed = None;
        if let (Some([before, after]), Some(first)) = (&edited, files.first_mut()) {
            let (from, to) = (first.from.clone(), first.to.clone());
            let lines = diff_lines(before.shown_text(), after.shown_text());
            as_proposed =
                Some(std::mem::replace(first, FileDiff { from, to, lines, unavailable: None }));
            let document = syntax::parse(after.shown_text());
            let quote = document.field(QUOTE_FIELD).and_then(|it| it.text());
            if let (Some(quote), Some(shown)) = (quote, change.data.get_mut("quote")) {
                *shown = quote.into();
            }
        }
        let item = Item::of(view, &change);
        change.data.retain(|key, _| !UNDO_DATA.contains(&key.as_str()));
        Ok(Detail { item, entities, files, as_proposed, edits_since, data: change.data })
    }
}

/// The first file before a change, and after the edit with which a person confirmed it.
fn versions_with_edit(
    view: &ReviewView<'_>,
    confirmations: &Confirmations<'_>,
    change_id: &str,
) -> Option<[Content; 2]> {
    let mut change = view.stored(change_id).ok()?.change;
    let decision = view.stored(confirmations.edit_of(&change)?).ok()?.change;
    view.find_texts_in_git(&mut change);
    let path = subject_paths(view, &change).into_iter().next()?;
    let mut written = decision.authored().zip(subject_paths(view, &decision));
    let (edit, _) = written.find(|(_, own)| *own == path)?;
    let [found, left] = edit.versions(&view.content(&path)).ok()?;
    if change.was_held {
        return Some([found, left]);
    }
    let proposed = change.authored().next()?.versions(&found);
    Some([proposed.map_or(found, |[before, _]| before), left])
}

fn file_diff(view: &ReviewView<'_>, change: &Change, file: &FileRecord) -> FileDiff {
    let path = change.path_after(file).map(|path| view.locate(&change.id, path));
    let versions = file.versions(&view.content(&path.unwrap_or_default()));
    let (lines, unavailable) = match (versions, file.changed_lines()) {
        (Ok([before, after]), _) => (diff_lines(before.shown_text(), after.shown_text()), None),
        (Err(NoText::PlaceLost), Some([removed, added])) => (diff_lines(&removed, &added), None),
        (Err(fault), _) => (Vec::new(), Some(fault.cause())),
    };
    FileDiff { from: file.from.clone(), to: file.to.clone(), lines, unavailable }
}

fn entity(
    view: &ReviewView<'_>,
    file: &FileRecord,
    path: &str,
    texts: [&str; 2],
) -> Option<ItemEntity> {
    let snapshot = view.snapshot();
    if !paths::is_note(path) {
        return None;
    }
    let id = snapshot.id_at(path)?;
    let [(_, previous), (title, breadcrumbs)] = [texts[0], texts[usize::from(file.to.is_some())]]
        .map(|text| {
            let document = syntax::parse(text);
            let title = document
                .title()
                .unwrap_or(paths::without_note_extension(paths::file_name(path)))
                .to_owned();
            let ancestors = view
                .ancestors(path, &document, text)
                .into_iter()
                .map(|it| snapshot.title(it).to_owned());
            (title.clone(), Vec::from_iter(ancestors.chain([title])))
        });
    let has_moved = file.from.is_some() && previous != breadcrumbs;
    let previous_path = if has_moved { Some(previous) } else { None };
    let exists = snapshot.file(path).is_some();
    Some(ItemEntity { id, title, exists, path: breadcrumbs, previous_path })
}
