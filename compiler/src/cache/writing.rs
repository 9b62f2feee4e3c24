//! Checking every file whose results do not hold, and encoding all of them.

use super::results::{encode_findings, encode_targets};
use super::{
    ByteRange, Bytes, CacheParts, DiskAnswers, Facts, KeptResults, ReadKey, Results, Row, Stamp,
    encode,
};
use crate::config::private_owner;
use crate::project::{Mention, name_hashes};
use crate::rules::{self, house};
use crate::syntax::abridged;
use crate::{FileId, Snapshot, db, resolve};

/// Bounds the memory that the files take while they wait to be entered.
const AT_ONCE: usize = 4096;

struct Encoded {
    facts: Vec<u8>,
    results: Vec<u8>,
    head: Vec<u8>,
    links: Vec<u8>,
}

/// The cache of a project that has just been loaded, and its results. `stamps` is by `FileId::index`.
/// Private notes are left out. `None` if it would be too large.
pub(crate) fn renew(
    snapshot: &Snapshot,
    stamps: &[Option<Stamp>],
) -> Option<(CacheParts, KeptResults)> {
    let is_shared = |file: &FileId| private_owner(snapshot.path(*file)).is_none();
    let files = Vec::from_iter(snapshot.files().filter(is_shared));
    let mut rows = vec![None; snapshot.file_id_limit()];
    (0..).zip(&files).for_each(|(row, file)| rows[file.index()] = Some(row));

    let (mut parts, mut results) = (CacheParts::default(), Vec::new());
    let mut places = vec![ByteRange::default(); rows.len()];
    for files in files.chunks(AT_ONCE) {
        let encoded =
            snapshot.map_files(files, |snapshot, file| Encoded::of(snapshot, file, &rows));
        for (file, encoded) in files.iter().zip(encoded) {
            let row = Row {
                path: snapshot.path(*file),
                stamp: stamps[file.index()],
                facts: Bytes(&encoded.facts),
                results: Bytes(&encoded.results),
                head_length: encoded.head.len() as u32,
                links_length: encoded.links.len() as u32,
            };
            encode(&Some(row), &mut parts.index);
            parts.heads.extend(&encoded.head);
            parts.links.extend(&encoded.links);
            places[file.index()] =
                ByteRange { start: results.len() as u32, length: encoded.results.len() as u32 };
            results.extend(&encoded.results);
        }
        u32::try_from(parts.index.len() + parts.heads.len() + parts.links.len()).ok()?;
    }
    let files = files.into_iter().map(Some).collect();
    let kept = KeptResults { bytes: results.into(), places, files, changed: Default::default() };
    encode(&None::<Row>, &mut parts.index);
    encode(&disk_answers(snapshot, &kept), &mut parts.index);
    Some((parts, kept))
}

impl Encoded {
    fn of(snapshot: &Snapshot, file: FileId, rows: &[Option<u32>]) -> Encoded {
        let (data, cache) = (snapshot.data(file), &snapshot.db().shared().origin.cache);
        let results = results(snapshot, file, rows).unwrap_or_default();
        if let Some((places, _)) = data.cached() {
            let (head, links) = (cache.head(places).to_vec(), cache.links(places).to_vec());
            if !data.summary().has_text || !(head.is_empty() || links.is_empty()) {
                return Encoded {
                    facts: places.facts.of(&cache.index).to_vec(),
                    results,
                    head,
                    links,
                };
            }
        }
        let (mut head, mut links) = (Vec::new(), Vec::new());
        if let Some(text) = data.content().text() {
            head.reserve(1024);
            links.reserve(512);
            abridged::encode_head(text, data.document(), &mut head);
            abridged::encode_links(text, data.document(), &mut links);
        }
        Encoded { facts: facts(snapshot, file), results, head, links }
    }
}

fn facts(snapshot: &Snapshot, file: FileId) -> Vec<u8> {
    let (data, exports) = (snapshot.data(file), snapshot.exports(file));
    let names = name_hashes(snapshot.mem(file), snapshot.path(file), data, exports);
    let names = Vec::from_iter(names.iter().flat_map(|name| name.0.to_le_bytes()));
    let mentions = Mention::in_file(snapshot.config(), data);
    let mentions = Vec::from_iter(mentions.iter().flat_map(|it| it.0.to_le_bytes()));
    let (mut encoded_exports, mut bytes) = (Vec::with_capacity(128), Vec::with_capacity(256));
    encode(exports, &mut encoded_exports);
    let facts = Facts {
        summary: *data.summary(),
        exports: Bytes(&encoded_exports),
        names: Bytes(&names),
        mentions: Bytes(&mentions),
    };
    encode(&facts, &mut bytes);
    bytes
}

fn results(snapshot: &Snapshot, file: FileId, rows: &[Option<u32>]) -> Option<Vec<u8>> {
    let (db, kept) = (snapshot.db(), snapshot.kept());
    let (reads, obeyed_rules, targets, findings);
    if let Some(known) = kept.of(file) {
        (reads, obeyed_rules) = (known.reads.0.to_vec(), known.obeyed_rules);
        (targets, findings) = (kept.targets(&known)?, kept.findings(&known, snapshot.settings())?);
    } else {
        let mut keys;
        ((targets, findings), keys) = db.log().record(|| {
            let source = db::source(db, file.input);
            let resolutions = resolve::resolve_links(db, source, snapshot.document(file));
            let mut found = Vec::new();
            if snapshot.is_checked(file) {
                found = rules::check_file_with(db, file.input, &resolutions);
                found = snapshot.as_reported(file, found, &|_| true);
            }
            (snapshot.targets_with(file, &resolutions), found)
        });
        if keys.contains(&ReadKey::UNTRACKED) {
            return None;
        }
        obeyed_rules = obeyed_house_rules(snapshot, file, &mut keys);
        keys.sort_unstable();
        keys.dedup();
        reads = Vec::from_iter(keys.iter().flat_map(|key| key.0.to_le_bytes()));
    }
    let (targets, findings) = (encode_targets(&targets, rows)?, encode_findings(&findings, rows)?);
    let (reads, targets, findings) = (Bytes(&reads), Bytes(&targets), Bytes(&findings));
    let mut bytes = Vec::with_capacity(256);
    encode(&Results { reads, obeyed_rules, targets, findings }, &mut bytes);
    Some(bytes)
}

/// A rule that asks for the date, or for what links here, is judged on every run.
fn obeyed_house_rules(snapshot: &Snapshot, file: FileId, keys: &mut Vec<ReadKey>) -> u64 {
    let (rules, mut obeyed) = (snapshot.schemas(snapshot.mem(file).id).house_rules(), 0);
    for (index, rule) in rules.iter().enumerate().take(64) {
        if rule.reads_outside || rule.nodes().any(|it| it.needs_link_index()) {
            continue;
        }
        let (is_obeyed, reads) = snapshot.db().log().record(|| {
            !house::applies(snapshot, file, rule)
                || house::judge(snapshot, file, rule, None, None).is_empty()
        });
        if is_obeyed && !reads.contains(&ReadKey::UNTRACKED) {
            obeyed |= 1 << index;
            keys.extend(reads);
        }
    }
    obeyed
}

/// Only those that some file still depends on.
fn disk_answers(snapshot: &Snapshot, kept: &KeptResults) -> DiskAnswers {
    let (db, shared) = (snapshot.db(), snapshot.db().shared());
    let exists = shared.disk_slots.iter().map(|it| (it.key().to_string(), it.exists(db)));
    let left_out =
        shared.left_out_slots.iter().map(|it| (it.key().to_string(), it.paths(db).clone()));
    let mut answers = DiskAnswers { exists: exists.collect(), left_out: left_out.collect() };

    let on_disk = answers.exists.iter().map(|it| ReadKey::on_disk(&it.0));
    let left_out = answers.left_out.iter().map(|it| ReadKey::left_out(&it.0));
    let mut unread = rustc_hash::FxHashSet::from_iter(on_disk.chain(left_out));
    for results in snapshot.files().filter_map(|file| kept.of(file)) {
        if unread.is_empty() {
            break;
        }
        results.reads.each().for_each(|key| _ = unread.remove(&ReadKey(u32::from_le_bytes(key))));
    }
    answers.exists.retain(|it| !unread.contains(&ReadKey::on_disk(&it.0)));
    answers.left_out.retain(|it| !unread.contains(&ReadKey::left_out(&it.0)));
    answers
}
