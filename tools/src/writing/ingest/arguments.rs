//! The arguments of `ingest`, and the claims in them.

use schemars::JsonSchema;
use serde::Deserialize;
use wikic_compiler::Scope;
use wikic_compiler::config::Visibility;
use wikic_compiler::schema::EntityType;
use wikic_engine::evidence::{
    Kind, folder_for_sources, has_injection, is_non_answer, shortened_line, statements,
};
use wikic_engine::naming::Folder;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::View;

use super::super::Terms;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// What was said or seen, word for word.
    pub(super) content: String,
    /// `<mem>` or `<mem>/<folder>`.
    pub(super) scope: Option<Scope>,
    /// By default `observation`.
    pub(super) kind: Option<Kind>,
    /// What it establishes. With none, a short message's statements are taken.
    #[schemars(length(max = 20))]
    pub(super) claims: Option<Vec<GivenClaim>>,
    /// Take no statements from it.
    #[serde(default)]
    source_only: bool,
    /// The key of the requirement to which `content` is the person's reply.
    #[schemars(length(max = 200))]
    pub(super) answers: Option<String>,
    /// By default `private`. Shared claims wait for a person.
    pub(super) visibility: Option<Visibility>,
    #[serde(flatten)]
    pub(super) terms: Terms,
}

impl Arguments {
    pub(super) fn is_private(&self) -> bool {
        self.visibility.is_none_or(|it| it == Visibility::Private)
    }

    /// Whether the person's reply is only that they do not know.
    pub(super) fn is_unanswered(&self) -> bool {
        self.answers.is_some() && is_non_answer(&self.content)
    }

    pub(super) fn folder<'v>(
        &self,
        view: &'v View<'_>,
    ) -> Result<(Folder<'v>, &'v EntityType), Refusal> {
        let found = folder_for_sources(
            view,
            self.scope.as_ref(),
            self.visibility.or(Some(Visibility::Private)),
        )?;
        let has_claims =
            self.answers.is_some() || self.claims.as_ref().is_some_and(|it| !it.is_empty());
        match found.0.mem.fact_type() {
            None if has_claims => Err(invalid_arguments([Fault::new(
                "scope",
                "is in a mem with no `quoted` type for claims",
            )])),
            _ => Ok(found),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct GivenClaim {
    /// One sentence.
    #[schemars(length(max = 2000))]
    pub(super) statement: String,
    /// At least 20 characters of `content`.
    pub(super) quote: String,
}

/// A claim from any of the three origins.
pub(super) struct Wanted<'a> {
    pub(super) statement: String,
    pub(super) quote: &'a str,
    pub(super) key: Option<&'a str>,
}

pub(super) fn wanted_claims(arguments: &Arguments) -> Result<Vec<Wanted<'_>>, Refusal> {
    const LONGEST_REPLY: usize = 20_000;
    let content = arguments.content.trim();
    let given = arguments.claims.as_deref().unwrap_or_default();
    let mut faults = Vec::from_iter(content.is_empty().then(|| Fault::new("content", "is empty")));
    let empty = given.iter().enumerate().filter(|(_, claim)| claim.statement.trim().is_empty());
    faults.extend(
        empty.map(|(index, _)| Fault::new(&format!("claims[{index}].statement"), "is empty")),
    );
    if arguments.answers.is_some() && content.chars().count() > LONGEST_REPLY {
        faults.push(Fault::new(
            "content",
            format!(
                "is longer than the {LONGEST_REPLY} characters of a reply; give `claims` instead"
            ),
        ));
    }
    if arguments.source_only && (arguments.answers.is_some() || !given.is_empty()) {
        faults.push(Fault::new("source_only", "cannot be combined with `claims` or `answers`"));
    }
    if !faults.is_empty() {
        return Err(invalid_arguments(faults));
    }
    let claim = |statement: &str, quote, key| Wanted {
        statement: shortened_line(statement, LONGEST_REPLY),
        quote,
        key,
    };
    let mut wanted =
        Vec::from_iter(given.iter().map(|it| claim(&it.statement, it.quote.as_str(), None)));
    if let Some(key) = arguments.answers.as_deref().filter(|_| !arguments.is_unanswered()) {
        wanted.push(claim(content, content, Some(key.trim())));
    }
    let is_message = matches!(arguments.kind, None | Some(Kind::Message | Kind::Observation));
    let is_open = given.is_empty() && arguments.answers.is_none() && !arguments.source_only;
    // Nobody has chosen these sentences, so an instruction among them would become a statement.
    if is_open && is_message && !has_injection(content) {
        wanted.extend(statements(content).into_iter().map(|it| claim(it, it, None)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    wanted.retain(|it| seen.insert((it.statement.clone(), it.key)));
    Ok(wanted)
}
