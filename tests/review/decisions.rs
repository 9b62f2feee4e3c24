#[cfg(unix)]
use std::fs::File;

use serde_json::json;

use crate::support::mcp::each;
use crate::*;

const VERIFIED: &str = "verified: [{ by: human:local, at: 2026-07-02T21:13:14Z }]\n";

#[test]
fn confirming_stamps_an_agents_file_and_leaves_a_persons_as_it_is() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let site = create(&mut agent, "site", "Quay");
    let edit = update(&mut agent, "yard--crane", json!({"sections": {"load": "More."}}));
    let order = create(&mut agent, "order", "Wear boots");
    let (quay, crane) = (vault.read("quay.md"), vault.read("crane.md"));
    let ids = [&site, &edit, &order].map(change_id);
    assert!(
        decide(&vault, &["confirm", ids[2], "--dry-run"])["diff"]
            .as_str()
            .unwrap()
            .contains("+# Wear boots")
    );
    assert_eq!(inbox(&vault).len(), 3);

    decide(&vault, &[&["confirm", "--reason", "checked"], &ids[..]].concat());
    assert_eq!(vault.read("quay.md").replace(VERIFIED, "@"), quay.replace("\n---\n", "\n@---\n"));
    assert_eq!(vault.read("crane.md"), crane);
    assert_eq!(["quay", "crane", "wear-boots"].map(|id| status(&mut agent, id)), ["confirmed"; 3]);
    let changes = agent.call("changes", json!({}))["changes"].take();
    assert_eq!(each(&changes, "status"), ["applied", "confirmed", "confirmed", "confirmed"]);
    assert_eq!(
        changes[1]["decision"],
        json!({"by": "human:local", "at": NOW, "reason": "checked"})
    );
    assert!(vault.files().keys().all(|path| !path.starts_with(".wikic/inbox/")));
}

#[test]
fn rejecting_drops_what_is_held_and_undoes_what_applied() {
    let vault = yard("", "");
    let (before, mut agent) = (vault.user_files(), agent(&vault));
    let [site, order] =
        [("site", "Quay"), ("order", "Run")].map(|(name, title)| create(&mut agent, name, title));
    refused(&vault, &["revert", change_id(&order)], "INVALID_ARGUMENTS");
    decide(&vault, &["reject", change_id(&site), change_id(&order)]);
    assert_eq!((vault.user_files(), inbox(&vault).len()), (before, 0));
}

#[test]
fn a_second_decision_is_refused_and_takes_the_rest_of_its_batch_with_it() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let [one, other] = ["Quay", "Slipway"].map(|title| create(&mut agent, "site", title));
    decide(&vault, &["confirm", change_id(&one)]);
    for verb in ["confirm", "reject", "defer"] {
        let refusal =
            refused(&vault, &[verb, change_id(&other), change_id(&one)], "ALREADY_DECIDED");
        assert!(refusal["message"].as_str().unwrap().contains("already confirmed by human:local"));
    }
    decide(&vault, &["revert", change_id(&one)]);
    refused(&vault, &["revert", change_id(&one)], "ALREADY_DECIDED");
    for id in ["nothing", "../../wikic", "ééééééééééééééx", "20260702-211314-000000-000000"]
    {
        refused(&vault, &["confirm", id], "CHANGE_NOT_FOUND");
    }
}

#[test]
fn a_decision_fails_if_the_content_has_moved_since_it_was_shown() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let site = create(&mut agent, "site", "Quay");
    let (id, seen) = (change_id(&site), shown(&vault, change_id(&site)));
    update(&mut agent, "yard--quay", json!({"content": "Something else."}));
    for verb in ["confirm", "reject", "revert"] {
        refused(&vault, &[verb, &seen], "HASH_MISMATCH");
    }
    vault.write("quay.md", vault.read("quay.md") + "By hand.\n");
    refused(&vault, &["confirm", id], "HASH_MISMATCH");
    assert!(review(&vault, &["show", id]).stdout.contains("+By hand."));
    decide(&vault, &["confirm", &shown(&vault, id)]);
}

#[test]
fn a_held_change_is_merged_and_validated_again_when_it_is_confirmed() {
    let vault = yard("review.preset = 'curated'", "//- hook.md\n# Hook");
    let mut agent = agent(&vault);
    let edit = update(&mut agent, "yard--crane", json!({"sections": {"load": "See [[hook]]."}}));
    let rows = ["USES", "PART_OF"].map(|name| {
        agent.call("relate", json!({"from": "yard--crane", "type": name, "to": "yard--hook"}))
    });
    std::fs::remove_file(vault.path("hook.md")).unwrap();
    refused(&vault, &["confirm", change_id(&edit)], "ENTITY_NOT_FOUND");

    vault.write("hook.md", "# Hook");
    vault.write("crane.md", vault.read("crane.md").replace("Three", "Four"));
    decide(&vault, &["confirm", change_id(&edit), change_id(&rows[0]), change_id(&rows[1])]);
    assert_eq!(
        vault.read("crane.md"),
        "# Crane\n\n## Load\nSee [[hook]].\n\n## Crew\nFour people.\n\n## Relationships\n- **USES**: [[hook]]\n- **PART_OF**: [[hook]]\n"
    );
}

#[test]
fn an_edited_text_is_validated_and_confirmed() {
    let vault = yard("", "");
    let order = create(&mut agent(&vault), "order", "Wear boots");
    let confirm = ["confirm", change_id(&order), "--text", "../new.txt"];
    vault.write("../new.txt", "---\ntype: order\n---\n# Wear boots\n[[nowhere]] [[nobody]]\n");
    let message = refused(&vault, &confirm, "ENTITY_NOT_FOUND")["message"].take();
    assert!(message.as_str().unwrap().ends_with("; and 1 more fault"), "{message}");
    for frontmatter in ["", "---\ntype: odrer\n---\n"] {
        vault.write("../new.txt", format!("{frontmatter}# Wear boots\nAlways.\n"));
        refused(&vault, &confirm, "VALIDATION_FAILED");
    }
    vault.write("../new.txt", "---\r\ntype: order\r\n---\r\n# Wear boots\r\nAlways.\r\n");
    decide(&vault, &confirm);
    assert_eq!(vault.read("wear-boots.md"), "---\ntype: order\n---\n# Wear boots\nAlways.\n");
}

#[test]
fn the_edit_made_on_confirming_is_shown_and_reverted_with_its_change() {
    for config in ["", "review.preset = 'curated'"] {
        let vault = yard(config, "");
        let before = vault.user_files();
        let edit =
            update(&mut agent(&vault), "yard--crane", json!({"sections": {"load": "Nine."}}));
        let id = change_id(&edit);
        let mine = String::from_utf8_lossy(&before["crane.md"]).replace("Two tonnes.", "Ten.");
        vault.write("../new.txt", &mine);
        decide(&vault, &["confirm", id, "--text", "../new.txt"]);
        let detail = decide(&vault, &["show", id]);
        let [confirmed, proposed] = [&detail["files"][0], &detail["as_proposed"]]
            .map(|it| each(&it["lines"], "text").join("|"));
        assert!(confirmed.contains("Two tonnes.|Ten.") && proposed.contains("Two tonnes.|Nine."));

        let revert = decide(&vault, &["revert", id]);
        assert_eq!((vault.user_files(), inbox(&vault).len()), (before, 0));
        decide(&vault, &["revert", change_id(&revert)]);
        assert_eq!(vault.read("crane.md"), mine);
    }
}

#[test]
fn a_deferred_change_stays_unconfirmed_and_comes_back() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    let site = create(&mut agent, "site", "Quay");
    decide(&vault, &["defer", change_id(&site), "--days", "2"]);
    let group = |now| {
        Run::of(vault.command(&["review", "list", "--json"]).env("WIKIC_NOW", now)).json()["changes"][0]["group"].take()
    };
    assert_eq!([group("2026-07-04"), group("2026-07-05")], ["deferred", "structure"]);
    assert_eq!(status(&mut agent, "quay"), "unconfirmed");
}

#[test]
#[cfg(unix)]
fn the_interactive_review_asks_about_each_change() {
    let vault = yard("", "");
    let mut agent = agent(&vault);
    for title in ["Alpha", "Beta", "Gamma", "Delta", "Omega", "Zeta"] {
        agent.call(
            "create",
            json!({"entity_type": "order", "title": title, "reason": "a\u{1b}[2Jb"}),
        );
    }
    vault.write("../keys", "what?\nc\nreject\ne\nd\ns\n");
    let mut command = vault.command(&["review", "--interactive"]);
    command.env("VISUAL", "echo Edited. >>").stdin(File::open(vault.path("../keys")).unwrap());
    let run = Run::of(&mut command);
    assert!(run.stdout.contains("6 of 6") && run.stdout.contains(r"a\u{1b}[2Jb"), "{run:?}");
    assert!(vault.path("alpha.md").exists() && !vault.path("beta.md").exists());
    assert!(vault.read("gamma.md").ends_with("Edited.\n"));
    assert_eq!(inbox(&vault), ["Create omega.md", "Create zeta.md", "Create delta.md"]);
}
