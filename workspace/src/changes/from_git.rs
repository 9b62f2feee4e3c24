//! The texts of a change that was made on another clone, as far as git has them.

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::Content;

use super::versions::spelled_as;
use super::{Change, FileRecord};
use crate::disk::relative;
use crate::ids::ContentHash;
use crate::state::Layout;
use crate::{exposure, git};

impl Change {
    /// Looks in the repository for the texts that the record lacks.
    pub fn find_texts_in_git(&mut self, layout: &Layout) {
        let lacking = self.files.iter().filter(|file| file.lacks_text());
        let paths = Vec::from_iter(lacking.flat_map(FileRecord::paths));
        let paths = Vec::from_iter(paths.into_iter().filter(|it| !Layout::is_local(it)));
        if paths.is_empty() || git::repository_of(layout.root()).is_none() {
            return;
        }
        let mut wanted = FxHashSet::default();
        for file in self.files.iter().filter(|file| file.lacks_text()) {
            wanted.extend(file.hash_before.iter().chain(&file.hash_after).cloned());
        }
        let found = texts_with_hashes(layout, &paths, wanted);
        for file in self.files.iter_mut().filter(|file| file.lacks_text()) {
            file.from_git =
                [&file.hash_before, &file.hash_after].map(|it| found.get(it.as_ref()?).cloned());
        }
    }
}

/// Goes through the committed versions of the files, the newest first, until all are found.
fn texts_with_hashes(
    layout: &Layout,
    paths: &[&str],
    mut wanted: FxHashSet<ContentHash>,
) -> FxHashMap<ContentHash, Content> {
    /// How many versions of each file are in memory at a time.
    const VERSIONS_AT_ONCE: usize = 4;
    let filtered = exposure::filtered(layout.root(), paths);
    let mut found = FxHashMap::default();
    for versions in versions_of(layout, paths).chunks(VERSIONS_AT_ONCE * paths.len()) {
        let (behind_filter, plain): (Vec<_>, Vec<_>) =
            versions.iter().partition(|it| filtered.contains(it.1.as_str()));
        let checked_out = behind_filter.iter().filter_map(|(blob, path)| {
            git::checked_out(layout.root(), blob, &in_repository(layout, path)).ok()
        });
        let stored = git::read_objects(layout.root(), plain.iter().map(|it| it.0.as_str()));
        for bytes in stored.unwrap_or_default().into_iter().flatten().chain(checked_out) {
            let content = Content::from_bytes(&bytes);
            if let Some((hash, content)) = spelled_as(&content, |hash| wanted.contains(hash)) {
                wanted.remove(&hash);
                found.insert(hash, content);
            }
        }
        if wanted.is_empty() {
            break;
        }
    }
    found
}

/// Each blob with its workspace path.
fn versions_of(layout: &Layout, paths: &[&str]) -> Vec<(String, String)> {
    let log =
        ["log", "--all", "--full-history", "-m", "--root", "--no-renames", "--no-show-signature"];
    let raw = ["--format=", "--raw", "--no-abbrev", "--relative", "-z", "--stdin"];
    let lines = paths.iter().filter(|path| !path.contains(['\n', '\r']));
    let input = String::from_iter(["--"].iter().chain(lines).flat_map(|it| [it, "\n"]));
    let output = git::run(layout.root(), &[&log[..], &raw].concat(), input.as_bytes());
    let fields = git::fields(&output.unwrap_or_default());
    // Each is `:MODE MODE BLOB BLOB STATUS`, and then the path.
    let versions = fields.chunks_exact(2).filter_map(|it| Some((it[0].split(' ').nth(3)?, &it[1])));
    let mut seen = FxHashSet::default();
    let versions =
        versions.filter(|(blob, _)| blob.bytes().any(|it| it != b'0') && seen.insert(*blob));
    versions.map(|(blob, path)| (blob.to_owned(), path.clone())).collect()
}

/// `--path` starts at the top of the work tree.
fn in_repository(layout: &Layout, path: &str) -> String {
    let top = git::repository_of(layout.root()).unwrap_or(layout.root());
    relative(top, &layout.absolute(path)).unwrap_or_default()
}
