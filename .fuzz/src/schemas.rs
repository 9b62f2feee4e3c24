//! Input: a schema file, and a note to check against it.

use std::sync::Arc;

use wikic_compiler::config::Config;
use wikic_compiler::schema::{infer_schema, skeleton};
use wikic_compiler::syntax::ProblemKind;
use wikic_compiler::text::apply_edits;
use wikic_compiler::{Content, Disk, Project, Settings};

use crate::parts;
use crate::spans::{assert_slices, checked_parse};

const CONFIG: &str = "mems.notes.schemas = ['schema.yaml']";

pub fn check(input: &[u8]) {
    let Some([schema, note]) = parts(input) else { return };
    let settings = Arc::new(settings(schema));
    for finding in settings.schema_findings() {
        assert_slices(&finding.text, finding.diagnostic.span);
    }
    if settings.schema_findings().is_empty() {
        skeletons_have_their_type(&settings);
    }
    if !note.is_empty() {
        findings_fit_the_note(settings, note);
    }
}

fn settings(schema: &str) -> Settings {
    let config = Config::parse(CONFIG, "notes").unwrap();
    Settings::new(config, CONFIG, &mut |path| match path {
        "schema.yaml" => Ok(schema.to_owned()),
        _ => Err("no such file".to_owned()),
    })
}

fn skeletons_have_their_type(settings: &Settings) {
    for entity_type in settings.schemas(settings.config.mems()[0].id).types() {
        let text = skeleton(Some(entity_type), "A title");
        let document = checked_parse(&text);
        let is_broken =
            document.problems.iter().any(|it| it.kind == ProblemKind::InvalidFrontmatter);
        assert!(!is_broken, "{:?} in {text:?}", document.problems);
        assert_eq!(document.declared_type(), Some(entity_type.name.as_str()), "in {text:?}");
        let required = entity_type.sections.iter().filter(|section| section.required);
        assert_eq!(document.sections(&text).count(), required.count(), "in {text:?}");
    }
}

fn findings_fit_the_note(settings_of_input: Arc<Settings>, note: &str) {
    let files = vec![("note.md".into(), Content::from_bytes(note.as_bytes()))];
    let project = Project::new(settings_of_input, Arc::new(EmptyDisk), files);
    let snapshot = project.snapshot();
    let file = snapshot.file("note.md").unwrap();
    let text = snapshot.content(file).shown_text();
    for finding in snapshot.diagnostics(file) {
        assert_slices(text, finding.span);
        for fix in &finding.fixes {
            assert!(apply_edits(text, &fix.edits).is_some(), "{fix:?} cannot be applied");
        }
    }
    let draft = infer_schema(&snapshot, snapshot.mem(file), "draft");
    assert_eq!(settings(&draft).schema_findings(), [], "in {draft}");
}

pub(crate) struct EmptyDisk;

impl Disk for EmptyDisk {
    fn left_out(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn exists(&self, _: &str) -> bool {
        false
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }
}
