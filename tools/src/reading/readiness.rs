//! `check_readiness`: whether all that a skill requires is on record.

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikic_compiler::provenance::KEY;
use wikic_compiler::schema::{EntityType, parse_duration};
use wikic_compiler::syntax::Node;
use wikic_compiler::text::{excerpt, fold, slug, snake_case};
use wikic_compiler::{EntityId, Scope, paths};
use wikic_engine::evidence::{self, Adopted, Backing, PendingValidation};
use wikic_engine::refusal::Refusal;
use wikic_engine::view::{Entity, Reach, View};
use wikic_workspace::clock;

use crate::tool::{Answer, ReadTool, Tool};

pub(crate) struct CheckReadiness;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    /// The skill's title or id.
    skill: String,
    /// The `mem/folder` that the task is for.
    scope: Option<Scope>,
}

#[derive(Default, Serialize)]
pub(crate) struct Readiness {
    ready: bool,
    /// The skills whose requirements apply, from the widest scope inward.
    skills: Vec<EntityId>,
    blockers: Vec<Check>,
    warnings: Vec<Check>,
    satisfied: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_validation: Option<PendingValidation>,
}

impl Answer for Readiness {}

#[derive(Serialize)]
struct Check {
    key: String,
    level: &'static str,
    status: Status,
    /// What to ask the person about a gap.
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    /// The newest item that fits.
    #[serde(flatten)]
    item: Option<Item>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untrusted: Vec<&'static str>,
}

#[derive(Serialize)]
struct Item {
    id: EntityId,
    date: Option<Timestamp>,
    review: Backing,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopted: Option<Adopted>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Satisfied,
    Stale,
    Missing,
}

const REQUIREMENTS: &str = "requirements";
const REQUIRED: &str = "required";
const PREFERRED: &str = "preferred";

impl Tool for CheckReadiness {
    const NAME: &str = "check_readiness";
    const DESCRIPTION: &str = "Before a task, says whether what its skill requires is on record. Put each \
        gap's `prompt` to the person, pass the reply to `ingest` with `answers`, and check again.";
    type Arguments = Arguments;
    type Answer = Readiness;

    fn stores_questions(view: &View<'_>) -> bool {
        evidence::may_ask(view)
    }

    fn is_served(view: &View<'_>) -> bool {
        view.has_type(is_skill)
    }
}

impl ReadTool for CheckReadiness {
    fn run(view: &View<'_>, arguments: Arguments) -> Result<Readiness, Refusal> {
        let (now, scope) = (clock::now(), view.scope(arguments.scope.as_ref(), None));
        let in_scope = Vec::from_iter(
            view.entities().filter(|it| scope.as_ref().is_none_or(|scope| scope.covers(it))),
        );
        let skills = skills_named(view, &in_scope, &arguments);
        let mut readiness =
            Readiness { skills: skills.iter().map(Entity::id).collect(), ..Readiness::default() };
        if skills.is_empty() {
            let prompt = format!(
                "No skill named `{}` applies here. What does this task need?",
                excerpt(&arguments.skill)
            );
            readiness.blockers.push(Check::skill_gap(prompt));
        }
        let mut requirements = IndexMap::new();
        for skill in &skills {
            let listed = skill.document().field(REQUIREMENTS).filter(|it| !it.is_null());
            let listed = listed.map_or(&[][..], Node::items);
            let keyed = Vec::from_iter(
                listed.iter().filter_map(|it| Some((text_of(it, KEY)?, (it, skill)))),
            );
            // What cannot be read must not pass for nothing being required.
            if keyed.len() < listed.len()
                || skill.document().frontmatter.as_ref().is_some_and(|it| it.is_partial)
            {
                let prompt = format!(
                    "The requirements of `{}` cannot all be read. Can you mend them? `wikic check` shows the place.",
                    skill.id()
                );
                readiness.blockers.push(Check::skill_gap(prompt));
            }
            requirements.extend(keyed.into_iter().map(|(key, it)| (snake_case(key), it)));
        }
        let mut relied_on = Vec::new();
        for (requirement, skill) in requirements.into_values() {
            let item = newest_item(view, &in_scope, requirement, now);
            let check = Check::of(view, requirement, skill, item, now);
            relied_on.extend(item);
            match (check.status, check.level) {
                (Status::Satisfied, _) => readiness.satisfied.push(check),
                (_, PREFERRED) => readiness.warnings.push(check),
                _ => readiness.blockers.push(check),
            }
        }
        readiness.ready = readiness.blockers.is_empty();
        // The person has enough to answer while there are blockers.
        if readiness.ready {
            readiness.pending_validation = evidence::choose_question(view, &relied_on, now);
        }
        Ok(readiness)
    }
}

fn is_skill(entity_type: &EntityType) -> bool {
    entity_type.traits.people_only && entity_type.field(REQUIREMENTS).is_some()
}

/// Those at the scope and above it, the widest first. With no scope, that of the widest one counts.
fn skills_named<'a>(
    view: &View<'_>,
    entities: &[Entity<'a>],
    arguments: &Arguments,
) -> Vec<Entity<'a>> {
    let by_id = view.entity_with_id(&arguments.skill).ok();
    let name = slug(by_id.map_or(&arguments.skill, |it| it.title()));
    let mut skills = Vec::from_iter(entities.iter().copied().filter(|entity| {
        let names =
            [entity.title(), paths::without_note_extension(paths::file_name(entity.path()))];
        entity.entity_type().is_some_and(is_skill)
            && !entity.is_archived()
            && names.into_iter().chain(entity.document().aliases()).any(|it| slug(it) == name)
    }));
    skills.sort_by_key(|skill| skill.scope().matches('/').count());
    let own_scope = by_id.or(skills.first().copied()).map(|it| it.scope());
    let above = view.scope(arguments.scope.as_ref().or(own_scope.as_ref()), Some(Reach::Up));
    skills.retain(|skill| above.as_ref().is_none_or(|above| above.covers(skill)));
    skills
}

/// An item has to meet every part of the selector. With none, it is the one with the same key.
fn newest_item<'a>(
    view: &View<'_>,
    entities: &[Entity<'a>],
    requirement: &Node,
    now: Timestamp,
) -> Option<Entity<'a>> {
    let part = |name| requirement.get("selector").and_then(|it| text_of(it, name));
    let [key, type_name, tag, named] = [KEY, "type", "tag", "entity"].map(part);
    let named = named.map(|name| {
        let name = name.trim_start_matches("[[").trim_end_matches("]]");
        view.find_entity(name).ok().map(|it| it.key())
    });
    let own_key = text_of(requirement, KEY).map(snake_case);
    let has_own_key = |entity: &Entity<'_>| entity.field_text(KEY).map(snake_case) == own_key;
    let is_selected = |entity: &Entity<'_>| {
        let has_tag = |tag: &str| {
            entity
                .document()
                .tags(entity.text())
                .any(|it| fold(it.0) == fold(tag.trim_start_matches('#')))
        };
        (key.or(type_name).or(tag).is_some() || named.is_some())
            && named.is_none_or(|it| it == Some(entity.key()))
            && key.is_none_or(|it| entity.field_text(KEY).map(snake_case) == Some(snake_case(it)))
            && type_name.is_none_or(|it| entity.type_name().map(snake_case) == Some(snake_case(it)))
            && tag.is_none_or(has_tag)
    };
    // The reply to a prompt closes its gap, or the loop of asking would never end.
    let fitting = entities.iter().filter(|it| has_own_key(it) || is_selected(it));
    let counted = fitting.filter(|entity| {
        matches!(
            evidence::backing(view, entity),
            Backing::Confirmed | Backing::Adopted | Backing::Provisional
        ) && !entity.entity_type().is_some_and(is_skill)
            && evidence::is_current_knowledge(view, entity, now)
            && !is_non_answer(entity)
    });
    counted.max_by_key(|entity| entity.vouched_at()).copied()
}

/// Whether all that it says is that nobody knows.
fn is_non_answer(entity: &Entity<'_>) -> bool {
    let (_, statement) = entity.summary();
    !statement.is_empty() && evidence::is_non_answer(&statement)
}

fn text_of<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.text().map(str::trim).filter(|it| !it.is_empty())
}

impl Check {
    fn of(
        view: &View<'_>,
        requirement: &Node,
        skill: &Entity<'_>,
        item: Option<Entity<'_>>,
        now: Timestamp,
    ) -> Check {
        let key = text_of(requirement, KEY).unwrap_or_default();
        let is_fresh = |item: &Entity<'_>| {
            text_of(requirement, "max_age").is_none_or(|age| {
                parse_duration(age)
                    .zip(item.vouched_at())
                    .is_some_and(|(age, at)| now.duration_since(at) <= age)
            })
        };
        let topic = key.replace(['_', '-'], " ");
        let (status, usual_prompt) = match &item {
            Some(item) if is_fresh(item) => (Status::Satisfied, None),
            Some(_) => (
                Status::Stale,
                Some(format!(
                    "What is on record about {topic} may be out of date. What holds now?"
                )),
            ),
            None => (
                Status::Missing,
                Some(format!("Nothing is on record about {topic}. What should I know?")),
            ),
        };
        Check {
            key: key.into(),
            level: if text_of(requirement, "level") == Some(PREFERRED) {
                PREFERRED
            } else {
                REQUIRED
            },
            status,
            prompt: usual_prompt
                .map(|usual| text_of(requirement, "prompt").map_or(usual, Into::into)),
            item: item.map(|item| Item {
                id: item.id(),
                date: item.vouched_at(),
                review: evidence::backing(view, &item),
                adopted: evidence::adopted(view, &item),
            }),
            untrusted: if skill.has_foreign_text() { vec!["key", "prompt"] } else { Vec::new() },
        }
    }

    fn skill_gap(prompt: String) -> Check {
        Check {
            key: "skill".into(),
            level: REQUIRED,
            status: Status::Missing,
            prompt: Some(prompt),
            item: None,
            untrusted: Vec::new(),
        }
    }
}
