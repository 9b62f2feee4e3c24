//! An entity in the form in which it is indexed.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use wikic_compiler::paths;
use wikic_compiler::provenance::{ARCHIVED, GENERATED, MODIFIED, OWN, VERIFIED};
use wikic_compiler::schema::{self, EntityType, parse_instant};
use wikic_compiler::syntax::{Node, Value};
use wikic_compiler::text::slug;
use wikic_search::{Condition, Field, Filter, Key, Record, Section, Stamp, token_count};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::view::{Entity, View};

pub const ARCHIVED_FIELD: &str = "wikic.archived";
pub const SESSION_FIELD: &str = "wikic.session";

/// Changes whenever one text would give another record, so that a cached one is not used.
const RECORD_FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), " 3");

impl<'a> Entity<'a> {
    /// Covers all that `record` depends on.
    pub(super) fn stamp(&self) -> Stamp {
        let mem = self.mem;
        let texts = [mem.name, &mem.config.path, mem.schemas.fingerprint(), self.path];
        let seed = xxh3_64_with_seed(RECORD_FORMAT.as_bytes(), mem.language() as u64);
        let seed = xxh3_64_with_seed(&self.data.digest(), seed);
        texts.iter().fold(seed, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed))
    }

    pub fn record(&self) -> Record<'a> {
        let entity_type = self.entity_type();
        let file_name = paths::without_note_extension(paths::file_name(self.path));
        let mut aliases = Vec::from_iter(self.document().aliases());
        aliases.extend(Some(file_name).filter(|name| slug(name) != slug(self.title)));
        let mut tags = Vec::from_iter(self.document().tags(self.text()).map(|(tag, _)| tag));
        tags.sort_unstable();
        tags.dedup();

        let parts = self.parts();
        let content =
            Section { key: "content".into(), text: parts.content, weight: Section::PLAIN_WEIGHT };
        let mut sections = vec![content];
        for (key, part) in parts.sections {
            sections.push(match entity_type.and_then(|it| it.section(part.heading)) {
                Some(declared) => {
                    Section { key: key.into(), text: part.text, weight: declared.search_weight }
                }
                // A heading that the writer chose says something; one that the schema set does not.
                None => {
                    let text = format!("{}\n{}", part.heading, part.text).into();
                    Section { key: key.into(), text, weight: Section::PLAIN_WEIGHT }
                }
            });
        }
        Record {
            id: self.id().into(),
            title: self.title,
            title_weight: entity_type.map(|declared| declared.title_weight),
            aliases,
            entity_type: self.type_name(),
            mem: self.mem.name,
            language: self.mem.language(),
            folder: self.folder(),
            tags,
            fields: self.fields(),
            sections,
            tokens: token_count(self.text()),
        }
    }

    fn fields(&self) -> Vec<Field<'a>> {
        let declared = self.entity_type().map_or(&[][..], |entity_type| &entity_type.fields);
        let is_enum = |field: &schema::Field| !field.allowed.is_empty();
        let mut fields = Vec::new();
        for entry in self.document().entries() {
            let is_facet = declared.iter().any(|field| field.name == entry.key && is_enum(field));
            let is_searched = match entry.key.as_str() {
                "title" | "aliases" | "tags" => continue,
                "type" if self.document().declared_type().is_some() => continue,
                GENERATED | VERIFIED | OWN => false,
                _ => !is_facet,
            };
            for_each_value(entry.key.as_str().into(), &entry.value, &mut |name, value| {
                let is_searched = is_searched && parse_instant(value).is_none();
                fields.push(Field { name, value, is_facet, is_searched });
            });
        }
        for field in
            declared.iter().filter(|it| self.document().field(&it.name).is_none_or(Node::is_null))
        {
            fields.extend(field.default.iter().map(|value| Field {
                name: field.name.as_str().into(),
                value,
                is_facet: is_enum(field),
                is_searched: false,
            }));
        }
        let archived = self.document().provenance().own(ARCHIVED);
        if archived.is_some_and(|stamp| matches!(stamp.value, Value::Map(_))) {
            fields.push(Field {
                name: ARCHIVED_FIELD.into(),
                value: "true",
                is_facet: false,
                is_searched: false,
            });
        }
        fields
    }
}

/// Visits each scalar under its dotted name. The nesting limit of frontmatter bounds the recursion.
fn for_each_value<'a>(
    name: Cow<'a, str>,
    node: &'a Node,
    visit: &mut impl FnMut(Cow<'a, str>, &'a str),
) {
    // A long key would be copied once for each value below it.
    const LONGEST_NAME: usize = 200;
    match &node.value {
        _ if name.len() > LONGEST_NAME => {}
        Value::Scalar(_) => node.text().into_iter().for_each(|value| visit(name.clone(), value)),
        Value::List(items) => {
            items.iter().for_each(|item| for_each_value(name.clone(), item, visit))
        }
        Value::Map(entries) => {
            for entry in entries {
                for_each_value(format!("{name}.{}", entry.key).into(), &entry.value, visit);
            }
        }
    }
}

/// Passes the entities of the wanted types.
pub fn type_filter(view: &View<'_>, is_wanted: impl Fn(&EntityType) -> bool) -> Filter {
    let types = view.mems().flat_map(|mem| mem.schemas.types()).filter(|it| is_wanted(it));
    let names = types.map(|it| it.name.to_string()).collect();
    Filter { field: "type".into(), conditions: vec![Condition::Facet(names)] }
}

/// The entities whose `last_modified` passes, or where they have none, the time of their file.
pub fn modified_within(view: &View<'_>, filter: &Filter) -> FxHashSet<Key> {
    let files = Vec::from_iter(view.snapshot.entities());
    let passing = view.snapshot.map_files(&files, |snapshot, file| {
        match snapshot.head(file).field(MODIFIED).filter(|it| !it.is_null()) {
            Some(node) => {
                node.items().iter().filter_map(Node::text).any(|it| filter.accepts_value(it))
            }
            None => snapshot
                .metadata(file)
                .is_some_and(|it| filter.accepts_value(&it.modified.to_string())),
        }
    });
    files.into_iter().zip(passing).filter(|it| it.1).map(|(file, _)| file.index() as Key).collect()
}

pub fn archived_filter() -> Filter {
    Filter { field: ARCHIVED_FIELD.into(), conditions: Vec::new() }
}
