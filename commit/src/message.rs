//! The message of a commit. It goes wherever the commit goes, so it speaks only of what that holds.

use std::collections::BTreeSet;

use wikic_compiler::text::{excerpt, printable, single_spaced};
use wikic_workspace::FileChange;
use wikic_workspace::changes::{Change, is_fit_for_git};

use super::selection::{Edit, Role};
use super::split::Share;

/// `files` are all those of the write, and `committed` what this commit has of them.
pub(super) fn message(
    change: &Change,
    files: &[&FileChange],
    committed: &[Edit],
    share: &Share,
) -> String {
    let in_workspace = |path: &str| share.in_workspace(path);
    let notes = Vec::from_iter(committed.iter().filter(|edit| edit.role != Role::InboxEntry));
    let paths = Vec::from_iter(notes.iter().flat_map(|it| it.paths()));
    let held = BTreeSet::from_iter(paths.iter().map(|path| in_workspace(path)));
    let is_held =
        |file: &&FileChange| file.from.iter().chain(&file.to).all(|it| held.contains(&**it));
    let is_fit = |text: &str| {
        !held.is_empty() && is_fit_for_git(text, &share.top, &paths, |it| held.contains(it))
    };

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
    printable(&excerpt(&single_spaced(text))).into_owned()
}
