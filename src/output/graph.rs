//! The graph, in the formats that other tools read.

use std::io::{self, Write};

use serde::Serialize;
use wikic_compiler::graph::{Graph, GraphEdge, Node};
use wikic_compiler::text::replace_controls;
use wikic_compiler::{EntityId, Snapshot};

use super::{json, printable, xml_escaped};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Json,
    /// For Graphviz
    Dot,
    /// For Gephi, yEd and networkx
    Graphml,
    Mermaid,
}

#[derive(Serialize)]
struct NodeRow<'a> {
    id: EntityId,
    title: &'a str,
    #[serde(rename = "type")]
    entity_type: Option<&'a str>,
    path: Option<&'a str>,
    stub: bool,
}

pub fn write(
    out: &mut dyn Write,
    format: Format,
    snapshot: &Snapshot,
    graph: &Graph,
) -> io::Result<()> {
    let row = |node| {
        let file = match node {
            &Node::Entity(file) => Some(file),
            Node::Stub(_) => None,
        };
        NodeRow {
            id: snapshot.node_id(node),
            title: snapshot.node_title(node),
            entity_type: file.and_then(|file| snapshot.entity_type(file)),
            path: file.map(|file| &**snapshot.path(file)),
            stub: file.is_none(),
        }
    };
    let nodes: Vec<NodeRow> = graph.nodes.iter().map(row).collect();
    match format {
        Format::Json => write_json(out, &nodes, &graph.edges),
        Format::Dot => write_dot(out, &nodes, &graph.edges),
        Format::Graphml => write_graphml(out, &nodes, &graph.edges),
        Format::Mermaid => write_mermaid(out, &nodes, &graph.edges),
    }
}

fn write_json(out: &mut dyn Write, nodes: &[NodeRow], edges: &[GraphEdge]) -> io::Result<()> {
    #[derive(Serialize)]
    struct EdgeRow<'a> {
        from: &'a str,
        to: &'a str,
        rel_type: &'a str,
        source: &'a str,
    }
    #[derive(Serialize)]
    struct Output<'a> {
        nodes: &'a [NodeRow<'a>],
        edges: Vec<EdgeRow<'a>>,
    }
    let edges = edges.iter().map(|edge| EdgeRow {
        from: &nodes[edge.from].id,
        to: &nodes[edge.to].id,
        rel_type: &edge.rel_type,
        source: edge.source.name(),
    });
    json::write_value(out, &Output { nodes, edges: edges.collect() })
}

fn write_dot(out: &mut dyn Write, nodes: &[NodeRow], edges: &[GraphEdge]) -> io::Result<()> {
    let quoted =
        |text: &str| format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\""));
    writeln!(out, "digraph wikic {{\n  node [shape=box];")?;
    for node in nodes {
        let style = if node.stub { ", style=dashed" } else { "" };
        let label = quoted(&node.title.replace('&', "&amp;"));
        writeln!(out, "  {} [label={label}{style}];", quoted(&node.id))?;
    }
    for edge in edges {
        let [from, to, label] =
            [nodes[edge.from].id.as_str(), &nodes[edge.to].id, edge.rel_type.as_str()].map(quoted);
        writeln!(out, "  {from} -> {to} [label={label}];")?;
    }
    writeln!(out, "}}")
}

fn write_graphml(out: &mut dyn Write, nodes: &[NodeRow], edges: &[GraphEdge]) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    let keys = [
        ("title", "node"),
        ("type", "node"),
        ("path", "node"),
        ("stub", "node"),
        ("rel_type", "edge"),
        ("source", "edge"),
    ];
    for (name, owner) in keys {
        let kind = if name == "stub" { "boolean" } else { "string" };
        writeln!(
            out,
            r#"  <key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>"#
        )?;
    }
    writeln!(out, r#"  <graph edgedefault="directed">"#)?;
    let data = |key: &str, value: Option<&str>| {
        value
            .map(|value| format!(r#"<data key="{key}">{}</data>"#, xml_escaped(value)))
            .unwrap_or_default()
    };
    for node in nodes {
        let stub = Some(if node.stub { "true" } else { "false" });
        let values = [
            data("title", Some(node.title)),
            data("type", node.entity_type),
            data("path", node.path),
            data("stub", stub),
        ];
        writeln!(out, r#"    <node id="{}">{}</node>"#, xml_escaped(&node.id), values.concat())?;
    }
    for edge in edges {
        let [from, to] = [edge.from, edge.to].map(|index| xml_escaped(&nodes[index].id));
        let values =
            data("rel_type", Some(&edge.rel_type)) + &data("source", Some(edge.source.name()));
        writeln!(out, r#"    <edge source="{from}" target="{to}">{values}</edge>"#)?;
    }
    writeln!(out, "  </graph>\n</graphml>")
}

fn write_mermaid(out: &mut dyn Write, nodes: &[NodeRow], edges: &[GraphEdge]) -> io::Result<()> {
    // Labels are read as Markdown and HTML, so punctuation is written as numeric entities.
    let numbered = |c: char| format!("#{};", c as u32);
    let escaped = |c: char| match c {
        '-' | '.' | ',' => c.to_string(),
        _ if c.is_ascii_punctuation() => numbered(c),
        _ => c.to_string(),
    };
    writeln!(out, "flowchart LR")?;
    for (index, node) in nodes.iter().enumerate() {
        let class = if node.stub { ":::stub" } else { "" };
        let title = String::from_iter(node.title.chars().map(escaped));
        writeln!(out, "  n{index}[\"{}\"]{class}", replace_controls(&title, numbered))?;
    }
    for edge in edges {
        let label = replace_controls(&edge.rel_type, numbered);
        writeln!(out, "  n{} -->|\"{label}\"| n{}", edge.from, edge.to)?;
    }
    writeln!(out, "  classDef stub stroke-dasharray: 4 4")
}
