//! The ways to a file that depend on a site's settings: page names, URLs and roots.

use super::target::{Found, Search, exactly};
use super::{NameKey, Names, Resolved, Route};
use crate::config::Mem;
use crate::flavor::{PageNames, Site, WIKI_FOLDER, page_key, url_key};
use crate::paths;
use crate::syntax::LinkSyntax;

impl<N: Names + ?Sized> Search<'_, N> {
    /// For the kinds of link that only a generator, a canvas or a base has.
    pub(super) fn by_own_rule(&self, target: &str) -> Option<Found> {
        let beside = || self.exactly_at(&self.site.path_at(self.folder, target), Route::Relative);
        match self.syntax {
            LinkSyntax::Include if !target.starts_with('@') => beside(),
            LinkSyntax::Post => self.file_in_mem(target.trim_start_matches('/')).map(Found::File),
            LinkSyntax::PageRef => {
                let by_name = || self.file_in_mem(target).or_else(|| self.indirectly(target));
                let is_bare = !target.starts_with(['/', '.']);
                self.page_at_path(target)
                    .or_else(|| if is_bare { by_name().map(Found::File) } else { None })
            }
            LinkSyntax::Value => {
                let found = if target.starts_with('/') { None } else { beside() };
                found.or_else(|| self.in_roots(target))
            }
            _ => self.in_roots(target),
        }
    }

    /// A Markdown or HTML link in a site whose pages have URLs.
    pub(super) fn on_site(&self, target: &str) -> Option<Found> {
        let is_absolute = target.starts_with('/');
        let beside = self.site.path_at(self.folder, target);
        let is_left_to_browser = self.syntax == LinkSyntax::Html && self.site.raw_html;
        let is_unpublished =
            self.site.only_published && !is_absolute && !self.site.publishes(&beside);
        if is_left_to_browser || is_unpublished {
            return self.by_url(target);
        }
        let by_file = || match is_absolute {
            true => None,
            false => self.at_path(&beside, Route::Relative).map(Found::File),
        };
        // A generator rewrites a Markdown link that names a file, and leaves the rest to the browser.
        let found = match self.syntax {
            LinkSyntax::Html => self.by_url(target).or_else(by_file),
            _ => by_file().or_else(|| self.by_url(target)),
        };
        let names_file = paths::file_name(target).contains('.');
        let by_path = || match self.site.sections {
            true => self.page_at_path(target),
            false if names_file => self.in_roots(target),
            false => None,
        };
        let as_on_github = || match is_absolute {
            true if paths::is_note(target) && !self.site.only_published => self.at_top(target),
            true => None,
            false => self.on_disk(beside.clone(), Route::Relative),
        };
        found.or_else(by_path).or_else(as_on_github)
    }

    pub(super) fn by_page_name(&self, target: &str) -> Option<Resolved> {
        let style = self.site.page_names;
        let name = match style {
            PageNames::Paths => return None,
            PageNames::Slugs => target,
            PageNames::Hyphens if !self.is_markdown() => target,
            PageNames::Hyphens => {
                let lead = ["./", WIKI_FOLDER].iter().find_map(|it| target.strip_prefix(it));
                lead.unwrap_or(target)
            }
            _ if self.is_markdown() => return None,
            _ => target,
        };
        let claims = self.names.claims(&NameKey::Page(self.site.id, page_key(style, name)));
        let first = claims.first()?;
        if name.ends_with(".*") {
            return Some(exactly(first.file, Route::Wildcard));
        }
        let nearby = claims.iter().find(|claim| paths::folder_of(&claim.path) == self.folder);
        Some(match nearby {
            Some(claim) if style == PageNames::Hierarchy => exactly(claim.file, Route::Page),
            _ => Resolved {
                rival: claims.get(1).map(|it| it.file),
                ..exactly(first.file, Route::Page)
            },
        })
    }

    /// The file or folder at exactly this path from one of `starts`.
    pub(super) fn in_roots(&self, target: &str) -> Option<Found> {
        let (lead, folders) = starts(self.mem, self.site, self.source.path, self.syntax, target);
        let at = |folder: &String| self.site.path_at(folder, &target[lead.len()..]);
        let in_project = |folder| self.at_path(&at(folder), Route::Root).map(Found::File);
        (folders.iter().find_map(in_project))
            .or_else(|| folders.iter().find_map(|it| self.on_disk(at(it), Route::Root)))
    }

    /// A page by its path, with or without its extension, from here or from a root.
    fn page_at_path(&self, target: &str) -> Option<Found> {
        let target = if target == "/" { target } else { target.trim_end_matches('/') };
        let (lead, folders) = starts(self.mem, self.site, self.source.path, self.syntax, target);
        let beside = if lead.is_empty() {
            self.starting_at(self.folder, target, Route::Relative)
        } else {
            None
        };
        let in_root =
            |folder: &String| self.starting_at(folder, &target[lead.len()..], Route::Root);
        beside.or_else(|| folders.iter().find_map(in_root))
    }

    fn by_url(&self, target: &str) -> Option<Found> {
        if target.starts_with('/') {
            let url = paths::join("", target);
            let below_base = paths::strip_folder(&url, &self.site.base_url).filter(|it| *it != url);
            return below_base.and_then(|it| self.at_url(it)).or_else(|| self.at_url(&url));
        }
        let address = self.source.file.and_then(|it| self.names.exports(it).address.as_deref());
        let own = self.site.urls_of(self.source.path, address).into_iter().next()?;
        // A browser stops at the top of the host, but the site may be published below that.
        let url = paths::join(&paths::join("", paths::folder_of(&own)), target);
        let url = if self.site.base_url.is_empty() { url.trim_start_matches("../") } else { &url };
        if paths::leaves_workspace(url) {
            return None;
        }
        // A page that is not translated is published in each language as it is.
        let untranslated = || {
            let (language, _) = self.site.translated(self.source.path)?;
            self.at_url(paths::strip_folder(url, &language)?)
        };
        self.at_url(url).or_else(untranslated)
    }

    /// `url` has no slash at either end.
    fn at_url(&self, url: &str) -> Option<Found> {
        let pages = self.names.claims(&NameKey::Url(self.site.id, url_key(url)));
        let is_readme = |path: &str| {
            paths::without_note_extension(paths::file_name(path)).eq_ignore_ascii_case("readme")
        };
        if let Some(page) = pages.iter().min_by_key(|claim| is_readme(&claim.path)) {
            return Some(Found::File(exactly(page.file, Route::Url)));
        }
        if paths::is_note(url) {
            return None;
        }
        let found = self.site.paths_at_url(url).find_map(|path| {
            let stem = path.strip_suffix(".html").unwrap_or(&path);
            let copied = [path.clone(), format!("{path}.html"), paths::join(&path, "index.html")];
            let in_project = copied.iter().find_map(|it| self.at_path(it, Route::Url));
            // A note outside the project has no claims, so only its path can tell its URL.
            let notes =
                [format!("{stem}.md"), format!("{stem}.mdx"), paths::join(stem, "index.md")];
            let is_whole = self.site.sections || paths::file_name(&path).contains('.');
            let left_out =
                notes.into_iter().chain(copied.clone().into_iter().skip(usize::from(!is_whole)));
            let mut left_out = left_out.filter(|it| self.at_path(it, Route::Url).is_none());
            in_project
                .map(Found::File)
                .or_else(|| left_out.find_map(|it| self.on_disk(it, Route::Url)))
        });
        if found.is_none() && self.site.home_page && url_key(url).is_empty() {
            return Some(Found::OnDisk(self.site.paths_at_url("").next()?, Route::Url));
        }
        found
    }

    fn exactly_at(&self, path: &str, route: Route) -> Option<Found> {
        self.at_path(path, route).map(Found::File).or_else(|| self.on_disk(path.into(), route))
    }

    /// A file that git ignores or that lies behind a symlink, by the end of its path.
    pub(super) fn left_out_by_name(&self, target: &str) -> Option<Found> {
        let extensions = [""].into_iter().chain(paths::NOTE_EXTENSIONS);
        let spellings =
            Vec::from_iter(extensions.map(|it| crate::text::fold(&format!("/{target}{it}"))));
        let is_meant = |path: &String| {
            let path = crate::text::fold(&format!("/{path}"));
            spellings.iter().any(|spelling| path.ends_with(spelling.as_str()))
        };
        let paths = self.names.left_out(paths::without_note_extension(paths::file_name(target)));
        Some(Found::OnDisk(paths.into_iter().find(is_meant)?, Route::Suffix))
    }
}

/// For `Route::Root`: the start of the target that stands for a folder, and the folders that it can
/// stand for, the likeliest first.
pub(crate) fn starts<'t>(
    mem: &Mem,
    site: &Site,
    source: &str,
    syntax: LinkSyntax,
    target: &'t str,
) -> (&'t str, Vec<String>) {
    let lead = ["@site/", "@/", "/"].into_iter().find(|lead| target.starts_with(lead));
    // An outliner finds its assets in one folder, wherever the page lies.
    if site.dialect.outliner && target.starts_with("../assets/") {
        return (&target[..3], vec![site.folder.clone()]);
    }
    let roots = || {
        let (own, other): (Vec<_>, Vec<_>) = (site.roots.iter().map(|it| it.folder.clone()))
            .partition(|folder| site.path_in(folder, source).is_some());
        let is_closed = site.only_published && syntax.is_url();
        [own, other, if is_closed { Vec::new() } else { vec![site.folder.clone()] }].concat()
    };
    let folders = match (syntax, lead) {
        (LinkSyntax::VaultPath, _) => vec![mem.vault_of(source).into()],
        (_, Some("@site/")) => vec![site.folder.clone()],
        (LinkSyntax::FromRoot, _) | (_, Some("@/")) => site.sources[..1].to_vec(),
        _ if matches!(target.split('/').next(), Some("." | "..")) => Vec::new(),
        (LinkSyntax::Value, _) => [vec![mem.path.clone(), String::new()], roots()].concat(),
        (LinkSyntax::PageRef, _) | (_, Some(_)) => roots(),
        _ if site.paths_from_roots => roots(),
        _ => Vec::new(),
    };
    (&target[..lead.map_or(0, str::len)], folders)
}
