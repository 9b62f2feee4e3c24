use expect_test::{Expect, expect};

use super::*;
use crate::fixture::Fixture;

fn describe(snapshot: &Snapshot, graph: &Graph) -> String {
    let id = |index: usize| snapshot.node_id(&graph.nodes[index]);
    let edge = |it: &GraphEdge| {
        format!("{} {} {} ({})\n", id(it.from), it.rel_type, id(it.to), it.source.name())
    };
    graph.edges.iter().map(edge).collect()
}

fn check(fixture: &str, expected: Expect) {
    let project = Fixture::parse(fixture).project();
    expected.assert_eq(&describe(&project.snapshot(), &project.snapshot().graph()));
}

#[test]
fn each_edge_counts_once() {
    check(
        "//- a.md\n---\nsee: \"[[c]]\"\n---\n[[b]] [[b#x]] [[a]] ![[i.png]] ![[gone.png]] %%[[d]]%%\n## Relationships\n- **REFERENCES**: [[b]]\n- **PartOf**: [[b]]\n//- b.md\n//- c.md\n//- d.md\n//- i.png",
        expect![[r#"
            vault--a REFERENCES vault--c (frontmatter)
            vault--a REFERENCES vault--b (explicit)
            vault--a PART_OF vault--b (explicit)
        "#]],
    );
}

#[test]
fn spellings_of_a_missing_note_are_one_stub() {
    check(
        "//- a.md\n[[Fern]] [[Node.js]]\n//- x/b.md\n[[fern]] [f](../fern.md) [g](g.md) [o](../../out.md)",
        expect![[r#"
            vault--a REFERENCES vault--Fern (body)
            vault--a REFERENCES vault--Node.js (body)
            vault--x/b REFERENCES vault--Fern (body)
            vault--x/b REFERENCES vault--x/g (body)
        "#]],
    );
}

#[test]
fn creating_a_note_adopts_the_edges_of_its_stub() {
    let mut project = Fixture::parse("//- a.md\n[[fern]]").project();
    let backlinks = |snapshot: Snapshot| {
        let node = snapshot.find_node("vault--fern").unwrap();
        (matches!(node, Node::Stub(_)), snapshot.backlinks(&node).len())
    };
    assert_eq!(backlinks(project.snapshot()), (true, 1));
    project.apply([("fern.md".into(), crate::Content::from_bytes(b""))]);
    assert_eq!(backlinks(project.snapshot()), (false, 1));
}

#[test]
fn a_neighbourhood_follows_edges_both_ways() {
    let project =
        Fixture::parse("//- a.md\n[[b]]\n//- b.md\n[[c]]\n//- c.md\n[[d]]\n//- d.md").project();
    let snapshot = project.snapshot();
    let graph = snapshot.graph_around(snapshot.find_node("b").unwrap(), 1);
    assert_eq!(
        graph.nodes.iter().map(|it| snapshot.node_title(it)).collect::<Vec<_>>(),
        ["b", "c", "a"]
    );
    assert_eq!(graph.edges.len(), 2);
}
