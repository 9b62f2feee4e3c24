//! Prompts: the order of calls for a task, as text that a person hands to their agent.

mod playbook;
mod prompt;
mod structure;

use std::fmt::Write;

pub use prompt::Prompt;
use serde_json::{Map, Value};
use wikic_compiler::text::excerpt;
use wikic_engine::ToolContext;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;

use crate::outline::untrusted_block;

pub fn prompts(context: ToolContext<'_>) -> Vec<&'static Prompt> {
    context.read(|view| Ok(served(view).collect())).unwrap_or_default()
}

/// The text of a prompt, followed by the arguments that it was given.
pub fn prompt(
    context: ToolContext<'_>,
    name: &str,
    arguments: &Map<String, Value>,
) -> Result<String, Refusal> {
    context.read(|view| {
        let Some(prompt) = served(view).find(|it| it.name == name) else {
            let fault = Fault::new("name", format!("`{}` is no prompt here", excerpt(name)));
            return Err(invalid_arguments([fault.allowing(name, served(view).map(|it| it.name))]));
        };
        let mut text = (prompt.text)(view);
        let known = prompt.arguments.iter().map(|(name, _)| *name);
        for (name, value) in arguments {
            if !known.clone().any(|it| it == name) {
                let fault = Fault::new(name, "is not a known argument");
                return Err(invalid_arguments([fault.allowing(name, known)]));
            }
            let value = value.as_str().map_or_else(|| value.to_string(), String::from);
            if !value.trim().is_empty() {
                let _ = writeln!(text, "\n{name}:\n{}", untrusted_block(&value));
            }
        }
        Ok(text)
    })
}

fn served(view: &View<'_>) -> impl Iterator<Item = &'static Prompt> {
    structure::PROMPTS.iter().chain([&playbook::PROMPT]).filter(|prompt| (prompt.is_served)(view))
}
