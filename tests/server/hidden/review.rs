//! No `review` command and no page shows a person what the tools would hide from them.
//!
//! The commands are taken from the help, and the pages from their links, so new ones are covered.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::records::{Fate, Office};
use super::{GUESSES, MARKER};
use crate::support::mcp::each;

const UNKNOWN_CHANGE: &str = "20200101-000000-000000-000000";

/// An office with every kind of change that `cy` may see in part or not at all. Gives all their ids.
fn busy_office() -> (Office, Vec<String>) {
    let office = Office::new();
    let vault = &office.vault;
    for (number, fate) in Fate::ALL.into_iter().enumerate() {
        office.hide_a_note(&format!("case{number}"), fate);
    }
    let mixed = |name: &str| {
        let memory =
            |title: &str, scope: &str| json!({"title": title, "content": title, "scope": scope});
        let memories = [memory(&format!("{MARKER} {name}"), "wiki/hr"), memory(name, "wiki/open")];
        office.write("remember", json!({"memories": memories, "reason": MARKER}))
    };
    mixed("waiting");
    let plain = office.write("create", json!({"title": "Plain", "scope": "wiki/open"}));
    office.decide(&["confirm", &mixed("together"), &plain, "--reason", MARKER]);
    let decision = office.decide(&["confirm", &mixed("alone")]);
    office.decide(&["revert", &decision]);
    office.decide(&["reject", &mixed("rejected")]);

    vault.write(&format!("wiki/hr/{MARKER}/head.md"), "---\ntype: organisation\n---\n# Head\n");
    vault.write("wiki/open/shop.md", "---\ntype: department\n---\n# Shop\n");
    office.write(
        "move",
        json!({"id": "wiki--open/shop", "parent": format!("wiki--hr/{MARKER}/head")}),
    );

    // A hidden referrer that has been edited since collides with a revert.
    let referrer = format!("wiki/hr/{MARKER}-list.md");
    vault.write("wiki/open/tongs.md", "# Tongs\n");
    vault.write(&referrer, format!("{MARKER} [[tongs]]\n"));
    assert_eq!(vault.run(&["rename", "wiki/open/tongs.md", "wiki/open/pliers.md"]).code, 0);
    vault.write(&referrer, format!("{MARKER} and [[pliers]] too\n"));

    let ids = office.review(&["list", "--all", "--json"]).json()["changes"].take();
    let ids = each(&ids, "change_id").into_iter().map(String::from).collect();
    vault.write(&format!(".wikic/inbox/{MARKER}.json"), "{");
    (office, ids)
}

#[test]
fn no_review_command_shows_what_is_hidden() {
    let (office, ids) = busy_office();
    let help = office.review(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let commands = Vec::from_iter(commands.filter(|name| *name != "help"));
    assert!(commands.len() >= 11, "{help}");

    let run = |arguments: &[&str]| {
        let run = office.review(&[arguments, &["--as", "cy"]].concat());
        let shown = format!("{}{}", run.stdout, run.stderr);
        assert!(!shown.to_lowercase().contains(MARKER), "{arguments:?} gave {shown}");
        (run.code, shown)
    };
    let seen = office.review(&["list", "--all", "--json", "--as", "cy"]).json()["changes"].take();
    let seen = each(&seen, "change_id");
    let (visible, hidden): (Vec<&str>, _) =
        ids.iter().map(String::as_str).partition(|id| seen.contains(id));
    assert!(visible.len() > 5 && hidden.len() > 5);
    let entities = ["kiln", "shop", "waiting", "head", "wiki--hr/case2", "case1"];

    for dry_run in [&["--dry-run"][..], &[]] {
        for &command in &commands {
            let usage = office.review(&[command, "--help"]).stdout;
            let usage = usage.lines().find(|line| line.starts_with("Usage:")).unwrap();
            let calls = match command {
                "list" => vec![vec![], vec!["--all"], vec!["--all", "--scope", "wiki/hr"]],
                "prune" => vec![vec!["--older-than", "0"]],
                "merge" => entities.map(|it| vec![it, "--into", "plain"]).into(),
                _ if usage.contains("CHANGE_ID") => visible.iter().map(|id| vec![*id]).collect(),
                _ => entities.map(|it| vec![it]).into(),
            };
            let mut has_run = false;
            for call in calls {
                let call = [&[command], &call[..], dry_run].concat();
                has_run |= run(&[&call[..], &["--json"]].concat()).0 != 2;
                if !dry_run.is_empty() {
                    run(&call);
                }
            }
            assert!(has_run, "`review {command}` is not tried");
            if usage.contains("CHANGE_ID") && !dry_run.is_empty() {
                let unknown = run(&[command, UNKNOWN_CHANGE, "--json"]);
                for id in hidden.iter().step_by(if command == "show" { 1 } else { 4 }) {
                    let (code, shown) = run(&[command, id, "--json"]);
                    assert_eq!((code, shown.replace(id, UNKNOWN_CHANGE)), unknown, "{command}");
                }
            }
        }
        if !dry_run.is_empty() {
            assert!(run(&["--interactive"]).1.contains("1 of "));
            for id in &visible {
                run(&["show", id, "--source"]);
            }
        }
    }
}

#[test]
fn no_page_shows_what_is_hidden() {
    let (office, ids) = busy_office();
    let server = office.vault.serve(&[]);
    let crawl = |person: &str| {
        let login = format!("token={}", office.vault.token(person));
        let form = "Content-Type: application/x-www-form-urlencoded";
        let cookie =
            server.send("POST /review/login", &[form], &login).headers["set-cookie"].clone();
        let cookie = format!("Cookie: {}", cookie.split(';').next().unwrap());
        let guesses = GUESSES.iter().filter(|it| it.bytes().all(|it| it.is_ascii_graphic()));
        let mut open = vec!["/review".to_owned()];
        open.extend(ids.iter().map(|id| format!("/review/changes/{id}")));
        for guess in guesses.map(|it| it.replace('/', "%2F").replace(['[', ']'], "")) {
            open.extend([
                format!("/review/entities/{guess}"),
                format!("/review/tree?under={guess}"),
            ]);
        }
        let (mut routes, mut pages) = (BTreeSet::new(), String::new());
        while let Some(route) = open.pop() {
            if routes.insert(route.clone()) {
                let page = server.send(&format!("GET {route}"), &[&cookie], "").text;
                let links = attributes(&page, " href=\"").filter(|it| it.starts_with("/review"));
                open.extend(links.map(|link| link.replace("&amp;", "&")));
                pages += &page;
            }
        }
        assert!(["/review/history", "/review/tree"].iter().all(|it| routes.contains(*it)));
        (pages, cookie)
    };
    assert!(crawl("ana").0.contains(MARKER));
    let (pages, cookie) = crawl("cy");
    let leak = pages.to_lowercase().find(MARKER);
    assert_eq!(leak.map(|at| &pages[at.saturating_sub(300)..at + MARKER.len()]), None);
    assert!(pages.contains("wiki/open/waiting.md"));

    let token = attributes(&pages, "name=\"form_token\" value=\"").next().unwrap();
    let targets = BTreeSet::from_iter(attributes(&pages, "name=\"target\" value=\""));
    assert!(targets.len() > 10);
    for verdict in ["share", "defer", "revert", "confirm", "reject", "archive"] {
        for target in &targets {
            let headers = [&*cookie, "Content-Type: application/x-www-form-urlencoded"];
            let form = format!("form_token={token}&verdict={verdict}&target={target}");
            let answer = server.send("POST /review/decide", &headers, &form);
            // What was done is told on the next page.
            let next = (answer.status == 303).then(|| server.send("GET /review", &[&cookie], ""));
            let shown = next.unwrap_or(answer).text;
            assert!(!shown.to_lowercase().contains(MARKER), "{form} gave {shown}");
        }
    }
}

#[test]
fn a_change_that_is_hidden_in_part_is_shown_cut_down_and_cannot_be_decided() {
    let office = Office::new();
    let memory = |title: &str, scope: &str| json!({"title": title, "content": "x", "scope": scope});
    let memories = [memory("Layoffs", "wiki/hr"), memory("Lunch", "wiki/open")];
    let id = office.write("remember", json!({"memories": memories, "reason": "Both"}));
    let shown = |person: &str| {
        let mut detail = office.review(&["show", &id, "--json", "--as", person]).json();
        let files = Value::from(each(&detail["files"], "to"));
        json!([detail["summary"].take(), detail["scope"].take(), detail["reason"].take(), files])
    };
    assert_eq!(
        shown("cy"),
        json!(["Remember wiki/open/lunch.md", "wiki/open", null, ["wiki/open/lunch.md"]])
    );
    let both = ["wiki/hr/layoffs.md", "wiki/open/lunch.md"];
    assert_eq!(
        shown("ana"),
        json!(["Remember wiki/hr/layoffs.md and 1 more", "wiki/hr", "Both", both])
    );
    for verdict in ["confirm", "reject", "revert", "defer"] {
        let run = office.review(&[verdict, &id, "--json", "--as", "cy"]);
        assert_eq!(run.json()["code"], "SCOPE_NOT_GRANTED");
        assert!(!run.stdout.contains("wiki/hr"), "{run:?}");
    }
    assert_eq!(office.review(&["confirm", &id, "--as", "ana"]).code, 0);
}

/// The quoted values that follow `lead` in a page.
fn attributes<'a>(page: &'a str, lead: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(lead).skip(1).filter_map(|rest| rest.split('"').next())
}
