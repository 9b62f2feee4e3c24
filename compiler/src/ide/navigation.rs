//! From a name to what it means, and back.

use std::collections::BTreeMap;

use super::{Catalog, FileSpan, Subject, subject_at};
use crate::graph::Node;
use crate::resolve::{FragmentTarget, Resolution};
use crate::schema::{Location, Section};
use crate::syntax::LinkPlace;
use crate::text::{Span, fold};
use crate::{FileId, Snapshot};

pub enum Definition<'a> {
    InFile(FileSpan),
    /// The workspace path of a file or folder that exists, but is not compiled.
    OnDisk(String),
    InSchema(&'a Location),
}

/// A link that leads to some file.
#[derive(Clone, Copy, Debug)]
pub struct Incoming {
    pub from: FileSpan,
    /// Its index in `Document::links`.
    pub link: usize,
    /// The heading or block that it names.
    pub place: Option<FragmentTarget>,
}

pub fn definition<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    offset: usize,
) -> Option<Definition<'a>> {
    let location = match subject_at(snapshot, file, offset)?.0 {
        Subject::Link(index, _) => return Definition::of_link(snapshot, file, index),
        Subject::Place(place) => &section_at(snapshot, file, place)?.location,
        Subject::Type(entity_type) => &entity_type.location,
        Subject::Field(field) => &field.location,
        Subject::Relationship(relationship) => &relationship.location,
        Subject::Tag(_) => return None,
    };
    Some(Definition::InSchema(location))
}

impl Definition<'_> {
    pub fn of_link(snapshot: &Snapshot, file: FileId, index: usize) -> Option<Self> {
        if *snapshot.resolutions(file).get(index)? == Resolution::OnDisk {
            let link = &snapshot.document(file).links[index];
            return snapshot.path_on_disk(file, link).map(Definition::OnDisk);
        }
        let (file, span) = snapshot.link_destination(file, index)?;
        Some(Definition::InFile(FileSpan { file, span }))
    }
}

/// Every use of the link target, heading, block or tag at the cursor. Elsewhere, and on the title,
/// every link to the file. With `with_declaration`, the thing itself comes first.
pub fn references(
    snapshot: &Snapshot,
    catalog: &Catalog,
    file: FileId,
    offset: usize,
    with_declaration: bool,
) -> Vec<FileSpan> {
    let (target, place) = match subject_at(snapshot, file, offset).map(|(subject, _)| subject) {
        Some(Subject::Tag(name)) => return uses_of_tag(snapshot, catalog, name),
        Some(Subject::Link(index, _)) => match snapshot.resolutions(file)[index].file() {
            Some(target) => (target, place_of_link(snapshot, file, index)),
            None => return links_to_same_stub(snapshot, file, index),
        },
        Some(Subject::Place(place)) => {
            (file, Some(place).filter(|it| !is_title(snapshot, file, *it)))
        }
        _ => (file, None),
    };
    let span = place.map(|place| place.span(snapshot.document(target))).unwrap_or_default();
    let declaration = with_declaration.then_some(FileSpan { file: target, span });
    let links = links_to(snapshot, target).into_iter().filter(|link| match place {
        Some(_) => link.place == place,
        None => link.from.file != target,
    });
    declaration.into_iter().chain(links.map(|link| link.from)).collect()
}

/// Every link to a file, its own included, by path and then in source order.
pub fn links_to(snapshot: &Snapshot, target: FileId) -> Vec<Incoming> {
    let found = snapshot.map_files(&snapshot.possible_referrers(target), |snapshot, file| {
        let links = snapshot.links(file).enumerate();
        links
            .filter(|(_, (link, to))| to.file() == Some(target) && link.place != LinkPlace::Comment)
            .map(|(index, (link, _))| Incoming {
                from: FileSpan { file, span: link.span },
                link: index,
                place: place_of_link(snapshot, file, index),
            })
            .collect::<Vec<_>>()
    });
    found.into_iter().flatten().collect()
}

/// How many links lead to the file, at its title, and then to each heading or block that has any.
pub fn backlink_counts(snapshot: &Snapshot, file: FileId) -> Vec<(Span, usize)> {
    let document = snapshot.document(file);
    let links = links_to(snapshot, file);
    let mut by_place = BTreeMap::new();
    for place in links.iter().filter_map(|link| link.place) {
        if matches!(place, FragmentTarget::Heading(_) | FragmentTarget::Block(_))
            && !is_title(snapshot, file, place)
        {
            *by_place.entry(place.span(document)).or_default() += 1;
        }
    }
    let title = document.h1().map(|heading| heading.span).unwrap_or_default();
    let total = links.iter().filter(|link| link.from.file != file).count();
    [(title, total)].into_iter().chain(by_place).collect()
}

pub(super) fn place_of_link(
    snapshot: &Snapshot,
    file: FileId,
    index: usize,
) -> Option<FragmentTarget> {
    let fragment = snapshot.document(file).links[index].fragment.as_ref()?;
    snapshot.anchors(snapshot.resolutions(file)[index].file()?)?.find(&fragment.text)
}

/// The section of the file's type that a heading opens.
pub(super) fn section_at<'a>(
    snapshot: &'a Snapshot,
    file: FileId,
    place: FragmentTarget,
) -> Option<&'a Section> {
    let FragmentTarget::Heading(index) = place else { return None };
    let heading = snapshot.document(file).headings.get(index).filter(|it| it.level == 2)?;
    snapshot.type_definition(file)?.section(&heading.text)
}

pub(super) fn is_title(snapshot: &Snapshot, file: FileId, place: FragmentTarget) -> bool {
    let document = snapshot.document(file);
    document.h1().is_some_and(|title| title.span == place.span(document))
}

fn uses_of_tag(snapshot: &Snapshot, catalog: &Catalog, tag: &str) -> Vec<FileSpan> {
    let tag = fold(tag);
    let mut files = catalog.files_tagged(&tag);
    files.sort_by_cached_key(|file| snapshot.path(*file));
    let uses_in = |file| {
        let tags = snapshot.document(file).tags(snapshot.text(file));
        tags.filter(|(name, _)| fold(name) == tag).map(move |(_, span)| FileSpan { file, span })
    };
    files.into_iter().flat_map(uses_in).collect()
}

fn links_to_same_stub(snapshot: &Snapshot, file: FileId, index: usize) -> Vec<FileSpan> {
    let Some(stub) = snapshot.stub_of_link(file, &snapshot.document(file).links[index]) else {
        return Vec::new();
    };
    let edges = snapshot.backlinks(&Node::Stub(stub)).into_iter();
    edges
        .map(|edge| FileSpan {
            file: edge.from,
            span: snapshot.document(edge.from).links[edge.link].span,
        })
        .collect()
}
