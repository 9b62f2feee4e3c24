//! Which passages have a vector. Only the signs of each are in memory: a bit for each dimension.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use same_file::Handle;

use crate::encoder::add;
use crate::model::{Model, normalize};
use crate::records::{Format, PassageHash, Record, VectorFolder};
use crate::weights::read_at;

/// A passage's number in this process. It stays the same when the file or the model changes.
pub type Slot = u32;

const NO_RECORD: u32 = u32::MAX;

#[derive(Default)]
pub struct Vectors {
    /// The hash is in halves, which makes an entry a quarter smaller.
    slots: FxHashMap<[u32; 2], Slot>,
    /// By slot, the record's number in the file.
    records: Vec<u32>,
    /// By slot, `format.sign_words()` of them.
    signs: Vec<u64>,
    pub(crate) format: Format,
    path: PathBuf,
    file: Option<Mutex<Handle>>,
    records_read: usize,
    restarts: u64,
}

impl Vectors {
    /// Takes in what any process has added to the model's file, or all of it if it is another file.
    pub fn refresh(&mut self, folder: &VectorFolder, model: &Model) -> io::Result<()> {
        let (path, format) = (folder.file_of(model), Format { width: model.width() });
        let handle = Handle::from_file(File::open(&path)?)?;
        let count = handle.as_file().metadata()?.len() as usize / format.record_bytes();
        let is_same = self.file.as_mut().is_some_and(|known| *known.get_mut() == handle);
        if !is_same || self.path != path || count < self.records_read {
            (self.path, self.format, self.records_read) = (path, format, 0);
            self.restarts += 1;
            self.records.fill(NO_RECORD);
            // Growing would hold two copies for a moment.
            let expected = count.max(self.records.len());
            self.slots.reserve(expected - self.slots.len());
            self.signs = Vec::with_capacity((expected + expected / 4) * format.sign_words());
            self.signs.resize(self.records.len() * format.sign_words(), 0);
        }
        let mut scanned = Ok(());
        if count > self.records_read {
            scanned = format.scan(handle.as_file(), self.records_read, &mut |bytes| {
                format.decode(bytes).into_iter().for_each(|record| self.enter(&record));
                self.records_read += 1;
                Ok(())
            });
        }
        self.file = Some(Mutex::new(handle));
        scanned
    }

    /// It changes whenever vectors may have gone.
    pub fn restarts(&self) -> u64 {
        self.restarts
    }

    /// With those that are damaged, or no longer needed.
    pub fn stored(&self) -> usize {
        self.records_read
    }

    pub fn slot(&mut self, hash: PassageHash) -> Slot {
        *self.slots.entry(halves(hash)).or_insert_with(|| {
            self.records.push(NO_RECORD);
            self.signs.resize(self.records.len() * self.format.sign_words(), 0);
            self.records.len() as Slot - 1
        })
    }

    pub fn has(&self, hash: PassageHash) -> bool {
        self.slots.get(&halves(hash)).is_some_and(|slot| self.signs(*slot).is_some())
    }

    pub fn has_all(&self, slots: &[Slot]) -> bool {
        slots.iter().all(|slot| self.signs(*slot).is_some())
    }

    /// The direction that these passages have together. `None` if none has a vector.
    pub fn mean(&self, slots: &[Slot]) -> Option<Vec<f32>> {
        let mut vectors = slots.iter().filter_map(|slot| self.read(*slot));
        let mut sum = vectors.next()?;
        vectors.for_each(|vector| add(&mut sum, &vector));
        normalize(&mut sum);
        Some(sum)
    }

    #[inline(always)]
    pub(crate) fn signs(&self, slot: Slot) -> Option<&[u64]> {
        if self.records[slot as usize] == NO_RECORD {
            return None;
        }
        let words = self.format.sign_words();
        Some(&self.signs[slot as usize * words..][..words])
    }

    pub(crate) fn read(&self, slot: Slot) -> Option<Vec<f32>> {
        self.signs(slot)?;
        let mut bytes = vec![0; self.format.record_bytes()];
        let offset = u64::from(self.records[slot as usize]) * bytes.len() as u64;
        read_at(self.file.as_ref()?.lock().as_file_mut(), offset, &mut bytes).ok()?;
        Some(self.format.decode(&bytes)?.values().collect())
    }

    fn enter(&mut self, record: &Record<'_>) {
        let slot = self.slot(record.hash) as usize;
        self.records[slot] = self.records_read as u32;
        let signs = &mut self.signs[slot * record.signs.len()..];
        signs.iter_mut().zip(record.signs).for_each(|(word, it)| *word = u64::from_le_bytes(*it));
    }
}

fn halves(hash: PassageHash) -> [u32; 2] {
    [hash as u32, (hash >> 32) as u32]
}
