//! Lists, numbers and booleans that a client has sent as JSON in a string, for a field that is
//! known to hold such a value.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use serde_json::Value;
use wikic_compiler::edit::field_value;
use wikic_compiler::paths;
use wikic_compiler::schema::{EntityType, FieldType};
use wikic_compiler::syntax::{self, Document, Node};

use crate::view::View;

const ALWAYS_LISTS: [&str; 3] = ["tags", "aliases", "cssclasses"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    List,
    Number,
    Boolean,
    Other,
}

/// What is known of the fields of one note.
pub struct FieldShapes<'a> {
    view: &'a View<'a>,
    path: &'a str,
    text: &'a str,
    entity_type: Option<&'a EntityType>,
    /// From Obsidian's settings, and else from the note itself.
    declared: OnceCell<FxHashMap<String, Shape>>,
    /// How many of the notes that the caller may read have each key in each shape.
    counts: OnceCell<FxHashMap<(String, Shape), usize>>,
}

impl<'a> FieldShapes<'a> {
    pub fn new(
        view: &'a View<'a>,
        path: &'a str,
        text: &'a str,
        entity_type: Option<&'a EntityType>,
    ) -> FieldShapes<'a> {
        FieldShapes {
            view,
            path,
            text,
            entity_type,
            declared: OnceCell::new(),
            counts: OnceCell::new(),
        }
    }

    /// `None` if the value is meant as it stands.
    pub fn decoded(&self, key: &str, value: &Value) -> Option<Value> {
        let text = value.as_str()?;
        let (decoded, shape) = match encoded_list(value) {
            Some(list) => (list, Shape::List),
            // `1.10` would lose a digit.
            None => match serde_json::from_str::<Value>(text).ok()? {
                number @ Value::Number(_) if number.to_string().as_str() == text => {
                    (number, Shape::Number)
                }
                boolean @ Value::Bool(_) => (boolean, Shape::Boolean),
                _ => return None,
            },
        };
        self.has_shape(key, shape).then_some(decoded)
    }

    fn has_shape(&self, key: &str, shape: Shape) -> bool {
        if let Some(field) = self.entity_type.and_then(|it| it.field(key)) {
            let declared = match field.value_type {
                _ if field.is_list => Shape::List,
                FieldType::Number | FieldType::Integer => Shape::Number,
                FieldType::Boolean => Shape::Boolean,
                _ => Shape::Other,
            };
            return declared == shape;
        }
        if ALWAYS_LISTS.contains(&key) {
            return shape == Shape::List;
        }
        if let Some(declared) = self.declared.get_or_init(|| self.declarations()).get(key) {
            return *declared == shape;
        }
        let counts = self.counts.get_or_init(|| self.count());
        let count = |shape: Shape| counts.get(&(key.to_owned(), shape)).copied().unwrap_or(0);
        let all = [Shape::List, Shape::Number, Shape::Boolean, Shape::Other].map(count);
        // A single value often stands for a list of one, but no list stands for a text.
        if shape == Shape::List {
            count(shape) > 0
        } else {
            2 * count(shape) > all.iter().sum::<usize>()
        }
    }

    fn declarations(&self) -> FxHashMap<String, Shape> {
        let own = Document::of_frontmatter(self.text);
        let own =
            own.entries().iter().filter_map(|it| Some((it.key.to_string(), shape_of(&it.value)?)));
        let mut shapes = FxHashMap::from_iter(own);
        for file in self.view.snapshot.settings().files() {
            let vault = paths::folder_of(paths::folder_of(&file.path));
            if paths::strip_folder(self.path, vault).is_none() {
                continue;
            }
            for entry in file.property_types() {
                let shape = match entry.value.text() {
                    Some("multitext" | "tags" | "aliases") => Shape::List,
                    Some("number") => Shape::Number,
                    Some("checkbox") => Shape::Boolean,
                    _ => Shape::Other,
                };
                shapes.insert(entry.key.to_string(), shape);
            }
        }
        shapes
    }

    fn count(&self) -> FxHashMap<(String, Shape), usize> {
        let mut counts = FxHashMap::default();
        for entry in self.view.entities().flat_map(|it| it.head().entries()) {
            if let Some(shape) = shape_of(&entry.value) {
                *counts.entry((entry.key.to_string(), shape)).or_default() += 1;
            }
        }
        counts
    }
}

/// The list that a string holds as JSON. `[[2024]]` is a link.
pub fn encoded_list(value: &Value) -> Option<Value> {
    let items: Vec<Value> = serde_json::from_str(value.as_str()?).ok()?;
    if items.iter().any(Value::is_array) { None } else { Some(items.into()) }
}

/// `None` for an empty value, which says nothing.
fn shape_of(node: &Node) -> Option<Shape> {
    if matches!(node.value, syntax::Value::List(_)) {
        return Some(Shape::List);
    }
    match field_value(node) {
        Value::Null => None,
        Value::Number(_) => Some(Shape::Number),
        Value::Bool(_) => Some(Shape::Boolean),
        _ => Some(Shape::Other),
    }
}
