//! Sentence embeddings: getting a model, running it, and keeping its vectors. This crate knows no
//! workspace. Only [`download`] uses the network, and it is given nothing but a model's name.

mod download;
mod encoder;
mod error;
mod files;
mod model;
mod nearest;
mod records;
mod vectors;
mod weights;

pub use download::{DownloadEvent, download};
pub use error::ModelError;
pub use files::{FilesStamp, ModelFiles};
pub use model::Model;
pub use nearest::{Near, Nearest, Request};
pub use records::{PassageHash, VectorFolder, Writer};
pub use vectors::{Slot, Vectors};
