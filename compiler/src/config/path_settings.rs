//! The values in settings files that name files or folders.

use super::MemId;
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathSetting {
    /// The key, as a message names it.
    pub key: &'static str,
    pub kind: PathKind,
    pub value: String,
    /// The source of the value, with its quotes.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathKind {
    /// One of `Globs`.
    Pattern,
    /// One of a type's `paths`, in these mems.
    TypePattern(Vec<MemId>),
    /// `<mem>/<folder>`
    Scope,
    /// A file or folder, from the folder at this workspace path.
    Path { from: String },
    /// The `type` of a policy. It names no path, but it can match nothing too.
    TypeName,
}
