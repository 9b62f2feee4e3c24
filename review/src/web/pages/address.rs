//! The address of a page that has parameters, and those of its variants.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

#[derive(Clone)]
pub(in crate::web) struct Address {
    path: String,
    /// None is empty.
    parameters: BTreeMap<String, String>,
}

impl Address {
    /// `path` is encoded already.
    pub fn new(path: &str, parameters: impl IntoIterator<Item = (String, String)>) -> Address {
        let parameters = parameters.into_iter().filter(|it| !it.1.is_empty()).collect();
        Address { path: path.into(), parameters }
    }

    pub fn of(path: &str) -> Address {
        Address::new(path, [])
    }

    /// Empty if it is not given.
    pub fn get(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    /// The page that a parameter names, from 1.
    pub fn page(&self, name: &str) -> usize {
        self.get(name).parse().unwrap_or(1).clamp(1, 1 << 20)
    }

    /// An empty value takes the parameter out.
    pub fn with(&self, name: &str, value: &str) -> Address {
        let mut changed = self.clone();
        if value.is_empty() {
            changed.parameters.remove(name);
        } else {
            changed.parameters.insert(name.into(), value.into());
        }
        changed
    }

    pub fn whole(&self) -> String {
        let pair =
            |(name, value): (&String, &String)| format!("{}={}", encoded(name), encoded(value));
        match Vec::from_iter(self.parameters.iter().map(pair)).join("&") {
            query if query.is_empty() => self.path.clone(),
            query => format!("{}?{query}", self.path),
        }
    }

    /// For a pager: the address up to the value of a parameter.
    pub fn up_to(&self, name: &str) -> String {
        let others = self.with(name, "");
        format!("{}{}{name}=", others.whole(), if others.parameters.is_empty() { '?' } else { '&' })
    }
}

/// For a path, a parameter or a fragment.
pub(super) fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}
