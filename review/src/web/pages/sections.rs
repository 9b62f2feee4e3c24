//! How the inbox is arranged: what needs a look first, and then each session by note.

use rustc_hash::FxHashMap;

use crate::{Group, Item, Kind, Presence};

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Heading {
    Risky,
    Gone,
    /// By its place among the sessions.
    Session(usize),
    Deferred,
    /// What the person may see, but not decide on.
    Others,
}

pub(super) struct Section<'a> {
    pub heading: Heading,
    /// The changes of each note, the oldest first.
    pub rows: Vec<Vec<&'a Item>>,
    /// For a session: all of it that waits for the person, also what other sections show.
    pub session: Vec<&'a Item>,
}

impl Heading {
    /// The filter that shows all of the section.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Heading::Risky => Some(Kind::Risky),
            Heading::Gone => Some(Kind::Gone),
            Heading::Deferred => Some(Kind::Deferred),
            Heading::Session(_) | Heading::Others => None,
        }
    }
}

/// `items` has the oldest first.
pub(super) fn sections(items: &[Item]) -> Vec<Section<'_>> {
    let (mut sessions, mut rows) = (FxHashMap::default(), FxHashMap::default());
    let mut sections = FxHashMap::<Heading, Section<'_>>::default();
    let empty = |heading| Section { heading, rows: Vec::new(), session: Vec::new() };
    for item in items {
        let count = sessions.len();
        let session = Heading::Session(*sessions.entry(&item.session).or_insert(count));
        let heading = match () {
            _ if !item.may_decide => Heading::Others,
            _ if item.group == Group::Deferred => Heading::Deferred,
            _ if item.presence == Presence::Gone => Heading::Gone,
            _ if !item.risks.is_empty() => Heading::Risky,
            _ => session,
        };
        if !matches!(heading, Heading::Others | Heading::Deferred) {
            sections.entry(session).or_insert_with(|| empty(session)).session.push(item);
        }
        let section = sections.entry(heading).or_insert_with(|| empty(heading));
        // Only within a session do the changes of a note share a row, and so a button.
        let key = if heading == session { item.path.as_str() } else { item.change_id.as_str() };
        let row = *rows.entry((heading, key)).or_insert(section.rows.len());
        if row == section.rows.len() {
            section.rows.push(Vec::new());
        }
        section.rows[row].push(item);
    }
    let mut sections = Vec::from_iter(sections.into_values());
    sections.sort_by_key(|it| it.heading);
    sections
}
