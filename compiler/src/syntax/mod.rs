//! One file's text as facts with byte spans. Parsing never fails: faults become `Problem`s.

pub(crate) mod abridged;
mod attributes;
mod base;
mod blocks;
mod canvas;
mod conflicts;
mod data;
mod dialect;
mod fences;
mod frontmatter;
mod generated;
mod html;
mod link;
mod marks;
mod near_links;
mod outliner;
mod path_values;
mod relationships;
mod spelling;
mod tasks;
mod templates;
mod visibility;
mod wiki;
mod yaml;
mod yaml_links;

#[cfg(test)]
mod tests;

use crate::provenance::ARCHIVED;
use compact_str::CompactString;

use crate::text::{Span, TextEdit};
use crate::{Content, paths};

pub(crate) use blocks::MARKDOWN_OPTIONS;
pub(crate) use data::{malformed, parse_json, parse_yaml};
pub use dialect::{Dialect, LabelPlace, Templates};
pub(crate) use fences::toml_frontmatter;
pub use frontmatter::Frontmatter;
pub use link::{Fragment, Link, LinkPlace, LinkSyntax};
pub use marks::is_tag_character;
pub(crate) use path_values::links_in_yaml;
pub use relationships::{RELATIONSHIPS_HEADING, Row, is_relationships};
pub(crate) use spelling::heading_source;
pub use spelling::{as_plain_text, fits_wiki_link, markdown_link};
pub use tasks::Task;
pub use visibility::DeclaredVisibility;
pub(crate) use wiki::VAULT_SCHEME;
pub(crate) use yaml::double_quoted;
pub(crate) use yaml::parse as parse_yaml_part;
pub use yaml::{Entry, Node, Quoting, Scalar, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document {
    pub frontmatter: Option<Frontmatter>,
    /// An outliner's `key:: value` lines at the top of the body.
    pub properties: Box<[Entry]>,
    /// In source order, frontmatter links first.
    pub links: Box<[Link]>,
    pub headings: Box<[Heading]>,
    /// The well-formed rows of the Relationships section.
    pub rows: Box<[Row]>,
    /// Tags, block ids and the other small things that most files have none of, in source order.
    pub marks: Box<[Mark]>,
    pub problems: Box<[Problem]>,
    pub visibility: DeclaredVisibility,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    /// Whether it stands in a quote, a list or a `%%` comment, where it starts no section.
    pub nested: bool,
    /// The whole heading without its line ending.
    pub span: Span,
    /// Its source between the `#` signs.
    pub text_span: Span,
    /// Its text without inline markup.
    pub text: CompactString,
}

/// A second-level heading and what follows it, up to the next heading of that level or the first.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    pub heading: &'a Heading,
    /// From the end of the heading, so with the line ending that follows it.
    pub body: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// A tag in the body. The span leaves out the `#`.
    Tag,
    /// A block id. The span leaves out the `^`.
    BlockId,
    /// The value of an HTML `id` or `name`, or of `{#id}` after a heading or a block.
    Anchor,
    /// The title of a tab or a defined term, of which a generator makes an id.
    Caption,
    /// A tag that a generator replaces by another note, with its headings and labels.
    Inclusion,
    /// An HTML or YAML comment whose text starts with `wikic`, with its delimiters.
    Directive,
    /// A use of a reference definition, and the offset at which that definition starts.
    Reference { definition: u32 },
    /// A list item under Relationships that is not a row.
    MalformedRow,
    /// The checkbox of a task, with its brackets.
    Task,
    /// A code block in the language `base`, with its fences.
    BaseBlock,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    pub message: String,
    pub help: &'static str,
    /// Edits that mend the problem without changing what the writer meant.
    pub fix: Vec<TextEdit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    InvalidFrontmatter,
    UnquotedLink,
    SplitLink,
    MergeConflict,
    UndefinedReference,
    InvalidDestination,
    DoubledFrontmatter,
    /// A canvas, base or settings file that cannot be parsed.
    MalformedFile,
}

impl ProblemKind {
    /// Whether it is no fault in a comment, or in text that is not read as Markdown.
    pub(crate) fn is_in_prose(self) -> bool {
        use ProblemKind::*;
        matches!(self, SplitLink | UndefinedReference | InvalidDestination)
    }
}

/// What the passes of `parse` have found so far.
#[derive(Default)]
struct Found {
    dialect: Dialect,
    links: Vec<Link>,
    headings: Vec<Heading>,
    marks: Vec<Mark>,
    problems: Vec<Problem>,
}

impl Found {
    fn new(dialect: Dialect) -> Found {
        Found { dialect, ..Found::default() }
    }
}

/// A note in the default dialect.
pub fn parse(text: &str) -> Document {
    parse_note(text, Dialect::default())
}

/// A note, a canvas or a base, as its path says.
pub fn parse_file(path: &str, text: &str, dialect: Dialect) -> Document {
    if paths::is_canvas(path) {
        return canvas::parse(text);
    }
    if paths::is_base(path) {
        return base::parse(text);
    }
    parse_note(text, dialect_of_file(path, dialect))
}

fn dialect_of_file(path: &str, mut dialect: Dialect) -> Dialect {
    if paths::is_mdx(path) {
        dialect.free_indentation = true;
        dialect.templates = Templates::Modules;
    }
    dialect
}

fn parse_note(text: &str, dialect: Dialect) -> Document {
    let mut found = Found::new(dialect);
    let frontmatter = frontmatter::parse(text, &mut found);
    let body = Span::new(frontmatter.as_ref().map_or(0, |it| it.span.end()), text.len());

    let layout = scan_body(text, body, &mut found);
    let rows = relationships::scan(text, &layout, &mut found);

    found.marks.sort_by_key(|mark| mark.span);
    Document {
        visibility: visibility::read(text, frontmatter.as_ref(), &layout),
        frontmatter,
        properties: match dialect.outliner {
            true => outliner::page_properties(text, body).into(),
            false => Box::default(),
        },
        links: exactly_sized(found.links),
        headings: exactly_sized(found.headings),
        rows: exactly_sized(rows),
        marks: exactly_sized(found.marks),
        problems: found.problems.into(),
    }
}

/// Shrinking in place would keep the larger block, a tenth of all the memory of a large workspace.
fn exactly_sized<T>(mut items: Vec<T>) -> Box<[T]> {
    let mut exact = Vec::with_capacity(items.len());
    exact.append(&mut items);
    exact.into()
}

/// The parts of a text that are not prose: frontmatter, code, math, HTML, comments and links.
/// Sorted, and disjoint.
pub fn non_prose_spans(text: &str, dialect: Dialect) -> Vec<Span> {
    let mut found = Found::new(dialect);
    let start = frontmatter::parse(text, &mut found).map_or(0, |it| it.span.end());
    let body = Span::new(start, text.len());
    let mut layout = scan_body(text, body, &mut found);
    layout.opaque.extend([Span::new(0, start)]);
    layout.opaque.into_vec()
}

/// A note as the Markdown parser has to be given it to find the blocks that `parse_file` found,
/// with every offset as it was; and the note's `%%` comments.
pub(crate) fn as_markdown(path: &str, text: &str, dialect: Dialect) -> (String, Vec<Span>) {
    let mut found = Found::new(dialect_of_file(path, dialect));
    let start = frontmatter::parse(text, &mut found).map_or(0, |it| it.span.end());
    let layout = scan_body(text, Span::new(start, text.len()), &mut found);
    (layout.masked.unwrap_or_else(|| text.into()), layout.comments)
}

fn scan_body(text: &str, body: Span, found: &mut Found) -> blocks::Layout {
    let dialect = found.dialect;
    let mut layout = blocks::scan_body(text, body, found);
    fences::exclude(text, body, &mut layout, found);
    conflicts::scan(text, &layout, &mut found.problems);
    attributes::scan(text, body, &mut layout, found);
    generated::scan(text, body, &layout, found);
    templates::scan(text, body, dialect.templates, &layout, found);
    wiki::scan_body(text, body, &layout, found);
    marks::scan(text, body, &mut layout, found);
    let sorted = found.links.len();
    near_links::scan(text, body, dialect, &layout, found);
    if dialect.outliner {
        outliner::scan_tags(text, body, &layout, found);
    }
    if found.links.len() > sorted {
        found.links.sort_by_key(|link| link.span);
    }
    layout
}

/// Whether this value of `type:` gives a note its type. If not, it is ordinary data.
pub fn is_type_name(value: &str) -> bool {
    let mut pairs = value.as_bytes().windows(2);
    !value.trim().is_empty() && !pairs.any(|pair| matches!(pair, b"[[" | b"]("))
}

/// For the patterns that are written in this crate.
pub(crate) fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}

impl Document {
    /// Like `parse`, also for a file that has no text.
    pub(crate) fn of(content: &Content) -> Document {
        match content.text() {
            Some(text) => parse(text),
            None => Document {
                visibility: DeclaredVisibility::without_text(content),
                ..Document::default()
            },
        }
    }

    /// The offset just after the frontmatter.
    pub fn body_start(&self) -> usize {
        self.frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.span.end())
    }

    /// The top-level frontmatter entries that could be read.
    pub fn entries(&self) -> &[Entry] {
        self.frontmatter.as_ref().map_or(&[], |frontmatter| &frontmatter.entries)
    }

    pub fn field(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// An outliner's `key:: value`.
    pub fn property(&self, key: &str) -> Option<&Node> {
        self.properties.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// False if a key that seems absent may only be unreadable, which is a finding already.
    pub(crate) fn has_all_keys(&self) -> bool {
        let is_broken =
            |it: &Problem| it.kind == ProblemKind::InvalidFrontmatter && it.fix.is_empty();
        match &self.frontmatter {
            Some(frontmatter) => !frontmatter.is_partial,
            None => !self.problems.iter().any(is_broken),
        }
    }

    /// Whether the file could not be parsed at all.
    pub fn is_malformed(&self) -> bool {
        self.problems.iter().any(|problem| problem.kind == ProblemKind::MalformedFile)
    }

    /// Where the definition starts that has a wiki-link's text as its label. To Markdown,
    /// `[[target]]` is the reference `[target]` in brackets.
    pub fn definition_of(&self, link: &Link) -> Option<usize> {
        let inner_start = link.span.start() + usize::from(link.is_embed) + 1;
        let at = self.marks.partition_point(|mark| mark.span.start() < inner_start);
        match *self.marks.get(at)? {
            Mark { kind: MarkKind::Reference { definition }, span }
                if link.is_wiki() && span.start() == inner_start =>
            {
                Some(definition as usize)
            }
            _ => None,
        }
    }

    /// The `type:` of the file. A list, a link or a null there is ordinary data.
    pub fn declared_type(&self) -> Option<&str> {
        self.field("type")?.text().map(str::trim).filter(|it| is_type_name(it))
    }

    /// `title:`, else the first H1.
    pub fn title(&self) -> Option<&str> {
        self.declared_title().or_else(|| Some(&self.h1()?.text))
    }

    /// `title::` or `title:`.
    pub fn declared_title(&self) -> Option<&str> {
        let title = self.property("title").or_else(|| self.field("title"))?.text()?.trim();
        if title.is_empty() { None } else { Some(title) }
    }

    /// The first H1, unless a section comes before it: then it heads a later part, not the note.
    pub fn h1(&self) -> Option<&Heading> {
        let mut top =
            self.headings.iter().filter(|it| it.level <= 2 && !it.nested && !it.text.is_empty());
        top.next().filter(|it| it.level == 1)
    }

    pub fn is_archived(&self) -> bool {
        self.provenance().own(ARCHIVED).is_some()
    }

    /// The further scopes that it is filed under: each a folder of its mem, or `<mem>:<folder>`.
    pub fn also_stamps(&self) -> &[Node] {
        self.provenance().own(crate::provenance::ALSO).map_or(&[], Node::items)
    }

    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        let items = self.field("aliases").map_or(&[][..], Node::items);
        let items = items.iter().chain(self.property("alias").map_or(&[][..], Node::items));
        items.filter_map(Node::text).map(str::trim).filter(|alias| !alias.is_empty())
    }

    /// Every tag of the frontmatter and the body, without `#`, with repeats. A tag's span holds
    /// exactly its name, unless YAML escapes it: then it is the span of the whole value.
    pub fn tags<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Span)> {
        let items = self.field("tags").map_or(&[][..], Node::items);
        let declared = items.iter().flat_map(move |node| {
            let value = node.text().unwrap_or_default();
            let start = text[node.span].find(value).map(|index| node.span.start() + index);
            let names = value.split(',').map(|name| name.trim().trim_start_matches('#'));
            names.filter(|name| !name.is_empty()).map(move |name| {
                (name, start.map_or(node.span, |start| Span::of(name, value).shifted(start)))
            })
        });
        declared.chain(self.marks_of(MarkKind::Tag).map(|span| (&text[span], span)))
    }

    pub fn marks_of(&self, kind: MarkKind) -> impl Iterator<Item = Span> {
        self.marks.iter().filter(move |mark| mark.kind == kind).map(|mark| mark.span)
    }

    pub fn sections<'a>(&'a self, text: &str) -> impl Iterator<Item = Section<'a>> + use<'a> {
        sections(&self.headings, text.len())
    }

    /// The index of the link at a cursor. On `[text][label]`, that of the label's definition.
    pub(crate) fn link_at(&self, offset: usize) -> Option<usize> {
        let by_reference = || {
            self.marks.iter().find_map(|mark| match mark.kind {
                MarkKind::Reference { definition } if mark.span.touches(offset) => {
                    self.links.iter().position(|link| link.span.start() == definition as usize)
                }
                _ => None,
            })
        };
        let inside = self.links.iter().rposition(|link| link.span.contains(offset));
        inside
            .or_else(|| self.links.iter().position(|link| link.span.touches(offset)))
            .or_else(by_reference)
    }
}

fn sections(headings: &[Heading], text_length: usize) -> impl Iterator<Item = Section<'_>> {
    let mut starts = headings.iter().filter(|it| it.level <= 2 && !it.nested).peekable();
    std::iter::from_fn(move || {
        let heading = starts.find(|heading| heading.level == 2)?;
        let end = starts.peek().map_or(text_length, |next| next.span.start());
        Some(Section { heading, body: Span::new(heading.span.end(), end) })
    })
}
