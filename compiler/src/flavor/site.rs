//! The settings that hold for the notes of one site, vault or wiki.

use std::borrow::Cow;

use regex::RegexSet;

use super::settings::{LinksTable, Preset};
use super::{Flavor, NoteStyle, PageNames, UrlStyle};
use crate::paths;
use crate::syntax::{Dialect, Link};
use crate::text::fold;

/// Folders are workspace paths, and start with `..` if the site reaches beyond the workspace.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// Keeps the URLs and page names of sites apart.
    pub(crate) id: u32,
    pub flavor: Flavor,
    /// The file or folder that gave the flavor away.
    pub marker: Option<String>,
    /// The further files that its settings are spread over.
    pub(super) settings_parts: Vec<String>,
    /// A settings file of its tool that cannot be parsed, so that these settings may be wrong.
    pub(crate) unread_settings: Option<String>,
    pub folder: String,
    pub dialect: Dialect,
    pub page_names: PageNames,
    pub urls: UrlStyle,
    pub style: NoteStyle,
    /// Never empty.
    pub(crate) sources: Vec<String>,
    pub(crate) unchecked: Vec<String>,
    /// The innermost folder first.
    pub(crate) roots: Vec<Root>,
    /// Without slashes at its ends.
    pub(crate) base_url: String,
    pub(crate) paths_from_roots: bool,
    pub(crate) sections: bool,
    pub(crate) nearest_namesake: bool,
    pub(crate) only_published: bool,
    pub(crate) raw_html: bool,
    pub(crate) home_page: bool,
    pub(super) local_dates: bool,
    // These four are as the `Preset` has them.
    pub(super) script_pages: Vec<String>,
    pub(super) translations: Vec<(String, String)>,
    backups: Vec<String>,
    required: Vec<String>,
    pub(super) url_fields: Vec<String>,
    pub(super) number_prefixes: bool,
    pub(super) lowercase_urls: bool,
    pub(super) languages: Vec<String>,
    pub(super) vaults: Vec<(String, String)>,
    pub(super) journal_title: String,
    pub(super) journal_file: String,
    skipped: Vec<String>,
    ignore: Vec<String>,
    unsearched: RegexSet,
    /// `Markers::workspace`
    workspace: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub folder: String,
    /// A path, or a pattern with placeholders such as `:year`.
    pub url: String,
}

impl Site {
    pub(super) fn new(
        id: u32,
        flavor: Flavor,
        folder: &str,
        workspace: &str,
        preset: &Preset,
    ) -> Site {
        let mut site = Site { id, flavor, workspace: workspace.into(), ..Site::default() };
        let [sources, skipped, unchecked] = [&preset.sources, &preset.skipped, &preset.unchecked]
            .map(|folders| Vec::from_iter(folders.iter().map(|it| site.path_at(folder, it))));
        let vaults =
            preset.vaults.iter().map(|(name, it)| (name.clone(), site.path_at(folder, it)));
        let unsearched = preset.unsearched.iter().map(|filter| {
            let pattern = filter.strip_prefix('/').and_then(|it| it.strip_suffix('/'));
            pattern
                .map_or_else(|| format!("(?i)^{}", regex::escape(filter)), |it| format!("(?i){it}"))
        });
        // JavaScript has patterns that this library lacks. Such a filter leaves nothing out.
        let unsearched = unsearched.filter(|it| regex::Regex::new(it).is_ok());
        site = Site {
            folder: folder.into(),
            sources: if sources.is_empty() { vec![folder.into()] } else { sources },
            skipped,
            unchecked,
            vaults: vaults.collect(),
            languages: preset.languages.clone(),
            style: NoteStyle { is_foreign: flavor != Flavor::Plain, ..preset.style.clone() },
            local_dates: preset.local_dates,
            script_pages: preset.script_pages.clone(),
            translations: preset.translations.clone(),
            backups: preset.backups.clone(),
            required: preset.required.clone(),
            unsearched: RegexSet::new(unsearched).unwrap_or_default(),
            ..site
        };
        site.apply(&preset.links, folder);
        preset
            .second_urls
            .iter()
            .for_each(|(at, url)| site.add_root(site.path_at(folder, at), url));
        site
    }

    /// A site that has no marker, and so holds all of a mem.
    pub(crate) fn of_mem(id: u32, flavor: Flavor, folder: &str) -> Site {
        let mut site = Site::new(id, flavor, folder, "", &Preset::of(flavor));
        if site.urls != UrlStyle::None && !site.sources.iter().any(|it| it == folder) {
            site.add_root(folder.into(), "/");
        }
        site.sources = vec![folder.into()];
        site
    }

    /// Lays settings over those that it has. Their folders start at `start`.
    pub(crate) fn apply(&mut self, table: &LinksTable, start: &str) {
        fn set<T: Clone>(setting: &mut T, written: &Option<T>) {
            if let Some(value) = written {
                setting.clone_from(value);
            }
        }
        let dialect = &mut self.dialect;
        set(&mut dialect.label, &table.label);
        set(&mut dialect.ranges, &table.ranges);
        set(&mut dialect.outliner, &table.outliner);
        set(&mut dialect.pages_without_files, &table.pages_without_files);
        set(&mut dialect.admonitions, &table.admonitions);
        set(&mut dialect.free_indentation, &table.free_indentation);
        set(&mut dialect.spaces_in_destinations, &table.spaces_in_destinations);
        set(&mut dialect.term_ids, &table.term_ids);
        set(&mut dialect.inline_tags, &table.inline_tags);
        set(&mut dialect.templates, &table.templates);
        set(&mut self.page_names, &table.page_names);
        set(&mut self.journal_title, &table.journal_title);
        set(&mut self.journal_file, &table.journal_file);
        set(&mut self.urls, &table.urls);
        set(&mut self.url_fields, &table.url_fields);
        set(&mut self.number_prefixes, &table.number_prefixes);
        set(&mut self.lowercase_urls, &table.lowercase_urls);
        set(&mut self.paths_from_roots, &table.paths_from_roots);
        set(&mut self.sections, &table.sections);
        set(&mut self.nearest_namesake, &table.nearest_namesake);
        set(&mut self.only_published, &table.only_published);
        set(&mut self.raw_html, &table.raw_html);
        set(&mut self.home_page, &table.home_page);
        set(&mut self.base_url, &table.base_url.as_ref().map(|it| it.trim_matches('/').into()));
        self.ignore.extend(table.ignore.iter().map(|pattern| fold(pattern.trim()).to_string()));
        for (folder, url) in &table.roots {
            let folder = self.path_at(start, folder);
            self.roots.retain(|root| root.folder != folder);
            self.add_root(folder, url);
        }
        if self.urls != UrlStyle::None && self.roots.is_empty() {
            self.add_root(self.folder.clone(), "/");
        }
    }

    fn add_root(&mut self, folder: String, url: &str) {
        self.roots.push(Root { folder, url: url.into() });
        let mut roots = std::mem::take(&mut self.roots);
        roots.sort_by_key(|root| std::cmp::Reverse(self.depth_of(&root.folder)));
        self.roots = roots;
    }

    /// If the tool reads the file at a workspace path, how deep the folder lies in which it finds it.
    pub(crate) fn hold_on(&self, path: &str) -> Option<usize> {
        if self.skipped.iter().any(|it| paths::strip_folder(path, it).is_some()) {
            return None;
        }
        let holders = self.sources.iter().filter(|it| self.path_in(it, path).is_some());
        holders.map(|it| self.depth_of(it)).max()
    }

    /// Whether the file or folder at a workspace path lies in a root.
    pub(crate) fn publishes(&self, path: &str) -> bool {
        self.roots.iter().any(|root| self.path_in(&root.folder, path).is_some())
    }

    /// Whether its tool shows a note that lies at a workspace path.
    pub(crate) fn shows(&self, path: &str) -> bool {
        self.hold_on(path).is_some()
            && (self.urls == UrlStyle::None || self.publishes(path))
            && (self.vaults.is_empty() || self.vault_of(path).is_some())
    }

    /// The name of the vault that has a note. A vault's subfolders hold none.
    pub(super) fn vault_of(&self, path: &str) -> Option<&str> {
        let has = |folder: &str| self.path_in(folder, path).is_some_and(|it| !it.contains('/'));
        self.vaults.iter().find(|(_, folder)| has(folder)).map(|(name, _)| name.as_str())
    }

    pub(crate) fn has_vault(&self, name: &str) -> bool {
        self.vaults.iter().any(|(own, _)| fold(own) == fold(name))
    }

    /// Whether the tool looks for a file at exactly this workspace path.
    pub(crate) fn requires(&self, path: &str) -> bool {
        self.required.iter().any(|name| name == paths::file_name(path))
            && self.sources.iter().any(|folder| folder == paths::folder_of(path))
    }

    /// Whether the file at a workspace path is an old copy that the tool keeps.
    pub fn is_backup(&self, path: &str) -> bool {
        self.is_in_any(&self.backups, path)
    }

    /// `folders` start at the site's own.
    pub(super) fn is_in_any(&self, folders: &[String], path: &str) -> bool {
        folders.iter().any(|it| self.path_in(&self.path_at(&self.folder, it), path).is_some())
    }

    fn depth_of(&self, folder: &str) -> usize {
        let (up, down): (Vec<_>, Vec<_>) = folder.split_terminator('/').partition(|it| *it == "..");
        (self.workspace.split('/').count() + down.len()).saturating_sub(up.len())
    }

    /// Like `paths::join`, but a way that leaves the workspace and comes back is cut short.
    pub(crate) fn path_at(&self, folder: &str, relative: &str) -> String {
        let path = paths::join(folder, relative);
        if !paths::leaves_workspace(&path) {
            return path;
        }
        let from_top = paths::join(&self.workspace, &path);
        paths::relative(&self.workspace, &from_top).trim_end_matches('/').into()
    }

    /// Like `paths::strip_folder`, also for a folder above the workspace.
    pub(crate) fn path_in<'p>(&self, folder: &str, path: &'p str) -> Option<Cow<'p, str>> {
        if !paths::leaves_workspace(folder) && !paths::leaves_workspace(path) {
            return paths::strip_folder(path, folder).map(Cow::Borrowed);
        }
        let [folder, path] = [folder, path].map(|it| paths::join(&self.workspace, it));
        Some(paths::strip_folder(&path, &folder)?.to_owned().into())
    }

    /// The folders that the tool's own settings or `links.roots` name, so that they cannot move alone.
    pub(crate) fn fixed_folders(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().chain(self.roots.iter().map(|root| &root.folder))
    }

    /// Whether a move of the file or folder at `path` takes the marker or other settings away from the site.
    pub(crate) fn is_unmarked_without(&self, path: &str) -> bool {
        let moves = |it: &str| paths::strip_folder(it, path).is_some();
        self.marker.iter().chain(&self.settings_parts).any(|it| moves(it)) && !moves(&self.folder)
    }

    /// Gives each folder the place that it has after a rename.
    pub(crate) fn follow(&mut self, follow: &impl Fn(&str) -> String) {
        let folders = (self.sources.iter_mut().chain(&mut self.skipped).chain([&mut self.folder]))
            .chain(self.roots.iter_mut().map(|root| &mut root.folder))
            .chain(self.vaults.iter_mut().map(|(_, folder)| folder));
        folders.for_each(|folder| *folder = follow(folder));
    }

    pub(crate) fn has_unsearched(&self) -> bool {
        !self.unsearched.is_empty()
    }

    /// Whether the tool's settings keep the file at a workspace path out of searches.
    pub fn is_unsearched(&self, path: &str) -> bool {
        self.has_unsearched()
            && self.path_in(&self.folder, path).is_some_and(|it| self.unsearched.is_match(&it))
    }

    pub(crate) fn has_permalinks(&self) -> bool {
        self.url_fields.iter().any(|it| it == "permalink")
    }

    /// Whether it is no fault that a link finds no file.
    pub fn excuses(&self, link: &Link) -> bool {
        link.is_optional
            || self.ignores(&link.target)
            || self.ignores(link.target.trim_end_matches('/'))
    }

    /// Whether it is no fault that a link finds no such heading or block.
    pub(crate) fn excuses_fragment(&self, link: &Link, fragment: &str) -> bool {
        self.ignores(&format!("#{fragment}"))
            || self.ignores(&format!("{}#{fragment}", link.target))
    }

    pub(crate) fn ignores(&self, written: &str) -> bool {
        // `*` alone is for targets, so that `api/*` does not also hide every label and fragment.
        let kind = |text: &str| ["#", "[^", "["].iter().position(|start| text.starts_with(start));
        let mut patterns = self.ignore.iter().filter(|pattern| kind(pattern) == kind(written));
        patterns.any(|pattern| matches_wildcards(pattern, &fold(written)))
    }
}

fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = text.strip_prefix(start).and_then(|it| it.strip_suffix(end)) else {
        return false;
    };
    middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)).is_some()
}
