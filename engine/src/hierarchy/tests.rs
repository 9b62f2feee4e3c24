use super::*;
use crate::fixture::{paths, with_view};

const TREE: &str = "
//- acme.md\n---\ntype: node\n---\n# Acme
//- open/sales.md\n---\ntype: node\n---\n# Sales\n## Relationships\n- **PART_OF**: [[acme]]
//- open/north.md\n---\ntype: node\n---\n# North\n## Relationships\n- **PART_OF**: [[sales]]";

#[test]
fn the_way_to_an_entity_begins_at_the_highest_parent_that_the_caller_may_read() {
    let ways = [
        (None, "acme.md open/sales.md open/north.md"),
        (Some("kim"), "open/sales.md open/north.md"),
    ];
    for (principal, way) in ways {
        with_view(TREE, principal, |view| {
            assert_eq!(paths(way_to(view, view.find_entity("north").ok())).join(" "), way);
        });
    }
}
