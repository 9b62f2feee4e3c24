//! One line that tells a change from the others of its note, and where the change stands.

use std::time::{Duration, Instant};

use similar::{Change as DiffLine, ChangeTag};
use wikic_compiler::provenance::{GENERATED, MODIFIED, VERIFIED};
use wikic_compiler::syntax::parse;
use wikic_compiler::text::{LineIndex, lines, single_spaced};
use wikic_engine::review::ReviewView;
use wikic_workspace::diff;

const LONGEST: usize = 48;

#[derive(Default)]
pub(super) struct Gist {
    /// Such as `adds “Drain the hoses.”` Empty if the record gives no text.
    pub words: String,
    /// In the note as it is now, from 0.
    pub line: usize,
}

impl Gist {
    /// Of the change in the note at `path`, or else in the first that it wrote.
    pub fn of(view: &ReviewView<'_>, change_id: &str, path: Option<&str>) -> Option<Gist> {
        let change = view.shown(change_id).ok()?;
        let mut files = change
            .authored()
            .filter_map(|file| Some((file, view.locate(&change.id, change.path_after(file)?))));
        let (file, path) = files.find(|(_, it)| path.is_none_or(|path| path == it))?;
        if !view.may_read(&path) {
            return None;
        }
        let words = match (&file.from, &file.to) {
            (None, _) => "creates the note".to_owned(),
            (_, None) => "deletes the note".to_owned(),
            (Some(from), Some(to)) if from != to => format!("moves it from {from}"),
            _ => {
                let present = view.content(&path);
                let Ok([before, after]) = file.versions(&present) else {
                    let [removed, added] = file.changed_lines()?;
                    return Some(Gist { line: 0, ..of_edit(&removed, &added, &added)? });
                };
                return of_edit(before.shown_text(), after.shown_text(), present.shown_text());
            }
        };
        Some(Gist { words, line: 0 })
    }
}

fn of_edit(before: &str, after: &str, present: &str) -> Option<Gist> {
    let body_lines = [before, after].map(|it| LineIndex::new(it).line_of(parse(it).body_start()));
    let [before, after, present] = [before, after, present].map(|it| Vec::from_iter(lines(it)));
    let deadline = Instant::now() + Duration::from_millis(100);

    let (mut changed, mut line) = (Vec::new(), 0);
    for it in diff::of_lines(&before, &after, deadline).iter_all_changes() {
        if it.tag() != ChangeTag::Equal && !it.value().trim().is_empty() {
            changed.push((rank(&it, body_lines), line, it.tag(), it.value().to_owned()));
        }
        line += usize::from(it.tag() != ChangeTag::Delete);
    }
    let (_, line, tag, text) = changed.into_iter().min_by_key(|it| it.0)?;

    let diff = diff::of_lines(&after, &present, deadline);
    let mut steps = diff.ops().iter().map(|it| (it.old_range(), it.new_range()));
    let line = match steps.find(|(old, _)| old.contains(&line)) {
        Some((old, new)) => new.start + (line - old.start).min(new.len().saturating_sub(1)),
        None => present.len(),
    };
    let verb = if tag == ChangeTag::Insert { "adds" } else { "removes" };
    let words = format!("{verb} “{}”", shortened(&text));
    Some(Gist { words, line: line.min(present.len().saturating_sub(1)) })
}

/// The least is the line that says most: prose before headings, then fields, then stamps.
fn rank(line: &DiffLine<&str>, body_lines: [usize; 2]) -> (u8, bool) {
    let is_in_body = match line.new_index() {
        Some(index) => index >= body_lines[1],
        None => line.old_index().is_some_and(|index| index >= body_lines[0]),
    };
    let key = line.value().split(':').next().unwrap_or_default();
    let kind = match is_in_body {
        true => u8::from(line.value().starts_with('#')),
        false => 2 + u8::from([MODIFIED, GENERATED, VERIFIED].contains(&key)),
    };
    (kind, line.tag() == ChangeTag::Delete)
}

fn shortened(line: &str) -> String {
    let line = single_spaced(line.trim_start().trim_start_matches("- "));
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_string(),
    }
}
