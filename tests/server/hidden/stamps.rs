//! A visibility that cannot be read hides its note.

use serde_json::json;

use super::MARKER;
use crate::support::Vault;
use crate::support::mcp::each;
use crate::team;

const UNCLEAR: [&[u8]; 9] = [
    b"---\nwikic: { session: a }\nwikic: { visibility: private }\n---\n",
    b"---\nwikic: { visibility: private\n---\n",
    b"---\n<<<<<<< ours\nwikic: { visibility: org }\n=======\nwikic: { visibility: private }\n>>>>>>> theirs\n---\n",
    b"---\nwikic: { visibility: [private] }\n---\n",
    b"---\nwikic:\n  visibility: private\n",
    b"---\nWikic: { Visibility: private }\n---\n",
    b"---\nbase: &base { visibility: private }\nwikic: { <<: *base }\n---\n",
    b"---\ntitle: Cr\xE8me\nwikic: { visibility: private }\n---\n",
    b"---\nvisibility: private\n---\n",
];

#[test]
fn a_note_whose_visibility_cannot_be_read_is_hidden_and_the_operator_is_told() {
    let vault = team("//- wiki/open/broken.md\n---\ntitle: a: b\n---\nTo be mended.\n");
    for (number, start) in UNCLEAR.iter().enumerate() {
        let body = format!("# {MARKER}\nSee [[kiln]].\n");
        vault.write(&format!("wiki/open/{MARKER}{number}.md"), [start, body.as_bytes()].concat());
    }
    for principal in ["helper", "ana"] {
        let mut reader = vault.mcp(&["--as", principal]);
        for (tool, arguments) in [
            ("search", json!({})),
            ("overview", json!({})),
            ("check", json!({})),
            ("entity", json!({"id": "kiln", "include": ["backlinks"]})),
        ] {
            let answer = reader.call(tool, arguments).to_string();
            assert!(!answer.contains(MARKER), "{tool}: {answer}");
        }
        assert_eq!(reader.call("search", json!({}))["_total"], 3);
        let findings = reader.call("check", json!({}))["diagnostics"].take();
        assert_eq!(each(&findings, "path"), ["wiki/open/broken.md"]);
    }
    let told =
        || vault.findings(&[]).iter().filter(|it| it.ends_with("unclear-visibility")).count();
    assert_eq!(told(), UNCLEAR.len());

    // Neither a fix nor a promotion that leaves the doubt opens a note.
    vault.run(&["check", "--fix"]);
    assert_eq!(vault.run(&["review", "promote", &format!("{MARKER}5")]).code, 1);
    assert_eq!(told(), UNCLEAR.len());
    assert_eq!(vault.run(&["review", "promote", &format!("{MARKER}3")]).code, 0);
    assert_eq!(told(), UNCLEAR.len() - 1);
}

#[test]
fn an_agent_cannot_take_its_write_out_of_review_by_an_unclear_stamp() {
    let vault = team("");
    let note =
        json!({"title": "A", "scope": "wiki/open", "metadata": {"wikic.visibility": "private"}});
    assert!(vault.mcp(&["--as", "helper"]).try_call("create", note).is_error);
    assert!(!vault.path("wiki/open/a.md").exists());
}

#[test]
fn without_principals_a_bare_visibility_hides_nothing() {
    let vault = Vault::new("//- repo.md\n---\nvisibility: private\n---\n# Repo\n");
    let mut agent = vault.mcp(&[]);
    agent.call("create", json!({"title": "Other", "metadata": {"visibility": "private"}}));
    assert_eq!(agent.call("search", json!({}))["_total"], 2);
    assert_eq!(vault.findings(&[]), [""; 0]);
}
