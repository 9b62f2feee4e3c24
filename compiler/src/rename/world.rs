//! The workspace as a rename would leave it, laid over the snapshot.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{EditsByFile, Moves};
use crate::config::Config;
use crate::resolve::{
    self, Anchors, Claim, Claims, Exports, NameKey, Names, Resolution, Source, claimed_names,
};
use crate::syntax::{Document, LinkSyntax, MarkKind};
use crate::text::{TextEdit, apply_edits};
use crate::{FileId, Snapshot};

/// A moved file keeps its `FileId` here, so a link is right if it resolves to the same id.
pub(super) struct World<'a> {
    pub before: &'a Snapshot<'a>,
    pub moves: &'a Moves,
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
        let rewritten =
            edits.iter().filter_map(|(file, edits)| Some((*file, rewrite(before, *file, edits)?)));
        let mut world = World {
            before,
            moves,
            paths: moves.files.iter().cloned().collect(),
            rewritten: rewritten.collect(),
            claims: FxHashMap::default(),
        };
        world.claims = world.changed_claims();
        world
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

    pub fn exports(&self, file: FileId) -> &Exports {
        self.rewritten(file).map_or_else(|| self.before.exports(file), |it| &it.exports)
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

    pub fn resolve(&self, from: FileId, target: &str, syntax: LinkSyntax) -> Resolution {
        let resolve = |source| resolve::resolve_target(self, source, target, syntax);
        self.source(from).map_or(Resolution::Unresolved, resolve)
    }

    pub fn shortest_target(&self, from: FileId, to: FileId) -> Option<String> {
        resolve::shortest_target(self, self.source(from)?, to, self.path(to))
    }

    fn source(&self, file: FileId) -> Option<Source<'_>> {
        let path = self.path(file);
        Some(Source { file: Some(file), path, mem: self.config().mem_of(path)?.id })
    }

    fn changed_claims(&self) -> FxHashMap<NameKey, Claims> {
        let is_changed = |file| self.paths.contains_key(&file) || self.rewritten(file).is_some();
        let staying = |key: &NameKey| -> Claims {
            let claims = self.before.db().claims(key).iter();
            claims.filter(|claim| !is_changed(claim.file)).cloned().collect()
        };
        let names = |path: &str, exports| {
            let mem = self.config().mem_of(path);
            mem.map(|mem| claimed_names(mem, path, exports)).unwrap_or_default()
        };
        let mut claims = FxHashMap::<NameKey, Claims>::default();
        for file in self.changed_files() {
            for key in names(self.before.path(file), self.before.exports(file)) {
                claims.entry(key).or_insert_with_key(staying);
            }
            for key in names(self.path(file), self.exports(file)) {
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
        self.before.config()
    }

    fn claims(&self, key: &NameKey) -> &[Claim] {
        self.claims.get(key).map_or_else(|| self.before.db().claims(key), Claims::as_slice)
    }

    fn exists_on_disk(&self, path: &str) -> bool {
        self.moves.exists_afterwards(self.before, path)
    }
}

/// The note after `edits`, if they reach any of the names that it or its parts go by.
fn rewrite(snapshot: &Snapshot, file: FileId, edits: &[TextEdit]) -> Option<Rewritten> {
    let old = snapshot.document(file);
    let fields = ["title", "aliases"].into_iter().filter_map(|key| Some(old.field(key)?.span));
    let headings = old.headings.iter().map(|heading| heading.span);
    let mut names = fields.chain(headings).chain(old.marks_of(MarkKind::BlockId));
    let inserts = edits.iter().any(|edit| edit.span.is_empty());
    if !inserts && !names.any(|name| edits.iter().any(|edit| edit.span.overlaps(name))) {
        return None;
    }
    let text = apply_edits(snapshot.text(file), edits)?;
    let document = crate::db::parse_as(snapshot.db(), file.input, &text);
    let (exports, anchors) = (Exports::of(&document, None, false), Anchors::of(&document, &text));
    Some(Rewritten { document, exports, anchors })
}
