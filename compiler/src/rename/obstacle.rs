use std::fmt;

use super::referrers::Astray;
use crate::text::{Span, excerpt};

/// Why a rename cannot be done. `obstacles` is never empty.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct RenameError {
    pub obstacles: Vec<Obstacle>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("there is no file or folder `{}`", excerpt(.path))]
    SourceMissing { path: String },
    /// `path` is what stands in the way, as it is spelled now.
    #[error("`{}` already exists", excerpt(.path))]
    TargetExists { path: String },
    #[error("`{}` is not in any mem, or is hidden or excluded there", excerpt(.path))]
    LeavesMems { path: String },
    #[error("`{}` cannot move, because {} depends on its place", excerpt(.path), excerpt(.by))]
    Configured { path: String, by: String },
    #[error("`{}` and `{}` overlap, so they cannot be part of one move", excerpt(.first), excerpt(.second))]
    Overlap { first: String, second: String },
    #[error("cannot use the name `{}`: {cause}", excerpt(.name))]
    InvalidName { name: String, cause: &'static str },
    /// `span` is the link or tag in the note at `path`, and `line` counts from 1.
    #[error("`{}` at {}:{line} cannot hold the new name", excerpt(.source_text), excerpt(.path))]
    Unspellable { path: String, span: Span, line: usize, source_text: String },
    #[error("`{}` at {}:{line} could not be made to mean the same afterwards", excerpt(.source_text), excerpt(.path))]
    Unreachable { path: String, line: usize, source_text: String },
    #[error("`{}` at {}:{line} would not be the same link in the note's new place", excerpt(.source_text), excerpt(.path))]
    Misread { path: String, line: usize, source_text: String },
    #[error("`{}` cannot move, because it tells how the links around it are read", excerpt(.path))]
    Marker { path: String },
    #[error("`{}` cannot move, because {by} looks for it by that name", excerpt(.path))]
    Required { path: String, by: &'static str },
    #[error("`{}` has no such place, or its text cannot be read", excerpt(.path))]
    NoSuchPlace { path: String },
    #[error("a heading of `{}` holds a link whose spelling depends on that heading", excerpt(.path))]
    CircularHeading { path: String },
}

impl Obstacle {
    pub(super) fn astray(cause: Astray, path: &str, text: &str, span: Span) -> Obstacle {
        let line = crate::text::LineIndex::new(text).line_of(span.start()) + 1;
        let (path, source_text) = (path.into(), text[span].into());
        match cause {
            Astray::Unspellable => Obstacle::Unspellable { path, span, line, source_text },
            Astray::Unreachable => Obstacle::Unreachable { path, line, source_text },
            Astray::Misread => Obstacle::Misread { path, line, source_text },
        }
    }

    /// The file whose text is in the way.
    pub fn file(&self) -> Option<&str> {
        match self {
            Obstacle::Unspellable { path, .. }
            | Obstacle::Unreachable { path, .. }
            | Obstacle::Misread { path, .. }
            | Obstacle::CircularHeading { path } => Some(path),
            _ => None,
        }
    }

    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Obstacle::SourceMissing { .. } => "give the path as it is spelled on disk",
            Obstacle::TargetExists { .. } => "choose another name, or move that one away first",
            Obstacle::LeavesMems { .. } => "choose a place in the folder of a mem",
            Obstacle::Configured { .. } => "move it by hand, and correct that file",
            Obstacle::Overlap { .. } => "do it in two steps",
            Obstacle::InvalidName { .. } => "choose another name",
            Obstacle::Unspellable { .. } => {
                "choose a name without `#`, `|`, brackets or other markup, or edit that place first"
            }
            Obstacle::Unreachable { .. } => {
                "choose a place that it can reach, or edit that line first"
            }
            Obstacle::Misread { .. } => {
                "keep the note in its site, or write that link in plain Markdown first"
            }
            Obstacle::Marker { .. } => "move the whole folder of the site, or move it by hand",
            Obstacle::Required { .. } => "keep it, and move its text to another note",
            Obstacle::NoSuchPlace { .. } => "read the file again, and mend its findings first",
            Obstacle::CircularHeading { .. } => "take the link out of the heading first",
        }
    }
}

impl fmt::Display for RenameError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 10;
        let shown: Vec<_> = self.obstacles.iter().take(SHOWN).map(Obstacle::to_string).collect();
        formatter.write_str(&shown.join("; "))?;
        match self.obstacles.len() - shown.len() {
            0 => Ok(()),
            more => write!(formatter, "; and {more} more"),
        }
    }
}
