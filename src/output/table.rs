//! The answer to a query, in each format.

use std::io::{self, Write};

use annotate_snippets::renderer::Style;
use unicode_width::UnicodeWidthStr;
use wikic_compiler::query::{Answer, Group, Value};
use wikic_engine::query::Table;

use super::json::write_value;
use super::{counted, printable, printable_line};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    #[default]
    Table,
    /// The tool's answer
    Json,
    /// For spreadsheets
    Csv,
    /// A table to paste into a note
    Markdown,
}

const BOLD: Style = Style::new().bold();
/// A longer cell pushes only the rest of its own line to the right.
const WIDEST_COLUMN: usize = 60;

/// Rows under one set of headings, in runs that each belong to one group or to none.
struct Grid<'a> {
    headings: Vec<&'a str>,
    runs: Vec<(Option<&'a Group>, &'a [Vec<Value>])>,
    /// The last line.
    total: String,
}

pub fn write(out: &mut dyn Write, format: Format, table: &Table) -> io::Result<()> {
    let answer = &table.answer;
    let groups = answer.groups.iter().filter(|_| answer.rows.is_empty());
    let counts =
        Vec::from_iter(groups.map(|it| counted_row(Some(&it.key), it.count, &it.summaries)));
    let grid =
        if counts.is_empty() { Grid::of_rows(answer) } else { Grid::of_counts(answer, &counts) };
    match format {
        Format::Json => write_value(out, &table.to_json(table.length())),
        Format::Table => write_aligned(out, &grid),
        Format::Markdown => write_markdown(out, &grid, answer),
        Format::Csv if answer.summaries.is_empty() || !counts.is_empty() => {
            write_csv(out, &grid, answer)
        }
        Format::Csv if answer.rows.is_empty() => {
            let totals = [counted_row(None, answer.total, &answer.summaries)];
            write_csv(out, &Grid::of_totals(answer, &totals), answer)
        }
        Format::Csv => {
            let help = "`--limit 0` gives them in place of the rows";
            super::warning("the rows of a CSV file leave no place for the summaries", help);
            write_csv(out, &grid, answer)
        }
    }
}

fn counted_row(key: Option<&Value>, count: usize, summaries: &[(String, Value)]) -> Vec<Value> {
    let summaries = summaries.iter().map(|it| it.1.clone());
    key.cloned().into_iter().chain([Value::Number(count as f64)]).chain(summaries).collect()
}

impl<'a> Grid<'a> {
    fn of_rows(answer: &'a Answer) -> Grid<'a> {
        let mut rest = &answer.rows[..];
        let shown = answer.groups.iter().filter(|group| group.shown > 0);
        let mut runs = Vec::from_iter(
            shown.map(|group| (Some(group), rest.split_off(..group.shown).unwrap_or_default())),
        );
        if runs.is_empty() {
            runs.push((None, rest));
        }
        let all = counted(answer.total, "row");
        let count = if answer.rows.len() == answer.total {
            all
        } else {
            format!("{} of {all}", answer.rows.len())
        };
        let headings = answer.headings.iter().map(String::as_str).collect();
        Grid { headings, runs, total: count + &summaries(&answer.summaries) }
    }

    /// One row, with the count and the summaries of all.
    fn of_totals(answer: &'a Answer, totals: &'a [Vec<Value>]) -> Grid<'a> {
        let headings = ["count"].into_iter().chain(answer.summaries.iter().map(|it| it.0.as_str()));
        Grid { headings: headings.collect(), runs: vec![(None, totals)], total: String::new() }
    }

    /// With no rows to show, each group is one.
    fn of_counts(answer: &'a Answer, counts: &'a [Vec<Value>]) -> Grid<'a> {
        let names = answer.summaries.iter().map(|it| it.0.as_str());
        let (rows, groups) = (counted(answer.total, "row"), counted(counts.len(), "group"));
        Grid {
            headings: answer
                .group_by
                .as_deref()
                .into_iter()
                .chain(["count"])
                .chain(names)
                .collect(),
            runs: vec![(None, counts)],
            total: format!("{rows} in {groups}{}", summaries(&answer.summaries)),
        }
    }
}

fn summaries(all: &[(String, Value)]) -> String {
    all.iter().map(|(name, value)| format!("; {name}: {}", value.to_cell())).collect()
}

/// `key` is the group's, as the format spells it.
fn group_line(key: &str, group: &Group) -> String {
    format!("{} ({})", if key.is_empty() { "No value" } else { key }, counted(group.count, "row"))
}

fn write_aligned(out: &mut dyn Write, grid: &Grid) -> io::Result<()> {
    let shown = |cells: &Vec<Value>| {
        Vec::from_iter(cells.iter().map(|it| printable(&it.to_cell()).into_owned()))
    };
    let headings = Vec::from_iter(grid.headings.iter().map(|it| printable(it).into_owned()));
    let runs =
        Vec::from_iter(grid.runs.iter().map(|(_, rows)| Vec::from_iter(rows.iter().map(shown))));
    let widths = Vec::from_iter((0..headings.len()).map(|column| {
        let widths = runs.iter().flatten().chain([&headings]).map(|row| row[column].width());
        widths.max().unwrap_or(0).min(WIDEST_COLUMN)
    }));
    let line = |cells: &[String]| {
        let padded = cells.iter().zip(&widths).map(|(cell, width)| {
            cell.clone() + &" ".repeat(width.saturating_sub(cell.width()) + 2)
        });
        String::from_iter(padded).trim_end().to_owned()
    };
    writeln!(out, "{BOLD}{}{BOLD:#}", line(&headings))?;
    for ((group, _), rows) in grid.runs.iter().zip(&runs) {
        if let Some(group) = group {
            let title = group_line(&group.key.to_cell(), group) + &summaries(&group.summaries);
            writeln!(out, "\n{BOLD}{}{BOLD:#}", printable(&title))?;
        }
        rows.iter().try_for_each(|row| writeln!(out, "{}", line(row)))?;
    }
    writeln!(out, "\n{}", printable(&grid.total))
}

fn write_markdown(out: &mut dyn Write, grid: &Grid, answer: &Answer) -> io::Result<()> {
    let line = |cells: &mut dyn Iterator<Item = String>| {
        format!("| {} |", Vec::from_iter(cells).join(" | "))
    };
    for (index, (group, rows)) in grid.runs.iter().enumerate() {
        if let Some(group) = group {
            let title = group_line(&markdown_cell(&group.key), group)
                + &markdown_text(&summaries(&group.summaries));
            writeln!(out, "{}### {title}\n", if index > 0 { "\n" } else { "" })?;
        }
        writeln!(out, "{}", line(&mut grid.headings.iter().map(|it| markdown_text(it))))?;
        writeln!(out, "{}", line(&mut grid.headings.iter().map(|_| "---".into())))?;
        rows.iter()
            .try_for_each(|row| writeln!(out, "{}", line(&mut row.iter().map(markdown_cell))))?;
    }
    if answer.summaries.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}", markdown_text(&grid.total))
}

/// A plain link stays a link. The nesting limit of values bounds the recursion.
fn markdown_cell(value: &Value) -> String {
    let text = value.to_cell();
    let inside = text.strip_prefix("[[").and_then(|it| it.strip_suffix("]]"));
    match value {
        Value::List(list) => Vec::from_iter(list.items.iter().map(markdown_cell)).join(", "),
        Value::Link(_) if inside.is_some_and(|it| !it.contains(['<', '[', ']', '\\', '`'])) => {
            printable(&text).replace('|', "\\|")
        }
        _ => markdown_text(&text),
    }
}

fn markdown_text(text: &str) -> String {
    let text = Vec::from_iter(text.lines().map(printable)).join(" ");
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let is_within_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        if "\\`*[]<>|~&$#".contains(character) || (character == '_' && !is_within_word()) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A row's group is its first column, unless it is among the others.
fn write_csv(out: &mut dyn Write, grid: &Grid, answer: &Answer) -> io::Result<()> {
    let is_apart =
        |key: &&str| !answer.rows.is_empty() && answer.columns.iter().all(|it| it != key);
    let group_by = answer.group_by.as_deref().filter(is_apart);
    let headings = group_by.iter().chain(&grid.headings).map(|it| csv_text(it));
    writeln!(out, "{}", Vec::from_iter(headings).join(","))?;
    for (group, rows) in &grid.runs {
        for row in *rows {
            let key = group_by.and(*group).map(|it| &it.key);
            let cells = key.into_iter().chain(row).map(|value| match value {
                Value::Number(number) if number.is_finite() => value.to_cell().into_owned(),
                Value::Duration(_) => value.to_cell().into_owned(),
                _ => csv_text(&value.to_cell()),
            });
            // Readers skip a blank line.
            let line = Vec::from_iter(cells).join(",");
            writeln!(out, "{}", if line.is_empty() { "\"\"" } else { &line })?;
        }
    }
    Ok(())
}

fn csv_text(text: &str) -> String {
    let would_run = text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let lines = text.replace("\r\n", "\n");
    let lines = Vec::from_iter(lines.split('\n').map(printable_line)).join("\n");
    let text = format!("{}{lines}", if would_run { "'" } else { "" });
    // Some spreadsheets also split at semicolons and tabs.
    if text.contains([',', ';', '\t', '"', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}
