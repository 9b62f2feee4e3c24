//! An immutable batch of indexed documents.

use std::fmt::Write;
use std::hash::Hash;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, RamDirectory};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};
use tantivy::{Index, IndexSettings, InvertedIndexReader, SegmentReader, TantivyDocument};
use wikic_compiler::config::Language;

use crate::languages::{LanguageSet, indexed_stem};
use crate::record::{Attribute, Place, Record};
use crate::words::{Words, push_term};

pub(crate) struct Segment {
    pub(crate) table: Table,
    pub(crate) postings: Arc<InvertedIndexReader>,
    /// Of all its documents.
    pub(crate) languages: LanguageSet,
    directory: RamDirectory,
    files: Vec<PathBuf>,
}

/// A segment's data, apart from the postings.
#[derive(Serialize, Deserialize)]
pub(crate) struct Table {
    pub(crate) documents: Vec<Document>,
    pub(crate) places: Vec<Place>,
    pub(crate) attributes: Vec<Attribute>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) id: Box<str>,
    pub(crate) stamp: Stamp,
    /// The number of positions that it takes up.
    pub(crate) length: u32,
    pub(crate) tokens: u32,
    pub(crate) language: Language,
    /// For each passage, its index in `places` and the position after its last word. That position
    /// stays empty, so that no phrase runs from one passage into the next.
    passages: Box<[(u32, u32)]>,
    /// Indexes into `attributes`.
    pub(crate) attributes: Box<[u32]>,
}

/// One title, alias, section, field value or tag of a document.
pub(crate) struct Passage {
    pub(crate) index: usize,
    pub(crate) place: usize,
    pub(crate) positions: Range<u32>,
}

/// The positions `start..end` of one document. Lists of these are sorted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Occurrence {
    pub(crate) document: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// The caller's id for an entity. It is valid only within one process.
pub type Key = u32;

/// Is given one entity's record, which may borrow a text that is read for the occasion.
pub type TakeRecord<'t> = &'t mut dyn FnMut(Stamp, Record<'_>);

/// A hash of the inputs of an entity's [`Record`]. It is the same in every process.
pub type Stamp = u64;

/// A fault in the postings, which are in memory and were checked when they were read.
#[derive(Debug, thiserror::Error)]
#[error("the search index failed: {0}")]
pub struct IndexError(pub(crate) String);

impl From<tantivy::TantivyError> for IndexError {
    fn from(error: tantivy::TantivyError) -> IndexError {
        IndexError(error.to_string())
    }
}

impl From<std::io::Error> for IndexError {
    fn from(error: std::io::Error) -> IndexError {
        IndexError(error.to_string())
    }
}

/// Separates a joined word from the number of its pieces: `retryPolicy` is indexed as `retry`,
/// `policy`, and `retrypolicy` followed by this mark and a 2.
pub(crate) const WIDTH_MARK: char = '\u{1}';

const TERMS: Field = Field::from_field_id(0);
const FORMAT: &[u8] = b"wikic segment 3\n";
const META_FILE: &str = "meta.json";

impl Segment {
    pub(crate) fn build(
        keys: impl ExactSizeIterator<Item = Key>,
        read: &impl Fn(Key, TakeRecord),
    ) -> Result<Segment, IndexError> {
        let directory = RamDirectory::create();
        // This only sizes the first hash table, which a one-document segment should not pay for.
        let memory = (keys.len() * 4096).max(1 << 16);
        let mut writer = index_builder().single_segment_index_writer(directory.clone(), memory)?;
        let (mut places, mut attributes) = (IndexSet::default(), IndexSet::default());
        let mut documents = Vec::with_capacity(keys.len());
        let mut terms = String::new();
        let mut add = |stamp, record: Record| {
            terms.clear();
            let mut length = 0;
            let mut passages = Vec::new();
            for (place, text) in record.passages() {
                length += push_terms(text, record.language, &mut terms);
                passages.push((intern(&mut places, place), length));
                terms.push(' ');
                length += 1;
            }
            let mut document = TantivyDocument::new();
            document.add_text(TERMS, &terms);
            writer.add_document(document)?;

            let mut own: Vec<u32> =
                record.attributes().into_iter().map(|own| intern(&mut attributes, own)).collect();
            own.sort_unstable();
            own.dedup();
            let (id, tokens, language) = (record.id.into(), record.tokens as u32, record.language);
            let (passages, attributes) = (passages.into(), own.into());
            documents.push(Document { id, stamp, length, tokens, language, passages, attributes });
            Ok::<_, IndexError>(())
        };
        for key in keys {
            let mut added = Err(IndexError("an entity gave no record".into()));
            read(key, &mut |stamp, record| added = add(stamp, record));
            added?;
        }
        let index = writer.finalize()?;
        let mut files = Vec::from_iter(index.load_metas()?.list_segment_files());
        files.retain(|file| directory.exists(file).unwrap_or(false));
        files.push(META_FILE.into());
        let (places, attributes) = (Vec::from_iter(places), Vec::from_iter(attributes));
        Segment::open(Table { documents, places, attributes }, directory, files)
    }

    /// The stored form: `FORMAT`, the table and a list of tantivy's files, then those.
    pub(crate) fn to_bytes(&self) -> Option<Vec<u8>> {
        let read = |file: &PathBuf| self.directory.open_read(file).ok()?.read_bytes().ok();
        let contents = self.files.iter().map(read).collect::<Option<Vec<_>>>()?;
        let sizes = Vec::from_iter(self.files.iter().zip(contents.iter().map(|bytes| bytes.len())));
        let mut bytes = postcard::to_io(&(&self.table, sizes), FORMAT.to_vec()).ok()?;
        contents.iter().for_each(|content| bytes.extend_from_slice(content));
        Some(bytes)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Segment> {
        let ((table, sizes), mut rest): ((Table, Vec<(PathBuf, usize)>), _) =
            postcard::take_from_bytes(bytes.strip_prefix(FORMAT)?).ok()?;
        let directory = RamDirectory::create();
        for (file, size) in &sizes {
            directory.atomic_write(file, rest.split_off(..*size)?).ok()?;
        }
        Segment::open(table, directory, sizes.into_iter().map(|(file, _)| file).collect()).ok()
    }

    fn open(
        table: Table,
        directory: RamDirectory,
        files: Vec<PathBuf>,
    ) -> Result<Segment, IndexError> {
        let segments = Index::open(directory.clone())?.searchable_segments()?;
        let segment = segments.first().ok_or_else(|| IndexError("empty segment".into()))?;
        let postings = SegmentReader::open(segment)?.inverted_index(TERMS)?;
        let languages = table.documents.iter().map(|document| document.language).collect();
        Ok(Segment { table, postings, languages, directory, files })
    }
}

impl Document {
    pub(crate) fn passage_at(&self, position: u32) -> Passage {
        let index = self.passages.partition_point(|(_, end)| *end < position);
        let start = index.checked_sub(1).map_or(0, |before| self.passages[before].1 + 1);
        let (place, end) = self.passages[index];
        Passage { index, place: place as usize, positions: start..end }
    }

    /// Each passage that holds some of these sorted occurrences, with those that it holds.
    pub(crate) fn by_passage<'a>(
        &self,
        mut rest: &'a [Occurrence],
    ) -> impl Iterator<Item = (Passage, &'a [Occurrence])> {
        std::iter::from_fn(move || {
            let passage = self.passage_at(rest.first()?.start);
            let count = rest.iter().take_while(|it| it.start <= passage.positions.end).count();
            Some((passage, rest.split_off(..count)?))
        })
    }
}

fn intern<T: Hash + Eq>(set: &mut IndexSet<T, FxBuildHasher>, value: T) -> u32 {
    set.insert_full(value).0 as u32
}

fn index_builder() -> tantivy::IndexBuilder {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("terms")
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
    let tokenizers = TokenizerManager::new();
    tokenizers.register("terms", TermList);
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
    Index::builder().schema(schema.build()).tokenizers(tokenizers).settings(settings)
}

/// Appends the terms of a text in the form that [`TermList`] reads, and counts their positions.
fn push_terms(text: &str, language: Language, terms: &mut String) -> u32 {
    let mut count = 0;
    let mut words = Words::new(text);
    while let Some(pieces) = words.next_word() {
        if pieces.len() > 1 {
            push_term(text, pieces, terms);
            let _ = write!(terms, "{WIDTH_MARK}{}\t", pieces.len());
        }
        for piece in pieces.chunks(1) {
            if let Some(stem) = indexed_stem(&text[piece[0].clone()], language) {
                terms.push_str(&stem);
                terms.push('\t');
            }
            push_term(text, piece, terms);
            terms.push(' ');
        }
        count += pieces.len() as u32;
    }
    count
}

/// Hands finished terms to tantivy. A space after a term moves on one position, and a tab does not.
#[derive(Clone)]
struct TermList;

struct TermStream<'a> {
    rest: &'a str,
    position: usize,
    token: Token,
}

impl Tokenizer for TermList {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        TermStream { rest: text, position: 0, token: Token::default() }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        while let Some(end) = self.rest.bytes().position(|byte| matches!(byte, b' ' | b'\t')) {
            self.token.text.clear();
            self.token.text.push_str(&self.rest[..end]);
            self.token.position = self.position;
            self.position += usize::from(self.rest.as_bytes()[end] == b' ');
            self.rest = &self.rest[end + 1..];
            if end > 0 {
                return true;
            }
        }
        false
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
