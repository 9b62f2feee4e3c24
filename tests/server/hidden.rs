//! A restricted principal gets the same answers whether or not the hidden entities exist.
//!
//! The calls are made up from what the server lists, so a new tool or prompt is covered at once.

mod links;
mod records;
mod referrers;
mod review;
mod stamps;

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::support::Vault;
use crate::support::mcp::McpClient;
use crate::team;

/// In every title, tag and text that is hidden, and in no question.
const MARKER: &str = "quokka";
const KILN: &str = "wiki--open/kiln";

const VISIBLE: &str = "//- wiki/open/typo.md\n[[payrol]] [[minuets]] [[dairy]] [[planned]]\n//- wiki/open/works.md\n---\ntype: organisation\n---\n# Works\n//- wiki/.keep\n";

fn hidden_notes() -> String {
    let places = [
        "wiki/hr/payroll",
        "wiki/root",
        "wiki/open-days/kilns",
        "board/minutes",
        "wiki/hr/typo",
        ".wikic/private/ana/wiki/open/diary",
        ".wikic/private/bo/wiki/hr/appraisal",
    ];
    let note = |place: &str| {
        format!(
            "//- {place}.md\n---\ntype: concept\ntags: [{MARKER}]\naliases: [Fired]\nmaturity: {MARKER}\n---\n\
             # Kiln {MARKER} salaries\n## Definition\nThe {MARKER} kiln is fired on Fridays. [[wiki:kiln#Nothing]] \
             [[{MARKER}-stub]] [[planned]]\n## Relationships\n- **PART_OF**: [[wiki:glazing]]\n"
        )
    };
    let typed = |place: &str| {
        let entity = |(name, fields, rows): (&str, &str, &str)| {
            format!(
                "//- {place}/{name}.md\n---\ntype: {name}\ncreated_date: 2029-01-01\n{fields}---\n# Kilns {MARKER}\n\
                 ## Statement\nThe {MARKER} kiln is fired on Fridays.\n## Relationships\n{rows}\n"
            )
        };
        let quoted = "key: kiln\nquote: The kiln is fired\nsource: '[[source]]'\n";
        let entities = [
            ("department", "aliases: [Payroll]\n", "- **PART_OF**: [[works]]"),
            ("checkpoint", "wikic: { also: [open] }\n", ""),
            ("source", "", "- **CONCERNS**: [[kiln]]"),
            ("rule", quoted, "- **SUPERSEDES**: [[kiln]]"),
            ("note", "", "- **CONTRADICTS**: [[glazing]]"),
            ("skill", "requirements: [{ key: quokka }]\n", ""),
        ];
        entities.map(entity).concat()
    };
    places.map(note).concat() + &["wiki/hr", ".wikic/private/ana/wiki/open"].map(typed).concat()
}

/// With the schemas that every tool and prompt needs.
fn workspace(more: &str) -> Vault {
    let vault = team(&format!("{VISIBLE}{more}"));
    let schemas = r#""default@1.0.0", "memory@1.0.0", "org@1.0.0""#;
    vault.write("wikic.toml", vault.read("wikic.toml").replace(r#""default@1.0.0""#, schemas));
    vault
}

/// What someone who guesses at the hidden entities would try for any argument.
const GUESSES: [&str; 18] = [
    KILN,
    "wiki--hr/payroll",
    "payroll",
    "payrol",
    "[[payroll]]",
    "board--minutes",
    "wiki--~ana/open/diary",
    "wiki--hr/bonus",
    "kiln salaries fired",
    "planned",
    "works",
    "[folder](../hr)",
    "[around](../../../vault/wiki/hr/payroll.md)",
    "typo",
    "concept",
    "wiki",
    "wiki/hr",
    "board",
];

#[test]
fn no_answer_shows_or_counts_a_hidden_entity() {
    let vaults = [workspace(&hidden_notes()), workspace("")];
    let [with, without] = &vaults;
    write_hidden_history(with);
    let mut client = without.mcp(&["--as", "helper"]);
    let listed = client.tools().len();
    let reference = include_str!("../../docs/reference/tools.md");
    assert_eq!(listed, reference.lines().filter(|line| line.starts_with("## `")).count());
    let answered = assert_same_answers(&vaults, &requests(&mut client));
    // The walk would prove little if its calls were all refused, or if nobody saw the marker.
    for tool in
        "overview search query entity resolve graph context ask check_readiness check changes create update relate rename checkpoint ingest".split(' ')
    {
        assert!(answered.contains(&json!(tool).to_string()), "no call of {tool} was answered");
    }
    let mut ana = with.mcp(&["--as", "ana"]);
    for tool in ["overview", "search", "check", "changes"] {
        assert!(ana.try_call(tool, json!({})).text.contains(MARKER), "{tool}");
    }
}

#[test]
fn no_hop_count_or_summary_of_a_query_tells_of_a_hidden_file() {
    let files = "//- wiki/hr/pay.base\nviews: [{ name: quokka }]\n//- wiki/hr/quokka.png\n";
    let vaults = [workspace(&(hidden_notes() + files)), workspace("")];
    let expressions = [
        "file.backlinks",
        "file.incoming('PART_OF')",
        "file.links.map(value.asFile().properties.maturity)",
        "file.matches('fired')",
        "link('payroll').asFile().tags",
        "link('Fired') == link('payroll')",
        "file('wiki/hr/payroll.md').size",
        "link('payroll').reaches('PART_OF', file)",
        "file.reaches('PART_OF', link('payroll'))",
        "quot",
    ];
    let mut calls = vec![json!({"from": "tags"}), json!({"base": "pay"}), json!({"base": "pai"})];
    for from in ["notes", "files", "links"] {
        calls.extend(expressions.map(|it| {
            json!({"from": from, "select": it, "group_by": it, "summaries": format!("{it} Filled")})
        }));
    }
    let request = |arguments| ("tools/call", json!({"name": "query", "arguments": arguments}));
    assert_eq!(
        assert_same_answers(&vaults, &Vec::from_iter(calls.into_iter().map(request))).len(),
        1
    );
    assert!(
        vaults[0]
            .mcp(&["--as", "ana"])
            .try_call("query", json!({"from": "tags"}))
            .text
            .contains(MARKER)
    );
}

#[test]
fn the_reading_commands_apply_the_grants_of_a_principal() {
    let vault = workspace(&hidden_notes());
    for command in [
        &["search", "salaries"][..],
        &["query"],
        &["show", "payroll"],
        &["ask", "kiln salaries fired"],
    ] {
        let shows_marker = |principal: &str| {
            let run = vault.run(&[command, &["--as", principal]].concat());
            assert!(!run.stderr.contains("--as"), "{run:?}");
            format!("{run:?}").contains(MARKER)
        };
        assert_eq!(["ana", "helper"].map(shows_marker), [true, false], "{command:?}");
    }
}

/// `helper` sends the requests to both workspaces. Gives the tools that answered without an error.
#[track_caller]
fn assert_same_answers(vaults: &[Vault; 2], requests: &[(&str, Value)]) -> BTreeSet<String> {
    let mut clients = vaults.each_ref().map(|vault| {
        McpClient::connect(
            vault.command(&["mcp", "--as", "helper"]).env("WIKIC_NOW", "2030-01-01T00:00:00Z"),
        )
    });
    let (mut answered, mut differences) = (BTreeSet::new(), Vec::new());
    for (method, params) in requests {
        let [one, other] = clients.each_mut().map(|client| {
            let mut response = client.request(method, params.clone());
            response["id"].take();
            response
        });
        assert!(!one.to_string().to_lowercase().contains(MARKER), "{params} gave {one}");
        let [one_text, other_text] =
            [&one, &other].map(|it| format!("{it:#}").replace("\\n", "\n"));
        let difference = one_text.lines().zip(other_text.lines()).find(|(one, other)| one != other);
        differences.extend((one != other).then(|| format!("{method} {params}: {difference:?}")));
        if one["result"]["isError"] == false {
            answered.insert(params["name"].to_string());
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    answered
}

fn write_hidden_history(vault: &Vault) {
    let mut ana = vault.mcp(&["--as", "ana"]);
    let note = json!({"title": "Bonus", "scope": "wiki/hr", "reason": MARKER});
    let created = ana.call("create", note);
    let (id, hash) = (&created["id"], &created["_hash"]);
    ana.call(
        "rename",
        json!({"id": id, "expected_hash": hash, "new_title": MARKER, "reason": MARKER}),
    );
}

/// Every listing, every guess as a resource, and each tool and prompt with each argument varied.
fn requests(client: &mut McpClient) -> Vec<(&'static str, Value)> {
    let listings = ["tools/list", "prompts/list", "resources/list", "resources/templates/list"];
    let mut requests = Vec::from_iter(listings.map(|method| (method, json!({}))));
    requests.extend(
        GUESSES.map(|id| ("resources/read", json!({"uri": format!("wikic://entity/{id}")}))),
    );

    let hash = client.call("entity", json!({"id": KILN}))["_hash"].take();
    for tool in client.tools() {
        let calls = variations(&tool["inputSchema"], &hash).into_iter();
        requests
            .extend(calls.map(|it| ("tools/call", json!({"name": tool["name"], "arguments": it}))));
    }
    let prompts = client.request("prompts/list", json!({}))["result"]["prompts"].take();
    for prompt in prompts.as_array().into_iter().flatten() {
        for guess in GUESSES {
            let names =
                prompt["arguments"].as_array().into_iter().flatten().map(|it| it["name"].as_str());
            let arguments = Map::from_iter(names.flatten().map(|name| (name.into(), guess.into())));
            requests.push(("prompts/get", json!({"name": prompt["name"], "arguments": arguments})));
        }
    }
    requests
}

/// A call that should be answered, and the same with one argument set to each guess or choice.
fn variations(schema: &Value, hash: &Value) -> Vec<Value> {
    let properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|it| it.contains(&name.into()));
    let usual = |(name, property): (&String, &Value)| {
        let value = match name.as_str() {
            "dry_run" => json!(true),
            "session" if properties.contains_key("dry_run") => json!("walk"),
            "scope" if properties.contains_key("dry_run") => json!("wiki/open"),
            "expected_hash" => hash.clone(),
            "from" => json!(KILN),
            "to" => json!("glazing"),
            "type" if properties.contains_key("to") => json!("USES"),
            _ if is_required(name) => values(property, KILN).into_iter().next()?,
            _ => return None,
        };
        Some((name.clone(), value))
    };
    let base = Value::Object(properties.iter().filter_map(usual).collect());
    let mut calls = vec![base.clone()];
    for (name, property) in properties.iter().filter(|(name, _)| *name != "dry_run") {
        for value in GUESSES.into_iter().flat_map(|guess| values(property, guess)) {
            let mut call = base.clone();
            call[name] = value;
            if !calls.contains(&call) {
                calls.push(call);
            }
        }
    }
    calls
}

/// Values of a schema's shape, with `guess` wherever any text will do.
fn values(schema: &Value, guess: &str) -> Vec<Value> {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.clone();
    }
    if let Some(shapes) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return shapes.iter().flat_map(|shape| values(shape, guess)).collect();
    }
    let first = |(name, property): (&String, &Value)| {
        Some((name.clone(), values(property, guess).into_iter().next()?))
    };
    match (schema["type"].as_str().or(schema["type"][0].as_str()), schema["properties"].as_object())
    {
        (Some("boolean"), _) => vec![json!(true)],
        (Some("integer" | "number"), _) => vec![json!(1)],
        (Some("array"), _) => {
            values(&schema["items"], guess).into_iter().map(|it| json!([it])).collect()
        }
        (Some("object"), Some(properties)) => {
            let alone =
                properties.iter().filter_map(first).map(|(name, value)| json!({name: value}));
            [Value::Object(properties.iter().filter_map(first).collect())]
                .into_iter()
                .chain(alone)
                .collect()
        }
        (Some("object"), None) => vec![json!({"definition": guess})],
        _ => vec![json!(guess)],
    }
}
