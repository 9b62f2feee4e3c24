//! Reading files. This is most of a cold start, so a note costs one open and no `stat`.

use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use wikic_compiler::{Content, Project, paths};

use crate::disk::{cause, read_into};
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
    move |path: &str| {
        if !paths::is_document(path) {
            return Content::Attachment;
        }
        match read_into(&layout.absolute(path), &mut buffer) {
            Ok(()) => Content::from_bytes(&buffer),
            // The walk replaced bytes of the name that are not Unicode, so it names no file.
            Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
                Content::Unreadable("its name is not valid Unicode".into())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Content::Missing,
            Err(error) => Content::Unreadable(cause(&error).into()),
        }
    }
}
