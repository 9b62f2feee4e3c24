//! Reading a project.

use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::mentions::{Mention, Mentions};
use super::suggestions::Suggestions;
use super::{Metadata, Project, Settings};
use crate::cache::{KeptResults, ReadKey};
use crate::config::{Config, Mem, MemId};
use crate::db::{self, Database, Db, FileId};
use crate::flavor::{PageNames, Site};
use crate::graph::{LinkIndex, Structure};
use crate::resolve::{self, Anchors, Exports, NameKey, Names, Resolution, Source};
use crate::schema::{EntityType, Relationship, SchemaSet, Traits};
use crate::syntax::{Document, Link, LinkSyntax};
use crate::text::{Span, fold};
use crate::{Content, FileData, Summary, file_data, paths};

/// A project as it is now. While one exists the project cannot change.
pub struct Snapshot<'a> {
    pub(super) project: &'a Project,
    db: Database,
}

impl<'a> Snapshot<'a> {
    pub(super) fn new(project: &'a Project) -> Snapshot<'a> {
        Snapshot { project, db: project.db.lock().clone() }
    }

    pub(crate) fn db(&self) -> &dyn Db {
        &self.db
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.db.shared().settings
    }

    pub fn config(&self) -> &Config {
        &self.settings().config
    }

    /// Notes and attachments, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<'a> {
        self.project.present.values().copied()
    }

    /// Notes, sorted by path.
    pub fn entities(&self) -> impl Iterator<Item = FileId> + use<'a> {
        self.project.present.iter().filter(|(path, _)| paths::is_note(path)).map(|(_, file)| *file)
    }

    /// Notes, canvases and bases, sorted by path.
    pub fn documents(&self) -> impl Iterator<Item = FileId> + use<'a> {
        let present = self.project.present.iter();
        present.filter(|(path, _)| paths::is_document(path)).map(|(_, file)| *file)
    }

    /// The paths of the notes, canvases, bases and settings files that a rename cannot look into.
    pub fn unread_files(&self) -> Vec<&Arc<str>> {
        let is_unread = |file: &FileId| {
            !self.summary(*file).has_text
                || (!self.is_entity(*file) && self.document(*file).is_malformed())
        };
        let settings = self.settings();
        let faulty = settings.schema_findings().iter().map(|it| &it.path);
        let unparsed = faulty.filter(|path| settings.files().iter().all(|it| it.path != **path));
        let mut paths = Vec::from_iter(
            self.documents().filter(is_unread).map(|it| self.path(it)).chain(unparsed),
        );
        paths.dedup();
        paths
    }

    /// The files that a link text could mean from the top of each mem, with their rivals.
    pub fn files_named(&self, text: &str) -> Vec<FileId> {
        if let Some(file) = self.entity_with_id(text) {
            return vec![file];
        }
        let target = link_text_target(text.trim());
        let mut files = Vec::new();
        for mem in self.config().mems() {
            // A page has its name only among the notes of its site.
            let sites = mem.sites().iter().filter(|it| it.page_names != PageNames::Paths);
            for folder in [&mem.path].into_iter().chain(sites.map(|it| &it.sources[0])) {
                if let Resolution::File(found) = self.resolve_from_folder(folder, target) {
                    files.extend([found.file].into_iter().chain(found.rival));
                }
            }
        }
        files.sort_by_key(|file| self.path(*file));
        files.dedup();
        files
    }

    /// The file at a workspace path, or all the files below it, sorted by path.
    pub fn files_under(&self, path: &str) -> impl Iterator<Item = FileId> + use<'a> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let from = self
            .project
            .present
            .range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let below = from.take_while(move |(path, _)| path.starts_with(&prefix));
        self.file(path).into_iter().chain(below.map(|(_, file)| *file))
    }

    /// The file at exactly this workspace path.
    pub fn file(&self, path: &str) -> Option<FileId> {
        self.db.log().note(|| ReadKey::claims(NameKey::Path(fold(path)).hashed()));
        self.project.present.get(path).copied()
    }

    /// The files whose path is this one apart from letter case and Unicode form.
    pub fn files_spelled_like(&self, path: &str) -> impl Iterator<Item = FileId> {
        self.db().claims(&NameKey::Path(fold(path))).iter().map(|claim| claim.file)
    }

    pub fn file_id_limit(&self) -> usize {
        self.project.ids.len()
    }

    /// An id for a file that a plan would create, the `number`th of them. It is in no table of the
    /// project, and reads as missing. Each call makes a small salsa input, which is never freed.
    pub(crate) fn absent_file(&self, number: usize, path: &Arc<str>) -> Option<FileId> {
        self.db.new_missing_file(self.file_id_limit() + number, path)
    }

    /// Runs `work` on all cores, and keeps the order of `files`.
    pub fn map_files<T: Send>(
        &self,
        files: &[FileId],
        work: impl Fn(&Snapshot, FileId) -> T + Sync,
    ) -> Vec<T> {
        let project = self.project;
        files
            .par_iter()
            .with_min_len(64)
            .map_init(|| project.snapshot(), |it, file| work(it, *file))
            .collect()
    }

    /// Runs `work` once on each core, for one stretch of the items, and keeps their order.
    pub(crate) fn map_stretches<Item: Sync, T: Send>(
        &self,
        items: &[Item],
        work: impl Fn(&Snapshot, &[Item]) -> T + Sync,
    ) -> Vec<T> {
        let (project, length) = (self.project, items.len().div_ceil(rayon::current_num_threads()));
        items.par_chunks(length.max(256)).map(|items| work(&project.snapshot(), items)).collect()
    }

    pub fn path(&self, file: FileId) -> &Arc<str> {
        &file.input.place(self.db()).path
    }

    pub fn mem(&self, file: FileId) -> &Mem {
        self.config().mem(file.input.place(self.db()).mem)
    }

    /// The link settings that hold for a file.
    pub fn site(&self, file: FileId) -> &Site {
        self.mem(file).site_of(self.path(file))
    }

    /// What `document` would be if the file had this text.
    pub fn parse_as(&self, file: FileId, text: &str) -> Document {
        file_data::parse_as(self.settings(), self.path(file), self.mem(file).id, text)
    }

    pub fn data(&self, file: FileId) -> &FileData {
        db::data(self.db(), file.input)
    }

    pub fn summary(&self, file: FileId) -> &Summary {
        self.data(file).summary()
    }

    /// For the frontmatter alone, which this gives without reading the file.
    pub fn head(&self, file: FileId) -> &Document {
        self.data(file).head().1
    }

    pub(crate) fn kept(&self) -> &'a KeptResults {
        &self.project.kept
    }

    pub fn content(&self, file: FileId) -> &Content {
        self.data(file).content()
    }

    /// Whether `apply` would change nothing.
    pub fn has_content(&self, path: &str, content: &Content) -> bool {
        self.file(path).map_or(*content == Content::Missing, |it| self.data(it).is_of(content))
    }

    /// `Missing` if no file is at the workspace path.
    pub fn content_at(&self, path: &str) -> &Content {
        self.file(path).map_or(&Content::Missing, |file| self.content(file))
    }

    /// The text that the spans of `document` and of diagnostics refer to.
    pub fn text(&self, file: FileId) -> &str {
        self.content(file).shown_text()
    }

    pub fn is_entity(&self, file: FileId) -> bool {
        self.summary(file).is_note() && paths::is_note(self.path(file))
    }

    pub fn document(&self, file: FileId) -> &Document {
        self.data(file).document()
    }

    pub fn exports(&self, file: FileId) -> &Exports {
        db::exports(self.db(), file.input)
    }

    pub fn anchors(&self, file: FileId) -> Option<&Anchors> {
        db::anchors(self.db(), file.input)
    }

    /// `title:`, else the H1, else the file name.
    pub fn title(&self, file: FileId) -> &str {
        let stem = || paths::without_note_extension(paths::file_name(self.path(file)));
        self.exports(file).title.as_deref().unwrap_or_else(stem)
    }

    /// The name of the file's type in its schemas, or else its `type:` as it is written.
    pub fn entity_type(&self, file: FileId) -> Option<&str> {
        db::type_name(self.db(), file.input)
    }

    /// What the schemas say of the file's type, which its `type:`, its path or a `match` gives.
    pub fn type_definition(&self, file: FileId) -> Option<&EntityType> {
        db::type_definition(self.db(), file.input)
    }

    /// The traits of the file's type. A plain note has `Traits::NONE`.
    pub fn traits(&self, file: FileId) -> &Traits {
        self.type_definition(file).map_or(&Traits::NONE, |it| &it.traits)
    }

    pub fn schemas(&self, mem: MemId) -> &SchemaSet {
        self.settings().schemas(mem)
    }

    /// The definition that an edge of this name from this file obeys.
    pub fn relationship(&self, from: FileId, name: &str) -> Option<&Relationship> {
        self.schemas(self.mem(from).id).relationship(self.entity_type(from), name)
    }

    pub fn now(&self) -> jiff::Timestamp {
        self.db.shared().disk.now()
    }

    pub fn metadata(&self, file: FileId) -> Option<Metadata> {
        self.db.log().note(|| ReadKey::UNTRACKED);
        self.db.shared().disk.metadata(self.path(file))
    }

    /// Each link of a file with what it resolves to.
    pub fn links(&self, file: FileId) -> impl Iterator<Item = (&Link, &Resolution)> {
        self.document(file).links.iter().zip(self.resolutions(file))
    }

    /// One resolution for each of `Document::links`.
    pub fn resolutions(&self, file: FileId) -> &[Resolution] {
        self.db.log().note(|| ReadKey::UNTRACKED);
        db::resolutions(self.db(), file.input)
    }

    /// The file that a link opens, and the heading or block in it that the link names, if any.
    pub fn link_destination(&self, file: FileId, link: usize) -> Option<(FileId, Span)> {
        let target = self.resolutions(file).get(link)?.file()?;
        let fragment = self.document(file).links[link].fragment.as_ref();
        let place = fragment.and_then(|fragment| self.anchors(target)?.find(&fragment.text));
        Some((target, place.map(|place| place.span(self.document(target))).unwrap_or_default()))
    }

    /// What `target` would resolve to in a link in the file `from`.
    pub fn resolve(&self, from: FileId, target: &str, syntax: LinkSyntax) -> Resolution {
        resolve::resolve_target(self.db(), db::source(self.db(), from.input), target, syntax)
    }

    /// The workspace path that a link with `Resolution::OnDisk` leads to.
    pub fn path_on_disk(&self, from: FileId, link: &Link) -> Option<String> {
        let source = db::source(self.db(), from.input);
        match resolve::find_target(self.db(), source, &link.target, link.syntax)? {
            resolve::Found::OnDisk(path, _) => Some(path),
            resolve::Found::File(_) => None,
        }
    }

    /// What `[[target]]` would resolve to in a note at `path`, which need not exist.
    pub fn resolve_from_path(&self, path: &str, target: &str) -> Resolution {
        let resolve = |source| resolve::resolve_target(self.db(), source, target, LinkSyntax::Wiki);
        self.source_at(path).map_or(Resolution::Unresolved, resolve)
    }

    /// What `[[target]]` would resolve to in a new note in `folder`.
    pub fn resolve_from_folder(&self, folder: &str, target: &str) -> Resolution {
        let Some(mem) = self.config().mem_of(folder) else { return Resolution::Unresolved };
        let source = Source::in_folder(folder, mem.id);
        resolve::resolve_target(self.db(), source, target, LinkSyntax::Wiki)
    }

    /// The shortest wiki-link target that leads to `to` from a note at `path`, which need not exist.
    pub fn link_target(&self, path: &str, to: FileId) -> Option<String> {
        resolve::shortest_target(self.db(), self.source_at(path)?, to, self.path(to))
    }

    fn source_at<'p>(&self, path: &'p str) -> Option<Source<'p>> {
        Some(Source::at_path(self.file(path), path, self.config().mem_of(path)?.id))
    }

    /// The entity that an id, a workspace path or any wiki-link text means.
    pub fn find_entity(&self, text: &str) -> Option<FileId> {
        let by_link = || {
            let target = link_text_target(text.trim());
            self.config().mems().iter().find_map(|mem| {
                let found = self.resolve_from_folder(&mem.path, target);
                found.file().filter(|file| self.is_entity(*file))
            })
        };
        self.entity_with_id(text)
            .or(self.file(text).or(self.file(text.trim())).filter(|it| self.is_entity(*it)))
            .or_else(by_link)
    }

    /// The files of a mem whose name is a typo away from `target`, the likeliest first.
    pub fn similar_names(&self, mem: &Mem, target: &str) -> Vec<FileId> {
        self.db.log().note(|| ReadKey::FILE_LIST);
        let near = self.suggestions().near(mem.id, target);
        near.into_iter().filter_map(|path| self.file(path)).collect()
    }

    /// The entities that a mistyped id or link text may have meant.
    pub fn similar_entities(&self, text: &str) -> Vec<FileId> {
        let target = link_text_target(text.trim());
        let files = match self.config().split_mem_prefix(target) {
            Some((mem, rest)) => self.similar_names(mem, rest),
            None => {
                self.config().mems().iter().flat_map(|it| self.similar_names(it, target)).collect()
            }
        };
        files.into_iter().filter(|file| self.is_entity(*file)).collect()
    }

    /// A superset of the files with a link to `file`, sorted by path.
    pub fn possible_referrers(&self, file: FileId) -> Vec<FileId> {
        let mut files = self.files_with(Mention::of_file(self.db(), file));
        files.extend((!files.contains(&file)).then_some(file));
        files.sort_by_cached_key(|file| self.path(*file));
        files
    }

    /// A superset of the files with a link that a file at one of these paths, or with one of these
    /// titles, could answer to. Sorted by path.
    pub fn files_mentioning<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Vec<FileId> {
        let mut files = self.files_with(names.into_iter().flat_map(Mention::of_path).collect());
        files.sort_by_cached_key(|file| self.path(*file));
        files
    }

    pub(super) fn files_with(&self, mut mentions: Vec<Mention>) -> Vec<FileId> {
        mentions.sort_unstable();
        mentions.dedup();
        let mut indexes: Vec<_> =
            mentions.into_iter().flat_map(|it| self.mentions().files(it)).collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes.into_iter().map(|index| self.project.ids[index]).collect()
    }

    pub(super) fn mentions(&self) -> &'a Mentions {
        let of = |snapshot: &Snapshot, file| {
            (file, Mention::in_file(snapshot.config(), snapshot.data(file)))
        };
        self.built_once(&self.project.mentions, of, Mentions::new)
    }

    pub(crate) fn file_at(&self, index: u32) -> FileId {
        self.project.ids[index as usize]
    }

    pub(crate) fn structure(&self) -> &'a Structure {
        let cell = &self.project.structure;
        if cell.get().is_none() && !self.has_structure_rules() {
            return cell.get_or_init(Structure::default);
        }
        let build = |outgoing| {
            let mut structure = Structure::default();
            structure.update(outgoing, self.file_id_limit());
            structure
        };
        self.built_once(cell, |snapshot, file| snapshot.outgoing(file), build)
    }

    pub(crate) fn link_index(&self) -> &'a LinkIndex {
        self.db.log().note(|| ReadKey::UNTRACKED);
        self.built_once(
            &self.project.link_index,
            |snapshot, file| snapshot.file_links(file),
            LinkIndex::new,
        )
    }

    /// Fills `cell` from the facts of every document, if it is empty.
    pub(super) fn built_once<T, Facts: Send>(
        &self,
        cell: &'a OnceLock<T>,
        facts: impl Fn(&Snapshot, FileId) -> Facts + Sync,
        build: impl FnOnce(Vec<Facts>) -> T,
    ) -> &'a T {
        if cell.get().is_some() || rayon::current_thread_index().is_some() {
            // Other workers may wait for this one, so it cannot hand work to them.
            return cell
                .get_or_init(|| build(self.documents().map(|it| facts(self, it)).collect()));
        }
        let built = build(self.map_files(&Vec::from_iter(self.documents()), facts));
        cell.get_or_init(|| built)
    }

    pub(super) fn suggestions(&self) -> &'a Suggestions {
        self.project.suggestions.get_or_init(|| {
            let files: Vec<_> =
                self.files().map(|file| (self.mem(file).id, self.path(file))).collect();
            Suggestions::new(&files)
        })
    }
}

/// The target in `[[target#fragment|label]]`, with or without the brackets.
fn link_text_target(text: &str) -> &str {
    let inside = text.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")).unwrap_or(text);
    inside.split(['|', '#']).next().unwrap_or(inside).trim()
}
