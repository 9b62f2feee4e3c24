//! What no tool may do to a source, a quoted entity or a skill. It judges the plan, so it holds for
//! every tool.

use rustc_hash::FxHashSet;
use serde_json::Value;
use wikic_compiler::config::private_owner;
use wikic_compiler::edit::field_value;
use wikic_compiler::provenance::{
    AT, CREATED, GENERATED, KEY, MODIFIED, OWN, SIGNALS, SOURCE, VALID_FROM, VALID_UNTIL, VERIFIED,
};
use wikic_compiler::schema::{QUOTE_FIELD, ReviewMode, Traits};
use wikic_compiler::syntax::{self, Document};
use wikic_compiler::text::{Span, line_start, lines};
use wikic_compiler::{paths, raw_text_span};
use wikic_workspace::FileChange;

use super::claim::{APART, Signal};
use super::signals::{has_injection, has_payment_data};
use super::source::stored_text;
use crate::approval;
use crate::plan::Plan;
use crate::refusal::{Code, Refusal};
use crate::view::View;

/// These say where a source is filed, and nothing of where it came from.
const FILING_KEYS: [&str; 4] = ["tags", "aliases", MODIFIED, OWN];
/// No caller chooses their words, and their hashes and times could meet a checksum by chance.
const STAMPED_KEYS: [&str; 6] = [SOURCE, GENERATED, VERIFIED, CREATED, MODIFIED, OWN];

pub(crate) fn guard(view: &View<'_>, plan: &mut Plan) -> Result<(), Refusal> {
    plan.authored().try_for_each(|file| require_same_traits(view, plan, file))?;
    if !view.has_type(|it| it.traits.raw || it.traits.quoted || it.traits.people_only) {
        return Ok(());
    }
    let signals: Result<Vec<_>, _> = plan.authored().map(|file| check(view, plan, file)).collect();
    for signal in signals?.into_iter().flatten() {
        plan.review.require(ReviewMode::Hold, signal.name());
    }
    Ok(())
}

/// The values, keys and lines that the second file has and the first lacks.
pub fn added_text(old: &str, new: &str) -> String {
    let [(old_values, old_body), (mut values, body)] = [old, new].map(values_and_body);
    let known = FxHashSet::from_iter(old_values.iter().map(String::as_str).chain(old_body.lines()));
    values.retain(|it| !known.contains(it.as_str()));
    values.push(Vec::from_iter(body.lines().filter(|it| !known.contains(it))).join("\n"));
    values.join(APART)
}

/// The frontmatter as a reader gets it, since YAML's escapes would hide it from a pattern.
fn values_and_body(text: &str) -> (Vec<String>, &str) {
    let document = syntax::parse(text);
    let entries = document.entries().iter().filter(|it| !STAMPED_KEYS.contains(&it.key.as_str()));
    let mut open =
        Vec::from_iter(entries.flat_map(|it| [it.key.as_str().into(), field_value(&it.value)]));
    let mut values = Vec::new();
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(map) => {
                open.extend(map.into_iter().flat_map(|(key, it)| [key.into(), it]))
            }
            Value::String(text) => values.push(text),
            other => values.push(other.to_string()),
        }
    }
    (values, &text[document.body_start()..])
}

fn check(view: &View<'_>, plan: &Plan, file: &FileChange) -> Result<Vec<Signal>, Refusal> {
    let [old_text, new_text] = file.texts();
    let [old, new] = [&file.before, &file.after].map(|it| plan.document(it));
    let Some(entity) = file.from.as_deref().and_then(|path| view.entity_at(path)) else {
        return check_new(view, file, &new).map(|()| Vec::new());
    };
    let title =
        new.title().unwrap_or_else(|| paths::without_note_extension(paths::file_name(file.path())));
    let is_retitled = title != entity.title();
    let differs = |key: &str| old.field(key).map(field_value) != new.field(key).map(field_value);
    let refusal = |what: &str, remedy: &str| {
        Err(approval::person_required(view, &entity, format!("`{}` {what}", entity.id()))
            .with_remedy(remedy))
    };
    let traits = entity.traits();
    if traits.people_only {
        return refusal("is written by people only", "Tell the person what should change in it.");
    }
    // Such a deletion is always held.
    if file.to.is_none() {
        return Ok(Vec::new());
    }
    // Through a `match`, a new tag or value can give it another type.
    if file.from == file.to {
        check_new(view, file, &new)?;
    }
    // A move respells the links in the fields of what it moves.
    let stays = file.from == file.to;
    let [known, below_rows] =
        [(&old, old_text), (&new, new_text)].map(|(it, text)| lines_below_rows(it, text));
    let adds_below_rows = stays && !below_rows.is_subset(&known);
    let mut keys = old.entries().iter().chain(new.entries()).map(|entry| entry.key.as_str());
    if traits.raw
        && (is_retitled
            || stored_text(&old, old_text) != stored_text(&new, new_text)
            || adds_below_rows
            || (stays && keys.any(|key| !FILING_KEYS.contains(&key) && differs(key))))
    {
        return refusal(
            "is a source, which is kept as it came",
            "Link it with `relate`, or store the correction as a new source.",
        );
    }
    if !traits.quoted {
        return Ok(Vec::new());
    }
    if [QUOTE_FIELD, AT, SIGNALS].into_iter().any(differs) || (stays && differs(SOURCE)) {
        return refusal(
            "keeps the evidence that it was made with",
            "Create a new one with its own `evidence`, and name this one in `supersedes`.",
        );
    }
    let [said, says] =
        [(&old, old_text), (&new, new_text)].map(|(it, text)| text[raw_text_span(it, text)].trim());
    // Its folder says where it holds.
    let is_limited_anew = [VALID_FROM, VALID_UNTIL, KEY].into_iter().any(differs)
        || paths::folder_of(entity.path()) != paths::folder_of(file.path());
    let is_shared = private_owner(file.path()).is_none();
    let added = match is_shared {
        true if is_retitled => [title, &added_text(old_text, new_text)].join(APART),
        true => added_text(old_text, new_text),
        false => String::new(),
    };
    let signs = [
        (Signal::PaymentData, has_payment_data(&added)),
        (Signal::PromptInjection, has_injection(&added)),
        (Signal::ReplacesConfirmedRule, entity.is_persons_work() && is_limited_anew),
        (
            Signal::UncheckedQuote,
            (stays && said != says)
                || adds_below_rows
                || (is_shared && (is_retitled || differs(KEY))),
        ),
    ];
    Ok(signs.into_iter().filter_map(|(signal, is_seen)| is_seen.then_some(signal)).collect())
}

/// What follows the heading of the relationships, apart from the rows.
fn lines_below_rows<'t>(document: &Document, text: &'t str) -> FxHashSet<&'t str> {
    let rows =
        FxHashSet::from_iter(document.rows.iter().map(|it| line_start(text, it.span.start())));
    let below = lines(&text[raw_text_span(document, text).end()..]).skip(1);
    below
        .filter(|it| !it.trim().is_empty() && !rows.contains(&Span::of(it, text).start()))
        .collect()
}

/// A folder or a `type` gives a note its traits, so a move or a new type could shed or claim them.
fn require_same_traits(view: &View<'_>, plan: &Plan, file: &FileChange) -> Result<(), Refusal> {
    let (Some(entity), Some(to)) =
        (file.from.as_deref().and_then(|it| view.entity_at(it)), &file.to)
    else {
        return Ok(());
    };
    let new = plan.document(&file.after);
    if file.from == file.to && entity.document().declared_type() == new.declared_type() {
        return Ok(());
    }
    let declared = view.snapshot.settings().type_of_note(to, &new, file.texts()[1]);
    let marks =
        |it: &Traits| [it.named, it.quoted, it.raw, it.binding, it.one_per_scope, it.people_only];
    if marks(entity.traits()) == marks(declared.map_or(&Traits::NONE, |it| &it.traits)) {
        return Ok(());
    }
    let message = format!("`{}` would get a type with other traits", entity.id());
    Err(approval::person_required(view, &entity, message))
}

fn check_new(view: &View<'_>, file: &FileChange, document: &Document) -> Result<(), Refusal> {
    let Some(declared) =
        view.snapshot.settings().type_of_note(file.path(), document, file.texts()[1])
    else {
        return Ok(());
    };
    let name = &declared.name;
    if declared.traits.people_only {
        return Err(Refusal::new(Code::PersonRequired, format!("only people write a `{name}`"))
            .with_detail("entity_type", name)
            .with_detail("approval_url", approval::url(view, None))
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
