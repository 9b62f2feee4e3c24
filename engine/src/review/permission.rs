//! Whether a decision is the person's to make, before they try.

use wikic_compiler::Content;
use wikic_compiler::config::Verb;
use wikic_compiler::syntax::Document;
use wikic_workspace::changes::{Change, FileRecord};

use super::view::ReviewView;
use crate::access::Filing;

impl ReviewView<'_> {
    /// Whether the person's grants cover all of a change. `shown` may be redacted.
    pub fn may_decide(&self, shown: &Change) -> bool {
        if !self.is_bound_by_grants() {
            return true;
        }
        let Ok(stored) = self.stored(&shown.id) else { return false };
        stored.change.authored().all(|file| self.may_decide_on_file(&stored.change, file))
    }

    fn may_decide_on_file(&self, change: &Change, file: &FileRecord) -> bool {
        let recorded = file.paths().next().unwrap_or_default();
        let found = change.path_after(file).map(|path| self.locate(&change.id, path));
        let path = found.as_deref().filter(|it| self.may_read(it)).unwrap_or(recorded);
        let present = self.content(path);
        if !self.may_review(path, &present) {
            return false;
        }
        // A held change may move the note, or give it more readers than the person may grant.
        match file.versions(&present) {
            Ok([_, after]) if change.was_held => self.may_review(recorded, &after),
            _ => true,
        }
    }

    fn may_review(&self, path: &str, content: &Content) -> bool {
        let Some(mem) = self.snapshot().config().mem_of(path) else {
            return self.require_review(path).is_ok();
        };
        let document = Document::of_frontmatter(content.shown_text());
        self.view.access.check_change(Verb::Review, &Filing::of(mem, path, Some(&document))).is_ok()
    }
}
