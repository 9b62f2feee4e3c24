//! Replacing one file outside the write pipeline, whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::{disk, sharing};

#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    /// The file keeps its permissions. A symlink is followed, since people link their dotfiles.
    User,
    /// Only this account may read the file. A symlink, which a clone could bring, is replaced.
    Wikic { staging_folder: &'a Path },
}

pub(crate) fn replace_file(path: &Path, bytes: &[u8], owner: Owner<'_>) -> io::Result<()> {
    let target = match owner {
        Owner::User => dunce::canonicalize(path).ok(),
        Owner::Wikic { .. } => None,
    };
    let path = target.as_deref().unwrap_or(path);
    let folder = path.parent().unwrap_or(Path::new("."));
    let (staging_folder, mut options) = match owner {
        Owner::User => (folder, File::options()),
        Owner::Wikic { staging_folder } => (staging_folder, disk::closed()),
    };
    options.write(true).create_new(true);
    let mut staged = tempfile::Builder::new().make_in(staging_folder, |it| options.open(it))?;
    let mut file = staged.as_file();
    if target.is_some() {
        disk::set_permissions(file, path.metadata()?.permissions())?;
    }
    file.write_all(bytes)?;
    disk::sync(file)?;
    // On Windows `persist` resets the attributes, and fails on a long path or beside any reader.
    sharing::rename(staged.path(), path)?;
    staged.disable_cleanup(true);
    // The new name should outlast a power cut too.
    disk::sync_folder(folder);
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_permissions_are_kept_for_a_user_and_not_for_wikic() {
        let folder = tempfile::tempdir().unwrap();
        let [link, real, plain] = ["link", "real", "plain"].map(|it| folder.path().join(it));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "").unwrap();
        replace_file(&real, b"new", Owner::User).unwrap();
        assert_eq!(mode(&real), mode(&plain));

        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        replace_file(&link, b"theirs", Owner::User).unwrap();
        assert!(link.is_symlink());
        assert_eq!(mode(&real), 0o640);

        replace_file(&link, b"ours", Owner::Wikic { staging_folder: folder.path() }).unwrap();
        assert_eq!(mode(&link), 0o600);
        assert_eq!(fs::read_to_string(&real).unwrap(), "theirs");
    }
}
