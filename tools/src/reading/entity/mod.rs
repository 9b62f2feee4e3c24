//! `entity`: reading one entity.

mod answer;
mod chunks;
mod parts;
mod raw;

use answer::Stamps;
pub use answer::{Body, Edge, Reading};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::text::excerpt;
use wikic_engine::approval::{self};
use wikic_engine::history;
use wikic_engine::memory::{self};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{self, View};
use wikic_search::token_count;

use crate::breadcrumbs::Breadcrumbs;
use crate::budget::{self, Chunk};
use crate::reading::metadata::has_foreign_fields;
use crate::supersession::SupersessionKeys;
use crate::tool::{Answer, ReadTool, Tool};

pub struct Entity;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// An id, `today`, or link text such as `note#Heading`.
    id: String,
    /// Give only the file's own `text`, to copy into `edits`.
    #[serde(default)]
    raw: bool,
    /// Like `raw`, for `[first, last]`, from 1.
    #[serde(default)]
    #[schemars(length(max = 2))]
    lines: Vec<usize>,
    /// Only these sections, by key or heading. `content` is the text outside them.
    #[serde(default)]
    sections: Vec<String>,
    /// What to add: the links here with line and sentence, its authors, or its changes.
    #[serde(default)]
    include: Vec<Extra>,
    /// The most tokens to return. A longer entity comes in chunks.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
    /// Which chunk, from 1. `_partial` names the sections of which it holds only a part.
    #[serde(default = "budget::of::<1>")]
    #[schemars(range(min = 1))]
    chunk: usize,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Extra {
    Backlinks,
    Provenance,
    History,
}

impl Tool for Entity {
    const NAME: &str = "entity";
    const DESCRIPTION: &str = "Reads one entity as it is on disk now: its fields, sections and \
        relationships, and the `_hash` that a write to it needs as `expected_hash`.";
    type Arguments = Arguments;
    type Answer = Read;
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Read {
    Parts(Box<Reading>),
    Raw(raw::RawText),
}

impl Answer for Read {
    fn text(&self) -> String {
        match self {
            Read::Parts(reading) => reading.text(),
            Read::Raw(raw) => raw.text(),
        }
    }
}

impl ReadTool for Entity {
    fn rereads(arguments: &Arguments) -> Option<&str> {
        Some(&arguments.id)
    }

    fn run(view: &View<'_>, mut arguments: Arguments) -> Result<Read, Refusal> {
        let (node, fragment) = parts::find(view, &arguments.id)?;
        arguments.sections.extend(fragment.map(String::from));
        let Some(entity) = node.entity().filter(|_| arguments.raw || !arguments.lines.is_empty())
        else {
            return Ok(Read::Parts(Box::new(in_parts(view, node, arguments)?)));
        };
        let part = match (&arguments.sections[..], &arguments.lines[..]) {
            ([], lines) => raw::span_of_lines(entity.readable_text()?, lines)?,
            ([name], []) => parts::span_of(&entity, name)?,
            _ => {
                return Err(invalid_arguments([Fault::new("raw", "takes `lines` or one section")]));
            }
        };
        raw::read(entity, part, arguments.chunk, arguments.token_budget).map(Read::Raw)
    }
}

fn in_parts(
    view: &View<'_>,
    node: view::Node<'_>,
    arguments: Arguments,
) -> Result<Reading, Refusal> {
    let entity = node.entity();
    let includes = |extra| arguments.include.contains(&extra);
    let mut body = match &entity {
        Some(entity) => Body::of(entity, &arguments.sections)?,
        None => Body::default(),
    };
    body.relationships = memory::all_edges_from(view, &node).iter().map(Edge::outgoing).collect();
    // All that there is to know about a stub is who links to it.
    if includes(Extra::Backlinks) || entity.is_none() {
        body.backlinks = Some(view.edges_to(&node).iter().map(Edge::incoming).collect());
    }
    if includes(Extra::History) {
        body.history = Some(entity.map(|it| history::of_path(view, it.path())).unwrap_or_default());
    }
    let provenance = entity.filter(|_| includes(Extra::Provenance)).map(|it| Stamps::of(&it));
    let mut untrusted = Vec::new();
    if node.has_foreign_name() {
        untrusted.push("title");
    }
    if has_foreign_fields(&node) {
        untrusted.push("metadata");
    }
    if entity.is_some_and(|entity| entity.has_foreign_text()) {
        untrusted.extend(["content", "sections", "relationships"]);
        untrusted.extend(provenance.as_ref().map(|_| "provenance"));
    }
    let breadcrumbs = entity.and_then(|entity| Breadcrumbs::of(view, entity));
    untrusted.extend(breadcrumbs.as_ref().map(|_| "path"));
    let is_memory = |it: &view::Entity<'_>| {
        it.mem().keeps_memories()
            && it.entity_type().is_some_and(|it| !it.traits.named && !it.traits.raw)
    };
    let reading = Reading {
        id: node.id(),
        mem: node.mem().name.into(),
        type_name: entity.and_then(|entity| entity.type_name()).map(|name| excerpt(name).into()),
        title: node.short_title(),
        file_path: entity.map(|entity| entity.path().into()),
        origin: node.origin(),
        stub: entity.is_none(),
        hash: entity.and_then(|entity| entity.hash()),
        mem_schema: node.mem().schema_reference(),
        tokens: entity.map_or(0, |entity| token_count(entity.text())),
        chunk: Chunk::new(1, 1)?,
        omitted: None,
        body,
        review: entity.map(|entity| approval::review(view, &entity)),
        supersession: SupersessionKeys::of(view, entity),
        confidence: entity.filter(is_memory).map(|entity| memory::confidence(view, &entity)),
        provenance,
        breadcrumbs,
        untrusted,
    };
    chunks::chunk(reading, arguments.chunk, arguments.token_budget)
}
