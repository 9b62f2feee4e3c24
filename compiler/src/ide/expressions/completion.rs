use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Place, Word, declared_fields, property_counts};
use crate::Snapshot;
use crate::ide::{Completion, CompletionKind, Completions};
use crate::query::{Builtin, Dialect, SUMMARIES, Type, builtins, is_bare_name};
use crate::text::{Span, counted, fold};

pub(in crate::ide) fn complete(snapshot: &Snapshot, text: &str, place: &Place) -> Completions {
    let word = |name: &str| Completion::new(CompletionKind::Value, name, name);
    let is_called = text[place.span.end()..].starts_with('(');
    let functions = |fits: &dyn Fn(&Builtin) -> bool| {
        let is_offered = |it: &&Builtin| {
            fits(it) && it.is_allowed_in(place.dialect) && !(place.is_column && it.is_function())
        };
        let mut seen = FxHashSet::default();
        let offered = builtins().iter().filter(is_offered).filter(|it| seen.insert(it.name));
        Vec::from_iter(offered.map(|it| of_builtin(it, is_called)))
    };
    let mut items = Vec::new();
    match &place.word {
        Word::First => {
            items.extend(variables(place));
            items.extend(properties(snapshot).map(|item| spelled(place, item, "note")));
            items.extend(functions(&|it| it.receiver.is_none()));
        }
        Word::Property { .. } | Word::Formula => return after_a_dot(snapshot, place),
        Word::Member(of) => items.extend(functions(&|it| it.applies_to(*of))),
        Word::Summary => items.extend(SUMMARIES.map(word)),
        Word::Text(function) => match function.as_str() {
            "note" | "properties" | "hasProperty" => items.extend(properties(snapshot)),
            "isType" => items.extend(Type::OF_VALUES.map(|it| word(it.name()))),
            "related" | "incoming" | "reaches" => items.extend(relationships(snapshot)),
            _ => {}
        },
    }
    Completions { span: place.span, items, is_filtered: false }
}

/// The items replace the dot too, since a name with a space needs brackets in its place.
fn after_a_dot(snapshot: &Snapshot, place: &Place) -> Completions {
    let mut items = Vec::new();
    if place.word == Word::Formula {
        items.extend(place.formulas.iter().map(|(name, source)| {
            Completion::new(CompletionKind::Key, name, name).described(source, None)
        }));
    } else {
        if place.word == (Word::Property { is_of_this: true }) {
            items.push(Completion::new(CompletionKind::Key, "file", "file"));
        }
        items.extend(properties(snapshot));
    }
    let is_word = |name: &str| name == "file" || is_bare_name(name);
    if place.is_column || items.iter().all(|item| is_word(&item.label)) {
        return Completions { span: place.span, items, is_filtered: false };
    }
    // An editor would match the labels against the dot, and show none.
    items.retain(|item| fold(&item.label).contains(&*fold(&place.typed)));
    for item in &mut items {
        let name = &item.label;
        item.text = if is_word(name) { format!(".{name}") } else { indexed(place, "", name) };
    }
    let span = Span::new(place.span.start() - 1, place.span.end());
    Completions { span, items, is_filtered: true }
}

fn spelled(place: &Place, item: Completion, owner: &str) -> Completion {
    if place.is_column || is_bare_name(&item.label) {
        return item;
    }
    Completion { text: indexed(place, owner, &item.label), ..item }
}

fn indexed(place: &Place, owner: &str, name: &str) -> String {
    format!("{owner}[{0}{name}{0}]", place.quote)
}

fn variables(place: &Place) -> impl Iterator<Item = Completion> {
    let names: &[&str] = match place.dialect {
        _ if place.is_column => &["file", "note", "formula"],
        Dialect::Query(_) => &["file", "note", "formula", "this"],
        Dialect::Summary => &["values"],
        Dialect::Rule | Dialect::Match => &["file", "note"],
    };
    names.iter().map(|name| Completion::new(CompletionKind::Type, name, *name))
}

/// The most used first, then the fields that only a schema has so far.
fn properties(snapshot: &Snapshot) -> impl Iterator<Item = Completion> {
    let mut counts = property_counts(snapshot);
    for field in declared_fields(snapshot) {
        counts.entry(field.name.clone()).or_default();
    }
    // These could end the text or the YAML scalar that they are put in.
    counts.retain(|name, _| !name.contains(['"', '\'', '\\', ':', '#', '\n', '\r']));
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_cached_key(|(name, count)| (Reverse(*count), name.clone()));
    counts.into_iter().map(|(name, count)| {
        let guidance = declared_fields(snapshot).find(|it| it.name == name);
        Completion::new(CompletionKind::Key, &name, name.as_str())
            .described(counted(count, "note"), guidance.and_then(|it| it.guidance()))
    })
}

fn relationships(snapshot: &Snapshot) -> Vec<Completion> {
    let schemas = snapshot.config().mems().iter().map(|mem| snapshot.schemas(mem.id));
    let mut seen = FxHashSet::default();
    let distinct = schemas.flat_map(|it| it.relationships(None)).filter(|it| seen.insert(&it.name));
    let item = |it: &crate::schema::Relationship| {
        Completion::new(CompletionKind::Relationship, &it.name, it.name.as_str())
            .described("", it.guidance())
    };
    distinct.map(item).collect()
}

fn of_builtin(builtin: &Builtin, is_called: bool) -> Completion {
    let (kind, brackets) = match builtin.parameters.as_deref() {
        None => (CompletionKind::Key, ""),
        Some(_) if is_called => (CompletionKind::Function, ""),
        Some([]) => (CompletionKind::Function, "()"),
        Some(_) => (CompletionKind::Function, "("),
    };
    Completion::new(kind, builtin.name, format!("{}{brackets}", builtin.name))
        .described(builtin.signature, Some(builtin.about.into()))
}
