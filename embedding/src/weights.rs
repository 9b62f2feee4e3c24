//! The tensors of a safetensors file, read as they are needed.
//!
//! The file is not mapped: a program that truncates it would then kill this process.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use parking_lot::Mutex;
use serde::Deserialize;

use crate::error::ModelError;

pub(crate) const WEIGHTS_FILE: &str = "model.safetensors";

pub(crate) struct Weights {
    file: Mutex<File>,
    entries: HashMap<String, Entry>,
    data_start: u64,
    data_length: u64,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

/// A tensor that is known to lie within the file.
#[derive(Clone, Copy)]
pub(crate) struct Tensor {
    start: u64,
    format: Format,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    F32,
    F16,
    BF16,
}

impl Format {
    fn bytes(self) -> usize {
        if self == Format::F32 { 4 } else { 2 }
    }
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Weights, ModelError> {
        const MAX_HEADER_BYTES: u64 = 16 << 20;
        let mut file = File::open(path).map_err(damaged)?;
        let length = file.metadata().map_err(damaged)?.len();
        let mut size = [0; 8];
        file.read_exact(&mut size).map_err(damaged)?;
        let size = u64::from_le_bytes(size);
        if size > MAX_HEADER_BYTES || size + 8 > length {
            return Err(damaged("it is not in the safetensors format"));
        }
        let mut header = vec![0; size as usize];
        file.read_exact(&mut header).map_err(damaged)?;
        let entries = serde_json::from_slice(&header).map_err(damaged)?;
        let data_start = size + 8;
        Ok(Weights {
            file: Mutex::new(file),
            entries,
            data_start,
            data_length: length - data_start,
        })
    }

    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, ModelError> {
        // A model that was saved with a task's head has its encoder under this prefix.
        let entry = self.entries.get(name).or_else(|| self.entries.get(&format!("bert.{name}")));
        let Some(entry) = entry.filter(|entry| entry.shape == shape) else {
            return Err(damaged(format!("it has no `{name}` of the shape {shape:?}")));
        };
        let format = match entry.dtype.as_str() {
            "F32" => Format::F32,
            "F16" => Format::F16,
            "BF16" => Format::BF16,
            _ => return Err(ModelError::Unsupported("its weights are not floating point".into())),
        };
        let [start, end] = entry.data_offsets;
        let size =
            shape.iter().fold(format.bytes() as u64, |all, it| all.saturating_mul(*it as u64));
        if end > self.data_length || end.checked_sub(start) != Some(size) {
            return Err(damaged("it is cut off"));
        }
        Ok(Tensor { start: self.data_start + start, format })
    }

    pub(crate) fn whole(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ModelError> {
        let tensor = self.tensor(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        self.read(tensor, 0, &mut values)?;
        Ok(values)
    }

    /// Fills `values` from the element at `first` on.
    pub(crate) fn read(
        &self,
        Tensor { start, format }: Tensor,
        first: usize,
        values: &mut [f32],
    ) -> Result<(), ModelError> {
        let mut bytes = vec![0; values.len() * format.bytes()];
        read_at(&mut self.file.lock(), start + (first * format.bytes()) as u64, &mut bytes)
            .map_err(damaged)?;
        if format == Format::F32 {
            for (value, bytes) in values.iter_mut().zip(bytes.as_chunks().0) {
                *value = f32::from_le_bytes(*bytes);
            }
            return Ok(());
        }
        for (value, bytes) in values.iter_mut().zip(bytes.as_chunks().0) {
            let bits = u16::from_le_bytes(*bytes);
            *value = match format {
                Format::BF16 => f32::from_bits(u32::from(bits) << 16),
                _ => rten_simd::f16::from_bits(bits).to_f32(),
            };
        }
        Ok(())
    }
}

pub(crate) fn read_at(file: &mut File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

fn damaged(cause: impl ToString) -> ModelError {
    ModelError::damaged(WEIGHTS_FILE, cause)
}
