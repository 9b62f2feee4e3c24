//! The new target of a link, as close to the old one's style as leads to the same file.

use super::referrers::{Astray, Respelled};
use super::{World, moves};
use crate::config::Config;
use crate::config::private_owner;
use crate::resolve::{Names, Resolution, Resolved, Route, is_folder_page};
use crate::syntax::Link;
use crate::text::{fold, slug};
use crate::{FileId, paths};

/// `None` if the target can stay as it is.
pub(super) fn respell(
    world: &World,
    source: FileId,
    link: &Link,
    resolution: &Resolution,
) -> Result<Option<Respelled>, Astray> {
    let speller = Speller { world, source, link };
    match resolution {
        // These follow a reference definition, which is a link of its own.
        Resolution::File(Resolved { route: Route::Definition, .. }) => Ok(None),
        Resolution::OnDisk if link.is_wiki() => Ok(None),
        Resolution::File(old) if speller.stays(old) => Ok(None),
        Resolution::File(old) => speller.first_of(speller.candidates(old), |target| {
            speller.leads_to(old, target).is_some_and(|new| new.rival.is_none())
        }),
        Resolution::OnDisk => speller.on_disk(),
        Resolution::Unresolved => Ok(None),
    }
}

struct Speller<'a> {
    world: &'a World<'a>,
    source: FileId,
    link: &'a Link,
}

impl Speller<'_> {
    /// Reaching the file is not enough: other tools must follow the link if they did before.
    fn stays(&self, old: &Resolved) -> bool {
        let Some(new) = self.leads_to(old, &self.link.target) else { return false };
        let keeps_route = match (old.route, new.route) {
            (Route::Title, _) => return new.rival.is_none() || new.rival == old.rival,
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
        match self.world.resolve(self.source, target, self.link.syntax) {
            Resolution::File(new) if new.file == old.file => Some(new),
            _ => None,
        }
    }

    fn first_of(
        &self,
        candidates: Vec<String>,
        is_right: impl Fn(&str) -> bool,
    ) -> Result<Option<Respelled>, Astray> {
        let text = self.world.before.text(self.source);
        let mut right = candidates.into_iter().filter(|it| !it.is_empty() && is_right(it));
        let found = right.find_map(|meaning| {
            Some(Respelled { edit: self.link.retarget(text, &meaning)?, meaning })
        });
        Ok(Some(found.ok_or(Astray)?).filter(|it| it.meaning != self.link.target))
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
            Route::MemPath | Route::Suffix | Route::Definition => Vec::new(),
        };
        if self.link.is_wiki() || matches!(old.route, Route::MemPath | Route::Suffix) {
            candidates.extend(forms.iter().flat_map(|form| self.by_name(old, form)));
        }
        if self.link.is_wiki() && private_owner(self.world.path(self.source)).is_some() {
            candidates.extend(self.world.shortest_target(self.source, old.file));
        }
        candidates.extend(relative().chain(absolute()));
        candidates
    }

    /// The new workspace path as a folder, without `.md` and with it, in the link's preference.
    fn forms(&self, old: &Resolved) -> Vec<String> {
        let path = &**self.world.path(old.file);
        let old_name = paths::file_name(self.world.before.path(old.file));
        let has_extension = fold(self.written_path(old)).ends_with(&*fold(old_name))
            || (old.names_folder && !self.link.is_wiki());
        let folder = (old.names_folder && is_folder_page(path)).then(|| paths::folder_of(path));
        let folder = folder.map(|folder| format!("{folder}{}", self.trailing_slash()));
        let bare = (!has_extension).then(|| paths::without_md(path).to_owned());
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
        let mem_of = |file| self.world.config().mem_of(self.world.path(file));
        let (own, other) = (mem_of(self.source)?, mem_of(old.file)?);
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
        let folder = paths::folder_of(self.world.path(self.source));
        let way = paths::relative(folder, form.trim_end_matches('/'));
        let way = way.trim_end_matches('/');
        let has_dot = self.link.is_wiki() || self.link.target.starts_with("./");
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
        let mem = config.mem_of(self.world.path(self.source));
        let in_mem = mem.and_then(|mem| paths::strip_folder(form, &mem.path));
        let mut ways: Vec<&str> = in_mem.into_iter().chain([form]).collect();
        let starts_in = |folder| {
            paths::strip_folder(self.link.target.trim_start_matches('/'), folder).is_some()
        };
        if starts_in(&self.world.before.mem(self.source).path) {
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

    /// A Markdown link to a folder, or to a file that is not part of the workspace.
    fn on_disk(&self) -> Result<Option<Respelled>, Astray> {
        let (before, world) = (self.world.before, self.world);
        let (config, old_source) = (before.config(), before.path(self.source));
        let old_place =
            place_on_disk(config, old_source, &self.link.target, |it| moves::exists(before, it));
        let Some(place) = old_place.map(|it| world.moves.follow(&it)) else { return Ok(None) };

        let source = world.path(self.source);
        let is_right = |target: &str| {
            let is_a_file = matches!(world.resolve(self.source, target, self.link.syntax),
                Resolution::File(it) if !it.names_folder && **world.path(it.file) != *place);
            let reached = place_on_disk(config, source, target, |it| world.exists_on_disk(it));
            !is_a_file && reached.as_ref() == Some(&place)
        };
        let mut candidates = vec![self.link.target.to_string()];
        // A slash keeps a folder apart from a note of the same name.
        for form in [format!("{place}{}", self.trailing_slash()), format!("{place}/")] {
            if self.link.target.starts_with('/') {
                candidates.extend(self.absolute(&form));
            }
            candidates.push(self.relative(&form));
        }
        self.first_of(candidates, is_right)
    }
}

fn place_on_disk(
    config: &Config,
    source: &str,
    target: &str,
    exists: impl Fn(&str) -> bool,
) -> Option<String> {
    if !target.starts_with('/') {
        return Some(paths::join(paths::folder_of(source), target)).filter(|place| exists(place));
    }
    let mem = config.mem_of(source).map_or("", |mem| &mem.path);
    let places = [mem, ""].map(|start| paths::join(start, target));
    places.into_iter().chain(config.path_from_repository(target)).find(|place| exists(place))
}
