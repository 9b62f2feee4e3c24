//! Notes, sections, blocks and views within a note.

use super::Renderer;
use super::blocks::Part;
use super::limits::EMBED_DEPTH;
use super::tree::{Kind, Node, plain_text};
use crate::resolve::FragmentTarget;
use crate::syntax::Fragment;
use crate::text::excerpt;
use crate::{FileId, paths};

pub(super) const TOO_MUCH: &str = "Not shown here: this page embeds too much.";

impl Renderer<'_> {
    /// The index of a node's link, if it embeds a note or a base.
    pub(super) fn embedded_link(&self, file: FileId, node: &Node) -> Option<usize> {
        match node.kind {
            Kind::Link { index, is_embed: true } if self.is_embeddable(file, index) => Some(index),
            _ => None,
        }
    }

    pub(super) fn is_embeddable(&self, from: FileId, index: usize) -> bool {
        let path = self.linked_file(from, index).map(|file| self.snapshot.path(file));
        path.is_some_and(|path| paths::is_note(path) || paths::is_base(path))
    }

    pub(super) fn write_embed(&mut self, part: &mut Part, index: usize, label: &[Node]) {
        if self.html.is_full() {
            return self.html.notice(TOO_MUCH);
        }
        let (snapshot, from) = (self.snapshot, part.file);
        let Some(file) = self.linked_file(from, index) else { return };
        let link = &snapshot.document(from).links[index];
        let fragment = link.fragment.as_deref();
        let is_base = paths::is_base(snapshot.path(file));

        self.html.markup(if is_base {
            "<div class=\"wikic-view\">"
        } else {
            "<div class=\"wikic-embed\">"
        });
        self.html.markup("<div class=\"wikic-caption\">");
        let end = self.open_link_to(from, link, file);
        if link.has_label() && !label.is_empty() {
            self.html.text(&plain_text(label));
        } else {
            let title = snapshot.title(file);
            let name = paths::without_extension(title, ".base").filter(|_| is_base);
            self.html.text(&excerpt(name.unwrap_or(title)));
            if let Some(fragment) = fragment.filter(|it| !it.text.starts_with('^')) {
                self.html.markup(" › ").text(&fragment.text.replace('#', " › "));
            }
        }
        self.html.markup(end).markup("</div>");
        if is_base {
            self.write_base_file(file, fragment.map(|it| it.text.as_str()), from);
        } else {
            self.write_embedded_note(file, fragment);
        }
        self.html.markup("</div>");
    }

    fn write_embedded_note(&mut self, file: FileId, fragment: Option<&Fragment>) {
        let anchors = self.snapshot.anchors(file);
        let find = |fragment: &Fragment| anchors?.find(&fragment.text);
        let place = match fragment.map(|it| (it, find(it))) {
            None | Some((_, Some(FragmentTarget::Page))) => None,
            Some((_, Some(place))) => Some(place),
            Some((fragment, None)) => {
                let name = excerpt(&fragment.text);
                return self.html.notice(&format!("This note has no heading or block “{name}”."));
            }
        };
        if self.open.contains(&(file, place)) {
            return self.html.notice("Not shown again: this embeds itself.");
        }
        if self.open.len() > EMBED_DEPTH || self.html.is_full() || !self.budget.embed() {
            return self.html.notice(TOO_MUCH);
        }
        let until = fragment.and_then(|it| find(it.until.as_deref()?));
        self.open.push((file, place));
        self.write_note(file, place.map(|place| (place, until)));
        self.open.pop();
    }

    /// `range` is as for `Tree::part`.
    pub(super) fn write_note(
        &mut self,
        file: FileId,
        range: Option<(FragmentTarget, Option<FragmentTarget>)>,
    ) {
        const CUT: &str = "The note is too long to show beyond its first MiB.";
        let snapshot = self.snapshot;
        if snapshot.content(file).text().is_none() {
            return self.html.notice("This note cannot be read as text. `wikic check` says why.");
        }
        let Some(tree) = self.tree(file) else { return self.html.notice(TOO_MUCH) };
        let document = snapshot.document(file);
        if let Some((place, until)) = range {
            return match tree.part(document, place, until) {
                Some(nodes) => self.write_part(file, &tree, nodes),
                None if tree.is_cut => self.html.notice(CUT),
                None => {}
            };
        }
        let title = document.h1().filter(|it| it.text == snapshot.title(file));
        // A heading with a link or a picture in it says more than the title does.
        let is_title = |node: &Node| {
            title.is_some_and(|it| node.span.overlaps(it.span))
                && node.children.iter().all(|it| matches!(it.kind, Kind::Text(_) | Kind::Code(_)))
        };
        let first = tree.nodes.iter().position(|it| !it.is_blank()).unwrap_or(0);
        let start = if tree.nodes.get(first).is_some_and(is_title) { first + 1 } else { 0 };
        let nodes = &tree.nodes[start..];
        // Many notes are nothing but their properties.
        if self.open.len() > 1 && nodes.iter().all(Node::is_blank) {
            self.write_properties(file);
        }
        self.write_part(file, &tree, nodes);
        if self.html.is_full() {
            self.html.notice("The page is too large to show the rest.");
        } else if tree.is_cut {
            self.html.notice(CUT);
        }
    }
}
