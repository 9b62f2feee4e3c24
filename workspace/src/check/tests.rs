use std::fs;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use wikic_compiler::text::Encoding;

use crate::workspace::{OpenOptions, Workspace};

const SCHEMA: &str = "
name: s
version: 1.0.0
types:
  task:
    sections: { steps: {} }
    fields: { status: { enum: [open, done] }, due: { type: date }, source: {}, owner: {} }
";

/// Lines as they are written, and as they are fixed. An empty fix means that the line stays.
const FIELDS: [(&str, &str); 6] = [
    ("status: Done # for now", "status: done # for now"),
    ("due:   2026/03/25", "due:   2026-03-25"),
    ("source: Book: part two", "source: \"Book: part two\""),
    ("owner: [[Big oak]]", "owner: \"[[oak|Big oak]]\""),
    ("tags: [ a,b ]  ", ""),
    ("# owner: [[oak]]", ""),
];
const BLOCKS: [(&str, &str); 10] = [
    ("🧭 [[Big oak#Age]][[Big oak|é]]  ", "🧭 [[oak#Age|Big oak]][[oak|é]]  "),
    ("|a|b|\n|-|-|\n|[[Big oak|x]]|y|", "|a|b|\n|-|-|\n|[[oak\\|x]]|y|"),
    ("> * [o](OAK.md 'Title')", "> * [o](oak.md 'Title')"),
    ("[[oka]] [[oak#Aeg]]", ""),
    ("[[Big oak]] <!-- wikic-ignore non-portable-link -->", ""),
    ("[[oak]] <!-- wikic-ignore non-portable-link -->", ""),
    ("```\n[[Big oak]]\n```", ""),
    ("%% [[Big oak]] %%", ""),
    ("\ttab\u{a0}and e\u{301} ", ""),
    ("***", ""),
];

/// The bytes of a note after its fixes.
fn fixed(note: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    for (path, bytes) in [
        ("wikic.toml", b"mems.m.schemas = ['s.yaml']".as_slice()),
        ("s.yaml", SCHEMA.as_bytes()),
        ("oak.md", b"# Big oak\n## Age"),
        ("a.md", note),
    ] {
        fs::write(root.join(path), bytes).unwrap();
    }
    let mut workspace = Workspace::open(&root, OpenOptions::default());
    assert!(workspace.setup_reports().is_empty());
    let mut files = workspace.plan_fixes(&[String::new()], &[]);

    let snapshot = workspace.snapshot();
    assert_eq!(snapshot.content(snapshot.file("a.md").unwrap()).to_bytes().unwrap(), note);
    assert!(files.iter().all(|file| &*file.path == "a.md"));
    files.pop().map_or(note.into(), |file| file.encoding.encode(&file.after))
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn fixes_change_their_findings_and_no_other_byte(
        fields in subsequence(&FIELDS[..], 0..=6).prop_shuffle(),
        blocks in prop::collection::vec(select(&BLOCKS[..]), 0..6),
        endings in prop::collection::vec(select(&["\n", "\r\n"][..]), 1..4),
        encoding in select(&[Encoding::Utf8, Encoding::Utf8Bom, Encoding::Utf16Le, Encoding::Utf16Be][..]),
    ) {
        let saved = |is_fixed: bool| {
            let pick = |(old, new): &(&'static str, &'static str)| if is_fixed && !new.is_empty() { *new } else { *old };
            let fields = String::from_iter(fields.iter().flat_map(|it| [pick(it), "\n"]));
            let blocks = String::from_iter(blocks.iter().flat_map(|it| ["\n\n", pick(it)]));
            let text = format!("---\ntype: task\n{fields}---{blocks}");
            let starts = [&""].into_iter().chain(endings.iter().cycle());
            encoding.encode(&String::from_iter(starts.zip(text.split('\n')).flat_map(|(a, b)| [*a, b])))
        };
        prop_assert_eq!(fixed(&saved(false)), saved(true));
    }

    #[test]
    fn fixing_any_text_twice_is_fixing_it_once(
        lead in select(&["", "\n---\ntype: task\n", "---\ntype: task\n"][..]),
        parts in prop::collection::vec(select(&[
            "\n", "\n", "\r\n", "\n---\n", " ", "- ", "|", "\n|-|-|\n", "[[Big oak]]", "[[oak|a]]",
            "[o](OAK.md)", "[[", "]]", "status: ", "Status: ", "OPEN", "owner: ", ": ", "'", "\"",
            "@", "## ", "STEPS", "&a ", "*a", "é", "\\",
        ][..]), 0..24),
    ) {
        let once = fixed(format!("{lead}{}", parts.concat()).as_bytes());
        prop_assert_eq!(String::from_utf8(fixed(&once)), String::from_utf8(once));
    }
}
