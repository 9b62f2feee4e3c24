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
use crate::text::{fold, slug};
use crate::{Content, FileId, Snapshot, paths};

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
    pub path: Arc<str>,
    pub entity_type: Option<CompactString>,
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
        least(keyed, limit).collect()
    }

    /// Among equal matches, those in `folder` come first.
    pub(super) fn find(
        &self,
        query: &str,
        folder: &str,
        limit: usize,
        is_wanted: impl Fn(&Entry) -> bool + Sync,
    ) -> Vec<NameMatch<'_>> {
        let pattern =
            Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let matches = self.entries.par_chunks(8192).flat_map_iter(|entries| {
            let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
            let pattern = &pattern;
            entries.iter().flatten().filter(|entry| is_wanted(entry)).filter_map(move |entry| {
                let name = if query.contains('/') { &entry.path } else { entry.name() };
                let title = entry.has_own_title.then_some(entry.title.as_str());
                let own = [name].into_iter().chain(title).map(|text| (text, None));
                let aliases =
                    entry.aliases.iter().map(|alias| (alias.as_str(), Some(alias.as_str())));
                let ranked = own.chain(aliases).filter_map(|(text, alias)| {
                    let score = pattern.score(Utf32Str::new(text, &mut buffer), &mut matcher)?;
                    Some((Reverse(score), if query.is_empty() { 0 } else { text.len() }, alias))
                });
                let (score, length, alias) = ranked.min()?;
                let rank = (score, length, paths::folder_of(&entry.path) != folder, &entry.path);
                Some((rank, NameMatch { file: entry.file, alias }))
            })
        });
        least(matches.collect(), limit).collect()
    }

    /// For each entity that goes by one of the phrases, the index of the first such phrase.
    pub(super) fn entities_named(&self, phrases: &[&str]) -> Vec<(usize, FileId)> {
        let hashes: FxHashMap<u64, usize> =
            phrases.iter().enumerate().rev().map(|(index, it)| (slug_hash(it), index)).collect();
        let named = self.entities().filter_map(|entry| {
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
        if *snapshot.content(file) == Content::Missing {
            return None;
        }
        let (path, title) = (snapshot.path(file), snapshot.title(file));
        let name = paths::without_md(paths::file_name(path));
        let aliases: Box<[CompactString]> =
            snapshot.exports(file).aliases.iter().cloned().collect();
        let mut tags: Vec<CompactString> =
            snapshot.document(file).tags(snapshot.text(file)).map(|(tag, _)| tag.into()).collect();
        tags.sort_unstable();
        tags.dedup();
        let names = [name, title].into_iter().chain(aliases.iter().map(CompactString::as_str));
        Some(Entry {
            file,
            mem: snapshot.mem(file).id,
            is_entity: snapshot.is_entity(file),
            path: path.clone(),
            entity_type: snapshot
                .type_definition(file)
                .map(|it| it.name.clone())
                .or_else(|| snapshot.entity_type(file).map(Into::into)),
            title: title.into(),
            has_own_title: !title.replace(' ', "-").eq_ignore_ascii_case(&name.replace(' ', "-")),
            slug_hashes: names.map(slug_hash).collect(),
            aliases,
            tags: tags.into(),
        })
    }

    fn name(&self) -> &str {
        paths::without_md(paths::file_name(&self.path))
    }
}

fn slug_hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(slug(name))
}

/// The values of the least keys, in order, without sorting the rest.
fn least<Key: Ord, Value>(
    mut keyed: Vec<(Key, Value)>,
    limit: usize,
) -> impl Iterator<Item = Value> {
    if keyed.len() > limit {
        keyed.select_nth_unstable_by(limit, |a, b| a.0.cmp(&b.0));
        keyed.truncate(limit);
    }
    keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    keyed.into_iter().map(|(_, value)| value)
}
