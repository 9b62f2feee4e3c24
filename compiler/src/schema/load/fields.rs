//! Reading the fields of a type, and checking that their settings agree with each other.

use crate::provenance::OWN;
use compact_str::CompactString;
use regex::RegexBuilder;

use super::format::WrittenField;
use super::reader::{MentionKind, Reader, prose};
use super::yaml::{Entries, Keys, Located};
use crate::schema::values::{Measure, parse_number};
use crate::schema::{
    Bound, Condition, Field, FieldType, Pattern, check_scalar, parse_instant, suggest,
};
use crate::text::{excerpt, relationship_name};

/// `of_type` is `None` for the keys of an `object`.
pub fn read_fields(
    reader: &mut Reader,
    entries: &Entries<Keys<WrittenField>>,
    of_type: Option<&CompactString>,
) -> Vec<Field> {
    let mut named = reader.named(entries, "field", |name| name.trim().into());
    named.retain(|(name, _)| {
        let is_reserved = of_type.is_some() && matches!(&*name.value, "type" | OWN);
        if is_reserved {
            let message = format!("the key `{}` is reserved", name.value);
            reader.fault(name.span, message, "choose another name, such as `kind`");
        }
        !is_reserved
    });
    let mut fields: Vec<Field> = Vec::new();
    for (name, written) in &named {
        let written = reader.known_keys(written, "a field");
        let mut field = read_field(reader, name, written);
        read_links_and_uniqueness(reader, &mut field, written, of_type);
        fields.push(field);
    }
    for (index, (_, written)) in named.iter().enumerate() {
        fields[index].required_when = read_conditions(reader, &written.value, &fields);
    }
    fields
}

fn read_field(reader: &mut Reader, name: &Located<CompactString>, written: &WrittenField) -> Field {
    let implied = match written {
        WrittenField { value_type: Some(_), .. } => FieldType::Any,
        WrittenField { relationship: Some(_), .. } => FieldType::Link,
        _ if !written.fields.0.is_empty() => FieldType::Object,
        _ => FieldType::String,
    };
    let value_type = match &written.value_type {
        Some(scalar) if scalar.0.value.starts_with("list") || scalar.0.value.ends_with("[]") => {
            let help = "give the type of one item, and add `list: true`";
            reader.fault(
                scalar.0.span,
                format!("`{}` is not a type", excerpt(&scalar.0.value)),
                help,
            );
            implied
        }
        scalar => reader.scalar(scalar).unwrap_or(implied),
    };
    let is_structured = matches!(value_type, FieldType::Object | FieldType::Any);
    let mut field = Field {
        name: name.value.clone(),
        value_type,
        is_list: reader.flag(&written.list),
        allowed: Vec::new(),
        pattern: written.pattern.as_ref().and_then(|pattern| read_pattern(reader, pattern)),
        min: None,
        max: None,
        unique: false,
        default: Vec::new(),
        required: reader.flag(&written.required),
        required_when: Vec::new(),
        relationship: None,
        fields: read_fields(reader, &written.fields, None),
        filterable: reader.scalar(&written.filterable).unwrap_or(!is_structured),
        description: prose(&written.description),
        write_rules: reader.texts(&written.write_rules),
        location: reader.location(name.span),
    };
    if let Some((key, _)) = written.fields.0.first().filter(|_| value_type != FieldType::Object) {
        reader.fault(key.span, "only an `object` has `fields`", "write `type: object`");
    }
    read_bounds(reader, &mut field, written);
    if let Some(span) = written.allowed.empty_list() {
        reader.fault(span, "this `enum` allows no value", "list the values, or remove it");
    }
    field.allowed = valid_values(reader, &field, reader.items(&written.allowed), "enum value");
    let default = reader.items(&written.default);
    if let Some(second) = default.get(1).filter(|_| !field.is_list) {
        reader.fault(
            second.span,
            "only a list has several defaults",
            "add `list: true`, or keep one",
        );
        return field;
    }
    field.default = valid_values(reader, &field, default, "default");
    field
}

fn read_links_and_uniqueness(
    reader: &mut Reader,
    field: &mut Field,
    written: &WrittenField,
    of_type: Option<&CompactString>,
) {
    let only_on_top = "this works only on a field of a type, not on a key of an `object`";
    if let Some(scalar) = written.unique.as_ref().filter(|_| reader.flag(&written.unique)) {
        if of_type.is_none() {
            reader.fault(scalar.0.span, "a nested key cannot be `unique`", only_on_top);
        } else if field.value_type == FieldType::Object {
            reader.fault(scalar.0.span, "an `object` cannot be `unique`", "remove `unique`");
        } else {
            field.unique = true;
        }
    }
    let Some(Located { value, span }) = &written.relationship else { return };
    match of_type {
        None => reader.fault(*span, "a nested key cannot have a `relationship`", only_on_top),
        Some(_) if field.value_type != FieldType::Link => {
            reader.fault(*span, "only a link field has a `relationship`", "write `type: link`");
        }
        Some(of_type) => {
            let kind = MentionKind::FieldRelationship { of_type: of_type.clone() };
            field.relationship = Some(reader.mention(kind, relationship_name(value), *span));
        }
    }
}

fn read_pattern(reader: &mut Reader, pattern: &Located<String>) -> Option<Pattern> {
    let build = |text: &str| RegexBuilder::new(text).size_limit(1 << 22).build();
    // On its own first: `a)|(b` is not valid, but would be once it is wrapped.
    match build(&pattern.value).and_then(|_| build(&format!("^(?:{})$", pattern.value))) {
        Ok(anchored) => Some(Pattern { text: pattern.value.clone(), anchored }),
        Err(error) => {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let help = "the syntax is that of Rust's regex crate: no look-around or backreferences";
            reader.fault(pattern.span, format!("invalid pattern: {}", excerpt(cause)), help);
            None
        }
    }
}

fn read_bounds(reader: &mut Reader, field: &mut Field, written: &WrittenField) {
    let measure = Measure::of(field);
    let mut read = |bound: &Option<Located<String>>| {
        let Located { value: text, span } = bound.as_ref()?;
        let (value, help) = match measure {
            None => (None, "`min` and `max` bound numbers, dates, strings and lists"),
            Some(Measure::Number) => (parse_number(text), "write a number"),
            Some(Measure::Time) => {
                (parse_instant(text).map(|it| it.as_second() as f64), "write a date: `2026-03-14`")
            }
            Some(Measure::Items | Measure::Characters) => (
                text.parse::<u32>().ok().map(f64::from),
                "this bounds a length, so write a whole number; for a range of values set `type`",
            ),
        };
        if value.is_none() {
            let message =
                format!("`{}` is no bound for a {} field", excerpt(text), field.type_name());
            reader.fault(*span, message, help);
        }
        Some(Bound { text: text.into(), value: value? })
    };
    let (min, max) = (read(&written.min), read(&written.max));
    if let (Some(min), Some(max), Some(written_max)) = (&min, &max, &written.max)
        && min.value > max.value
    {
        reader.fault(written_max.span, "`max` is less than `min`", "no value can satisfy both");
        return;
    }
    (field.min, field.max) = (min, max);
}

fn read_conditions(
    reader: &mut Reader,
    written: &WrittenField,
    fields: &[Field],
) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for (name, values) in &written.required_when.0 {
        let Some(other) = fields.iter().find(|field| field.name == name.value) else {
            let message = format!("no field named `{}` is declared here", excerpt(&name.value));
            reader.fault(
                name.span,
                message,
                suggest(&name.value, fields.iter().map(|it| &*it.name)),
            );
            return Vec::new();
        };
        let values = reader.items(values);
        if values.is_empty() {
            let help = "give the value, or list the values, that make the field required";
            reader.fault(name.span, "this condition has no value", help);
        }
        let values = valid_values(reader, other, values, "condition");
        conditions.push(Condition { field: other.name.clone(), values });
    }
    conditions
}

fn valid_values(
    reader: &mut Reader,
    field: &Field,
    values: Vec<Located<String>>,
    noun: &str,
) -> Vec<CompactString> {
    let mut valid = Vec::new();
    for Located { value, span } in values {
        // The name of a note is enough for a link.
        let is_name =
            field.value_type == FieldType::Link && noun != "default" && !value.contains(['[', ']']);
        let value = if is_name { format!("[[{value}]]") } else { value };
        match check_scalar(field, &value) {
            Ok(()) => valid.push(value.into()),
            Err(fault) => {
                reader.fault(span, format!("invalid {noun}: {}", fault.message), fault.help)
            }
        }
    }
    valid
}
