//! The link settings as they are written, in `wikic.toml` and in the presets.

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Flavor, NoteStyle};
use crate::syntax::{LabelPlace, Templates};

/// Changes how links are read. What is left out stays as the flavor has it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LinksTable {
    /// Targets, `#fragments` and `[labels]` that a build makes, and that are no fault. `*` is any text.
    pub ignore: Vec<String>,
    /// Where a wiki-link has its label.
    #[schemars(with = "LabelPlace")]
    pub label: Option<LabelPlace>,
    /// What names a note besides its path.
    #[schemars(with = "PageNames")]
    pub page_names: Option<PageNames>,
    /// Read `#first,1:#last` as a range, and `dendron://vault/note` as a note.
    #[schemars(with = "bool")]
    pub ranges: Option<bool>,
    /// Read `key:: value` lines, `((block))` and `#+BEGIN_SRC`, and follow tags as links.
    #[schemars(with = "bool")]
    pub outliner: Option<bool>,
    /// A wiki-link to a page that has no file is no fault.
    #[schemars(with = "bool")]
    pub pages_without_files: Option<bool>,
    /// How links spell a journal's date, such as `MMM do, yyyy`.
    #[schemars(with = "String")]
    pub journal_title: Option<String>,
    /// How a journal's file name spells its date, such as `yyyy_MM_dd`.
    #[schemars(with = "String")]
    pub journal_file: Option<String>,
    /// The indented text under `!!! note` and `=== "Tab"` is prose.
    #[schemars(with = "bool")]
    pub admonitions: Option<bool>,
    /// Indentation never makes code, and HTML blocks hold Markdown.
    #[schemars(with = "bool")]
    pub free_indentation: Option<bool>,
    /// `[a](b c.md)` is a link.
    #[schemars(with = "bool")]
    pub spaces_in_destinations: Option<bool>,
    /// Each term of a definition list has an id, as a heading has.
    #[schemars(with = "bool")]
    pub term_ids: Option<bool>,
    /// A line that starts with `<img>`, `<a>` or another inline tag starts no HTML block.
    #[schemars(with = "bool")]
    pub inline_tags: Option<bool>,
    /// Of files with one name, a link means one below its own folder, then the shortest path.
    #[schemars(with = "bool")]
    pub nearest_namesake: Option<bool>,
    /// Which generator's tags are links.
    #[schemars(with = "Templates")]
    pub templates: Option<Templates>,
    /// The URL that a note is published at.
    #[schemars(with = "UrlStyle")]
    pub urls: Option<UrlStyle>,
    /// Folders that `/…` starts at, each with the URL that it is published under.
    pub roots: IndexMap<String, String>,
    /// The path that the whole site is published under, such as `/project`.
    #[schemars(with = "String")]
    pub base_url: Option<String>,
    /// The frontmatter keys that change a URL: `url`, `permalink`, `slug`, `id`, `aliases`, `redirect_from`.
    #[schemars(with = "Vec<String>")]
    pub url_fields: Option<Vec<String>>,
    /// A URL leaves out the `01-` of `01-start.md`.
    #[schemars(with = "bool")]
    pub number_prefixes: Option<bool>,
    /// A URL is in lower case, with hyphens for spaces.
    #[schemars(with = "bool")]
    pub lowercase_urls: Option<bool>,
    /// A path without `./` may also start at a root.
    #[schemars(with = "bool")]
    pub paths_from_roots: Option<bool>,
    /// Every folder is a page, and a page's path needs no extension.
    #[schemars(with = "bool")]
    pub sections: Option<bool>,
    /// A Markdown or HTML link can lead only to what lies in a root.
    #[schemars(with = "bool")]
    pub only_published: Option<bool>,
    /// A link in HTML is a URL, and never the path of a file.
    #[schemars(with = "bool")]
    pub raw_html: Option<bool>,
    /// The build makes a page at `/`, even if no note has that URL.
    #[schemars(with = "bool")]
    pub home_page: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PageNames {
    /// Its title or an alias, which other tools do not follow.
    #[default]
    Paths,
    /// Its file name in its vault. `a.*` names the notes one level below `a`.
    Hierarchy,
    /// `title::`, else its file name with `/` for `___`; `alias::`; a journal's date.
    Titles,
    /// Its file name from any folder, with spaces for hyphens.
    Hyphens,
    /// Its path from the top of the wiki, with spaces for hyphens.
    Slugs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum UrlStyle {
    /// Links name files.
    #[default]
    None,
    /// `a/b.md` is at `/a/b.html` and `/a/b`.
    Files,
    /// `a/b.md` is at `/a/b/`.
    Folders,
}

/// All that is known of a site before `wikic.toml` has its say. Folders start at the site's own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Preset {
    /// The folders whose notes the tool reads. With none, the site's own.
    pub sources: Vec<String>,
    /// Files and folders in those that it does not read.
    pub skipped: Vec<String>,
    /// Folders of templates and backups.
    pub unchecked: Vec<String>,
    /// Folders in which the tool keeps old copies of notes.
    pub backups: Vec<String>,
    /// The files that the tool looks for by name, in each of the `sources`.
    pub required: Vec<String>,
    /// Folders in which each JavaScript or TypeScript file is a page.
    pub script_pages: Vec<String>,
    /// Folders of translations, with `*` for the language, each with the folder that it translates.
    pub translations: Vec<(String, String)>,
    /// Whether a URL has a note's date as it is in the time zone of the build.
    pub local_dates: bool,
    /// Further URLs of folders that are among `links.roots`.
    pub second_urls: Vec<(String, String)>,
    /// The name and folder of each vault.
    pub vaults: Vec<(String, String)>,
    /// The codes that can stand before a note's extension: `about.fr.md`.
    pub languages: Vec<String>,
    /// Starts of paths, or `/patterns/`, that searches leave out.
    pub unsearched: Vec<String>,
    pub links: LinksTable,
    pub style: NoteStyle,
}

impl Preset {
    pub fn of(flavor: Flavor) -> Preset {
        static PRESETS: LazyLock<IndexMap<String, Preset>> = LazyLock::new(|| {
            toml::from_str(include_str!("presets.toml")).expect("a test reads every preset")
        });
        if flavor == Flavor::Plain { Preset::default() } else { PRESETS[flavor.name()].clone() }
    }
}
