//! What a refactoring does to a `.base` file, and to the `base` code blocks of a note.

use super::yaml::{entries, expression_edits, items, respelled};
use super::{NameKind, Refactoring};
use crate::edit::yaml_scalar;
use crate::query::{Base, Dialect, Rows, base_texts};
use crate::syntax::{Entry, MarkKind, Node, Value, parse_yaml_part};
use crate::text::{TextEdit, apply_edits};
use crate::{FileId, Snapshot, paths};

const IN_A_BASE: Dialect = Dialect::Query(Rows::Files);
/// The keys of a view under which a property needs no `note.` before it.
const COLUMN_KEYS: [&str; 5] = ["order", "sort", "groupBy", "summaries", "columnSize"];

/// `None` if nothing changes. `text` is that of the file, which may have been edited.
pub(super) fn edited(
    snapshot: &Snapshot,
    file: FileId,
    text: &str,
    what: &Refactoring,
) -> Result<Option<String>, String> {
    let path = snapshot.path(file);
    let has_base = paths::is_base(path)
        || snapshot.document(file).marks_of(MarkKind::BaseBlock).next().is_some();
    if !has_base || what.kind().is_none() {
        return Ok(None);
    }
    let (yaml, parts) = base_texts(path, text, &snapshot.parse_as(file, text));
    let mut base = Editor { text: &yaml, what, edits: Vec::new() };
    for root in parts.into_iter().filter_map(|it| parse_yaml_part(&yaml, it).ok()?) {
        base.whole(&root);
    }
    // What an alias repeats is found once more.
    base.edits.sort_by_key(|it| it.span);
    base.edits.dedup();
    if base.edits.is_empty() {
        return Ok(None);
    }
    let problems =
        |text: &str| Base::in_file(path, text).map_or(usize::MAX, |it| it.problems().len());
    let edited = apply_edits(text, &base.edits).filter(|it| problems(it) <= problems(text));
    edited.map(Some).ok_or_else(|| "its base cannot hold the new name".into())
}

/// The YAML reader bounds each recursion here.
struct Editor<'a> {
    text: &'a str,
    what: &'a Refactoring,
    edits: Vec<TextEdit>,
}

impl Editor<'_> {
    fn whole(&mut self, root: &Node) {
        self.expressions(root.get("filters"), IN_A_BASE);
        self.expressions(root.get("formulas"), IN_A_BASE);
        self.expressions(root.get("summaries"), Dialect::Summary);
        // Early versions of Obsidian wrote `display`.
        for key in ["properties", "display"] {
            entries(root.get(key)).iter().for_each(|it| self.key(it));
        }
        for entry in items(root.get("views")).iter().flat_map(|it| entries(Some(it))) {
            match entry.key.as_str() {
                "filters" => self.expressions(Some(&entry.value), IN_A_BASE),
                "name" | "type" => {}
                key => self.properties(&entry.value, COLUMN_KEYS.contains(&key)),
            }
        }
    }

    fn expressions(&mut self, node: Option<&Node>, dialect: Dialect) {
        let Some(node) = node else { return };
        match &node.value {
            Value::Scalar(_) => {
                self.edits.extend(expression_edits(self.text, node, dialect, self.what))
            }
            Value::List(items) => items.iter().for_each(|it| self.expressions(Some(it), dialect)),
            Value::Map(entries) => {
                entries.iter().for_each(|it| self.expressions(Some(&it.value), dialect))
            }
        }
    }

    fn properties(&mut self, node: &Node, may_be_bare: bool) {
        match &node.value {
            Value::Scalar(scalar) if may_be_bare || scalar.text.starts_with("note.") => {
                let new = self.renamed_id(&scalar.text);
                self.edits.extend(new.and_then(|it| respelled(self.text, node, &it)));
            }
            Value::Scalar(_) => {}
            Value::List(items) => items.iter().for_each(|it| self.properties(it, may_be_bare)),
            Value::Map(entries) => {
                for entry in entries {
                    match entry.key.as_str() {
                        "property" | "column" => self.properties(&entry.value, true),
                        "direction" => {}
                        key if may_be_bare || key.starts_with("note.") => self.key(entry),
                        _ => self.properties(&entry.value, false),
                    }
                }
            }
        }
    }

    fn key(&mut self, entry: &Entry) {
        let new = self.renamed_id(&entry.key);
        self.edits.extend(new.map(|it| TextEdit::replace(entry.key_span, yaml_scalar(&it))));
    }

    fn renamed_id(&self, id: &str) -> Option<String> {
        if self.what.kind() != Some(&NameKind::Field) {
            return None;
        }
        match id.strip_prefix("note.") {
            Some(name) => Some(format!("note.{}", self.what.renamed(name)?)),
            None => self.what.renamed(id),
        }
    }
}
