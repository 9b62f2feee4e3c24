//! The workspace as a rename would leave it, laid over the snapshot.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::referrers::Origin;
use super::{EditsByFile, Moves};
use crate::config::Config;
use crate::flavor::Site;
use crate::resolve::{
    self, Anchors, Claim, Claims, Exports, Found, NameKey, Names, Source, claimed_names,
};
use crate::syntax::{Dialect, Document, LinkSyntax, MarkKind, parse_file};
use crate::text::{TextEdit, apply_edits};
use crate::{FileId, Snapshot};

/// A moved file keeps its `FileId` here, so a link is right if it resolves to the same id.
pub(super) struct World<'a> {
    pub before: &'a Snapshot<'a>,
    pub moves: &'a Moves,
    /// With the folders of mems and sites where the moves leave them.
    config: Config,
    paths: FxHashMap<FileId, Arc<str>>,
    rewritten: FxHashMap<FileId, Rewritten>,
    /// The names that a moved or rewritten file loses or gains.
    claims: FxHashMap<NameKey, Claims>,
}

/// A note whose title, aliases, headings or block ids are edited.
pub(super) struct Rewritten {
    pub document: Document,
    pub exports: Exports,
    pub anchors: Anchors,
}

impl<'a> World<'a> {
    pub fn new(before: &'a Snapshot<'a>, moves: &'a Moves, edits: &EditsByFile) -> World<'a> {
        let mut world = World::moved(before, moves);
        let only_moved = world.paths.keys().filter(|file| !edits.contains_key(file));
        let files = edits.iter().map(|(file, edits)| (*file, &edits[..]));
        let files = files.chain(only_moved.map(|file| (*file, &[][..])));
        let rewritten = files.filter_map(|(file, edits)| Some((file, world.rewrite(file, edits)?)));
        world.rewritten = rewritten.collect();
        world.claims = world.changed_claims(&FxHashSet::default());
        world
    }

    /// From whole texts, whose headings need not correspond to the old ones. A text for a
    /// `Snapshot::absent_file` creates it.
    pub fn with_texts(
        before: &'a Snapshot<'a>,
        moves: &'a Moves,
        texts: &[(FileId, &str)],
        removed: &FxHashSet<FileId>,
    ) -> World<'a> {
        let mut world = World::moved(before, moves);
        let renamed = texts.iter().map(|(file, text)| (*file, world.read(*file, text)));
        let renamed = renamed.filter(|(file, new)| {
            before.summary(*file).is_missing
                || new.exports != *before.exports(*file)
                || Some(&new.anchors) != before.anchors(*file)
        });
        world.rewritten = renamed.collect();
        world.claims = world.changed_claims(removed);
        world
    }

    fn moved(before: &'a Snapshot<'a>, moves: &'a Moves) -> World<'a> {
        World {
            before,
            moves,
            config: before.config().following(&|path| moves.follow(path)),
            paths: moves.files.iter().cloned().collect(),
            rewritten: FxHashMap::default(),
            claims: FxHashMap::default(),
        }
    }

    /// Whether every link resolves here as it does in `other`, which has the same moves.
    pub fn has_names_of(&self, other: &World) -> bool {
        self.rewritten.len() == other.rewritten.len()
            && self.rewritten.iter().all(|(file, ours)| {
                let theirs = other.rewritten(*file);
                theirs.is_some_and(|it| it.exports == ours.exports && it.anchors == ours.anchors)
            })
    }

    pub fn path(&self, file: FileId) -> &Arc<str> {
        self.paths.get(&file).unwrap_or_else(|| self.before.path(file))
    }

    pub fn rewritten(&self, file: FileId) -> Option<&Rewritten> {
        self.rewritten.get(&file)
    }

    pub fn rewritten_files(&self) -> impl Iterator<Item = FileId> {
        self.rewritten.keys().copied()
    }

    /// The moved and the rewritten files, each once.
    pub fn changed_files(&self) -> impl Iterator<Item = FileId> {
        let in_place = self.rewritten_files().filter(|file| !self.paths.contains_key(file));
        self.paths.keys().copied().chain(in_place)
    }

    /// Where a link leads afterwards.
    pub fn find(&self, from: Origin, target: &str, syntax: LinkSyntax) -> Option<Found> {
        resolve::find_target(self, self.source(from)?, target, syntax)
    }

    pub fn shortest_target(&self, from: Origin, to: FileId) -> Option<String> {
        resolve::shortest_target(self, self.source(from)?, to, self.path(to))
    }

    fn source<'o>(&self, origin: Origin<'o>) -> Option<Source<'o>> {
        origin.source(&self.config, origin.new_path)
    }

    pub fn site(&self, file: FileId) -> &Site {
        self.config.site_of(self.path(file)).unwrap_or_else(|| self.before.site(file))
    }

    pub fn dialect(&self, file: FileId) -> Dialect {
        self.site(file).dialect
    }

    /// What a file with this text is in its new place.
    pub fn parse(&self, file: FileId, text: &str) -> Document {
        let document = parse_file(self.path(file), text, self.dialect(file));
        let (path, mem) = (self.before.path(file), self.before.mem(file).id);
        crate::file_data::as_its_type_reads(self.before.settings(), path, mem, document, text)
    }

    /// The note after `edits`, if they or its new site change a name that it or its parts go by.
    fn rewrite(&self, file: FileId, edits: &[TextEdit]) -> Option<Rewritten> {
        self.before.content(file).text()?;
        let old = self.before.document(file);
        let fields = ["title", "aliases"].into_iter().filter_map(|key| Some(old.field(key)?.span));
        let fields = fields.chain(old.properties.iter().map(|it| it.value.span));
        let headings = old.headings.iter().map(|heading| heading.span);
        let mut names = fields.chain(headings).chain(old.marks_of(MarkKind::BlockId));
        let is_renamed = edits.iter().any(|edit| edit.span.is_empty())
            || names.any(|name| edits.iter().any(|edit| edit.span.overlaps(name)));
        if !is_renamed && self.before.site(file).id == self.site(file).id {
            return None;
        }
        Some(self.read(file, &apply_edits(self.before.text(file), edits)?))
    }

    fn read(&self, file: FileId, text: &str) -> Rewritten {
        let document = self.parse(file, text);
        let exports = Exports::of(&document, text, self.site(file), None, false);
        let anchors = Anchors::of(&document, text);
        Rewritten { document, exports, anchors }
    }

    fn changed_claims(&self, removed: &FxHashSet<FileId>) -> FxHashMap<NameKey, Claims> {
        let is_changed = |file| {
            self.paths.contains_key(&file)
                || self.rewritten(file).is_some()
                || removed.contains(&file)
        };
        let staying = |key: &NameKey| -> Claims {
            let claims = self.before.db().claims(key).iter();
            claims.filter(|claim| !is_changed(claim.file)).cloned().collect()
        };
        let names = |config: &Config, path: &str, exports| {
            let mem = config.mem_of(path);
            mem.map(|mem| claimed_names(mem, path, exports)).unwrap_or_default()
        };
        let mut claims = FxHashMap::<NameKey, Claims>::default();
        for file in self.changed_files().chain(removed.iter().copied()) {
            for key in
                names(self.before.config(), self.before.path(file), self.before.exports(file))
            {
                claims.entry(key).or_insert_with_key(staying);
            }
        }
        for file in self.changed_files().filter(|it| !removed.contains(it)) {
            for key in names(&self.config, self.path(file), self.exports(file)) {
                let claim = Claim { file, path: self.path(file).clone() };
                claims.entry(key).or_insert_with_key(staying).push(claim);
            }
        }
        claims.values_mut().for_each(|claims| claims.sort_by(|a, b| a.rank().cmp(&b.rank())));
        claims
    }
}

impl Names for World<'_> {
    fn config(&self) -> &Config {
        &self.config
    }

    fn claims(&self, key: &NameKey) -> &[Claim] {
        self.claims.get(key).map_or_else(|| self.before.db().claims(key), Claims::as_slice)
    }

    fn exists_on_disk(&self, path: &str) -> bool {
        self.moves.exists_afterwards(self.before, path)
    }

    fn exports(&self, file: FileId) -> &Exports {
        self.rewritten(file).map_or_else(|| self.before.exports(file), |it| &it.exports)
    }

    fn left_out(&self, name: &str) -> Vec<String> {
        self.moves.left_out_afterwards(self.before, name)
    }
}
