//! SARIF 2.1.0, which code scanning services read.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use wikic_compiler::rules::{RULES, Rule, Severity};
use wikic_workspace::report::{Finding, FindingFix, LineColumn, Report};

use super::json::write_value;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// GitHub refuses a run with more.
pub const MAX_RESULTS: usize = 25_000;

pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let mut findings = Vec::from_iter(report.findings());
    let most_severe_first =
        [Severity::Error, Severity::Warning, Severity::Hint].map(Severity::name);
    findings.sort_by_key(|it| most_severe_first.iter().position(|name| *name == it.severity));
    // The rules of schemas are known by their findings.
    let broken = report.files.iter().flat_map(|file| &file.diagnostics).map(|it| it.rule);
    let by_name = BTreeMap::from_iter(RULES.iter().copied().chain(broken).map(|it| (it.name, it)));
    let names = Vec::from_iter(by_name.keys().copied());
    let rules = by_name.into_values().map(descriptor).collect();
    let run = Run {
        tool: Tool { driver: Driver { name: "wikic", version: env!("CARGO_PKG_VERSION"), rules } },
        column_kind: "unicodeCodePoints",
        newline_sequences: ["\r\n", "\n", "\r"],
        results: findings.into_iter().take(MAX_RESULTS).map(|it| result(it, &names)).collect(),
    };
    write_value(out, &Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

fn descriptor(rule: &Rule) -> Descriptor {
    let page = rule.page().replace('{', "{{").replace('}', "}}");
    Descriptor {
        id: rule.name,
        short_description: message(rule.summary),
        help: Help { text: page.clone(), markdown: page },
        default_configuration: Configuration {
            enabled: rule.default.is_some(),
            level: level(rule.default.unwrap_or(Severity::Warning).name()),
        },
    }
}

/// `rules` are sorted.
fn result(finding: Finding, rules: &[&str]) -> RuleResult {
    let artifact_location = artifact(&finding.path);
    let fix = |fix: FindingFix| {
        let replacements = fix.edits.into_iter().map(|edit| Replacement {
            deleted_region: region(edit.start, edit.end),
            inserted_content: Text { text: edit.text },
        });
        let artifact_location = artifact_location.clone();
        let change = Change { artifact_location, replacements: replacements.collect() };
        Fix { description: message(&fix.title), artifact_changes: [change] }
    };
    let fixes = finding.fixes.into_iter().map(fix).collect();
    let region = region(finding.start, finding.end);
    RuleResult {
        rule_id: finding.rule,
        rule_index: rules.partition_point(|name| *name < finding.rule),
        level: level(finding.severity),
        message: message(&format!("{}\nhelp: {}", finding.message, finding.help)),
        locations: [Location { physical_location: Place { artifact_location, region } }],
        fixes,
    }
}

fn level(severity: &'static str) -> &'static str {
    if severity == "hint" { "note" } else { severity }
}

/// In a message, `{0}` is a placeholder and `[text](address)` a link.
fn message(text: &str) -> Text {
    let text = text.replace('{', "{{").replace('}', "}}");
    if !text.contains("](") {
        return Text { text };
    }
    Text { text: text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") }
}

fn artifact(path: &str) -> Artifact {
    let encoded = utf8_percent_encode(path, ENCODED_IN_PATHS).to_string();
    if !Path::new(path).is_absolute() {
        return Artifact { uri: encoded };
    }
    // The colon after a drive letter stays.
    Artifact { uri: format!("file:///{}", encoded.trim_start_matches('/').replace("%3A", ":")) }
}

fn region(start: LineColumn, end: LineColumn) -> Region {
    Region {
        start_line: start.line,
        start_column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}

/// Declares the objects of the format, whose keys are in camel case.
macro_rules! objects {
    ($($name:ident { $($fields:tt)* })*) => {
        $(#[derive(Clone, Serialize)] #[serde(rename_all = "camelCase")] struct $name { $($fields)* })*
    };
}

objects! {
    Log { #[serde(rename = "$schema")] schema: &'static str, version: &'static str, runs: [Run; 1] }
    Run {
        tool: Tool,
        column_kind: &'static str,
        newline_sequences: [&'static str; 3],
        results: Vec<RuleResult>,
    }
    Tool { driver: Driver }
    Driver { name: &'static str, version: &'static str, rules: Vec<Descriptor> }
    Descriptor {
        id: &'static str,
        short_description: Text,
        help: Help,
        default_configuration: Configuration,
    }
    Help { text: String, markdown: String }
    Configuration { enabled: bool, level: &'static str }
    RuleResult {
        rule_id: &'static str,
        rule_index: usize,
        level: &'static str,
        message: Text,
        locations: [Location; 1],
        #[serde(skip_serializing_if = "Vec::is_empty")]
        fixes: Vec<Fix>,
    }
    Location { physical_location: Place }
    Place { artifact_location: Artifact, region: Region }
    Artifact { uri: String }
    Region { start_line: usize, start_column: usize, end_line: usize, end_column: usize }
    Fix { description: Text, artifact_changes: [Change; 1] }
    Change { artifact_location: Artifact, replacements: Vec<Replacement> }
    Replacement { deleted_region: Region, inserted_content: Text }
    Text { text: String }
}
