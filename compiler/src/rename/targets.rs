//! The new target of a link, as close to the old one's style as leads to the same file.

use super::World;
use super::referrers::{Astray, Origin, Respelled};
use crate::config::private_owner;
use crate::flavor::UrlStyle;
use crate::resolve::{Found, Names, Resolved, Route, find_target, is_folder_page};
use crate::syntax::{Link, LinkSyntax};
use crate::text::{fold, slug};
use crate::{FileId, paths};

/// `None` if the target can stay as it is.
pub(super) fn respell(
    world: &World,
    origin: Origin,
    link: &Link,
) -> Result<Option<Respelled>, Astray> {
    let Some(source) = origin.source(world.before.config(), origin.old_path) else {
        return Ok(None);
    };
    match find_target(world.before.db(), source, &link.target, link.syntax) {
        Some(meant) => respell_for(world, origin, link, meant, None),
        None => Ok(None),
    }
}

/// `meant` is where the link leads in `earlier`, or else in the snapshot.
pub(super) fn respell_for(
    world: &World,
    origin: Origin,
    link: &Link,
    meant: Found,
    earlier: Option<&World>,
) -> Result<Option<Respelled>, Astray> {
    let speller = Speller { world, earlier, origin, link };
    match meant {
        // It means whichever notes are below a name.
        Found::File(Resolved { route: Route::Wildcard, .. }) => Ok(None),
        Found::File(old) if speller.stays(&old) => Ok(None),
        Found::File(old) => speller.first_of(speller.candidates(&old), |target| {
            speller.leads_to(&old, target).is_some_and(|new| new.rival.is_none())
        }),
        Found::OnDisk(path, route) => speller.on_disk(&path, route),
    }
}

pub(super) struct Speller<'a> {
    pub world: &'a World<'a>,
    earlier: Option<&'a World<'a>>,
    pub origin: Origin<'a>,
    pub link: &'a Link,
}

impl Speller<'_> {
    pub fn old_path(&self, file: FileId) -> &str {
        self.earlier.map_or_else(|| self.world.before.path(file), |it| it.path(file))
    }

    /// Reaching the file is not enough: other tools must follow the link if they did before.
    fn stays(&self, old: &Resolved) -> bool {
        let Some(new) = self.leads_to(old, &self.link.target) else { return false };
        let keeps_route = match (old.route, new.route) {
            (Route::Title, _) => return new.rival.is_none() || new.rival == old.rival,
            (Route::Url | Route::Page | Route::Root, new) => old.route == new,
            (_, Route::Relative) => true,
            (Route::MemPath, Route::Suffix) => !self.link.target.contains('/'),
            (Route::Suffix, Route::MemPath) => true,
            (old, new) => old == new,
        };
        keeps_route
            && (new.rival.is_none() || new.rival == old.rival)
            && (new.is_exact_case || !old.is_exact_case)
            && (old.names_folder || !new.names_folder)
    }

    fn leads_to(&self, old: &Resolved, target: &str) -> Option<Resolved> {
        match self.world.find(self.origin, target, self.link.syntax) {
            Some(Found::File(new)) if new.file == old.file => Some(new),
            _ => None,
        }
    }

    fn first_of(
        &self,
        candidates: Vec<String>,
        is_right: impl Fn(&str) -> bool,
    ) -> Result<Option<Respelled>, Astray> {
        let mut right =
            candidates.into_iter().filter(|it| !it.is_empty() && is_right(it)).peekable();
        right.peek().ok_or(Astray::Unreachable)?;
        let found = right.find_map(|meaning| {
            Some(Respelled { edit: self.link.retarget(self.origin.text, &meaning)?, meaning })
        });
        Ok(Some(found.ok_or(Astray::Unspellable)?).filter(|it| it.meaning != self.link.target))
    }

    /// The link's own style first, then whatever else could reach the file.
    fn candidates(&self, old: &Resolved) -> Vec<String> {
        let forms = self.forms(old);
        let relative = || forms.iter().map(|form| self.relative(form));
        let absolute = || forms.iter().flat_map(|form| self.absolute(form));
        let mut candidates: Vec<String> = match old.route {
            Route::Relative | Route::SameFile => relative().collect(),
            Route::Absolute => absolute().collect(),
            Route::Title => self.new_title(old).into_iter().collect(),
            Route::Page => self.by_page_name(old.file),
            Route::Url => {
                self.by_url(self.world.path(old.file), Some(self.world.exports(old.file)))
            }
            Route::Root => {
                let old_path = self.old_path(old.file);
                forms.iter().flat_map(|form| self.by_root(old_path, form)).collect()
            }
            Route::MemPath | Route::Suffix | Route::Definition | Route::Wildcard => Vec::new(),
        };
        // Its tool follows nothing else, even if wikic would.
        if (old.route == Route::Page && self.link.is_wiki()) || self.leaves_the_site(old) {
            return candidates;
        }
        if self.link.is_wiki() || matches!(old.route, Route::MemPath | Route::Suffix) {
            candidates.extend(forms.iter().flat_map(|form| self.by_name(old, form)));
        }
        if self.link.is_wiki() && private_owner(self.origin.new_path).is_some() {
            candidates.extend(self.world.shortest_target(self.origin, old.file));
        }
        candidates.extend(relative().chain(absolute()));
        candidates
    }

    /// Whether the link is one that only a generator follows, and the file goes where it does not look.
    fn leaves_the_site(&self, old: &Resolved) -> bool {
        use LinkSyntax::{FromRoot, PageRef, Post};
        let Some(site) = self.world.config().site_of(self.origin.new_path) else { return false };
        let path = self.world.path(old.file);
        let is_by_site =
            old.route == Route::Url || matches!(self.link.syntax, FromRoot | PageRef | Post);
        is_by_site && site.urls != UrlStyle::None && site.urls_of(path, None).is_empty()
    }

    /// The new workspace path as a folder, without `.md` and with it, in the link's preference.
    fn forms(&self, old: &Resolved) -> Vec<String> {
        let path = &**self.world.path(old.file);
        let old_name = paths::file_name(self.old_path(old.file));
        let has_extension = fold(self.written_path(old)).ends_with(&*fold(old_name))
            || (old.names_folder && self.link.syntax.is_url() && old.route != Route::Root);
        let folder = (old.names_folder && is_folder_page(path)).then(|| paths::folder_of(path));
        let folder = folder.map(|folder| format!("{folder}{}", self.trailing_slash()));
        let bare = (!has_extension).then(|| paths::without_note_extension(path).to_owned());
        folder.into_iter().chain(bare).chain([path.to_owned()]).collect()
    }

    /// The last segments of `form`: as many as the link has, then more, then fewer.
    fn by_name(&self, old: &Resolved, form: &str) -> Vec<String> {
        let Some(prefix) = self.mem_prefix(old) else { return Vec::new() };
        let Some(mem) = self.world.config().mem_of(form) else { return Vec::new() };
        let in_mem = mem.relative(form);
        let starts = in_mem.trim_end_matches('/').rmatch_indices('/').map(|(slash, _)| slash + 1);
        let mut suffixes: Vec<&str> = starts.chain([0]).map(|start| &in_mem[start..]).collect();
        let slashes = match old.route {
            Route::Title => 0,
            _ => self.written_path(old).trim_end_matches('/').matches('/').count(),
        };
        let is_whole = old.route == Route::MemPath && slashes > 0;
        let shorter = if is_whole { suffixes.len() - 1 } else { slashes.min(suffixes.len() - 1) };
        suffixes[..shorter].reverse();
        suffixes.rotate_left(shorter);
        suffixes.into_iter().map(|suffix| format!("{prefix}{suffix}")).collect()
    }

    /// What has to stand before a name. `None` if this link is better off with a relative path.
    fn mem_prefix(&self, old: &Resolved) -> Option<String> {
        let config = self.world.config();
        let (own, other) =
            (config.mem_of(self.origin.new_path)?, config.mem_of(self.world.path(old.file))?);
        if old.names_mem {
            let written = self.link.target.strip_suffix(self.written_path(old))?;
            if self.world.before.mem(old.file).id == other.id {
                return Some(written.into());
            }
            let separator = if written.trim_end().ends_with(':') { ":" } else { "--" };
            return Some(format!("{}{separator}", other.name));
        }
        if own.id == other.id {
            return Some(String::new());
        }
        self.link.is_wiki().then(|| format!("{}:", other.name))
    }

    /// The target without the name of a mem.
    fn written_path(&self, old: &Resolved) -> &str {
        let split = self.world.config().split_mem_prefix(&self.link.target);
        split.filter(|_| old.names_mem).map_or(&self.link.target, |(_, rest)| rest)
    }

    /// For a link that says the old title or its slug, the same of the new one.
    fn new_title(&self, old: &Resolved) -> Option<String> {
        let before = self.world.before.exports(old.file).title.as_ref()?;
        let after = self.world.exports(old.file).title.as_ref()?;
        let written = fold(self.written_path(old));
        let title = if written == fold(before) {
            after.clone()
        } else {
            (written == fold(&slug(before))).then(|| slug(after))?
        };
        Some(format!("{}{title}", self.mem_prefix(old)?))
    }

    fn relative(&self, form: &str) -> String {
        self.way_from(self.origin.new_folder(), form)
    }

    pub fn way_from(&self, folder: &str, form: &str) -> String {
        let way = paths::relative(folder, form.trim_end_matches('/'));
        let way = way.trim_end_matches('/');
        let has_dot = self.link.is_wiki()
            || self.link.target.starts_with("./")
            // An import without a dot names a package.
            || (self.link.syntax == LinkSyntax::Include && self.link.target.starts_with("../"));
        let slash = if form.ends_with('/') { "/" } else { "" };
        match way {
            "" => format!(".{slash}"),
            _ if has_dot && !paths::leaves_workspace(way) => format!("./{way}{slash}"),
            _ => format!("{way}{slash}"),
        }
    }

    /// From the roots of the mem, the workspace and the repository, whichever the link used first.
    fn absolute(&self, form: &str) -> Vec<String> {
        let config = self.world.config();
        let mem = config.mem_of(self.origin.new_path);
        let in_mem = mem.and_then(|mem| paths::strip_folder(form, &mem.path));
        let mut ways: Vec<&str> = in_mem.into_iter().chain([form]).collect();
        let starts_in = |folder| {
            paths::strip_folder(self.link.target.trim_start_matches('/'), folder).is_some()
        };
        if self
            .world
            .before
            .config()
            .mem_of(self.origin.old_path)
            .is_some_and(|it| starts_in(&it.path))
        {
            ways.reverse();
        }
        let above = &config.folder_in_repository;
        let from_above = paths::join(above, form) + if form.ends_with('/') { "/" } else { "" };
        if !above.is_empty() && starts_in(above) {
            ways.insert(0, &from_above);
        }
        ways.into_iter().map(|way| format!("/{}", way.trim_start_matches('/'))).collect()
    }

    fn trailing_slash(&self) -> &'static str {
        if self.link.target.ends_with('/') { "/" } else { "" }
    }

    /// A link to a folder, or to a file that is not part of the workspace.
    fn on_disk(&self, old_path: &str, route: Route) -> Result<Option<Respelled>, Astray> {
        let (world, written) = (self.world, self.link.target.as_str());
        let place = world.moves.follow(old_path);
        let is_right = |target: &str| match world.find(self.origin, target, self.link.syntax) {
            Some(Found::OnDisk(path, _)) => path == place,
            Some(Found::File(it)) => {
                let path = &**world.path(it.file);
                let is_its_page =
                    it.names_folder || (it.route == Route::Url && is_folder_page(path));
                path == place || (is_its_page && paths::folder_of(path) == place)
            }
            None => false,
        };
        let bare =
            if paths::is_note(written) { &place } else { paths::without_note_extension(&place) };
        let mut candidates = vec![written.to_owned()];
        if route == Route::Url {
            candidates.extend(self.by_url(&place, None).into_iter().map(|url| {
                match url.ends_with('/') {
                    true => url,
                    false => url + self.trailing_slash(),
                }
            }));
        }
        // A slash keeps a folder apart from a note of the same name.
        for form in [format!("{bare}{}", self.trailing_slash()), place.clone(), format!("{place}/")]
        {
            match route {
                Route::Root => candidates.extend(self.by_root(old_path, &form)),
                Route::Absolute => candidates.extend(self.absolute(&form)),
                Route::Suffix => {
                    let starts = form.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
                    let shorter = written.matches('/').count().min(form.matches('/').count());
                    candidates.extend(starts.skip(shorter).map(|start| form[start..].to_owned()));
                }
                _ => {}
            }
            candidates.push(self.relative(&form));
        }
        self.first_of(candidates, is_right)
    }
}
