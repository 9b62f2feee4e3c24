//! A file that a step removes is only put aside, and deleted when the write ends. Undoing then needs
//! no space and brings back the very file, and a save that slipped into it can still be found.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::step::Write;
use crate::disk::{self, exists, is_regular};
use crate::sharing;

pub(super) struct Aside {
    in_journal: PathBuf,
    /// For a file on another file system than the journal. git adds nothing from a folder named `.git`.
    beside: PathBuf,
    place: PathBuf,
}

impl Aside {
    pub fn new(journal: &Path, index: usize, write: &Write, place: &Path) -> Aside {
        // Format 1 kept a removed file under this name too, and also a copy of an edited one.
        let name = format!("{index}.{}", if write.after.is_none() { "old" } else { "aside" });
        Aside {
            in_journal: journal.join(&name),
            beside: place.with_file_name(format!(".wikic-{name}")).join(".git/file"),
            place: place.to_owned(),
        }
    }

    /// Where the file is, if it has been put aside.
    pub fn find(&self) -> Option<&Path> {
        [&self.in_journal, &self.beside].into_iter().map(PathBuf::as_path).find(|it| is_regular(it))
    }

    /// False if the file is gone already.
    pub fn put(&self) -> io::Result<bool> {
        let moved =
            sharing::rename(&self.place, &self.in_journal).or_else(|error| match error.kind() {
                ErrorKind::CrossesDevices => {
                    self.beside.parent().map_or(Ok(()), fs::create_dir_all)?;
                    sharing::rename(&self.place, &self.beside)
                }
                _ => Err(error),
            });
        match moved {
            Err(error) if error.kind() == ErrorKind::NotFound && !exists(&self.place) => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// False if another file has taken its place.
    pub fn bring_back(&self) -> io::Result<bool> {
        self.move_to(&self.place)
    }

    /// Brings it back, under another name if need be.
    pub fn rescue(&self) -> io::Result<()> {
        if self.bring_back()? {
            return Ok(());
        }
        let stem = self.place.file_stem().unwrap_or_default().to_string_lossy();
        let extension = self.place.extension().unwrap_or_default().to_string_lossy();
        for number in 1.. {
            let copy = self.place.with_file_name(format!("{stem} (saved {number}).{extension}"));
            if self.move_to(&copy)? {
                tracing::warn!(copy = ?copy, "a file was saved twice during a write; both are kept");
                break;
            }
        }
        Ok(())
    }

    /// Those that held the file beside its place, once they are empty.
    pub fn remove_folders(&self) {
        self.beside.ancestors().skip(1).take(2).for_each(|folder| _ = fs::remove_dir(folder));
    }

    fn move_to(&self, place: &Path) -> io::Result<bool> {
        let Some(file) = self.find() else { return Ok(true) };
        place.parent().map_or(Ok(()), fs::create_dir_all)?;
        match disk::rename_to_new(file, place) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            // A journal of format 1 copied what it removed from another file system.
            Err(error) if error.kind() == ErrorKind::CrossesDevices && !exists(place) => {
                fs::copy(file, place).and_then(|_| fs::remove_file(file)).map(|()| true)
            }
            other => other.map(|_| true),
        }
        .inspect(|_| self.remove_folders())
    }
}
