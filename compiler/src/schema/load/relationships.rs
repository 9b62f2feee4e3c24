//! Reading a relationship.

use compact_str::CompactString;

use super::format::WrittenRelationship;
use super::reader::{MentionKind, Reader, prose};
use super::yaml::{Keys, Located, Values};
use crate::schema::words::Computation;
use crate::schema::{Computed, Location, ManualAuthoring, REFERENCES, Relationship, Role};
use crate::text::snake_case;

pub fn read_relationship(
    reader: &mut Reader,
    name: Located<CompactString>,
    written: &Keys<WrittenRelationship>,
) -> Relationship {
    let written = reader.known_keys(written, "a relationship");
    let location = reader.location(name.span);
    let defaults = match &*name.value {
        REFERENCES => references(location),
        name => Relationship::undeclared(name, location),
    };
    let role = reader.scalar(&written.role);
    let mut relationship = Relationship {
        description: prose(&written.description),
        when_to_use: prose(&written.when_to_use),
        group: written.group.as_deref().map(CompactString::new),
        from: read_types(reader, &written.from),
        to: read_types(reader, &written.to),
        min: reader.scalar(&written.min).unwrap_or(0),
        max: reader.scalar(&written.max),
        acyclic: reader.scalar(&written.acyclic).unwrap_or(role == Some(Role::Hierarchy)),
        default_weight: reader.scalar(&written.default_weight).unwrap_or(defaults.default_weight),
        manual_authoring: reader
            .scalar(&written.manual_authoring)
            .unwrap_or(defaults.manual_authoring),
        per_edge_description: reader
            .scalar(&written.per_edge_description)
            .unwrap_or(defaults.per_edge_description),
        role,
        ..defaults
    };
    relationship.computed = read_computed(reader, written, &relationship);
    if let (Some(max), Some(scalar)) = (relationship.max, &written.max)
        && max < relationship.min
    {
        reader.fault(scalar.0.span, "`max` is less than `min`", "no entity can satisfy both");
        (relationship.min, relationship.max) = (0, None);
    }
    let is_derived = relationship.computed.as_ref().is_some_and(|it| *it != Computed::LinkFields);
    let is_limited = relationship.min > 0 || relationship.max.is_some() || relationship.acyclic;
    let has_ends = !relationship.from.is_empty() || !relationship.to.is_empty();
    if relationship.is_references() && (is_limited || has_ends) {
        let help = "body links are never limited: declare another relationship for that";
        reader.fault(name.span, "`REFERENCES` cannot have limits", help);
        return references(relationship.location);
    }
    if is_derived && is_limited {
        let help = "remove `min`, `max` and `acyclic`: no writer could mend a breach";
        reader.fault(
            name.span,
            "a relationship that is computed this way cannot have limits",
            help,
        );
        (relationship.min, relationship.max, relationship.acyclic) = (0, None, false);
    }
    relationship
}

/// `REFERENCES` for a schema that does not spell it out.
pub fn references(location: Location) -> Relationship {
    Relationship {
        description: "The source's text links to the target.".to_owned(),
        when_to_use: "Never as a row: write [[the link]] in a section.".to_owned(),
        default_weight: 0.5,
        manual_authoring: ManualAuthoring::Forbidden,
        ..Relationship::undeclared(REFERENCES, location)
    }
}

fn read_types(reader: &mut Reader, types: &Values) -> Vec<CompactString> {
    let items = reader.items(types).into_iter();
    items
        .map(|item| reader.mention(MentionKind::Type, snake_case(&item.value), item.span))
        .collect()
}

fn read_computed(
    reader: &mut Reader,
    written: &WrittenRelationship,
    relationship: &Relationship,
) -> Option<Computed> {
    let computation = match written.computed.as_ref().map(|scalar| scalar.0.value.as_str()) {
        Some("true") => Some(Computation::LinkFields),
        Some("false") => None,
        _ => reader.scalar(&written.computed),
    };
    let compare = reader.items(&written.compare);
    if let Some(first) = compare.first().filter(|_| computation != Some(Computation::EqualValues)) {
        reader.fault(first.span, "`compare` has no effect here", "add `computed: equal_values`");
    }
    Some(match computation? {
        Computation::LinkFields => Computed::LinkFields,
        Computation::SimilarText => Computed::SimilarText,
        Computation::EqualValues if compare.is_empty() => {
            Computed::EqualValues(vec!["title".into()])
        }
        Computation::EqualValues => {
            let of_types = [&relationship.from[..], &relationship.to[..]].concat();
            let keys = compare.into_iter().map(|key| {
                let kind = MentionKind::Field { of_types: of_types.clone() };
                reader.mention(kind, key.value.into(), key.span)
            });
            Computed::EqualValues(keys.collect())
        }
    })
}
