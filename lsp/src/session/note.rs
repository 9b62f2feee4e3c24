//! From a URI to a file of the compiler, and from its answers back to URIs and ranges.

use std::collections::HashSet;

use tower_lsp_server::ls_types::{Location, Position, Range, Uri};
use wikic_compiler::config::CONFIG_FILE;
use wikic_compiler::flavor::is_tool_file;
use wikic_compiler::ide::{Catalog, Definition, FileSpan, SettingsFormat};
use wikic_compiler::text::{LineIndex, Span};
use wikic_compiler::{FileId, Snapshot};
use wikic_engine::EditorEngine;
use wikic_workspace::Workspace;

use super::folder_cache::FolderCache;
use super::root::Root;
use super::state::Session;
use crate::{file_uri, from_proto, to_proto};

/// One workspace, borrowed for one request.
pub(crate) struct View<'a> {
    pub(super) session: &'a Session,
    root: &'a Root,
    pub(super) folder_cache: FolderCache,
    pub snapshot: Snapshot<'a>,
}

/// A Markdown file of a workspace.
pub(crate) struct Note<'a> {
    pub view: View<'a>,
    pub file: FileId,
}

/// An open `wikic.toml` or schema file.
pub(crate) struct Settings<'a> {
    pub view: View<'a>,
    pub format: SettingsFormat,
    pub path: String,
    pub text: &'a str,
}

impl Session {
    pub fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.roots.iter().map(|root| self.view_of(root))
    }

    fn view_of<'a>(&'a self, root: &'a Root) -> View<'a> {
        let snapshot = root.workspace().snapshot();
        View { session: self, root, folder_cache: FolderCache::default(), snapshot }
    }

    /// The workspace that a file or folder belongs to, and its path there.
    pub fn view(&self, uri: &Uri) -> Option<(View<'_>, String)> {
        let named = self.path_of(uri)?;
        let path = if named.is_dir() { from_proto::real_folder(&named) } else { named };
        let root = self.root_of(&path)?;
        Some((self.view_of(root), root.workspace().relative(&path)?))
    }

    pub fn note(&self, uri: &Uri) -> Option<Note<'_>> {
        let (view, path) = self.view(uri)?;
        let file = view.snapshot.file(&path)?;
        view.snapshot.content(file).text()?;
        Some(Note { view, file })
    }

    pub fn settings(&self, uri: &Uri) -> Option<Settings<'_>> {
        let (view, path) = self.view(uri)?;
        let text = self.documents.get(&view.workspace().absolute(&path))?.text();
        let format = match path.as_str() {
            CONFIG_FILE => SettingsFormat::Config,
            path if view.workspace().is_setup_file(path) && !is_tool_file(path) => {
                SettingsFormat::Schema
            }
            _ => return None,
        };
        Some(Settings { view, format, path, text })
    }

    pub fn offset(&self, text: &str, position: Position) -> usize {
        from_proto::span(&LineIndex::new(text), Range::new(position, position), self.editor.columns)
            .start()
    }

    /// Converts any number of spans of one text.
    pub fn ranges<'t>(&self, text: &'t str) -> impl Fn(Span) -> Range + use<'t> {
        let (lines, columns) = (LineIndex::new(text), self.editor.columns);
        move |span| to_proto::range(&lines, span, columns)
    }
}

impl Note<'_> {
    pub fn text(&self) -> &str {
        self.view.snapshot.text(self.file)
    }

    pub fn offset(&self, position: Position) -> usize {
        self.view.session.offset(self.text(), position)
    }
}

impl<'a> View<'a> {
    pub fn workspace(&self) -> &'a Workspace {
        self.root.workspace()
    }

    pub fn catalog(&self) -> &'a Catalog {
        self.root.catalog()
    }

    /// False for a file that belongs to a workspace within this one.
    pub fn owns(&self, file: FileId) -> bool {
        self.root.owns(self.snapshot.path(file))
    }

    pub fn engine(&self) -> &'a EditorEngine {
        &self.root.engine
    }

    pub fn path_of(&self, uri: &Uri) -> Option<String> {
        self.workspace().relative(&self.session.path_of(uri)?)
    }

    pub fn entity_count(&self) -> usize {
        let inner = self.root.nested.iter().flat_map(|folder| self.snapshot.files_under(folder));
        let inner =
            HashSet::<FileId>::from_iter(inner.filter(|file| self.snapshot.is_entity(*file)));
        self.catalog().entity_count() - inner.len()
    }

    pub fn uri(&self, path: &str) -> Option<Uri> {
        // A URI holds no `..`, which a link to a file above the workspace has.
        let mut absolute = std::path::PathBuf::new();
        for segment in &self.workspace().absolute(path) {
            if segment == ".." { _ = absolute.pop() } else { absolute.push(segment) }
        }
        self.session.uri(&absolute)
    }

    pub fn file_uri(&self, file: FileId) -> Option<Uri> {
        self.uri(self.snapshot.path(file))
    }

    pub fn locations(&self, places: &[FileSpan]) -> Vec<Location> {
        let by_file = places.chunk_by(|a, b| a.file == b.file).filter_map(|places| {
            let uri = self.file_uri(places[0].file)?;
            let range = self.session.ranges(self.snapshot.text(places[0].file));
            Some(places.iter().map(move |place| Location::new(uri.clone(), range(place.span))))
        });
        by_file.flatten().collect()
    }

    pub fn location(&self, definition: Definition) -> Option<Location> {
        match definition {
            Definition::InFile(place) if place.span == Span::default() => {
                Some(Location::new(self.file_uri(place.file)?, Range::default()))
            }
            Definition::InFile(place) => self.locations(&[place]).pop(),
            Definition::OnDisk(path) => Some(Location::new(self.uri(&path)?, Range::default())),
            Definition::InSchema(place) => {
                let uri = match self.session.copy_of_built_in(&place.file) {
                    Some(copy) => file_uri::from_path(&copy)?,
                    None => self.uri(&place.file.path)?,
                };
                Some(Location::new(uri, self.session.ranges(&place.file.text)(place.span)))
            }
        }
    }
}
