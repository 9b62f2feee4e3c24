use wikic_search::Query;

use super::*;
use crate::fixture::{paths, with_view};

#[test]
fn a_search_finds_only_what_the_caller_may_read() {
    let notes =
        "//- pay.md\n# Crane\n//- open/hook.md\n# Hook\nOf a crane.\n//- open/rope.md\n# Rope";
    for (principal, expected) in [(None, "pay.md open/hook.md"), (Some("kim"), "open/hook.md")] {
        with_view(notes, principal, |view| {
            let searcher = searcher(view).unwrap();
            let query = Query { text: "crane".into(), ..Query::default() };
            let hits = searcher.search(&query, &|_| true).unwrap().best(9);
            let found = paths(hits.iter().filter_map(|hit| searcher.entity(hit.key)));
            assert_eq!((found.join(" ").as_str(), hits.len()), (expected, found.len()));
        });
    }
}
