//! The input of the index.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use wikic_compiler::config::Language;

/// The searchable form of one entity.
#[derive(Debug, Default)]
pub struct Record<'a> {
    pub id: String,
    pub title: &'a str,
    pub aliases: Vec<&'a str>,
    pub entity_type: Option<&'a str>,
    pub mem: &'a str,
    pub language: Language,
    /// The folders above it, within the mem.
    pub folder: &'a str,
    pub tags: Vec<&'a str>,
    pub fields: Vec<Field<'a>>,
    pub sections: Vec<Section<'a>>,
    /// The size of the whole entity, in tokens.
    pub tokens: usize,
    /// `None` means `TITLE_WEIGHT`.
    pub title_weight: Option<f32>,
}

/// One value of a frontmatter key. A list gives one for each item.
#[derive(Debug)]
pub struct Field<'a> {
    pub name: Cow<'a, str>,
    pub value: &'a str,
    /// Whether hits are counted by this field.
    pub is_facet: bool,
    /// Whether its words are indexed. Every field can be filtered on.
    pub is_searched: bool,
}

#[derive(Debug)]
pub struct Section<'a> {
    pub key: Cow<'a, str>,
    pub text: Cow<'a, str>,
    /// On the scale where the title has 100. A section of weight 0 is not searched.
    pub weight: f32,
}

impl Section<'_> {
    /// The weight of text that no schema gives a weight.
    pub const PLAIN_WEIGHT: f32 = 5.0;
}

/// A searchable part of an entity, such as its title or one section.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) name: String,
    pub(crate) kind: PlaceKind,
    /// In hundredths, so that places can be compared.
    weight: u32,
}

impl Place {
    pub(crate) fn new(name: &str, kind: PlaceKind, weight: f32) -> Place {
        Place { name: name.into(), kind, weight: (weight * 100.0) as u32 }
    }

    /// The weight as a share of the title's.
    pub(crate) fn share(&self) -> f32 {
        self.weight as f32 / (100.0 * TITLE_WEIGHT)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum PlaceKind {
    /// The title or an alias.
    Name,
    Section,
    Field,
    /// A tag or the folder: it says where an entity belongs, not what it says.
    Label,
}

/// A value that hits are filtered or counted by.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Attribute {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) is_facet: bool,
}

const TITLE_WEIGHT: f32 = 100.0;
const ALIAS_SHARE: f32 = 0.8;
const TAG_WEIGHT: f32 = 3.0;
const FOLDER_WEIGHT: f32 = 1.0;
/// Longer values are prose, which nobody filters on.
const MAX_ATTRIBUTE_BYTES: usize = 512;

impl Record<'_> {
    /// Every searched text with its place, in the order in which they are indexed.
    pub(crate) fn passages(&self) -> Vec<(Place, &str)> {
        let title_weight = self.title_weight.unwrap_or(TITLE_WEIGHT);
        let mut passages = vec![(Place::new("title", PlaceKind::Name, title_weight), self.title)];
        for alias in &self.aliases {
            passages
                .push((Place::new("aliases", PlaceKind::Name, title_weight * ALIAS_SHARE), alias));
        }
        for section in self.sections.iter().filter(|section| section.weight > 0.0) {
            let place = Place::new(&section.key, PlaceKind::Section, section.weight);
            passages.push((place, &section.text));
        }
        for field in self.fields.iter().filter(|field| field.is_searched) {
            let place = Place::new(&field.name, PlaceKind::Field, Section::PLAIN_WEIGHT);
            passages.push((place, field.value));
        }
        for tag in &self.tags {
            passages.push((Place::new("tags", PlaceKind::Label, TAG_WEIGHT), tag));
        }
        passages.push((Place::new("scope", PlaceKind::Label, FOLDER_WEIGHT), self.folder));
        passages.retain(|(_, text)| !text.is_empty());
        passages
    }

    pub(crate) fn attributes(&self) -> Vec<Attribute> {
        let attribute = |name: &str, value: &str, is_facet| Attribute {
            name: name.into(),
            value: value.into(),
            is_facet,
        };
        let mut attributes = vec![attribute("mem", self.mem, true)];
        attributes.extend(self.entity_type.map(|name| attribute("type", name, true)));
        for tag in &self.tags {
            // A nested tag is also each of its parents.
            let ends = tag.match_indices('/').map(|(slash, _)| slash).chain([tag.len()]);
            let ends = ends.take_while(|end| *end <= MAX_ATTRIBUTE_BYTES);
            attributes.extend(ends.map(|end| attribute("tags", &tag[..end], false)));
        }
        for field in &self.fields {
            if field.value.len() <= MAX_ATTRIBUTE_BYTES && field.name != "mem" {
                attributes.push(attribute(&field.name, field.value, field.is_facet));
            }
        }
        attributes
    }
}

/// Bytes and not characters, since a character outside ASCII takes more of a token.
pub const BYTES_PER_TOKEN: usize = 4;

pub fn token_count(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}
