//! What a write does to one file.

use std::sync::Arc;

use wikic_compiler::Content;

#[derive(Clone)]
pub struct FileChange {
    /// `None` for a new file.
    pub from: Option<Arc<str>>,
    /// `None` for a file that is removed.
    pub to: Option<Arc<str>>,
    pub before: Content,
    pub after: Content,
    /// Whether only its links change, to follow another file's rename.
    pub is_referrer: bool,
}

/// Of a file or a folder.
#[derive(Clone)]
pub struct Move {
    pub from: String,
    pub to: String,
}

impl FileChange {
    /// Where the file is afterwards or, if nowhere, was before.
    pub fn path(&self) -> &str {
        self.to.as_deref().or(self.from.as_deref()).unwrap_or_default()
    }

    pub fn is_void(&self) -> bool {
        self.from == self.to && self.before == self.after
    }

    /// The texts before and after. A missing file has an empty one.
    pub fn texts(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|content| content.text().map_or("", |text| text))
    }
}
