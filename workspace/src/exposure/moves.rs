//! Whether moving files would hand git something that it is told to leave out or to encrypt, or
//! would break a checkout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wikic_compiler::text::excerpt;

use super::rules::Rules;
use crate::disk::{below, cause, entries_in, is_real_folder, names_in, relative};
use crate::file_change::Move;
use crate::git::repository_of;
use crate::state::Layout;

/// Why files must not move.
pub struct MoveObstacle {
    /// The workspace path of the first file that it is about.
    pub path: String,
    pub message: String,
    pub remedy: &'static str,
}

/// A file or a whole repository, with its places before and after the moves.
struct Moved {
    from: PathBuf,
    to: PathBuf,
}

/// Each end of a move is judged by its own repository, and all that lies in a folder counts,
/// whether or not the workspace reads it.
pub fn obstacle_to_moves(root: &Path, moves: &[Move]) -> Option<MoveObstacle> {
    // Entering or leaving git is the very point of a move out of private storage, or back.
    let shared = moves.iter().filter(|it| !Layout::is_local(&it.from) && !Layout::is_local(&it.to));
    let moves = BTreeMap::from_iter(shared.map(|it| (below(root, &it.to), below(root, &it.from))));
    let check = MoveCheck { root, moves: &moves };

    let mut by_repositories = BTreeMap::<_, Vec<Moved>>::new();
    for (to, from) in &moves {
        let tops = (repository_of(from.parent()?), check.future_repository(to));
        by_repositories.entry(tops).or_default().extend(all_that_moves(from, to));
    }
    by_repositories.iter().find_map(|((old_top, new_top), moved)| {
        let old = old_top.map(Rules::of);
        if let Some(obstacle) = moved.iter().find_map(|it| check.broken_checkout(old.as_ref(), it))
        {
            return Some(obstacle);
        }
        check.exposed_file(&old?, (*new_top)?, moved)
    })
}

struct MoveCheck<'a> {
    root: &'a Path,
    /// Each new place with the old one.
    moves: &'a BTreeMap<PathBuf, PathBuf>,
}

impl MoveCheck<'_> {
    /// Git finds a submodule or a linked work tree by a path that only git keeps up to date.
    fn broken_checkout(&self, around: Option<&Rules>, moved: &Moved) -> Option<MoveObstacle> {
        let marker = moved.from.join(".git");
        let (kind, remedy) = if around.is_some_and(|it| it.is_submodule(&moved.from)) {
            ("is a submodule", "move it with `git mv`, and then mend the links")
        } else if marker.is_file() {
            ("is a linked work tree", "move it with `git worktree move`, and then mend the links")
        } else if !names_in(&marker.join("worktrees")).is_empty() {
            ("has linked work trees", "move it by hand, and run `git worktree repair` in it")
        } else {
            return None;
        };
        let path = self.named(&moved.from);
        let message = format!("`{}` {kind}, and git would lose track of it", excerpt(&path));
        Some(MoveObstacle { path, message, remedy })
    }

    fn exposed_file(&self, old: &Rules, new_top: &Path, moved: &[Moved]) -> Option<MoveObstacle> {
        // Git commits no empty folder.
        let is_committable =
            |it: &&Moved| !is_real_folder(&it.from) || it.from.join(".git").exists();
        let moved = Vec::from_iter(moved.iter().filter(is_committable));
        let sources = Vec::from_iter(moved.iter().map(|it| it.from.as_path()));
        let mut are_ignored = old.are_ignored(&sources);
        // A repository that is itself ignored hides its files from all that lies outside it.
        let mut inner = old.top();
        while !new_top.starts_with(inner)
            && let Some(outer) = inner.parent().and_then(repository_of)
        {
            let outer_rules = Rules::of(outer);
            if !outer_rules.is_submodule(inner) {
                let by_outer = outer_rules.are_ignored(&sources);
                are_ignored.iter_mut().zip(by_outer).for_each(|(own, outer)| *own |= outer);
            }
            inner = outer;
        }
        let filters = old.filters(&sources);
        let guarded = moved.iter().zip(are_ignored).zip(filters);
        let guarded = Vec::from_iter(guarded.filter(|((file, is_ignored), filter)| {
            *is_ignored || filter.is_some() || old.has_hidden_edits(&file.from)
        }));
        let ((first, _), _) = guarded.first()?;

        let targets = Vec::from_iter(guarded.iter().map(|((file, _), _)| file.to.as_path()));
        let new = match Rules::after_moves(new_top, &targets, |it| self.present_place(it)) {
            Ok(rules) => rules,
            Err(error) => {
                let message = format!("cannot tell what git would commit: {}", cause(&error));
                let remedy = "make room in the folder for temporary files";
                return Some(MoveObstacle { path: self.named(&first.from), message, remedy });
            }
        };
        let afterwards = new.are_ignored(&targets).into_iter().zip(new.filters(&targets));
        for (((file, was_ignored), old_filter), (is_ignored, filter)) in
            guarded.iter().zip(afterwards)
        {
            let keeps_filter = |name: &String| {
                filter == *old_filter && (new_top == old.top() || new.has_driver(name))
            };
            let (treatment, remedy) = if is_ignored {
                continue;
            } else if *was_ignored {
                ("ignores", IGNORE_BOTH)
            } else if old_filter.as_ref().is_some_and(|name| !keeps_filter(name)) {
                ("filters", "make `.gitattributes` treat both places alike first")
            } else if old.has_hidden_edits(&file.from) {
                ("is told to overlook the edits in", IGNORE_NEW)
            } else {
                continue;
            };
            let (path, to) = (self.named(&file.from), self.named(&file.to));
            let (old_name, new_name) = (excerpt(&path), excerpt(&to));
            let message =
                format!("git {treatment} `{old_name}`, and would commit it as `{new_name}`");
            return Some(MoveObstacle { path, message, remedy });
        }
        None
    }

    /// The top of the repository that will be around a new place.
    fn future_repository<'p>(&self, place: &'p Path) -> Option<&'p Path> {
        place.ancestors().skip(1).find(|it| self.present_place(it).join(".git").exists())
    }

    /// Where something is now that will be at `place`.
    fn present_place(&self, place: &Path) -> PathBuf {
        let moved = place.ancestors().find_map(|to| {
            let rest = place.strip_prefix(to).ok()?;
            Some(self.moves.get(to)?.components().chain(rest.components()).collect())
        });
        moved.unwrap_or_else(|| place.to_owned())
    }

    fn named(&self, place: &Path) -> String {
        relative(self.root, place).unwrap_or_default()
    }
}

const IGNORE_BOTH: &str =
    "make `.gitignore`, `.git/info/exclude` and your global list treat both places alike first";
const IGNORE_NEW: &str = "list the new path in `.git/info/exclude`, or first clear the file's \
    `skip-worktree` or `assume-unchanged` with `git update-index`";

/// A repository counts as one, and so does an empty folder, which may be a submodule.
fn all_that_moves(from: &Path, to: &Path) -> Vec<Moved> {
    let (mut all, mut waiting) = (Vec::new(), vec![Moved { from: from.into(), to: to.into() }]);
    while let Some(next) = waiting.pop() {
        let count = waiting.len();
        if is_real_folder(&next.from) && !next.from.join(".git").exists() {
            let inside = |name| Moved { from: next.from.join(&name), to: next.to.join(&name) };
            waiting.extend(entries_in(&next.from).map(|it| inside(it.file_name())));
        }
        if waiting.len() == count {
            all.push(next);
        }
    }
    all.sort_by(|a, b| a.from.cmp(&b.from));
    all
}
