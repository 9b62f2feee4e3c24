use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::support::Vault;

struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn start(vault: &Vault) -> Watching {
        let mut command = vault.command(&["check", "--watch", "--format", "concise"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        forward(child.stdout.take().unwrap(), sender.clone());
        forward(child.stderr.take().unwrap(), sender);
        Watching { child, lines }
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        while !self.lines.recv_timeout(Duration::from_secs(60)).unwrap().contains(words) {}
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn forward(stream: impl Read + Send + 'static, sender: Sender<String>) {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
}

#[test]
fn it_follows_edits_and_outlives_a_broken_config() {
    let vault = Vault::new("//- a.md\n[[fern]]");
    let watching = Watching::start(&vault);
    watching.wait_for("1 error");
    vault.write("fern.md", "");
    watching.wait_for("2 files with 1 link: no findings");
    vault.write("wikic.toml", "rulez.unresolved-link = 'warn'");
    watching.wait_for("unknown key `rulez`");
    vault.write("wikic.toml", "rules.unresolved-link = 'warn'");
    std::fs::remove_file(vault.path("fern.md")).unwrap();
    watching.wait_for("a.md:1:1: warning[unresolved-link]");
}

#[cfg(unix)]
#[test]
fn it_says_that_its_folder_is_gone_and_follows_the_next_one() {
    let vault = Vault::new("//- a.md\n[[fern]]");
    let watching = Watching::start(&vault);
    watching.wait_for("1 error");
    std::fs::remove_dir_all(&vault.root).unwrap();
    watching.wait_for("folder is gone");
    vault.write("b.md", "[[moss]]");
    watching.wait_for("b.md:1:1");
    vault.write("moss.md", "");
    watching.wait_for("2 files with 1 link: no findings");
}

#[test]
fn the_help_of_each_watching_command_names_the_switch_for_polling() {
    for command in ["check", "lsp", "mcp", "serve"] {
        assert!(Vault::new("").run(&[command, "--help"]).stdout.contains("WIKIC_POLL=1"));
    }
}
