use crate::support::Vault;

const OLD: &str = "//- a.md\nOne [[gone]].\nTwo [[gone]].\n//- x/b.md\n[[lost]] [[a#Nowhere]]";
const USE: [&str; 2] = ["--baseline", "base.json"];
const UPDATE: [&str; 4] = ["check", "--baseline", "base.json", "--update-baseline"];

fn adopted() -> Vault {
    let vault = Vault::new(&format!("{OLD}\n//- wikic.toml"));
    let run = vault.run(&UPDATE);
    assert!(run.code == 0 && run.stderr.contains("recorded 4 findings"), "{run:?}");
    vault
}

#[test]
fn old_findings_stay_accepted_when_lines_move_or_change() {
    let vault = adopted();
    vault.write("a.md", "\u{feff}# New\r\n\r\nTwo [[gone]].\r\n\r\nReworded: [[Gone|it]]\r\n");
    assert_eq!(vault.findings(&USE), [""; 0]);
    assert_eq!(vault.run(&[&["check", "--deny", "warnings"], &USE[..]].concat()).code, 0);
    assert_eq!(vault.findings(&["-C", "x", "--baseline", "../base.json"]), [""; 0]);
    assert_eq!(vault.findings(&[]).len(), 4);
}

#[test]
fn a_new_finding_fails_even_beside_its_twins() {
    let vault = adopted();
    vault.write("a.md", "One [[gone]].\nNew [[gone]].\nTwo [[gone]].\n[[lost]]");
    assert_eq!(vault.findings(&USE), ["a.md:2:5 unresolved-link", "a.md:4:1 unresolved-link"]);
    assert_eq!(vault.run(&[&["check"], &USE[..]].concat()).code, 1);
}

#[test]
fn an_update_drops_what_was_mended_in_the_given_paths_only() {
    let vault = adopted();
    let before = vault.read("base.json");
    vault.run(&UPDATE);
    assert_eq!(vault.read("base.json"), before);

    vault.write("gone.md", "");
    let run = vault.run(&[&["check"], &USE[..]].concat());
    assert!(run.code == 0 && run.stderr.contains("2 mended findings"), "{run:?}");
    assert!(!vault.run(&[&["check", "x"], &USE[..]].concat()).stderr.contains("mended"));
    vault.run(&[&UPDATE[..], &["a.md"]].concat());
    let after = vault.read("base.json");
    assert!(!after.contains("gone") && after.contains("lost"), "{after}");
}

#[test]
fn the_first_format_stays_readable() {
    let vault = Vault::new("//- pa\u{302}te.md\n[[gone]]");
    let entry =
        r#"{"path": "pâte.md", "rule": "unresolved-link", "subject": "gone", "context": "0"}"#;
    for entry in [entry.into(), entry.replace('â', "a\u{302}")] {
        vault.write("base.json", format!("\u{feff}{{\"format\": 1, \"findings\": [\r\n{entry}]}}"));
        assert_eq!(vault.findings(&USE), [""; 0]);
    }
}

#[test]
fn a_file_that_is_no_baseline_stops_the_check_and_is_kept() {
    let vault = Vault::new(OLD);
    let missing = vault.run(&[&["check"], &USE[..]].concat());
    assert!(missing.code == 2 && missing.stderr.contains("--update-baseline"), "{missing:?}");
    for (text, cause) in [
        (r#"{"format": 2, "findings": {}}"#, "it is format 2"),
        ("{\"format\": 1, \"findings\": [\n<<<<<<< HEAD", "line 2 column 1"),
        ("# My notes", "not a baseline"),
    ] {
        vault.write("base.json", text);
        let run = vault.run(&UPDATE);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
        assert_eq!(vault.read("base.json"), text);
    }
}

#[test]
fn a_faulty_schema_is_never_accepted() {
    let vault =
        Vault::new("//- wikic.toml\nmems.m.schemas = ['s.yaml']\n//- s.yaml\ntypes: [\n//- a.md");
    assert_ne!(vault.run(&UPDATE).code, 0);
}

#[test]
fn a_subfolder_that_is_its_own_workspace_cannot_replace_the_whole() {
    let vault = Vault::new(OLD);
    vault.run(&UPDATE);
    let whole = vault.read("base.json");
    let run = vault.run(&[&UPDATE[..], &["x"]].concat());
    assert!(run.code == 2 && run.stderr.contains("would drop"), "{run:?}");
    assert_eq!(vault.read("base.json"), whole);
}
