//! Comparing short texts by their topic, numbers and negation.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use wikic_search::similarity::{has_negation, starts_with_negation};
use wikic_search::telling_stems;

use super::signals::{pattern, plain};

/// Whether the statement has a number or negation that the quote lacks, or is the quote with its
/// negation dropped.
pub(crate) fn goes_beyond(statement: &str, quote: &str) -> bool {
    let [statement, quote] = [statement, quote].map(Assertion::of);
    !statement.numbers.is_subset(&quote.numbers)
        || (statement.is_negated && !quote.is_negated)
        || statement.contradicts(&quote)
}

pub(crate) fn is_negated(text: &str) -> bool {
    has_negation(&lowercase_words(&plain(text)))
}

/// A short text, split into what it is about and what can turn its meaning.
pub struct Assertion {
    topic: BTreeSet<String>,
    numbers: BTreeSet<String>,
    is_negated: bool,
}

impl Assertion {
    pub fn of(text: &str) -> Assertion {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(?:[.,]\d+)*"));
        let text = plain(text);
        let mut numbers =
            BTreeSet::from_iter(NUMBER.find_iter(&text).map(|it| number(it.as_str())));
        let (all, mut words) = (lowercase_words(&NUMBER.replace_all(&text, " ")), Vec::new());
        for (_, word) in all.iter().enumerate().filter(|it| !starts_with_negation(&all[it.0..])) {
            match spelled_number(word) {
                Some(value) => _ = numbers.insert(value.to_string()),
                None => words.push(word.as_str()),
            }
        }
        let mut topic = telling_stems(&words.join(" "));
        topic.retain(|stem| !matches!(stem.as_str(), "alway" | "must" | "may"));
        Assertion { topic, numbers, is_negated: has_negation(&all) }
    }

    /// The share of their topic words that both have.
    pub fn similarity(&self, other: &Assertion) -> f64 {
        let shared = self.topic.intersection(&other.topic).count();
        shared as f64 / (self.topic.len() + other.topic.len() - shared).max(1) as f64
    }

    /// Nearly the same words, with a negation flipped or a number exchanged.
    pub fn contradicts(&self, other: &Assertion) -> bool {
        const SAME_TOPIC: f64 = 0.7;
        let numbers_differ =
            !self.numbers.is_subset(&other.numbers) && !other.numbers.is_subset(&self.numbers);
        (numbers_differ || self.is_negated != other.is_negated)
            && self.similarity(other) >= SAME_TOPIC
    }
}

fn lowercase_words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// `1,000.00`, `1.000` and `1000` are one number.
fn number(written: &str) -> String {
    let mut groups = written.split(['.', ',']);
    let mut number = groups.next().unwrap_or_default().trim_start_matches('0').to_owned();
    for group in groups {
        match group.trim_end_matches('0') {
            _ if group.len() == 3 && !number.is_empty() => number += group,
            "" => {}
            decimals => number += &format!(".{decimals}"),
        }
    }
    number
}

/// `one` is left out, since it is mostly no number.
fn spelled_number(word: &str) -> Option<usize> {
    const SMALL: &str = "two three four five six seven eight nine ten eleven twelve thirteen \
        fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety hundred";
    let place = |names: &str| names.split(' ').position(|it| it.eq_ignore_ascii_case(word));
    place(SMALL).map(|it| it + 2).or_else(|| Some((place(TENS)? + 2) * 10))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::signals::tests::check;

    #[test]
    fn a_statement_keeps_the_numbers_and_negation_of_its_quote() {
        let quote = "invoices over 1,000.00 euros are paid within thirty days";
        let beyond =
            ["Pay within 60 days", "Pay within ten days", "Invoices aren't paid", "Over 100 euros"];
        check(
            |it| goes_beyond(it, quote),
            &beyond,
            &["Pay invoices over 1000 in 30 days", "Pay on time"],
        );
        assert!(goes_beyond("Pay without approval", "we won’t pay without approval"));
        assert!(!goes_beyond("Settle on T+2", "trades settle two days after"));
        assert!(goes_beyond("Deploy on Fridays", "we never deploy on Fridays"));
        assert!(!goes_beyond("Do not deploy on Fridays", "we never deploy on Fridays"));
    }

    #[test]
    fn a_contradiction_is_the_same_topic_with_a_turn() {
        let known = Assertion::of("Invoices are paid within 30 days.");
        let against = ["Invoices are paid within 14 days", "Invoices are not paid within 30 days"];
        let ordinary =
            ["An invoice is paid within thirty days", "Holidays are requested within 14 days"];
        check(|it| Assertion::of(it).contradicts(&known), &against, &ordinary);
    }
}
