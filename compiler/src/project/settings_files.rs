//! Finding the paths and links in the files that settings come from.

use std::sync::Arc;

use crate::config::{CONFIG_FILE, Config, MemId, PathKind, PathSetting};
use crate::flavor::{Flavor, OBSIDIAN_FILES, Site};
use crate::paths;
use crate::schema::{Origin, SchemaSet, is_path};
use crate::syntax::{Entry, Link, Node, Value, links_in_yaml, parse_json, parse_yaml};
use crate::text::line_number;

/// `wikic.toml`, a schema, or one of Obsidian's settings files.
#[derive(Clone, Debug)]
pub struct SettingsFile {
    pub path: Arc<str>,
    pub text: Arc<str>,
    pub paths: Vec<PathSetting>,
    /// A schema's link values, and a mem that they are links in.
    pub(crate) links: Option<(MemId, Vec<Link>)>,
}

impl SettingsFile {
    /// The type that Obsidian gives each property, if this is the file that has them.
    pub fn property_types(&self) -> Vec<Entry> {
        if !self.path.ends_with(".obsidian/types.json") {
            return Vec::new();
        }
        let root = parse_json(&self.text).ok().flatten();
        match root.as_ref().and_then(|it| it.get("types")).map(|it| &it.value) {
            Some(Value::Map(entries)) => entries.to_vec(),
            _ => Vec::new(),
        }
    }

    /// The lines, from 1, that name the note at this workspace path.
    pub fn lines_naming(&self, path: &str) -> Vec<usize> {
        let names_it = |setting: &&PathSetting| match &setting.kind {
            PathKind::Path { from } => {
                paths::without_note_extension(&paths::join(from, &setting.value))
                    == paths::without_note_extension(path)
            }
            _ => false,
        };
        let settings = self.paths.iter().filter(names_it);
        settings.map(|it| line_number(&self.text, it.span.start())).collect()
    }
}

pub(super) fn all(
    config: &Config,
    config_text: &str,
    schemas: &[Arc<SchemaSet>],
    sites: &[Site],
    read: &mut dyn FnMut(&str) -> Result<String, String>,
) -> Vec<SettingsFile> {
    let mut paths = config.path_settings.clone();
    paths.retain(|it| it.key != "schemas" || is_path(&it.value));
    paths.sort_by_key(|it| it.span);
    let mut files = vec![SettingsFile {
        path: CONFIG_FILE.into(),
        text: config_text.into(),
        paths,
        links: None,
    }];
    for file in
        schemas.iter().flat_map(|set| set.files()).filter(|it| it.origin == Origin::Workspace)
    {
        if files.iter().all(|known| *known.path != *file.path) {
            let users =
                config.mems().iter().filter(|mem| schemas[mem.id.index()].files().contains(file));
            files.extend(schema(&file.path, &file.text, users.map(|mem| mem.id).collect()));
        }
    }
    let vaults = sites
        .iter()
        .filter(|it| it.flavor == Flavor::Obsidian && !paths::leaves_workspace(&it.folder));
    for vault in vaults {
        for (name, keys) in OBSIDIAN_FILES {
            let path = paths::join(&vault.folder, name);
            files.extend(
                read(&path).ok().and_then(|text| obsidian(&path, &text, keys, &vault.folder)),
            );
        }
    }
    files
}

fn schema(path: &str, text: &str, mems: Vec<MemId>) -> Option<SettingsFile> {
    let root = parse_yaml(text).ok()??;
    let from = paths::folder_of(path).to_owned();
    let mut paths =
        Vec::from_iter(settings("extends", PathKind::Path { from }, root.get("extends")));
    paths.retain(|it| is_path(&it.value));
    if let Some(Value::Map(types)) = root.get("types").map(|it| &it.value) {
        for entry in types {
            paths.extend(settings(
                "paths",
                PathKind::TypePattern(mems.clone()),
                entry.value.get("paths"),
            ));
        }
    }
    // Values that an alias repeats are mended at its anchor.
    paths.retain(|it| !text[it.span].starts_with('*'));
    let links = Some((*mems.first()?, links_in_yaml(text, &root)));
    Some(SettingsFile { path: path.into(), text: text.into(), paths, links })
}

fn obsidian(path: &str, text: &str, keys: &[&'static str], vault: &str) -> Option<SettingsFile> {
    let root = parse_json(text).ok()??;
    let (mut paths, mut pending) = (Vec::new(), vec![&root]);
    while let Some(node) = pending.pop() {
        for key in keys {
            paths.extend(settings(key, PathKind::Path { from: vault.into() }, node.get(key)));
        }
        // Bookmarks stand in groups.
        pending.extend(node.get("items").map_or(&[][..], Node::items));
    }
    // `./` is the folder of whichever note is open.
    paths.retain(|it| !it.value.starts_with("./"));
    paths.sort_by_key(|it| it.span);
    Some(SettingsFile { path: path.into(), text: text.into(), paths, links: None })
}

fn settings<'a>(
    key: &'static str,
    kind: PathKind,
    node: Option<&'a Node>,
) -> impl Iterator<Item = PathSetting> + 'a {
    node.map_or(&[][..], Node::items).iter().filter_map(move |item| {
        Some(PathSetting {
            key,
            kind: kind.clone(),
            value: item.text()?.trim().into(),
            span: item.span,
        })
    })
}
