//! Adding `wikic mcp` to an agent client's project config, leaving every other byte as it is.

use std::path::Path;

use jsonc_parser::cst::{CstArray, CstInputValue, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use wikic_compiler::Content;
use wikic_compiler::config::{CONFIG_FILE, Principal, PrincipalKind};
use wikic_compiler::schema::suggest;
use wikic_compiler::text::{Encoding, excerpt};

use super::files::{FileEdit, FileOutcome, InitError};
use crate::workspace::{read_content, text_of};

const SERVER: &str = "wikic";
const AS: &str = "--as";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agent {
    Claude,
    Cursor,
    VsCode,
}

impl Agent {
    /// Also gives the principal that the server acts as.
    pub(super) fn plan(
        self,
        folder: &Path,
        principals: &[Principal],
        named: Option<&str>,
    ) -> Result<(FileEdit, Option<String>), InitError> {
        let (path, key, entry) = self.entry();
        let refusal = |cause: String| {
            InitError::new(
                format!("cannot add to `{path}`: {cause}"),
                "mend that file; nothing was written",
            )
        };
        let (text, encoding, is_new) = match read_content(folder, path) {
            Content::Missing => ("{}\n".to_owned(), Encoding::Utf8, true),
            Content::Text { text, encoding } => (text.to_string(), encoding, false),
            other => (text_of(other).map_err(refusal)?, Encoding::Utf8, false),
        };
        let root = CstRootNode::parse(&text, &ParseOptions::default())
            .map_err(|it| refusal(it.to_string()))?;
        let servers = root.object_value_or_create().and_then(|it| it.object_value_or_create(key));
        let servers = servers
            .ok_or_else(|| refusal(format!("it is not an object with an object `{key}`")))?;
        if servers.get(SERVER).is_none() {
            servers.append(SERVER, entry);
        }
        // An entry without `mcp` connects in some other way, such as over HTTP with a token.
        let arguments = servers.object_value(SERVER).and_then(|it| it.array_value("args"));
        let principal = match arguments.filter(|it| words_of(it).iter().any(|word| word == "mcp")) {
            Some(arguments) => self.name_principal(&arguments, principals, named)?,
            None => None,
        };
        let edited = root.to_string();
        let outcome = match is_new {
            true => FileOutcome::Created,
            false if edited == text => FileOutcome::Kept,
            false => FileOutcome::Extended,
        };
        Ok((FileEdit { path: path.into(), outcome, bytes: encoding.encode(&edited) }, principal))
    }

    /// Once principals are listed, a server without `--as` does not start.
    fn name_principal(
        self,
        arguments: &CstArray,
        principals: &[Principal],
        named: Option<&str>,
    ) -> Result<Option<String>, InitError> {
        let words = words_of(arguments);
        let apart = words.iter().skip_while(|it| *it != AS).nth(1).map(String::as_str);
        let given = apart.or_else(|| words.iter().find_map(|it| it.strip_prefix("--as=")));
        match (given, named) {
            (Some(given), Some(named)) if given != named => {
                let message = format!(
                    "the server in `{}` acts as `{}` already",
                    self.entry().0,
                    excerpt(given)
                );
                return Err(InitError::new(message, "edit that file; nothing was written"));
            }
            (Some(given), _) => return Ok(Some(given.into())),
            (None, None) if principals.is_empty() => return Ok(None),
            (None, _) => {}
        }
        let name = self.principal(principals, named)?;
        arguments.append(AS.into());
        arguments.append(name.into());
        Ok(Some(name.into()))
    }

    /// The one that was named, else the only agent, else the agent that has the client's name.
    fn principal<'a>(
        self,
        principals: &'a [Principal],
        named: Option<&str>,
    ) -> Result<&'a str, InitError> {
        if let Some(name) = named {
            let mut names = principals.iter().map(|it| it.name.as_str());
            let help = match principals {
                [] => "leave out `--as`, or list it under `[principals]`".into(),
                _ => suggest(name, names.clone()),
            };
            let message = format!("{CONFIG_FILE} lists no principal named `{}`", excerpt(name));
            return names.find(|it| *it == name).ok_or_else(|| InitError::new(message, help));
        }
        let agents = principals.iter().filter(|it| it.kind == PrincipalKind::Agent);
        let agents = Vec::from_iter(agents.map(|it| it.name.as_str()));
        let namesake = agents.iter().find(|it| it.eq_ignore_ascii_case(self.name()));
        match (&agents[..], namesake) {
            ([name], _) | (_, Some(name)) => Ok(name),
            ([], _) => Err(InitError::new(
                format!("{CONFIG_FILE} lists principals, and none is an agent"),
                "add one with `kind = \"agent\"` and its grants",
            )),
            _ => Err(InitError::new(
                format!("{CONFIG_FILE} lists several agents"),
                format!("choose one with `--as`: {}", agents.join(", ")),
            )),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Agent::Claude => "claude",
            Agent::Cursor => "cursor",
            Agent::VsCode => "vscode",
        }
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

fn words_of(arguments: &CstArray) -> Vec<String> {
    let elements = arguments.elements();
    elements.iter().filter_map(|it| it.as_string_lit()?.decoded_value().ok()).collect()
}
