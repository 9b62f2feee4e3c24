//! The folder and the file name of a new entity.

use wikic_compiler::config::{self, Visibility};
use wikic_compiler::flavor::NoteStyle;
use wikic_compiler::text::{excerpt, fold};
use wikic_compiler::{Scope, paths};
use wikic_workspace::disk::names_in;

use crate::access::Filing;
use crate::refusal::{Code, Refusal};
use crate::view::{Entity, Mem, Node, View, folder_key, records};

/// Where a new entity goes.
pub struct Folder<'a> {
    pub mem: Mem<'a>,
    /// A workspace path, spelled as the folders that exist are.
    pub path: String,
    visibility: Visibility,
}

impl Folder<'_> {
    /// For `visibility` under the `wikic` key. The place says `private`, and `project` is the default.
    pub fn visibility_stamp(&self) -> Option<&'static str> {
        (self.visibility > Visibility::Project).then(|| self.visibility.name())
    }
}

/// The folder that a write's `scope` names. It need not begin with the name of the main mem.
/// For a private entity it lies in the caller's private storage.
pub fn folder_of_scope<'v>(
    view: &'v View<'_>,
    scope: Option<&Scope>,
    visibility: Option<Visibility>,
) -> Result<Folder<'v>, Refusal> {
    let scope = scope.cloned().unwrap_or_default();
    let (written, (mem, folder)) = (scope.trim(), view.split_scope(&scope));
    let Some(mem) = mem else {
        let refusal = match written {
            "" => Refusal::new(Code::ScopeRequired, "say which mem to write to"),
            _ => {
                let message = format!("the scope `{}` begins with no mem's name", excerpt(written));
                Refusal::new(Code::UnknownScope, message)
            }
        };
        return Err(refusal.with_detail("mems", Vec::from_iter(view.mems().map(|it| it.name))));
    };
    let invalid = |cause: &str| {
        let message = format!("the scope `{}` {cause}", excerpt(written));
        Refusal::new(Code::InvalidPath, message).with_detail("scope", excerpt(written))
    };
    let is_absolute = written.starts_with(['/', '\\']) && !folder.is_empty();
    if is_absolute || folder.split('/').any(|name| name == "..") {
        return Err(invalid("leaves its mem"));
    }
    let folder = known_folder(view, mem.config, &folder);
    let visibility = visibility.unwrap_or(Visibility::Project);
    let mut path = granted_root(view, mem.config, &folder, visibility)?;
    for segment in folder.split_terminator('/') {
        path = paths::join(&path, &existing_spelling(view, &path, segment));
    }
    match view.snapshot.config().mem_of(&path) {
        Some(holder) if holder.id == mem.config.id => Ok(Folder { mem, path, visibility }),
        _ => Err(invalid("lies in another mem")),
    }
}

/// The path for an entity of this title: its name in that style, with a suffix if another title has that.
/// The same title in that folder is refused, unless its holder `gives_way`.
pub fn path_for_title<'v>(
    view: &'v View<'_>,
    folder: &str,
    style: &NoteStyle,
    title: &str,
    gives_way: impl Fn(&Entity<'_>) -> bool,
    own: Option<&'v str>,
) -> Result<String, Refusal> {
    path_beside(view, folder, style, title, gives_way, own, &[])
}

/// Like `path_for_title`, where the plan has `taken` some paths already.
pub fn path_beside<'v>(
    view: &'v View<'_>,
    folder: &str,
    style: &NoteStyle,
    title: &str,
    gives_way: impl Fn(&Entity<'_>) -> bool,
    own: Option<&'v str>,
    taken: &'v [&'v str],
) -> Result<String, Refusal> {
    let refuse_holder = |holder: Option<Entity<'_>>| match holder {
        Some(holder)
            if fold(holder.title()) == fold(title)
                && own != Some(holder.path())
                && !gives_way(&holder) =>
        {
            let message = format!("`{}` already has the title `{}`", holder.id(), excerpt(title));
            Err(Refusal::new(Code::EntityAlreadyExists, message)
                .with_detail("id", holder.id())
                .with_detail("file_path", holder.path()))
        }
        _ => Ok(()),
    };
    // A person may have filed the title under a name other than its slug.
    let by_title = view.snapshot.resolve_from_folder(folder, title).file();
    refuse_holder(
        by_title.and_then(|it| view.entity(it)).filter(|it| paths::folder_of(it.path()) == folder),
    )?;

    for name in style.file_names_for(title) {
        let path = paths::join(folder, &name);
        let holder =
            view.snapshot.files_spelled_like(&path).find(|it| own != Some(view.snapshot.path(*it)));
        match holder {
            Some(holder) => refuse_holder(view.entity(holder))?,
            None if taken.iter().any(|it| fold(it) == fold(&path)) => {}
            None if !records::is_reserved(view, &path) => return Ok(path),
            None => {}
        }
    }
    unreachable!("a folder has fewer files than there are numbers")
}

/// A folder of a mem, spelled as far as it can be like one in which the caller has something to
/// read, so that `My App` makes no folder beside `my-app`.
fn known_folder(view: &View<'_>, mem: &config::Mem, folder: &str) -> String {
    let mut below = view.snapshot.files_under(&paths::join(&mem.path, folder));
    if folder.is_empty() || below.any(|file| view.may_know_of(file)) {
        return folder.into();
    }
    let names = Vec::from_iter(folder.split('/'));
    let keys = Vec::from_iter(names.iter().map(|name| folder_key(name)));
    // How many leading names are alike, and how many of those differ at most in case.
    let likeness = |known: &str| {
        let alike = known.split('/').zip(&keys).take_while(|(name, key)| folder_key(name) == **key);
        let equal =
            alike.clone().zip(&names).filter(|((known, _), name)| fold(known) == fold(name));
        (alike.count(), equal.count())
    };
    let (mut best, mut best_likeness, mut last_tried) = ("", (0, 0), "");
    for file in view.snapshot.entities().filter(|file| view.snapshot.mem(*file).id == mem.id) {
        let known = paths::folder_of(mem.relative(view.snapshot.path(file)));
        if known == last_tried {
            continue;
        }
        if likeness(known) <= best_likeness {
            last_tried = known;
        } else if view.may_read(file) {
            (best, best_likeness) = (known, likeness(known));
        }
    }
    let (count, _) = best_likeness;
    Vec::from_iter(best.split('/').take(count).chain(names[count..].iter().copied())).join("/")
}

/// So that no folder is made beside one that differs only in case or Unicode form.
fn existing_spelling(view: &View<'_>, folder: &str, name: &str) -> String {
    let path = paths::join(folder, name);
    if view.snapshot.files_under(&path).next().is_some() {
        return name.into();
    }
    let mut names = names_in(&view.workspace.absolute(folder)).into_iter();
    names.find(|known| fold(known) == fold(name)).unwrap_or_else(|| name.into())
}

/// Whether a new file at this path could take over the links to a person's note of that name.
pub fn would_take_links(view: &View<'_>, path: &str) -> bool {
    let namesake = view.entity_linked(path, paths::without_note_extension(paths::file_name(path)));
    namesake.is_some_and(|it| it.is_persons_work() && !view.edges_to(&Node::Entity(it)).is_empty())
}

/// Whether a file is at this path, or a held change would put one there. Only for a name that
/// is made from its content, so that the caller knows already all that this could tell.
pub fn is_taken(view: &View<'_>, path: &str) -> bool {
    view.snapshot.file(path).is_some() || records::is_reserved(view, path)
}

/// The workspace path of the folder for new entities with this scope and visibility.
fn granted_root(
    view: &View<'_>,
    mem: &config::Mem,
    folder: &str,
    visibility: Visibility,
) -> Result<String, Refusal> {
    view.access.check_write(&Filing::in_folder(mem, folder, visibility))?;
    let owner = view.access.owner().filter(|_| visibility == Visibility::Private);
    Ok(owner.map_or_else(|| mem.path.clone(), |owner| mem.private_folder(owner)))
}
