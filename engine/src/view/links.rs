//! Links as a caller sees them: one to something hidden is a link to nothing, with the same stub and
//! the same findings. Otherwise a link would be a way to ask what exists.

use std::borrow::Cow;

use wikic_compiler::graph::{Edge, Node};
use wikic_compiler::resolve::{Resolution, Resolved};
use wikic_compiler::rules::Diagnostic;
use wikic_compiler::syntax::{Link, LinkSyntax};
use wikic_compiler::text::Span;
use wikic_compiler::{FileId, paths};

use super::View;

impl View<'_> {
    /// The findings in a file. One that the caller may not read has none. A finding that
    /// `is_undecided` may be false, so it is not shown and refuses nothing.
    pub(crate) fn diagnostics(&self, file: FileId) -> Vec<Diagnostic> {
        if !self.may_read(file) {
            return Vec::new();
        }
        let known = |it| self.may_know_of(it);
        let mut found = self.snapshot.diagnostics_among(file, &self.resolutions(file), &known);
        for diagnostic in &mut found {
            diagnostic.is_undecided = diagnostic.is_undecided && !self.sees_all_shared();
        }
        found
    }

    /// Where the links of a file stand that lead to something hidden, in source order.
    pub(crate) fn links_out_of_sight(&self, file: FileId) -> Vec<Span> {
        let resolutions = self.resolutions(file);
        let links = self.snapshot.links(file).zip(resolutions.iter());
        let hidden = links.filter(|((_, real), seen)| {
            **seen == Resolution::Unresolved && **real != Resolution::Unresolved
        });
        hidden.map(|((link, _), _)| link.span).collect()
    }

    /// The edges that start at the readable ones of these files.
    pub(crate) fn graph_edges_from(&self, files: &[FileId]) -> Vec<Edge> {
        let readable = Vec::from_iter(files.iter().copied().filter(|file| self.may_read(*file)));
        if !self.is_bound_by_grants() && readable.len() > 1 {
            return self.snapshot.map_files(&readable, |snapshot, it| snapshot.edges(it)).concat();
        }
        let edges = |file| self.snapshot.edges_with(file, &self.resolutions(file));
        readable.into_iter().flat_map(edges).collect()
    }

    /// The edges from readable entities to a node, by the path of the entity that they start at.
    pub(super) fn graph_edges_to(&self, node: &Node) -> Vec<Edge> {
        let mut edges = match node {
            Node::Stub(stub) if self.is_bound_by_grants() => {
                self.graph_edges_from(&self.snapshot.files_mentioning([stub.name.as_str()]))
            }
            _ => self.snapshot.backlinks(node),
        };
        edges.retain(|edge| edge.to == *node && self.may_read(edge.from));
        edges
    }

    /// Where a link in the note at `path` leads, readable or not. The note need not exist yet.
    pub(crate) fn resolve_at(
        &self,
        path: &str,
        target: &str,
        syntax: LinkSyntax,
    ) -> Option<FileId> {
        match self.snapshot.file(path) {
            Some(file) => self.snapshot.resolve(file, target, syntax).file(),
            None => self.snapshot.resolve_from_path(path, target).file(),
        }
    }

    /// One for each link of the file.
    fn resolutions(&self, file: FileId) -> Cow<'_, [Resolution]> {
        // Nothing that the local person can read resolves to another's private file.
        if !self.is_bound_by_grants() {
            return self.snapshot.resolutions(file).into();
        }
        let seen = |(link, resolution): (&Link, &Resolution)| match *resolution {
            Resolution::File(found) if self.may_know_of(found.file) => {
                let rival = found.rival.filter(|rival| self.may_know_of(*rival));
                Resolution::File(Resolved { rival, ..found })
            }
            Resolution::OnDisk if self.may_know_on_disk(file, link) => Resolution::OnDisk,
            _ => Resolution::Unresolved,
        };
        self.snapshot.links(file).map(seen).collect()
    }

    /// For a link to a folder, or to a file that is no part of the workspace.
    fn may_know_on_disk(&self, source: FileId, link: &Link) -> bool {
        if link.is_wiki() {
            return self.snapshot.document(source).definition_of(link).is_some();
        }
        let Some(place) = self.snapshot.path_on_disk(source, link) else { return false };
        !paths::leaves_workspace(&place) && self.may_know_of_folder(&place)
    }
}
