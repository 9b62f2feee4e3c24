//! A schema file as it is written. The doc comments here are what editors show as hover text.

use schemars::JsonSchema;
use serde::Deserialize;

use super::yaml::{Entries, Keys, Located, Scalar, Source, Values};
use crate::schema::words::{Computation, Level};
use crate::schema::{
    EdgeDescription, FieldType, ManualAuthoring, RelationshipMode, ReviewMode, Role,
};

/// The JSON Schema of schema files, for editors.
pub fn schema_file_json_schema() -> serde_json::Value {
    crate::schema::json_schema_of::<WrittenSchema>()
}

/// The types of a set of Markdown entities, and the relationships between them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "wikic schema", deny_unknown_fields, extend("required" = ["name"]))]
pub struct WrittenSchema {
    /// The version of the schema language. This is 1.
    pub format: Option<Scalar<usize>>,
    /// The name under which agents see this schema.
    pub name: Option<Located<String>>,
    /// This schema's own version, such as 1.0.0.
    pub version: Option<Located<String>>,
    /// What the schema is for.
    pub description: Option<String>,
    /// When to choose this schema over another.
    pub when_to_use: Option<String>,
    /// Guidance that holds for every type.
    pub write_rules: Values,
    /// Schemas to build on: built-in ones (`dev@1.0.0`), or paths from this file's folder.
    pub extends: Values,
    /// Whether edges may use undeclared relationships. Inherited, and otherwise `strict`.
    pub relationship_mode: Option<Scalar<RelationshipMode>>,
    /// The types of entity, by name.
    pub types: Entries<Keys<WrittenType>>,
    /// The kinds of edge, by name.
    pub relationships: Entries<Keys<WrittenRelationship>>,
    /// House rules for every note, by name.
    pub rules: Entries<Keys<WrittenRule>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Type", deny_unknown_fields)]
pub struct WrittenType {
    /// What an entity of this type is.
    pub description: Option<String>,
    /// When to choose this type over another.
    pub when_to_use: Option<String>,
    /// Globs, from the mem's root, of files that have this type without saying so.
    pub paths: Values,
    /// An expression that gives a note with no `type:` this type, such as `file.hasTag("adr")`.
    #[serde(rename = "match")]
    pub matches: Source,
    /// How to write one well.
    pub write_rules: Values,
    /// The H2 sections, by key, in the order in which they are written.
    pub sections: Entries<Keys<WrittenSection>>,
    /// The frontmatter fields, by key.
    pub fields: Entries<Keys<WrittenField>>,
    /// Allow undeclared H2 headings. True for a type that declares no sections.
    pub open_sections: Option<Scalar<bool>>,
    /// Allow undeclared frontmatter keys. True for a type with `match` or `rules` and no fields.
    pub open_fields: Option<Scalar<bool>>,
    /// The weight of the title in search. The default is 100.
    pub title_weight: Option<Scalar<f64>>,
    /// Followed backwards from an outdated entity, these lead to what may need another look.
    pub propagating_relationships: Values,
    /// What agents may do with entities of this type.
    pub traits: Keys<WrittenTraits>,
    /// House rules for the entities of this type, by name.
    pub rules: Entries<Keys<WrittenRule>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Rule", deny_unknown_fields, extend("required" = ["assert"]))]
pub struct WrittenRule {
    /// An expression. The rule applies only to the notes for which it holds.
    pub when: Source,
    /// The expression that must hold.
    pub assert: Source,
    /// What a finding says.
    pub message: Option<String>,
    /// What to do about a finding.
    pub help: Option<String>,
    /// Why the rule exists, for `wikic explain`.
    pub description: Option<String>,
    /// The default is `error`. `wikic.toml` can change it, as for any rule.
    pub severity: Option<Scalar<Level>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Traits", deny_unknown_fields)]
pub struct WrittenTraits {
    /// Refuse near-duplicate names, and allow one parent.
    pub named: Option<Scalar<bool>>,
    /// The deepest level of the hierarchy of a `named` type. The default is 16.
    pub max_depth: Option<Scalar<usize>>,
    /// Require a verified quote from a source.
    pub quoted: Option<Scalar<bool>>,
    /// When a `quoted` entity is due for another look. The default is `180 days`.
    #[schemars(with = "Option<String>")]
    pub recheck_after: Option<Scalar<jiff::SignedDuration>>,
    /// It is a rule, which `context` gives at the start of a conversation.
    pub binding: Option<Scalar<bool>>,
    /// The text is foreign: no tool changes it, and it is not trusted.
    pub raw: Option<Scalar<bool>>,
    /// A scope holds one active entity of this type.
    pub one_per_scope: Option<Scalar<bool>>,
    /// When an entity is overdue, such as `14 days`.
    #[schemars(with = "Option<String>")]
    pub max_age: Option<Scalar<jiff::SignedDuration>>,
    /// No tool writes it.
    pub people_only: Option<Scalar<bool>>,
    /// What happens to an agent's write, unless `wikic.toml` says otherwise.
    pub review: Option<Scalar<ReviewMode>>,
    /// The longest title that a tool accepts. The default is 200.
    pub max_title: Option<Scalar<usize>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Section", deny_unknown_fields)]
pub struct WrittenSection {
    /// The text of the H2. The default is the key in title case.
    pub heading: Option<Located<String>>,
    /// The section must be there, and not be blank.
    pub required: Option<Scalar<bool>>,
    /// The weight of this section in search. The default is 5.
    pub search_weight: Option<Scalar<f64>>,
    /// What the section holds.
    pub description: Option<String>,
    /// How to write it. Findings quote these as their help.
    pub write_rules: Values,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Field", deny_unknown_fields)]
pub struct WrittenField {
    /// The kind of value. The default is `string`, or `link` with a `relationship`.
    #[serde(rename = "type")]
    pub value_type: Option<Scalar<FieldType>>,
    /// The field holds any number of such values.
    pub list: Option<Scalar<bool>>,
    /// The only values that are allowed.
    #[serde(rename = "enum")]
    pub allowed: Values,
    /// A regular expression that must match the whole value.
    pub pattern: Option<Located<String>>,
    /// The least number or date, length of a string, or number of items of a list.
    #[schemars(with = "Option<NumberOrDate>")]
    pub min: Option<Located<String>>,
    /// The greatest number or date, length of a string, or number of items of a list.
    #[schemars(with = "Option<NumberOrDate>")]
    pub max: Option<Located<String>>,
    /// No two entities of this type in a mem may share a value.
    pub unique: Option<Scalar<bool>>,
    /// The value of an entity that gives none.
    pub default: Values,
    /// An entity must give a value, unless there is a default.
    pub required: Option<Scalar<bool>>,
    /// Required when each of these other fields has the value, or one of the values, given.
    pub required_when: Entries<Values>,
    /// The relationship of the edges that this link field makes.
    pub relationship: Option<Located<String>>,
    /// The keys of an `object`.
    pub fields: Entries<Keys<WrittenField>>,
    /// Offer the field to agents as a search filter. True unless it is an `object` or `any`.
    pub filterable: Option<Scalar<bool>>,
    /// What the field holds.
    pub description: Option<String>,
    /// How to fill it in. Findings quote these as their help.
    pub write_rules: Values,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Relationship", deny_unknown_fields)]
pub struct WrittenRelationship {
    /// What the edge says.
    pub description: Option<String>,
    /// When to choose this relationship over another.
    pub when_to_use: Option<String>,
    /// A heading under which related relationships are listed.
    pub group: Option<String>,
    /// The types that the source may have. The default is any.
    pub from: Values,
    /// The types that the target may have. The default is any.
    pub to: Values,
    /// The fewest targets that each entity of a `from` type has.
    pub min: Option<Scalar<usize>>,
    /// The most targets that one entity has.
    pub max: Option<Scalar<usize>>,
    /// Following it never leads back to the start.
    pub acyclic: Option<Scalar<bool>>,
    /// How strongly the edge ties its ends in clusters and ranking. The default is 1.
    pub default_weight: Option<Scalar<f64>>,
    /// Whether it may be written as a Relationships row. The default is `allow`.
    pub manual_authoring: Option<Scalar<ManualAuthoring>>,
    /// Nobody writes it as a row: this says where its edges come from.
    pub computed: Option<Scalar<Computation>>,
    /// For `computed: equal_values`, the fields that must agree. The default is `title`.
    pub compare: Values,
    /// Whether a row has text after its link. The default is `optional`.
    pub per_edge_description: Option<Scalar<EdgeDescription>>,
    /// What the edge means to the engine.
    pub role: Option<Scalar<Role>>,
}

struct NumberOrDate;

impl JsonSchema for NumberOrDate {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "NumberOrDate".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["number", "string"] })
    }
}
