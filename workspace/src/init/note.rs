//! Writing the skeleton of a new note. Unlike an agent's write, it may leave required fields open.

use jiff::tz::TimeZone;
use wikic_compiler::config::Mem;
use wikic_compiler::edit::{EditError, yaml_scalar};
use wikic_compiler::flavor::NoteStyle;
use wikic_compiler::schema::{EntityType, Traits, suggest};
use wikic_compiler::text::{excerpt, fold, slug};
use wikic_compiler::{FileId, Snapshot, new_notes, paths};

use super::files::{InitError, create_file};
use crate::workspace::Workspace;

pub struct NewNote<'a> {
    pub type_name: &'a str,
    pub title: &'a str,
    pub mem: Option<&'a str>,
    /// The workspace path of the folder that the person is in.
    pub current_folder: &'a str,
}

/// Returns the workspace path of the note.
pub fn new_note(workspace: &Workspace, note: &NewNote) -> Result<String, InitError> {
    let snapshot = workspace.snapshot();
    let zone = TimeZone::system();
    let unusable = |template: Option<FileId>, error: EditError| {
        let path = template.map_or("", |it| snapshot.path(it));
        InitError::new(format!("cannot use `{path}`: {error}"), "mend the template")
    };
    let daily = if note.title.is_empty() {
        new_notes::daily_note(&snapshot, note.type_name, &zone)
    } else {
        None
    };
    let (path, text) = match daily {
        Some(daily) if snapshot.file(&daily.path).is_some() => return Ok(daily.path),
        Some(daily) => {
            let text = daily.starting_text(&snapshot, &zone);
            (daily.path, text.map_err(|error| unusable(daily.template, error))?)
        }
        None if note.title.is_empty() => {
            return Err(InitError::new("the note needs a title", "write it after the type"));
        }
        None => {
            let (mem, template) = mem_and_template(&snapshot, note)?;
            let entity_type = snapshot.schemas(mem.id).entity_type(note.type_name);
            let path = note_path(&snapshot, mem, entity_type, note.current_folder, note.title)?;
            let style = new_notes::style_in(mem, paths::folder_of(&path), &Traits::NONE);
            let text = match (template, entity_type) {
                (Some(file), _) => {
                    new_notes::text_from_template(&snapshot, file, &path, note.title, &zone)
                        .map_err(|error| unusable(template, error))?
                }
                (None, Some(_)) => new_notes::starting_text(mem, entity_type, &path, note.title),
                (None, None) => {
                    let head = format!("---\ntype: {}\n---\n", yaml_scalar(note.type_name));
                    new_notes::titled(style, &path, note.title, head)
                }
            };
            (path, text)
        }
    };
    if !workspace.admits(&path) {
        return Err(InitError::new(
            format!("`{path}` is ignored, excluded or hidden, so wikic would not read it"),
            "run this in another folder, or name this one under `include` in wikic.toml",
        ));
    }
    create_file(workspace.root(), &path, text.as_bytes())?;
    Ok(path)
}

/// A type of that name comes before a template.
fn mem_and_template<'a>(
    snapshot: &'a Snapshot,
    note: &NewNote,
) -> Result<(&'a Mem, Option<FileId>), InitError> {
    let typed = mem_for(snapshot, note);
    if typed.as_ref().is_ok_and(|it| snapshot.schemas(it.id).entity_type(note.type_name).is_some())
    {
        return Ok((typed?, None));
    }
    let mem = match note.mem {
        Some(name) => Some(mem_named(snapshot, name)?),
        None => snapshot.config().mem_of(note.current_folder),
    };
    let template = mem.and_then(|it| {
        new_notes::template_named(snapshot, &new_notes::templates(snapshot, it), note.type_name)
    });
    match mem.zip(template) {
        Some((mem, template)) => Ok((mem, Some(template))),
        None => Ok((typed?, None)),
    }
}

/// Where a new note goes: in the current folder, or from the top of its mem, where its type belongs.
pub fn note_path(
    snapshot: &Snapshot,
    mem: &Mem,
    entity_type: Option<&EntityType>,
    current_folder: &str,
    title: &str,
) -> Result<String, InitError> {
    let is_inside =
        |folder: &str| snapshot.config().mem_of(folder).is_some_and(|it| it.id == mem.id);
    let folder = match entity_type
        .and_then(EntityType::usual_folder)
        .map(|it| paths::join(&mem.path, it))
        .or_else(|| new_notes::usual_folder(mem))
    {
        _ if is_inside(current_folder) && current_folder != mem.path => current_folder.to_owned(),
        Some(usual) if is_inside(&usual) && !paths::leaves_workspace(&usual) => usual,
        _ => mem.path.clone(),
    };
    let style =
        new_notes::style_in(mem, &folder, entity_type.map_or(&Traits::NONE, |it| &it.traits));
    free_path(snapshot, &folder, style, title.trim())
}

/// The mem that was named, else the current one, else the only one that has the type.
fn mem_for<'a>(snapshot: &'a Snapshot, note: &NewNote) -> Result<&'a Mem, InitError> {
    let config = snapshot.config();
    let mems: Vec<&Mem> = match note.mem {
        Some(name) => vec![mem_named(snapshot, name)?],
        None => config.mems().iter().collect(),
    };
    let declares = |mem: &&Mem| snapshot.schemas(mem.id).entity_type(note.type_name).is_some();
    let takes_any = |mem: &&Mem| mem.schemas.is_empty();
    let mut current =
        config.mem_of(note.current_folder).filter(|it| mems.iter().any(|mem| mem.id == it.id));
    let mut fitting: Vec<&Mem> = mems.iter().copied().filter(declares).collect();
    current = current.filter(|mem| declares(mem) || takes_any(mem));
    if fitting.is_empty() && mems.iter().all(takes_any) {
        fitting.clone_from(&mems);
    }
    let shown = excerpt(note.type_name);
    match (current, &fitting[..]) {
        (Some(mem), _) | (None, &[mem]) => Ok(mem),
        (None, []) => {
            let types = mems.iter().flat_map(|mem| snapshot.schemas(mem.id).types());
            let help = suggest(note.type_name, types.map(|it| it.name.as_str()));
            Err(InitError::new(format!("no schema has the type `{shown}`"), help))
        }
        (None, several) => {
            let names: Vec<&str> = several.iter().map(|mem| mem.name.as_str()).collect();
            let help = format!("choose one with `--mem`: {}", names.join(", "));
            Err(InitError::new(format!("several mems take the type `{shown}`"), help))
        }
    }
}

pub fn mem_named<'a>(snapshot: &'a Snapshot, name: &str) -> Result<&'a Mem, InitError> {
    snapshot.config().mem_named(name).ok_or_else(|| {
        let known = snapshot.config().mems().iter().map(|mem| mem.name.as_str());
        InitError::new(format!("there is no mem named `{}`", excerpt(name)), suggest(name, known))
    })
}

fn free_path(
    snapshot: &Snapshot,
    folder: &str,
    style: &NoteStyle,
    title: &str,
) -> Result<String, InitError> {
    if slug(title).is_empty() {
        return Err(InitError::new(
            "this title gives no file name",
            "use a letter or a digit in it",
        ));
    }
    for path in style.file_names_for(title).map(|name| paths::join(folder, &name)) {
        let Some(holder) = snapshot.files_spelled_like(&path).next() else {
            return require_own_name(snapshot, &path).map(|()| path);
        };
        if fold(snapshot.title(holder)) == fold(title) || snapshot.exports(holder).title.is_none() {
            let message = format!("`{}` exists already", snapshot.path(holder));
            return Err(InitError::new(message, "edit that note, or choose another title"));
        }
    }
    unreachable!("the names never end")
}

/// Refuses a name by which links lead to another note, since the new one could take them over.
fn require_own_name(snapshot: &Snapshot, path: &str) -> Result<(), InitError> {
    let name_of = |path: &str| fold(paths::without_note_extension(paths::file_name(path)));
    let name = name_of(path);
    let Some(holder) = snapshot.resolve_from_path(path, &name).file() else { return Ok(()) };
    let home = paths::folder_of(snapshot.path(holder));
    for file in snapshot.possible_referrers(holder) {
        // A link finds the file beside it first.
        let is_safe = paths::folder_of(snapshot.path(file)) == home
            && name_of(snapshot.path(holder)) == name
            && !paths::folder_of(path).is_empty();
        let uses_name = snapshot.links(file).any(|(link, to)| {
            link.is_wiki()
                && to.file() == Some(holder)
                && fold(paths::without_note_extension(&link.target)) == name
        });
        if uses_name && !is_safe {
            let (from, to) = (snapshot.path(file), snapshot.path(holder));
            let message = format!("`{to}` has that name already, and `{from}` links to it by it");
            return Err(InitError::new(message, "edit that note, or choose another title"));
        }
    }
    Ok(())
}
