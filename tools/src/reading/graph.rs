//! `graph`: the hierarchy below an entity, the way to it, or its neighbours.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_engine::hierarchy::{self, Step, steps_to};
use wikic_engine::memory;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Edge, Entity, Node, Proposal, ProposalKeys, View};

use crate::breadcrumbs::{Advice, Breadcrumbs, LOOK_BELOW, READ, RESOLVE_FIRST};
use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Graph;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// An id or link text. Without it, `tree` lists the roots.
    id: Option<String>,
    /// By default `tree`.
    view: Option<Shape>,
    /// How many levels of the tree.
    #[serde(default = "budget::of::<1>")]
    #[schemars(range(min = 1, max = 3))]
    depth: usize,
    /// Which 50 children or neighbours.
    #[serde(default = "budget::of::<1>")]
    #[schemars(range(min = 1))]
    page: usize,
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Tree,
    Path,
    Related,
}

#[derive(Clone, Serialize)]
pub(crate) struct GraphAnswer {
    view: Shape,
    #[serde(flatten)]
    centre: Option<Step>,
    #[serde(flatten)]
    paging: Option<Paging>,
    #[serde(flatten)]
    below: Option<Below>,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<Vec<Group>>,
    #[serde(flatten)]
    breadcrumbs: Breadcrumbs,
    untrusted: &'static [&'static str],
}

impl Answer for GraphAnswer {}

#[derive(Clone, Copy, Serialize)]
struct Paging {
    page: usize,
    pages: usize,
    total: usize,
    /// Of this page, for lack of budget.
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
}

#[derive(Clone, Serialize)]
struct Below {
    children: Vec<Child>,
    /// How many more children there are.
    hidden_children: usize,
}

#[derive(Clone, Serialize)]
struct Child {
    #[serde(flatten)]
    entity: Step,
    #[serde(flatten)]
    below: Below,
}

#[derive(Clone, Serialize)]
struct Group {
    rel_type: String,
    direction: &'static str,
    entities: Vec<Neighbour>,
}

#[derive(Clone, Serialize)]
struct Neighbour {
    #[serde(flatten)]
    entity: Step,
    source: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stub: bool,
    #[serde(flatten)]
    proposal: Option<ProposalKeys>,
}

const PAGE_SIZE: usize = 50;
const MAX_IN_TREE: usize = 1000;

impl Tool for Graph {
    const NAME: &str = "graph";
    const DESCRIPTION: &str = "Shows the children of an entity (`tree`), the way to it from its \
        root (`path`), or its neighbours by relationship and direction (`related`).";
    type Arguments = Arguments;
    type Answer = GraphAnswer;
}

impl ReadTool for Graph {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<GraphAnswer, Refusal> {
        let shape = arguments.view.unwrap_or(Shape::Tree);
        let centre = arguments.id.as_deref().map(|id| view.find(id)).transpose()?;
        let path = match &centre {
            Some(stub @ Node::Stub(..)) => vec![Step::of(stub)],
            _ => steps_to(view, centre.as_ref().and_then(Node::entity)),
        };
        let advice: &[Advice] = match (shape, &centre) {
            (Shape::Tree, None) => &[("graph", "Pass an id to go down."), RESOLVE_FIRST],
            (Shape::Tree, _) => &[("graph", "Pass a child's id to go down."), READ, RESOLVE_FIRST],
            _ => &[READ, LOOK_BELOW],
        };
        let picture = GraphAnswer {
            view: shape,
            centre: centre.as_ref().map(Step::of),
            paging: None,
            below: None,
            related: None,
            breadcrumbs: Breadcrumbs::new(view, path, advice),
            untrusted: &["name", "path"],
        };
        match (shape, &centre) {
            (Shape::Tree, _) => tree(view, centre.as_ref(), &arguments, picture),
            (_, None) => Err(invalid_arguments([Fault::new("id", "is required for this view")])),
            (Shape::Path, _) => budget::fit(arguments.token_budget, 0, |_| picture.clone()),
            (Shape::Related, Some(centre)) => related(view, centre, &arguments, picture),
        }
    }
}

/// An entity of the tree, in a list that goes level by level.
struct Listed<'a> {
    entity: Entity<'a>,
    level: usize,
    child_count: usize,
    /// Where its children are in the list.
    children: std::ops::Range<usize>,
}

fn tree(
    view: &View<'_>,
    centre: Option<&Node<'_>>,
    arguments: &Arguments,
    picture: GraphAnswer,
) -> Result<GraphAnswer, Refusal> {
    let (top, total) = match centre {
        Some(Node::Stub(..)) => (Vec::new(), 0),
        _ => hierarchy::children(
            view,
            centre.and_then(Node::entity).as_ref(),
            skipped(arguments),
            PAGE_SIZE,
        ),
    };
    let (paging, top_count) = (Paging::new(arguments.page, total)?, top.len());
    let unopened = |entity, level| Listed { entity, level, child_count: 0, children: 0..0 };
    let mut list = Vec::from_iter(top.into_iter().map(|it| unopened(it, 1)));
    let mut next = 0;
    while let Some(&Listed { entity, level, .. }) = list.get(next) {
        let room = if level < arguments.depth { MAX_IN_TREE - list.len() } else { 0 };
        let (children, child_count) =
            hierarchy::children(view, Some(&entity), 0, room.min(PAGE_SIZE));
        let places = list.len()..list.len() + children.len();
        list[next] = Listed { entity, level, child_count, children: places };
        list.extend(children.into_iter().map(|it| unopened(it, level + 1)));
        next += 1;
    }
    budget::fit(arguments.token_budget, list.len(), |count| GraphAnswer {
        paging: Some(paging.without(top_count.saturating_sub(count))),
        below: Some(below(&list[..count], 0..top_count, total)),
        untrusted: &["name", "children", "path"],
        ..picture.clone()
    })
}

/// The recursion is as deep as `depth`.
fn below(list: &[Listed], places: std::ops::Range<usize>, total: usize) -> Below {
    let children = Vec::from_iter(places.map_while(|place| list.get(place)).map(|it| Child {
        entity: Step::of(&Node::Entity(it.entity)),
        below: below(list, it.children.clone(), it.child_count),
    }));
    Below { hidden_children: total - children.len(), children }
}

fn related(
    view: &View<'_>,
    centre: &Node<'_>,
    arguments: &Arguments,
    picture: GraphAnswer,
) -> Result<GraphAnswer, Refusal> {
    let directed =
        [("outgoing", memory::all_edges_from(view, centre)), ("incoming", view.edges_to(centre))]
            .map(|(direction, mut edges)| {
                edges.sort_by(|one, other| one.rel_type.cmp(&other.rel_type));
                edges.into_iter().map(move |edge| (direction, edge))
            });
    let edges: Vec<(&'static str, Edge<'_>)> = directed.into_iter().flatten().collect();
    let paging = Paging::new(arguments.page, edges.len())?;
    let page = &edges[skipped(arguments)..];
    let page = &page[..page.len().min(PAGE_SIZE)];
    budget::fit(arguments.token_budget, page.len(), |count| {
        let runs = page[..count].chunk_by(|a, b| (a.0, &a.1.rel_type) == (b.0, &b.1.rel_type));
        let groups = runs.map(|run| Group {
            rel_type: run[0].1.rel_type.clone(),
            direction: run[0].0,
            entities: run.iter().map(|(_, edge)| Neighbour::of(edge)).collect(),
        });
        GraphAnswer {
            paging: Some(paging.without(page.len() - count)),
            related: Some(groups.collect()),
            untrusted: &["name", "related", "path"],
            ..picture.clone()
        }
    })
}

fn skipped(arguments: &Arguments) -> usize {
    (arguments.page - 1).saturating_mul(PAGE_SIZE)
}

impl Paging {
    fn new(page: usize, total: usize) -> Result<Paging, Refusal> {
        let pages = total.div_ceil(PAGE_SIZE).max(1);
        if page > pages {
            let fault = Fault::new("page", format!("must be at most {pages}"));
            return Err(invalid_arguments([fault]).with_detail("pages", pages));
        }
        Ok(Paging { page, pages, total, omitted: None })
    }

    fn without(self, omitted: usize) -> Paging {
        Paging { omitted: Some(omitted).filter(|it| *it > 0), ..self }
    }
}

impl Neighbour {
    fn of(edge: &Edge<'_>) -> Neighbour {
        Neighbour {
            entity: Step::of(&edge.other),
            source: edge.source.name(),
            stub: edge.other.entity().is_none(),
            proposal: edge.proposal.map(Proposal::keys),
        }
    }
}
