//! Running a repository's hooks as `git commit` would.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use wikic_compiler::text::excerpt;

use super::repository::Repository;
use crate::disk::cause;
use crate::git;

/// The first version with `git hook run`.
const RUNS_HOOKS_SINCE: [u32; 2] = [2, 36];
const MOST_OUTPUT: u64 = 4096;

pub(super) struct Hooks<'a> {
    repository: &'a Repository,
    has_hook_command: bool,
}

impl<'a> Hooks<'a> {
    pub fn of(repository: &'a Repository) -> Result<Hooks<'a>, String> {
        let version = repository.ask(&["version"])?;
        let numbers = version.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
        Ok(Hooks { repository, has_hook_command: numbers.ge(RUNS_HOOKS_SINCE) })
    }

    /// The hook sees `index` as what is staged. One that does not exist has passed.
    pub fn run(&self, name: &str, arguments: &[&str], index: &Path) -> Result<(), String> {
        let Some(mut command) = self.command(name)? else { return Ok(()) };
        command.args(arguments).env("GIT_INDEX_FILE", index).env("GIT_EDITOR", ":");
        let mut run = || -> std::io::Result<Option<Vec<u8>>> {
            // A pipe would stay open for as long as anything that the hook leaves running.
            let mut log = tempfile::tempfile_in(&self.repository.git_directory)?;
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
            if command.status()?.success() {
                return Ok(None);
            }
            let mut output = Vec::new();
            log.rewind()?;
            log.take(MOST_OUTPUT).read_to_end(&mut output)?;
            Ok(Some(output))
        };
        let output =
            run().map_err(|error| format!("cannot run the {name} hook: {}", cause(&error)))?;
        let Some(output) = output else { return Ok(()) };
        let output = String::from_utf8_lossy(&output);
        match output.trim() {
            "" => Err(format!("the {name} hook failed")),
            words => Err(format!("the {name} hook failed: {}", excerpt(words))),
        }
    }

    fn command(&self, name: &str) -> Result<Option<Command>, String> {
        let top = &self.repository.top;
        let mut command = git::command(top);
        // The hook would inherit both.
        command.arg("--no-literal-pathspecs").env_remove("GIT_OPTIONAL_LOCKS");
        if self.has_hook_command {
            command.args(["hook", "run", "--ignore-missing", name, "--"]);
            return Ok(Some(command));
        }
        let program =
            top.join(self.repository.ask(&["rev-parse", "--git-path", "hooks"])?).join(name);
        if !is_executable(&program) {
            return Ok(None);
        }
        // Git's shell runs it, which also knows what to do with a script on Windows.
        command.args(["-c", r#"alias.run-hook=!f() { "$@"; }; f"#, "run-hook"]).arg(program);
        Ok(Some(command))
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file()
}
