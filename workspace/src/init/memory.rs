//! Giving agents a mem for their memories, in a folder of its own.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use wikic_compiler::config::{CONFIG_FILE, Config, Globs, Mem};
use wikic_compiler::paths;
use wikic_compiler::schema::{has_memory_types, load_schemas};
use wikic_compiler::text::{line_end, line_ending, with_line_ending};

use super::files::InitError;
use super::mems::{PlannedMem, folder_name, pinned, render_mem};
use crate::disk::{below, exists};
use crate::git;
use crate::state::Layout;
use crate::workspace::{self, is_admitted};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Memory {
    /// For an agent in a code repository.
    #[default]
    WhereFitting,
    Always,
    Never,
}

/// Git keeps no empty folder, and in a clone without it the mem would be a fault of the config.
pub(super) const PLACEHOLDER: &str = ".gitkeep";

/// The config with what memories need.
pub(super) struct WithMemory {
    pub text: String,
    /// The folder to make.
    pub new_folder: Option<String>,
}

/// A vault is a person's own, and whom a new mem is open to is for the team to say.
pub(super) fn fits(root: &Path, config: &Config, is_new: bool) -> bool {
    if !config.principals.is_empty()
        || [".obsidian", ".memstead"].iter().any(|it| root.join(it).is_dir())
    {
        return false;
    }
    (is_new && git::repository_of(root).is_some()) || has_code(root, config)
}

fn has_code(root: &Path, config: &Config) -> bool {
    const EXTENSIONS: &str = "c cc clj cpp cs dart erl ex go h hs java jl js jsx kt lua m mjs ml php pl py r rb rs scala sh sql svelte swift tf ts tsx vue zig";
    const MANIFESTS: [&str; 6] =
        ["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "pom.xml", "Makefile"];
    let is_code = |path: &str| {
        let extension = paths::file_name(path).rsplit_once('.').map(|it| it.1);
        EXTENSIONS.split(' ').any(|it| Some(it) == extension)
    };
    MANIFESTS.iter().any(|name| root.join(name).is_file())
        || workspace::list(&Layout::find(root), config, &[""])
            .files
            .iter()
            .any(|path| is_code(path))
}

fn mem_of_memories<'a>(root: &Path, config: &'a Config) -> Option<&'a Mem> {
    config.mems().iter().find(|mem| {
        let references =
            Vec::from_iter(mem.schemas.iter().map(|(reference, _)| reference.as_str()));
        has_memory_types(&load_schemas(&references, &mut |path| workspace::read_text(root, path)).0)
    })
}

/// Adds a mem unless one keeps memories already, and lets its notes be read if git ignores them.
/// What git ignores stays as it is, so nothing gets committed that would not have been.
pub(super) fn add(
    root: &Path,
    text: &str,
    config: &Config,
    notes: &mut Vec<String>,
) -> Result<WithMemory, InitError> {
    let mut added = WithMemory { text: text.to_owned(), new_folder: None };
    let folder = match mem_of_memories(root, config) {
        Some(mem) => mem.path.clone(),
        None => {
            let name = free_name(root, config);
            added.text +=
                &with_line_ending(&new_mems(root, text, config, &name)?, line_ending(text));
            added.new_folder = Some(name.clone());
            name
        }
    };
    // To include the whole workspace would bring in what builds and package managers leave there.
    if !folder.is_empty()
        && !is_admitted(root, &parsed(root, &added.text)?, &format!("{folder}/a-note.md"))
    {
        added.text = including(&added.text, &Globs::of_folder(&folder));
        parsed(root, &added.text)?;
        notes.push(format!(
            "git ignores the notes in `{folder}`, so `include` names it; they are not shared unless .gitignore lets them through"
        ));
    }
    Ok(added)
}

/// For the mem and its folder. One that git or `exclude` would leave out is the last choice.
fn free_name(root: &Path, config: &Config) -> String {
    let numbered = (2..).map(|number| format!("agent-memory-{number}"));
    let names = ["memory", "agent-memory"].map(String::from).into_iter().chain(numbered);
    let mut free =
        names.filter(|name| config.mem_named(name).is_none() && !exists(&below(root, name)));
    let [first, second] = [(); 2].map(|()| free.next().unwrap_or_default());
    let is_kept = |name: &str| {
        is_admitted(root, &Config::implicit(""), &format!("{name}/file"))
            && !config.exclude.matches(name)
    };
    if !is_kept(&first) && is_kept(&second) { second } else { first }
}

/// The tables to append. A config without any mem has one by default, which has to stay.
fn new_mems(root: &Path, text: &str, config: &Config, name: &str) -> Result<String, InitError> {
    let mut tables = String::from(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
    if Outline::of(text).mems.is_empty() {
        tables +=
            &render_mem(&PlannedMem { name: folder_name(root), ..PlannedMem::default() }, None);
    }
    let schemas = vec![pinned(root, "memory")?, pinned(root, "dev")?];
    let memory =
        PlannedMem { name: name.into(), path: name.into(), schemas, ..PlannedMem::default() };
    let others = config.mems().iter().map(|mem| mem.name.as_str()).collect();
    Ok(tables + &render_mem(&memory, Some(others)))
}

/// The config with one more pattern under `include`, and every other byte as it was.
fn including(text: &str, pattern: &str) -> String {
    let (outline, pattern) = (Outline::of(text), toml::Value::from(pattern).to_string());
    let (at, addition) = match (outline.include, outline.format) {
        (Some(list), _) if list.get_ref().is_empty() => (list.span().start + 1, pattern),
        (Some(list), _) => (list.span().start + 1, format!("{pattern}, ")),
        (None, Some(format)) => (
            line_end(text, format.span().end),
            format!("{}include = [{pattern}]", line_ending(text)),
        ),
        // An editor looks for `#:schema` on the first line.
        (None, None) if text.starts_with("#:") => {
            (line_end(text, 0), format!("{}include = [{pattern}]", line_ending(text)))
        }
        (None, None) => (0, format!("include = [{pattern}]{}", line_ending(text))),
    };
    [&text[..at], &addition, &text[at..]].concat()
}

fn parsed(root: &Path, text: &str) -> Result<Config, InitError> {
    Config::parse(text, &folder_name(root)).map_err(|faults| {
        let cause = faults.first().map_or("", |fault| &fault.message);
        InitError::new(
            format!("cannot add a mem for memories to {CONFIG_FILE}: {cause}"),
            "add one with the schemas `memory` and `dev` by hand, or pass `--no-memory`",
        )
    })
}

/// The keys of a valid config that bear on where to add to it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    format: Option<Spanned<i64>>,
    include: Option<Spanned<Vec<String>>>,
    mems: toml::Table,
}

impl Outline {
    fn of(text: &str) -> Outline {
        toml::from_str(text).unwrap_or_default()
    }
}
