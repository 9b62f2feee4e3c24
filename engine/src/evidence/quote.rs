//! Finding a quote in a source, apart from whitespace and Unicode form.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use wikic_compiler::text::single_spaced;
use wikic_search::is_unspaced;

use super::times::parse_seconds;

pub(crate) const SHORTEST_QUOTE: usize = 20;
/// How far from `at` a meeting's quote may be spoken.
pub(crate) const LEEWAY_SECONDS: u32 = 120;
const MAX_PLACES: usize = 10_000;

/// One place where a source has the quote.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Place {
    pub bytes: Range<usize>,
    /// In a transcript, the times at which its first and last line begin.
    pub seconds: Option<(u32, u32)>,
}

impl Place {
    pub fn is_near(&self, at: u32) -> bool {
        self.seconds.is_none_or(|(first, last)| {
            (first.saturating_sub(LEEWAY_SECONDS)..=last.saturating_add(LEEWAY_SECONDS))
                .contains(&at)
        })
    }
}

/// The characters that count towards `SHORTEST_QUOTE`.
pub(crate) fn length(quote: &str) -> usize {
    single_spaced(quote).nfc().count()
}

/// A quote starts and ends between words. In a transcript it may run over several lines, without
/// their times and speakers, and past what others interject.
pub(crate) fn find(source: &str, quote: &str) -> Vec<Place> {
    let wanted = Comparable::of(quote, std::iter::once(0..quote.len())).text;
    let lines = Vec::from_iter(lines_of(source));
    let is_timed = lines.iter().any(|line| line.seconds.is_some());
    let starts: [fn(&Line) -> usize; 3] =
        [|it| it.whole.start, |it| it.after_time, |it| it.after_speaker];
    let all = starts.iter().take(if is_timed { 3 } else { 1 });
    let all =
        all.map(|start| Comparable::of(source, lines.iter().map(|it| start(it)..it.whole.end)));
    let turns = interrupted_turns(source, &lines).into_iter();
    let turns = turns.map(|turn| Comparable::of(source, turn.into_iter()));
    let mut places = Vec::new();
    for comparable in all.chain(turns).filter(|_| !wanted.is_empty()) {
        let whole = comparable.text.match_indices(&wanted).filter_map(|(at, _)| {
            let bytes = comparable.origin_of(at..at + wanted.len(), source);
            let is_cut = comparable.text[at + wanted.len()..].starts_with(is_combining_mark)
                || is_within_word(source, bytes.start)
                || is_within_word(source, bytes.end);
            (!is_cut).then_some(bytes)
        });
        for bytes in whole.take(MAX_PLACES) {
            let time = |offset| lines[lines.partition_point(|it| it.whole.end <= offset)].seconds;
            places.push(Place { seconds: time(bytes.start).zip(time(bytes.end - 1)), bytes });
        }
    }
    places.sort_by_key(|place| place.bytes.start);
    places.dedup();
    places
}

/// The words of each speaker who goes on after others have put in a few, such as "Mm-hm".
fn interrupted_turns(source: &str, lines: &[Line]) -> Vec<Vec<Range<usize>>> {
    const MAX_INTERJECTED_WORDS: usize = 6;
    struct Turn<'a> {
        speaker: &'a str,
        pieces: Vec<Range<usize>>,
        /// The words of others since its last line.
        interjected: usize,
        was_interrupted: bool,
    }
    let (mut open, mut ended) = (Vec::<Turn>::new(), Vec::new());
    for line in lines {
        let speaker = &source[line.after_time..line.after_speaker];
        let words = line.after_speaker..line.whole.end;
        let said = &source[words.clone()];
        let count = said.split_whitespace().count() + said.matches(has_no_spaces).count() / 2;
        // A line without a name may be anybody's, and leaving it out could drop a "not".
        let count = if speaker.is_empty() { MAX_INTERJECTED_WORDS + 1 } else { count.max(1) };
        open.iter_mut().filter(|it| it.speaker != speaker).for_each(|it| it.interjected += count);
        let over = open.extract_if(.., |turn| turn.interjected > MAX_INTERJECTED_WORDS);
        ended.extend(over.filter(|turn| turn.was_interrupted));
        if let Some(turn) = open.iter_mut().find(|turn| turn.speaker == speaker) {
            turn.was_interrupted |= std::mem::take(&mut turn.interjected) > 0;
            turn.pieces.push(words);
        } else if !speaker.is_empty() {
            open.push(Turn {
                speaker,
                pieces: vec![words],
                interjected: 0,
                was_interrupted: false,
            });
        }
    }
    ended.into_iter().chain(open).filter(|it| it.was_interrupted).map(|it| it.pieces).collect()
}

/// Also within `5,000`, `5 000`, `non-refundable` and `can't`.
fn is_within_word(text: &str, at: usize) -> bool {
    let is_letter = |it: char| (it.is_alphanumeric() || is_combining_mark(it)) && !is_unspaced(it);
    let is_joint = |at: usize| {
        let mut rest = text[at..].chars();
        let (Some(sign), before, after) = (rest.next(), &text[..at], rest.as_str()) else {
            return false;
        };
        let digits = after.chars().take(4).take_while(|it| it.is_numeric()).count();
        let is_in_number = before.ends_with(char::is_numeric) && digits > 0;
        match sign {
            '-' | '\u{2011}' | '\u{AD}' => {
                before.ends_with(is_letter) && after.starts_with(is_letter)
            }
            '\'' | '’' => {
                is_in_number || (before.ends_with(['n', 'N']) && after.starts_with(['t', 'T']))
            }
            '.' | ',' | ':' | '/' | '–' => is_in_number,
            ' ' | '\u{A0}' | '\u{2009}' | '\u{202F}' => {
                let leading = before.chars().rev().take(4).take_while(|it| it.is_numeric());
                is_in_number && digits == 3 && leading.count() <= 3
            }
            _ => false,
        }
    };
    let Some((previous, character)) = text[..at].char_indices().next_back() else { return false };
    (is_letter(character) && text[at..].starts_with(is_letter))
        || is_joint(at)
        || is_joint(previous)
}

struct Line {
    /// With its ending.
    whole: Range<usize>,
    after_time: usize,
    after_speaker: usize,
    /// Its own time, or that of the latest line before it that has one.
    seconds: Option<u32>,
}

fn lines_of(source: &str) -> impl Iterator<Item = Line> {
    let (mut end, mut seconds) = (0, None);
    source.split_inclusive('\n').map(move |line| {
        end += line.len();
        let mark = line.strip_prefix('[').and_then(|it| it.split_once("] "));
        let timed = mark
            .filter(|it| it.0.contains(':'))
            .and_then(|(time, rest)| Some((parse_seconds(time)?, rest)));
        seconds = timed.map(|it| it.0).or(seconds);
        let spoken = timed.map_or(line, |it| it.1);
        let named = spoken.split_once(": ").filter(|(name, _)| timed.is_some() && is_name(name));
        let words = named.map_or(spoken, |it| it.1);
        Line {
            whole: end - line.len()..end,
            after_time: end - spoken.len(),
            after_speaker: end - words.len(),
            seconds,
        }
    })
}

/// Words before a colon that are not a name belong to what was said, and cannot be left out.
pub fn is_name(text: &str) -> bool {
    let is_account = text.chars().all(|it| it.is_alphanumeric() || "._+-@".contains(it))
        && text.trim_matches(['.', '@']).contains(['.', '@']);
    if is_account {
        return true;
    }
    let mut words = text.split(' ');
    let is_capital = |word: &str| !word.starts_with(char::is_lowercase);
    words.clone().count() <= 5
        && words.next().is_some_and(is_capital)
        && words.next_back().is_none_or(is_capital)
}

/// A text decomposed, with one space for each run of whitespace.
struct Comparable {
    text: String,
    /// For each byte of `text`, where its letter starts in the original.
    origins: Vec<u32>,
}

impl Comparable {
    fn of(original: &str, pieces: impl Iterator<Item = Range<usize>>) -> Comparable {
        let (mut text, mut origins, mut is_after_space) = (String::new(), Vec::new(), false);
        for piece in pieces {
            let mut start = piece.start;
            while start < piece.end {
                let letter = letter_at(&original[..piece.end], start);
                if letter.starts_with(char::is_whitespace) {
                    is_after_space = true;
                } else {
                    // Where words have no spaces, a line may break anywhere.
                    let is_spaced =
                        !(text.ends_with(has_no_spaces) || letter.starts_with(has_no_spaces));
                    if std::mem::take(&mut is_after_space) && is_spaced && !text.is_empty() {
                        text.push(' ');
                    }
                    if letter.is_ascii() {
                        text.push_str(letter)
                    } else {
                        text.extend(letter.nfd())
                    }
                    origins.resize(text.len(), start as u32);
                }
                start += letter.len();
            }
        }
        Comparable { text, origins }
    }

    fn origin_of(&self, range: Range<usize>, original: &str) -> Range<usize> {
        let [first, last] = [range.start, range.end - 1].map(|it| self.origins[it] as usize);
        first..last + letter_at(original, last).len()
    }
}

fn has_no_spaces(character: char) -> bool {
    is_unspaced(character)
        && !('\u{1100}'..='\u{11FF}').contains(&character)
        && !('\u{AC00}'..='\u{D7AF}').contains(&character)
}

/// A character with the marks that follow it.
fn letter_at(text: &str, start: usize) -> &str {
    let rest = &text[start..];
    let mut later = rest.char_indices().skip(1);
    &rest[..later
        .find(|(_, it)| it.is_ascii() || !is_combining_mark(*it))
        .map_or(rest.len(), |it| it.0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(source: &'a str, quote: &str) -> Vec<&'a str> {
        find(source, quote).into_iter().map(|place| &source[place.bytes]).collect()
    }

    #[test]
    fn only_whitespace_and_unicode_form_may_differ() {
        let source = "So: the cafe\u{301}\r\n  opens\u{a0}at 9. 東京で\n会う。 한국어 문장";
        assert_eq!(
            found(source, " the café opens\tat 9."),
            ["the cafe\u{301}\r\n  opens\u{a0}at 9."]
        );
        assert_eq!(found(source, "東京で会う"), ["東京で\n会う"]);
        assert_eq!(found(source, &"한국어 문장".nfd().collect::<String>()), ["한국어 문장"]);
        for quote in ["The café", "the cafe opens", "caféopens", "opens at 8", "", " \n"] {
            assert_eq!(found(source, quote), [""; 0], "{quote}");
        }
    }

    #[test]
    fn a_quote_starts_and_ends_between_words() {
        let source = "Pay 5000, or 7,500.25 or 20 000. We can't: it's non-refundable, café. 上限は5000円です";
        let cut = [
            "Pay 50",
            "ay 5000",
            "or 7",
            "or 7,",
            "or 7,500",
            "500.25",
            "or 20",
            "We can",
            "refundable",
            "it's non",
            "cafe",
            "上限は50",
        ];
        cut.iter().for_each(|quote| assert_eq!(found(source, quote), [""; 0], "{quote}"));
        for quote in ["Pay 5000", "7,500.25", "or 20 000", "We can't", "限は5000", "円で"] {
            assert_eq!(found(source, quote), [quote]);
        }
    }

    #[test]
    fn an_interjection_does_not_break_a_quote() {
        let around = |between: &str| {
            let source = format!("[00:01] Ana: We ship\n{between}\n[00:09] Ana: on Friday.\n");
            find(&source, "We ship on Friday.").len()
        };
        assert_eq!(around("[00:03] Bo: Mm-hm."), 1);
        assert_eq!(around("[00:03] Bo: Yes.\n[00:04] Cy: Right, okay."), 1);
        assert_eq!(around("[00:03] Bo: And when do you send out the invoices?"), 0);
        assert_eq!(around("[00:03] Ana: not"), 0);
        assert_eq!(around("[00:03] not"), 0);
        let mixed = "[00:01] Ana: We ship\n[00:03] Bo: Mm.\n[00:09] Cy: on Friday.\n";
        assert_eq!(found(mixed, "We ship on Friday."), [""; 0]);
    }

    #[test]
    fn a_transcript_is_quoted_across_its_lines() {
        let source =
            "[00:05:00] Ana: We ship\n[00:05:04] Ana: on Friday.\n[01:00:00] but never: at night";
        for quote in ["We ship on Friday.", "Ana: We ship Ana: on Friday."] {
            let places = find(source, quote);
            assert_eq!(Vec::from_iter(places.iter().map(|it| it.seconds)), [Some((300, 304))]);
            assert_eq!(
                [179, 180, 424, 425].map(|at| places[0].is_near(at)),
                [false, true, true, false]
            );
        }
        assert_eq!(found(source, "on Friday. at night"), [""; 0]);
    }
}
