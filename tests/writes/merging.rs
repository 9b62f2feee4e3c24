//! Where `wikic merge` puts each part of a note.

use super::*;

fn vault(a: &str, b: &str, link: &str) -> Vault {
    Vault::new(&format!(
        "//- .obsidian/app.json\n{{}}\n//- a.md\n{a}\n//- b.md\n{b}\n//- c.md\n{link}"
    ))
}

#[test]
fn each_text_stays_under_its_own_heading() {
    for (a, b, expected) in [
        (
            "## S\nAs\n### Sub\nAsub\n### New\nn",
            "## S\nBs\n\n### Sub\nBsub\n\n### Rejected\nno",
            "## S\nBs\n\nAs\n\n### Sub\nBsub\n\nAsub\n\n### Rejected\nno\n\n### New\nn",
        ),
        (
            "Intro\n## Books\n\nb\n\n# Clips\n\nc\n\n# Talks\n\nt",
            "## Clips\n\nd\n\n# Later\nl",
            "Intro\n\n## Clips\n\nd\n\nc\n\n## Books\n\nb\n\n# Later\nl\n\n# Talks\n\nt",
        ),
    ] {
        let vault = vault(a, b, "");
        let run = vault.run(&["merge", "a", "--into", "b"]);
        let text = vault.read("b.md");
        assert_eq!(text.rsplit("---\n").next().unwrap().trim(), expected, "{run:?}");
    }
}

#[test]
fn a_link_never_comes_to_mean_the_other_notes_text() {
    for (a, b, link, words) in [
        ("A ^id", "B ^id", "[[a#^id]]", "the id `id`"),
        ("## X\n### Sub\na", "## Y\n### Sub\nb", "[[a#Sub]]", "heading `Sub`"),
    ] {
        let vault = vault(a, b, link);
        let (before, run) = (vault.user_files(), vault.run(&["merge", "a", "--into", "b"]));
        assert!(run.code != 0 && run.stderr.contains(words), "{run:?}");
        assert_eq!(vault.user_files(), before);
    }
}

#[test]
fn the_files_name_becomes_an_alias_too() {
    let vault = vault("# Mantras", "B", "");
    vault.run(&["merge", "a", "--into", "b"]);
    assert!(
        vault.read("b.md").contains("aliases:\n  - Mantras\n  - a\n"),
        "{}",
        vault.read("b.md")
    );
}
