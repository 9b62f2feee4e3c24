//! What stands at the cursor, in YAML and an expression that need not parse.

use crate::query::{Dialect, Expression, Rows, Type, base_texts, is_name_character};
use crate::text::{Span, line_end, line_start, lines};
use crate::{FileId, Snapshot};

pub(in crate::ide) struct Place {
    pub word: Word,
    /// The whole word, also its part after the cursor.
    pub span: Span,
    /// The part before the cursor.
    pub typed: String,
    pub(super) dialect: Dialect,
    /// Whether it is a column of a base, such as `note.due date`, which has no quotes or calls.
    pub(super) is_column: bool,
    /// The quote for a text that leaves the YAML scalar whole.
    pub(super) quote: char,
    /// The formulas of the base, each with its source.
    pub(super) formulas: Vec<(String, String)>,
}

#[derive(Debug, PartialEq)]
pub(in crate::ide) enum Word {
    /// A property, a variable or a global function.
    First,
    /// After `note.`, `this.` or `.properties.`
    Property {
        is_of_this: bool,
    },
    Formula,
    Member(Type),
    /// In quotes, as an argument of the function with this name.
    Text(String),
    /// The name of a built-in summary.
    Summary,
}

/// One line of YAML, up to the cursor.
struct Line<'a> {
    /// Where its content starts, after the dashes of lists.
    column: usize,
    key: Option<&'a str>,
    value: &'a str,
}

const IN_A_BASE: Dialect = Dialect::Query(Rows::Files);

impl Place {
    /// In a `.base` file or a `base` code block.
    pub fn in_base(snapshot: &Snapshot, file: FileId, offset: usize) -> Option<Place> {
        let (text, parts) =
            base_texts(snapshot.path(file), snapshot.text(file), snapshot.document(file));
        let part = *parts.iter().find(|part| part.touches(offset))?;
        let (keys, line) = keys_at(&text[part], offset - part.start())?;
        let place = match (&keys[..], line.key) {
            (["formulas", _], _) | (["filters", ..] | ["views", "filters", ..], _) => {
                Place::in_expression(&text, offset, line.value, IN_A_BASE)?
            }
            (["summaries", _], _) => {
                Place::in_expression(&text, offset, line.value, Dialect::Summary)?
            }
            (["views", "summaries", _], Some(_)) => {
                Place { word: Word::Summary, ..Place::in_column(&text, offset, line.value) }
            }
            (["properties"] | ["views", "order" | "summaries"], None)
            | (["views", "sort" | "groupBy", "property" | "column"], _) => {
                Place::in_column(&text, offset, line.value)
            }
            _ => return None,
        };
        Some(Place { formulas: formulas(&text[part]), ..place })
    }

    pub fn in_schema(text: &str, offset: usize) -> Option<Place> {
        let (keys, line) = keys_at(text, offset)?;
        let dialect = match keys[..] {
            [.., "rules", _, "when" | "assert"] => Dialect::Rule,
            ["types", _, "match"] => Dialect::Match,
            _ => return None,
        };
        Place::in_expression(text, offset, line.value, dialect)
    }

    fn in_column(text: &str, offset: usize, value: &str) -> Place {
        let value = value.trim_start_matches(['"', '\'']);
        let (word, typed) = match value.split_once('.') {
            Some(("file", typed)) => (Word::Member(Type::File), typed),
            Some(("note", typed)) => (Word::Property { is_of_this: false }, typed),
            Some(("formula", typed)) => (Word::Formula, typed),
            _ => (Word::First, value),
        };
        let rest = text[offset..line_end(text, offset)].split([':', '"', '\'', '.']).next();
        let span = Span::new(offset - typed.len(), offset + rest.unwrap_or("").trim_end().len());
        Place {
            word,
            span,
            typed: typed.into(),
            dialect: IN_A_BASE,
            is_column: true,
            quote: '"',
            formulas: Vec::new(),
        }
    }

    /// `value` is the YAML scalar up to the cursor.
    fn in_expression(text: &str, offset: usize, value: &str, dialect: Dialect) -> Option<Place> {
        let (source, quote) = match value.split_at_checked(1) {
            Some(("'", rest)) => (rest.replace("''", "'"), '"'),
            Some(("\"", rest)) => (rest.replace("\\\"", "\""), '\''),
            _ => (value.to_owned(), '"'),
        };
        let (word, typed) = last_word(&source, dialect)?;
        let after = &text[offset..line_end(text, offset)];
        let rest = match word {
            Word::Text(_) => after.find(['"', '\'', '\\', ')']).unwrap_or(0),
            _ => after.find(|it| !is_name_character(it)).unwrap_or(after.len()),
        };
        let start = text[..offset].strip_suffix(typed)?.len();
        let span = Span::new(start, offset + rest);
        Some(Place {
            word,
            span,
            typed: typed.into(),
            dialect,
            is_column: false,
            quote,
            formulas: Vec::new(),
        })
    }
}

impl<'a> Line<'a> {
    fn read(line: &'a str) -> Line<'a> {
        let mut content = line.trim_start();
        while let Some(item) = content.strip_prefix("- ") {
            content = item.trim_start();
        }
        let column = line.len() - content.len();
        let is_key = |key: &str, value: &str| {
            let name = key.trim_matches(['"', '\'']);
            let is_balanced = key.len() - name.len() != 1;
            is_balanced
                && !name.contains(['"', '\'', '(', '{'])
                && (value.is_empty() || value.starts_with(' '))
        };
        match content.split_once(':') {
            Some((key, value)) if is_key(key, value) => {
                Line { column, key: Some(key.trim_matches(['"', '\''])), value: value.trim_start() }
            }
            _ => Line { column, key: None, value: content },
        }
    }
}

/// The keys that lead to the cursor, and its line. `None` in a comment, and right after a colon.
fn keys_at(yaml: &str, offset: usize) -> Option<(Vec<&str>, Line<'_>)> {
    let start = line_start(yaml, offset);
    let (before, own) = (&yaml[start..offset], Line::read(&yaml[start..offset]));
    if before.trim_start().starts_with('#') || (own.key.is_some() && before.ends_with(':')) {
        return None;
    }
    let (mut keys, mut column) = (Vec::from_iter(own.key), own.column);
    let above = Vec::from_iter(lines(&yaml[..start]));
    for line in above.into_iter().rev().filter(|it| !it.trim_start().starts_with('#')) {
        if let Line { column: outer, key: Some(key), .. } = Line::read(line)
            && outer < column
        {
            keys.push(key);
            column = outer;
        }
    }
    keys.reverse();
    Some((keys, own))
}

fn formulas(yaml: &str) -> Vec<(String, String)> {
    let mut rest = lines(yaml).filter(|line| !line.trim().is_empty()).map(Line::read);
    let Some(top) = rest.find(|line| line.key == Some("formulas")) else { return Vec::new() };
    let inside = Vec::from_iter(rest.take_while(|line| line.column > top.column));
    let named = inside.iter().filter(|line| line.column == inside[0].column);
    named.filter_map(|line| Some((line.key?.to_owned(), line.value.to_owned()))).collect()
}

/// The kind of the word that ends `source`, and as much of it as is typed. `None` in a number.
fn last_word(source: &str, dialect: Dialect) -> Option<(Word, &str)> {
    // For each open bracket: where it is, and where the value before it starts.
    let mut brackets: Vec<(usize, usize)> = Vec::new();
    let (mut start, mut quote, mut is_escaped) = (0, None, false);
    for (at, character) in source.char_indices() {
        let next = at + character.len_utf8();
        match (quote, character) {
            (Some(_), _) if is_escaped => {}
            (Some((_, opener)), _) if character == opener => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some((next, character)),
            (None, '(' | '[' | '{') => brackets.push((at, std::mem::replace(&mut start, next))),
            (None, ')' | ']' | '}') => start = brackets.pop().map_or(next, |it| it.1),
            (None, _) if character == '.' || is_name_character(character) => {}
            (None, _) => start = next,
        }
        is_escaped = !is_escaped && character == '\\';
    }
    let split_name = |text| {
        let before = str::trim_end_matches(text, is_name_character);
        (before, &text[before.len()..])
    };
    if let Some((inside, _)) = quote {
        let (_, function) = split_name(&source[..brackets.last()?.0]);
        return Some((Word::Text(function.into()), &source[inside..]));
    }
    let (before, typed) = split_name(source);
    if typed.starts_with(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let word = match before.strip_suffix('.').map(|it| &it[start.min(it.len())..]) {
        None => Word::First,
        Some("formula") => Word::Formula,
        Some("this") => Word::Property { is_of_this: true },
        Some(of) if matches!(of, "note" | "this.note") || of.ends_with(".properties") => {
            Word::Property { is_of_this: false }
        }
        Some(of) => Word::Member(Expression::type_of(of, dialect)),
    };
    Some((word, typed))
}
