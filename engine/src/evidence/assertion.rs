//! Comparing short texts by their topic, numbers and negation.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use wikic_compiler::config::Language;
use wikic_search::similarity::{has_negation, starts_with_negation};
use wikic_search::telling_stems;

use super::qualifiers::{Qualifier, is_question, lowercase_words, qualifier};
use super::signals::{pattern, plain};

/// Whether a statement or its title says more than the quote, or something else.
pub(crate) fn goes_beyond(title: &str, statement: &str, quote: &str, language: Language) -> bool {
    /// A title this short names a topic, and says nothing by the order of its words.
    const LONGEST_LABEL: usize = 2;
    let [mut named, stated, quoted] = [title, statement, quote].map(|it| units(it, language));
    named.retain(|it| quoted.iter().any(|own| own.name == it.name) || !is_label(it, &quoted));
    let is_title_covered = if named.len() > LONGEST_LABEL {
        follows(&named, &quoted)
    } else {
        named.iter().all(|it| follows(std::slice::from_ref(it), &quoted))
    };
    // No word of a condition can be spared, and in another language any word may be one.
    let is_all_needed = language != Language::English
        || quoted.iter().any(|it| it.qualifier == Some(Qualifier::Condition));
    let is_lost = |unit: &Unit| {
        let count = |all: &[Unit]| all.iter().filter(|it| it.name == unit.name).count();
        let is_needed = match unit.qualifier {
            Some(Qualifier::Firm) => false,
            Some(_) => true,
            None => is_all_needed,
        };
        is_needed && count(&stated) < count(&quoted)
    };
    let [title, claimed] = [title, quote].map(|it| Assertion::of(it, language));
    !is_title_covered
        || title.contradicts(&claimed)
        || !follows(&stated, &quoted)
        || quoted.iter().any(is_lost)
        || is_question(quote)
}

/// A telling word, a number or a qualifier.
struct Unit {
    name: String,
    qualifier: Option<Qualifier>,
    /// Whether it follows a form of "be", as a verb in the passive does.
    is_passive: bool,
}

fn units(text: &str, language: Language) -> Vec<Unit> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+(?:[.,]\d+)*|[^\W\d_]+"));
    let text = plain(text);
    let words = Vec::from_iter(WORD.find_iter(&text).map(|it| it.as_str().to_lowercase()));
    let mut found = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_passive = at > 0 && matches!(&*words[at - 1], "is" | "are" | "be" | "was" | "were");
        let mut push = |name: String, qualifier| found.push(Unit { name, qualifier, is_passive });
        if starts_with_negation(&words[at..]) {
            push("not".into(), Some(Qualifier::Limit));
        } else if word.starts_with(char::is_numeric) {
            push(number(word), None);
        } else if let Some(value) = spelled_number(word) {
            push(value.to_string(), None);
        } else if let Some((kind, name)) = qualifier(word) {
            push(name.into(), Some(kind));
        } else {
            telling_stems(word, language).into_iter().for_each(|stem| push(stem, None));
        }
    }
    found
}

/// Whether the quote has all the units, in their order. "Invoices are paid" has "Pay invoices".
fn follows(units: &[Unit], quoted: &[Unit]) -> bool {
    // A rule is commonly phrased with these, whatever its source says.
    static PHRASING: LazyLock<BTreeSet<String>> =
        LazyLock::new(|| telling_stems("get need rule policy per within", Language::English));
    let is_phrasing = |it: &Unit| {
        (it.qualifier == Some(Qualifier::Firm) || PHRASING.contains(&it.name))
            && !quoted.iter().any(|own| own.name == it.name)
    };
    let mut units = units.iter().filter(|it| !is_phrasing(it)).peekable();
    units.next_if(|first| quoted.iter().any(|it| it.is_passive && it.name == first.name));
    let mut rest = quoted.iter();
    units.all(|unit| rest.any(|it| it.name == unit.name))
}

/// Whether a word of a title only names a kind of rule, or is a noun for a word of the quote, as
/// both in "Payment terms" do.
fn is_label(unit: &Unit, quoted: &[Unit]) -> bool {
    static LABELS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let words = "terms rule policy deadline period limit process procedure requirement \
            condition guideline time timing schedule duration window";
        telling_stems(words, Language::English)
    });
    let root = unit.name.strip_suffix("ment").map(|it| telling_stems(it, Language::English));
    LABELS.contains(&unit.name)
        || root.is_some_and(|stems| quoted.iter().any(|it| stems.contains(&it.name)))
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
        check(|it| goes_beyond(it, quote), &beyond, &["Pay invoices over 1000 in 30 days"]);
        assert!(goes_beyond("Pay without approval", "we won’t pay without approval"));
        assert!(!goes_beyond("Settle after 2 days", "trades settle after two days"));
        assert!(goes_beyond("Deploy on Fridays", "we never deploy on Fridays"));
        assert!(!goes_beyond("Do not deploy on Fridays", "we never deploy on Fridays"));
    }

    #[test]
    fn a_statement_keeps_the_conditions_force_and_order_of_its_quote() {
        for (statement, quote) in [
            ("Refunds are granted", "Refunds are granted only if the manager approves"),
            ("We ship if it is paid", "We ship if it is paid and packed"),
            ("All guests get a key", "Some guests get a key"),
            ("Staff must work from home", "Staff may work from home"),
            ("The buyer pays the seller", "The seller pays the buyer"),
            ("The seller is paid by the buyer", "The seller pays the buyer"),
            ("Orders over 2 need 500 signatures", "Orders over 500 need 2 signatures"),
            ("Orders need 2 signatures", "Orders over 500 need 2 signatures"),
        ] {
            assert!(goes_beyond(statement, quote) && !goes_beyond(quote, quote), "{statement}");
        }
        assert!(goes_beyond("We give interns a laptop", "Do we give interns a laptop?"));
        let quote = "The seller pays the buyer";
        let titled = |title: &str| super::goes_beyond(title, quote, quote, Language::English);
        check(titled, &["Free cars", "Cars", "Buyer pays seller"], &["Seller payments"]);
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
