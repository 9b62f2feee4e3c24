//! Finding what still mentions an old path, in text that no rename changes.

use regex::{Regex, RegexBuilder};

use super::Move;
use crate::flavor::{PageNames, UrlStyle};
use crate::syntax::{LabelPlace, VAULT_SCHEME};
use crate::text::{Span, fold, line_start};
use crate::{Snapshot, paths};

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
    /// Whether it can follow the label in a wiki-link.
    follows_label: bool,
    /// The sign that makes a link of it, for a name that is no path: `#` or `@`.
    sign: Option<char>,
}

/// In a hierarchy, `#a` is a link to `tags.a`, and `@a` to `user.a`.
const SIGNS: [(&str, char); 2] = [("tags.", '#'), ("user.", '@')];

impl OldName {
    /// Its path, and the URLs and page names that it loses. `workspace` is the name of the
    /// workspace's folder.
    pub fn all(
        snapshot: &Snapshot,
        moved: &Move,
        is_folder: bool,
        workspace: &str,
    ) -> Vec<OldName> {
        let mut names = Vec::from_iter(OldName::of(moved, is_folder, workspace));
        // A folder has the URL that its own page would have.
        let [from, to] = [&moved.from, &moved.to]
            .map(|it| if is_folder { paths::join(it, "index.md") } else { it.clone() });
        let Some(site) = snapshot.config().site_of(&from) else { return names };
        let exports = snapshot.file(&moved.from).map(|file| snapshot.exports(file));
        let extension = if is_folder { "" } else { ".md" };
        let as_path = |old: &str, new: &str| {
            let [from, to] = [old, new].map(|it| format!("{it}{extension}"));
            OldName::of(&Move { from, to }, is_folder, workspace)
        };

        if site.urls != UrlStyle::None && paths::is_note(&from) {
            let address = exports.and_then(|it| it.address.as_deref());
            let [old, new] = [&from, &to].map(|path| {
                let urls = site.urls_of(path, address).into_iter();
                Vec::from_iter(urls.map(|url| paths::join("", url.trim_end_matches(".html"))))
            });
            let lost = old.iter().filter(|url| !url.is_empty() && !new.contains(url));
            names.extend(
                lost.filter_map(|url| as_path(url, new.first().map_or("", String::as_str))),
            );
        }

        let [old, new] = [&from, &to]
            .map(|path| exports.map(|it| it.page_names(site, path)).unwrap_or_default());
        if let Some(old) = old.first().filter(|name| !new.contains(name)) {
            let new = new.first().map_or("", String::as_str);
            let whole = |name: &str, sign| {
                let search = RegexBuilder::new(&regex::escape(name)).case_insensitive(true).build();
                Some(OldName {
                    stem: name.into(),
                    search: search.ok()?,
                    keeps_stem: false,
                    sign,
                    ..as_path(old, new)?
                })
            };
            names.extend(match site.page_names {
                // The address of a page on the web.
                PageNames::Hyphens => as_path(&format!("wiki/{old}"), &format!("wiki/{new}")),
                PageNames::Slugs => as_path(&format!("wikis/{old}"), &format!("wikis/{new}")),
                PageNames::Hierarchy => SIGNS
                    .iter()
                    .find_map(|(start, sign)| whole(old.strip_prefix(start)?, Some(*sign))),
                PageNames::Titles | PageNames::Paths => whole(old, None),
            });
        }
        names.iter_mut().for_each(|it| it.follows_label = site.dialect.label == LabelPlace::First);
        names
    }

    fn of(Move { from, to }: &Move, is_folder: bool, workspace: &str) -> Option<OldName> {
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
            follows_label: false,
            sign: None,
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
        // Only the end of a long line is looked at, so that it is not read again for each name.
        let near = &before[before.floor_char_boundary(before.len().saturating_sub(300))..];
        let line = &near[line_start(near, near.len())..];
        if let Some(sign) = self.sign {
            let is_item = line.trim() == "-" && (rest.is_empty() || rest.starts_with(['\r', '\n']));
            return line.ends_with(sign) || (sign == '#' && (line.starts_with("tags:") || is_item));
        }
        if self.is_note && !self.keeps_stem && self.is_page_in_markup(line, rest) {
            return true;
        }
        if extension.is_empty() && !self.is_folder && !self.is_note && !self.extension.is_empty() {
            return false;
        }
        let new_folder = paths::file_name(paths::folder_of(&self.new));
        let is_new_path = self.keeps_stem && self.new.ends_with(extension);
        let is_folder = self.is_folder && name.replace("%20", " ") == self.stem;
        let is_path = !extension.is_empty() || (is_folder && rest.starts_with('/'));
        if let Some(way) = before.strip_suffix('/') {
            let is_in = |folder: &str| ends_with_name(way, folder);
            if (is_new_path && is_in(new_folder)) || (way.ends_with('<') && rest.starts_with('>')) {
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
        let is_key = rest.starts_with("\":");
        let is_linked = before.ends_with("[[") && rest.starts_with([']', '|', '#', '\\']);
        let is_value = self.is_folder
            && (before.ends_with(": ") || before.ends_with("cd "))
            && (rest.is_empty() || rest.starts_with(['\r', '\n']));
        is_path || is_linked || (((is_quoted && !is_key) || is_value) && name == self.stem)
    }

    /// `[[label|name]]`, `[[dendron://vault/name]]` and `{{query (page-tags name)}}`
    fn is_page_in_markup(&self, line: &str, rest: &str) -> bool {
        let inside = |open: &str, close: &str| {
            line.rsplit_once(open).map(|(_, inside)| inside).filter(|it| !it.contains(close))
        };
        let is_target = |link: &str| {
            let lead = link.rsplit('|').next().unwrap_or(link).trim_start();
            rest.starts_with([']', '#']) && (lead.is_empty() || lead.starts_with(VAULT_SCHEME))
        };
        (self.follows_label && inside("[[", "]]").is_some_and(is_target))
            || inside("{{query", "}}").is_some()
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
            &[
                "to set up a boat",
                "other/set up.md",
                "reset up.md",
                "set up.mdx",
                "set up.png",
                "</set up>",
                "\"set up\": 1",
            ],
        );
        check(
            "adr",
            "decisions",
            &["adr/**", "FROM \"adr\"", "docs/adr", "dir: adr\n"],
            &["an adr is", "src/adr/", "adr.md", "/.*ADR/"],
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
