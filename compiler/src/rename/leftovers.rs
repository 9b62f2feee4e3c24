//! Finding what still mentions an old path, in text that no rename changes.

use regex::{Regex, RegexBuilder};

use super::Move;
use crate::paths;
use crate::text::{Span, fold};

/// The ways in which a text could refer to a file or folder by the path that it had.
pub struct OldName {
    /// Its name without an extension.
    stem: String,
    /// Finds that in any letter case, and percent-encoded.
    search: Regex,
    /// With its dot. Empty for a folder.
    extension: String,
    is_folder: bool,
    is_note: bool,
    /// The folded name of the folder that it was in.
    parent: String,
    /// Whether it was at the top of the workspace.
    was_at_top: bool,
    /// Whether only its folder or its extension changes.
    keeps_stem: bool,
    /// The new path, which may hold the old one.
    new: String,
}

impl OldName {
    /// `workspace` is the name of the workspace's folder.
    pub fn of(Move { from, to }: &Move, is_folder: bool, workspace: &str) -> Option<OldName> {
        let split = |path| match paths::file_name(path).rfind('.') {
            Some(dot) if dot > 0 && !is_folder => paths::file_name(path).split_at(dot),
            _ => (paths::file_name(path), ""),
        };
        let ((stem, extension), folder) = (split(from), paths::folder_of(from));
        let pattern = regex::escape(stem).replace(' ', "(?: |%20)");
        let is_case_change = fold(from) == fold(to);
        Some(OldName {
            stem: stem.into(),
            search: RegexBuilder::new(&pattern).case_insensitive(!is_case_change).build().ok()?,
            extension: extension.into(),
            is_folder,
            is_note: !is_folder && paths::is_note(from),
            parent: fold(if folder.is_empty() { workspace } else { paths::file_name(folder) })
                .into(),
            was_at_top: folder.is_empty(),
            keeps_stem: split(to).0 == stem,
            new: to.clone(),
        })
    }

    /// The places in `text`, in order. The name as a mere word is not among them.
    pub fn mentions<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Span> + 'a {
        let found = self.search.find_iter(text).map(|it| Span::new(it.start(), it.end()));
        found.filter(|span| self.is_meant(&text[..span.start()], &text[*span], &text[span.end()..]))
    }

    fn is_meant(&self, before: &str, name: &str, after: &str) -> bool {
        let extensions = [self.extension.as_str(), if self.is_note { ".html" } else { "" }];
        let is_written = |it: &&str| {
            !it.is_empty() && after.get(..it.len()).is_some_and(|end| end.eq_ignore_ascii_case(it))
        };
        let extension = extensions.into_iter().find(is_written).unwrap_or_default();
        let rest = &after[extension.len()..];
        let goes_on = rest.strip_prefix('.').unwrap_or(rest).starts_with(is_name_character);
        if goes_on || before.strip_suffix('.').unwrap_or(before).ends_with(is_name_character) {
            return false;
        }
        if extension.is_empty() && !self.is_folder && !self.is_note && !self.extension.is_empty() {
            return false;
        }
        let new_folder = paths::file_name(paths::folder_of(&self.new));
        let is_new_path = self.keeps_stem && self.new.ends_with(extension);
        let is_path = !extension.is_empty() || (self.is_folder && rest.starts_with('/'));
        if let Some(way) = before.strip_suffix('/') {
            let is_in = |folder: &str| ends_with_name(way, folder);
            if is_new_path && is_in(new_folder) {
                return false;
            }
            // The address of a file in a repository has a branch before its path.
            return is_in(&self.parent)
                || !way.ends_with(is_name_character)
                || (self.was_at_top && !extension.is_empty());
        }
        if is_new_path {
            return is_path && self.was_at_top;
        }
        let is_quoted = ['"', '\''].iter().any(|it| before.ends_with(*it) && rest.starts_with(*it));
        let is_linked = before.ends_with("[[") && rest.starts_with([']', '|', '#', '\\']);
        let is_value = self.is_folder
            && (before.ends_with(": ") || before.ends_with("cd "))
            && (rest.is_empty() || rest.starts_with(['\r', '\n']));
        is_path || is_linked || ((is_quoted || is_value) && name == self.stem)
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

fn ends_with_name(way: &str, name: &str) -> bool {
    let near = &way[way.floor_char_boundary(way.len().saturating_sub(4 * name.len() + 4))..];
    let near = fold(&near.replace("%20", " "));
    !name.is_empty()
        && near.strip_suffix(fold(name).as_str()).is_some_and(|it| !it.ends_with(is_name_character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(from: &str, to: &str, meant: &[&str], others: &[&str]) {
        let moved = Move { from: from.into(), to: to.into() };
        let name = OldName::of(&moved, !from.contains('.'), "docs").unwrap();
        let is_found = |text: &&&str| name.mentions(text).next().is_some();
        assert_eq!(Vec::from_iter(meant.iter().chain(others).filter(is_found).copied()), meant);
    }

    #[test]
    fn a_path_or_a_quoted_name_is_a_mention_and_a_word_is_not() {
        check(
            "guide/set up.md",
            "guide/start.md",
            &[
                "- guide/set up.md",
                "'guide/set%20up'",
                "[[Set up|x]]",
                "see set up.md.",
                "./set up.html",
                "\"set up\"",
            ],
            &["to set up a boat", "other/set up.md", "reset up.md", "set up.mdx", "set up.png"],
        );
        check(
            "adr",
            "decisions",
            &["adr/**", "FROM \"adr\"", "docs/adr", "dir: adr\n"],
            &["an adr is", "src/adr/", "adr.md"],
        );
        check("map.png", "sea.png", &["url(map.png)", "blob/main/map.png"], &["\"map\"", "/map"]);
    }

    #[test]
    fn after_a_move_the_name_alone_is_still_right() {
        check("x/a.md", "y/a.md", &["x/a.md", "x/a"], &["y/a.md", "[[a]]", "a.md"]);
        check("a.md", "y/a.md", &["- a.md", "docs/a.md"], &["y/a.md", "[[a]]"]);
        check("a.md", "A.md", &["a.md"], &["A.md"]);
    }
}
