//! What reads and writes both say of a key that names several headings.

use wikic_compiler::text::excerpt;
use wikic_engine::refusal::{Code, Refusal};

pub(crate) fn ambiguous_section(key: &str, candidates: &[String]) -> Refusal {
    Refusal::new(Code::AmbiguousSection, format!("`{}` names more than one heading", excerpt(key)))
        .with_detail("key", excerpt(key))
        .with_detail("candidates", candidates)
}
