//! Making a project from its files, and from what an earlier run knew of them.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Disk, NameHashes, Project, Settings, name_hashes};
use crate::Content;
use crate::cache::{
    self, Cache, CacheParts, DiskAnswers, Facts, Identity, KeptResults, Places, ReadKey, Row,
    Stamp, changed_between,
};
use crate::config::{MemId, private_owner};
use crate::db::{Database, Db, FileId, Place};
use crate::file_data::{FileData, Origin};
use crate::name_table::NameTable;
use crate::resolve::{Exports, NameHash, Names};

/// A cache is written again once more than one file in so many would need work in the next run.
/// For fewer, that work is less than the writing.
const RENEWED_AT_ONE_IN: usize = 128;

/// A file that is to be loaded.
struct Listed {
    /// Its index among those that the caller gave.
    given: usize,
    path: Arc<str>,
    mem: MemId,
    stamp: Option<Stamp>,
    cached: Option<Cached>,
}

#[derive(Clone, Copy)]
struct Cached {
    row: usize,
    stamp: Option<Stamp>,
    places: Places,
}

struct Loaded {
    file: FileId,
    names: NameHashes,
    has_text: bool,
    /// Empty if the cache's facts of it hold.
    changed: Vec<ReadKey>,
}

impl Project {
    /// Files outside every mem are left out.
    pub fn new(
        settings: Arc<Settings>,
        disk: Arc<dyn Disk>,
        files: Vec<(Arc<str>, Content)>,
    ) -> Project {
        let (paths, contents): (_, Vec<_>) =
            files.into_iter().map(|it| ((it.0, None), it.1)).unzip();
        let reader = || |index: usize, _: &str| contents[index].clone();
        Project::load(settings, disk, paths, None, reader).0
    }

    /// Like `new`, but parses each text while it is still in the processor's cache. Each thread
    /// makes a `reader`, which is given a path and its index in `files`.
    ///
    /// With a `cache`, which may be empty, `files` are sorted, and one with the stamp that it had then
    /// is not read until its text is needed. Also gives the cache for the next run, if that is due.
    pub fn load<Read: FnMut(usize, &str) -> Content>(
        settings: Arc<Settings>,
        disk: Arc<dyn Disk>,
        files: Vec<(Arc<str>, Option<Stamp>)>,
        cache: Option<Cache>,
        reader: impl Fn() -> Read + Sync + Send,
    ) -> (Project, Option<CacheParts>) {
        let (uses_cache, cache) = (cache.is_some(), cache.unwrap_or_else(Cache::empty));
        let origin = Arc::new(Origin { settings, disk, cache, outdated: Mutex::default() });
        let (rows, disk_answers) = origin.cache.rows().unwrap_or_default();
        let mut listed = pair(&origin.settings, files, &rows);

        let db = Mutex::new(Database::new(origin.clone()));
        let loaded: Vec<Loaded> = (listed.par_iter().enumerate())
            .map_init(
                || (db.lock().clone(), reader()),
                |(db, read), (index, file)| load_file(db, index, file, !rows.is_empty(), read),
            )
            .collect();
        // Why a file could not be read is not in its stamp, so it is tried again in every run.
        for (listed, _) in listed.iter_mut().zip(&loaded).filter(|(_, loaded)| !loaded.has_text) {
            listed.stamp = None;
        }
        let mut project = Project::of_files(db, &listed, &loaded);
        if !rows.is_empty() {
            project.kept = kept_results(&project, &origin, &rows, &listed, &loaded, disk_answers);
        }
        if !uses_cache || !project.is_cache_due(&listed) {
            return (project, None);
        }
        let stamps = Vec::from_iter(listed.iter().map(|it| it.stamp));
        let renewed = cache::renew(&project.snapshot(), &stamps);
        // Results of another text than the facts are of must not be kept.
        let Some((parts, kept)) = renewed.filter(|_| !project.has_outdated_files()) else {
            return (project, None);
        };
        project.kept = kept;
        (project, Some(parts))
    }

    fn of_files(mut db: Mutex<Database>, listed: &[Listed], loaded: &[Loaded]) -> Project {
        let list_names = || NameTable::new(loaded.iter().map(|it| (it.file, &it.names[..])));
        let list_files = || {
            let (mut present, mut removed) =
                (Vec::with_capacity(listed.len()), FxHashMap::default());
            for (listed, loaded) in listed.iter().zip(loaded) {
                match loaded.names.is_empty() {
                    true => _ = removed.insert(listed.path.clone(), loaded.file),
                    false => present.push((listed.path.clone(), loaded.file)),
                }
            }
            (present.into_iter().collect(), removed)
        };
        let (names, (present, removed)) = rayon::join(list_names, list_files);
        db.get_mut().shared().names.get_or_init(|| names);
        Project::with_files(db, loaded.iter().map(|it| it.file).collect(), present, removed)
    }

    fn is_cache_due(&self, listed: &[Listed]) -> bool {
        let needs_work = |(listed, file): &(&Listed, &FileId)| {
            let has_new_stamp = listed.stamp.is_some()
                && listed.cached.is_none_or(|cached| cached.stamp != listed.stamp);
            private_owner(&listed.path).is_none()
                && (has_new_stamp || self.kept.of(**file).is_none())
        };
        let outdated =
            listed.par_iter().zip(&self.ids).with_min_len(4096).filter(needs_work).count();
        let removed = self.kept.files.iter().filter(|file| file.is_none()).count();
        (outdated + removed) * RENEWED_AT_ONE_IN > listed.len()
    }
}

/// Finds the row of each file.
fn pair(
    settings: &Settings,
    files: Vec<(Arc<str>, Option<Stamp>)>,
    rows: &[(Row, Places)],
) -> Vec<Listed> {
    let (mut listed, mut rows) =
        (Vec::with_capacity(files.len()), rows.iter().enumerate().peekable());
    for (given, (path, stamp)) in files.into_iter().enumerate() {
        let Some(mem) = settings.config.mem_of(&path) else { continue };
        while rows.next_if(|(_, (row, _))| row.path < &*path).is_some() {}
        let row = rows.next_if(|(_, (row, _))| row.path == &*path);
        let cached = row.map(|(number, (row, places))| Cached {
            row: number,
            stamp: row.stamp,
            places: *places,
        });
        listed.push(Listed { given, path, mem: mem.id, stamp, cached });
    }
    listed
}

fn load_file(
    db: &Database,
    index: usize,
    Listed { given, path, mem, stamp, cached }: &Listed,
    notes_changes: bool,
    read: &mut impl FnMut(usize, &str) -> Content,
) -> Loaded {
    let (origin, mem) = (&db.shared().origin, *mem);
    let place = Place { index: index as u32, path: path.clone(), mem };
    let facts = cached.and_then(|it| origin.cache.facts(&it.places));
    let old = facts.as_ref().and_then(names_and_exports);
    let is_trusted =
        old.is_some() && stamp.is_some() && cached.is_some_and(|it| it.stamp == *stamp);
    let content = if is_trusted { None } else { Some(read(*given, path)) };
    let is_same =
        |facts: &Facts| content.as_ref().is_none_or(|it| it.digest() == facts.summary.digest);
    let (old_names, old_exports) = match (facts.filter(is_same), old) {
        (Some(Facts { summary, .. }), Some((names, exports))) => {
            let data =
                FileData::unread(origin, path.clone(), mem, summary, cached.map(|it| it.places));
            let file = db.new_file(place, data, exports);
            return Loaded { file, names, has_text: summary.has_text, changed: Vec::new() };
        }
        (_, old) => old.unwrap_or_default(),
    };
    let (data, exports) =
        FileData::parsed(origin, path.clone(), mem, content.unwrap_or(Content::Missing));
    let names = name_hashes(origin.settings.config.mem(mem), path, &data, &exports);
    let (has_text, mut changed) = (data.summary().has_text, Vec::new());
    if notes_changes {
        let old = Identity { names: &old_names, exports: &old_exports };
        changed = changed_between(path, old, Identity { names: &names, exports: &exports });
    }
    Loaded { file: db.new_file(place, data, exports), names, has_text, changed }
}

fn names_and_exports(facts: &Facts) -> Option<(NameHashes, Exports)> {
    let names = facts.names.each().map(|it| NameHash(u64::from_le_bytes(it))).collect();
    Some((names, postcard::from_bytes(facts.exports.0).ok()?))
}

/// The results of the cache, with all that has changed since they were made.
fn kept_results(
    project: &Project,
    origin: &Origin,
    rows: &[(Row, Places)],
    listed: &[Listed],
    loaded: &[Loaded],
    answers: DiskAnswers,
) -> KeptResults {
    let mut kept = KeptResults {
        bytes: origin.cache.index().clone(),
        places: Vec::from_iter(
            listed.iter().map(|it| it.cached.map(|it| it.places.results).unwrap_or_default()),
        ),
        files: vec![None; rows.len()],
        changed: loaded.iter().flat_map(|it| &it.changed).copied().collect(),
    };
    for (listed, loaded) in listed.iter().zip(loaded) {
        if let Some(cached) = listed.cached {
            kept.files[cached.row] = Some(loaded.file);
        }
    }
    for ((row, places), _) in rows.iter().zip(&kept.files).filter(|(_, file)| file.is_none()) {
        let (names, exports) =
            origin.cache.facts(places).as_ref().and_then(names_and_exports).unwrap_or_default();
        let gone = Identity { names: &[], exports: &Exports::default() };
        kept.changed.extend(changed_between(
            row.path,
            Identity { names: &names, exports: &exports },
            gone,
        ));
    }

    let snapshot = project.snapshot();
    let on_disk = snapshot.map_stretches(&answers.exists, |snapshot, answers| {
        let changed =
            answers.iter().filter(|(path, then)| snapshot.db().exists_on_disk(path) != *then);
        Vec::from_iter(changed.map(|(path, _)| ReadKey::on_disk(path)))
    });
    let left_out =
        answers.left_out.iter().filter(|(name, then)| snapshot.db().left_out(name) != *then);
    kept.changed
        .extend(on_disk.into_iter().flatten().chain(left_out.map(|it| ReadKey::left_out(&it.0))));
    kept
}
