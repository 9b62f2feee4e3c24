//! From what a person types for a file to its workspace path.

use std::path::Path;

use wikic_compiler::paths;
use wikic_engine::Engine;
use wikic_engine::access::Caller;

use super::Context;
use crate::failure::Failure;

/// The file or folder at a typed path, where a note needs no extension.
pub(super) fn on_disk(context: &Context, typed: &Path) -> Result<Option<String>, Failure> {
    let (root, path) = (context.root()?, workspace_path(context, typed)?);
    let with_extension = paths::NOTE_EXTENSIONS.map(|it| format!("{path}{it}"));
    Ok([path].into_iter().chain(with_extension).find(|it| root.join(it).symlink_metadata().is_ok()))
}

/// What a path, an id or a link text means. If nothing, the path as it is typed.
pub(super) fn named(context: &Context, engine: &Engine, typed: &Path) -> Result<String, Failure> {
    if let Some(path) = on_disk(context, typed)? {
        return Ok(path);
    }
    let found = engine.paths_named(&Caller::local_person(), &typed.to_string_lossy())?;
    only_path(found, typed)?.map_or_else(|| workspace_path(context, typed), Ok)
}

fn only_path(mut found: Vec<String>, name: &Path) -> Result<Option<String>, Failure> {
    if found.len() < 2 {
        return Ok(found.pop());
    }
    let message = format!("`{}` could mean `{}`", name.display(), found.join("` or `"));
    Err(Failure::new(message, "give the path of the one that you mean"))
}

/// The last segment is not resolved: it may not exist yet, or be a symlink.
pub(super) fn workspace_path(context: &Context, path: &Path) -> Result<String, Failure> {
    let (root, absolute) = (context.root()?, context.directory.join(path));
    let existing = absolute.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&absolute);
    let folder = Context::new(Some(existing.to_owned()))?.directory;
    let slashed = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let inside = folder.join(absolute.strip_prefix(existing).unwrap_or(path));
    let inside = inside.strip_prefix(&root).map(|it| paths::join("", &slashed(it))).ok();
    inside.filter(|it| !paths::leaves_workspace(it)).ok_or_else(|| {
        Failure::new(
            format!("`{}` is outside the workspace", path.display()),
            "run the command in the workspace, or name it with `-C`",
        )
    })
}
