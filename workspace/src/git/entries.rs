//! The files of a tree or an index, as git lists them.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mode: String,
    pub object: String,
    /// Whether git has been told not to look at the file, as by `--assume-unchanged`.
    pub is_set_aside: bool,
}

/// A tree or an index, by path.
pub type Entries = BTreeMap<String, Entry>;

impl Entry {
    pub fn is_regular_file(&self) -> bool {
        self.mode.starts_with("100")
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

pub const LIST_INDEX: [&str; 4] = ["ls-files", "--stage", "-v", "-z"];

pub fn parse_index(listing: &[u8]) -> Entries {
    parse_entries(listing, |[tag, mode, object]| Entry {
        mode: mode.into(),
        object: object.into(),
        is_set_aside: !matches!(tag, "H" | "M"),
    })
}

pub fn parse_tree(listing: &[u8]) -> Entries {
    parse_entries(listing, |[mode, _kind, object]| Entry {
        mode: mode.into(),
        object: object.into(),
        is_set_aside: false,
    })
}

/// Each record is words, a tab and a path. A path that is not Unicode is none that wikic writes.
fn parse_entries(listing: &[u8], entry_of: impl Fn([&str; 3]) -> Entry) -> Entries {
    let parse = |record: &[u8]| {
        let (words, path) = str::from_utf8(record).ok()?.split_once('\t')?;
        let mut words = words.split(' ');
        Some((path.to_owned(), entry_of([words.next()?, words.next()?, words.next()?])))
    };
    listing.split(|byte| *byte == 0).filter_map(parse).collect()
}
