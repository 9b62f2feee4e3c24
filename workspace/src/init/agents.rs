//! Adding `wikic mcp` to an agent client's project config, leaving every other byte as it is.

use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use wikic_compiler::Content;
use wikic_compiler::text::Encoding;

use super::files::{FileOutcome, InitError, create_file};
use crate::disk::below;
use crate::replace::{Owner, replace_file};
use crate::workspace::{read_content, text_of};

const SERVER: &str = "wikic";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agent {
    Claude,
    Cursor,
    VsCode,
}

pub(super) struct ConfigEdit {
    path: &'static str,
    outcome: FileOutcome,
    bytes: Vec<u8>,
}

impl Agent {
    pub(super) fn plan(self, folder: &Path) -> Result<ConfigEdit, InitError> {
        let (path, key, entry) = self.entry();
        let refusal = |cause: String| {
            InitError::new(
                format!("cannot add to `{path}`: {cause}"),
                "mend that file; nothing was written",
            )
        };
        let (text, encoding, outcome) = match read_content(folder, path) {
            Content::Missing => ("{}\n".to_owned(), Encoding::Utf8, FileOutcome::Created),
            Content::Text { text, encoding } => (text.to_string(), encoding, FileOutcome::Extended),
            other => (text_of(other).map_err(refusal)?, Encoding::Utf8, FileOutcome::Kept),
        };
        let root = CstRootNode::parse(&text, &ParseOptions::default())
            .map_err(|it| refusal(it.to_string()))?;
        let servers = root.object_value_or_create().and_then(|it| it.object_value_or_create(key));
        let servers = servers
            .ok_or_else(|| refusal(format!("it is not an object with an object `{key}`")))?;
        if servers.get(SERVER).is_some() {
            return Ok(ConfigEdit { path, outcome: FileOutcome::Kept, bytes: Vec::new() });
        }
        servers.append(SERVER, entry);
        Ok(ConfigEdit { path, outcome, bytes: encoding.encode(&root.to_string()) })
    }

    /// The config's path, the key of its servers, and ours.
    fn entry(self) -> (&'static str, &'static str, CstInputValue) {
        // The editors do not promise to start a server in the project's folder.
        let in_editor = json!({
            "type": "stdio",
            "command": "wikic",
            "args": ["mcp", "-C", "${workspaceFolder}"]
        });
        match self {
            Agent::Claude => {
                (".mcp.json", "mcpServers", json!({ "command": "wikic", "args": ["mcp"] }))
            }
            Agent::Cursor => (".cursor/mcp.json", "mcpServers", in_editor),
            Agent::VsCode => (".vscode/mcp.json", "servers", in_editor),
        }
    }
}

impl ConfigEdit {
    pub(super) fn apply(self, folder: &Path) -> Result<(&'static str, FileOutcome), InitError> {
        match self.outcome {
            FileOutcome::Created => create_file(folder, self.path, &self.bytes)?,
            FileOutcome::Extended => {
                replace_file(&below(folder, self.path), &self.bytes, Owner::User)
                    .map_err(|error| InitError::writing(self.path, &error))?
            }
            FileOutcome::Kept => {}
        }
        Ok((self.path, self.outcome))
    }
}
