//! One workspace for several principals: HTTP, tokens, grants and private entities.

#[path = "../support/mod.rs"]
mod support;

mod client;
mod grants;
mod hidden;
mod http;
mod private;
mod tokens;

use support::Vault;

const CONFIG: &str = r#"
mems.wiki = { path = "wiki", schemas = ["default@1.0.0"], links_to = ["board"] }
mems.board = { path = "board", links_to = ["wiki"] }

[principals.ana]
kind = "person"
grants = [
    { scope = "wiki", can = ["read", "write", "review"] },
    { scope = "board", can = ["read", "write"] },
]

[principals.bo]
kind = "person"
grants = [{ scope = "wiki/open", can = ["read", "write"] }]

[principals.helper]
kind = "agent"
acts_for = "bo"
grants = [
    { scope = "wiki/open", can = ["read", "write"], visibility = "project" },
    { scope = "wiki/guides", can = ["read"] },
]

[principals.mailbox]
kind = "feeder"
grants = [{ scope = "wiki/open", can = ["write"] }]

[principals.visitor]
kind = "agent"
grants = [{ scope = "board/lobby", can = ["read"] }]
"#;

/// Two mems and five principals, with two notes that `helper` may read, and then `more`.
fn team(more: &str) -> Vault {
    Vault::new(&format!(
        "//- wikic.toml\n{CONFIG}\n//- board/.keep\n\
         //- wiki/open/kiln.md\n# Kiln\nFired on Fridays. See [[glazing]].\n\
         //- wiki/guides/glazing.md\n# Glazing\nDip twice.\n{more}"
    ))
}
