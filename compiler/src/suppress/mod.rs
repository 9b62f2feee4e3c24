//! Comments that hide a rule's findings on one line or in one file.
//!
//! `<!-- wikic-ignore RULE, RULE: reason -->` and `<!-- wikic-ignore-file RULE -->`, and the same
//! after a `#` in frontmatter.

mod comment;
mod insert;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::rules::{Diagnostic, Rule, UNUSED_SUPPRESSION};
use crate::text::{Span, TextEdit};
use crate::{FileId, Snapshot};
use comment::Suppression;

pub use insert::suppression_fix;

/// How much of a file a comment covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Line,
    File,
}

/// Takes out the findings that a comment hides, and adds those about the comments themselves.
/// The order of `found` is not kept.
pub(crate) fn apply(snapshot: &Snapshot, file: FileId, found: &mut Vec<Diagnostic>) {
    if !snapshot.summary(file).has_directives {
        return;
    }
    let document = snapshot.document(file);
    let (config, path) = (snapshot.config(), snapshot.path(file));
    let (mut suppressions, mut faults) =
        comment::read(snapshot.settings(), snapshot.text(file), document);
    // Where both kinds hide a finding, the narrower one gets the credit.
    suppressions.sort_by_key(|suppression| suppression.reach);
    let mut shown: BTreeMap<_, _> = (found.drain(..).enumerate())
        .map(|(index, it)| ((it.rule.name, it.span.start(), index), it))
        .collect();
    for suppression in &suppressions {
        for (index, &(rule, _)) in suppression.rules.iter().enumerate() {
            let covered = suppression.covered;
            let range = (rule.name, covered.start(), 0)..=(rule.name, covered.end(), usize::MAX);
            let hidden = shown.extract_if(range, |_, _| true).count();
            // A rule that is off here may be on in another run, by `--deny`.
            if hidden == 0 && config.severity(rule, path).is_some() {
                faults.push(unused(suppression, index, rule));
            }
        }
    }
    found.extend(shown.into_values());
    found.extend(faults.into_iter().filter_map(|fault| {
        Some(Diagnostic { severity: config.severity(fault.rule, path)?, ..fault })
    }));
}

/// The fix is a guess: a link to a git-ignored file is fine here and broken in a fresh clone.
fn unused(suppression: &Suppression, index: usize, rule: &Rule) -> Diagnostic {
    let name = |index: usize| suppression.rules[index].1;
    let (help, removed) = match index {
        _ if suppression.rules.len() == 1 => ("remove the comment", suppression.with_spacing),
        0 => ("take the rule out of the comment", Span::new(name(0).start(), name(1).start())),
        _ => (
            "take the rule out of the comment",
            Span::new(name(index - 1).end(), name(index).end()),
        ),
    };
    let place = match suppression.reach {
        Reach::Line => "on this line",
        Reach::File => "in this file",
    };
    let place = if suppression.is_for_next_line { "on the next line" } else { place };
    let message = format!("there is no `{}` finding to hide {place}", rule.name);
    Diagnostic::new(&UNUSED_SUPPRESSION, name(index), message, help)
        .about(rule.name)
        .perhaps_fixed_by(help, [TextEdit::delete(removed)])
}
