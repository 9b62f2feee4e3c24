use super::{Diagnostic, FileContext, MALFORMED_FILE, Rule, Severity};
use crate::config::may_refer_to;
use crate::flavor::UrlStyle;
use crate::graph::names_attachment;
use crate::resolve::{NameKey, Names, Resolution};
use crate::syntax::{Link, LinkSyntax, VAULT_SCHEME};
use crate::text::{excerpt, fold};
use crate::{FileId, Snapshot, paths};

pub static UNRESOLVED_LINK: Rule = Rule {
    name: "unresolved-link",
    default: Some(Severity::Error),
    summary: "A link to a note or file that does not exist.",
    explanation: "
A reader who follows it finds nothing. In the graph a missing note is a stub, and creating the note
adopts its links. If you link to notes that you have yet to write, set this rule to `warn`.
List what a build makes in `links.ignore`.",
    example: "
//- client.md
On a timeout, [[retyr]].
//- retry.md",
    check: Some(check),
};

fn check(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let unresolved = file.links().filter(|(_, resolution)| **resolution == Resolution::Unresolved);
    let faults =
        unresolved.filter(|(link, _)| !file.site.excuses(link) && !may_be_html_page(file, link));
    let faults = faults.filter(|(link, _)| !needs_unread_settings(file, link));
    found.extend(faults.map(|(link, _)| finding(file, link)));
}

/// A settings file that cannot be parsed fails the check by itself. What it might make right waits.
fn needs_unread_settings(file: &FileContext, link: &Link) -> bool {
    let Some(settings) = &file.site.unread_settings else { return false };
    let is_by_path = match link.is_wiki() {
        true => !link.target.starts_with(VAULT_SCHEME),
        false => paths::is_note(&link.target) && !link.target.starts_with('/'),
    };
    !is_by_path && file.config.severity(&MALFORMED_FILE, settings) == Some(Severity::Error)
}

/// A page in HTML can set its own URL too. It is not opened, so its name has to tell.
fn may_be_html_page(file: &FileContext, link: &Link) -> bool {
    if !file.site.has_permalinks() || !link.syntax.is_url() || !link.target.starts_with('/') {
        return false;
    }
    let name = match paths::file_name(link.target.trim_end_matches('/')) {
        "" => "index",
        name => name.trim_end_matches(".html"),
    };
    !file.db.claims(&NameKey::Suffix(file.mem.id, fold(&format!("{name}.html")))).is_empty()
}

fn finding(file: &FileContext, link: &Link) -> Diagnostic {
    let target = excerpt(&link.target);
    let vault = link.target.strip_prefix(VAULT_SCHEME).and_then(|it| it.split('/').next());
    let (message, help) = if let Some(vault) = vault.filter(|it| !file.site.has_vault(it)) {
        let message = format!("there is no vault `{}`, as in `{target}`", excerpt(vault));
        (message, "add the vault to the workspace, or `dendron://VAULT/*` to `links.ignore`")
    } else if link.is_wiki() && !names_attachment(link) {
        (format!("no entity named `{target}`"), "create the note, or correct the link")
    } else if link.target.starts_with("www.") {
        (format!("no file at `{target}`"), "start a web address with `https://`")
    } else {
        (format!("no file at `{target}`"), "add the file, or correct the path")
    };
    Diagnostic::new(&UNRESOLVED_LINK, link.span, message, help).about(fold(&link.target))
}

/// Gives an unresolved link its "did you mean", if there is one among the `known` files.
pub(crate) fn suggest_link_target(
    snapshot: &Snapshot,
    file: FileId,
    diagnostic: &mut Diagnostic,
    known: &dyn Fn(FileId) -> bool,
) {
    if *diagnostic.rule != UNRESOLVED_LINK {
        return;
    }
    let links = &snapshot.document(file).links;
    let Ok(index) = links.binary_search_by_key(&diagnostic.span, |link| link.span) else { return };
    let (link, path) = (&links[index], snapshot.path(file));
    let (mem, name) = snapshot
        .config()
        .split_mem_prefix(&link.target)
        .unwrap_or((snapshot.mem(file), &link.target));

    let other_mems = snapshot
        .config()
        .mems()
        .iter()
        .filter(|other| other.id != mem.id && snapshot.mem(file).may_link_to(other.id));
    let mut similar =
        [mem].into_iter().chain(other_mems).flat_map(|mem| snapshot.similar_names(mem, name));
    let is_linkable = |meant: &FileId| {
        *meant != file && known(*meant) && may_refer_to(path, snapshot.path(*meant))
    };
    let Some(meant) = similar.find(is_linkable) else { return };
    let target = match link.is_wiki() {
        true => snapshot.link_target(path, meant),
        false if link.syntax == LinkSyntax::VaultPath => {
            paths::strip_folder(snapshot.path(meant), snapshot.mem(file).vault_of(path))
                .map(Into::into)
        }
        // A site's URL is no path, and a path in its place would be right only on GitHub.
        false if snapshot.site(file).urls != UrlStyle::None && !paths::is_note(&link.target) => {
            diagnostic.help =
                format!("did you mean the URL of `{}`?", excerpt(snapshot.path(meant)));
            return diagnostic.others.push(meant);
        }
        false => Some(paths::relative(paths::folder_of(path), snapshot.path(meant))),
    };
    let Some(target) = target else { return };
    diagnostic.help = format!("did you mean `{}`?", excerpt(&target));
    diagnostic.others.push(meant);
    let edit = link.retarget(snapshot.text(file), &target);
    *diagnostic =
        diagnostic.clone().perhaps_fixed_by(format!("link to `{}`", excerpt(&target)), edit);
}
