//! Making a file that appears whole. It is made in its own folder, so that it gets that folder's
//! group and access list.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use crate::disk;
use crate::state::{LOCAL_FOLDER, Layout};

pub(super) struct NewFile<'a> {
    pub place: &'a Path,
    pub bytes: &'a [u8],
    /// Whether only one account may read it.
    pub is_closed: bool,
    /// A file whose owner, mode and extended attributes it takes.
    pub model: Option<&'a Path>,
}

impl NewFile<'_> {
    /// Fails with `AlreadyExists` if something is there. False if the disk cannot link.
    pub fn create(&self) -> io::Result<bool> {
        #[cfg(target_os = "linux")]
        let can_link = match self.create_unnamed() {
            Ok(true) => return Ok(true),
            Ok(false) => true,
            Err(error) if disk::is_unsupported(&error) => false,
            Err(error) => return Err(error),
        };
        #[cfg(not(target_os = "linux"))]
        let can_link = true;

        let draft = draft_of(self.place);
        let _ = fs::remove_file(&draft);
        let file = self.options().create_new(true).open(&draft)?;
        let filled = self.fill(&file);
        drop(file);
        let placed = filled.and_then(|()| disk::rename_to_new(&draft, self.place));
        Ok(placed.inspect_err(|_| _ = fs::remove_file(&draft))? && can_link)
    }

    /// A file with no name leaves nothing behind if the process dies. False where there are none.
    #[cfg(target_os = "linux")]
    fn create_unnamed(&self) -> io::Result<bool> {
        use std::os::fd::AsRawFd;
        use std::os::unix::fs::OpenOptionsExt;

        use rustix::fs::{AtFlags, CWD, linkat};

        let folder = self.place.parent().unwrap_or(self.place);
        let Ok(file) = self.options().custom_flags(libc::O_TMPFILE).open(folder) else {
            return Ok(false);
        };
        self.fill(&file)?;
        let name = format!("/proc/self/fd/{}", file.as_raw_fd());
        match linkat(CWD, name, CWD, self.place, AtFlags::SYMLINK_FOLLOW) {
            // `/proc` is not mounted.
            Err(rustix::io::Errno::NOENT | rustix::io::Errno::XDEV) => Ok(false),
            other => Ok(other.map(|()| true)?),
        }
    }

    fn options(&self) -> fs::OpenOptions {
        let mut options = if self.is_closed { disk::closed() } else { File::options() };
        options.write(true);
        options
    }

    fn fill(&self, mut file: &File) -> io::Result<()> {
        if self.is_closed {
            disk::give_to_owner_of_folder(file, self.place);
        }
        if let Some(model) = self.model {
            take_attributes(model, file)?;
        }
        file.write_all(self.bytes)
    }
}

/// Where a new file is written before it gets its name, on systems that need one.
pub(super) fn draft_of(place: &Path) -> PathBuf {
    place.with_file_name(".wikic-draft")
}

/// Makes the folders on the way to a workspace path. Those in local state are closed.
pub(super) fn create_folder_of(layout: &Layout, path: &str) -> io::Result<()> {
    let folder = paths::folder_of(path);
    let place = layout.absolute(folder);
    if place.is_dir() {
        return Ok(());
    }
    if let Some(inner) = paths::strip_folder(folder, PRIVATE_FOLDER) {
        return layout.create_local_folder(&paths::join("private", inner)).map(drop);
    }
    match paths::strip_folder(folder, LOCAL_FOLDER) {
        Some(inner) => layout.create_local_folder(inner).map(drop),
        None => fs::create_dir_all(place),
    }
}

fn take_attributes(model: &Path, file: &File) -> io::Result<()> {
    let Ok(metadata) = model.metadata() else { return Ok(()) };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        use xattr::FileExt;
        // Only a privileged process may give a file away, but any may choose among its groups.
        let _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(file, None, Some(metadata.gid())));
        // Finder tags and access lists live in these. Not every file system has them.
        for name in xattr::list(model).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get(model, &name) {
                let _ = file.set_xattr(&name, &value);
            }
        }
    }
    disk::set_permissions(file, metadata.permissions())
}
