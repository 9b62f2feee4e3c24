use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet};
use unicode_normalization::UnicodeNormalization;

use crate::paths;

/// Patterns over workspace paths, read as in `.gitignore`: one without a `/` matches at any depth,
/// and one that matches a folder matches all that is in it.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    set: GlobSet,
    /// For each pattern, the folder that holds all that it can match.
    folders: Vec<String>,
}

impl Globs {
    /// The error has the index of the faulty pattern and the cause.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Globs, (usize, String)> {
        let (mut set, mut folders) = (GlobSet::builder(), Vec::new());
        for (index, pattern) in patterns.into_iter().enumerate() {
            let pattern = composed(pattern.trim()).replace('\\', "/");
            let pattern = pattern.trim_end_matches('/');
            if pattern.is_empty() || pattern.starts_with('!') {
                return Err((index, "a pattern cannot be empty or start with `!`".into()));
            }
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            folders.push(literal_start(&format!("{anywhere}{pattern}")).to_owned());
            for below in ["", "/**"] {
                let glob = GlobBuilder::new(&format!("{anywhere}{pattern}{below}"))
                    .literal_separator(true)
                    .build();
                set.add(glob.map_err(|error| (index, error.kind().to_string()))?);
            }
        }
        let set = set.build().map_err(|error| (0, error.kind().to_string()))?;
        Ok(Globs { set, folders })
    }

    /// The notes and canvases in and below the folders at some workspace paths. A base among
    /// templates is no template.
    pub fn notes_in<'a>(folders: impl IntoIterator<Item = &'a String>) -> Globs {
        let pattern =
            |it: &String| format!("/{}/**/*.{{[mM][dD],markdown,mdx,canvas}}", globset::escape(it));
        let patterns = Vec::from_iter(folders.into_iter().map(pattern));
        Globs::new(patterns.iter().map(String::as_str)).unwrap_or_default()
    }

    /// The pattern that matches the folder at a workspace path, and no other.
    pub fn of_folder(folder: &str) -> String {
        format!("/{}", globset::escape(folder))
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.set.is_empty() && self.set.is_match(&*composed(path))
    }

    /// Whether anything in the folder at a workspace path could match.
    pub fn may_match_in(&self, path: &str) -> bool {
        let path = composed(path);
        let is_in = |inner: &str, outer: &str| paths::strip_folder(inner, outer).is_some();
        self.folders.iter().any(|folder| is_in(&path, folder) || is_in(folder, &path))
    }
}

/// The whole names at the start of a pattern, before the first that has a wildcard.
pub(crate) fn literal_start(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[', '{']) {
        Some(wildcard) => paths::folder_of(&pattern[..wildcard]),
        None => pattern,
    }
}

pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}
