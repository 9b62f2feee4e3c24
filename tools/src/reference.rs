//! The manual's page on tools and codes, made from their definitions.

use std::fmt::Write;

use serde_json::Value;
use wikic_engine::refusal::Code;

use crate::arguments::{constants, types};
use crate::registry;
use crate::tool::Effect;

const INTRODUCTION: &str = "# Tools and codes

<!-- Generated. To update: UPDATE_EXPECT=1 cargo test -p wikic-tools reference -->

[Connect an agent](../agents.md) to call these tools, or run `wikic call TOOL JSON`. [Answers](answers.md) says what
they return.

";
const TABLE_HEAD: &str = "|Argument|Type|Meaning|\n|---|---|---|\n";

/// The text of `docs/reference/tools.md`.
fn reference() -> String {
    let mut page = String::from(INTRODUCTION);
    let effects = ["Change no note", "Only add", "May replace or remove"];
    for (place, label) in effects.into_iter().enumerate() {
        let tools = registry::TOOLS.iter().filter(|tool| place_of(&tool.effect) == place);
        let links = Vec::from_iter(tools.map(|tool| format!("[`{0}`](#{0})", tool.name)));
        let _ = writeln!(page, "- **{label}:** {}", links.join(", "));
    }

    let shared = rows_of_every_writer();
    let _ = write!(page, "\nEvery tool that writes also takes:\n\n{TABLE_HEAD}{}", shared.concat());
    for tool in registry::TOOLS.iter() {
        let mut rows = argument_rows(&tool.schema, "");
        if tool.effect != Effect::Reads {
            rows.retain(|row| !shared.contains(row));
        }
        let (name, description) = (tool.name, tool.description);
        let _ = write!(page, "\n## `{name}`\n\n{description}\n\n{TABLE_HEAD}{}", rows.concat());
    }

    page.push_str("\n## Codes\n\n|Code|HTTP|Meaning|Usual remedy|\n|---|---|---|---|\n");
    for code in Code::ALL {
        let (status, meaning, remedy) = (code.http_status(), code.meaning(), code.remedy());
        let _ = writeln!(page, "|`{code}`|{status}|{meaning}|{remedy}|");
    }
    page
}

fn place_of(effect: &Effect) -> usize {
    match effect {
        Effect::Reads => 0,
        Effect::Adds { .. } => 1,
        Effect::Changes { .. } => 2,
    }
}

fn rows_of_every_writer() -> Vec<String> {
    let writers = registry::TOOLS.iter().filter(|tool| tool.effect != Effect::Reads);
    let tables = Vec::from_iter(writers.map(|tool| argument_rows(&tool.schema, "")));
    let mut shared = tables[0].clone();
    shared.retain(|row| tables.iter().all(|rows| rows.contains(row)));
    shared
}

fn argument_rows(schema: &Value, prefix: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let mut shape = shape(property);
        if schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name)) {
            shape.push_str(", required");
        }
        if let Some(default) = property.get("default") {
            let _ = write!(shape, ", default `{default}`");
        }
        let meaning = property["description"].as_str().unwrap_or_default().replace('|', "\\|");
        rows.push(format!("|`{prefix}{name}`|{shape}|{meaning}|\n"));
        rows.extend(argument_rows(property, &format!("{prefix}{name}.")));
        rows.extend(argument_rows(&property["items"], &format!("{prefix}{name}[].")));
        let entries = &property["additionalProperties"];
        rows.extend(argument_rows(entries, &format!("{prefix}{name}.*.")));
    }
    rows
}

fn shape(schema: &Value) -> String {
    match (&constants(schema)[..], &types(schema)[..]) {
        ([], []) => "any".into(),
        ([], ["array"]) => format!("list of {}", shape(&schema["items"])),
        ([], types) => types.join(" or "),
        (constants, _) => format!("`{}`", constants.join("` / `")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_is_current() {
        expect_test::expect_file!["../../docs/reference/tools.md"].assert_eq(&super::reference());
    }
}
