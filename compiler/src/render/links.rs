//! Links and pictures.

use super::blocks::Part;
use super::html::is_safe_url;
use super::tree::{Kind, Node, anchor_of_mark, plain_text, shown_label};
use super::{Renderer, Target};
use crate::resolve::{FragmentTarget, GITHUB_ID_PREFIX, Resolution, github_slugs};
use crate::syntax::{Link, MarkKind};
use crate::text::excerpt;
use crate::{FileId, paths};

const MEDIA_TYPES: [(&str, &str); 17] = [
    (".avif", "image/avif"),
    (".bmp", "image/bmp"),
    (".gif", "image/gif"),
    (".jpeg", "image/jpeg"),
    (".jpg", "image/jpeg"),
    (".png", "image/png"),
    (".svg", "image/svg+xml"),
    (".webp", "image/webp"),
    (".flac", "audio/flac"),
    (".m4a", "audio/mp4"),
    (".mp3", "audio/mpeg"),
    (".ogg", "audio/ogg"),
    (".wav", "audio/wav"),
    (".mov", "video/quicktime"),
    (".mp4", "video/mp4"),
    (".webm", "video/webm"),
    (".pdf", "application/pdf"),
];

/// For a picture, a recording or a PDF.
pub fn media_type(path: &str) -> Option<&'static str> {
    MEDIA_TYPES.iter().find(|it| paths::without_extension(path, it.0).is_some()).map(|it| it.1)
}

pub fn is_picture(path: &str) -> bool {
    media_type(path).is_some_and(|it| it.starts_with("image/"))
}

/// The id that an anchor has in a rendered body. The prefix keeps a note from taking the id of a
/// part of the host's page.
pub fn element_id(anchor: &str) -> String {
    format!("{GITHUB_ID_PREFIX}{anchor}")
}

impl Renderer<'_> {
    /// The file that one of a note's links leads to, if the reader may know of it.
    pub(super) fn linked_file(&self, from: FileId, index: usize) -> Option<FileId> {
        self.snapshot.resolutions(from).get(index)?.file().filter(|it| self.may_know_of(*it))
    }

    pub(super) fn write_lone_link(&mut self, file: FileId, index: usize) {
        let Some(link) = self.snapshot.document(file).links.get(index) else { return };
        let label =
            [Node::leaf(Kind::Text(shown_label(link, self.snapshot.text(file))), link.span)];
        if link.is_embed && self.is_embeddable(file, index) {
            self.write_embed(&mut Part::bare(file), index, &label);
        } else {
            self.write_link(&mut Part::bare(file), index, link.is_embed, &label);
        }
    }

    pub(super) fn write_link(
        &mut self,
        part: &mut Part,
        index: usize,
        is_embed: bool,
        label: &[Node],
    ) {
        let (snapshot, from) = (self.snapshot, part.file);
        let link = &snapshot.document(from).links[index];
        let file = self.linked_file(from, index);
        if let Some(picture) = file.filter(|it| is_embed && is_picture(snapshot.path(*it))) {
            return self.write_picture(picture, &plain_text(label));
        }
        if part.is_in_link {
            return self.write_inline(part, label);
        }
        let end = match file {
            Some(file) => self.open_link_to(from, link, file),
            None => self.open_link_to_no_file(from, index),
        };
        // The label of a missing picture may be nothing but its size.
        if is_embed && split_size(&plain_text(label)).0.is_empty() {
            self.html.text(&link.target);
        } else {
            self.write_label(part, label);
        }
        self.html.markup(end);
    }

    /// Nothing is fetched from elsewhere, so a picture there is a link to it.
    pub(super) fn write_url(&mut self, part: &mut Part, url: &str, is_embed: bool, label: &[Node]) {
        let is_link = is_safe_url(url) && !part.is_in_link;
        if is_link {
            self.html.open_outside_link(url);
        }
        if is_embed {
            self.write_outside_picture(url, split_size(&plain_text(label)).0);
        } else if is_link {
            self.write_label(part, label);
        } else {
            self.write_inline(part, label);
        }
        if is_link {
            self.html.markup("</a>");
        }
    }

    pub(super) fn write_outside_picture(&mut self, url: &str, description: &str) {
        let host = url.split_once("://").and_then(|it| it.1.split('/').next());
        self.html.markup("<span class=\"wikic-outside-picture\">");
        self.html.text(if description.is_empty() { "Picture" } else { description });
        if let Some(host) = host {
            self.html.markup(" (").text(&excerpt(host)).markup(")");
        }
        self.html.markup("</span>");
    }

    /// `label` is a description, a size such as `300` or `300x200`, or both with a `|` between them.
    pub(super) fn write_picture(&mut self, file: FileId, label: &str) {
        let (description, size) = split_size(label);
        let Some(address) = (self.addresses)(Target::Picture(file)) else {
            self.html.text(description);
            return;
        };
        self.html.markup("<img").attribute("src", &address).attribute("alt", description);
        for (name, pixels) in ["width", "height"].into_iter().zip(size) {
            self.html.attribute(name, &pixels.to_string());
        }
        self.html.markup(">");
    }

    /// Starts a link, or a `<span>` if the target has no address. Returns the markup that ends it.
    pub(super) fn open_link(&mut self, class: &'static str, target: Target) -> &'static str {
        let address = (self.addresses)(target);
        self.html.markup(if address.is_some() { "<a" } else { "<span" }).attribute("class", class);
        if let Target::Missing { .. } = target {
            self.html.markup(" title=\"Not found\"");
        }
        let Some(address) = address else {
            self.html.markup(">");
            return "</span>";
        };
        self.html.attribute("href", &address).markup(">");
        "</a>"
    }

    pub(super) fn open_link_to(&mut self, from: FileId, link: &Link, file: FileId) -> &'static str {
        let fragment = link.fragment.as_ref().map(|it| it.text.as_str());
        if paths::is_base(self.snapshot.path(file)) {
            let view = Target::View { base: file, name: fragment, this: from };
            return self.open_link("wikic-link", view);
        }
        self.open_link_to_place(file, fragment)
    }

    pub(super) fn open_link_to_place(
        &mut self,
        file: FileId,
        fragment: Option<&str>,
    ) -> &'static str {
        let anchor = fragment.and_then(|it| self.anchor(file, it));
        self.open_link("wikic-link", Target::File { file, anchor: anchor.as_deref() })
    }

    pub(super) fn heading_slug(&mut self, file: FileId, index: usize) -> String {
        let headings = &self.snapshot.document(file).headings;
        let all = || github_slugs(headings).map(String::from).collect();
        self.heading_slugs.entry(file).or_insert_with(all).get(index).cloned().unwrap_or_default()
    }

    fn open_link_to_no_file(&mut self, from: FileId, index: usize) -> &'static str {
        let snapshot = self.snapshot;
        let link = &snapshot.document(from).links[index];
        if snapshot.resolutions(from)[index] == Resolution::OnDisk
            && let Some(path) = snapshot.path_on_disk(from, link)
            && (self.addresses)(Target::OnDisk(&path)).is_some()
        {
            return self.open_link("wikic-link", Target::OnDisk(&path));
        }
        self.open_link("wikic-unresolved", Target::Missing { from, target: &link.target })
    }

    fn write_label(&mut self, part: &mut Part, label: &[Node]) {
        part.is_in_link = true;
        self.write_inline(part, label);
        part.is_in_link = false;
    }

    fn anchor(&mut self, file: FileId, fragment: &str) -> Option<String> {
        let snapshot = self.snapshot;
        let place = snapshot.anchors(file)?.find(fragment)?;
        let kind = match place {
            FragmentTarget::Heading(index) => return Some(self.heading_slug(file, index)),
            FragmentTarget::Page => return None,
            FragmentTarget::Block(_) => MarkKind::BlockId,
            FragmentTarget::Html(_) | FragmentTarget::Caption(_) => MarkKind::Anchor,
        };
        Some(anchor_of_mark(kind, &snapshot.text(file)[place.span(snapshot.document(file))]))
    }
}

/// A picture's label as its description, and its width and height as far as they are given.
fn split_size(label: &str) -> (&str, Vec<u16>) {
    let (description, last) = label.rsplit_once('|').unwrap_or(("", label));
    match last.trim().splitn(2, 'x').map(str::parse).collect() {
        Ok(size) => (description.trim(), size),
        Err(_) => (label.trim(), Vec::new()),
    }
}
