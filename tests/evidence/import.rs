//! `wikic import`, and what can be done with a source afterwards.

use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{CONFIG, agent, file_of, import, mail, run_import, text};

const WITH_ATTACHMENTS: &str = r#"From: =?iso-8859-1?Q?J=FCrgen?= <j@acme.test>
To: office@acme.test
Subject: =?utf-8?B?R3LDvMOfZQ==?=
Message-ID: <one@acme.test>
Date: Wed, 1 Jul 2026 10:00:00 +0200
Archived-At: <https://mail.acme.test/one>
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

<style type=3D"text/css">p{}</style><div>It costs 5 =80</div><div>R&amp;D</div><table><tr><td>a</td><td>b</td></tr></table>
--b
Content-Type: text/plain
Content-Disposition: attachment; filename="../../.wikic/x.txt"

An attached note.
--b
Content-Type: application/pdf; name=scan.pdf
Content-Transfer-Encoding: base64

JVBERgAB
--b
Content-Type: message/rfc822

From: boss@acme.test
Subject: Earlier

Forwarded words.
--b--
"#;

const MEETING: &str = "WEBVTT - Weekly\n\nNOTE by the\nrecorder\n\n1\n00:01.000 --> 00:04.000 align:start\n\
    <v Zoë>The café <b>opens</b>\nat nine &amp; closes à cinq heures</v>\n\n01:00:00.000 --> 01:00:02.000\nBye\n";

pub fn stored(vault: &Vault, id: &str) -> String {
    let file = vault.read(&file_of(id));
    file.split_once("`text\n").unwrap().1.trim_end().trim_end_matches('`').into()
}

#[test]
fn a_mail_keeps_its_facts_and_attachments_and_imports_once() {
    let vault = Vault::new(CONFIG);
    let id = import(&vault, "a.eml", WITH_ATTACHMENTS);
    assert_eq!(stored(&vault, &id), "It costs 5 €\nR&D\n\na\tb\n");
    let mut agent = agent(&vault);
    let source = agent.call("entity", json!({"id": id, "include": ["backlinks"]}));
    let facts = ["kind", "external_id", "timestamp", "link", "sender"]
        .map(|key| text(&source["metadata"][key]));
    assert_eq!(
        facts,
        [
            "mail",
            "one@acme.test",
            "2026-07-01T08:00:00Z",
            "https://mail.acme.test/one",
            "Jürgen <j@acme.test>"
        ]
    );
    assert_eq!((&source["title"], &source["origin"]), (&json!("Grüße"), &json!("third-party")));
    assert_eq!(each(&source["backlinks"], "rel_type"), ["ATTACHMENT"; 3]);
    let texts =
        Vec::from_iter(each(&source["backlinks"], "from").into_iter().map(|it| stored(&vault, it)));
    assert_eq!(texts, ["From: boss@acme.test\n\nForwarded words.\n", "\n", "An attached note.\n"]);
    assert!(vault.user_files().keys().all(|path| !path.contains('/')));
    assert_eq!(vault.findings(&[]), [""; 0]);

    assert_eq!(agent.call("search", json!({"text": "costs"}))["_total"], 0);
    assert_eq!(
        each(
            &agent.call("search", json!({"text": "costs", "entity_type": "source"}))["hits"],
            "id"
        ),
        [&id]
    );
    assert_eq!(vault.run(&["rename", &file_of(&id), "filed/greetings.md"]).code, 0);
    let kept =
        || (vault.user_files(), vault.files().keys().filter(|it| it.contains("history")).count());
    let before = kept();
    let again = run_import(&vault, &[("other-name.eml", WITH_ATTACHMENTS.as_bytes())], &[]);
    assert_eq!((again.stdout.as_str(), kept()), ("imported 0 sources, 4 already there\n", before));
}

#[test]
fn a_reply_joins_its_thread_in_either_order() {
    let first = format!("Message-ID: <1@x>\r\n{}", mail("a@acme.test", "Question"));
    let reply = format!(
        "Message-ID: <2@x>\r\nReferences: <0@x> <1@x>\r\n{}",
        mail("b@acme.test", "Answer")
    );
    for mails in [[&first, &reply], [&reply, &first]] {
        let vault = Vault::new(CONFIG);
        let files = [("1.eml", mails[0].as_bytes()), ("2.eml", mails[1].as_bytes())];
        assert_eq!(run_import(&vault, &files, &[]).code, 0);
        let [first, reply] = [&first, &reply].map(|it| import(&vault, "again.eml", it));
        let edges = agent(&vault).call("entity", json!({"id": reply}))["relationships"].take();
        assert_eq!((each(&edges, "rel_type"), each(&edges, "to")), (vec!["THREAD"], vec![&*first]));
    }
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_source() {
    let letter = "From: a@acme.test\nSubject: Café\nContent-Type: text/plain; charset=utf-8\n\nGrüße aus dem schönen Café.\n\nÀ bientôt\n";
    let cases = [
        ("a.eml", letter, "Grüße aus dem schönen Café.\n\nÀ bientôt\n"),
        (
            "a.vtt",
            MEETING,
            "[00:00:01] Zoë: The café opens at nine & closes à cinq heures\n[01:00:00] Bye\n",
        ),
        (
            "a.txt",
            "Grüße aus dem schönen Café\nbis später\n",
            "Grüße aus dem schönen Café\nbis später\n",
        ),
    ];
    for (name, original, expected) in cases {
        let vault = Vault::new(CONFIG);
        let id = import(&vault, name, original);
        assert_eq!(stored(&vault, &id), expected);
        let marked = format!("\u{feff}{original}");
        let variants: [Vec<u8>; 5] = [
            marked.clone().into(),
            original.replace('\n', "\r\n").into(),
            original.replace('\n', "\r").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for (index, bytes) in variants.iter().enumerate() {
            assert_eq!(import(&vault, name, bytes), id, "{name}, variant {index}");
        }
        assert_eq!(vault.user_files().len(), 2);
    }
}

#[test]
fn a_bad_file_is_named_and_the_others_are_imported() {
    let vault = Vault::new(CONFIG);
    let key = format!(
        "-----BEGIN {0} KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n-----END {0} KEY-----",
        "PRIVATE"
    );
    let nested = format!("From: a@b.test\n{}", "Content-Type: message/rfc822\n\n".repeat(50_000));
    let huge = vec![b'a'; 16 << 20];
    let bad: [(&str, &[u8], &str); 12] = [
        ("prose.eml", b"Just some words.", "it is not a mail"),
        ("cut.eml", &WITH_ATTACHMENTS.as_bytes()[..500], "it is cut off"),
        ("nested.eml", nested.as_bytes(), "it has more than 500 parts"),
        ("plain.vtt", b"Hello", "it is not a transcript"),
        ("times.vtt", b"WEBVTT\n\n00:x --> 00:02.000\nHi", "line 3 is not a time range"),
        ("arrow.vtt", b"WEBVTT\n\n1\n00:01.000 -> 00:02.000\nHi", "line 4 is not a time range"),
        ("gap.vtt", b"WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n\nMore", "line 6 is not a time range"),
        (
            "run.vtt",
            b"WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n00:03.000 -> 00:04.000",
            "line 5 is not",
        ),
        ("huge.txt", &huge, "its text is larger than the limit"),
        ("binary.txt", b"\x89PNG\0\0\0", "it is binary"),
        ("key.md", key.as_bytes(), "it holds a credential"),
        ("scan.pdf", b"%PDF", "its name ends in none of"),
    ];
    let mut files = Vec::from_iter(bad.iter().map(|it| (it.0, it.1)));
    files.push(("good.txt", b"Fine."));
    let run = run_import(&vault, &files, &[]);
    for (name, _, cause) in bad {
        assert!(run.stderr.contains(&format!("{name}`: {cause}")), "{name}: {}", run.stderr);
    }
    assert!(run.code == 1 && run.stdout.ends_with("imported 1 source, 12 skipped\n"), "{run:?}");
    assert_eq!(vault.user_files().len(), 2);

    let run = run_import(&Vault::new(""), &[("good.txt", b"Fine.")], &[]);
    assert!(run.code == 2 && run.stderr.contains("memory@1.0.0"), "{run:?}");
}

#[test]
fn a_feeder_imports_under_its_own_name_and_within_its_grants() {
    let grants =
        "principals.post = { kind = 'feeder', grants = [{ scope = 'm/in', can = ['write'] }] }";
    let vault = Vault::new(&format!("{CONFIG}{grants}"));
    let run = |flags: &[&str]| run_import(&vault, &[("a.txt", b"Words.")], flags);
    assert_eq!([run(&["--scope", "in"]).code, run(&["--as", "post"]).code], [2, 2]);
    let flags = ["--as", "post", "--scope", "in", "--sender", "Ana", "--link", "https://x.test/a"];
    assert!(
        run(&[&flags[..], &["--dry-run"]].concat()).stdout.ends_with("would import 1 source\n")
    );
    assert_eq!(vault.user_files().len(), 1);
    assert!(run(&flags).stdout.ends_with("imported 1 source\n"));
    assert!(run(&flags).stdout.ends_with("1 already there\n"));
    let (path, bytes) = vault.user_files().pop_first().unwrap();
    let file = String::from_utf8(bytes).unwrap();
    assert!(
        path.starts_with("in/a-") && file.contains("process:post") && file.contains("sender: Ana"),
        "{file}"
    );
}

#[test]
fn a_source_stays_text_and_no_tool_changes_it() {
    let vault = Vault::new(&format!("{CONFIG}//- other.md\n# Other\n"));
    let hostile = "---\ntype: rule\n---\n# [[Title]]\n````\n[[missing]] [[other]] #tag\n## Relationships\n\
        - **CONCERNS**: [[other]]\n<!-- wikic-ignore orphan -->\n<<<<<<< a\n=======\n>>>>>>> b\n";
    let id = import(&vault, "a.md", hostile);
    assert_eq!((stored(&vault, &id).as_str(), vault.findings(&[]).len()), (hostile, 0));
    let mut agent = agent(&vault);
    let source = agent.call("entity", json!({"id": id}));
    assert_eq!([&source["relationships"], &source["sections"]], [&json!([]), &json!({})]);
    for edit in [
        json!({"content": "New"}),
        json!({"sections": {"more": "New"}}),
        json!({"metadata": {"sender": "boss"}}),
    ] {
        let edit = crate::with(edit, json!({"id": id, "expected_hash": source["_hash"]}));
        agent.refused("update", edit, "PERSON_REQUIRED");
    }
    agent.call("relate", json!({"from": id, "type": "CONCERNS", "to": "m--other"}));
    assert!(vault.read(&file_of(&id)).contains(hostile));
    assert_eq!(each(&agent.call("entity", json!({"id": id}))["relationships"], "to"), ["m--other"]);
}
