use std::path::Path;

use crate::support::{Run, Vault};

const TEAM: &str = "
//- wikic.toml
mems.team.schemas = ['schemas/team.yaml']
//- schemas/team.yaml
name: team
types:
  decision:
    paths: ['decisions/**']
    sections:
      context: { required: true, write_rules: Say what forced a choice. }
    fields:
      status: { enum: [proposed, accepted], default: proposed, required: true }
      owner: { relationship: OWNED_BY }
relationships:
  OWNED_BY: { max: 1 }
//- kim.md";

#[test]
fn the_example_workspace_has_no_finding() {
    let vault = Vault::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("example-workspace"));
    assert_eq!(vault.findings(&[]), [""; 0]);
    vault.write("handbook/decisions/empty.md", "# Empty\n");
    assert_eq!(vault.findings(&[]).len(), 3);
}

#[test]
fn a_link_field_makes_a_typed_edge_from_a_type_given_by_path() {
    let vault = Vault::new(TEAM);
    vault.write("decisions/a.md", "---\nowner: '[[kim]]'\n---\n## Context\nx");
    let graph = vault.run(&["graph"]).json();
    assert_eq!(graph["nodes"][0]["type"], "decision");
    assert_eq!(graph["edges"][0]["rel_type"], "OWNED_BY");
}

#[test]
fn a_faulty_schema_fails_the_check_of_any_file_and_cannot_be_turned_off() {
    let vault = Vault::new(TEAM);
    vault.write("schemas/team.yaml", "name: team\ntypes:\n  a: { feilds: {} }\n");
    assert_eq!(vault.findings(&["kim.md"]), ["schemas/team.yaml:3:8 invalid-schema"]);
    assert_eq!(vault.run(&["schema", "show"]).code, 2);

    vault.write("wikic.toml", "rules.invalid-schema = 'off'\n[mems.team]\nschemas = ['gone.yaml']");
    assert_eq!(vault.findings(&[]), ["wikic.toml:3:12 invalid-schema"]);
    assert_eq!(vault.run(&["check"]).code, 1);
}

#[test]
fn a_schema_saved_on_windows_means_the_same() {
    let vault = Vault::new(TEAM);
    vault.write("decisions/a.md", "# A");
    let text = format!("\u{feff}{}", vault.read("schemas/team.yaml").replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        vault.write("schemas/team.yaml", bytes);
        assert_eq!(vault.findings(&[]), ["decisions/a.md:1:1 missing-section"]);
    }
}

#[test]
fn stale_follows_the_clock() {
    let vault = Vault::new("//- a.md\n---\nstale_after: 2030-01-01\n---");
    let code_at =
        |now| Run::of(vault.command(&["check", "--deny", "stale"]).env("WIKIC_NOW", now)).code;
    assert_eq!((code_at("2029-12-31"), code_at("2030-01-02")), (0, 1));
}

#[test]
fn new_writes_a_skeleton_where_its_type_lives_and_never_over_a_note() {
    let vault = Vault::new(TEAM);
    assert_eq!(vault.run(&["new", "Decision", "Use C++"]).stdout, "decisions/use-c.md\n");
    let expected = "---\ntype: decision\nstatus: proposed\n---\n\n# Use C++\n\n## Context\n<!-- To do: Say what forced a choice. -->\n";
    assert_eq!(vault.read("decisions/use-c.md"), expected);
    assert_eq!(vault.run(&["new", "decision", "Use", "C#"]).stdout, "decisions/use-c-2.md\n");

    let before = vault.files();
    for (args, cause) in [
        (&["decision", "use c++"][..], "exists already"),
        (&["decison", "X"], "did you mean `decision`?"),
        (&["decision", "../.."], "no file name"),
        (&["decision", "X", "--mem", "tema"], "did you mean `team`?"),
    ] {
        let run = vault.run(&[&["new"], args].concat());
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(vault.files(), before);
}

#[test]
fn show_describes_a_type_and_prints_a_schema_to_start_from() {
    let vault = Vault::new(TEAM);
    expect_test::expect![[r#"
        decision (schemas/team.yaml)
          Paths: decisions/**

        Sections
          ## Context  Say what forced a choice. (required)

        Fields
          status  (proposed | accepted; required; default proposed)
          owner   (link; makes OWNED_BY)

        Relationships
          OWNED_BY  (max 1)
    "#]]
    .assert_eq(&vault.run(&["schema", "show", "decision"]).stdout);
    assert!(vault.run(&["schema", "show"]).stdout.starts_with("mem team: team@0.1.0\n"));

    vault.write("schemas/team.yaml", vault.run(&["schema", "show", "org", "--source"]).stdout);
    assert!(vault.run(&["schema", "show"]).stdout.starts_with("mem team: org@1.0.0\n"));
    assert!(vault.run(&["schema", "show", "persn"]).stderr.contains("did you mean `person`?"));
}

#[test]
fn an_inferred_schema_passes_today_and_catches_tomorrow() {
    let vault = Vault::new("//- wikic.toml\nmems.m.schemas = ['schema.yaml']");
    for day in 1..=3 {
        vault.write(&format!("trips/{day}.md"), format!("---\nstart: 2026-05-0{day}\n---\n"));
    }
    vault.write("schema.yaml", vault.run(&["schema", "infer"]).stdout);
    assert_eq!(vault.findings(&[]), [""; 0]);
    vault.write("trips/4.md", "---\nstart: May\n---\n");
    assert_eq!(vault.findings(&[]), ["trips/4.md:2:8 invalid-field"]);
}

#[test]
fn explain_prints_the_page_of_the_manual() {
    let vault = Vault::new("");
    let page = vault.run(&["explain", "missing-section"]).stdout;
    assert!(
        page.starts_with("## missing-section")
            && include_str!("../../docs/reference/rules.md").contains(&page)
    );
    assert!(vault.run(&["explain"]).stdout.contains("orphan                  off"));
    let typo = vault.run(&["explain", "orphn"]);
    assert!(typo.code == 2 && typo.stderr.contains("did you mean `orphan`?"));
}
