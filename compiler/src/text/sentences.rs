//! The sentence in which a link stands.

use super::{Span, line_end, line_start, one_line, sentence_ends};

/// How much is shown on either side, and of the link itself.
const REACH_BYTES: usize = 160;

/// On one line, with `…` where it is cut. It ends with its paragraph, heading, list item or row.
pub fn sentence_around(text: &str, span: Span) -> String {
    let span = Span::new(span.start(), span.end().min(span.start() + REACH_BYTES));
    let first = text.ceil_char_boundary(span.start().saturating_sub(REACH_BYTES));
    let last = text.floor_char_boundary(span.end() + REACH_BYTES);
    let near = &text[first..last];
    let line_ends = near.match_indices(['\n', '\r']).map(|(at, _)| first + at);
    let block_ends = line_ends.filter(|at| ends_block(text, *at));
    let ends = Vec::from_iter(sentence_ends(near).map(|at| first + at).chain(block_ends));
    let start = ends.iter().copied().filter(|at| *at <= span.start()).max();
    let end = ends.iter().copied().filter(|at| *at >= span.end()).min();
    let sentence = one_line(&text[start.unwrap_or(first)..end.unwrap_or(last)]);
    let before = if start.is_none() && first > 0 { "…" } else { "" };
    let after = if end.is_none() && last < text.len() { "…" } else { "" };
    format!("{before}{sentence}{after}")
}

/// Whether the line that ends at `offset` does not run on into the next.
fn ends_block(text: &str, offset: usize) -> bool {
    if text[..=offset].ends_with("\r\n") {
        return false;
    }
    let next_start = offset + if text[offset..].starts_with("\r\n") { 2 } else { 1 };
    let [line, next] = [
        text[line_start(text, offset)..offset].trim(),
        text[next_start..line_end(text, next_start)].trim(),
    ];
    let marker = next.split([' ', '\t']).next().unwrap_or_default();
    let is_number = marker.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
    is_number || matches!(marker, "-" | "*" | "+") || stands_alone(line) || stands_alone(next)
}

fn stands_alone(line: &str) -> bool {
    const STARTS: [&str; 9] = ["|", ">", "![", "```", "~~~", "---", "===", "<!--", "%%"];
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    line.is_empty() || is_heading || STARTS.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_runs_over_wrapped_lines_and_never_out_of_its_block() {
        let long = format!("{0} [[a]] {0}", "é".repeat(200));
        let cut = format!("…{0} [[a]] {0}…", "é".repeat(79));
        for (text, expected) in [
            ("One. Ask Dr. Roth\nabout [[a]] first! Two.", "Ask Dr. Roth about [[a]] first!"),
            ("See [[Why? A. Book]] now. More.", "See [[Why? A. Book]] now."),
            ("## Head\n[[a]] is next\n### Below", "[[a]] is next"),
            ("- one\n- has [[a]]\n  wrapped\n2. three", "- has [[a]] wrapped"),
            ("| x |\n| [[a]] |\n| y |", "| [[a]] |"),
            ("前の文。[[a]]を見る。次の文。", "[[a]]を見る。"),
            (&long, &cut),
        ] {
            for text in ["\n", "\r\n", "\r"].map(|ending| text.replace('\n', ending)) {
                let link = Span::new(text.find("[[").unwrap(), text.find("]]").unwrap() + 2);
                assert_eq!(sentence_around(&text, link), expected);
            }
        }
    }
}
