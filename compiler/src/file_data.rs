//! One file's text and what it parses to, each made when it is first needed.
//!
//! A file that the cache has starts with its `Summary` alone. Work on all files should ask for that,
//! or for the `head`, since `content` and `document` read the disk.

use std::fmt;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Facts, Places};
use crate::config::{MemId, Visibility};
use crate::provenance::STALE_AFTER;
use crate::resolve::Exports;
use crate::syntax::abridged::{self, Part};
use crate::syntax::{self, DeclaredVisibility, Document, LinkPlace, MarkKind};
use crate::text::Encoding;
use crate::verbatim::without_verbatim;
use crate::{Content, Disk, Settings, paths};

pub struct FileData {
    path: Arc<str>,
    mem: MemId,
    origin: Arc<Origin>,
    summary: Summary,
    content: OnceLock<Content>,
    document: OnceLock<Box<Document>>,
    /// `None` if the file was given with its content.
    cached: Option<Places>,
    head: Abridged,
    links: Abridged,
}

/// A `Part` that the cache has given, for those who borrow from it.
type Abridged = OnceLock<Option<Box<(Box<str>, Document)>>>;

/// What the files of a project share.
pub(crate) struct Origin {
    pub settings: Arc<Settings>,
    pub disk: Arc<dyn Disk>,
    pub cache: Cache,
    /// The files that turned out, when they were read, to have changed since they were listed.
    pub outdated: Mutex<Vec<Arc<str>>>,
}

/// What is asked of every file.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Summary {
    /// `Content::digest`
    pub(crate) digest: [u8; 16],
    pub(crate) is_missing: bool,
    pub(crate) is_attachment: bool,
    pub has_text: bool,
    /// Of a file with a text, in bytes.
    pub(crate) size: u32,
    /// Without those in comments.
    pub link_count: u32,
    pub visibility: Visibility,
    pub is_archived: bool,
    pub has_also_stamps: bool,
    pub(crate) has_stale_after: bool,
    pub(crate) has_directives: bool,
    /// Whether it is a base, or has one in a code block.
    pub(crate) has_base: bool,
    /// False if a key that seems absent may only be unreadable.
    pub(crate) has_all_keys: bool,
}

impl FileData {
    pub(crate) fn parsed(
        origin: &Arc<Origin>,
        path: Arc<str>,
        mem: MemId,
        content: Content,
    ) -> (FileData, Exports) {
        let (settings, document) =
            (&origin.settings, parse(&origin.settings, &path, mem, &content));
        let text = content.shown_text();
        let exports = Exports::of(
            &document,
            text,
            settings.config.mem(mem).site_of(&path),
            settings.type_of_note(&path, &document, text),
            settings.config.unchecked.matches(&path),
        );
        let summary = Summary::of(&path, &content, &document);
        let data = FileData {
            content: content.into(),
            document: Box::new(document).into(),
            ..FileData::unread(origin, path, mem, summary, None)
        };
        (data, exports)
    }

    pub(crate) fn unread(
        origin: &Arc<Origin>,
        path: Arc<str>,
        mem: MemId,
        summary: Summary,
        cached: Option<Places>,
    ) -> FileData {
        let (content, document, head, links) = Default::default();
        FileData {
            path,
            mem,
            origin: origin.clone(),
            summary,
            content,
            document,
            cached,
            head,
            links,
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn content(&self) -> &Content {
        self.content.get_or_init(|| self.read())
    }

    pub fn document(&self) -> &Document {
        let parse = || Box::new(parse(&self.origin.settings, &self.path, self.mem, self.content()));
        self.document.get_or_init(parse)
    }

    /// A text and its document, of which only the frontmatter, with its links, and the tags count.
    pub fn head(&self) -> (&str, &Document) {
        self.kept_part(&self.head, Part::Head)
    }

    /// A text and its document, of which only the links count, without their places.
    pub(crate) fn links(&self) -> (&str, &Document) {
        self.kept_part(&self.links, Part::Links)
    }

    /// Like `head` and `links`, but keeps nothing in memory.
    pub(crate) fn with_part<T>(&self, part: Part, work: impl FnOnce(&str, &Document) -> T) -> T {
        match self.cached_part(part) {
            Some((text, document)) => work(text, &document),
            None => work(self.content().shown_text(), self.document()),
        }
    }

    /// Gives `work` a copy that forgets what it reads, for one pass over many files.
    pub fn without_keeping<T>(&self, work: impl FnOnce(&FileData) -> T) -> T {
        if self.document.get().is_some() {
            return work(self);
        }
        let copy =
            FileData::unread(&self.origin, self.path.clone(), self.mem, self.summary, self.cached);
        work(&FileData { content: self.content.clone(), ..copy })
    }

    /// The `Content::digest` of the content, without reading it.
    pub fn digest(&self) -> [u8; 16] {
        match (self.content.get(), self.cached) {
            (Some(content), Some(_)) => content.digest(),
            _ => self.summary.digest,
        }
    }

    /// Whether all that is known of the file is of this content.
    pub fn is_of(&self, content: &Content) -> bool {
        self.content.get().is_none_or(|own| own == content)
            && (self.cached.is_none() || self.summary.digest == content.digest())
    }

    /// What the cache has of it.
    pub(crate) fn cached(&self) -> Option<(&Places, Facts<'_>)> {
        let places = self.cached.as_ref()?;
        Some((places, self.origin.cache.facts(places)?))
    }

    fn kept_part<'a>(&'a self, cell: &'a Abridged, part: Part) -> (&'a str, &'a Document) {
        let boxed =
            || self.cached_part(part).map(|(text, document)| Box::new((text.into(), document)));
        if self.document.get().is_none()
            && let Some(kept) = cell.get_or_init(boxed)
        {
            return (&kept.0, &kept.1);
        }
        (self.content().shown_text(), self.document())
    }

    /// `None` once the file has been parsed, since its text may be newer than the cache.
    fn cached_part(&self, part: Part) -> Option<(&str, Document)> {
        if self.document.get().is_some() || !self.summary.has_text {
            return None;
        }
        let (cache, places) = (&self.origin.cache, self.cached.as_ref()?);
        match part {
            Part::Head | Part::Key(_) => abridged::decode(cache.head(places), part),
            Part::Links => abridged::decode(cache.links(places), part),
        }
    }

    fn read(&self) -> Content {
        if self.summary.is_attachment {
            return Content::Attachment;
        }
        let content = self.origin.disk.read(&self.path);
        if content.digest() == self.summary.digest {
            return content;
        }
        self.origin.outdated.lock().push(self.path.clone());
        // Until the change is taken in, who may read the text and whether it is trusted follow from
        // the old one.
        let head = self.cached_part(Part::Key("type"));
        let has_same_standing = content.text().zip(head).is_some_and(|(text, (_, head))| {
            Document::of_frontmatter(text).declared_type() == head.declared_type()
                && DeclaredVisibility::of(&content).effective() == self.summary.visibility
        });
        if has_same_standing {
            return content;
        }
        Content::Unreadable("it has just been changed or removed".into())
    }
}

impl fmt::Debug for FileData {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.path)
    }
}

impl Summary {
    fn of(path: &str, content: &Content, document: &Document) -> Summary {
        let size = match content {
            Content::Text { text, encoding: Encoding::Utf8 } => text.len(),
            _ => content.to_bytes().map_or(0, |bytes| bytes.len()),
        };
        let has_text = content.text().is_some();
        let links = document.links.iter().filter(|link| link.place != LinkPlace::Comment);
        Summary {
            digest: content.digest(),
            is_missing: *content == Content::Missing,
            is_attachment: *content == Content::Attachment,
            has_text,
            size: size as u32,
            link_count: links.count() as u32,
            visibility: document.visibility.effective(),
            is_archived: document.is_archived(),
            has_also_stamps: !document.also_stamps().is_empty(),
            has_stale_after: document.field(STALE_AFTER).is_some(),
            has_directives: document.marks_of(MarkKind::Directive).next().is_some(),
            has_base: (has_text && paths::is_base(path))
                || document.marks_of(MarkKind::BaseBlock).next().is_some(),
            has_all_keys: has_text && document.has_all_keys(),
        }
    }

    /// `Content::is_note`
    pub(crate) fn is_note(&self) -> bool {
        !self.is_missing && !self.is_attachment
    }
}

fn parse(settings: &Settings, path: &str, mem: MemId, content: &Content) -> Document {
    content.text().map_or_else(|| Document::of(content), |text| parse_as(settings, path, mem, text))
}

/// The document of a file with this text.
pub(crate) fn parse_as(settings: &Settings, path: &str, mem: MemId, text: &str) -> Document {
    let document = syntax::parse_file(path, text, settings.config.mem(mem).site_of(path).dialect);
    as_its_type_reads(settings, path, mem, document, text)
}

/// Leaves out what stands in the parts that the file's type keeps verbatim.
pub(crate) fn as_its_type_reads(
    settings: &Settings,
    path: &str,
    mem: MemId,
    document: Document,
    text: &str,
) -> Document {
    let in_mem = settings.config.mem(mem).relative(path);
    match settings.schemas(mem).type_of(document.declared_type(), in_mem) {
        Some(of) if of.traits.raw || of.traits.quoted => without_verbatim(document, text, of),
        _ => document,
    }
}
