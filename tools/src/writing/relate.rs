//! `relate`: adding and removing typed edges.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::EntityId;
use wikic_compiler::graph::EdgeSource;
use wikic_compiler::text::relationship_name;
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments, merged};
use wikic_engine::view::{Proposal, ProposalKeys, View};
use wikic_engine::{ToolContext, naming};
use wikic_workspace::ContentHash;
use wikic_workspace::changes::ChangeKind;

use super::draft::{Draft, RowExtras, RowOutcome};
use super::{Subject, Terms, Written};
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Relate;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    #[serde(flatten)]
    one: Relation,
    /// Instead of one edge, several: all are written or none.
    #[serde(default)]
    #[schemars(length(max = 200))]
    relations: Vec<Relation>,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
struct Relation {
    /// The source's exact id.
    from: Option<String>,
    /// A relationship from `schema`.
    #[serde(rename = "type")]
    rel_type: Option<String>,
    /// The target's id.
    to: Option<String>,
    /// One line, where the relationship allows it.
    description: Option<String>,
    /// Makes it a proposal to a person.
    #[schemars(range(min = 0, max = 1))]
    confidence: Option<f64>,
    /// Remove the edge instead.
    #[serde(default)]
    remove: bool,
}

/// A relation with all that it needs, and the argument that it came from.
pub struct Wanted<'a> {
    argument: String,
    from: &'a str,
    rel_type: &'a str,
    to: &'a str,
    relation: &'a Relation,
}

#[derive(Serialize)]
pub(crate) struct Related {
    /// The first edge.
    #[serde(flatten)]
    edge: Edge,
    /// For a batch, every edge with its source's new `_hash`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    relations: Vec<BatchEdge>,
}

#[derive(Clone, Serialize)]
struct Edge {
    pub from: EntityId,
    pub to: EntityId,
    pub rel_type: String,
    pub(crate) source: &'static str,
    /// `added`, `removed` or `unchanged`. A new description counts as added.
    effect: &'static str,
    #[serde(flatten)]
    pub(crate) proposal: Option<ProposalKeys>,
}

#[derive(Serialize)]
struct BatchEdge {
    #[serde(flatten)]
    edge: Edge,
    #[serde(rename = "_hash")]
    hash: Option<ContentHash>,
}

impl Tool for Relate {
    const NAME: &str = "relate";
    const DESCRIPTION: &str = "Adds or removes a typed edge between two entities, as a row in the source's file. \
        It needs no hash. A `[[link]]` in the text is an edge already.";
    type Arguments = Arguments;
    type Answer = Written<Related>;
}

impl WriteTool for Relate {
    const EFFECT: Effect = Effect::Changes { is_idempotent: true };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Related>, Refusal> {
        let wanted = wanted(&arguments)?;
        let request =
            arguments.terms.request(Self::NAME, wanted.iter().flat_map(|it| [it.from, it.to]));
        let is_batch = !arguments.relations.is_empty();
        context
            .write(&request, |view, plan| relate(view, plan, &wanted, is_batch))
            .map(Written::from)
    }
}

fn wanted(arguments: &Arguments) -> Result<Vec<Wanted<'_>>, Refusal> {
    let mut faults = Vec::new();
    let batch = arguments.relations.iter().enumerate();
    let mut given =
        Vec::from_iter(batch.map(|(index, relation)| (format!("relations[{index}]."), relation)));
    if given.is_empty() {
        given.push((String::new(), &arguments.one));
    } else if arguments.one != Relation::default() {
        faults.push(Fault::new("relations", "cannot be combined with `from`, `type` and `to`"));
    }
    let mut wanted = Vec::new();
    for (prefix, relation) in given {
        let [from, rel_type, to] =
            [("from", &relation.from), ("type", &relation.rel_type), ("to", &relation.to)].map(
                |(name, value)| {
                    let value = value.as_deref().unwrap_or_default();
                    faults.extend(
                        value
                            .trim()
                            .is_empty()
                            .then(|| Fault::new(&format!("{prefix}{name}"), "is required")),
                    );
                    value
                },
            );
        wanted.push(Wanted {
            argument: prefix.trim_end_matches('.').into(),
            from,
            rel_type,
            to,
            relation,
        });
    }
    if faults.is_empty() { Ok(wanted) } else { Err(invalid_arguments(faults)) }
}

pub(crate) fn relate(
    view: &View<'_>,
    plan: &mut Plan,
    wanted: &[Wanted],
    is_batch: bool,
) -> Result<(Subject, Related), Refusal> {
    // Each source is read and written once, however many of the edges are its own.
    let mut by_source = IndexMap::<_, (_, Vec<_>)>::new();
    for (index, wanted) in wanted.iter().enumerate() {
        match view.entity_with_id(wanted.from) {
            Ok(entity) => by_source
                .entry(entity.key())
                .or_insert((entity, Vec::new()))
                .1
                .push((index, wanted)),
            Err(refusal) => plan.faults.push(refusal),
        }
    }
    let (mut first, mut edges) = (None, Vec::new());
    for (entity, own) in by_source.into_values() {
        let mut draft = match Draft::of(view, plan, entity) {
            Ok(draft) => draft,
            Err(refusal) => {
                plan.faults.push(refusal);
                continue;
            }
        };
        let changes = Vec::from_iter(own.iter().map(|(_, it)| {
            draft.row_change(&it.argument, it.rel_type.trim(), it.to, it.relation.extras())
        }));
        let outcomes = draft.change_rows(changes);
        let subject = draft.finish(plan);
        for ((index, wanted), RowOutcome { has_changed, proposal }) in own.into_iter().zip(outcomes)
        {
            let effect = match (has_changed, wanted.relation.remove) {
                (false, _) => "unchanged",
                (true, true) => "removed",
                (true, false) => "added",
            };
            if proposal.is_some() && effect == "added" {
                plan.review.kind = ChangeKind::Link;
            }
            let edge = Edge {
                from: entity.id(),
                to: naming::id_of_target(view, &entity, wanted.to),
                rel_type: relationship_name(wanted.rel_type).into(),
                source: EdgeSource::Explicit.name(),
                effect,
                proposal: proposal.map(Proposal::keys),
            };
            edges.push((index, BatchEdge { edge, hash: subject.hash.clone() }));
        }
        first.get_or_insert((entity, subject));
    }
    let Some((entity, subject)) = first else {
        return Err(
            merged(std::mem::take(&mut plan.faults)).unwrap_or_else(|| invalid_arguments([]))
        );
    };
    plan.summary = format!(
        "Change the relationships of {}{}",
        entity.path(),
        if plan.files.len() > 1 { " and others" } else { "" }
    );
    edges.sort_by_key(|(index, _)| *index);
    let edge = edges[0].1.edge.clone();
    let relations = edges.into_iter().map(|(_, edge)| edge).filter(|_| is_batch).collect();
    Ok((subject, Related { edge, relations }))
}

impl Relation {
    /// `None` for a removal.
    fn extras(&self) -> Option<RowExtras<'_>> {
        if self.remove {
            return None;
        }
        let proposal = self.confidence.map(|it| Proposal { confidence: Some(it) });
        Some(RowExtras { description: self.description.as_deref(), proposal })
    }
}
