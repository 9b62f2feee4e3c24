//! Whether what moves would still be read in its new place.

use ignore::WalkBuilder;
use wikic_compiler::config::Config;
use wikic_compiler::paths;

use super::Workspace;
use super::admission::{Admission, Verdict};

impl Workspace {
    /// Whether a file or folder at `path` would be read, if `config` were the workspace's.
    pub fn admits_under(&self, config: &Config, path: &str, is_folder: bool) -> bool {
        Admission::new(self.root(), config).admits(path, is_folder)
    }

    /// Whether it is only `.gitignore` that keeps a file or folder at `path` from being read.
    pub fn ignores_under(&self, config: &Config, path: &str, is_folder: bool) -> bool {
        Admission::new(self.root(), config).judge(path, is_folder) == Verdict::Ignored
    }

    /// A file in a folder that is ignored or excluded now and would not be if the folder moved, or
    /// the other way round. The folder's own `.gitignore` files move with it, so they make no difference.
    pub fn file_admitted_otherwise(&self, from: &str, to: &str, after: &Config) -> Option<String> {
        let mut rules = Admission::new(self.root(), self.config());
        let mut inside = WalkBuilder::new(self.absolute(from));
        let entries = inside.standard_filters(false).git_ignore(true).require_git(false).build();
        let files =
            entries.flatten().filter(|it| it.file_type().is_some_and(|kind| kind.is_file()));
        files.filter_map(|file| self.relative(file.path())).find(|path| {
            let moved = paths::join(to, paths::strip_folder(path, from).unwrap_or_default());
            let was_ignored = rules.has_pattern_for(path, false);
            let is_ignored = rules.has_pattern_for(&moved, false);
            // A tracked file may leave the pattern that never held for it.
            let was_ignored = was_ignored && !rules.is_tracked(path);
            (was_ignored || self.config().exclude.matches(path))
                != (is_ignored || after.exclude.matches(&moved))
        })
    }
}
