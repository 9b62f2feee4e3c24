//! How a source is stored: its facts in the frontmatter, and its text in a code fence, where no
//! Markdown tool reads a link, heading or tag in it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use unicode_normalization::UnicodeNormalization;
use wikic_compiler::config::Visibility;
use wikic_compiler::edit::{without_blank_lines, yaml_entry};
use wikic_compiler::provenance::{CREATED, GENERATED, OWN, SESSION, VISIBILITY};
use wikic_compiler::schema::{EntityType, check_scalar, skeleton};
use wikic_compiler::syntax::Document;
use wikic_compiler::text::{file_stem_for, lines, one_line, without_bom};
use wikic_compiler::{Scope, paths, raw_text_span};
use wikic_workspace::ContentHash;

use crate::naming::{self, Folder};
use crate::plan::Plan;
use crate::refusal::{Code, Refusal};
use crate::view::View;

pub const KIND: &str = "kind";
pub const EXTERNAL_ID: &str = "external_id";
pub(crate) const TIMESTAMP: &str = "timestamp";
pub(crate) const LINK: &str = "link";
pub(crate) const SENDER: &str = "sender";
pub(crate) const RECIPIENTS: &str = "recipients";
/// The external id of what a source answers, which may not have been imported yet.
pub(crate) const ANSWERED_ID: &str = "in_reply_to_id";
pub(crate) const IN_REPLY_TO: &str = "in_reply_to";
pub(crate) const ATTACHED_TO: &str = "attached_to";

const FENCE_LABEL: &str = "text";
const LONGEST_TITLE: usize = 120;
const LONGEST_HEADER: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Message,
    Mail,
    Attachment,
    Meeting,
    Document,
    #[default]
    Observation,
}

#[derive(Debug, Default)]
pub struct NewSource {
    pub kind: Kind,
    pub title: String,
    /// With `\n` for every line ending, and no blank lines around it.
    pub text: String,
    pub external_id: Option<String>,
    pub timestamp: Option<Timestamp>,
    pub link: Option<String>,
    pub sender: Option<String>,
    pub recipients: Vec<String>,
    pub answered_id: Option<String>,
    /// Describes content that is not text, and ends with its SHA-256.
    pub not_stored: Option<String>,
}

impl NewSource {
    pub fn new(kind: Kind, title: &str, text: &str) -> NewSource {
        let text = without_bom(text).replace('\0', "\u{fffd}");
        let text = Vec::from_iter(lines(without_blank_lines(&text))).join("\n");
        let title = Some(shortened_line(title, LONGEST_TITLE)).filter(|title| !title.is_empty());
        NewSource {
            kind,
            title: title.unwrap_or_else(|| "Untitled".into()),
            text,
            ..NewSource::default()
        }
    }

    /// The id that it has elsewhere or, with none, one made of all that tells it from another.
    pub fn id(&self) -> String {
        let made = || {
            let time = self.timestamp.map(|it| it.to_string());
            // Stored ids and names rest on the first 16 of the digest's 64 digits.
            let not_stored =
                self.not_stored.as_deref().and_then(|it| it.get(..it.len().checked_sub(48)?));
            let facts =
                [self.sender.as_deref(), time.as_deref(), not_stored].map(|it| it.unwrap_or(""));
            let whole: String = [&facts.join("\n"), "\n", &self.text].concat().nfc().collect();
            format!("sha256:{}", ContentHash::of_bytes(whole.as_bytes()))
        };
        self.external_id.as_deref().map_or_else(made, header)
    }

    /// Importing the source again gives the same path.
    pub fn path_in(&self, folder: &str) -> String {
        path_for(folder, &self.title, &[&self.id(), &self.text])
    }

    /// Git may have changed the line endings of a stored text.
    pub fn has_text(&self, stored: &str) -> bool {
        lines(&self.text).flat_map(|it| it.nfc()).eq(lines(stored).flat_map(|it| it.nfc()))
    }

    /// The whole file. `more` follows the source's own fields.
    pub fn file_text(&self, source_type: &EntityType, more: Vec<(&str, Value)>) -> String {
        let text = |value: &Option<String>| Value::from(value.as_deref().map(header));
        let is_valid = |key, value: &str| {
            source_type.field(key).is_none_or(|it| check_scalar(it, value).is_ok())
        };
        let recipients = Vec::from_iter(self.recipients.iter().map(|it| header(it)));
        let own = [
            ("type", source_type.name.as_str().into()),
            (KIND, serde_json::to_value(self.kind).unwrap_or_default()),
            (EXTERNAL_ID, self.id().into()),
            (TIMESTAMP, self.timestamp.map(|it| it.to_string()).into()),
            (LINK, self.link.as_deref().filter(|it| is_valid(LINK, it)).into()),
            (SENDER, text(&self.sender)),
            (RECIPIENTS, Some(recipients).filter(|it| !it.is_empty()).into()),
            (ANSWERED_ID, text(&self.answered_id)),
            ("not_stored", text(&self.not_stored)),
        ];
        let fields = own.into_iter().chain(more).filter(|(_, value)| !value.is_null());
        let yaml: String = fields.map(|(key, value)| yaml_entry(key, &value) + "\n").collect();
        let longest = self.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let title = skeleton(None, &self.title);
        format!("---\n{yaml}---\n\n{title}\n{fence}{FENCE_LABEL}\n{}\n{fence}\n", self.text)
    }
}

/// Where sources go, and their type. With no scope, it is the one mem that has such a type.
pub fn folder_for_sources<'v>(
    view: &'v View<'_>,
    scope: Option<&Scope>,
    visibility: Option<Visibility>,
) -> Result<(Folder<'v>, &'v EntityType), Refusal> {
    let able =
        Vec::from_iter(view.mems().filter(|it| it.source_type().is_some()).map(|it| it.name));
    let only = if let [mem] = able[..] { Some(Scope::from(mem)) } else { None };
    let no_type = || {
        Refusal::new(Code::UnknownEntityType, "no schema of this mem has a `raw` type for sources")
            .with_detail("mems", &able)
            .with_remedy("add `memory@1.0.0` to the mem's `schemas` in wikic.toml")
    };
    able.first().ok_or_else(no_type)?;
    let scope = view.memory_scope(scope.or(only.as_ref()));
    let folder = naming::folder_of_scope(view, scope.as_ref(), visibility)?;
    let source_type = folder.mem.source_type().ok_or_else(no_type)?;
    Ok((folder, source_type))
}

/// A name that is safe whatever the title is, and the same wherever `identity` is.
pub fn path_for(folder: &str, title: &str, identity: &[&str]) -> String {
    const LONGEST_SLUG_BYTES: usize = 60;
    let stem = file_stem_for(title, LONGEST_SLUG_BYTES);
    let hash = ContentHash::of_bytes(String::from_iter(identity.join("\n").nfc()).as_bytes());
    paths::join(folder, &format!("{stem}-{}.md", &hash[..10]))
}

/// A link to a file of the folder's mem, which need not exist yet.
pub fn link_to(folder: &Folder<'_>, path: &str) -> String {
    format!("[[{}]]", paths::without_note_extension(folder.mem.relative(path)))
}

/// The stamps of a new file.
pub fn provenance(
    view: &View<'_>,
    plan: &Plan,
    folder: &Folder<'_>,
    session: Option<&str>,
) -> Vec<(&'static str, Value)> {
    let is_program = !view.caller().is_person();
    let own = [(SESSION, session.filter(|_| is_program)), (VISIBILITY, folder.visibility_stamp())];
    let own =
        Map::from_iter(own.into_iter().filter_map(|(key, it)| Some((key.into(), it?.into()))));
    let stamps = [
        Some((CREATED, plan.stamp().into())),
        is_program.then(|| (GENERATED, json!({"by": view.caller().credit(), "at": plan.stamp()}))),
        (!own.is_empty()).then(|| (OWN, own.into())),
    ];
    stamps.into_iter().flatten().collect()
}

/// What a source says: the inside of its fence or, where a person wrote the file, all between its
/// title and its relationships.
pub(crate) fn stored_text<'a>(document: &Document, text: &'a str) -> &'a str {
    let body = without_blank_lines(&text[raw_text_span(document, text)]);
    let fence = &body[..body.len() - body.trim_start_matches('`').len()];
    let inside =
        body[fence.len()..].strip_prefix(FENCE_LABEL).and_then(|it| it.strip_suffix(fence));
    inside.filter(|_| fence.len() >= 3).map_or(body, without_blank_lines)
}

/// At most `longest` characters, cut at a word where there is one.
pub fn shortened_line(text: &str, longest: usize) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty());
    let line = Vec::from_iter(words.take(longest)).join(" ");
    if line.chars().count() <= longest {
        return line;
    }
    let kept: String = line.chars().take(longest.saturating_sub(1)).collect();
    let whole_words = kept.rsplit_once(' ').map(|it| it.0).filter(|it| it.len() * 2 > kept.len());
    format!("{}…", whole_words.unwrap_or(&kept))
}

/// A header's value as it is stored, with nothing that could be a link. A long one keeps its end, which is where an address stands.
pub(crate) fn header(value: &str) -> String {
    let line = one_line(value).replace('[', "(").replace(']', ")");
    line[line.floor_char_boundary(line.len().saturating_sub(LONGEST_HEADER))..].into()
}
