//! Whether a new file may go to a path. The compiler knows nothing of ignored files, and an editor
//! that is told to create a file may empty the one that is there.

use super::note::View;

impl View<'_> {
    /// Why no file may be created at this workspace path.
    pub fn why_not_creatable(&self, path: &str) -> Option<String> {
        let is_taken = self.snapshot.files_spelled_like(path).next().is_some()
            || self.workspace().absolute(path).symlink_metadata().is_ok()
            || self.folder_cache.is_taken(self.workspace().root(), path);
        if is_taken {
            return Some(format!("`{path}` exists already; choose another name"));
        }
        self.why_ignored(path)
    }

    pub fn why_ignored(&self, path: &str) -> Option<String> {
        if self.workspace().admits(path) {
            return None;
        }
        Some(format!("`{path}` would be ignored, and links to it would break"))
    }
}
