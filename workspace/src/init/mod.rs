//! Starting a workspace, and starting a note in it. Neither overwrites anything.

mod adopt;
mod agents;
mod files;
mod mems;
mod note;

use std::path::Path;

pub use agents::Agent;
use files::create_file;
pub use files::{FileOutcome, InitError};
use mems::{PlannedMem, folder_name, mem_name, pinned, render};
pub use note::{NewNote, mem_named, new_note, note_path};
use wikic_compiler::config::{CONFIG_FILE, Config};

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
