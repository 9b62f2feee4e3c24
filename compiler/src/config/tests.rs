use super::*;
use crate::rules::UNRESOLVED_LINK;

#[track_caller]
fn check_fault(text: &str, at: &str, words: &str) {
    let faults = Config::parse(text, "folder", None).unwrap_err();
    let said = format!("{} / {}", faults[0].message, faults[0].help);
    assert_eq!(&text[faults[0].span], at);
    assert!(said.contains(words), "{said}");
}

#[test]
fn faults_have_a_place_and_a_way_out() {
    check_fault("exclud = []", "exclud", "did you mean `exclude`?");
    check_fault("[mems.a]\npth = '.'", "pth", "did you mean `path`?");
    check_fault("[rules]\nunresolved_link = 'off'", "unresolved_link", "`unresolved-link`?");
    check_fault("[rules]\nunresolved-link = 'wran'", "'wran'", "did you mean `warn`?");
    check_fault("format = 2\nnew_key = 1", "2", "upgrade wikic");
    check_fault("exclude = ['a/[']", "'a/['", "cannot read the pattern");
    check_fault("[mems.a]\npath = '../b'", "'../b'", "inside the workspace");
    check_fault("[mems.a]\nlinks_to = ['b']", "'b'", "no mem named `b`");
    check_fault("[mems.a]\n[mems.b]", "b", "already has the folder");
    check_fault("[mems.a--b]", "a--b", "cannot be named");
}

#[test]
fn the_last_matching_level_wins() {
    let text = "[rules]\nunresolved-link = 'warn'\n[[overrides]]\npaths = ['old']\nrules = { unresolved-link = 'off' }";
    let config = Config::parse(text, "folder", None).unwrap();
    assert_eq!(config.severity(&UNRESOLVED_LINK, "a.md"), Some(Severity::Warning));
    assert_eq!(config.severity(&UNRESOLVED_LINK, "x/old/a.md"), None);
}

#[test]
fn a_path_belongs_to_the_innermost_mem() {
    let config =
        Config::parse("[mems.all]\n[mems.inner]\npath = '.\\a\\b\\'", "folder", None).unwrap();
    let id = |path| config.mem_of(path).unwrap().entity_id(path);
    assert_eq!([id("a/b/c.md"), id("a/bc.md")], ["inner--c", "all--a/bc"]);
}
