//! The reverse of the links, which salsa does not keep.
//!
//! Links are filed by the last segment of their target, whatever they resolve to. So the map
//! changes only with the linking file, and it gives a superset of the files that could mean a name.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};

use rayon::slice::ParallelSliceMut;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::config::{Config, Mem};
use crate::db::{self, Db};
use crate::query::written_target;
use crate::resolve::{Exports, NameKey, is_folder_page, names_in_site};
use crate::syntax::{Document, Node};
use crate::text::{fold, slug};
use crate::{FileData, FileId, Snapshot, paths};

/// The hash of a folded last segment. A collision only adds a file to a superset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Mention(pub u32);

impl Mention {
    pub fn of(target: &str) -> Mention {
        let name = fold(paths::file_name(target.trim_end_matches('/')));
        // `.`, `..` and `/` all mean some folder's page.
        let mut name = if matches!(name.as_str(), "" | "..") { "." } else { name.as_str() };
        while let Some(stem) = without_page_extension(name) {
            name = stem;
        }
        // Wikis and URLs have hyphens for spaces.
        let mut hasher = FxBuildHasher.build_hasher();
        name.split([' ', '-']).for_each(|word| word.hash(&mut hasher));
        Mention(hasher.finish() as u32 & !1)
    }

    /// The key under which only the links with a fragment are filed.
    pub fn with_fragment(self) -> Mention {
        Mention(self.0 | 1)
    }

    /// The key of the links that pass through a folder of this name.
    fn through(folder: &str) -> Mention {
        Mention(FxBuildHasher.hash_one(("/", fold(paths::file_name(folder)))) as u32 & !1)
    }

    /// The keys under which a wiki-link with this target is filed.
    pub fn of_target(config: &Config, target: &str) -> impl Iterator<Item = Mention> + use<> {
        let in_named_mem = config.split_mem_prefix(target).map(|(_, rest)| Mention::of(rest));
        [Mention::of(target)].into_iter().chain(in_named_mem)
    }

    pub fn of_name(key: &NameKey) -> Vec<Mention> {
        match key {
            NameKey::Path(path) => Mention::of_path(path),
            NameKey::Suffix(_, name) | NameKey::Title(_, name) => vec![Mention::of(name)],
            NameKey::Page(_, name) => vec![Mention::of(name)],
            // `..` can be the URL of any page, from one below it.
            NameKey::Url(_, url) => vec![Mention::of(url), Mention::of(".")],
            NameKey::Value(..) => Vec::new(),
            NameKey::Private(private) => Mention::of_name(&private.1),
        }
    }

    pub fn of_path(path: &str) -> Vec<Mention> {
        let mut mentions = vec![Mention::of(path)];
        if is_folder_page(path) || paths::file_name(path) == "index.html" {
            mentions.extend([Mention::of(paths::folder_of(path)), Mention::of(".")]);
        }
        mentions
    }

    /// Every key under which a link to this file can be filed.
    pub fn of_file(db: &dyn Db, file: FileId) -> Vec<Mention> {
        let (place, exports) = (file.input.place(db), db::exports(db, file.input));
        Mention::of_names(db.shared().settings.config.mem(place.mem), &place.path, exports)
    }

    /// Every key under which a link can be filed to a file at `path` that has these `exports`.
    fn of_names(mem: &Mem, path: &str, exports: &Exports) -> Vec<Mention> {
        let mut mentions = Mention::of_path(path);
        mentions.extend(names_in_site(mem, path, exports).flat_map(|key| Mention::of_name(&key)));
        let titles =
            exports.title.iter().flat_map(|title| [Mention::of(title), Mention::of(&slug(title))]);
        mentions.extend(titles.chain(exports.aliases.iter().map(|alias| Mention::of(alias))));
        mentions
    }

    /// The keys under which the links of a file are filed, sorted.
    pub fn in_file(config: &Config, data: &FileData) -> Vec<Mention> {
        match data.cached() {
            Some((_, facts)) => {
                facts.mentions.each().map(u32::from_le_bytes).map(Mention).collect()
            }
            None => Mention::in_document(config, data.document()),
        }
    }

    fn in_document(config: &Config, document: &Document) -> Vec<Mention> {
        let mut mentions = Vec::with_capacity(document.links.len());
        let values = document.path_values();
        for link in document.links.iter().chain(&values).filter(|link| !link.target.is_empty()) {
            let folders = link.target.rsplit('/').skip(1);
            mentions
                .extend(folders.filter(|it| !matches!(*it, "" | "." | "..")).map(Mention::through));
            let is_index = matches!(paths::file_name(&link.target), "index" | "index.html");
            let folder = if is_index { Some(paths::folder_of(&link.target)) } else { None };
            // In a wiki, `[[a/b]]` is the page `a-b`.
            let joined = link.target.contains('/').then(|| link.target.replace("/", "-"));
            let names = [folder, joined.as_deref().filter(|_| link.is_wiki())];
            for mention in names
                .into_iter()
                .flatten()
                .map(Mention::of)
                .chain(Mention::of_target(config, &link.target))
            {
                mentions.push(mention);
                mentions.extend(link.fragment.as_ref().map(|_| mention.with_fragment()));
            }
        }
        let scopes = document.also_stamps().iter().filter_map(Node::text);
        mentions.extend(
            scopes.flat_map(|it| it.split([':', '/'])).map(|it| Mention::through(it.trim())),
        );
        mentions.sort_unstable();
        mentions.dedup();
        mentions
    }
}

fn without_page_extension(name: &str) -> Option<&str> {
    paths::NOTE_EXTENSIONS
        .iter()
        .chain(&[".html"])
        .find_map(|extension| name.strip_suffix(extension))
}

impl Snapshot<'_> {
    /// The notes of each type whose `enum` or `required_when` lists a value that is filed under one
    /// of these keys. As a link, that value may now lead elsewhere.
    pub(super) fn bound_by_listed_links(&self, stale: &[Mention]) -> Vec<FileId> {
        if stale.is_empty() {
            return Vec::new();
        }
        let stale = FxHashSet::from_iter(stale);
        let is_stale = |value: &str| {
            Mention::of_target(self.config(), &written_target(value)).any(|it| stale.contains(&it))
        };
        let types = self.config().mems().iter().flat_map(|mem| self.schemas(mem.id).types());
        let bound =
            Vec::from_iter(types.filter(|it| it.listed_links().any(is_stale)).map(|it| &it.name));
        let is_bound =
            |file: &FileId| self.type_definition(*file).is_some_and(|it| bound.contains(&&it.name));
        if bound.is_empty() { Vec::new() } else { self.entities().filter(is_bound).collect() }
    }

    /// A superset of the files with a link that files with these mems, paths and exports answer to.
    pub(crate) fn files_naming<'f>(
        &self,
        files: impl Iterator<Item = (&'f Mem, &'f str, &'f Exports)>,
    ) -> Vec<FileId> {
        self.files_with(
            files.flat_map(|(mem, path, exports)| Mention::of_names(mem, path, exports)).collect(),
        )
    }

    /// A superset of the files outside these folders with a link to anything in them.
    pub(crate) fn files_linking_through<'f>(
        &self,
        folders: impl Iterator<Item = &'f str>,
    ) -> Vec<FileId> {
        self.files_with(folders.map(Mention::through).collect())
    }
}

pub(super) struct Mentions {
    /// Sorted. Those of the files in `replaced` no longer count.
    first: Vec<Filed>,
    replaced: FxHashSet<u32>,
    later: BTreeSet<Filed>,
}

/// A mention and then a `FileId::index`, as one number that is quick to sort.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Filed(u64);

impl Filed {
    fn new(mention: Mention, file: u32) -> Filed {
        Filed(u64::from(mention.0) << 32 | u64::from(file))
    }

    fn file(&self) -> u32 {
        self.0 as u32
    }
}

impl Mentions {
    pub fn new(by_file: Vec<(FileId, Vec<Mention>)>) -> Mentions {
        let mut first = Vec::with_capacity(by_file.iter().map(|it| it.1.len()).sum());
        for (file, mentions) in by_file {
            first.extend(mentions.into_iter().map(|it| Filed::new(it, file.index)));
        }
        // Other workers may be waiting for this one.
        match rayon::current_thread_index() {
            Some(_) => first.sort_unstable(),
            None => first.par_sort_unstable(),
        }
        Mentions { first, replaced: FxHashSet::default(), later: BTreeSet::new() }
    }

    pub fn replace(&mut self, file: FileId, old: &[Mention], new: &[Mention]) {
        let old = if self.replaced.insert(file.index) { &[] } else { old };
        for gone in old.iter().filter(|mention| new.binary_search(mention).is_err()) {
            self.later.remove(&Filed::new(*gone, file.index));
        }
        let added = new.iter().filter(|mention| old.binary_search(mention).is_err());
        self.later.extend(added.map(|mention| Filed::new(*mention, file.index)));
    }

    /// The indexes of the files that have a link filed under `mention`.
    pub fn files(&self, mention: Mention) -> impl Iterator<Item = usize> {
        let (start, end) = (Filed::new(mention, 0), Filed::new(mention, u32::MAX));
        let first = self.first[self.first.partition_point(|it| *it < start)..].iter();
        let first = first.take_while(move |it| **it <= end).map(Filed::file);
        let later = self.later.range(start..=end).map(Filed::file);
        first.filter(|file| !self.replaced.contains(file)).chain(later).map(|file| file as usize)
    }
}
