//! The passages of one entity that fit a question best.

use wikic_compiler::provenance::{AT, GENERATED, OWN, SIGNALS, SOURCE, VERIFIED};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_search::{LONGEST_PASSAGE_BYTES, TermSet, Terms, prose, rounded, telling_stems};

use crate::retrieval::PROPERTIES;
use crate::view::Entity;

pub struct Passage<'a> {
    pub entity: Entity<'a>,
    pub section: String,
    pub text: String,
    pub coverage: f64,
    /// With those of the names and headings above it.
    pub(super) terms: TermSet,
    /// Whether it has all that the question is about.
    pub(super) is_answer: bool,
    pub(super) is_properties: bool,
}

const MAX_OF_ONE_ENTITY: usize = 3;

/// An entity's best passage, and then each that has a term which those before it lack.
pub(super) fn best_passages<'a>(entity: &Entity<'a>, terms: &Terms) -> Vec<Passage<'a>> {
    let language = entity.mem().language();
    let found_in = |text: &str| terms.found_in(text, language);
    let named = found_in(&names(entity));
    // With the coverage of the passage and its headings alone, which settles a tie.
    let mut all: Vec<(Passage<'a>, f64)> = Vec::new();
    let rated = |section: &str, text: &str, own: TermSet, above: TermSet| {
        (Passage::new(*entity, section, text, own.with(above), terms), terms.coverage(own))
    };
    let properties = properties(entity);
    let described = properties.iter().fold(named, |set, it| set.with(found_in(&prose(it.value))));
    let body = |shortest: usize| {
        let mut found = Vec::new();
        entity.for_each_passage(shortest, |passage| {
            let own = found_in(&prose(passage.text)).with(found_in(&passage.headings.join("\n")));
            found.push(rated(passage.section, passage.text, own, described));
        });
        found
    };
    all.extend(body(0));
    let has_body = !all.is_empty();
    // One paragraph may name the subject, and the next say what is asked about it.
    let everywhere = all.iter().fold(named, |set, it| set.with(it.0.terms));
    if terms.are_met_by(everywhere) && !all.iter().any(|it| it.0.is_answer) {
        all.extend(body(LONGEST_PASSAGE_BYTES).into_iter().filter(|it| it.0.is_answer));
    }

    let (mut asked, mut own) = (Vec::new(), TermSet::default());
    for property in &properties {
        let found = terms.found_in_key(property.key, language).with(found_in(property.value));
        if found.adds_to(named) {
            asked.push(property.text);
            own = own.with(found);
        }
    }
    // A note that is all properties says with them what it is.
    if asked.is_empty() && !has_body {
        asked.extend(properties.iter().map(|it| it.text));
    }
    // A title that is a sentence, and says more than the question does, is a note in itself.
    let says_more = || {
        telling_stems(entity.title(), language).len() > found_in(entity.title()).len()
            && entity.title().split_whitespace().count() >= 4
    };
    if !has_body && own.is_empty() && says_more() {
        all.push(rated("title", entity.title(), named, named));
    }
    if !asked.is_empty() {
        let (passage, own) = rated(PROPERTIES, &within_limit(&asked), own, named);
        all.push((Passage { is_properties: true, ..passage }, own));
    }

    all.sort_by(|(one, its_own), (other, others_own)| {
        let by_coverage =
            other.coverage.total_cmp(&one.coverage).then(others_own.total_cmp(its_own));
        other.is_answer.cmp(&one.is_answer).then(by_coverage)
    });
    let mut kept: Vec<Passage<'a>> = Vec::new();
    for (passage, _) in all {
        let seen = kept.iter().fold(TermSet::default(), |set, it| set.with(it.terms));
        if kept.is_empty() || (kept.len() < MAX_OF_ONE_ENTITY && passage.terms.adds_to(seen)) {
            kept.push(passage);
        }
    }
    kept
}

impl<'a> Passage<'a> {
    /// One that was found by its meaning.
    pub(super) fn lead(
        entity: Entity<'a>,
        section: &str,
        text: &str,
        terms: &Terms,
    ) -> Passage<'a> {
        let named = format!("{}\n{}", names(&entity), prose(text));
        Passage::new(entity, section, text, terms.found_in(&named, entity.mem().language()), terms)
    }

    fn new(
        entity: Entity<'a>,
        section: &str,
        text: &str,
        found: TermSet,
        terms: &Terms,
    ) -> Passage<'a> {
        Passage {
            entity,
            section: section.into(),
            text: text.into(),
            coverage: rounded(terms.coverage(found)),
            terms: found,
            is_answer: terms.are_met_by(found),
            is_properties: false,
        }
    }
}

/// What every passage of the entity is about.
fn names(entity: &Entity<'_>) -> String {
    let quote = entity.field_text(QUOTE_FIELD).filter(|_| entity.traits().quoted);
    let names = [entity.title()].into_iter().chain(entity.document().aliases()).chain(quote);
    Vec::from_iter(names.chain(entity.type_name())).join("\n")
}

struct Property<'a> {
    key: &'a str,
    value: &'a str,
    /// As the file has it, with the key.
    text: &'a str,
}

/// Those that have a value, without the names and stamps.
fn properties<'a>(entity: &Entity<'a>) -> Vec<Property<'a>> {
    let is_stamp = |key: &str| {
        matches!(key, "title" | GENERATED | VERIFIED | OWN)
            // What a skill asks for is not known yet.
            || (entity.traits().people_only && key == "requirements")
            || (entity.traits().quoted && matches!(key, QUOTE_FIELD | SOURCE | AT | SIGNALS))
    };
    let entries = entity.document().entries().iter();
    let stated = entries.filter(|it| !is_stamp(&it.key) && !it.value.is_null());
    Vec::from_iter(stated.filter_map(|entry| {
        let (key, end) = (entry.key_span, entry.value.span.end());
        let value = entity.text().get(key.end()..end)?;
        let text = entity.text().get(key.start()..end)?.trim_end();
        value.contains(char::is_alphanumeric).then_some(Property { key: &entry.key, value, text })
    }))
}

fn within_limit(properties: &[&str]) -> String {
    let mut text = properties.join("\n").replace("\r\n", "\n");
    if text.len() > 2 * LONGEST_PASSAGE_BYTES {
        text.truncate(text.floor_char_boundary(2 * LONGEST_PASSAGE_BYTES));
        text.push('…');
    }
    text
}
