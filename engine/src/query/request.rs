//! What a caller asks of a query.

use wikic_compiler::query::{Page, Question, Rows};

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// `None` means notes, or with a base, all files.
    pub from: Option<Rows>,
    /// With a base, it narrows or rearranges the view.
    pub question: Question<'a>,
    /// The path or name of a `.base` file, or of a note with a `base` code block.
    pub base: Option<&'a str>,
    /// The text of `base`, where that is a file outside the workspace.
    pub outside_base: Option<&'a str>,
    pub view: Option<&'a str>,
    pub this: Option<&'a str>,
    pub page: Page,
}
