//! Replacements anywhere in a draft's text.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::edit::{self, EditError, Reserved};
use wikic_engine::naming;
use wikic_engine::refusal::{Code, Refusal};

use super::Draft;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TextChange {
    /// Text that occurs once.
    old: String,
    /// What takes its place.
    new: String,
    /// Replace every occurrence.
    #[serde(default)]
    all: bool,
}

impl TextChange {
    /// Whether it only fills the argument, as some clients do.
    pub(crate) fn is_blank(&self) -> bool {
        self.old.is_empty() && self.new.is_empty()
    }
}

impl Draft<'_> {
    /// Each change sees the text as the one before left it. They are judged together, so that one
    /// can take out what the next puts back elsewhere. Gives whether the text changed.
    pub(crate) fn replace_texts(&mut self, changes: &[TextChange]) -> bool {
        let mut text = self.text.clone();
        for (index, TextChange { old, new, all }) in changes.iter().enumerate() {
            let new = naming::with_ordinary_links(self.view, &self.path, new);
            let argument = format!("edits[{index}]");
            text = match edit::replace_text(&text, old, &new, *all) {
                Ok(edited) => edited,
                Err(_) if old.is_empty() => {
                    self.fault(
                        &format!("{argument}.old"),
                        "is empty: quote the text to replace, or use `append_sections`",
                    );
                    return false;
                }
                Err(EditError::Occurrences(count)) => {
                    self.faults.push(mismatch(&argument, count));
                    return false;
                }
                failed => return self.apply(&argument, failed),
            };
        }
        if text == self.text {
            return false;
        }
        let dialect = self.mem.dialect_at(&self.path);
        if let Some(change) =
            edit::reserved_changes(&self.path, dialect, [&self.text, &text]).first()
        {
            let hint =
                if *change == Reserved::CommentedLine { ": take that comment out too" } else { "" };
            self.fault("edits", format!("{change}{hint}"));
            return false;
        }
        self.text = text;
        self.keep_as_written();
        true
    }
}

fn mismatch(argument: &str, count: usize) -> Refusal {
    let remedy = match count {
        0 => "Read the file with `raw: true`, and copy the text exactly.",
        _ => "Quote more of the text around it, or pass `all: true`.",
    };
    Refusal::new(Code::PatchMismatch, format!("`{argument}.old` occurs {count} times in the file"))
        .with_detail("argument", argument)
        .with_detail("occurrences", count)
        .with_remedy(remedy)
}
