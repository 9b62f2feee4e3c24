//! The views of bases, and the answers of queries, as tables.

use super::embeds::TOO_MUCH;
use super::html::is_safe_url;
use super::limits::{CELL_BYTES, ROWS};
use super::{Renderer, Target, is_picture};
use crate::query::{self, Answer, Base, Page, Problem, Query, Type, Value};
use crate::syntax::LinkSyntax;
use crate::text::{Span, capitalised, counted};
use crate::{FileId, paths};

/// The columns that name a row's file, and so lead to it.
const NAME_COLUMNS: [&str; 4] = ["file.name", "file.basename", "file.path", "file.title"];

impl Renderer<'_> {
    /// With no name, the first view. `this` is the note that holds the embed.
    pub(super) fn write_base_file(&mut self, file: FileId, name: Option<&str>, this: FileId) {
        let Some(text) = self.snapshot.content(file).text() else {
            return self.html.notice("This base cannot be read as text. `wikic check` says why.");
        };
        if !self.budget.read(text.len()) {
            return self.html.notice(TOO_MUCH);
        }
        let base = Base::in_file(self.snapshot.path(file), text);
        self.write_view(base.and_then(|it| it.view(name)), file, this);
    }

    /// No link can name the views of a block, so all are shown: the first open, the others folded.
    pub(super) fn write_base_block(&mut self, file: FileId, yaml: &str) {
        self.html.markup("<div class=\"wikic-view\">");
        if self.budget.read(yaml.len()) {
            match Base::read(yaml, Span::new(0, yaml.len())) {
                Ok(base) => self.write_all_views(&base, file),
                Err(problem) => self.write_problem(&problem),
            }
        } else {
            self.html.notice(TOO_MUCH);
        }
        self.html.markup("</div>");
    }

    fn write_all_views(&mut self, base: &Base, file: FileId) {
        if base.view_names().count() == 1 {
            return self.write_view(base.view(None), file, file);
        }
        for (index, (name, query)) in base.views().enumerate() {
            self.html.markup(if index == 0 { "<details open>" } else { "<details>" });
            self.html.markup("<summary class=\"wikic-caption\">").text(name).markup("</summary>");
            self.write_view(query.clone(), file, file);
            self.html.markup("</details>");
        }
    }

    fn write_view(&mut self, query: Result<Query, Problem>, base: FileId, this: FileId) {
        if self.html.is_full() || !self.budget.view() {
            return self.html.notice(TOO_MUCH);
        }
        let page = Page { offset: 0, limit: Some(ROWS) };
        if let Err(problem) =
            query.and_then(|it| self.write_query(it, Some(base), Some(this), page))
        {
            self.write_problem(&problem);
        }
    }

    fn write_problem(&mut self, problem: &Problem) {
        self.html.markup("<div class=\"wikic-notice wikic-problem\">");
        self.html.text(&capitalised(&problem.to_string())).markup(". ");
        self.html.text(&capitalised(&problem.fault.help)).markup("</div>");
    }

    /// Returns how many rows there are in all. Nothing is written if it fails.
    pub(super) fn write_query(
        &mut self,
        query: Query,
        base: Option<FileId>,
        this: Option<FileId>,
        page: Page,
    ) -> Result<usize, Problem> {
        let is_view = query.is_view;
        let mut answer = query::run(self.reader, &query.with_file_column()?, base, this, page)?;
        answer.columns.pop();
        self.html.markup("<div class=\"wikic-table\"><table><thead><tr>");
        for (index, (key, heading)) in answer.columns.iter().zip(&answer.headings).enumerate() {
            self.open_cell("<th", is_numeric(&answer, index));
            let heading = if is_view && key == heading { plain_heading(key) } else { heading };
            self.html.text(heading).markup("</th>");
        }
        self.html.markup("</tr></thead><tbody>");
        let shown = self.write_rows(&answer, base.or(this));
        self.html.markup("</tbody></table></div><div class=\"wikic-count\">");
        self.html.text(&match answer.total {
            0 => "No rows".into(),
            total if shown == total => counted(total, "row"),
            total => format!("{shown} of {}", counted(total, "row")),
        });
        self.write_summaries(&answer.summaries, base.or(this));
        self.html.markup("</div>");
        // A saved view often names properties that no note has yet, so its warnings are folded.
        if !answer.warnings.is_empty() {
            self.html.markup(if is_view {
                "<details class=\"wikic-warnings\">"
            } else {
                "<details class=\"wikic-warnings\" open>"
            });
            self.html
                .markup("<summary>")
                .text(&counted(answer.warnings.len(), "warning"))
                .markup("</summary>");
            answer.warnings.iter().for_each(|it| self.write_problem(&it.problem));
            self.html.markup("</details>");
        }
        Ok(answer.total)
    }

    /// Returns how many were written. `origin` is the file from which a name in a cell is resolved.
    fn write_rows(&mut self, answer: &Answer, origin: Option<FileId>) -> usize {
        let numeric = Vec::from_iter((0..answer.columns.len()).map(|it| is_numeric(answer, it)));
        let mut groups = answer.groups.iter().filter(|it| it.shown > 0);
        let mut next_group = 0;
        for (index, row) in answer.rows.iter().enumerate() {
            if self.html.is_full() {
                return index;
            }
            if index == next_group
                && let Some(group) = groups.next()
            {
                next_group += group.shown;
                self.html.markup("<tr class=\"wikic-group\"><th");
                self.html.attribute("colspan", &answer.columns.len().to_string()).markup(">");
                if group.key.is_empty() {
                    self.html.markup("None");
                }
                self.write_value(&group.key, origin);
                self.html
                    .markup(" <span class=\"wikic-count\">")
                    .text(&counted(group.count, "row"));
                self.write_summaries(&group.summaries, origin);
                self.html.markup("</span></th></tr>");
            }
            let file =
                row.last().and_then(Value::as_file).map(|it| self.snapshot.file_at(it.index));
            self.html.markup("<tr>");
            for ((key, value), is_numeric) in answer.columns.iter().zip(row).zip(&numeric) {
                self.open_cell("<td", *is_numeric);
                match file.filter(|_| NAME_COLUMNS.contains(&key.as_str())) {
                    Some(file) => self.write_file(file, &value.to_cell()),
                    None => self.write_value(value, file.or(origin)),
                }
                self.html.markup("</td>");
            }
            self.html.markup("</tr>");
        }
        answer.rows.len()
    }

    fn open_cell(&mut self, start: &'static str, is_numeric: bool) {
        self.html.markup(start).markup(if is_numeric { " class=\"wikic-right\">" } else { ">" });
    }

    fn write_summaries(&mut self, summaries: &[(String, Value)], origin: Option<FileId>) {
        for (key, value) in summaries {
            self.html.markup(" · ");
            self.write_key(plain_heading(key));
            self.write_value(value, origin);
        }
    }

    /// The evaluator bounds the recursion, and has left out the files that the reader may not know of.
    fn write_value(&mut self, value: &Value, origin: Option<FileId>) {
        let snapshot = self.snapshot;
        match value {
            Value::Boolean(holds) => self.html.checkbox(*holds),
            Value::Tag(_) => self.write_tag(&value.to_cell()),
            Value::Date(_) => {
                self.html
                    .markup("<span class=\"wikic-date\">")
                    .text(&value.to_cell().replacen('T', " ", 1))
                    .markup("</span>");
            }
            Value::List(list) => {
                let is_tags = matches!(list.items.first(), Some(Value::Tag(_)));
                let separator = if is_tags { " " } else { ", " };
                self.write_items(&list.items, separator, |it, item| it.write_value(item, origin));
            }
            Value::Object(object) => self.write_items(&object.items, " · ", |it, (key, value)| {
                it.write_key(key);
                it.write_value(value, origin);
            }),
            Value::File(file) => {
                let file = snapshot.file_at(file.index);
                self.write_file(
                    file,
                    paths::without_note_extension(paths::file_name(snapshot.path(file))),
                );
            }
            Value::Link(link) => {
                let end = match (&link.file, origin) {
                    (Some(file), _) => self
                        .open_link_to_place(snapshot.file_at(file.index), link.fragment.as_deref()),
                    _ if is_safe_url(&link.target) => {
                        self.html.open_outside_link(&link.target);
                        "</a>"
                    }
                    (None, Some(from)) => self.open_link(
                        "wikic-unresolved",
                        Target::Missing { from, target: &link.target },
                    ),
                    (None, None) => "",
                };
                self.html.text(link.label.as_ref().unwrap_or(&link.target)).markup(end);
            }
            Value::Markup(Type::Image, source) => self.write_image_value(source, origin),
            _ => {
                let text = value.to_cell();
                let end = text.floor_char_boundary(CELL_BYTES);
                self.html.prose(&text[..end]);
                self.html.markup(if end < text.len() { "…" } else { "" });
            }
        }
    }

    fn write_file(&mut self, file: FileId, name: &str) {
        let end = self.open_link_to_place(file, None);
        if is_picture(self.snapshot.path(file)) {
            self.write_picture(file, "");
        }
        self.html.text(name).markup(end);
    }

    /// `image("cover.png")`
    fn write_image_value(&mut self, source: &str, origin: Option<FileId>) {
        if is_safe_url(source) {
            self.html.open_outside_link(source);
            self.write_outside_picture(source, "");
            self.html.markup("</a>");
            return;
        }
        let (snapshot, target) = (self.snapshot, query::written_target(source));
        let file = origin.and_then(|it| snapshot.resolve(it, &target, LinkSyntax::Wiki).file());
        match file.filter(|it| is_picture(snapshot.path(*it)) && self.may_know_of(*it)) {
            Some(file) => self.write_picture(file, &target),
            None => _ = self.html.text(&target),
        }
    }
}

fn is_numeric(answer: &Answer, column: usize) -> bool {
    let mut values =
        answer.rows.iter().map(|row| &row[column]).filter(|it| !it.is_null()).peekable();
    values.peek().is_some() && values.all(|it| matches!(it, Value::Number(_)))
}

/// A property's id without its prefix.
fn plain_heading(key: &str) -> &str {
    ["note.", "formula.", "file."].iter().find_map(|it| key.strip_prefix(it)).unwrap_or(key)
}
