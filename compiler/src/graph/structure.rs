//! Facts about an entity that depend on the whole graph, kept up to date edit by edit.

use super::cycles::{AcyclicEdges, Cycles};
use super::{typed_link, typed_links};
use crate::rules::{ORPHAN, UNUSED_ATTACHMENT};
use crate::{FileId, Snapshot};

#[derive(Default)]
pub(crate) struct Structure {
    pub cycles: Cycles,
    /// Edges between entities. Kept only while the `orphan` rule is on.
    degrees: Degrees,
    /// References to attachments. Kept only while the `unused-attachment` rule is on.
    uses: Degrees,
}

/// By `FileId::index`.
#[derive(Default)]
struct Degrees(Vec<Degree>);

#[derive(Clone, Default)]
struct Degree {
    targets: Box<[u32]>,
    incoming: u32,
}

/// What one file adds to the structure.
pub(crate) struct Outgoing {
    file: u32,
    acyclic: AcyclicEdges,
    /// The other entities that it has an edge to.
    targets: Option<Box<[u32]>>,
    attachments: Option<Box<[u32]>>,
}

impl Degrees {
    /// Adds to `affected` each file that gets its first referrer or loses its last.
    fn set(&mut self, file: u32, new: Box<[u32]>, file_id_limit: usize, affected: &mut Vec<u32>) {
        self.0.resize(file_id_limit, Degree::default());
        // Counting up first keeps a target that stays from passing through zero.
        for target in &new {
            let incoming = &mut self.0[*target as usize].incoming;
            affected.extend((*incoming == 0).then_some(*target));
            *incoming += 1;
        }
        for target in std::mem::replace(&mut self.0[file as usize].targets, new) {
            let incoming = &mut self.0[target as usize].incoming;
            *incoming -= 1;
            affected.extend((*incoming == 0).then_some(target));
        }
    }
}

impl Structure {
    /// Returns the index of each file whose findings may now differ.
    pub fn update(&mut self, mut files: Vec<Outgoing>, file_id_limit: usize) -> Vec<u32> {
        let mut affected = Vec::new();
        for Outgoing { file, targets, attachments, .. } in &mut files {
            for (degrees, new) in [(&mut self.degrees, targets), (&mut self.uses, attachments)] {
                if let Some(new) = new.take() {
                    degrees.set(*file, new, file_id_limit, &mut affected);
                }
            }
        }
        affected.extend(self.cycles.update(files.into_iter().map(|it| (it.file, it.acyclic))));
        affected
    }

    pub fn is_orphan(&self, file: FileId) -> bool {
        self.degrees.0.get(file.index()).is_some_and(|it| it.incoming == 0 && it.targets.is_empty())
    }

    pub fn is_used(&self, attachment: FileId) -> bool {
        self.uses.0.get(attachment.index()).is_some_and(|it| it.incoming > 0)
    }
}

impl Snapshot<'_> {
    /// If a link makes an edge of an acyclic relationship that lies on a cycle, the shortest such
    /// cycle: from `file` through the link's target and back to `file`.
    pub fn cycle_through(&self, file: FileId, link: usize) -> Option<Vec<FileId>> {
        self.cycle_within(file, link, usize::MAX)
    }

    /// Like `cycle_through`, but only the start of the cycle if `budget` steps do not close it.
    pub(crate) fn cycle_within(
        &self,
        file: FileId,
        link: usize,
        budget: usize,
    ) -> Option<Vec<FileId>> {
        let target = self.resolutions(file).get(link)?.file()?;
        let typed = typed_link(self.document(file), self.type_definition(file), link)?;
        let way = self.structure().cycles.way_back(
            typed.relationship,
            file.index,
            target.index,
            budget,
        )?;
        Some([file].into_iter().chain(way.into_iter().map(|index| self.file_at(index))).collect())
    }

    /// The index and relationship of each link of a file that must not be part of a cycle.
    pub(crate) fn acyclic_links(&self, file: FileId) -> impl Iterator<Item = (usize, &str)> {
        let is_acyclic = self.acyclic_test(file);
        typed_links(self.document(file), self.type_definition(file))
            .filter(move |it| is_acyclic(it.relationship))
            .map(|it| (it.link, it.relationship))
    }

    /// Tells by its name whether a relationship of this file is acyclic.
    fn acyclic_test(&self, file: FileId) -> impl Fn(&str) -> bool {
        let schemas = self.schemas(self.mem(file).id);
        let type_name = self.type_definition(file).map(|it| it.name.as_str());
        move |name| schemas.relationship(type_name, name).is_some_and(|it| it.acyclic)
    }

    pub(crate) fn has_structure_rules(&self) -> bool {
        let schemas = self.config().mems().iter().flat_map(|mem| self.schemas(mem.id).schemas());
        self.config().may_report(&ORPHAN)
            || self.config().may_report(&UNUSED_ATTACHMENT)
            || schemas.flat_map(|it| &it.relationships).any(|it| it.acyclic)
    }

    pub(crate) fn outgoing(&self, file: FileId) -> Outgoing {
        let is_acyclic = self.acyclic_test(file);
        let acyclic = self.targets(file).into_iter().filter_map(|target| {
            Some((target.relationship.filter(|name| is_acyclic(name))?.into(), target.file.index))
        });
        // A template's links would hide the orphans among the notes that it names.
        let targets = self.config().may_report(&ORPHAN).then(|| {
            let counts = !self.config().unchecked.matches(self.path(file));
            let linked = self.linked_files(file).into_iter().map(|it| it.0);
            linked
                .filter(|it| counts && *it != file && self.is_entity(*it))
                .map(|it| it.index)
                .collect()
        });
        let attachments =
            self.config().may_report(&UNUSED_ATTACHMENT).then(|| self.attachments_of(file));
        Outgoing { file: file.index, acyclic: acyclic.collect(), targets, attachments }
    }

    fn attachments_of(&self, file: FileId) -> Box<[u32]> {
        let values = self.head(file).path_values();
        let of_values = values.iter().map(|it| self.resolve(file, &it.target, it.syntax));
        let targets = self
            .targets(file)
            .into_iter()
            .map(|it| it.file)
            .chain(of_values.filter_map(|it| it.file()));
        targets.filter(|it| !self.is_entity(*it)).map(|it| it.index).collect()
    }
}
