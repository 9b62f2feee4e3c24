//! A file's findings as every surface reports them.

use super::Snapshot;
use crate::resolve::Resolution;
use crate::rules::{self, Diagnostic};
use crate::{FileId, db, suppress};

impl Snapshot<'_> {
    /// Builds on all cores what the `diagnostics` of many files would wait for on one.
    pub fn prepare_diagnostics(&self) {
        self.structure();
        self.prepare_house_rules();
    }

    /// The findings in a file at their configured severity, in source order.
    pub fn diagnostics(&self, file: FileId) -> Vec<Diagnostic> {
        if !self.is_checked(file) {
            return Vec::new();
        }
        let mut beyond_links = Vec::new();
        rules::check_outside_salsa(self, file, &mut beyond_links);
        rules::house::check(self, file, None, &mut beyond_links);
        rules::check_base_properties(self, file, None, &mut beyond_links);
        if beyond_links.is_empty()
            && let Some(kept) = self.kept_diagnostics(file)
        {
            return kept;
        }
        let mut found = db::check_file(self.db(), file.input).to_vec();
        found.append(&mut beyond_links);
        self.as_reported(file, found, &|_| true)
    }

    /// Those of an earlier run, if they are of the text that is there.
    fn kept_diagnostics(&self, file: FileId) -> Option<Vec<Diagnostic>> {
        let kept = self.kept().findings(&self.kept().of(file)?, self.settings())?;
        let data = self.data(file);
        (kept.is_empty() || data.is_of(data.content())).then_some(kept)
    }

    /// The findings that a file would have if its links had these resolutions, and the workspace
    /// only the files that are `known`.
    pub fn diagnostics_among(
        &self,
        file: FileId,
        resolutions: &[Resolution],
        known: &dyn Fn(FileId) -> bool,
    ) -> Vec<Diagnostic> {
        if !self.is_checked(file) {
            return Vec::new();
        }
        let mut found = match resolutions == self.resolutions(file) {
            true => db::check_file(self.db(), file.input).to_vec(),
            false => rules::check_file_with(self.db(), file.input, resolutions),
        };
        rules::check_outside_salsa(self, file, &mut found);
        rules::house::check(self, file, Some(known), &mut found);
        rules::check_base_properties(self, file, Some(known), &mut found);
        rules::check_orphan_among(self, file, known, &mut found);
        found.retain(|diagnostic| diagnostic.others.iter().all(|other| known(*other)));
        self.as_reported(file, found, known)
    }

    /// Whether a file can have findings.
    pub fn is_checked(&self, file: FileId) -> bool {
        let summary = self.summary(file);
        let is_reported = match summary.is_attachment {
            true => self.config().may_report(&rules::UNUSED_ATTACHMENT),
            false => summary.is_note(),
        };
        is_reported && !self.config().unchecked.matches(self.path(file))
    }

    pub(crate) fn as_reported(
        &self,
        file: FileId,
        found: Vec<Diagnostic>,
        known: &dyn Fn(FileId) -> bool,
    ) -> Vec<Diagnostic> {
        let path = self.path(file);
        let found = found.into_iter().filter_map(|diagnostic| {
            let severity = self.config().severity(diagnostic.rule, path)?;
            Some(Diagnostic { severity, ..diagnostic })
        });
        let mut diagnostics: Vec<Diagnostic> = found.collect();
        suppress::apply(self, file, &mut diagnostics);
        // Suggestions depend on every name in the workspace, so they stay out of salsa.
        for diagnostic in &mut diagnostics {
            rules::suggest_link_target(self, file, diagnostic, known);
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.rule.name));
        diagnostics
    }
}
