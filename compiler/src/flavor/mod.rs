//! How the tool that a workspace was written for reads links.
//!
//! The parser and the resolver know only the independent settings of a `Site`. A flavor is a row of
//! `presets.toml`, which the tool's own settings file and then `wikic.toml` correct.

mod markers;
mod page_names;
mod settings;
mod site;
mod style;
mod tools;
mod urls;

#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use markers::find_sites;
pub use markers::{MARKER_NAMES, Markers, SETTINGS_FOLDER, is_marker, is_tool_file};
pub(crate) use page_names::{WIKI_FOLDER, page_key};
pub(crate) use settings::LinksTable;
pub use settings::{PageNames, UrlStyle};
pub use site::Site;
pub use style::{DailyNotes, FileNames, LinkPaths, NoteStyle, TitlePlace};
pub(crate) use tools::{NamedFolder, OBSIDIAN_FILES, ToolFault};
pub(crate) use urls::{Address, url_key};

/// The tool whose reading of links counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Flavor {
    #[default]
    Plain,
    Obsidian,
    Dendron,
    Logseq,
    GithubWiki,
    GitlabWiki,
    Mkdocs,
    Vitepress,
    Docusaurus,
    Mdbook,
    Hugo,
    Jekyll,
}

impl Flavor {
    /// As `wikic.toml` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Flavor::Plain => "plain",
            Flavor::Obsidian => "obsidian",
            Flavor::Dendron => "dendron",
            Flavor::Logseq => "logseq",
            Flavor::GithubWiki => "github-wiki",
            Flavor::GitlabWiki => "gitlab-wiki",
            Flavor::Mkdocs => "mkdocs",
            Flavor::Vitepress => "vitepress",
            Flavor::Docusaurus => "docusaurus",
            Flavor::Mdbook => "mdbook",
            Flavor::Hugo => "hugo",
            Flavor::Jekyll => "jekyll",
        }
    }
}
