//! Stopping a write at a chosen point between two changes on disk, which only a debug build allows.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStderr, Command, Output, Stdio};

use crate::support::{Run, Vault};

/// For each point, a vault in which the command died there.
pub fn each_death(make: impl Fn() -> Vault, command: &[&str]) -> impl Iterator<Item = Vault> {
    (0..).map_while(move |point: usize| {
        let vault = make();
        let run = Run::of(vault.command(command).env("WIKIC_TEST_DIE_AT", point.to_string()));
        assert!([0, 137].contains(&run.code), "{run:?}");
        (run.code != 0).then_some(vault)
    })
}

pub fn has_plan(vault: &Vault) -> bool {
    ["plan", "undo"]
        .iter()
        .any(|it| vault.path(&format!(".wikic/local/journal/{it}.json")).exists())
}

/// The number of changes that the next start finds.
#[track_caller]
pub fn start_again(vault: &Vault) -> u64 {
    let run = vault.run(&["call", "changes"]);
    assert!(!has_plan(vault), "{run:?}");
    run.json()["_total"].as_u64().unwrap()
}

/// A process that waits in the middle of its write.
#[cfg_attr(windows, allow(dead_code))]
pub struct Paused {
    process: Child,
    _messages: BufReader<ChildStderr>,
}

#[cfg_attr(windows, allow(dead_code))]
impl Paused {
    /// `None` if the command ends before that point.
    pub fn at(point: usize, command: &mut Command) -> Option<Paused> {
        command.env("WIKIC_TEST_WAIT_AT", point.to_string());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut messages = BufReader::new(process.stderr.take().unwrap());
        if (&mut messages).lines().any(|line| line.unwrap() == "waiting") {
            return Some(Paused { process, _messages: messages });
        }
        process.wait().unwrap();
        None
    }

    pub fn signal(&self, name: &str) {
        let sent =
            Run::of(Command::new("kill").args([format!("-{name}"), self.process.id().to_string()]));
        assert_eq!(sent.code, 0);
    }

    pub fn resume(self) -> Output {
        self.process.wait_with_output().unwrap()
    }
}
