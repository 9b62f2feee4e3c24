//! The settings of Obsidian, Dendron and Logseq.

use super::{Preset, Reader, edn, items_at, text_at};
use crate::flavor::{LinkPaths, NoteStyle};
use crate::paths;
use crate::syntax::{Node, pattern};

/// Obsidian's settings files, each with the keys whose values are paths in the vault.
pub(crate) const OBSIDIAN_FILES: [(&str, &[&str]); 6] = [
    (".obsidian/app.json", &["attachmentFolderPath", "newFileFolderPath", "userIgnoreFilters"]),
    (".obsidian/templates.json", &["folder"]),
    (".obsidian/daily-notes.json", &["folder", "template"]),
    (".obsidian/zk-prefixer.json", &["folder", "template"]),
    (".obsidian/bookmarks.json", &["path"]),
    (".obsidian/types.json", &[]),
];

pub(super) fn obsidian(reader: &mut Reader, preset: &mut Preset) {
    let [app, templates, daily, ..] = OBSIDIAN_FILES.map(|(name, _)| reader.data(name));
    let filters = items_at(&app, "userIgnoreFilters").iter().filter_map(Node::text);
    preset.unsearched.extend(filters.filter(|it| !it.is_empty()).map(String::from));
    let folder = text_at(&templates, "folder").map(|it| paths::join("", it.trim()));
    preset.unchecked.extend(folder.filter(|it| !it.is_empty()));
    obsidian_style([&app, &templates, &daily], &mut preset.style);
}

fn obsidian_style([app, templates, daily]: [&Node; 3], style: &mut NoteStyle) {
    let text =
        |root, key| text_at(root, key).map(str::trim).filter(|it| !it.is_empty()).map(String::from);
    let path =
        |root, key| text(root, key).map(|it| paths::join("", &it)).filter(|it| !it.is_empty());
    if text_at(app, "newFileLocation") == Some("folder") {
        style.new_folder = path(app, "newFileFolderPath");
    }
    style.markdown_links = text_at(app, "useMarkdownLinks") == Some("true");
    style.link_paths = match text_at(app, "newLinkFormat") {
        Some("relative") => LinkPaths::Relative,
        Some("absolute") => LinkPaths::Absolute,
        _ => LinkPaths::Shortest,
    };
    style.templates = path(templates, "folder");
    (style.date_format, style.time_format) =
        (text(templates, "dateFormat"), text(templates, "timeFormat"));
    if let Some(notes) = &mut style.daily {
        notes.folder = path(daily, "folder").or(style.new_folder.clone()).unwrap_or_default();
        notes.format = text(daily, "format").unwrap_or(notes.format.clone());
        notes.template = path(daily, "template");
    }
}

pub(super) fn dendron(reader: &mut Reader, preset: &mut Preset) {
    let root = reader.data(reader.marker);
    let mut around = Vec::new();
    for vault in items_at(&root, "workspace.vaults").iter().chain(items_at(&root, "vaults")) {
        let Some(path) = text_at(vault, "fsPath") else { continue };
        // A vault of another workspace, or from a remote, need not be on this machine.
        if ["workspace", "remote", "seed"].iter().all(|key| vault.get(key).is_none()) {
            reader.source(vault, "fsPath");
        }
        let name = text_at(vault, "name").unwrap_or(paths::file_name(path));
        let mut folder = paths::join(text_at(vault, "workspace").unwrap_or_default(), path);
        if text_at(vault, "selfContained") == Some("true") {
            around.push(folder.clone());
            folder = paths::join(&folder, "notes");
        }
        preset.links.roots.insert(folder.clone(), "/".into());
        preset.sources.push(folder.clone());
        preset.vaults.push((name.into(), folder));
    }
    // What lies beside a vault's `notes` is no page, but its links are written in the same way.
    preset.sources.extend(around);
}

pub(super) fn logseq(reader: &mut Reader, preset: &mut Preset) {
    // The file that Logseq writes holds every key as an example, in a comment.
    let comment = pattern(r#"("(?:[^"\\]|\\.)*")|;.*"#);
    let text = reader.text(reader.marker);
    if let Some(problem) = edn::fault(&text) {
        reader.fault(reader.marker, text.clone(), problem);
    }
    let text = comment.replace_all(&text, "$1");
    let after = |key: &str, value: &str| {
        let found = pattern(&format!(r"{key}\s+{value}")).captures(&text)?;
        Some(found[1].to_owned())
    };
    let string = |key: &str| after(key, r#""([^"]+)""#);
    let links = &mut preset.links;
    links.journal_title = string(":journal/page-title-format").or(links.journal_title.take());
    links.journal_file = string(":journal/file-name-format").or(links.journal_file.take());
    preset.style.new_folder = string(":pages-directory").or(preset.style.new_folder.take());
    if let (Some(daily), Some(format)) = (&mut preset.style.daily, &links.journal_file) {
        daily.folder = string(":journals-directory").unwrap_or(daily.folder.clone());
        // The letters that Moment.js has for those of date-fns.
        daily.format = format.replace('y', "Y").replace('d', "D").replace('E', "d");
    }
    let hidden = after(":hidden", r"\[([^\]]*)\]").unwrap_or_default();
    preset.skipped.extend(hidden.split('"').skip(1).step_by(2).map(String::from));
    preset.skipped.push("logseq".into());
}
