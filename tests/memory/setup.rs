//! `wikic init --agent` in a code repository.

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{agent_on, checkpoint, memory, remember, with};

const CODE: &str = "//- src/main.rs\nfn main() {}\n//- README.md\n# Tool\n";

#[track_caller]
fn init(vault: &Vault, flags: &[&str]) -> String {
    let run = vault.run(&[&["init", "--agent", "claude"], flags].concat());
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

#[test]
fn memory_works_from_the_first_command_and_needs_no_scope() {
    let vault = Vault::new(CODE);
    vault.git_init();
    let printed = init(&vault, &[]);
    assert!(printed.contains("agents can keep memories in the mem `memory`"), "{printed}");
    assert_eq!(
        vault.git("status --porcelain -uall"),
        "?? .mcp.json\n?? memory/.gitkeep\n?? wikic.toml\n"
    );
    let before = vault.user_files();
    init(&vault, &[]);
    assert_eq!(vault.user_files(), before);

    let mut agent = agent_on(&vault, 1);
    let cites = memory("fix", "Tests need UTC", "See [[vault--README]].");
    assert_eq!(remember(&mut agent, cites, &[]), "memory--tests-need-utc");
    assert_eq!(agent.call("checkpoint", checkpoint("Now", "api"))["id"], "memory--api/now");
    assert_eq!(
        agent.call("create", json!({"title": "Bun", "entity_type": "technology"}))["mem"],
        "memory"
    );
    assert_eq!(
        agent.call("create", json!({"title": "Guide", "scope": "api"}))["id"],
        "vault--api/guide"
    );
    let found = agent.call("search", json!({"scope": "api", "reach": "here"}));
    assert_eq!(each(&found["hits"], "title"), ["Now", "Guide"]);
    assert_eq!(
        vault.run(&["context", "api", "--format=json"]).json()["checkpoint"]["title"],
        "Now"
    );
    let misplaced = json!({"memories": [with(memory("note", "N", "Text."), "scope", "vault")]});
    assert_eq!(
        agent.refused("remember", misplaced, "UNKNOWN_ENTITY_TYPE")["mems"],
        json!(["memory"])
    );
    assert_eq!(vault.findings(&[]), [""; 0]);
}

#[test]
fn ignored_notes_can_be_written_and_git_goes_on_ignoring_them() {
    for (ignored, config, folder) in [
        ("*.md", None, "memory"),
        ("*.md\nmemory/", None, "agent-memory"),
        ("*.md", Some("# Mine\r\nexclude = ['x']"), "memory"),
        ("*.md", Some("include = [\n  'README.md', # ours\n]\nmems.docs.path = '.'\n"), "memory"),
    ] {
        let vault = Vault::new(&format!("{CODE}\n//- .gitignore\n{ignored}"));
        config.iter().for_each(|text| vault.write("wikic.toml", text));
        vault.git_init();
        assert!(init(&vault, &[]).contains("git ignores the notes in"));
        let checked = vault.run(&["check"]).stdout;
        assert!(!checked.contains(&format!("`/{folder}` in `include`")), "{checked}");
        let written = vault.read("wikic.toml");
        assert!(
            config.unwrap_or_default().lines().skip(1).all(|it| written.contains(it)),
            "{written}"
        );

        let id = remember(&mut agent_on(&vault, 1), memory("note", "Port", "It is 80."), &[]);
        assert_eq!(id, format!("{folder}--port"));
        assert_eq!(agent_on(&vault, 2).call("context", json!({}))["recent_notes"][0]["id"], id);
        vault.commit_all();
        assert_eq!(vault.git(&format!("ls-files {folder}")), format!("{folder}/.gitkeep\n"));
    }
}

#[test]
fn the_remedy_for_an_ignored_place_works() {
    let vault = Vault::new("//- .gitignore\n*.md");
    let create =
        || vault.run(&["call", "create", r#"{"title": "A", "scope": "my [notes]"}"#]).json();
    let refusal = create();
    assert!(refusal["message"].as_str().unwrap().contains(".gitignore"), "{refusal}");
    vault.write("wikic.toml", refusal["remedy"].as_str().unwrap().split('`').nth(1).unwrap());
    assert_eq!(create()["file_path"], "my [notes]/a.md");

    let at_root = Vault::new("//- .gitignore\n*.md");
    let run = at_root.run(&["init", "--schema", "memory", "--agent", "claude"]);
    assert!(run.code == 2 && run.stderr.contains("include = "), "{run:?}");
}

#[test]
fn a_mem_is_added_where_it_fits_or_is_asked_for() {
    for (files, flags, folder) in [
        ("//- memory/pool.c\n", &[][..], Some("agent-memory")),
        (CODE, &["--no-memory"], None),
        (CODE, &["--schema", "memory"], None),
        ("//- a.md\n", &[], None),
        ("//- .obsidian/app.json\n{}\n//- script.js\n", &[], None),
        ("//- .obsidian/app.json\n{}", &["--memory"], Some("memory")),
    ] {
        let vault = Vault::new(files);
        init(&vault, flags);
        let made = vault.user_files().into_keys().find(|it| it.ends_with(".gitkeep"));
        assert_eq!(made, folder.map(|it| format!("{it}/.gitkeep")), "{files} {flags:?}");
    }
}

#[test]
fn the_server_is_given_its_principal() {
    let agent = |name: &str| {
        format!(
            "[principals.{name}]\nkind = 'agent'\ngrants = [{{ scope = 'vault', can = ['read'] }}]\n"
        )
    };
    let arguments = |vault: &Vault| {
        serde_json::from_str::<Value>(&vault.read(".mcp.json")).unwrap()["mcpServers"]["wikic"]["args"].take()
    };
    for (names, flags, expected) in [
        (&["bot"][..], &[][..], Ok("bot")),
        (&["bot", "claude"], &[], Ok("claude")),
        (&["a", "b"], &["--as", "b"], Ok("b")),
        (&["a", "b"], &[], Err("choose one with `--as`: a, b")),
        (&["helper"], &["--as", "helpr"], Err("did you mean `helper`?")),
        (&[], &[], Err("none is an agent")),
    ] {
        let config = names.iter().map(|it| agent(it)).collect::<String>()
            + "[principals.kim]\nkind = 'person'";
        let vault = Vault::new(&format!("{CODE}\n//- wikic.toml\n{config}"));
        let before = vault.files();
        let run = vault.run(&[&["init", "--agent", "claude"], flags].concat());
        match expected {
            Ok(name) => assert_eq!(
                (arguments(&vault), vault.read("wikic.toml")),
                (json!(["mcp", "--as", name]), config)
            ),
            Err(help) => assert!(run.stderr.contains(help) && vault.files() == before, "{run:?}"),
        }
    }

    let vault = Vault::new("");
    init(&vault, &[]);
    vault.write("wikic.toml", agent("bot"));
    for _ in 0..2 {
        init(&vault, &[]);
        assert_eq!(arguments(&vault), json!(["mcp", "--as", "bot"]));
    }
}
