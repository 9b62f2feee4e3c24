//! Merging a note into another with all of its text, so that its file can go.

use serde_json::Value;
use wikic_compiler::edit::{self, Edited, Merged, NewRow, field_value};
use wikic_compiler::provenance::{CREATED, GENERATED, MODIFIED, OWN, VERIFIED};
use wikic_compiler::resolve::github_slug;
use wikic_compiler::syntax::{self, Document, Link, MarkKind};
use wikic_compiler::text::{apply_edits, excerpt, fold, lines};
use wikic_compiler::{FileId, Snapshot};
use wikic_engine::refusal::Refusal;

use super::planner::{Planner, invalid};
use super::recorded_links::retargeted;

/// They speak of the note that goes. Its names become aliases.
const OWN_KEYS: [&str; 8] = ["title", "aliases", "id", GENERATED, VERIFIED, OWN, CREATED, MODIFIED];

impl Planner<'_, '_, '_> {
    /// Gives `survivor` the text and the fields of `source`, and removes that.
    pub(super) fn absorb(&mut self, source: FileId, survivor: FileId) -> Result<(), Refusal> {
        let snapshot = self.view.snapshot();
        let (from, path) = (snapshot.path(source), snapshot.path(survivor));
        let refusal = |cause: &str, remedy: &str| {
            invalid(
                format!("`{}` cannot be merged into `{}`: {cause}", excerpt(from), excerpt(path)),
                remedy,
            )
        };
        if [source, survivor].iter().map(|it| snapshot.traits(*it)).any(|it| it.raw || it.quoted) {
            return Err(refusal(
                "a source or a quote is kept word for word",
                "use `wikic review merge`",
            ));
        }
        if self.view.visibility(from) < self.view.visibility(path) {
            return Err(refusal("its text would get more readers", "promote it first"));
        }
        self.files.text(from)?;
        let text = with_links_from(snapshot, source, survivor).ok_or_else(|| {
            refusal("one of its links cannot be spelled there", "edit that link first")
        })?;
        let (document, old) = (syntax::parse(&text), self.files.text(path)?);
        if document.frontmatter.as_ref().is_some_and(|it| it.is_partial) {
            return Err(refusal("its frontmatter cannot be read", "mend it first"));
        }
        if let Some(label) = clashing_label(&text, &old) {
            return Err(refusal(
                &format!("both define `[{}]`", excerpt(label)),
                "give one of them another label",
            ));
        }
        if let Some(id) = clashing_id(&text, &old) {
            return Err(refusal(
                &format!("both have a block or anchor with the id `{}`", excerpt(id)),
                "give one of them another id",
            ));
        }
        let mut left = Vec::new();
        let merged =
            with_fields(&old, &document, &mut left).and_then(|it| edit::merge_bodies(&it, &text));
        let Merged { text: mut merged, repeated } =
            merged.map_err(|error| refusal(&error.to_string(), "mend that first"))?;
        if let Some(heading) =
            repeated.iter().find(|it| is_linked(snapshot, [source, survivor], it))
        {
            return Err(refusal(
                &format!(
                    "both have a heading `{}`, in different places, and a link leads to it",
                    excerpt(heading)
                ),
                "rename one of the two headings",
            ));
        }
        // `copy_rows` takes those that lead to a note.
        for (row, original) in document.rows.iter().zip(&snapshot.document(source).rows) {
            let target = &document.links[row.link as usize].target;
            if text[row.span.range()].contains(['\n', '\r'])
                || text[row.span.range()].contains("<!--")
            {
                left.push(format!("what stands with the row {} {target}", row.name));
            } else if snapshot.resolutions(source)[original.link as usize].file().is_none() {
                let new = NewRow {
                    name: &row.name,
                    target,
                    description: &text[row.description.range()],
                    facts: "",
                };
                merged = edit::add_row(&merged, &new)
                    .map_err(|error| refusal(&format!("a row {error}"), "edit it first"))?;
            }
        }
        self.files.set_text(path, &merged);
        self.files.remove(from);
        self.not_merged.extend(
            left.into_iter().map(|it| format!("`{path}` did not get {} of `{from}`", excerpt(&it))),
        );
        Ok(())
    }
}

/// The text of `source`, with links that mean in `place` what they meant.
fn with_links_from(snapshot: &Snapshot, source: FileId, place: FileId) -> Option<String> {
    let text = snapshot.text(source);
    let astray = snapshot.links(source).filter_map(|(link, resolution)| {
        let to = resolution.file().map(|it| if it == source { place } else { it })?;
        let stays = link.target.is_empty()
            || snapshot.resolve(place, &link.target, link.syntax).file() == Some(to);
        (!stays).then_some((link, to))
    });
    let edits = astray.map(|(link, to): (&Link, FileId)| {
        retargeted(snapshot, snapshot.path(place), text, link, to)
    });
    apply_edits(text, &edits.collect::<Option<Vec<_>>>()?)
}

/// A footnote or a link's label that the two texts define in different ways.
fn clashing_label<'a>(one: &'a str, other: &'a str) -> Option<&'a str> {
    let definitions =
        |text: &'a str| lines(text).filter_map(|it| it.strip_prefix('[')?.split_once("]:"));
    let known = rustc_hash::FxHashMap::from_iter(definitions(other));
    definitions(one)
        .find(|(label, rest)| known.get(label).is_some_and(|it| it != rest))
        .map(|it| it.0)
}

/// An id that both texts have. Links to the one would lead to the other.
fn clashing_id<'a>(one: &'a str, other: &str) -> Option<&'a str> {
    let documents = [one, other].map(syntax::parse);
    [MarkKind::BlockId, MarkKind::Anchor].into_iter().find_map(|kind| {
        let known = rustc_hash::FxHashSet::from_iter(
            documents[1].marks_of(kind).map(|it| fold(&other[it])),
        );
        documents[0].marks_of(kind).map(|it| &one[it]).find(|it| known.contains(&fold(it)))
    })
}

/// Whether a link names this heading in one of the files, and no heading above it.
fn is_linked(snapshot: &Snapshot, files: [FileId; 2], heading: &str) -> bool {
    let slug = github_slug(heading);
    let referrers = files.iter().flat_map(|it| snapshot.possible_referrers(*it)).chain(files);
    referrers.flat_map(|it| snapshot.links(it)).any(|(link, to)| {
        to.file().is_some_and(|it| files.contains(&it))
            && link.fragment.as_ref().is_some_and(|it| github_slug(&it.text) == slug)
    })
}

/// Lists are joined. Of two other values the survivor's stays, and the other is noted in `left`.
fn with_fields(text: &str, source: &Document, left: &mut Vec<String>) -> Edited {
    let (own, mut text) = (Document::of_frontmatter(text), text.to_owned());
    let items = |node: &syntax::Node| {
        Vec::from_iter(node.items().iter().map(field_value).filter(|it| it != ""))
    };
    for entry in source.entries().iter().filter(|it| !OWN_KEYS.contains(&it.key.as_str())) {
        let (theirs, known) = (field_value(&entry.value), own.field(&entry.key));
        let mut joined = known.map(items).unwrap_or_default();
        let added =
            Vec::from_iter(items(&entry.value).into_iter().filter(|it| !joined.contains(it)));
        let is_list = theirs.is_array()
            || entry.key == "tags"
            || known.is_some_and(|it| field_value(it).is_array());
        if added.is_empty() {
            continue;
        } else if joined.is_empty() {
            text = edit::set_field(&text, &entry.key, &theirs)?;
        } else if is_list {
            joined.extend(added);
            text = edit::set_field(&text, &entry.key, &Value::from(joined))?;
        } else {
            left.push(format!("`{}: {theirs}`", entry.key));
        }
    }
    Ok(text)
}
