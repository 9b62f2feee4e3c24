//! A file's texts before and after a change, from its record and from what the file holds now.

use wikic_compiler::Content;
use wikic_compiler::text::with_line_ending;

use super::{FileRecord, hunks};
use crate::ids::ContentHash;

/// Why a record does not give a file's texts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoText {
    Damaged,
    Purged,
    NotInGit,
    /// The note is not recorded whole, and the place of the change in it cannot be found.
    PlaceLost,
}

impl NoText {
    pub fn cause(self) -> &'static str {
        match self {
            NoText::Damaged => {
                "the recorded text does not match its hash, so the record has been edited"
            }
            NoText::Purged => "its text has been purged",
            NoText::NotInGit => {
                "it is recorded on the clone where it was made, and git here does not have the text just before and after it"
            }
            NoText::PlaceLost => {
                "later edits collide with it: the lines that it changed, and those around them, are no longer there"
            }
        }
    }
}

impl FileRecord {
    /// The file's content before and after the change. For a long note that has changed since, they
    /// are `present` with only the changed places as they were: see [`FileRecord::has_left`].
    pub fn versions(&self, present: &Content) -> Result<[Content; 2], NoText> {
        let Some(undo) = &self.undo else { return self.versions_without_undo(present) };
        let contents = |[before, after]: [String; 2]| {
            [(&self.from, before), (&self.to, after)].map(|(path, text)| match path {
                Some(_) => Content::Text { text: text.into(), encoding: undo.encoding },
                None => Content::Missing,
            })
        };
        let after = if let Some(lines) = &undo.text {
            lines.concat()
        } else if let Some(after) = with_hash(present, &self.hash_after) {
            after.shown_text().to_owned()
        } else if let Some(before) = with_hash(present, &self.hash_before) {
            hunks::across(&undo.hunks, before.shown_text(), true).ok_or(NoText::Damaged)?
        } else {
            let texts =
                present.text().and_then(|it| hunks::set_into(&undo.hunks, it, self.is_unapplied));
            return texts.map(contents).ok_or(NoText::PlaceLost);
        };
        let before = hunks::across(&undo.hunks, &after, false).ok_or(NoText::Damaged)?;
        let versions = contents([before, after]);
        if ContentHash::of(&versions[0]) != self.hash_before
            || ContentHash::of(&versions[1]) != self.hash_after
        {
            return Err(NoText::Damaged);
        }
        Ok(versions)
    }

    /// Whether the change left the file with this content. Git may have given it other line endings.
    pub fn has_left(&self, content: &Content) -> bool {
        with_hash(content, &self.hash_after).is_some()
    }

    /// Whether the change found the file with this content, likewise.
    pub fn has_found(&self, content: &Content) -> bool {
        with_hash(content, &self.hash_before).is_some()
    }

    /// The lines that it removed and those that it added, to show where `versions` fails.
    pub fn changed_lines(&self) -> Option<[String; 2]> {
        Some(hunks::changed_lines(&self.undo.as_ref()?.hunks))
    }

    /// For undoing two changes together when git has no commit between them: this record comes to
    /// stand for both, and the `later` one only for its move. Gives whether that was so.
    pub fn absorb(&mut self, later: &mut FileRecord) -> bool {
        let is_next = later.hash_before == self.hash_after && later.to.is_some();
        if !is_next || !self.lacks_text() || !later.lacks_text() || later.from_git[0].is_some() {
            return false;
        }
        (self.hash_after, self.from_git[1]) = (later.hash_after.clone(), later.from_git[1].clone());
        later.hash_before = later.hash_after.clone();
        true
    }

    /// Whether its texts have to come from git.
    pub(super) fn lacks_text(&self) -> bool {
        self.undo.is_none() && self.hash_before != self.hash_after && !self.is_purged
    }

    fn versions_without_undo(&self, present: &Content) -> Result<[Content; 2], NoText> {
        if self.hash_before == self.hash_after {
            return Ok([present.clone(), present.clone()]);
        }
        if self.is_purged {
            return Err(NoText::Purged);
        }
        let version = |index: usize, hash: &Option<ContentHash>| match hash {
            Some(_) => self.from_git[index].clone().or_else(|| with_hash(present, hash)),
            None => Some(Content::Missing),
        };
        let [before, after] = [version(0, &self.hash_before), version(1, &self.hash_after)];
        before.zip(after).map(Into::into).ok_or(NoText::NotInGit)
    }
}

/// The content with the line endings that give it a wanted hash: its own, or those that git
/// converts to.
pub(super) fn spelled_as(
    content: &Content,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<(ContentHash, Content)> {
    let Content::Text { text, encoding } = content else { return None };
    let converted = ["\n", "\r\n"].into_iter().map(|ending| Content::Text {
        text: with_line_ending(text, ending).into(),
        encoding: *encoding,
    });
    let others = converted.filter(|it| it != content);
    let mut spellings = [content.clone()]
        .into_iter()
        .chain(others)
        .filter_map(|it| Some((ContentHash::of(&it)?, it)));
    spellings.find(|(hash, _)| is_wanted(hash))
}

fn with_hash(content: &Content, hash: &Option<ContentHash>) -> Option<Content> {
    let hash = hash.as_deref()?;
    Some(spelled_as(content, |it| it == hash)?.1)
}
