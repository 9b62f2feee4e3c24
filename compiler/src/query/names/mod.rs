//! The names in expressions that nothing in the workspace has, and what each may have been meant as.
//! Queries, bases and schemas each decide which of them are worth telling.

mod mentions;
mod vocabulary;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use vocabulary::{Vocabulary, Words};

use super::{Expression, Fault, Problem, Rows, Type, builtins, is_bare_name};
use crate::paths;
use crate::schema::{REFERENCES, one_of};
use crate::text::{closest, excerpt, fold, typo_distance};
use mentions::{Mention, Role};

pub(crate) struct Unknown {
    pub problem: Problem,
    pub vocabulary: Vocabulary,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// Nothing is like it. It may be yet to come.
    None,
    /// Something else was probably meant.
    Near,
    /// It is a slip of the finger away from a name that exists.
    Slip,
}

/// Each vocabulary may cost a look at every note, and each unknown name one at every word.
const MOST_VOCABULARIES: usize = 24;
const MOST_UNKNOWN: usize = 100;

/// One for each place. `words` gives `None` for a vocabulary that is not to be looked at, and
/// `resolves` whether a link with this target leads to a file.
pub(crate) fn unknown<'w>(
    expressions: &[&Expression],
    rows: Rows,
    words: &dyn Fn(&Vocabulary) -> Option<Words<'w>>,
    resolves: &dyn Fn(&str) -> bool,
) -> Vec<Unknown> {
    let mut by_vocabulary: IndexMap<Vocabulary, Vec<Mention>> = IndexMap::new();
    for (vocabulary, mention) in expressions.iter().flat_map(|it| mentions::of(it)) {
        if vocabulary != Vocabulary::Links || !resolves(&mention.name) {
            by_vocabulary.entry(vocabulary).or_default().push(mention);
        }
    }
    by_vocabulary.sort_by_key(|vocabulary, _| matches!(vocabulary, Vocabulary::ValuesOf(_)));
    let mut found = Vec::new();
    for (vocabulary, mentions) in by_vocabulary.iter().take(MOST_VOCABULARIES) {
        if let Some(words) = words(vocabulary) {
            found.extend(unknown_in(vocabulary, mentions, words, rows));
        }
    }
    found
}

fn unknown_in(
    vocabulary: &Vocabulary,
    mentions: &[Mention],
    mut words: Words,
    rows: Rows,
) -> Vec<Unknown> {
    let mut absent = FxHashSet::from_iter(mentions.iter().map(|it| vocabulary.key(&it.name)));
    // This mostly ends at once.
    let mut seen = FxHashSet::default();
    while !absent.is_empty()
        && let Some(word) = words.next()
    {
        if seen.insert(word) {
            absent.remove(&vocabulary.key(word));
        }
    }
    let mut known = Vec::from_iter(seen.into_iter().filter(|_| !absent.is_empty()));
    known.sort_unstable();

    let (mut found, mut guesses) = (Vec::new(), FxHashMap::default());
    let mut hyphenated: Option<&Mention> = None;
    for mention in mentions {
        let (name, is_absent) = (&*mention.name, absent.contains(&vocabulary.key(&mention.name)));
        let (message, (help, likeness)) = if mention.role == Role::Subtraction {
            if is_absent {
                continue;
            }
            hyphenated = Some(mention);
            let shown = excerpt(name);
            let help = format!("for the property, write `note[\"{shown}\"]`");
            (format!("`{shown}` is read as a subtraction"), (help, Likeness::Slip))
        } else {
            let is_told = hyphenated.is_some_and(|it| it.overlaps(mention));
            if !is_absent || is_told || guesses.len() >= MOST_UNKNOWN {
                continue;
            }
            let guess = guesses.entry((name, mention.role));
            let guess = guess.or_insert_with(|| guess_at(vocabulary, mention, &known, rows));
            (vocabulary.lack_of(name), guess.clone())
        };
        let problem = mention.expression.problem(Fault::new(mention.span, message, help));
        found.push(Unknown { problem, vocabulary: vocabulary.clone(), likeness });
    }
    found
}

/// A help line, and how sure it is.
fn guess_at(
    vocabulary: &Vocabulary,
    mention: &Mention,
    known: &[&str],
    rows: Rows,
) -> (String, Likeness) {
    let (name, is_property) = (&*mention.name, *vocabulary == Vocabulary::Properties);
    if is_property && let Some(guess) = builtin_meant(name, rows) {
        return guess;
    }
    let words = || known.iter().copied();
    let near = || {
        let is_deeper = |it: &&str| fold(paths::file_name(it)) == fold(name);
        closest(name, words().filter(|it| has_same_digits(it, name)))
            .or_else(|| words().find(is_deeper))
    };
    // `uses` of `monthly uses`
    let longer = || words().find(|it| is_property && it.split(['-', ' ']).any(|word| word == name));
    let meant = (words().find(|it| is_slip(name, it)).map(|it| (it, Likeness::Slip)))
        .or_else(|| near().map(|it| (it, Likeness::Near)));
    let suggestion = |meant: &str| match is_property && !is_bare_name(meant) {
        true => format!("did you mean `note[\"{}\"]`?", excerpt(meant)),
        false => format!("did you mean `{}`?", excerpt(meant)),
    };
    if let Some((meant, likeness)) = meant {
        return (suggestion(meant), likeness);
    }
    if mention.role == Role::BareOperand {
        return (
            format!("if it is text, put it in quotes: `\"{}\"`", excerpt(name)),
            Likeness::Near,
        );
    }
    let help = match (vocabulary, longer()) {
        (_, Some(meant)) => suggestion(meant),
        (Vocabulary::Properties, _) if known.is_empty() => "if it is text, put it in quotes".into(),
        (Vocabulary::Properties, _) => format!("use {}, or put text in quotes", one_of(known)),
        (Vocabulary::Relationships, _) => format!("use {}", one_of(words().chain([REFERENCES]))),
        (Vocabulary::Links, _) => "name it as a link would".into(),
        _ if known.is_empty() => "there is none so far".into(),
        _ => format!("use {}", one_of(known)),
    };
    (help, Likeness::None)
}

/// For a bare name that the language has in another place.
fn builtin_meant(name: &str, rows: Rows) -> Option<(String, Likeness)> {
    /// Unlike `size` or `title`, hardly anyone has a property of these names.
    const UNMISTAKABLE: [&str; 8] =
        ["backlinks", "basename", "ext", "folder", "now", "path", "task", "today"];
    let has_field = |of: Type| {
        builtins().iter().any(|it| it.receiver == Some(of) && it.name == name && !it.is_function())
    };
    let help = match rows.item() {
        Some((item, of)) if has_field(of) => format!("did you mean `{item}.{name}`?"),
        _ if has_field(Type::File) && name != "tags" => format!("did you mean `file.{name}`?"),
        _ if matches!(name, "task" | "link") => {
            format!("`{name}` is for a query from `{name}s`; a note has `file.{name}s`")
        }
        _ if matches!(name, "now" | "today") => format!("did you mean `{name}()`?"),
        _ => return None,
    };
    Some((help, if UNMISTAKABLE.contains(&name) { Likeness::Near } else { Likeness::None }))
}

/// Whether two names differ only in letter case and separators, or by a slip that seldom makes
/// another word, as these do: `date` and `rate`, or `person` and `persona`.
pub(crate) fn is_slip(name: &str, meant: &str) -> bool {
    const SHORTEST_WITH_A_CHANGED_LETTER: usize = 6;
    if name.len().abs_diff(meant.len()) > 8 || !has_same_digits(name, meant) {
        return false;
    }
    let [name, meant] = [name, meant]
        .map(|it| String::from_iter(fold(it).chars().filter(|it| it.is_alphanumeric())));
    if name == meant {
        return !name.is_empty();
    }
    let (short, long) = if name.len() < meant.len() { (&name, &meant) } else { (&meant, &name) };
    if let Some(ending) = long.strip_prefix(short.as_str())
        && ending != "s"
        && !short.ends_with(ending)
    {
        return false;
    }
    let [mut left, mut right] = [&name, &meant].map(|it| Vec::from_iter(it.chars()));
    let starts_alike = left.first() == right.first();
    left.sort_unstable();
    right.sort_unstable();
    let is_changed_letter = left.len() == right.len() && left != right;
    (starts_alike || left == right)
        && (!is_changed_letter || left.len() >= SHORTEST_WITH_A_CHANGED_LETTER)
        && typo_distance(&name, &meant) == Some(1)
}

/// `p1` is no misspelling of `p2`.
fn has_same_digits(left: &str, right: &str) -> bool {
    left.bytes().filter(u8::is_ascii_digit).eq(right.bytes().filter(u8::is_ascii_digit))
}
