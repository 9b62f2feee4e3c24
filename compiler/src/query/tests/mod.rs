mod bases;
mod expressions;
mod patterns;
mod properties;
mod queries;
mod slips;

use expect_test::Expect;

use super::*;
use crate::fixture::Fixture;
use crate::{FileId, Snapshot};

/// May not know of any file with `hidden` in its path.
pub(crate) struct TestReader<'a>(pub &'a Snapshot<'a>);

impl Reader for TestReader<'_> {
    fn snapshot(&self) -> &Snapshot<'_> {
        self.0
    }

    fn visible(&self) -> Visible<'_> {
        Box::new(|snapshot, file| !snapshot.path(file).contains("hidden"))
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

/// `this` is the file `this.md`, if there is one.
fn answer(snapshot: &Snapshot, query: &Query, page: Page) -> Result<Answer, Problem> {
    run(&TestReader(snapshot), query, None, snapshot.file("this.md"), page)
}

/// Each line of `question` is a keyword and its text, such as `sort rating desc`.
fn query_of(question: &str) -> Result<Query, Problem> {
    let all = |keyword: &str| {
        let lines = question.lines().filter_map(|line| line.trim().split_once(' '));
        Vec::from_iter(lines.filter(|it| it.0 == keyword).map(|it| it.1.to_owned()))
    };
    let rows = all("from").first().map_or(Rows::Notes, |it| it.parse().unwrap());
    let (filter, group_by) = (all("where").pop(), all("group").pop());
    let question = Question {
        filter: filter.as_deref(),
        select: &all("select"),
        sort: &all("sort"),
        group_by: group_by.as_deref(),
        summaries: &all("summary"),
    };
    Query::new(rows, question)
}

fn describe(outcome: Result<Answer, Problem>) -> String {
    let answer = match outcome {
        Ok(answer) => answer,
        Err(problem) => return format!("error: {problem}; {}\n", problem.fault.help),
    };
    let cells = |row: &Vec<Value>| Vec::from_iter(row.iter().map(Value::to_cell)).join(" | ");
    let totals = |all: &[(String, Value)]| {
        String::from_iter(all.iter().map(|(key, value)| format!(", {key} = {}", value.to_cell())))
    };
    let mut lines = Vec::from_iter(answer.rows.iter().map(cells));
    for Group { key, count, summaries, .. } in &answer.groups {
        lines.push(format!("group {}: {count}{}", key.to_cell(), totals(summaries)));
    }
    if !answer.summaries.is_empty() || answer.total != answer.rows.len() {
        lines.push(format!("all: {}{}", answer.total, totals(&answer.summaries)));
    }
    for Warning { problem, rows } in &answer.warnings {
        let rows = rows.as_ref().map(|it| format!(" {it:?}")).unwrap_or_default();
        lines.push(format!("warning: {problem}; {}{rows}", problem.fault.help));
    }
    String::from_iter(lines.iter().map(|line| format!("{}\n", line.trim_end())))
}

fn ask(snapshot: &Snapshot, question: &str) -> String {
    describe(query_of(question).and_then(|query| answer(snapshot, &query, Page::default())))
}

fn check(fixture: &str, question: &str, expected: Expect) {
    expected.assert_eq(&ask(&Fixture::parse(fixture).project().snapshot(), question));
}
