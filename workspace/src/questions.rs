//! The file in local state that holds the questions put to one person, and that person's limits.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikic_compiler::config::PRIVATE_FOLDER;

use crate::ids::ContentHash;
use crate::replace::{Owner, replace_file};
use crate::state::Layout;

const FORMAT: u32 = 1;

/// One person's questions and limits, locked for as long as it lives.
pub struct QuestionFile {
    pub state: Questions,
    file: PathBuf,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
pub struct Questions {
    format: u32,
    pub limits: Limits,
    pub asked: Vec<Question>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub per_session: u32,
    pub per_day: u32,
    pub repeat_after_hours: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub at: Timestamp,
    /// The principal that it was handed to.
    pub caller: String,
    pub session: String,
    pub path: String,
    pub hash: ContentHash,
    pub text: String,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Confirm,
    Reject,
    Unsure,
    Skip,
}

impl QuestionFile {
    /// Drops a person's questions about these files.
    pub fn forget(layout: &Layout, person: &str, paths: &[String]) -> io::Result<()> {
        if !layout.absolute(&format!("{PRIVATE_FOLDER}/{person}/questions.json")).exists() {
            return Ok(());
        }
        let mut file = QuestionFile::open(layout, person, true)?;
        file.state.asked.retain(|question| !paths.contains(&question.path));
        file.save()
    }

    /// If `waits` is false, it fails while another call has the file open.
    pub fn open(layout: &Layout, person: &str, waits: bool) -> io::Result<QuestionFile> {
        let folder = &format!("private/{person}");
        let lock = layout
            .open_local_file(&format!("{folder}/questions.lock"), File::options().write(true))?;
        if waits {
            lock.lock()?
        } else {
            lock.try_lock()?
        }
        let file = layout.create_local_folder(folder)?.join("questions.json");
        let state = match fs::read(&file) {
            Ok(bytes) => Questions::read(&bytes)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Questions {
                format: FORMAT,
                limits: Limits { per_session: 3, per_day: 10, repeat_after_hours: 48 },
                asked: Vec::new(),
            },
            Err(error) => return Err(error),
        };
        Ok(QuestionFile { state, file, _lock: lock })
    }

    pub fn save(&self) -> io::Result<()> {
        let owner = Owner::Wikic { staging_folder: self.file.parent().unwrap_or(&self.file) };
        replace_file(&self.file, &serde_json::to_vec_pretty(&self.state)?, owner)
    }
}

impl Questions {
    fn read(bytes: &[u8]) -> io::Result<Questions> {
        let value: serde_json::Value = serde_json::from_slice(bytes)?;
        if value["format"].as_u64() > Some(FORMAT.into()) {
            return Err(io::Error::other("a newer wikic wrote it"));
        }
        Ok(serde_json::from_value(value)?)
    }
}
