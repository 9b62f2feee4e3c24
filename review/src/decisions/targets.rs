//! The targets of a decision, and the check that they are unchanged since the person saw them.

use rustc_hash::FxHashMap;
use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::ContentHash;
use wikic_workspace::changes::{Change, StoredChange};

use super::planner::invalid;

/// The id of a change or an entity, with the hash that was shown with it.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub hash: Option<String>,
}

impl From<&str> for Target {
    /// From `ID` or `ID@HASH`.
    fn from(text: &str) -> Target {
        let is_hash = |it: &str| it.len() == 16 && it.bytes().all(|it| it.is_ascii_hexdigit());
        match text.trim().rsplit_once('@') {
            Some((name, hash)) if is_hash(hash) => {
                Target { name: name.into(), hash: Some(hash.to_ascii_lowercase()) }
            }
            _ => Target { name: text.trim().into(), hash: None },
        }
    }
}

impl Target {
    /// The entity at a workspace path, as it is now.
    pub fn of_entity(view: &ReviewView<'_>, path: &str) -> Option<Target> {
        let name = view.snapshot().id(view.snapshot().file(path)?).into();
        Some(Target { name, hash: Some(hash_of_file(view, path).into()) })
    }

    fn require(&self, current: &str) -> Result<(), Refusal> {
        if self.hash.as_deref().is_none_or(|hash| hash == current) {
            return Ok(());
        }
        let message =
            format!("the content of `{}` has moved since it was shown", excerpt(&self.name));
        Err(Refusal::new(Code::HashMismatch, message)
            .with_detail("current", current)
            .with_remedy("look at it again, and then decide"))
    }
}

/// Covers what the change does, and what its files hold now.
pub(crate) fn hash_of_change(view: &ReviewView<'_>, change: &Change) -> ContentHash {
    let recorded = change.authored().map(|it| (&it.from, &it.to, &it.hash_before, &it.hash_after));
    let present = subject_paths(view, change).into_iter().map(|path| hash_of_file(view, &path));
    let parts = (&change.id, Vec::from_iter(recorded), Vec::from_iter(present));
    ContentHash::of_bytes(&serde_json::to_vec(&parts).unwrap_or_default())
}

/// Empty if the file is missing or is not text.
pub(crate) fn hash_of_file(view: &ReviewView<'_>, path: &str) -> ContentHash {
    ContentHash::of(&view.content(path)).unwrap_or_default()
}

/// The current path of each file that a change authored, or would create.
pub(crate) fn subject_paths(view: &ReviewView<'_>, change: &Change) -> Vec<String> {
    let paths = change.authored().map(|file| {
        let found = change.path_after(file).map(|path| view.locate(&change.id, path));
        // For a deleted file, `locate` may guess a path that the person may not read.
        match found {
            Some(path) if view.may_read(&path) => path,
            _ => file.paths().next().unwrap_or_default().into(),
        }
    });
    paths.collect()
}

/// A private change must not leak through a decision's summary, which more people can read.
pub(super) fn name_of(view: &ReviewView<'_>, change: &Change) -> String {
    match change.owner {
        Some(_) => change.id.to_string(),
        None => with_present_path(view, change, view.summary_of(change)),
    }
}

/// A waiting change is decided on its note, wherever that is now. Another may have the old path.
pub(crate) fn with_present_path(view: &ReviewView<'_>, change: &Change, summary: String) -> String {
    if !change.is_pending() {
        return summary;
    }
    let recorded = change.authored().map(|file| change.path_after(file));
    let mut paths = recorded.zip(subject_paths(view, change));
    match paths.find(|(old, new)| old.is_some_and(|old| old != new && summary.contains(old))) {
        Some((Some(old), new)) => format!("{summary} ({old} is now {new})"),
        _ => summary,
    }
}

/// The records, oldest first and without duplicates. The person has to be allowed to decide on each.
pub(super) fn changes(
    view: &ReviewView<'_>,
    targets: &[Target],
) -> Result<Vec<StoredChange>, Refusal> {
    let mut records = Vec::new();
    for target in require_any(targets)? {
        let record = view.stored(&target.name).map_err(with_way_to_ids)?;
        let paths = subject_paths(view, &record.change);
        paths.iter().try_for_each(|path| view.require_review(path))?;
        records.push(record);
    }
    Ok(in_order(records))
}

/// Like `changes`, but those that the person may not decide on are among them, redacted.
pub(super) fn visible_changes(
    view: &ReviewView<'_>,
    targets: &[Target],
) -> Result<Vec<StoredChange>, Refusal> {
    let load = |target: &Target| {
        let redacted =
            |_| Ok(StoredChange { change: view.shown(&target.name)?, files: Vec::new() });
        view.stored(&target.name).or_else(redacted).map_err(with_way_to_ids)
    };
    require_any(targets)?.iter().map(load).collect::<Result<_, _>>().map(in_order)
}

fn in_order(mut records: Vec<StoredChange>) -> Vec<StoredChange> {
    records.sort_by(|a, b| a.change.id.cmp(&b.change.id));
    records.dedup_by(|a, b| a.change.id == b.change.id);
    records
}

fn with_way_to_ids(refusal: Refusal) -> Refusal {
    match refusal.code {
        Code::ChangeNotFound => refusal.with_remedy("`wikic review list --all` gives the ids"),
        _ => refusal,
    }
}

/// The targets of a decision, by the id of their change.
pub(super) struct Shown<'t>(FxHashMap<&'t str, Vec<&'t Target>>);

impl<'t> Shown<'t> {
    pub fn of(targets: &'t [Target]) -> Shown<'t> {
        let mut by_id = FxHashMap::<_, Vec<_>>::default();
        targets.iter().for_each(|it| by_id.entry(it.name.as_str()).or_default().push(it));
        Shown(by_id)
    }

    pub fn require_unchanged(&self, view: &ReviewView<'_>, change: &Change) -> Result<(), Refusal> {
        self.mentions(change).iter().try_for_each(|it| it.require(&hash_of_change(view, change)))
    }

    pub fn lacks_hash(&self, change: &Change) -> bool {
        self.mentions(change).iter().any(|it| it.hash.is_none())
    }

    fn mentions(&self, change: &Change) -> &[&'t Target] {
        self.0.get(change.id.as_str()).map_or(&[], Vec::as_slice)
    }
}

/// The workspace paths, each once.
pub(super) fn entities(view: &ReviewView<'_>, targets: &[Target]) -> Result<Vec<String>, Refusal> {
    let mut paths = Vec::new();
    for target in require_any(targets)? {
        let path = view.snapshot().path(view.find(&target.name)?).to_string();
        view.require_review(&path)?;
        target.require(&hash_of_file(view, &path))?;
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn require_any(targets: &[Target]) -> Result<&[Target], Refusal> {
    if targets.is_empty() {
        return Err(invalid("nothing is selected", "select at least one"));
    }
    Ok(targets)
}
