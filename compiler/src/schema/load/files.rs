//! Finding the file that a reference names, and reading what that one file declares.

use std::sync::Arc;

use compact_str::CompactString;

use super::SchemaFault;
use super::format::WrittenSchema;
use super::reader::{Mention, Reader, prose};
use super::relationships::read_relationship;
use super::rules::{negation_read_as_tag, read_rules, report};
use super::types::read_type;
use super::yaml::{Keys, Located, read_yaml};
use crate::paths;
use crate::schema::builtin::{BUILTINS, Builtin};
use crate::schema::{
    EntityType, HouseRule, Location, Relationship, RelationshipMode, SchemaFile,
    builtin_references, one_of,
};
use crate::text::{Span, closest, excerpt, lines, relationship_name, snake_case};

const NEWEST_FORMAT: usize = 1;

pub enum Source {
    /// With the version that was asked for.
    Builtin(&'static Builtin, &'static str),
    /// From the workspace's root.
    File(String),
}

/// Whether a reference names a file, and not a built-in schema.
pub(crate) fn is_path(reference: &str) -> bool {
    let lower = reference.trim().to_ascii_lowercase();
    lower.ends_with(".yaml") || lower.ends_with(".yml") || reference.contains(['/', '\\'])
}

/// `folder` is where a relative path starts. The error is a message and a help line.
pub fn find_source(reference: &str, folder: &str) -> Result<Source, (String, String)> {
    let reference = reference.trim();
    let shown = excerpt(reference);
    if is_path(reference) {
        let path = paths::join(folder, &reference.replace('\\', "/"));
        let is_absolute = reference.starts_with(['/', '\\']) || reference.contains(':');
        if is_absolute || paths::leaves_workspace(&path) {
            let help = "keep schema files in the workspace, and name them by a relative path";
            return Err((
                format!("the schema `{shown}` is outside the workspace"),
                help.to_owned(),
            ));
        }
        return Ok(Source::File(path));
    }
    let (name, version) =
        reference.split_once('@').map_or((reference, None), |(n, v)| (n, Some(v)));
    let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.name == name) else {
        let help = match closest(name, BUILTINS.iter().map(|builtin| builtin.name)) {
            Some(likely) => format!("did you mean `{likely}`?"),
            None => format!("use {}, or the path of a `.yaml` file", one_of(builtin_references())),
        };
        return Err((format!("no built-in schema is named `{shown}`"), help));
    };
    let known = builtin.versions.iter().find(|known| version.is_none_or(|asked| asked == **known));
    known.map(|version| Source::Builtin(builtin, version)).ok_or_else(|| {
        let help = format!("it has {} of that schema", one_of(builtin.versions));
        (format!("this version of wikic does not have the schema `{shown}`"), help)
    })
}

/// What one file says, without what it extends.
pub struct Declarations {
    pub name: CompactString,
    pub version: CompactString,
    pub description: String,
    pub when_to_use: String,
    pub write_rules: Vec<String>,
    pub extends: Vec<Located<String>>,
    pub relationship_mode: Option<RelationshipMode>,
    pub types: Vec<Arc<EntityType>>,
    pub relationships: Vec<Arc<Relationship>>,
    pub rules: Vec<Arc<HouseRule>>,
    pub mentions: Vec<Mention>,
    pub location: Location,
    /// An unknown key at the top may hide types or relationships.
    pub is_incomplete: bool,
}

pub fn read_declarations(
    file: &Arc<SchemaFile>,
    faults: &mut Vec<SchemaFault>,
) -> Option<Declarations> {
    let mut reader = Reader { file, faults, mentions: Vec::new(), rules: Vec::new() };
    if let Some(problem) = negation_read_as_tag(&file.text) {
        report(&mut reader, problem);
        return None;
    }
    let keys = match read_yaml::<Option<Keys<WrittenSchema>>>(&file.text) {
        Ok(keys) => keys.unwrap_or_default(),
        Err(Located { value, span }) => {
            reader.fault(span, value, syntax_help(&file.text));
            return None;
        }
    };
    if let (Some(format), Some(scalar)) = (reader.scalar(&keys.value.format), &keys.value.format)
        && format > NEWEST_FORMAT
    {
        let message =
            format!("this schema has format {format}, and this wikic reads {NEWEST_FORMAT}");
        reader.fault(scalar.0.span, message, "upgrade wikic");
        return None;
    }
    let written = reader.known_keys(&keys, "a schema");
    let name = read_label(&mut reader, &written.name, "name");
    let version = read_label(&mut reader, &written.version, "version");
    if written.name.is_none() {
        let help = "start the file with a line such as `name: team`, then declare its `types:`";
        reader.fault(Span::empty(0), "the schema has no `name`", help);
    }
    let types = reader.named(&written.types, "type", snake_case).into_iter();
    let types = types.map(|(name, it)| Arc::new(read_type(&mut reader, name, it))).collect();
    let relationships = (reader.named(&written.relationships, "relationship", relationship_name))
        .into_iter()
        .map(|(name, it)| Arc::new(read_relationship(&mut reader, name, it)))
        .collect();
    read_rules(&mut reader, &written.rules, None);
    Some(Declarations {
        name: name.unwrap_or_else(|| file.path.clone()),
        version: version.unwrap_or_else(|| "0.1.0".into()),
        description: prose(&written.description),
        when_to_use: prose(&written.when_to_use),
        write_rules: reader.texts(&written.write_rules),
        extends: reader.items(&written.extends),
        relationship_mode: reader.scalar(&written.relationship_mode),
        location: reader.location(written.name.as_ref().map_or(Span::empty(0), |name| name.span)),
        is_incomplete: !keys.unknown.found.is_empty() || written.name.is_none(),
        types,
        relationships,
        rules: reader.rules,
        mentions: reader.mentions,
    })
}

/// A parser reports these far from their cause, or in words that do not name it.
fn syntax_help(text: &str) -> String {
    let cause = |line: &str| match line {
        _ if line.starts_with("```") => Some("is a Markdown fence: remove it"),
        _ if line.trim_start_matches(' ').starts_with('\t') => {
            Some("is indented with a tab: use spaces")
        }
        _ if line.contains(":\u{a0}") || line.trim_start_matches(' ').starts_with('\u{a0}') => {
            Some("holds a non-breaking space: type an ordinary one")
        }
        _ => None,
    };
    match lines(text).zip(1..).find_map(|(line, number)| Some((number, cause(line)?))) {
        Some((number, cause)) => format!("line {number} {cause}"),
        None => "nothing in this schema applies until the file can be read".to_owned(),
    }
}

/// A name or version: the two are joined by `@` into a reference.
fn read_label(
    reader: &mut Reader,
    label: &Option<Located<String>>,
    key: &str,
) -> Option<CompactString> {
    let Located { value, span } = label.as_ref()?;
    if value.trim().is_empty() || value.contains(|c: char| c == '@' || c.is_control()) {
        reader.fault(
            *span,
            format!("this cannot be a schema's {key}"),
            "write one line without `@`",
        );
        return None;
    }
    Some(value.trim().into())
}
