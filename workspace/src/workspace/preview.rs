//! Compiling a workspace from nothing, as a write would leave it. `Tentative` is far quicker, but
//! keeps the settings and sees the disk as it is.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wikic_compiler::config::{CONFIG_FILE, Config};
use wikic_compiler::text::fold;
use wikic_compiler::{Content, Disk, Project, Settings, paths};

use super::setup::{read_content, reports_of, text_of};
use super::walk::is_on_the_way;
use super::{RealDisk, Workspace};
use crate::file_change::{FileChange, Move};
use crate::progress::Progress;
use crate::report::{FileReport, Report};

pub struct Preview {
    settings: Arc<Settings>,
    project: Project,
}

impl Workspace {
    /// Whether a write changes or moves a file that the settings come from.
    pub fn changes_settings(&self, files: &[FileChange], moves: &[Move]) -> bool {
        let mut sources = files.iter().filter(|it| !it.is_void()).filter_map(|it| it.from.as_ref());
        let mut markers = self.config().markers.paths.iter().filter(|it| !paths::is_note(it));
        let is_moved =
            |path: &String| moves.iter().any(|it| paths::strip_folder(path, &it.from).is_some());
        sources.any(|path| self.is_setup_file(path)) || markers.any(is_moved)
    }

    /// Whether a move takes along a file that links can lead to, and that is not compiled.
    pub fn moves_unread_files(&self, moves: &[Move]) -> bool {
        let overlaps = |path: &str| moves.iter().any(|it| is_on_the_way(path, &it.from));
        !moves.is_empty() && self.left_out.paths().iter().any(|(path, _)| overlaps(path))
    }

    /// The error has the faults that `wikic.toml` would have.
    pub fn preview(&self, files: &[FileChange], moves: &[Move]) -> Result<Preview, FileReport> {
        let disk = MovedDisk {
            real: RealDisk { layout: self.layout.clone(), left_out: self.left_out.clone() },
            forth: moves.iter().map(|it| (it.from.clone(), it.to.clone())).collect(),
            back: moves.iter().map(|it| (it.to.clone(), it.from.clone())).collect(),
        };
        let written = FxHashMap::from_iter(
            files.iter().filter_map(|it| Some((it.to.as_deref()?, &it.after))),
        );
        let read = |path: &str| match written.get(path) {
            Some(content @ Content::Text { .. }) => (*content).clone(),
            _ => disk.source_of(path).map_or(Content::Missing, |it| read_content(self.root(), &it)),
        };

        let (old, content) = (self.config(), read(CONFIG_FILE));
        let folder_name = self.root().file_name().map_or("root".into(), |it| it.to_string_lossy());
        let mut config =
            Config::parse(content.shown_text(), &folder_name).map_err(|diagnostics| {
                FileReport { path: CONFIG_FILE.into(), content: content.clone(), diagnostics }
            })?;
        config.folder_in_repository.clone_from(&old.folder_in_repository);
        config.adopt_private_folder(&super::setup::private_folder_names(&self.layout));
        config.markers = old.markers.clone();
        config.markers.paths.iter_mut().for_each(|path| *path = follow(&disk.forth, path));
        let settings = Settings::new(config, content.shown_text(), &mut |path| text_of(read(path)));

        let snapshot = self.snapshot();
        let known = snapshot.map_files(&Vec::from_iter(snapshot.files()), |snapshot, file| {
            (snapshot.path(file).clone(), snapshot.content(file).clone())
        });
        let mut contents = BTreeMap::from_iter(known);
        let is_compiled =
            |it: &&FileChange| it.from.as_ref().is_none_or(|path| snapshot.file(path).is_some());
        files.iter().filter_map(|it| it.from.as_ref()).for_each(|path| _ = contents.remove(path));
        contents.extend(files.iter().filter(is_compiled).filter_map(|file| {
            let path = file.to.clone()?;
            let content =
                if paths::is_document(&path) { file.after.clone() } else { Content::Attachment };
            Some((path, content))
        }));
        let settings = Arc::new(settings);
        let project = Project::new(settings.clone(), Arc::new(disk), Vec::from_iter(contents));
        Ok(Preview { settings, project })
    }

    /// The findings that `Preview::findings` has for a write that changes nothing.
    pub fn findings(&self) -> Vec<FileReport> {
        findings(&self.project)
    }
}

impl Preview {
    pub fn config(&self) -> &Config {
        &self.settings.config
    }

    /// In every note and settings file.
    pub fn findings(&self) -> Vec<FileReport> {
        findings(&self.project)
    }
}

fn findings(project: &Project) -> Vec<FileReport> {
    let snapshot = project.snapshot();
    let documents = Vec::from_iter(snapshot.documents());
    let mut found = Report::of_notes(&snapshot, &documents, &Progress::default()).files;
    found.extend(reports_of(snapshot.settings().schema_findings()));
    found
}

fn follow(moves: &[(String, String)], path: &str) -> String {
    let moved =
        |(from, to): &(String, String)| Some(paths::join(to, paths::strip_folder(path, from)?));
    moves.iter().find_map(moved).unwrap_or_else(|| path.into())
}

struct MovedDisk {
    real: RealDisk,
    forth: Vec<(String, String)>,
    back: Vec<(String, String)>,
}

impl MovedDisk {
    /// Where the thing lies now that will be at `path`. `None` if the moves leave nothing there.
    fn source_of(&self, path: &str) -> Option<String> {
        let source = follow(&self.back, path);
        if follow(&self.forth, &source) == path { Some(source) } else { None }
    }
}

impl Disk for MovedDisk {
    fn exists(&self, path: &str) -> bool {
        self.back.iter().any(|(to, _)| paths::strip_folder(to, path).is_some())
            || self.source_of(path).is_some_and(|source| self.real.exists(&source))
    }

    fn left_out(&self, name: &str) -> Vec<String> {
        let name_of = |path: &str| fold(paths::without_note_extension(paths::file_name(path)));
        let renamed = self.back.iter().filter(|(to, _)| name_of(to) == name);
        let names = renamed.map(|(_, from)| name_of(from)).chain([name.into()]);
        let found = names.flat_map(|name| self.real.left_out(&name));
        let mut found = Vec::from_iter(found.map(|path| follow(&self.forth, &path)));
        found.retain(|path| name_of(path) == name);
        found.sort();
        found
    }

    fn now(&self) -> jiff::Timestamp {
        self.real.now()
    }
}
