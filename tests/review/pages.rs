//! The pages over plain HTTP. `.ci/pages` drives them in Chromium.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::client::{Response, Server};
use crate::*;

struct Browser<'a> {
    server: &'a Server,
    cookie: String,
}

impl<'a> Browser<'a> {
    fn log_in(server: &'a Server, token: &str) -> Browser<'a> {
        let response = post(
            server,
            "/review/login",
            &[],
            &[("token", token), ("back", "//elsewhere.example")],
        );
        assert_eq!((response.status, &*response.headers["location"]), (303, "/review"));
        let (cookie, attributes) = response.headers["set-cookie"].split_once(';').unwrap();
        assert!(attributes.contains("HttpOnly") && !cookie.contains(token));
        Browser { server, cookie: format!("Cookie: {cookie}") }
    }

    fn get(&self, route: &str) -> Response {
        self.server.send(&format!("GET {route}"), &[&self.cookie], "")
    }

    fn form_token(&self) -> String {
        self.get("/review").text.split("name=\"form_token\" value=\"").nth(1).unwrap()[..32].into()
    }
}

fn post(server: &Server, route: &str, headers: &[&str], fields: &[(&str, &str)]) -> Response {
    let fields = fields
        .iter()
        .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
    let headers = [headers, &["Content-Type: application/x-www-form-urlencoded"]].concat();
    server.send(&format!("POST {route}"), &headers, &Vec::from_iter(fields).join("&"))
}

#[test]
fn the_pages_need_a_persons_login_and_the_link_holds_none() {
    let vault = yard("", "");
    let server = vault.serve(&[]);
    let site = create(&mut agent(&vault), "site", "Quay");
    let route = format!("/review/changes/{}", change_id(&site));
    assert_eq!(
        (&site["approval_url"], &site["approval_command"]),
        (&json!(format!("http://{}{route}", server.address)), &Value::Null)
    );
    let (person, program) = (vault.token("local"), vault.token("helper"));
    let browser = Browser::log_in(&server, &person);
    for route in [&route, "/review", "/review/tree", "/review/history", "/review/entities/quay"] {
        let strangers =
            [(String::from("Cookie: a=b"), 401), (format!("Authorization: Bearer {program}"), 403)];
        for (header, status) in strangers {
            let response = server.send(&format!("GET {route}"), &[&header], "");
            assert!(response.status == status && !response.text.contains("Quay"), "{response:?}");
        }
        assert_eq!(browser.get(route).status, 200);
    }
    assert_eq!(post(&server, "/review/login", &[], &[("token", &program)]).status, 403);
    assert_eq!(post(&server, "/review/login", &[], &[("token", "wikic_0")]).status, 401);
    vault.run(&["token", "revoke", "local"]);
    assert_eq!(browser.get(&route).status, 401);
    drop(server);
    assert!(create(&mut agent(&vault), "site", "Slipway")["approval_command"].is_string());
}

#[test]
fn a_form_from_another_origin_or_with_an_agents_token_is_refused() {
    let vault = yard("", "");
    let order = create(&mut agent(&vault), "order", "Run");
    let server = vault.serve(&[]);
    let browser = Browser::log_in(&server, &vault.token("local"));
    let (cookie, token, target) =
        (&*browser.cookie, browser.form_token(), shown(&vault, change_id(&order)));
    let confirm = |headers: &[&str], token: &str, target: &str| {
        post(
            &server,
            "/review/decide",
            headers,
            &[("form_token", token), ("verdict", "confirm"), ("target", target)],
        )
        .status
    };
    let bearer = format!("Authorization: Bearer {}", vault.token("helper"));
    for header in
        ["Origin: https://elsewhere.example", "Origin: null", "Sec-Fetch-Site: same-site", &bearer]
    {
        assert_eq!(confirm(&[cookie, header], &token, &target), 403, "{header}");
    }
    assert_eq!(confirm(&[cookie], "", &target), 403);
    assert_eq!(confirm(&[], &token, &target), 401);
    assert_eq!(confirm(&[cookie], &token, change_id(&order)), 400);
    assert!(!vault.path("run.md").exists());
    assert_eq!(confirm(&[cookie], &token, &target), 303);
    assert!(vault.path("run.md").exists());
    assert_eq!(confirm(&[cookie], &token, &target), 409);
}

#[test]
fn names_and_text_stay_text() {
    const MARKUP: &str = "\"'></textarea><img src=x>";
    let vault = yard("", "");
    vault.write("x", "");
    let arguments = json!({"entity_type": "site", "title": MARKUP, "content": MARKUP, "reason": MARKUP, "session": MARKUP});
    let site = agent(&vault).call("create", arguments);
    let server = vault.serve(&[]);
    let browser = Browser::log_in(&server, &vault.token("local"));
    let routes = [
        format!("/review/changes/{}", change_id(&site)),
        format!("/review/entities/{}", site["id"].as_str().unwrap()),
        "/review/entities/%3Cimg%20src=x%3Ezzzzzz".into(),
        "/review".into(),
        "/review/tree".into(),
    ];
    for route in routes {
        let Response { text, headers, .. } = browser.get(&route);
        assert!(text.contains("&lt;img src=x&gt;") && !text.contains("<img"), "{route}: {text}");
        assert!(headers["content-security-policy"].starts_with("default-src 'none'"));
    }
}

#[test]
fn a_refused_edit_comes_back_to_the_person() {
    let vault = yard("", "");
    let order = create(&mut agent(&vault), "order", "Run");
    let server = vault.serve(&[]);
    let browser = Browser::log_in(&server, &vault.token("local"));
    let (token, target) = (browser.form_token(), shown(&vault, change_id(&order)));
    let fields = [
        ("form_token", &*token),
        ("verdict", "edit"),
        ("target", &target),
        ("text", "---\ntype: order\n---\nLong work [[crnae]]"),
    ];
    let page = post(&server, "/review/decide", &[&browser.cookie], &fields).text;
    assert!(
        page.contains("Long work [[crnae]]</textarea>") && page.contains("yard--crane"),
        "{page}"
    );
}

#[test]
fn an_edit_outlasts_a_rejection_that_is_taken_back() {
    let vault = yard("", "");
    let order = create(&mut agent(&vault), "order", "Run");
    let server = vault.serve(&[]);
    let browser = Browser::log_in(&server, &vault.token("local"));
    let (token, route) = (browser.form_token(), format!("/review/changes/{}", change_id(&order)));
    let steps = [("reject", "name=\"text\" value=\"Long work\""), ("reopen", "data-edited>\nLong")];
    for (verdict, kept) in steps {
        let target = shown(&vault, change_id(&order));
        let fields = [
            ("form_token", &*token),
            ("verdict", verdict),
            ("target", &target),
            ("back", &route),
            ("text", "Long work"),
        ];
        assert_eq!(post(&server, "/review/decide", &[&browser.cookie], &fields).status, 303);
        let page = browser.get(&route).text;
        assert!(page.contains(kept), "{page}");
    }
    let long = "a".repeat(2 << 20);
    let page = post(&server, "/review/decide", &[], &[("text", &long)]).text;
    assert!(page.contains("too long to be kept"), "{page}");
}

#[test]
fn every_address_leads_to_a_page() {
    let vault = yard("", "");
    let server = vault.serve(&[]);
    let browser = Browser::log_in(&server, &vault.token("local"));
    for route in ["/review/", "/review/decide", "/review/logout"] {
        assert_eq!(browser.get(route).headers["location"], "/review");
    }
    for kind in ["entities", "changes", "files", "bases"] {
        let response = browser.get(&format!("/review/{kind}/%ff"));
        assert!(response.status == 404 && response.text.contains("<h1>Not found"), "{response:?}");
    }
}
