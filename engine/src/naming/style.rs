//! A vault's own ways, as one caller may use them: its folder for new notes, its templates, its
//! daily notes and its links.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rustc_hash::FxHashSet;
use wikic_compiler::flavor::{Flavor, LinkPaths, Site};
use wikic_compiler::new_notes::{self, DailyNote};
use wikic_compiler::resolve::github_slug;
use wikic_compiler::syntax::{self, Link, LinkPlace, markdown_link};
use wikic_compiler::text::{TextEdit, apply_edits, closest, excerpt};
use wikic_compiler::{FileId, Scope, paths};

use crate::plan::Plan;
use crate::refusal::{Fault, Refusal, invalid_arguments};
use crate::view::{Mem, View};
use crate::warning::Warning;

/// A note that the caller may read, and that is a template.
#[derive(Clone, Copy)]
pub struct Template(FileId);

/// The scope of the vault's folder for new notes, if a write names no folder. A scope that ends
/// with `/` names the top.
pub fn usual_scope(view: &View<'_>, scope: Option<&Scope>) -> Option<Scope> {
    let scope = scope.cloned().unwrap_or_default();
    let (mem, folder) = view.split_scope(&scope);
    if !folder.is_empty() || scope.trim().ends_with(['/', '.']) {
        return None;
    }
    let (mem, usual) = (mem?, new_notes::usual_folder(mem?.config)?);
    Some(Scope::new(mem.name, mem.relative(&usual)))
}

/// The daily note that `today` or a date means, with its scope.
pub fn daily_note(view: &View<'_>, name: &str) -> Option<(DailyNote, Scope)> {
    let note = new_notes::daily_note(&view.snapshot, name, &TimeZone::system())?;
    let mem = view.mem_at(&note.path).filter(|it| view.may_see_mem(it.config))?;
    let scope = Scope::new(mem.name, paths::folder_of(mem.relative(&note.path)));
    Some((note, scope))
}

impl Template {
    pub fn named(view: &View<'_>, mem: Mem<'_>, name: &str) -> Result<Template, Refusal> {
        let mut all = new_notes::templates(&view.snapshot, mem.config);
        all.retain(|file| view.may_read(*file));
        new_notes::template_named(&view.snapshot, &all, name).map(Template).ok_or_else(|| {
            let names = all
                .iter()
                .map(|it| paths::without_note_extension(paths::file_name(view.snapshot.path(*it))));
            let problem =
                format!("is `{}`, and not exactly one template has that name", excerpt(name));
            let fault = Fault::new("template", problem).allowing(name, names.clone());
            let meant = closest(&format!("{name} template"), names).map(String::from);
            invalid_arguments([Fault { suggestion: fault.suggestion.clone().or(meant), ..fault }])
        })
    }

    pub fn of_daily(view: &View<'_>, note: &DailyNote) -> Option<Template> {
        note.template.filter(|it| view.may_read(*it)).map(Template)
    }

    /// Its dates are those of `day`, or else of today.
    pub fn filled(
        self,
        view: &View<'_>,
        plan: &mut Plan,
        title: &str,
        day: Option<Date>,
    ) -> Result<String, Refusal> {
        let path = excerpt(view.snapshot.path(self.0));
        let filled =
            new_notes::filled_template(&view.snapshot, self.0, title, day, &TimeZone::system());
        let text = filled.map_err(|error| {
            invalid_arguments([Fault::new("template", format!("is `{path}`: {error}"))])
        })?;
        if text.contains("<%") {
            plan.notices.push(Warning::Notice {
                rule: "unfilled-template",
                message: format!("`{path}` holds Templater scripts, which were copied and not run"),
                help: "read the new note, and replace each `<% … %>`",
            });
        }
        Ok(text)
    }
}

/// `text` with the wiki-links that `earlier` lacks as the vault at `path` writes links.
pub fn with_vault_links(view: &View<'_>, path: &str, earlier: &str, text: String) -> String {
    let Some(site) = view.snapshot.config().site_of(path) else { return text };
    if !site.style.markdown_links && site.style.link_paths == LinkPaths::Shortest {
        return text;
    }
    let [old, new] = [earlier, &text].map(|it| syntax::parse_file(path, it, site.dialect));
    let known = FxHashSet::from_iter(old.links.iter().map(|it| &earlier[it.span]));
    let added = new
        .links
        .iter()
        .filter(|it| it.is_wiki() && !it.is_embed && !known.contains(&text[it.span.range()]));
    let edits = Vec::from_iter(added.filter_map(|link| restyled(view, site, path, &text, link)));
    apply_edits(&text, &edits).unwrap_or(text)
}

/// `None` for a link that stays, as one to a note that is yet to be written does.
fn restyled(view: &View<'_>, site: &Site, path: &str, text: &str, link: &Link) -> Option<TextEdit> {
    let snapshot = &view.snapshot;
    let file =
        snapshot.resolve_from_path(path, &link.target).file().filter(|it| view.may_know_of(*it))?;
    let to = &**snapshot.path(file);
    if link.target.is_empty() || snapshot.site(file).folder != site.folder {
        return None;
    }
    let target = match site.style.link_paths {
        LinkPaths::Shortest => snapshot.link_target(path, file).filter(|it| !it.contains(':'))?,
        LinkPaths::Relative => {
            paths::relative(paths::folder_of(path), paths::without_note_extension(to))
        }
        LinkPaths::Absolute => {
            paths::strip_folder(paths::without_note_extension(to), &site.folder)?.into()
        }
    };
    let is_prose = matches!(link.place, LinkPlace::Body | LinkPlace::Table);
    if site.style.markdown_links && is_prose {
        let label = if link.has_label() { &text[link.label_span] } else { link.target.as_str() };
        let fragment = link.fragment.as_ref().map(|it| match site.flavor {
            Flavor::Obsidian => it.text.clone(),
            _ => github_slug(&it.text),
        });
        let target = paths::without_note_extension(&target).to_owned()
            + &to[paths::without_note_extension(to).len()..];
        return Some(TextEdit::replace(
            link.span,
            markdown_link(label, &target, fragment.as_deref()),
        ));
    }
    let leads_there = snapshot.resolve_from_path(path, &target).file() == Some(file);
    let follows_setting =
        site.flavor == Flavor::Obsidian && site.style.link_paths != LinkPaths::Shortest;
    if leads_there && follows_setting { link.retarget(text, &target) } else { None }
}
