//! Taking in local state from a backup, or from a workspace that is no longer there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use crate::disk::{below, cause, exists, files_under};
use crate::error::StorageError;
use crate::ids::ChangeId;
use crate::lock::WriteLock;
use crate::state::{LASTING, LOCAL_FOLDER, Layout, Source, holds_anything, merge_into};
use crate::write_log::WriteLog;
use crate::{journal, migration};

#[derive(Default)]
pub struct Restored {
    pub file_count: usize,
    /// The present files that the copy has in another version. That now lies beside each.
    pub differing: Vec<PathBuf>,
}

/// Adds what the present state lacks, and replaces nothing. A backup is left as it is.
pub fn restore(layout: &Layout, folder: &Path) -> Result<Restored, StorageError> {
    let unusable = |cause: String| StorageError::CannotRead {
        path: folder.display().to_string(),
        cause,
        remedy: "name a copy of the folder that `wikic state` prints",
    };
    let source = dunce::canonicalize(folder).map_err(|it| unusable(cause(&it)))?;
    if !holds_anything(&source) {
        return Err(unusable("it holds no private entity, record or token".into()));
    }
    let lock = WriteLock::take(layout)?;
    let layout = lock.layout();
    // Taking the lock brings home what belongs to this workspace.
    if !exists(&source) {
        return Ok(Restored::default());
    }
    let mut files = Vec::new();
    for name in LASTING {
        files.extend(all_files(&source, name).map_err(|it| unusable(cause(&it)))?);
    }
    let failed = |error| StorageError::writing(&layout.shown(LOCAL_FOLDER), &error);
    let restored = copy_in(layout, &source, &files).map_err(failed)?;
    migration::reunite_private_folders(&layout.refreshed()).map_err(failed)?;
    layout.close_all_in(&layout.absolute(PRIVATE_FOLDER));
    WriteLog::append(layout, &[String::new()]);

    // A journal may hold the only copy of a note.
    if !journal::has_plan(&source.join("journal")) {
        layout.remove_if_stranded(&source);
    }
    Ok(restored)
}

fn copy_in(layout: &Layout, source: &Path, files: &[String]) -> io::Result<Restored> {
    // A record that has been settled or purged since the backup stays so.
    let present = files_under(layout.local());
    let known = FxHashSet::from_iter(present.iter().filter_map(|it| change_id_of(it)));
    let mut restored = Restored::default();
    for path in files.iter().filter(|it| change_id_of(it).is_none_or(|id| !known.contains(&id))) {
        let from = below(source, path);
        let to = layout.create_local_folder(paths::folder_of(path))?.join(paths::file_name(path));
        if !exists(&to) {
            restored.file_count += 1;
        } else if fs::read(&to)? != fs::read(&from)? {
            restored.differing.push(to.clone());
        }
        merge_into(&from, &to, Source::Kept)?;
    }
    Ok(restored)
}

/// Fails at a folder that cannot be listed, so that none is passed over in silence.
fn all_files(base: &Path, path: &str) -> io::Result<Vec<String>> {
    let place = below(base, path);
    let found = match place.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other?,
    };
    let mut files = Vec::new();
    if found.is_file() {
        files.push(path.to_owned());
    } else if found.is_dir() {
        for entry in fs::read_dir(place)? {
            let name = entry?.file_name();
            files.extend(all_files(base, &paths::join(path, &name.to_string_lossy()))?);
        }
    }
    Ok(files)
}

fn change_id_of(path: &str) -> Option<ChangeId> {
    if path.starts_with("cache/") {
        return None;
    }
    ChangeId::parse(paths::file_name(path).trim_end_matches(".json"))
}
