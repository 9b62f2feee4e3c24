//! `language`: whose word forms and stop words a search goes by.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A language that has a stemmer, by its ISO 639-1 code or its English name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = with_names)]
pub enum Language {
    #[serde(rename = "ar", alias = "arabic", alias = "Arabic")]
    Arabic,
    #[serde(rename = "da", alias = "danish", alias = "Danish")]
    Danish,
    #[serde(rename = "de", alias = "german", alias = "German")]
    German,
    #[serde(rename = "el", alias = "greek", alias = "Greek")]
    Greek,
    #[default]
    #[serde(rename = "en", alias = "english", alias = "English")]
    English,
    #[serde(rename = "es", alias = "spanish", alias = "Spanish")]
    Spanish,
    #[serde(rename = "fi", alias = "finnish", alias = "Finnish")]
    Finnish,
    #[serde(rename = "fr", alias = "french", alias = "French")]
    French,
    #[serde(rename = "hu", alias = "hungarian", alias = "Hungarian")]
    Hungarian,
    #[serde(rename = "it", alias = "italian", alias = "Italian")]
    Italian,
    #[serde(rename = "nl", alias = "dutch", alias = "Dutch")]
    Dutch,
    #[serde(rename = "no", alias = "norwegian", alias = "Norwegian")]
    Norwegian,
    #[serde(rename = "pt", alias = "portuguese", alias = "Portuguese")]
    Portuguese,
    #[serde(rename = "ro", alias = "romanian", alias = "Romanian")]
    Romanian,
    #[serde(rename = "ru", alias = "russian", alias = "Russian")]
    Russian,
    #[serde(rename = "sv", alias = "swedish", alias = "Swedish")]
    Swedish,
    #[serde(rename = "ta", alias = "tamil", alias = "Tamil")]
    Tamil,
    #[serde(rename = "tr", alias = "turkish", alias = "Turkish")]
    Turkish,
}

impl Language {
    pub const ALL: [Language; 18] = [
        Language::Arabic,
        Language::Danish,
        Language::German,
        Language::Greek,
        Language::English,
        Language::Spanish,
        Language::Finnish,
        Language::French,
        Language::Hungarian,
        Language::Italian,
        Language::Dutch,
        Language::Norwegian,
        Language::Portuguese,
        Language::Romanian,
        Language::Russian,
        Language::Swedish,
        Language::Tamil,
        Language::Turkish,
    ];
}

/// The schema knows nothing of serde's aliases.
fn with_names(schema: &mut schemars::Schema) {
    if let Some(serde_json::Value::Array(values)) = schema.get_mut("enum") {
        values.extend(Language::ALL.map(|it| format!("{it:?}").to_lowercase().into()));
    }
}
