use std::collections::BTreeMap;

use serde::Serialize;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Location, WorkspaceEdit};
use wikic_compiler::graph::REFERENCES;
use wikic_compiler::ide::{self, FileSpan};
use wikic_compiler::text::{line_end, line_start};

use super::params::UriParams;
use crate::session::{Session, View};

/// The limit for each relationship, and for mentions.
const MAX_LISTED: usize = 200;
/// In bytes. A side bar is narrow, so the link must come early in its excerpt.
const EXCERPT_BEFORE: usize = 24;
const EXCERPT_AFTER: usize = 120;

#[derive(Serialize)]
pub(crate) struct Backlinks {
    title: String,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    relationship: String,
    total: usize,
    links: Vec<Occurrence>,
}

#[derive(Serialize)]
struct Occurrence {
    title: String,
    location: Location,
    excerpt: String,
}

#[derive(Serialize)]
pub(crate) struct Mention {
    #[serde(flatten)]
    occurrence: Occurrence,
    edit: WorkspaceEdit,
}

/// Typed relationships by name, then plain references.
pub(crate) fn backlinks(session: &Session, params: UriParams) -> Result<Option<Backlinks>> {
    let Some(note) = session.note(&params.uri) else { return Ok(None) };
    let snapshot = &note.view.snapshot;
    let mut by_relationship = BTreeMap::<_, Vec<FileSpan>>::new();
    for incoming in ide::links_to(snapshot, note.file) {
        if let Some(edge) = snapshot.edge_of_link(incoming.from.file, incoming.link) {
            let key = (edge.rel_type == REFERENCES, edge.rel_type);
            by_relationship.entry(key).or_default().push(incoming.from);
        }
    }
    let groups = by_relationship.into_iter().map(|((_, relationship), places)| {
        let links = places.iter().take(MAX_LISTED).filter_map(|it| occurrence(&note.view, *it));
        Group { relationship: relationship.into(), total: places.len(), links: links.collect() }
    });
    Ok(Some(Backlinks { title: snapshot.title(note.file).into(), groups: groups.collect() }))
}

pub(crate) fn mentions(session: &Session, params: UriParams) -> Result<Vec<Mention>> {
    let Some(note) = session.note(&params.uri) else { return Ok(Vec::new()) };
    let view = &note.view;
    let found = ide::unlinked_mentions(&view.snapshot, note.file, MAX_LISTED)
        .into_iter()
        .filter_map(|place| {
            let edit =
                view.workspace_edit(&ide::link_mention(&view.snapshot, place, note.file)?)?;
            Some(Mention { occurrence: occurrence(view, place)?, edit })
        });
    Ok(found.collect())
}

fn occurrence(view: &View, place: FileSpan) -> Option<Occurrence> {
    let (text, start) = (view.snapshot.text(place.file), place.span.start());
    let before = &text[line_start(text, start)..start];
    let lead = match before.floor_char_boundary(before.len().saturating_sub(EXCERPT_BEFORE)) {
        0 => before.trim_start().to_owned(),
        cut => {
            format!("…{}", before[cut..].split_once(' ').map_or(&before[cut..], |(_, words)| words))
        }
    };
    let rest = &text[start..line_end(text, start)];
    Some(Occurrence {
        title: view.snapshot.title(place.file).into(),
        location: view.locations(&[place]).pop()?,
        excerpt: lead + &rest[..rest.floor_char_boundary(EXCERPT_AFTER)],
    })
}
