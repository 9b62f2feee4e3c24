//! Finding the notes that have a passage near a vector.
//!
//! Counting the signs that differ picks the candidates, and their stored vectors rank them. No
//! graph or tree is kept, so any subset of the notes can be searched, with the same result as if
//! the others did not exist.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use rten_simd::{Isa, SimdOp};

use crate::records::signs_of;
use crate::vectors::{Slot, Vectors};

pub struct Request<'a> {
    pub vector: &'a [f32],
    /// For each note, its passages.
    pub notes: &'a [Box<[Slot]>],
    /// The notes to search.
    pub among: &'a [u32],
    /// Narrows them further. It is asked only of the nearest, until there are enough.
    pub is_wanted: &'a dyn Fn(u32) -> bool,
    /// Notes to measure, near or not.
    pub also: &'a [u32],
}

#[derive(Default)]
pub struct Nearest {
    /// The nearest first.
    pub found: Vec<Near>,
    /// Of the notes that were searched.
    pub passages: usize,
    pub embedded: usize,
}

#[derive(Clone, Copy)]
pub struct Near {
    pub note: u32,
    /// The index of its nearest passage.
    pub passage: usize,
    pub cosine: f32,
}

const RANKED_NOTES: usize = 200;
const RANKED_PASSAGES_OF_NOTE: usize = 6;

impl Vectors {
    pub fn nearest(&self, request: &Request<'_>) -> Nearest {
        if request.vector.len() != self.format.width {
            return Nearest::default();
        }
        let (signs, notes) = (&signs_of(request.vector)[..], request.notes);
        let scan = |among| Scan { vectors: self, signs, notes, among }.dispatch();
        let scanned: Vec<Scanned> = request.among.par_chunks(4096).map(scan).collect();
        let mut by_signs =
            BinaryHeap::from_iter(scanned.iter().flat_map(|it| &it.distances).copied());
        let in_order = std::iter::from_fn(|| by_signs.pop()).map(|Reverse((_, note))| note);
        let wanted = in_order.filter(|note| (request.is_wanted)(*note)).take(RANKED_NOTES);
        let mut ranked = Vec::from_iter(wanted.chain(request.also.iter().copied()));
        ranked.sort_unstable();
        ranked.dedup();

        let measure = |note: u32| {
            let slots = notes.get(note as usize)?;
            let distances = slots.iter().enumerate();
            let mut closest = Vec::from_iter(
                distances
                    .filter_map(|(index, it)| Some((distance(self.signs(*it)?, signs), index))),
            );
            closest.sort_unstable();
            let measured =
                closest.iter().take(RANKED_PASSAGES_OF_NOTE).filter_map(|&(_, passage)| {
                    let vector = self.read(slots[passage])?;
                    let cosine = vector.iter().zip(request.vector).map(|(a, b)| a * b).sum();
                    Some(Near { note, passage, cosine })
                });
            measured.max_by(|one, other| one.cosine.total_cmp(&other.cosine))
        };
        let mut found = Vec::from_iter(ranked.into_iter().filter_map(measure));
        found.sort_by(|one, other| other.cosine.total_cmp(&one.cosine));
        Nearest {
            found,
            passages: scanned.iter().map(|it| it.passages).sum(),
            embedded: scanned.iter().map(|it| it.embedded).sum(),
        }
    }
}

struct Scan<'a> {
    vectors: &'a Vectors,
    signs: &'a [u64],
    notes: &'a [Box<[Slot]>],
    among: &'a [u32],
}

#[derive(Default)]
struct Scanned {
    /// That of each note's nearest passage, with the note.
    distances: Vec<Reverse<(u32, u32)>>,
    passages: usize,
    embedded: usize,
}

/// As such an operation it is compiled for each set of vector instructions, and the best one runs.
impl SimdOp for Scan<'_> {
    type Output = Scanned;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Scanned {
        let mut scanned = Scanned::default();
        for &note in self.among {
            let Some(slots) = self.notes.get(note as usize) else { continue };
            let mut least = u32::MAX;
            for slot in slots {
                if let Some(signs) = self.vectors.signs(*slot) {
                    scanned.embedded += 1;
                    least = least.min(distance(signs, self.signs));
                }
            }
            scanned.passages += slots.len();
            if least < u32::MAX {
                scanned.distances.push(Reverse((least, note)));
            }
        }
        scanned
    }
}

#[inline(always)]
fn distance(one: &[u64], other: &[u64]) -> u32 {
    one.iter().zip(other).map(|(one, other)| (one ^ other).count_ones()).sum()
}
