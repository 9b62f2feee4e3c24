//! One entity or stub, as a caller may see it.

use std::borrow::Cow;

use indexmap::IndexMap;
use wikic_compiler::config::{self, Language, Origin, private_owner};
use wikic_compiler::edit::{content_pieces, keyed_sections, without_blank_lines};
use wikic_compiler::flavor::NoteStyle;
use wikic_compiler::rename::Rename;
use wikic_compiler::schema::{EntityType, SchemaSet, Traits};
use wikic_compiler::syntax::{Dialect, Document, is_relationships};
use wikic_compiler::text::{Span, excerpt, line_end};
use wikic_compiler::{Content, EntityId, FileData, FileId, IdForm, Scope, graph, new_notes, paths};
use wikic_search::Key;
use wikic_workspace::ContentHash;

use crate::refusal::{Code, Refusal};

/// An entity that the caller may read. Only a [`View`](super::View) makes one.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub(crate) file: FileId,
    pub(crate) path: &'a str,
    pub(super) id_form: IdForm,
    pub(crate) mem: Mem<'a>,
    pub(crate) title: &'a str,
    pub(crate) data: &'a FileData,
    pub(super) declared_type: Option<&'a str>,
    pub(crate) entity_type: Option<&'a EntityType>,
}

#[derive(Clone)]
pub enum Node<'a> {
    Entity(Entity<'a>),
    Stub(Mem<'a>, graph::Stub),
}

/// The body of an entity, with `\n` for every line ending.
pub struct Parts<'a> {
    /// What stands in no section, without the title.
    pub content: Cow<'a, str>,
    /// By key, in the order of the file. A repeated heading gets `_2`, `_3` and so on.
    pub sections: IndexMap<String, Part<'a>>,
}

pub struct Part<'a> {
    pub heading: &'a str,
    pub text: Cow<'a, str>,
}

impl<'a> Entity<'a> {
    pub fn id(&self) -> EntityId {
        self.id_form.spell(self.mem.config, self.path)
    }

    pub fn key(&self) -> Key {
        self.file.index() as Key
    }

    /// From the workspace's root.
    pub fn path(&self) -> &'a str {
        self.path
    }

    /// From the mem's root.
    pub(crate) fn folder(&self) -> &'a str {
        paths::folder_of(self.mem.config.relative(self.path))
    }

    pub fn mem(&self) -> Mem<'a> {
        self.mem
    }

    pub fn title(&self) -> &'a str {
        self.title
    }

    /// `None` if the file could not be read.
    pub fn hash(&self) -> Option<ContentHash> {
        ContentHash::of(self.content())
    }

    /// Refuses to pass off a file that could not be read as an empty one.
    pub fn readable_text(&self) -> Result<&'a str, Refusal> {
        let cause: &str = match self.content() {
            Content::Undecodable(error) => &error.message,
            Content::Unreadable(cause) => cause,
            _ => return Ok(self.text()),
        };
        let message = format!("cannot read `{}`: {cause}", excerpt(self.path));
        Err(Refusal::new(Code::UnreadableFile, message).with_detail("file_path", self.path))
    }

    /// Empty if the file could not be read.
    pub fn text(&self) -> &'a str {
        self.content().text().map_or("", |text| text)
    }

    pub(crate) fn content(&self) -> &'a Content {
        self.data.content()
    }

    pub fn is_archived(&self) -> bool {
        self.data.summary().is_archived
    }

    pub fn renamed(&self, title: &str, path: &str) -> Rename {
        Rename::Entity { file: self.file, title: title.into(), path: path.into() }
    }

    pub fn field_text(&self, key: &str) -> Option<&'a str> {
        self.head().field(key)?.text()
    }

    pub fn is_private(&self) -> bool {
        private_owner(self.path).is_some()
    }

    pub fn scope(&self) -> Scope {
        Scope::new(self.mem.name, self.folder())
    }

    pub fn is_persons_work(&self) -> bool {
        self.head().provenance().is_persons_work()
    }

    pub fn document(&self) -> &'a Document {
        self.data.document()
    }

    /// For the frontmatter alone, which this gives without reading the file.
    pub fn head(&self) -> &'a Document {
        self.data.head().1
    }

    /// For one pass over many entities, after which their texts should not stay in memory.
    pub(crate) fn without_keeping<T>(&self, work: impl FnOnce(&Entity<'_>) -> T) -> T {
        self.data.without_keeping(|data| work(&Entity { data, ..*self }))
    }

    /// Its type, if a schema declares that.
    pub fn entity_type(&self) -> Option<&'a EntityType> {
        self.entity_type
    }

    /// As the schema spells it, or else as the file does.
    pub fn type_name(&self) -> Option<&'a str> {
        self.entity_type().map(|declared| declared.name.as_str()).or(self.declared_type)
    }

    pub fn traits(&self) -> &'a Traits {
        self.entity_type().map_or(&Traits::NONE, |declared| &declared.traits)
    }

    pub fn origin(&self) -> Origin {
        if self.traits().raw { Origin::ThirdParty } else { self.mem.config.origin }
    }

    /// Whether all of its text came from outside.
    pub fn has_foreign_text(&self) -> bool {
        self.origin() == Origin::ThirdParty
    }

    pub fn parts(&self) -> Parts<'a> {
        let text = self.text();
        let mut sections = IndexMap::new();
        for (key, section) in keyed_sections(self.document(), text, self.entity_type) {
            let heading = section.heading.text.as_str();
            if !is_relationships(heading) {
                sections.insert(key, Part { heading, text: joined(text, [section.body]) });
                continue;
            }
            let prose = joined(text, self.around_rows(section.body));
            sections.extend((!prose.is_empty()).then_some((key, Part { heading, text: prose })));
        }
        Parts { content: joined(text, content_pieces(self.document(), text)), sections }
    }

    /// The heading and text that say best what it is: its weightiest section, or else its start.
    pub fn summary(&self) -> (Option<&'a str>, Cow<'a, str>) {
        let Parts { content, sections } = self.parts();
        let weight = |key: &str| Some(self.entity_type()?.section(key)?.search_weight);
        let written = sections.into_iter().filter(|(_, part)| !part.text.is_empty());
        let weighted = written.map(|(key, part)| (weight(&key), part));
        match weighted.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
            Some((weight, part)) if weight.is_some() || content.is_empty() => {
                (Some(part.heading), part.text)
            }
            _ => (None, content),
        }
    }

    /// A section without its Relationships rows, which are shown as edges and not as text.
    fn around_rows(&self, body: Span) -> Vec<Span> {
        let rows = &self.document().rows;
        let rows = &rows[rows.partition_point(|row| row.span.start() < body.start())..];
        let (mut pieces, mut start) = (Vec::new(), body.start());
        for row in rows.iter().take_while(|row| row.span.start() < body.end()) {
            pieces.push(Span::new(start.min(row.span.start()), row.span.start()));
            start = start.max(line_end(self.text(), row.span.end()).min(body.end()));
        }
        pieces.push(Span::new(start, body.end()));
        pieces
    }
}

impl<'a> Node<'a> {
    pub fn entity(&self) -> Option<Entity<'a>> {
        match self {
            Node::Entity(entity) => Some(*entity),
            Node::Stub(..) => None,
        }
    }

    pub fn key(&self) -> Option<Key> {
        self.entity().map(|entity| entity.key())
    }

    pub fn id(&self) -> EntityId {
        match self {
            Node::Entity(entity) => entity.id(),
            Node::Stub(mem, stub) => EntityId::new(mem.name, &stub.name),
        }
    }

    pub fn mem(&self) -> Mem<'a> {
        match self {
            Node::Entity(Entity { mem, .. }) | Node::Stub(mem, _) => *mem,
        }
    }

    /// The title, cut short if a whole paragraph was made a heading.
    pub fn short_title(&self) -> String {
        const LONGEST: usize = 300;
        let title = match self {
            Node::Entity(entity) => entity.title,
            Node::Stub(_, stub) => paths::file_name(&stub.name),
        };
        match title.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…", &title[..end]),
            None => title.into(),
        }
    }

    pub fn origin(&self) -> Origin {
        self.entity().map_or(self.mem().config.origin, |entity| entity.origin())
    }

    /// Whether its title and aliases came from outside, as the names of customers and people do.
    pub fn has_foreign_name(&self) -> bool {
        self.origin() == Origin::ThirdParty || self.entity().is_some_and(|it| it.traits().named)
    }

    pub(crate) fn to_graph(&self) -> graph::Node {
        match self {
            Node::Entity(entity) => graph::Node::Entity(entity.file),
            Node::Stub(_, stub) => graph::Node::Stub(stub.clone()),
        }
    }
}

/// Some spans of a text as paragraphs, with `\n` for every line ending.
fn joined(text: &str, spans: impl IntoIterator<Item = Span>) -> Cow<'_, str> {
    let pieces = spans.into_iter().map(|span| without_blank_lines(&text[span]));
    match &Vec::from_iter(pieces.filter(|piece| !piece.is_empty()))[..] {
        [only] if !only.contains('\r') => (*only).into(),
        pieces => pieces.join("\n\n").replace("\r\n", "\n").replace('\r', "\n").into(),
    }
}

#[derive(Clone, Copy)]
pub struct Mem<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
    pub schemas: &'a SchemaSet,
    pub(crate) config: &'a config::Mem,
}

impl<'a> Mem<'a> {
    pub fn language(&self) -> Language {
        self.config.language
    }

    /// How a note with these traits is written in a folder, given as a workspace path.
    pub fn style_in(&self, folder: &str, traits: &Traits) -> &'a NoteStyle {
        new_notes::style_in(self.config, folder, traits)
    }

    pub fn dialect_at(&self, path: &str) -> Dialect {
        self.config.site_of(path).dialect
    }

    /// `default@1.0.0`, or several with commas between them.
    pub fn schema_reference(&self) -> Option<String> {
        let references =
            Vec::from_iter(self.schemas.schemas().iter().map(|it| it.reference.as_str()));
        Some(references.join(", ")).filter(|joined| !joined.is_empty())
    }

    /// The id that an entity at this workspace path has or would have.
    pub fn entity_id(&self, path: &str) -> EntityId {
        self.config.entity_id(path)
    }

    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        self.config.relative(path)
    }
}
