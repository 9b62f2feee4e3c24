use super::{Diagnostic, Rule};
use crate::config::{Config, Mem};
use crate::db::{self, Db, SourceFile};
use crate::resolve::{Resolution, Resolved};
use crate::syntax::{Document, Link, LinkPlace, ProblemKind};
use crate::{Content, FileId, paths};

/// The file that a rule looks at. Whatever it reads through `db` becomes a dependency.
pub(super) struct FileContext<'a> {
    pub db: &'a dyn Db,
    pub config: &'a Config,
    pub path: &'a str,
    pub mem: &'a Mem,
    pub content: &'a Content,
    pub text: &'a str,
    pub document: &'a Document,
    pub resolutions: &'a [Resolution],
}

impl<'a> FileContext<'a> {
    pub fn new(db: &'a dyn Db, file: SourceFile) -> FileContext<'a> {
        let config = &db.shared().settings.config;
        let (place, content) = (file.place(db), file.content(db));
        FileContext {
            db,
            config,
            path: &place.path,
            mem: config.mem(place.mem),
            content,
            text: content.shown_text(),
            document: db::parse(db, file),
            resolutions: db::resolutions(db, file),
        }
    }

    /// The links that can be reported.
    pub fn links(&self) -> impl Iterator<Item = (&'a Link, &'a Resolution)> + use<'a> {
        let links = self.document.links.iter().zip(self.resolutions);
        links.filter(|(link, _)| link.place != LinkPlace::Comment)
    }

    pub fn resolved_links(&self) -> impl Iterator<Item = (&'a Link, &'a Resolved)> + use<'a> {
        self.links().filter_map(|(link, resolution)| match resolution {
            Resolution::File(resolved) => Some((link, resolved)),
            _ => None,
        })
    }

    pub fn path_of(&self, file: FileId) -> &'a str {
        &file.input.place(self.db).path
    }

    pub fn mem_of(&self, file: FileId) -> &'a Mem {
        self.config.mem(file.input.place(self.db).mem)
    }

    /// A target for `link` that leads to `file` whatever other files there are.
    pub fn full_target(&self, link: &Link, file: FileId) -> String {
        let (path, mem) = (self.path_of(file), self.mem_of(file));
        if !link.is_wiki() {
            return paths::relative(paths::folder_of(self.path), path);
        }
        // Without `.md`, `logo.png.md` would lose its links to a `logo.png`.
        let in_mem = mem.relative(path);
        let stem = paths::without_md(in_mem);
        let name = if paths::file_name(stem).contains('.') { in_mem } else { stem };
        if mem.id == self.mem.id { name.into() } else { format!("{}:{name}", mem.name) }
    }

    /// Reports what the parser found.
    pub fn report_problems(
        &self,
        kind: ProblemKind,
        rule: &'static Rule,
        found: &mut Vec<Diagnostic>,
    ) {
        let problems = self.document.problems.iter().filter(|problem| problem.kind == kind);
        found.extend(problems.map(|problem| {
            Diagnostic::new(rule, problem.span, &problem.message, problem.help)
                .about(&self.text[problem.span])
                .fixed_by(problem.help, problem.fix.clone())
        }));
    }
}
