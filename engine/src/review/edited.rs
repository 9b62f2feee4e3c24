//! What a person's edit of a proposed text has to keep: its type, and a quote that its source has.

use wikic_compiler::edit::field_value;
use wikic_compiler::provenance::{AT, SOURCE};
use wikic_compiler::schema::QUOTE_FIELD;
use wikic_compiler::syntax::{self, Document, Node};
use wikic_compiler::text::excerpt;

use super::view::ReviewView;
use crate::evidence::Source;
use crate::refusal::{Code, Refusal};
use crate::view::Entity;

impl ReviewView<'_> {
    /// For the note at a workspace path, which need not exist yet.
    pub fn check_edit(&self, path: &str, proposed: &str, edited: &str) -> Result<(), Refusal> {
        let [old, new] = [proposed, edited].map(syntax::parse);
        let settings = self.snapshot().settings();
        let old_type = settings.type_of_note(path, &old, proposed);
        let new_type = settings.type_of_note(path, &new, edited);
        let [was_quoted, is_quoted] =
            [old_type, new_type].map(|it| it.is_some_and(|it| it.traits.quoted));

        let old_name = old_type.map(|it| it.name.as_str()).or(old.declared_type());
        // A name that no schema has is no type, where the old one was a schema's.
        let has_type = new_type.is_some() || (old_type.is_none() && new.declared_type().is_some());
        if let Some(name) = old_name
            && (!has_type || (was_quoted && !is_quoted))
        {
            let name = excerpt(name);
            let message = format!("the edit takes the type `{name}` from `{}`", excerpt(path));
            let remedy = "keep the frontmatter that gives it this type, or reject the change";
            return Err(Refusal::new(Code::ValidationFailed, message).with_remedy(remedy));
        }
        let differs =
            |key: &str| old.field(key).map(field_value) != new.field(key).map(field_value);
        if is_quoted && (!was_quoted || [QUOTE_FIELD, SOURCE, AT].into_iter().any(differs)) {
            return self.verify_quote(path, &new);
        }
        Ok(())
    }

    fn verify_quote(&self, path: &str, claim: &Document) -> Result<(), Refusal> {
        let Some(source) = self.cited_source(path, claim) else {
            let message = format!("the `source` of `{}` leads to no stored source", excerpt(path));
            return Err(Refusal::new(Code::QuoteNotFound, message)
                .with_detail("cause", "missing")
                .with_remedy("link to the source that has the quote"));
        };
        let [quote, at] = [QUOTE_FIELD, AT].map(|key| claim.field(key).and_then(Node::text));
        let verified = Source::of(&source).verify(QUOTE_FIELD, quote.unwrap_or_default(), at);
        verified.map(drop).map_err(|it| it.with_remedy("quote the words that the source has"))
    }

    fn cited_source(&self, path: &str, claim: &Document) -> Option<Entity<'_>> {
        let field = claim.field(SOURCE)?;
        let link = claim.links.iter().find(|link| field.span.overlaps(link.span))?;
        let shared = self.snapshot().resolve_from_path(path, &link.target).file();
        let source = self.view.entity(shared.or_else(|| self.view.own_private(&link.target))?)?;
        if source.traits().raw { Some(source) } else { None }
    }
}
