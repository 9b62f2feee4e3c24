//! Starting a workspace, and starting a note in it. Neither overwrites anything.

mod adopt;
mod agents;
mod note;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

pub use agents::Agent;
pub use note::{NewNote, mem_named, new_note, note_path};
use wikic_compiler::config::{CONFIG_FILE, Config};
use wikic_compiler::schema::{Origin, load_schemas};
use wikic_compiler::text::{excerpt, slug};

use crate::disk::{below, cause, sync};
use crate::workspace;

/// Writes `wikic.toml` in `folder` unless there is one, and adds the server to the agents' configs.
/// Everything is checked before anything is written.
pub fn init(folder: &Path, options: &InitOptions) -> Result<Initialised, InitError> {
    let mut done = Initialised::default();
    let config = match folder.join(CONFIG_FILE).symlink_metadata() {
        Ok(_) => None,
        Err(_) => Some(config_text(folder, options, &mut done.notes)?),
    };
    let mut agents = options.agents.clone();
    agents.sort();
    agents.dedup();
    let edits = agents.iter().map(|agent| agent.plan(folder)).collect::<Result<Vec<_>, _>>()?;

    match config {
        Some(text) => {
            create_file(folder, CONFIG_FILE, text.as_bytes())?;
            done.files.push((CONFIG_FILE, FileOutcome::Created));
        }
        None => {
            done.files.push((CONFIG_FILE, FileOutcome::Kept));
            if options.name.is_some() || !options.schemas.is_empty() {
                done.notes
                    .push(format!("the name and schemas were not applied: edit {CONFIG_FILE}"));
            }
        }
    }
    for edit in edits {
        done.files.push(edit.apply(folder)?);
    }
    Ok(done)
}

#[derive(Default)]
pub struct InitOptions {
    /// The mem's name, in place of the folder's or another tool's.
    pub name: Option<String>,
    /// In place of another tool's pins. With none, only a folder without notes gets a schema.
    pub schemas: Vec<String>,
    pub agents: Vec<Agent>,
}

#[derive(Default)]
pub struct Initialised {
    pub files: Vec<(&'static str, FileOutcome)>,
    /// What was adopted from another tool, and what could not be.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOutcome {
    Created,
    /// Our entry was added, and the rest left as it was.
    Extended,
    Kept,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct InitError {
    pub message: String,
    pub help: String,
}

impl InitError {
    fn new(message: impl Into<String>, help: impl Into<String>) -> InitError {
        InitError { message: message.into(), help: help.into() }
    }

    fn writing(path: &str, error: &io::Error) -> InitError {
        InitError::new(
            format!("cannot write `{path}`: {}", cause(error)),
            "mend the cause and run it again",
        )
    }
}

#[derive(Default)]
struct PlannedMem {
    name: String,
    path: String,
    schemas: Vec<String>,
    version: Option<String>,
    is_linkable: bool,
}

fn config_text(
    folder: &Path,
    options: &InitOptions,
    notes: &mut Vec<String>,
) -> Result<String, InitError> {
    let schemas =
        options.schemas.iter().map(|it| pinned(folder, it)).collect::<Result<Vec<_>, _>>()?;
    let adopt::Adopted { mut mems, unchecked, has_stubs } = adopt::adopt(folder, notes);
    if mems.is_empty() {
        mems.push(PlannedMem { name: mem_name(&folder_name(folder)), ..PlannedMem::default() });
        if !has_stubs && !workspace::has_notes(folder) {
            mems[0].schemas = vec![pinned(folder, "default")?];
        }
    }
    match (&options.name, &mut mems[..]) {
        (Some(name), [only]) => only.name = name.clone(),
        (Some(_), _) => {
            let message = "`--name` names one mem, and this workspace has several";
            return Err(InitError::new(
                message,
                format!("leave it out, and rename them in {CONFIG_FILE}"),
            ));
        }
        (None, _) => {}
    }
    if !schemas.is_empty() {
        mems.iter_mut().for_each(|mem| mem.schemas = schemas.clone());
    }
    if let Some(outer) = folder.ancestors().skip(1).find(|it| it.join(CONFIG_FILE).is_file()) {
        notes.push(format!("this workspace lies inside the one at `{}`", outer.display()));
    }
    let text = render(&mems, &unchecked, has_stubs);
    match Config::parse(&text, "").err().and_then(|faults| faults.into_iter().next()) {
        Some(fault) => Err(InitError::new(fault.message, fault.help)),
        None => Ok(text),
    }
}

fn render(mems: &[PlannedMem], unchecked: &[String], has_stubs: bool) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let list = |items: Vec<&str>| toml::Value::from(items).to_string();
    let mut text = String::from("format = 1\n");
    if !unchecked.is_empty() {
        text += "\n# Templates can be linked to, but are never reported.\n";
        text += &format!("unchecked = {}\n", list(unchecked.iter().map(String::as_str).collect()));
    }
    for mem in mems {
        let is_bare = !mem.name.is_empty()
            && mem.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let key = if is_bare { mem.name.clone() } else { quoted(&mem.name) };
        let path = if mem.path.is_empty() { "." } else { &mem.path };
        text += &format!("\n[mems.{key}]\npath = {}\n", quoted(path));
        text += &format!("schemas = {}\n", list(mem.schemas.iter().map(String::as_str).collect()));
        text += &format!("version = {}\n", quoted(mem.version.as_deref().unwrap_or("0.1.0")));
        if mems.len() > 1 {
            let others = mems.iter().filter(|other| other.is_linkable && other.name != mem.name);
            text += &format!("links_to = {}\n", list(others.map(|it| it.name.as_str()).collect()));
        }
    }
    if has_stubs {
        text +=
            "\n[rules]\n# A link to a note that is yet to be written does not fail the check.\n";
        text += "unresolved-link = \"warn\"\n";
    }
    text
}

/// A reference that loads, with the version spelled out if it is built in.
fn pinned(folder: &Path, reference: &str) -> Result<String, InitError> {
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

fn folder_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The name as it is if a mem may have it, and otherwise its slug.
fn mem_name(wanted: &str) -> String {
    let alone = [PlannedMem { name: wanted.to_owned(), ..PlannedMem::default() }];
    if Config::parse(&render(&alone, &[], false), "").is_ok() {
        return wanted.to_owned();
    }
    Some(slug(wanted)).filter(|it| !it.is_empty()).map_or_else(|| "notes".to_owned(), String::from)
}

/// Fails if anything is at the path already. A file that could not be filled is removed again.
fn create_file(root: &Path, path: &str, bytes: &[u8]) -> Result<(), InitError> {
    let target = below(root, path);
    let create = || {
        target.parent().map(fs::create_dir_all).transpose()?;
        let mut file = OpenOptions::new().write(true).create_new(true).open(&target)?;
        file.write_all(bytes).and_then(|()| sync(&file).map(drop)).inspect_err(|_| {
            let _ = fs::remove_file(&target);
        })
    };
    create().map_err(|error| InitError::writing(path, &error))
}
