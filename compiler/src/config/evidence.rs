//! `[evidence]`: whose mail is our own, and which proposed links count.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EvidenceConfig {
    /// Our own mail domains, with their subdomains. A rule quoted from other mail waits for a person.
    pub internal_domains: Vec<String>,
    /// From this confidence on, a proposed link counts in rule bundles.
    #[serde(deserialize_with = "share")]
    #[schemars(range(min = 0, max = 1))]
    pub proposed_min_confidence: f64,
}

impl Default for EvidenceConfig {
    fn default() -> EvidenceConfig {
        EvidenceConfig { internal_domains: Vec::new(), proposed_min_confidence: 0.8 }
    }
}

fn share<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let value = Some(f64::deserialize(deserializer)?).filter(|it| (0.0..=1.0).contains(it));
    value.ok_or_else(|| D::Error::custom("expected a number from 0 to 1"))
}
