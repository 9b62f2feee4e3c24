//! Where a model's files lie: in a folder, or in the cache that all Hugging Face clients share.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ring::digest::{Context, SHA256};

use crate::error::ModelError;
use crate::weights::WEIGHTS_FILE;

pub(crate) const CONFIG_FILE: &str = "config.json";
pub(crate) const TOKENIZER_FILE: &str = "tokenizer.json";
pub(crate) const MODULES_FILE: &str = "modules.json";
pub(crate) const POOLING_FILE: &str = "1_Pooling/config.json";
pub(crate) const LENGTH_FILE: &str = "sentence_bert_config.json";
pub(crate) const PROMPTS_FILE: &str = "config_sentence_transformers.json";
pub(crate) const REQUIRED_FILES: [&str; 3] = [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE];
pub(crate) const OPTIONAL_FILES: [&str; 4] =
    [MODULES_FILE, POOLING_FILE, LENGTH_FILE, PROMPTS_FILE];

pub struct ModelFiles {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
}

/// It differs once a file of the model does.
#[derive(PartialEq)]
pub struct FilesStamp(PathBuf, Vec<Option<(u64, SystemTime)>>);

pub(crate) enum Source {
    Folder(PathBuf),
    /// The model's folder in the cache, which may not exist.
    Hub(PathBuf),
}

impl ModelFiles {
    /// `name` is a folder, from `root`, or else a model on the hub.
    pub fn find(name: &str, root: &Path) -> Result<ModelFiles, ModelError> {
        let source = Source::of(name, root)?;
        let folder = match &source {
            Source::Folder(folder) => folder.clone(),
            Source::Hub(repository) => snapshot_of(repository).ok_or(ModelError::NotDownloaded)?,
        };
        match REQUIRED_FILES.into_iter().find(|file| !folder.join(file).is_file()) {
            Some(_) if matches!(source, Source::Hub(_)) => Err(ModelError::NotDownloaded),
            Some(file) => Err(ModelError::Incomplete(file)),
            None => Ok(ModelFiles { name: name.into(), folder }),
        }
    }

    pub fn stamp(&self) -> FilesStamp {
        let stamp = |file: &str| {
            let metadata = fs::metadata(self.folder.join(file)).ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        };
        let files = REQUIRED_FILES.into_iter().chain(OPTIONAL_FILES);
        FilesStamp(self.folder.clone(), files.map(stamp).collect())
    }

    /// The cache names a large file by its SHA-256. Of other files nothing is known.
    pub fn verify(&self) -> Result<(), ModelError> {
        for file in REQUIRED_FILES {
            let Ok(blob) = fs::read_link(self.folder.join(file)) else { continue };
            let Some(expected) = blob.file_name().and_then(|it| it.to_str()) else { continue };
            if is_sha256(expected) {
                let found = sha256_of(&self.folder.join(file));
                if found.map_err(|error| ModelError::damaged(file, error))? != expected {
                    return Err(ModelError::damaged(file, "it differs from what was downloaded"));
                }
            }
        }
        Ok(())
    }
}

impl Source {
    pub(crate) fn of(name: &str, root: &Path) -> Result<Source, ModelError> {
        let folder = match name.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => root.join(name),
        };
        if !name.is_empty() && folder.is_dir() {
            return Ok(Source::Folder(folder));
        }
        if name.matches('/').count() > 1 || !name.split('/').all(is_plain_name) {
            return Err(ModelError::Unknown);
        }
        let cache = ["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"].into_iter().find_map(variable);
        let cache = cache.map(PathBuf::from).or_else(|| Some(hub_home()?.join("hub")));
        let cache =
            cache.ok_or_else(|| ModelError::Download("set `HF_HOME` to a folder".into()))?;
        Ok(Source::Hub(cache.join(format!("models--{}", name.replace('/', "--")))))
    }
}

pub(crate) fn hub_home() -> Option<PathBuf> {
    variable("HF_HOME").map(PathBuf::from).or_else(|| {
        let cache = variable("XDG_CACHE_HOME").map(PathBuf::from);
        Some(cache.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("huggingface"))
    })
}

/// The commit that the model's main branch had when it was downloaded.
pub(crate) fn commit_of(repository: &Path) -> Option<String> {
    let commit = fs::read_to_string(repository.join("refs").join("main")).ok()?;
    Some(commit.trim().to_owned()).filter(|commit| is_plain_name(commit))
}

fn snapshot_of(repository: &Path) -> Option<PathBuf> {
    Some(repository.join("snapshots").join(commit_of(repository)?))
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether it is safe as one segment of a path or an address.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
}

pub(crate) fn is_sha256(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(crate) fn sha256_of(path: &Path) -> io::Result<String> {
    let mut digest = Context::new(&SHA256);
    for_each_chunk(File::open(path)?, &mut |chunk| {
        digest.update(chunk);
        Ok(())
    })?;
    Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

pub(crate) fn for_each_chunk(
    mut reader: impl Read,
    visit: &mut dyn FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut buffer = vec![0; 256 << 10];
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => visit(&buffer[..count])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
