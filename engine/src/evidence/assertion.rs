//! Comparing short texts by their topic, numbers and negation.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use wikic_compiler::config::Language;
use wikic_search::similarity::{has_negation, starts_with_negation};
use wikic_search::telling_stems;

use super::signals::{pattern, plain};

/// Whether a statement or its title says more than the quote, or something else.
pub(crate) fn goes_beyond(title: &str, statement: &str, quote: &str, language: Language) -> bool {
    /// A title may be a label in words of its own, such as "Payment terms".
    const LONGEST_LABEL: usize = 2;
    let [title, statement, quote] = [title, statement, quote].map(|it| Assertion::of(it, language));
    let turns = |it: &Assertion| {
        !it.numbers.is_subset(&quote.numbers)
            || (it.is_negated && !quote.is_negated)
            || it.contradicts(&quote)
    };
    // A rule is commonly phrased with these, whatever its source says.
    static PHRASING: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        telling_stems("all each every get need rule policy per within", Language::English)
    });
    let own_words = |it: &Assertion| {
        it.topic.difference(&quote.topic).filter(|it| !PHRASING.contains(*it)).count()
    };
    turns(&title)
        || turns(&statement)
        || own_words(&statement) > 0
        || own_words(&title) > LONGEST_LABEL
}

pub(crate) fn is_negated(text: &str) -> bool {
    has_negation(&lowercase_words(&plain(text)))
}

/// A short text, split into what it is about and what can turn its meaning.
pub(crate) struct Assertion {
    topic: BTreeSet<String>,
    numbers: BTreeSet<String>,
    is_negated: bool,
}

impl Assertion {
    pub fn of(text: &str, language: Language) -> Assertion {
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
        let mut topic = telling_stems(&words.join(" "), language);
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

    fn goes_beyond(statement: &str, quote: &str) -> bool {
        super::goes_beyond("", statement, quote, Language::English)
    }

    #[test]
    fn a_statement_has_no_word_that_its_quote_lacks() {
        let quote = "Invoices are paid within 14 days";
        let beyond = [
            "All suppliers get a free company car",
            "Refunds are paid within 14 days",
            "Invoices are paid in cash within 14 days",
            "Invoices are paid after 14 days",
            "Only invoices are paid within 14 days",
        ];
        let covered = ["We must pay every invoice within fourteen days", "Pay invoices in 14 days"];
        check(|it| goes_beyond(it, quote), &beyond, &covered);
        let titled = |title: &str| super::goes_beyond(title, quote, quote, Language::English);
        check(titled, &beyond[..1], &["Payment terms", "Invoices: 14 days"]);
        let german = |statement: &str| {
            super::goes_beyond("", statement, "Rechnungen werden sofort bezahlt", Language::German)
        };
        check(german, &["Die Miete wird sofort bezahlt"], &["Eine Rechnung wird sofort bezahlt"]);
    }

    #[test]
    fn a_statement_keeps_the_numbers_and_negation_of_its_quote() {
        let quote = "invoices over 1,000.00 euros are paid within thirty days";
        let beyond =
            ["Pay within 60 days", "Pay within ten days", "Invoices aren't paid", "Over 100 euros"];
        check(
            |it| goes_beyond(it, quote),
            &beyond,
            &["Pay invoices over 1000 in 30 days", "Pay invoices"],
        );
        assert!(goes_beyond("Pay without approval", "we won’t pay without approval"));
        assert!(!goes_beyond("Settle after 2 days", "trades settle two days after"));
        assert!(goes_beyond("Deploy on Fridays", "we never deploy on Fridays"));
        assert!(!goes_beyond("Do not deploy on Fridays", "we never deploy on Fridays"));
    }

    #[test]
    fn a_contradiction_is_the_same_topic_with_a_turn() {
        let known = Assertion::of("Invoices are paid within 30 days.", Language::English);
        let against = ["Invoices are paid within 14 days", "Invoices are not paid within 30 days"];
        let ordinary =
            ["An invoice is paid within thirty days", "Holidays are requested within 14 days"];
        check(|it| Assertion::of(it, Language::English).contradicts(&known), &against, &ordinary);
    }
}
