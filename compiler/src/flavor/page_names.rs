//! The names that a wiki or an outliner knows a note by, in the place of its path.

use compact_str::CompactString;
use jiff::civil::Date;
use percent_encoding::percent_decode_str;

use super::{PageNames, Site};
use crate::paths;
use crate::syntax::VAULT_SCHEME;
use crate::text::fold;

/// Leads from one page of a GitHub wiki to the others, also from its home page.
pub(crate) const WIKI_FOLDER: &str = "../wiki/";

/// The form in which page names are compared.
pub(crate) fn page_key(style: PageNames, name: &str) -> CompactString {
    match style {
        PageNames::Hyphens => fold(&name.replace([' ', '/'], "-")),
        PageNames::Slugs => fold(&name.replace(' ', "-")),
        PageNames::Hierarchy => fold(paths::without_note_extension(name)),
        _ => fold(name),
    }
}

impl Site {
    /// The proper name comes first. A note keeps the order of its names when it is renamed.
    pub(crate) fn names_of_page(
        &self,
        path: &str,
        title: Option<&str>,
        aliases: &[CompactString],
    ) -> Vec<String> {
        if self.page_names == PageNames::Paths || !paths::is_note(path) {
            return Vec::new();
        }
        let stem = paths::without_note_extension(paths::file_name(path));
        match self.page_names {
            PageNames::Hierarchy => {
                let vault = self.vault_of(path);
                if vault.is_none() && !self.vaults.is_empty() {
                    return Vec::new();
                }
                let siblings = stem.rsplit_once('.').map(|(parent, _)| format!("{parent}.*"));
                let names = [stem.to_owned()].into_iter().chain(siblings);
                let with_vault = |name: String| {
                    let full = vault.map(|vault| format!("{VAULT_SCHEME}{vault}/{name}"));
                    [name].into_iter().chain(full)
                };
                names.flat_map(with_vault).collect()
            }
            PageNames::Titles => {
                let from_file = || {
                    percent_decode_str(&stem.replace("___", "/")).decode_utf8_lossy().into_owned()
                };
                let own =
                    self.journal_name(stem).or(title.map(String::from)).unwrap_or_else(from_file);
                [own].into_iter().chain(aliases.iter().map(|it| it.to_string())).collect()
            }
            PageNames::Slugs => Vec::from_iter(
                self.path_in(&self.folder, paths::without_note_extension(path)).map(String::from),
            ),
            _ => vec![stem.into()],
        }
    }

    /// The name of the file, without its extension, of a page whose name is no path.
    pub fn stem_of_page(&self, name: &str) -> Option<String> {
        if self.page_names == PageNames::Titles { Some(name.replace('/', "___")) } else { None }
    }

    /// The title of the journal whose file has this name.
    fn journal_name(&self, stem: &str) -> Option<String> {
        let file_format = [("yyyy", "%Y"), ("MM", "%m"), ("dd", "%d")]
            .iter()
            .fold(self.journal_file.clone(), |format, (java, c)| format.replace(java, c));
        let date = Date::strptime(&file_format, stem).ok()?;
        let (mut rest, mut title) = (self.journal_title.as_str(), String::new());
        while let Some(first) = rest.chars().next() {
            let after = rest.trim_start_matches(first);
            let token = &rest[..rest.len() - after.len()];
            rest = after;
            let format = match token {
                "yyyy" => "%Y",
                "yy" => "%y",
                "MMMM" => "%B",
                "MMM" => "%b",
                "MM" => "%m",
                "M" => "%-m",
                "dd" => "%d",
                "d" => "%-d",
                "EEEE" => "%A",
                "E" | "EE" | "EEE" => "%a",
                "o" => ordinal_ending(date.day()),
                _ => {
                    title.push_str(token);
                    continue;
                }
            };
            title += &date.strftime(format).to_string();
        }
        Some(title)
    }
}

fn ordinal_ending(day: i8) -> &'static str {
    match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    }
}
