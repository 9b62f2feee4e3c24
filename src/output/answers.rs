//! The answers of `search` and `entity`, for a person.

use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use serde::Deserialize;
use serde_json::Value;

use super::json::write_value;
use super::{counted, printable, write_lines};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    /// The tool's answer
    Json,
}

const TITLE: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const MATCH: Style = AnsiColor::BrightYellow.on_default().bold();

#[derive(Deserialize)]
struct Results {
    #[serde(rename = "_total")]
    total: usize,
    hits: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    id: String,
    title: String,
    file_path: Option<String>,
    snippet: String,
}

#[derive(Deserialize)]
struct Entity {
    id: String,
    title: String,
    #[serde(rename = "type")]
    type_name: Option<String>,
    file_path: Option<String>,
    relationships: Vec<Edge>,
    backlinks: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    rel_type: String,
    #[serde(rename = "to", alias = "from")]
    other: String,
    #[serde(default)]
    stub: bool,
}

/// `shown` turns a workspace path into the one that the user would type.
pub fn write_hits(
    out: &mut dyn Write,
    format: Format,
    answer: &Value,
    shown: impl Fn(&str) -> String,
) -> io::Result<()> {
    if format == Format::Json {
        return write_value(out, answer);
    }
    let Results { total, hits } = Results::deserialize(answer)?;
    for hit in &hits {
        let path = hit.file_path.as_deref().map(&shown).unwrap_or_default();
        let [title, id, path] = [&hit.title, &hit.id, &path].map(|text| printable(text));
        write!(out, "{TITLE}{title}{TITLE:#}  {id}  {FAINT}{path}{FAINT:#}\n  ")?;
        for (piece, style) in hit.snippet.split("**").zip([Style::new(), MATCH].iter().cycle()) {
            write!(out, "{style}{}{style:#}", printable(piece))?;
        }
        writeln!(out, "\n")?;
    }
    match hits.len() {
        all if all == total => writeln!(out, "{}", counted(total, "hit")),
        some => writeln!(out, "{some} of {}; `--limit` shows more", counted(total, "hit")),
    }
}

pub fn write_entity(
    out: &mut dyn Write,
    format: Format,
    answer: &Value,
    text: &str,
) -> io::Result<()> {
    if format == Format::Json {
        return write_value(out, answer);
    }
    let entity = Entity::deserialize(answer)?;
    let path = entity.file_path.unwrap_or_else(|| "a stub: it has no file".into());
    let facts =
        Vec::from_iter([Some(entity.id), entity.type_name, Some(path)].into_iter().flatten());
    writeln!(out, "{TITLE}{}{TITLE:#}", printable(&entity.title))?;
    writeln!(out, "{FAINT}{}{FAINT:#}", printable(&facts.join("  ")))?;
    if !text.trim().is_empty() {
        writeln!(out)?;
        write_lines(out, text.trim_end())?;
    }
    for (heading, edges) in [("Links", entity.relationships), ("Backlinks", entity.backlinks)] {
        if !edges.is_empty() {
            writeln!(out, "\n{TITLE}{heading} ({}){TITLE:#}", edges.len())?;
        }
        for Edge { rel_type, other, stub } in edges {
            let note = if stub { " (stub)" } else { "" };
            writeln!(out, "  {}  {}{note}", printable(&rel_type), printable(&other))?;
        }
    }
    Ok(())
}
