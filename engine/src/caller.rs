//! Who is calling, and on what terms.

use crate::state::random_hex;

/// One client of the engine. Every read is filtered for it, and every write is credited to it.
#[derive(Debug, Clone)]
pub struct Caller {
    /// The program, as `name/version`.
    pub client: String,
    /// Stamps the writes that name no session of their own.
    pub session: String,
    pub is_read_only: bool,
    /// Stands before the name of every tool.
    pub tool_prefix: String,
    pub is_person: bool,
}

impl Caller {
    /// A caller on this machine with a new session, who is offered every tool.
    pub fn local(client: impl Into<String>) -> Caller {
        let session = random_hex(16);
        Caller {
            client: client.into(),
            session,
            is_read_only: false,
            tool_prefix: String::new(),
            is_person: false,
        }
    }

    /// The person at this machine's command line.
    pub fn local_person() -> Caller {
        Caller { is_person: true, ..Caller::local("human:local") }
    }

    /// Whom stamps and change records credit. A program cannot pass for a person by its name.
    pub(crate) fn credit(&self) -> String {
        let name = wikic_compiler::text::excerpt(&self.client);
        if self.is_person { name.into() } else { name.replace(':', "-") }
    }

    /// The name by which this caller knows a tool.
    pub fn tool_name(&self, name: &str) -> String {
        format!("{}{name}", self.tool_prefix)
    }
}
