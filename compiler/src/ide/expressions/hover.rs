use super::{Place, Word, declared_fields, property_counts};
use crate::Snapshot;
use crate::ide::Hover;
use crate::query::{Builtin, builtins};
use crate::text::{Span, counted};

/// Without a snapshot, nothing is said of properties.
pub(in crate::ide) fn explain(
    snapshot: Option<&Snapshot>,
    text: &str,
    place: &Place,
) -> Option<(Span, Hover)> {
    let (name, is_called) = (&text[place.span], text[place.span.end()..].starts_with('('));
    let is_named = |it: &&Builtin| it.name == name && it.is_function() == is_called;
    let named = || builtins().iter().filter(is_named);
    let hover = match &place.word {
        Word::First if is_called => of_builtins(named().filter(|it| it.receiver.is_none()))?,
        Word::Member(of) => of_builtins(named().filter(|it| it.applies_to(*of)))?,
        Word::First | Word::Property { .. } => match variable(name) {
            Some(about) => {
                Hover { title: name.into(), paragraphs: vec![about.into()], ..Hover::default() }
            }
            None => of_property(snapshot?, name)?,
        },
        Word::Formula => {
            let (_, source) = place.formulas.iter().find(|it| it.0 == name)?;
            let (facts, paragraphs) = (vec!["formula".into()], vec![source.clone()]);
            Hover { title: name.into(), facts, paragraphs, ..Hover::default() }
        }
        Word::Text(_) | Word::Summary => return None,
    };
    Some((place.span, hover))
}

/// Where the type before the dot is not known, several may be meant.
fn of_builtins<'a>(found: impl Iterator<Item = &'a Builtin>) -> Option<Hover> {
    let found = Vec::from_iter(found);
    let (title, paragraphs) = match found[..] {
        [] => return None,
        [only] => (only.full_signature(), vec![only.about.into()]),
        [first, ..] => {
            let described = |it: &&Builtin| format!("{}. {}", it.full_signature(), it.about);
            (first.name.into(), found.iter().map(described).collect())
        }
    };
    Some(Hover { title, paragraphs, ..Hover::default() })
}

fn variable(name: &str) -> Option<&'static str> {
    Some(match name {
        "file" => "The file itself: its name, path, tags and links.",
        "note" => "The properties in the frontmatter.",
        "formula" => "The formulas of this base.",
        "this" => "The note that shows the base, or else the base itself.",
        _ => return None,
    })
}

fn of_property(snapshot: &Snapshot, name: &str) -> Option<Hover> {
    let count = property_counts(snapshot).get(name).copied();
    let mut hover = match (declared_fields(snapshot).find(|it| it.name == name), count) {
        (Some(field), _) => Hover::of_field(field),
        (None, Some(_)) => {
            Hover { title: name.into(), facts: vec!["property".into()], ..Hover::default() }
        }
        (None, None) => return None,
    };
    hover.facts.push(format!("in {}", counted(count.unwrap_or(0), "note")));
    Some(hover)
}
