//! Files' bytes into and out of git's objects, through the filters that their paths ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use wikic_workspace::disk::cause;
use wikic_workspace::git;

use super::repository::{Repository, line_of};

/// Conversions other than of line endings, which a diff of lines cannot see through.
const ATTRIBUTES: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

/// Git converts one file a process. Files that need no conversion share one.
pub(super) struct Blobs<'a> {
    repository: &'a Repository,
    /// The attributes of each path that has any.
    conversions: BTreeMap<String, Vec<String>>,
}

/// An object to read as if it were checked out at a path.
pub(super) struct Stored<'a> {
    pub path: &'a str,
    pub object: &'a str,
    /// What the file held when it was last seen.
    pub likely: Option<Vec<u8>>,
}

/// Bytes to store as if they were added from a path.
pub(super) struct Unstored<'a> {
    pub path: &'a str,
    pub bytes: Vec<u8>,
    /// Whether its line endings are those that git has for the file already.
    pub has_stored_endings: bool,
}

impl<'a> Blobs<'a> {
    pub fn new<'p>(
        repository: &'a Repository,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<Blobs<'a>, String> {
        let arguments = [&["check-attr", "-z", "--stdin"], &ATTRIBUTES[..]].concat();
        let answer = repository.run(&arguments, &git::joined(BTreeSet::from_iter(paths)))?;
        let mut conversions = BTreeMap::<String, Vec<String>>::new();
        for [path, name, value] in git::fields(&answer).as_chunks().0 {
            if !matches!(value.as_str(), "unspecified" | "unset") {
                conversions.entry(path.clone()).or_default().push(format!("{name}={value}"));
            }
        }
        Ok(Blobs { repository, conversions })
    }

    /// Whether the same bytes give the same object at both paths.
    pub fn are_stored_alike(&self, one: &str, other: &str) -> bool {
        self.conversions.get(one) == self.conversions.get(other)
    }

    /// Line endings stay as they are stored, unless the path has another conversion too.
    pub fn read(&self, wanted: Vec<Stored<'_>>) -> Result<Vec<Vec<u8>>, String> {
        let plain = wanted.iter().filter(|it| !self.conversions.contains_key(it.path));
        let mut batch =
            git::read_objects(&self.repository.top, plain.map(|it| it.object))?.into_iter();
        let read = |stored: Stored<'_>| {
            if self.conversions.contains_key(stored.path) {
                return self.read_converted(stored);
            }
            batch.next().flatten().ok_or(format!("git lacks the object {}", stored.object))
        };
        wanted.into_iter().map(read).collect()
    }

    /// Gives the objects. `scratch` is a folder in git's directory.
    pub fn store(&self, files: &[Unstored<'_>], scratch: &Path) -> Result<Vec<String>, String> {
        let is_plain = |file: &Unstored<'_>| {
            !self.conversions.contains_key(file.path)
                && (file.has_stored_endings || !file.bytes.contains(&b'\r'))
        };
        let mut listed = String::new();
        for (number, file) in files.iter().filter(|file| is_plain(file)).enumerate() {
            let copy = scratch.join(number.to_string());
            fs::write(&copy, &file.bytes).map_err(|error| cause(&error))?;
            listed += &format!("{}\n", copy.display());
        }
        let mut batch = Vec::new();
        if !listed.is_empty() {
            let arguments = ["hash-object", "-w", "--no-filters", "--stdin-paths"];
            batch = self.repository.run(&arguments, listed.as_bytes())?;
        }
        let batch = String::from_utf8_lossy(&batch);
        let mut objects = batch.lines();
        let object_of = |file: &Unstored<'_>| {
            if !is_plain(file) {
                return self.hash_converted(file.path, &file.bytes, &["-w"]);
            }
            objects.next().map(Into::into).ok_or_else(|| "git stored too few files".into())
        };
        files.iter().map(object_of).collect()
    }

    fn read_converted(&self, stored: Stored<'_>) -> Result<Vec<u8>, String> {
        // Not every filter gives back what it was given.
        if let Some(likely) = stored.likely
            && self.hash_converted(stored.path, &likely, &[])? == stored.object
        {
            return Ok(likely);
        }
        git::checked_out(&self.repository.top, stored.object, stored.path)
    }

    fn hash_converted(&self, path: &str, bytes: &[u8], flags: &[&str]) -> Result<String, String> {
        let path = format!("--path={path}");
        let arguments = [&["hash-object", "--stdin", &path], flags].concat();
        Ok(line_of(&self.repository.run(&arguments, bytes)?))
    }
}
