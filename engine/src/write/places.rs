//! Where a write may put a file.

use wikic_compiler::config::{Config, Globs, private_owner};
use wikic_compiler::text::{excerpt, fold, is_portable_name};
use wikic_compiler::{Content, paths};
use wikic_workspace::exposure::obstacle_to_moves;
use wikic_workspace::{Move, Preview, Workspace};

use crate::plan::Plan;
use crate::refusal::{Code, Refusal, write_failed};

/// With a `preview`, the settings follow the plan.
pub(super) fn check(
    workspace: &Workspace,
    plan: &Plan,
    preview: Option<&Preview>,
) -> Result<(), Refusal> {
    let config = preview.map_or(workspace.config(), Preview::config);
    for file in plan.files.iter().filter(|file| !file.is_void()) {
        if file.from != file.to && preview.is_none() {
            file.to.iter().try_for_each(|to| check_not_setup(workspace, to))?;
        }
        if let (None, Some(to)) = (&file.from, &file.to) {
            check_new(workspace, config, None, to)?;
        }
        if file.before != file.after && file.to.is_some() {
            check_text(file.path(), &file.after)?;
        }
        // Replacing by rename would get past the file's own protection.
        if let Some(from) = file.from.as_ref().filter(|_| file.before != file.after)
            && workspace.absolute(from).metadata().is_ok_and(|it| it.permissions().readonly())
        {
            return Err(write_failed(from, &std::io::Error::other("the file is read-only")));
        }
    }
    plan.moves.iter().try_for_each(|it| check_new(workspace, config, Some(&it.from), &it.to))?;
    if let Some(obstacle) = obstacle_to_moves(workspace.root(), &plan.moves) {
        return Err(Refusal::new(Code::InvalidPath, obstacle.message)
            .with_detail("path", excerpt(&obstacle.path))
            .with_remedy(obstacle.remedy));
    }
    plan.moves.iter().try_for_each(|Move { from, to }| {
        // Entering or leaving git is the very point of a move out of private storage, or back.
        if private_owner(from) != private_owner(to) {
            return Ok(());
        }
        let Some(path) = workspace.file_admitted_otherwise(from, to, config) else {
            return Ok(());
        };
        let refusal =
            invalid(&path, "is ignored or excluded in only one of the old and the new place");
        Err(refusal.with_remedy("make `exclude` and .gitignore treat both places alike first"))
    })
}

fn check_not_setup(workspace: &Workspace, path: &str) -> Result<(), Refusal> {
    match workspace.is_setup_file(path) {
        true => Err(invalid(path, "is the config or a schema, which only a person changes")),
        false => Ok(()),
    }
}

fn check_new(
    workspace: &Workspace,
    config: &Config,
    from: Option<&str>,
    path: &str,
) -> Result<(), Refusal> {
    let is_on_disk = |path: &str| workspace.absolute(path).symlink_metadata();
    let ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
    for prefix in ends.map(|end| &path[..end]) {
        let name = paths::file_name(prefix);
        match is_on_disk(prefix) {
            _ if matches!(name, "" | "." | "..") => return Err(invalid(path, "leaves its mem")),
            Ok(found) if prefix != path && !found.is_dir() => {
                return Err(invalid(path, "leads through a symlink or a file"));
            }
            Err(_) if !is_portable_name(name) => {
                return Err(invalid(path, "has a name that not every system can store"));
            }
            _ => {}
        }
    }
    let is_folder = from.is_some_and(|from| workspace.absolute(from).is_dir());
    if workspace.ignores_under(config, path, is_folder) {
        // What git ignores already loses nothing by it.
        if !from.is_some_and(|from| workspace.ignores_under(workspace.config(), from, is_folder)) {
            return Err(ignored(path, is_folder));
        }
    } else if !workspace.admits_under(config, path, is_folder) {
        let cause = if config.exclude.matches(path) {
            "is excluded by `exclude` in wikic.toml"
        } else {
            "is hidden, or outside every mem"
        };
        return Err(invalid(path, cause));
    }
    let snapshot = workspace.snapshot();
    let is_case_change = from.is_some_and(|from| fold(from) == fold(path));
    let has_twin = snapshot.files_spelled_like(path).any(|twin| from != Some(snapshot.path(twin)));
    if has_twin || (is_on_disk(path).is_ok() && !is_case_change) {
        let message = format!("`{}` is taken, at least apart from letter case", excerpt(path));
        return Err(Refusal::new(Code::EntityAlreadyExists, message).with_detail("file_path", path));
    }
    Ok(())
}

fn check_text(path: &str, content: &Content) -> Result<(), Refusal> {
    let (code, cause) = match content {
        Content::Unreadable(cause) => (Code::RequestTooLarge, &**cause),
        Content::Undecodable(_) => (Code::InvalidArguments, "it would hold a NUL character"),
        _ => return Ok(()),
    };
    Err(Refusal::new(code, format!("`{path}` could not be read again: {cause}"))
        .with_detail("path", path))
}

fn ignored(path: &str, is_folder: bool) -> Refusal {
    let folder = if is_folder { path } else { paths::folder_of(path) };
    let pattern = if folder.is_empty() { "/*.md".into() } else { Globs::of_folder(folder) };
    let remedy = format!(
        "Ask the person to put `include = [{}]` at the top of wikic.toml, or to stop ignoring it in .gitignore.",
        serde_json::Value::from(pattern)
    );
    invalid(path, "is ignored by .gitignore, so wikic would not read it").with_remedy(remedy)
}

fn invalid(path: &str, cause: &str) -> Refusal {
    Refusal::new(Code::InvalidPath, format!("`{}` {cause}", excerpt(path)))
        .with_detail("path", excerpt(path))
}
