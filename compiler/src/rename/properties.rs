//! After a random rename in a random workspace, every link resolves to what it did before.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use super::tests::outcome;
use super::*;
use crate::fixture::{Fixture, seeded};
use crate::flavor::Flavor;
use crate::flavor::samples::SAMPLES;
use crate::resolve::{Resolution, Route};
use crate::syntax::{Link, LinkSyntax};
use crate::{Content, paths};

const FOLDERS: [&str; 7] = ["", "x/", "y/", "x/y/", "y/x/", "two/", "two/x/"];
const NAMES: [&str; 8] = ["a.md", "b.md", "B.md", "x.md", "index.md", "a.b.md", "c d.md", "p.png"];
const HEADINGS: [&str; 5] = ["a", "Top One", "Sub", "b", "C# & more"];
/// The arms of `rename`.
const KINDS: usize = 7;
const IGNORED: &str = "x/y/out.bin";

fn path() -> impl Strategy<Value = String> {
    (select(&FOLDERS[..]), select(&NAMES[..])).prop_map(|(folder, name)| format!("{folder}{name}"))
}

fn link() -> impl Strategy<Value = String> {
    let start =
        select(&["", "", "", "", "./", "../", "/", "x/", "y/", "../x/", "two:", "one--"][..]);
    let names = [
        "a",
        "b",
        "B",
        "a.md",
        "b.md",
        "x",
        "y",
        "y/",
        "a.b",
        "c d",
        "p.png",
        "Top One",
        "y/out.bin",
        "",
    ];
    let fragment = select(&["", "", "#a", "#Sub", "#top-one", "#sub-1", "#Top One#Sub"][..]);
    (start, select(names.to_vec()), fragment, 0..5).prop_map(|(start, name, fragment, style)| {
        let target = format!("{start}{name}{fragment}");
        match style {
            0 => format!("[l]({})", target.replace(' ', "%20")),
            1 => format!("![l](<{target}>)"),
            2 => format!("%% [[{target}|l]] %%"),
            _ => format!("[[{target}]]"),
        }
    })
}

fn note() -> impl Strategy<Value = String> {
    let heading = || select(&HEADINGS[..]);
    (link(), [heading(), heading(), heading()], prop::collection::vec(link(), 12)).prop_map(
        |(first, [one, two, three], links)| {
            format!(
                "---\nup: '{first}'\n---\n# {one}\n## {two}\n## {three}\n{}",
                links.join("\n\n")
            )
        },
    )
}

fn rename(
    snapshot: &Snapshot,
    kind: usize,
    pick: [Index; 2],
    to: [String; 2],
    words: &str,
) -> Rename {
    let files: Vec<_> =
        snapshot.files().filter(|it| &**snapshot.path(*it) != "wikic.toml").collect();
    let file = *pick[0].get(&files);
    let moved = |at: usize| Move {
        from: snapshot.path(*pick[at].get(&files)).to_string(),
        to: to[at].clone(),
    };
    match kind {
        0 | 1 => Rename::Paths(vec![moved(0)]),
        2 => Rename::Paths(vec![moved(0), moved(1)]),
        3 | 4 => Rename::Paths(vec![Move {
            from: paths::folder_of(snapshot.path(file)).into(),
            to: paths::without_note_extension(&to[0]).into(),
        }]),
        5 => Rename::Entity { file, title: words.into(), path: to[0].clone() },
        _ => Rename::Heading { file, index: pick[1].index(3), text: words.into() },
    }
}

fn assert_same_links(before: &Snapshot, after: &Snapshot, plan: &Plan, file: FileId) {
    let counterpart = |file| after.file(&plan.follow(before.path(file))).unwrap();
    let moved = counterpart(file);
    assert_eq!(before.resolutions(file).len(), after.resolutions(moved).len());
    for ((old_link, old), (new_link, new)) in before.links(file).zip(after.links(moved)) {
        let context = format!(
            "{}: {} became {}",
            before.path(file),
            &before.text(file)[old_link.span],
            &after.text(moved)[new_link.span]
        );
        match (old, new) {
            (Resolution::Unresolved, _) => assert_eq!(old_link.target, new_link.target),
            // It names whichever notes are below a name.
            (Resolution::File(old), _) if old.route == Route::Wildcard => {}
            (Resolution::File(old), Resolution::File(new)) => {
                assert_eq!(counterpart(old.file), new.file, "{context}");
                assert!(new.rival.is_none() || old.rival.is_some(), "{context}");
                let is_plain = before.site(file).flavor == Flavor::Plain;
                assert!(
                    !is_plain || old.route != Route::Relative || new.route == old.route,
                    "{context}"
                );
                let is_by_site = matches!(old.route, Route::Url | Route::Page);
                assert!(
                    !is_by_site || old_link.syntax != LinkSyntax::Wiki || new.route == old.route,
                    "{context}"
                );
                assert!(new.route != Route::Title || new.route == old.route, "{context}");
                let place = |it: &Snapshot, file, link: &Link| {
                    it.anchors(file)?.find(&link.fragment.as_ref()?.text)
                };
                if let Some(old_place) = place(before, old.file, old_link) {
                    assert_eq!(Some(old_place), place(after, new.file, new_link), "{context}");
                }
            }
            (Resolution::OnDisk, Resolution::OnDisk) => {
                let old_place = before.path_on_disk(file, old_link).map(|it| plan.follow(&it));
                assert_eq!(old_place, after.path_on_disk(moved, new_link), "{context}");
            }
            (Resolution::OnDisk, Resolution::File(new)) => {
                assert!(new.names_folder || new.route == Route::Url, "{context}")
            }
            _ => panic!("{context}: {old:?} became {new:?}"),
        }
    }
}

/// Compiles the workspace as the plan leaves it, from nothing, and compares every link.
fn assert_keeps_every_link(fixture: &Fixture, before: &Snapshot, plan: &Plan) {
    let mut source = String::new();
    for (path, content) in &fixture.files {
        let text = match before.file(path) {
            Some(file) if content.is_note() => outcome(before, plan, file).1,
            _ if paths::is_note(&plan.follow(path)) => String::new(),
            _ => fixture.text(path).unwrap().to_owned(),
        };
        let edits = plan.settings.iter().filter(|it| it.path == *path).flat_map(|it| &it.edits);
        let text = crate::text::apply_edits(&text, edits).unwrap();
        let mark = if *content == Content::Missing { " (ignored)" } else { "" };
        source += &format!("\n//- {}{mark}\n{text}", plan.follow(path));
    }
    // A folder outlasts what leaves it.
    for left in plan.moves.iter().map(|it| paths::folder_of(&it.from)) {
        source += &format!("\n//- {} (ignored)", paths::join(left, ".keep"));
    }
    let project = Fixture::parse(&source).project();
    let after = project.snapshot();
    for file in before.documents() {
        assert_same_links(before, &after, plan, file);
    }
}

fn is_in_a_tag(obstacle: &Obstacle) -> bool {
    matches!(obstacle, Obstacle::Unspellable { source_text, .. } if !source_text.starts_with(['[', '!']))
}

/// Whether the move is refused whatever links there are.
fn is_by_place(obstacle: &Obstacle) -> bool {
    use Obstacle::*;
    matches!(
        obstacle,
        Configured { .. } | Marker { .. } | Required { .. } | LeavesMems { .. } | Overlap { .. }
    )
}

fn leaves_its_site(before: &Snapshot, from: &str, to: &str) -> bool {
    let home = |path: &str| {
        let site = before.config().site_of(path)?;
        // A picture can be published by a site that holds no note in its folder.
        let is_published =
            before.config().mem_of(path)?.sites().iter().any(|it| it.publishes(path));
        Some((site.id, is_published, paths::is_note(path) && site.shows(path)))
    };
    let mut moved = before.files_under(from).map(|file| before.path(file));
    moved.any(|path| home(path) != home(&format!("{to}{}", &path[from.len()..])))
}

#[test]
fn every_link_of_every_flavor_follows_every_file_and_folder() {
    let mut refused = Vec::new();
    for sample in SAMPLES {
        let mut done = 0;
        let fixture = Fixture::parse(&sample.whole());
        let project = fixture.project();
        let before = project.snapshot();
        let sources = before.files().flat_map(|file| paths::ancestors(before.path(file)));
        let sources = sources.filter(|it| !it.is_empty() && !crate::flavor::is_marker(it));
        for from in std::collections::BTreeSet::from_iter(sources) {
            let (folder, name) = (paths::folder_of(from), paths::file_name(from));
            let extension = name.rfind('.').map_or("", |dot| &name[dot..]);
            let names = [
                format!("fresh{extension}"),
                format!("Né w's{extension}"),
                format!("deep/er/{name}"),
                format!("../{name}"),
            ];
            for to in names.map(|name| paths::join(folder, &name)) {
                match plan(
                    &before,
                    &Rename::Paths(vec![Move { from: from.into(), to: to.clone() }]),
                ) {
                    Ok(plan) => {
                        assert_keeps_every_link(&fixture, &before, &plan);
                        done += 1;
                    }
                    // A generator's tag has no way to escape a space or a quote.
                    Err(error) if to.contains(' ') && error.obstacles.iter().all(is_in_a_tag) => {}
                    // What leaves its site may be out of reach.
                    Err(_) if leaves_its_site(&before, from, &to) => {}
                    Err(error) if error.obstacles.iter().all(is_by_place) => {}
                    Err(error) => refused.push(format!("{from} > {to}: {}", error.obstacles[0])),
                }
            }
        }
        assert!(done >= 10, "{done} in {}", sample.files);
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn every_link_resolves_to_what_it_did_before() {
    let notes = prop::collection::btree_map(path(), note(), 3..12);
    let renames = (0..KINDS, any::<[Index; 2]>(), [path(), path()], select(&HEADINGS[..]));
    let with_edits = RefCell::new([0; KINDS]);
    let cases = (notes, any::<bool>(), renames);
    let result =
        TestRunner::new(seeded(200)).run(&cases, |(notes, has_mems, (kind, pick, to, words))| {
            let config = if has_mems { "mems.one.path = '.'\nmems.two.path = 'two'" } else { "" };
            let mut source = format!("//- wikic.toml\n{config}\n//- {IGNORED} (ignored)");
            source.extend(notes.iter().map(|(path, text)| format!("\n//- {path}\n{text}")));
            let fixture = Fixture::parse(&source);
            let project = fixture.project();
            let before = project.snapshot();
            let rename = rename(&before, kind, pick, to, words);
            let plan = match plan(&before, &rename) {
                Ok(plan) => plan,
                Err(error) => {
                    let is_astray = |it: &Obstacle| it.file().is_some();
                    prop_assert!(!error.obstacles.iter().any(is_astray), "{rename:?}: {error}");
                    return Ok(());
                }
            };

            assert_keeps_every_link(&fixture, &before, &plan);
            if let Rename::Paths(_) = rename {
                for FileEdits { file, edits } in &plan.edits {
                    let links = &before.document(*file).links;
                    prop_assert!(
                        edits.iter().all(|edit| links.iter().any(|it| it.target_span == edit.span))
                    );
                }
            }
            with_edits.borrow_mut()[kind] += usize::from(!plan.edits.is_empty());
            Ok(())
        });
    result.unwrap();
    // A refused rename breaks no link, so it proves nothing.
    let with_edits = with_edits.into_inner();
    assert!(with_edits.iter().all(|count| *count >= 5), "by kind: {with_edits:?}");
}
