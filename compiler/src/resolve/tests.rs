use super::*;
use crate::fixture::Fixture;

/// `files` are empty, apart from a first one that holds `link`. `expected` is a path, with `?` after
/// it if there is a rival, or `disk`, or `none`.
#[track_caller]
fn check(link: &str, files: &[&str], expected: &str) {
    let fixture = format!("//- {}\n{link}\n//- {}", files[0], files[1..].join("\n//- "));
    let project = Fixture::parse(fixture.trim_end_matches("\n//- ")).project();
    let snapshot = project.snapshot();
    let actual = match snapshot.resolutions(snapshot.file(files[0]).unwrap())[0] {
        Resolution::File(it) => {
            format!("{}{}", snapshot.path(it.file), it.rival.map_or("", |_| "?"))
        }
        Resolution::OnDisk => "disk".into(),
        Resolution::Unresolved => "none".into(),
    };
    assert_eq!(actual, expected);
}

#[track_caller]
fn check_fragment(text: &str, fragment: &str, expected: Option<&str>) {
    let document = crate::syntax::parse(text);
    let found = Anchors::of(&document, text).find(fragment);
    assert_eq!(found.map(|it| &text[it.span(&document).start()..]), expected);
}

#[test]
fn a_dot_in_a_name_is_not_always_an_extension() {
    check("[[#x]]", &["a.md"], "a.md");
    check("[[kiln.v2]]", &["a.md", "kiln.v2.md"], "kiln.v2.md");
    check("[[logo.png]]", &["a.md", "logo.png.md", "x/logo.png"], "x/logo.png");
    check("[[b.md]]", &["a.md", "b.md"], "b.md");
    check("[l](LICENSE)", &["a.md", "LICENSE"], "LICENSE");
}

#[test]
fn names_match_in_any_case_and_unicode_form() {
    check("[[CRÈME]]", &["a.md", "cre\u{300}me.md"], "cre\u{300}me.md");
    check("[[moss]]", &["a.md", "Moss.md", "moss.md"], "moss.md");
    check("[[MOSS]]", &["a.md", "Moss.md", "moss.md"], "Moss.md?");
}

#[test]
fn relative_links_start_at_their_folder() {
    check("[b](y/b.md)", &["x/a.md", "x/y/b.md", "y/b.md"], "x/y/b.md");
    check("[[../b]]", &["x/a.md", "x/b.md", "b.md"], "b.md");
    check("[[./b]]", &["x/a.md", "b.md"], "none");
}

#[test]
fn a_path_from_the_root_beats_a_suffix() {
    check("[[b]]", &["x/a.md", "x/b.md", "b.md"], "b.md");
    check("[[/b]]", &["x/a.md", "x/b.md"], "none");
    check("[b](/y/b.md)", &["x/a.md", "y/b.md"], "y/b.md");
}

#[test]
fn suffixes_prefer_the_own_folder_then_case_then_depth() {
    check("[[b]]", &["x/y/a.md", "x/y/B.md", "z/b.md"], "x/y/B.md");
    check("[[b]]", &["a.md", "x/B.md", "y/z/b.md"], "y/z/b.md");
    check("[[b]]", &["a.md", "x/y/b.md", "z/b.md"], "z/b.md");
    check("[[b]]", &["a.md", "y/b.md", "x/b.md"], "x/b.md?");
    check("[[y/b]]", &["a.md", "x/xy/b.md"], "none");
}

#[test]
fn a_link_stays_in_its_mem_unless_it_names_another() {
    let config = "wikic.toml\nmems.one.path = '.'\nmems.two.path = 'two'";
    check("[[b]]", &["a.md", config, "two/x/b.md"], "none");
    check("[[two/x/b]]", &["a.md", config, "two/x/b.md"], "none");
    check("[[two:b]]", &["a.md", config, "two/x/b.md"], "two/x/b.md");
    check("[[one--a]]", &["two/b.md", config, "a.md"], "a.md");
    check("[a](../a.md)", &["two/b.md", config, "a.md"], "a.md");
}

#[test]
fn a_folder_opens_its_page() {
    check("[[x]]", &["a.md", "x/README.md", "x/index.md"], "x/index.md");
    check("[x](x/)", &["a.md", "x.md", "x/readme.md"], "x/readme.md");
    check("[up](..)", &["x/a.md", "README.md"], "README.md");
    check("[x](x)", &["a.md", "x/b.md"], "disk");
    check("[[x]]", &["a.md", "x/b.md"], "none");
}

#[test]
fn a_link_may_lead_to_anything_on_disk() {
    check("[d](drafts/b.md)", &["a.md", "drafts/b.md (ignored)"], "disk");
    check("[l](../LICENSE)", &["a.md", "../LICENSE (ignored)"], "disk");
    check("[[drafts/b]]", &["a.md", "drafts/b.md (ignored)"], "disk");
    check("[[b]]", &["a.md", "drafts/b.md (ignored)"], "disk");
    check("[[x/b]]", &["a.md", "drafts/b.md (ignored)"], "none");
}

#[test]
fn titles_and_aliases_are_the_last_resort_of_wiki_links() {
    check("[[Big Oak]]", &["a.md", "t.md\n# Big oak"], "t.md");
    check("[[big-oak]]", &["a.md", "t.md\n---\ntitle: Big oak\n---"], "t.md");
    check("[[Q]]", &["a.md", "t.md\n---\naliases: Q\n---", "u.md\n# Q"], "t.md?");
    check("[[Q]]", &["a.md", "t.md\n# Q", "x/q.md"], "x/q.md");
    check("[q](Q)", &["a.md", "t.md\n# Q"], "none");
}

#[test]
fn a_wiki_link_that_names_no_file_follows_its_definition() {
    check("[[b]]\n\n[b]: x/c.md", &["a.md", "x/c.md"], "x/c.md");
    check("[[b]]\n\n[b]: x/c.md", &["a.md", "x/c.md", "b.md"], "b.md");
    check("![[b]]\n\n[b]: https://example.org", &["a.md"], "disk");
    check("[[b]]\n\n[b]: x/c.md", &["a.md"], "none");
}

#[test]
fn only_its_owners_notes_resolve_to_a_private_note() {
    let [own, secret] = [".wikic/private/ana/vault/a.md", ".wikic/private/ana/vault/x/b.md\n# Bee"];
    for link in [
        "[[b]]",
        "[[x/b]]",
        "[[Bee]]",
        "[[vault--~ana/x/b]]",
        "[b](/.wikic/private/ana/vault/x/b.md)",
    ] {
        check(link, &[own, secret], ".wikic/private/ana/vault/x/b.md");
        check(link, &["a.md", secret], "none");
        check(link, &[".wikic/private/bo/vault/a.md", secret], "none");
    }
    check("[[.WIKIC/private/ana/vault/x/b]]", &["a.md", secret], "none");
    check("[[b]]", &[own, secret, "b.md"], ".wikic/private/ana/vault/x/b.md");
    check("[[vault:b]]", &[own, secret, "b.md"], "b.md");
    check("[[c]]", &[own, "y/c.md"], "y/c.md");
}

#[test]
fn fragments_match_text_then_loose_text_then_slug() {
    check_fragment("# plan\n# Plan", "Plan", Some("# Plan"));
    check_fragment("# What's *next*?", "whats next", Some("# What's *next*?"));
    check_fragment("# A & B", "a--b", Some("# A & B"));
    check_fragment("# Step\n## Step", "step-1", Some("## Step"));
    check_fragment("# C# tips", "C# tips", Some("# C# tips"));
    check_fragment("<a id=\"here\"></a>", "here", Some("here\"></a>"));
    check_fragment("# Step 11", "step-1-1", None);
}

#[test]
fn fragments_nest_and_name_blocks() {
    let text = "# A\n## N\n# B\n## N\ntext ^Id";
    check_fragment(text, "B#N", Some("## N\ntext ^Id"));
    check_fragment(text, "N#B", None);
    check_fragment(text, "^id", Some("Id"));
    check_fragment(text, "^other", None);
}
