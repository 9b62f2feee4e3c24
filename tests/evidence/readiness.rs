//! `check_readiness`, the loop that closes its gaps, and the questions that reads carry.

use serde_json::{Value, json};

use crate::support::Vault;
use crate::support::mcp::{McpClient, each};
use crate::{CONFIG, agent, agent_at, text};

const SKILLS: &str = "//- send-offer.md
---
type: skill
requirements:
  - { key: currency, prompt: 'Which currency?', max_age: 30 days }
  - { key: tone, level: preferred, selector: { tag: style } }
  - { key: prices, selector: { entity: price-list } }
---
# Send offer
//- export/send-offer.md
---
type: skill
requirements:
  - { key: customs, selector: { type: note, tag: customs } }
  - { key: tone, selector: { tag: style } }
---
# Send offer
//- price-list.md
# Price list
";

fn gaps(agent: &mut McpClient, scope: Option<&str>) -> String {
    let answer = agent.call("check_readiness", json!({"skill": "Send offer", "scope": scope}));
    let list = |name: &str| {
        let gaps = answer[name].as_array().unwrap().iter();
        assert!(gaps.clone().all(|gap| text(&gap["prompt"]).ends_with('?')));
        Vec::from_iter(gaps.map(|gap| format!("{} {}", text(&gap["key"]), text(&gap["status"]))))
            .join(", ")
    };
    assert_eq!(answer["ready"], list("blockers").is_empty());
    format!("{} | {}", list("blockers"), list("warnings"))
}

fn question(agent: &mut McpClient, words: &str) -> Value {
    agent.call("ask", json!({"question": words}))["pending_validation"].take()
}

/// Twelve provisional facts, about `topic0` to `topic11`.
fn with_facts() -> Vault {
    let vault = Vault::new(CONFIG);
    let mut agent = agent(&vault);
    (0..12).for_each(|it| {
        _ = agent.call("ingest", json!({"content": format!("We like topic{it} best.")}))
    });
    vault
}

#[test]
fn a_reply_closes_a_gap_until_it_grows_old() {
    let vault = Vault::new(&[CONFIG, SKILLS].concat());
    let mut today = agent(&vault);
    assert_eq!(gaps(&mut today, None), "currency missing | tone missing");
    let reply = json!({"content": "EUR", "answers": "currency"});
    today.call("ingest", json!({"content": "USD", "answers": "currency", "visibility": "project"}));
    assert_eq!(gaps(&mut today, None), "currency missing | tone missing");
    today.call("ingest", reply.clone());
    assert_eq!(gaps(&mut today, None), " | tone missing");
    assert_eq!(today.call("ingest", reply.clone())["replay"], true);

    let mut later = agent_at(&vault, "2026-09-01", &[]);
    assert_eq!(gaps(&mut later, None), "currency stale | tone missing");
    let asked = question(&mut later, "currency");
    later.call("respond", json!({"question_id": asked["question_id"], "verdict": "confirm"}));
    assert_eq!(gaps(&mut later, None), " | tone missing");
    for content in ["CHF", "EUR"] {
        later.call("ingest", json!({"content": content, "answers": "currency"}));
        let answer = later.call("ask", json!({"question": "Which currency?"}));
        assert_eq!(
            (each(&answer["passages"], "text"), &answer["abstained"]),
            (vec![content], &json!(false))
        );
    }
}

#[test]
fn requirements_inherit_down_and_an_agents_note_meets_none() {
    let vault = Vault::new(&[CONFIG, SKILLS, "//- home/style.md\n#style\n//- export/forms.md\n---\ntype: note\ntags: [customs]\n---\n"].concat());
    let mut agent = agent(&vault);
    agent.call(
        "create",
        json!({"title": "Be brief", "metadata": {"tags": ["style"]}, "scope": "export"}),
    );
    assert_eq!(gaps(&mut agent, Some("export/japan")), "currency missing, tone missing | ");
    assert_eq!(gaps(&mut agent, Some("home")), "currency missing | ");
    let unknown = agent.call("check_readiness", json!({"skill": "fly"}));
    assert_eq!(
        (&unknown["ready"], each(&unknown["blockers"], "key")),
        (&json!(false), vec!["skill"])
    );
    let broken = Vault::new(
        &[
            CONFIG,
            "//- send-offer.md\n---\ntype: skill\nrequirements: [{ level: required }]\n---\n",
        ]
        .concat(),
    );
    assert_eq!(
        crate::agent(&broken).call("check_readiness", json!({"skill": "send offer"}))["ready"],
        false
    );
}

#[test]
fn no_tool_writes_a_skill() {
    let vault = Vault::new(&[CONFIG, SKILLS].concat());
    let before = vault.user_files();
    let mut person = agent_at(&vault, crate::NOW, &["--as", "local"]);
    let (id, hash) =
        ("m--send-offer", person.call("entity", json!({"id": "m--send-offer"}))["_hash"].take());
    let calls = [
        ("create", json!({"entity_type": "skill", "title": "Pay"})),
        ("update", json!({"id": id, "expected_hash": hash, "metadata_unset": ["requirements"]})),
        ("rename", json!({"id": id, "expected_hash": hash, "new_title": "Other"})),
        ("relate", json!({"from": id, "type": "CONCERNS", "to": "m--price-list"})),
        ("archive", json!({"id": id})),
    ];
    calls
        .into_iter()
        .for_each(|(tool, arguments)| _ = person.refused(tool, arguments, "PERSON_REQUIRED"));
    assert_eq!(vault.user_files(), before);
}

#[test]
fn questions_keep_to_their_limits() {
    let vault = with_facts();
    let asked_in_session = |now: &str, topics: std::ops::Range<usize>| {
        let mut agent = agent_at(&vault, now, &[]);
        topics.filter(|it| !question(&mut agent, &format!("topic{it}")).is_null()).count()
    };
    let first_day =
        [0..4, 0..4, 4..7, 7..10, 10..12].map(|topics| asked_in_session(crate::NOW, topics));
    assert_eq!(first_day, [3, 1, 3, 3, 0]);
    assert_eq!(asked_in_session("2026-07-04T08:59:00Z", 9..11), 1);
    assert_eq!(asked_in_session("2026-07-04T09:00:00Z", 9..10), 1);
    assert!(question(&mut agent_at(&vault, "2026-08-01", &["--read-only"]), "topic0").is_null());

    let limits = agent(&vault).call(
        "respond",
        json!({"limits": {"per_session": 1, "per_day": 99, "repeat_after_hours": 1}}),
    );
    assert_eq!(
        limits["limits"],
        json!({"per_session": 1, "per_day": 10, "repeat_after_hours": 48})
    );
    assert_eq!(limits.get("untrusted"), None);
    assert_eq!(asked_in_session("2026-08-01", 0..3), 1);
    vault.write(".wikic/private/local/questions.json", "{");
    assert_eq!(asked_in_session("2026-09-01", 0..1), 0);
}

#[test]
fn an_answer_settles_a_private_item_as_it_was_when_asked() {
    let vault = with_facts();
    let mut agent = agent(&vault);
    let asked = ["topic0", "topic1", "topic2"].map(|it| question(&mut agent, it));
    assert_eq!(asked[0]["question"], "Is this right? We like topic0 best.");
    let verdict = |index: usize, verdict| json!({"question_id": asked[index]["question_id"], "verdict": verdict});
    assert_eq!(agent.call("respond", verdict(0, "confirm"))["effect"], "confirmed");
    assert_eq!(
        agent.call("ask", json!({"question": "topic0"}))["passages"][0]["review"],
        "confirmed"
    );
    agent.refused("respond", verdict(0, "reject"), "QUESTION_NOT_FOUND");
    assert_eq!(agent.call("respond", verdict(1, "reject"))["effect"], "archived");
    assert_eq!(agent.call("ask", json!({"question": "topic1"}))["passages"], json!([]));
    agent.call("update", json!({"id": asked[2]["id"], "expected_hash": asked[2]["_hash"], "metadata": {"kind": "taste"}}));
    agent.refused("respond", verdict(2, "confirm"), "HASH_MISMATCH");
    agent.refused("respond", json!({"verdict": "skip"}), "INVALID_ARGUMENTS");
}

#[test]
fn an_answer_about_a_shared_item_is_only_a_note() {
    let vault = Vault::new(&format!("{CONFIG}review.policy = [{{ mode = 'notify' }}]"));
    let mut agent = agent(&vault);
    agent.call("create", json!({"title": "The depot opens at seven"}));
    let (asked, before) = (question(&mut agent, "depot"), vault.user_files());
    let noted =
        agent.call("respond", json!({"question_id": asked["question_id"], "verdict": "confirm"}));
    assert!(noted["effect"] == "noted" && vault.user_files() == before, "{noted}");
    assert_eq!(agent.call("entity", json!({"id": asked["id"]}))["review"]["status"], "unconfirmed");
    let mut inbox =
        vault.files().into_iter().filter(|(path, _)| path.starts_with(".wikic/local/inbox/"));
    assert!(inbox.any(|(_, bytes)| String::from_utf8_lossy(&bytes).contains("local agreed")));
}

#[test]
fn the_manuals_loop_runs_on_the_example_workspace() {
    let example = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("example-workspace");
    let vault = Vault::copy_of(&example);
    let mut agent = agent(&vault);
    let skill = json!({"skill": "Send a loan file", "scope": "memory"});
    let before = agent.call("check_readiness", skill.clone());
    assert_eq!(each(&before["blockers"], "key"), ["lender_contact"]);
    agent.call(
        "ingest",
        json!({"content": "The broker desk", "answers": "lender_contact", "scope": "memory"}),
    );
    let after = agent.call("check_readiness", skill);
    assert_eq!(after["ready"], true);
    assert_eq!(
        after["pending_validation"]["question"],
        "Is this right? lender contact: The broker desk"
    );
    assert!(
        agent.call("context", json!({"scope": "memory"})).to_string().contains("The broker desk")
    );
}

#[test]
fn a_reply_that_knows_nothing_closes_no_gap_and_replaces_no_answer() {
    let stored = "//- old.md\n---\ntype: note\nkey: currency\n---\nI don't know.\n";
    let vault = Vault::new(&[CONFIG, SKILLS, stored].concat());
    let mut agent = agent(&vault);
    let reply = |agent: &mut McpClient, content: &str| {
        agent.call("ingest", json!({"content": content, "answers": "currency"}))
    };
    let answer = reply(&mut agent, "Sorry, I really do not know that.");
    assert!(answer["claims"] == json!([]) && answer["unanswered"].is_string(), "{answer}");
    assert_eq!(gaps(&mut agent, None), "currency missing | tone missing");
    assert_eq!(reply(&mut agent, "Not sure why, but EUR")["unanswered"], Value::Null);
    reply(&mut agent, "No idea");
    assert_eq!(gaps(&mut agent, None), " | tone missing");
}
