//! What one run leaves for the next, as bytes. Whoever keeps them sees to it that they come back
//! undamaged, to the same program with the same settings.
//!
//! Each file has its `Facts`, which follow from its text alone, and its `Results`, which follow from
//! other files too. Results list what they read, and hold until one of those things changes.

mod reads;
mod results;
mod writing;

#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

pub(crate) use reads::{Identity, ReadKey, ReadLog, changed_between};
pub(crate) use results::{KeptResults, Results};
use serde::{Deserialize, Serialize};
pub(crate) use writing::renew;

use crate::file_data::Summary;

/// A hash of what the file system says of a file. While it is the same, so is the content.
pub type Stamp = u64;

/// Gives a part that most runs do not need, or no bytes if it is lost.
pub type ReadPart = Box<dyn FnOnce() -> Vec<u8> + Send>;

pub struct Cache {
    index: Arc<Vec<u8>>,
    heads: LazyLock<Vec<u8>, ReadPart>,
    links: LazyLock<Vec<u8>, ReadPart>,
}

/// The arguments of a later `Cache::new`.
#[derive(Default)]
pub struct CacheParts {
    pub index: Vec<u8>,
    pub heads: Vec<u8>,
    pub links: Vec<u8>,
}

/// The index is a `Some(Row)` for each file, sorted by path, then a `None`, then the `DiskAnswers`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row<'a> {
    pub path: &'a str,
    /// `None` if the file has to be read to know whether it has changed.
    pub stamp: Option<Stamp>,
    #[serde(borrow)]
    facts: Bytes<'a>,
    /// Empty if there are none.
    #[serde(borrow)]
    results: Bytes<'a>,
    head_length: u32,
    links_length: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Facts<'a> {
    pub summary: Summary,
    #[serde(borrow)]
    pub exports: Bytes<'a>,
    /// Each `NameHash`, in eight bytes.
    #[serde(borrow)]
    pub names: Bytes<'a>,
    /// Each `Mention`, in four bytes.
    #[serde(borrow)]
    pub mentions: Bytes<'a>,
}

/// What the results were told by the `Disk`.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DiskAnswers {
    pub exists: Vec<(String, bool)>,
    pub left_out: Vec<(String, Vec<String>)>,
}

/// Where the parts of one file lie.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    facts: ByteRange,
    pub results: ByteRange,
    head: ByteRange,
    links: ByteRange,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ByteRange {
    start: u32,
    length: u32,
}

/// Serde would write a plain slice byte by byte.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Bytes<'a>(pub &'a [u8]);

impl Cache {
    pub fn new(index: Vec<u8>, heads: ReadPart, links: ReadPart) -> Cache {
        Cache { index: index.into(), heads: LazyLock::new(heads), links: LazyLock::new(links) }
    }

    pub fn empty() -> Cache {
        Cache::new(Vec::new(), Box::new(Vec::new), Box::new(Vec::new))
    }

    pub(crate) fn rows(&self) -> Option<(Vec<(Row<'_>, Places)>, DiskAnswers)> {
        let (mut rows, mut rest) = (Vec::new(), &self.index[..]);
        let (mut head, mut links) = (ByteRange::default(), ByteRange::default());
        let place = |Bytes(part)| ByteRange {
            start: (part.as_ptr().addr() - self.index.as_ptr().addr()) as u32,
            length: part.len() as u32,
        };
        loop {
            let (row, after) = postcard::take_from_bytes::<Option<Row>>(rest).ok()?;
            let Some(row) = row else { return Some((rows, postcard::from_bytes(after).ok()?)) };
            (head, links) = (head.next(row.head_length)?, links.next(row.links_length)?);
            let places =
                Places { facts: place(row.facts), results: place(row.results), head, links };
            rows.push((row, places));
            rest = after;
        }
    }

    pub(crate) fn facts(&self, places: &Places) -> Option<Facts<'_>> {
        postcard::from_bytes(places.facts.of(&self.index)).ok()
    }

    pub(crate) fn head(&self, places: &Places) -> &[u8] {
        places.head.of(&self.heads)
    }

    pub(crate) fn links(&self, places: &Places) -> &[u8] {
        places.links.of(&self.links)
    }

    pub(crate) fn index(&self) -> &Arc<Vec<u8>> {
        &self.index
    }
}

impl ByteRange {
    fn next(self, length: u32) -> Option<ByteRange> {
        Some(ByteRange { start: self.start.checked_add(self.length)?, length })
    }

    fn of(self, bytes: &[u8]) -> &[u8] {
        let start = self.start as usize;
        bytes.get(start..start + self.length as usize).unwrap_or_default()
    }
}

impl<'a> Bytes<'a> {
    /// For values that are stored in `N` bytes each.
    pub fn each<const N: usize>(self) -> impl Iterator<Item = [u8; N]> + 'a {
        self.0.as_chunks().0.iter().copied()
    }
}

impl Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

pub(crate) fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    postcard::to_io(value, out).expect("every stored type has a known length");
}
