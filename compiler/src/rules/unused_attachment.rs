use super::{Diagnostic, Rule};
use crate::graph::is_media;
use crate::text::Span;
use crate::{FileId, Snapshot};

pub static UNUSED_ATTACHMENT: Rule = Rule {
    name: "unused-attachment",
    default: None,
    summary: "A picture, recording or document that no note, canvas or base refers to.",
    explanation: "
A link in a comment or a template counts, and so does a frontmatter value that is the file's path.
A site's theme may still use the file: turn the rule off for its folder with an override.",
    example: r#"
//- wikic.toml
rules.unused-attachment = "warn"
//- boat.md
![[sails.png]]
//- sails.png
//- hull.png"#,
    check: None,
};

pub(super) fn check(snapshot: &Snapshot, file: FileId, found: &mut Vec<Diagnostic>) {
    let is_attachment = snapshot.summary(file).is_attachment && is_media(snapshot.path(file));
    if is_attachment && !snapshot.structure().is_used(file) {
        let message = "nothing refers to this file";
        found.push(Diagnostic::new(
            &UNUSED_ATTACHMENT,
            Span::default(),
            message,
            "link to it, or delete it",
        ));
    }
}
