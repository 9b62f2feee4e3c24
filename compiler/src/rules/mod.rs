//! The registry of rules. A rule is one file: its page, and the function that finds its faults.

mod ambiguous_link;
mod context;
mod cross_mem_link;
mod diagnostic;
mod doubled_frontmatter;
mod duplicate_value;
mod entity_type;
mod fields;
pub(crate) mod house;
mod invalid_base;
mod invalid_config;
mod invalid_encoding;
mod invalid_frontmatter;
mod invalid_relationship;
mod invalid_schema;
mod malformed_file;
mod malformed_relationship;
mod merge_conflict;
mod name_clash;
mod near_links;
mod non_portable_link;
mod one_per_scope;
mod orphan;
mod relationship_cycle;
mod sections;
mod split_link;
mod stale;
mod suppression;
mod unclear_visibility;
mod unconfirmed;
mod unquoted_link;
mod unreadable_file;
mod unresolved_fragment;
mod unresolved_link;
mod unused_attachment;
mod unused_setting;

#[cfg(test)]
mod schema_tests;
#[cfg(test)]
mod tests;

use crate::db::{Db, SourceFile};
use crate::resolve::Resolution;
use crate::text::closest;
use crate::{FileId, Snapshot};
use context::{FileContext, entity_span};

pub use diagnostic::{Diagnostic, Fix, Severity};
pub(crate) use duplicate_value::DUPLICATE_VALUE;
pub(crate) use entity_type::{MISSING_TYPE, UNKNOWN_TYPE};
pub(crate) use fields::{INVALID_FIELD, MISSING_FIELD, UNKNOWN_FIELD};
pub(crate) use invalid_base::check_properties as check_base_properties;
pub use invalid_config::INVALID_CONFIG;
pub use invalid_relationship::INVALID_RELATIONSHIP;
pub(crate) use invalid_schema::INVALID_SCHEMA;
pub use malformed_file::MALFORMED_FILE;
pub use orphan::ORPHAN;
pub(crate) use orphan::check_among as check_orphan_among;
pub use relationship_cycle::RELATIONSHIP_CYCLE;
pub(crate) use sections::MISSING_SECTION;
pub use sections::UNKNOWN_SECTION;
pub(crate) use suppression::{INVALID_SUPPRESSION, UNUSED_SUPPRESSION};
pub use unconfirmed::{UNCONFIRMED, unconfirmed};
pub use unreadable_file::UNREADABLE_FILE;
pub use unresolved_link::UNRESOLVED_LINK;
pub(crate) use unresolved_link::suggest_link_target;
pub use unused_attachment::UNUSED_ATTACHMENT;
pub use unused_setting::UNUSED_SETTING;

/// Sorted by name.
pub static RULES: &[&Rule] = &[
    &ambiguous_link::AMBIGUOUS_LINK,
    &cross_mem_link::CROSS_MEM_LINK,
    &doubled_frontmatter::DOUBLED_FRONTMATTER,
    &sections::DUPLICATE_SECTION,
    &DUPLICATE_VALUE,
    &invalid_base::INVALID_BASE,
    &INVALID_CONFIG,
    &near_links::INVALID_DESTINATION,
    &invalid_encoding::INVALID_ENCODING,
    &INVALID_FIELD,
    &invalid_frontmatter::INVALID_FRONTMATTER,
    &INVALID_RELATIONSHIP,
    &INVALID_SCHEMA,
    &INVALID_SUPPRESSION,
    &MALFORMED_FILE,
    &malformed_relationship::MALFORMED_RELATIONSHIP,
    &merge_conflict::MERGE_CONFLICT,
    &MISSING_FIELD,
    &MISSING_SECTION,
    &MISSING_TYPE,
    &name_clash::NAME_CLASH,
    &non_portable_link::NON_PORTABLE_LINK,
    &one_per_scope::ONE_PER_SCOPE,
    &ORPHAN,
    &RELATIONSHIP_CYCLE,
    &split_link::SPLIT_LINK,
    &stale::STALE,
    &unclear_visibility::UNCLEAR_VISIBILITY,
    &UNCONFIRMED,
    &near_links::UNDEFINED_REFERENCE,
    &UNKNOWN_FIELD,
    &UNKNOWN_SECTION,
    &UNKNOWN_TYPE,
    &unquoted_link::UNQUOTED_LINK,
    &UNREADABLE_FILE,
    &unresolved_fragment::UNRESOLVED_BLOCK,
    &unresolved_fragment::UNRESOLVED_HEADING,
    &UNRESOLVED_LINK,
    &UNUSED_ATTACHMENT,
    &UNUSED_SETTING,
    &UNUSED_SUPPRESSION,
];

/// The rules that also hold for a canvas and a base.
static DOCUMENT_RULES: &[&Rule] = &[
    &ambiguous_link::AMBIGUOUS_LINK,
    &invalid_base::INVALID_BASE,
    &invalid_encoding::INVALID_ENCODING,
    &MALFORMED_FILE,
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
    pub fn is_house_rule(&self) -> bool {
        self.example.is_empty()
    }

    /// The rule's part of the manual, in Markdown.
    pub fn page(&self) -> String {
        let Rule { name, summary, explanation, example, .. } = self;
        let default = self.default.map_or("off", Severity::name);
        // Its schema knows more.
        if self.is_house_rule() {
            return format!(
                "## {name}\n\n{}. Default: {default}.\n",
                summary.trim_end_matches('.')
            );
        }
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
    rule_among(std::iter::empty(), name)
}

/// Like `rule_named`, where schemas add these rules.
pub(crate) fn rule_among(
    added: impl Iterator<Item = &'static Rule> + Clone,
    name: &str,
) -> Result<&'static Rule, String> {
    let rules = RULES.iter().copied().chain(added);
    rules.clone().find(|rule| rule.name == name).ok_or_else(|| {
        match closest(name, rules.map(|rule| rule.name)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`wikic explain` lists the rules".into(),
        }
    })
}

/// The findings of the rules that need only this file and what its links resolve to.
pub(crate) fn check_file_with(
    db: &dyn Db,
    file: SourceFile,
    resolutions: &[Resolution],
) -> Vec<Diagnostic> {
    run_checks(&FileContext::new(db, file, resolutions))
}

fn run_checks(context: &FileContext) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let rules = if crate::paths::is_note(context.path) { RULES } else { DOCUMENT_RULES };
    for check in rules.iter().filter_map(|rule| rule.check) {
        check(context, &mut found);
    }
    found
}

/// The rules that depend on the whole graph or on the clock.
pub(crate) fn check_outside_salsa(snapshot: &Snapshot, file: FileId, found: &mut Vec<Diagnostic>) {
    if !snapshot.is_entity(file) {
        return unused_attachment::check(snapshot, file, found);
    }
    relationship_cycle::check(snapshot, file, found);
    orphan::check(snapshot, file, found);
    stale::check(snapshot, file, found);
}
