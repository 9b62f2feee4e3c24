//! Starting a workspace, and starting a note in it. Neither overwrites anything.

mod adopt;
mod agents;
mod files;
mod memory;
mod mems;
mod note;
mod semantic;

use std::collections::BTreeSet;
use std::path::Path;

pub use agents::Agent;
use files::FileEdit;
pub use files::{FileOutcome, InitError, try_writing};
pub use memory::Memory;
use mems::{PlannedMem, folder_name, mem_name, pinned, render};
pub use note::{NewNote, mem_named, new_note, note_path};
use wikic_compiler::Content;
use wikic_compiler::config::{CONFIG_FILE, Config};
use wikic_compiler::text::Encoding;

use crate::disk::exists;
use crate::workspace;

/// Writes `wikic.toml` in `folder` unless there is one, gives agents a mem for their memories, and
/// adds the server to their configs. Everything is checked before anything is written.
pub fn init(folder: &Path, options: &InitOptions) -> Result<Initialised, InitError> {
    let mut done = Initialised::default();
    let is_new = !exists(&folder.join(CONFIG_FILE));
    let (mut text, encoding) = match workspace::read_content(folder, CONFIG_FILE) {
        _ if is_new => (Some(config_text(folder, options, &mut done.notes)?), Encoding::Utf8),
        Content::Text { text, encoding } => (Some(text.to_string()), encoding),
        _ => (None, Encoding::Utf8),
    };
    if !is_new && (options.name.is_some() || !options.schemas.is_empty()) {
        done.notes.push(format!("the name and schemas were not applied: edit {CONFIG_FILE}"));
    }
    // A faulty config is kept, and reported once the workspace is opened.
    let config = text.as_deref().and_then(|text| Config::parse(text, &folder_name(folder)).ok());

    let mut edits = Vec::new();
    let mut outcome = if is_new { FileOutcome::Created } else { FileOutcome::Kept };
    if let Some((text, config)) = text.as_mut().zip(config.as_ref())
        && wants_memory(folder, options, config, is_new)
    {
        let added = memory::add(folder, text, config, &mut done.notes)?;
        if !is_new && added.text != *text {
            outcome = FileOutcome::Extended;
        }
        *text = added.text;
        // The folder comes first, since a config that names a missing one is faulty.
        edits.extend(added.new_folder.map(|name| FileEdit {
            path: format!("{name}/{}", memory::PLACEHOLDER),
            outcome: FileOutcome::Created,
            bytes: Vec::new(),
        }));
    }
    if options.is_semantic {
        let before = text.ok_or_else(|| {
            InitError::new(format!("cannot read {CONFIG_FILE}"), "run `wikic check`")
        })?;
        let after = semantic::turned_on(&before)?;
        if !is_new && after != before {
            outcome = FileOutcome::Extended;
        }
        text = Some(after);
    }
    let bytes = encoding.encode(&text.unwrap_or_default());
    edits.push(FileEdit { path: CONFIG_FILE.into(), outcome, bytes });

    let principals = config.as_ref().map_or(&[][..], |config| &config.principals);
    for agent in BTreeSet::from_iter(&options.agents) {
        let (edit, principal) = agent.plan(folder, principals, options.principal.as_deref())?;
        edits.push(edit);
        done.principals.extend(principal);
    }
    done.files = edits.into_iter().map(|edit| edit.apply(folder)).collect::<Result<_, _>>()?;
    Ok(done)
}

fn wants_memory(folder: &Path, options: &InitOptions, config: &Config, is_new: bool) -> bool {
    match options.memory {
        Memory::Always => true,
        Memory::Never => false,
        Memory::WhereFitting => !options.agents.is_empty() && memory::fits(folder, config, is_new),
    }
}

#[derive(Default)]
pub struct InitOptions {
    /// The mem's name, in place of the folder's or another tool's.
    pub name: Option<String>,
    /// In place of another tool's pins. With none, only a folder without notes gets a schema.
    pub schemas: Vec<String>,
    pub agents: Vec<Agent>,
    /// Whom the agents act as.
    pub principal: Option<String>,
    pub memory: Memory,
    /// Whether to turn search by meaning on.
    pub is_semantic: bool,
}

#[derive(Default)]
pub struct Initialised {
    pub files: Vec<(String, FileOutcome)>,
    /// Those that the agents' servers act as.
    pub principals: BTreeSet<String>,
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
