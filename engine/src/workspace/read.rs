//! Reading files. This is most of a cold start, so a note costs one open and no `stat`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use wikic_compiler::{Content, MAX_FILE_BYTES, paths};

use super::absolute;
use crate::progress::Progress;

pub(super) fn read_all(
    root: &Path,
    files: Vec<Arc<str>>,
    progress: &Progress,
) -> Vec<(Arc<str>, Content)> {
    progress.begin("reading", files.len());
    let read = |buffer: &mut Vec<u8>, path: Arc<str>| {
        progress.advance(1);
        let content = read_with(root, &path, buffer);
        (path, content)
    };
    files.into_par_iter().map_init(|| Vec::with_capacity(1 << 16), read).collect()
}

fn read_with(root: &Path, path: &str, buffer: &mut Vec<u8>) -> Content {
    if !paths::is_note(path) {
        return Content::Attachment;
    }
    match read_into(&absolute(root, path), buffer) {
        Ok(()) => Content::from_bytes(buffer),
        // The walk replaced bytes of the name that are not Unicode, so it names no file.
        Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
            Content::Unreadable("its name is not valid Unicode".into())
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Content::Missing,
        Err(error) => Content::Unreadable(cause(&error).into()),
    }
}

/// A file's bytes, cut one past the size limit. A pipe or device, which could block, is an error.
pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    read_into(path, &mut bytes).map(|()| bytes)
}

fn read_into(path: &Path, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(buffer).map(drop)
}

/// An I/O error in the words of our other messages.
pub(crate) fn cause(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or(&message).to_lowercase()
}
