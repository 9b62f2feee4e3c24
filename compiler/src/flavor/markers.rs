//! Telling a flavor from the files that its tool leaves.

use super::settings::Preset;
use super::tools::{self, NamedFolder, Reader, ToolFault};
use super::{Flavor, Site};
use crate::paths;

/// Each marker's path from the folder of its site. Where two sites hold a note equally, the earlier wins.
pub const MARKER_NAMES: &[(&str, Flavor)] = &[
    ("dendron.yml", Flavor::Dendron),
    ("logseq/config.edn", Flavor::Logseq),
    ("mkdocs.yml", Flavor::Mkdocs),
    ("mkdocs.yaml", Flavor::Mkdocs),
    (".vitepress", Flavor::Vitepress),
    ("docusaurus.config.ts", Flavor::Docusaurus),
    ("docusaurus.config.js", Flavor::Docusaurus),
    ("docusaurus.config.mts", Flavor::Docusaurus),
    ("docusaurus.config.mjs", Flavor::Docusaurus),
    ("docusaurus.config.cts", Flavor::Docusaurus),
    ("docusaurus.config.cjs", Flavor::Docusaurus),
    ("book.toml", Flavor::Mdbook),
    ("config/_default/hugo.toml", Flavor::Hugo),
    ("config/_default/hugo.yaml", Flavor::Hugo),
    ("config/_default/config.toml", Flavor::Hugo),
    ("config/_default/config.yaml", Flavor::Hugo),
    ("hugo.toml", Flavor::Hugo),
    ("hugo.yaml", Flavor::Hugo),
    ("hugo.yml", Flavor::Hugo),
    ("hugo.json", Flavor::Hugo),
    ("config.toml", Flavor::Hugo),
    ("config.yaml", Flavor::Hugo),
    ("config.yml", Flavor::Hugo),
    ("_config.yml", Flavor::Jekyll),
    ("_config.yaml", Flavor::Jekyll),
    ("_config.toml", Flavor::Jekyll),
    (".obsidian", Flavor::Obsidian),
    ("Home.md", Flavor::GithubWiki),
    ("_Sidebar.md", Flavor::GithubWiki),
    ("_Footer.md", Flavor::GithubWiki),
    (".gitlab/redirects.yml", Flavor::GitlabWiki),
    ("home.md", Flavor::GitlabWiki),
    ("_sidebar.md", Flavor::GitlabWiki),
];

/// Hugo reads each file here as one key of its settings. They have no fixed names, so they are
/// listed with the markers.
pub const SETTINGS_FOLDER: &str = "config/_default";

/// The markers that were found in a workspace and above it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markers {
    /// Workspace paths, sorted. One above the root starts with `..`.
    pub paths: Vec<String>,
    /// The names of the folders that lead down to the workspace's, with `/` between them.
    pub workspace: String,
}

impl Markers {
    /// Whether both give the same sites. Many notes are called `Home.md` and mark none.
    pub fn finds_the_sites_of(&self, other: &Markers) -> bool {
        self.telling().eq(other.telling())
    }

    fn telling(&self) -> impl Iterator<Item = &String> {
        self.paths.iter().filter(|path| {
            let is_home = |(rank, folder): (usize, _)| is_wiki(self, folder, MARKER_NAMES[rank].0);
            !paths::is_note(path) || marked(path).is_some_and(is_home)
        })
    }
}

/// Whether a file or folder at this workspace path could give a flavor away.
pub fn is_marker(path: &str) -> bool {
    marked(path).is_some() || is_settings_part(path)
}

fn is_settings_part(path: &str) -> bool {
    [".toml", ".yaml", ".yml", ".json"].iter().any(|it| path.ends_with(it))
        && paths::folder_of(path).ends_with(SETTINGS_FOLDER)
}

/// Whether a settings file at this workspace path is another tool's, and so no schema.
pub fn is_tool_file(path: &str) -> bool {
    paths::ancestors(path).any(is_marker)
        || path.ends_with(".toml")
        || path.ends_with("versions.json")
}

/// The marker's place in `MARKER_NAMES`, and the folder of its site.
fn marked(path: &str) -> Option<(usize, &str)> {
    // Every path of a workspace is asked about, and nearly all are notes.
    if path.ends_with(".md")
        && !["ome.md", "idebar.md", "Footer.md"].iter().any(|it| path.ends_with(it))
    {
        return None;
    }
    MARKER_NAMES.iter().enumerate().find_map(|(rank, (name, _))| {
        let folder = path.strip_suffix(name)?;
        Some((rank, if folder.is_empty() { folder } else { folder.strip_suffix('/')? }))
    })
}

/// The sites in the order of their markers' rank, the settings files that could not be parsed, and
/// the folders of notes that settings name.
pub(crate) fn find_sites(
    markers: &Markers,
    read: &mut dyn FnMut(&str) -> Result<String, String>,
) -> (Vec<Site>, Vec<ToolFault>, Vec<NamedFolder>) {
    let mut found = Vec::from_iter(markers.paths.iter().filter_map(|it| Some((marked(it)?, it))));
    found.sort();
    let (mut sites, mut faults, mut named) =
        (Vec::<Site>::new(), Vec::<ToolFault>::new(), Vec::new());
    for ((rank, folder), marker) in found {
        let (name, flavor) = MARKER_NAMES[rank];
        if sites.iter().any(|it| it.flavor == flavor && it.folder == folder) {
            continue;
        }
        let mut preset = Preset::of(flavor);
        let known_faults = faults.len();
        let mut reader =
            Reader { folder, marker: name, markers, read, faults: &mut faults, named: &mut named };
        let is_site = match flavor {
            Flavor::GithubWiki | Flavor::GitlabWiki => is_wiki(markers, folder, name),
            _ => tools::correct(flavor, &mut reader, &mut preset),
        };
        // Obsidian's settings have no bearing on where a link leads.
        let unread = faults.get(known_faults).filter(|_| flavor != Flavor::Obsidian);
        if unread.is_some() {
            // The notes may be in any folder.
            preset.sources.push(".".into());
            (preset.links.only_published, preset.links.raw_html) = (None, None);
        }
        if is_site {
            let mut site =
                Site::new(sites.len() as u32, flavor, folder, &markers.workspace, &preset);
            site.marker = Some(marker.clone());
            site.unread_settings = unread.map(|it| it.path.clone());
            let settings = paths::join(folder, SETTINGS_FOLDER);
            let parts = markers.paths.iter().filter(|it| paths::folder_of(it) == settings);
            site.settings_parts = parts.cloned().collect();
            sites.push(site);
        }
    }
    (sites, faults, named)
}

/// A wiki has no settings file. It has a home page, and a sidebar, a footer or a clone's name.
fn is_wiki(markers: &Markers, folder: &str, marker: &str) -> bool {
    let has = |name: &str| markers.paths.contains(&paths::join(folder, name));
    let is_clone = paths::join(&markers.workspace, folder).ends_with(".wiki");
    let has_furniture = match marker {
        "Home.md" => has("_Sidebar.md") || has("_Footer.md"),
        "home.md" => has("_sidebar.md"),
        ".gitlab/redirects.yml" => true,
        _ => return false,
    };
    (is_clone || has_furniture) && !has(".obsidian")
}
