//! Whether a new file may go to a path. The compiler knows nothing of ignored files, and an editor
//! that is told to create a file may empty the one that is there.

use super::note::View;

impl View<'_> {
    /// Why no file may be created at this workspace path.
    pub fn obstacle_at(&self, path: &str) -> Option<String> {
        let is_taken = self.snapshot.files_spelled_like(path).next().is_some()
            || self.workspace().absolute(path).symlink_metadata().is_ok()
            || self.listings.is_taken(self.workspace().root(), path);
        if is_taken {
            return Some(format!("`{path}` exists already; choose another name"));
        }
        self.why_left_out(path)
    }

    pub fn why_left_out(&self, path: &str) -> Option<String> {
        (!self.workspace().admits(path))
            .then(|| format!("`{path}` would be ignored, and links to it would break"))
    }
}
