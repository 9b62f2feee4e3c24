use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet};
use unicode_normalization::UnicodeNormalization;

/// Patterns over workspace paths, read as in `.gitignore`: one without a `/` matches at any depth,
/// and one that matches a folder matches all that is in it.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    /// The error has the index of the faulty pattern and the cause.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Globs, (usize, String)> {
        let mut set = GlobSet::builder();
        for (index, pattern) in patterns.into_iter().enumerate() {
            let pattern = composed(pattern.trim()).replace('\\', "/");
            let pattern = pattern.trim_end_matches('/');
            if pattern.is_empty() || pattern.starts_with('!') {
                return Err((index, "a pattern cannot be empty or start with `!`".into()));
            }
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            for below in ["", "/**"] {
                let glob = GlobBuilder::new(&format!("{anywhere}{pattern}{below}"))
                    .literal_separator(true)
                    .build();
                set.add(glob.map_err(|error| (index, error.kind().to_string()))?);
            }
        }
        set.build().map(Globs).map_err(|error| (0, error.kind().to_string()))
    }

    /// The notes in and below the folder at a workspace path.
    pub fn notes_in(path: &str) -> Globs {
        let folder = globset::escape(path.trim_end_matches('/'));
        let pattern = format!("/{folder}/**/*.{{[mM][dD],markdown,mdx}}");
        Globs::new([pattern.as_str()]).unwrap_or_default()
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.0.is_empty() && self.0.is_match(&*composed(path))
    }
}

pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}
