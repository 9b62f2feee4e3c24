//! Whether the free text of a change may go where only some notes are known.

use std::path::Path;

use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use crate::exposure;

const MAX_WORDS_IN_A_PATH: usize = 64;

/// Whether a text that is given to git with these files speaks only of them. `paths` start at
/// `folder`, and `is_in_git` takes workspace paths.
pub fn is_fit_for_git(
    text: &str,
    folder: &Path,
    paths: &[&str],
    is_in_git: impl Fn(&str) -> bool,
) -> bool {
    !names_another_note(text, |name| is_in_git(name).then_some(true))
        // It may repeat what a filter encrypts.
        && exposure::filtered(folder, paths).is_empty()
}

/// Whether a text has a note's path, a wiki-link or an id that is not known to be harmless.
/// `may_name` judges each as it is spelled, and gives `None` if it knows no such note.
pub fn names_another_note(text: &str, may_name: impl Fn(&str) -> Option<bool>) -> bool {
    // A path may hold spaces, so any word can start one. It may hold `--` and `[[` too.
    let (mut rest, mut copied) = (String::new(), 0);
    for end in ends_of_paths(text) {
        let upto = &text[..end];
        let starts = upto.rmatch_indices([' ', '\n', '`', '"', '\'', '(', '[']).map(|it| it.0 + 1);
        let starts = starts.chain([0]).take(MAX_WORDS_IN_A_PATH);
        let longest = starts.filter_map(|start| Some((start, may_name(&upto[start..])?))).last();
        let Some((start, true)) = longest else { return true };
        rest += &text[copied..start.max(copied)];
        copied = upto.len();
    }
    rest += &text[copied..];

    let links = rest.split("[[").skip(1).filter_map(|it| it.split([']', '|', '#']).next());
    let words = rest.split(|c: char| c.is_whitespace() || "`\"'()[]|#".contains(c));
    let ids = words.map(|word| word.trim_end_matches(['.', ',', ';', ':', '!', '?'])).filter(is_id);
    // A link that was a path has been judged, and is empty by now.
    let mut names = links.chain(ids).filter(|name| !name.is_empty());
    names.any(|name| may_name(name) != Some(true))
}

/// The offsets after each extension of a note.
fn ends_of_paths(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices('.').filter_map(|(dot, _)| {
        let end = dot + 1 + text[dot + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        paths::is_note(&format!("a{}", &text[dot..end])).then_some(end)
    })
}

/// `<mem>--<path>`, or a place in private storage. A flag or a long dash is neither.
fn is_id(word: &&str) -> bool {
    let has_both_parts = |(mem, path): (&str, &str)| {
        mem.ends_with(char::is_alphanumeric) && path.starts_with(|c: char| c != '-')
    };
    word.split_once("--").is_some_and(has_both_parts)
        || word.contains("--~")
        || word.contains(PRIVATE_FOLDER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_links_and_ids_are_names() {
        let may_name = |name: &str| match name {
            "a.md" | "x--y z.md" | "a" | "m--a" => Some(true),
            "not a.md" => Some(false),
            _ => None,
        };
        for text in
            ["Run --fix -- or not --- now", "`a.md`, (x--y z.md)", "[[a#b|c]] [[a.md]] m--a."]
        {
            assert!(!names_another_note(text, may_name), "{text}");
        }
        for text in [
            "a.md and B.MD",
            "hr/a.md",
            "a.mdx",
            "b.markdown",
            "see not a.md",
            "[[a]] [[b]]",
            "[x](my%20b.md)",
            "as m--b says",
            "m--~kim/a",
            ".wikic/private/kim/m/a",
        ] {
            assert!(names_another_note(text, may_name), "{text}");
        }
    }
}
