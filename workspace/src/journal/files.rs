//! Finding and reading the files that steps name.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use wikic_compiler::paths;
use wikic_compiler::text::fold;

use crate::disk::{entries_in, exists, is_regular, names_in};
use crate::sharing::patiently;
use crate::state::Layout;

/// The workspace path of the journal.
pub const FOLDER: &str = ".wikic/local/journal";

/// The place of a workspace path, if no `..` or symlink leads there. A journal may have come with
/// a copied folder, so its paths are not trusted.
pub(super) fn reachable(layout: &Layout, path: &str) -> io::Result<PathBuf> {
    let is_plain = |name: &str| {
        Path::new(name).file_name().is_some_and(|it| it == name)
            && !name.eq_ignore_ascii_case(".git")
    };
    let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
    if !path.split('/').all(is_plain) || folders.any(|it| layout.absolute(it).is_symlink()) {
        return Err(io::Error::other("the path leaves the workspace"));
    }
    if cfg!(windows) && paths::ancestors(path).any(|it| is_windows_alias(layout, it)) {
        return Err(io::Error::other("on Windows the path is another name for a file or folder"));
    }
    Ok(layout.absolute(path))
}

/// Windows also opens `.git` as `.git.`, as `.git:stream`, and by a short name such as `GIT~1`.
/// That would get past every rule about paths.
fn is_windows_alias(layout: &Layout, path: &str) -> bool {
    let name = paths::file_name(path);
    if name.ends_with(['.', ' ']) || name.contains(':') {
        return true;
    }
    let may_be_short = name.contains('~') && name.chars().count() <= 12;
    let is_listed = || {
        let names = names_in(&layout.absolute(paths::folder_of(path)));
        names.iter().any(|it| fold(it) == fold(name))
    };
    may_be_short && exists(&layout.absolute(path)) && !is_listed()
}

pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// `None` if no regular file is there.
pub(super) fn read(place: &Path) -> io::Result<Option<Vec<u8>>> {
    if !is_regular(place) {
        return Ok(None);
    }
    match patiently(|| fs::read(place)) {
        Err(error) if is_absent(&error) => Ok(None),
        other => other.map(Some),
    }
}

/// Whether something is at each end of a move.
pub(super) fn ends_exist(from: &Path, to: &Path) -> [bool; 2] {
    let is_one_file = || {
        fold(&from.to_string_lossy()) == fold(&to.to_string_lossy())
            && same_file::is_same_file(from, to).unwrap_or(false)
    };
    let ends = [from, to].map(exists);
    // Where the file system ignores case, both spellings open the one file.
    if ends == [true, true] && is_one_file() {
        let entries = to.parent().into_iter().flat_map(entries_in);
        let is_moved = entries.map(|it| it.file_name()).any(|it| Some(&*it) == to.file_name());
        return [!is_moved, is_moved];
    }
    ends
}

/// Whether a rename cannot bring the file there, or would take the wrong mode and group along.
pub(super) fn needs_copy(layout: &Layout, from: &str, to: &str) -> bool {
    let folder_of = |path| {
        let mut folders = paths::ancestors(paths::folder_of(path)).map(|it| layout.absolute(it));
        folders.find(|it| it.is_dir()).unwrap_or_else(|| layout.root().to_owned())
    };
    Layout::is_local(from) != Layout::is_local(to) || are_apart(&folder_of(from), &folder_of(to))
}

#[cfg(unix)]
fn are_apart(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let device = |folder: &Path| folder.metadata().map(|it| it.dev()).ok();
    // Two mounts can show one device. Linux says so before it looks for the file, and there is none.
    let name = format!(".wikic-{}", crate::ids::random_hex(16));
    device(one) != device(other)
        || fs::rename(one.join(&name), other.join(&name))
            .is_err_and(|error| error.kind() == ErrorKind::CrossesDevices)
}

#[cfg(not(unix))]
fn are_apart(one: &Path, other: &Path) -> bool {
    let drive =
        |it: &Path| Some(it.canonicalize().ok()?.components().next()?.as_os_str().to_owned());
    drive(one) != drive(other)
}

/// Writing in place would get past the protection of the file's folder.
pub(super) fn require_writable_folder(file: &Path) -> io::Result<()> {
    match file.parent() {
        #[cfg(unix)]
        Some(folder) => Ok(rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?),
        _ => Ok(()),
    }
}

/// A point between two changes on disk. In a debug build, the tests can have the process die at the
/// nth one with `WIKIC_TEST_DIE_AT`, or fail there with `WIKIC_TEST_FAIL_AT`. With
/// `WIKIC_TEST_WAIT_AT` it says that it waits there, until its standard input ends.
pub(super) fn checkpoint() -> io::Result<()> {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    let count = PASSED.fetch_add(1, Ordering::Relaxed).to_string();
    let is_here = |variable| std::env::var(variable).is_ok_and(|it| it == count);
    if is_here("WIKIC_TEST_WAIT_AT") {
        eprintln!("waiting");
        io::copy(&mut io::stdin(), &mut io::sink())?;
    }
    if is_here("WIKIC_TEST_DIE_AT") {
        std::process::exit(137);
    }
    if is_here("WIKIC_TEST_FAIL_AT") { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilde_alone_makes_no_alias() {
        let root = tempfile::tempdir().unwrap();
        let layout = Layout::find(root.path());
        fs::write(root.path().join("old~1.md"), "").unwrap();
        for path in ["", "old~1.md", "new~1.md", "v1.2/a.md"] {
            assert!(!is_windows_alias(&layout, path), "{path}");
        }
        for path in [".git.", "a/.git ", "a.md:stream"] {
            assert!(is_windows_alias(&layout, path), "{path}");
        }
    }
}
