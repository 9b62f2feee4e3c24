//! What notes, file names and arguments hold cannot steer or mislead a terminal.

#[cfg(unix)]
use std::process::Command;

use serde_json::json;

use crate::support::{Run, Vault};

const CONTROLS: [char; 9] = [
    '\u{202e}',
    '\u{2066}',
    '\u{200f}',
    '\u{200b}',
    '\u{2028}',
    '\u{feff}',
    '\u{e0041}',
    '\u{9b}',
    '\u{7f}',
];
const READABLE: &str = "שלום می\u{200c}خواهم 👩\u{200d}💻";

fn hostile() -> String {
    String::from_iter(CONTROLS.iter().flat_map(|it| [*it, 'x']))
}

#[track_caller]
fn assert_is_tame(run: &Run, args: &[&str]) {
    let printed = format!("{}{}", run.stdout, run.stderr);
    assert!(!printed.contains(CONTROLS), "{args:?} prints {printed:?}");
    let spellings = ["202e", "202E", "8238"];
    assert!(spellings.iter().any(|it| printed.contains(it)), "{args:?} leaves it out: {printed}");
}

#[test]
fn no_command_or_format_prints_a_control() {
    let (bad, vault) = (hostile(), Vault::new("//- wikic.toml\nmems.m.schemas = ['memory@1.0.0']"));
    let name = "a\u{202e}b.md";
    let head = format!("---\n\"key\\u202e\": v\n---\n# Oak {bad}\n\n");
    vault.write(name, format!("{head}An oak {bad} grows tall. [[gone{bad}]]\n"));
    let memory =
        json!({"memories": [{"title": "Oak\u{202e}", "content": format!("An oak {bad}")}]});
    vault.run(&["call", "remember", &memory.to_string()]);
    let relation = json!({"from": "m--a\u{202e}b", "type": "RELATED_TO", "to": "m--oak",
        "reason": bad, "session": bad});
    let related = vault.run(&["call", "relate", &relation.to_string()]).json();
    let change = related["change_id"].as_str().unwrap_or_else(|| panic!("{related}"));
    let entity = json!({"id": name}).to_string();

    let mut commands = vec![
        vec!["show", name],
        vec!["show", name, "--format", "json"],
        vec!["show", &bad],
        vec!["search", "oak"],
        vec!["search", "oak", "--format", "json"],
        vec!["ask", "oak", "grows", "tall"],
        vec!["context"],
        vec!["call", "entity", &entity],
        vec!["call", "entity", &entity, "--text"],
        vec!["review", "list"],
        vec!["review", "show", change],
        vec!["rename", name, "b.md", "--dry-run"],
        vec!["import", name, "--dry-run"],
        vec!["check", "--format", &bad],
        vec![&bad],
    ];
    let findings = ["human", "concise", "json", "github", "sarif", "junit"];
    commands.extend(findings.map(|format| vec!["check", "--format", format]));
    let graphs = ["json", "dot", "graphml", "mermaid"];
    commands.extend(graphs.map(|format| vec!["graph", "--format", format]));
    for args in commands {
        assert_is_tame(&vault.run(&args), &args);
    }
}

#[test]
fn json_and_yaml_keep_their_values() {
    let (bad, vault) = (hostile(), Vault::new(""));
    for name in ["a.md", "b.md", "c.md"] {
        vault.write(name, format!("---\ntype: tree\n\"k\\u202e\": 1\n---\n# Oak\n\n{bad}\n"));
    }
    assert_eq!(vault.run(&["show", "a", "--format", "json"]).json()["content"], bad);
    let inferred = vault.run(&["schema", "infer"]);
    assert_is_tame(&inferred, &["schema", "infer"]);
    let schema: serde_json::Value = serde_yaml::from_str(&inferred.stdout).unwrap();
    assert!(schema.to_string().contains("\"k\u{202e}\""), "{schema}");
}

#[test]
fn other_scripts_and_emoji_stay_readable() {
    let vault = Vault::new(&format!("//- a.md\n# {READABLE}\n\nOak [[{READABLE} gone]]\n"));
    for args in [&["show", "a"][..], &["search", "oak"], &["check"], &["graph", "--format", "dot"]]
    {
        let printed = vault.run(args).stdout;
        assert!(printed.contains(READABLE), "{args:?} prints {printed}");
    }
}

#[test]
fn a_note_is_shown_alike_with_any_line_ending() {
    let [lf, crlf, cr] = ["\n", "\r\n", "\r"].map(|ending| {
        let vault = Vault::new("");
        vault.write("a.md", ["# Oak", "", "It grows.", ""].join(ending));
        vault.run(&["show", "a"]).stdout
    });
    assert!(lf.contains("# Oak\n\nIt grows.\n") && crlf == lf && cr == lf, "{cr:?}");
}

#[test]
fn a_finding_points_at_its_place_after_a_control() {
    let printed = Vault::new("//- a.md\n\u{202e} [[gone]]").run(&["check"]).stdout;
    assert!(printed.contains("| \\u{202e} [[gone]]\n  |          ^^^^^^^^\n"), "{printed}");
}

#[cfg(unix)]
#[test]
fn a_patch_applies_when_piped_and_is_spelled_out_for_a_person() {
    let (bad, vault) = (hostile(), Vault::new("//- b.md\n"));
    let (name, rest) = ("a \"\u{202e}.md", format!("---\n{bad}\u{c}\u{1b}[2J\n"));
    vault.write(name, format!("---\nup: [[b]]\n{rest}"));
    let args = ["check", "--diff"];
    let coloured = Run::of(vault.command(&args).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"));
    assert_is_tame(&coloured, &args);

    vault.write("fix.patch", vault.run(&args).stdout);
    let applied =
        Run::of(Command::new("git").current_dir(&vault.root).args(["apply", "fix.patch"]));
    assert_eq!(applied.code, 0, "{applied:?}");
    assert_eq!(vault.read(name), format!("---\nup: \"[[b]]\"\n{rest}"));
}
