//! From a cursor and a typed name to a `Rename`.

use super::navigation::{is_title, place_of_link};
use super::{Change, Subject, subject_at};
use crate::rename::{Move, Plan, Rename};
use crate::resolve::FragmentTarget;
use crate::syntax::fits_wiki_link;
use crate::text::{Span, excerpt, file_names_for, is_portable_name, slug};
use crate::{FileId, Snapshot, paths};

/// What a rename at some cursor is about.
pub struct Renameable<'a> {
    /// The text at the cursor that stands for it.
    pub span: Span,
    /// What the editor offers for editing.
    pub name: &'a str,
    thing: Thing,
}

enum Thing {
    File(FileId),
    /// A title that the file is named after, so that both change.
    Title(FileId),
    Heading(FileId, usize),
    Block(FileId, usize),
    Tag,
}

/// On a link, what it names; on nothing in particular, the file itself. The error is a message.
pub fn renameable_at<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    offset: usize,
) -> Result<Renameable<'a>, String> {
    let of_file = |file, span| Renameable {
        span,
        name: paths::without_note_extension(paths::file_name(snapshot.path(file))),
        thing: Thing::File(file),
    };
    let of_place = |file, place: FragmentTarget, span| {
        let document = snapshot.document(file);
        let (thing, name) = match place {
            FragmentTarget::Heading(index) => {
                (Thing::Heading(file, index), document.headings[index].text_span)
            }
            FragmentTarget::Block(index) => (Thing::Block(file, index), place.span(document)),
            _ => return Err("only a heading or a block id can be renamed here".to_owned()),
        };
        Ok(Renameable { span, name: &snapshot.text(file)[name], thing })
    };
    // Editors reject a range that the cursor is not in.
    let at_cursor = |span: Span| if span.touches(offset) { span } else { Span::empty(offset) };
    match subject_at(snapshot, file, offset) {
        Some((Subject::Link(index, link), _)) => {
            let missing =
                |name: &str| format!("`{}` does not exist, so it cannot be renamed", excerpt(name));
            let target =
                snapshot.resolutions(file)[index].file().ok_or_else(|| missing(&link.target))?;
            match link
                .fragment
                .as_ref()
                .filter(|it| it.span.touches(offset) || link.target.is_empty())
            {
                Some(fragment) => {
                    let place = place_of_link(snapshot, file, index)
                        .ok_or_else(|| missing(&fragment.text))?;
                    of_place(target, place, at_cursor(fragment.span))
                }
                None => Ok(of_file(target, at_cursor(link.target_span))),
            }
        }
        Some((Subject::Place(place), span)) => {
            let heading = of_place(file, place, at_cursor(span))?;
            let names_file =
                [heading.name, &slug(heading.name)].contains(&of_file(file, span).name);
            Ok(if names_file && is_title(snapshot, file, place) {
                Renameable { thing: Thing::Title(file), ..heading }
            } else {
                heading
            })
        }
        Some((Subject::Tag(name), span)) => {
            Ok(Renameable { span: at_cursor(span), name, thing: Thing::Tag })
        }
        Some(_) => Err("this name belongs to the schema; change it there".into()),
        None if snapshot.document(file).entries().iter().any(|it| it.key_span.touches(offset)) => {
            Err("to rename a field in every note, run `wikic refactor rename-field`".into())
        }
        None => Ok(of_file(file, Span::empty(offset))),
    }
}

impl Renameable<'_> {
    /// A file's name with a `/` is a path: from its folder after `./` or `../`, else from its mem's.
    pub fn to(&self, snapshot: &Snapshot, name: &str) -> Result<Rename, String> {
        let name = name.trim();
        if name.is_empty() {
            return Err("the new name is empty".into());
        }
        let path_named = |file, name: &str| {
            let old = snapshot.path(file);
            let is_from_mem =
                name.contains('/') && !name.starts_with("./") && !name.starts_with("../");
            let folder = if is_from_mem { &snapshot.mem(file).path } else { paths::folder_of(old) };
            let has_extension =
                if paths::is_note(old) { paths::is_note } else { paths::is_document };
            let extension = match old.rfind('.') {
                Some(dot) if paths::is_document(old) && !has_extension(name) => &old[dot..],
                _ => "",
            };
            paths::join(folder, &format!("{name}{extension}"))
        };
        Ok(match self.thing {
            Thing::File(file) => {
                let to = path_named(file, name);
                if !is_portable_name(paths::file_name(&to)) {
                    let shown = excerpt(paths::file_name(&to));
                    return Err(format!(
                        "not every system can hold a file named `{shown}`; choose another name"
                    ));
                }
                Rename::Paths(vec![Move { from: snapshot.path(file).to_string(), to }])
            }
            Thing::Title(file) => {
                let is_verbatim =
                    paths::without_note_extension(paths::file_name(snapshot.path(file)))
                        != slug(self.name);
                let can_name_a_file = is_portable_name(&format!("{name}.md"))
                    && fits_wiki_link(name)
                    && !name.contains('/')
                    && !name.starts_with('.');
                let slugged = file_names_for(name).next().unwrap_or_default();
                let stem = if is_verbatim && can_name_a_file {
                    name
                } else {
                    paths::without_note_extension(&slugged)
                };
                Rename::Entity { file, title: name.into(), path: path_named(file, stem) }
            }
            Thing::Heading(file, index) => Rename::Heading { file, index, text: name.into() },
            Thing::Block(file, index) => {
                Rename::BlockId { file, index, id: name.trim_start_matches('^').into() }
            }
            Thing::Tag => {
                Rename::Tag { from: self.name.into(), to: name.trim_start_matches('#').into() }
            }
        })
    }
}

impl From<Plan> for Change {
    fn from(plan: Plan) -> Change {
        let edits = plan.edits.into_iter().map(|it| (it.file, it.edits)).collect();
        Change { created: None, edits, settings: plan.settings, moves: plan.moves }
    }
}
