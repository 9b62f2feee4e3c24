//! The kinds of name, and where a workspace has each.

use compact_str::CompactString;

use crate::graph::typed_links;
use crate::query::entry_named;
use crate::schema::{COMMON_KEYS, SchemaSet};
use crate::text::{excerpt, fold};
use crate::{FileId, Snapshot, paths};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Vocabulary {
    Properties,
    Relationships,
    Types,
    Folders,
    Tags,
    /// The names of files, and of what links lead to, be it there or not.
    Links,
    ValuesOf(CompactString),
}

/// With repeats, and computed only as far as they are read.
pub(crate) type Words<'a> = Box<dyn Iterator<Item = &'a str> + 'a>;

impl Vocabulary {
    pub fn in_files<'a>(
        &self,
        snapshot: &'a Snapshot<'a>,
        files: impl Iterator<Item = FileId> + 'a,
    ) -> Words<'a> {
        let has_attachments = matches!(self, Vocabulary::Folders | Vocabulary::Links);
        let files =
            files.filter(move |file| has_attachments || paths::is_note(snapshot.path(*file)));
        let defaults = move |file| {
            let fields = snapshot.type_definition(file).into_iter().flat_map(|it| &it.fields);
            fields.filter(|it| !it.default.is_empty())
        };
        match self.clone() {
            Vocabulary::Properties => Box::new(files.flat_map(move |file| {
                let written = snapshot.head(file).entries().iter().map(|it| it.key.as_str());
                written.chain(defaults(file).map(|it| it.name.as_str()))
            })),
            Vocabulary::Relationships => Box::new(files.flat_map(move |file| {
                let targets = snapshot.targets(file);
                // Only the text has the relationship of a link that leads nowhere.
                let is_whole = targets.len() == snapshot.summary(file).link_count as usize
                    && targets.iter().all(|it| it.is_outgoing);
                if is_whole {
                    return Vec::from_iter(targets.iter().filter_map(|it| it.relationship));
                }
                let typed = typed_links(snapshot.document(file), snapshot.type_definition(file));
                typed.map(|it| it.relationship).collect()
            })),
            Vocabulary::Types => Box::new(files.filter_map(move |file| {
                let defined = snapshot.type_definition(file).map(|it| it.name.as_str());
                defined.or(snapshot.exports(file).declared_type.as_deref())
            })),
            Vocabulary::Folders => Box::new(
                files.flat_map(move |file| with_parents(paths::folder_of(snapshot.path(file)))),
            ),
            Vocabulary::Tags => Box::new(files.flat_map(move |file| {
                let (text, head) = snapshot.data(file).head();
                head.tags(text).flat_map(|it| with_parents(it.0))
            })),
            Vocabulary::Links => Box::new(files.flat_map(move |file| {
                let targets =
                    snapshot.data(file).links().1.links.iter().map(|it| it.target.as_str());
                targets.chain([&**snapshot.path(file)]).map(last_name)
            })),
            Vocabulary::ValuesOf(name) => Box::new(files.flat_map(move |file| {
                let entry = entry_named(snapshot.head(file), &name);
                let items = entry.into_iter().flat_map(|it| it.value.items());
                let default = defaults(file).find(|it| it.name == name);
                let written = items.filter_map(|it| Some(it.text()?.trim_matches(['[', ']'])));
                written.chain(default.into_iter().flat_map(|it| &it.default).map(|it| it.as_str()))
            })),
        }
    }

    /// Those that schemas provide for, whether or not a note has them.
    pub fn in_schemas<'a>(&self, schemas: &'a SchemaSet) -> Words<'a> {
        let fields = schemas.types().flat_map(|it| &it.fields);
        match self.clone() {
            Vocabulary::Properties => {
                Box::new(fields.map(|it| it.name.as_str()).chain(COMMON_KEYS))
            }
            Vocabulary::Relationships => {
                let sources = schemas.types().map(|it| Some(it.name.as_str())).chain([None]);
                Box::new(
                    sources.flat_map(|it| schemas.relationships(it)).map(|it| it.name.as_str()),
                )
            }
            Vocabulary::Types => Box::new(schemas.types().map(|it| it.name.as_str())),
            Vocabulary::ValuesOf(name) => {
                let named = fields.filter(move |it| it.name == name);
                Box::new(named.flat_map(|it| &it.allowed).map(|it| it.as_str()))
            }
            Vocabulary::Folders | Vocabulary::Tags | Vocabulary::Links => {
                Box::new(std::iter::empty())
            }
        }
    }

    /// The same for all spellings that an expression takes as one.
    pub(super) fn key(&self, name: &str) -> CompactString {
        match self {
            Vocabulary::Properties | Vocabulary::Relationships => name.to_ascii_lowercase().into(),
            Vocabulary::Folders | Vocabulary::Tags => fold(name),
            Vocabulary::Links | Vocabulary::Types | Vocabulary::ValuesOf(_) => {
                let name = if *self == Vocabulary::Links { last_name(name) } else { name };
                crate::config::composed(name).into()
            }
        }
    }

    pub(super) fn lack_of(&self, name: &str) -> String {
        let name = excerpt(name);
        match self {
            Vocabulary::Properties => format!("no note has a property `{name}`"),
            Vocabulary::Relationships => format!("no note has a relationship `{name}`"),
            Vocabulary::Types => format!("no note has the type `{name}`"),
            Vocabulary::Folders => format!("no file is in a folder `{name}`"),
            Vocabulary::Tags => format!("no note has a tag `{name}`"),
            Vocabulary::Links => format!("no file is named `{name}`, and no note links to it"),
            Vocabulary::ValuesOf(key) => format!("no note has `{name}` as its `{}`", excerpt(key)),
        }
    }
}

/// `a/b`, then `a`.
fn with_parents(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| Some(it.rsplit_once('/')?.0)).filter(|it| !it.is_empty())
}

fn last_name(target: &str) -> &str {
    paths::without_note_extension(paths::file_name(target))
}
