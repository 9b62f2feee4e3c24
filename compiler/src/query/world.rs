//! All that an expression can learn of the workspace.

use std::cell::{Cell, OnceCell, RefCell};

use compact_str::CompactString;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::Note;
use super::values::Date;
use super::{Evaluator, Expression, Fact, File, Problem, Row, Value};
use crate::schema::EntityType;
use crate::syntax::Document;
use crate::syntax::abridged::Part;
use crate::{FileData, FileId, Snapshot, paths};

/// Files are given by their `FileId::index`.
pub(crate) trait World {
    fn read(&self, file: u32, fact: Fact) -> Value;

    /// The file that a link with this target leads to.
    fn find(&self, target: &str) -> Option<File>;

    /// If not, links compare by their spelling.
    fn resolves_links(&self) -> bool {
        true
    }
}

/// For each text that a query searches for, the files that have it.
pub(super) type Hits = FxHashMap<CompactString, FxHashSet<u32>>;

/// A project without the files that are not `known`: a link to one is broken, and no list has one.
pub(crate) struct ProjectWorld<'a> {
    snapshot: &'a Snapshot<'a>,
    known: &'a dyn Fn(FileId) -> bool,
    /// The folders from which `link("name")` is resolved. The first that finds a file counts.
    origins: &'a [String],
    zone: &'a TimeZone,
    hits: Option<&'a Hits>,
    /// By relationship and goal, the files from which it is reached.
    reaching: RefCell<FxHashMap<(CompactString, u32), FxHashSet<u32>>>,
    /// Most reads are of the note that was read just before.
    latest: Cell<Option<Parts<'a>>>,
}

#[derive(Clone, Copy)]
struct Parts<'a> {
    file: FileId,
    path: &'a str,
    data: &'a FileData,
    entity_type: Option<&'a EntityType>,
}

impl<'a> ProjectWorld<'a> {
    pub fn new(
        snapshot: &'a Snapshot<'a>,
        known: &'a dyn Fn(FileId) -> bool,
        origins: &'a [String],
        zone: &'a TimeZone,
    ) -> ProjectWorld<'a> {
        let (reaching, latest) = Default::default();
        ProjectWorld { snapshot, known, origins, zone, hits: None, reaching, latest }
    }

    pub(super) fn with_hits(self, hits: &'a Hits) -> ProjectWorld<'a> {
        ProjectWorld { hits: Some(hits), ..self }
    }

    pub fn file(&self, file: FileId) -> File {
        File { index: file.index, path: self.snapshot.path(file).clone() }
    }

    fn known_file(&self, file: FileId) -> Option<File> {
        if (self.known)(file) { Some(self.file(file)) } else { None }
    }

    /// A file that is no note reads as an empty one.
    pub fn with_note<T>(&self, file: FileId, read: impl FnOnce(&Note) -> T) -> T {
        self.with_part(file, None, read)
    }

    /// Like `with_note`, but with a `part` it need not read the file.
    fn with_part<T>(&self, file: FileId, part: Option<Part>, read: impl FnOnce(&Note) -> T) -> T {
        static EMPTY: std::sync::LazyLock<Document> = std::sync::LazyLock::new(Document::default);
        let Parts { path, data, entity_type, .. } = match self.latest.get() {
            Some(parts) if parts.file == file => parts,
            _ => self.parts(file),
        };
        let targets = OnceCell::new();
        let target = |link: usize| {
            let targets = targets.get_or_init(|| self.snapshot.targets(file));
            self.known_file(targets[targets.binary_search_by_key(&link, |it| it.link).ok()?].file)
        };
        let read = |text: &str, document: &Document| {
            read(&Note { path, text, document, entity_type, zone: self.zone, target: &target })
        };
        match part {
            _ if !paths::is_note(path) => read("", &EMPTY),
            Some(part) => data.with_part(part, read),
            None => read(data.content().shown_text(), data.document()),
        }
    }

    fn parts(&self, file: FileId) -> Parts<'a> {
        let (snapshot, path) = (self.snapshot, self.snapshot.path(file));
        let parts = Parts {
            file,
            path,
            data: snapshot.data(file),
            entity_type: snapshot.type_definition(file),
        };
        self.latest.set(Some(parts));
        parts
    }

    fn files(&self, files: impl Iterator<Item = FileId>) -> Vec<File> {
        files.filter_map(|file| self.known_file(file)).collect()
    }

    fn size(&self, file: FileId) -> Option<usize> {
        match self.snapshot.summary(file) {
            summary if summary.has_text => Some(summary.size as usize),
            _ => usize::try_from(self.snapshot.metadata(file)?.size).ok(),
        }
    }
}

impl World for ProjectWorld<'_> {
    fn read(&self, index: u32, fact: Fact) -> Value {
        let (snapshot, file) = (self.snapshot, self.snapshot.file_at(index));
        let date = |time: Option<Timestamp>| {
            time.map_or(Value::Null, |it| Value::Date(Date::of_instant(it, self.zone)))
        };
        match fact {
            Fact::Id if snapshot.is_entity(file) => Value::text(snapshot.id(file).as_str()),
            Fact::Mem => Value::text(&snapshot.mem(file).name),
            Fact::Size => self.size(file).map_or(Value::Null, Value::count),
            Fact::Modified => date(snapshot.metadata(file).map(|it| it.modified)),
            Fact::Created => date(snapshot.metadata(file).map(|it| it.created)),
            Fact::Related(name) => {
                let links = snapshot.linked_files(file).into_iter();
                let related = links.filter(|(to, by)| name == *by && snapshot.is_entity(*to));
                Value::list(self.files(related.map(|it| it.0)).into_iter().map(Value::File))
            }
            Fact::Incoming(name) => {
                let sources = snapshot.link_index().sources(index, name.as_deref());
                let mut files = self.files(sources.map(|it| snapshot.file_at(it)));
                files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
                files.dedup_by_key(|it| it.index);
                Value::list(files.into_iter().map(Value::File))
            }
            Fact::Reaches(name, goal) => {
                let mut reaching = self.reaching.borrow_mut();
                let files = reaching.entry((name, goal)).or_insert_with_key(|(name, goal)| {
                    snapshot
                        .link_index()
                        .reaching(name, *goal, &|it| (self.known)(snapshot.file_at(it)))
                });
                Value::Boolean(files.contains(&index))
            }
            Fact::Matches(words) => Value::Boolean(
                self.hits.and_then(|it| it.get(&words)).is_some_and(|it| it.contains(&index)),
            ),
            Fact::Title if paths::is_note(snapshot.path(file)) => Value::text(snapshot.title(file)),
            fact => self.with_part(file, fact.part(), |note| note.read(&fact)),
        }
    }

    fn find(&self, target: &str) -> Option<File> {
        if target.is_empty() {
            return None;
        }
        let mut found = self
            .origins
            .iter()
            .map(|origin| self.snapshot.resolve_from_folder(origin, target).file());
        // `file.path` starts at the top of the workspace, and a link at that of a mem.
        found
            .find_map(|it| self.known_file(it?))
            .or_else(|| self.known_file(self.snapshot.file(target)?))
    }
}

/// Whether a type's `match` holds for a note. Types decide the names that links are resolved by, so
/// this cannot wait for links to be resolved.
pub(crate) fn note_matches(
    condition: &Expression,
    path: &str,
    text: &str,
    document: &Document,
) -> bool {
    matches_alone(condition, path, &|fact| read_alone(path, text, document, fact)).unwrap_or(false)
}

/// The error is why a `match` that does not hold cannot be worked out for this note.
pub(crate) fn try_match(
    condition: &Expression,
    path: &str,
    data: &FileData,
) -> Result<bool, Problem> {
    matches_alone(condition, path, &|fact| match fact.part() {
        Some(part) => data.with_part(part, |text, document| read_alone(path, text, document, fact)),
        None => read_alone(path, data.content().shown_text(), data.document(), fact),
    })
}

fn read_alone(path: &str, text: &str, document: &Document, fact: &Fact) -> Value {
    Note { path, text, document, entity_type: None, zone: &TimeZone::UTC, target: &|_| None }
        .read(fact)
}

fn matches_alone(
    condition: &Expression,
    path: &str,
    read: &dyn Fn(&Fact) -> Value,
) -> Result<bool, Problem> {
    struct Alone<'a>(&'a dyn Fn(&Fact) -> Value);

    impl World for Alone<'_> {
        fn read(&self, _: u32, fact: Fact) -> Value {
            self.0(&fact)
        }

        fn find(&self, _: &str) -> Option<File> {
            None
        }

        fn resolves_links(&self) -> bool {
            false
        }
    }

    let world = Alone(read);
    let no_clock = ZonedDateTime::default();
    let mut evaluator = Evaluator::new(&world, &no_clock);
    evaluator.start_row(Row::of(File { index: 0, path: path.into() }));
    let holds = evaluator.evaluate(condition).map_err(|limit| *limit)?.is_truthy();
    match evaluator.take_fault() {
        Some(problem) if !holds => Err(problem),
        _ => Ok(holds),
    }
}
