//! Vectors on disk: one file for a model, to which records of one size are appended.
//!
//! A record has the hash of its passage, the vector's signs, its scale, its values as bytes, and a
//! checksum. One that fails its checksum is ignored, so nothing is synced, and readers take no lock.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::model::Model;

/// A hash of all that a passage's vector is made from.
pub type PassageHash = u64;

const EXTENSION: &str = "vectors";
const LOCK_FILE: &str = "lock";

/// How a vector of so many dimensions is stored.
#[derive(Clone, Copy, Default)]
pub(crate) struct Format {
    pub(crate) width: usize,
}

pub(crate) struct Record<'a> {
    pub(crate) hash: PassageHash,
    pub(crate) signs: &'a [[u8; 8]],
    scale: f32,
    values: &'a [u8],
}

impl Format {
    pub(crate) fn sign_words(self) -> usize {
        self.width.div_ceil(64)
    }

    pub(crate) fn record_bytes(self) -> usize {
        8 + 8 * self.sign_words() + 4 + self.width + 4
    }

    fn encode(self, hash: PassageHash, vector: &[f32], output: &mut Vec<u8>) {
        let start = output.len();
        let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs())) / 127.0;
        output.extend(hash.to_le_bytes());
        output.extend(signs_of(vector).iter().flat_map(|word| word.to_le_bytes()));
        output.extend(scale.to_le_bytes());
        output.extend(vector.iter().map(|value| (value / scale).round() as i8 as u8));
        output.extend((xxh3_64(&output[start..]) as u32).to_le_bytes());
    }

    /// `None` if it is damaged.
    pub(crate) fn decode(self, bytes: &[u8]) -> Option<Record<'_>> {
        let (content, checksum) = bytes.split_last_chunk()?;
        if xxh3_64(content) as u32 != u32::from_le_bytes(*checksum) {
            return None;
        }
        let (hash, rest) = content.split_first_chunk()?;
        let (signs, rest) = rest.split_at_checked(8 * self.sign_words())?;
        let (scale, values) = rest.split_first_chunk()?;
        let (hash, scale) = (u64::from_le_bytes(*hash), f32::from_le_bytes(*scale));
        Some(Record { hash, signs: signs.as_chunks().0, scale, values })
    }

    /// Visits the bytes of each whole record from the one at `first` on.
    pub(crate) fn scan(
        self,
        mut file: &File,
        first: usize,
        visit: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let count = file.metadata()?.len() as usize / self.record_bytes();
        file.seek(SeekFrom::Start((first * self.record_bytes()) as u64))?;
        let mut reader = BufReader::with_capacity(256 << 10, file);
        let mut bytes = vec![0; self.record_bytes()];
        (first..count).try_for_each(|_| {
            reader.read_exact(&mut bytes)?;
            visit(&bytes)
        })
    }
}

impl Record<'_> {
    pub(crate) fn values(&self) -> impl Iterator<Item = f32> {
        self.values.iter().map(|value| f32::from(*value as i8) * self.scale)
    }
}

pub(crate) fn signs_of(vector: &[f32]) -> Vec<u64> {
    let word = |values: &[f32]| values.iter().fold(0, |word, it| word << 1 | u64::from(*it > 0.0));
    vector.chunks(64).map(word).collect()
}

/// The folder of a workspace's vectors. It need not exist.
pub struct VectorFolder(pub PathBuf);

/// The right to change the files of the folder. One process has it at a time, so two that embed the
/// same workspace take turns, and do nothing twice.
pub struct Writer<'a> {
    folder: &'a VectorFolder,
    _lock: File,
}

impl VectorFolder {
    pub fn file_of(&self, model: &Model) -> PathBuf {
        self.0.join(format!("{:016x}-{}.{EXTENSION}", model.fingerprint(), model.width()))
    }

    /// Of any model, in order.
    pub fn files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(entries.map(|entry| entry.path()));
        files.retain(|file| file.extension().is_some_and(|it| it == EXTENSION));
        files.sort();
        files
    }

    pub fn writer(&self) -> io::Result<Writer<'_>> {
        let lock = open_for_writing(&self.0.join(LOCK_FILE))?;
        lock.lock()?;
        Ok(Writer { folder: self, _lock: lock })
    }

    /// `None` if another writer is at work.
    pub fn writer_if_free(&self) -> Option<Writer<'_>> {
        let lock = open_for_writing(&self.0.join(LOCK_FILE)).ok()?;
        lock.try_lock().ok()?;
        Some(Writer { folder: self, _lock: lock })
    }

    /// Makes the model's file, unless it is there. That needs no lock.
    pub fn start(&self, model: &Model) -> io::Result<()> {
        open_for_writing(&self.file_of(model)).map(drop)
    }
}

impl Writer<'_> {
    pub fn append(
        &self,
        model: &Model,
        hashes: &[PassageHash],
        vectors: &[Vec<f32>],
    ) -> io::Result<()> {
        let (format, mut bytes) = (Format { width: model.width() }, Vec::new());
        hashes.iter().zip(vectors).for_each(|(hash, it)| format.encode(*hash, it, &mut bytes));
        let mut file = OpenOptions::new().write(true).open(self.folder.file_of(model))?;
        // This overwrites what a crash has left of a last record.
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length - length % format.record_bytes() as u64))?;
        file.write_all(&bytes)
    }

    pub fn remove_other_models(&self, model: &Model) -> io::Result<()> {
        let own = self.folder.file_of(model);
        self.folder.files().into_iter().filter(|file| *file != own).try_for_each(fs::remove_file)
    }

    /// Writes each file anew, with only the sound records that are wanted.
    pub fn retain(&self, is_wanted: &dyn Fn(PassageHash) -> bool) -> io::Result<()> {
        for path in self.folder.files() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let width = stem.rsplit('-').next().and_then(|it| it.parse::<u16>().ok());
            let Some(format) = width.map(|it| Format { width: it.into() }) else { continue };
            let unfinished = self.folder.0.join("unfinished");
            let mut kept = BufWriter::new(open_for_writing(&unfinished)?);
            kept.get_ref().set_len(0)?;
            format.scan(&File::open(&path)?, 0, &mut |bytes| match format.decode(bytes) {
                Some(record) if is_wanted(record.hash) => kept.write_all(bytes),
                _ => Ok(()),
            })?;
            kept.flush()?;
            fs::rename(unfinished, &path)?;
        }
        Ok(())
    }
}

/// A vector tells much of its text, so a new file is for its owner alone.
fn open_for_writing(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}
