use rustc_hash::FxHashSet;

use super::{Diagnostic, FileContext, Rule, Severity};
use crate::schema::{EntityType, Section, one_of, section_skeleton};
use crate::syntax::{Heading, RELATIONSHIPS_HEADING, is_relationships};
use crate::text::{TextEdit, closest, excerpt, fold, line_ending, snake_case};

pub static MISSING_SECTION: Rule = Rule {
    name: "missing-section",
    default: Some(Severity::Error),
    summary: "A section that the entity's type requires is absent or blank.",
    explanation: "
Readers and agents look for it under exactly that second-level heading. A heading that differs only
in letter case or punctuation has a fix.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["default@1.0.0"]
//- retry.md
---
type: concept
---
# Retry
## Definition
Sending a request again."#,
    check: Some(check_missing),
};

pub static UNKNOWN_SECTION: Rule = Rule {
    name: "unknown-section",
    default: Some(Severity::Warning),
    summary: "A second-level heading that the entity's type does not declare.",
    explanation: "
It is often a misspelt one. A type that declares no sections, or sets `open_sections`, takes any
heading, and every type takes deeper ones.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["default@1.0.0"]
//- retry.md
---
type: concept
---
## Definition
Sending a request again.
## Explanation
A timeout may be a passing fault.
## Boundries
Refused requests are not sent again."#,
    check: Some(check_unknown),
};

pub static DUPLICATE_SECTION: Rule = Rule {
    name: "duplicate-section",
    default: Some(Severity::Warning),
    summary: "A section of a typed entity that appears twice.",
    explanation: "
A link to the heading, and a tool that edits the section, reach only the first.",
    example: r#"
//- wikic.toml
mems.notes.schemas = ["default@1.0.0"]
//- retry.md
---
type: concept
---
## Definition
Sending a request again.
## Explanation
A timeout may be a passing fault.
## Definition
A second attempt."#,
    check: Some(check_duplicates),
};

fn check_missing(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(entity_type) = file.entity_type.filter(|_| file.content.text().is_some()) else {
        return;
    };
    for section in entity_type.sections.iter().filter(|section| section.required) {
        let mut written =
            file.sections().filter(|it| it.heading.text == section.heading).peekable();
        let first = written.peek().map(|it| it.heading);
        if written.any(|it| !file.text[it.body].trim().is_empty()) {
            continue;
        }
        let shown = excerpt(&section.heading);
        let finding = match (first, first_spelling(file, entity_type, section)) {
            (Some(heading), _) => {
                let help = section.guidance().unwrap_or_else(|| "write its text".to_owned());
                let message = format!("the required section `{shown}` is blank");
                Diagnostic::new(&MISSING_SECTION, heading.span, message, help)
            }
            (None, Some(heading)) => misspelt(&MISSING_SECTION, file, heading, section),
            (None, None) => absent(file, entity_type, section),
        };
        found.push(finding.about(section.key.clone()));
    }
}

fn absent(file: &FileContext, entity_type: &EntityType, section: &Section) -> Diagnostic {
    let shown = excerpt(&section.heading);
    let is_title = |heading: &Heading| file.document.h1().is_some_and(|h1| h1.span == heading.span);
    let at_other_level = file.document.headings.iter().find(|heading| {
        !heading.nested && !is_title(heading) && fold(&heading.text) == fold(&section.heading)
    });
    if let Some(heading) = at_other_level {
        let message =
            format!("the required section `{shown}` has a heading of level {}", heading.level);
        let edit = TextEdit::replace(heading.span, format!("## {}", section.heading));
        return Diagnostic::new(
            &MISSING_SECTION,
            heading.span,
            message,
            format!("write `## {shown}`"),
        )
        .perhaps_fixed_by("make it a second-level heading", [edit]);
    }
    let message = format!("this `{}` has no section `## {shown}`", excerpt(&entity_type.name));
    let help = section.guidance().unwrap_or_else(|| "add the section".to_owned());
    Diagnostic::new(&MISSING_SECTION, file.entity_span(), message, help)
        .perhaps_fixed_by(format!("add `## {shown}`"), [insertion(file, entity_type, section)])
}

/// Adds a section before the first one that belongs after it.
fn insertion(file: &FileContext, entity_type: &EntityType, section: &Section) -> TextEdit {
    let rank = |wanted: &Section| entity_type.sections.iter().position(|it| it.key == wanted.key);
    let comes_later = |heading: &Heading| {
        is_relationships(&heading.text)
            || entity_type.section(&heading.text).is_some_and(|it| rank(it) > rank(section))
    };
    let skeleton = section_skeleton(section);
    let (offset, text) = match file.sections().find(|it| comes_later(it.heading)) {
        Some(next) => (next.heading.span.start(), format!("{skeleton}\n")),
        None if file.text.is_empty() => (0, skeleton),
        None if file.text.ends_with(['\n', '\r']) => (file.text.len(), format!("\n{skeleton}")),
        None => (file.text.len(), format!("\n\n{skeleton}")),
    };
    TextEdit::insert(offset, text.replace('\n', line_ending(file.text)))
}

fn check_unknown(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(entity_type) = file.entity_type else { return };
    let mut seen = FxHashSet::default();
    for heading in file.sections().map(|it| it.heading).filter(|it| !is_relationships(&it.text)) {
        match entity_type.section(&heading.text) {
            // Required sections and repeats have their own rules.
            Some(section) if section.heading == heading.text || section.required => {}
            Some(section) => {
                let has_exact = || file.sections().any(|it| it.heading.text == section.heading);
                if seen.insert(&section.key) && !has_exact() {
                    found.push(
                        misspelt(&UNKNOWN_SECTION, file, heading, section)
                            .about(section.key.clone()),
                    );
                }
            }
            None if entity_type.open_sections => {}
            None => found.push(undeclared(entity_type, heading)),
        }
    }
}

fn undeclared(entity_type: &EntityType, heading: &Heading) -> Diagnostic {
    let known =
        entity_type.sections.iter().map(|it| it.heading.as_str()).chain([RELATIONSHIPS_HEADING]);
    let (type_name, shown) = (excerpt(&entity_type.name), excerpt(&heading.text));
    let message = format!("the type `{type_name}` has no section `{shown}`");
    let finding = |help| {
        Diagnostic::new(&UNKNOWN_SECTION, heading.text_span, message, help)
            .about(snake_case(&heading.text))
    };
    match closest(&heading.text, known.clone()) {
        Some(meant) => finding(format!("did you mean `{meant}`?")).perhaps_fixed_by(
            format!("write `{meant}`"),
            [TextEdit::replace(heading.text_span, meant)],
        ),
        None => finding(format!("use {}, or make it a `###` under one of them", one_of(known))),
    }
}

fn check_duplicates(file: &FileContext, found: &mut Vec<Diagnostic>) {
    let Some(entity_type) = file.entity_type.filter(|it| !it.traits.raw) else { return };
    let mut seen: smallvec::SmallVec<[&str; 8]> = smallvec::SmallVec::new();
    for heading in file.sections().map(|it| it.heading) {
        let (key, proper) = match is_relationships(&heading.text) {
            true => ("relationships", RELATIONSHIPS_HEADING),
            false => match entity_type.section(&heading.text) {
                Some(section) => (section.key.as_str(), section.heading.as_str()),
                None => continue,
            },
        };
        if !seen.contains(&key) {
            seen.push(key);
            continue;
        }
        let message = format!("the section `{}` appears more than once", excerpt(proper));
        let help = "move this text under the first such heading";
        found.push(Diagnostic::new(&DUPLICATE_SECTION, heading.span, message, help).about(key));
    }
}

fn first_spelling<'a>(
    file: &FileContext<'a>,
    entity_type: &EntityType,
    section: &Section,
) -> Option<&'a Heading> {
    let mut headings = file.sections().map(|it| it.heading);
    headings
        .find(|heading| entity_type.section(&heading.text).is_some_and(|it| it.key == section.key))
}

fn misspelt(
    rule: &'static Rule,
    file: &FileContext,
    heading: &Heading,
    section: &Section,
) -> Diagnostic {
    let (written, proper) = (excerpt(&heading.text), excerpt(&section.heading));
    let is_same_words = snake_case(&heading.text) == snake_case(&section.heading);
    let cause = match is_same_words {
        true if fold(&heading.text) == fold(&section.heading) => "the letter case differs",
        true => "the punctuation differs",
        false => "that is the section's key",
    };
    let message = format!("the heading `{written}` should be `{proper}`: {cause}");
    let finding = Diagnostic::new(rule, heading.text_span, message, format!("write `## {proper}`"));
    let (title, edit) =
        (format!("write `{proper}`"), [TextEdit::replace(heading.text_span, &*section.heading)]);
    // Other words would break links to the heading. Markup or symbols in it would be lost.
    let is_plain =
        |c: char| c.is_alphanumeric() || " _-:.".contains(c) || section.heading.contains(c);
    match is_same_words && file.text[heading.text_span].chars().all(is_plain) {
        true => finding.fixed_by(title, edit),
        false => finding.perhaps_fixed_by(title, edit),
    }
}
