//! What a prompt is.

use std::fmt::Write;

use wikic_engine::view::View;

use crate::call::is_offered;

pub struct Prompt {
    pub name: &'static str,
    pub description: &'static str,
    /// Each name with its meaning. All are optional: the agent asks for what is missing.
    pub arguments: &'static [(&'static str, &'static str)],
    pub(super) is_served: fn(&View<'_>) -> bool,
    pub(super) text: fn(&View<'_>) -> String,
}

/// A line with each `{tool}` as the caller knows it. `None` if one of them is not offered.
pub(super) fn with_tools(view: &View<'_>, line: &str) -> Option<String> {
    let mut pieces = line.split('{');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (tool, rest) = piece.split_once('}').filter(|(tool, _)| is_offered(view, tool))?;
        let _ = write!(text, "`{}`{rest}", view.caller().tool_name(tool));
    }
    Some(text)
}
