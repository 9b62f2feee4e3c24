use super::*;
use crate::fixture::with_view;

#[test]
fn a_fact_lapses_after_its_last_day_or_with_its_source() {
    let notes = "
//- mail.md\n---\ntype: source\n---\n# Mail
//- dated.md\n---\ntype: fact\nsource: '[[mail]]'\nvalid_until: 2026-03-01\n---
//- loose.md\n---\ntype: fact\nsource: '[[gone]]'\n---\n";
    with_view(notes, None, |view| {
        let lapsed = |name, now: &str| {
            has_lapsed(view, &view.find_entity(name).unwrap(), now.parse().unwrap())
        };
        assert!(!lapsed("dated", "2026-03-01T23:59:00Z"));
        assert!(lapsed("dated", "2026-03-02T00:00:00Z"));
        assert!(lapsed("loose", "2026-01-01T00:00:00Z"));
    });
}
