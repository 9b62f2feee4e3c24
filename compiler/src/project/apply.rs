//! Changing files, at a cost that follows the change and not the workspace.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::mentions::Mention;
use super::property_names::Share;
use super::{Names, Project, hashes_of, names_of};
use crate::cache::{self, ReadKey};
use crate::db::{self, Db, FileId};
use crate::resolve::{Claim, Claims, Exports, NameKey};
use crate::{Content, FileData, name_table, paths};

/// What other files could see of a file, before or after a change.
struct Outside {
    names: Names,
    exports: Exports,
    mentions: Vec<Mention>,
}

/// The work that a batch of changes leaves for its end, so that each slot is set once.
#[derive(Default)]
struct Pending {
    claims: FxHashMap<NameKey, FxHashMap<FileId, Option<Claim>>>,
    stale_mentions: Vec<Mention>,
    changed: Vec<FileId>,
    has_other_properties: bool,
}

impl Project {
    /// Sets the content of some paths. `Content::Missing` removes a file.
    ///
    /// Returns the files that changed, and all others whose links or findings may now differ,
    /// sorted by path. Only a "did you mean" can change in a file that is not among them.
    pub fn apply(&mut self, changes: impl IntoIterator<Item = (Arc<str>, Content)>) -> Vec<FileId> {
        let mut pending = Pending::default();
        for (path, content) in changes {
            self.set_file(path, content, &mut pending);
        }
        self.finish(pending)
    }

    /// Asks the `Disk` again about the paths for which `may_differ` holds. Returns what `apply` does.
    pub fn recheck_disk(&mut self, may_differ: impl Fn(&str) -> bool) -> Vec<FileId> {
        self.snapshot().verdicts();
        let db = self.db.get_mut();
        let slots = db.shared().disk_slots.iter().filter(|slot| may_differ(slot.key()));
        let slots: Vec<_> = slots.map(|slot| (slot.key().clone(), *slot)).collect();
        let mut pending = Pending::default();
        for (path, slot) in slots {
            let exists = db.shared().disk.exists(&path);
            if slot.exists(db) != exists {
                slot.set_exists(db).to(exists);
                self.kept.note_changes([ReadKey::on_disk(&path)]);
                pending.stale_mentions.extend(Mention::of_path(&path));
                pending.stale_mentions.push(Mention::of("."));
            }
        }
        let slots = db.shared().left_out_slots.iter().map(|slot| (slot.key().clone(), *slot));
        for (name, slot) in Vec::from_iter(slots) {
            let paths = db.shared().disk.left_out(&name);
            if *slot.paths(db) != paths {
                slot.set_paths(db).to(paths);
                self.kept.note_changes([ReadKey::left_out(&name)]);
                pending.stale_mentions.push(Mention::of(&name));
            }
        }
        self.finish(pending)
    }

    fn set_file(&mut self, path: Arc<str>, content: Content, pending: &mut Pending) {
        let Some(file) = self.file_for(&path, &content) else { return };
        if file.input.data(self.db.get_mut()).is_of(&content) {
            return;
        }
        self.snapshot().mentions();
        self.snapshot().structure();
        self.snapshot().verdicts();
        let Some(mentions) = self.mentions.get_mut() else { return };
        let db = self.db.get_mut();

        let is_present = content != Content::Missing;
        let old = Outside::of(db, file);
        let old_referrers = Mention::of_file(db, file);
        let has_fragment_links =
            old_referrers.iter().any(|it| mentions.files(it.with_fragment()).next().is_some());
        // The old text of a file that the cache told of may be gone.
        let knows_anchors = has_fragment_links && file.input.data(db).cached().is_none();
        let old_anchors = knows_anchors.then(|| db::anchors(db, file.input).cloned());
        let old_share = self.property_names.get().map(|_| Share::of(db, file));
        let (data, exports) =
            FileData::parsed(&db.shared().origin, path.clone(), file.input.place(db).mem, content);
        file.input.set_data(db).to(data);
        if exports != old.exports {
            file.input.set_exports(db).to(exports);
        }
        let new = Outside::of(db, file);
        self.kept.note_changes(old.changed_to(&new, &path));
        if let Some(names) = self.property_names.get_mut() {
            pending.has_other_properties |= names.replace(old_share, Share::of(db, file));
        }

        mentions.replace(file, &old.mentions, &new.mentions);
        for gone in old.names.iter().filter(|key| new.names.binary_search(key).is_err()) {
            pending.claims.entry(gone.clone()).or_default().insert(file, None);
        }
        for added in new.names.iter().filter(|key| old.names.binary_search(key).is_err()) {
            let claim = Claim { file, path: path.clone() };
            pending.claims.entry(added.clone()).or_default().insert(file, Some(claim));
        }
        if old.exports.type_name() != new.exports.type_name() {
            pending.stale_mentions.extend(old_referrers);
        } else if has_fragment_links
            && old_anchors.is_none_or(|old| old.as_ref() != db::anchors(db, file.input))
        {
            pending.stale_mentions.extend(old_referrers.into_iter().map(Mention::with_fragment));
        }
        pending.changed.push(file);

        if old.names.is_empty() == is_present {
            if let Some(suggestions) = self.suggestions.get_mut() {
                suggestions.set(file.input.place(db).mem, &path, is_present);
            }
            if is_present {
                self.removed.remove(&path);
                self.present.insert(path, file);
            } else {
                self.present.remove(&path);
                self.removed.insert(path, file);
            }
        }
    }

    /// The id of a path, made now if the path gets its first content.
    fn file_for(&mut self, path: &Arc<str>, content: &Content) -> Option<FileId> {
        let known = self.present.get(path).or_else(|| self.removed.get(path));
        if known.is_some() || *content == Content::Missing || paths::leaves_workspace(path) {
            return known.copied();
        }
        let file = self.db.get_mut().new_missing_file(self.ids.len(), path)?;
        self.ids.push(file);
        Some(file)
    }

    fn finish(&mut self, mut pending: Pending) -> Vec<FileId> {
        let db = self.db.get_mut();
        for (key, changes) in pending.claims {
            let mut claims = Claims::from(name_table::claims(db, key.hashed()));
            claims.retain(|claim| !changes.contains_key(&claim.file));
            claims.extend(changes.into_values().flatten());
            claims.sort_by(|a, b| a.rank().cmp(&b.rank()));
            if matches!(key, NameKey::Value(..) | NameKey::Path(_)) {
                pending.changed.extend(claims.iter().map(|claim| claim.file));
            }
            name_table::set_claims(db, key.hashed(), claims);
            pending.stale_mentions.extend(Mention::of_name(&key));
        }
        let snapshot = self.snapshot();
        let mut affected: FxHashSet<FileId> = pending.changed.into_iter().collect();
        affected.extend(snapshot.files_with(pending.stale_mentions.clone()));
        affected.extend(snapshot.bound_by_listed_links(&pending.stale_mentions));
        let has_structure_rules = snapshot.has_structure_rules();
        let relinked = affected.iter().filter(|_| has_structure_rules);
        let outgoing = relinked.map(|file| snapshot.outgoing(*file)).collect();
        drop(snapshot);
        let judged = self.update_verdicts(&affected, &pending.stale_mentions);
        affected.extend(judged);
        if pending.has_other_properties {
            affected.extend(self.property_names.get().iter().flat_map(|it| &it.bases));
        }
        if let Some(structure) = self.structure.get_mut() {
            let reached = structure.update(outgoing, self.ids.len());
            affected.extend(reached.into_iter().map(|index| self.ids[index as usize]));
        }
        let snapshot = self.snapshot();
        let mut affected = Vec::from_iter(affected);
        affected.sort_by_cached_key(|file| snapshot.path(*file));
        affected
    }
}

impl Outside {
    fn of(db: &dyn Db, file: FileId) -> Outside {
        let (config, place) = (&db.shared().settings.config, file.input.place(db));
        let (data, exports) = (db::data(db, file.input), db::exports(db, file.input));
        Outside {
            names: names_of(config.mem(place.mem), &place.path, data, exports),
            exports: exports.clone(),
            mentions: Mention::in_file(config, data),
        }
    }

    fn changed_to(&self, new: &Outside, path: &str) -> Vec<ReadKey> {
        let names = [self, new].map(|it| hashes_of(&it.names));
        let old = cache::Identity { names: &names[0], exports: &self.exports };
        cache::changed_between(
            path,
            old,
            cache::Identity { names: &names[1], exports: &new.exports },
        )
    }
}
