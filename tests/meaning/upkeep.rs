//! Keeping the vectors current, and going on by words when that cannot be done.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::Vault;
use crate::{NOTES, index, paths, search, tiny_model, vault};

fn vector_file(vault: &Vault) -> PathBuf {
    let is_it = |path: &&String| path.ends_with(".vectors");
    let files = vault.files();
    let [only] = Vec::from_iter(files.keys().filter(is_it))[..] else {
        panic!("expected one file")
    };
    vault.path(only)
}

#[test]
fn an_edit_costs_one_passage_and_a_move_none() {
    let vault = vault("", NOTES);
    index(&vault);
    vault.write("kitchen.md", vault.read("kitchen.md").replace("week", "day"));
    assert_eq!(index(&vault), "4 passages with a vector, 1 new or changed");
    fs::rename(vault.path("garage.md"), vault.path("shed.md")).unwrap();
    vault.write("harbour.md", vault.read("harbour.md").replace('\n', "\r\n"));
    assert_eq!(index(&vault), "4 passages with a vector, 0 new or changed");
}

#[test]
fn a_server_embeds_in_the_background_and_a_command_says_how_much_there_is() {
    let vault = vault("", NOTES);
    index(&vault);
    (0..60).for_each(|it| vault.write(&format!("{it}.md"), "A hound."));
    let run = vault.run(&["search", "bread"]);
    assert!(run.code == 0 && run.stderr.contains("4 of 64 passages"), "{run:?}");

    let mut agent = vault.mcp(&[]);
    agent.eventually("search", json!({"text": "dog"}), |it| it["semantic"]["embedded"] == 64);
    vault.write("pay.md", "A wage.");
    agent.eventually("search", json!({"text": "salary"}), |it| paths(it) == ["pay.md"]);
    fs::remove_dir_all(vector_file(&vault).parent().unwrap()).unwrap();
    agent.eventually("search", json!({"text": "salary"}), |it| it["semantic"]["embedded"] == 65);
}

#[test]
fn a_command_embeds_a_few_new_passages_itself_and_a_read_only_server_none() {
    let vault = vault("", NOTES);
    index(&vault);
    vault.write("pay.md", "A wage.");
    let before = vault.files();
    let found = vault.mcp(&["--read-only"]).call("search", json!({"text": "wage"}));
    assert_eq!((paths(&found), &found["semantic"]["embedded"]), (vec!["pay.md"], &json!(4)));
    assert!(vault.files() == before);
    assert_eq!(paths(&search(&vault, "salary")), ["pay.md"]);
}

#[test]
fn damaged_vectors_are_made_again_and_the_others_kept() {
    let vault = vault("", NOTES);
    index(&vault);
    let file = vector_file(&vault);
    let mut bytes = fs::read(&file).unwrap();
    bytes[20] ^= 1;
    fs::write(&file, &bytes[..bytes.len() - 5]).unwrap();
    assert_eq!(index(&vault), "4 passages with a vector, 2 new or changed");
    assert_eq!(paths(&search(&vault, "car")), ["garage.md"]);
}

#[test]
fn a_missing_damaged_or_changed_model_is_named_and_search_goes_on_by_words() {
    let weights = tiny_model::files(0)[2].1.clone();
    let cases = [
        ("model.safetensors", None, "has no `model.safetensors`"),
        ("model.safetensors", Some(weights[..weights.len() - 9].to_vec()), "is damaged"),
        ("model.safetensors", Some(b"<html>".to_vec()), "is damaged"),
        ("tokenizer.json", Some(b"{".to_vec()), "is damaged: `tokenizer.json`"),
        ("config.json", Some(br#"{"model_type": "gpt2"}"#.to_vec()), "cannot be run"),
    ];
    let goes_on = |vault: &Vault, cause: &str| {
        let run = vault.run(&["search", "oven"]);
        assert!(run.code == 0 && run.stdout.contains("Kitchen"), "{run:?}");
        assert_eq!(run.stderr.matches(cause).count(), 1, "{run:?}");
    };
    for (file, bytes, cause) in cases {
        let (vault, file) = (vault("", NOTES), format!("../model/{file}"));
        index(&vault);
        match bytes {
            Some(bytes) => vault.write(&file, bytes),
            None => fs::remove_file(vault.path(&file)).unwrap(),
        }
        goes_on(&vault, cause);
        let run = vault.run(&["index"]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }

    let vault = vault("", NOTES);
    index(&vault);
    let old = vector_file(&vault);
    vault.write("../model/model.safetensors", &tiny_model::files(1)[2].1);
    goes_on(&vault, "is not the one that the vectors were made with");
    assert_eq!(index(&vault), "4 passages with a vector, 4 new or changed");
    assert!(vector_file(&vault) != old && paths(&search(&vault, "car")) == ["garage.md"]);
}

#[test]
fn a_purge_deletes_the_vectors_of_what_is_gone() {
    let vault = vault("", NOTES);
    let made = vault.run(&["call", "create", r#"{"title": "Pay", "content": "A wage."}"#]).json();
    index(&vault);
    let size = || fs::metadata(vector_file(&vault)).unwrap().len();
    let before = size();
    fs::remove_file(vault.path(made["file_path"].as_str().unwrap())).unwrap();
    let run = vault.run(&["review", "purge", made["change_id"].as_str().unwrap()]);
    assert_eq!((run.code, size()), (0, before / 5 * 4), "{run:?}");
}
