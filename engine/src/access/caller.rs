//! Who is calling, and on what terms.

use wikic_compiler::config::{Config, LOCAL_PERSON, PrincipalKind};
use wikic_compiler::provenance::{FEEDER_PREFIX, credit_for_person};
use wikic_compiler::text::excerpt;
use wikic_workspace::random_hex;

use super::rules::Identity;
use crate::refusal::Refusal;

/// One client of the engine. Every read is filtered for it, and every write is credited to it.
#[derive(Debug, Clone)]
pub struct Caller {
    /// The program, as `name/version`.
    pub client: String,
    /// Stamps the writes that name no session of their own.
    pub session: String,
    pub is_read_only: bool,
    /// The prefix of every tool's name.
    pub tool_prefix: String,
    pub(crate) identity: Identity,
}

impl Caller {
    /// The local agent with a new session, who is offered every tool. It is refused while the
    /// config lists principals.
    pub fn local(client: impl Into<String>) -> Caller {
        Caller {
            client: client.into(),
            session: random_hex(16),
            is_read_only: false,
            tool_prefix: String::new(),
            identity: Identity::Local(PrincipalKind::Agent),
        }
    }

    /// The person at this machine's command line, whom no grant binds.
    pub fn local_person() -> Caller {
        Caller { identity: Identity::Operator, ..Caller::local("") }
    }

    /// Who imports sources where no principals are listed.
    pub fn local_feeder() -> Caller {
        Caller { identity: Identity::Local(PrincipalKind::Feeder), ..Caller::local("") }
    }

    /// The same caller as the principal of this name, which it needs once any are listed.
    pub fn acting_as(self, config: &Config, name: Option<&str>) -> Result<Caller, Refusal> {
        Ok(Caller { identity: Identity::named(config, name)?, ..self })
    }

    /// The holder of a token. HTTP keeps no handshake, so the client's version is not known.
    pub(crate) fn remote(identity: Identity, name: &str, session: String) -> Caller {
        Caller { identity, session, ..Caller::local(format!("{name}/http")) }
    }

    /// The name that it has in the config or, for a local agent, gives itself.
    pub fn principal(&self) -> &str {
        match &self.identity {
            Identity::Listed { name, .. } => name,
            Identity::Local(PrincipalKind::Agent) => {
                self.client.split('/').next().unwrap_or_default()
            }
            _ => LOCAL_PERSON,
        }
    }

    pub(crate) fn kind(&self) -> PrincipalKind {
        self.identity.kind()
    }

    pub fn is_person(&self) -> bool {
        self.kind() == PrincipalKind::Person
    }

    /// Whom stamps and change records credit. A program cannot pass for a person by its name.
    pub fn credit(&self) -> String {
        let client = excerpt(&self.client).replace(':', "-");
        match (self.kind(), &self.identity) {
            (PrincipalKind::Person, _) => credit_for_person(self.principal()),
            (PrincipalKind::Feeder, _) => format!("{FEEDER_PREFIX}{}", self.principal()),
            (_, Identity::Listed { name, .. }) => {
                format!("{name}/{}", client.rsplit('/').next().unwrap_or_default())
            }
            _ => client,
        }
    }

    /// The name by which this caller knows a tool.
    pub fn tool_name(&self, name: &str) -> String {
        format!("{}{name}", self.tool_prefix)
    }
}
