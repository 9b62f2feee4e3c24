//! The registry of rules. A rule is one file: its page, and the function that finds its faults.

mod ambiguous_link;
mod context;
mod cross_mem_link;
mod diagnostic;
mod invalid_config;
mod invalid_encoding;
mod invalid_frontmatter;
mod merge_conflict;
mod non_portable_link;
mod split_link;
mod unquoted_link;
mod unreadable_file;
mod unresolved_fragment;
mod unresolved_link;

#[cfg(test)]
mod tests;

use crate::db::{Db, SourceFile};
use crate::text::closest;
use context::FileContext;

pub use diagnostic::{Diagnostic, Fix, Severity};
pub use invalid_config::INVALID_CONFIG;
pub use unreadable_file::UNREADABLE_FILE;
pub use unresolved_link::UNRESOLVED_LINK;
pub(crate) use unresolved_link::suggest_link_target;

/// Sorted by name.
pub static RULES: &[&Rule] = &[
    &ambiguous_link::AMBIGUOUS_LINK,
    &cross_mem_link::CROSS_MEM_LINK,
    &INVALID_CONFIG,
    &invalid_encoding::INVALID_ENCODING,
    &invalid_frontmatter::INVALID_FRONTMATTER,
    &merge_conflict::MERGE_CONFLICT,
    &non_portable_link::NON_PORTABLE_LINK,
    &split_link::SPLIT_LINK,
    &unquoted_link::UNQUOTED_LINK,
    &UNREADABLE_FILE,
    &unresolved_fragment::UNRESOLVED_BLOCK,
    &unresolved_fragment::UNRESOLVED_HEADING,
    &UNRESOLVED_LINK,
];

pub struct Rule {
    pub name: &'static str,
    /// `None` is off until the config turns it on.
    pub default: Option<Severity>,
    /// What it finds, in one sentence.
    pub summary: &'static str,
    /// Why that matters and what to do, in Markdown.
    explanation: &'static str,
    /// Files in which it fires, each after a `//- path` line. A test runs them.
    example: &'static str,
    /// `None` for a rule that is reported from outside the per-file query.
    check: Option<fn(&FileContext, &mut Vec<Diagnostic>)>,
}

impl Rule {
    /// The rule's part of the manual, in Markdown.
    pub fn page(&self) -> String {
        let Rule { name, summary, explanation, example, .. } = self;
        let default = self.default.map_or("off", Severity::name);
        let (explanation, example) = (explanation.trim(), example.trim());
        format!(
            "## {name}\n\n{summary} Default: {default}.\n\n{explanation}\n\n```text\n{example}\n```\n"
        )
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.name == other.name
    }
}

impl Eq for Rule {}

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

/// The error is a help line for whoever mistyped the name.
pub fn rule_named(name: &str) -> Result<&'static Rule, String> {
    RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
        match closest(name, RULES.iter().map(|rule| rule.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`wikic explain` lists the rules".into(),
        }
    })
}

pub(crate) fn check_file(db: &dyn Db, file: SourceFile) -> Vec<Diagnostic> {
    let context = FileContext::new(db, file);
    let mut found = Vec::new();
    for check in RULES.iter().filter_map(|rule| rule.check) {
        check(&context, &mut found);
    }
    found
}
