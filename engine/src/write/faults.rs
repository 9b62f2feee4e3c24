//! From the errors that a write would add to a refusal that says how to get it right.

use rustc_hash::FxHashMap;
use serde::Serialize;
use wikic_compiler::rules::{self, Diagnostic};
use wikic_compiler::schema::{EntityType, SchemaSet};
use wikic_compiler::{EntityId, graph};
use wikic_workspace::report::{FileReport, Finding};

use super::request::Authority;
use crate::plan::Plan;
use crate::refusal::{Code, Detail, MAX_FAULTS, Refusal};
use crate::view::{Entity, View};

const LINK_AT_ONCE: &str = "The rule asks what links to the new note. Call `create` with \
    `linked_from`, the id of the note that is to link to it, and for a typed edge, `linked_as`.";

/// `view` shows the workspace as the write would leave it.
pub(super) fn of_findings(
    view: &View<'_>,
    errors: &[FileReport],
    plan: &Plan,
    authority: Authority,
) -> Vec<Refusal> {
    let written = plan.authored().filter_map(|file| Some((file.to.as_ref()?, file.from.is_none())));
    let is_new: FxHashMap<_, bool> = written.collect();
    let mut faults = Vec::new();
    for report in errors {
        let Some(entity) = view.entity_at(&report.path) else {
            faults.push(Refusal::new(
                Code::ValidationFailed,
                "the write would add an error to another file",
            ));
            continue;
        };
        // A move can add an error to any file. The refusal of a decision always has the place.
        let is_elsewhere = !plan.moves.is_empty()
            || (authority != Authority::Decision && !is_new.contains_key(&report.path));
        let found = report.diagnostics.iter().zip(report.findings());
        let (missing, others): (Vec<_>, Vec<_>) =
            found.partition(|(it, _)| it.rule.name == "missing-section");
        let lacking = missing_sections(&entity, &missing);
        faults.extend(lacking.into_iter().map(|refusal| match missing.first() {
            Some((_, finding)) if is_elsewhere => {
                Refusal { message: afterwards(finding), ..refusal }
            }
            _ => refusal,
        }));
        let room = MAX_FAULTS.saturating_sub(faults.len());
        for (index, (diagnostic, finding)) in others.into_iter().enumerate() {
            // The caller did not write this link, so another id is no help.
            let specific = if !plan.moves.is_empty() && *diagnostic.rule == rules::UNRESOLVED_LINK {
                let remedy = "edit that line first, or choose another place";
                Some(Refusal::new(Code::ValidationFailed, "").with_remedy(remedy))
            } else if index < room {
                specific(view, &entity, diagnostic)
            } else {
                None
            };
            let general = || {
                let refusal = Refusal::new(Code::ValidationFailed, "");
                match is_new.get(&report.path) {
                    Some(true) if asks_for_backlinks(&entity, diagnostic) => {
                        refusal.with_remedy(LINK_AT_ONCE)
                    }
                    _ => refusal,
                }
            };
            let cause = if is_elsewhere { afterwards(&finding) } else { finding.message.clone() };
            let message = format!("{cause}; {}", finding.help);
            faults.push(
                Refusal { message, ..specific.unwrap_or_else(general) }
                    .with(Detail::Diagnostics(vec![finding])),
            );
        }
    }
    faults
}

fn asks_for_backlinks(entity: &Entity<'_>, diagnostic: &Diagnostic) -> bool {
    let mut rules = entity.mem().schemas.house_rules().iter();
    rules.any(|it| it.rule == diagnostic.rule && it.reads_backlinks())
}

/// For an error in a file whose text the caller did not send.
pub(super) fn afterwards(finding: &Finding) -> String {
    format!(
        "afterwards {}:{} would have an error: {}",
        finding.path, finding.start.line, finding.message
    )
}

fn specific(view: &View<'_>, entity: &Entity<'_>, diagnostic: &Diagnostic) -> Option<Refusal> {
    let links = &entity.document().links;
    let link = || links.iter().position(|link| link.span == diagnostic.span);
    let refusal = |code| Refusal::new(code, "");
    match diagnostic.rule {
        rule if *rule == rules::UNRESOLVED_LINK => {
            let remedy = "Link to an id from `details` or from `search`. Put text that is no link in backticks.";
            Some(view.not_found(&links[link()?].target).with_remedy(remedy))
        }
        rule if *rule == rules::RELATIONSHIP_CYCLE => {
            Some(refusal(Code::Cycle).with_detail("path", cycle(view, entity, link()?)))
        }
        rule if rule.name == "cross-mem-link" => Some(
            refusal(Code::CrossMemLinkNotAllowed)
                .with_detail("from_mem", entity.mem().name)
                .with_detail("target", &links[link()?].target)
                .with_detail("allowed", linkable_mems(view, entity)),
        ),
        rule if *rule == rules::INVALID_RELATIONSHIP => {
            // The subject is the relationship, the kind of fault and the target.
            let mut subject = diagnostic.subject.split(' ');
            let (name, kind) = (subject.next()?, subject.next()?);
            let (schemas, source_type) = (entity.mem().schemas, entity.type_name());
            let refusal = match (kind, schemas.relationship(source_type, name)) {
                ("unknown", _) => refusal(Code::InvalidRelType),
                ("source" | "target", Some(relationship)) => refusal(Code::InvalidTypeTriple)
                    .with_detail("source_type", source_type)
                    .with_detail("allowed_sources", &relationship.from)
                    .with_detail("allowed_targets", &relationship.to),
                _ => return None,
            };
            Some(
                refusal
                    .with_detail("rel_type", name)
                    .with_detail("allowed", allowed_relationships(schemas, source_type)),
            )
        }
        _ => None,
    }
}

#[derive(Serialize)]
struct AllowedRelationship<'a> {
    name: &'a str,
    when_to_use: String,
}

fn allowed_relationships<'a>(
    schemas: &'a SchemaSet,
    source_type: Option<&'a str>,
) -> Vec<AllowedRelationship<'a>> {
    let allowed = schemas.authorable_relationships(source_type);
    allowed
        .map(|it| AllowedRelationship {
            name: &it.name,
            when_to_use: it.guidance().unwrap_or_default(),
        })
        .collect()
}

fn missing_sections(entity: &Entity<'_>, missing: &[(&Diagnostic, Finding)]) -> Option<Refusal> {
    #[derive(Serialize)]
    struct Missing<'a> {
        entity_type: &'a str,
        key: &'a str,
        heading: &'a str,
        write_rules: &'a [String],
    }
    let entity_type = entity.entity_type().filter(|_| !missing.is_empty())?;
    let sections =
        missing.iter().filter_map(|(diagnostic, _)| entity_type.section(&diagnostic.subject));
    let sections = Vec::from_iter(sections.map(|it| Missing {
        entity_type: &entity_type.name,
        key: &it.key,
        heading: &it.heading,
        write_rules: &it.write_rules,
    }));
    let keys = Vec::from_iter(sections.iter().map(|it| it.key)).join("`, `");
    let refusal = Refusal::new(
        Code::MissingRequiredSection,
        format!("a `{}` needs text in `{keys}`", entity_type.name),
    );
    Some(
        refusal
            .with_detail("entity_type", &entity_type.name)
            .with_detail("missing_count", sections.len())
            .with_detail("sections", sections)
            .with_detail("type_guidance", type_guidance(Some(entity_type)))
            .with(Detail::Diagnostics(
                missing.iter().map(|(_, finding)| finding.clone()).collect(),
            )),
    )
}

/// How to write an entity of this type, under the type's name.
pub fn type_guidance(entity_type: Option<&EntityType>) -> indexmap::IndexMap<String, Vec<String>> {
    let rules = |it: &EntityType| {
        if it.write_rules.is_empty() {
            vec![it.description.clone()]
        } else {
            it.write_rules.clone()
        }
    };
    entity_type.into_iter().map(|it| (it.name.to_string(), rules(it))).collect()
}

/// The ids along the cycle that a link of an entity lies on, from the entity back to it.
fn cycle(view: &View<'_>, entity: &Entity<'_>, link: usize) -> Vec<EntityId> {
    const MAX_SHOWN: usize = 200;
    let cycle = view.snapshot.cycle_through(entity.file, link).unwrap_or_default();
    let shown =
        cycle.into_iter().take(MAX_SHOWN).filter_map(|file| view.node(graph::Node::Entity(file)));
    shown.map(|node| node.id()).collect()
}

fn linkable_mems<'v>(view: &'v View<'_>, entity: &Entity<'_>) -> Vec<&'v str> {
    view.mems()
        .filter(|mem| entity.mem.config.may_link_to(mem.config.id))
        .map(|mem| mem.name)
        .collect()
}
