//! Several files in one string, for tests.
//!
//! Each file follows a `//- path` line. `$0` marks a cursor and `\xE8` is that byte. A cause in
//! brackets after the path makes the file unreadable, and `(ignored)` puts it on the disk only.

use std::cell::RefCell;
use std::sync::Arc;

use proptest::test_runner::{Config as ProptestConfig, RngSeed};

use crate::config::{CONFIG_FILE, Config};
use crate::flavor::is_marker;
use crate::rules::Diagnostic;
use crate::{Content, Disk, Metadata, Project, Settings, paths};

#[derive(Clone, Default)]
pub(crate) struct Fixture {
    pub files: Vec<(Arc<str>, Content)>,
    pub cursor: Option<(Arc<str>, usize)>,
    /// The text of every file, also of those that are not notes.
    texts: Vec<(Arc<str>, String)>,
}

impl Fixture {
    pub fn parse(source: &str) -> Fixture {
        let mut fixture = Fixture::default();
        for part in format!("\n{source}").split("\n//- ").skip(1) {
            let (header, text) = part.split_once('\n').unwrap_or((part, ""));
            let (path, note) = match header.strip_suffix(')').and_then(|it| it.split_once(" (")) {
                Some((path, note)) => (Arc::<str>::from(path), Some(note)),
                None => (header.into(), None),
            };
            fixture.cursor = text.find("$0").map(|at| (path.clone(), at)).or(fixture.cursor);
            let text = text.replace("$0", "");
            let content = match note {
                Some("ignored") => Content::Missing,
                Some(cause) => Content::Unreadable(cause.into()),
                None if paths::is_document(&path) => Content::from_bytes(&unescape(&text)),
                None => Content::Attachment,
            };
            fixture.files.push((path.clone(), content));
            fixture.texts.push((path, text));
        }
        fixture
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.texts.iter().find(|(known, _)| **known == *path).map(|(_, text)| text.as_str())
    }

    /// With no `[mems]` in a `wikic.toml`, the one mem is named `vault`.
    pub fn settings(&self) -> Result<Settings, Vec<Diagnostic>> {
        let text = self.text(CONFIG_FILE).unwrap_or_default();
        let mut read = |path: &str| self.text(path).map(str::to_owned).ok_or("no such file".into());
        let mut config = Config::parse(text, "vault")?;
        let places = self.texts.iter().flat_map(|(path, _)| paths::ancestors(path));
        config.markers.paths = places.filter(|it| is_marker(it)).map(String::from).collect();
        Ok(Settings::new(config, text, &mut read))
    }

    pub fn project(&self) -> Project {
        Project::new(Arc::new(self.settings().unwrap()), self.disk(), self.files.clone())
    }

    pub fn disk(&self) -> Arc<dyn Disk> {
        Arc::new(FixtureDisk(self.files.clone()))
    }
}

struct FixtureDisk(Vec<(Arc<str>, Content)>);

impl Disk for FixtureDisk {
    fn exists(&self, path: &str) -> bool {
        self.0.iter().any(|(known, _)| paths::strip_folder(known, path).is_some())
    }

    fn left_out(&self, name: &str) -> Vec<String> {
        let ignored = self.0.iter().filter(|(_, content)| *content == Content::Missing);
        let is_named = |path: &String| {
            crate::text::fold(paths::without_note_extension(paths::file_name(path))) == name
        };
        ignored.map(|(path, _)| path.to_string()).filter(is_named).collect()
    }

    fn now(&self) -> jiff::Timestamp {
        "2026-07-01T12:00:00Z".parse().unwrap()
    }

    fn metadata(&self, _: &str) -> Option<Metadata> {
        let days_ago = |days: i64| self.now() - jiff::SignedDuration::from_hours(24 * days);
        Some(Metadata { size: 1000, modified: days_ago(3), created: days_ago(30) })
    }
}

fn unescape(text: &str) -> Vec<u8> {
    let mut parts = text.split("\\x");
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        bytes.push(u8::from_str_radix(&part[..2], 16).unwrap());
        bytes.extend(part[2..].bytes());
    }
    bytes
}

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

thread_local! {
    static QUERY_LOG: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// The queries that `work` runs or revalidates on this thread.
pub(crate) fn queries_of(work: impl FnOnce()) -> Vec<String> {
    QUERY_LOG.set(Some(Vec::new()));
    work();
    QUERY_LOG.take().unwrap_or_default()
}

pub(crate) fn record_event(event: salsa::Event) {
    let (verb, key) = match event.kind {
        salsa::EventKind::WillExecute { database_key } => ("run", database_key),
        salsa::EventKind::DidValidateMemoizedValue { database_key } => ("reuse", database_key),
        _ => return,
    };
    QUERY_LOG.with_borrow_mut(|log| {
        if let Some(log) = log {
            log.push(format!(
                "{verb} {}",
                format!("{key:?}").split('(').next().unwrap_or_default()
            ));
        }
    });
}
