//! Notes and the answers of queries as HTML, for the review pages and the editor's preview.
//!
//! `tree` reads a note into nodes, with the links that the compiler found in it. A [`Renderer`]
//! writes them: `blocks` the Markdown, `links` and `embeds` what it refers to, `views` the tables of
//! bases, and `properties` the frontmatter.
//!
//! Every element and attribute is ours. A note's text only passes through `html::Html`, which
//! escapes it, and its HTML is shown as text. A file that the reader may not know of is missing.

mod blocks;
mod embeds;
mod html;
mod limits;
mod links;
mod properties;
mod tree;
mod views;

#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::query::{Page, Problem, Query, Reader, Visible};
use crate::resolve::FragmentTarget;
use crate::{FileId, Snapshot};
use html::Html;
use limits::Budget;
pub use links::{element_id, is_picture, media_type};
use tree::Tree;

/// The styles of the classes that are written here. Its head lists the colours that a host sets.
pub const STYLESHEET: &str = include_str!("style.css");

/// What a link or a picture can lead to. The reader may know of each file.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// `anchor` is a heading's slug, or `block-` and a block's id.
    File {
        file: FileId,
        anchor: Option<&'a str>,
    },
    /// A view of a `.base` file, as the note `this` shows it.
    View {
        base: FileId,
        name: Option<&'a str>,
        this: FileId,
    },
    Picture(FileId),
    Tag(&'a str),
    /// The workspace path of a folder, or of a file that is left out. Nobody has asked whether the
    /// reader may know of it. With no address, it looks like what is missing.
    OnDisk(&'a str),
    Missing {
        from: FileId,
        target: &'a str,
    },
}

/// The URL of a target in the host's page. With none, the label is shown without a link.
pub type Addresses<'a> = &'a dyn Fn(Target) -> Option<String>;

/// Writes the HTML of one page, whose parts share its limits.
pub struct Renderer<'a> {
    reader: &'a dyn Reader,
    snapshot: &'a Snapshot<'a>,
    visible: Visible<'a>,
    addresses: Addresses<'a>,
    html: Html,
    budget: Budget,
    trees: FxHashMap<FileId, Rc<Tree>>,
    heading_slugs: FxHashMap<FileId, Vec<String>>,
    /// The notes and parts of notes that are being written, the outermost first.
    open: Vec<(FileId, Option<FragmentTarget>)>,
    /// How many footnotes the page has so far, which keeps their ids apart.
    footnote_count: usize,
}

/// A page of a query's rows.
pub struct Table {
    pub html: String,
    /// The rows of all pages.
    pub total: usize,
}

impl<'a> Renderer<'a> {
    pub fn new(reader: &'a dyn Reader, addresses: Addresses<'a>) -> Renderer<'a> {
        Renderer {
            reader,
            snapshot: reader.snapshot(),
            visible: reader.visible(),
            addresses,
            html: Html::default(),
            budget: Budget::default(),
            trees: FxHashMap::default(),
            heading_slugs: FxHashMap::default(),
            open: Vec::new(),
            footnote_count: 0,
        }
    }

    /// What follows the frontmatter. A first heading that is the note's title is left to the host.
    pub fn body(&mut self, file: FileId) -> String {
        self.within(file, |it| it.write_note(file, None))
    }

    /// The frontmatter. Empty if it has no values.
    pub fn properties(&mut self, file: FileId) -> String {
        self.within(file, |it| it.write_properties(file))
    }

    /// One of `Document::links` by itself: a link, a picture, or what it embeds.
    pub fn link(&mut self, file: FileId, index: usize) -> String {
        self.within(file, |it| it.write_lone_link(file, index))
    }

    /// The YAML of each `base` code block of a note, and its tables.
    pub fn base_blocks(&mut self, file: FileId) -> Vec<(String, String)> {
        let Some(tree) = self.tree(file) else { return Vec::new() };
        let mut with_tables =
            |yaml: &str| (yaml.to_owned(), self.within(file, |it| it.write_base_block(file, yaml)));
        tree.base_blocks().into_iter().map(&mut with_tables).collect()
    }

    /// `base` and `this` are as for `query::run`.
    pub fn table(
        &mut self,
        query: Query,
        base: Option<FileId>,
        this: Option<FileId>,
        page: Page,
    ) -> Result<Table, Problem> {
        let total = self.write_query(query, base, this, page)?;
        Ok(Table { html: self.html.take(), total })
    }

    fn within(&mut self, file: FileId, write: impl FnOnce(&mut Self)) -> String {
        if self.may_know_of(file) {
            self.open.push((file, None));
            write(self);
            self.open.pop();
        }
        self.html.take()
    }

    fn may_know_of(&self, file: FileId) -> bool {
        (self.visible)(self.snapshot, file)
    }

    /// `None` once the page has read all the text that it may.
    fn tree(&mut self, file: FileId) -> Option<Rc<Tree>> {
        if let Some(tree) = self.trees.get(&file) {
            return Some(tree.clone());
        }
        if !self.may_know_of(file) || !self.budget.read(self.snapshot.text(file).len()) {
            return None;
        }
        let tree = Rc::new(Tree::of(self.snapshot, file));
        self.trees.insert(file, tree.clone());
        Some(tree)
    }
}
