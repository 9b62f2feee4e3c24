use super::{Diagnostic, FileContext, Rule, Severity};
use crate::flavor::{Flavor, PageNames};
use crate::resolve::{NameKey, Names, Resolution, Resolved, Route, resolve_target};
use crate::syntax::{Link, LinkPlace};
use crate::text::{TextEdit, excerpt, fold};
use crate::{db, paths};

pub(super) static NON_PORTABLE_LINK: Rule = Rule {
    name: "non-portable-link",
    default: Some(Severity::Hint),
    summary: "A link that wikic follows but other tools do not.",
    explanation: "
That is a wiki-link to a title or alias instead of a file name, or a Markdown link that GitHub would
not follow: one that is not relative to its file, or is in another letter case. The fix names the file
and keeps what readers see. A docs folder can make this rule an error.",
    example: "
//- guide/start.md
Read the [set-up](setup.md).
//- admin/setup.md",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    // An ambiguous link has its own finding, and no fix of it is safe.
    for (link, resolved) in file.resolved_links().filter(|(_, resolved)| resolved.rival.is_none()) {
        let Some(cause) = cause(file, link, resolved) else { continue };
        let target = file.full_target(link, resolved.file);
        let message = format!("{cause} `{}`", excerpt(&link.target));
        let help = format!("link to `{}`", excerpt(&target));
        let edits = link
            .retarget(file.text, &target)
            .map(|edit| [edit].into_iter().chain(label(file, link)));
        let diagnostic = Diagnostic::new(&NON_PORTABLE_LINK, link.span, message, &help);
        let diagnostic =
            diagnostic.about(fold(&link.target)).fixed_by(help, edits.into_iter().flatten());
        found.push(if may_be_label_first(file, link) || has_namesake(file, link, resolved) {
            diagnostic.only_guessing()
        } else {
            diagnostic
        });
    }
}

/// `[[Setup|guide.setup]]` in a wiki whose flavor is not known.
fn may_be_label_first(file: &FileContext, link: &Link) -> bool {
    let label = file.text[link.label_span].split('#').next().unwrap_or_default().trim();
    let source = db::source(file.db, file.id.input);
    if !link.is_wiki() || label.is_empty() {
        return false;
    }
    // The note that it names may be missing.
    let is_like_a_name =
        !label.contains(' ') && label.trim_end_matches('.').contains(['.', '/', '-', '_']);
    (file.site.flavor != Flavor::Obsidian && (is_like_a_name || label.contains("://")))
        || matches!(resolve_target(file.db, source, label, link.syntax),
            Resolution::File(it) if it.route != Route::Title)
}

/// Whether other paths end as the link does. Tools differ in which one they take.
fn has_namesake(file: &FileContext, link: &Link, resolved: &Resolved) -> bool {
    if resolved.route != Route::Suffix || file.site.nearest_namesake {
        return false;
    }
    let path = file.path_of(resolved.file);
    let slashes =
        link.target.trim_end_matches('/').matches('/').count() + usize::from(resolved.names_folder);
    let start = path.rmatch_indices('/').nth(slashes).map_or(0, |(slash, _)| slash + 1);
    file.db.claims(&NameKey::Suffix(file.mem_of(resolved.file).id, fold(&path[start..]))).len() > 1
}

fn cause(file: &FileContext, link: &Link, resolved: &Resolved) -> Option<&'static str> {
    match resolved.route {
        Route::Title => Some("other tools do not follow a title or alias such as"),
        _ if !link.syntax.is_url() || file.site.page_names != PageNames::Paths => None,
        Route::Url | Route::Root => None,
        Route::MemPath | Route::Suffix => Some("GitHub looks only in this file's folder for"),
        _ if resolved.is_exact_case || only_the_page_differs(file, link, resolved) => None,
        _ => Some("GitHub does not follow another letter case, as in"),
    }
}

/// The link spells its folder right, and the page in it is named `readme.md` or the like.
fn only_the_page_differs(file: &FileContext, link: &Link, resolved: &Resolved) -> bool {
    let start = if resolved.route == Route::Absolute {
        &file.mem.path
    } else {
        paths::folder_of(file.path)
    };
    resolved.names_folder
        && paths::join(start, &link.target) == paths::folder_of(file.path_of(resolved.file))
}

/// Readers of `[[Title]]` should still see the title once the link names the file.
fn label(file: &FileContext, link: &Link) -> Option<TextEdit> {
    let pipe = if link.place == LinkPlace::Table { "\\|" } else { "|" };
    (link.is_wiki() && !link.has_label() && !link.is_embed).then(|| {
        TextEdit::insert(link.span.end() - 2, format!("{pipe}{}", &file.text[link.target_span]))
    })
}
