//! A decision keeps the hierarchy as sound as a tool does.

use crate::*;

const CURATED: &str = "review.preset = 'curated'";

#[test]
fn no_decision_makes_twins() {
    let vault = yard(CURATED, "");
    let [first, second] = ["yard", "yard/sub"].map(|scope| {
        agent(&vault)
            .call("create", json!({"entity_type": "site", "title": "Quay", "scope": scope}))
    });
    refused(&vault, &["confirm", change_id(&first), change_id(&second)], "DUPLICATE_CANDIDATE");
    decide(&vault, &["confirm", change_id(&first)]);
    refused(&vault, &["confirm", change_id(&second)], "DUPLICATE_CANDIDATE");
    decide(&vault, &["archive", "yard--quay"]);
    decide(&vault, &["confirm", change_id(&second)]);
    refused(&vault, &["restore", "yard--quay"], "DUPLICATE_CANDIDATE");
}

#[test]
fn held_moves_do_not_add_up_to_too_much_depth() {
    let site = |name| format!("//- {name}.md\n---\ntype: site\n---\n# {name}\n");
    let vault = yard(CURATED, &["a", "b", "c", "d"].map(site).concat());
    let [one, two, three] = [["b", "a"], ["c", "b"], ["d", "c"]].map(|names| {
        let [id, parent] = names.map(|name| format!("yard--{name}"));
        agent(&vault).call("move", json!({"id": id, "parent": parent}))
    });
    decide(&vault, &["confirm", change_id(&one), change_id(&two)]);
    refused(&vault, &["confirm", change_id(&three)], "DEPTH_LIMIT");
}

#[test]
fn an_alias_is_checked_and_reviewed_however_it_is_written() {
    let vault = yard("review.policy = [{ mode = 'auto' }]", "");
    let mut agent = agent(&vault);
    ["Quay", "Pier"].iter().for_each(|title| _ = site(&mut agent, title, None));
    let taken = json!({"entity_type": "site", "title": "Jetty", "metadata": {"aliases": ["Pier"]}});
    agent.refused("create", taken, "DUPLICATE_CANDIDATE");
    let taught = update(&mut agent, "yard--quay", json!({"metadata": {"aliases": ["Wharf"]}}));
    assert_eq!(taught["reasons"], json!(["alias"]));
}

#[test]
fn a_merge_loses_no_description_or_parent_and_lets_nothing_past_the_person() {
    let rows = "## Relationships\n- **USES**: [[kid]]\n- **USES**: [[dupe]] — my note\n";
    let vault =
        yard("", &format!("//- user.md\n{rows}\n//- .wikic/private/local/yard/mine.md\n[[dupe]]"));
    let mut agent = agent(&vault);
    site(&mut agent, "Root", None);
    site(&mut agent, "Dupe", Some("yard--root"));
    site(&mut agent, "Kid", Some("yard--dupe"));
    let alias = agent.call("update", json!({"id": "yard--dupe", "aliases_add": ["Payroll"]}));
    let merge = ["merge", "yard--dupe", "--into", "yard--kid"];
    refused(&vault, &merge, "INVALID_ARGUMENTS");
    decide(&vault, &["reject", change_id(&alias)]);
    decide(&vault, &merge);
    assert_eq!(vault.read("user.md"), rows.replace("dupe", "kid"));
    assert_eq!(vault.read(".wikic/private/local/yard/mine.md"), "[[kid]]");
    assert!(vault.read("kid.md").ends_with("## Relationships\n- **PART_OF**: [[root]]\n"));
}
