//! `.wikic/`, where wikic keeps what is its own.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const STATE_FOLDER: &str = ".wikic";
const NOT_IN_GIT: &str = "/cache/\n/lock\n/private/\n/tokens\n";

/// Makes `.wikic/` with its `.gitignore`, and the folders of `path` within it. None may be a
/// symlink, which a cloned repository could use to have files written and removed elsewhere.
pub(crate) fn create_state_folder(root: &Path, path: &str) -> io::Result<PathBuf> {
    let mut folder = root.join(STATE_FOLDER);
    create_real_folder(&folder)?;
    match File::create_new(folder.join(".gitignore")) {
        Ok(mut file) => file.write_all(NOT_IN_GIT.as_bytes())?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    for segment in path.split('/').filter(|segment| !segment.is_empty()) {
        folder.push(segment);
        create_real_folder(&folder)?;
    }
    Ok(folder)
}

pub(crate) fn has_state_folder(root: &Path, path: &str) -> bool {
    root.join(STATE_FOLDER).join(path).is_dir()
}

fn create_real_folder(folder: &Path) -> io::Result<()> {
    let created = fs::create_dir(folder);
    match folder.symlink_metadata() {
        Ok(found) if found.is_dir() => Ok(()),
        Ok(_) => Err(io::Error::other(format!("`{}` is not a real folder", folder.display()))),
        Err(error) => created.and(Err(error)),
    }
}
