//! The names of all files in one flat table.
//!
//! Asking salsa for every file's title would revalidate every file after each keystroke. This copy
//! is patched with the files that a change names, and a scan of it takes milliseconds.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use compact_str::CompactString;
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::config::MemId;
use crate::new_notes::is_template;
use crate::syntax::abridged::Part;
use crate::text::{Span, fold, slug};
use crate::{FileId, Snapshot, paths};

pub struct Catalog {
    /// By `FileId::index`.
    entries: Vec<Option<Entry>>,
}

pub struct NameMatch<'a> {
    pub file: FileId,
    /// The alias, if that is what matched best.
    pub alias: Option<&'a str>,
}

pub struct TypeCount<'a> {
    pub mem: MemId,
    /// `None` for plain notes.
    pub name: Option<&'a str>,
    pub count: usize,
}

pub(super) struct Entry {
    pub file: FileId,
    pub mem: MemId,
    pub is_entity: bool,
    pub is_template: bool,
    pub path: Arc<str>,
    pub entity_type: Option<CompactString>,
    /// Where the file's name, without `.md`, is in `path`.
    name: Span,
    /// Rules out most entries for most queries, without a look at their text.
    letters: u64,
    title: CompactString,
    /// Whether the title has anything to match that the file's name lacks.
    has_own_title: bool,
    aliases: Box<[CompactString]>,
    tags: Box<[CompactString]>,
    /// Of the name, the title and each alias.
    slug_hashes: SmallVec<[u64; 2]>,
}

impl Catalog {
    pub fn new(snapshot: &Snapshot) -> Catalog {
        let mut catalog = Catalog { entries: Vec::new() };
        catalog.update(snapshot, &Vec::from_iter(snapshot.files()));
        catalog
    }

    /// Takes in files that were edited, created or removed.
    pub fn update(&mut self, snapshot: &Snapshot, files: &[FileId]) {
        self.entries.resize_with(snapshot.file_id_limit(), || None);
        for (file, entry) in files.iter().zip(snapshot.map_files(files, Entry::of)) {
            self.entries[file.index()] = entry;
        }
    }

    /// The entities whose name, title or alias has the letters of `query`, the best first.
    pub fn find_entities(&self, query: &str, limit: usize) -> Vec<NameMatch<'_>> {
        self.find(query, "", limit, |entry| entry.is_entity)
    }

    /// Sorted by mem and name, with plain notes last.
    pub fn type_counts(&self) -> Vec<TypeCount<'_>> {
        let mut counts = FxHashMap::<_, usize>::default();
        for entry in self.entities() {
            *counts.entry((entry.mem, entry.entity_type.as_deref())).or_default() += 1;
        }
        let mut counts: Vec<_> =
            counts.into_iter().map(|((mem, name), count)| TypeCount { mem, name, count }).collect();
        counts.sort_by_key(|it| (it.mem, it.name.is_none(), it.name));
        counts
    }

    pub fn entity_count(&self) -> usize {
        self.entities().count()
    }

    /// The first entities of a type, by title.
    pub fn entities_of_type(&self, mem: MemId, name: Option<&str>, limit: usize) -> Vec<FileId> {
        let typed = self.entities().filter(|it| it.mem == mem && it.entity_type.as_deref() == name);
        let keyed = typed.map(|entry| ((fold(&entry.title), &entry.path), entry.file)).collect();
        least(keyed, limit).into_iter().map(|(_, file)| file).collect()
    }

    /// Among equal matches, those in `folder` come first.
    pub(super) fn find<'c>(
        &'c self,
        query: &str,
        folder: &str,
        limit: usize,
        is_wanted: impl Fn(&Entry) -> bool + Sync,
    ) -> Vec<NameMatch<'c>> {
        let pattern =
            Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let is_path = query.contains('/');
        let needed_letters = if is_path { 0 } else { letters_of(query) };
        let best_of = |entries: &'c [Option<Entry>]| {
            let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
            let mut score_of =
                |text: &str| pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher);
            let entries =
                entries.iter().flatten().filter(|it| it.letters & needed_letters == needed_letters);
            let mut best = Vec::new();
            let mut bar = None;
            for entry in entries.filter(|entry| is_wanted(entry)) {
                let ranked = entry.names(is_path).filter_map(|(text, alias)| {
                    Some((
                        Reverse(score_of(text)?),
                        if query.is_empty() { 0 } else { text.len() },
                        alias,
                    ))
                });
                let Some((score, length, alias)) = ranked.min() else { continue };
                let rank = (score, length, entry.folder() != folder, &entry.path);
                if bar.is_some_and(|bar| rank > bar) {
                    continue;
                }
                best.push((rank, NameMatch { file: entry.file, alias }));
                // Once there are enough, only better ones are worth keeping.
                if best.len() > 2 * limit {
                    best = least(best, limit);
                    bar = best.last().map(|(rank, _)| *rank);
                }
            }
            best
        };
        let best = self.entries.par_chunks(8192).flat_map_iter(best_of).collect();
        least(best, limit).into_iter().map(|(_, found)| found).collect()
    }

    /// For each entity that goes by one of the phrases, the index of the first such phrase.
    pub(super) fn entities_named(&self, phrases: &[&str]) -> Vec<(usize, FileId)> {
        let hashes: FxHashMap<u64, usize> =
            phrases.iter().enumerate().rev().map(|(index, it)| (slug_hash(it), index)).collect();
        let named = self.entities().filter(|entry| !entry.is_template).filter_map(|entry| {
            Some((*entry.slug_hashes.iter().filter_map(|hash| hashes.get(hash)).min()?, entry.file))
        });
        named.collect()
    }

    /// Each spelling of a tag, and how many entities have it.
    pub(super) fn tags(&self) -> FxHashMap<&str, usize> {
        let mut counts = FxHashMap::default();
        for tag in self.entities().flat_map(|entry| &entry.tags) {
            *counts.entry(tag.as_str()).or_default() += 1;
        }
        counts
    }

    pub(super) fn files_tagged(&self, folded: &str) -> Vec<FileId> {
        let tagged =
            self.entities().filter(|entry| entry.tags.iter().any(|tag| fold(tag) == folded));
        tagged.map(|entry| entry.file).collect()
    }

    fn entities(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().flatten().filter(|entry| entry.is_entity)
    }
}

impl Entry {
    fn of(snapshot: &Snapshot, file: FileId) -> Option<Entry> {
        if snapshot.summary(file).is_missing {
            return None;
        }
        let (path, title) = (snapshot.path(file), snapshot.title(file));
        let name = paths::without_note_extension(paths::file_name(path));
        let aliases: Box<[CompactString]> =
            snapshot.exports(file).aliases.iter().cloned().collect();
        let mut tags: Vec<CompactString> =
            snapshot.data(file).with_part(Part::Key("tags"), |text, head| {
                head.tags(text).map(|(tag, _)| tag.into()).collect()
            });
        tags.sort_unstable();
        tags.dedup();
        let names = [name, title].into_iter().chain(aliases.iter().map(CompactString::as_str));
        Some(Entry {
            file,
            mem: snapshot.mem(file).id,
            is_entity: snapshot.is_entity(file),
            is_template: is_template(snapshot, file),
            path: path.clone(),
            entity_type: snapshot.entity_type(file).map(Into::into),
            name: Span::of(name, path),
            letters: names
                .clone()
                .map(|it| if it.is_ascii() { letters_of(it) } else { u64::MAX })
                .fold(0, |all, it| all | it),
            title: title.into(),
            has_own_title: !title.replace(' ', "-").eq_ignore_ascii_case(&name.replace(' ', "-")),
            slug_hashes: names.map(slug_hash).collect(),
            aliases,
            tags: tags.into(),
        })
    }

    fn folder(&self) -> &str {
        &self.path[..self.name.start().saturating_sub(1)]
    }

    /// Each text that a query may match, and the alias if it is one.
    fn names(&self, is_path: bool) -> impl Iterator<Item = (&str, Option<&str>)> {
        let name = if is_path { &*self.path } else { &self.path[self.name.range()] };
        let title = self.has_own_title.then_some(self.title.as_str());
        let aliases = self.aliases.iter().map(|alias| (alias.as_str(), Some(alias.as_str())));
        [name].into_iter().chain(title).map(|text| (text, None)).chain(aliases)
    }
}

/// One bit for each ASCII letter, in either case, and digit.
fn letters_of(text: &str) -> u64 {
    text.chars().filter_map(|it| it.to_digit(36)).fold(0, |letters, digit| letters | 1 << digit)
}

fn slug_hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(slug(name))
}

/// The pairs with the least keys, in order, without sorting the rest.
fn least<Key: Ord, Value>(mut keyed: Vec<(Key, Value)>, limit: usize) -> Vec<(Key, Value)> {
    if keyed.len() > limit {
        keyed.select_nth_unstable_by(limit, |a, b| a.0.cmp(&b.0));
        keyed.truncate(limit);
    }
    keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    keyed
}
