//! Frontmatter as libyaml reads it, which shares no code with the compiler's parser.

use serde_yaml::Mapping;
use wikic_compiler::syntax::parse;

/// `None` if either parser refuses the block, or if it holds what the two may rightly disagree on.
pub fn frontmatter(text: &str) -> Option<Mapping> {
    let Some(block) = parse(text).frontmatter else { return Some(Mapping::new()) };
    let yaml = &text[block.yaml];
    // libyaml follows YAML 1.1, which has more line breaks and other rules for keys and anchors.
    let differs_by_version = yaml.contains(['\u{85}', '\u{2028}', '\u{2029}', '\u{feff}', '?'])
        || yaml.split(['&', '*', '!']).skip(1).any(|rest| {
            let name = rest.split([' ', '\n', '\r']).next().unwrap_or_default();
            !name.chars().all(|c| c.is_ascii_alphanumeric())
        });
    if block.is_partial || differs_by_version {
        return None;
    }
    let mapping = serde_yaml::from_str::<Option<Mapping>>(yaml).ok()?.unwrap_or_default();
    mapping.keys().all(|key| key.is_string()).then_some(mapping)
}
