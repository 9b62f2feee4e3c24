//! The message of a commit. It goes wherever the commit goes, so it speaks only of what that holds.

use std::collections::BTreeSet;

use wikic_compiler::text::excerpt;

use super::selection::{Edit, Role};
use crate::changes::Change;
use crate::file_change::FileChange;

/// `files` are all those of the write, and `committed` what this commit has of them. `in_workspace`
/// gives the workspace path of a path in the repository.
pub(super) fn message(
    change: &Change,
    files: &[&FileChange],
    committed: &[Edit],
    in_workspace: impl Fn(&str) -> String,
) -> String {
    let notes = Vec::from_iter(committed.iter().filter(|edit| edit.role != Role::InboxEntry));
    let held = BTreeSet::from_iter(notes.iter().flat_map(|it| it.paths()).map(&in_workspace));
    let is_held =
        |file: &&FileChange| file.from.iter().chain(&file.to).all(|it| held.contains(&**it));
    let is_fit = |text: &str| !held.is_empty() && !names_another_note(text, &held);

    let has_all_subjects = files.iter().filter(|file| !file.is_referrer).all(is_held);
    let subject = if has_all_subjects && is_fit(&change.summary) {
        change.summary.clone()
    } else {
        describe(&notes, in_workspace)
    };
    let mut message = format!("{}\n\n", one_line(&subject));
    // A reason may speak of any file of the write.
    if let Some(reason) = &change.reason
        && files.iter().all(is_held)
        && is_fit(reason)
    {
        // As a quotation it can be no trailer, no comment, and not the `---` that ends a message.
        message += &format!("> {}\n\n", one_line(reason));
    }
    message + &format!("Change: {}\nBy: {}\n", change.id, one_line(&change.by))
}

/// Whether a text has the path of a note that is not among `held`, a link, or a private id.
fn names_another_note(text: &str, held: &BTreeSet<String>) -> bool {
    let is_held = |(dot, _): (usize, &str)| {
        let upto = &text[..dot + ".md".len()];
        let starts = upto.rmatch_indices([' ', '`', '"', '\'', '(']).map(|(at, _)| at + 1);
        starts.chain([0]).take(MOST_WORDS_IN_A_PATH).any(|start| held.contains(&upto[start..]))
    };
    let names_other_path = !text.to_ascii_lowercase().match_indices(".md").all(is_held);
    names_other_path || text.contains("[[") || text.contains("--~")
}

const MOST_WORDS_IN_A_PATH: usize = 64;

/// A subject from the commit alone.
fn describe(notes: &[&Edit], in_workspace: impl Fn(&str) -> String) -> String {
    let subject = notes.iter().find(|edit| edit.role == Role::Subject);
    let Some(first) = subject.or(notes.first()) else { return "Update the review inbox".into() };
    let what = match (first.source().map(&in_workspace), first.to.as_deref().map(&in_workspace)) {
        (Some(from), Some(to)) if from != to => format!("Rename {from} to {to}"),
        (Some(_), Some(path)) => format!("Update {path}"),
        (None, Some(path)) => format!("Create {path}"),
        (from, None) => format!("Remove {}", from.unwrap_or_default()),
    };
    match notes.len() - 1 {
        0 => what,
        more => format!("{what}, and change {more} more"),
    }
}

/// Also for programs that end a line at U+2028.
fn one_line(text: &str) -> String {
    excerpt(&Vec::from_iter(text.split_whitespace()).join(" ")).into_owned()
}
