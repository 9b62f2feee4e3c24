use super::{Diagnostic, Rule};
use crate::config::{Config, Mem};
use crate::db::{self, Db, SourceFile};
use crate::edit::yaml_scalar;
use crate::flavor::Site;
use crate::resolve::{NameKey, Names, Resolution, Resolved};
use crate::schema::{EntityType, SchemaSet};
use crate::syntax::{
    Document, Link, LinkPlace, LinkSyntax, Node, ProblemKind, Section, VAULT_SCHEME,
};
use crate::text::{Span, TextEdit, fold, line_end};
use crate::{Content, FileId, paths};

/// The file that a rule looks at. Whatever it reads through `db` becomes a dependency.
pub(super) struct FileContext<'a> {
    pub db: &'a dyn Db,
    pub id: FileId,
    pub config: &'a Config,
    pub schemas: &'a SchemaSet,
    pub entity_type: Option<&'a EntityType>,
    pub path: &'a str,
    pub mem: &'a Mem,
    pub site: &'a Site,
    pub content: &'a Content,
    pub text: &'a str,
    pub document: &'a Document,
    pub resolutions: &'a [Resolution],
}

impl<'a> FileContext<'a> {
    pub fn new(db: &'a dyn Db, file: SourceFile, resolutions: &'a [Resolution]) -> FileContext<'a> {
        let config = &db.shared().settings.config;
        let (place, data) = (file.place(db), db::data(db, file));
        let content = data.content();
        FileContext {
            db,
            id: FileId { index: place.index, input: file },
            config,
            schemas: db.shared().settings.schemas(place.mem),
            entity_type: db::type_definition(db, file),
            path: &place.path,
            mem: config.mem(place.mem),
            site: config.mem(place.mem).site_of(&place.path),
            content,
            text: content.shown_text(),
            document: data.document(),
            resolutions,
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
        // Where there are vaults, only the name of one tells notes apart.
        let pages = db::exports(self.db, file.input).page_names(mem.site_of(path), path);
        if let Some(full) = pages.into_iter().find(|name| name.starts_with(VAULT_SCHEME))
            && self.site.id == mem.site_of(path).id
        {
            return full;
        }
        // Without `.md`, `logo.png.md` would lose its links to a `logo.png`.
        let in_mem = mem.relative(path);
        let stem = paths::without_note_extension(in_mem);
        // Nor would `x.MD` be told from `x.md`.
        let has_twin = self.db.claims(&NameKey::Path(fold(path))).len() > 1;
        let name = if has_twin || paths::file_name(stem).contains('.') { in_mem } else { stem };
        if mem.id == self.mem.id { name.into() } else { format!("{}:{name}", mem.name) }
    }

    pub fn type_name(&self) -> Option<&'a str> {
        self.entity_type.map(|entity_type| entity_type.name.as_str())
    }

    pub fn sections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        self.document.sections(self.text)
    }

    pub fn entity_span(&self) -> Span {
        entity_span(self.document, self.text)
    }

    /// False if a key that seems absent may only be unreadable, which is a finding already.
    pub fn has_all_keys(&self) -> bool {
        self.content.text().is_some() && self.document.has_all_keys()
    }

    /// The file that a value leads to, if it is a link.
    pub fn target_of(&self, node: &Node) -> Option<FileId> {
        let index =
            self.document.links.partition_point(|link| link.span.start() < node.span.start());
        let is_whole = node.text().is_some_and(crate::schema::is_link)
            && node.span.covers(self.document.links.get(index)?.span);
        if is_whole { self.resolutions[index].file() } else { None }
    }

    /// For a value that leads to a file: whether one that a schema lists leads there too.
    pub fn is_same_target(&self, node: &Node, listed: &str) -> Option<bool> {
        let (target, name) = (self.target_of(node)?, crate::query::written_target(listed));
        let source = db::source(self.db, self.id.input);
        let resolve =
            || crate::resolve::resolve_target(self.db, source, &name, LinkSyntax::Wiki).file();
        // `apply` follows only the listed values that are written as links.
        Some(match crate::schema::is_link(listed) {
            true => resolve() == Some(target),
            false => [self.path_of(target), node.text()?]
                .iter()
                .any(|it| crate::query::same_target(it, listed)),
        })
    }

    /// The edit that gives a scalar another value, if it is written in place and on one line.
    /// `is_literal` leaves a number or boolean without quotes.
    pub fn rewrite(&self, node: &Node, value: &str, is_literal: bool) -> Option<TextEdit> {
        let source = &self.text[node.span];
        let is_in_place = !source.starts_with(['*', '|', '>']) && !source.contains(['\n', '\r']);
        let spelled = if is_literal { value.to_owned() } else { yaml_scalar(value) };
        is_in_place.then(|| TextEdit::replace(node.span, spelled))
    }

    /// Reports what the parser found.
    pub fn report_problems(
        &self,
        kind: ProblemKind,
        rule: &'static Rule,
        found: &mut Vec<Diagnostic>,
    ) {
        found.extend(self.problems(kind, rule));
    }

    pub fn problems(
        &self,
        kind: ProblemKind,
        rule: &'static Rule,
    ) -> impl Iterator<Item = Diagnostic> {
        let problems = self.document.problems.iter().filter(move |problem| problem.kind == kind);
        problems.map(move |problem| {
            Diagnostic::new(rule, problem.span, &problem.message, problem.help)
                .about(&self.text[problem.span])
                .fixed_by(problem.help, problem.fix.clone())
        })
    }
}

/// Where a finding about a whole entity sits: on its title, else its type, else its first line.
pub(super) fn entity_span(document: &Document, text: &str) -> Span {
    let of_type = || document.field("type").map(|node| node.span);
    let span = document.h1().map(|h1| h1.span).or_else(of_type);
    span.unwrap_or_else(|| Span::new(0, line_end(text, 0)))
}
