//! "Did you mean" for names, at a cost that does not grow with the workspace.
//!
//! A typo leaves either the start or the end of a name intact, so the name that was meant is near
//! it in sorted order, forwards or backwards. Only those neighbours are compared.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::Builder;

use compact_str::CompactString;

use crate::config::{MemId, private_owner};
use crate::paths;
use crate::text::{fold, typo_distance};

const NEIGHBOURS: usize = 16;

/// A mem, and whether its private part is meant. A private note must not crowd out a shared one.
type Part = (MemId, bool);

/// A folded file name without `.md`, and the path of a file that has it.
type Entry = (Part, CompactString, Arc<str>);

pub(super) struct Suggestions {
    forwards: BTreeSet<Entry>,
    backwards: BTreeSet<Entry>,
}

impl Suggestions {
    pub fn new(files: &[(MemId, &Arc<str>)]) -> Suggestions {
        let entries = || files.iter().map(|(mem, path)| entry(*mem, path));
        let backwards = || entries().map(reversed).collect();
        // Not on rayon's threads, which may all be waiting for this.
        std::thread::scope(|scope| {
            let helper =
                (files.len() > 1000).then(|| Builder::new().spawn_scoped(scope, backwards));
            let forwards = entries().collect();
            let helped = helper.and_then(|it| it.ok()?.join().ok());
            Suggestions { forwards, backwards: helped.unwrap_or_else(backwards) }
        })
    }

    pub fn set(&mut self, mem: MemId, path: &Arc<str>, is_present: bool) {
        let entry = entry(mem, path);
        for (set, entry) in
            [(&mut self.forwards, entry.clone()), (&mut self.backwards, reversed(entry))]
        {
            if is_present {
                set.insert(entry);
            } else {
                set.remove(&entry);
            }
        }
    }

    /// The paths of the files whose name is a typo away from the last segment of `target`,
    /// the likeliest first.
    pub fn near(&self, mem: MemId, target: &str) -> Vec<&str> {
        let target = target.trim_end_matches('/').replace('\\', "/");
        let name = name_of(&target);
        let mut found = Vec::new();
        // `[[Cold proofing]]` is a near miss of `cold-proofing.md` whatever its length.
        let names = BTreeSet::from([name.replace([' ', '_'], "-").into(), name]);
        for (part, name) in names.iter().flat_map(|it| [((mem, false), it), ((mem, true), it)]) {
            let probe: Entry = (part, name.clone(), "".into());
            for (set, probe) in
                [(&self.forwards, probe.clone()), (&self.backwards, reversed(probe))]
            {
                let before = set.range(..&probe).rev().take(NEIGHBOURS);
                let neighbours = before.chain(set.range(&probe..).take(NEIGHBOURS));
                found.extend(neighbours.filter(|it| it.0 == part).filter_map(|(_, name, path)| {
                    Some((typo_distance(&probe.1, name)?, path.len(), &**path))
                }));
            }
        }
        found.sort_unstable();
        let mut seen = BTreeSet::new();
        found.into_iter().map(|(_, _, path)| path).filter(|path| seen.insert(*path)).collect()
    }
}

fn entry(mem: MemId, path: &Arc<str>) -> Entry {
    ((mem, private_owner(path).is_some()), name_of(path), path.clone())
}

fn name_of(path: &str) -> CompactString {
    fold(paths::without_note_extension(paths::file_name(path)))
}

fn reversed((part, name, path): Entry) -> Entry {
    (part, name.chars().rev().collect(), path)
}
