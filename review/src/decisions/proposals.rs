//! Relationships rows that are marked as proposed.

use wikic_compiler::edit;
use wikic_compiler::syntax::{self, Document, Row};
use wikic_compiler::text::{Span, TextEdit, apply_edits};

/// The entry in `Change::reasons` for a change that proposes links.
pub(super) const REASON: &str = "proposed-link";

/// Whether a change would have needed no review without the links that it proposes.
pub(crate) fn waits_for_links_alone(reasons: &[String]) -> bool {
    reasons == [REASON]
}

/// `present` without the marks on the rows that a change from `before` to `after` proposed.
pub(super) fn accepted([before, after]: [&str; 2], present: &str) -> String {
    let rows = syntax::parse(present).rows;
    let marks = proposed_by(before, after, present)
        .into_iter()
        .filter_map(|it| mark_of(present, &rows[it]));
    apply_edits(present, &Vec::from_iter(marks.map(TextEdit::delete)))
        .unwrap_or_else(|| present.into())
}

/// `present` without those rows.
pub(super) fn withdrawn([before, after]: [&str; 2], present: &str) -> edit::Edited {
    let mut rows = proposed_by(before, after, present).into_iter().rev();
    rows.try_fold(present.to_owned(), |text, row| edit::remove_row(&text, row))
}

/// The span of the row's `proposed` comment, with the space before it.
pub(super) fn mark_of(text: &str, row: &Row) -> Option<Span> {
    let source = &text[row.span];
    let start = source.find("<!-- wikic: proposed")?;
    let end = start + source[start..].find("-->")? + "-->".len();
    Some(Span::of(&source[source[..start].trim_end().len()..end], text))
}

/// The sorted indexes of the rows in `present` that the change proposed and that are still marked.
fn proposed_by(before: &str, after: &str, present: &str) -> Vec<usize> {
    let (added, document) = (syntax::parse(after), syntax::parse(present));
    let edge = |document: &Document, row: &Row| {
        (row.name.clone(), document.links[row.link as usize].target.clone())
    };
    let is_new =
        |it: &&Row| added.rows.iter().all(|known| edge(&added, known) != edge(&document, it));
    let mut found = Vec::new();
    for (index, row) in added.rows.iter().enumerate() {
        if mark_of(after, row).is_none() || before.contains(&after[row.span]) {
            continue;
        }
        // A later rename may have changed the row's target, but not its index.
        let respelled = || document.rows.get(index).filter(|it| it.name == row.name).filter(is_new);
        let own = document.rows.iter().position(|it| edge(&document, it) == edge(&added, row));
        found.extend(own.or_else(|| respelled().map(|_| index)));
    }
    found.retain(|index| mark_of(present, &document.rows[*index]).is_some());
    found.sort_unstable();
    found.dedup();
    found
}
