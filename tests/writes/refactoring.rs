//! What a refactoring takes along, and what it says that it has left.

use super::*;

const VAULT: &str = r#"//- .obsidian/types.json
{"types": {"rating": "number"}}
//- a.md
---
tags: [book]
rating: 7
---
## Plan #work
A rating of a book.
//- b.md
[[a#Plan work]]
```dataview
TABLE rating FROM #book
```
rating:: 3
//- c.base
display:
  note.rating: Stars
filters: not(empty(note.rating)
//- d.canvas
{"nodes": [{"id": "book", "type": "text", "text": "Read\n#book"}]}
//- t.md
<%* const a = 1 %>
rating: 1
//- view.js
page.rating"#;

#[track_caller]
fn refactor(vault: &Vault, arguments: &[&str]) -> String {
    let run = vault.run(&[&["refactor"], arguments].concat());
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[test]
fn what_keeps_the_old_name_is_listed() {
    let vault = Vault::new(VAULT);
    let output = refactor(&vault, &["rename-tag", "book", "novel"]);
    assert!(output.contains("stands at b.md:3, d.canvas:1\n"), "{output}");
    let before = vault.user_files();
    let output = refactor(&vault, &["rename-field", "rating", "score"]);
    assert!(output.contains("stands at b.md:3, b.md:5, c.base:3, t.md:2, view.js:1\n"), "{output}");
    assert!(vault.read("c.base").contains("note.score: Stars"));
    assert_eq!(vault.read(".obsidian/types.json").trim(), r#"{"types": {"score": "number"}}"#);

    let id = output.split("recorded as ").nth(1).unwrap().split(')').next().unwrap();
    assert_eq!(vault.run(&["review", "revert", id]).code, 0);
    assert_eq!(vault.user_files(), before);
    let arguments = json!({"action": "rename-field", "old": "rating", "new": "score"});
    let warnings = agent(&vault).call("refactor", arguments)["warnings"].to_string();
    assert!(
        warnings.contains("types.json") && vault.read(".obsidian/types.json").contains("rating")
    );
}

#[test]
fn a_heading_keeps_its_tags() {
    let vault = Vault::new(VAULT);
    refactor(&vault, &["rename-heading", "Plan", "Idea"]);
    assert!(
        vault.read("a.md").contains("## Idea #work\n") && vault.read("b.md").contains("[[a#Idea")
    );
}

#[test]
fn a_refusal_names_its_cause() {
    let vault = Vault::new(&format!("{CONCEPTS}## Relationships\n- **DEPENDS_ON**: [[retry]]"));
    for (arguments, words) in [
        (&["refactor", "unset", "zz"][..], "no note has the field `zz`"),
        (&["refactor", "rename-tag", "zz", "y"], "no note has the tag `zz`"),
        (&["refactor", "rename-relationship", "DEPENDS_ON", "NEEDS"], "a built-in schema"),
    ] {
        let run = vault.run(arguments);
        assert!(run.code != 0 && run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn deleting_a_source_names_what_quotes_it() {
    let vault = Vault::new(
        "//- wikic.toml\nmems.m.schemas = ['memory@1.0.0']\n//- mail.md\n---\ntype: source\n---\nWe open at seven.\n\
        //- hours.md\n---\ntype: fact\nsource: \"[[mail]]\"\nquote: We open at seven.\n---\nWe open at seven.",
    );
    let run = vault.run(&["delete", "mail"]);
    assert!(run.stdout.contains("nothing backs the quote in `hours.md`"), "{run:?}");
}
