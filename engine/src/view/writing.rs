//! What a write needs to know in order to plan.

use wikic_compiler::config::Visibility;
use wikic_compiler::rename::Rename;
use wikic_compiler::resolve::Resolution;
use wikic_compiler::syntax::{self, Link};
use wikic_compiler::text::{TextEdit, apply_edits, excerpt, file_names_for, fold};
use wikic_compiler::{Content, Snapshot, graph, paths};

use super::{Entity, Mem, Node, View};
use crate::refusal::{Code, Refusal};

/// Where a new entity goes.
pub(crate) struct Folder<'a> {
    pub(crate) mem: Mem<'a>,
    /// A workspace path, spelled as the folders that exist are.
    pub(crate) path: String,
    visibility: Visibility,
}

impl Folder<'_> {
    /// For `visibility` under the `wikic` key. The place says `private`, and `project` is the default.
    pub(crate) fn visibility_stamp(&self) -> Option<&'static str> {
        (self.visibility > Visibility::Project).then(|| self.visibility.name())
    }
}

impl View<'_> {
    /// For plans that have to keep every link right, also those that the caller cannot see.
    /// Nothing read from it may reach an answer.
    pub(crate) fn unfiltered(&self) -> &Snapshot<'_> {
        &self.snapshot
    }

    /// A write never guesses which entity is meant.
    pub(crate) fn entity_with_id(&self, id: &str) -> Result<Entity<'_>, Refusal> {
        let entity = self.snapshot.entity_with_id(id).and_then(|file| self.entity(file));
        entity.ok_or_else(|| self.not_found(id))
    }

    pub(crate) fn entity_at(&self, path: &str) -> Option<Entity<'_>> {
        self.entity(self.snapshot.file(path)?)
    }

    /// The entity with this id, if its file is still the one that the caller has read.
    pub(crate) fn entity_as_read(
        &self,
        id: &str,
        expected_hash: &str,
    ) -> Result<Entity<'_>, Refusal> {
        let mismatch = |message: String, id: String, current: Option<String>| {
            let refusal = Refusal::new(Code::HashMismatch, message).with_detail("id", id);
            refusal.with_detail("current", &current).with_detail("is_stub", current.is_none())
        };
        let entity = self.entity_with_id(id).map_err(|not_found| match self.find(id) {
            Ok(stub @ Node::Stub(..)) if fold(&stub.id()) == fold(id) => {
                mismatch(format!("`{}` is a stub: it has no file", excerpt(id)), stub.id(), None)
                    .with_remedy("Write it with `create`, which adopts the links to it.")
            }
            _ => not_found,
        })?;
        entity.readable_text()?;
        match entity.hash() {
            Some(hash) if hash.eq_ignore_ascii_case(expected_hash.trim()) => Ok(entity),
            current => Err(mismatch(
                format!("`{}` has changed since it was read", entity.id()),
                entity.id(),
                current,
            )),
        }
    }

    /// The folder that a write's `scope` names. With one mem, the scope need not begin with its name.
    /// For a private entity it lies in the caller's private storage.
    pub(crate) fn folder_of_scope(
        &self,
        scope: Option<&str>,
        visibility: Option<Visibility>,
    ) -> Result<Folder<'_>, Refusal> {
        let mems = Vec::from_iter(self.mems());
        let written = scope.unwrap_or_default().trim();
        let mut segments =
            written.split(['/', '\\']).filter(|it| !matches!(*it, "" | ".")).peekable();
        let named =
            segments.peek().and_then(|first| mems.iter().find(|mem| fold(mem.name) == fold(first)));
        let refusal = |code, message: String| {
            Refusal::new(code, message)
                .with_detail("mems", Vec::from_iter(mems.iter().map(|it| it.name)))
        };
        let mem = match (named, &mems[..]) {
            (Some(mem), _) => segments.next().map_or(*mem, |_| *mem),
            (None, [only]) => *only,
            _ if written.is_empty() => {
                return Err(refusal(Code::ScopeRequired, "say which mem to write to".into()));
            }
            _ => {
                return Err(refusal(
                    Code::UnknownScope,
                    format!("the scope `{}` begins with no mem's name", excerpt(written)),
                ));
            }
        };
        let invalid = |cause: &str| {
            let message = format!("the scope `{}` {cause}", excerpt(written));
            Refusal::new(Code::InvalidPath, message).with_detail("scope", excerpt(written))
        };
        let segments = Vec::from_iter(segments);
        if segments.contains(&"..") || (written.starts_with(['/', '\\']) && !segments.is_empty()) {
            return Err(invalid("leaves its mem"));
        }
        let visibility = visibility.unwrap_or(Visibility::Project);
        let mut path = self.granted_root(mem.config, &segments.join("/"), visibility)?;
        for segment in segments {
            path = paths::join(&path, &self.existing_spelling(&path, segment));
        }
        match self.snapshot.config().mem_of(&path) {
            Some(holder) if holder.id == mem.config.id => Ok(Folder { mem, path, visibility }),
            _ => Err(invalid("lies in another mem")),
        }
    }

    /// The path for an entity of this title: its slug, with a suffix if another title has that.
    /// The same title in that folder is refused, unless its holder `gives_way`.
    pub(crate) fn path_for_title(
        &self,
        folder: &str,
        title: &str,
        gives_way: impl Fn(&Entity<'_>) -> bool,
        own: Option<&str>,
    ) -> Result<String, Refusal> {
        self.path_beside(folder, title, gives_way, own, &[])
    }

    /// Like `path_for_title`, where the plan has `taken` some paths already.
    pub(crate) fn path_beside(
        &self,
        folder: &str,
        title: &str,
        gives_way: impl Fn(&Entity<'_>) -> bool,
        own: Option<&str>,
        taken: &[&str],
    ) -> Result<String, Refusal> {
        let refuse_holder = |holder: Option<Entity<'_>>| match holder {
            Some(holder)
                if fold(holder.title()) == fold(title)
                    && own != Some(holder.path())
                    && !gives_way(&holder) =>
            {
                let message =
                    format!("`{}` already has the title `{}`", holder.id(), excerpt(title));
                Err(Refusal::new(Code::EntityAlreadyExists, message)
                    .with_detail("id", holder.id())
                    .with_detail("file_path", holder.path()))
            }
            _ => Ok(()),
        };
        // A person may have filed the title under a name other than its slug.
        let by_title = self.snapshot.resolve_from_path(&paths::join(folder, "-"), title).file();
        refuse_holder(
            by_title
                .and_then(|it| self.entity(it))
                .filter(|it| paths::folder_of(it.path()) == folder),
        )?;

        for name in file_names_for(title) {
            let path = paths::join(folder, &name);
            let holder = self
                .snapshot
                .files_spelled_like(&path)
                .find(|it| own != Some(self.snapshot.path(*it)));
            match holder {
                Some(holder) => refuse_holder(self.entity(holder))?,
                None if taken.iter().any(|it| fold(it) == fold(&path)) => {}
                None if !self.is_reserved(&path) => return Ok(path),
                None => {}
            }
        }
        unreachable!("a folder has fewer files than there are numbers")
    }

    /// The target with which a note at `path` links to what a caller named, which may not exist.
    pub(crate) fn link_target(&self, path: &str, name: &str) -> String {
        let by_id = self.snapshot.entity_with_id(name);
        let name = name.trim();
        let name = name.strip_prefix("[[").and_then(|it| it.strip_suffix("]]")).unwrap_or(name);
        let by_link = || self.snapshot.resolve_from_path(path, name).file();
        let file = by_id
            .or_else(|| self.snapshot.entity_with_id(name))
            .or_else(by_link)
            .or_else(|| self.snapshot.find_entity(name));
        let known =
            file.filter(|it| self.may_read(*it)).and_then(|it| self.snapshot.link_target(path, it));
        let config = self.snapshot.config();
        known.unwrap_or_else(|| match config.split_mem_prefix(name) {
            Some((mem, rest)) if config.mem_of(path).is_some_and(|own| own.id == mem.id) => {
                rest.into()
            }
            Some((mem, rest)) => format!("{}:{rest}", mem.name),
            None => name.into(),
        })
    }

    /// The id of the entity or stub that an edge from `from` to what a caller named would end at.
    pub(crate) fn id_of_target(&self, from: &Entity<'_>, name: &str) -> String {
        let target = self.link_target(from.path(), name);
        let found = self.snapshot.resolve_from_path(from.path(), &target).file();
        let (mem, rest) =
            self.snapshot.config().split_mem_prefix(&target).unwrap_or((from.mem.config, &target));
        let known = found.and_then(|file| self.entity(file)).map(|entity| entity.id());
        known.unwrap_or_else(|| mem.entity_id(&paths::join(&mem.path, rest)))
    }

    /// `text` with each `[[id]]` as an ordinary link from `path`, since a mem's name may change.
    pub(crate) fn with_ordinary_links(&self, path: &str, text: &str) -> String {
        let names_mem = |link: &&Link| match self.snapshot.resolve_from_path(path, &link.target) {
            Resolution::File(found) => found.names_mem,
            _ => self.snapshot.config().split_mem_prefix(&link.target).is_some(),
        };
        // The line before keeps a leading `---` from reading as frontmatter.
        let source = format!(".\n\n{text}");
        let document = syntax::parse(&source);
        let by_id = document.links.iter().filter(|link| link.is_wiki()).filter(names_mem);
        let edits: Vec<TextEdit> = by_id
            .filter_map(|it| it.retarget(&source, &self.link_target(path, &it.target)))
            .collect();
        apply_edits(&source, &edits).unwrap_or(source).split_off(3)
    }

    /// The ids along the cycle that a link of an entity lies on, from the entity back to it.
    pub(crate) fn cycle(&self, entity: &Entity<'_>, link: usize) -> Vec<String> {
        const MOST_SHOWN: usize = 200;
        let cycle = self.snapshot.cycle_through(entity.file, link).unwrap_or_default();
        let shown = cycle
            .into_iter()
            .take(MOST_SHOWN)
            .filter_map(|file| self.node(graph::Node::Entity(file)));
        shown.map(|node| node.id()).collect()
    }

    pub(crate) fn linkable_mems(&self, entity: &Entity<'_>) -> Vec<&str> {
        self.mems()
            .filter(|mem| entity.mem.config.may_link_to(mem.config.id))
            .map(|mem| mem.name)
            .collect()
    }

    /// So that no folder is made beside one that differs only in case or Unicode form.
    fn existing_spelling(&self, folder: &str, name: &str) -> String {
        let path = paths::join(folder, name);
        if self.snapshot.files_under(&path).next().is_some() {
            return name.into();
        }
        let entries =
            std::fs::read_dir(self.workspace.absolute(folder)).into_iter().flatten().flatten();
        let mut names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.find(|known| fold(known) == fold(name)).unwrap_or_else(|| name.into())
    }
}

impl<'a> Entity<'a> {
    pub(crate) fn content(&self) -> &'a Content {
        self.content
    }

    pub(crate) fn is_archived(&self) -> bool {
        self.document.is_archived()
    }

    pub(crate) fn renamed(&self, title: &str, path: &str) -> Rename {
        Rename::Entity { file: self.file, title: title.into(), path: path.into() }
    }
}

impl Mem<'_> {
    /// The id that an entity at this workspace path has or would have.
    pub(crate) fn entity_id(&self, path: &str) -> String {
        self.config.entity_id(path)
    }

    pub(crate) fn relative<'p>(&self, path: &'p str) -> &'p str {
        self.config.relative(path)
    }
}
