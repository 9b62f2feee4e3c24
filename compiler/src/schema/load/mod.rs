//! From a mem's list of references to its [`SchemaSet`].

mod fields;
mod files;
mod format;
mod mentions;
mod reader;
mod relationships;
mod rules;
mod types;
mod yaml;

pub(crate) use types::title_case;

use std::sync::Arc;

use compact_str::format_compact;
use indexmap::{IndexMap, IndexSet};
use sha2::{Digest, Sha256};

pub(crate) use self::files::is_path;
use self::files::{Declarations, Source, find_source, read_declarations};
pub use self::format::schema_file_json_schema;
use super::{Location, Origin, REFERENCES, RelationshipMode, Schema, SchemaFile, SchemaSet};
use crate::text::{excerpt, lines};

const LONGEST_EXTENDS_CHAIN: usize = 32;

/// Loads the schemas that a mem lists, such as `default@1.0.0` and `schemas/team.yaml`.
///
/// `read` is given a path from the workspace's root, and returns that file's text or the reason
/// why it cannot. Loading never fails: the set holds all that could be understood.
pub fn load_schemas(
    references: &[impl AsRef<str>],
    read: &mut dyn FnMut(&str) -> Result<String, String>,
) -> (SchemaSet, Vec<SchemaFault>) {
    let mut loader =
        Loader { read, files: IndexMap::new(), faults: Vec::new(), is_incomplete: false };
    let mut listed: Vec<Listed> = Vec::new();
    for (index, reference) in references.iter().enumerate() {
        let found =
            loader.load(reference.as_ref(), "", FaultPlace::Reference(index), &mut Vec::new());
        if let Some((file, version)) = found
            && listed.iter().all(|other| other.file != file)
        {
            listed.push(Listed { reference: index, file, version });
        }
    }
    // A schema that another listed one extends is already part of that one.
    let extended: Vec<usize> = (listed.iter())
        .flat_map(|it| {
            loader.files[it.file].lineage.iter().copied().filter(|file| *file != it.file)
        })
        .collect();
    listed.retain(|it| !extended.contains(&it.file));
    loader.report_clashes(&listed);

    let schemas: Vec<Schema> = listed.iter().filter_map(|it| loader.flatten(it)).collect();
    let fingerprint = match &schemas[..] {
        [] => String::new(),
        [only] => only.fingerprint.clone(),
        several => fingerprint(several.iter().map(|schema| schema.fingerprint.as_str())),
    };
    let files = loader.files.values().map(|loaded| loaded.file.clone()).collect();
    let set = SchemaSet::new(schemas, files, fingerprint, loader.is_incomplete);
    let mut faults = loader.faults;
    if set.is_exhaustive() {
        let declarations = loader.files.values().filter_map(|it| it.declarations.as_ref());
        let mentions = declarations.flat_map(|declarations| &declarations.mentions);
        faults.extend(mentions.filter_map(|mention| mentions::check_mention(&set, mention)));
    }
    faults.sort_by_cached_key(|fault| match &fault.place {
        FaultPlace::Reference(index) => (None, *index),
        FaultPlace::File(location) => (Some(location.file.path.clone()), location.span.start()),
    });
    faults.dedup();
    (set, faults)
}

/// A mistake in a schema, or in the reference to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaFault {
    pub place: FaultPlace,
    pub message: String,
    pub help: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultPlace {
    /// The reference at this index of the mem's list.
    Reference(usize),
    File(Location),
}

struct Loader<'a> {
    read: &'a mut dyn FnMut(&str) -> Result<String, String>,
    files: IndexMap<String, LoadedFile>,
    faults: Vec<SchemaFault>,
    is_incomplete: bool,
}

struct LoadedFile {
    file: Arc<SchemaFile>,
    declarations: Option<Declarations>,
    /// Indexes into `files`: all that it extends, bases first, and then itself.
    lineage: IndexSet<usize>,
}

struct Listed {
    reference: usize,
    file: usize,
    /// The version of a built-in schema that was asked for.
    version: Option<&'static str>,
}

impl Loader<'_> {
    /// `chain` holds the files that are being loaded because they extend this one.
    fn load(
        &mut self,
        reference: &str,
        folder: &str,
        place: FaultPlace,
        chain: &mut Vec<usize>,
    ) -> Option<(usize, Option<&'static str>)> {
        let found = find_source(reference, folder).and_then(|source| {
            let version =
                if let Source::Builtin(_, version) = source { Some(version) } else { None };
            Ok((self.load_source(source, chain)?, version))
        });
        found
            .map_err(|(message, help)| {
                self.faults.push(SchemaFault { place, message, help });
                self.is_incomplete = true;
            })
            .ok()
    }

    fn load_source(
        &mut self,
        source: Source,
        chain: &mut Vec<usize>,
    ) -> Result<usize, (String, String)> {
        let path = match &source {
            Source::Builtin(builtin, _) => builtin.reference(),
            Source::File(path) => path.clone(),
        };
        let shown = excerpt(&path).into_owned();
        if let Some(index) = self.files.get_index_of(&path) {
            if chain.contains(&index) {
                let help = "move what the schemas share into a third one that both extend";
                return Err((
                    format!("`{shown}` extends itself through this line"),
                    help.to_owned(),
                ));
            }
            return Ok(index);
        }
        if chain.len() == LONGEST_EXTENDS_CHAIN {
            let message = format!("`extends` is nested more than {LONGEST_EXTENDS_CHAIN} deep");
            return Err((message, "merge some of these schemas".to_owned()));
        }
        let (origin, text) = match source {
            Source::Builtin(builtin, _) => (Origin::Builtin, builtin.text.to_owned()),
            Source::File(_) => {
                let text = (self.read)(&path).map_err(|reason| {
                    let start = if chain.is_empty() { "wikic.toml" } else { "this file" };
                    let help = format!("the path starts at the folder of {start}");
                    (format!("cannot read the schema `{shown}`: {reason}"), help)
                })?;
                (Origin::Workspace, text)
            }
        };
        let file = Arc::new(SchemaFile { path: path.as_str().into(), origin, text });
        let declarations = read_declarations(&file, &mut self.faults);
        self.is_incomplete |= declarations.as_ref().is_none_or(|it| it.is_incomplete);
        let extends = declarations.as_ref().map(|it| it.extends.clone()).unwrap_or_default();
        let loaded = LoadedFile { file: file.clone(), declarations, lineage: IndexSet::new() };
        let index = self.files.insert_full(path.clone(), loaded).0;

        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let mut lineage = IndexSet::new();
        chain.push(index);
        for base in extends {
            let place = FaultPlace::File(Location { file: file.clone(), span: base.span });
            if let Some((base, _)) = self.load(&base.value, folder, place, chain) {
                lineage.extend(&self.files[base].lineage);
            }
        }
        chain.pop();
        lineage.insert(index);
        self.files[index].lineage = lineage;
        Ok(index)
    }

    /// Reports types that two files declare, at the one that the user can edit.
    fn report_clashes(&mut self, listed: &[Listed]) {
        let mut first_by_name = IndexMap::new();
        for schema in listed {
            let lineage = self.files[schema.file].lineage.iter();
            let declarations = lineage.filter_map(|file| self.files[*file].declarations.as_ref());
            for second in declarations.flat_map(|it| &it.types) {
                let first = *first_by_name.entry(&second.name).or_insert(second);
                if Arc::ptr_eq(first, second) {
                    continue;
                }
                let (place, other) = match (first.location.file.origin, second.location.file.origin)
                {
                    (_, Origin::Workspace) => (FaultPlace::File(second.location.clone()), first),
                    (Origin::Workspace, _) => (FaultPlace::File(first.location.clone()), second),
                    _ => (FaultPlace::Reference(schema.reference), first),
                };
                let (name, other) = (excerpt(&second.name), excerpt(&other.location.file.path));
                self.faults.push(SchemaFault {
                    place,
                    message: format!("the type `{name}` is also declared by `{other}`"),
                    help: "a type name means one thing in a mem: rename this one".to_owned(),
                });
            }
        }
    }

    /// A schema with all that it extends. Its own relationships replace those of the same name.
    fn flatten(&self, listed: &Listed) -> Option<Schema> {
        let own = self.files[listed.file].declarations.as_ref()?;
        let lineage = || self.files[listed.file].lineage.iter().map(|file| &self.files[*file]);
        let all = || lineage().filter_map(|loaded| loaded.declarations.as_ref());
        let mut types = IndexMap::new();
        for entity_type in all().flat_map(|it| &it.types) {
            types.entry(&entity_type.name).or_insert_with(|| entity_type.clone());
        }
        let mut relationships: IndexMap<&str, _> =
            all().flat_map(|it| &it.relationships).map(|it| (&*it.name, it.clone())).collect();
        relationships
            .entry(REFERENCES)
            .or_insert_with(|| Arc::new(relationships::references(own.location.clone())));
        let version = listed.version.map_or_else(|| own.version.clone(), Into::into);
        let mode = all().filter_map(|it| it.relationship_mode).next_back();
        let texts = lineage().flat_map(|loaded| lines(&loaded.file.text));
        Some(Schema {
            reference: format_compact!("{}@{version}", own.name),
            name: own.name.clone(),
            description: own.description.clone(),
            when_to_use: own.when_to_use.clone(),
            write_rules: all().flat_map(|it| it.write_rules.clone()).collect(),
            relationship_mode: mode.unwrap_or(RelationshipMode::Strict),
            fingerprint: fingerprint(texts.chain([version.as_str()])),
            types: types.into_values().collect(),
            relationships: relationships.into_values().collect(),
            rules: all().flat_map(|it| it.rules.clone()).collect(),
            location: own.location.clone(),
            version,
        })
    }
}

/// Hashes line by line, so that a checkout with other line endings has the same fingerprint.
fn fingerprint<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut hasher = Sha256::new();
    for line in lines {
        hasher.update(line);
        hasher.update("\n");
    }
    hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
