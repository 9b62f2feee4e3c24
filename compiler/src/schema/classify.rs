//! Finding the property by which people say what kind of note each is, such as `categories`.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_link;
use crate::paths;
use crate::query::{is_bare_name, written_target};
use crate::syntax::Document;
use crate::text::{fold, snake_case};

/// Under these keys a plain word names a kind. Under any other, only a link can.
const USUAL_KEYS: [&str; 7] = ["categories", "category", "class", "kind", "layout", "tags", "type"];
const MAX_CANDIDATES: usize = 16;

pub(super) struct Classifier<'a> {
    key: &'a str,
    has_links: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class {
    pub type_name: CompactString,
    /// The same for all spellings that the condition holds for.
    pub value: CompactString,
    /// For `match`.
    pub condition: String,
}

/// A note with no `type:`, and its top folder.
type Untyped<'a> = (&'a Document, Option<&'a str>);

impl<'a> Classifier<'a> {
    /// The one whose kinds have the most alike keys, if that is clearly better than the folders.
    pub fn best(notes: &[Untyped<'a>]) -> Option<Classifier<'a>> {
        let mut uses: BTreeMap<&str, (usize, bool)> = BTreeMap::new();
        for entry in notes.iter().flat_map(|it| it.0.entries()) {
            let has_links = entry.key != "tags"
                && entry.value.items().iter().any(|it| it.text().is_some_and(is_link));
            if has_links || USUAL_KEYS.contains(&entry.key.as_str()) {
                let known = uses.entry(&entry.key).or_default();
                *known = (known.0 + 1, known.1 || has_links);
            }
        }
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        let candidates =
            uses.into_iter().take(MAX_CANDIDATES).filter_map(|(key, (count, has_links))| {
                let classifier = Classifier { key, has_links };
                let kinds = Vec::from_iter(
                    notes.iter().map(|it| classifier.classes(it.0).min().map(|it| it.type_name)),
                );
                // An author or a place is no kind, although it may tell every note from the others.
                let is_shared = 4 * BTreeSet::from_iter(kinds.iter().flatten()).len() <= 3 * count;
                if is_shared || USUAL_KEYS.contains(&key) {
                    Some((misfit(notes, &kinds), classifier))
                } else {
                    None
                }
            });
        let (least, best) = candidates.min_by_key(|it| it.0)?;
        if 4 * least < 3 * misfit(notes, &vec![None; notes.len()]) { Some(best) } else { None }
    }

    pub fn classes(&self, document: &Document) -> impl Iterator<Item = Class> {
        let items = document.field(self.key).map_or(&[][..], |it| it.items());
        items.iter().filter_map(|item| self.class(item.text()?))
    }

    fn class(&self, text: &str) -> Option<Class> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let target = written_target(text);
        let (name, value, wanted) = if self.key == "tags" {
            let name = text.split([',', '/']).next()?.trim().trim_start_matches('#');
            (name, fold(name), quoted(name))
        } else if self.has_links {
            let name = paths::without_note_extension(paths::file_name(&target));
            (name, fold(name), format!("link({})", quoted(name)))
        } else {
            (text, text.into(), quoted(text))
        };
        let is_word =
            name.starts_with(char::is_alphabetic) && !matches!(&*fold(name), "true" | "false");
        let property = if is_bare_name(self.key) {
            self.key.into()
        } else {
            format!("note[{}]", quoted(self.key))
        };
        let condition = format!("list({property}).contains({wanted})");
        if is_word && !text.contains("://") {
            Some(Class { type_name: snake_case(name), value, condition })
        } else {
            None
        }
    }
}

/// With one table for each kind, or else folder: the empty cells, and one more for each table.
fn misfit(notes: &[Untyped], kinds: &[Option<CompactString>]) -> usize {
    let mut tables: FxHashMap<_, (usize, FxHashSet<&str>)> = FxHashMap::default();
    let mut filled = 0;
    for ((document, folder), kind) in notes.iter().zip(kinds) {
        let (rows, columns) = tables.entry(kind.as_deref().ok_or(*folder)).or_default();
        *rows += 1;
        columns.extend(document.entries().iter().map(|it| it.key.as_str()));
        filled += document.entries().len();
    }
    tables.values().map(|(rows, columns)| 1 + rows * columns.len()).sum::<usize>() - filled
}
