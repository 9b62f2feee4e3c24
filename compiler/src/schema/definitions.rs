//! A schema after loading: names are folded, defaults are filled in, and references hold.

use std::fmt;
use std::sync::Arc;

use compact_str::CompactString;
use jiff::SignedDuration;
use regex::Regex;

use super::{
    EdgeDescription, FieldType, ManualAuthoring, Origin, REFERENCES, RelationshipMode, ReviewMode,
    Role,
};
use crate::query::{Expression, Node};
use crate::rules::Rule;
use crate::text::{Span, one_line, relationship_name, snake_case};

/// One schema that a mem lists, together with all that it extends.
#[derive(Debug)]
pub struct Schema {
    /// `name@version`.
    pub reference: CompactString,
    pub name: CompactString,
    pub version: CompactString,
    pub description: String,
    pub when_to_use: String,
    /// Guidance for the whole schema, after that of the schemas that it extends.
    pub write_rules: Vec<String>,
    pub relationship_mode: RelationshipMode,
    /// 16 hex digits that change when this schema, or one that it extends, is edited.
    pub fingerprint: String,
    pub types: Vec<Arc<EntityType>>,
    /// Includes `REFERENCES`.
    pub relationships: Vec<Arc<Relationship>>,
    /// Those for every note, and those of its types.
    pub rules: Vec<Arc<HouseRule>>,
    pub location: Location,
}

impl Schema {
    pub fn origin(&self) -> Origin {
        self.location.file.origin
    }
}

#[derive(PartialEq, Eq)]
pub struct SchemaFile {
    /// From the workspace's root; for a built-in schema, its `name@version`.
    pub path: CompactString,
    pub origin: Origin,
    pub text: String,
}

impl fmt::Debug for SchemaFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)
    }
}

/// A place in a schema file. For a definition, it is the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<SchemaFile>,
    pub span: Span,
}

#[derive(Debug)]
pub struct EntityType {
    /// In `snake_case`.
    pub name: CompactString,
    pub description: String,
    pub when_to_use: String,
    pub write_rules: Vec<String>,
    /// Globs, from the mem's root, of the files that have this type without saying so.
    pub paths: Vec<String>,
    /// `match`: what else gives a note this type.
    pub matches: Option<Expression>,
    pub sections: Vec<Section>,
    pub fields: Vec<Field>,
    /// Undeclared H2 headings are welcome.
    pub open_sections: bool,
    /// Undeclared frontmatter keys are welcome.
    pub open_fields: bool,
    pub title_weight: f32,
    pub propagating_relationships: Vec<CompactString>,
    pub traits: Traits,
    pub location: Location,
}

impl EntityType {
    /// The folder at the start of the first glob in `paths`, from the mem's root.
    pub fn usual_folder(&self) -> Option<&str> {
        let glob = self.paths.first()?;
        Some(crate::paths::folder_of(glob.split(['*', '?', '[', '{', '\\']).next()?))
    }

    /// What its `match` asks of a note. With these, a new one is in the same views as the others.
    pub fn matching_properties(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut wanted =
            self.matches.as_ref().map(Expression::wanted_properties).unwrap_or_default();
        wanted.retain(|key, _| key != "type");
        wanted
    }

    /// The links in its `enum` and `required_when` lists.
    pub(crate) fn listed_links(&self) -> impl Iterator<Item = &str> {
        let mut open = Vec::from_iter(&self.fields);
        let fields =
            std::iter::from_fn(move || open.pop().inspect(|field| open.extend(&field.fields)));
        let listed = fields.flat_map(|it| {
            it.allowed.iter().chain(it.required_when.iter().flat_map(|it| &it.values))
        });
        listed.map(CompactString::as_str).filter(|it| super::is_link(it))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The section with this heading or key, also in another letter case or punctuation.
    /// Compare the result's `heading` to learn whether the spelling was exact.
    pub fn section(&self, heading_or_key: &str) -> Option<&Section> {
        if let Some(exact) = self.sections.iter().find(|it| it.heading == heading_or_key) {
            return Some(exact);
        }
        let key = snake_case(heading_or_key);
        let by_key = self.sections.iter().find(|it| it.key == key);
        by_key.or_else(|| self.sections.iter().find(|it| !key.is_empty() && it.heading_key == key))
    }

    /// The key under which an H2 of an entity of this type is read and written.
    pub fn section_key(&self, heading: &str) -> CompactString {
        self.section(heading).map_or_else(|| snake_case(heading), |section| section.key.clone())
    }
}

/// A rule that a schema states in the language of queries.
#[derive(Debug)]
pub struct HouseRule {
    /// Its name and severity. The summary is the message of its findings.
    pub rule: &'static Rule,
    /// `None` for a rule that holds for every note.
    pub of_type: Option<CompactString>,
    pub when: Option<Expression>,
    pub assert: Expression,
    pub help: Option<String>,
    pub description: String,
    /// Whether it reads the clock or the disk. Its verdict can then change with no edit.
    pub(crate) reads_outside: bool,
    pub location: Location,
}

impl HouseRule {
    /// What `explain` says of it, in Markdown.
    pub fn page(&self) -> String {
        let notes = self.of_type.as_ref().map_or("every note".into(), |it| format!("each `{it}`"));
        let stated = format!("`{}` states this rule for {notes}.", self.location.file.path);
        let about =
            [&stated, &self.description].into_iter().chain(&self.help).filter(|it| !it.is_empty());
        let about = Vec::from_iter(about.map(String::as_str)).join("\n\n");
        let when = self
            .when
            .as_ref()
            .map(|it| format!("when: {}\n", it.source().trim()))
            .unwrap_or_default();
        let (head, assert) = (self.rule.page(), self.assert.source().trim());
        format!("{head}\n{about}\n\n```text\n{when}assert: {assert}\n```\n")
    }

    /// `a == 1, when b`
    pub fn condition(&self) -> String {
        let when = self.when.as_ref().map(|it| format!(", when {}", it.source()));
        one_line(&format!("{}{}", self.assert.source().trim(), when.unwrap_or_default()))
    }

    /// Whether it asks what links to a note.
    pub fn reads_backlinks(&self) -> bool {
        self.nodes().any(|it| it.is_named(&["backlinks", "incoming"]))
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.when.iter().chain([&self.assert]).flat_map(|it| it.root().descendants())
    }
}

/// What agents may do with the entities of a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Traits {
    /// Near-duplicate names are refused, and an entity has one parent.
    pub named: bool,
    pub max_depth: usize,
    /// Needs a verified quote from a source.
    pub quoted: bool,
    pub recheck_after: SignedDuration,
    /// It says what has to be done, so every conversation begins with it.
    pub binding: bool,
    /// Stored text that no tool changes, and that is not trusted.
    pub raw: bool,
    pub one_per_scope: bool,
    pub max_age: Option<SignedDuration>,
    pub people_only: bool,
    /// `None` leaves the mode to the workspace's policy.
    pub review: Option<ReviewMode>,
    /// In Unicode scalar values.
    pub max_title: usize,
}

impl Traits {
    /// The traits of a type that declares none, and of an untyped note.
    pub const NONE: Traits = Traits {
        named: false,
        max_depth: 16,
        quoted: false,
        recheck_after: SignedDuration::from_hours(180 * 24),
        binding: false,
        raw: false,
        one_per_scope: false,
        max_age: None,
        people_only: false,
        review: None,
        max_title: 200,
    };
}

#[derive(Debug)]
pub struct Section {
    /// In `snake_case`.
    pub key: CompactString,
    pub heading: CompactString,
    pub(super) heading_key: CompactString,
    pub required: bool,
    pub search_weight: f32,
    pub description: String,
    pub write_rules: Vec<String>,
    pub location: Location,
}

impl Section {
    /// One line that says what belongs here, if the schema does.
    pub fn guidance(&self) -> Option<String> {
        guidance(&self.write_rules, &self.description)
    }
}

#[derive(Debug)]
pub struct Field {
    /// The frontmatter key, as written.
    pub name: CompactString,
    pub value_type: FieldType,
    pub is_list: bool,
    /// The `enum`. Empty allows any value.
    pub allowed: Vec<CompactString>,
    pub pattern: Option<Pattern>,
    /// Bounds the number of items of a list, the length of a string, and otherwise the value.
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    /// No two entities of this type in a mem share a value.
    pub unique: bool,
    /// Empty with no default. More than one item only for a list.
    pub default: Vec<CompactString>,
    pub required: bool,
    /// The field is required when all of these hold. Empty means never.
    pub required_when: Vec<Condition>,
    /// The relationship of the edges that a link field makes.
    pub relationship: Option<CompactString>,
    /// The keys of an `object`. Empty allows any.
    pub fields: Vec<Field>,
    pub filterable: bool,
    pub description: String,
    pub write_rules: Vec<String>,
    pub location: Location,
}

impl Field {
    /// One line that says what belongs here, if the schema does.
    pub fn guidance(&self) -> Option<String> {
        guidance(&self.write_rules, &self.description)
    }

    /// `date`, or `list of link`.
    pub fn type_name(&self) -> String {
        let prefix = if self.is_list { "list of " } else { "" };
        format!("{prefix}{}", self.value_type.as_str())
    }
}

/// A regular expression that must match a whole value.
#[derive(Debug)]
pub struct Pattern {
    pub text: String,
    pub(super) anchored: Regex,
}

#[derive(Debug)]
pub struct Bound {
    pub text: CompactString,
    /// A number, a count, or seconds since 1970.
    pub(super) value: f64,
}

/// Holds when the field, or else its default, has one of the values.
#[derive(Debug)]
pub struct Condition {
    pub field: CompactString,
    pub values: Vec<CompactString>,
}

#[derive(Debug)]
pub struct Relationship {
    /// In `UPPER_SNAKE_CASE`.
    pub name: CompactString,
    pub description: String,
    pub when_to_use: String,
    pub group: Option<CompactString>,
    /// Type names. Empty allows any source.
    pub from: Vec<CompactString>,
    /// Type names. Empty allows any target.
    pub to: Vec<CompactString>,
    /// Bounds the number of distinct targets of one source.
    pub min: usize,
    pub max: Option<usize>,
    pub acyclic: bool,
    pub default_weight: f64,
    pub manual_authoring: ManualAuthoring,
    pub computed: Option<Computed>,
    pub per_edge_description: EdgeDescription,
    pub role: Option<Role>,
    pub location: Location,
}

impl Relationship {
    /// `None` is an untyped note.
    pub fn allows_source(&self, type_name: Option<&str>) -> bool {
        allows(&self.from, type_name)
    }

    /// `None` is an untyped note.
    pub fn allows_target(&self, type_name: Option<&str>) -> bool {
        allows(&self.to, type_name)
    }

    /// Whether a person or a tool may write it as a Relationships row.
    pub fn is_authorable(&self) -> bool {
        self.manual_authoring == ManualAuthoring::Allow && self.computed.is_none()
    }

    pub(crate) fn is_references(&self) -> bool {
        self.name == REFERENCES
    }

    /// One line that says when to use it, if the schema does.
    pub fn guidance(&self) -> Option<String> {
        guidance(std::slice::from_ref(&self.when_to_use), &self.description)
    }

    pub(super) fn undeclared(name: &str, location: Location) -> Relationship {
        Relationship {
            name: relationship_name(name),
            description: String::new(),
            when_to_use: String::new(),
            group: None,
            from: Vec::new(),
            to: Vec::new(),
            min: 0,
            max: None,
            acyclic: false,
            default_weight: 1.0,
            manual_authoring: ManualAuthoring::Allow,
            computed: None,
            per_edge_description: EdgeDescription::Optional,
            role: None,
            location,
        }
    }
}

/// Where the edges of a relationship come from, when nobody writes them as rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Computed {
    /// From the link fields that name the relationship.
    LinkFields,
    /// Between entities whose text is nearly the same.
    SimilarText,
    /// Between entities of the `from` and `to` types that agree, once folded, in all of these
    /// frontmatter keys. The key `title` stands for the entity's title.
    EqualValues(Vec<CompactString>),
}

fn allows(types: &[CompactString], type_name: Option<&str>) -> bool {
    types.is_empty() || type_name.is_some_and(|name| types.iter().any(|it| it == name))
}

fn guidance(rules: &[String], description: &str) -> Option<String> {
    let rules = rules.join(" ");
    let text = if rules.is_empty() { description } else { &rules };
    Some(one_line(text)).filter(|line| !line.is_empty())
}
