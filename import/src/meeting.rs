//! A WebVTT transcript, as one line for each cue: `[00:01:23] Speaker: words`.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use wikic_engine::evidence::{clock_time, is_name, parse_seconds};

use super::html;

/// The title after `WEBVTT`, which may be empty, and the text. `vtt` has `\n` line endings.
pub(super) fn read(vtt: &str) -> Result<(&str, String), String> {
    let lines = Vec::from_iter(vtt.lines());
    let header = lines.first().and_then(|line| line.strip_prefix("WEBVTT"));
    let title = header.ok_or("it is not a transcript: it does not start with `WEBVTT`")?;
    let (mut text, mut next) = (String::new(), end_of_block(&lines, 0));
    let mut speaker = None;
    while let Some(line) = lines.get(next) {
        let number = next + 1;
        let is_range = |line: &&str| line.contains("-->") || is_timing(line);
        if opens_other_block(line) {
            next = end_of_block(&lines, next);
            continue;
        }
        let is_identifier = !is_range(line) && lines.get(next + 1).is_some_and(is_range);
        if line.trim().is_empty() || is_identifier {
            speaker = speaker_in(line);
            next += 1;
            continue;
        }
        let start = start_of(line).ok_or_else(|| {
            format!("line {number} is not a time range such as `00:01:02.000 --> 00:01:05.000`")
        })?;
        let end = end_of_block(&lines, next);
        let cue = lines[next + 1..end].join(" ");
        let words = spoken(&cue);
        let has_voice = cue.contains("<v ") || cue.contains("<v.");
        let name = match speaker.take().map(|name| format!("{name}: ")) {
            Some(name) if !has_voice && !words.starts_with(&name) => name,
            _ => String::new(),
        };
        if !words.is_empty() {
            let _ = writeln!(text, "[{}] {name}{words}", clock_time(start));
        }
        next = end;
    }
    if text.is_empty() {
        return Err("it has no cue with words".into());
    }
    Ok((title.trim_start_matches([' ', '\t', '-']), text))
}

/// The name in a cue's identifier, as in `Ana Ruiz`, `12 - Ana` and `3 "Ana Ruiz" (2217)`. Most
/// identifiers only number or label their cue.
fn speaker_in(identifier: &str) -> Option<&str> {
    const LABELS: &str = "caption chapter cue id intro line outro part scene section segment slide \
        sub subtitle title agenda break closing conclusion credits demo discussion end introduction \
        opening overview q&a questions recap start summary topic welcome wrap-up";
    if let [_, quoted, _] = Vec::from_iter(identifier.split('"'))[..] {
        return Some(quoted.trim()).filter(|name| name.contains(char::is_alphabetic));
    }
    let is_numbering = |it: char| it.is_ascii_digit() || " \t-–.:#_/".contains(it);
    let name = match identifier.trim().split_once(' ') {
        Some((number, rest)) if number.chars().all(is_numbering) => rest,
        _ => identifier,
    };
    let name = name.trim_matches([' ', '\t', '-', '–', ':', '[', ']']);
    if name.contains('@') && is_name(name) {
        return Some(name);
    }
    let unnumbered = name.trim_end_matches(is_numbering);
    let is_label = LABELS.split(' ').any(|it| it.eq_ignore_ascii_case(unnumbered));
    let is_code = unnumbered.contains(|it: char| it.is_ascii_digit() || it == ':');
    if is_label || is_code || !unnumbered.starts_with(char::is_alphabetic) || !is_name(unnumbered) {
        return None;
    }
    // The number in `Speaker 2` tells people apart, and the one in `Ana-2` only her cues.
    let is_counted =
        unnumbered.len() < name.len() && name[unnumbered.len()..].starts_with([' ', '_']);
    Some(if is_counted { name } else { unnumbered })
}

/// At an empty line or, where that is missing or has spaces in it, at the next cue.
fn end_of_block(lines: &[&str], first: usize) -> usize {
    let is_end = |at: &usize| match lines[*at..] {
        [line, ..] if line.is_empty() || is_timing(line) => true,
        [gap, next, ..] if gap.trim().is_empty() && opens_other_block(next) => true,
        [gap, identifier, timing, ..] if *at > first + 1 && gap.trim().is_empty() => {
            !identifier.trim().contains(' ') && is_timing(timing)
        }
        _ => false,
    };
    (first + 1..lines.len()).find(is_end).unwrap_or(lines.len())
}

fn opens_other_block(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("NOTE" | "STYLE" | "REGION"))
}

/// Also with a broken arrow, which must not pass for words.
fn is_timing(line: &str) -> bool {
    let start = line.split_once("->").map(|it| it.0.trim_end_matches('-'));
    start.is_some_and(|it| it.matches([':', '.', ',']).count() >= 2 && parse_seconds(it).is_some())
        || start_of(line).is_some()
}

fn start_of(range: &str) -> Option<u32> {
    let (start, rest) = range.split_once("-->")?;
    parse_seconds(rest.split_whitespace().next()?).and(parse_seconds(start))
}

/// A cue's text with its voices named, and without the other tags of WebVTT and SubRip.
fn spoken(cue: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let tags = r"(?x) <v(?:\.[^\s<>]*)?\s+([^<>]+)>
            | </?(?:[cibuv]|ruby|rt|lang|font)(?:\.[^\s<>]*)?>
            | <lang(?:\.[^\s<>]*)?\s+[\w-]+> | <font\s+\w+=[^<>]*>
            | <(?:\d+:)?\d\d:\d\d\.\d{3}>";
        Regex::new(tags).expect("the pattern is valid")
    });
    let plain = TAG.replace_all(cue, |tag: &regex::Captures| {
        tag.get(1).map(|voice| format!(" {}: ", voice.as_str().trim())).unwrap_or_default()
    });
    html::to_text(&plain.replace('<', "&lt;"))
}
