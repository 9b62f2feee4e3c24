//! The passages that are embedded.

use std::convert::Infallible;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wikic_compiler::FileId;
use wikic_compiler::provenance::{GENERATED, OWN, VERIFIED};
use wikic_compiler::schema::parse_instant;
use wikic_compiler::syntax::Node;
use wikic_embedding::{PassageHash, Slot};
use wikic_search::{Hit, LONGEST_PASSAGE_BYTES, for_each_passage, prose};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::retrieval::passages::{BodyPassage, PROPERTIES};
use crate::view::{Entity, View};

/// A shorter paragraph says too little alone. Joining by this rule, and not up to a size, keeps an
/// edit from moving the bounds of the passages after it.
const SHORTEST_BYTES: usize = 200;
/// Changes whenever `input` would give another text for the same passage.
const INPUT_FORMAT: u64 = 1;

/// Its body, its properties as one passage, or else its title alone.
pub(super) fn for_each_embedded(entity: &Entity<'_>, mut visit: impl FnMut(BodyPassage<'_>)) {
    let mut is_empty = true;
    let mut visit = |passage: BodyPassage<'_>, is_last_resort: bool| {
        if std::mem::take(&mut is_empty) || !is_last_resort {
            visit(passage);
        }
    };
    if entity.traits().raw {
        for_each_passage(entity.stored_text(), SHORTEST_BYTES, |headings, text| {
            visit(BodyPassage { section: "content", headings, text }, false);
        });
    } else {
        entity.for_each_passage(SHORTEST_BYTES, |passage| visit(passage, false));
        let text = &properties(entity);
        if !text.is_empty() {
            visit(BodyPassage { section: PROPERTIES, headings: &[], text }, false);
        }
    }
    visit(BodyPassage { section: "title", headings: &[], text: entity.title() }, true);
}

/// The section's key and the text of the passage that makes an entity a hit by meaning.
pub fn nearest_passage(entity: &Entity<'_>, hit: &Hit) -> Option<(String, String)> {
    let (index, mut found, mut count) = (hit.nearest_passage()?, None, 0);
    for_each_embedded(entity, |passage| {
        if count == index {
            found = Some((passage.section.into(), passage.text.into()));
        }
        count += 1;
    });
    found
}

pub(super) fn hash(entity: &Entity<'_>, passage: &BodyPassage<'_>) -> PassageHash {
    let parts = [entity.title(), passage.text].into_iter().chain(passage.headings.iter().copied());
    parts.fold(INPUT_FORMAT, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
}

/// What the model reads.
pub(super) fn input(entity: &Entity<'_>, passage: &BodyPassage<'_>) -> String {
    const LONGEST_HEADING_BYTES: usize = 150;
    let above = [entity.title()].into_iter().chain(passage.headings.iter().copied());
    let above =
        Vec::from_iter(above.map(|it| &it[..it.floor_char_boundary(LONGEST_HEADING_BYTES)]));
    if passage.text == entity.title() {
        return above.join(": ");
    }
    let text = format!("{}\n{}", above.join(": "), passage.text);
    // Markup takes tokens, and makes all that has it look alike.
    prose(&text).replace(['[', ']', '*', '`', '|', '#'], " ")
}

/// Those that say what it is, as the file has them. A stamp would change the passage with every edit.
fn properties(entity: &Entity<'_>) -> String {
    let says_something = |item: &Node| {
        item.text().is_some_and(|it| parse_instant(it).is_none() && !it.contains("://"))
    };
    let declared = entity.entity_type().map_or(&[][..], |it| &it.fields);
    let (mut lines, mut has_own) = (Vec::new(), false);
    for entry in entity.document().entries() {
        let key = entry.key.as_str();
        let is_skipped = matches!(key, "title" | GENERATED | VERIFIED | OWN)
            || (key == "type" && entity.document().declared_type().is_some())
            || declared.iter().any(|field| field.name == key && !field.allowed.is_empty());
        if !is_skipped && entry.value.items().iter().any(says_something) {
            lines.extend(
                entity
                    .text()
                    .get(entry.key_span.start()..entry.value.span.end())
                    .map(str::trim_end),
            );
            has_own |= !matches!(key, "tags" | "aliases");
        }
    }
    let mut text = if has_own { lines.join("\n").replace('\r', "") } else { String::new() };
    text.truncate(text.floor_char_boundary(LONGEST_PASSAGE_BYTES));
    text
}

/// For each entity, readable or not, the slots of its passages. By key.
#[derive(Default)]
pub(super) struct PassageSlots(pub Vec<Box<[Slot]>>);

pub(super) fn slots(view: &View<'_>) -> Arc<PassageSlots> {
    let Ok(slots) =
        view.indexes.derived.current(view.workspace, |slots: &mut PassageSlots, changed| {
            // A removed file keeps its slots, but no search asks for it.
            let files = match changed {
                Some(paths) => entities_at(view, paths),
                None => view.snapshot.entities().collect(),
            };
            slots.0.resize(view.snapshot.file_id_limit(), Box::default());
            for files in files.chunks(4096) {
                let hashes = hashes(view, files);
                let mut vectors = view.indexes.meaning.vectors.write();
                for (file, hashes) in files.iter().zip(hashes) {
                    slots.0[file.index()] = hashes.into_iter().map(|it| vectors.slot(it)).collect();
                }
            }
            Ok::<_, Infallible>(())
        });
    slots
}

pub(super) fn entities_at<'a>(
    view: &View<'_>,
    paths: impl IntoIterator<Item = &'a Arc<str>>,
) -> Vec<FileId> {
    let files = FxHashSet::from_iter(paths.into_iter().filter_map(|path| view.snapshot.file(path)));
    files.into_iter().filter(|file| view.snapshot.is_entity(*file)).collect()
}

pub(super) fn hashes(view: &View<'_>, files: &[FileId]) -> Vec<Vec<PassageHash>> {
    let entities = Vec::from_iter(files.iter().map(|file| view.entity_unchecked(*file)));
    let of_entity = |entity: &Entity<'_>| {
        let mut hashes = Vec::new();
        entity
            .without_keeping(|it| for_each_embedded(it, |passage| hashes.push(hash(it, &passage))));
        hashes
    };
    entities.par_iter().with_min_len(64).map(of_entity).collect()
}
