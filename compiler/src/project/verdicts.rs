//! Which house rules an edit wakes, in which notes.
//!
//! A rule that reads only its own note needs no record. For any other, each fact that it read is kept
//! with a hash of its value. An edit compares the facts of the edited files, so typing in the body of
//! a note wakes none of the rules that read its `status`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::mentions::Mention;
use crate::graph::LinkChanges;
use crate::query::{Fact, Value};
use crate::rules::house;
use crate::{FileId, Project, Snapshot};

/// A `FileId::index`, and the index of a rule among those of its mem.
type Check = (u32, u32);
/// A `FileId::index`, and an index in `Verdicts::facts`.
type Read = (u32, u32);

#[derive(Default)]
pub(super) struct Verdicts {
    facts: IndexSet<Fact, FxBuildHasher>,
    records: FxHashMap<Check, Record>,
    hashes: BTreeMap<Read, u64>,
    readers: BTreeSet<(Read, Check)>,
    lookups: BTreeSet<(Mention, Check)>,
}

struct Record {
    holds: bool,
    reads: Box<[Read]>,
    names: Box<[Mention]>,
}

/// A verdict that depends on other files.
struct Judgement {
    holds: bool,
    reads: Vec<(u32, Fact, u64)>,
    names: Vec<Mention>,
}

type Judged = Vec<(Check, Option<Judgement>)>;

const FIRST: Check = (0, 0);
const LAST: Check = (u32::MAX, u32::MAX);

impl Project {
    /// `touched` are the files whose own facts may differ, and `names` the keys of the links that may
    /// lead elsewhere. Returns the files that were judged again.
    pub(super) fn update_verdicts(
        &mut self,
        touched: &FxHashSet<FileId>,
        names: &[Mention],
    ) -> Vec<FileId> {
        let mut changes = LinkChanges::default();
        if self.link_index.get().is_some() {
            let files = Vec::from_iter(touched.iter().copied());
            let links =
                self.snapshot().map_files(&files, |snapshot, file| snapshot.file_links(file));
            changes =
                self.link_index.get_mut().map(|index| index.update(links)).unwrap_or_default();
        }
        let rejudge =
            |verdicts: &Verdicts| verdicts.rejudge(&self.snapshot(), touched, &changes, names);
        let judged = self.verdicts.get().map(rejudge).unwrap_or_default();
        let files = judged.iter().map(|((file, _), _)| self.ids[*file as usize]).collect();
        if let Some(verdicts) = self.verdicts.get_mut() {
            verdicts.record(judged);
        }
        files
    }
}

impl<'a> Snapshot<'a> {
    /// False also where there is no record, as in a project that has not been edited.
    pub(crate) fn is_known_to_obey(&self, file: FileId, rule: usize) -> bool {
        let record =
            self.project.verdicts.get().and_then(|it| it.records.get(&(file.index, rule as u32)));
        record.is_some_and(|it| it.holds)
    }

    pub(super) fn verdicts(&self) -> &'a Verdicts {
        let cell = &self.project.verdicts;
        if cell.get().is_some() || self.settings().house_rules().next().is_none() {
            return cell.get_or_init(Verdicts::default);
        }
        self.prepare_house_rules();
        self.built_once(cell, Verdicts::judge_file, |files| {
            let mut verdicts = Verdicts::default();
            files.into_iter().for_each(|judged| verdicts.record(judged));
            verdicts
        })
    }

    /// Builds on all cores what the first rule to need it would build on one.
    pub(super) fn prepare_house_rules(&self) {
        if self.settings().house_rules().flat_map(|it| it.nodes()).any(|it| it.needs_link_index()) {
            self.link_index();
        }
    }
}

impl Verdicts {
    fn rejudge(
        &self,
        snapshot: &Snapshot,
        touched: &FxHashSet<FileId>,
        links: &LinkChanges,
        names: &[Mention],
    ) -> Judged {
        let readers = |read: Read| self.readers.range((read, FIRST)..=(read, LAST)).map(|it| it.1);
        let mut woken = BTreeSet::new();
        for file in touched.iter().map(|it| it.index).chain(links.reaching.iter().copied()) {
            for (read, hash) in self.hashes.range((file, 0)..=(file, u32::MAX)) {
                let fact = &self.facts[read.1 as usize];
                if !matches!(fact, Fact::Incoming(_))
                    && *hash != hash_of(&house::read_fact(snapshot, file, fact.clone()))
                {
                    woken.extend(readers(*read));
                }
            }
        }
        for (target, relationship) in &links.targets {
            for fact in [Fact::Incoming(None), Fact::Incoming(Some(relationship.clone()))] {
                woken.extend(
                    self.facts
                        .get_index_of(&fact)
                        .into_iter()
                        .flat_map(|it| readers((*target, it as u32))),
                );
            }
        }
        for name in names {
            woken.extend(self.lookups.range((*name, FIRST)..=(*name, LAST)).map(|it| it.1));
        }
        for file in touched {
            for (index, rule) in
                snapshot.schemas(snapshot.mem(*file).id).house_rules().iter().enumerate()
            {
                let check = (file.index, index as u32);
                if self.records.contains_key(&check) != house::applies(snapshot, *file, rule) {
                    woken.insert(check);
                }
            }
        }
        let judge_all = |snapshot: &Snapshot, checks: &[Check]| {
            Vec::from_iter(checks.iter().map(|it| (*it, judge(snapshot, *it))))
        };
        snapshot.map_stretches(&Vec::from_iter(woken), judge_all).into_iter().flatten().collect()
    }

    /// Every check of one file that needs a record.
    fn judge_file(snapshot: &Snapshot, file: FileId) -> Judged {
        let checks = (0..snapshot.schemas(snapshot.mem(file).id).house_rules().len())
            .map(|it| (file.index, it as u32));
        checks.map(|check| (check, judge(snapshot, check))).filter(|it| it.1.is_some()).collect()
    }

    fn record(&mut self, judged: Judged) {
        for (check, judgement) in judged {
            self.forget(check);
            let Some(Judgement { holds, reads, names }) = judgement else { continue };
            let enter = |(file, fact, hash)| {
                let read = (file, self.facts.insert_full(fact).0 as u32);
                self.hashes.insert(read, hash);
                self.readers.insert((read, check));
                read
            };
            let reads = reads.into_iter().map(enter).collect();
            self.lookups.extend(names.iter().map(|name| (*name, check)));
            self.records.insert(check, Record { holds, reads, names: names.into() });
        }
    }

    fn forget(&mut self, check: Check) {
        let Some(Record { reads, names, .. }) = self.records.remove(&check) else { return };
        for read in reads {
            self.readers.remove(&(read, check));
            if self.readers.range((read, FIRST)..=(read, LAST)).next().is_none() {
                self.hashes.remove(&read);
            }
        }
        for name in names {
            self.lookups.remove(&(name, check));
        }
    }
}

fn judge(snapshot: &Snapshot, (index, rule): Check) -> Option<Judgement> {
    let file = snapshot.file_at(index);
    let rule = &snapshot.schemas(snapshot.mem(file).id).house_rules()[rule as usize];
    if !house::applies(snapshot, file, rule) {
        return None;
    }
    let reads = RefCell::default();
    let holds = house::judge(snapshot, file, rule, None, Some(&reads)).is_empty();
    let house::Reads { facts, names } = reads.into_inner();
    let is_own = |(file, fact): &(u32, Fact)| {
        *file == index && !matches!(fact, Fact::Incoming(_) | Fact::Reaches(..))
    };
    if names.is_empty() && facts.keys().all(is_own) {
        return None;
    }
    // The link index tells when these change, and a hub has very many.
    let hashed = |((file, fact), value)| match fact {
        Fact::Incoming(_) => (file, fact, 0),
        _ => (file, fact, hash_of(&value)),
    };
    Some(Judgement {
        holds,
        reads: facts.into_iter().map(hashed).collect(),
        names: names.iter().flat_map(|name| Mention::of_target(snapshot.config(), name)).collect(),
    })
}

/// Differs for any two values that an expression can tell apart.
fn hash_of(value: &Value) -> u64 {
    let parts = match value {
        Value::List(list) => Vec::from_iter(list.items.iter().map(hash_of)),
        Value::Object(object) => {
            object.items.iter().map(|(key, value)| HASHER.hash_one((key, hash_of(value)))).collect()
        }
        _ => vec![HASHER.hash_one((value.to_text(), crate::query::Identity::of(value)))],
    };
    HASHER.hash_one((std::mem::discriminant(value), parts))
}

/// A collision would hide a change, so this is a better one than `FxHasher`.
const HASHER: std::hash::BuildHasherDefault<std::hash::DefaultHasher> =
    std::hash::BuildHasherDefault::new();
