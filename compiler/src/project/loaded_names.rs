//! The names that the files had when they were loaded. A name gets a salsa input only once a link
//! looks it up or an edit changes it, and that input starts from here.

use rayon::slice::ParallelSliceMut;

use crate::FileId;
use crate::resolve::NameHash;

pub(crate) struct LoadedNames {
    /// Sorted by name.
    names: Vec<(NameHash, FileId)>,
    /// Where each of so many even stretches of the hashes starts, and where the last one ends. A
    /// binary search of all names would wait for memory at each step.
    starts: Vec<u32>,
}

impl LoadedNames {
    pub fn new(mut names: Vec<(NameHash, FileId)>) -> LoadedNames {
        names.par_sort_unstable_by_key(|it| it.0);
        let stretches = names.len() / 2 + 1;
        let mut starts = Vec::with_capacity(stretches + 1);
        for (index, (name, _)) in (0..).zip(&names) {
            starts.resize(stretch_of(*name, stretches) + 1, index);
        }
        starts.resize(stretches + 1, names.len() as u32);
        LoadedNames { names, starts }
    }

    pub fn files(&self, name: NameHash) -> impl Iterator<Item = FileId> {
        let stretch = stretch_of(name, self.starts.len() - 1);
        let near = &self.names[self.starts[stretch] as usize..self.starts[stretch + 1] as usize];
        near.iter().filter(move |it| it.0 == name).map(|it| it.1)
    }
}

fn stretch_of(name: NameHash, stretches: usize) -> usize {
    ((u128::from(name.0) * stretches as u128) >> 64) as usize
}
