//! Undoing or applying a rename after other notes have taken up the name.

use crate::*;

#[track_caller]
fn refactor(vault: &Vault, arguments: &[&str]) -> String {
    write_by(vault, &[&["refactor"], arguments].concat())
}

/// The ids of the changes.
fn rename_each(vault: &Vault, moves: &[(&str, &str)]) -> Vec<String> {
    let renamed = |(old, new): &(&str, &str)| {
        rename(vault, old, new);
        latest(vault)
    };
    moves.iter().map(renamed).collect()
}

fn swap_names(vault: &Vault) -> Vec<String> {
    rename_each(vault, &[("a.md", "t.md"), ("b.md", "a.md"), ("t.md", "b.md")])
}

/// The id of the decision.
#[track_caller]
fn decide_on(vault: &Vault, verdict: &str, ids: &[String]) -> String {
    let arguments = Vec::from_iter([verdict].into_iter().chain(ids.iter().map(String::as_str)));
    change_id(&decide(vault, &arguments)).into()
}

#[test]
fn later_links_follow_a_rename_back_and_forth() {
    let vault = yard("", "//- map.md\nSee [[crane]].\n//- quay.md\nQuay.\n");
    rename(&vault, "crane.md", "gear/hoist.md");
    let renamed = latest(&vault);
    vault.write("new.md", "[[hoist#Load|load]], [it](gear/hoist.md), `[[hoist]]`\n");
    vault.write("map.md", "Look at [[hoist]] or ![[hoist]].\n");
    vault.write("gear/hoist.md", vault.read("gear/hoist.md") + "At the [quay](../quay.md).\n");
    let later = vault.user_files();

    decide(&vault, &["revert", &renamed]);
    assert_eq!(vault.read("new.md"), "[[crane#Load|load]], [it](crane.md), `[[hoist]]`\n");
    assert_eq!(vault.read("map.md"), "Look at [[crane]] or ![[crane]].\n");
    assert!(vault.read("crane.md").ends_with("At the [quay](quay.md).\n"));
    assert_eq!(vault.findings(&[]), [""; 0]);

    decide(&vault, &["reopen", &renamed]);
    assert_eq!(vault.user_files(), later);
}

#[test]
fn a_link_that_the_rename_adopted_stays_as_it_was_written() {
    let vault = yard("", "//- wish.md\n[[hoist]]\n//- both.md\n[[crane]] [[hoist]]\n");
    let before = vault.user_files();
    rename(&vault, "crane.md", "hoist.md");
    decide(&vault, &["revert", &latest(&vault)]);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_later_link_is_not_lost_to_a_namesake() {
    let vault = yard("", "//- a/plan.md\nA.\n//- b/plan.md\nB.\n//- b/old.md\n[[plan]]\n");
    rename(&vault, "a/plan.md", "a/draft.md");
    let renamed = latest(&vault);
    vault.write("a/new.md", "[[plan]]\n");
    decide(&vault, &["revert", &renamed]);
    assert_eq!([vault.read("a/new.md"), vault.read("b/old.md")], ["[[b/plan]]\n", "[[plan]]\n"]);
}

#[test]
fn undoing_a_swap_of_names_keeps_old_and_later_links_apart() {
    let vault = yard("", "//- a.md\nA.\n//- b.md\nB.\n//- map.md\n[[a]] [[b]]\n");
    let steps = swap_names(&vault);
    vault.write("map.md", vault.read("map.md") + "\nOnce A: [[b]]\n");
    vault.write("new.md", "Once B: [[a]]\n");
    decide_on(&vault, "revert", &steps);
    assert_eq!(vault.read("map.md"), "[[a]] [[b]]\n\nOnce A: [[a]]\n");
    assert_eq!([vault.read("new.md"), vault.read("b.md")], ["Once B: [[b]]\n", "B."]);
}

#[test]
fn links_written_while_a_new_title_is_held_follow_when_it_is_confirmed() {
    let vault = yard("review.preset = 'curated'", "");
    let mut agent = agent(&vault);
    let hash = agent.call("entity", json!({"id": "yard--crane"}))["_hash"].take();
    let arguments = json!({"id": "yard--crane", "new_title": "Hoist", "expected_hash": hash});
    let held = agent.call("rename", arguments);
    vault.write("new.md", "[[crane#Crane]]\n");
    decide(&vault, &["confirm", change_id(&held)]);
    assert_eq!(vault.read("new.md"), "[[hoist#Hoist]]\n");
}

#[test]
fn later_uses_of_a_renamed_name_follow_it_back_and_forth() {
    for (kind, old, new, text) in [
        ("rename-field", "rating", "score", "---\nNAME: 7\n---\n"),
        ("rename-tag", "todo", "next", "---\ntags: [NAME]\n---\n#NAME/soon\n"),
        ("rename-value", "open", "active", "---\nstatus: NAME\n---\n"),
        ("rename-heading", "Notes", "Log", "# Own\n\n## NAME\n\n[[first#NAME]] [[#NAME]]\n"),
    ] {
        let with = |name| text.replace("NAME", name);
        let vault = yard("", &format!("//- first.md\n{}", with(old)));
        let first = vault.read("first.md");
        let renamed = refactor(&vault, &[kind, old, new]);
        vault.write("second.md", with(new));
        let undone = decide(&vault, &["revert", &renamed]);
        assert_eq!([vault.read("first.md"), vault.read("second.md")], [first, with(old)], "{kind}");
        assert_eq!(undone["warnings"][0]["rule"], "followed");

        vault.write("third.md", with(old));
        decide(&vault, &["revert", change_id(&undone)]);
        assert_eq!([vault.read("second.md"), vault.read("third.md")], [with(new), with(new)]);
    }
}

#[test]
fn a_later_value_and_a_later_base_go_back_to_the_old_field() {
    let vault = yard("", "//- film.md\n---\nrating: 7\n---\n");
    let renamed = refactor(&vault, &["rename-field", "rating", "score"]);
    vault.write("film.md", "---\nscore: 9\n---\n");
    vault.write("best.base", "filters: score > 8\n");
    decide(&vault, &["revert", &renamed]);
    assert_eq!(vault.read("film.md"), "---\nrating: 9\n---\n");
    assert_eq!(vault.read("best.base"), "filters: rating > 8\n");
}

#[test]
fn a_name_that_was_in_use_before_stays_in_later_notes() {
    let vault = yard("", "//- a.md\n#todo\n//- b.md\n#next\n");
    let renamed = refactor(&vault, &["rename-tag", "todo", "next"]);
    vault.write("c.md", "#next\n");
    decide(&vault, &["revert", &renamed]);
    assert_eq!(["a.md", "b.md", "c.md"].map(|it| vault.read(it)), ["#todo", "#next\n", "#next\n"]);
}

#[test]
fn a_later_note_with_both_fields_refuses_the_undo() {
    let vault = yard("", "//- film.md\n---\nrating: 7\n---\n");
    let renamed = refactor(&vault, &["rename-field", "rating", "score"]);
    vault.write("book.md", "---\nrating: PG\nscore: 9\n---\n");
    let refusal = refused(&vault, &["revert", &renamed], "EDITS_COLLIDE");
    assert!(refusal.to_string().contains("`book.md` cannot follow"), "{refusal}");
}

#[test]
fn a_link_that_is_put_back_is_not_lost_to_a_note_that_took_the_old_name() {
    let vault = yard("", "//- x/plan.md\nOld.\n//- map.md\n[[plan]]\n");
    rename(&vault, "x/plan.md", "x/draft.md");
    let renamed = latest(&vault);
    vault.write("plan.md", "New.\n");
    decide(&vault, &["revert", &renamed]);
    assert_eq!(vault.read("map.md"), "[[x/plan]]\n");
}

#[test]
fn a_link_from_between_two_renames_goes_all_the_way_back() {
    let vault = yard("", "");
    let mut ids = Vec::new();
    for (old, new, part, new_part) in
        [("crane.md", "hoist.md", "Load", "Weight"), ("hoist.md", "winch.md", "Weight", "Mass")]
    {
        rename(&vault, old, new);
        ids.extend([latest(&vault), refactor(&vault, &["rename-heading", part, new_part])]);
        if new == "hoist.md" {
            vault.write("new.md", "[[hoist#Weight]] [it](hoist.md)\n");
        }
    }
    decide_on(&vault, "revert", &ids);
    assert_eq!(vault.read("new.md"), "[[crane#Load]] [it](crane.md)\n");
}

#[test]
fn a_later_link_is_told_from_an_adopted_one_of_the_same_spelling() {
    let vault = yard("", "//- wish.md\nSome day: [[hoist]]\n\n- [[hoist]]\n");
    rename(&vault, "crane.md", "hoist.md");
    let renamed = latest(&vault);
    vault.write("wish.md", "Now: [[hoist]]\nSome day: [[hoist]]\n\n- [[hoist]]\n- [[hoist]]\n");
    decide(&vault, &["revert", &renamed]);
    let wanted = "Now: [[crane]]\nSome day: [[hoist]]\n\n- [[hoist]]\n- [[crane]]\n";
    assert_eq!(vault.read("wish.md"), wanted);
}

/// `plan` has become `archive` and `draft` has become `plan`, and both are undone. With the id of
/// that decision.
fn after_an_undone_handover() -> (Vault, String) {
    let files = "//- plan.md\nOld.\n//- draft.md\nNew.\n//- map.md\n[[plan]]\n\n[[draft]]\n";
    let vault = yard("", files);
    let ids = rename_each(&vault, &[("plan.md", "archive.md"), ("draft.md", "plan.md")]);
    let undone = decide_on(&vault, "revert", &ids);
    (vault, undone)
}

#[test]
fn later_links_follow_when_an_undo_is_taken_back_and_a_name_changes_hands() {
    let (vault, undone) = after_an_undone_handover();
    vault.write("new.md", "Old: [[plan]], new: [[draft]]\n");
    vault.write("map.md", vault.read("map.md") + "\nOld: [[plan]]\n");
    let before = vault.user_files();
    let taken_back = decide(&vault, &["revert", &undone]);
    assert_eq!(vault.read("new.md"), "Old: [[archive]], new: [[plan]]\n");
    assert_eq!(vault.read("map.md"), "[[archive]]\n\n[[plan]]\n\nOld: [[archive]]\n");
    decide(&vault, &["revert", change_id(&taken_back)]);
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_later_edit_does_not_pass_to_the_note_that_takes_the_name() {
    let (vault, undone) = after_an_undone_handover();
    vault.write("plan.md", "Old.\n\nMore of the old plan.\n");
    let refusal = refused(&vault, &["revert", &undone], "EDITS_COLLIDE");
    assert!(refusal.to_string().contains("its name passes to another note"), "{refusal}");
}

#[test]
fn later_tags_follow_when_the_undo_of_several_renames_is_taken_back() {
    let vault = yard("", "//- a.md\n#one #two\n");
    let ids = [["one", "spare"], ["two", "one"], ["spare", "two"]]
        .map(|[old, new]| refactor(&vault, &["rename-tag", old, new]));
    let undone = decide(&vault, &["revert", &ids[0], &ids[1], &ids[2]]);
    vault.write("b.md", "#one\n");
    decide(&vault, &["revert", change_id(&undone)]);
    assert_eq!([vault.read("a.md"), vault.read("b.md")], ["#two #one\n", "#two\n"]);
}

#[test]
fn a_heading_that_has_been_used_again_refuses_the_undo() {
    let vault = yard("", "//- a.md\n# A\n\n## Notes\nOne.\n\nTwo.\n");
    let renamed = refactor(&vault, &["rename-heading", "Notes", "Log"]);
    vault.write("a.md", vault.read("a.md") + "\n\n## Notes\nOthers.\n");
    let refusal = refused(&vault, &["revert", &renamed], "EDITS_COLLIDE");
    assert!(refusal.to_string().contains("it has both headings"), "{refusal}");
}

#[test]
fn an_undone_rename_names_what_cannot_follow() {
    let vault = yard("", "");
    rename(&vault, "crane.md", "hoist.md");
    let renamed = latest(&vault);
    vault.write("build.sh", "pandoc hoist.md\n");
    vault.write("old.md", b"Caf\xe9 [[hoist]]\n");
    let warnings = decide(&vault, &["revert", &renamed])["warnings"].to_string();
    assert!(warnings.contains("build.sh") && warnings.contains("`old.md` could not"), "{warnings}");
}

#[test]
fn a_link_from_between_renames_that_cancel_out_keeps_its_note() {
    let vault = yard("", "//- a.md\nA.\n//- b.md\nB.\n");
    let first = swap_names(&vault);
    vault.write("new.md", "[[a]]\n");
    let ids = [first, swap_names(&vault)].concat();
    let arguments = Vec::from_iter(["revert"].into_iter().chain(ids.iter().map(String::as_str)));
    assert!(
        refused(&vault, &arguments, "INVALID_ARGUMENTS").to_string().contains("nothing to undo")
    );
    let other = rename_each(&vault, &[("crane.md", "hoist.md")]);
    decide_on(&vault, "revert", &[ids, other].concat());
    assert_eq!(vault.read("new.md"), "[[b]]\n");
}

#[test]
fn a_swap_is_reopened_with_the_edits_before_it_and_a_link_that_was_always_broken() {
    let vault = yard("", "//- a.md\nA. [[nope]]\n//- b.md\nB.\n//- c.md\nC. [[a]]\n");
    assert_eq!(
        Run::of(vault.command(&["merge", "c.md", "--into", "b.md"]).env("WIKIC_NOW", NOW)).code,
        0
    );
    let ids = [vec![latest(&vault)], swap_names(&vault)].concat();
    let result = vault.user_files();
    decide_on(&vault, "revert", &ids);
    decide_on(&vault, "reopen", &ids);
    assert_eq!(vault.user_files(), result);
}

#[test]
fn an_undo_does_not_rename_the_note_that_took_a_deleted_one_s_place() {
    let vault = yard("", "//- a.md\nA.\n//- x.md\nX.\n");
    rename(&vault, "a.md", "b.md");
    let renamed = latest(&vault);
    assert_eq!(Run::of(vault.command(&["delete", "b.md"]).env("WIKIC_NOW", NOW)).code, 0);
    rename(&vault, "x.md", "b.md");
    let refusal = refused(&vault, &["revert", &renamed], "EDITS_COLLIDE");
    assert!(refusal.to_string().contains("has been deleted since"), "{refusal}");
}

#[test]
fn a_text_that_comes_back_follows_the_renames_that_it_missed() {
    let vault = yard("", "//- a.md\nA.\n//- b.md\nB.\n//- map.md\n[[a]] [[b]]\n");
    assert_eq!(Run::of(vault.command(&["delete", "map.md"]).env("WIKIC_NOW", NOW)).code, 0);
    let deleted = latest(&vault);
    rename(&vault, "a.md", "c.md");
    rename(&vault, "b.md", "a.md");
    decide(&vault, &["revert", &deleted]);
    assert_eq!(vault.read("map.md"), "[[c]] [[a]]\n");
}

#[test]
fn a_name_that_was_renamed_again_is_undone_in_order() {
    for (kind, text) in [("rename-field", "---\nold: 1\n---\n"), ("rename-tag", "#old\n")] {
        let vault = yard("", &format!("//- a.md\n{text}"));
        let [first, second] = [["old", "new"], ["new", "newer"]]
            .map(|[old, new]| refactor(&vault, &[kind, old, new]));
        let refusal = refused(&vault, &["revert", &first], "EDITS_COLLIDE");
        assert!(refusal.to_string().contains("has become `newer`"), "{refusal}");
        decide(&vault, &["revert", &second]);
        decide(&vault, &["revert", &first]);
        assert_eq!(vault.read("a.md"), text);
    }
}

#[test]
fn a_field_that_was_removed_since_does_not_come_back_under_its_old_name() {
    let vault = yard("", "//- a.md\n---\nold: 1\n---\n//- b.md\n---\nold: 2\n---\n");
    let renamed = refactor(&vault, &["rename-field", "old", "new"]);
    vault.write("b.md", "---\nother: 2\n---\n");
    let undone = decide(&vault, &["revert", &renamed]);
    assert_eq!(
        [vault.read("a.md"), vault.read("b.md")],
        ["---\nold: 1\n---", "---\nother: 2\n---\n"]
    );
    assert!(!undone.to_string().contains("also done"), "{undone}");
}

#[test]
fn a_link_that_an_undo_respelled_is_not_led_to_a_note_that_had_its_name_later() {
    let vault = yard("", "//- q/c.md\nC.\n//- b.md\nB.\n//- map.md\n[[b]]\n");
    let renames = rename_each(&vault, &[("q/c.md", "e.md"), ("b.md", "p/c.md")]);
    let result = vault.user_files();
    let revert = |id: &str| change_id(&decide(&vault, &["revert", id])).to_owned();
    let undos = [revert(&renames[1]), revert(&renames[0])];
    revert(&undos[1]);
    revert(&undos[0]);
    assert_eq!(vault.user_files(), result);
}

#[test]
fn a_link_from_between_a_rename_and_a_move_goes_back_with_both() {
    let vault = yard("", "//- p/c.md\nC.\n");
    let renamed = rename_each(&vault, &[("p/c.md", "p/e.md")]);
    vault.write("new.md", "[[e]]\n");
    let moved = rename_each(&vault, &[("p/e.md", "e.md")]);
    decide_on(&vault, "revert", &[renamed, moved].concat());
    assert_eq!(vault.read("new.md"), "[[c]]\n");
}

#[test]
fn taking_an_undo_back_loses_no_link_to_a_note_that_took_the_new_name() {
    let vault = yard("", "//- c.md\nC.\n//- map.md\n[[c]]\n");
    let undone = decide_on(&vault, "revert", &rename_each(&vault, &[("c.md", "q/e.md")]));
    vault.write("e.md", "New.\n");
    decide(&vault, &["revert", &undone]);
    assert_eq!(vault.read("map.md"), "[[q/e]]\n");
}

/// `[[plan]]` in the folder `a` means `a/plan.md`, for as long as that is there.
const NAMESAKES: &str = "//- a/plan.md\nA.\n//- b/plan.md\nB.\n//- a/old.md\nSee [[plan]].\n";

fn after_deleting_a_namesake() -> (Vault, String) {
    let vault = yard("", NAMESAKES);
    let deleted = write_by(&vault, &["delete", "a/plan.md"]);
    (vault, deleted)
}

#[test]
fn a_note_that_comes_back_gets_its_own_links_and_no_others() {
    let (vault, deleted) = after_deleting_a_namesake();
    vault.write("a/old.md", "Do see [[plan|the plan]].\n");
    vault.write("a/moved.md", "See [[plan]].\n");
    vault.write("a/new.md", "[[plan]]\n");
    vault.write("b/new.md", "[[plan]]\n");
    let outcome = decide(&vault, &["revert", &deleted]);
    assert_eq!(
        ["a/old.md", "a/moved.md", "a/new.md", "b/new.md"].map(|it| vault.read(it)),
        ["Do see [[plan|the plan]].\n", "See [[plan]].\n", "[[b/plan]]\n", "[[plan]]\n"]
    );
    let warning = &outcome["warnings"][0];
    assert_eq!(warning["rule"], "kept-link");
    assert!(warning["message"].as_str().unwrap().contains("in `a/new.md` were"), "{warning}");
}

#[test]
fn a_later_link_is_told_from_an_old_one_in_the_same_note() {
    let (vault, deleted) = after_deleting_a_namesake();
    vault.write("a/old.md", "Now [[plan]].\n\nSee [[plan]].\n");
    decide(&vault, &["revert", &deleted]);
    assert_eq!(vault.read("a/old.md"), "Now [[b/plan]].\n\nSee [[plan]].\n");
}

#[test]
fn a_link_that_was_away_at_the_deletion_is_not_taken_for_a_later_one() {
    let vault = yard("", NAMESAKES);
    let before = vault.user_files();
    let deletions = ["a/old.md", "a/plan.md"].map(|it| write_by(&vault, &["delete", it]));
    for id in &deletions {
        decide(&vault, &["revert", id]);
    }
    assert_eq!(vault.user_files(), before);
}

#[test]
fn only_the_last_removal_says_which_links_a_note_had() {
    let (vault, deleted) = after_deleting_a_namesake();
    decide(&vault, &["revert", &deleted]);
    vault.write("a/old.md", "None.\n");
    decide(&vault, &["reopen", &deleted]);
    vault.write("a/old.md", "Now [[plan]]\n");
    decide(&vault, &["revert", &deleted]);
    assert_eq!(vault.read("a/old.md"), "Now [[b/plan]]\n");
}

#[test]
fn a_reviewer_with_grants_keeps_later_links_and_writes_no_hidden_path() {
    for (scope, expected) in [("yard", "[[b/plan]]\n"), ("yard/a", "[[plan]]\n")] {
        let grants = format!("[{{ scope = '{scope}', can = ['read', 'write', 'review'] }}]");
        let vault =
            yard(&format!("principals.kim = {{ kind = 'person', grants = {grants} }}"), NAMESAKES);
        let deleted = write_by(&vault, &["delete", "a/plan.md"]);
        vault.write("a/new.md", "[[plan]]\n");
        decide(&vault, &["revert", &deleted, "--as", "kim"]);
        assert_eq!(vault.read("a/new.md"), expected);
    }
}

#[test]
fn a_reviewer_with_grants_cannot_undo_past_a_later_rename_either() {
    let grants = "[{ scope = 'yard', can = ['read', 'write', 'review'] }]";
    let vault = yard(
        &format!("principals.kim = {{ kind = 'person', grants = {grants} }}"),
        "//- a.md\n#one\n",
    );
    let first = refactor(&vault, &["rename-tag", "one", "two"]);
    refactor(&vault, &["rename-tag", "two", "three"]);
    let refusal = refused(&vault, &["revert", &first, "--as", "kim"], "EDITS_COLLIDE");
    assert!(refusal.to_string().contains("has become"), "{refusal}");
}

#[test]
fn a_broken_link_stays_as_written_when_renames_to_its_name_are_undone() {
    let vault = yard("", "//- p.md\nP.\n//- r.md\n[[q]]\n");
    let before = vault.user_files();
    let deleted = write_by(&vault, &["delete", "r.md"]);
    decide_on(&vault, "revert", &rename_each(&vault, &[("p.md", "q.md")]));
    decide(&vault, &["revert", &deleted]);
    assert_eq!(vault.user_files(), before);

    decide_on(&vault, "revert", &rename_each(&vault, &[("r.md", "a/q.md"), ("a/q.md", "q.md")]));
    assert_eq!(vault.user_files(), before);
}

#[test]
fn a_link_is_not_respelled_to_the_name_of_a_note_that_comes_back() {
    let (vault, deleted) = after_deleting_a_namesake();
    let renamed = rename_each(&vault, &[("b/plan.md", "b/draft.md")]).concat();
    vault.write("a/new.md", "[[draft]]\n");
    decide_on(&vault, "revert", &[deleted, renamed]);
    assert_eq!(
        [vault.read("a/old.md"), vault.read("a/new.md")],
        ["See [[plan]].\n", "[[b/plan]]\n"]
    );
}

#[test]
fn a_reopened_note_takes_no_link_that_was_written_while_it_was_gone() {
    let vault = yard("", "//- b/plan.md\nB.\n");
    let created = agent(&vault).call("create", json!({"title": "Plan", "content": "A."}));
    vault.write("old.md", "See [[plan]].\n");
    decide(&vault, &["revert", change_id(&created)]);
    vault.write("new.md", "[[plan]]\n");
    decide(&vault, &["reopen", change_id(&created)]);
    assert_eq!([vault.read("old.md"), vault.read("new.md")], ["See [[plan]].\n", "[[b/plan]]\n"]);
}

#[test]
fn a_note_that_a_merge_removed_takes_no_later_link() {
    let vault = yard("", NAMESAKES);
    write_by(&vault, &["merge", "a/plan.md", "--into", "b/plan.md"]);
    vault.write("a/new.md", "[[plan]]\n");
    decide(&vault, &["revert", &latest(&vault)]);
    assert_eq!(
        [vault.read("a/old.md"), vault.read("a/new.md")],
        ["See [[plan]].\n", "[[b/plan]]\n"]
    );
}
