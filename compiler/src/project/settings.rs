//! The config and the schemas that it names.

use std::sync::Arc;

use super::settings_files::{self, SettingsFile};
use crate::config::{CONFIG_FILE, Config, MemId};
use crate::flavor::{NamedFolder, ToolFault, find_sites};
use crate::paths;
use crate::query::note_matches;
use crate::rules::{self, Diagnostic, INVALID_CONFIG, INVALID_SCHEMA, MALFORMED_FILE, Rule};
use crate::schema::{EntityType, FaultPlace, HouseRule, SchemaFault, SchemaSet, load_schemas};
use crate::syntax::Document;
use crate::text::excerpt;

/// What holds for every file. A change of it makes a new `Project`.
#[derive(Clone, Debug)]
pub struct Settings {
    pub config: Config,
    /// By `MemId::index`.
    schemas: Vec<Arc<SchemaSet>>,
    schema_findings: Vec<SchemaFinding>,
    files: Vec<SettingsFile>,
    pub(super) named_folders: Vec<NamedFolder>,
}

/// A fault in a schema, in a reference to one in `wikic.toml`, or in another tool's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaFinding {
    pub path: Arc<str>,
    /// The text that the diagnostic's span refers to.
    pub text: Arc<str>,
    pub diagnostic: Diagnostic,
}

impl Settings {
    /// Loads the sites and schemas of each mem. `read` gives the text at a workspace path, or the reason
    /// why it cannot. A faulty schema still applies as far as it is understood.
    pub fn new(
        mut config: Config,
        config_text: &str,
        read: &mut dyn FnMut(&str) -> Result<String, String>,
    ) -> Settings {
        let mut schemas = Vec::new();
        let mut findings: Vec<SchemaFinding> = Vec::new();
        let (sites, faults, named_folders) = find_sites(&config.markers, read);
        config.adopt_sites(&sites);
        for ToolFault { path, text, problem } in faults {
            let Some(severity) = config.severity(&MALFORMED_FILE, &path) else { continue };
            let found =
                Diagnostic::new(&MALFORMED_FILE, problem.span, problem.message, problem.help);
            let diagnostic = Diagnostic { severity, ..found };
            findings.push(SchemaFinding { path: path.into(), text: text.into(), diagnostic });
        }
        for mem in config.mems() {
            let references: Vec<&str> = mem.schemas.iter().map(|(it, _)| it.as_str()).collect();
            let (set, faults) = load_schemas(&references, read);
            schemas.push(Arc::new(set));
            for SchemaFault { place, message, help } in faults {
                let (path, text, span) = match &place {
                    FaultPlace::Reference(index) => {
                        (CONFIG_FILE, config_text, mem.schemas[*index].1)
                    }
                    FaultPlace::File(at) => (at.file.path.as_str(), at.file.text.as_str(), at.span),
                };
                let same_file = findings.iter().rfind(|it| *it.path == *path);
                let text = same_file.map_or_else(|| text.into(), |it| it.text.clone());
                let diagnostic =
                    Diagnostic::new(&INVALID_SCHEMA, span, &message, help).about(message);
                findings.push(SchemaFinding { path: path.into(), text, diagnostic });
            }
        }
        let house_rules = schemas.iter().flat_map(|it| it.house_rules()).map(|it| it.rule);
        // A rule that a faulty schema means to declare would be reported twice.
        if findings.iter().all(|it| *it.diagnostic.rule == MALFORMED_FILE) {
            for (name, span) in &config.house_rule_names {
                let Err(help) = rules::rule_among(house_rules.clone(), name) else { continue };
                let message = format!("there is no rule named `{}`", excerpt(name));
                let diagnostic =
                    Diagnostic::new(&INVALID_CONFIG, *span, message, help).about(name.clone());
                findings.push(SchemaFinding {
                    path: CONFIG_FILE.into(),
                    text: config_text.into(),
                    diagnostic,
                });
            }
        }
        // Several mems may list one file.
        findings.sort_by_cached_key(|it| {
            (it.path.clone(), it.diagnostic.span, it.diagnostic.subject.clone())
        });
        findings.dedup_by(|a, b| a.path == b.path && a.diagnostic == b.diagnostic);
        let files = settings_files::all(&config, config_text, &schemas, &sites, read);
        Settings { config, schemas, schema_findings: findings, files, named_folders }
    }

    /// The settings files that a rename keeps up to date.
    pub fn files(&self) -> &[SettingsFile] {
        &self.files
    }

    pub fn schemas(&self, mem: MemId) -> &Arc<SchemaSet> {
        &self.schemas[mem.index()]
    }

    /// Sorted by path and position.
    pub fn schema_findings(&self) -> &[SchemaFinding] {
        &self.schema_findings
    }

    /// The type of a note at a workspace path, which need not exist, given its `type:`.
    pub fn type_of(&self, path: &str, declared: Option<&str>) -> Option<&EntityType> {
        let mem = self.config.mem_of(path)?;
        self.schemas(mem.id).type_of(declared, mem.relative(path))
    }

    /// Like `type_of`, for a note whose text is known, so that a `match` can give the type too.
    pub fn type_of_note(&self, path: &str, document: &Document, text: &str) -> Option<&EntityType> {
        let declared = document.declared_type();
        if declared.is_some() || !paths::is_note(path) {
            return self.type_of(path, declared);
        }
        let is_match = |it: &&EntityType| {
            it.matches.as_ref().is_some_and(|it| note_matches(it, path, text, document))
        };
        self.type_of(path, None)
            .or_else(|| self.schemas(self.config.mem_of(path)?.id).types().find(is_match))
    }

    /// Those of every mem. Several may have one name.
    pub fn house_rules(&self) -> impl Iterator<Item = &HouseRule> + Clone {
        self.schemas.iter().flat_map(|it| it.house_rules()).map(Arc::as_ref)
    }

    /// A rule of wikic or of a schema. The error is a help line for whoever mistyped the name.
    pub fn rule_named(&self, name: &str) -> Result<&'static Rule, String> {
        rules::rule_among(self.house_rules().map(|it| it.rule), name)
    }
}
