//! Keeping the findings that a baseline accepts on their notes.

use std::io::Read;

use rustc_hash::FxHashMap;
use wikic_compiler::rename::{FileEdits, Plan, SettingsEdits};
use wikic_compiler::text::{Span, TextEdit, apply_edits, fold, line_ending};
use wikic_compiler::{Content, Snapshot, paths};

use crate::check::{Baseline, Relocation};
use crate::workspace::{Workspace, read_content};

impl Workspace {
    /// Adds the edits of each baseline to the plan's settings. The command line names a baseline and
    /// no setting does, so they are known by their first bytes.
    pub fn follow_in_baselines(&self, plan: &mut Plan) {
        let inner = self.inner_workspaces();
        let mut found = self.other_files();
        found.retain(|path| inner.iter().all(|it| paths::strip_folder(path, it).is_none()));
        found.retain(|path| self.is_baseline(path));
        if found.is_empty() {
            return;
        }
        let relocations = relocations(&self.snapshot(), plan);
        for path in found {
            let Content::Text { text, .. } = read_content(self.root(), &path) else { continue };
            let Some(new) = Baseline::relocated(&text, &relocations) else { continue };
            let new = new.replace('\n', line_ending(&text));
            let edits = vec![TextEdit::replace(Span::new(0, text.len()), new)];
            plan.settings.push(SettingsEdits { path: path.into(), text, edits });
        }
    }

    /// Like `Snapshot::content`, but with the text of a settings file or a baseline.
    pub fn content_to_rewrite(&self, path: &str) -> Content {
        let is_settings = || self.is_setup_file(path) || self.may_be_inner_settings(path);
        if !paths::is_document(path) && (is_settings() || self.is_baseline(path)) {
            return read_content(self.root(), path);
        }
        let snapshot = self.snapshot();
        snapshot.file(path).map_or(Content::Missing, |file| snapshot.content(file).clone())
    }

    fn is_baseline(&self, path: &str) -> bool {
        let place = self.absolute(path);
        let may_be = path.ends_with(".json") || paths::file_name(path).contains("baseline");
        if !may_be || !place.symlink_metadata().is_ok_and(|it| it.is_file()) {
            return false;
        }
        let mut start = Vec::new();
        _ = std::fs::File::open(place).and_then(|file| file.take(128).read_to_end(&mut start));
        start.retain(u8::is_ascii_graphic);
        start.starts_with(br#"{"format":1,"findings":["#)
    }
}

/// By the path that each moved or edited file had.
fn relocations(snapshot: &Snapshot, plan: &Plan) -> FxHashMap<String, Relocation> {
    let mut all = FxHashMap::<String, Relocation>::default();
    for (file, to) in &plan.moved_files {
        all.entry(snapshot.path(*file).to_string()).or_default().path = Some(to.to_string());
    }
    for FileEdits { file, edits } in &plan.edits {
        let Some(text) = apply_edits(snapshot.text(*file), edits) else { continue };
        let new = snapshot.parse_as(*file, &text);
        let pairs = snapshot.document(*file).links.iter().zip(&new.links);
        let changed = pairs.filter(|(old, new)| old.target != new.target);
        all.entry(snapshot.path(*file).to_string()).or_default().targets = changed
            .map(|(old, new)| (fold(&old.target).into(), fold(&new.target).into()))
            .collect();
    }
    all
}
