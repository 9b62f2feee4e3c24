//! A file's findings as every surface reports them.

use super::Snapshot;
use crate::rules::{self, Diagnostic};
use crate::{FileId, db, suppress};

impl Snapshot<'_> {
    /// Builds on all cores what the `diagnostics` of many files would wait for on one.
    pub fn prepare_diagnostics(&self) {
        self.structure();
    }

    /// The findings in a file at their configured severity, in source order.
    pub fn diagnostics(&self, file: FileId) -> Vec<Diagnostic> {
        let path = self.path(file);
        if !self.is_entity(file) || self.config().unchecked.matches(path) {
            return Vec::new();
        }
        let mut found = db::check_file(self.db(), file.input).to_vec();
        rules::check_outside_salsa(self, file, &mut found);
        let found = found.into_iter().filter_map(|diagnostic| {
            let severity = self.config().severity(diagnostic.rule, path)?;
            Some(Diagnostic { severity, ..diagnostic })
        });
        let mut diagnostics: Vec<Diagnostic> = found.collect();
        suppress::apply(self, file, &mut diagnostics);
        // Suggestions depend on every name in the workspace, so they stay out of salsa.
        for diagnostic in &mut diagnostics {
            rules::suggest_link_target(self, file, diagnostic);
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.rule.name));
        diagnostics
    }
}
