//! What a new note needs in its frontmatter for a condition to hold.

use serde_json::{Map, Value as Json};

use super::values::tag_name;
use super::{Call, Expression, Kind, Node, Operator, Value};

impl Expression {
    /// As far as it asks plainly for a value, an item or a tag. Of several ways, the first counts.
    pub(crate) fn wanted_properties(&self) -> Map<String, Json> {
        let (mut open, mut wanted) = (vec![self.root()], Map::new());
        while let Some(node) = open.pop() {
            match &node.kind {
                Kind::And(parts) => open.extend(parts.iter().rev()),
                Kind::Or(parts) => open.extend(parts.first()),
                Kind::Binary { operator: Operator::Equal, left, right } => {
                    if let Some((key, value)) = left.own_property().zip(spelling(right)) {
                        wanted.insert(key.into(), value);
                    }
                }
                Kind::Call(call) => {
                    let Some((key, item)) = wanted_item(call) else { continue };
                    if let Json::Array(items) = wanted.entry(key).or_insert(Json::Array(Vec::new()))
                    {
                        items.push(item);
                    }
                }
                _ => {}
            }
        }
        wanted
    }
}

fn wanted_item(call: &Call) -> Option<(&str, Json)> {
    let (receiver, item) = (call.receiver.as_deref()?, call.arguments.first()?);
    let key = match (call.name.as_str(), &receiver.kind) {
        ("hasTag", _) if receiver.is_own_file() => "tags",
        (name, _) if !matches!(name, "contains" | "containsAny") => return None,
        (_, Kind::Member { of, name, .. }) if of.is_own_file() && name == "tags" => "tags",
        (_, Kind::Call(list)) if list.name == "list" => list.arguments.first()?.own_property()?,
        _ => receiver.own_property()?,
    };
    Some((key, if key == "tags" { tag_name(item.as_text()?).into() } else { spelling(item)? }))
}

fn spelling(node: &Node) -> Option<Json> {
    match &node.kind {
        Kind::Literal(value @ (Value::Text(_) | Value::Number(_) | Value::Boolean(_))) => {
            Some(value.to_json())
        }
        Kind::Call(call) if call.name == "link" => Some(
            format!("[[{}]]", super::written_target(call.arguments.first()?.as_text()?)).into(),
        ),
        _ => None,
    }
}
