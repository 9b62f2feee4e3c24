//! `[search]`: whether search goes by meaning too, and with which model.

use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SearchConfig {
    /// Find notes by meaning too, with a model that runs on this machine. `wikic index` downloads it.
    pub semantic: bool,
    /// A BERT model for sentence embeddings: its name on the Hugging Face hub, or its folder.
    pub model: String,
}

impl Default for SearchConfig {
    fn default() -> SearchConfig {
        SearchConfig { semantic: false, model: DEFAULT_MODEL.into() }
    }
}
