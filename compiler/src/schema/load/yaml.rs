//! Reading YAML into typed structs without losing positions.
//!
//! serde stops at its first error. These wrappers accept unknown keys and any scalar, and keep
//! them for later, so that one run reports every fault unless the file has the wrong shape.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde::de::value::StringDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde::{Deserialize, Deserializer};
use serde_saphyr::{Error, Spanned};

use crate::text::{Span, excerpt, line_end};

/// The error is a span and a message.
pub fn read_yaml<T: DeserializeOwned>(text: &str) -> Result<T, Located<String>> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: 32 },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| describe(&error, text))
}

fn describe(error: &Error, text: &str) -> Located<String> {
    let span = error.location().map_or(Span::empty(0), |location| {
        let start = match location.span().byte_offset() {
            Some(offset) => text.floor_char_boundary(offset as usize),
            None => {
                let character = text.char_indices().nth(location.span().offset() as usize);
                character.map_or(text.len(), |(offset, _)| offset)
            }
        };
        Span::new(start, line_end(text, start))
    });
    let value = match error.original_error() {
        Error::DuplicateMappingKey { key: Some(key), .. } => {
            format!("the key `{}` is given twice", excerpt(key))
        }
        Error::SerdeInvalidType { expected, .. } => format!("expected {expected}"),
        Error::Unexpected { expected, .. } if expected.contains("scalar") => {
            "expected a single value; put text that holds `: ` or starts with `[` in quotes"
                .to_owned()
        }
        other => {
            let rendered = other.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let message =
                rendered.rsplit_once(" at line ").map_or(&*rendered, |(before, _)| before);
            excerpt(message).into_owned()
        }
    };
    Located { value, span }
}

#[derive(Clone, Debug, Default)]
pub struct Located<T> {
    pub value: T,
    pub span: Span,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value, defined, .. } = Spanned::deserialize(deserializer)?;
        let start = defined.span().byte_offset().unwrap_or(0) as usize;
        let length = defined.span().byte_len().unwrap_or(0) as usize;
        Ok(Located { value, span: Span::new(start, start + length) })
    }
}

/// The text of a scalar that should be a `T`.
pub struct Scalar<T>(pub Located<String>, PhantomData<T>);

impl<'de, T> Deserialize<'de> for Scalar<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Scalar(Located::deserialize(deserializer)?, PhantomData))
    }
}

/// The text of an expression.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Source(pub Option<Located<String>>);

/// One scalar, or a list of them.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Values(Located<OneOrMany>);

#[derive(Default)]
enum OneOrMany {
    #[default]
    None,
    Text(String),
    /// A number or boolean, whose spelling (`1.10`) only the source still has.
    Literal,
    Many(Vec<Located<String>>),
}

impl Values {
    pub fn items(&self, source: &str) -> Vec<Located<String>> {
        let span = self.0.span;
        match &self.0.value {
            OneOrMany::None => Vec::new(),
            OneOrMany::Text(text) => vec![Located { value: text.clone(), span }],
            OneOrMany::Literal => {
                vec![Located { value: source.get(span.range()).unwrap_or("").to_owned(), span }]
            }
            OneOrMany::Many(items) => items.clone(),
        }
    }

    /// The span of a list that is written out and has no items.
    pub fn empty_list(&self) -> Option<Span> {
        matches!(&self.0.value, OneOrMany::Many(items) if items.is_empty()).then_some(self.0.span)
    }
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrMany::None)
    }
}

impl<'de> Visitor<'de> for OneOrMany {
    type Value = OneOrMany;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value or a list of values")
    }

    fn visit_unit<E>(self) -> Result<OneOrMany, E> {
        Ok(OneOrMany::None)
    }

    fn visit_str<E>(self, text: &str) -> Result<OneOrMany, E> {
        Ok(OneOrMany::Text(text.to_owned()))
    }

    fn visit_bool<E>(self, _: bool) -> Result<OneOrMany, E> {
        Ok(OneOrMany::Literal)
    }

    fn visit_i64<E>(self, _: i64) -> Result<OneOrMany, E> {
        Ok(OneOrMany::Literal)
    }

    fn visit_u64<E>(self, _: u64) -> Result<OneOrMany, E> {
        Ok(OneOrMany::Literal)
    }

    fn visit_f64<E>(self, _: f64) -> Result<OneOrMany, E> {
        Ok(OneOrMany::Literal)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<OneOrMany, A::Error> {
        let items = std::iter::from_fn(|| sequence.next_element().transpose());
        items.collect::<Result<_, _>>().map(OneOrMany::Many)
    }
}

/// A mapping whose keys the writer chooses, in order.
#[derive(Default)]
pub struct Entries<T>(pub Vec<(Located<String>, T)>);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Entries(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for Entries<T> {
    type Value = Entries<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a mapping of `key: value` pairs")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Entries<T>, A::Error> {
        while let Some((key, value)) = map.next_entry::<_, Option<T>>()? {
            self.0.push((key, value.unwrap_or_default()));
        }
        Ok(self)
    }
}

/// A struct, with the keys that it does not have.
#[derive(Default)]
pub struct Keys<T> {
    pub value: T,
    pub unknown: UnknownKeys,
}

#[derive(Default)]
pub struct UnknownKeys {
    pub found: Vec<Located<String>>,
    pub known: &'static [&'static str],
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Keys<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Keys::<T>::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Keys<T> {
    type Value = Keys<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a mapping of `key: value` pairs")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<Keys<T>, A::Error> {
        self.value = T::deserialize(KnownEntries { map, unknown: &mut self.unknown })?;
        Ok(self)
    }
}

/// Hands a struct the entries that it asks for, and sets the others aside.
struct KnownEntries<'a, A> {
    map: A,
    unknown: &'a mut UnknownKeys,
}

impl<'de, A: MapAccess<'de>> Deserializer<'de> for KnownEntries<'_, A> {
    type Error = A::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.unknown.known = fields;
        visitor.visit_map(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for KnownEntries<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.map.next_key::<Located<String>>()? {
            if self.unknown.known.contains(&key.value.as_str()) {
                return seed.deserialize(StringDeserializer::new(key.value)).map(Some);
            }
            self.unknown.found.push(key);
            self.map.next_value::<IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: de::DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// Describes a wrapper in the JSON Schema by what a writer puts there.
macro_rules! inline_json_schema {
    ($wrapper:ty $(, $item:ident)?; |$generator:pat_param| $schema:expr) => {
        impl<$($item: JsonSchema)?> JsonSchema for $wrapper {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}

inline_json_schema!(Located<T>, T; |generator| generator.subschema_for::<T>());
inline_json_schema!(Scalar<T>, T; |generator| generator.subschema_for::<T>());
inline_json_schema!(Keys<T>, T; |generator| generator.subschema_for::<Option<T>>());
inline_json_schema!(Entries<T>, T; |generator| json_schema!({
    "type": ["object", "null"],
    "additionalProperties": generator.subschema_for::<T>(),
}));
inline_json_schema!(Source; |_| json_schema!({ "type": ["string", "boolean"] }));
inline_json_schema!(Values; |_| json_schema!({
    "type": ["array", "string", "number", "boolean", "null"],
    "items": { "type": ["string", "number", "boolean"] },
}));
