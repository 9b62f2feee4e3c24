//! Merging a duplicate into the entity that it repeats.
//!
//! The survivor gets the duplicate's names, rows and incoming links. The duplicate is archived with
//! its text, so nothing is lost.

use serde_json::Value;
use wikic_compiler::config::{may_refer_to, private_owner};
use wikic_compiler::edit::{self, NewRow};
use wikic_compiler::schema::Role;
use wikic_compiler::syntax::{self, Link, LinkPlace, LinkSyntax};
use wikic_compiler::text::{apply_edits, excerpt, fold, slug};
use wikic_compiler::{FileId, Snapshot, paths};
use wikic_engine::refusal::Refusal;
use wikic_workspace::changes::ChangeStatus;

use super::planner::{Planner, invalid};
use super::proposals::mark_of;
use super::recorded_links::retargeted;
use super::targets::{self, Target};

impl Planner<'_, '_, '_> {
    /// With `absorbs`, the survivor gets their text too, and they are deleted.
    pub(super) fn merge(
        &mut self,
        duplicates: &[Target],
        into: &Target,
        absorbs: bool,
    ) -> Result<String, Refusal> {
        let snapshot = self.view.snapshot();
        let paths = targets::entities(self.view, duplicates)?;
        let path = targets::entities(self.view, std::slice::from_ref(into))?.concat();
        let survivor = self.view.find(&into.name)?;
        if paths.contains(&path) || self.is_archived(&path)? {
            let message = "an entity cannot be merged into itself, or into an archived one";
            return Err(invalid(message, "name the entity that is to stay"));
        }
        let duplicates = Vec::from_iter(paths.iter().filter_map(|it| snapshot.file(it)));
        if paths.iter().any(|it| private_owner(it) != private_owner(&path)) {
            let message = "a private entity cannot be merged with a shared one";
            return Err(invalid(message, "promote it first"));
        }
        for (duplicate, from) in duplicates.iter().zip(&paths) {
            if absorbs {
                self.absorb(*duplicate, survivor)?;
            } else {
                self.stamp_archived(from, snapshot.link_target(from, survivor).as_deref())?;
            }
            self.copy_names(*duplicate, survivor, absorbs)?;
            self.copy_rows(*duplicate, survivor, &duplicates)?;
            // The merge confirms the duplicate's creation, but must not confirm later changes
            // unseen.
            if self.view.has_hidden_inbox(from) {
                let message = format!("a change of `{}` still waits", excerpt(from));
                return Err(invalid(message, "leave it to a person with wider grants"));
            }
            for change in self.view.inbox_of(from) {
                if change.was_held || change.files.len() > 1 || change.files[0].from.is_some() {
                    let message =
                        format!("the change {} of `{}` still waits", change.id, excerpt(from));
                    return Err(invalid(message, "confirm or reject it first"));
                }
                self.settle(self.view.stored(&change.id)?, ChangeStatus::Confirmed);
            }
        }
        let mut referrers =
            Vec::from_iter(duplicates.iter().flat_map(|it| snapshot.possible_referrers(*it)));
        referrers.push(survivor);
        referrers.sort_by_key(|file| snapshot.path(*file));
        referrers.dedup();
        referrers.retain(|it| !duplicates.contains(it) && may_refer_to(snapshot.path(*it), &path));
        referrers
            .into_iter()
            .try_for_each(|file| self.redirect(file, &duplicates, survivor, absorbs))?;
        let mut text = self.plan.stamped(self.files.text(&path)?.to_string());
        if snapshot.site(survivor).style.block_lists {
            text = edit::with_block_lists(snapshot.text(survivor), text);
        }
        self.files.set_text(&path, &text);
        Ok(format!("Merge {} into {path}", paths.join(", ")))
    }

    fn copy_names(
        &mut self,
        duplicate: FileId,
        survivor: FileId,
        absorbs: bool,
    ) -> Result<(), Refusal> {
        let snapshot = self.view.snapshot();
        // Where people name the files, a name that goes is one that they have linked by.
        let [stem, own_stem] = [duplicate, survivor]
            .map(|it| paths::without_note_extension(paths::file_name(snapshot.path(it))));
        let is_name = absorbs
            && snapshot.site(duplicate).style.is_foreign
            && [snapshot.title(duplicate), own_stem].iter().all(|it| slug(it) != slug(stem));
        self.files.edit(snapshot.path(survivor), |text| {
            let document = syntax::parse(text);
            let mut aliases = Vec::from_iter(document.aliases());
            let known = aliases.len();
            let (title, own_title) = (snapshot.title(duplicate), snapshot.title(survivor));
            for name in [title]
                .into_iter()
                .chain(is_name.then_some(stem))
                .chain(snapshot.document(duplicate).aliases())
            {
                if aliases.iter().chain([&own_title]).all(|it| fold(it) != fold(name)) {
                    aliases.push(name);
                }
            }
            if aliases.len() == known {
                Ok(text.into())
            } else {
                edit::set_field(text, "aliases", &Value::from(aliases))
            }
        })
    }

    /// The survivor keeps its own parent, unless that is the duplicate. Proposed rows are not
    /// copied.
    fn copy_rows(
        &mut self,
        duplicate: FileId,
        survivor: FileId,
        all: &[FileId],
    ) -> Result<(), Refusal> {
        let snapshot = self.view.snapshot();
        let (path, source) = (snapshot.path(survivor), snapshot.text(duplicate));
        let is_its_child =
            self.view.ancestors(path, snapshot.document(survivor), snapshot.text(survivor)).last()
                == Some(&duplicate);
        for row in
            snapshot.document(duplicate).rows.iter().filter(|it| mark_of(source, it).is_none())
        {
            let is_parent = !is_its_child
                && snapshot
                    .relationship(survivor, &row.name)
                    .is_some_and(|it| it.role == Some(Role::Hierarchy));
            // Rows with a hidden or unresolved target are not copied.
            let Some(to) = snapshot.resolutions(duplicate)[row.link as usize].file() else {
                continue;
            };
            if is_parent
                || to == survivor
                || all.contains(&to)
                || !self.view.may_read(snapshot.path(to))
            {
                continue;
            }
            let Some(target) = snapshot.link_target(path, to) else { continue };
            let description = &source[row.description];
            let new = NewRow { name: &row.name, target: &target, description, facts: "" };
            if !has_row(snapshot, survivor, &self.files.text(path)?, &row.name, to) {
                self.files.edit(path, |text| edit::add_row(text, &new))?;
            }
        }
        Ok(())
    }

    /// A link to a heading stays, unless the survivor has got the headings too.
    fn redirect(
        &mut self,
        file: FileId,
        duplicates: &[FileId],
        survivor: FileId,
        has_headings: bool,
    ) -> Result<(), Refusal> {
        let snapshot = self.view.snapshot();
        let path = snapshot.path(file);
        let is_redirected = |link: &Link| {
            (has_headings || link.fragment.is_none())
                && target_of(snapshot, file, link).is_some_and(|it| duplicates.contains(&it))
        };
        let Ok(text) = self.files.text(path) else { return Ok(()) };
        let document = syntax::parse(&text);
        let mut kept = text.to_string();
        for (index, row) in document.rows.iter().enumerate().rev() {
            let is_repeat = file == survivor || has_row(snapshot, file, &text, &row.name, survivor);
            // A row with a description stays, so that no text is lost.
            if is_repeat
                && row.description.is_empty()
                && is_redirected(&document.links[row.link as usize])
            {
                kept = edit::remove_row(&kept, index).unwrap_or(kept);
            }
        }
        let (original, text) = (text, kept);
        let document = snapshot.parse_as(file, &text);
        let is_own_row = |link: &Link| file == survivor && link.place == LinkPlace::Row;
        let links = document.links.iter().filter(|link| is_redirected(link) && !is_own_row(link));
        let edits = links.map(|link| match link.syntax {
            // In a canvas or a base, a path starts at the folder of the vault.
            LinkSyntax::VaultPath => {
                let vault = snapshot
                    .path(target_of(snapshot, file, link)?)
                    .strip_suffix(link.target.as_str())?;
                link.retarget(&text, snapshot.path(survivor).strip_prefix(vault)?)
            }
            _ => retargeted(snapshot, path, &text, link, survivor),
        });
        let Some(edited) =
            edits.collect::<Option<Vec<_>>>().and_then(|edits| apply_edits(&text, &edits))
        else {
            let target = excerpt(snapshot.path(survivor));
            let message = format!("a link cannot be spelled to lead to `{target}`");
            return Err(invalid(message, "rename that entity first"));
        };
        if edited != *original {
            self.files.set_referrer_text(path, &edited);
        }
        Ok(())
    }
}

fn has_row(snapshot: &Snapshot, file: FileId, text: &str, name: &str, to: FileId) -> bool {
    let document = syntax::parse(text);
    let mut rows = document.rows.iter().filter(|row| row.name == name);
    rows.any(|row| target_of(snapshot, file, &document.links[row.link as usize]) == Some(to))
}

fn target_of(snapshot: &Snapshot, from: FileId, link: &Link) -> Option<FileId> {
    snapshot.resolve(from, &link.target, link.syntax).file()
}
