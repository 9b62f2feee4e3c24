//! The files that a file's links lead to. The cache keeps these, so work on all files starts here.

use smallvec::SmallVec;

use super::typed_link;
use crate::query::is_outgoing;
use crate::resolve::{self, Resolution};
use crate::{FileId, Snapshot, db};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The index in `Document::links`.
    pub link: usize,
    pub file: FileId,
    /// `None` for a link that is in no row, and in no field with a relationship.
    pub relationship: Option<&'a str>,
    /// False for a link in a comment, and for one within the file.
    pub is_outgoing: bool,
}

pub type Targets<'a> = SmallVec<[Target<'a>; 8]>;

impl Snapshot<'_> {
    /// One for each link that leads to a file, in source order.
    pub fn targets(&self, file: FileId) -> Targets<'_> {
        let (db, kept) = (self.db(), self.kept());
        if db.log().is_recording() {
            let source = db::source(db, file.input);
            return self
                .targets_with(file, &resolve::resolve_links(db, source, self.document(file)));
        }
        let known = kept.of(file).and_then(|results| kept.targets(&results));
        known.unwrap_or_else(|| self.targets_with(file, self.resolutions(file)))
    }

    pub(crate) fn targets_with(&self, file: FileId, resolutions: &[Resolution]) -> Targets<'_> {
        let (document, entity_type) = (self.document(file), self.type_definition(file));
        let target = |(link, resolution): (usize, &Resolution)| {
            Some(Target {
                link,
                file: resolution.file()?,
                relationship: typed_link(document, entity_type, link).map(|it| it.relationship),
                is_outgoing: is_outgoing(&document.links[link]),
            })
        };
        resolutions.iter().enumerate().filter_map(target).collect()
    }
}
