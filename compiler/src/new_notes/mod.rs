//! The place and the first text of a new note, as the vault that it is in would have them.
//! The tools, `wikic new` and the editor all start a note here.

mod cursor;
mod daily;
mod templates;

pub(crate) use cursor::left_open;
pub use cursor::ready_for_typing;
pub use daily::{DailyNote, TODAY, daily_note};
pub(crate) use templates::is_template;
pub use templates::{filled_template, template_named, templates, text_from_template};

use crate::config::Mem;
use crate::edit::set_field;
use crate::flavor::{NoteStyle, Site, TitlePlace};
use crate::schema::{EntityType, Traits, skeleton, untitled_skeleton};
use crate::syntax::{heading_source, parse};
use crate::text::{line_ending, one_line};
use crate::{Snapshot, paths};

/// The style of a note with these traits in a folder. What wikic's own features keep has wikic's.
pub fn style_in<'a>(mem: &'a Mem, folder: &str, traits: &Traits) -> &'a NoteStyle {
    if traits.quoted || traits.raw || traits.one_per_scope {
        return NoteStyle::plain();
    }
    &site_in(mem, folder).style
}

/// The workspace path of the folder in which the vault at the top of a mem puts new notes.
pub fn usual_folder(mem: &Mem) -> Option<String> {
    let site = site_in(mem, &mem.path);
    let folder = site.path_at(&site.folder, site.style.new_folder.as_deref()?);
    let is_inside =
        paths::strip_folder(&folder, &mem.path).is_some() && !paths::leaves_workspace(&folder);
    is_inside.then_some(folder)
}

/// What a person starts from, with the required parts of its type.
pub fn starting_text(
    mem: &Mem,
    entity_type: Option<&EntityType>,
    path: &str,
    title: &str,
) -> String {
    let traits = entity_type.map_or(&Traits::NONE, |it| &it.traits);
    let style = style_in(mem, paths::folder_of(path), traits);
    match style.title_place(stem_of(path), &one_line(title)) {
        TitlePlace::Heading => skeleton(entity_type, title),
        _ => titled(style, path, title, untitled_skeleton(entity_type)),
    }
}

/// `text` with the title where the style has it, unless it is there already.
pub fn titled(style: &NoteStyle, path: &str, title: &str, text: String) -> String {
    let (title, stem) = (one_line(title), stem_of(path));
    let with =
        |text: String, key: &str, value: &str| set_field(&text, key, &value.into()).unwrap_or(text);
    let text = if style.needs_id { with(text, "id", stem) } else { text };
    let document = parse(&text);
    match (style.title_place(stem, &title), document.title()) {
        (TitlePlace::Heading, None) if document.field("title").is_none() => {
            let ((head, body), ending) = (text.split_at(document.body_start()), line_ending(&text));
            let lead = if head.is_empty() { "" } else { ending };
            let gap = if body.is_empty() || body.starts_with(['\n', '\r']) { "" } else { ending };
            format!("{head}{lead}# {}{ending}{gap}{body}", heading_source(&title))
        }
        (TitlePlace::Heading, Some(own)) if own == title => text,
        (TitlePlace::FileName, _) if document.field("title").is_none() => text,
        _ => with(text, "title", &title),
    }
}

fn style_at<'a>(snapshot: &'a Snapshot, path: &str) -> &'a NoteStyle {
    snapshot.config().site_of(path).map_or(NoteStyle::plain(), |it| &it.style)
}

fn site_in<'a>(mem: &'a Mem, folder: &str) -> &'a Site {
    mem.site_of(&paths::join(folder, "-.md"))
}

fn stem_of(path: &str) -> &str {
    paths::without_note_extension(paths::file_name(path))
}

/// The sites that hold notes of a mem.
fn sites_of(mem: &Mem) -> impl Iterator<Item = &Site> {
    let inner =
        mem.sites().iter().filter(|it| paths::strip_folder(&it.folder, &mem.path).is_some());
    [site_in(mem, &mem.path)].into_iter().chain(inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_person_starts_with_the_title_where_the_tool_has_it() {
        for (flavor, path, expected) in [
            ("plain", "a-b.md", "# A b\n"),
            ("obsidian", "A b.md", ""),
            ("obsidian", "A b 2.md", "# A b\n"),
            ("dendron", "a-b.md", "---\nid: a-b\ntitle: A b\n---\n"),
        ] {
            let settings =
                Fixture::parse(&format!("//- wikic.toml\nflavor = '{flavor}'")).settings().unwrap();
            assert_eq!(starting_text(&settings.config.mems()[0], None, path, "A b"), expected);
        }
    }
}
