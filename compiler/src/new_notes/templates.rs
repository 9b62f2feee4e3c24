//! Finding a vault's templates, and filling one in.

use std::sync::LazyLock;

use jiff::civil::Date as Day;
use jiff::tz::TimeZone;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{sites_of, stem_of, style_at, titled};
use crate::config::{Mem, private_owner};
use crate::edit::{self, EditError, Edited, Reserved, field_value, reserved_changes};
use crate::flavor::UrlStyle;
use crate::provenance::{CREATED, GENERATED, MODIFIED, OWN, VERIFIED, VISIBILITY};
use crate::query::Date;
use crate::syntax::{DeclaredVisibility, as_plain_text, parse, pattern};
use crate::text::{fold, one_line};
use crate::{FileId, Snapshot, paths};

/// Stands for the title while the frontmatter is read, since YAML may have to quote that.
const TITLE: &str = "TitleOfTheNewNote0";

/// The notes in the vault's folder of templates or, if its settings name none, in one called so.
pub fn templates(snapshot: &Snapshot, mem: &Mem) -> Vec<FileId> {
    let named = named_folders(mem);
    snapshot.entities().filter(|file| is_in_templates(&named, snapshot.path(*file))).collect()
}

/// On a published site, a folder that is only called `templates` holds pages about them.
pub(crate) fn is_template(snapshot: &Snapshot, file: FileId) -> bool {
    let named = named_folders(snapshot.mem(file));
    snapshot.is_entity(file)
        && (!named.is_empty() || snapshot.site(file).urls == UrlStyle::None)
        && is_in_templates(&named, snapshot.path(file))
}

fn named_folders(mem: &Mem) -> Vec<String> {
    sites_of(mem)
        .filter_map(|it| Some(it.path_at(&it.folder, it.style.templates.as_ref()?)))
        .collect()
}

fn is_in_templates(named: &[String], path: &str) -> bool {
    let mut folders = paths::folder_of(path).split('/').map(|it| it.trim_start_matches('_'));
    match named {
        _ if private_owner(path).is_some() => false,
        [] => folders.any(|it| it.eq_ignore_ascii_case("templates")),
        named => named.iter().any(|it| paths::strip_folder(path, it).is_some()),
    }
}

/// The first text of a person's note at `path`: the template filled in, and titled.
pub fn text_from_template(
    snapshot: &Snapshot,
    template: FileId,
    path: &str,
    title: &str,
    zone: &TimeZone,
) -> Edited {
    let text = filled_template(snapshot, template, &one_line(title), None, zone)?;
    Ok(titled(style_at(snapshot, path), path, title, text))
}

/// By its id, the end of its path, or its name without the word "template". `None` unless one fits.
pub fn template_named(snapshot: &Snapshot, among: &[FileId], name: &str) -> Option<FileId> {
    let name = name.trim().trim_start_matches("[[").trim_end_matches("]]");
    let wanted = fold(paths::without_note_extension(name));
    let end = format!("/{wanted}");
    let by_path = |file: &FileId| {
        fold(&format!("/{}", paths::without_note_extension(snapshot.path(*file)))).ends_with(&end)
    };
    let by_short_name = |file: &FileId| {
        fold(stem_of(snapshot.path(*file))).replace("template", "").trim_matches([' ', '-', '_'])
            == wanted
    };
    let only = |fits: &dyn Fn(&FileId) -> bool| {
        let mut found = among.iter().copied().filter(fits);
        found.next().filter(|_| found.next().is_none())
    };
    let by_id = snapshot.entity_with_id(name).filter(|it| among.contains(it));
    by_id.or_else(|| only(&by_path)).or_else(|| only(&by_short_name))
}

/// With `{{title}}`, `{{date}}` and `{{time}}` filled in, and Templater's words for them. The dates
/// are of `day`, or else of today. Nothing else in it is run. Its own stamps stay behind.
pub fn filled_template(
    snapshot: &Snapshot,
    template: FileId,
    title: &str,
    day: Option<Day>,
    zone: &TimeZone,
) -> Edited {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        let templater = r#"<%\s*tp\.(?:file\.(title)|(?:(date)\.now|file\.creation_(date))\((?:["']([^"']*)["'])?\))\s*%>"#;
        pattern(&format!(r"(?i)\{{\{{\s*(title|date|time)\s*(?::([^}}]*))?\}}\}}|{templater}"))
    });
    let source =
        snapshot.content(template).text().ok_or(EditError::Escapes("cannot be read as text"))?;
    let style = &snapshot.site(template).style;
    let now = Date::of_instant(snapshot.now(), zone);
    let now = day.map_or(now, |day| Date::on_clock(day.to_datetime(now.wall.time()), true, zone));
    let text = PLACEHOLDER.replace_all(source, |found: &Captures| {
        let group = |indexes: &[usize]| {
            indexes.iter().find_map(|it| found.get(*it)).map(|it| it.as_str().trim())
        };
        let usual = match &*fold(group(&[1, 3, 4, 5]).unwrap_or_default()) {
            "title" => return TITLE.to_owned(),
            "date" => style.date_format.as_deref().unwrap_or("YYYY-MM-DD"),
            _ => style.time_format.as_deref().unwrap_or("HH:mm"),
        };
        now.format(group(&[2, 6]).unwrap_or(usual), zone)
    });

    let document = parse(&text);
    let (head, body) = text.split_at(document.body_start());
    let mut filled = [head, &body.replace(TITLE, &as_plain_text(title))].concat();
    for entry in document.entries().iter().filter(|it| text[it.value.span].contains(TITLE)) {
        filled =
            edit::set_field(&filled, &entry.key, &with_title(field_value(&entry.value), title))?;
    }
    // A placeholder could spell what the template's own text was not allowed to.
    let changes = reserved_changes(
        snapshot.path(template),
        snapshot.site(template).dialect,
        [source, &filled],
    );
    if changes.iter().any(|it| matches!(it, Reserved::Comment | Reserved::Row)) {
        return Err(EditError::Escapes(
            "a placeholder would make a `wikic` comment or a relationship",
        ));
    }
    without_stamps(filled)
}

/// A stated visibility stays.
fn without_stamps(mut text: String) -> Edited {
    let document = parse(&text);
    let dates: &[&str] =
        if document.provenance().is_generated() { &[CREATED, MODIFIED] } else { &[] };
    for key in
        [GENERATED, VERIFIED, OWN].iter().chain(dates).filter(|it| document.field(it).is_some())
    {
        text = edit::unset_field(&text, key)?;
    }
    match document.visibility {
        DeclaredVisibility::Absent => Ok(text),
        DeclaredVisibility::Stated(it) => {
            edit::set_field(&text, OWN, &json!({VISIBILITY: it.name()}))
        }
        DeclaredVisibility::Unclear(_) => Err(EditError::Escapes("its visibility is unclear")),
    }
}

/// The nesting limit of frontmatter bounds the recursion.
fn with_title(value: Value, title: &str) -> Value {
    match value {
        Value::String(text) => text.replace(TITLE, title).into(),
        Value::Array(items) => items.into_iter().map(|it| with_title(it, title)).collect(),
        Value::Object(entries) => {
            entries.into_iter().map(|(key, it)| (key, with_title(it, title))).collect()
        }
        other => other,
    }
}
