use super::*;
use crate::rules::UNRESOLVED_LINK;

#[track_caller]
fn check_fault(text: &str, at: &str, words: &str) {
    let faults = Config::parse(text, "folder").unwrap_err();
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
    let fenced = Config::parse("```toml\nformat = 1\n```\n", "folder").unwrap_err();
    assert!(fenced[0].help.contains("a Markdown fence"), "{}", fenced[0].help);
}

#[test]
fn the_last_matching_level_wins() {
    let text = "[rules]\nunresolved-link = 'warn'\n[[overrides]]\npaths = ['old']\nrules = { unresolved-link = 'off' }";
    let config = Config::parse(text, "folder").unwrap();
    assert_eq!(config.severity(&UNRESOLVED_LINK, "a.md"), Some(Severity::Warning));
    assert_eq!(config.severity(&UNRESOLVED_LINK, "x/old/a.md"), None);
}

#[test]
fn a_path_belongs_to_the_innermost_mem() {
    let config = Config::parse("[mems.all]\n[mems.inner]\npath = '.\\a\\b\\'", "folder").unwrap();
    let id = |path| config.mem_of(path).unwrap().entity_id(path);
    assert_eq!([id("a/b/c.md"), id("a/bc.md")], ["inner--c", "all--a/bc"]);
}

#[test]
fn a_faulty_principal_leaves_no_config() {
    let faults = |text: &str| {
        let faults = Config::parse(text, "vault").unwrap_err();
        Vec::from_iter(faults.iter().map(|it| it.message.clone())).join("; ")
    };
    let bot = |keys: &str| faults(&format!("[principals.bot]\nkind = 'agent'\n{keys}"));
    let grant = |keys: &str| bot(&format!("grants = [{{ {keys} }}]"));
    assert_eq!(grant("scope = 'vault', can = ['review']"), "only a person can `review`");
    assert_eq!(grant("scope = 'valut/a', can = ['read']"), "no mem begins the scope `valut/a`");
    assert_eq!(grant("scope = 'vault/*', can = ['read']"), "cannot read the scope `vault/*`");
    assert_eq!(grant("scope = 'vault/../a', can = []").matches("`vault/../a`").count(), 2);
    assert_eq!(grant("scope = 'vault', can = ['raed']"), "unknown value `raed`");
    assert_eq!(
        grant("scope = 'vault', can = ['read'], visibilty = 'team'"),
        "unknown key `visibilty`"
    );
    assert_eq!(grant("can = ['read']"), "missing field `scope`");
    assert_eq!(bot("acts_for = 'bot'"), "there is no person named `bot`");
    assert_eq!(faults("principals.'../a'.kind = 'person'"), "a principal cannot be named `../a`");
}

#[test]
fn a_grant_covers_whole_folder_names() {
    let text =
        "[principals.a]\nkind = 'agent'\ngrants = [{ scope = 'vault/open/', can = ['read'] }]";
    let config = Config::parse(text, "vault").unwrap();
    let covers = |folder| config.principals[0].grants[0].covers(config.mems()[0].id, folder);
    assert_eq!(
        ["open", "Open/a", "", "opened", "a/open"].map(covers),
        [true, true, false, false, false]
    );
}
