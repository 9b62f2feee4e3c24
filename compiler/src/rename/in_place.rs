//! The edits of the renamed thing itself: a title, a heading, a block id or a tag.

use super::referrers::Astray;
use super::{EditsByFile, Obstacle, Rename};
use crate::syntax::{self, Dialect, Document, MarkKind, double_quoted, heading_source};
use crate::text::{Span, TextEdit, apply_edits, fold, line_ending};
use crate::{FileId, Snapshot, edit, paths};

pub(super) fn edits(
    snapshot: &Snapshot,
    rename: &Rename,
    wanted: &dyn Fn(FileId) -> bool,
    found: &mut Vec<Obstacle>,
) -> EditsByFile {
    let note = |file: &FileId| Note::of(snapshot, *file);
    let results = match rename {
        Rename::Paths(_) => Vec::new(),
        Rename::Entity { file, title, path } => vec![(*file, note(file).title(title.trim(), path))],
        Rename::Heading { file, index, text } => {
            vec![(*file, note(file).heading(*index, text.trim()))]
        }
        Rename::BlockId { file, index, id } => {
            vec![(*file, note(file).block_id(*index, id.trim().trim_start_matches('^')))]
        }
        Rename::Tag { from, to } => {
            let [from, to] = [from, to].map(|tag| tag.trim().trim_start_matches('#'));
            if !syntax::parse(&format!("#{to}")).marks.iter().any(|it| it.span.len() == to.len()) {
                found
                    .push(invalid(to, "a tag is letters, digits, `_`, `-` and `/`, and no number"));
                return EditsByFile::default();
            }
            let files = Vec::from_iter(snapshot.entities().filter(|it| wanted(*it)));
            snapshot.map_files(&files, |it, file| (file, Note::of(it, file).tag(&fold(from), to)))
        }
    };
    let mut by_file = EditsByFile::default();
    for (file, result) in results {
        let mut edits = result.map_err(|obstacle| found.push(obstacle)).unwrap_or_default();
        edits.retain(|edit| snapshot.text(file)[edit.span] != edit.text);
        by_file.extend((!edits.is_empty()).then_some((file, edits)));
    }
    by_file
}

/// Another text of a file, with these tags and headings renamed. No link follows.
pub(crate) fn renamed_in(
    snapshot: &Snapshot,
    file: FileId,
    text: &str,
    renames: &[Rename],
) -> Result<String, Obstacle> {
    let document = &snapshot.parse_as(file, text);
    let note = Note { text, document, ..Note::of(snapshot, file) };
    let mut edits = Vec::new();
    for rename in renames {
        edits.extend(match rename {
            Rename::Heading { index, text, .. } => note.heading(*index, text)?,
            Rename::Tag { from, to } => note.tag(&fold(from), to)?,
            _ => Vec::new(),
        });
    }
    apply_edits(text, &edits).ok_or_else(|| note.no_such_place())
}

type Edited = Result<Vec<TextEdit>, Obstacle>;

struct Note<'a> {
    dialect: Dialect,
    path: &'a str,
    text: &'a str,
    document: &'a Document,
    is_readable: bool,
}

impl<'a> Note<'a> {
    fn of(snapshot: &'a Snapshot, file: FileId) -> Note<'a> {
        Note {
            dialect: snapshot.site(file).dialect,
            path: snapshot.path(file),
            text: snapshot.text(file),
            document: snapshot.document(file),
            is_readable: snapshot.content(file).text().is_some(),
        }
    }

    fn title(&self, title: &str, new_path: &str) -> Edited {
        require_one_line(title)?;
        if !self.is_readable {
            return Err(self.no_such_place());
        }
        if self.document.title() == Some(title) {
            return Ok(Vec::new());
        }
        let field = self.document.field("title");
        let field = field.filter(|node| node.text().is_some_and(|it| !it.trim().is_empty()));
        let h1 = self.document.h1().filter(|h1| Some(&*h1.text) == self.document.title());
        let mut edits =
            Vec::from_iter(field.map(|it| self.title_field(it.span, title)).transpose()?);
        edits.extend(self.document.property("title").map(|it| TextEdit::replace(it.span, title)));
        edits.extend(h1.map(|h1| TextEdit::replace(h1.text_span, heading_source(title))));
        let added = usize::from(edits.is_empty());
        if edits.is_empty() {
            if paths::without_note_extension(paths::file_name(new_path)) == title {
                return Ok(edits);
            }
            edits.push(self.new_h1(title));
        }
        let is_right = self.reads(&edits, |new, _| {
            new.title() == Some(title)
                && new.headings.len() == self.document.headings.len() + added
                && new.entries().len() == self.document.entries().len()
        });
        is_right.then_some(edits).ok_or_else(|| invalid(title, "this note's title cannot hold it"))
    }

    /// The edit covers the whole of the old value, so that no link in it is mended as well.
    fn title_field(&self, value: Span, title: &str) -> Result<TextEdit, Obstacle> {
        let old = self.text;
        let new = edit::set_field(old, "title", &title.into()).map_err(|_| self.no_such_place())?;
        let start = shared_bytes(old[..value.start()].chars(), new.chars());
        let kept = shared_bytes(old[value.end()..].chars().rev(), new[start..].chars().rev());
        Ok(TextEdit::replace(Span::new(start, old.len() - kept), &new[start..new.len() - kept]))
    }

    fn new_h1(&self, title: &str) -> TextEdit {
        let (start, newline) = (self.document.body_start(), line_ending(self.text));
        // An outliner reads a page's properties only from its first lines.
        let last_property = self.document.properties.last().map(|it| it.value.span.end());
        let start = last_property.map_or(start, |end| crate::text::line_end(self.text, end));
        let (before, body) = self.text.split_at(start);
        let lead = if before.is_empty() || before.ends_with(['\n', '\r']) { "" } else { newline };
        let gap = if body.is_empty() || body.starts_with(['\n', '\r']) { "" } else { newline };
        TextEdit::insert(start, format!("{lead}# {}{newline}{gap}", heading_source(title)))
    }

    fn heading(&self, index: usize, source: &str) -> Edited {
        require_one_line(source)?;
        let old = self.document.headings.get(index).ok_or_else(|| self.no_such_place())?;
        let edits = vec![TextEdit::replace(old.text_span, source)];
        let is_right = self.reads(&edits, |new, text| {
            new.headings.len() == self.document.headings.len()
                && new.headings[index].level == old.level
                && text[new.headings[index].text_span] == *source
        });
        is_right.then_some(edits).ok_or_else(|| invalid(source, "this heading cannot hold it"))
    }

    fn block_id(&self, index: usize, id: &str) -> Edited {
        let ids = || self.document.marks_of(MarkKind::BlockId);
        let old = ids().nth(index).ok_or_else(|| self.no_such_place())?;
        if ids().any(|other| other != old && fold(&self.text[other]) == fold(id)) {
            return Err(Obstacle::TargetExists { path: format!("{}#^{id}", self.path) });
        }
        let edits = vec![TextEdit::replace(old, id)];
        let is_right = self.reads(&edits, |new, text| {
            new.marks_of(MarkKind::BlockId).nth(index).is_some_and(|it| text[it] == *id)
        });
        let cause = "a block id is letters, digits, `-` and `_`";
        is_right.then_some(edits).ok_or_else(|| invalid(id, cause))
    }

    fn tag(&self, folded_from: &str, to: &str) -> Edited {
        let renamed = |name: &str| {
            let outer =
                paths::ancestors(name).find(|it| !it.is_empty() && fold(it) == folded_from)?;
            Some(format!("{to}{}", &name[outer.len()..]))
        };
        let edit = |(name, span): (&str, Span)| {
            let new = renamed(name)?;
            let is_escaped = self.text[span] != *name;
            Some(TextEdit::replace(span, if is_escaped { double_quoted(&new) } else { new }))
        };
        let edits: Vec<_> = self.document.tags(self.text).filter_map(edit).collect();
        let Some(first) = edits.first().map(|edit| edit.span) else { return Ok(edits) };
        let wanted = self.document.tags(self.text).map(|it| renamed(it.0).unwrap_or(it.0.into()));
        let is_right = self.reads(&edits, |new, text| new.tags(text).map(|it| it.0).eq(wanted));
        is_right
            .then_some(edits)
            .ok_or_else(|| Obstacle::astray(Astray::Unspellable, self.path, self.text, first))
    }

    /// Whether the edited text has no new syntax problem, and passes `check`.
    fn reads(&self, edits: &[TextEdit], check: impl FnOnce(&Document, &str) -> bool) -> bool {
        apply_edits(self.text, edits).is_some_and(|text| {
            let new = syntax::parse_file(self.path, &text, self.dialect);
            new.problems.len() <= self.document.problems.len() && check(&new, &text)
        })
    }

    fn no_such_place(&self) -> Obstacle {
        Obstacle::NoSuchPlace { path: self.path.into() }
    }
}

fn shared_bytes(first: impl Iterator<Item = char>, second: impl Iterator<Item = char>) -> usize {
    first.zip(second).take_while(|(a, b)| a == b).map(|(shared, _)| shared.len_utf8()).sum()
}

fn require_one_line(name: &str) -> Result<(), Obstacle> {
    if name.is_empty() {
        return Err(invalid(name, "it is empty"));
    }
    if name.contains(char::is_control) {
        return Err(invalid(name, "it holds a line break or another control character"));
    }
    Ok(())
}

fn invalid(name: &str, cause: &'static str) -> Obstacle {
    Obstacle::InvalidName { name: name.into(), cause }
}
