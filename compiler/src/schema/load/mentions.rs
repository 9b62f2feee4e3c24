//! Checking the names that one definition gives to another, once all are known.

use super::reader::{Mention, MentionKind};
use super::{FaultPlace, SchemaFault};
use crate::schema::{COMMON_KEYS, Computed, SchemaSet, one_of, suggest};
use crate::text::excerpt;

pub fn check_mention(set: &SchemaSet, mention: &Mention) -> Option<SchemaFault> {
    let name = mention.name.as_str();
    let (message, help) = match &mention.kind {
        MentionKind::Type => unknown_type(set, name)?,
        MentionKind::Relationship { of_type } => unknown_relationship(set, of_type, name)?,
        MentionKind::FieldRelationship { of_type } => unknown_relationship(set, of_type, name)
            .or_else(|| unusable_in_field(set, of_type, name))?,
        MentionKind::Field { of_types } => {
            let mut types = of_types.iter().filter_map(|name| set.entity_type(name));
            let lacking =
                types.find(|it| it.field(name).is_none() && !COMMON_KEYS.contains(&name))?;
            let known = lacking.fields.iter().map(|field| field.name.as_str()).chain(["title"]);
            let message = format!("`{}` has no field `{}`", excerpt(&lacking.name), excerpt(name));
            (message, suggest(name, known))
        }
    };
    Some(SchemaFault { place: FaultPlace::File(mention.location.clone()), message, help })
}

fn unknown_type(set: &SchemaSet, name: &str) -> Option<(String, String)> {
    set.entity_type(name).is_none().then(|| {
        let help = suggest(name, set.types().map(|it| it.name.as_str()));
        (format!("no type is named `{}`", excerpt(name)), help)
    })
}

fn unknown_relationship(set: &SchemaSet, source: &str, name: &str) -> Option<(String, String)> {
    let source = Some(source);
    let is_known = set.relationship(source, name).is_some();
    (!is_known && !set.allows_undeclared_relationships(source)).then(|| {
        let known = set.relationships(source).map(|it| it.name.as_str());
        let help = match crate::text::closest(name, known) {
            Some(likely) => format!("did you mean `{}`?", excerpt(likely)),
            None => "declare it under `relationships:`".to_owned(),
        };
        (format!("no relationship is named `{}`", excerpt(name)), help)
    })
}

fn unusable_in_field(set: &SchemaSet, source: &str, name: &str) -> Option<(String, String)> {
    let relationship = set.relationship(Some(source), name)?;
    let (shown, source_shown) = (excerpt(name), excerpt(source));
    if relationship.computed.as_ref().is_some_and(|it| *it != Computed::LinkFields) {
        let help = "choose a relationship that is written, or one with `computed: link_fields`";
        return Some((format!("`{shown}` is computed, so no field can make it"), help.to_owned()));
    }
    (!relationship.allows_source(Some(source))).then(|| {
        let message =
            format!("`{shown}` starts at {}, not at `{source_shown}`", one_of(&relationship.from));
        (message, format!("add `{source_shown}` to its `from`"))
    })
}
