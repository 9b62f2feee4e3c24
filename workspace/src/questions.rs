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

    /// Whether a workspace path is that of a person's file, or of its lock.
    pub(crate) fn is_stored_at(path: &str, person: &str) -> bool {
        path.starts_with(&format!("{PRIVATE_FOLDER}/{person}/questions."))
            && path.matches('/').count() == 3
    }

    /// Adds one person's questions to another's. Of their limits, the stricter hold.
    pub(crate) fn hand_over(
        layout: &Layout,
        from: &str,
        to: &str,
        moved: impl Fn(&str) -> String,
    ) -> io::Result<()> {
        if layout.absolute(&format!("{PRIVATE_FOLDER}/{from}/questions.json")).exists() {
            let old = QuestionFile::open(layout, from, true)?;
            let mut new = QuestionFile::open(layout, to, true)?;
            let (limits, other) = (&mut new.state.limits, old.state.limits);
            limits.per_session = limits.per_session.min(other.per_session);
            limits.per_day = limits.per_day.min(other.per_day);
            limits.repeat_after_hours = limits.repeat_after_hours.max(other.repeat_after_hours);
            let asked =
                old.state.asked.iter().map(|it| Question { path: moved(&it.path), ..it.clone() });
            new.state.asked.extend(asked);
            new.save()?;
            fs::remove_file(&old.file)?;
        }
        let _ =
            fs::remove_file(layout.absolute(&format!("{PRIVATE_FOLDER}/{from}/questions.lock")));
        Ok(())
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
