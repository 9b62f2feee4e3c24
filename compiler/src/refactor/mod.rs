//! One change of a name or a field in many notes, and in the bases and schemas that speak of it.

mod bases;
mod expressions;
mod leftovers;
mod notes;
mod schemas;
mod yaml;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::edit::field_value;
use crate::rename::{self, LinkKey, Rename, RenameError};
use crate::syntax::{self, Document};
use crate::text::{apply_edits, excerpt, fold, relationship_name, snake_case};
use crate::{FileId, Snapshot, paths};

pub use leftovers::OldName;

/// A record of a change may store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refactoring {
    Rename { kind: NameKind, old: String, new: String },
    Set { field: String, value: Value },
    Unset { field: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameKind {
    /// With the tags nested under it.
    Tag,
    Field,
    /// Of this field. With none, of the only field that has the value.
    Value(Option<String>),
    Type,
    Heading,
    Relationship,
}

/// How far a refactoring goes.
pub struct Reach {
    /// The notes, canvases and bases that it may look at.
    pub known: Vec<FileId>,
    /// The notes to change. `None` means all that are known.
    pub selected: Option<FxHashSet<FileId>>,
    pub changes_bases: bool,
    pub changes_settings: bool,
}

/// Each file comes with its new text.
#[derive(Debug, Default)]
pub struct Plan {
    /// Notes and bases.
    pub files: Vec<(FileId, String)>,
    /// Those in which only a link follows a heading. They may be beyond the reach.
    pub referrers: Vec<(FileId, String)>,
    /// Schemas and `wikic.toml`, each with its old text too.
    pub settings: Vec<(Arc<str>, Arc<str>, String)>,
    /// The bases and settings files that still have the old name.
    pub left: Vec<Arc<str>>,
    /// The lines, from 1, of the scripts, queries and cards that still have it.
    pub mentions: Vec<(Arc<str>, usize)>,
    /// What finds it in other scripts. `None` while notes keep it.
    pub old_name: Option<OldName>,
    /// The files that may have it, and cannot be read.
    pub unread: Vec<Arc<str>>,
    /// See `rename::Plan::adopted`.
    pub adopted: Vec<LinkKey>,
    /// The rename, if every note gives up the old name and no file had the new one. Then every
    /// later use of the new name is owed to it, and goes back when it is undone.
    pub whole_rename: Option<Refactoring>,
}

#[derive(Debug)]
pub enum RefactorError {
    /// The name of a faulty argument, and what is wrong with it.
    Argument(&'static str, String),
    /// The name of an argument, and a sentence that says that no note has what it names.
    Unused(&'static str, String),
    /// The path of a file that cannot be changed, and why.
    File(Arc<str>, String),
    Links(RenameError),
}

/// Works out a refactoring without changing anything.
pub fn plan(snapshot: &Snapshot, what: &Refactoring, reach: &Reach) -> Result<Plan, RefactorError> {
    let is_selected = |file: FileId| reach.selected.as_ref().is_none_or(|it| it.contains(&file));
    let known_notes = reach.known.iter().copied().filter(|it| snapshot.is_entity(*it));
    let (selected, others): (Vec<_>, Vec<_>) = known_notes.partition(|it| is_selected(*it));
    let what = &what.checked(snapshot, &selected)?;
    let concerned = |files: &[FileId]| {
        let found = snapshot
            .map_files(files, |it, file| notes::is_concerned(it, file, what).then_some(file));
        Vec::from_iter(found.into_iter().flatten())
    };
    let (changing, keeping) = (concerned(&selected), concerned(&others));

    let mut plan = Plan::default();
    let mut texts = note_texts(snapshot, what, &changing, &mut plan.adopted)?;
    let mut authored = FxHashSet::from_iter(changing.iter().copied());
    // A view of all notes cannot follow a name that only some of them give up.
    let is_whole = keeping.is_empty();
    for &file in &reach.known {
        let path = snapshot.path(file);
        let text = texts.get(path).map_or(snapshot.text(file), |it| &it.1);
        match bases::edited(snapshot, file, text, what) {
            Ok(None) => {}
            _ if !(is_whole && reach.changes_bases) => plan.left.push(path.clone()),
            Ok(Some(edited)) => {
                texts.insert(path.clone(), (file, edited));
                authored.insert(file);
            }
            Err(cause) => return Err(RefactorError::File(path.clone(), cause)),
        }
        if (is_selected(file) || !snapshot.is_entity(file))
            && !authored.contains(&file)
            && notes::may_hide(snapshot, file, what)
        {
            plan.unread.push(path.clone());
        }
    }
    if let Some(old_name) = OldName::of(what) {
        let mut searched = reach.known.clone();
        searched.retain(|it| is_whole || (snapshot.is_entity(*it) && is_selected(*it)));
        let left = FxHashSet::from_iter(&plan.left);
        let found = snapshot.map_files(&searched, |snapshot, file| {
            let path = snapshot.path(file);
            let text = texts.get(path).map_or(snapshot.text(file), |it| &it.1);
            let lines =
                if left.contains(path) { Vec::new() } else { old_name.lines_in(path, text) };
            Vec::from_iter(lines.into_iter().map(|line| (path.clone(), line)))
        });
        plan.mentions = found.concat();
        plan.old_name = is_whole.then_some(old_name);
    }
    (plan.files, plan.referrers) = texts.into_values().partition(|it| authored.contains(&it.0));

    let types_of = |files: &[FileId]| {
        FxHashSet::from_iter(files.iter().filter_map(|it| snapshot.entity_type(*it)))
    };
    let (selected_types, keeping_types) = (types_of(&selected), types_of(&keeping));
    let follows = |type_name: Option<&str>| match type_name {
        Some(name) => {
            !keeping_types.contains(name)
                && (reach.selected.is_none() || selected_types.contains(name))
        }
        None => is_whole,
    };
    for file in snapshot.settings().files() {
        let failed = |cause| RefactorError::File(file.path.clone(), cause);
        let drops_fields = reach.selected.is_none();
        let edited = schemas::edited(file, what, &follows, drops_fields).map_err(failed)?;
        let everywhere = schemas::edited(file, what, &|_| true, drops_fields).map_err(failed)?;
        let edited = edited.filter(|_| reach.changes_settings);
        if edited != everywhere {
            plan.left.push(file.path.clone());
        }
        plan.settings.extend(edited.map(|it| (file.path.clone(), file.text.clone(), it)));
    }
    if !plan.files.is_empty() || !plan.settings.is_empty() {
        let is_kept = |file: &FileId| snapshot.is_entity(*file) && !authored.contains(file);
        let is_reversible = |inverse: Refactoring| {
            files_with_old_name(snapshot, &inverse).is_empty()
                && !files_with_old_name(snapshot, what).iter().any(is_kept)
        };
        plan.whole_rename = what.inverse().is_some_and(is_reversible).then(|| what.clone());
        return Ok(plan);
    }
    let (argument, noun, name) = match what {
        Refactoring::Rename { kind, old, .. } => ("old", kind.noun(), old),
        // If other notes have it, the name is no slip.
        Refactoring::Unset { field } if is_whole => ("field", "field", field),
        _ => return Ok(plan),
    };
    let notes = if reach.selected.is_some() { "selected note" } else { "note" };
    Err(RefactorError::Unused(argument, format!("no {notes} has the {noun} `{}`", excerpt(name))))
}

/// The notes and bases of the whole workspace.
pub fn files_with_old_name(snapshot: &Snapshot, what: &Refactoring) -> Vec<FileId> {
    let found = snapshot.map_files(&Vec::from_iter(snapshot.documents()), |snapshot, file| {
        let is_in_note = snapshot.is_entity(file) && notes::is_concerned(snapshot, file, what);
        let is_in_base = || bases::edited(snapshot, file, snapshot.text(file), what) != Ok(None);
        (is_in_note || is_in_base()).then_some(file)
    });
    found.into_iter().flatten().collect()
}

/// Another text of a note or a base, with the new name. No link follows. An error is its cause.
pub fn renamed_in(
    snapshot: &Snapshot,
    file: FileId,
    text: &str,
    what: &Refactoring,
) -> Result<String, String> {
    let (document, mut edited) = (snapshot.parse_as(file, text), text.to_owned());
    if snapshot.is_entity(file) && notes::has_old_name(snapshot, file, text, &document, what) {
        let has_new_heading =
            |back: Refactoring| !heading_renames(file, text, &document, &back).is_empty();
        if what.inverse().is_some_and(has_new_heading) {
            return Err("it has both headings".into());
        }
        let renames =
            tag_rename(what).into_iter().chain(heading_renames(file, text, &document, what));
        edited = rename::renamed_in(snapshot, file, text, &Vec::from_iter(renames))
            .map_err(|it| it.to_string())?;
        edited = notes::edited(snapshot, file, &edited, what).map_err(|it| it.to_string())?;
    }
    Ok(bases::edited(snapshot, file, &edited, what)?.unwrap_or(edited))
}

fn tag_rename(what: &Refactoring) -> Option<Rename> {
    let Refactoring::Rename { kind: NameKind::Tag, old, new } = what else { return None };
    Some(Rename::Tag { from: old.clone(), to: new.clone() })
}

fn heading_renames(
    file: FileId,
    text: &str,
    document: &Document,
    what: &Refactoring,
) -> Vec<Rename> {
    let Refactoring::Rename { kind: NameKind::Heading, old, new } = what else { return Vec::new() };
    let renamed = |index: usize| {
        let source = &text[document.headings[index].text_span];
        Rename::Heading { file, index, text: notes::renamed_heading(source, old, new) }
    };
    notes::headings(document, text, what).into_iter().map(renamed).collect()
}

/// By path, with the notes whose links have to follow.
fn note_texts(
    snapshot: &Snapshot,
    what: &Refactoring,
    files: &[FileId],
    adopted: &mut Vec<LinkKey>,
) -> Result<BTreeMap<Arc<str>, (FileId, String)>, RefactorError> {
    let mut texts = BTreeMap::from_iter(
        files.iter().map(|it| (snapshot.path(*it).clone(), (*it, snapshot.text(*it).to_owned()))),
    );
    let of_file =
        |&file: &FileId| heading_renames(file, snapshot.text(file), snapshot.document(file), what);
    let renames =
        Vec::from_iter(tag_rename(what).into_iter().chain(files.iter().flat_map(of_file)));
    let wanted = FxHashSet::from_iter(files.iter().copied());
    let renamed = rename::plan_among(snapshot, &renames, &|it| wanted.contains(&it))
        .map_err(RefactorError::Links)?;
    *adopted = renamed.adopted;
    for rename::FileEdits { file, edits } in renamed.edits {
        let path = snapshot.path(file);
        let overlap = || RefactorError::File(path.clone(), "two of its edits overlap".into());
        texts.insert(
            path.clone(),
            (file, apply_edits(snapshot.text(file), &edits).ok_or_else(overlap)?),
        );
    }
    let edited = snapshot
        .map_files(files, |it, file| notes::edited(it, file, &texts[it.path(file)].1, what));
    for (file, edited) in files.iter().zip(edited) {
        let path = snapshot.path(*file);
        let text = edited.map_err(|error| RefactorError::File(path.clone(), error.to_string()))?;
        texts.insert(path.clone(), (*file, text));
    }
    Ok(texts)
}

/// A value as it is typed on a command line: `7`, `true` and `[a, b]` are what YAML makes of them,
/// and all else is text.
pub fn typed_value(written: &str) -> Value {
    let written = written.trim();
    let source = format!("---\nvalue: {written}\n---\n");
    let document = Document::of_frontmatter(&source);
    let Some(node) = document.field("value").filter(|it| source[it.span.range()] == *written)
    else {
        return written.into();
    };
    match field_value(node) {
        Value::Object(_) => written.into(),
        value => value,
    }
}

impl Refactoring {
    /// One line for people.
    pub fn summary(&self) -> String {
        match self {
            Refactoring::Rename { kind, old, new } => {
                format!("Rename the {} {} to {}", kind.noun(), excerpt(old), excerpt(new))
            }
            Refactoring::Set { field, .. } => format!("Set {}", excerpt(field)),
            Refactoring::Unset { field } => format!("Unset {}", excerpt(field)),
        }
    }

    /// The rename back. `None` if one name covers the other, as a tag covers those nested under it.
    pub fn inverse(&self) -> Option<Refactoring> {
        let Refactoring::Rename { kind, old, new } = self.clone() else { return None };
        let is_apart = self.renamed(&new).is_none();
        let inverse = Refactoring::Rename { kind, old: new, new: old.clone() };
        (is_apart && inverse.renamed(&old).is_none()).then_some(inverse)
    }

    /// What its new name is called after some later refactorings, if they have renamed that.
    pub fn renamed_again<'a>(
        &self,
        later: impl Iterator<Item = &'a Refactoring>,
    ) -> Option<String> {
        let Refactoring::Rename { kind, new, .. } = self else { return None };
        let alike = later.filter(|it| it.kind() == Some(kind));
        Some(alike.fold(new.clone(), |name, it| it.renamed(&name).unwrap_or(name)))
            .filter(|it| it != new)
    }

    /// What a name of its kind becomes, if it is the old one.
    fn renamed(&self, name: &str) -> Option<String> {
        let Refactoring::Rename { kind, old, new } = self else { return None };
        let is_old = match kind {
            NameKind::Tag => {
                let tag = name.trim_start_matches('#');
                let outer = paths::ancestors(tag).find(|it| fold(it) == fold(old))?;
                return Some([&name[..name.len() - tag.len()], new, &tag[outer.len()..]].concat());
            }
            NameKind::Field | NameKind::Value(_) => name.trim() == old,
            NameKind::Type => syntax::is_type_name(name) && snake_case(name) == snake_case(old),
            NameKind::Heading => fold(name) == fold(old),
            NameKind::Relationship => relationship_name(name) == relationship_name(old),
        };
        is_old.then(|| new.clone())
    }

    fn kind(&self) -> Option<&NameKind> {
        match self {
            Refactoring::Rename { kind, .. } => Some(kind),
            _ => None,
        }
    }

    /// The key whose values it renames.
    fn field_of_values(&self) -> Option<&str> {
        match self.kind()? {
            NameKind::Value(field) => field.as_deref(),
            NameKind::Type => Some("type"),
            _ => None,
        }
    }

    /// With its names as they are written in notes, and the field of a value.
    fn checked(&self, snapshot: &Snapshot, notes: &[FileId]) -> Result<Refactoring, RefactorError> {
        let name = |argument, written: &str| match written.trim() {
            "" => Err(RefactorError::Argument(argument, "is empty".into())),
            name if name.contains(char::is_control) => {
                Err(RefactorError::Argument(argument, "has to be one line".into()))
            }
            name => Ok(name.to_owned()),
        };
        let (kind, old, new) = match self {
            Refactoring::Rename { kind, old, new } => (kind, old, new),
            Refactoring::Set { field, value } => {
                return Ok(Refactoring::Set { field: name("field", field)?, value: value.clone() });
            }
            Refactoring::Unset { field } => {
                return Ok(Refactoring::Unset { field: name("field", field)? });
            }
        };
        let tidy = |written: &str| match kind {
            NameKind::Tag => written.trim().trim_start_matches('#').to_owned(),
            NameKind::Heading => written
                .trim()
                .trim_start_matches('#')
                .strip_prefix(' ')
                .unwrap_or(written)
                .to_owned(),
            NameKind::Relationship => relationship_name(written).into(),
            _ => written.to_owned(),
        };
        let (old, new) = (name("old", &tidy(old))?, name("new", &tidy(new))?);
        if old == new {
            return Err(RefactorError::Argument("new", "is the same as `old`".into()));
        }
        if *kind == NameKind::Type && (!syntax::is_type_name(&new) || snake_case(&new).is_empty()) {
            return Err(RefactorError::Argument("new", "is no name for a type".into()));
        }
        let kind = match kind {
            NameKind::Value(None) => {
                NameKind::Value(notes::only_field_with(snapshot, notes, &old)?)
            }
            other => other.clone(),
        };
        Ok(Refactoring::Rename { kind, old, new })
    }
}

impl NameKind {
    fn noun(&self) -> &'static str {
        match self {
            NameKind::Tag => "tag",
            NameKind::Field => "field",
            NameKind::Value(_) => "value",
            NameKind::Type => "type",
            NameKind::Heading => "heading",
            NameKind::Relationship => "relationship",
        }
    }
}
