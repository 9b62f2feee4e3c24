use super::*;
use crate::fixture::{paths, with_view};

const NOTES: &str = "
//- open/old.md\n---\ntype: note\n---\n# Gate\nThe north gate opens at seven on weekdays.
//- new.md\n---\ntype: note\n---\n# Hours\nWe start at noon.\n## Relationships\n- **SUPERSEDES**: [[old]]";

#[test]
fn a_successor_counts_only_for_those_who_may_read_it() {
    for (principal, successors) in [(None, "new.md"), (Some("kim"), "")] {
        with_view(NOTES, principal, |view| {
            let old = view.find_entity("old").unwrap();
            assert_eq!(paths(supersession(view, &old).superseded_by).join(" "), successors);
        });
    }
}

#[test]
fn a_negated_text_is_taken_for_a_contradiction() {
    with_view(NOTES, Some("kim"), |view| {
        let text = "# Gate\nThe north gate never opens at seven on weekdays.";
        let found = similar_to(view, view.mems().next().unwrap(), Some("note"), text, |_| true);
        assert!(matches!(found[..], [Similar { suggestion: Suggestion::Contradicts, .. }]));
    });
}
