//! The graph, reduced to a size that can be drawn.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;
use wikic_compiler::graph::{Graph, Node, REFERENCES, WeightedEdge, find_communities};
use wikic_compiler::paths;

use crate::session::{Session, View};

const MAX_NODES: usize = 150;
const MAX_CLUSTERS: usize = 40;
/// How many of each cluster's heaviest edges to other clusters are drawn.
const EDGES_PER_CLUSTER: usize = 2;

#[derive(Deserialize)]
pub(crate) struct GraphParams {
    uri: Uri,
    /// With a depth, the neighbourhood of the file; without, its workspace.
    depth: Option<usize>,
    cluster: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Drawing {
    title: String,
    nodes: Vec<DrawingNode>,
    edges: Vec<DrawingEdge>,
    centre: Option<String>,
    omitted: usize,
}

#[derive(Serialize)]
struct DrawingNode {
    id: String,
    label: String,
    #[serde(rename = "type")]
    entity_type: Option<String>,
    uri: Option<Uri>,
    cluster: Option<Cluster>,
}

#[derive(Serialize)]
struct Cluster {
    index: usize,
    size: usize,
}

#[derive(Serialize)]
struct DrawingEdge {
    from: String,
    to: String,
    label: String,
}

pub(crate) fn graph(session: &Session, params: GraphParams) -> Result<Option<Drawing>> {
    let Some((view, path)) = session.view(&params.uri) else { return Ok(None) };
    if let Some(depth) = params.depth {
        let centre = view.snapshot.file(&path).filter(|file| view.snapshot.is_entity(*file));
        return Ok(centre.map(|file| neighbourhood(&view, Node::Entity(file), depth)));
    }
    let graph = view.snapshot.graph();
    let root = view.workspace().root().to_string_lossy().replace('\\', "/");
    let title = paths::file_name(&root).to_owned();
    if graph.nodes.len() <= MAX_NODES {
        let all = Vec::from_iter(0..graph.nodes.len() as u32);
        return Ok(Some(drawing(&view, title, &graph, &all)));
    }
    let weighted = graph.edges.iter().map(|it| WeightedEdge {
        from: it.from as u32,
        to: it.to as u32,
        weight: 1.0,
    });
    let mut clusters = find_communities(graph.nodes.len(), vec![weighted.collect()]).clusters;
    // Entities without links would each be a cluster.
    let unlinked: Vec<u32> = clusters.extract_if(.., |it| it.len() == 1).flatten().collect();
    let name =
        |members: &[u32]| view.snapshot.node_title(&graph.nodes[members[0] as usize]).to_owned();
    let mut named =
        Vec::from_iter(clusters.into_iter().take(MAX_CLUSTERS).map(|it| (name(&it), it)));
    if !unlinked.is_empty() {
        named.push(("Not linked".to_owned(), unlinked));
    }
    Ok(Some(match params.cluster.and_then(|index| named.get(index)) {
        Some((name, members)) => drawing(&view, format!("{title}: {name}"), &graph, members),
        None => clustered(&view, title, &graph, &named),
    }))
}

fn neighbourhood(view: &View, centre: Node, depth: usize) -> Drawing {
    let mut graph = view.snapshot.graph_around(centre.clone(), 1);
    // Around a hub, a second step would read much of the workspace only to be left out.
    if depth > 1 && graph.nodes.len() < MAX_NODES {
        graph = view.snapshot.graph_around(centre.clone(), 2);
    }
    let title = view.snapshot.node_title(&centre).to_owned();
    let nearest_first = Vec::from_iter(0..graph.nodes.len() as u32);
    Drawing {
        centre: Some(String::from(view.snapshot.node_id(&centre))),
        ..drawing(view, title, &graph, &nearest_first)
    }
}

/// The first `MAX_NODES` of `members`, and the edges among them.
fn drawing(view: &View, title: String, graph: &Graph, members: &[u32]) -> Drawing {
    let shown = &members[..members.len().min(MAX_NODES)];
    let is_shown = HashSet::<usize>::from_iter(shown.iter().map(|it| *it as usize));
    let edges = Vec::from_iter(
        graph.edges.iter().filter(|it| is_shown.contains(&it.from) && is_shown.contains(&it.to)),
    );
    // Beside a typed edge, a plain reference adds only clutter.
    let typed = HashSet::<_>::from_iter(
        edges.iter().filter(|it| it.rel_type != REFERENCES).map(|it| (it.from, it.to)),
    );
    let edges = edges
        .into_iter()
        .filter(|it| it.rel_type != REFERENCES || !typed.contains(&(it.from, it.to)));
    let id = |index: usize| String::from(view.snapshot.node_id(&graph.nodes[index]));
    let nodes = shown.iter().map(|index| &graph.nodes[*index as usize]).map(|node| DrawingNode {
        id: String::from(view.snapshot.node_id(node)),
        label: view.snapshot.node_title(node).into(),
        entity_type: type_of(view, node).map(String::from),
        uri: match node {
            Node::Entity(file) => view.file_uri(*file),
            Node::Stub(_) => None,
        },
        cluster: None,
    });
    let edges = edges.map(|it| DrawingEdge {
        from: id(it.from),
        to: id(it.to),
        label: it.rel_type.to_string(),
    });
    let omitted = members.len() - shown.len();
    Drawing { title, nodes: nodes.collect(), edges: edges.collect(), centre: None, omitted }
}

fn clustered(
    view: &View,
    title: String,
    graph: &Graph,
    clusters: &[(String, Vec<u32>)],
) -> Drawing {
    let members = clusters
        .iter()
        .enumerate()
        .flat_map(|(index, (_, members))| members.iter().map(move |it| (*it as usize, index)));
    let cluster_of = HashMap::<usize, usize>::from_iter(members);
    let mut weights = BTreeMap::<(usize, usize), usize>::new();
    for edge in &graph.edges {
        if let (Some(from), Some(to)) = (cluster_of.get(&edge.from), cluster_of.get(&edge.to))
            && from != to
        {
            *weights.entry((*from, *to)).or_default() += 1;
        }
    }
    let mut weights = Vec::from_iter(weights);
    weights.sort_by_key(|((from, _), count)| (*from, Reverse(*count)));
    let strongest =
        weights.chunk_by(|a, b| a.0.0 == b.0.0).flat_map(|it| it.iter().take(EDGES_PER_CLUSTER));
    let edges = strongest.map(|((from, to), count)| DrawingEdge {
        from: from.to_string(),
        to: to.to_string(),
        label: count.to_string(),
    });
    let nodes = clusters.iter().enumerate().map(|(index, (name, members))| {
        let mut types = BTreeMap::<Option<&str>, usize>::new();
        for member in members {
            *types.entry(type_of(view, &graph.nodes[*member as usize])).or_default() += 1;
        }
        DrawingNode {
            id: index.to_string(),
            label: name.clone(),
            entity_type: types
                .into_iter()
                .max_by_key(|(_, count)| *count)
                .and_then(|(name, _)| name.map(String::from)),
            uri: None,
            cluster: Some(Cluster { index, size: members.len() }),
        }
    });
    let omitted = graph.nodes.len() - cluster_of.len();
    Drawing { title, nodes: nodes.collect(), edges: edges.collect(), centre: None, omitted }
}

fn type_of<'a>(view: &'a View, node: &Node) -> Option<&'a str> {
    match node {
        Node::Entity(file) => view.snapshot.entity_type(*file),
        Node::Stub(_) => None,
    }
}
