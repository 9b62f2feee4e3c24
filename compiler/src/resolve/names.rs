//! The names that a file goes by.

use std::sync::Arc;

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::config::{Config, Mem, MemId, composed, private_owner};
use crate::flavor::{Address, PageNames, Site, page_key};
use crate::schema::{EntityType, Field};
use crate::syntax::{Document, Node};
use crate::text::{fold, slug};
use crate::{FileId, paths};

/// All that resolution needs to know about a workspace.
pub(crate) trait Names {
    fn config(&self) -> &Config;
    /// The files that go by a name, in the order of `Claim::rank`.
    fn claims(&self, key: &NameKey) -> &[Claim];
    fn exports(&self, file: FileId) -> &Exports;
    fn exists_on_disk(&self, path: &str) -> bool;
    /// `Disk::left_out`
    fn left_out(&self, name: &str) -> Vec<String>;
}

/// A folded name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum NameKey {
    /// A whole workspace path.
    Path(CompactString),
    /// The last segments of a longer path in a mem.
    Suffix(MemId, CompactString),
    /// A title, its slug, or an alias.
    Title(MemId, CompactString),
    /// A page's name in a site that does not go by paths.
    Page(u32, CompactString),
    /// A URL of a note in a site.
    Url(u32, CompactString),
    /// A value of a `unique` field, with its type and key; or a `one_per_scope` type and a folder.
    Value(MemId, CompactString),
    /// An owner, and a suffix or title that counts only in that owner's private notes.
    Private(Box<(CompactString, NameKey)>),
}

/// Stands for a `NameKey`, in every run of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NameHash(pub u64);

impl NameKey {
    /// A collision would misdirect a link, so this is not `FxHasher`.
    pub(crate) fn hashed(&self) -> NameHash {
        let (kind, place, name) = match self {
            NameKey::Path(name) => (0, 0, name),
            NameKey::Suffix(mem, name) => (1, mem.index() as u64, name),
            NameKey::Title(mem, name) => (2, mem.index() as u64, name),
            NameKey::Page(site, name) => (3, u64::from(*site), name),
            NameKey::Url(site, name) => (4, u64::from(*site), name),
            NameKey::Value(mem, name) => (5, mem.index() as u64, name),
            NameKey::Private(private) => (6, private.1.hashed().0, &private.0),
        };
        // Seeds that differ in few bits would let short names collide.
        let seed = xxh3_64_with_seed([place.to_le_bytes(), [kind; 8]].as_flattened(), 0);
        NameHash(xxh3_64_with_seed(name.as_bytes(), seed))
    }

    pub(crate) fn private_to(self, owner: &str) -> NameKey {
        NameKey::Private(Box::new((owner.into(), self)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub file: FileId,
    pub path: Arc<str>,
}

pub(crate) type Claims = SmallVec<[Claim; 1]>;

impl Claim {
    /// The shallowest path first, then byte order.
    pub fn rank(&self) -> (usize, &str) {
        (self.path.bytes().filter(|byte| *byte == b'/').count(), &self.path)
    }
}

/// What other files can see of a note.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exports {
    pub title: Option<CompactString>,
    pub aliases: Box<[CompactString]>,
    pub declared_type: Option<CompactString>,
    /// Boxed, since most notes have none and every note's exports stay in memory.
    by_schema: Option<Box<BySchema>>,
    /// Whether `title` is only a heading, which gives a page no name.
    is_title_a_heading: bool,
    pub(crate) address: Option<Box<Address>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct BySchema {
    /// The type that a path or `match` gives a note with no `type:`.
    implied_type: Option<CompactString>,
    unique_values: Box<[CompactString]>,
    sole_type: Option<CompactString>,
}

impl Exports {
    /// A template's sample values must not use up the real ones.
    pub(crate) fn of(
        document: &Document,
        text: &str,
        site: &Site,
        entity_type: Option<&EntityType>,
        is_template: bool,
    ) -> Exports {
        let implied_type =
            entity_type.filter(|_| document.declared_type().is_none()).map(|it| it.name.clone());
        let entity_type = entity_type.filter(|_| !is_template);
        let unique = entity_type.into_iter().flat_map(|it| unique_values(document, it));
        let by_schema = BySchema {
            implied_type,
            unique_values: unique.map(|(_, _, key)| key).collect(),
            sole_type: sole_type(document, entity_type).map(Into::into),
        };
        Exports {
            by_schema: (by_schema != BySchema::default()).then(|| by_schema.into()),
            is_title_a_heading: site.page_names != PageNames::Paths
                && document.declared_title().is_none(),
            address: Address::of(site, document, text),
            title: document.title().map(Into::into),
            aliases: document.aliases().map(Into::into).collect(),
            declared_type: document.declared_type().map(Into::into),
        }
    }

    /// As it is written, or as the schema gives it.
    pub(crate) fn type_name(&self) -> Option<&str> {
        self.declared_type.as_deref().or_else(|| self.by_schema.as_ref()?.implied_type.as_deref())
    }
}

impl Exports {
    /// `Site::names_of_page` for the note that has these.
    pub(crate) fn page_names(&self, site: &Site, path: &str) -> Vec<String> {
        let title = if self.is_title_a_heading { None } else { self.title.as_deref() };
        site.names_of_page(path, title, &self.aliases)
    }
}

/// The page names and URLs of the file at `path`.
pub(crate) fn names_in_site(
    mem: &Mem,
    path: &str,
    exports: &Exports,
) -> impl Iterator<Item = NameKey> + use<> {
    let site = mem.site_of(path);
    let (id, style) = (site.id, site.page_names);
    let pages = exports
        .page_names(site, path)
        .into_iter()
        .map(move |it| NameKey::Page(id, page_key(style, &it)));
    let urls = site.url_keys(path, exports.address.as_deref());
    pages.chain(urls.into_iter().map(move |url| NameKey::Url(id, url)))
}

/// Each name of the file at `path` once, sorted.
pub(crate) fn claimed_names(mem: &Mem, path: &str, exports: &Exports) -> SmallVec<[NameKey; 4]> {
    let mut keys = SmallVec::<[NameKey; 4]>::new();
    let in_mem = mem.relative(path);
    let suffixes = in_mem.match_indices('/').map(|(slash, _)| &in_mem[slash + 1..]);
    keys.extend(suffixes.map(|suffix| NameKey::Suffix(mem.id, fold(suffix))));

    // A title that equals the file name is never reached, since paths are tried first.
    let stem = fold(paths::without_note_extension(paths::file_name(path)));
    let titles = exports.title.iter().flat_map(|title| [fold(title), fold(&slug(title))]);
    let titles = titles.chain(exports.aliases.iter().map(|alias| fold(alias)));
    let titles = titles.filter(|title| *title != stem && !title.is_empty());
    keys.extend(titles.map(|title| NameKey::Title(mem.id, title)));
    match private_owner(path) {
        Some(owner) => keys = keys.into_iter().map(|key| key.private_to(owner)).collect(),
        None => {
            keys.extend(names_in_site(mem, path, exports));
            if let Some(BySchema { unique_values, sole_type, .. }) = exports.by_schema.as_deref() {
                let slot = sole_type.as_ref().map(|name| scope_slot(name, path));
                let values = unique_values.iter().cloned().chain(slot);
                keys.extend(values.map(|value| NameKey::Value(mem.id, value)));
            }
        }
    }
    keys.push(NameKey::Path(fold(path)));
    keys.sort();
    keys.dedup();
    keys
}

/// The name of a note's type, if a folder may hold one active note of it and this note is active.
pub(crate) fn sole_type<'a>(
    document: &Document,
    entity_type: Option<&'a EntityType>,
) -> Option<&'a str> {
    let is_sole = |it: &&EntityType| it.traits.one_per_scope && !document.is_archived();
    entity_type.filter(is_sole).map(|it| it.name.as_str())
}

/// The key for `NameKey::Value` that all such notes in one folder share.
pub(crate) fn scope_slot(type_name: &str, path: &str) -> CompactString {
    format_compact!("{type_name}@{}", fold(paths::folder_of(path)))
}

/// Each value of a `unique` field, with its key for `NameKey::Value`.
pub(crate) fn unique_values<'a>(
    document: &'a Document,
    entity_type: &'a EntityType,
) -> impl Iterator<Item = (&'a Field, &'a Node, CompactString)> {
    entity_type.fields.iter().filter(|field| field.unique).flat_map(move |field| {
        let nodes = document.field(&field.name).map_or(&[][..], Node::items);
        nodes.iter().filter_map(move |node| {
            let value = composed(node.text().map(str::trim).filter(|it| !it.is_empty())?);
            Some((field, node, format_compact!("{}.{}={value}", entity_type.name, field.name)))
        })
    })
}
