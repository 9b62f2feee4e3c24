use expect_test::expect;
use serde_json::json;

use crate::support::Vault;

const NOTES: &str = "//- a.md\n---\ntype: t\ntitle: A \"b\" <c> & d\\\n---\n## Relationships\n- **PART_OF**: [[b]]\n//- x/b.md\n[[gone]]";

#[test]
fn json_has_entities_stubs_and_edges() {
    assert_eq!(
        Vault::new(NOTES).run(&["graph", "--format", "json"]).json(),
        json!({
            "nodes": [
                {"id": "vault--a", "title": "A \"b\" <c> & d\\", "type": "t", "path": "a.md", "stub": false},
                {"id": "vault--x/b", "title": "b", "type": null, "path": "x/b.md", "stub": false},
                {"id": "vault--gone", "title": "gone", "type": null, "path": null, "stub": true},
            ],
            "edges": [
                {"from": "vault--a", "to": "vault--x/b", "rel_type": "PART_OF", "source": "explicit"},
                {"from": "vault--x/b", "to": "vault--gone", "rel_type": "REFERENCES", "source": "body"},
            ],
        })
    );
}

#[test]
fn titles_stay_text_in_every_format() {
    let vault = Vault::new(NOTES);
    let print = |format| vault.run(&["graph", "--format", format, "--around", "a"]).stdout;
    expect![[r#"
        digraph wikic {
          node [shape=box];
          "vault--a" [label="A \"b\" <c> &amp; d\\"];
          "vault--x/b" [label="b"];
          "vault--a" -> "vault--x/b" [label="PART_OF"];
        }
        <?xml version="1.0" encoding="UTF-8"?>
        <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
          <key id="title" for="node" attr.name="title" attr.type="string"/>
          <key id="type" for="node" attr.name="type" attr.type="string"/>
          <key id="path" for="node" attr.name="path" attr.type="string"/>
          <key id="stub" for="node" attr.name="stub" attr.type="boolean"/>
          <key id="rel_type" for="edge" attr.name="rel_type" attr.type="string"/>
          <key id="source" for="edge" attr.name="source" attr.type="string"/>
          <graph edgedefault="directed">
            <node id="vault--a"><data key="title">A &#34;b&#34; &#60;c&#62; &#38; d\</data><data key="type">t</data><data key="path">a.md</data><data key="stub">false</data></node>
            <node id="vault--x/b"><data key="title">b</data><data key="path">x/b.md</data><data key="stub">false</data></node>
            <edge source="vault--a" target="vault--x/b"><data key="rel_type">PART_OF</data><data key="source">explicit</data></edge>
          </graph>
        </graphml>
        flowchart LR
          n0["A #34;b#34; #60;c#62; #38; d#92;"]
          n1["b"]
          n0 -->|"PART_OF"| n1
          classDef stub stroke-dasharray: 4 4
    "#]].assert_eq(&["dot", "graphml", "mermaid"].map(print).concat());
}

#[test]
fn around_takes_a_stub_and_a_depth() {
    let vault = Vault::new(NOTES);
    let count = |depth| {
        vault.run(&["graph", "--around", "vault--gone", "--depth", depth]).json()["nodes"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(["0", "1", "99"].map(count), [1, 2, 3]);
    assert_eq!(vault.run(&["graph", "--around", "nothing"]).code, 2);
}
