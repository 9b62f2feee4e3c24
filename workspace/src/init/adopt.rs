//! What the settings of Obsidian and Memstead say about a folder.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikic_compiler::paths;
use wikic_compiler::text::excerpt;

use super::mems::{PlannedMem, folder_name, mem_name, pinned};
use crate::disk::below;
use crate::workspace::read_text;

const MOUNTS: &str = ".memstead/state/mounts.json";
const MEM_CONFIG: &str = ".memstead/config.json";

#[derive(Default)]
pub(super) struct Adopted {
    pub mems: Vec<PlannedMem>,
    pub unchecked: Vec<String>,
    /// The users of both tools link to notes that they have not written yet.
    pub has_stubs: bool,
}

pub(super) fn adopt(folder: &Path, notes: &mut Vec<String>) -> Adopted {
    let mut adopted = Adopted::default();
    if folder.join(".obsidian").is_dir() {
        notes.push("adopted an Obsidian vault".to_owned());
        adopted.unchecked = obsidian_templates(folder, notes);
        adopted.has_stubs = true;
    }
    if folder.join(".memstead").is_dir() {
        notes.push("adopted a Memstead workspace".to_owned());
        adopted.mems = memstead_mems(folder, notes);
        adopted.has_stubs = true;
    }
    adopted
}

/// Patterns for the template folders of Obsidian and of Templater, and the daily note's template.
fn obsidian_templates(folder: &Path, notes: &mut Vec<String>) -> Vec<String> {
    const SETTINGS: [(&str, &str, &str); 3] = [
        (".obsidian/templates.json", "folder", "/**"),
        (".obsidian/plugins/templater-obsidian/data.json", "templates_folder", "/**"),
        (".obsidian/daily-notes.json", "template", ".md"),
    ];
    let mut covered: Vec<String> = Vec::new();
    let mut patterns = Vec::new();
    for (file, key, ending) in SETTINGS {
        let settings: Option<serde_json::Value> = read_json(folder, file, notes);
        let Some(path) = settings.as_ref().and_then(|it| it[key].as_str()) else { continue };
        let path = paths::join("", paths::without_note_extension(path.trim()));
        if path.is_empty() || covered.iter().any(|it| paths::strip_folder(&path, it).is_some()) {
            continue;
        }
        // A pattern with no `/` would match in every folder.
        let anchor = if path.contains('/') || ending.contains('/') { "" } else { "/" };
        patterns.push(format!("{anchor}{}{ending}", globset::escape(&path)));
        covered.push(path);
    }
    patterns
}

#[derive(Deserialize)]
struct Mounts {
    mounts: Vec<Mount>,
}

#[derive(Deserialize)]
struct Mount {
    mem: String,
    #[serde(default)]
    schema: serde_json::Value,
    storage: Storage,
    #[serde(default)]
    cross_linkable: bool,
}

#[derive(Deserialize)]
struct Storage {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MemConfig {
    name: Option<String>,
    version: Option<String>,
    schema: serde_json::Value,
}

fn memstead_mems(folder: &Path, notes: &mut Vec<String>) -> Vec<PlannedMem> {
    let Some(Mounts { mounts }) = read_json(folder, MOUNTS, notes) else {
        // The folder of a single mem has only that mem's own settings.
        let config: MemConfig = read_json(folder, MEM_CONFIG, notes).unwrap_or_default();
        let name = mem_name(&config.name.unwrap_or_else(|| folder_name(folder)));
        let schemas = schemas_of_pin(folder, &name, &config.schema, notes);
        return vec![PlannedMem {
            name,
            schemas,
            version: config.version,
            ..PlannedMem::default()
        }];
    };
    mounts.into_iter().filter_map(|mount| mounted_mem(folder, mount, notes)).collect()
}

fn mounted_mem(folder: &Path, mount: Mount, notes: &mut Vec<String>) -> Option<PlannedMem> {
    let (shown, Storage { kind, path }) = (excerpt(&mount.mem), &mount.storage);
    if kind != "folder" {
        notes.push(format!(
            "left out the mem `{shown}`: it is stored as `{}`, not as a folder",
            excerpt(kind)
        ));
        return None;
    }
    let inside = Path::new(path).strip_prefix(folder).unwrap_or(Path::new(path));
    let relative = paths::join("", &inside.to_string_lossy().replace('\\', "/"));
    if inside.has_root() || paths::leaves_workspace(&relative) || !below(folder, &relative).is_dir()
    {
        notes.push(format!(
            "left out the mem `{shown}`: `{}` is not a folder in this one",
            excerpt(path)
        ));
        return None;
    }
    let name = mem_name(&mount.mem);
    if name != mount.mem {
        notes.push(format!("named the mem `{shown}` `{name}`, since ids and links use the name"));
    }
    let config: MemConfig =
        read_json(folder, &paths::join(&relative, MEM_CONFIG), notes).unwrap_or_default();
    let pin = if config.schema.is_null() { &mount.schema } else { &config.schema };
    Some(PlannedMem {
        schemas: schemas_of_pin(folder, &name, pin, notes),
        name,
        path: relative,
        version: config.version,
        is_linkable: mount.cross_linkable,
    })
}

fn schemas_of_pin(
    folder: &Path,
    mem: &str,
    pin: &serde_json::Value,
    notes: &mut Vec<String>,
) -> Vec<String> {
    // Our other built-in schemas may share a name with one of Memstead's, but not its structure.
    let known = pin.as_str().filter(|pin| pin.split('@').next() == Some("default"));
    if let Some(reference) = known.and_then(|pin| pinned(folder, pin).ok()) {
        return vec![reference];
    }
    let fault = match pin.as_str() {
        Some(pin) => format!("cannot read the schema pin `{}` of", excerpt(pin)),
        None => "found no schema pin for".to_owned(),
    };
    notes.push(format!(
        "{fault} the mem `{mem}`, so no schema was adopted; `wikic schema infer` drafts one"
    ));
    Vec::new()
}

/// `None` if the file is absent, and with a note if it is there but cannot be understood.
fn read_json<T: DeserializeOwned>(folder: &Path, path: &str, notes: &mut Vec<String>) -> Option<T> {
    below(folder, path).symlink_metadata().ok()?;
    let parsed = read_text(folder, path)
        .and_then(|it| serde_json::from_str(&it).map_err(|it| it.to_string()));
    parsed.map_err(|cause| notes.push(format!("cannot read `{path}`: {cause}"))).ok()
}
