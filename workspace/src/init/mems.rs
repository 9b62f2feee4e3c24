//! The mems of a new `wikic.toml`, and its text.

use std::path::Path;

use wikic_compiler::config::Config;
use wikic_compiler::schema::{Origin, load_schemas};
use wikic_compiler::text::{excerpt, slug};

use super::files::InitError;
use crate::workspace;

#[derive(Default)]
pub(super) struct PlannedMem {
    pub name: String,
    pub path: String,
    pub schemas: Vec<String>,
    pub version: Option<String>,
    pub is_linkable: bool,
}

pub(super) fn render(mems: &[PlannedMem], unchecked: &[String], has_stubs: bool) -> String {
    let mut text = String::from("format = 1\n");
    if !unchecked.is_empty() {
        text += "\n# Templates can be linked to, but are never reported.\n";
        text += &format!("unchecked = {}\n", list(unchecked.iter().map(String::as_str).collect()));
    }
    for mem in mems {
        let others = mems.iter().filter(|other| other.is_linkable && other.name != mem.name);
        let links_to = others.map(|it| it.name.as_str()).collect();
        text += &render_mem(mem, (mems.len() > 1).then_some(links_to));
    }
    if has_stubs {
        text +=
            "\n[rules]\n# A link to a note that is yet to be written does not fail the check.\n";
        text += "unresolved-link = \"warn\"\n";
    }
    text
}

pub(super) fn render_mem(mem: &PlannedMem, links_to: Option<Vec<&str>>) -> String {
    let is_bare = !mem.name.is_empty()
        && mem.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let key = if is_bare { mem.name.clone() } else { quoted(&mem.name) };
    let path = if mem.path.is_empty() { "." } else { &mem.path };
    let mut text = format!("\n[mems.{key}]\npath = {}\n", quoted(path));
    text += &format!("schemas = {}\n", list(mem.schemas.iter().map(String::as_str).collect()));
    text += &format!("version = {}\n", quoted(mem.version.as_deref().unwrap_or("0.1.0")));
    text.extend(links_to.map(|names| format!("links_to = {}\n", list(names))));
    text
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list(items: Vec<&str>) -> String {
    toml::Value::from(items).to_string()
}

/// A reference that loads, with the version spelled out if it is built in.
pub(super) fn pinned(folder: &Path, reference: &str) -> Result<String, InitError> {
    let (set, faults) = load_schemas(&[reference], &mut |path| workspace::read_text(folder, path));
    match (faults.into_iter().next(), set.schemas()) {
        (Some(fault), _) => {
            let message = format!("cannot use `{}`: {}", excerpt(reference), fault.message);
            Err(InitError::new(message, fault.help))
        }
        (None, [schema]) if schema.origin() == Origin::Builtin => Ok(schema.reference.to_string()),
        (None, _) => Ok(reference.trim().replace('\\', "/")),
    }
}

pub(super) fn folder_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The name as it is if a mem may have it, and otherwise its slug.
pub(super) fn mem_name(wanted: &str) -> String {
    let alone = [PlannedMem { name: wanted.to_owned(), ..PlannedMem::default() }];
    if Config::parse(&render(&alone, &[], false), "").is_ok() {
        return wanted.to_owned();
    }
    Some(slug(wanted)).filter(|it| !it.is_empty()).map_or_else(|| "notes".to_owned(), String::from)
}
