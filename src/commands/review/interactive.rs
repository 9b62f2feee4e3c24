//! Going through the inbox on a terminal.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use wikic_review::{Decision, Detail, Group, Item, Presence, Target, editable_text, inbox};
use wikic_workspace::changes::Damage;

use super::reviewer::{Reviewer, read_text};
use crate::failure::{Failure, Outcome};
use crate::output;

const CHOICES: &str = "[c]onfirm, [e]dit and confirm, [r]eject, [d]efer, [s]kip, [q]uit";

pub(super) fn run(reviewer: &Reviewer) -> Outcome {
    let Reviewer { engine, person, .. } = reviewer;
    let (mut items, damaged) = engine.review(person, |view| Ok(inbox(view)))?;
    for Damage { path, cause, .. } in damaged {
        output::note(&format!("cannot read `{path}`: {cause}"));
    }
    items.retain(|item| item.may_decide && item.group != Group::Deferred);
    // What becomes of a replaced change depends on the one that replaced it, so that comes first.
    let is_replaced = |it: &mut Item| matches!(it.presence, Presence::Replaced { .. });
    let mut replaced = Vec::from_iter(items.extract_if(.., is_replaced));
    replaced.sort_by(|a, b| b.change_id.cmp(&a.change_id));
    items.sort_by_key(|item| item.risks.is_empty());
    items.extend(replaced);
    let mut index = 0;
    while let Some(item) = items.get(index) {
        // An earlier decision, or another program, may have changed its files.
        let detail = engine.review(person, |view| Detail::of(view, &item.change_id));
        let Some(detail) = detail.ok().filter(|it| it.item.is_pending()) else {
            index += 1;
            continue;
        };
        output::to_stdout(|out| {
            writeln!(out, "\n{} of {} · {}", index + 1, items.len(), item.group.heading())?;
            output::review::write_detail(out, &detail)
        })?;
        let target = Target::from(&*detail.item.target());
        let outcome = match ask()? {
            'c' => reviewer.apply(&Decision::Confirm(vec![target])),
            'e' => edit_and_confirm(reviewer, target),
            'r' if detail.item.presence == Presence::Gone => {
                reviewer.apply(&Decision::Dismiss(vec![target]))
            }
            'r' => reviewer.apply(&Decision::Reject(vec![target])),
            'd' => reviewer.apply(&Decision::Defer {
                changes: vec![target],
                days: Decision::DEFAULT_DEFERRAL_DAYS,
            }),
            's' => Ok(ExitCode::SUCCESS),
            _ => break,
        };
        index += usize::from(outcome.unwrap_or_else(Failure::report) == ExitCode::SUCCESS);
    }
    let left = engine.review(person, |view| {
        Ok(view.inbox().changes.iter().filter(|it| view.may_decide(it)).count())
    })?;
    output::to_stdout(|out| {
        writeln!(out, "\n{} left in the inbox", output::counted(left, "change"))
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The edited text is kept if the decision is refused.
pub(super) fn edit_and_confirm(reviewer: &Reviewer, change: Target) -> Outcome {
    let (hash, text) = reviewer.engine.review(&reviewer.person, |view| {
        Ok((Detail::of(view, &change.name)?.item.hash, editable_text(view, &change.name)?))
    })?;
    let change = Target { hash: change.hash.or(Some(hash.into())), ..change };
    let mut file = tempfile::Builder::new().prefix("wikic-").suffix(".md").tempfile()?;
    file.write_all(text.as_bytes())?;
    // Closed, since some editors cannot replace an open file.
    let mut path = file.into_temp_path();
    open_editor(&path)?;
    path.disable_cleanup(true);
    let code = reviewer.apply(&Decision::ConfirmEdited { change, text: read_text(&path)? })?;
    if code == ExitCode::SUCCESS && !reviewer.options.is_dry_run {
        path.disable_cleanup(false);
    } else {
        output::note(&format!("your text is kept in `{}`", path.display()));
    }
    Ok(code)
}

/// The end of the input quits.
fn ask() -> Result<char, Failure> {
    loop {
        output::to_stdout(|out| write!(out, "{CHOICES}? "))?;
        let mut line = String::new();
        if std::io::stdin().read_line(&mut line)? == 0 {
            return Ok('q');
        }
        let answer = line.trim().to_lowercase();
        let words = ["confirm", "edit", "reject", "revert", "defer", "skip", "quit"];
        if let Some(choice) = answer.chars().next()
            && words.iter().any(|it| it.starts_with(&answer))
        {
            return Ok(choice);
        }
    }
}

/// As in git, the variable is a shell command, to which the path is added as an argument.
fn open_editor(file: &Path) -> Result<(), Failure> {
    let named = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let editor = named.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let status = if cfg!(windows) {
        Command::new("cmd").arg("/C").args(editor.split_whitespace()).arg(file).status()
    } else {
        Command::new("sh").args(["-c", &format!("{editor} \"$@\""), "sh"]).arg(file).status()
    };
    match status {
        Ok(status) if status.success() => Ok(()),
        _ => Err(Failure::new(
            format!("the editor `{editor}` failed, so nothing was decided"),
            "set $VISUAL or $EDITOR",
        )),
    }
}
