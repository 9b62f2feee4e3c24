//! Which changes a list shows, and a decision on many covers.

use std::str::FromStr;

use wikic_compiler::text::{excerpt, fold};
use wikic_compiler::{Scope, paths};
use wikic_engine::review::ReviewView;
use wikic_workspace::changes::{Change, ChangeKind};

use crate::decisions::Presence;
use crate::decisions::bulk::{is_deferred, risks};
use crate::decisions::targets::subject_paths;

/// A change has to meet every part that is given.
#[derive(Clone, Default)]
pub struct Filter {
    pub session: Option<String>,
    /// As the change names it, or without a program's version or the `human:` of a person.
    pub author: Option<String>,
    /// `<mem>`, `<mem>/<folder>` or a folder of any mem, and all below it.
    pub scope: Option<String>,
    pub kind: Option<Kind>,
}

/// A change can be of several.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Create,
    Edit,
    Rename,
    Delete,
    Link,
    Structure,
    Held,
    Risky,
    Deferred,
    Gone,
    Decision,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.session.is_none()
            && self.author.is_none()
            && self.folded_scope().is_empty()
            && self.kind.is_none()
    }

    pub fn matches(&self, view: &ReviewView<'_>, change: &Change) -> bool {
        let is_in_scope = || {
            subject_paths(view, change)
                .iter()
                .any(|path| self.covers_scope(view, &scope_of(view, path)))
        };
        self.session.as_ref().is_none_or(|it| *it == change.session)
            && self.author.as_ref().is_none_or(|it| is_author(it, &change.by))
            && (self.folded_scope().is_empty() || is_in_scope())
            && self.kind.is_none_or(|it| it.covers(view, change))
    }

    pub(crate) fn covers_scope(&self, view: &ReviewView<'_>, scope: &Scope) -> bool {
        let (own, scope) = (self.folded_scope(), fold(scope));
        let mut mems = view.snapshot().config().mems().iter();
        if mems.any(|mem| paths::strip_folder(&own, &fold(&mem.name)).is_some()) {
            return paths::strip_folder(&scope, &own).is_some();
        }
        let folder = scope.split_once('/').map_or("", |(_, folder)| folder);
        paths::strip_folder(folder, &own).is_some()
    }

    fn folded_scope(&self) -> String {
        fold(self.scope.as_deref().unwrap_or_default().trim().trim_matches('/')).into()
    }
}

impl Kind {
    pub const ALL: [Kind; 11] = [
        Kind::Create,
        Kind::Edit,
        Kind::Rename,
        Kind::Delete,
        Kind::Link,
        Kind::Structure,
        Kind::Held,
        Kind::Risky,
        Kind::Deferred,
        Kind::Gone,
        Kind::Decision,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Kind::Create => "create",
            Kind::Edit => "edit",
            Kind::Rename => "rename",
            Kind::Delete => "delete",
            Kind::Link => "link",
            Kind::Structure => "structure",
            Kind::Held => "held",
            Kind::Risky => "risky",
            Kind::Deferred => "deferred",
            Kind::Gone => "gone",
            Kind::Decision => "decision",
        }
    }

    fn covers(self, view: &ReviewView<'_>, change: &Change) -> bool {
        let mut ends = change.authored().map(|file| (&file.from, &file.to));
        match self {
            Kind::Create => ends.any(|(from, _)| from.is_none()),
            Kind::Edit => ends.any(|(from, to)| from == to),
            Kind::Rename => ends.any(|(from, to)| from.is_some() && to.is_some() && from != to),
            Kind::Delete => ends.any(|(_, to)| to.is_none()),
            Kind::Link => change.kind == ChangeKind::Link || change.action == "relate",
            Kind::Structure => change.kind == ChangeKind::Structure,
            Kind::Held => change.was_held,
            Kind::Risky => !risks(view, change).is_empty(),
            Kind::Deferred => is_deferred(change),
            Kind::Gone => Presence::of(view, change) == Presence::Gone,
            Kind::Decision => is_decision(change),
        }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Kind, String> {
        Kind::ALL.into_iter().find(|it| it.name() == name).ok_or_else(|| {
            let names = Kind::ALL.map(Kind::name).join(", ");
            format!("`{}` is no kind of change; there are {names}", excerpt(name))
        })
    }
}

/// Whether it is the record of a person's decision on other changes.
pub(crate) fn is_decision(change: &Change) -> bool {
    ["confirm", "reject", "revert", "reopen"].contains(&change.action.as_str())
}

/// The folder of a workspace path, within its mem.
pub(crate) fn scope_of(view: &ReviewView<'_>, path: &str) -> Scope {
    let mem = view.snapshot().config().mem_of(path);
    mem.map(|it| Scope::new(&it.name, paths::folder_of(it.relative(path)))).unwrap_or_default()
}

fn is_author(name: &str, by: &str) -> bool {
    let program = by.split_once('/').map(|(program, _)| program);
    let person = by.split_once(':').map(|(_, person)| person);
    [Some(by), program, person].contains(&Some(name))
}
