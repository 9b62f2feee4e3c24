//! The ways in which tools read the same text differently.

use schemars::JsonSchema;
use serde::Deserialize;

/// The link settings that bear on parsing. The default reads as Obsidian and GitHub do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub label: LabelPlace,
    /// `![[note#first,1:#last]]`
    pub ranges: bool,
    /// `key:: value` lines, tags that are links, `((block))` and `#+BEGIN_SRC`.
    pub outliner: bool,
    /// Whether a wiki-link to a page with no file is no fault.
    pub pages_without_files: bool,
    /// Whether the indented text under `!!! note` and `=== "Tab"` is prose.
    pub admonitions: bool,
    /// Whether indentation never makes code, and HTML blocks hold Markdown.
    pub free_indentation: bool,
    /// Whether `[a](b c.md)` is a link.
    pub spaces_in_destinations: bool,
    /// Whether each term of a definition list has an id.
    pub term_ids: bool,
    /// Whether Markdown goes on after an inline tag that starts a line.
    pub inline_tags: bool,
    pub templates: Templates,
}

/// Where a wiki-link has its label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LabelPlace {
    /// `[[target|label]]`
    #[default]
    Last,
    /// `[[label|target]]`
    First,
    /// A pipe is part of the name.
    None,
}

/// The generator's tags that name a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Templates {
    #[default]
    None,
    /// `{% link %}`, `{% post_url %}`, `{% include_relative %}` and `relative_url`
    Liquid,
    /// `{{< ref >}}`, `{{< relref >}}`, and `src` in any shortcode
    Shortcodes,
    /// `{{#include}}` and its kin
    Handlebars,
    /// `import`, `require()`, `useBaseUrl()`, `<<<` and `<!--@include: -->`
    Modules,
}
