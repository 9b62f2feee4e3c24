//! Listing the files that belong to a workspace.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use ignore::{WalkBuilder, WalkState};
use parking_lot::Mutex;
use rayon::prelude::*;
use wikic_compiler::config::{CONFIG_FILE, Config, PRIVATE_FOLDER};
use wikic_compiler::flavor::is_marker;
use wikic_compiler::rules::{Diagnostic, UNREADABLE_FILE};
use wikic_compiler::text::Span;
use wikic_compiler::{Content, paths};

use super::admission::{Admission, Verdict};
use crate::disk::cause;
use crate::report::FileReport;
use crate::state::Layout;

#[derive(Default)]
pub struct FileList {
    /// Sorted.
    pub files: Vec<Arc<str>>,
    pub unlisted: Vec<FileReport>,
    /// What could give a flavor away.
    pub markers: Vec<String>,
    /// The outermost files and folders that are not read, and why. A symlink counts as ignored.
    pub(super) left_out: Vec<(String, Verdict)>,
}

/// The regular files in and below `folders`. A symlink is followed only if `include` says so.
pub fn list(layout: &Layout, config: &Config, folders: &[&str]) -> FileList {
    let admission = Admission::new(layout.root(), config);
    let walk = Walk { layout, config, folders, admission, listing: Mutex::default() };
    let links = walk.tree(layout.root(), Part::Shared);
    links.iter().for_each(|link| _ = walk.tree(&layout.absolute(link), Part::Linked));
    let private = layout.absolute(PRIVATE_FOLDER);
    if private.is_dir() {
        walk.tree(&private, Part::Private);
    }
    let mut listing = walk.listing.into_inner();
    listing.files.par_sort_unstable();
    // Every later pass goes through them in this order, and is quicker if they lie so in memory.
    listing.files = listing.files.par_iter().map(|path| Arc::from(&**path)).collect();
    listing.unlisted.sort_by(|a, b| a.path.cmp(&b.path));
    listing.unlisted.dedup_by(|a, b| a.path == b.path);
    listing
}

struct Walk<'a> {
    layout: &'a Layout,
    config: &'a Config,
    folders: &'a [&'a str],
    admission: Admission<'a>,
    listing: Mutex<FileList>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Shared,
    /// Behind a symlink.
    Linked,
    Private,
}

impl Walk<'_> {
    /// Returns the symlinks to folders that are to be followed.
    fn tree(&self, top: &Path, part: Part) -> Vec<String> {
        let links = Mutex::new(Vec::new());
        let Some(top_path) = self.layout.relative(top) else { return Vec::new() };
        // Comparing each entry with `top` name by name would be a fifth of the walk.
        let path_of = |entry: &ignore::DirEntry| {
            let below = &entry.path().as_os_str().as_encoded_bytes()[top.as_os_str().len()..];
            paths::join(&top_path, &String::from_utf8_lossy(below).replace(MAIN_SEPARATOR, "/"))
        };
        let mut builder = WalkBuilder::new(top);
        builder.standard_filters(false).follow_links(part == Part::Linked);
        builder.threads(rayon::current_num_threads()).build_parallel().run(|| {
            let (mut admission, links, path_of) = (self.admission.clone(), &links, &path_of);
            Box::new(move |entry| match entry {
                Ok(entry) => self.visit(&entry, path_of(&entry), part, &mut admission, links),
                Err(error) => {
                    self.listing.lock().unlisted.extend(self.unlisted(&error, &mut admission));
                    WalkState::Continue
                }
            })
        });
        links.into_inner()
    }

    fn visit(
        &self,
        entry: &ignore::DirEntry,
        path: String,
        part: Part,
        admission: &mut Admission,
        links: &Mutex<Vec<String>>,
    ) -> WalkState {
        let Some(kind) = entry.file_type() else { return WalkState::Skip };
        let is_in_its_part = part == Part::Private || paths::file_name(&path) != ".wikic";
        if !is_in_its_part || !self.folders.iter().any(|folder| is_on_the_way(&path, folder)) {
            return WalkState::Skip;
        }
        if part != Part::Private && is_marker(&path) {
            self.listing.lock().markers.push(path.clone());
        }
        let is_link = kind.is_symlink();
        let is_folder = kind.is_dir() || (is_link && entry.path().is_dir());
        let mut verdict = admission.judge(&path, is_folder);
        if verdict == Verdict::Admitted && (is_link || part == Part::Linked) {
            let is_followed = part != Part::Private && admission.is_included(&path, is_folder);
            verdict = if is_followed { Verdict::Admitted } else { Verdict::Ignored };
        }
        match verdict {
            Verdict::Admitted if is_link && is_folder && !leads_upwards(entry.path()) => {
                links.lock().push(path)
            }
            Verdict::Admitted if kind.is_file() || (is_link && entry.path().is_file()) => {
                self.listing.lock().files.push(path.into());
            }
            Verdict::Admitted => {}
            _ if part == Part::Private => return WalkState::Skip,
            _ => {
                self.listing.lock().left_out.push((path, verdict));
                return WalkState::Skip;
            }
        }
        WalkState::Continue
    }

    fn unlisted(&self, error: &ignore::Error, admission: &mut Admission) -> Option<FileReport> {
        let mut inner = error;
        let path = loop {
            match inner {
                ignore::Error::WithPath { path, .. } => break self.layout.relative(path)?,
                ignore::Error::WithDepth { err, .. } => inner = err,
                _ => return None,
            }
        };
        let io_error = error.io_error().filter(|it| it.kind() != std::io::ErrorKind::NotFound)?;
        if paths::ancestors(&path).any(|it| it == ".wikic") || !admission.admits(&path, true) {
            return None;
        }
        let message = format!("cannot list this folder: {}", cause(io_error));
        let help = "mend the cause, or add the folder to `exclude` in wikic.toml";
        let severity = self.config.severity(&UNREADABLE_FILE, &path)?;
        let diagnostic = Diagnostic::new(&UNREADABLE_FILE, Span::default(), message, help);
        let diagnostics = vec![Diagnostic { severity, ..diagnostic }];
        Some(FileReport { path: path.into(), content: Content::Missing, diagnostics })
    }
}

/// What has to be read again when a path has changed: for a `.gitignore` or the config of an inner
/// workspace, its whole folder.
pub(super) fn scope_of_change(path: &str) -> &str {
    match paths::file_name(path) {
        ".gitignore" => paths::folder_of(path),
        CONFIG_FILE if path != CONFIG_FILE => paths::folder_of(path),
        _ => path,
    }
}

/// Whether a symlink leads to a folder that holds it, so that following it would repeat that folder.
pub(super) fn leads_upwards(link: &Path) -> bool {
    dunce::canonicalize(link).is_ok_and(|target| link.starts_with(target))
}

/// Whether `path` is in `folder`, or has to be entered to reach it.
pub(super) fn is_on_the_way(path: &str, folder: &str) -> bool {
    paths::strip_folder(path, folder).is_some() || paths::strip_folder(folder, path).is_some()
}
