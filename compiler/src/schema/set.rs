use std::sync::Arc;

use compact_str::CompactString;
use globset::{Glob, GlobBuilder, GlobSet};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::memories::can_be_outdated;
use super::{EntityType, HouseRule, Relationship, RelationshipMode, Role, Schema, SchemaFile};
use crate::config::composed;
use crate::text::{relationship_name, snake_case};

type ByName<T> = IndexMap<CompactString, T, FxBuildHasher>;

/// The schemas of one mem, indexed for look-up. The default is a mem with no schema.
#[derive(Debug, Default)]
pub struct SchemaSet {
    schemas: Vec<Schema>,
    types: ByName<TypeEntry>,
    /// What an untyped note may use: the relationships of every schema.
    untyped: Vocabulary,
    paths: GlobSet,
    /// For each glob in `paths`, an index into `types`.
    type_of_glob: Vec<usize>,
    house_rules: Vec<Arc<HouseRule>>,
    files: Vec<Arc<SchemaFile>>,
    fingerprint: String,
    is_incomplete: bool,
}

#[derive(Debug)]
struct TypeEntry {
    entity_type: Arc<EntityType>,
    schema: usize,
    vocabulary: Vocabulary,
}

/// The relationships that edges from one type obey.
#[derive(Debug, Default)]
struct Vocabulary {
    relationships: ByName<Arc<Relationship>>,
    /// Those of them that each entity of the type must have.
    required: Vec<Arc<Relationship>>,
    is_open: bool,
}

impl SchemaSet {
    /// In the order in which the mem lists them.
    pub fn schemas(&self) -> &[Schema] {
        &self.schemas
    }

    pub fn is_empty(&self) -> bool {
        self.schemas.is_empty()
    }

    /// By `name` or `name@version`.
    pub fn schema(&self, name: &str) -> Option<&Schema> {
        self.schemas.iter().find(|schema| schema.reference == name || schema.name == name)
    }

    /// Changes whenever one of the schemas does. Empty with no schema.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Every file that was read, built-in and faulty ones included.
    pub fn files(&self) -> &[Arc<SchemaFile>] {
        &self.files
    }

    /// Whether a name that is not found is certainly not declared. It is not certain in a mem
    /// with no schema, or where a schema file could not be read.
    pub fn is_exhaustive(&self) -> bool {
        !self.is_empty() && !self.is_incomplete
    }

    pub fn types(&self) -> impl Iterator<Item = &EntityType> + Clone {
        self.types.values().map(|entry| &*entry.entity_type)
    }

    pub fn house_rules(&self) -> &[Arc<HouseRule>] {
        &self.house_rules
    }

    /// The name may be in any spelling that folds to the type's.
    pub fn entity_type(&self, name: &str) -> Option<&EntityType> {
        Some(&self.entry(name)?.entity_type)
    }

    /// The first type whose `paths` match a file, given by its path in the mem.
    pub(crate) fn type_for_path(&self, path: &str) -> Option<&EntityType> {
        if self.paths.is_empty() {
            return None;
        }
        let glob = self.paths.matches(&*composed(path)).into_iter().min()?;
        Some(&self.types[self.type_of_glob[glob]].entity_type)
    }

    /// A file's type: the one that it declares, or with no `type:` the one that its path gives.
    pub fn type_of(&self, declared: Option<&str>, path: &str) -> Option<&EntityType> {
        declared.map_or_else(|| self.type_for_path(path), |name| self.entity_type(name))
    }

    /// The listed schema that a type belongs to.
    pub fn schema_of(&self, type_name: &str) -> Option<&Schema> {
        Some(&self.schemas[self.entry(type_name)?.schema])
    }

    /// The definition that an edge obeys: that of the schema of its source's type. An untyped
    /// source (`None`), or one of an unknown type, takes the first schema that has the name. A
    /// memory may also use what supersedes in the other schemas.
    pub fn relationship(&self, source_type: Option<&str>, name: &str) -> Option<&Relationship> {
        let relationships = &self.vocabulary(source_type).relationships;
        let found = relationships.get(name).or_else(|| relationships.get(&relationship_name(name)));
        found.map(Arc::as_ref)
    }

    /// All that `relationship` can find for this source, whatever their `from` says.
    pub fn relationships(
        &self,
        source_type: Option<&str>,
    ) -> impl Iterator<Item = &Relationship> + Clone {
        self.vocabulary(source_type).relationships.values().map(Arc::as_ref)
    }

    /// The relationships that a writer may add as rows to an entity of this type.
    pub fn authorable_relationships<'a>(
        &'a self,
        source_type: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Relationship> + Clone {
        let name = source_type.and_then(|name| self.entity_type(name)).map(|it| it.name.as_str());
        self.relationships(source_type).filter(move |relationship| {
            relationship.is_authorable() && relationship.allows_source(name)
        })
    }

    /// The relationships with a `min` that applies to this type.
    pub(crate) fn required_relationships(
        &self,
        source_type: &str,
    ) -> impl Iterator<Item = &Relationship> {
        self.vocabulary(Some(source_type)).required.iter().map(Arc::as_ref)
    }

    pub fn relationships_with_role(
        &self,
        source_type: Option<&str>,
        role: Role,
    ) -> impl Iterator<Item = &Relationship> {
        self.relationships(source_type).filter(move |relationship| relationship.role == Some(role))
    }

    /// Whether an edge from this source may use a relationship that is not declared.
    pub fn allows_undeclared_relationships(&self, source_type: Option<&str>) -> bool {
        !self.is_exhaustive() || self.vocabulary(source_type).is_open
    }

    fn entry(&self, name: &str) -> Option<&TypeEntry> {
        if self.types.is_empty() {
            return None;
        }
        self.types.get(name).or_else(|| self.types.get(&snake_case(name)))
    }

    fn vocabulary(&self, source_type: Option<&str>) -> &Vocabulary {
        let entry = source_type.and_then(|name| self.entry(name));
        entry.map_or(&self.untyped, |entry| &entry.vocabulary)
    }

    /// Of two types with one name the first stays; the loader reports the second.
    pub(super) fn new(
        schemas: Vec<Schema>,
        files: Vec<Arc<SchemaFile>>,
        fingerprint: String,
        is_incomplete: bool,
    ) -> SchemaSet {
        let mut set = SchemaSet { files, fingerprint, is_incomplete, ..SchemaSet::default() };
        for (index, schema) in schemas.iter().enumerate() {
            set.untyped.add(schema, None);
            for entity_type in &schema.types {
                let entry =
                    set.types.entry(entity_type.name.clone()).or_insert_with(|| TypeEntry {
                        entity_type: entity_type.clone(),
                        schema: index,
                        vocabulary: Vocabulary::default(),
                    });
                // Two listed schemas share a type when both extend the one that declares it.
                if Arc::ptr_eq(&entry.entity_type, entity_type) {
                    entry.vocabulary.add(schema, Some(&entity_type.name));
                }
            }
        }
        // Any memory may correct any other, in the words of whichever schema its writer has read.
        let superseding =
            set.untyped.relationships.values().filter(|it| it.role == Some(Role::Supersedes));
        for entry in set.types.values_mut().filter(|it| can_be_outdated(&it.entity_type)) {
            for relationship in superseding.clone() {
                let known = entry.vocabulary.relationships.entry(relationship.name.clone());
                known.or_insert_with(|| relationship.clone());
            }
        }
        let mut paths = GlobSet::builder();
        for (index, entry) in set.types.values().enumerate() {
            for glob in entry.entity_type.paths.iter().filter_map(|text| path_glob(text).ok()) {
                paths.add(glob);
                set.type_of_glob.push(index);
            }
        }
        set.paths = paths.build().unwrap_or_default();
        // Two listed schemas may extend the same one.
        let mut seen = rustc_hash::FxHashSet::default();
        let rules = schemas.iter().flat_map(|schema| &schema.rules);
        set.house_rules = rules.filter(|rule| seen.insert(Arc::as_ptr(rule))).cloned().collect();
        set.schemas = schemas;
        set
    }
}

impl Vocabulary {
    fn add(&mut self, schema: &Schema, source_type: Option<&str>) {
        self.is_open |= schema.relationship_mode == RelationshipMode::Open;
        for relationship in &schema.relationships {
            if self.relationships.contains_key(&relationship.name) {
                continue;
            }
            self.relationships.insert(relationship.name.clone(), relationship.clone());
            if relationship.min > 0
                && source_type.is_some()
                && relationship.allows_source(source_type)
            {
                self.required.push(relationship.clone());
            }
        }
    }
}

pub(crate) fn path_glob(text: &str) -> Result<Glob, globset::Error> {
    let text = composed(text);
    let text = text.trim_start_matches("./").trim_start_matches('/');
    let text = if text.ends_with('/') { format!("{text}**") } else { text.to_owned() };
    GlobBuilder::new(&text)
        .case_insensitive(true)
        .literal_separator(true)
        .backslash_escape(true)
        .build()
}
