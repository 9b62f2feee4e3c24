//! A caller's access, applied to the entities, findings and plans of one workspace.

use rustc_hash::FxHashSet;
use wikic_compiler::config::{self, PRIVATE_FOLDER, Verb, Visibility, private_owner};
use wikic_compiler::resolve::Resolution;
use wikic_compiler::rules::UNCONFIRMED;
use wikic_compiler::syntax::{self, Document};
use wikic_compiler::text::excerpt;
use wikic_compiler::{FileId, paths};

use super::{Entity, View};
use crate::access::{Access, Filing};
use crate::check::FileReport;
use crate::evidence::claim::SOURCE;
use crate::refusal::{Code, Refusal};
use crate::write::{FileChange, Plan};

impl View<'_> {
    /// False for the operator, and for everyone while no principals are listed.
    pub(crate) fn is_bound_by_grants(&self) -> bool {
        !matches!(self.access, Access::Local)
    }

    /// Whether `may_read` can be false for an entity.
    pub(super) fn is_restricted(&self) -> bool {
        let mut private = self.snapshot.files_under(PRIVATE_FOLDER);
        self.is_bound_by_grants() || private.any(|file| !self.may_know_of(file))
    }

    pub(super) fn may_read(&self, file: FileId) -> bool {
        self.snapshot.is_entity(file) && self.may_know_of(file)
    }

    /// Like `may_read`, for attachments too.
    pub(crate) fn may_know_of(&self, file: FileId) -> bool {
        let path = self.snapshot.path(file);
        if matches!(self.access, Access::Local) && private_owner(path).is_none() {
            return true;
        }
        let filing = Filing::of(self.snapshot.mem(file), path, Some(self.snapshot.document(file)));
        self.access.may_read(&filing) || self.authored.contains(&file)
    }

    /// A path with no file is judged as a note of the default visibility there would be.
    pub(crate) fn may_know_of_path(&self, path: &str) -> bool {
        let by_place = || match self.snapshot.config().mem_of(path) {
            Some(mem) => self.access.may_read(&Filing::of(mem, path, None)),
            None => matches!(self.access, Access::Local) && private_owner(path).is_none(),
        };
        self.snapshot.file(path).map_or_else(by_place, |file| self.may_know_of(file))
    }

    /// A mem exists for those with a grant in it, or with something in it to read.
    pub(super) fn may_see_mem(&self, mem: &config::Mem) -> bool {
        let has_readable = || {
            let mut files = self.snapshot.files_under(&mem.path);
            files.any(|file| self.snapshot.mem(file).id == mem.id && self.may_read(file))
        };
        self.access.has_grant_in(mem.id)
            || *self.open_mems[mem.id.index()].get_or_init(has_readable)
    }

    pub(crate) fn may_write(&self, entity: &Entity<'_>) -> bool {
        let filing = Filing::of(entity.mem.config, entity.path, Some(entity.document));
        self.access.check_write(&filing).is_ok()
    }

    pub(crate) fn require(&self, verb: Verb) -> Result<(), Refusal> {
        self.access.require(verb)
    }

    /// Lets a caller who may write but not read see what is wrong with their own text.
    pub(crate) fn with_authored(mut self, plan: &Plan) -> Self {
        let paths = plan.authored().filter_map(|file| file.to.as_deref());
        self.authored = paths.filter_map(|path| self.snapshot.file(path)).collect();
        self
    }

    /// Makes a report what it would be without the files that the caller may not read.
    pub(crate) fn censor(&self, report: &mut FileReport) {
        let Some(file) = self.snapshot.file(&report.path).filter(|it| self.snapshot.is_entity(*it))
        else {
            // A schema is no entity, but its faults tell of the mem that uses it.
            let sees_all = self.snapshot.config().mems().iter().all(|mem| self.may_see_mem(mem));
            let is_shown = sees_all && self.workspace.is_setup_file(&report.path);
            return report.diagnostics.retain(|_| is_shown || self.may_know_of_path(&report.path));
        };
        if !self.may_read(file) {
            return report.diagnostics.clear();
        }
        if self.is_bound_by_grants() {
            // The compiler does not know the inbox.
            report.diagnostics.retain(|diagnostic| *diagnostic.rule == UNCONFIRMED);
            report.diagnostics.splice(..0, self.diagnostics(file));
            report.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        }
    }

    /// The grant step of every write. A link that is only respelled to follow a rename needs no
    /// grant: otherwise it would break, or the refusal would give its file away.
    pub(crate) fn check_grants(&self, plan: &Plan, verb: Verb) -> Result<(), Refusal> {
        for file in plan.authored() {
            let [before, after] = file.texts().map(syntax::parse);
            for (path, document) in [(&file.from, &before), (&file.to, &after)] {
                let Some(path) = path else { continue };
                // A path outside the mems is refused by the next step.
                let Some(mem) = self.snapshot.config().mem_of(path) else { continue };
                self.access.check_change(verb, &Filing::of(mem, path, Some(document)))?;
            }
            // A held claim's private source is shared by the decision that applies the claim.
            let stays = |it: &FileId| {
                let path = &**self.snapshot.path(*it);
                plan.moves.iter().all(|moved| moved.from != path)
                    && plan.review.data.get(SOURCE).is_none_or(|source| source != path)
            };
            if let Some(private) = self.newly_named_private(file, &after, stays) {
                let id = self.snapshot.id(private);
                let message = format!("a shared file cannot name the private `{}`", excerpt(&id));
                return Err(Refusal::new(Code::VisibilityWidening, message)
                    .with_detail("id", id)
                    .with_remedy("Link from the private entity to the shared one instead."));
            }
        }
        Ok(())
    }

    /// Refuses unless the caller may decide on what is filed at a workspace path.
    pub(crate) fn check_review(&self, path: &str) -> Result<(), Refusal> {
        match self.snapshot.config().mem_of(path) {
            Some(mem) => self.access.check_change(Verb::Review, &Filing::of(mem, path, None)),
            None => self.access.require(Verb::Review),
        }
    }

    /// The workspace path of the folder for new entities with this scope and visibility.
    pub(super) fn granted_root(
        &self,
        mem: &config::Mem,
        folder: &str,
        visibility: Visibility,
    ) -> Result<String, Refusal> {
        self.access.check_write(&Filing::in_folder(mem, folder, visibility))?;
        let owner = self.access.owner().filter(|_| visibility == Visibility::Private);
        Ok(owner.map_or_else(|| mem.path.clone(), |owner| mem.private_folder(owner)))
    }

    /// The caller's own private entity that a link text would mean in their private notes.
    pub(super) fn own_private(&self, target: &str) -> Option<FileId> {
        let owner = self.access.owner().filter(|_| !target.is_empty())?;
        self.snapshot.config().mems().iter().find_map(|mem| {
            let source = paths::join(&mem.private_folder(owner), "-");
            let file = self.snapshot.resolve_from_path(&source, target).file()?;
            (private_owner(self.snapshot.path(file)).is_some() && self.may_read(file))
                .then_some(file)
        })
    }

    fn newly_named_private(
        &self,
        file: &FileChange,
        after: &Document,
        stays_private: impl Fn(&FileId) -> bool,
    ) -> Option<FileId> {
        let path = file.to.as_deref().filter(|path| private_owner(path).is_none())?;
        self.snapshot.files_under(PRIVATE_FOLDER).next()?;
        let known = known_targets(file)?;
        let mut targets = after.links.iter().map(|link| link.target.as_str());
        targets.find_map(|target| {
            let is_loose = self.snapshot.resolve_from_path(path, target) == Resolution::Unresolved;
            self.own_private(target)
                .filter(|it| is_loose && !known.contains(target) && stays_private(it))
        })
    }
}

/// The link targets that a file had before. `None` if it moves, which respells them and adds none.
fn known_targets(file: &FileChange) -> Option<FxHashSet<String>> {
    let targets =
        || syntax::parse(file.texts()[0]).links.iter().map(|it| it.target.to_string()).collect();
    (file.from.is_none() || file.from == file.to).then(targets)
}
