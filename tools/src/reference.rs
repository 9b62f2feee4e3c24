//! The manual's page on tools and codes, made from their definitions.

use std::fmt::Write;

use serde_json::Value;
use wikic_engine::refusal::Code;

use crate::arguments::{constants, types};
use crate::registry;
use crate::tool::Effect;

/// The text of `docs/tools.md`.
fn reference() -> String {
    let mut page = String::from(
        "# Tools and codes\n\n\
         <!-- Generated. To update: UPDATE_EXPECT=1 cargo test -p wikic-tools reference -->\n\n\
         Every tool can be called over MCP, or as `wikic call TOOL JSON`. [Agents](agents.md) says \
         how to connect, and shows the answers.\n",
    );
    for tool in registry::TOOLS.iter() {
        let effect = match tool.effect {
            Effect::Reads => "Changes no note.",
            Effect::Adds { .. } => "Writes, and only adds.",
            Effect::Changes { .. } => "Writes, and may replace or remove.",
        };
        let _ = write!(page, "\n## `{}`\n\n{} {effect}\n\n", tool.name, tool.description);
        page.push_str("| Argument | Type | Meaning |\n|---|---|---|\n");
        push_arguments(&tool.schema, "", &mut page);
    }
    page.push_str("\n## Codes\n\n| Code | Meaning | Usual remedy |\n|---|---|---|\n");
    for code in Code::ALL {
        let _ = writeln!(page, "| `{code}` | {} | {} |", code.meaning(), code.remedy());
    }
    page
}

fn push_arguments(schema: &Value, prefix: &str, page: &mut String) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let mut shape = shape(property);
        if schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name)) {
            shape.push_str(", required");
        }
        if let Some(default) = property.get("default") {
            let _ = write!(shape, ", default `{default}`");
        }
        let meaning = property["description"].as_str().unwrap_or_default().replace('|', "\\|");
        let _ = writeln!(page, "| `{prefix}{name}` | {shape} | {meaning} |");
        push_arguments(property, &format!("{prefix}{name}."), page);
        push_arguments(&property["items"], &format!("{prefix}{name}[]."), page);
        push_arguments(&property["additionalProperties"], &format!("{prefix}{name}.*."), page);
    }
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
        expect_test::expect_file!["../../docs/tools.md"].assert_eq(&super::reference());
    }
}
