//! The diff of a dry run.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wikic_compiler::text::{differing_stretches, lines};
use wikic_workspace::{FileChange, diff};

use super::Plan;
use crate::view::View;

const CONTEXT_LINES: usize = 3;

/// The hunks, without the names of the files. Only the lines around the changes are compared.
/// Past `patience` the diff is coarser, and still exact.
fn unified_diff([before, after]: [&str; 2], patience: Duration) -> String {
    let stretches = differing_stretches(before, after);
    let deadline = Instant::now() + patience;
    let (mut shown, mut done, mut lines_done) = (String::new(), [0, 0], [0, 0]);
    for (index, [old, new]) in stretches.iter().enumerate() {
        let next = stretches.get(index + 1).map_or(before.len(), |[old, _]| old.start());
        let length = |line: &str| line.len();
        let above = before[done[0]..old.start()].split_inclusive('\n').rev();
        let above: usize = above.take(CONTEXT_LINES).map(length).sum();
        let below = before[old.end()..next].split_inclusive('\n');
        let below: usize = below.take(CONTEXT_LINES).map(length).sum();
        let [(old, old_start), (new, new_start)] =
            [(0, before, old), (1, after, new)].map(|(side, text, span)| {
                let range = span.start() - above..span.end() + below;
                let start = lines_done[side] + lines(&text[done[side]..range.start]).count();
                lines_done[side] = start + lines(&text[range.clone()]).count();
                done[side] = range.end;
                (&text[range], start)
            });
        let diff = diff::of_texts(old, new, deadline);
        for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            let (Some(first), Some(last)) = (hunk.ops().first(), hunk.ops().last()) else {
                continue;
            };
            let old = place(old_start, first.old_range().start..last.old_range().end);
            let new = place(new_start, first.new_range().start..last.new_range().end);
            // The library's own first line counts from the start of the stretch.
            let text = hunk.to_string();
            let body = text.split_once('\n').unwrap_or_default().1;
            shown.push_str(&format!("@@ -{old} +{new} @@\n{body}"));
        }
    }
    shown
}

/// As a hunk's first line gives some lines, of a stretch that has `offset` lines above it.
fn place(offset: usize, lines: Range<usize>) -> String {
    let start = offset + lines.start;
    match lines.len() {
        0 => format!("{start},0"),
        1 => format!("{}", start + 1),
        count => format!("{},{count}", start + 1),
    }
}

impl Plan {
    /// Without the referrers that the caller may not know of.
    pub(crate) fn diff(&self, view: &View<'_>) -> String {
        let is_shown = |file: &&FileChange| !file.is_referrer || view.may_know_of_path(file.path());
        self.files.iter().filter(|file| !file.is_void()).filter(is_shown).map(file_diff).collect()
    }
}

fn file_diff(file: &FileChange) -> String {
    let name = |side: &str, path: &Option<Arc<str>>| {
        path.as_ref().map_or("/dev/null".into(), |path| format!("{side}/{path}"))
    };
    format!(
        "--- {}\n+++ {}\n{}",
        name("a", &file.from),
        name("b", &file.to),
        unified_diff(file.texts(), Duration::from_millis(200))
    )
}

#[cfg(test)]
mod tests {
    use similar::TextDiff;

    use super::*;

    #[test]
    fn says_what_a_diff_of_the_whole_texts_says() {
        let long = String::from_iter((0..50_000).map(|number| format!("line {number}\n")));
        let edited = format!("top\n{}end", long.replace("line 30000\n", ""));
        for texts in [["", "a\n"], ["a\nb", "a\nc"], ["a\r\n", ""], [&long, &edited]] {
            let whole = TextDiff::from_lines(texts[0], texts[1]).unified_diff().to_string();
            assert!(unified_diff(texts, Duration::from_secs(3600)) == whole);
        }
    }
}
