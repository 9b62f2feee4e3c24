//! Running a repository's hooks as `git commit` would.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use wikic_compiler::text::excerpt;
use wikic_workspace::disk::cause;
use wikic_workspace::git;
use wikic_workspace::interrupt::SignalDelay;

use super::repository::Repository;

/// The first version with `git hook run`.
const RUNS_HOOKS_SINCE: [u32; 2] = [2, 36];
const MAX_OUTPUT: u64 = 4096;
const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub(super) struct Hooks<'a> {
    repository: &'a Repository,
    /// Removed if a signal ends the process during a hook.
    scratch: &'a Path,
    has_hook_command: bool,
}

impl<'a> Hooks<'a> {
    pub fn of(repository: &'a Repository, scratch: &'a Path) -> Result<Hooks<'a>, String> {
        let version = repository.ask(&["version"])?;
        let numbers = version.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
        Ok(Hooks { repository, scratch, has_hook_command: numbers.ge(RUNS_HOOKS_SINCE) })
    }

    /// The hook sees `index` as what is staged. One that does not exist has passed.
    pub fn run(&self, name: &str, arguments: &[&str], index: &Path) -> Result<(), String> {
        let Some(mut command) = self.command(name)? else { return Ok(()) };
        command.args(arguments).env("GIT_INDEX_FILE", index).env("GIT_EDITOR", ":");
        let mut run = || -> io::Result<Option<Vec<u8>>> {
            // A pipe would stay open for as long as anything that the hook leaves running.
            let mut log = tempfile::tempfile_in(&self.repository.git_directory)?;
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
            if self.await_end(&mut command)?.success() {
                return Ok(None);
            }
            let mut output = Vec::new();
            log.rewind()?;
            log.take(MAX_OUTPUT).read_to_end(&mut output)?;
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

    /// A hook may take long, so a signal does not wait for it.
    fn await_end(&self, hook: &mut Command) -> io::Result<ExitStatus> {
        let delay = SignalDelay::begin();
        let mut child = hook.spawn()?;
        loop {
            let status = child.try_wait()?;
            if delay.has_signal() {
                let _ = std::fs::remove_dir_all(self.scratch);
                return Err(io::ErrorKind::Interrupted.into());
            }
            match status {
                Some(status) => return Ok(status),
                None => std::thread::sleep(POLL_INTERVAL),
            }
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
