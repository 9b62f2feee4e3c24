use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use xxhash_rust::xxh3::xxh3_64;

use super::*;

const EVERYTHING: Selection<'static> = Selection { is_visible: &|_| true, is_wanted: &|_| true };

/// A note is `id | text`, then any of `| title=…`, `tag=…`, `folder=…`, `lead=…` or a field.
fn record(note: &str) -> Record<'_> {
    let mut parts = note.split('|').map(str::trim);
    let mut record = Record { id: parts.next().unwrap().into(), mem: "m", ..Record::default() };
    let section = |key: &'static str, text, weight| Section {
        key: key.into(),
        text: Into::into(text),
        weight,
    };
    record.sections.push(section("content", parts.next().unwrap(), Section::PLAIN_WEIGHT));
    for (name, value) in parts.map(|part| part.split_once('=').unwrap()) {
        match name {
            "title" => record.title = value,
            "alias" => record.aliases.push(value),
            "tag" => record.tags.push(value),
            "language" => record.language = serde_json::from_value(value.into()).unwrap(),
            "folder" => record.folder = value,
            "lead" => record.sections.push(section("lead", value, 40.0)),
            _ => {
                let is_facet = name == "status";
                record.fields.push(Field {
                    name: name.into(),
                    value,
                    is_facet,
                    is_searched: false,
                });
            }
        }
    }
    record
}

fn catch_up(index: &mut SearchIndex, notes: &[&str]) -> IndexSummary {
    let stamps = (0..).zip(notes).map(|(key, note)| (key, Some(xxh3_64(note.as_bytes()))));
    let read = |key: Key, take: TakeRecord| {
        take(xxh3_64(notes[key as usize].as_bytes()), record(notes[key as usize]))
    };
    index.update(stamps, |_| read).unwrap()
}

fn index_of(notes: &[&str]) -> SearchIndex {
    let mut index = SearchIndex::default();
    catch_up(&mut index, notes);
    index
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

fn any(words: &[&str]) -> Query {
    Query { any: strings(words), ..Query::default() }
}

fn text(text: &str) -> Query {
    Query { text: text.into(), ..Query::default() }
}

fn scores(index: &SearchIndex, query: &Query, selection: Selection<'_>) -> Vec<(Key, f64)> {
    let hits = index.search(query, selection).unwrap().best(usize::MAX);
    hits.iter().map(|hit| (hit.key, hit.score)).collect()
}

#[track_caller]
fn check(notes: &[&str], query: Query, expected: &str) {
    let hits = scores(&index_of(notes), &query, EVERYTHING);
    let ids: Vec<String> = hits.iter().map(|(key, _)| record(notes[*key as usize]).id).collect();
    assert_eq!(ids.join(" "), expected);
}

fn facets(matches: &Matches<'_>) -> Facets {
    let mut facets = Facets::default();
    matches.count_into(&mut facets);
    facets
}

fn explain(note: &str, query: Query) -> (Hit, Explanation) {
    let index = index_of(&[note]);
    let matches = index.search(&query, EVERYTHING).unwrap();
    let hit = matches.best(1)[0];
    (hit, matches.explain(&hit, &record(note)))
}

#[test]
fn finds_every_spelling_of_a_word() {
    let (long, encoded) = ("x".repeat(300), "aB".repeat(20_000));
    for (written, asked) in [
        ("Crème brûlée", "CREME"),
        ("cre\u{300}me", "crème"),
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("ﬁle Ｔｅｓｔ", "file test"),
        ("Οδός", "ΟΔΟΣ"),
        ("明日は東京都で会議です", "東京"),
        ("我们使用数据库存储", "数据库"),
        ("Rustで書く", "rust"),
        ("ﾃﾞｰﾀ", "データ"),
        ("서울에서 만나요", "서울"),
        ("max_retry_count", "retry"),
        ("max_retry_count", "maxRetryCount"),
        ("parseHTTPResponse", "http response"),
        ("on GitHub today", "github today"),
        ("on github today", "GitHub today"),
        ("two URLs", "urls"),
        ("C++ and C#", "c#"),
        ("done ✅", "✅"),
        (&long, &long),
        (&encoded, &encoded),
    ] {
        let note = format!("hit | {written}");
        for query in [any(&[asked]), text(asked)] {
            check(&[&note, "other | nothing here"], query, "hit");
        }
    }
}

#[test]
fn keeps_different_words_apart() {
    let (long, other_long) = ("x".repeat(300) + "a", "x".repeat(300) + "b");
    for (written, asked) in [
        ("京東", "東京"),
        ("かき", "かぎ"),
        ("C++", "C#"),
        ("retries", "retry"),
        ("retryPolicy", "policy retry"),
        (&long, &other_long),
    ] {
        check(&[&format!("a | {written}")], any(&[asked]), "");
    }
}

#[test]
fn text_is_stemmed_and_has_no_syntax() {
    let notes =
        ["a | retried connections", "b | what is the time", "c | a dying happy possibility"];
    check(&notes, text("What is the way to retry a connection?"), "a");
    check(&notes, text("error[E1]: \"retry* AND (x:~2 -"), "a");
    check(&notes, text("what is"), "b");
    check(&notes, text("?!"), "");
    for word in ["die", "happiness", "possible"] {
        check(&notes, text(word), "c");
    }
    check(
        &["a | 東京の天気", "b | 大阪の天気", "c | どうですか"],
        text("東京の天気はどうですか"),
        "a b",
    );
}

#[test]
fn stems_and_stop_words_follow_the_language_of_each_entity() {
    for (language, written, asked) in [
        ("de", "Die Häuser", "das Haus"),
        ("de", "Ha\u{308}user", "HAUSER"),
        ("ru", "купил лодку", "где лодка"),
        ("ru", "красивый", "красивая"),
        ("fr", "des chevaux mangés", "cheval"),
        ("es", "las canciones", "canción"),
        ("tr", "Kitapları", "kitap"),
        ("fi", "talossa", "talo"),
        ("el", "δρόμοι", "δρόμος"),
        ("en", "she paid", "paying"),
    ] {
        let notes = [&format!("a | {written} | language={language}"), "b | other words"];
        let index = index_of(&notes);
        let matches = index.search(&text(asked), EVERYTHING).unwrap();
        assert_eq!((matches.total(), matches.corrections().len()), (1, 0), "{asked}");
    }
    let notes =
        ["a | die Boote | language=de", "b | a die", "c | running | language=de", "d | running"];
    check(&notes, text("die"), "b");
    check(&notes, text("run"), "d");
    check(&notes, any(&["Boot"]), "");
}

#[test]
fn a_word_that_matches_nothing_is_tried_as_a_prefix_and_as_a_typo() {
    let notes = ["a | Kubernetes on GitHub", "b | sourdough E1234", "c | sourdoughs", "d | kube"];
    let guessed = |words: &str, selection| {
        let index = index_of(&notes);
        let matches = index.search(&text(words), selection).unwrap();
        let corrections = Vec::from_iter(matches.corrections().into_values().flatten());
        (corrections.join(" "), matches.total())
    };
    for (asked, meant, total) in [
        ("kuber", "kubernetes", 1),
        ("sourdogh", "sourdough", 2),
        ("oursdough", "sourdough", 2),
        ("githbu", "github", 1),
        ("kube", "", 1),
        ("E1235", "", 0),
        ("cube", "", 0),
        ("kub yak emu", "", 0),
    ] {
        assert_eq!(guessed(asked, EVERYTHING), (meant.into(), total), "{asked}");
    }
    let without_first = Selection { is_visible: &|key| key > 0, ..EVERYTHING };
    assert_eq!(guessed("kubern", without_first), (String::new(), 0));
    check(&notes, any(&["kuber"]), "");
}

#[test]
fn a_snippet_shows_prose_and_no_address() {
    let note = "a | Read [the kiln guide](https://kiln.test/a/glaze) before firing.";
    let snippet = |words| explain(note, text(words)).1.snippet.unwrap();
    assert_eq!(snippet("kiln firing"), "Read the **kiln** guide before **firing**.");
    assert_eq!(snippet("glaze"), "Read the kiln guide before firing.");
}

#[test]
fn combines_any_all_not_and_phrases() {
    let notes = ["a | red fox", "b | fox red", "c | red hen", "d | fox | title=red"];
    let all = |words| Query { all: strings(words), ..Query::default() };
    check(&notes, all(&["red fox"]), "a");
    check(&notes, all(&["hen", "red"]), "c");
    check(&notes, Query { not: strings(&["fox"]), ..Query::default() }, "c");
    check(&notes, Query { any: strings(&["hen", "owl"]), ..all(&["red"]) }, "c");
    check(&notes, Query::default(), "a b c d");
}

#[test]
fn more_words_of_any_beat_a_rare_word_in_the_title() {
    let notes =
        ["a | rare rare | title=rare", "b | one x x x x x x x x x x two", "c | one", "d | two"];
    check(&notes, any(&["rare", "one", "two"]), "b a c d");
}

#[test]
fn title_beats_alias_beats_sections_beat_tags_beat_folder() {
    let long = format!("c | kiln {}", "filler ".repeat(500));
    let notes = [
        "a | x | folder=kiln",
        "b | x | tag=kiln",
        &long,
        "d | kiln x",
        "e | x | lead=kiln",
        "f | x | lead=kiln kiln kiln kiln kiln kiln",
        "g | x | alias=the old kiln",
        "h | x | title=the old kiln",
        "i | x y z | title=kiln",
    ];
    check(&notes, any(&["kiln"]), "i h g f e d c b a");
}

#[test]
fn near_words_rank_higher_and_ties_go_by_id() {
    let far = "lock a b c d e f g h i j timeout";
    let notes =
        [&format!("b | {far}"), &format!("a | {far}"), "c | a b c d e lock timeout f g h i j"];
    check(&notes, text("lock timeout"), "c a b");
}

#[test]
fn a_long_entity_with_a_paragraph_on_the_question_beats_scattered_words() {
    let filler = |count| "word ".repeat(count);
    let [gap, rest] = [filler(40), filler(400)];
    let notes = [
        &format!("a | refund {gap} damaged {gap} parcel {gap} refund {gap} parcel"),
        &format!(
            "b | {rest} we refund the price of each parcel that reaches the buyer damaged {rest}"
        ),
        "c | a parcel | title=Post",
        &format!("d | {rest}"),
    ];
    check(&notes, text("Do we refund damaged parcels?"), "b a c");
}

#[test]
fn the_words_that_make_a_question_find_nothing() {
    let notes = ["a | backups are kept for a year", "b | many must tell a long story"];
    check(&notes, text("Tell me, how long must backups be kept, and how many?"), "a");
    check(&notes, text("a long story"), "b");
}

#[test]
fn filters_compare_numbers_times_and_text() {
    let notes = [
        "a | x | size=9 | due=2026-01-05T21:00:00Z | status=Open | tag=work/tax",
        "b | x | size=10.5 | due=2026-01-06 | status=done | tag=workshop",
        "c | x | size=big | due=soon",
    ];
    let filter = |field: &str, conditions: &[Condition]| Query {
        filters: vec![Filter { field: field.into(), conditions: conditions.into() }],
        ..Query::default()
    };
    check(&notes, filter("size", &[Condition::Above("9".into())]), "b");
    check(
        &notes,
        filter("size", &[Condition::AtLeast("9".into()), Condition::Below("10".into())]),
        "a",
    );
    check(&notes, filter("due", &[Condition::AtMost("2026-01-05".into())]), "a");
    check(&notes, filter("due", &[Condition::Above("2026-01-05T23:30:00+02:00".into())]), "b");
    check(&notes, filter("status", &[Condition::OneOf(strings(&["open", "x"]))]), "a");
    check(&notes, filter("tags", &[Condition::OneOf(strings(&["work"]))]), "a");
}

#[test]
fn hidden_entities_sway_no_score_count_or_field_list() {
    let notes =
        ["a | oak elm | status=open", "b | oak | lead=oak", "c | oak oak | status=x | secret=1"];
    let (whole, visible) = (index_of(&notes), index_of(&notes[..2]));
    let selection = Selection { is_visible: &|key| key < 2, ..EVERYTHING };
    let query = text("oak elm");
    assert_eq!(scores(&whole, &query, selection), scores(&visible, &query, EVERYTHING));
    let matches = whole.search(&query, selection).unwrap();
    assert_eq!(facets(&matches), facets(&visible.search(&query, EVERYTHING).unwrap()));
    assert_eq!(
        facets(&matches).sections,
        BTreeMap::from([("content".into(), 2), ("lead".into(), 1)])
    );
    assert_eq!(Vec::from_iter(matches.known_fields()), ["mem", "status"]);
}

#[test]
fn explains_a_hit() {
    let filler = "word ".repeat(40);
    let note =
        format!("a | {filler}We **retry** with a\n backOff. {filler}| title=Retries | tag=net");
    let (hit, explanation) = explain(&note, text("retrying off net"));
    let Breakdown { bm25, title_boost, field_weights, .. } = &explanation.breakdown;
    assert_eq!(rounded(bm25 + title_boost + field_weights.values().sum::<f64>()), hit.score);
    assert_eq!(Vec::from_iter(explanation.breakdown.field_weights.keys()), ["content", "tags"]);
    let snippet = explanation.snippet.unwrap();
    assert!(snippet.contains("We **retry** with a back**Off**. word"), "{snippet}");
    assert!(snippet.starts_with("…word") && snippet.ends_with("word…"), "{snippet}");
    assert_eq!(explanation.matched_terms["retrying"][0].snippet, "**Retries**");
    assert_eq!(
        explain("a | 明日は東京都で", text("東京都")).1.snippet.unwrap(),
        "明日は**東京都**で"
    );
    assert_eq!(explain("a | a red fox.", any(&["red fox"])).1.snippet.unwrap(), "a **red fox**.");
}

fn cached_files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_second_process_indexes_only_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    catch_up(&mut SearchIndex::open(folder.path()), &["a | oak", "b | elm", "c | ash"]);
    let mut index = SearchIndex::open(folder.path());
    assert_eq!(catch_up(&mut index, &["c | ash", "a | oak", "b | fir"]).indexed, 1);
    assert_eq!(scores(&index, &any(&["elm"]), EVERYTHING), []);
    assert_eq!(scores(&index, &any(&["ash"]), EVERYTHING)[0].0, 0);
}

#[test]
fn copies_from_racing_processes_are_cleared_away() {
    let folder = tempfile::tempdir().unwrap();
    let notes = ["a | oak", "b | elm"];
    let racing = [SearchIndex::open(folder.path()), SearchIndex::open(folder.path())];
    racing.into_iter().for_each(|mut index| drop(catch_up(&mut index, &notes)));
    let mut index = SearchIndex::open(folder.path());
    assert_eq!(catch_up(&mut index, &notes).indexed, 0);
    assert_eq!(scores(&index, &any(&["oak"]), EVERYTHING).len(), 1);
    assert_eq!(cached_files(folder.path()).len(), 1);
}

#[test]
fn a_damaged_or_unwritable_cache_only_costs_time() {
    let folder = tempfile::tempdir().unwrap();
    let notes = ["a | oak"];
    catch_up(&mut SearchIndex::open(folder.path()), &notes);
    let damages: [fn(&mut Vec<u8>); 3] =
        [Vec::clear, |bytes| bytes.truncate(99), |bytes| *bytes.last_mut().unwrap() ^= 1];
    for damage in damages {
        let [file] = &cached_files(folder.path())[..] else { panic!("expected one segment") };
        let mut bytes = fs::read(file).unwrap();
        damage(&mut bytes);
        fs::write(file, bytes).unwrap();
        let mut index = SearchIndex::open(folder.path());
        assert_eq!(catch_up(&mut index, &notes).indexed, 1);
        assert_eq!(scores(&index, &any(&["oak"]), EVERYTHING).len(), 1);
    }
    let not_a_folder = cached_files(folder.path()).remove(0);
    let mut index = SearchIndex::open(&not_a_folder);
    assert!(catch_up(&mut index, &notes).cache_error.is_some());
    assert_eq!(scores(&index, &any(&["oak"]), EVERYTHING).len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_edits_and_restarts_equal_a_cold_build(
        edits in prop::collection::vec((0..8u32, prop::option::of("[abc ]{0,12}"), 0..5), 1..16),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let mut notes = BTreeMap::new();
        let mut index = SearchIndex::open(folder.path());
        for (key, body, restart) in edits {
            notes.insert(key, body.map(|body| format!("n{key} | {body}")));
            if restart == 0 {
                index = SearchIndex::open(folder.path());
            }
            let mut cold = SearchIndex::default();
            for index in [&mut index, &mut cold] {
                let stamp = |note: &String| xxh3_64(note.as_bytes());
                let stamps = notes.iter().map(|(key, note)| (*key, note.as_ref().map(stamp)));
                let read = |key: Key, take: TakeRecord| {
                    let note = notes[&key].as_ref().unwrap();
                    take(stamp(note), record(note))
                };
                index.update(stamps, |_| read).unwrap();
            }
            for query in [text("a b ab c"), Query::default()] {
                prop_assert_eq!(scores(&index, &query, EVERYTHING), scores(&cold, &query, EVERYTHING));
            }
        }
    }

    #[test]
    fn any_text_finds_itself(body in "x [^|]{0,60}") {
        let note = format!("a | {body}");
        for query in [any(&[&body]), text(&body)] {
            prop_assert!(explain(&note, query).1.snippet.unwrap().contains("**"));
        }
    }
}
