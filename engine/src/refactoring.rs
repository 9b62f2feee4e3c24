//! The compiler's refactoring as a plan of writes, within what the caller may read.

use rustc_hash::FxHashSet;
use wikic_compiler::edit::{Reserved, reserved_changes};
use wikic_compiler::flavor::Flavor;
use wikic_compiler::query::{Question, Value};
use wikic_compiler::refactor::{self, NameKind, OldName, Reach, RefactorError, Refactoring};
use wikic_compiler::text::excerpt;
use wikic_compiler::{Content, FileId};
use wikic_workspace::Leftover;
use wikic_workspace::changes::{ADOPTED_LINKS, WHOLE_RENAMES};
use wikic_workspace::disk::read_bytes;

use crate::plan::{Plan, mentions_warning, rename_refusal};
use crate::refusal::{Code, Fault, Refusal, invalid_arguments};
use crate::view::{Entity, View};
use crate::warning::Warning;
use crate::{approval, query};

/// The workspace paths of what a refactoring changes, apart from the links that follow a heading.
pub struct Refactored {
    pub notes: Vec<String>,
    /// Bases and settings files.
    pub other_files: Vec<String>,
}

/// It leaves the schemas alone, and is refused where it would change what only people may.
pub fn plan_for_tool(
    view: &View<'_>,
    plan: &mut Plan,
    what: &Refactoring,
    filter: Option<&str>,
) -> Result<Refactored, Refusal> {
    plan_refactoring(view, plan, what, filter, false)
}

pub(crate) fn plan_refactoring(
    view: &View<'_>,
    plan: &mut Plan,
    what: &Refactoring,
    filter: Option<&str>,
    is_persons: bool,
) -> Result<Refactored, Refusal> {
    let snapshot = &view.snapshot;
    let reach = Reach {
        known: snapshot.documents().filter(|it| view.may_know_of(*it)).collect(),
        selected: filter.map(|it| selection(view, plan, what, it)).transpose()?,
        // A base also shows the notes that this caller can neither see nor change.
        changes_bases: !view.is_bound_by_grants(),
        changes_settings: is_persons,
    };
    let planned = refactor::plan(snapshot, what, &reach).map_err(|error| match error {
        RefactorError::Argument(argument, problem) => {
            invalid_arguments([Fault::new(argument, problem)])
        }
        RefactorError::Unused(argument, message) => {
            Refusal { message, ..invalid_arguments([Fault::new(argument, "is in no note")]) }
        }
        RefactorError::Links(error) => rename_refusal(view, &error.obstacles),
        RefactorError::File(path, cause) => Refusal::new(
            Code::ValidationFailed,
            format!("cannot change `{}`: {cause}", excerpt(&path)),
        )
        .with_detail("path", &*path)
        .with_remedy("mend that file first, or leave it out with `where`"),
    })?;

    let mut done = Refactored { notes: Vec::new(), other_files: Vec::new() };
    for (file, text) in
        planned.files.into_iter().filter(|(file, text)| snapshot.text(*file) != text)
    {
        let path = snapshot.path(file);
        let Some(entity) = view.entity(file) else {
            plan.change(path, snapshot.content(file), Some(path), Some(text));
            done.other_files.push(path.to_string());
            continue;
        };
        if !is_persons {
            require_fit_for_tool(view, &entity, &text, what)?;
        }
        plan.edit(&entity, text);
        done.notes.push(path.to_string());
    }
    for (file, text) in planned.referrers {
        let path = snapshot.path(file);
        plan.change(path, snapshot.content(file), Some(path), Some(text));
        plan.mark_referrer(path);
    }
    for (path, old, new) in planned.settings {
        let before = view.workspace.content_to_rewrite(&path);
        if before.text() != Some(&old) {
            return Err(Refusal::new(Code::RateLimited, format!("`{path}` is being edited")));
        }
        plan.change(&path, &before, Some(&path), Some(new));
        done.other_files.push(path.to_string());
    }
    let left_help =
        "they follow when a person runs `wikic refactor` and no note keeps the old name";
    let unread_help = "`check` names the cause; mend it and run this again";
    for (rule, files, what, help) in [
        ("still-mentioned", planned.left, "the old name still stands in", left_help),
        (
            "unread-notes",
            planned.unread,
            "nothing was changed in the unreadable parts of",
            unread_help,
        ),
    ] {
        let known =
            Vec::from_iter(files.iter().map(|it| &**it).filter(|it| view.may_know_of_path(it)));
        if !known.is_empty() {
            let message = format!("{what} `{}`", excerpt(&known.join("`, `")));
            plan.notices.push(Warning::Notice { rule, message, help });
        }
    }
    let in_scripts = planned.old_name.iter().flat_map(|it| mentions_in_scripts(view, it));
    let in_documents = planned.mentions.into_iter().map(|(path, line)| (path.to_string(), line));
    let help =
        "these are scripts, queries or cards, so they were not changed; edit those that mean it";
    plan.notices.extend(still_mentioned(in_documents.chain(in_scripts), help));
    plan.summary = what.summary();
    if matches!(what, Refactoring::Rename { kind: NameKind::Heading, .. }) {
        plan.review.data.insert(ADOPTED_LINKS.into(), serde_json::json!(planned.adopted));
    }
    if let Some(rename) = planned.whole_rename {
        plan.review.data.insert(WHOLE_RENAMES.into(), serde_json::json!([rename]));
    }
    Ok(done)
}

/// The warning that a rename gives too. Each place is a path and a line.
pub(crate) fn still_mentioned(
    places: impl Iterator<Item = (String, usize)>,
    help: &'static str,
) -> Option<Warning> {
    let mut leftovers =
        Vec::from_iter(places.map(|(path, line)| Leftover { path, line, text: String::new() }));
    leftovers.sort();
    mentions_warning(&leftovers, help)
}

/// In an Obsidian vault, Dataview and Templater run JavaScript files on the notes.
fn mentions_in_scripts(view: &View<'_>, old_name: &OldName) -> Vec<(String, usize)> {
    let (snapshot, mut found) = (&view.snapshot, Vec::new());
    for file in snapshot.files() {
        let path = snapshot.path(file);
        if path.ends_with(".js")
            && snapshot.site(file).flavor == Flavor::Obsidian
            && view.may_know_of(file)
            && let Ok(bytes) = read_bytes(&view.workspace.absolute(path))
        {
            let lines = old_name.lines_in(path, Content::from_bytes(&bytes).shown_text());
            found.extend(lines.into_iter().map(|line| (path.to_string(), line)));
        }
    }
    found
}

/// A person's refactoring changes the schemas too, so a name that is unknown afterwards has one
/// cause, however many rows have it.
pub(crate) fn with_cause(refusal: Refusal, what: &Refactoring) -> Refusal {
    let Refactoring::Rename { kind: NameKind::Relationship, new, .. } = what else {
        return refusal;
    };
    if refusal.code != Code::InvalidRelType {
        return refusal;
    }
    let message = format!(
        "no schema would declare `{}`: a built-in schema does not change, nor does one whose old name other notes keep",
        excerpt(new)
    );
    Refusal::new(refusal.code, message).with_remedy(
        "declare it in a schema of your own, or choose a name from `wikic schema show`",
    )
}

fn selection(
    view: &View<'_>,
    plan: &mut Plan,
    what: &Refactoring,
    filter: &str,
) -> Result<FxHashSet<FileId>, Refusal> {
    if filter.trim().is_empty() {
        return Err(invalid_arguments([Fault::new("where", "is empty")]));
    }
    let select = ["file.path".to_owned()];
    let question = Question { filter: Some(filter), select: &select, ..Question::default() };
    let table = query::run(view, &query::Request { question, ..query::Request::default() })?;
    for (warning, shown) in table.answer.warnings.iter().zip(&table.warnings) {
        let name = &warning.problem.source[warning.problem.fault.span];
        let is_new_field =
            matches!(what, Refactoring::Set { field, .. } if name.contains(field.as_str()));
        // `statsu != "done"` holds for every note.
        if warning.rows.is_none() && !is_new_field {
            let fault = Fault::new(
                "where",
                format!("is not used, since {}", warning.problem.fault.message),
            );
            return Err(invalid_arguments([fault]).with_remedy(&shown.help));
        }
        if let Some((count, _)) = &warning.rows {
            let message = format!("`where` could not be worked out for {count} of the notes");
            plan.notices.push(Warning::Notice {
                rule: "faulty-condition",
                message,
                help: "`query` shows the cause",
            });
        }
    }
    let files = table.answer.rows.iter().filter_map(|row| match row.first()? {
        Value::Text(path) => view.snapshot.file(path),
        _ => None,
    });
    Ok(files.collect())
}

fn require_fit_for_tool(
    view: &View<'_>,
    entity: &Entity<'_>,
    text: &str,
    what: &Refactoring,
) -> Result<(), Refusal> {
    let dialect = entity.mem().dialect_at(entity.path());
    let is_allowed = |change: &Reserved| match (change, what) {
        // No comment is added or moved, so each is about the line that it was about.
        (Reserved::CommentedLine, Refactoring::Rename { .. }) => true,
        // The tokens of a template are no YAML, before or after.
        (Reserved::Frontmatter, _) => {
            entity.document().frontmatter.as_ref().is_some_and(|it| it.is_partial)
        }
        // The pipeline holds the traits and the review mode of both types.
        (Reserved::Type, Refactoring::Rename { kind: NameKind::Type, .. }) => true,
        (Reserved::Row, Refactoring::Rename { kind: NameKind::Relationship, old, new }) => {
            let declared =
                [old, new].map(|it| entity.mem().schemas.relationship(entity.type_name(), it));
            !entity.traits().raw
                && declared.iter().flatten().all(|it| it.role.is_none() && it.is_authorable())
        }
        _ => false,
    };
    let changes = reserved_changes(entity.path(), dialect, [entity.text(), text]);
    let Some(change) = changes.iter().find(|it| !is_allowed(it)) else { return Ok(()) };
    let refusal =
        approval::person_required(view, entity, format!("in `{}` this {change}", entity.id()));
    Err(refusal.with_remedy("Ask a person to run `wikic refactor`."))
}
