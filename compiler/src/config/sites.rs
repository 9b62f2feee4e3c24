//! Which site's settings hold for a file: the one found for it, as `wikic.toml` corrects that.

use super::{Config, Globs, Mem, private_owner};
use crate::flavor::{Flavor, LinksTable, Site};

/// What `wikic.toml` says of a mem's links.
#[derive(Clone, Debug, Default)]
pub(super) struct LinkChoices {
    pub flavor: Option<Flavor>,
    /// The workspace's table, then the mem's.
    pub tables: [LinksTable; 2],
}

impl Mem {
    /// The innermost site that holds a workspace path. A vault gives way to a site that publishes it.
    pub fn site_of(&self, path: &str) -> &Site {
        if self.sites.is_empty() && self.choices.flavor.is_none() {
            return &self.own_site;
        }
        if private_owner(path).is_some() {
            return &self.private_site;
        }
        let held = self.sites.iter().filter_map(|site| Some((site, site.hold_on(path)?)));
        let nearest =
            held.rev().max_by_key(|(site, depth)| (site.flavor != Flavor::Obsidian, *depth));
        nearest.map_or(&self.own_site, |(site, _)| site)
    }

    /// The sites that were found by their markers.
    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// The folder at which the paths in a canvas or base at `path` start.
    pub(crate) fn vault_of(&self, path: &str) -> &str {
        let vault = self.vaults_holding(path).max_by_key(|site| site.hold_on(path));
        vault.map_or(&self.path, |site| &site.folder)
    }

    /// Whether Obsidian's "excluded files" has the file at a workspace path.
    pub fn is_unsearched(&self, path: &str) -> bool {
        self.sites.iter().any(|site| site.is_unsearched(path))
    }

    pub fn has_unsearched(&self) -> bool {
        self.sites.iter().any(Site::has_unsearched)
    }

    fn vaults_holding(&self, path: &str) -> impl Iterator<Item = &Site> {
        let vaults = self.sites.iter().filter(|site| site.flavor == Flavor::Obsidian);
        vaults.filter(move |site| site.hold_on(path).is_some())
    }

    pub(super) fn all_sites(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter().chain([&self.own_site])
    }

    /// Keeps those of the found sites that `wikic.toml` does not overrule.
    pub(super) fn adopt(&mut self, found: &[Site]) {
        let LinkChoices { flavor, tables } = &self.choices;
        let is_kept = |site: &&Site| match flavor {
            Some(Flavor::Plain) | None => flavor.is_none() || site.flavor == Flavor::Obsidian,
            Some(named) => site.flavor == *named,
        };
        self.sites = found.iter().filter(is_kept).cloned().collect();
        let id = found.len() + self.id.index();
        self.own_site = Site::of_mem(id as u32, flavor.unwrap_or_default(), &self.path);
        self.private_site = Site::of_mem(id as u32, Flavor::Plain, &self.path);
        for site in self.sites.iter_mut().chain([&mut self.own_site]) {
            tables.iter().for_each(|table| site.apply(table, ""));
            if *flavor == Some(Flavor::Plain) {
                site.style = Default::default();
            }
        }
    }
}

impl Config {
    pub fn site_of(&self, path: &str) -> Option<&Site> {
        Some(self.mem_of(path)?.site_of(path))
    }

    /// With no `unchecked` in `wikic.toml`, the sites' templates and backups are unchecked.
    pub(crate) fn adopt_sites(&mut self, found: &[Site]) {
        self.mems.iter_mut().for_each(|mem| mem.adopt(found));
        if !self.names_unchecked {
            self.unchecked = Globs::notes_in(found.iter().flat_map(|site| &site.unchecked));
        }
    }

    /// If a move of the folder `from` would leave behind a settings file that names it or a folder
    /// in it, the path of that file.
    pub(crate) fn file_depending_on(&self, from: &str) -> Option<&str> {
        let moves = |path: &str| crate::paths::strip_folder(path, from).is_some();
        self.mems.iter().find_map(|mem| {
            let mut written = mem.choices.tables.iter().flat_map(|it| it.roots.keys());
            if written.any(|folder| moves(&crate::paths::join("", folder))) {
                return Some(super::CONFIG_FILE);
            }
            let mut sites = mem.all_sites().filter(|site| !moves(&site.folder));
            let site = sites.find(|site| site.fixed_folders().any(|folder| moves(folder)))?;
            Some(site.marker.as_deref().unwrap_or(super::CONFIG_FILE))
        })
    }

    /// The mems and sites as they lie after a rename.
    pub(crate) fn following(&self, follow: &impl Fn(&str) -> String) -> Config {
        let mut config = self.clone();
        for mem in &mut config.mems {
            mem.path = follow(&mem.path);
            let sites = mem.sites.iter_mut().chain([&mut mem.own_site, &mut mem.private_site]);
            sites.for_each(|site| site.follow(follow));
        }
        config
    }
}
