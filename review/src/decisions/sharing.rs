//! A shared claim must not cite a private source, so the quoted passage becomes a shared source of
//! its own. The whole source is shared only if the person gives its hash.

use serde::Serialize;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::provenance::SOURCE;
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::syntax::{self, Link};
use wikic_compiler::text::{apply_edits, excerpt, fold};
use wikic_compiler::{EntityId, paths};
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::review::ReviewView;
use wikic_workspace::ContentHash;
use wikic_workspace::changes::{Change, FileRecord};

use super::planner::{Planner, invalid};
use super::targets::{Target, hash_of_file};

/// Everything that sharing a source would reveal.
#[derive(Serialize)]
pub struct PrivateSource {
    pub id: EntityId,
    pub path: String,
    /// A decision to share the source must repeat this.
    pub hash: ContentHash,
    /// The whole file, with its frontmatter.
    pub text: String,
}

impl PrivateSource {
    /// The private source that a held change quotes.
    pub fn of(view: &ReviewView<'_>, change_id: &str) -> Result<PrivateSource, Refusal> {
        let change = view.shown(change_id)?;
        let path = change.source().map(|path| view.locate(&change.id, path));
        let path = path.filter(|it| change.is_pending() && is_own_private(view, it));
        let Some((file, path)) = path.and_then(|it| Some((view.snapshot().file(&it)?, it))) else {
            let message =
                format!("{} is no waiting change that quotes a private source", change.id);
            return Err(invalid(message, "nothing has been changed"));
        };
        Ok(PrivateSource {
            id: view.snapshot().id(file),
            hash: hash_of_file(view, &path),
            text: view.content(&path).shown_text().into(),
            path,
        })
    }
}

impl Planner<'_, '_, '_> {
    /// Runs before the change is confirmed, so that no excerpt is made.
    pub(super) fn share_whole_source(
        &mut self,
        change: &Target,
        hash: &str,
    ) -> Result<(), Refusal> {
        let source = PrivateSource::of(self.view, &change.name)?;
        if !source.hash.eq_ignore_ascii_case(hash.trim()) {
            let message = format!("`{}` is not as it was shown", excerpt(&source.id));
            let remedy = format!("read it with `wikic review show {} --source`", change.name);
            return Err(Refusal::new(Code::HashMismatch, message).with_remedy(remedy));
        }
        self.widen(&source.path, Visibility::Project).map(drop)
    }

    /// For a held claim that has just been applied.
    pub(super) fn share_source(
        &mut self,
        change: &Change,
        subjects: &[(&FileRecord, String)],
    ) -> Result<(), Refusal> {
        let Some(recorded) = change.source() else { return Ok(()) };
        let source = self.files.locate(change, recorded);
        subjects.iter().try_for_each(|(_, claim)| self.share_passage(claim, &source, recorded))
    }

    /// For an entity that has just been promoted from one path to another.
    pub(super) fn share_source_of_promoted(&mut self, from: &str, to: &str) -> Result<(), Refusal> {
        let snapshot = self.view.snapshot();
        let Some(file) = snapshot.file(from).filter(|it| snapshot.traits(*it).quoted) else {
            return Ok(());
        };
        let Some(field) = snapshot.document(file).field(SOURCE) else { return Ok(()) };
        let link = snapshot.links(file).find(|(link, _)| field.span.overlaps(link.span));
        let Some(source) = link.and_then(|(_, it)| it.file()).map(|it| snapshot.path(it)) else {
            return Ok(());
        };
        self.share_passage(to, source, source)
    }

    /// Points the claim's links at an excerpt instead of the source, whose file name alone could
    /// leak. `recorded` is the source's path at the time when those links were written.
    fn share_passage(&mut self, claim: &str, source: &str, recorded: &str) -> Result<(), Refusal> {
        if private_owner(claim).is_some()
            || !is_own_private(self.view, source)
            || self.files.text(source).is_err()
        {
            return Ok(());
        }
        let snapshot = self.view.snapshot();
        let Some(mem) = snapshot.config().mem_of(claim) else { return Ok(()) };
        let text = self.files.text(claim)?;
        let document = syntax::parse(&text);
        let names_source = |link: &&Link| {
            let is_in_quote =
                document.field(QUOTE_FIELD).is_some_and(|it| it.span.overlaps(link.span));
            let is_recorded_name =
                fold(&link.target) == fold(paths::without_note_extension(mem.relative(recorded)));
            let meant = snapshot.resolve_from_path(source, &link.target).file();
            !is_in_quote
                && !link.target.is_empty()
                && (is_recorded_name || meant == snapshot.file(source))
        };
        let links = Vec::from_iter(document.links.iter().filter(names_source));
        // The person has edited the claim to cite another source.
        if links.is_empty() {
            return Ok(());
        }
        let passage = self.view.excerpt(source, claim, &document, &self.plan.stamp())?;
        let wiki_target = paths::without_note_extension(mem.relative(&passage.path));
        let file_name = paths::file_name(&passage.path);
        let edits = links
            .iter()
            .map(|it| it.retarget(&text, if it.is_wiki() { wiki_target } else { file_name }));
        let edits = edits.collect::<Option<Vec<_>>>();
        let Some(edited) = edits.and_then(|edits| apply_edits(&text, &edits)) else {
            let message = format!("a link in `{}` cannot be led to the excerpt", excerpt(claim));
            return Err(invalid(message, "write each link to the source as a plain `[[name]]`"));
        };
        self.files.set_text(claim, &edited);
        self.files.create(&passage.path, &passage.text)
    }
}

fn is_own_private(view: &ReviewView<'_>, path: &str) -> bool {
    private_owner(path).is_some() && view.may_read(path)
}
