//! Making a write's edit in another version of the note: the one that git has.
//!
//! Unlike a merge, it takes nothing from the note as it was on the disk, so no draft comes along.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::DiffTag;
use wikic_compiler::syntax;
use wikic_compiler::text::{Span, TextEdit, apply_edits};
use wikic_workspace::diff;

/// Past it a diff is coarser, and still exact.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// `base` with the edit that led from `before` to `after`, in the line endings of `base`. `None` if
/// the edit rests on lines that `base` does not have.
pub(super) fn replay(base: &str, before: &str, after: &str) -> Option<String> {
    if base == before {
        return Some(after.to_owned());
    }
    if before == after || base.lines().eq(after.lines()) {
        return Some(base.to_owned());
    }
    respell_links(base, before, after).or_else(|| replay_lines(base, before, after))
}

/// If the edit only gave links other targets, gives them to the same links in `base`, wherever they
/// stand. A link is then mended even in a line that a person is rewriting.
fn respell_links(base: &str, before: &str, after: &str) -> Option<String> {
    let (old, new) = (targets(before), targets(after));
    if old.len() != new.len() {
        return None;
    }
    let mut spellings = FxHashMap::default();
    for ((old, _), (new, _)) in old.iter().zip(&new) {
        if *spellings.entry(*old).or_insert(new.1) != new.1 {
            return None;
        }
    }
    let respell = |text: &str, targets: &[(Spelling<'_>, Span)]| {
        let edit = |(old, span): &(Spelling<'_>, Span)| {
            Some(TextEdit::replace(*span, *spellings.get(old)?))
        };
        apply_edits(text, &Vec::from_iter(targets.iter().filter_map(edit)))
    };
    if respell(before, &old)? != after {
        return None;
    }
    respell(base, &targets(base))
}

/// Whether a link is a wiki-link, and its target with any fragment, as they are written.
type Spelling<'a> = (bool, &'a str);

fn targets(text: &str) -> Vec<(Spelling<'_>, Span)> {
    let target = |link: &syntax::Link| {
        let end = link.fragment.as_ref().map_or(link.target_span, |it| it.span).end();
        let range = link.target_span.start()..end;
        let is_wiki = link.syntax == syntax::LinkSyntax::Wiki;
        Some(((is_wiki, text.get(range.clone())?), Span::from(range)))
    };
    syntax::parse(text).links.iter().filter_map(target).collect()
}

/// Lines of `before`, and those that stand for them in another version.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

fn replay_lines(base: &str, before: &str, after: &str) -> Option<String> {
    let [base_lines, before_lines, after_lines] =
        [base, before, after].map(|text| Vec::from_iter(text.lines()));
    let drafts = hunks(&before_lines, &base_lines);
    let only_in_base = drafts.iter().flat_map(|draft| &base_lines[draft.new.clone()]);
    let only_in_base = FxHashSet::from_iter(only_in_base.filter(|line| !line.trim().is_empty()));

    let stored = Vec::from_iter(base.split_inclusive('\n'));
    let ending = if stored.first().is_some_and(|it| it.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let mut lines: Vec<&str> = Vec::new();
    let mut copied = 0;
    for edit in hunks(&before_lines, &after_lines) {
        let added = &after_lines[edit.new];
        // Someone may have committed the edit already, and it must not be made twice.
        if added.iter().any(|line| only_in_base.contains(line)) {
            return None;
        }
        let start = start_in_base(&edit.old, added, &drafts, &before_lines)?;
        lines.extend(stored.get(copied..start)?);
        lines.extend(added);
        copied = start + edit.old.len();
    }
    let rest = stored.get(copied..)?;
    lines.extend(rest);
    let is_terminated = if rest.is_empty() { after } else { base }.ends_with('\n');

    let mut text = String::with_capacity(base.len());
    for (number, line) in lines.iter().enumerate() {
        text.push_str(line);
        if !line.ends_with('\n') && (is_terminated || number + 1 < lines.len()) {
            text.push_str(ending);
        }
    }
    Some(text)
}

/// Where the lines `replaced` of `before` start in the base, if no draft has a part in them.
fn start_in_base(
    replaced: &Range<usize>,
    added: &[&str],
    drafts: &[Hunk],
    before: &[&str],
) -> Option<usize> {
    let (earlier, later) =
        drafts.split_at(drafts.partition_point(|it| it.old.end <= replaced.start));
    if later.first().is_some_and(|draft| draft.old.start < replaced.end) {
        return None;
    }
    let Some(draft) = earlier.last() else { return Some(replaced.start) };
    // Lines that go on with a section or a block of the draft would mean something else without it.
    let opens_part = |line: &&str| ["#", "```", "~~~", "---"].iter().any(|it| line.starts_with(it));
    let first_added = added.iter().find(|line| !line.trim().is_empty());
    let continues_draft = replaced.is_empty()
        && draft.old.end == replaced.start
        && before[draft.old.clone()].iter().any(opens_part)
        && !first_added.is_some_and(|line| line.starts_with('#'));
    if continues_draft {
        return None;
    }
    Some(draft.new.end + (replaced.start - draft.old.end))
}

fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for step in diff::of_lines(old, new, Instant::now() + DIFF_TIME).ops() {
        let (old_end, new_end) = (old_at + step.old_range().len(), new_at + step.new_range().len());
        if step.tag() != DiffTag::Equal {
            match hunks.last_mut() {
                Some(last) if last.old.end == old_at => {
                    (last.old.end, last.new.end) = (old_end, new_end)
                }
                _ => hunks.push(Hunk { old: old_at..old_end, new: new_at..new_end }),
            }
        }
        (old_at, new_at) = (old_end, new_end);
    }
    hunks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_edit_is_made_without_the_draft_around_it() {
        // The base, the note on the disk before and after, and what is to be committed.
        let cases = [
            ("See [[a]].\n", "See [[a]]. DRAFT\n", "See [[b]]. DRAFT\n", "See [[b]].\n"),
            ("[[a#x|y]] [[a]]", "DRAFT [[a#x]]\n[[a]]", "DRAFT [[b#x]]\n[[b]]", "[[b#x|y]] [[b]]"),
            ("none\n", "none\nDRAFT [[a]]\n", "none\nDRAFT [[b]]\n", "none\n"),
            ("`[[a]]` [x](a.md)", "[x](a.md) DRAFT", "[x](b.md) DRAFT", "`[[a]]` [x](b.md)"),
            ("# A\none\n", "# A\nDRAFT\none\n", "# B\nDRAFT\none\n", "# B\none\n"),
            ("one", "one\nDRAFT", "one\nDRAFT\n\n## New\nrow\n", "one\n\n## New\nrow\n"),
            ("one\ntwo\n", "one\r\ntwo\r\n", "one\r\nnew\r\ntwo\r\n", "one\nnew\ntwo\n"),
            ("one\r\ntwo", "one\ntwo", "new\none\ntwo", "new\r\none\r\ntwo"),
            ("one\ngone\ntwo\n", "one\ntwo\n", "one\ntwo\nnew\n", "one\ngone\ntwo\nnew\n"),
        ];
        for (base, before, after, expected) in cases {
            assert_eq!(replay(base, before, after).as_deref(), Some(expected), "{after:?}");
        }
    }

    #[test]
    fn an_edit_that_rests_on_a_draft_is_not_made() {
        let cases = [
            ("one\n", "one DRAFT\n", "one DRAFT more\n"),
            ("one\n", "one\n## DRAFT\nrow\n", "one\n## DRAFT\nrow\nnew\n"),
            ("one\n", "---\na: DRAFT\n---\none\n", "---\na: DRAFT\nb: 1\n---\none\n"),
            ("one\ntwo\n", "DRAFT\none\ntwo\n", "one\ntwo\nDRAFT\n"),
            ("one\nnew\nlater\n", "one\n", "one\nnew\n"),
        ];
        for (base, before, after) in cases {
            assert_eq!(replay(base, before, after), None, "{after:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// Each line is in the versions that its three bits name.
        #[test]
        fn no_line_of_a_draft_comes_along_and_none_of_the_edit_is_lost(
            lines in prop::collection::vec(prop::sample::select(vec![7, 7, 7, 1, 2, 3, 4, 6]), 0..12),
        ) {
            let version = |is_in: &dyn Fn(u8) -> bool| {
                let kept = lines.iter().enumerate().filter(|(_, bits)| is_in(**bits));
                String::from_iter(kept.map(|(number, _)| format!("line {number}\n")))
            };
            let [base, before, after] = [1, 2, 4].map(|bit| version(&|bits| bits & bit != 0));
            if let Some(replayed) = replay(&base, &before, &after) {
                let expected = version(&|bits| matches!(bits, 7 | 1 | 4));
                let sorted = |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(String::from));
                prop_assert_eq!(sorted(&replayed), sorted(&expected));
            }
        }
    }
}
