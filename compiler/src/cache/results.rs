//! Where a file's links led and what was found in it, as long as that still holds.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{ByteRange, Bytes, ReadKey, encode};
use crate::graph::{Target, Targets};
use crate::rules::{Diagnostic, Fix, Severity};
use crate::text::Span;
use crate::{FileId, Settings};

#[derive(Default)]
pub(crate) struct KeptResults {
    pub bytes: Arc<Vec<u8>>,
    /// By `FileId::index`.
    pub places: Vec<ByteRange>,
    /// The results name a file by its row in the index. This has the file of each row.
    pub files: Vec<Option<FileId>>,
    pub changed: FxHashSet<ReadKey>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Results<'a> {
    /// Each `ReadKey`, in four bytes.
    #[serde(borrow)]
    pub(super) reads: Bytes<'a>,
    /// One bit for each of the mem's first house rules, set if it finds nothing here.
    pub(super) obeyed_rules: u64,
    /// A `StoredTarget` after the other.
    #[serde(borrow)]
    pub(super) targets: Bytes<'a>,
    /// A `StoredFinding` after the other: what is reported if the rules outside salsa find nothing.
    #[serde(borrow)]
    pub(super) findings: Bytes<'a>,
}

#[derive(Serialize, Deserialize)]
struct StoredTarget<'a> {
    link: usize,
    row: u32,
    relationship: Option<&'a str>,
    is_outgoing: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredFinding<'a> {
    rule: &'a str,
    severity: Severity,
    span: Span,
    subject: &'a str,
    message: &'a str,
    help: &'a str,
    fixes: Cow<'a, [Fix]>,
    other_rows: Vec<u32>,
}

impl KeptResults {
    pub fn of(&self, file: FileId) -> Option<Results<'_>> {
        let bytes = self.places.get(file.index())?.of(&self.bytes);
        let results: Results = postcard::from_bytes(bytes).ok()?;
        let has_changed = |key| self.changed.contains(&ReadKey(u32::from_le_bytes(key)));
        if !self.changed.is_empty() && results.reads.each().any(has_changed) {
            return None;
        }
        Some(results)
    }

    pub fn note_changes(&mut self, keys: impl IntoIterator<Item = ReadKey>) {
        if !self.places.is_empty() {
            self.changed.extend(keys);
        }
    }

    pub fn targets<'a>(&self, results: &Results<'a>) -> Option<Targets<'a>> {
        let (mut targets, mut rest) = (Targets::new(), results.targets.0);
        while !rest.is_empty() {
            let stored: StoredTarget;
            (stored, rest) = postcard::take_from_bytes(rest).ok()?;
            let StoredTarget { link, row, relationship, is_outgoing } = stored;
            targets.push(Target { link, file: self.file(row)?, relationship, is_outgoing });
        }
        Some(targets)
    }

    pub fn findings(&self, results: &Results, settings: &Settings) -> Option<Vec<Diagnostic>> {
        let (mut findings, mut rest) = (Vec::new(), results.findings.0);
        while !rest.is_empty() {
            let stored: StoredFinding;
            (stored, rest) = postcard::take_from_bytes(rest).ok()?;
            let others = stored.other_rows.iter().map(|row| self.file(*row));
            findings.push(Diagnostic {
                rule: settings.rule_named(stored.rule).ok()?,
                severity: stored.severity,
                span: stored.span,
                subject: stored.subject.into(),
                message: stored.message.into(),
                help: stored.help.into(),
                fixes: stored.fixes.into_owned(),
                others: others.collect::<Option<_>>()?,
                is_undecided: false,
            });
        }
        Some(findings)
    }

    fn file(&self, row: u32) -> Option<FileId> {
        *self.files.get(row as usize)?
    }
}

impl Results<'_> {
    pub fn obeys(&self, rule: usize) -> bool {
        rule < 64 && self.obeyed_rules >> rule & 1 == 1
    }
}

/// `rows` has the row of each file, by `FileId::index`. `None` if a target has none.
pub(super) fn encode_targets(targets: &[Target], rows: &[Option<u32>]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 * targets.len());
    for &Target { link, file, relationship, is_outgoing } in targets {
        let row = rows[file.index()]?;
        encode(&StoredTarget { link, row, relationship, is_outgoing }, &mut bytes);
    }
    Some(bytes)
}

pub(super) fn encode_findings(findings: &[Diagnostic], rows: &[Option<u32>]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for found in findings {
        let stored = StoredFinding {
            rule: found.rule.name,
            severity: found.severity,
            span: found.span,
            subject: &found.subject,
            message: &found.message,
            help: &found.help,
            fixes: Cow::Borrowed(&found.fixes),
            other_rows: found.others.iter().map(|it| rows[it.index()]).collect::<Option<_>>()?,
        };
        encode(&stored, &mut bytes);
    }
    Some(bytes)
}
