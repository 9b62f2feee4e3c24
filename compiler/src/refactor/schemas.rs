//! What a refactoring does to a schema file, to the review policies in `wikic.toml`, and to
//! Obsidian's property types.
//!
//! Where the new name is declared already, the two are being merged, and both declarations stay.

use super::yaml::{entries, expression_edits, items, respelled};
use super::{NameKind, Refactoring};
use crate::SettingsFile;
use crate::config::PathKind;
use crate::edit::yaml_scalar;
use crate::query::Dialect;
use crate::schema::title_case;
use crate::syntax::{Entry, Node, Value, double_quoted, parse_yaml};
use crate::text::{Span, TextEdit, apply_edits, line_end, line_ending, line_start, snake_case};

/// `None` if nothing changes. `follows` says whether the declaration of a type does, and for `None`
/// whether all that belongs to no type does. With `drops_fields`, one that is unset is undeclared.
pub(super) fn edited(
    file: &SettingsFile,
    what: &Refactoring,
    follows: &dyn Fn(Option<&str>) -> bool,
    drops_fields: bool,
) -> Result<Option<String>, String> {
    let mut schema = Editor { text: &file.text, what, drops_fields, edits: Vec::new() };
    let is_schema = file.links.is_some();
    if is_schema && let Ok(Some(root)) = parse_yaml(&file.text) {
        schema.whole(&root, follows);
    }
    if what.kind() == Some(&NameKind::Type) && follows(None) {
        for policy in file.paths.iter().filter(|it| it.kind == PathKind::TypeName) {
            let new = what.renamed(&policy.value);
            schema.edits.extend(new.map(|it| TextEdit::replace(policy.span, double_quoted(&it))));
        }
    }
    if what.kind() == Some(&NameKind::Field) && follows(None) {
        let types = file.property_types();
        // No other property can have these two types.
        for entry in types.iter().filter(|it| !matches!(it.value.text(), Some("tags" | "aliases")))
        {
            let Some(new) = what.renamed(&entry.key) else { continue };
            if types.iter().all(|it| it.key != new) {
                let key = serde_json::Value::from(new).to_string();
                schema.edits.push(TextEdit::replace(entry.key_span, key));
            }
        }
    }
    schema.edits.sort_by_key(|it| it.span);
    schema.edits.dedup();
    if schema.edits.is_empty() {
        return Ok(None);
    }
    let edited =
        apply_edits(&file.text, &schema.edits).filter(|it| !is_schema || parse_yaml(it).is_ok());
    edited
        .map(Some)
        .ok_or_else(|| "it cannot be changed as it is written, so change it by hand first".into())
}

struct Editor<'a> {
    text: &'a str,
    what: &'a Refactoring,
    drops_fields: bool,
    edits: Vec<TextEdit>,
}

impl Editor<'_> {
    fn whole(&mut self, root: &Node, follows: &dyn Fn(Option<&str>) -> bool) {
        let (types, relationships) =
            (entries(root.get("types")), entries(root.get("relationships")));
        for Entry { value, .. } in types.iter().filter(|it| follows(Some(&snake_case(&it.key)))) {
            self.of_type(value);
        }
        if !follows(None) {
            return;
        }
        self.rules(root);
        let lists: &[&str] = match self.what.kind() {
            Some(NameKind::Type) => &["from", "to"],
            Some(NameKind::Field) => &["compare"],
            _ => &[],
        };
        for relationship in relationships {
            lists.iter().for_each(|key| self.names(relationship.value.get(key)));
        }
        match self.what.kind() {
            Some(NameKind::Type) => self.keys(types),
            Some(NameKind::Relationship) => {
                self.keys(relationships);
                for Entry { value, .. } in types {
                    self.names(value.get("propagating_relationships"));
                    entries(value.get("fields"))
                        .iter()
                        .for_each(|it| self.names(it.value.get("relationship")));
                }
            }
            _ => {}
        }
    }

    fn of_type(&mut self, declared: &Node) {
        self.rules(declared);
        self.expression(declared.get("match"), Dialect::Match);
        let fields = entries(declared.get("fields"));
        let conditions = fields.iter().filter_map(|it| it.value.get("required_when"));
        match self.what {
            Refactoring::Rename { kind: NameKind::Field, .. } => {
                self.keys(fields);
                conditions.for_each(|it| self.keys(entries(Some(it))));
            }
            Refactoring::Rename { kind: NameKind::Value(Some(name)), .. } => {
                let field = declared.get("fields").and_then(|it| it.get(name));
                ["enum", "default"]
                    .iter()
                    .for_each(|key| self.names(field.and_then(|it| it.get(key))));
                conditions.for_each(|it| self.names(it.get(name)));
            }
            Refactoring::Rename { kind: NameKind::Heading, old, new } => {
                self.sections(entries(declared.get("sections")), old, new)
            }
            Refactoring::Unset { field } if self.drops_fields => {
                let found = fields.iter().find(|it| it.key == field);
                self.edits.extend(found.map(|it| TextEdit::delete(whole_entry(self.text, it))));
            }
            _ => {}
        }
    }

    fn rules(&mut self, holder: &Node) {
        for rule in entries(holder.get("rules")) {
            ["when", "assert"]
                .iter()
                .for_each(|key| self.expression(rule.value.get(key), Dialect::Rule));
        }
    }

    fn expression(&mut self, node: Option<&Node>, dialect: Dialect) {
        self.edits.extend(
            node.into_iter().flat_map(|it| expression_edits(self.text, it, dialect, self.what)),
        );
    }

    fn keys(&mut self, entries: &[Entry]) {
        if entries.iter().any(|it| self.is_new(&it.key)) {
            return;
        }
        for entry in entries {
            let new = self.what.renamed(&entry.key);
            self.edits.extend(new.map(|it| TextEdit::replace(entry.key_span, yaml_scalar(&it))));
        }
    }

    /// One name, or a list of them.
    fn names(&mut self, node: Option<&Node>) {
        if items(node).iter().filter_map(Node::text).any(|it| self.is_new(it)) {
            return;
        }
        let edit = |item: &Node| respelled(self.text, item, &self.what.renamed(item.text()?)?);
        let edits = Vec::from_iter(items(node).iter().filter_map(edit));
        self.edits.extend(edits);
    }

    fn is_new(&self, name: &str) -> bool {
        let Refactoring::Rename { kind, old, new } = self.what else { return false };
        let reverse =
            Refactoring::Rename { kind: kind.clone(), old: new.clone(), new: old.clone() };
        reverse.renamed(name).is_some() && self.what.renamed(name).is_none()
    }

    /// A section's key follows its heading, unless the schema gives the two apart.
    fn sections(&mut self, sections: &[Entry], old: &str, new: &str) {
        let has = |section: &Entry, heading: &str| {
            let written = section.value.get("heading").and_then(Node::text);
            snake_case(written.unwrap_or(&section.key)) == snake_case(heading)
        };
        if sections.iter().any(|it| has(it, new) && !has(it, old)) {
            return;
        }
        for section in sections.iter().filter(|it| has(it, old)) {
            if let Some(heading) = section.value.get("heading") {
                self.edits.extend(respelled(self.text, heading, new));
                continue;
            }
            let key = snake_case(new);
            if !key.is_empty() {
                self.edits.push(TextEdit::replace(section.key_span, yaml_scalar(&key)));
            }
            if title_case(&key) != new {
                self.edits.push(first_entry(
                    self.text,
                    &section.value,
                    &format!("heading: {}", yaml_scalar(new)),
                ));
            }
        }
    }
}

/// Puts `entry` before the others of a mapping, which may be empty or null.
fn first_entry(text: &str, map: &Node, entry: &str) -> TextEdit {
    let Some(first) = entries(Some(map)).first().map(|it| it.key_span.start()) else {
        let lead = if map.span.is_empty() { " " } else { "" };
        return TextEdit::replace(map.span, format!("{lead}{{ {entry} }}"));
    };
    if text[map.span].starts_with('{') {
        return TextEdit::insert(first, format!("{entry}, "));
    }
    TextEdit::insert(
        first,
        [entry, line_ending(text), &text[line_start(text, first)..first]].concat(),
    )
}

/// Its lines, or in braces the entry and its comma.
fn whole_entry(text: &str, entry: &Entry) -> Span {
    let (start, end) = (entry.key_span.start(), text[..entry.value.span.end()].trim_end().len());
    let (before, after) = (text[..start].trim_end(), text[end..].trim_start());
    let is_block =
        matches!(entry.value.value, Value::Map(_)) && !text[entry.value.span].starts_with('{');
    let is_in_braces = !is_block && after.starts_with([',', '}']);
    match after.strip_prefix(',') {
        _ if !is_in_braces => Span::new(line_end(text, before.len()), line_end(text, end)),
        Some(rest) => Span::new(start, text.len() - rest.trim_start().len()),
        None => Span::new(before.trim_end_matches(',').len(), end),
    }
}
