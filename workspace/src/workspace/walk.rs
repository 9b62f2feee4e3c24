//! Which files belong to a workspace.

use std::path::Path;
use std::sync::Arc;

use ignore::{WalkBuilder, WalkState};
use parking_lot::Mutex;
use rayon::slice::ParallelSliceMut;
use wikic_compiler::config::{Config, PRIVATE_FOLDER, private_owner};
use wikic_compiler::rules::{Diagnostic, UNREADABLE_FILE};
use wikic_compiler::text::Span;
use wikic_compiler::{Content, paths};

use crate::disk::cause;
use crate::git::repository_of;
use crate::report::FileReport;
use crate::state::Layout;

#[derive(Default)]
pub struct Listing {
    /// Sorted.
    pub files: Vec<Arc<str>>,
    pub unlisted: Vec<FileReport>,
}

/// The regular files in and below `folders`. Symlinks are not followed.
pub fn list(layout: &Layout, config: &Config, folders: &[&str]) -> Listing {
    let listing = Mutex::new(Listing::default());
    walk(layout, builder(layout.root()), config, folders, &listing, config_admits);
    let private = layout.absolute(PRIVATE_FOLDER);
    if private.is_dir() {
        // No `.gitignore` bears on private storage.
        let mut builder = WalkBuilder::new(private);
        builder.standard_filters(false);
        walk(layout, builder, config, folders, &listing, admits_as_private);
    }
    let mut listing = listing.into_inner();
    listing.files.par_sort_unstable();
    listing.unlisted.sort_by(|a, b| a.path.cmp(&b.path));
    listing.unlisted.dedup_by(|a, b| a.path == b.path);
    listing
}

fn walk(
    layout: &Layout,
    mut builder: WalkBuilder,
    config: &Config,
    folders: &[&str],
    listing: &Mutex<Listing>,
    admits: fn(&Config, &str, bool) -> bool,
) {
    builder.threads(rayon::current_num_threads()).build_parallel().run(|| {
        Box::new(|entry| {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    listing.lock().unlisted.extend(unlisted(layout, config, &error));
                    return WalkState::Continue;
                }
            };
            let (Some(kind), Some(path)) = (entry.file_type(), layout.relative(entry.path()))
            else {
                return WalkState::Skip;
            };
            let is_wanted = folders.iter().any(|folder| is_on_the_way(&path, folder));
            let is_admitted = is_wanted && admits(config, &path, kind.is_dir());
            if !path.is_empty() && !is_admitted {
                return WalkState::Skip;
            }
            if kind.is_file() {
                listing.lock().files.push(path.into());
            }
            WalkState::Continue
        })
    });
}

/// Decides for single paths what `list` decides for a tree.
pub(crate) struct Admission<'a> {
    config: &'a Config,
    ignore: Vec<ignore::IncrementalIgnore>,
}

impl<'a> Admission<'a> {
    pub fn new(root: &Path, config: &'a Config) -> Admission<'a> {
        Admission { config, ignore: builder(root).build_matchers() }
    }

    pub fn admits(&mut self, path: &str, is_folder: bool) -> bool {
        if admits_as_private(self.config, path, is_folder) {
            return true;
        }
        config_admits(self.config, path, is_folder)
            && !self.ignore.iter_mut().any(|rules| rules.matched(path, is_folder).is_ignore())
    }
}

impl super::Workspace {
    /// A file in a folder that is ignored or excluded now and would not be if the folder moved, or
    /// the other way round. The folder's own `.gitignore` files move with it, so they make no difference.
    pub fn file_admitted_otherwise(&self, from: &str, to: &str) -> Option<String> {
        let config = &self.setup.settings.config;
        let mut rules = builder(self.root()).build_matchers();
        let mut is_left_out = |path: &str| {
            config.exclude.matches(path)
                || rules.iter_mut().any(|it| it.matched(path, false).is_ignore())
        };
        let mut inside = WalkBuilder::new(self.absolute(from));
        let entries = inside.standard_filters(false).git_ignore(true).require_git(false).build();
        let files =
            entries.flatten().filter(|it| it.file_type().is_some_and(|kind| kind.is_file()));
        files.filter_map(|file| self.relative(file.path())).find(|path| {
            let moved = paths::join(to, paths::strip_folder(path, from).unwrap_or_default());
            is_left_out(path) != is_left_out(&moved)
        })
    }
}

/// What has to be read again when a path has changed: for a `.gitignore`, its whole folder.
pub(super) fn scope_of_change(path: &str) -> &str {
    if paths::file_name(path) == ".gitignore" { paths::folder_of(path) } else { path }
}

/// Only `.gitignore` files count, and none above the repository, so that every clone agrees.
fn builder(root: &Path) -> WalkBuilder {
    let in_repository = repository_of(root).is_some();
    let mut builder = WalkBuilder::new(root);
    builder
        .standard_filters(false)
        .git_ignore(true)
        .parents(in_repository)
        .require_git(in_repository);
    builder
}

fn config_admits(config: &Config, path: &str, is_folder: bool) -> bool {
    let leads_to_mem = || {
        is_folder && config.mems().iter().any(|mem| paths::strip_folder(&mem.path, path).is_some())
    };
    let is_shared = private_owner(path).is_none() && is_in_mem(config, path);
    (is_shared || leads_to_mem()) && !config.exclude.matches(path)
}

fn admits_as_private(config: &Config, path: &str, is_folder: bool) -> bool {
    let is_owners_folder = paths::folder_of(path) == PRIVATE_FOLDER;
    let leads_there = is_owners_folder || paths::strip_folder(PRIVATE_FOLDER, path).is_some();
    (is_folder && leads_there) || (private_owner(path).is_some() && is_in_mem(config, path))
}

fn is_in_mem(config: &Config, path: &str) -> bool {
    config.mem_of(path).is_some_and(|mem| {
        let in_mem = mem.relative(path);
        !in_mem.starts_with('.') && !in_mem.contains("/.")
    })
}

/// Whether `path` is in `folder`, or has to be entered to reach it.
fn is_on_the_way(path: &str, folder: &str) -> bool {
    paths::strip_folder(path, folder).is_some() || paths::strip_folder(folder, path).is_some()
}

fn unlisted(layout: &Layout, config: &Config, error: &ignore::Error) -> Option<FileReport> {
    let mut inner = error;
    let path = loop {
        match inner {
            ignore::Error::WithPath { path, .. } => break layout.relative(path)?,
            ignore::Error::WithDepth { err, .. } => inner = err,
            _ => return None,
        }
    };
    let io_error = error.io_error().filter(|it| it.kind() != std::io::ErrorKind::NotFound)?;
    if !path.is_empty() && !config_admits(config, &path, true) {
        return None;
    }
    let message = format!("cannot list this folder: {}", cause(io_error));
    let help = "mend the cause, or add the folder to `exclude` in wikic.toml";
    let severity = config.severity(&UNREADABLE_FILE, &path)?;
    let diagnostic = Diagnostic::new(&UNREADABLE_FILE, Span::default(), message, help);
    let diagnostics = vec![Diagnostic { severity, ..diagnostic }];
    Some(FileReport { path: path.into(), content: Content::Missing, diagnostics })
}
