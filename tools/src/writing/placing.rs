//! Where a new entity goes and what it starts from, as its vault would have it.

use wikic_compiler::config::Visibility;
use wikic_compiler::flavor::{FileNames, NoteStyle};
use wikic_compiler::new_notes::DailyNote;
use wikic_compiler::{Scope, paths};
use wikic_engine::naming::{self, Folder, Template};
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;

/// What a caller has said of the place.
pub(super) struct Wish<'w> {
    pub(super) title: &'w str,
    pub(super) scope: Option<&'w Scope>,
    pub(super) visibility: Option<Visibility>,
    pub(super) template: Option<&'w str>,
    /// Whether the vault's settings may choose the folder.
    pub(super) is_note: bool,
}

pub(super) struct Placing<'a> {
    pub(super) folder: Folder<'a>,
    pub(super) template: Option<Template>,
    pub(super) daily: Option<DailyNote>,
}

impl Wish<'_> {
    pub(super) fn placing<'a>(&self, view: &'a View<'a>) -> Result<Placing<'a>, Refusal> {
        let follows_vault = self.is_note && self.visibility != Some(Visibility::Private);
        let named_folder = self.scope.map(|it| view.split_scope(it).1).unwrap_or_default();
        let daily = naming::daily_note(view, self.title).filter(|(_, scope)| {
            follows_vault && (named_folder.is_empty() || named_folder == view.split_scope(scope).1)
        });
        let usual = match &daily {
            Some((_, scope)) => Some(scope.clone()),
            None if follows_vault => naming::usual_scope(view, self.scope),
            None => None,
        };
        let folder = naming::folder_of_scope(view, usual.as_ref().or(self.scope), self.visibility)?;
        let daily = daily.map(|it| it.0);
        let template = match self.template {
            Some(name) => Some(Template::named(view, folder.mem, name)?),
            None => daily.as_ref().and_then(|it| Template::of_daily(view, it)),
        };
        Ok(Placing { folder, template, daily })
    }
}

/// Where files are named by their titles, `Books/Dune` is most likely meant as a path.
pub(super) fn require_no_folder_in(
    view: &View<'_>,
    folder: &Folder<'_>,
    style: &NoteStyle,
    title: &str,
) -> Result<(), Refusal> {
    let Some((start, _)) = title.rsplit_once('/').filter(|_| style.file_names == FileNames::Titles)
    else {
        return Ok(());
    };
    let top = paths::ancestors(&folder.path)
        .find(|it| folder.mem.relative(it).is_empty())
        .unwrap_or_default();
    if [top, &folder.path].iter().all(|it| view.entities_in(&paths::join(it, start)).is_empty()) {
        return Ok(());
    }
    Err(invalid_arguments([Fault::new("title", "starts with a folder: pass that as `scope`")]))
}
