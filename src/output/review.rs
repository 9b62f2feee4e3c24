//! Changes and decisions, for people.

use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use wikic_engine::refusal::Refusal;
use wikic_review::{Detail, FileDiff, Item, LineKind, Matches, Outcome, Presence, Selection};

use super::{counted, printable, printable_line, write_lines};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn write_list(out: &mut dyn Write, items: &[Item], is_inbox: bool) -> io::Result<()> {
    let mut previous: Option<&Item> = None;
    for item in items {
        let is_new_group = previous.is_none_or(|it| it.group != item.group);
        if is_inbox && is_new_group {
            writeln!(out, "{BOLD}{}{BOLD:#}", item.group.heading())?;
        }
        let is_same_batch = |it: &Item| it.scope == item.scope && it.session == item.session;
        if is_inbox && (is_new_group || !previous.is_some_and(is_same_batch)) {
            let [scope, by, session] =
                [item.scope.as_str(), &item.by, &item.session].map(|it| printable(it));
            writeln!(out, "  {scope} {DIM}· {by} · session {session}{DIM:#}")?;
        }
        let lead = if is_inbox { "    ".into() } else { format!("{:12}", item.status.name()) };
        write!(out, "{lead}{}  {}", printable(&item.change_id), printable(&item.summary))?;
        remarks(item)
            .iter()
            .try_for_each(|it| write!(out, "  {BOLD}[{}]{BOLD:#}", printable(it)))?;
        writeln!(out)?;
        previous = Some(item);
    }
    let waiting = items.iter().filter(|item| item.is_pending() && item.may_decide).count();
    writeln!(out, "{} waiting", counted(waiting, "change"))
}

pub fn write_matches(out: &mut dyn Write, matches: &Matches) -> io::Result<()> {
    if matches.applied_at_once > 0 {
        writeln!(out, "{} applied at once", counted(matches.applied_at_once, "change"))?;
    }
    let Some(until) = &matches.until else { return Ok(()) };
    writeln!(out, "to decide on just these, give the same filter and --until {until}")
}

/// What a decision on all that a filter matches is going to do.
pub fn write_selection(out: &mut dyn Write, selection: &Selection) -> io::Result<()> {
    const MAX_NAMED: usize = 10;
    let Selection { action, items, left_out, arrived_since, .. } = selection;
    if !items.is_empty() {
        let [changes, notes] = [counted(items.len(), "change"), selection.reach()];
        writeln!(
            out,
            "{BOLD}{} {changes}{BOLD:#} in {notes}: {}",
            action.verb(),
            selection.breakdown()
        )?;
    }
    for (scope, items) in selection.by_scope() {
        let remark =
            if selection.scopes_outside.contains(scope) { " (outside the filter)" } else { "" };
        writeln!(out, "{:>6}  {}{remark}", items.len(), printable(scope))?;
    }
    for group in left_out.chunk_by(|a, b| a.1 == b.1) {
        writeln!(out, "left out, since {}: {}", group[0].1.cause(), group.len())?;
        for (item, _) in group.iter().take(MAX_NAMED) {
            writeln!(out, "    {}  {}", item.change_id, printable(&item.summary))?;
        }
    }
    if *arrived_since > 0 {
        writeln!(out, "left alone: {} that arrived since", counted(*arrived_since, "change"))?;
    }
    Ok(())
}

/// What a person should know before they decide on a change.
fn remarks(item: &Item) -> Vec<String> {
    let mut remarks = Vec::from_iter(item.risks.iter().map(|risk| format!("risk: {risk}")));
    match &item.presence {
        Presence::Whole => {}
        Presence::Partial => remarks.push("a part of it is no longer there".into()),
        Presence::Replaced { by } => remarks.push(format!("replaced by {by}")),
        Presence::Gone => remarks.push("no longer there".into()),
    }
    remarks.extend(item.superseded_by.iter().map(|id| format!("superseded by {id}")));
    if item.is_pending() && !item.may_decide {
        remarks.push("not yours to decide".into());
    }
    remarks
}

pub fn write_detail(out: &mut dyn Write, detail: &Detail) -> io::Result<()> {
    let item = &detail.item;
    writeln!(out, "{BOLD}{}{BOLD:#}", printable(&item.summary))?;
    let mut status = item.status.name().to_owned();
    if item.is_pending() && !item.reasons.is_empty() {
        status += &format!(": {}", item.causes().join("; "));
    }
    let at = item.at.strftime("%Y-%m-%d %H:%M UTC");
    let by = format!("{}, {at}, session {}", item.by, item.session);
    let mut facts = vec![("change", item.target()), ("status", status), ("by", by)];
    facts.extend(remarks(item).into_iter().map(|remark| ("mind", remark)));
    facts.extend(item.reason.clone().map(|reason| ("why", reason)));
    facts.extend(
        item.decision.iter().map(|it| {
            ("decided", format!("{} {}", it.by, it.reason.as_deref().unwrap_or_default()))
        }),
    );
    facts.extend(item.notes.iter().map(|note| ("note", format!("{}: {}", note.by, note.text))));
    for key in ["quote", "source"] {
        facts
            .extend(detail.data.get(key).and_then(|it| it.as_str()).map(|text| (key, text.into())));
    }
    for entity in &detail.entities {
        facts.extend(entity.previous_path.iter().map(|path| ("was", path.join(" › "))));
        facts.push(("entity", entity.path.join(" › ")));
    }
    for (name, text) in facts {
        writeln!(out, "{DIM}{name:>8}{DIM:#} {}", printable(text.trim_end()))?;
    }
    detail.files.iter().try_for_each(|file| write_diff(out, "", file))?;
    detail.as_proposed.iter().try_for_each(|file| write_diff(out, "as it was proposed: ", file))?;
    detail.edits_since.iter().try_for_each(|file| write_diff(out, "edited again since: ", file))
}

pub fn write_outcome(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let receipt = &outcome.receipt;
    write_lines(out, receipt.diff.as_deref().unwrap_or_default())?;
    write_warnings(out, outcome)?;
    let record = receipt.change_id.as_ref().map(|id| format!(" {DIM}(recorded as {id}){DIM:#}"));
    let lead = if receipt.dry_run { "would do" } else { "done" };
    writeln!(out, "{lead} · {}{}", printable(&outcome.summary), record.unwrap_or_default())
}

pub fn write_warnings(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let mut warnings = outcome.receipt.warnings.iter();
    warnings.try_for_each(|it| writeln!(out, "warning: {}", printable(&it.to_string())))
}

/// What a refusal holds beyond its message: further faults, and the three versions of a collision.
pub fn write_refusal_details(out: &mut dyn Write, refusal: &Refusal) -> io::Result<()> {
    for other in refusal.refusals().iter().skip(1) {
        writeln!(out, "also: {}", printable(&other.message))?;
    }
    let Some(collision) = refusal.collision() else { return Ok(()) };
    for (name, text) in collision.versions() {
        let (path, line) = (printable(&collision.path), collision.line);
        writeln!(out, "{BOLD}{name}{BOLD:#} {DIM}({path}, from line {line}){DIM:#}")?;
        text.lines().try_for_each(|line| write_lines(out, &format!("  | {line}")))?;
    }
    Ok(())
}

fn write_diff(out: &mut dyn Write, lead: &str, file: &FileDiff) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{lead}{}{BOLD:#}", printable(&file.heading()))?;
    if let Some(cause) = file.unavailable {
        writeln!(out, "no text can be shown: {}", printable(cause))?;
    }
    for line in &file.lines {
        let style = match line.kind {
            LineKind::Removed => AnsiColor::Red.on_default(),
            LineKind::Added => AnsiColor::Green.on_default(),
            LineKind::Kept | LineKind::Gap => Style::new(),
        };
        let text = printable_line(&line.text);
        writeln!(out, "{style}{}{text}{style:#}", line.kind.sign())?;
    }
    Ok(())
}
