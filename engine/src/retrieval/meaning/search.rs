//! The entities nearest in meaning to a text, or to another entity.

use serde::Serialize;
use wikic_embedding::{Model, ModelError, Request};
use wikic_search::{Closeness, Key, prose};

use super::opening::Setup;
use super::passages::{for_each_embedded, input, slots};
use super::upkeep::catch_up;
use crate::view::{Entity, Upkeep, View};

/// How far a search could go by meaning.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum MeaningStatus {
    /// Of the entities that were searched.
    Used {
        passages: usize,
        embedded: usize,
    },
    Unavailable {
        problem: String,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Sought<'a> {
    Question(&'a str),
    /// The text of a note that is being written, which must not wait for the model to load.
    Draft(&'a str),
    Entity(Entity<'a>),
}

/// The nearest of `among` that are wanted, and those of `also`, nearest first. The caller must be
/// allowed to read them all. The status is `None` if search by meaning is off.
pub(crate) fn nearest(
    view: &View<'_>,
    sought: Sought<'_>,
    among: &[Key],
    is_wanted: &dyn Fn(Key) -> bool,
    also: &[Key],
) -> (Vec<Closeness>, Option<MeaningStatus>) {
    let Some(setup) = &Setup::of(view) else { return (Vec::new(), None) };
    let (meaning, is_draft) = (&view.indexes.meaning, matches!(sought, Sought::Draft(_)));
    if is_draft && !meaning.is_loaded() {
        return (Vec::new(), None);
    }
    let searched = meaning.open(setup).and_then(|model| {
        let notes = &slots(view).0;
        let vector = &vector_of(view, sought, &model).map_err(|error| setup.problem(error))?;
        let request = Request { vector, notes, among, is_wanted, also };
        let mut near = meaning.vectors.read().nearest(&request);
        let missing = near.passages - near.embedded;
        if missing > 0 && !is_draft && catch_up(view, setup, &model, missing) {
            near = meaning.vectors.read().nearest(&request);
        }
        let found = near.found.iter().map(|it| Closeness {
            key: it.note,
            passage: it.passage,
            value: model.closeness(it.cosine),
        });
        Ok((
            found.collect(),
            MeaningStatus::Used { passages: near.passages, embedded: near.embedded },
        ))
    });
    match searched {
        Ok((found, status)) => (found, Some(status)),
        Err(problem) => {
            let problem = format!("{problem}, so search goes by words alone; run `wikic index`");
            (Vec::new(), Some(MeaningStatus::Unavailable { problem }))
        }
    }
}

/// Does before a write what a search for its draft would do while the write holds the lock.
pub(crate) fn prepare(view: &View<'_>) {
    let meaning = &view.indexes.meaning;
    let Some(setup) = &Setup::of(view) else { return };
    if (meaning.upkeep == Upkeep::Command || meaning.is_loaded())
        && let Ok(model) = meaning.open(setup)
    {
        slots(view);
        if meaning.upkeep == Upkeep::Command {
            catch_up(view, setup, &model, 0);
        }
    }
}

fn vector_of(view: &View<'_>, sought: Sought<'_>, model: &Model) -> Result<Vec<f32>, ModelError> {
    /// The start of a text says what it is about, and the time grows with its length.
    const LONGEST_BYTES: usize = 500;
    let start = |text: &str| {
        let text = prose(&text[..text.floor_char_boundary(4 * LONGEST_BYTES)]);
        text[..text.floor_char_boundary(LONGEST_BYTES)].to_owned()
    };
    match sought {
        Sought::Question(text) => model.embed_query(&start(text)),
        Sought::Draft(text) => model.embed_passage(&start(text)),
        Sought::Entity(entity) => {
            let slots = slots(view);
            if let Some(mean) =
                view.indexes.meaning.vectors.read().mean(&slots.0[entity.file.index()])
            {
                return Ok(mean);
            }
            let mut first = None;
            for_each_embedded(&entity, |it| _ = first.get_or_insert_with(|| input(&entity, &it)));
            model.embed_passage(&first.unwrap_or_default())
        }
    }
}
