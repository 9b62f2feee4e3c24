//! Merging Relationships rows. A line merge that undoes the first row would remove the heading too.

use wikic_compiler::edit::{NewRow, add_row, remove_row};
use wikic_compiler::syntax::parse;
use wikic_compiler::text::{Span, TextEdit, apply_edits};

struct WrittenRow<'a> {
    /// The relationship and the link's target.
    edge: (String, String),
    description: &'a str,
    span: Span,
    source: &'a str,
}

/// Applies the row edits from `base` to `wanted` to both `base` and `present`.
pub(super) fn apply_edit(base: String, wanted: &str, present: String) -> Option<(String, String)> {
    let (old, new) = (rows_of(&base), rows_of(wanted));
    let is_in =
        |row: &WrittenRow, rows: &[WrittenRow]| rows.iter().any(|it| it.source == row.source);
    let mut texts = [base.clone(), present];
    for text in &mut texts {
        for row in new.iter().filter(|row| !is_in(row, &old)) {
            let replaced = old.iter().find(|it| it.edge == row.edge && !is_in(it, &new));
            let rows = rows_of(text);
            *text = match rows.iter().find(|it| it.edge == row.edge) {
                None if replaced.is_some() => return None,
                None => with_row(text, &row.edge.0, row.source)?,
                Some(own)
                    if own.description != replaced.unwrap_or(row).description
                        && own.source != row.source =>
                {
                    return None;
                }
                Some(own) => apply_edits(text, &[TextEdit::replace(own.span, row.source)])?,
            };
        }
        for row in old.iter().filter(|row| new.iter().all(|it| it.edge != row.edge)) {
            let rows = rows_of(text);
            *text = match rows.iter().position(|it| it.edge == row.edge) {
                Some(index) if rows[index].description == row.description => {
                    remove_row(text, index).ok()?
                }
                Some(_) => return None,
                // A rename may have changed its target, so the row may still be there.
                None if rows
                    .iter()
                    .any(|it| it.edge.0 == row.edge.0 && !is_in(it, &old) && !is_in(it, &new)) =>
                {
                    return None;
                }
                None => continue,
            };
        }
    }
    Some(texts.into())
}

/// Adds a row exactly as `source` has it.
fn with_row(text: &str, name: &str, source: &str) -> Option<String> {
    let text = add_row(text, &NewRow { name, target: "x", description: "", facts: "" }).ok()?;
    apply_edits(&text, &[TextEdit::replace(parse(&text).rows.last()?.span, source)])
}

fn rows_of(text: &str) -> Vec<WrittenRow<'_>> {
    let document = parse(text);
    let rows = document.rows.iter().map(|row| WrittenRow {
        edge: (row.name.to_string(), document.links[row.link as usize].target.to_string()),
        description: &text[row.description],
        span: row.span,
        source: &text[row.span],
    });
    rows.collect()
}
