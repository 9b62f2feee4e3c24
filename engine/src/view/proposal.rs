//! The mark on a Relationships row that no person has confirmed yet.

use std::fmt;

use serde::Serialize;
use wikic_compiler::syntax::Row;
use wikic_compiler::text::line_end;

/// Written as `<!-- wikic: proposed, confidence 0.7 -->`.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Proposal {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
}

/// The keys that an answer gives an edge for its proposal. A settled edge gets none.
#[derive(Clone, Copy, Serialize)]
pub struct ProposalKeys {
    proposed: bool,
    #[serde(flatten)]
    proposal: Proposal,
}

impl Proposal {
    pub fn of_row(text: &str, row: &Row) -> Option<Proposal> {
        let line = &text[row.span.start()..line_end(text, row.span.start())];
        let mut comments = line.split("<!--").skip(1).filter_map(|it| it.split_once("-->"));
        let facts = comments.find_map(|(inside, _)| inside.trim().strip_prefix("wikic:"))?;
        let mut facts = facts.split(',').map(str::trim);
        let number = |fact: &str| fact.strip_prefix("confidence")?.trim().parse().ok();
        let confidence = facts.clone().find_map(number).filter(|it| (0.0..=1.0).contains(it));
        facts.any(|fact| fact == "proposed").then_some(Proposal { confidence })
    }

    pub fn keys(self) -> ProposalKeys {
        ProposalKeys { proposed: true, proposal: self }
    }
}

impl fmt::Display for Proposal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("proposed")?;
        self.confidence.map_or(Ok(()), |it| write!(formatter, ", confidence {it}"))
    }
}
