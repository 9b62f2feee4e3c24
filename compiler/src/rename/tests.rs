use super::*;
use crate::fixture::{Fixture, queries_of};
use crate::text::apply_edits;

/// `expected` lists the files that move or change, as a fixture, or the error.
#[track_caller]
fn check(fixture: &str, rename: impl FnOnce(&Snapshot) -> Rename, expected: &str) {
    let project = Fixture::parse(fixture).project();
    let snapshot = project.snapshot();
    let actual = match plan(&snapshot, &rename(&snapshot)) {
        Err(error) => error.to_string(),
        Ok(plan) => {
            let changed = snapshot.files().filter_map(|file| {
                let (path, text) = outcome(&snapshot, &plan, file);
                let differs = path != *snapshot.path(file) || text != snapshot.text(file);
                differs.then(|| format!("//- {path}\n{text}").trim_end().to_owned())
            });
            changed.collect::<Vec<_>>().join("\n")
        }
    };
    assert_eq!(actual, expected);
}

/// The path and text of a file after a plan.
pub(super) fn outcome(snapshot: &Snapshot, plan: &Plan, file: FileId) -> (Arc<str>, String) {
    let moved = plan.moved_files.iter().find(|it| it.0 == file);
    let edits = plan.edits.iter().filter(|it| it.file == file).flat_map(|it| &it.edits);
    let path = moved.map_or(snapshot.path(file), |it| &it.1);
    (path.clone(), apply_edits(snapshot.text(file), edits).unwrap())
}

/// `a.md > b.md, c > d`
fn moving(moves: &str) -> impl FnOnce(&Snapshot) -> Rename {
    let pairs = moves.split(", ").filter_map(|it| it.split_once(" > "));
    let moves = pairs.map(|(from, to)| Move { from: from.into(), to: to.into() }).collect();
    |_| Rename::Paths(moves)
}

/// What `links`, in `a.md`, become when the other, empty `files` move.
#[track_caller]
fn check_links(links: &str, files: &[&str], moves: &str, expected: &str) {
    let project =
        Fixture::parse(&format!("//- a.md\n{links}\n//- {}", files.join("\n//- "))).project();
    let snapshot = project.snapshot();
    let plan = plan(&snapshot, &moving(moves)(&snapshot)).unwrap();
    assert_eq!(outcome(&snapshot, &plan, snapshot.file("a.md").unwrap()).1, expected);
}

fn heading(index: usize, text: &str) -> impl FnOnce(&Snapshot) -> Rename {
    move |it| Rename::Heading { file: it.file("b.md").unwrap(), index, text: text.into() }
}

fn entity(title: &str, path: &str) -> impl FnOnce(&Snapshot) -> Rename {
    |it| Rename::Entity { file: it.file("b.md").unwrap(), title: title.into(), path: path.into() }
}

fn tag(from: &str, to: &str) -> impl FnOnce(&Snapshot) -> Rename {
    |_| Rename::Tag { from: from.into(), to: to.into() }
}

const TWO_MEMS: &str = "wikic.toml\nmems.one.path = '.'\nmems.two.path = 'two'";

#[test]
fn only_the_target_changes() {
    check_links(
        "![[ b#x|y ]] [[b.md]] [l](b.md#x 't') [l](b) %% [[b]] %% `[[b]]`\n\n[d]: <b.md>",
        &["b.md"],
        "b.md > c d.md",
        "![[ c d#x|y ]] [[c d.md]] [l](c%20d.md#x 't') [l](c%20d) %% [[c d]] %% `[[b]]`\n\n[d]: <c d.md>",
    );
}

#[test]
fn a_table_keeps_its_backslash() {
    let table = |name: &str| format!("| x |\n|---|\n| [[{name}\\|tree]] |");
    check_links(&table("oak"), &["oak.md"], "oak.md > elm.md", &table("elm"));
}

#[test]
fn percent_encoding_stays() {
    let moves = "sea maps/Old Bay.md > sea maps/New Bay.md";
    let files = ["sea maps/Old Bay.md"];
    check_links("[t](sea%20maps/Old%20Bay.md)", &files, moves, "[t](sea%20maps/New%20Bay.md)");
    check_links("[t](x%2Cy/b.md)", &["x,y/b.md"], "x,y/b.md > x,y/c.md", "[t](x%2Cy/c.md)");
}

#[test]
fn frontmatter_links_keep_their_quoting() {
    check_links(
        "---\nx: '[[b]]'\ny: [\"[[b]]\"]\nz: [[b]]\n---",
        &["b.md"],
        "b.md > it's.md",
        "---\nx: '[[it''s]]'\ny: [\"[[it's]]\"]\nz: [[it's]]\n---",
    );
}

#[test]
fn a_folder_takes_its_links_along() {
    check_links(
        "[[shed/saw]] [s](shed/saw.md) [[saw]] [[shed]] [f](shed/) ![i](/shed/x.png)",
        &["shed/saw.md", "shed/index.md", "shed/x.png"],
        "shed > barn",
        "[[barn/saw]] [s](barn/saw.md) [[saw]] [[barn]] [f](barn/) ![i](/barn/x.png)",
    );
}

#[test]
fn links_to_things_merely_on_disk_follow() {
    let files = ["shed/saw.md", "shed/out/x.bin (ignored)", "../LICENSE (ignored)"];
    check_links("[x](shed/out/x.bin)", &files, "shed > barn", "[x](barn/out/x.bin)");
    check_links("[x](./shed/out/)", &files, "shed > barn", "[x](./barn/out/)");
    check_links(
        "[x](shed) [l](../LICENSE)",
        &files,
        "a.md > y/a.md",
        "[x](../shed) [l](../../LICENSE)",
    );
    check_links("[x](shed)", &files, "shed/saw.md > shed.md", "[x](shed/)");
}

#[test]
fn a_wiki_link_that_follows_a_definition_is_left_to_it() {
    check_links("[[n]]\n\n[n]: b.md", &["b.md"], "b.md > c.md", "[[n]]\n\n[n]: c.md");
}

#[test]
fn a_change_of_case_is_a_rename() {
    check_links(
        "[[Moss]] [m](Moss.md)",
        &["Moss.md"],
        "Moss.md > moss.md",
        "[[moss]] [m](moss.md)",
    );
}

#[test]
fn a_relative_link_stays_relative_whichever_end_moves() {
    let links = "[[./b]] [b](b.md) [b](./b.md) [[b]]";
    check_links(links, &["b.md"], "a.md > x/a.md", "[[../b]] [b](../b.md) [b](../b.md) [[b]]");
    check_links(links, &["b.md"], "b.md > x/b.md", "[[./x/b]] [b](x/b.md) [b](./x/b.md) [[b]]");
    check_links(links, &["b.md"], "a.md > x/a.md, b.md > x/b.md", links);
}

#[test]
fn links_to_other_files_are_lengthened() {
    check_links("[[c]] [[b]]", &["x/c.md", "b.md"], "b.md > c.md", "[[x/c]] [[c]]");
    check_links("[[c]] [[b]]", &["x/c.md", "y/b.md"], "y/b.md > y/c.md", "[[x/c]] [[y/c]]");
    check_links("[[Oak]]", &["t.md\n# Oak", "b.md"], "b.md > oak.md", "[[t]]");
}

#[test]
fn a_link_by_name_does_not_fall_back_on_the_title() {
    check_links(
        "[[b]] [[Bee]]",
        &["b.md\n---\naliases: Bee\n---\n# b"],
        "b.md > c.md",
        "[[c]] [[Bee]]",
    );
}

#[test]
fn links_follow_across_mems() {
    check_links(
        "[[b]] [b](b.md)",
        &[TWO_MEMS, "b.md"],
        "b.md > two/b.md",
        "[[two:b]] [b](two/b.md)",
    );
    check_links("[[b]]", &[TWO_MEMS, "b.md"], "a.md > two/a.md", "[[one:b]]");
    check_links("[[two--b]]", &[TWO_MEMS, "two/b.md"], "two/b.md > c.md", "[[one--c]]");
}

#[test]
fn a_link_in_a_heading_renames_that_heading_too() {
    check_links("[[c#On b]]", &["b.md", "c.md\n## On [[b]]"], "b.md > d.md", "[[c#On d]]");
}

#[test]
fn private_notes_follow_shared_ones_and_never_the_reverse() {
    let files = "//- .wikic/private/ana/vault/p.md\n[[b]]\n//- a.md\n[[b]]\n//- b.md";
    let expected = "//- .wikic/private/ana/vault/p.md\n[[vault:p]]\n//- a.md\n[[p]]\n//- p.md";
    check(files, moving("b.md > p.md"), expected);
    let hiding = moving("b.md > .wikic/private/ana/vault/b.md");
    check(files, hiding, "`[[b]]` at a.md:1 could not be made to mean the same afterwards");
}

#[test]
fn every_obstacle_is_named() {
    let files = "//- a.md\n[[b]]\n\n[[b|x]]\n//- b.md\n//- x/c.md\n//- z.bin (ignored)";
    check(
        files,
        moving("b.md > A.md, q.md > r.md"),
        "`a.md` already exists; there is no file or folder `q.md`",
    );
    check(files, moving("x > z.bin"), "`z.bin` already exists");
    check(files, moving("b.md > a.md/b.md"), "`a.md` already exists");
    check(files, moving("x > x/y"), "`x` and `x/y` overlap, so they cannot be part of one move");
    check(
        files,
        moving("b.md > b"),
        "cannot use the name `b`: the name of a note ends with `.md`, `.markdown` or `.mdx`",
    );
    for outside in ["../b.md", "/b.md", ".git/b.md"] {
        let expected = format!("`{outside}` is not in any mem, or is hidden or excluded there");
        check(files, moving(&format!("b.md > {outside}")), &expected);
    }
    check(
        files,
        moving("b.md > C#.md"),
        "`[[b]]` at a.md:1 cannot hold the new name; `[[b|x]]` at a.md:3 cannot hold the new name",
    );
    let mems = format!("//- {TWO_MEMS}\n//- two/b.md");
    check(&mems, moving("two > three"), "//- three/b.md");
}

#[test]
fn a_name_may_not_pair_up_with_markup_elsewhere() {
    let expected = "`[[b]]` at a.md:1 cannot hold the new name";
    check("//- a.md\n[[b]] [[a]] `\n//- b.md", moving("b.md > c`d.md"), expected);
}

#[test]
fn a_heading_is_renamed_in_the_style_of_each_link() {
    check(
        "//- a.md\n[[b#Old way]] [l](b.md#old-way) [[b#Old way#Sub]]\n//- b.md\n# Old way\n## Sub\n[[#old way]]",
        heading(0, "New: *path*"),
        "//- a.md\n[[b#New: path]] [l](b.md#new-path) [[b#New: path#Sub]]\n//- b.md\n# New: *path*\n## Sub\n[[#New: path]]",
    );
}

#[test]
fn links_to_a_heading_that_the_new_one_would_hide_are_lengthened() {
    check(
        "//- b.md\n# A\n# B\n## N\n[[#N]] [n](#n)",
        heading(0, "N"),
        "//- b.md\n# N\n# B\n## N\n[[#B#N]] [n](#n-1)",
    );
    let refused = "cannot use the name `- x`: this heading cannot hold it";
    check("//- b.md\nA\n===", heading(0, "- x"), refused);
}

#[test]
fn a_block_id_is_renamed_with_its_links() {
    let files = "//- a.md\n![[b#^one]] [[b#^two]]\n//- b.md\nx ^one\n\ny ^two";
    let block = |id: &'static str| {
        move |it: &Snapshot| Rename::BlockId {
            file: it.file("b.md").unwrap(),
            index: 0,
            id: id.into(),
        }
    };
    check(files, block("new"), "//- a.md\n![[b#^new]] [[b#^two]]\n//- b.md\nx ^new\n\ny ^two");
    check(files, block("Two"), "`b.md#^Two` already exists");
    check(
        files,
        block("a b"),
        "cannot use the name `a b`: a block id is letters, digits, `-` and `_`",
    );
}

#[test]
fn a_tag_is_renamed_with_those_under_it_and_links_are_untouched() {
    let files = "//- a.md\n---\ntags: [Plan, planet]\n---\n[[#plan]] #plan #plan/b `#plan`";
    let expected = "//- a.md\n---\ntags: [aim, planet]\n---\n[[#plan]] #aim #aim/b `#plan`";
    check(files, tag("#plan", "aim"), expected);
    let refused =
        "cannot use the name `12`: a tag is letters, digits, `_`, `-` and `/`, and no number";
    check(files, tag("plan", "12"), refused);
}

#[test]
fn an_entity_changes_its_title_and_its_name_at_once() {
    check(
        "//- a.md\n[[b]] [[Big Oak]] [[big-oak]] [[b#Big Oak]]\n//- b.md\n# Big Oak",
        entity("Tall Elm", "c.md"),
        "//- a.md\n[[c]] [[Tall Elm]] [[tall-elm]] [[c#Tall Elm]]\n//- c.md\n# Tall Elm",
    );
    check(
        "//- b.md\n---\ntitle: Oak # kept\n---\n# Oak",
        entity("Elm: *a* [[tree]]", "b.md"),
        "//- b.md\n---\ntitle: \"Elm: *a* [[tree]]\" # kept\n---\n# Elm: \\*a\\* \\[\\[tree\\]\\]",
    );
}

#[test]
fn a_note_without_a_title_gets_one_if_its_name_cannot_say_it() {
    let files = "//- b.md\n## Elm\r\n[e](#elm)";
    check(files, entity("Elm", "elm.md"), "//- elm.md\n# Elm\r\n\r\n## Elm\r\n[e](#elm-1)");
    check(files, entity("Elm", "Elm.md"), "//- Elm.md\n## Elm\r\n[e](#elm)");
}

#[test]
fn the_work_follows_the_referrers() {
    let queries = |others: usize| {
        let others: String =
            (0..others).map(|it| format!("\n//- x/n{it}.md\n[n](n0.md)")).collect();
        let project = Fixture::parse(&format!("//- a.md\n[[b]]\n//- x/b.md{others}")).project();
        project.warm_up();
        let snapshot = project.snapshot();
        queries_of(|| drop(plan(&snapshot, &moving("x/b.md > x/c.md")(&snapshot)).unwrap()))
    };
    assert!(!queries(10).is_empty());
    assert_eq!(queries(10), queries(500));
}

/// The settings files as a rename leaves them.
#[track_caller]
fn check_settings(fixture: &str, moves: &str, expected: &str) {
    let project = Fixture::parse(fixture).project();
    let snapshot = project.snapshot();
    let settings = plan(&snapshot, &moving(moves)(&snapshot)).unwrap().settings;
    let texts = settings.iter().map(|it| apply_edits(&it.text, &it.edits).unwrap());
    assert_eq!(Vec::from_iter(texts).join("\n"), expected);
}

#[test]
fn patterns_scopes_and_link_values_follow() {
    let settings = |adr: &str| {
        [
            format!(
                "unchecked = ['{adr}/old-*.md', 'other/**'] # kept\n\
                 overrides = [{{ paths = [\"/{adr}\"], rules.orphan = 'error' }}]\n\
                 review.policy = [{{ scope = 'm/{adr}', mode = 'hold' }}]\n\
                 principals.kim.kind = 'person'\n\
                 principals.kim.grants = [{{ scope = 'm/{adr}/x', can = ['read'] }}]\n\
                 mems.m.schemas = ['{adr}/s.yaml']"
            ),
            format!(
                "name: s\ntypes:\n  t:\n    paths: [\"{adr}/**\"]\n    fields:\n      up: {{ default: '[[{adr}/x/a]]' }}"
            ),
        ]
    };
    let [config, schema] = settings("adr");
    let fixture = format!(
        "//- wikic.toml\n{config}\n//- adr/s.yaml\n{schema}\n//- adr/x/a.md\n//- adr/old-1.md"
    );
    check_settings(&fixture, "adr > decisions", &settings("decisions").join("\n"));
}

#[test]
fn a_pattern_that_floats_keeps_its_other_matches() {
    let fixture = "//- wikic.toml\nunchecked = ['drafts']\n//- drafts/a.md";
    check_settings(fixture, "drafts > later", "unchecked = ['later']");
    check_settings(fixture, "drafts > x/drafts", "");
    check_settings(
        &format!("{fixture}\n//- y/drafts/b.md"),
        "drafts > later",
        "unchecked = ['drafts', 'later']",
    );
}

#[test]
fn a_mem_and_obsidians_folders_follow() {
    check_settings("//- wikic.toml\nmems.m.path = 'x'\n//- x/a.md", "x > y", "mems.m.path = 'y'");
    check_settings(
        "//- .obsidian/daily-notes.json (ignored)\n{\"folder\": \"Days\", \"template\": \"T/Day\"}\n//- T/Day.md",
        "T > Meta",
        "{\"folder\": \"Days\", \"template\": \"Meta/Day\"}",
    );
}

#[test]
fn labels_stamps_and_path_values_follow() {
    let foam = |name: &str| format!("[[{name}]]\n\n[{name}]: x/{name}.md \"B\"");
    check_links(&foam("b"), &["x/b.md"], "x/b.md > x/c.md", &foam("c"));
    let note = |x: &str| {
        format!(
            "---\ncover: {x}/p.png\nsee: about x/p.png\nwikic:\n  also: [{x}]\n  archived: {{ successor: vault--{x}/b }}\n---"
        )
    };
    check_links(&note("x"), &["x/b.md", "x/p.png"], "x > z", &note("z"));
}

#[test]
fn canvases_and_bases_follow_unless_they_are_broken() {
    check(
        "//- a.base\nfilters: 'x == link(\"b\")'\n//- a.canvas\n{\"nodes\": [{\"file\": \"b.md\"}]}\n//- b.md\n//- c.canvas\n{\"file\": \"b.md\"",
        moving("b.md > it's.md"),
        "//- a.base\nfilters: 'x == link(\"it''s\")'\n//- a.canvas\n{\"nodes\": [{\"file\": \"it's.md\"}]}\n//- it's.md",
    );
}

#[test]
fn a_note_does_not_leave_its_site_with_links_that_only_the_site_reads() {
    let site = "//- x/_config.yml\n//- x/b.md\n//- x/a.md\n[b]({% link b.md %})";
    check(
        site,
        moving("x/b.md > b.md"),
        "`{% link b.md %}` at x/a.md:1 could not be made to mean the same afterwards",
    );
    check(
        site,
        moving("x/_config.yml > c.yml"),
        "`x/_config.yml` cannot move, because it tells how the links around it are read",
    );
    let wiki = "//- x/_Sidebar.md\n//- x/Home.md\n//- x/b.md\n//- x/a.md\n[b](b) [[c|x/b]]";
    check(
        wiki,
        moving("x/a.md > a.md"),
        "`[[c|x/b]]` at x/a.md:1 would not be the same link in the note's new place",
    );
}

#[test]
fn a_note_of_any_extension_is_found_by_its_id() {
    let project = Fixture::parse("//- a.mdx\n//- b.markdown\n//- b.md").project();
    let snapshot = project.snapshot();
    for file in snapshot.entities() {
        assert_eq!(snapshot.entity_with_id(&snapshot.id(file)), Some(file));
    }
}
