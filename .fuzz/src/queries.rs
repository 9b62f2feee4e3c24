//! Input: an expression, a base, and a note to run both on.

use std::sync::Arc;

use wikic_compiler::config::Config;
use wikic_compiler::ide::{Catalog, completions, hover};
use wikic_compiler::query::{Base, Page, Problem, Query, Question, Reader, Rows, Visible, run};
use wikic_compiler::{Content, FileId, Project, Settings, Snapshot};

use crate::parts;
use crate::schemas::EmptyDisk;
use crate::spans::assert_slices;

const OTHER: &str = "---\nn: 2\nday: 2026-01-31\n---\n## Relationships\n- **NEEDS**: [[note]]";

pub fn check(input: &[u8]) {
    let Some([expression, base, note]) = parts(input) else { return };
    let config = Config::parse("", "notes").unwrap();
    let settings = Settings::new(config, "", &mut |_| Err("no such file".to_owned()));
    let files = [("a.base", base), ("note.md", note), ("other.md", OTHER)]
        .map(|(path, text)| (path.into(), Content::from_bytes(text.as_bytes())));
    let project = Project::new(Arc::new(settings), Arc::new(EmptyDisk), files.into());
    let snapshot = &project.snapshot();

    let written = [expression.to_owned()];
    let question = Question {
        select: &written,
        sort: &written,
        group_by: Some(expression),
        ..Question::default()
    };
    for rows in [Rows::Files, Rows::Tasks, Rows::Links] {
        answer_fits(snapshot, Query::new(rows, question), "");
    }
    let filter = Question { filter: Some(expression), ..Question::default() };
    answer_fits(snapshot, Query::new(Rows::Tags, filter), "");

    for (path, text) in [("a.base", base), ("note.md", note)] {
        match Base::in_file(path, text) {
            Ok(base) => {
                base.problems().iter().for_each(|problem| problem_fits(problem, text));
                base.view_names()
                    .for_each(|name| answer_fits(snapshot, base.view(Some(name)), text));
            }
            Err(problem) => problem_fits(&problem, text),
        }
    }
    editor_fits(snapshot, snapshot.file("a.base").unwrap());
}

fn answer_fits(snapshot: &Snapshot, query: Result<Query, Problem>, text: &str) {
    let this = snapshot.file("note.md");
    match query.and_then(|it| run(&Everyone(snapshot), &it, None, this, Page::default())) {
        Ok(answer) => {
            assert_eq!(answer.rows.len(), answer.total);
            if answer.group_by.is_some() {
                assert_eq!(answer.groups.iter().map(|it| it.count).sum::<usize>(), answer.total);
            }
            for row in &answer.rows {
                assert_eq!(row.len(), answer.columns.len());
                row.iter().for_each(|cell| drop((cell.to_json(), cell.to_cell())));
            }
            answer.warnings.iter().for_each(|it| problem_fits(&it.problem, text));
        }
        Err(problem) => problem_fits(&problem, text),
    }
}

fn problem_fits(problem: &Problem, text: &str) {
    assert!(!problem.to_string().is_empty() && !problem.fault.help.is_empty(), "{problem:?}");
    assert_slices(&problem.source, problem.fault.span);
    problem.span_in(text).into_iter().for_each(|span| assert_slices(text, span));
}

/// At one place, which the length of the text chooses.
fn editor_fits(snapshot: &Snapshot, file: FileId) {
    let (catalog, text) = (Catalog::new(snapshot), snapshot.text(file));
    let offset = text.floor_char_boundary(text.len() - text.len() * (text.len() % 7) / 7);
    let completed = completions(snapshot, &catalog, file, offset).map(|it| it.span);
    let explained = hover(snapshot, &catalog, file, offset).map(|it| it.0);
    completed.into_iter().chain(explained).for_each(|span| assert_slices(text, span));
}

struct Everyone<'a>(&'a Snapshot<'a>);

impl Reader for Everyone<'_> {
    fn snapshot(&self) -> &Snapshot<'_> {
        self.0
    }

    fn visible(&self) -> Visible<'_> {
        Box::new(|_, _| true)
    }

    fn owner(&self) -> Option<&str> {
        None
    }

    fn matching(&self, words: &str) -> Result<Vec<FileId>, String> {
        Ok(self.0.entities().filter(|file| self.0.text(*file).contains(words)).collect())
    }

    fn now(&self) -> jiff::ZonedDateTime {
        self.0.now().to_zoned_datetime(jiff::tz::TimeZone::UTC)
    }
}
