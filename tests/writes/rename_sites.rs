//! Renames in the workspaces of other tools: what follows, what is told, and what is refused.

use crate::support::Vault;

const DENDRON: &str = "//- dendron.yml\nworkspace:\n  vaults:\n    - { fsPath: v, name: v }";

/// Renames, and expects the exit code and each of `phrases`.
#[track_caller]
fn rename(fixture: &str, [old, new]: [&str; 2], code: i32, phrases: &[&str]) -> (Vault, String) {
    let vault = Vault::new(fixture);
    let run = vault.run(&["rename", old, new]);
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(run.code == code && phrases.iter().all(|it| said.contains(it)), "{run:?}");
    (vault, said)
}

#[test]
fn a_broken_settings_file_is_used_as_far_as_it_goes_and_the_doubt_is_told() {
    let notes = "//- src/b.md\n//- src/a.md\n[b](/b/)";
    let (names, doubt) =
        (["src/b.md", "src/c.md"], "links in the notes of its site may have been missed");
    let (vault, _) =
        rename(&format!("//- mkdocs.yml\ndocs_dir: src\nx: [\n{notes}"), names, 0, &[doubt]);
    assert_eq!(vault.read("src/a.md"), "[b](/c/)");
    let fixture = format!("//- mkdocs.yml\nx: a: b\ndocs_dir: src\n{notes}");
    rename(&fixture, names, 0, &[doubt, "src/a.md:1: [b](/b/)"]);
    rename(
        "//- logseq/config.edn\n{:a \"b\n//- pages/a.md",
        ["pages/a.md", "pages/b.md"],
        0,
        &[doubt],
    );
}

#[test]
fn every_file_that_cannot_be_read_is_named() {
    let broken = ["a", "b", "c", "d", "e"].map(|name| format!("//- {name}.canvas\n[1]\n")).concat();
    rename(&format!("{broken}//- n.md"), ["n.md", "m.md"], 0, &["`a.canvas`", "`e.canvas`"]);
}

#[test]
fn a_page_name_may_be_the_new_name() {
    let fixture = "//- logseq/config.edn\n{}\n//- pages/a___b.md\n//- pages/m.md\n- [[a/b]]";
    let (vault, _) = rename(fixture, ["a/b", "a/c"], 0, &["`pages/a___c.md`"]);
    assert_eq!(vault.read("pages/m.md"), "- [[a/c]]");
}

#[test]
fn links_keep_the_form_that_their_tool_needs() {
    let wiki = "//- _Sidebar.md\n//- Page.md\n//- Home.md\n[a](../wiki/Page)";
    assert_eq!(
        rename(wiki, ["Page.md", "Other.md"], 0, &[]).0.read("Home.md"),
        "[a](../wiki/Other)"
    );
    let blog = "//- _config.yml\n//- a.md\n[a](/2013/05/05/a.html)
//- _posts/2013-05-06-a.md\n---\ndate: 2013-05-06 02:12:52 +0200\n---";
    let (vault, _) = rename(blog, ["_posts/2013-05-06-a.md", "_posts/2013-05-06-b.md"], 0, &[]);
    assert_eq!(vault.read("a.md"), "[a](/2013/05/05/b.html)");
}

#[test]
fn a_page_leaves_its_site_only_if_nothing_there_needs_it_and_never_unsaid() {
    let site = "//- mkdocs.yml\n//- docs/q.md\n//- docs/a.md\n";
    rename(&format!("{site}[q](q.md)"), ["docs/q.md", "q.md"], 2, &["docs/a.md:1"]);
    rename(
        site,
        ["docs/q.md", "q.md"],
        0,
        &["`q.md` will no longer be among the pages that mkdocs shows"],
    );
    let vault = format!("{DENDRON}\n//- v/q.md\n//- v/a.md\n");
    rename(&format!("{vault}[[q]]"), ["v/q.md", "v/sub/q.md"], 2, &["v/a.md:1"]);
    rename(&vault, ["v/q.md", "v/sub/q.md"], 0, &["that dendron shows"]);
    let book = "//- book.toml\n//- src/SUMMARY.md";
    rename(book, ["src/SUMMARY.md", "src/TOC.md"], 2, &["mdbook looks for it by that name"]);
}

#[test]
fn a_lost_type_or_wildcard_is_told() {
    let typed = "//- wikic.toml\nmems.m.schemas = ['s.yaml']
//- s.yaml\nname: s\ntypes: { adr: { paths: ['**/adr-*.md'] } }\n//- d/adr-1.md\n//- d/adr-2.md";
    rename(
        typed,
        ["d/adr-1.md", "d/one.md"],
        0,
        &["`d/one.md` will no longer have the type `adr`"],
    );
    assert!(!rename(typed, ["d/adr-1.md", "d/adr-3.md"], 0, &[]).1.contains("warning"));
    let vault = format!("{DENDRON}\n//- v/g.a.md\n//- v/g.b.md\n//- v/a.md\n![[g.*]]");
    rename(
        &vault,
        ["v/g.a.md", "v/h.a.md"],
        0,
        &["`g.*` at v/a.md:1 will no longer show `v/h.a.md`"],
    );
}

#[test]
fn a_refusal_names_the_link_that_would_break() {
    let vault = format!("{DENDRON}\n//- v/g.a.md\n//- v/a.md\n![[g.*]]\n[[x|nope]]");
    let (_, said) = rename(&vault, ["v/g.a.md", "v/h.a.md"], 2, &["v/a.md:1", "`g.*`"]);
    assert!(!said.contains("nope") && !said.contains("`search`"), "{said}");
}

#[test]
fn ignored_notes_are_searched_and_an_ignored_file_can_be_renamed() {
    let fixture =
        "//- .gitignore\npriv/\n*.png\n//- priv/s.md\n[[plan]]\n//- p.png\n//- plan.md\n![[p.png]]";
    rename(fixture, ["plan.md", "road.md"], 0, &["priv/s.md:1: [[plan]]"]);
    let (vault, _) = rename(fixture, ["p.png", "q.png"], 0, &[]);
    assert!(vault.read("plan.md") == "![[q.png]]" && vault.path("q.png").exists());
    rename(fixture, ["priv/s.md", "priv/t.md"], 0, &[]);
    rename(fixture, ["plan.md", "priv/plan.md"], 2, &["ignored by .gitignore", "`include = "]);
}

#[test]
fn old_urls_and_page_names_are_listed() {
    let jekyll = "//- _config.yml\ncollections: { docs: { permalink: '/:collection/:path/' } }
//- _docs/guide/a.md\n//- _data/nav.yml\n- link: /docs/guide/a/";
    rename(jekyll, ["_docs/guide", "_docs/manual"], 0, &["_data/nav.yml:1"]);

    let code = "```\n[[L|tags.sea]]\n[[L|dendron://v/tags.sea#x]]\n```\n#sea\nThe sea, #sea.calm";
    let dendron = format!("{DENDRON}\n//- v/tags.sea.md\n//- v/a.md\n{code}");
    let lines = ["in 3 lines", "v/a.md:2", "v/a.md:3", "v/a.md:5"];
    rename(&dendron, ["v/tags.sea.md", "v/tags.bay.md"], 0, &lines);

    let wiki = "//- _Sidebar.md\n//- Page.md\n//- Home.md\nhttps://github.com/o/r/wiki/Page";
    rename(wiki, ["Page.md", "Other.md"], 0, &["Home.md:1"]);

    let logseq = "//- logseq/config.edn\n{}\n//- logseq/bak/m.md\n`[[Sea]]`\n//- pages/Sea.md
//- pages/m.md\n- {{query (page-tags Sea)}}";
    rename(logseq, ["Sea", "Bay"], 0, &["in 1 line", "pages/m.md:1"]);
}
