//! `ask`: it cites, or says why not.

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::each;
use crate::{CONFIG, HANDBOOK, agent, agent_at, written_rule};

const NOTES: &str = "//- ops/backups.md
---
last_modified: 2026-05-01
---
# Backups
They run each night.

## Retention
### Database
Dumps are *kept* for 35 days,
then deleted.

Logs are kept for a week.
//- sales/discounts.md
# Discounts
A manager approves each discount.
//- the-office-closes-at-six.md
# The office closes at six
";

fn ask(vault: &Vault, question: &str) -> Value {
    agent(vault).call("ask", json!({"question": question}))
}

#[test]
fn it_cites_a_passage_word_for_word() {
    let vault = Vault::new(&[CONFIG, NOTES].concat());
    let answer = ask(&vault, "How long are database backup dumps kept?");
    assert_eq!(
        [&answer["abstained"], &answer["coverage"], &answer["missing_terms"]],
        [&json!(false), &json!(1.0), &json!([])]
    );
    let facts = ["id", "section", "text", "date", "review"]
        .map(|key| each(&answer["passages"], key).concat());
    assert_eq!(
        facts,
        [
            "m--ops/backups",
            "retention",
            "Dumps are *kept* for 35 days,\nthen deleted.",
            "2026-05-01T00:00:00Z",
            "confirmed"
        ]
    );
    assert_eq!(
        ask(&vault, "When does the office close?")["passages"][0]["text"],
        "The office closes at six"
    );

    let run = vault.run(&["ask", "who", "approves", "discounts?"]);
    assert_eq!(
        (run.code, &*run.stdout),
        (
            0,
            "> A manager approves each discount.\n  m--sales/discounts, content, confirmed\n\ncoverage 1.00\n"
        )
    );
    assert_eq!(vault.run(&["ask", "--scope", "ops", "who approves discounts?"]).code, 1);
    agent(&vault).refused("ask", json!({"question": " "}), "INVALID_ARGUMENTS");
}

#[test]
fn it_abstains_when_a_telling_term_is_missing_and_offers_leads() {
    let vault = Vault::new(&[CONFIG, NOTES].concat());
    let outcome = |question| {
        let answer = ask(&vault, question);
        json!([answer["reason"], answer["missing_terms"], each(&answer["passages"], "id")])
    };
    let discounts = ["m--sales/discounts"];
    assert_eq!(
        outcome("Who needs to approve a discount?"),
        json!(["answered", ["needs"], discounts])
    );
    assert_eq!(
        outcome("Does a manager approve each discount for zebras?"),
        json!(["low_coverage", ["zebras"], discounts])
    );
    let far = ["zebra", "yak", "emu", "gnu", "elk"];
    assert_eq!(outcome("discount zebra yak emu gnu elk"), json!(["no_coverage", far, discounts]));
    assert_eq!(outcome("?!"), json!(["no_coverage", [], []]));
    assert_eq!(ask(&vault, "What are they for?")["abstained"], true);
    assert_eq!(ask(&Vault::new(""), "anything at all")["abstained"], true);

    let guessed = ask(&vault, "Who approves a discuont?");
    assert_eq!(
        json!([guessed["abstained"], guessed["corrections"], each(&guessed["passages"], "id")]),
        json!([true, {"discuont": ["discount"]}, discounts])
    );
    let run = vault.run(&["ask", "discounts for zebras"]);
    assert!(run.code == 1 && run.stdout.starts_with("Leads, which may not"), "{run:?}");
}

#[test]
fn it_cites_what_holds_the_answer_and_no_title_lead_in_or_embed() {
    let vault = Vault::new(
        "//- Alien.md\n---\ndirector:\n  - Ridley Scott\nrating: 7\nyear: 1979\n---\n![[Films.base]]\n\
         //- Kiln.md\n![[Kiln.png]]\n\
         //- pots.md\n# Pots\n**Kiln settings**\n\n- 1200 degrees\n\nSee [this](https://a.test/glaze).\n",
    );
    let cited = |question| {
        let answer = ask(&vault, question);
        json!([answer["reason"], answer["passages"][0]["section"], answer["passages"][0]["text"]])
    };
    assert_eq!(cited("How did I rate Alien?"), json!(["answered", "properties", "rating: 7"]));
    assert_eq!(
        cited("Who directed Alien?"),
        json!(["answered", "properties", "director:\n  - Ridley Scott"])
    );
    assert_eq!(
        cited("kiln"),
        json!(["answered", "content", "**Kiln settings**\n\n- 1200 degrees"])
    );
    assert_eq!(ask(&vault, "glaze")["abstained"], true);
}

#[test]
fn the_terms_have_to_meet_in_a_point_that_has_what_is_asked_for() {
    let vault = Vault::new(
        "//- Alien.md\n---\nrating: 7\n---\nA crew wakes in 2122 and keeps eating.\n\
         //- manual.md\nUse a capital letter. Servers run in Peru.\n\nWhere is the shed key?\n\n\
         The soup was great.\n\nI buy two socks.\n\nThe kiln is new. It holds 40 pots.\n\n\
         - Enable HTTP/2 on 3 hosts\n- Version 0.2.0 adds glaze\n\
         //- Tax deadline.md\n# Tax deadline\n//- trip.md\nWe fly.\n## Hotel budget\n",
    );
    for question in [
        "Who made Alien?",
        "How long is Alien?",
        "What is the capital of Peru?",
        "Where is the shed key?",
        "How much was the soup?",
        "When was the soup great?",
        "When did I buy socks?",
        "How do I enable HTTP/3?",
        "What does version 2.0 add?",
        "When is the tax deadline?",
        "hotel budget",
    ] {
        let answer = ask(&vault, question);
        assert!(
            answer["abstained"] == true && answer["passages"][0].is_object(),
            "{question} {answer}"
        );
    }
    for question in [
        "What rating did I give Alien?",
        "How many pots does the kiln hold?",
        "How do I enable HTTP/2?",
        "What does version 0.2.0 add?",
    ] {
        let answer = ask(&vault, question);
        assert!(
            answer["reason"] == "answered" && answer["corrections"]["rating"].is_null(),
            "{question} {answer}"
        );
    }
}

#[test]
fn a_short_answer_comes_with_the_paragraph_after_it() {
    let vault = Vault::new("//- a.md\nThere is a default timeout.\n\nIt is 5 s.\n## More\nNone.\n");
    assert_eq!(
        each(&ask(&vault, "What is the default timeout?")["passages"], "text"),
        ["There is a default timeout.", "It is 5 s."]
    );
}

#[test]
fn it_goes_by_the_language_of_the_mem() {
    let vault = Vault::new(
        "//- wikic.toml\nmems.m.language = 'german'\n//- a.md\nDie Häuser wurden 1920 gebaut.\n",
    );
    let answer = ask(&vault, "Wann ist das Haus gebaut?");
    assert_eq!(json!([answer["reason"], answer["coverage"]]), json!(["answered", 1.0]));
    vault.write("wikic.toml", "mems.m.language = 'en'\n");
    assert_eq!(ask(&vault, "Wann ist das Haus gebaut?")["abstained"], true);
}

#[test]
fn it_cites_nothing_that_is_raw_archived_superseded_or_out_of_force() {
    let rules = [
        written_rule(
            "archived",
            "wikic: { archived: { by: 'human:a', at: 2026-01-01 } }",
            "The giraffe is fed at one.",
        ),
        written_rule("expired", "valid_until: 2026-07-01", "The giraffe is fed at 2."),
        written_rule("coming", "valid_from: 2026-07-03", "The giraffe is fed at 3."),
        written_rule("old", "", "The giraffe is fed at 4."),
        written_rule(
            "new",
            "valid_from: 2026-07-02\nvalid_until: 2026-07-02",
            "The giraffe is fed at 5.\n## Relationships\n- **SUPERSEDES**: [[old]]",
        ),
    ];
    let answer =
        ask(&Vault::new(&[CONFIG, HANDBOOK, &rules.concat()].concat()), "What of the giraffe?");
    assert_eq!(
        (each(&answer["passages"], "id"), &answer["abstained"]),
        (vec!["m--new"], &json!(false))
    );
}

#[test]
fn it_abstains_with_its_citations_on_a_conflict() {
    let cases = [
        ("Refunds take 14 days.", "conflict", 2),
        ("Money comes back at once.\n## Relationships\n- **CONTRADICTS**: [[a]]", "conflict", 2),
        ("Refunds take 30 days.", "answered", 2),
    ];
    for (other, reason, count) in cases {
        let rules = [written_rule("a", "", "Refunds take 30 days."), written_rule("b", "", other)];
        let answer = ask(
            &Vault::new(&[CONFIG, HANDBOOK, &rules.concat()].concat()),
            "How long do refunds take?",
        );
        assert_eq!(
            (&answer["reason"], each(&answer["passages"], "id").len()),
            (&json!(reason), count),
            "{other}"
        );
    }
}

#[test]
fn it_abstains_on_a_rule_that_is_due_for_a_recheck() {
    let stamps =
        "created_date: 2020-01-01\nverified: { by: 'human:ana', at: 2026-01-01T00:00:00Z }";
    let vault = Vault::new(
        &[CONFIG, HANDBOOK, &written_rule("a", stamps, "Refunds take 30 days.")].concat(),
    );
    let on = |day| agent_at(&vault, day, &[]).call("ask", json!({"question": "refunds"}));
    assert_eq!(on("2026-06-29")["reason"], "answered");
    let due = on("2026-07-01");
    assert!(
        due["reason"] == "recheck"
            && due["abstained"] == true
            && due["passages"][0]["recheck"] == true,
        "{due}"
    );
}

#[test]
fn a_title_or_a_scope_is_found_among_more_matches_than_are_ranked() {
    let vault = Vault::new(
        "//- z/kiln.md\n# Kiln\nAn oven.\n//- y/other.md\nThere is a kiln here too, far down.",
    );
    (0..1100).for_each(|it| vault.write(&format!("a/{it}.md"), "kiln kiln kiln"));
    let mut agent = agent(&vault);
    assert_eq!(
        agent.call("ask", json!({"question": "What is a kiln?"}))["passages"][0]["text"],
        "An oven."
    );
    let within = agent.call("ask", json!({"question": "What is a kiln?", "scope": "y"}));
    assert_eq!(each(&within["passages"], "id"), ["vault--y/other"]);
}

#[test]
fn it_skips_link_definitions_and_prefers_a_title_on_a_tie() {
    let vault = Vault::new(
        "//- index.md\n# Index\n[//begin]: # \"References\"\n[kiln-glaze]: z.md \"Kiln glaze\"\n\n\
         [^1]: A footnote on ferns.\n\
         //- a.md\n# Diary\n## Kiln glaze\nKiln glaze, kiln glaze and more kiln glaze.\n\
         //- z.md\n# Glaze, and how it melts in the kiln\nIt turns to glass.\n",
    );
    assert_eq!(each(&ask(&vault, "kiln glaze")["passages"], "id"), ["vault--z", "vault--a"]);
    assert_eq!(each(&ask(&vault, "ferns")["passages"], "text"), ["[^1]: A footnote on ferns."]);
}

#[test]
fn a_tool_that_may_store_a_question_is_not_announced_as_read_only() {
    let announced = |vault: &Vault, flags: &[&str]| {
        let tools = vault.mcp(flags).tools();
        ["ask", "search", "check_readiness"].map(|name| {
            tools.iter().find(|it| it["name"] == name).unwrap()["annotations"]["readOnlyHint"]
                .clone()
        })
    };
    let vault = Vault::new(CONFIG);
    assert_eq!(announced(&vault, &[]), [false; 3]);
    assert_eq!(announced(&vault, &["--read-only"]), [true; 3]);
}
