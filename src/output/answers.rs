//! The answers of `search` and `entity`, for a person.

use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use wikic_compiler::text::lines;
use wikic_engine::retrieval::MeaningStatus;
use wikic_tools::reading::entity::Reading;
use wikic_tools::reading::search::{Corrections, Results};

use super::json::write_value;
use super::{counted, note, printable, printable_line};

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

/// `shown` turns a workspace path into the one that the user would type.
pub fn write_hits(
    out: &mut dyn Write,
    format: Format,
    results: &Results,
    shown: impl Fn(&str) -> String,
) -> io::Result<()> {
    if format == Format::Json {
        return write_value(out, results);
    }
    write_corrections(out, &results.corrections)?;
    let (total, hits) = (results.total, &results.hits);
    for hit in hits {
        let mut path = hit.file_path.as_deref().map(&shown).unwrap_or_default();
        path.extend(hit.line().map(|line| format!(":{line}")));
        let [title, id, path] = [&hit.title, hit.id.as_str(), &path].map(|text| printable(text));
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

/// Says on standard error if a search could not go by the meaning of all notes.
pub fn note_meaning(status: Option<&MeaningStatus>) {
    match status {
        Some(MeaningStatus::Unavailable { problem }) => note(problem),
        Some(MeaningStatus::Used { passages, embedded }) if embedded < passages => note(&format!(
            "only {embedded} of {passages} passages were searched by meaning; `wikic index` embeds the rest"
        )),
        _ => {}
    }
}

pub fn write_corrections(out: &mut dyn Write, corrections: &Corrections) -> io::Result<()> {
    corrections.iter().try_for_each(|(word, meant)| {
        let meant = meant.join("`, `");
        writeln!(out, "nothing has `{}`, so this is for `{}`\n", printable(word), printable(&meant))
    })
}

pub fn write_entity(
    out: &mut dyn Write,
    format: Format,
    entity: &Reading,
    text: &str,
) -> io::Result<()> {
    if format == Format::Json {
        return write_value(out, entity);
    }
    let path = entity.file_path.as_deref().unwrap_or("a stub: it has no file");
    let facts = [Some(&*entity.id), entity.type_name.as_deref(), Some(path)];
    let facts = Vec::from_iter(facts.into_iter().flatten());
    writeln!(out, "{TITLE}{}{TITLE:#}", printable(&entity.title))?;
    writeln!(out, "{FAINT}{}{FAINT:#}", printable(&facts.join("  ")))?;
    if !text.trim().is_empty() {
        writeln!(out)?;
        lines(text.trim_end()).try_for_each(|line| writeln!(out, "{}", printable_line(line)))?;
    }
    let backlinks = entity.body.backlinks.as_deref().unwrap_or_default();
    for (heading, edges) in [("Links", &entity.body.relationships[..]), ("Backlinks", backlinks)] {
        if !edges.is_empty() {
            writeln!(out, "\n{TITLE}{heading} ({}){TITLE:#}", edges.len())?;
        }
        for edge in edges {
            let other = edge.to.as_deref().or(edge.from.as_deref()).unwrap_or_default();
            let note = if edge.stub { " (stub)" } else { "" };
            writeln!(out, "  {}  {}{note}", printable(&edge.rel_type), printable(other))?;
            if let (Some(line), Some(sentence)) = (edge.line, &edge.sentence) {
                writeln!(out, "    {FAINT}{line}: {}{FAINT:#}", printable(sentence))?;
            }
        }
    }
    Ok(())
}
