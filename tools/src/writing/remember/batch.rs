//! Planning a batch. A fault is noted and the rest goes on, so that one refusal names them all.

use indexmap::IndexMap;
use wikic_compiler::config::Visibility;
use wikic_compiler::schema::{Role, is_free_text};
use wikic_compiler::text::{excerpt, relationship_name};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Fault, Refusal, invalid_arguments, merged, unknown_types};
use wikic_engine::view::{Entity, Mem, View};
use wikic_engine::{memory, naming};

use super::ack::{Kept, Record, SimilarEntry};
use super::arguments::{Arguments, Edge, Memory};
use crate::writing::create::{self, Batch, Wanted};
use crate::writing::draft::{Draft, RowExtras, checked_title};

/// One end of an edge.
#[derive(Clone, Copy)]
enum End<'a> {
    Memory(usize),
    Existing(Entity<'a>),
}

pub(super) fn plan<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    arguments: &Arguments,
    session: &str,
) -> Result<Record, Refusal> {
    let keys = draft_keys(plan, &arguments.memories);
    let mut edges = Vec::new();
    for edge in &arguments.edges {
        let ends = [&edge.from, &edge.to].map(|name| end(view, &keys, name));
        edges.push((edge, ends.map(|end| end.map_err(|fault| plan.faults.push(fault)).ok())));
    }

    let mut drafts: Vec<Option<(Draft<'a>, String)>> = Vec::new();
    for (index, memory) in arguments.memories.iter().enumerate() {
        let batch = Batch {
            session,
            is_forced: false,
            is_memory: true,
            prefix: format!("memories[{index}]."),
            taken: drafts.iter().flatten().map(|it| (it.0.path().into(), it.1.clone())).collect(),
            giving_way: joined_with(&edges, index, &[Role::Supersedes]),
        };
        let fingerprint = arguments.schema_fingerprint.as_deref();
        let draft = begin(view, plan, memory, &batch, fingerprint);
        drafts.push(draft.map_err(|fault| plan.faults.push(fault)).ok());
    }
    add_edges(view, plan, &mut drafts, &edges);

    let mut record = Record::default();
    for (index, (draft, title)) in
        drafts.into_iter().enumerate().filter_map(|it| Some((it.0, it.1?)))
    {
        let settled = joined_with(&edges, index, &[Role::Supersedes, Role::Distinct]);
        let is_open = |it: &Entity<'_>| settled.iter().all(|known| known.key() != it.key());
        let similar =
            memory::similar_to(view, draft.mem(), draft.type_name(), draft.text(), is_open);
        record.similar.extend(similar.iter().map(|it| SimilarEntry::of(&keys[index], it)));
        let (path, type_name) = (draft.path().into(), draft.type_name().map(Into::into));
        let hash = draft.finish(plan).hash;
        record.created.push(Kept { draft_key: keys[index].clone(), path, type_name, title, hash });
    }
    let Some(first) = record.created.first() else {
        return Err(
            merged(std::mem::take(&mut plan.faults)).unwrap_or_else(|| invalid_arguments([]))
        );
    };
    plan.summary = match record.created.len() - 1 {
        0 => format!("Remember {}", first.path),
        more => format!("Remember {} and {more} more", first.path),
    };
    Ok(record)
}

/// A memory without a key goes by its place in the batch.
fn draft_keys(plan: &mut Plan, memories: &[Memory]) -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    for (index, memory) in memories.iter().enumerate() {
        let given = memory.draft_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let key = given.map_or_else(|| format!("memories[{index}]"), |key| excerpt(key).into());
        if keys.contains(&key) {
            let fault = Fault::new(&format!("memories[{index}].draft_key"), "is used twice");
            plan.faults.push(invalid_arguments([fault]));
        }
        keys.push(key);
    }
    keys
}

fn end<'a>(view: &'a View<'a>, keys: &[String], name: &str) -> Result<End<'a>, Refusal> {
    if let Some(index) = keys.iter().position(|key| *key == excerpt(name.trim())) {
        return Ok(End::Memory(index));
    }
    view.entity_with_id(name).map(End::Existing).map_err(|refusal| {
        let message = format!("`{}` is neither a draft key nor an entity's id", excerpt(name));
        Refusal { message, ..refusal }.with_detail("draft_keys", keys)
    })
}

/// The existing entities that an edge with one of these roles joins a memory to.
fn joined_with<'a>(
    edges: &[(&Edge, [Option<End<'a>>; 2])],
    memory: usize,
    roles: &[Role],
) -> Vec<Entity<'a>> {
    let other_end = |(edge, ends): &(&Edge, [Option<End<'a>>; 2])| {
        let (other, is_outgoing) = match ends {
            [Some(End::Memory(own)), Some(End::Existing(it))] if *own == memory => (it, true),
            [Some(End::Existing(it)), Some(End::Memory(own))] if *own == memory => (it, false),
            _ => return None,
        };
        let declared = other.mem().schemas.schemas().iter().flat_map(|it| &it.relationships);
        let name = relationship_name(&edge.rel_type);
        let mut own_roles = declared.filter(|it| it.name == name).filter_map(|it| it.role);
        own_roles
            .any(|it| roles.contains(&it) && (is_outgoing || it == Role::Distinct))
            .then_some(*other)
    };
    edges.iter().filter_map(other_end).collect()
}

/// The draft, and its title.
fn begin<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    memory: &Memory,
    batch: &Batch<'_, 'a>,
    fingerprint: Option<&str>,
) -> Result<(Draft<'a>, String), Refusal> {
    const KEYS: [&str; 8] =
        ["draft_key", "type", "title", "content", "tags", "scope", "also", "visibility"];
    let fault = |key: &str, problem: &str| Fault::new(&batch.argument(key), problem);
    let mut faults = Vec::from_iter(memory.unknown.keys().map(|key| match key.as_str() {
        "confidence" => fault(key, "is derived from edges and confirmations, and never given"),
        _ => fault(key, "is not a known argument").allowing(key, KEYS),
    }));
    faults.extend(memory.content.trim().is_empty().then(|| fault("content", "is empty")));
    let visibility = memory.visibility.as_deref().and_then(|name| {
        let found = Visibility::ALL.into_iter().find(|it| it.name() == name.trim());
        let names = Visibility::ALL.map(Visibility::name);
        faults.extend(
            found.is_none().then(|| fault("visibility", "is unknown").allowing(name, names)),
        );
        found
    });
    let scope = view.memory_scope(memory.scope.as_ref());
    let mem = naming::folder_of_scope(view, scope.as_ref(), visibility).map(|folder| folder.mem);
    let entity_type = mem.as_ref().ok().and_then(|mem| match memory.type_name.as_deref() {
        Some(name) => mem.schemas.entity_type(name).filter(|it| is_free_text(it)),
        None => mem.note_type(),
    });
    let traits = entity_type.map_or(&wikic_compiler::schema::Traits::NONE, |it| &it.traits);
    let title =
        checked_title(&batch.argument("title"), &memory.title, traits).unwrap_or_else(|it| {
            faults.push(it);
            // A stand-in lets its edges be checked too.
            batch.argument("title")
        });
    plan.faults.extend((!faults.is_empty()).then(|| invalid_arguments(faults)));

    let mem = mem?;
    plan.faults.extend(fingerprint.and_then(|it| require_fingerprint(mem, it).err()));
    let Some(entity_type) = entity_type else { return Err(unfit_type(view, mem, memory)) };
    let wanted = Wanted {
        entity_type: Some(entity_type.name.to_string()),
        title: title.clone(),
        content: Some(memory.content.clone()),
        scope,
        visibility,
        also: memory.also.clone(),
        ..Wanted::default()
    };
    let (mut draft, _) = create::begin(view, plan, &wanted, batch)?;
    draft.set_tags(&batch.argument("tags"), memory.tags.as_ref());
    Ok((draft, title))
}

fn unfit_type(view: &View<'_>, mem: Mem<'_>, memory: &Memory) -> Refusal {
    if !mem.schemas.types().any(is_free_text) || memory.type_name.is_none() {
        let able = view.mems().filter(|it| it.note_type().is_some()).map(|it| it.name);
        return Refusal::new(Code::UnknownEntityType, format!("`{}` keeps no memories", mem.name))
            .with_detail("mems", Vec::from_iter(able))
            .with_remedy("Begin the scope with one of `details.mems`.");
    }
    let name = memory.type_name.as_deref().unwrap_or_default();
    let allowed = mem.schemas.types().filter(|it| is_free_text(it)).map(|it| it.name.as_str());
    let mut refusal = unknown_types(&[name], allowed.collect());
    if let Some(declared) = mem.schemas.entity_type(name) {
        refusal.message = format!("a `{}` is more than a title and free text", declared.name);
        refusal.remedy =
            "Pick a type from `details.allowed`, or use `create` or `checkpoint`.".into();
    }
    refusal
}

fn require_fingerprint(mem: Mem<'_>, given: &str) -> Result<(), Refusal> {
    let current = Vec::from_iter(mem.schemas.schemas().iter().map(|it| it.fingerprint.as_str()));
    if current.contains(&given.trim()) {
        return Ok(());
    }
    let message = format!("no schema of `{}` has the fingerprint `{}`", mem.name, excerpt(given));
    Err(Refusal::new(Code::IncompatibleOntology, message).with_detail("current", current))
}

/// Each source is read and written once, however many of the edges are its own.
fn add_edges<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    drafts: &mut [Option<(Draft<'a>, String)>],
    edges: &[(&Edge, [Option<End<'a>>; 2])],
) {
    let with_path = |end: Option<End<'a>>| match end? {
        End::Memory(index) => Some((end?, drafts[index].as_ref()?.0.path().to_owned())),
        End::Existing(entity) => Some((end?, entity.path().to_owned())),
    };
    let mut by_source = IndexMap::<String, (End<'a>, Vec<_>)>::new();
    for (index, (edge, ends)) in edges.iter().enumerate() {
        let [Some((from, source)), Some(to)] = ends.map(with_path) else {
            plan.faults.extend(require_declared(view, &edge.rel_type).err());
            continue;
        };
        let own = &mut by_source.entry(source).or_insert((from, Vec::new())).1;
        own.push((format!("edges[{index}]"), &edge.rel_type, to));
    }
    for (from, own) in by_source.into_values() {
        let add = |draft: &mut Draft<'a>, faults: &mut Vec<Refusal>| {
            let rows = own.iter().map(|(argument, name, (to, path))| match to {
                End::Existing(entity) => {
                    Ok(draft.row_change(argument, name, &entity.id(), Some(RowExtras::default())))
                }
                End::Memory(_) => draft.row_to_planned(argument, name, path),
            });
            let rows = Vec::from_iter(rows.filter_map(|it| it.map_err(|it| faults.push(it)).ok()));
            draft.change_rows(rows);
        };
        match from {
            End::Memory(index) => {
                drafts[index].iter_mut().for_each(|(draft, _)| add(draft, &mut plan.faults))
            }
            End::Existing(entity) => match Draft::of(view, plan, entity) {
                Ok(mut draft) => {
                    add(&mut draft, &mut plan.faults);
                    draft.finish(plan);
                }
                Err(refusal) => plan.faults.push(refusal),
            },
        }
    }
}

/// All that can be said of an edge with a faulty end.
fn require_declared(view: &View<'_>, name: &str) -> Result<(), Refusal> {
    let name = relationship_name(name);
    let is_known = |mem: Mem<'_>| {
        mem.schemas.allows_undeclared_relationships(None)
            || mem.schemas.relationship(None, &name).is_some()
    };
    match view.mems().any(is_known) {
        true => Ok(()),
        false => Err(Refusal::new(
            Code::InvalidRelType,
            format!("there is no relationship `{}`", excerpt(&name)),
        )
        .with_remedy("Pick a relationship that `schema` lists.")),
    }
}
