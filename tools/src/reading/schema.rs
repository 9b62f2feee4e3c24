//! `schema`: what the entities of a mem look like, for an agent that is about to write one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::schema::{
    self, EdgeDescription, EntityType, ManualAuthoring, Origin, REFERENCES, RelationshipMode, Role,
};
use wikic_compiler::text::{closest, excerpt, snake_case};
use wikic_engine::refusal::{Code, Refusal, unknown_types};
use wikic_engine::view::View;

use crate::budget;
use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct Schema;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// A schema, as `name` or `name@version`, or a mem that uses it. By default the first one.
    name: Option<String>,
    /// Describe only these types, and the relationships that they can have.
    #[serde(default)]
    types: Vec<String>,
    /// `brief` leaves out descriptions and write rules.
    detail: Option<Detail>,
    /// The most tokens to return.
    #[serde(default = "budget::of::<8000>")]
    token_budget: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Detail {
    Full,
    Brief,
}

impl Tool for Schema {
    const NAME: &str = "schema";
    const DESCRIPTION: &str = "Describes a schema: its types with their sections, fields and write \
        rules, and its relationships. Read it before the first write to a mem.";
    type Arguments = Arguments;
    type Answer = Description;
}

impl ReadTool for Schema {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<Description, Refusal> {
        let schemas = view.schemas();
        let Some(schema) = choose(view, &schemas, &arguments)? else {
            return Ok(Description::of_no_schema(view));
        };
        let types = chosen_types(schema, &arguments.types)?;
        let touches = |relationship: &&schema::Relationship| {
            arguments.types.is_empty()
                || types.iter().map(|it| Some(it.name.as_str())).any(|name| {
                    relationship.allows_source(name) || relationship.allows_target(name)
                })
        };
        let relationships =
            Vec::from_iter(schema.relationships.iter().map(|it| &**it).filter(touches));
        let prose = Prose { is_wanted: arguments.detail != Some(Detail::Brief) };
        let others = schemas.iter().filter(|other| other.reference != schema.reference);
        budget::fit(arguments.token_budget, types.len() + relationships.len(), |count| {
            let types_shown = count.min(types.len());
            let omitted = Omitted {
                types: types.len() - types_shown,
                relationships: relationships.len() - (count - types_shown),
            };
            let shown = relationships.iter().take(count - types_shown);
            Description {
                reference: Some(schema.reference.to_string()),
                origin: Some(schema.origin()),
                relationship_mode: schema.relationship_mode,
                alias_target_rel_type: REFERENCES,
                used_by: view.mems_using(schema),
                description: prose.text(&schema.description),
                when_to_use: prose.text(&schema.when_to_use),
                write_rules: prose.rules_if_any(&schema.write_rules),
                rules: house_rules(schema, None),
                fingerprint: Some(schema.fingerprint.clone()),
                other_schemas: others.clone().map(|other| other.reference.to_string()).collect(),
                types: types
                    .iter()
                    .take(types_shown)
                    .map(|it| prose.entity_type(schema, it))
                    .collect(),
                relationships: shown.map(|it| prose.relationship(it)).collect(),
                omitted: Some(omitted).filter(|it| it.types + it.relationships > 0),
            }
        })
    }
}

fn choose<'a>(
    view: &'a View<'_>,
    schemas: &[&'a schema::Schema],
    arguments: &Arguments,
) -> Result<Option<&'a schema::Schema>, Refusal> {
    let declares_types = |schema: &&schema::Schema| chosen_types(schema, &arguments.types).is_ok();
    let likeliest = |among: &[&'a schema::Schema]| {
        among.iter().copied().find(declares_types).or(among.first().copied())
    };
    let Some(name) = &arguments.name else { return Ok(likeliest(schemas)) };
    if let Some(named) = schemas.iter().find(|it| it.reference == name || it.name == name) {
        return Ok(Some(named));
    }
    if let Some(mem) = view.mems().find(|mem| mem.name == name) {
        return Ok(likeliest(&Vec::from_iter(mem.schemas.schemas())));
    }
    let allowed = Vec::from_iter(schemas.iter().map(|schema| schema.reference.as_str()));
    Err(Refusal::new(Code::SchemaNotFound, format!("no mem uses a schema `{}`", excerpt(name)))
        .with_detail("suggestion", closest(name, schemas.iter().map(|it| it.name.as_str())))
        .with_detail("allowed", allowed))
}

fn chosen_types<'a>(
    schema: &'a schema::Schema,
    names: &[String],
) -> Result<Vec<&'a EntityType>, Refusal> {
    let declared = schema.types.iter().map(|entity_type| &**entity_type);
    let is = |entity_type: &EntityType, name: &String| entity_type.name == snake_case(name);
    let unknown = names.iter().filter(|name| !declared.clone().any(|it| is(it, name)));
    let unknown = Vec::from_iter(unknown.map(String::as_str));
    if !unknown.is_empty() {
        return Err(unknown_types(&unknown, declared.map(|it| it.name.as_str()).collect()));
    }
    Ok(declared.filter(|it| names.is_empty() || names.iter().any(|name| is(it, name))).collect())
}

#[derive(Serialize)]
pub(crate) struct Description {
    #[serde(rename = "ref")]
    reference: Option<String>,
    origin: Option<Origin>,
    relationship_mode: RelationshipMode,
    alias_target_rel_type: &'static str,
    used_by: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when_to_use: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    write_rules: Option<Vec<String>>,
    /// For every note.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<HouseRule>,
    fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_schemas: Vec<String>,
    #[serde(rename = "_omitted", skip_serializing_if = "Option::is_none")]
    omitted: Option<Omitted>,
    types: Vec<Type>,
    relationships: Vec<Relationship>,
}

impl Answer for Description {}

impl Description {
    fn of_no_schema(view: &View<'_>) -> Description {
        let mems = view.mems().filter(|mem| mem.schemas.is_empty());
        Description {
            reference: None,
            origin: None,
            relationship_mode: RelationshipMode::Open,
            alias_target_rel_type: REFERENCES,
            used_by: mems.map(|mem| mem.name.to_string()).collect(),
            description: Some(
                "No schema: any type, section, field and relationship is fine.".into(),
            ),
            when_to_use: None,
            write_rules: None,
            rules: Vec::new(),
            fingerprint: None,
            other_schemas: Vec::new(),
            omitted: None,
            types: Vec::new(),
            relationships: Vec::new(),
        }
    }
}

#[derive(Serialize)]
struct Omitted {
    types: usize,
    relationships: usize,
}

#[derive(Serialize)]
struct Type {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when_to_use: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    write_rules: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    traits: Vec<&'static str>,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    matches: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<HouseRule>,
    sections: Vec<Section>,
    fields: Vec<Field>,
    propagating_relationships: Vec<String>,
}

#[derive(Serialize)]
struct HouseRule {
    name: &'static str,
    condition: String,
    message: &'static str,
}

fn house_rules(schema: &schema::Schema, of_type: Option<&str>) -> Vec<HouseRule> {
    let rules = schema.rules.iter().filter(|it| it.of_type.as_deref() == of_type);
    rules
        .map(|it| HouseRule {
            name: it.rule.name,
            condition: it.condition(),
            message: it.rule.summary,
        })
        .collect()
}

#[derive(Serialize)]
struct Section {
    key: String,
    heading: String,
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    write_rules: Option<Vec<String>>,
}

#[derive(Serialize)]
struct Field {
    name: String,
    #[serde(rename = "type")]
    type_name: String,
    required: bool,
    default: serde_json::Value,
    #[serde(rename = "enum")]
    allowed: Option<Vec<String>>,
    filterable: bool,
    /// The other limits on its value, such as `max 5`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    constraints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    write_rules: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Relationship {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    when_to_use: Option<String>,
    default_weight: f64,
    acyclic: bool,
    manual_authoring: ManualAuthoring,
    per_edge_description: EdgeDescription,
    /// Empty allows any type, here and for targets.
    allowed_sources: Vec<String>,
    allowed_targets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    computed: bool,
}

/// Describes definitions, with or without their prose.
struct Prose {
    is_wanted: bool,
}

impl Prose {
    fn text(&self, text: &str) -> Option<String> {
        self.is_wanted.then(|| text.into())
    }

    fn text_if_any(&self, text: &str) -> Option<String> {
        self.text(text).filter(|text| !text.is_empty())
    }

    fn rules_if_any(&self, rules: &[String]) -> Option<Vec<String>> {
        (self.is_wanted && !rules.is_empty()).then(|| rules.into())
    }

    fn entity_type(&self, schema: &schema::Schema, entity_type: &EntityType) -> Type {
        let traits = &entity_type.traits;
        let traits = [
            ("named", traits.named),
            ("quoted", traits.quoted),
            ("binding", traits.binding),
            ("raw", traits.raw),
            ("one_per_scope", traits.one_per_scope),
            ("people_only", traits.people_only),
        ];
        let section = |section: &schema::Section| Section {
            key: section.key.to_string(),
            heading: section.heading.to_string(),
            required: section.required,
            description: self.text_if_any(&section.description),
            write_rules: self.is_wanted.then(|| section.write_rules.clone()),
        };
        Type {
            name: entity_type.name.to_string(),
            description: self.text(&entity_type.description),
            when_to_use: self.text_if_any(&entity_type.when_to_use),
            write_rules: self.rules_if_any(&entity_type.write_rules),
            traits: traits.iter().filter(|(_, has)| *has).map(|(name, _)| *name).collect(),
            matches: entity_type.matches.as_ref().map(|it| it.source().into()),
            rules: house_rules(schema, Some(&entity_type.name)),
            sections: entity_type.sections.iter().map(section).collect(),
            fields: entity_type.fields.iter().map(|field| self.field(field)).collect(),
            propagating_relationships: strings(&entity_type.propagating_relationships),
        }
    }

    fn field(&self, field: &schema::Field) -> Field {
        let mut constraints = Vec::new();
        constraints.extend(field.pattern.iter().map(|pattern| format!("pattern {}", pattern.text)));
        constraints.extend(field.min.iter().map(|bound| format!("min {}", bound.text)));
        constraints.extend(field.max.iter().map(|bound| format!("max {}", bound.text)));
        constraints.extend(field.unique.then(|| "unique".into()));
        constraints.extend(field.relationship.iter().map(|name| format!("makes a {name} edge")));
        if !field.required_when.is_empty() {
            let words =
                |it: &schema::Condition| format!("{} is {}", it.field, it.values.join(" or "));
            let conditions = Vec::from_iter(field.required_when.iter().map(words));
            constraints.push(format!("required when {}", conditions.join(" and ")));
        }
        Field {
            name: field.name.to_string(),
            type_name: field.type_name(),
            required: field.required,
            default: match &field.default[..] {
                [] => serde_json::Value::Null,
                [only] if !field.is_list => only.as_str().into(),
                several => strings(several).into(),
            },
            allowed: Some(strings(&field.allowed)).filter(|allowed| !allowed.is_empty()),
            filterable: field.filterable,
            constraints,
            description: self.text(&field.description),
            write_rules: self.rules_if_any(&field.write_rules),
            fields: field.fields.iter().map(|inner| self.field(inner)).collect(),
        }
    }

    fn relationship(&self, relationship: &schema::Relationship) -> Relationship {
        Relationship {
            name: relationship.name.to_string(),
            description: self.text(&relationship.description),
            when_to_use: self.text(&relationship.when_to_use),
            default_weight: relationship.default_weight,
            acyclic: relationship.acyclic,
            manual_authoring: relationship.manual_authoring,
            per_edge_description: relationship.per_edge_description,
            allowed_sources: strings(&relationship.from),
            allowed_targets: strings(&relationship.to),
            min: Some(relationship.min).filter(|min| *min > 0),
            max: relationship.max,
            group: relationship.group.as_ref().map(ToString::to_string),
            role: relationship.role,
            computed: relationship.computed.is_some(),
        }
    }
}

fn strings(names: &[impl ToString]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}
