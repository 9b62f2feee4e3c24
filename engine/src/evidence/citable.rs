//! The passages of one entity that fit a question best.

use wikic_compiler::provenance::{AT, GENERATED, OWN, SIGNALS, SOURCE, VERIFIED};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_search::{LONGEST_PASSAGE_BYTES, TermSet, Terms, prose, rounded, telling_stems};

use super::points::points;
use super::wanted::Wanted;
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
    /// The next paragraph, where this one may only introduce it.
    pub(super) sequel: Option<String>,
}

struct Paragraph {
    section: String,
    headings: String,
    text: String,
    /// The terms in its headings.
    above: TermSet,
    own: TermSet,
}

const MAX_OF_ONE_ENTITY: usize = 3;

/// A passage shorter than this often only introduces the next.
const SHORT_BYTES: usize = 200;

/// An entity's best passage, and then each that has a term which those before it lack.
pub(super) fn best_passages<'a>(
    entity: &Entity<'a>,
    terms: &Terms,
    wanted: Wanted,
) -> Vec<Passage<'a>> {
    let language = entity.mem().language();
    let found_in = |text: &str| terms.found_in(text, language);
    let named = found_in(&names(entity));
    let properties = properties(entity);
    let mut body = Vec::new();
    entity.for_each_passage(0, |passage| {
        let (headings, text) = (passage.headings.join("\n"), passage.text.to_owned());
        let (above, own) = (found_in(&headings), found_in(&prose(&text)));
        body.push(Paragraph { section: passage.section.into(), headings, text, above, own });
    });
    let has_body = !body.is_empty();
    let everywhere = body.iter().fold(named, |set, it| set.with(it.above).with(it.own));
    // What most notes are about need not be repeated after the opening of a note or a paragraph.
    let subject = body.first().map_or(named, |it| named.with(terms.common_among(it.own)));
    let described = properties.iter().fold(subject, |set, it| set.with(found_in(&prose(it.value))));
    // "Who made it?" asks about its verb, however light. "How do I use it?" does not.
    let answers = |found: TermSet, own: TermSet| {
        terms.are_met_by(found)
            && (wanted == Wanted::Anything
                || terms.missing(found).is_empty()
                || (own.adds_to(named) && found.len() > 1))
    };
    // With the coverage of its own words, which settles a tie.
    let mut all: Vec<(Passage<'a>, f64)> = Vec::new();
    let rated = |section: &str, text: &str, found: TermSet, own: TermSet, is_answer: bool| {
        let passage = Passage::new(*entity, section, text, found, terms);
        (Passage { is_answer, ..passage }, terms.coverage(own))
    };
    for (index, paragraph) in body.iter().enumerate() {
        let Paragraph { section, headings, text, above, own } = paragraph;
        let (mut found, mut is_answer) = (described.with(*above).with(*own), false);
        let mut said = *own;
        if terms.are_met_by(found) {
            let (shown, described) = (prose(text), described.with(terms.common_among(*own)));
            let judged = points(&shown).into_iter().map(|point| {
                let said = point
                    .context
                    .iter()
                    .fold(found_in(point.text), |set, it| set.with(found_in(it)));
                let (own, found) = (said.with(*above), said.with(*above).with(described));
                let is_given = wanted.is_given_by(point.text, own.adds_to(named))
                    || (matches!(wanted, Wanted::Date | Wanted::Time)
                        && wanted.is_given_by(headings, true))
                    || quote(entity).is_some_and(|it| wanted.is_given_by(it, true));
                (is_given && answers(found, own), found, said)
            });
            let best =
                judged.max_by_key(|(is_answer, found, said)| (*is_answer, found.len(), said.len()));
            (is_answer, found, said) = best.unwrap_or((false, found, said));
        }
        let (mut passage, tie) = rated(section, text, found, said, is_answer);
        if is_answer && !wanted.is_figure() && (text.len() < SHORT_BYTES || above.adds_to(said)) {
            let next = body.get(index + 1).filter(|it| it.headings == *headings);
            passage.sequel = next.map(|it| it.text.clone());
        }
        // Under a heading that names the topic, the first paragraph is the one to say what it is.
        let is_opening = index == 0 || body[index - 1].headings != *headings;
        let is_named = is_opening && is_answer && !found.adds_to(*above);
        all.push((passage, if is_named { tie.max(terms.coverage(*above)) } else { tie }));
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
        let is_answer = answers(named, named) && wanted.is_given_by(entity.title(), true);
        all.push(rated("title", entity.title(), named, named, is_answer));
    }
    if !asked.is_empty() {
        let (text, found) = (within_limit(&asked), own.with(subject));
        let is_given = !wanted.is_figure() || (!own.is_empty() && wanted.is_given_by(&text, true));
        let (passage, own) = rated(PROPERTIES, &text, found, own, is_given && answers(found, own));
        all.push((Passage { is_properties: true, ..passage }, own));
    }
    // A title, heading or label with no text below it answers nothing, but shows where to look.
    if all.is_empty() {
        all.push(rated("title", entity.title(), named, named, false));
    }
    if !all.iter().any(|it| it.0.is_answer) {
        let lines = entity.text()[entity.document().body_start()..].lines();
        for label in lines.filter(|it| it.starts_with('#') || it.starts_with("**")) {
            let own = found_in(&prose(label));
            if own.adds_to(everywhere) {
                all.push(rated("content", label, own.with(named), own, false));
            }
        }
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
    /// One that was found by its meaning, or by its place.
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
            is_answer: false,
            is_properties: false,
            sequel: None,
        }
    }
}

/// What every passage of the entity is about.
fn names(entity: &Entity<'_>) -> String {
    let names =
        [entity.title()].into_iter().chain(entity.document().aliases()).chain(quote(entity));
    Vec::from_iter(names.chain(entity.type_name())).join("\n")
}

fn quote<'a>(entity: &Entity<'a>) -> Option<&'a str> {
    entity.field_text(QUOTE_FIELD).filter(|_| entity.traits().quoted)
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
