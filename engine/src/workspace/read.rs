//! Reading files. This is most of a cold start, so a note costs one open and no `stat`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use wikic_compiler::{Content, MAX_FILE_BYTES, Project, paths};

use crate::state::Layout;

/// A text that `known` has already is shared with it, so that memory never holds the notes twice.
pub(super) fn read_all(
    layout: &Layout,
    files: Vec<Arc<str>>,
    known: &Project,
) -> Vec<(Arc<str>, Content)> {
    let start = || (reader(layout), known.snapshot());
    let contents = files.into_par_iter().map_init(start, |(read, known), path| {
        let content = read(&path);
        let same = known.file(&path).map(|file| known.content(file)).filter(|it| **it == content);
        (path, same.cloned().unwrap_or(content))
    });
    contents.collect()
}

/// Reads one file after another, by workspace path, through one buffer.
pub(super) fn reader(layout: &Layout) -> impl FnMut(&str) -> Content {
    let mut buffer = Vec::with_capacity(1 << 16);
    move |path: &str| read_with(layout, path, &mut buffer)
}

fn read_with(layout: &Layout, path: &str, buffer: &mut Vec<u8>) -> Content {
    if !paths::is_note(path) {
        return Content::Attachment;
    }
    match read_into(&layout.absolute(path), buffer) {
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
