//! What `create` does for a `quoted` type: it verifies the quote, and decides on adoption.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wikic_compiler::edit::content_pieces;
use wikic_compiler::provenance::{AT, SIGNALS, SOURCE, VALID_FROM, VALID_UNTIL};
use wikic_compiler::rules::{Rule, UNRESOLVED_LINK};
use wikic_compiler::schema::{EntityType, QUOTE_FIELD, ReviewMode, Role};
use wikic_compiler::syntax::{self, Document, is_relationships};
use wikic_compiler::text::{TextEdit, apply_edits, single_spaced};
use wikic_engine::approval;
use wikic_engine::evidence::{Claim, Rival, Signal, Source, added_text, is_in_force, link_to};
use wikic_engine::naming::{self, Folder};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Fault, Refusal, invalid_arguments};
use wikic_engine::view::{Entity, View};
use wikic_engine::write::{Receipt, Warning};

use super::draft::Draft;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Evidence {
    /// The source's id.
    pub source: String,
    /// At least 20 characters of it, word for word.
    #[schemars(length(max = 4000))]
    quote: String,
    /// In a meeting, when it is said: `00:12:30`.
    at: Option<Moment>,
}

impl Evidence {
    /// A shared file cannot reach a private source until a person has shared that too, so the link
    /// is judged then. This lets it pass now.
    pub(crate) fn tolerated(&self) -> &'static [&'static Rule] {
        static UNTIL_SHARED: [&Rule; 1] = [&UNRESOLVED_LINK];
        if self.source.contains("--~") { &UNTIL_SHARED } else { &[] }
    }

    pub(crate) fn drop_tolerated(&self, receipt: &mut Receipt) {
        let name = self.source.rsplit('/').next().unwrap_or_default().trim();
        receipt.warnings.retain(|warning| {
            !matches!(warning, Warning::Finding(it) if it.rule == UNRESOLVED_LINK.name && it.message.contains(name))
        });
    }
}

#[derive(Deserialize)]
struct Moment(Value);

impl JsonSchema for Moment {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Moment".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "number"]})
    }
}

/// What the answer adds. Where the write waits, its receipt gives the last two.
#[derive(Serialize)]
pub(crate) struct Adoption {
    /// `auto` or `review`.
    adoption: &'static str,
    /// Whether it can be cited now.
    valid: bool,
    possible_duplicates: Vec<Rival>,
    signals: Vec<Signal>,
    reasons: Vec<Signal>,
    /// The page on which a person can confirm or retract what nobody was asked about.
    approval_url: String,
}

/// The entity that is being made.
pub(crate) struct New<'a> {
    pub folder: &'a Folder<'a>,
    pub entity_type: Option<&'a EntityType>,
    pub path: &'a str,
    pub title: &'a str,
}

/// Comes last, since it judges the draft as the caller's other arguments have left it.
pub(crate) fn cite(
    view: &View<'_>,
    plan: &mut Plan,
    draft: &mut Draft<'_>,
    new: New<'_>,
    evidence: Option<&Evidence>,
) -> Result<Option<Adoption>, Refusal> {
    let Some(entity_type) = new.entity_type.filter(|it| it.traits.quoted) else {
        evidence
            .iter()
            .for_each(|_| draft.fault("evidence", "is only for a type with the trait `quoted`"));
        return Ok(None);
    };
    let text = draft.text().to_owned();
    let document = syntax::parse(&text);
    let set_by_hand =
        [QUOTE_FIELD, SOURCE, AT, SIGNALS].into_iter().filter(|key| document.field(key).is_some());
    let mut faults = Vec::from_iter(
        set_by_hand.map(|key| Fault::new(&format!("metadata.{key}"), "comes from `evidence`")),
    );
    let [first, last] =
        [VALID_FROM, VALID_UNTIL].map(|key| document.field(key).and_then(|it| it.text()));
    if first.zip(last).is_some_and(|(first, last)| last < first) {
        faults.push(Fault::new("metadata.valid_until", "is before `valid_from`"));
    }
    let source = evidence.map(|it| view.entity_with_id(&it.source)).transpose()?;
    match source {
        None => faults.push(Fault::new(
            "evidence",
            format!("is needed for a `{}`: give `source` and `quote`", entity_type.name),
        )),
        Some(source) if !source.traits().raw => {
            faults.push(Fault::new("evidence.source", "is not a stored source"))
        }
        Some(_) => {}
    }
    let Some((evidence, source)) = evidence.zip(source).filter(|_| faults.is_empty()) else {
        return Err(invalid_arguments(faults));
    };
    let at = evidence
        .at
        .as_ref()
        .map(|Moment(it)| it.as_str().map_or_else(|| it.to_string(), Into::into));
    let at = Source::of(&source).verify("evidence.quote", &evidence.quote, at.as_deref());
    let at = at.unwrap_or_else(|refusal| {
        plan.faults.push(refusal.with_detail(SOURCE, source.id()));
        None
    });

    let targets = |role| targets_with_role(view, &new, &document, role);
    let (statement, replaces) = (statement_of(&document, &text), targets(Role::Supersedes));
    let is_opposed = !targets(Role::Contradicts).is_empty();
    let claim = Claim {
        source: Source::of(&source),
        title: new.title,
        statement: &statement,
        quote: &evidence.quote,
        details: &added_text("", &text),
        replaces: &replaces,
        is_opposed,
    };
    let assessment = claim.assess(view, new.folder, plan.now)?;
    let is_private = wikic_compiler::config::private_owner(new.path).is_some();
    let link = match source.is_private() && !is_private {
        true if source.mem().name != new.folder.mem.name => {
            return Err(invalid_arguments([Fault::new(
                "scope",
                "has to be in the mem of a private source",
            )]));
        }
        // Where the source will be once a person has shared both.
        true => link_to(new.folder, source.path()),
        false => format!("[[{}]]", naming::link_target(view, new.path, &source.id())),
    };
    stamp_evidence(draft, &evidence.quote, &link, at, &assessment.signals);
    if !is_private {
        claim.route(plan, &assessment.signals);
    }
    let mode =
        approval::mode_for(view, new.path, Some(entity_type)).max(approval::mode_of(view, plan));
    Ok(Some(Adoption {
        adoption: if mode == ReviewMode::Auto && !is_private { "auto" } else { "review" },
        valid: mode != ReviewMode::Hold && is_in_force(&document, plan.now),
        possible_duplicates: assessment.possible_duplicates,
        reasons: assessment.signals.clone(),
        signals: assessment.signals,
        approval_url: approval::entity_url(view, &naming::id_at(view, new.path)),
    }))
}

pub(super) fn stamp_evidence(
    draft: &mut Draft<'_>,
    quote: &str,
    link: &str,
    at: Option<String>,
    signals: &[Signal],
) {
    let signals =
        (!signals.is_empty()).then(|| Value::from_iter(signals.iter().map(|it| it.name())));
    let quote = single_spaced(quote);
    let fields = [
        (QUOTE_FIELD, quote.into()),
        (SOURCE, link.into()),
        (AT, at.into()),
        (SIGNALS, Value::from(signals)),
    ];
    fields.iter().filter(|it| !it.1.is_null()).for_each(|(key, value)| _ = draft.stamp(key, value));
}

fn targets_with_role<'v>(
    view: &'v View<'_>,
    new: &New<'_>,
    document: &Document,
    role: Role,
) -> Vec<Entity<'v>> {
    let type_name = new.entity_type.map(|it| it.name.as_str());
    let has_role = |name: &str| {
        new.folder.mem.schemas.relationship(type_name, name).is_some_and(|it| it.role == Some(role))
    };
    let links = document
        .rows
        .iter()
        .filter(|row| has_role(&row.name))
        .map(|row| &document.links[row.link as usize]);
    links.filter_map(|link| view.entity_linked(new.path, &link.target)).collect()
}

/// The prose, without headings and rows, and without links, whose digits are no claim.
fn statement_of(document: &Document, text: &str) -> String {
    let sections = document.sections(text).filter(|it| !is_relationships(&it.heading.text));
    let pieces = content_pieces(document, text).into_iter().chain(sections.map(|it| it.body));
    let prose = Vec::from_iter(pieces.map(|span| text[span].trim())).join("\n");
    let links = syntax::parse(&prose).links;
    let edits = Vec::from_iter(
        links.iter().filter(|it| !it.has_label()).map(|it| TextEdit::delete(it.span)),
    );
    apply_edits(&prose, &edits).unwrap_or(prose)
}
