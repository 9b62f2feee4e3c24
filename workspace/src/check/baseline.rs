//! The findings that a workspace already had, so that a check fails only on new ones.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use wikic_compiler::paths;
use wikic_compiler::rules::{Diagnostic, UNCONFIRMED};
use wikic_compiler::text::{decode, line_end, line_start};
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::cause;
use crate::replace::{Owner, replace_file};
use crate::report::{FileReport, Report};
use crate::workspace::Located;

const FORMAT: u64 = 1;
/// How many bytes on each side of a finding tell it from its twins.
const CONTEXT_BYTES: usize = 60;

/// A finding is known by its path, rule and subject, never by its position.
#[derive(Default)]
pub struct Baseline {
    entries: Vec<Entry>,
}

/// What a rename does to one file.
#[derive(Default)]
pub(crate) struct Relocation {
    pub path: Option<String>,
    /// The folded targets of its links, before and after.
    pub targets: Vec<(String, String)>,
}

/// How a report differs from a baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BaselineUse {
    /// The findings that were taken out of the report.
    pub accepted: usize,
    /// The entries for the checked paths that match no finding any more.
    pub mended: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use the baseline `{}`: {cause}", path.display())]
pub struct BaselineError {
    path: PathBuf,
    cause: String,
    pub help: &'static str,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    path: String,
    rule: String,
    subject: String,
    /// A hash of the text around the finding. It only decides which of several twins is the new one.
    #[serde(default)]
    context: String,
}

impl Baseline {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Baseline>, BaselineError> {
        let fault = |cause: String, help| BaselineError { path: path.to_owned(), cause, help };
        let bytes = match read_regular_file(path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(fault(cause(&error), "name a baseline file")),
        };
        let (text, _) = decode(&bytes).map_err(|error| fault(error.message, error.help))?;
        parse(&String::from_iter(text.nfc())).map(Some).map_err(|(cause, help)| fault(cause, help))
    }

    /// Replaces the file in one step. It has one finding a line, so that branches merge.
    pub fn write(&self, path: &Path) -> Result<(), BaselineError> {
        let write = || replace_file(path, self.to_text()?.as_bytes(), Owner::User);
        write().map_err(|error| BaselineError {
            path: path.to_owned(),
            cause: cause(&error),
            help: "name a file in a folder that can be written",
        })
    }

    fn to_text(&self) -> serde_json::Result<String> {
        let lines = self.entries.iter().map(serde_json::to_string);
        let lines = lines.collect::<Result<Vec<_>, _>>()?.join(",\n");
        let newline = if lines.is_empty() { "" } else { "\n" };
        Ok(format!("{{\"format\": {FORMAT}, \"findings\": [\n{lines}{newline}]}}\n"))
    }

    /// A baseline's text after a rename. `None` if it stays, or is no baseline.
    pub(crate) fn relocated(text: &str, by_path: &FxHashMap<String, Relocation>) -> Option<String> {
        let mut baseline = parse(&String::from_iter(text.nfc())).ok()?;
        let by_path = FxHashMap::from_iter(
            by_path.iter().map(|(path, it)| (String::from_iter(path.nfc()), it)),
        );
        let mut is_changed = false;
        for entry in &mut baseline.entries {
            let Some(relocation) = by_path.get(&entry.path) else { continue };
            let old = entry.key();
            entry.relocate(relocation);
            is_changed |= entry.key() != old;
        }
        baseline.entries.sort();
        if is_changed { baseline.to_text().ok() } else { None }
    }

    /// Records the report of `selection`. What is recorded for other paths stays.
    pub fn record(
        &mut self,
        selection: &[String],
        report: &Report,
        is_setup_file: impl Fn(&str) -> bool,
    ) {
        let is_selected = selected_by(selection);
        self.entries.retain(|entry| !is_selected(&entry.path));
        // A fault in a schema hides other findings, so it can never be accepted.
        for file in report.files.iter().filter(|file| !is_setup_file(&file.path)) {
            // Only a person's decision accepts a change that waits.
            let found = file.diagnostics.iter().filter(|it| *it.rule != UNCONFIRMED);
            self.entries.extend(found.map(|it| Entry::of(file, it)));
        }
        self.entries.sort();
    }

    /// A folder above `root` that this baseline seems to be for, since more of its files are there.
    /// With no config, `wikic check docs` makes `docs` a workspace, where those paths mean nothing.
    pub fn outer_root<'a>(&self, root: &'a Path) -> Option<&'a Path> {
        if Located::is_marked_root(root) {
            return None;
        }
        let files = Vec::from_iter(self.entries.chunk_by(|a, b| a.path == b.path));
        let present =
            |folder: &Path| files.iter().filter(|it| folder.join(&it[0].path).exists()).count();
        let here = present(root);
        root.ancestors().skip(1).find(|folder| here < files.len() && present(folder) > here)
    }

    /// Takes the recorded findings out of the report of `selection`, each as often as it is recorded.
    pub fn subtract(&self, selection: &[String], report: &mut Report) -> BaselineUse {
        let is_selected = selected_by(selection);
        let mut unmatched = Unmatched::default();
        let entries = self.entries.iter().filter(|entry| is_selected(&entry.path));
        let recorded = entries.inspect(|entry| unmatched.add(entry)).count();

        let mut accepted = 0;
        for file in &mut report.files {
            let found = Vec::from_iter(file.diagnostics.iter().map(|it| Entry::of(file, it)));
            // Findings whose surroundings are unchanged choose first.
            let is_exact = Vec::from_iter(found.iter().map(|it| unmatched.take(it, true)));
            let mut is_known =
                found.iter().zip(is_exact).map(|(it, exact)| exact || unmatched.take(it, false));
            file.diagnostics.retain(|_| is_known.next() == Some(false));
            accepted += found.len() - file.diagnostics.len();
        }
        report.files.retain(|file| !file.diagnostics.is_empty());
        BaselineUse { accepted, mended: recorded - accepted }
    }
}

impl Entry {
    fn of(file: &FileReport, diagnostic: &Diagnostic) -> Entry {
        let (text, at) = (file.content.shown_text(), diagnostic.span.start());
        let start = text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES));
        let near = &text[start..text.floor_char_boundary(at + CONTEXT_BYTES)];
        let at = (at - start).min(near.len());
        let context = near[line_start(near, at)..line_end(near, at)].trim();
        Entry {
            path: file.path.nfc().collect(),
            rule: diagnostic.rule.name.into(),
            subject: diagnostic.subject.nfc().filter(|character| *character != '\r').collect(),
            context: format!("{:08x}", xxh3_64(context.as_bytes()) as u32),
        }
    }

    /// A subject that is about a link has the link's target before a `#`, or as its last words.
    fn relocate(&mut self, relocation: &Relocation) {
        if let Some(path) = &relocation.path {
            self.path = path.nfc().collect();
        }
        let (name, fragment) =
            self.subject.split_at(self.subject.find('#').unwrap_or(self.subject.len()));
        let respelled = relocation.targets.iter().find_map(|(old, new)| {
            let lead = name.strip_suffix(&String::from_iter(old.nfc()))?;
            let is_whole =
                lead.is_empty() || (lead.ends_with(' ') && self.rule.contains("relationship"));
            if is_whole { Some(format!("{lead}{}{fragment}", new.nfc())) } else { None }
        });
        if let Some(subject) = respelled {
            self.subject = subject;
        }
    }

    fn key(&self) -> [String; 3] {
        [&self.path, &self.rule, &self.subject].map(String::clone)
    }
}

/// For each key, how many entries are left with each context.
#[derive(Default)]
struct Unmatched(BTreeMap<[String; 3], BTreeMap<String, usize>>);

impl Unmatched {
    fn add(&mut self, entry: &Entry) {
        *self.0.entry(entry.key()).or_default().entry(entry.context.clone()).or_default() += 1;
    }

    fn take(&mut self, found: &Entry, needs_same_context: bool) -> bool {
        let Some(contexts) = self.0.get_mut(&found.key()) else { return false };
        let taken = match needs_same_context {
            true => contexts.remove_entry(&found.context),
            false => contexts.pop_first(),
        };
        let Some((context, count)) = taken else { return false };
        if count > 1 {
            contexts.insert(context, count - 1);
        }
        true
    }
}

fn selected_by(selection: &[String]) -> impl Fn(&str) -> bool {
    let composed = Vec::from_iter(selection.iter().map(|path| path.nfc().collect::<String>()));
    move |path| composed.iter().any(|selected| paths::strip_folder(path, selected).is_some())
}

/// The error is a cause and a help line.
fn parse(text: &str) -> Result<Baseline, (String, &'static str)> {
    #[derive(Deserialize)]
    #[serde(expecting = "a baseline")]
    struct Header {
        format: u64,
    }
    #[derive(Deserialize)]
    struct Body {
        findings: Vec<Entry>,
    }
    if text.trim().is_empty() {
        return Ok(Baseline::default());
    }
    let unreadable = |error: serde_json::Error| {
        let help =
            "if it is meant to be one, delete it and write it again with `--update-baseline`";
        (format!("it is not a baseline: {error}"), help)
    };
    let format = serde_json::from_str::<Header>(text).map_err(unreadable)?.format;
    if format != FORMAT {
        let cause =
            format!("it is format {format}, and this version of wikic reads format {FORMAT}");
        return Err((cause, "upgrade wikic"));
    }
    Ok(Baseline { entries: serde_json::from_str::<Body>(text).map_err(unreadable)?.findings })
}

/// A baseline may be larger than any note, but a pipe or a device could block or never end.
fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    std::fs::read(path)
}
