//! No read shows what is held or provisional for another person, and of a private source only the
//! quote is shared.

use serde_json::{Value, json};

use crate::support::{Run, Vault};
use crate::{AUTO, CONFIG, HANDBOOK, NOW, TERMS, agent_at, rule, text, written_rule};

const PRINCIPALS: &str = "\
principals.ana = { kind = 'person', grants = [{ scope = 'm', can = ['read', 'write', 'review'] }] }
principals.bo = { kind = 'person', grants = [{ scope = 'm', can = ['read', 'write', 'review'] }] }
principals.anas = { kind = 'agent', acts_for = 'ana', grants = [{ scope = 'm', can = ['read', 'write'] }] }
principals.bos = { kind = 'agent', acts_for = 'bo', grants = [{ scope = 'm', can = ['read', 'write'] }] }
//- feed.md
---
type: skill
requirements: [{ key: giraffe }, { key: any, selector: { type: fact } }]
---
";

#[test]
fn no_read_tool_shows_held_content_or_anothers_provisional_content() {
    let vault = Vault::new(
        &[CONFIG, PRINCIPALS, HANDBOOK, &written_rule("open", "", "The giraffe is tall.")].concat(),
    );
    let mut anas = agent_at(&vault, NOW, &["--as", "anas"]);
    let own = anas.call(
        "ingest",
        json!({"content": "The giraffe eats privatemark daily.", "answers": "giraffe"}),
    );
    let quote = "The giraffe, as the handbook has it.";
    let held = anas
        .call("create", rule("Giraffe rule", "The giraffe needs heldmark.", "m--handbook", quote));
    let from_private = rule(
        "Giraffe privatemark",
        "It eats privatemark.",
        &text(&own["id"]),
        "giraffe eats privatemark daily",
    );
    let hidden = [
        own["claims"][0]["id"].clone(),
        own["id"].clone(),
        anas.call("create", from_private)["id"].take(),
        held["id"].clone(),
    ];
    let asked =
        anas.call("ask", json!({"question": "What does the giraffe eat?"}))["pending_validation"]
            .take();

    for (principal, markers) in [
        ("bos", &["heldmark", "privatemark"][..]),
        ("bo", &["heldmark", "privatemark"]),
        ("anas", &["heldmark"]),
    ] {
        let mut reader = agent_at(&vault, NOW, &["--as", principal]);
        let calls = [
            ("overview", json!({})),
            ("schema", json!({})),
            ("check", json!({})),
            ("changes", json!({})),
            ("changes", json!({"pending": true})),
            ("search", json!({})),
            ("search", json!({"text": "giraffe", "profile": "thorough"})),
            ("search", json!({"text": "giraffe", "entity_type": "source"})),
            ("search", json!({"text": "giraffe", "bundles": true, "detail": "full"})),
            (
                "entity",
                json!({"id": "m--handbook", "include": ["backlinks", "history", "provenance"]}),
            ),
            ("entity", json!({"id": "giraffe"})),
            ("ask", json!({"question": "What does the giraffe need or eat?"})),
            ("check_readiness", json!({"skill": "feed"})),
            ("context", json!({})),
            ("query", json!({"select": ["file.title", "file.properties", "file.backlinks"]})),
            ("query", json!({"from": "links"})),
            ("resolve", json!({"q": "giraffe"})),
            ("graph", json!({"id": "m--handbook", "view": "related"})),
        ];
        let readers =
            reader.tools().into_iter().filter(|it| it["annotations"]["readOnlyHint"] == true);
        readers.for_each(|tool| {
            assert!(
                calls.iter().any(|call| tool["name"] == call.0),
                "{} is not tried",
                tool["name"]
            )
        });
        let mut seen = String::new();
        for (tool, arguments) in calls {
            let result = reader.try_call(tool, arguments);
            let shown = format!("{}{}", result.text, result.structured).to_lowercase();
            assert!(markers.iter().all(|it| !shown.contains(it)), "{principal}, {tool}: {shown}");
            seen += &shown;
        }
        assert_eq!(seen.contains("privatemark"), principal == "anas");
        assert_eq!(
            reader.call("check_readiness", json!({"skill": "feed"}))["ready"],
            principal == "anas"
        );
        for id in &hidden[if principal == "anas" { 2 } else { 0 }..] {
            reader.refused("entity", json!({"id": id}), "ENTITY_NOT_FOUND");
        }
    }
    for other in ["bos", "ana"] {
        let answer = json!({"question_id": asked["question_id"], "verdict": "confirm"});
        agent_at(&vault, NOW, &["--as", other]).refused("respond", answer, "QUESTION_NOT_FOUND");
    }
}

const DEPOT: &str = "the depot opens at seven on weekdays";

/// Ana's agent has stored a private source, whose title and file name begin with the marker.
struct Confided {
    vault: Vault,
    source: String,
}

impl Confided {
    fn new() -> Confided {
        let vault = Vault::new(&[AUTO, PRINCIPALS].concat());
        let content = format!("Privatemark is ill. Our {TERMS}, and {DEPOT}. Privatemark again.");
        let ingested = agent_at(&vault, NOW, &["--as", "anas"])
            .call("ingest", json!({"content": content, "source_only": true}));
        Confided { source: text(&ingested["id"]), vault }
    }

    /// Gives the id of the held change.
    fn propose(&self, title: &str, quote: &str) -> String {
        let mut proposal = rule(title, quote, &self.source, quote);
        proposal["relations"] = json!([{"type": "CONCERNS", "to": "feed"}]);
        let held = agent_at(&self.vault, NOW, &["--as", "anas"]).call("create", proposal);
        assert_eq!(held["status"], "proposed");
        text(&held["change_id"])
    }

    fn review(&self, arguments: &[&str]) -> Run {
        let arguments = [&["review", "--as", "ana", "--json"], arguments].concat();
        Run::of(self.vault.command(&arguments).env("WIKIC_NOW", NOW))
    }

    #[track_caller]
    fn decide(&self, arguments: &[&str]) -> Value {
        let run = self.review(arguments);
        assert_eq!(run.code, 0, "{run:?}");
        run.json()
    }

    /// Whether a shared file, its name or a record that Bo can see has the marker.
    fn is_out(&self) -> bool {
        let files = self.vault.user_files().into_iter();
        let mut all =
            String::from_iter(files.map(|(path, it)| path + &String::from_utf8_lossy(&it)));
        let listing = self.vault.run(&["review", "list", "--all", "--json", "--as", "bo"]).json();
        for change in listing["changes"].as_array().unwrap() {
            let id = text(&change["change_id"]);
            all += &self.vault.run(&["review", "show", &id, "--json", "--as", "bo"]).stdout;
        }
        all.to_lowercase().contains("privatemark")
    }

    /// The source that Bo's agent is given for a question.
    #[track_caller]
    fn cited_for(&self, question: &str) -> String {
        let answer =
            agent_at(&self.vault, NOW, &["--as", "bos"]).call("ask", json!({"question": question}));
        assert_eq!(answer["abstained"], false, "{answer}");
        text(&answer["passages"][0]["source"])
    }
}

#[test]
fn confirming_a_rule_shares_only_the_passage_that_it_quotes() {
    let confided = Confided::new();
    let vault = &confided.vault;
    let source = || vault.run(&["show", &confided.source, "--as", "ana"]).stdout;
    let before = source();
    let changes = [confided.propose("Terms", TERMS), confided.propose("Depot", DEPOT)];
    let decisions =
        changes.each_ref().map(|id| text(&confided.decide(&["confirm", id])["change_id"]));
    assert!(!confided.is_out());
    assert!(before.contains("Privatemark again") && source() == before);
    assert_eq!(vault.findings(&[]), [""; 0]);

    // A new rule from the excerpt verifies, and no policy adopts it without its context.
    let excerpt = confided.cited_for("When are supplier invoices paid?");
    let mut bos = agent_at(vault, NOW, &["--as", "bos"]);
    let again = bos.call("create", rule("Terms again", TERMS, &excerpt, TERMS));
    assert_eq!(again["signals"], json!(["unchecked-quote"]));
    bos.refused("create", rule("More", DEPOT, &excerpt, DEPOT), "QUOTE_NOT_FOUND");

    confided.decide(&["revert", &decisions[0]]);
    assert_eq!(vault.run(&["show", &excerpt]).code, 2);
    confided.cited_for("When does the depot open?");
    confided.decide(&["confirm", &changes[0]]);
    assert_eq!(confided.cited_for("When are supplier invoices paid?"), excerpt);
    assert!(!confided.is_out());
}

#[test]
fn a_quote_that_is_edited_on_confirming_is_verified_and_is_all_that_is_shared() {
    let confided = Confided::new();
    let id = confided.propose("Terms", &format!("Privatemark is ill. Our {TERMS}"));
    let name = confided.source.rsplit('/').next().unwrap();
    let confirm_with = |quote: &str| {
        let edited = format!(
            "---\ntype: rule\ncreated_date: 2026-07-02\nquote: {quote}\nsource: '[[{name}]]'\n---\n\
             # Terms\n## Statement\nSee [[{name}|the note]]: {TERMS}.\n"
        );
        confided.vault.write("../edited.md", edited);
        confided.review(&["confirm", &id, "--text", "../edited.md"])
    };
    assert_eq!(confirm_with("invoices are paid within 90 days").json()["code"], "QUOTE_NOT_FOUND");
    let run = confirm_with(TERMS);
    assert_eq!(run.code, 0, "{run:?}");
    assert!(!confided.is_out());
    confided.cited_for("When are supplier invoices paid?");
}

#[test]
fn promoting_a_private_fact_shares_only_its_quote() {
    let confided = Confided::new();
    let mut fact = rule("Terms", TERMS, &confided.source, TERMS);
    fact["visibility"] = "private".into();
    let fact = agent_at(&confided.vault, NOW, &["--as", "anas"]).call("create", fact);
    confided.decide(&["promote", &text(&fact["id"]), "--to", "team"]);
    assert!(!confided.is_out());
    let excerpt = confided.cited_for("When are supplier invoices paid?");
    assert!(confided.vault.read(&crate::file_of(&excerpt)).contains("visibility: team"));
}

#[test]
fn the_whole_source_is_shared_only_by_the_hash_that_was_shown_with_it() {
    let confided = Confided::new();
    let id = confided.propose("Terms", TERMS);
    let shown = confided.decide(&["show", &id, "--source"]);
    assert!(text(&shown["text"]).contains("Privatemark again"));
    let stale = confided.review(&["confirm", &id, "--share-source", "0123456789abcdef"]);
    assert_eq!((stale.json()["code"].as_str(), confided.is_out()), (Some("HASH_MISMATCH"), false));

    let decision = confided.decide(&["confirm", &id, "--share-source", &text(&shown["hash"])]);
    let source = confided.cited_for("When are supplier invoices paid?");
    assert_eq!(source, confided.source.replace("~ana/", ""));
    confided.decide(&["revert", &text(&decision["change_id"])]);
    assert!(!confided.is_out());
}

#[test]
fn the_page_offers_the_whole_source_below_all_of_its_text() {
    let confided = Confided::new();
    let id = confided.propose("Terms", TERMS);
    let server = confided.vault.serve(&[]);
    let form = "Content-Type: application/x-www-form-urlencoded";
    let login = server.send(
        "POST /review/login",
        &[form],
        &format!("token={}", confided.vault.token("ana")),
    );
    let cookie = format!("Cookie: {}", login.headers["set-cookie"].split(';').next().unwrap());
    let page = server.send(&format!("GET /review/changes/{id}"), &[&cookie], "").text;
    let (_, offer) = page.split_once("Share the whole source").unwrap();
    assert!(offer.contains("Privatemark again"));
    let field = |name: &str| {
        let value = offer.split(&format!("name=\"{name}\" value=\"")).nth(1).unwrap();
        format!("{name}={}", value.split('"').next().unwrap())
    };
    let fields = ["form_token", "target", "source_hash", "verdict"].map(field).join("&");
    assert_eq!(server.send("POST /review/decide", &[&cookie, form], &fields).status, 303);
    assert!(confided.is_out());
}
