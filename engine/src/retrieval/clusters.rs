//! The clusters that the entities form. They are kept until a file changes.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::Mutex;
use wikic_compiler::graph::{WeightedEdge, find_communities};
use wikic_compiler::{FileId, Snapshot};

use crate::access::Identity;
use crate::view::{Entity, View, weight};

/// What one caller may read, as a whole. Stubs take no part.
pub struct Clustering {
    /// The largest first.
    pub clusters: Vec<Cluster>,
    pub modularity: f64,
    /// By the name of a mem, how many entities have each type, or none.
    pub type_counts: BTreeMap<String, BTreeMap<Option<String>, usize>>,
}

/// Closely linked entities.
pub struct Cluster(Vec<FileId>);

impl Cluster {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The best connected first.
    pub fn members<'v>(&self, view: &'v View<'_>) -> impl Iterator<Item = Entity<'v>> {
        self.0.iter().filter_map(|file| view.entity(*file))
    }
}

#[derive(Default)]
struct ByCaller(Mutex<Vec<(Identity, Arc<Clustering>)>>);

pub fn clustering(view: &View<'_>) -> Arc<Clustering> {
    let Ok(kept) = view.indexes.derived.current(view.workspace, |kept: &mut ByCaller, _| {
        kept.0.get_mut().clear();
        Ok::<_, Infallible>(())
    });
    let identity = &view.caller.identity;
    if let Some((_, known)) = kept.0.lock().iter().find(|it| it.0 == *identity) {
        return known.clone();
    }
    let found = Arc::new(find(view));
    kept.0.lock().push((identity.clone(), found.clone()));
    found
}

fn find(view: &View<'_>) -> Clustering {
    // Every file's own list of edges would add a tenth to the peak memory.
    const FILES_AT_ONCE: usize = 4096;
    let snapshot = &view.snapshot;
    let files = Vec::from_iter(snapshot.entities().filter(|file| view.may_read(*file)));
    let mut numbers = vec![None; snapshot.file_id_limit()];
    let mut counts = BTreeMap::<(&str, Option<&str>), usize>::new();
    for (number, file) in (0u32..).zip(&files) {
        numbers[file.index()] = Some(number);
        *counts.entry((&snapshot.mem(*file).name, snapshot.entity_type(*file))).or_default() += 1;
    }
    let edges_from = |snapshot: &Snapshot, file: FileId| {
        let (schemas, type_name) =
            (snapshot.schemas(snapshot.mem(file).id), snapshot.entity_type(file));
        Vec::from_iter(snapshot.linked_files(file).into_iter().filter_map(|(target, name)| {
            let (from, to) = (numbers[file.index()]?, numbers[target.index()]?);
            Some(WeightedEdge { from, to, weight: weight(schemas, type_name, name) })
        }))
    };
    let edges =
        files.chunks(FILES_AT_ONCE).map(|some| snapshot.map_files(some, edges_from).concat());
    let found = find_communities(files.len(), edges.collect());

    let mut type_counts = BTreeMap::<String, BTreeMap<_, _>>::new();
    for ((mem, name), count) in counts {
        type_counts.entry(mem.into()).or_default().insert(name.map(String::from), count);
    }
    let cluster =
        |members: &Vec<u32>| Cluster(members.iter().map(|it| files[*it as usize]).collect());
    let clusters = found.clusters.iter().map(cluster).collect();
    Clustering { clusters, modularity: found.modularity, type_counts }
}
