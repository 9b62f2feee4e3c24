//! Reading files. This is much of a cold start, so a note costs one open.

use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use wikic_compiler::{Content, Project, paths};

use crate::disk::{cause, read_into};
use crate::state::Layout;

/// `None` for a file whose content `known` has already, so that memory never holds the notes twice.
pub(super) fn read_all(
    layout: &Layout,
    files: Vec<Arc<str>>,
    known: &Project,
) -> Vec<(Arc<str>, Option<Content>)> {
    let start = || (reader(layout), known.snapshot());
    let contents = files.into_par_iter().map_init(start, |(read, known), path| {
        let content = read(&path);
        let is_known = known.has_content(&path, &content);
        (path, if is_known { None } else { Some(content) })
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
