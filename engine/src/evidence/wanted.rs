//! What kind of answer an English question asks for.

use std::sync::LazyLock;

use regex::Regex;

use super::signals::pattern;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Of something that has happened.
    Date,
    Time,
    Length,
    Amount,
    /// Who, where or why.
    Circumstance,
    Anything,
}

impl Wanted {
    pub fn by(question: &str) -> Wanted {
        let question = question.to_lowercase();
        let words = super::qualifiers::words(&question);
        match Vec::from_iter(words)[..] {
            // "When I save, what happens?" asks for no time.
            ["when", "is" | "are" | "do" | "does" | "will", ..] => Wanted::Time,
            ["when", "was" | "were" | "did", ..] => Wanted::Date,
            ["how", "long", ..] | ["for", "how", "long", ..] => Wanted::Length,
            ["how", "much" | "many" | "old" | "far", ..] => Wanted::Amount,
            ["who" | "where" | "why", ..] => Wanted::Circumstance,
            _ => Wanted::Anything,
        }
    }

    pub fn is_figure(self) -> bool {
        matches!(self, Wanted::Date | Wanted::Time | Wanted::Length | Wanted::Amount)
    }

    /// `is_on_topic` is whether the text has a term of the question, and not only its note's name.
    pub fn is_given_by(self, text: &str, is_on_topic: bool) -> bool {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?xi) \d | (?-u:\b) (?: zero|one|two|three|four|five|six|seven|eight|nine|ten
                |eleven|twelve|[a-z]+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand
                |million|dozen|half|once|twice|single|unlimited|free) (?-u:\b)",
            )
        });
        static SPAN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?xi) (?-u:\b) (?: (?:second|minute|min|hour|day|night|week|month|year|metre|meter
                |mile|page)s? | overnight|forever|until ) (?-u:\b) | \d \s? (?:ms|s|h|[ck]?m) (?-u:\b)",
            )
        });
        static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?xi) (?-u:\b) (?: january|february|march|april|(?-i:May)|june|july|august|september
                |october|november|december|[a-z]+days?|tomorrow|morning|noon|evening|midnight|spring
                |summer|autumn|winter|hourly|daily|nightly|weekly|monthly|yearly|immediately
                |when|whenever|after|before|during) (?-u:\b)",
            )
        });
        match self {
            Wanted::Date => {
                text.contains(char::is_numeric) || SPAN.is_match(text) || MOMENT.is_match(text)
            }
            Wanted::Time => [&NUMBER, &SPAN, &MOMENT].iter().any(|it| it.is_match(text)),
            Wanted::Length => SPAN.is_match(text) || (is_on_topic && NUMBER.is_match(text)),
            Wanted::Amount => NUMBER.is_match(text),
            Wanted::Circumstance | Wanted::Anything => true,
        }
    }
}
