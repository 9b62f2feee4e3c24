//! New targets for the links that reach their file by a site's settings.

use super::targets::Speller;
use crate::flavor::{PageNames, WIKI_FOLDER, page_key};
use crate::resolve::{Exports, Names, starts};
use crate::{FileId, paths};

impl Speller<'_> {
    /// The page's name of the kind that the link used, then its others.
    pub(super) fn by_page_name(&self, file: FileId) -> Vec<String> {
        let (world, written) = (self.world, self.link.target.as_str());
        let (old_site, Some(site)) =
            (world.before.site(file), world.config().site_of(world.path(file)))
        else {
            return Vec::new();
        };
        let old = world.before.exports(file).page_names(old_site, self.old_path(file));
        let key = |name: &str| page_key(old_site.page_names, name.trim_start_matches("./"));
        let mut names = world.exports(file).page_names(site, world.path(file));
        let same_kind =
            old.iter().position(|it| key(it) == key(written)).and_then(|at| names.get(at));
        names.splice(..0, same_kind.cloned());
        names.retain(|name| !name.ends_with(".*"));
        let has_hyphens = matches!(site.page_names, PageNames::Hyphens | PageNames::Slugs);
        if has_hyphens && self.link.is_wiki() && !written.contains('-') {
            names.splice(..0, names.first().map(|name| name.replace('-', " ")));
        }
        if written.starts_with(WIKI_FOLDER) {
            names.iter_mut().for_each(|name| name.insert_str(0, WIKI_FOLDER));
        }
        names
    }

    /// The URLs of the file at `path`, whole or from the linking page's, and ending as the link does.
    pub(super) fn by_url(&self, path: &str, exports: Option<&Exports>) -> Vec<String> {
        let (world, written) = (self.world, self.link.target.as_str());
        let Some(site) = world.config().site_of(self.origin.new_path) else { return Vec::new() };
        let address = self.origin.file.and_then(|it| world.exports(it).address.as_deref());
        let own = site.urls_of(self.origin.new_path, address).into_iter().next();
        // From a translation, a relative link stays in its language.
        let language = site.translated(self.origin.new_path).map(|(language, _)| language);
        let language =
            language.filter(|_| !written.starts_with('/') && site.translated(path).is_none());
        let spell = |url: String| {
            let url = match &language {
                Some(language) if paths::is_note(path) => format!("/{language}{url}"),
                _ => url,
            };
            let is_page = paths::is_note(path) || url.ends_with(".html");
            let url = if is_page { ending_like(&url, written) } else { url };
            match own.as_ref().filter(|_| !written.starts_with('/')) {
                Some(own) => self.way_from(&paths::join("", paths::folder_of(own)), &url[1..]),
                None if paths::strip_folder(&paths::join("", written), &site.base_url)
                    .is_some()
                    && !site.base_url.is_empty() =>
                {
                    format!("/{}{url}", site.base_url)
                }
                None => url,
            }
        };
        let mut urls = site.urls_of(path, exports.and_then(|it| it.address.as_deref()));
        // Only its writer knew which day a post's time falls on where the site is built.
        let digits = |url: &str| {
            String::from_iter(
                paths::folder_of(url.trim_end_matches('/')).matches(|c: char| c.is_ascii_digit()),
            )
        };
        let date = digits(written);
        urls.sort_by_key(|url| !date.is_empty() && digits(url) != date);
        urls.into_iter().map(spell).collect()
    }

    /// `form` from each folder that the link can start at, and first from the one that it did.
    pub(super) fn by_root(&self, old_path: &str, form: &str) -> Vec<String> {
        let Some(mem) = self.world.config().mem_of(self.origin.new_path) else { return Vec::new() };
        let (site, link) = (mem.site_of(self.origin.new_path), self.link);
        let (lead, mut folders) =
            starts(mem, site, self.origin.new_path, link.syntax, &link.target);
        folders
            .sort_by_key(|it| !old_path.starts_with(&site.path_at(it, &link.target[lead.len()..])));
        let slash = if form.ends_with('/') { "/" } else { "" };
        let inside =
            folders.iter().filter_map(|folder| site.path_in(folder, form.trim_end_matches('/')));
        inside.map(|path| format!("{lead}{path}{slash}")).collect()
    }
}

/// A page's URL with or without `.html`, `index.html` or a last slash, as `written` is.
fn ending_like(url: &str, written: &str) -> String {
    let url = url.strip_suffix("index.html").filter(|it| it.ends_with('/')).unwrap_or(url);
    let (bare, last) =
        (url.trim_end_matches(".html").trim_end_matches('/'), paths::file_name(written));
    match last {
        "index" | "index.html" if url.ends_with('/') => format!("{url}{last}"),
        _ if last.ends_with(".html") || bare.is_empty() => url.into(),
        "" | "." | ".." if url.ends_with('/') => url.into(),
        _ => bare.into(),
    }
}
