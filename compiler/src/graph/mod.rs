//! Links as typed edges between entities and stubs.

mod communities;
mod cycles;
mod link_index;
mod structure;
mod targets;
mod typed;
mod whole;

#[cfg(test)]
mod tests;

use crate::EntityId;
use std::hash::{Hash, Hasher};

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use crate::config::{MemId, may_refer_to};
use crate::resolve::Resolution;
use crate::syntax::{Link, LinkPlace};
use crate::text::fold;
use crate::{FileId, Snapshot, paths};

pub use crate::schema::REFERENCES;
pub use communities::{Communities, WeightedEdge, find_communities};
pub(crate) use link_index::{LinkChanges, LinkIndex};
pub(crate) use structure::Structure;
pub use targets::{Target, Targets};
pub(crate) use typed::typed_link;
pub use typed::{TypedLink, typed_links};
pub use whole::{Graph, GraphEdge};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Entity(FileId),
    Stub(Stub),
}

/// A link target with no file. Spellings that fold alike are one stub.
#[derive(Clone, Debug, Eq)]
pub struct Stub {
    pub mem: MemId,
    /// The path in the mem, without `.md`, at which a note would adopt the links.
    pub name: CompactString,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: FileId,
    pub to: Node,
    pub rel_type: CompactString,
    pub source: EdgeSource,
    /// The index in `Document::links` of the link that makes the edge.
    pub link: usize,
}

/// Where an edge is written. If one is written twice, the earliest kind here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeSource {
    /// A row of the Relationships section.
    Explicit,
    Frontmatter,
    Body,
    /// Written nowhere: the engine finds it by comparing entities.
    Computed,
}

impl EdgeSource {
    pub fn name(self) -> &'static str {
        match self {
            EdgeSource::Explicit => "explicit",
            EdgeSource::Frontmatter => "frontmatter",
            EdgeSource::Body => "body",
            EdgeSource::Computed => "computed",
        }
    }
}

impl PartialEq for Stub {
    fn eq(&self, other: &Stub) -> bool {
        self.mem == other.mem && fold(&self.name) == fold(&other.name)
    }
}

impl Hash for Stub {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.mem, fold(&self.name)).hash(state);
    }
}

impl Snapshot<'_> {
    /// The edges that start at an entity, each once, in source order.
    pub fn edges(&self, file: FileId) -> Vec<Edge> {
        self.edges_with(file, self.resolutions(file))
    }

    /// Like `edges`, as if the file's links had these resolutions.
    pub fn edges_with(&self, file: FileId, resolutions: &[Resolution]) -> Vec<Edge> {
        let links = resolutions.iter().enumerate();
        let mut edges: Vec<Edge> =
            links.filter_map(|(index, it)| self.edge_to(file, index, *it)).collect();
        edges.sort_by_key(|edge| edge.source);
        let mut seen = FxHashSet::with_capacity_and_hasher(edges.len(), Default::default());
        edges.retain(|edge| seen.insert((edge.to.clone(), edge.rel_type.clone())));
        edges.sort_by_key(|edge| edge.link);
        edges
    }

    /// The edge that one link makes. Links to attachments, and references within a note, make none.
    pub fn edge_of_link(&self, file: FileId, index: usize) -> Option<Edge> {
        self.edge_to(file, index, *self.resolutions(file).get(index)?)
    }

    fn edge_to(&self, file: FileId, index: usize, resolution: Resolution) -> Option<Edge> {
        let document = self.document(file);
        let link = document.links.get(index)?;
        let source = match link.place {
            _ if !self.is_entity(file) => return None,
            LinkPlace::Comment | LinkPlace::Canvas => return None,
            LinkPlace::Body | LinkPlace::Table | LinkPlace::Formula { .. } => EdgeSource::Body,
            LinkPlace::Frontmatter(_) => EdgeSource::Frontmatter,
            LinkPlace::Row => EdgeSource::Explicit,
        };
        let entity_type = (source == EdgeSource::Frontmatter).then(|| self.type_definition(file));
        let typed = typed_link(document, entity_type.flatten(), index);
        let rel_type = typed.map_or(REFERENCES, |typed| typed.relationship);
        let to = match resolution {
            Resolution::File(found) if found.file == file && rel_type == REFERENCES => return None,
            Resolution::File(found) => {
                Node::Entity(Some(found.file).filter(|it| self.is_entity(*it))?)
            }
            Resolution::OnDisk => return None,
            Resolution::Unresolved => Node::Stub(self.stub_of_link(file, link)?),
        };
        Some(Edge { from: file, to, rel_type: rel_type.into(), source, link: index })
    }

    /// The edges that end at a node, sorted by the path of the entity that they start at.
    pub fn backlinks(&self, node: &Node) -> Vec<Edge> {
        let referrers = match node {
            Node::Entity(file) => self.possible_referrers(*file),
            Node::Stub(stub) => self.files_mentioning([stub.name.as_str()]),
        };
        let edges_here = |snapshot: &Snapshot, file| {
            let mut edges = snapshot.edges(file);
            edges.retain(|edge| edge.to == *node);
            edges
        };
        self.map_files(&referrers, edges_here).into_iter().flatten().collect()
    }

    /// The entity or stub that an id or any link text means.
    pub fn find_node(&self, text: &str) -> Option<Node> {
        if let Some(file) = self.find_entity(text) {
            return Some(Node::Entity(file));
        }
        let named = self.config().split_mem_prefix(text.trim());
        let everywhere = self.config().mems().iter().map(|mem| (mem, text.trim()));
        named.into_iter().chain(everywhere).find_map(|(mem, name)| {
            let stub = Node::Stub(Stub { mem: mem.id, name: name.into() });
            self.backlinks(&stub).into_iter().next().map(|edge| edge.to)
        })
    }

    pub fn node_id(&self, node: &Node) -> EntityId {
        match node {
            Node::Entity(file) => self.id(*file),
            Node::Stub(stub) => EntityId::new(&self.config().mem(stub.mem).name, &stub.name),
        }
    }

    pub fn node_title<'n>(&'n self, node: &'n Node) -> &'n str {
        match node {
            Node::Entity(file) => self.title(*file),
            Node::Stub(stub) => paths::file_name(&stub.name),
        }
    }

    /// The note that an unresolved link asks for. `None` for an attachment or a path outside the mems.
    pub fn stub_of_link(&self, file: FileId, link: &Link) -> Option<Stub> {
        let site = self.site(file);
        let is_page = site.dialect.pages_without_files && link.is_wiki();
        let names_note = link.is_wiki() || link.syntax.is_url();
        if !names_note || names_attachment(link) || (site.excuses(link) && !is_page) {
            return None;
        }
        let is_relative = matches!(link.target.split('/').next(), Some("." | ".."))
            || !(link.is_wiki() || link.target.starts_with('/'));
        let path = match self.config().split_mem_prefix(&link.target) {
            _ if is_relative => paths::join(paths::folder_of(self.path(file)), &link.target),
            Some((mem, rest)) => paths::join(&mem.path, rest),
            None => paths::join(&self.mem(file).path, &link.target),
        };
        let is_in_reach = !paths::leaves_workspace(&path) && may_refer_to(self.path(file), &path);
        let mem = self.config().mem_of(&path).filter(|_| is_in_reach)?;
        let name = paths::without_note_extension(mem.relative(&path));
        (!name.is_empty()).then(|| Stub { mem: mem.id, name: name.into() })
    }
}

/// Whether a link asks for a file that is not a note. `[[Node.js]]` and `[[kiln.v2]]` are notes.
pub(crate) fn names_attachment(link: &Link) -> bool {
    match link.is_wiki() {
        true => is_media(&link.target) || has_extension(&link.target, "base canvas html json txt"),
        false => paths::file_name(&link.target).contains('.') && !paths::is_note(&link.target),
    }
}

/// Whether a file is of a kind that is there only to be linked to.
pub(crate) fn is_media(path: &str) -> bool {
    const EXTENSIONS: &str = "3gp avif bmp csv docx epub flac gif heic jpeg jpg m4a mkv mov mp3 mp4 ogg ogv pdf png pptx svg tif tiff wav webm webp xlsx zip";
    has_extension(path, EXTENSIONS)
}

fn has_extension(path: &str, known: &str) -> bool {
    let Some((_, extension)) = paths::file_name(path).rsplit_once('.') else { return false };
    known.split(' ').any(|it| it.eq_ignore_ascii_case(extension))
}
