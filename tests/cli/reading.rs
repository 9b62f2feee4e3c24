//! Files as they are really saved, and files that cannot be read.

use crate::support::Vault;

const CONFIG: &str = "exclude = [\"brouillés/**\"]\n[mems.cuisine]\npath = \".\"\n";
const NOTE: &str = "---\ntitle: Crème\ntype: recipe\nsee: \"[[pâte]]\"\n---\n\nÉ [[gone]]\n";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let result = |save: fn(&str) -> Vec<u8>| {
        let vault = Vault::new("//- pa\u{302}te.md\n//- brouille\u{301}s/x.md\n[[gone]]");
        vault.write("wikic.toml", save(CONFIG));
        vault.write("a.md", save(NOTE));
        (vault.findings(&[]), vault.run(&["graph"]).json())
    };
    let clean = result(|text| text.into());
    assert_eq!(clean.0, ["a.md:7:3 unresolved-link"]);
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', " \t\n").into(),
        |text| text.replacen('\n', "\r\n", 2).trim_end().into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for save in ways {
        assert_eq!(result(save), clean);
    }
}

#[test]
fn a_config_in_another_encoding_names_the_cause() {
    let vault = Vault::new("//- a.md");
    vault.write("wikic.toml", b"# caf\xE9\n");
    let run = vault.run(&["check"]);
    assert!(
        run.code == 2 && run.stderr.contains("not UTF-8") && run.stderr.contains("1:6"),
        "{run:?}"
    );
}

#[test]
fn a_bad_file_is_one_finding_and_stays_linkable() {
    let vault = Vault::new(
        "//- a.md\n[[binary#x]] [[huge]] [[latin]] [[yaml]]\n//- yaml.md\n---\nk: [\n---\n[[a]]",
    );
    vault.write("binary.md", b"\x89PNG\0\0\0\rIHDR[[gone]]");
    vault.write("huge.md", "[[gone]] ".repeat(2 << 20));
    vault.write("latin.md", b"ok\ncr\xE8me [[gone]]");
    assert_eq!(
        vault.findings(&[]),
        [
            "binary.md:1:1 invalid-encoding",
            "huge.md:1:1 unreadable-file",
            "latin.md:2:3 invalid-encoding",
            "yaml.md:2:4 invalid-frontmatter"
        ]
    );
    assert!(vault.run(&["check"]).stdout.contains("limit of 16 MiB"));
}

#[cfg(target_os = "linux")]
#[test]
fn odd_directory_entries_do_not_stop_the_run() {
    use std::os::unix::ffi::OsStrExt;
    let vault = Vault::new("//- folder.md/a.md");
    std::fs::write(vault.root.join(std::ffi::OsStr::from_bytes(b"caf\xE9.md")), "").unwrap();
    std::os::unix::fs::symlink("gone", vault.path("link.md")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(vault.path("pipe.md")).status().unwrap().success()
    );
    assert_eq!(vault.findings(&[]), ["caf\u{fffd}.md:1:1 unreadable-file"]);
}

#[test]
fn obsidian_templates_are_unchecked() {
    let vault = Vault::new(
        "//- .obsidian/templates.json\n{\"folder\": \"T [1]\"}\n//- T [1]/day.md\n---\nat: {{date}}\n---\n//- x/a.md\n[[day]]",
    );
    assert_eq!(vault.findings(&[]), [""; 0]);
    assert_eq!(vault.findings(&["x"]), [""; 0]);
    vault.write("wikic.toml", "unchecked = []");
    assert_eq!(vault.findings(&[]), ["T [1]/day.md:2:5 invalid-frontmatter"]);
}

#[test]
fn only_the_ignore_files_of_the_repository_count() {
    let vault = Vault::new(
        "//- .gitignore\n*\n//- repo/.git/info/exclude\nb.md\n//- repo/.gitignore\nc.md\n//- repo/docs/.ignore\nb.md\n//- repo/docs/b.md\n[[x]]\n//- repo/docs/c.md\n[[x]]",
    );
    assert_eq!(vault.findings(&["repo/docs"]), ["b.md:1:1 unresolved-link"]);
}
