//! What a tool is.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wikic_engine::ToolContext;
use wikic_engine::refusal::Refusal;
use wikic_engine::view::View;

use crate::outline::outline;

pub trait Tool {
    const NAME: &str;
    /// When to call it and what comes back. All tools together have to stay under 32 kB.
    const DESCRIPTION: &str;
    /// Doc comments on its fields describe the parameters. An unknown key is always a fault.
    type Arguments: DeserializeOwned + JsonSchema;
    type Answer: Answer;

    /// Whether some mem's schemas can serve it. If not, it is neither listed nor callable.
    fn is_served(_view: &View<'_>) -> bool {
        true
    }

    /// Whether its answer may carry a question, which is stored. It is then not announced as read-only.
    fn stores_questions(_view: &View<'_>) -> bool {
        false
    }
}

pub trait ReadTool: Tool {
    /// The entity whose file has to be read again first, so that its hash is the one on disk.
    fn rereads(_arguments: &Self::Arguments) -> Option<&str> {
        None
    }

    fn run(view: &View<'_>, arguments: Self::Arguments) -> Result<Self::Answer, Refusal>;
}

pub(crate) trait WriteTool: Tool {
    const EFFECT: Effect;

    fn run(context: ToolContext<'_>, arguments: Self::Arguments) -> Result<Self::Answer, Refusal>;
}

/// An object in an answer lists its fields with foreign text under the key `untrusted`. The
/// text form then fences them, and the structured form puts the list first.
pub trait Answer: Serialize {
    /// The form for clients that ignore structured content.
    fn text(&self) -> String {
        outline(&serde_json::to_value(self).unwrap_or_default())
    }
}

/// What a call can do to the files. It is idempotent if a repeat changes nothing more.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds { is_idempotent: bool },
    Changes { is_idempotent: bool },
}

/// The two forms of an answer. Each is enough on its own.
#[derive(Debug)]
pub struct Reply {
    pub structured: Value,
    pub text: String,
}
