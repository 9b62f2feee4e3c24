//! The bounds of a range that no value of its field can be compared with.

use wikic_compiler::provenance::{CREATED, MODIFIED};
use wikic_compiler::schema::parse_instant;
use wikic_compiler::syntax::Node;

use crate::view::View;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Date,
    Text,
}

/// What the bound would have to be, if it is of another kind than every value that the caller may read.
pub fn wanted_bound(view: &View<'_>, field: &str, bound: &str) -> Option<&'static str> {
    let (snapshot, kind) = (&view.snapshot, Kind::of(bound));
    let mut found = if [CREATED, MODIFIED].contains(&field) { Some(Kind::Date) } else { None };
    if found == Some(kind) {
        return None;
    }
    for file in snapshot.entities().filter(|file| view.may_read(*file)) {
        let values = snapshot.head(file).field(field).map_or(&[][..], Node::items);
        for value in values.iter().filter_map(Node::text).filter(|it| !it.trim().is_empty()) {
            if Kind::of(value) == kind {
                return None;
            }
            found.get_or_insert(Kind::of(value));
        }
    }
    Some(match found? {
        Kind::Number => "a number",
        Kind::Date => "a date such as `2026-03-14`",
        Kind::Text => "a text that is no number or date",
    })
}

impl Kind {
    fn of(text: &str) -> Kind {
        let text = text.trim();
        if text.parse::<f64>().is_ok_and(f64::is_finite) {
            return Kind::Number;
        }
        // A month, such as `2026-03`, compares with dates as text does.
        let is_date =
            parse_instant(text).or_else(|| parse_instant(&format!("{text}-01"))).is_some();
        if is_date { Kind::Date } else { Kind::Text }
    }
}
