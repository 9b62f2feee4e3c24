//! Finding a repository, and running git in it.

pub mod entries;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wikic_compiler::text::excerpt;

/// What git sets for a hook. With them, a command would work on the repository or the index of
/// whoever called us, and not on those of its own folder.
const CALLERS_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
];

/// Where git keeps its own files for one work tree.
pub struct GitFolders {
    /// With `HEAD` and the index.
    pub own: PathBuf,
    /// What all work trees of the repository share. It outlasts a linked one.
    pub common: PathBuf,
}

/// The top of the innermost work tree that a path lies in.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|it| it.join(".git").exists())
}

impl GitFolders {
    /// `None` unless `top` is the top of a work tree. Git need not be installed.
    pub fn of(top: &Path) -> Option<GitFolders> {
        let follow = |file: PathBuf, prefix: &str| {
            let text = fs::read_to_string(&file).ok()?;
            dunce::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
        };
        let marker = top.join(".git");
        let own = if marker.is_dir() { marker } else { follow(marker, "gitdir:")? };
        if !own.join("HEAD").exists() {
            return None;
        }
        let common = follow(own.join("commondir"), "").unwrap_or_else(|| own.clone());
        Some(GitFolders { own, common })
    }
}

/// A git command for the repository around `folder`. Paths that it is given are no patterns.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).arg("--literal-pathspecs").env("GIT_OPTIONAL_LOCKS", "0");
    for variable in CALLERS_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// Gives what git printed. The error is git's own words, and empty if it failed without any.
pub fn run(folder: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    output_of(command(folder).args(arguments), input)
}

/// What a command with `-z` lists. Empty if it fails.
pub(crate) fn list(folder: &Path, arguments: &[&str]) -> Vec<String> {
    fields(&run(folder, arguments, b"").unwrap_or_default())
}

/// The bytes of each object as it is stored. `None` for one that git lacks, as a partial clone may.
pub fn read_objects<'a>(
    folder: &Path,
    objects: impl Iterator<Item = &'a str>,
) -> Result<Vec<Option<Vec<u8>>>, String> {
    let input = String::from_iter(objects.flat_map(|object| [object, "\n"]));
    if input.is_empty() {
        return Ok(Vec::new());
    }
    let output = run(folder, &["cat-file", "--batch=%(objectsize)"], input.as_bytes())?;
    let (mut rest, mut found) = (&output[..], Vec::new());
    // Each is a line with the size, that many bytes and a line break, or else a line of words.
    while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
        let size = String::from_utf8_lossy(&rest[..end]).parse::<usize>().ok();
        rest = &rest[end + 1..];
        found.push(size.and_then(|size| Some(rest.get(..size)?.to_vec())));
        rest = rest.get(size.map_or(0, |size| size + 1)..).unwrap_or_default();
    }
    Ok(found)
}

/// An object as a checkout would write it at `path`, which starts at the top of the work tree.
pub fn checked_out(folder: &Path, object: &str, path: &str) -> Result<Vec<u8>, String> {
    run(folder, &["cat-file", "--filters", &format!("--path={path}"), object], b"")
}

pub fn output_of(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, String> {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| format!("cannot run git: {}", error.kind()))?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output().map_err(|error| error.to_string())
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(excerpt(String::from_utf8_lossy(&output.stderr).trim()).into_owned())
}

/// Paths as git reads them with `-z`.
pub fn joined<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| [path, "\0"]).collect::<String>().into_bytes()
}

/// What git printed with `-z`.
pub fn fields(output: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(output).split_terminator('\0').map(String::from).collect()
}
