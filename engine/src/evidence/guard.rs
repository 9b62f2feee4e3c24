//! What no tool may do to a source, a quoted entity or a skill. It judges the plan, so it holds for
//! every tool.

use wikic_compiler::edit::field_value;
use wikic_compiler::raw_text_span;
use wikic_compiler::schema::{QUOTE_FIELD, ReviewMode};
use wikic_compiler::syntax::{self, Document};

use super::claim::{AT, KEY, SIGNALS, SOURCE, Signal, VALID_FROM, VALID_UNTIL};
use super::source::stored_text;
use crate::refusal::{Code, Refusal};
use crate::view::View;
use crate::write::{FileChange, Plan};

/// These say where a source is filed, and nothing of where it came from.
const FILING_KEYS: [&str; 4] = ["tags", "aliases", "last_modified", "wikic"];

pub(crate) fn guard(view: &View<'_>, plan: &mut Plan) -> Result<(), Refusal> {
    if !view.has_type(|it| it.traits.raw || it.traits.quoted || it.traits.people_only) {
        return Ok(());
    }
    let signals: Result<Vec<_>, _> = plan.authored().map(|file| check(view, file)).collect();
    for signal in signals?.into_iter().flatten() {
        plan.review.require(ReviewMode::Hold, signal.name());
    }
    Ok(())
}

fn check(view: &View<'_>, file: &FileChange) -> Result<Option<Signal>, Refusal> {
    let [old_text, new_text] = file.texts();
    let [old, new] = [old_text, new_text].map(syntax::parse);
    let Some(entity) = file.from.as_deref().and_then(|path| view.entity_at(path)) else {
        return check_new(view, file, &new).map(|()| None);
    };
    let differs = |key: &str| old.field(key).map(field_value) != new.field(key).map(field_value);
    let refusal = |what: &str, remedy: &str| {
        Err(view.person_required(&entity, format!("`{}` {what}", entity.id())).with_remedy(remedy))
    };
    let traits = entity.traits();
    if traits.people_only {
        return refusal("is written by people only", "Tell the person what should change in it.");
    }
    // A move respells the links in the fields of what it moves.
    let stays = file.from == file.to;
    let mut keys = old.entries().iter().chain(new.entries()).map(|entry| entry.key.as_str());
    if traits.raw
        && (stored_text(&old, old_text) != stored_text(&new, new_text)
            || (stays && keys.any(|key| !FILING_KEYS.contains(&key) && differs(key))))
    {
        return refusal(
            "is a source, which is kept as it came",
            "Link it with `relate`, or store the correction as a new source.",
        );
    }
    if !traits.quoted {
        return Ok(None);
    }
    if [QUOTE_FIELD, AT, SIGNALS].into_iter().any(differs) || (stays && differs(SOURCE)) {
        return refusal(
            "keeps the evidence that it was made with",
            "Create a new one with its own `evidence`, and name this one in `supersedes`.",
        );
    }
    let [said, says] =
        [(&old, old_text), (&new, new_text)].map(|(it, text)| text[raw_text_span(it, text)].trim());
    let is_limited_anew = [VALID_FROM, VALID_UNTIL, KEY].into_iter().any(differs);
    Ok(match entity.is_persons_work() {
        _ if stays && said != says => Some(Signal::UncheckedQuote),
        true if is_limited_anew => Some(Signal::ReplacesConfirmedRule),
        _ => None,
    })
}

fn check_new(view: &View<'_>, file: &FileChange, document: &Document) -> Result<(), Refusal> {
    let Some(declared) =
        view.unfiltered().settings().type_of(file.path(), document.declared_type())
    else {
        return Ok(());
    };
    let name = &declared.name;
    if declared.traits.people_only {
        return Err(Refusal::new(Code::PersonRequired, format!("only people write a `{name}`"))
            .with_detail("entity_type", name)
            .with_detail("approval_url", view.approval_url(None))
            .with_remedy(format!(
                "Ask the person to write it: `wikic new {name} TITLE` starts the file."
            )));
    }
    if declared.traits.quoted && file.from.is_none() && document.field(QUOTE_FIELD).is_none() {
        return Err(Refusal::new(
            Code::QuoteNotFound,
            format!("a `{name}` needs a quote from a source"),
        )
        .with_detail("cause", "missing")
        .with_remedy("Write it with `create` and its `evidence`, or as a claim of `ingest`."));
    }
    Ok(())
}
