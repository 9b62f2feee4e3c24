//! A WebVTT transcript, as one line for each cue: `[00:01:23] Speaker: words`.

use std::fmt::Write;
use std::sync::LazyLock;

use mail_parser::decoders::html::html_to_text;
use regex::Regex;

use crate::evidence::quote::{clock_time, parse_seconds};

/// The title after `WEBVTT`, which may be empty, and the text. `vtt` has `\n` line endings.
pub(super) fn read(vtt: &str) -> Result<(&str, String), String> {
    let mut lines = vtt.lines().zip(1..).peekable();
    let header = lines.next().and_then(|(line, _)| line.strip_prefix("WEBVTT"));
    let title = header.ok_or("it is not a transcript: it does not start with `WEBVTT`")?;
    let mut text = String::new();
    while let Some((line, number)) = lines.next() {
        let mut block = std::iter::from_fn(|| {
            lines.next_if(|(line, _)| !line.trim().is_empty() && !is_timing(line)).map(|it| it.0)
        });
        if ["NOTE", "STYLE", "REGION"].contains(&line.split(' ').next().unwrap_or_default()) {
            block.by_ref().for_each(drop);
            continue;
        }
        let Some((start, rest)) = line.split_once("-->") else { continue };
        let end = rest.split_whitespace().next().and_then(parse_seconds);
        let (Some(start), Some(_)) = (parse_seconds(start), end) else {
            return Err(format!(
                "line {number} is not a time range such as `00:01:02.000 --> 00:01:05.000`"
            ));
        };
        let words = spoken(&Vec::from_iter(block).join(" "));
        if !words.is_empty() {
            let _ = writeln!(text, "[{}] {words}", clock_time(start));
        }
    }
    if text.is_empty() {
        return Err("it has no cue with words".into());
    }
    Ok((title.trim_start_matches([' ', '\t', '-']), text))
}

fn is_timing(line: &str) -> bool {
    line.split_once("-->").is_some_and(|(start, _)| parse_seconds(start).is_some())
}

/// A cue's text with its voices named, and without other markup.
fn spoken(cue: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<v(?:\.[^\s>]*)?\s+([^>]+)>|</?[a-z0-9][^<>]*>").expect("the pattern is valid")
    });
    let plain = TAG.replace_all(cue, |tag: &regex::Captures| {
        tag.get(1).map(|voice| format!(" {}: ", voice.as_str().trim())).unwrap_or_default()
    });
    html_to_text(&plain.replace('<', "&lt;")).trim().into()
}
