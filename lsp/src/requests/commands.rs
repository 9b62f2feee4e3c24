//! The commands that the server runs, so that they work in any editor.

use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::ExecuteCommandParams;

use crate::extensions::{self, DECIDE_COMMAND};
use crate::session::Session;

/// Opens the `Location` that is its argument.
pub(super) const SHOW_COMMAND: &str = "wikic.show";
pub(super) const COMMANDS: [&str; 2] = [DECIDE_COMMAND, SHOW_COMMAND];

pub(crate) fn execute(
    session: &mut Session,
    params: ExecuteCommandParams,
) -> Result<Option<Value>> {
    match params.command.as_str() {
        DECIDE_COMMAND => extensions::decide(session, argument(params.arguments)?),
        SHOW_COMMAND => {
            session.show(argument(params.arguments)?);
            Ok(None)
        }
        _ => Err(Error::invalid_params(format!("the commands are {}", COMMANDS.join(" and ")))),
    }
}

fn argument<T: DeserializeOwned>(arguments: Vec<Value>) -> Result<T> {
    serde_json::from_value(arguments.into_iter().next().unwrap_or_default())
        .map_err(|it| Error::invalid_params(it.to_string()))
}
