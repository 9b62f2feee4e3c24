//! Finding a note: by its folder, type or tag, or by its words.

use std::collections::BTreeMap;

use maud::{Markup, html};
use wikic_compiler::text::{counted, fold, printable};
use wikic_compiler::{FileId, Snapshot, paths};
use wikic_engine::TextHit;
use wikic_engine::refusal::Refusal;
use wikic_engine::review::ReviewView;

use super::address::Address;
use super::cards::badge;
use super::layout::{NOTES, SEARCH, layout, pager};
use super::rendered::link;
use crate::web::logins::Visitor;

const PAGE_SIZE: usize = 50;
const HITS_PER_PAGE: usize = 20;
/// Of the folders, and of the types, that are offered on one page.
const MAX_CHOICES: usize = 100;

/// The notes and bases in a folder and below it.
pub(in crate::web) fn notes(view: &ReviewView<'_>, visitor: &Visitor, here: &Address) -> Markup {
    let snapshot = view.snapshot();
    let (folder, wanted_type, tag) =
        (here.get("folder").trim_matches('/'), here.get("type"), here.get("tag"));
    let (mut files, mut folders, mut types) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for file in snapshot.files_under(folder) {
        let path = snapshot.path(file);
        let is_listed = snapshot.is_entity(file) || paths::is_base(path);
        if !is_listed || !view.may_read(path) || !(tag.is_empty() || has_tag(snapshot, file, tag)) {
            continue;
        }
        let type_name = type_of(snapshot, file);
        *types.entry(type_name).or_insert(0) += 1;
        if wanted_type.is_empty() || wanted_type == type_name {
            files.push(file);
            if let Some((name, _)) =
                paths::strip_folder(path, folder).and_then(|it| it.split_once('/'))
            {
                *folders.entry(name).or_insert(0) += 1;
            }
        }
    }
    types.remove("");
    let (page, first) = (here.page("page"), here.with("page", "").with("folders", ""));
    let folder_page = here.page("folders");
    let title = if folder.is_empty() { "Notes" } else { paths::file_name(folder) };
    let body = html! {
        @if !folder.is_empty() { p.path { (folder_links(paths::folder_of(folder))) } }
        h1 { (title) @if !tag.is_empty() { " tagged #" (tag) } " " span.count { (files.len()) } }
        @if !folders.is_empty() {
            nav.choices aria-label="Folders" {
                span.label { "Folder" }
                @for (name, count) in folders.iter().skip((folder_page - 1) * MAX_CHOICES).take(MAX_CHOICES) {
                    a href=(first.with("folder", &paths::join(folder, name)).whole()) { (name) " " span.count { (count) } }
                }
                @if folders.len() > folder_page * MAX_CHOICES { a href={ (here.up_to("folders")) (folder_page + 1) } { "More…" } }
            }
        }
        @if !types.is_empty() || !wanted_type.is_empty() {
            nav.choices aria-label="Types" {
                span.label { "Type" }
                a href=(first.with("type", "").whole()) aria-current=[wanted_type.is_empty().then_some("page")] { "All" }
                @for (name, count) in types.iter().take(MAX_CHOICES) {
                    a href=(first.with("type", name).whole()) aria-current=[(*name == wanted_type).then_some("page")] {
                        (name) " " span.count { (count) }
                    }
                }
            }
        }
        @if files.is_empty() { p.empty { "No note is here." } } @else {
            ul.listing { @for file in files.chunks(PAGE_SIZE).nth(page - 1).unwrap_or_default() { li { (entry(snapshot, *file)) } } }
        }
        (pager(&here.up_to("page"), page, files.len(), PAGE_SIZE))
    };
    layout(title, Some(visitor), body)
}

pub(in crate::web) fn search(
    view: &ReviewView<'_>,
    visitor: &Visitor,
    here: &Address,
) -> Result<Markup, Refusal> {
    let (words, page) = (here.get("q").trim(), here.page("page"));
    let (mut hits, mut total) = (Vec::new(), 0);
    if words.chars().any(char::is_alphanumeric) {
        (hits, total) = view.search(words, (page - 1) * HITS_PER_PAGE, HITS_PER_PAGE)?;
    }
    // An id or a path finds its note, whatever its words find.
    let named = if page == 1 && !words.is_empty() { view.find(words).ok() } else { None };
    if let Some(file) = named {
        let hit = match hits.iter().position(|hit| hit.file == file) {
            Some(index) => hits.remove(index),
            None => TextHit { file, snippet: String::new() },
        };
        hits.insert(0, hit);
    }
    let body = html! {
        h1 { "Search" }
        form.actions action=(SEARCH) {
            input type="text" name="q" value=(words) aria-label="Words to search for" autofocus[words.is_empty()];
            button { "Search" }
        }
        @if !hits.is_empty() {
            p.quiet { (counted(total.max(hits.len()), "note")) ", the best first" }
            ul.listing { @for hit in &hits { li { (entry(view.snapshot(), hit.file)) (snippet(&hit.snippet)) } } }
        } @else if !words.is_empty() { p.empty { "No note has these words." } }
        (pager(&here.up_to("page"), page, total, HITS_PER_PAGE))
    };
    Ok(layout("Search", Some(visitor), body))
}

/// The way from all notes down to a folder, each step with a `›` after it.
pub(super) fn folder_links(folder: &str) -> Markup {
    let steps = Vec::from_iter(paths::ancestors(folder));
    html! {
        @for step in steps.into_iter().rev() {
            a href=(Address::of(NOTES).with("folder", step).whole()) { @if step.is_empty() { "All notes" } @else { (paths::file_name(step)) } }
            span.quiet { " › " }
        }
    }
}

fn entry(snapshot: &Snapshot, file: FileId) -> Markup {
    let type_name = type_of(snapshot, file);
    html! {
        (link(snapshot, file))
        @if !type_name.is_empty() { span.badge { (type_name) } }
        @if snapshot.summary(file).is_archived { (badge("archived")) }
        span.place { (paths::folder_of(snapshot.path(file))) }
    }
}

fn snippet(text: &str) -> Markup {
    let text = without_addresses(&without_brackets(text)).replace('`', "");
    html! {
        @if !text.is_empty() {
            p.snippet {
                @for (index, part) in printable(&text).split("**").enumerate() {
                    @if index % 2 == 1 { mark { (part) } } @else { (part) }
                }
            }
        }
    }
}

/// With each whole `[[target|label]]` as its label or its target, unless a match is in what would go.
fn without_brackets(mut text: &str) -> String {
    let mut shown = String::new();
    while let Some((before, rest)) = text.split_once("[[")
        && let Some((inside, after)) = rest.split_once("]]")
    {
        shown.push_str(before.strip_suffix('!').unwrap_or(before));
        shown.push_str(match inside.split_once('|') {
            Some((target, label)) if !target.contains("**") => label,
            _ => inside,
        });
        text = after;
    }
    shown + text
}

/// With each whole `[label](address)` as its label, unless a match is in the address.
fn without_addresses(mut text: &str) -> String {
    let mut shown = String::new();
    while let Some((before, rest)) = text.split_once("](")
        && let Some((address, after)) = rest.split_once(')')
    {
        match before.rsplit_once('[').filter(|_| !address.contains("**")) {
            Some((lead, label)) => shown.extend([lead.strip_suffix('!').unwrap_or(lead), label]),
            None => shown.push_str(&text[..text.len() - after.len()]),
        }
        text = after;
    }
    shown + text
}

/// Empty for a plain note.
fn type_of<'a>(snapshot: &'a Snapshot, file: FileId) -> &'a str {
    if paths::is_base(snapshot.path(file)) {
        "base"
    } else {
        snapshot.entity_type(file).unwrap_or_default()
    }
}

/// A tag holds those below it, as `place` does `place/city`.
fn has_tag(snapshot: &Snapshot, file: FileId, wanted: &str) -> bool {
    let wanted = fold(wanted.trim_start_matches('#'));
    let (text, head) = snapshot.data(file).head();
    let mut tags = head.tags(text);
    tags.any(|(name, _)| paths::strip_folder(&fold(name), &wanted).is_some())
}
