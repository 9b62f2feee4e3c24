//! From a link's target to a file.

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

use super::{Claim, NameKey, Names};
use crate::config::{Mem, MemId, PRIVATE_FOLDER, private_owner};
use crate::flavor::{PageNames, Site, UrlStyle, WIKI_FOLDER};
use crate::syntax::{Document, Link, LinkSyntax};
use crate::text::fold;
use crate::{FileId, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    File(Resolved),
    /// A link to a folder, to a file that exists but is not part of the workspace, or to a page of
    /// its repository on GitHub. Or a wiki-link whose reference definition leads to any of these.
    OnDisk,
    Unresolved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolved {
    pub file: FileId,
    pub route: Route,
    /// Whether the link starts with the name of a mem.
    pub names_mem: bool,
    /// Whether the link names a folder, and `file` is its `index.md` or `README.md`.
    pub names_folder: bool,
    pub is_exact_case: bool,
    /// Another file that fits just as well.
    pub rival: Option<FileId>,
}

/// How a target led to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The target is empty.
    SameFile,
    /// From the linking file's folder, because of `./`, `../` or Markdown syntax.
    Relative,
    /// From the root, because of a leading `/`.
    Absolute,
    /// From the mem's root, without a leading `/`.
    MemPath,
    /// The file's path ends with the target.
    Suffix,
    /// A title, its slug or an alias.
    Title,
    /// No file answers to the wiki-link, but the note defines `[target]: path`, as Foam does.
    Definition,
    /// The name of a page, in a site that does not go by paths.
    Page,
    /// `parent.*`, which means every note below `parent`. The file is the first of them.
    Wildcard,
    /// The URL that the file is published at, whole or from that of the linking page.
    Url,
    /// From a folder of the site or the vault.
    Root,
}

/// Like a `Resolution`, with the workspace path of what is only on the disk.
pub(crate) enum Found {
    File(Resolved),
    OnDisk(String, Route),
}

impl Resolution {
    pub fn file(&self) -> Option<FileId> {
        match self {
            Resolution::File(resolved) => Some(resolved.file),
            _ => None,
        }
    }
}

/// Where a link stands. `file` is `None` for text that is not in any file.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub file: Option<FileId>,
    /// That of the file, or of the folder for text that stands in none.
    pub path: &'a str,
    /// Where its relative links start.
    pub folder: &'a str,
    pub mem: MemId,
}

impl<'a> Source<'a> {
    /// The file need not exist.
    pub fn at_path(file: Option<FileId>, path: &'a str, mem: MemId) -> Source<'a> {
        Source { file, path, folder: paths::folder_of(path), mem }
    }

    pub fn in_folder(folder: &'a str, mem: MemId) -> Source<'a> {
        Source { file: None, path: folder, folder, mem }
    }
}

/// One resolution for each of `Document::links`.
pub(crate) fn resolve_links<N: Names + ?Sized>(
    names: &N,
    source: Source,
    document: &Document,
) -> Box<[Resolution]> {
    let resolve = |link: &Link| resolve_target(names, source, &link.target, link.syntax);
    let by_definition = |link: &Link| {
        let start = document.definition_of(link)?;
        let definition = document.links.binary_search_by_key(&start, |it| it.span.start());
        Some(match definition.map(|index| resolve(&document.links[index])) {
            Ok(Resolution::File(found)) => Resolution::File(exactly(found.file, Route::Definition)),
            Ok(other) => other,
            // An external definition is not among the links.
            Err(_) => Resolution::OnDisk,
        })
    };
    let resolutions = document.links.iter().map(|link| match resolve(link) {
        found @ (Resolution::Unresolved | Resolution::OnDisk) => {
            by_definition(link).unwrap_or(found)
        }
        found => found,
    });
    resolutions.collect()
}

pub(crate) fn resolve_target<N: Names + ?Sized>(
    names: &N,
    source: Source,
    target: &str,
    syntax: LinkSyntax,
) -> Resolution {
    match find_target(names, source, target, syntax) {
        Some(Found::File(resolved)) => Resolution::File(resolved),
        Some(Found::OnDisk(..)) => Resolution::OnDisk,
        None => Resolution::Unresolved,
    }
}

pub(crate) fn find_target<N: Names + ?Sized>(
    names: &N,
    source: Source,
    target: &str,
    syntax: LinkSyntax,
) -> Option<Found> {
    let mem = names.config().mem(source.mem);
    let search = Search {
        names,
        source,
        mem,
        site: mem.site_of(source.path),
        folder: source.folder,
        owner: private_owner(source.path),
        syntax,
    };
    match syntax {
        _ if target.is_empty() => {
            source.file.map(|file| Found::File(exactly(file, Route::SameFile)))
        }
        LinkSyntax::Wiki => search.anywhere(target),
        _ if !syntax.is_url() => search.by_own_rule(target),
        _ if search.site.urls != UrlStyle::None => search.on_site(target),
        _ => search.anywhere(target),
    }
}

/// The shortest wiki-link target that leads from `source` to the file at `path` beyond doubt.
pub(crate) fn shortest_target<N: Names + ?Sized>(
    names: &N,
    source: Source,
    file: FileId,
    path: &str,
) -> Option<String> {
    let mem = names.config().mem_of(path)?;
    let prefix = if mem.id == source.mem { String::new() } else { format!("{}:", mem.name) };
    let leads_there = |target: &String| {
        matches!(resolve_target(names, source, target, LinkSyntax::Wiki),
            Resolution::File(found) if found.file == file && found.rival.is_none())
    };
    let in_mem = mem.relative(path);
    let suffixes =
        in_mem.rmatch_indices('/').map(|(slash, _)| &in_mem[slash + 1..]).chain([in_mem]);
    let spellings = suffixes.clone().map(paths::without_note_extension).chain(suffixes);
    // A private note hides a shared one of its name, but the part of an id always tells them apart.
    let id = mem.entity_id(path);
    let by_id = || Some(format!("{}:{}", mem.name, &id[mem.name.len() + 2..])).filter(leads_there);
    let pages = names.exports(file).page_names(mem.site_of(path), path).into_iter();
    pages
        .chain(spellings.map(|spelling| format!("{prefix}{spelling}")))
        .find(leads_there)
        .or_else(by_id)
}

pub(super) struct Search<'a, N: ?Sized> {
    pub names: &'a N,
    pub source: Source<'a>,
    pub mem: &'a Mem,
    pub site: &'a Site,
    pub folder: &'a str,
    /// Whose private notes can be found, if the link stands in one.
    owner: Option<&'a str>,
    pub syntax: LinkSyntax,
}

const FOLDER_PAGES: [&str; 6] =
    ["index.md", "README.md", "_index.md", "index.mdx", "index.markdown", "README.markdown"];

/// What GitHub has two levels above the files of a repository.
const REPOSITORY_PAGES: &str = "actions archive blob branches commit commits compare contributors deployments discussions fork forks graphs issues labels milestone milestones network packages pkgs projects pull pulls pulse raw releases security settings stargazers tags tree watchers wiki";

impl<N: Names + ?Sized> Search<'_, N> {
    pub fn is_markdown(&self) -> bool {
        self.syntax != LinkSyntax::Wiki
    }

    fn anywhere(&self, target: &str) -> Option<Found> {
        if let Some(page) = self.by_page_name(target) {
            return Some(Found::File(page));
        }
        let is_absolute = target.starts_with('/');
        let has_roots = !self.site.roots.is_empty() || self.site.dialect.outliner;
        let rooted = if has_roots && (is_absolute || self.is_markdown()) {
            self.in_roots(target)
        } else {
            None
        };
        match rooted {
            Some(Found::File(_)) => return rooted,
            _ if is_absolute => return self.at_top(target).or(rooted),
            _ => {}
        }
        let is_relative = matches!(target.split('/').next(), Some("." | ".."));
        if is_relative || self.is_markdown() {
            let found = self.starting_at(self.folder, target, Route::Relative);
            if found.is_some() || is_relative {
                return found;
            }
        }
        let in_named_mem = || {
            let (mem, rest) = self.names.config().split_mem_prefix(target)?;
            let there = Search { mem, folder: &mem.path, ..*self };
            let found = there.private_by_id(rest).or_else(|| there.file_in_mem(rest));
            let found = found.or_else(|| there.indirectly(rest))?;
            Some(Resolved { names_mem: true, ..found })
        };
        let private_title =
            || self.by_title(&NameKey::Title(self.mem.id, fold(target)).private_to(self.owner?));
        let found =
            self.private_file(target).or_else(|| self.file_in_mem(target)).or_else(in_named_mem);
        let found = match self.site.page_names {
            PageNames::Paths => found.or_else(|| self.indirectly(target)).or_else(private_title),
            // A page that has a title no longer answers to the name of its file.
            PageNames::Titles if !self.is_markdown() => {
                let is_attachment =
                    paths::file_name(target).contains('.') && !paths::is_note(target);
                found.filter(|it| {
                    it.names_mem || (is_attachment && self.names.exports(it.file).title.is_none())
                })
            }
            PageNames::Slugs => found.filter(|it| it.route != Route::Suffix),
            _ => found,
        };
        found.map(Found::File).or_else(|| self.left_out_by_name(target))
    }

    /// `/path` from the root of the mem, and for Markdown also from the workspace's or the repository's.
    pub fn at_top(&self, target: &str) -> Option<Found> {
        let from_root = |path: &str| self.starting_at("", path, Route::Absolute);
        // GitHub starts at the root of the repository, which may lie above the workspace's.
        let from_above = || from_root(&self.names.config().path_from_repository(target)?);
        let in_mem = self.starting_at(&self.mem.path, target, Route::Absolute);
        if in_mem.is_some() || !self.is_markdown() {
            return in_mem;
        }
        from_root(target).or_else(from_above)
    }

    fn private_file(&self, target: &str) -> Option<Resolved> {
        let owner = self.owner?;
        let root = self.mem.private_folder(owner);
        self.private_by_id(target).or_else(|| {
            self.file(target, |spelling| {
                let key = NameKey::Suffix(self.mem.id, fold(spelling)).private_to(owner);
                let by_suffix =
                    || best(self.names, self.names.claims(&key), spelling, Route::Suffix);
                self.at_path(&paths::join(&root, spelling), Route::MemPath).or_else(by_suffix)
            })
        })
    }

    /// `~owner/path`
    fn private_by_id(&self, target: &str) -> Option<Resolved> {
        let owner = self.owner?;
        let path = paths::strip_folder(target.strip_prefix('~')?, owner)?;
        let root = self.mem.private_folder(owner);
        self.file(path, |spelling| self.at_path(&paths::join(&root, spelling), Route::MemPath))
    }

    /// A file, a folder's page, or anything on disk, at exactly this place.
    pub fn starting_at(&self, folder: &str, target: &str, route: Route) -> Option<Found> {
        let at = |spelling: &str| self.at_path(&self.site.path_at(folder, spelling), route);
        let found = self.file(target, at).or_else(|| folder_page(target, at));
        let on_disk = || {
            let path = self.site.path_at(folder, target);
            // A wiki-link names no folder.
            let is_whole = self.is_markdown() || paths::file_name(target).contains('.');
            let note = format!("{path}.md");
            let whole = if is_whole { self.on_disk(path, route) } else { None };
            whole.or_else(|| self.on_disk(note, route))
        };
        found.map(Found::File).or_else(on_disk)
    }

    pub fn on_disk(&self, path: String, route: Route) -> Option<Found> {
        let exists = !fold(&path).contains(PRIVATE_FOLDER)
            && (self.is_repository_page(&path) || self.names.exists_on_disk(&path));
        if exists { Some(Found::OnDisk(path, route)) } else { None }
    }

    /// `../../issues` from the top of a repository, and `../issues` from its wiki.
    fn is_repository_page(&self, path: &str) -> bool {
        if !paths::leaves_workspace(path) || !self.syntax.is_url() {
            return false;
        }
        let from_top = paths::join(&self.names.config().folder_in_repository, path);
        let levels = from_top.split('/').take_while(|name| *name == "..").count();
        let page = from_top.split('/').nth(levels).and_then(|it| it.split('?').next());
        let is_wiki = self.site.page_names == PageNames::Hyphens;
        // The wiki's own pages are among its files.
        if is_wiki && from_top.starts_with(WIKI_FOLDER) {
            return false;
        }
        levels >= if is_wiki { 1 } else { 2 }
            && page.is_some_and(|page| REPOSITORY_PAGES.split(' ').any(|it| it == page))
    }

    pub fn file_in_mem(&self, target: &str) -> Option<Resolved> {
        self.file(target, |spelling| self.by_path_or_suffix(spelling))
    }

    pub fn indirectly(&self, target: &str) -> Option<Resolved> {
        folder_page(target, |spelling| self.by_path_or_suffix(spelling))
            .or_else(|| self.by_title(&NameKey::Title(self.mem.id, fold(target))))
    }

    fn by_title(&self, key: &NameKey) -> Option<Resolved> {
        let claims = (!self.is_markdown()).then(|| self.names.claims(key))?;
        let mut files = claims.iter().map(|claim| claim.file);
        let first = files.next()?;
        Some(Resolved { rival: files.next(), ..exactly(first, Route::Title) })
    }

    /// Tries the name as written if it has a dot, then with each extension of a note.
    fn file(&self, target: &str, find: impl Fn(&str) -> Option<Resolved>) -> Option<Resolved> {
        let name = paths::file_name(target);
        if matches!(name, "" | "." | "..") {
            return None;
        }
        let with_md = || {
            paths::NOTE_EXTENSIONS.iter().find_map(|it| find(&(CompactString::new(target) + *it)))
        };
        if name.contains('.') {
            return find(target).or_else(with_md);
        }
        // `[licence](LICENSE)`
        with_md().or_else(|| self.is_markdown().then(|| find(target))?)
    }

    fn by_path_or_suffix(&self, spelling: &str) -> Option<Resolved> {
        let in_this_mem = |folder: &str, route: Route| {
            let path = paths::join(folder, spelling);
            let found = self.at_path(&path, route)?;
            let mems = self.names.config().mems();
            let claims = || self.names.claims(&NameKey::Path(fold(&path)));
            let holder = || {
                self.names.config().mem_of(&claims().iter().find(|it| it.file == found.file)?.path)
            };
            (mems.len() == 1 || holder()?.id == self.mem.id).then_some(found)
        };
        let nearby = || in_this_mem(self.folder, Route::Suffix);
        in_this_mem(&self.mem.path, Route::MemPath).or_else(|| {
            let suffix: CompactString = paths::join("", spelling).into();
            let claims = self.names.claims(&NameKey::Suffix(self.mem.id, fold(&suffix)));
            match claims {
                [] | [_] => best(self.names, claims, &suffix, Route::Suffix),
                _ if self.site.nearest_namesake => in_this_mem(&self.site.folder, Route::Suffix)
                    .or_else(nearby)
                    .or_else(|| self.nearest(claims, &suffix)),
                _ => nearby().or_else(|| best(self.names, claims, &suffix, Route::Suffix)),
            }
        })
    }

    /// Obsidian's choice: a path that starts as the link's folder does, even within a name, and then
    /// the shortest. One that loses by the length of its folders' names alone is a rival.
    fn nearest(&self, claims: &[Claim], suffix: &str) -> Option<Resolved> {
        let distance = |claim: &Claim| {
            let start = claim.path.get(..self.folder.len());
            let is_near = start.is_some_and(|it| it.eq_ignore_ascii_case(self.folder));
            (self.site.path_in(&self.site.folder, &claim.path).is_none(), !is_near)
        };
        let least = claims.iter().map(distance).min()?;
        let mut near = claims.iter().filter(|claim| distance(claim) == least);
        let is_exact = |claim: &Claim| ends_with_in_any_form(&claim.path, suffix);
        let winner =
            near.clone().min_by_key(|it| (it.path.encode_utf16().count(), !is_exact(it)))?;
        let rival = near.find(|it| {
            it.file != winner.file
                && it.rank().0 <= winner.rank().0
                && (is_exact(it) || !is_exact(winner))
        });
        Some(Resolved {
            is_exact_case: is_exact(winner),
            rival: rival.map(|it| it.file),
            ..exactly(winner.file, Route::Suffix)
        })
    }

    pub fn at_path(&self, path: &str, route: Route) -> Option<Resolved> {
        let claims = self.names.claims(&NameKey::Path(fold(path)));
        let is_known =
            |claim: &Claim| private_owner(&claim.path).is_none_or(|it| self.owner == Some(it));
        best(self.names, claims, path, route).filter(|_| claims.iter().all(is_known))
    }
}

/// Whether a link to its folder can open the file at `path`.
pub(crate) fn is_folder_page(path: &str) -> bool {
    FOLDER_PAGES.iter().any(|page| page.eq_ignore_ascii_case(paths::file_name(path)))
}

fn folder_page(target: &str, find: impl Fn(&str) -> Option<Resolved>) -> Option<Resolved> {
    let found = FOLDER_PAGES.iter().find_map(|page| find(&format!("{target}/{page}")))?;
    Some(Resolved { names_folder: true, ..found })
}

/// Prefers the exact case, then the shallowest path. `claims` is in the order of `Claim::rank`.
fn best<N: Names + ?Sized>(
    names: &N,
    claims: &[Claim],
    spelling: &str,
    route: Route,
) -> Option<Resolved> {
    let is_exact = |claim: &&Claim| ends_with_in_any_form(&claim.path, spelling);
    let first_exact = claims.iter().position(|claim| is_exact(&claim));
    let (winner, rest) = claims[first_exact.unwrap_or(0)..].split_first()?;
    let twins = match claims {
        [_] => claims,
        _ => names.claims(&NameKey::Path(fold(&winner.path))),
    };
    let spelled = spelled_twin(twins, spelling);
    let mut as_shallow = rest.iter().take_while(|claim| claim.rank().0 == winner.rank().0);
    let rival = as_shallow.find(|claim| {
        (first_exact.is_none() || is_exact(claim)) && !(spelled.is_some() && twins.contains(claim))
    });
    Some(Resolved {
        is_exact_case: first_exact.is_some(),
        rival: rival.map(|claim| claim.file),
        ..exactly(spelled.unwrap_or(winner).file, route)
    })
}

/// Of paths that differ only in letter case or Unicode form, the one with the link's very bytes, if
/// need be apart from its `.md`.
fn spelled_twin<'a>(twins: &'a [Claim], spelling: &str) -> Option<&'a Claim> {
    if twins.len() < 2 {
        return None;
    }
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = twins.iter().filter(|claim| fits(&claim.path));
        match (fitting.next(), fitting.next()) {
            (first, None) => first,
            _ => None,
        }
    };
    only(&|path| path.ends_with(spelling)).or_else(|| {
        only(&|path| {
            paths::without_note_extension(path).ends_with(paths::without_note_extension(spelling))
        })
    })
}

fn ends_with_in_any_form(path: &str, suffix: &str) -> bool {
    path.ends_with(suffix)
        || (!path.is_ascii()
            && String::from_iter(path.nfc()).ends_with(&String::from_iter(suffix.nfc())))
}

pub(super) fn exactly(file: FileId, route: Route) -> Resolved {
    Resolved {
        file,
        route,
        names_mem: false,
        names_folder: false,
        is_exact_case: true,
        rival: None,
    }
}
