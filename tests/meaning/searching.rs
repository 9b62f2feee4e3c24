//! What is found by meaning, and for whom.

use serde_json::json;

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{NOTES, index, paths, search, vault};

#[test]
fn a_note_in_other_words_is_found_with_the_passage_that_says_it() {
    let vault = vault("", NOTES);
    assert_eq!(index(&vault), "4 passages with a vector, 4 new or changed");
    let found = search(&vault, "bread");
    assert_eq!((paths(&found), &found["_total"]), (vec!["kitchen.md"], &json!(1)));
    assert_eq!(found["semantic"], json!({"passages": 4, "embedded": 4}));
    let hit = &found["hits"][0];
    assert_eq!(
        json!([hit["snippet"], hit["heading"], hit["line"]]),
        json!(["A loaf keeps for a week.", "Pantry", 5])
    );

    let mut agent = vault.mcp(&[]);
    let full = agent.call("search", json!({"text": "new car", "detail": "full"}));
    assert_eq!(paths(&full), ["garage.md", "kitchen.md"]);
    let (score, parts) = (&full["hits"][0]["score"], &full["hits"][0]["score_breakdown"]);
    let all = [&parts["bm25"], &parts["meaning"], &parts["field_weights"]["content"]];
    let sum: f64 = all.iter().map(|it| it.as_f64().unwrap()).sum();
    assert!((sum - score.as_f64().unwrap()).abs() < 1e-3, "{full}");
    assert_eq!(paths(&agent.call("search", json!({"query": {"any": ["bread"]}}))), [""; 0]);
    assert_eq!(paths(&search(&vault, "zebra")), [""; 0]);
}

#[test]
fn an_identifier_ranks_by_its_words() {
    let vault = vault("", &format!("{NOTES}//- log.md\nBoat boat boat."));
    index(&vault);
    assert_eq!(paths(&search(&vault, "E4711 vessel")), ["harbour.md", "log.md"]);
    vault.write("receipt.md", "The wage for the dog: 9780201483406.");
    index(&vault);
    assert_eq!(paths(&search(&vault, "which vessel or ship is 9780201483406"))[0], "receipt.md");
}

#[test]
fn grants_and_filters_apply_before_the_nearest_are_chosen() {
    let config = "mems.m.path = '.'\n\
        principals.kim = { kind = 'person', grants = [{ scope = 'm/open', can = ['read'] }] }";
    let vault = vault(config, "//- open/a.md\n---\ntags: [x]\n---\nA wage for the dog.\n");
    (0..250).for_each(|it| vault.write(&format!("closed/{it}.md"), "The wage."));
    index(&vault);
    let kims = vault.run(&["search", "--as", "kim", "--format", "json", "salary"]).json();
    assert_eq!((paths(&kims), &kims["_total"]), (vec!["open/a.md"], &json!(1)));
    assert_eq!(kims["semantic"], json!({"passages": 1, "embedded": 1}));
    let config = vault.read("wikic.toml");
    vault.write("wikic.toml", config.replace("principals.kim", "# principals.kim"));
    for narrowing in [["--tag", "x"], ["--scope", "m/open"]] {
        let run = vault.run(&[&["search", "--format", "json", "salary"], &narrowing[..]].concat());
        assert_eq!(paths(&run.json()), ["open/a.md"]);
    }
    let excluding = json!({"text": "salary", "query": {"not": ["wage"]}}).to_string();
    assert_eq!(vault.run(&["call", "search", &excluding]).json()["_total"], 0);
}

#[test]
fn ask_gives_leads_by_meaning_and_still_abstains() {
    let vault = vault("", NOTES);
    index(&vault);
    let answer = vault.mcp(&[]).call("ask", json!({"question": "Where is the bread?"}));
    assert_eq!(
        json!([
            answer["abstained"],
            each(&answer["passages"], "text"),
            answer["passages"][0]["section"]
        ]),
        json!([true, ["A loaf keeps for a week."], "pantry"])
    );
}

#[test]
fn a_memory_in_other_words_is_similar_and_its_vector_stays_local() {
    let vault = vault("mems.m.schemas = ['memory']", "");
    vault.git_init();
    index(&vault);
    let remember = |title: &str, body: &str| {
        let batch = json!({"memories": [{"title": title, "content": body}]}).to_string();
        let run = vault.run(&["call", "remember", &batch]);
        assert_eq!(run.code, 0, "{run:?}");
        run.json()
    };
    remember("Pets", "Ana owns a hound.");
    assert_eq!(remember("Travel", "Bo sails a boat.")["similar_to"], json!([]));
    let similar = &remember("Animals", "She has got one dog.")["similar_to"];
    assert!(each(similar, "id").concat().ends_with("pets"), "{similar}");
    assert_eq!(each(similar, "suggestion"), ["related"]);
    assert!(!vault.git("status --porcelain --ignored -uall").contains("vectors"));
}

#[test]
fn init_turns_it_on_in_a_new_and_in_an_existing_config() {
    let configs = ["", "//- wikic.toml\n# Mine\n", "//- wikic.toml\n[search]\nsemantic = false\n"];
    for config in configs {
        let vault = Vault::new(config);
        let run = vault.run(&["init", "--semantic"]);
        assert!(run.code == 0 && run.stdout.contains("wikic index"), "{run:?}");
        let text = vault.read("wikic.toml");
        assert!(text.contains("[search]\nsemantic = true\n") && !text.contains("false"), "{text}");
        assert_eq!(text.contains("# Mine"), config.contains("# Mine"));
        vault.run(&["init", "--semantic"]);
        assert_eq!(vault.read("wikic.toml"), text);
    }
}
