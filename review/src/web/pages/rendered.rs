//! Notes and bases from the compiler's renderer. Its HTML is all that the pages do not escape.

use maud::{Markup, PreEscaped, html};
use wikic_compiler::query::{Base, Page};
use wikic_compiler::render::{Renderer, Target, element_id, media_type};
use wikic_compiler::{FileId, Snapshot, paths};
use wikic_engine::approval::entity_route;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;

use super::address::{Address, encoded};
use super::layout::{NOTES, layout, pager};
use super::not_found::nothing_here;
use crate::web::logins::Visitor;

const PAGE_SIZE: usize = 200;

pub(super) fn note(view: &ReviewView<'_>, file: FileId) -> Markup {
    let addresses = |target: Target| address(view.snapshot(), target);
    let mut renderer = Renderer::new(view.reader(), &addresses);
    let (properties, body) = (renderer.properties(file), renderer.body(file));
    let is_source = view.snapshot().traits(file).raw;
    html! {
        article.note.source[is_source] {
            @if properties.is_empty() && body.is_empty() { p.quiet { "This note has no text." } }
            (PreEscaped(properties)) (PreEscaped(body))
        }
    }
}

/// One view of a `.base` file, with all its rows.
pub(in crate::web) fn base(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    path: &str,
    here: &Address,
) -> Result<Markup, Refusal> {
    let snapshot = view.snapshot();
    let readable = |path: &str| snapshot.file(path).filter(|_| view.may_read(path));
    let file = readable(path).filter(|_| paths::is_base(path)).ok_or_else(nothing_here)?;
    let text = snapshot.content(file).text().ok_or_else(nothing_here)?;
    let (this, page) = (readable(here.get("this")), here.page("page"));
    let base = Base::in_file(path, text);
    let names = Vec::from_iter(base.iter().flat_map(Base::view_names));
    let chosen = match here.get("view") {
        "" => names.first().copied(),
        name => Some(name),
    };

    let addresses = |target: Target| address(snapshot, target);
    let rows = Page { offset: (page - 1) * PAGE_SIZE, limit: Some(PAGE_SIZE) };
    let table = base.as_ref().map_err(Clone::clone).and_then(|base| {
        Renderer::new(view.reader(), &addresses).table(base.view(chosen)?, Some(file), this, rows)
    });
    let title = base_name(path);
    let body = html! {
        h1 { (title) }
        p.byline {
            code { (path) }
            @if let Some(this) = this { " · as shown in " (link(snapshot, this)) }
        }
        nav.choices aria-label="Views" {
            @for name in &names {
                a href=(here.with("page", "").with("view", name).whole()) aria-current=[(Some(*name) == chosen).then_some("page")] { (name) }
            }
        }
        @match table {
            Ok(table) => {
                div.note { div.wikic-view { (PreEscaped(table.html)) } }
                (pager(&here.up_to("page"), page, table.total, PAGE_SIZE))
            }
            Err(problem) => { p.notice.bad { "This view cannot run: " (problem) "; " (problem.fault.help) } }
        }
    };
    Ok(layout(title, Some(visitor), body))
}

/// To a file's page, by its title.
pub(super) fn link(snapshot: &Snapshot, file: FileId) -> Markup {
    let title = snapshot.title(file);
    html! {
        a href=[address(snapshot, Target::File { file, anchor: None })] {
            @if paths::is_base(snapshot.path(file)) { (base_name(title)) } @else { (title) }
        }
    }
}

fn base_name(path: &str) -> &str {
    paths::without_extension(paths::file_name(path), ".base").unwrap_or(path)
}

fn address(snapshot: &Snapshot, target: Target) -> Option<String> {
    let base_page = |base| Address::of(&format!("/review/bases/{}", encoded(snapshot.path(base))));
    match target {
        Target::File { file, anchor } if snapshot.is_entity(file) => {
            let fragment = anchor.map(|it| format!("#{}", encoded(&element_id(it))));
            Some(entity_route(&snapshot.id(file)) + &fragment.unwrap_or_default())
        }
        Target::File { file, .. } if paths::is_base(snapshot.path(file)) => {
            Some(base_page(file).whole())
        }
        Target::File { file, .. } | Target::Picture(file) => {
            let path = snapshot.path(file);
            media_type(path).map(|_| format!("/review/files/{}", encoded(path)))
        }
        Target::View { base, name, this } => {
            let page = base_page(base).with("view", name.unwrap_or_default());
            Some(page.with("this", snapshot.path(this)).whole())
        }
        Target::Tag(name) => Some(Address::of(NOTES).with("tag", name).whole()),
        Target::OnDisk(_) | Target::Missing { .. } => None,
    }
}
