//! `create`: a new entity.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use wikic_compiler::config::Visibility;
use wikic_compiler::edit::{field_value, yaml_entry};
use wikic_compiler::flavor::NoteStyle;
use wikic_compiler::new_notes::{self, DailyNote};
use wikic_compiler::provenance::{ALSO, CREATED, GENERATED, MODIFIED, OWN, SESSION, VISIBILITY};
use wikic_compiler::schema::{EntityType, Traits, skeleton};
use wikic_compiler::syntax::Document;
use wikic_compiler::text::{excerpt, fold, one_line};
use wikic_compiler::{Scope, paths};
use wikic_engine::field_shapes::encoded_list;
use wikic_engine::hierarchy::Placement;
use wikic_engine::naming::{self, Folder};
use wikic_engine::plan::Plan;
use wikic_engine::refusal::{Code, Refusal, invalid_arguments, unknown_types};
use wikic_engine::view::{Entity, View};
use wikic_engine::write::{Request, type_guidance};
use wikic_engine::{ToolContext, memory};

use super::backlink::Backlink;
use super::draft::{Draft, FieldChange, RowExtras, SectionChange, SectionEdit, checked_title};
use super::placing::{Placing, Wish, require_no_folder_in};
use super::quoting::{self, Adoption, Evidence, New};
use super::succession::{predecessors, require_vacancy, supersede};
use super::{Terms, Written};
use crate::defaults::default_of;
use crate::list::List;
use crate::tool::{Effect, Tool, WriteTool};

pub(crate) struct Create;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Arguments {
    #[serde(flatten)]
    wanted: Wanted,
    /// Create it although its name looks like another's. Needs a `reason`.
    #[serde(default)]
    force: bool,
    #[serde(flatten)]
    backlink: Backlink,
    #[serde(flatten)]
    terms: Terms,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Wanted {
    /// Leave it out for a plain note.
    pub(super) entity_type: Option<String>,
    /// The file is named after it. `today` is the daily note.
    pub(super) title: String,
    /// A template of the vault, such as `Book`.
    pub(super) template: Option<String>,
    /// Markdown by section key. Link with `[[id]]`, and use `###` for subheadings.
    #[serde(default)]
    pub(super) sections: IndexMap<String, String>,
    /// Markdown that belongs to no section.
    pub(super) content: Option<String>,
    /// Frontmatter fields. Defaults and dates are filled in.
    #[serde(default)]
    pub(super) metadata: Map<String, Value>,
    /// Edges from the new entity.
    #[serde(default)]
    #[schemars(length(max = 200))]
    pub(super) relations: Vec<Relation>,
    /// The folder. With several mems, `<mem>` or `<mem>/<folder>`.
    pub(super) scope: Option<Scope>,
    /// Who may read it: you alone, the scope's readers (the default), the mem's, or everyone.
    pub(super) visibility: Option<Visibility>,
    /// More scopes whose reads should find it.
    pub(super) also: Option<List>,
    /// The id of its parent in the hierarchy.
    pub(super) parent: Option<String>,
    /// The ids of what it replaces.
    pub(super) supersedes: Option<List>,
    /// What backs a fact or rule.
    pub(super) evidence: Option<Evidence>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Relation {
    /// The relationship.
    #[serde(rename = "type")]
    rel_type: String,
    /// The target's id.
    to: String,
    /// One line, where the relationship allows it.
    description: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Created {
    mem: String,
    title: String,
    file_path: String,
    created_date: String,
    type_guidance: IndexMap<String, Vec<String>>,
    /// For a `quoted` type.
    #[serde(flatten)]
    adoption: Option<Adoption>,
}

impl Tool for Create {
    const NAME: &str = "create";
    const DESCRIPTION: &str = "Writes a new entity, checked against its type. Search first, so as not to make a duplicate. \
        Only with an `entity_type`, read `schema` for its sections and fields.";
    type Arguments = Arguments;
    type Answer = Written<Created>;
}

impl WriteTool for Create {
    const EFFECT: Effect = Effect::Adds { is_idempotent: false };

    fn run(context: ToolContext<'_>, arguments: Arguments) -> Result<Written<Created>, Refusal> {
        let Arguments { wanted, force, backlink, terms } = &arguments;
        let related = wanted.relations.iter().map(|it| it.to.as_str());
        let replaced = wanted.supersedes.iter().flat_map(List::items);
        let source = wanted.evidence.as_ref().map(|it| it.source.as_str());
        let rereads = related.chain(wanted.parent.as_deref()).chain(replaced).chain(source);
        let rereads = rereads.chain(backlink.linked_from.as_deref());
        let tolerated = wanted.evidence.as_ref().map_or(&[][..], Evidence::tolerated);
        let request = Request { tolerated, ..terms.request(Self::NAME, rereads) };
        if *force && request.reason.is_none_or(|reason| reason.trim().is_empty()) {
            return Err(Refusal::new(Code::ReasonMissing, "`force` needs a `reason`"));
        }
        let session = request.session.unwrap_or(&context.caller.session);
        let (created, mut receipt) = context.write(&request, |view, plan| {
            let batch = Batch { is_forced: *force, ..Batch::alone(session) };
            let (draft, created) = begin(view, plan, wanted, &batch)?;
            let subject = draft.finish(plan);
            backlink.add(view, plan, &created.file_path)?;
            Ok((subject, created))
        })?;
        wanted.evidence.iter().for_each(|it| it.drop_tolerated(&mut receipt));
        Ok(Written::from((created, receipt)))
    }
}

/// What the call as a whole says about one of its new entities.
#[derive(Default)]
pub(super) struct Batch<'s, 'a> {
    pub(super) session: &'s str,
    /// Whether a name may look like another entity's.
    pub(super) is_forced: bool,
    /// Whether its file's name matters to nobody, and so may yield to a person's links.
    pub(super) is_memory: bool,
    /// Stands before the name of a faulty argument.
    pub(super) prefix: String,
    /// The paths and titles of the entities before it.
    pub(super) taken: Vec<(String, String)>,
    /// What it will supersede, and so may share a title with.
    pub(super) giving_way: Vec<Entity<'a>>,
}

impl<'s> Batch<'s, '_> {
    pub(super) fn alone(session: &'s str) -> Self {
        Batch { session, ..Batch::default() }
    }

    pub(super) fn argument(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn path_for(
        &self,
        view: &View<'_>,
        folder: &str,
        style: &NoteStyle,
        title: &str,
        gives_way: impl Fn(&Entity<'_>) -> bool,
    ) -> Result<String, Refusal> {
        let gives_way = |holder: &Entity<'_>| {
            gives_way(holder)
                || holder.is_archived()
                // A mail's subject is no name that anyone here has chosen.
                || holder.traits().raw
                || self.giving_way.iter().any(|it| it.key() == holder.key())
                || !memory::supersession(view, holder).superseded_by.is_empty()
        };
        let is_twin = |it: &(String, String)| {
            fold(paths::folder_of(&it.0)) == fold(folder) && fold(&it.1) == fold(title)
        };
        if self.taken.iter().any(is_twin) {
            let message = format!("the batch has the title `{}` twice", excerpt(title));
            return Err(Refusal::new(Code::EntityAlreadyExists, message));
        }
        let taken = Vec::from_iter(self.taken.iter().map(|(path, _)| path.as_str()));
        let path = naming::path_beside(view, folder, style, title, gives_way, None, &taken)?;
        match self.is_memory && naming::would_take_links(view, &path) {
            true => naming::path_beside(
                view,
                folder,
                style,
                title,
                gives_way,
                None,
                &[&taken[..], &[&path]].concat(),
            ),
            false => Ok(path),
        }
    }
}

/// The whole draft of a new entity, for the tool to add to and finish.
pub(super) fn begin<'a>(
    view: &'a View<'a>,
    plan: &mut Plan,
    arguments: &Wanted,
    batch: &Batch<'_, 'a>,
) -> Result<(Draft<'a>, Created), Refusal> {
    let scope = view.scope_for_type(arguments.scope.as_ref(), arguments.entity_type.as_deref());
    let wish = Wish {
        title: &arguments.title,
        scope: scope.as_ref(),
        visibility: arguments.visibility,
        template: arguments.template.as_deref(),
        is_note: !batch.is_memory && arguments.evidence.is_none(),
    };
    let Placing { folder, template, daily } = wish.placing(view)?;
    let given_title = daily.as_ref().map_or(arguments.title.as_str(), DailyNote::title);
    let day = daily.as_ref().map(|it| it.day);
    let template =
        template.map(|it| it.filled(view, plan, &one_line(given_title), day)).transpose()?;
    let inherited = Document::of_frontmatter(template.as_deref().unwrap_or_default());
    let type_name = arguments.entity_type.as_deref().map(str::trim).filter(|name| !name.is_empty());
    let type_name = type_name.or(inherited.declared_type());
    let entity_type = type_in(&folder, type_name)?;
    let traits = entity_type.map_or(&Traits::NONE, |it| &it.traits);
    let style = if batch.is_memory {
        NoteStyle::plain()
    } else {
        folder.mem.style_in(&folder.path, traits)
    };
    require_no_folder_in(view, &folder, style, given_title)?;
    let title = checked_title(&batch.argument("title"), given_title, traits);
    let title = title.unwrap_or_else(|fault| {
        plan.faults.push(invalid_arguments([fault]));
        // A stand-in lets the other arguments be checked too.
        batch.argument("title")
    });
    let parent = arguments.parent.as_deref().map(|id| view.entity_with_id(id)).transpose()?;
    let predecessors = predecessors(view, plan, arguments.supersedes.as_ref());
    if traits.named && !batch.is_forced {
        Placement { view, mem: folder.mem, entity: None, title: &title, parent }
            .require_new_name()?;
    }
    if let Some(sole) = entity_type.filter(|it| it.traits.one_per_scope) {
        let vacancy = require_vacancy(view, plan, &folder, sole, &predecessors);
        plan.faults.extend(vacancy.err());
    }
    let gives_way = |holder: &Entity<'_>| {
        (traits.named && holder.traits().named)
            || predecessors.iter().any(|it| it.key() == holder.key())
    };
    let path = match &daily {
        Some(daily) => daily.path.clone(),
        None => batch.path_for(view, &folder.path, style, &title, gives_way)?,
    };

    // A type that the folder gives need not be written, and leaves the key free for data.
    let implied = entity_type.filter(|_| {
        type_name.is_some()
            || !(arguments.metadata.contains_key("type") || inherited.field("type").is_some())
    });
    let type_name = implied.map(|it| it.name.as_str()).or(type_name);
    let mut draft = match template {
        None if !style.is_foreign => new_draft(view, plan, &folder, type_name, &path, &title),
        template => {
            let text = new_notes::titled(style, &path, &title, template.unwrap_or_default());
            let mut draft = Draft::new(view, folder.mem, entity_type, path.clone(), text);
            type_name.into_iter().for_each(|name| _ = draft.stamp("type", &name.into()));
            let is_required =
                |key: &&str| entity_type.and_then(|it| it.field(key)).is_some_and(|it| it.required);
            for key in
                [CREATED, MODIFIED].into_iter().filter(|it| !style.is_foreign || is_required(it))
            {
                draft.stamp(key, &plan.stamp().into());
            }
            draft
        }
    };
    for field in entity_type
        .iter()
        .flat_map(|it| &it.fields)
        .filter(|it| !arguments.metadata.contains_key(it.name.as_str()))
        .filter(|it| inherited.field(&it.name).is_none_or(|it| it.items().is_empty()))
    {
        let is_title = field.name == "title" && field.required;
        if let Some(value) = if is_title { Some(title.as_str().into()) } else { default_of(field) }
        {
            draft.stamp(&field.name, &value);
        }
    }
    for (key, value) in entity_type.map(EntityType::matching_properties).unwrap_or_default() {
        let is_inherited = inherited.field(&key).is_some_and(|it| !it.items().is_empty());
        if !is_inherited && !arguments.metadata.contains_key(&key) {
            draft.stamp(&key, &value);
        }
    }
    if arguments.metadata.get("title").is_some_and(|it| !it.is_null() && *it != title) {
        draft.fault("metadata.title", "differs from `title`");
    }
    let given = arguments.metadata.iter().filter(|(_, value)| !value.is_null());
    // What is a list in the template stays one.
    let given =
        Vec::from_iter(given.map(|(key, value)| match inherited.field(key).map(field_value) {
            Some(Value::Array(_)) if !value.is_array() && value != "" => {
                (key, encoded_list(value).unwrap_or_else(|| json!([value])))
            }
            _ => (key, value.clone()),
        }));
    draft.set_metadata(given.iter().map(|(key, value)| FieldChange {
        argument: format!("metadata.{key}"),
        key,
        value: Some(value),
    }));
    let mut stamps = match inherited.field(OWN).map(field_value) {
        Some(Value::Object(stamps)) => stamps,
        _ => Map::new(),
    };
    if !view.caller().is_person() {
        draft.stamp(GENERATED, &json!({"by": view.caller().credit(), "at": plan.stamp()}));
        stamps.extend((!style.is_foreign).then(|| (SESSION.into(), batch.session.into())));
    }
    let also = draft.further_scopes(&batch.argument("also"), arguments.also.as_ref());
    stamps.extend((!also.is_empty()).then(|| (ALSO.into(), also.into())));
    stamps.extend(folder.visibility_stamp().map(|it| (VISIBILITY.into(), it.into())));
    if !stamps.is_empty() {
        draft.stamp(OWN, &stamps.into());
    }

    if let Some(content) = &arguments.content {
        draft.begin_with(&batch.argument("content"), &title, content);
    }
    draft.edit_sections(arguments.sections.iter().map(|(key, text)| SectionChange {
        argument: format!("sections.{key}"),
        key,
        edit: SectionEdit::Append(text),
    }));
    if parent.is_some() {
        draft.set_parent("parent", parent);
    }
    supersede(view, plan, &mut draft, &predecessors)?;
    let rows = Vec::from_iter(arguments.relations.iter().enumerate().map(|(index, it)| {
        let extras = RowExtras { description: it.description.as_deref(), proposal: None };
        draft.row_change(&format!("relations[{index}]"), &it.rel_type, &it.to, Some(extras))
    }));
    draft.change_rows(rows);
    let new = New { folder: &folder, entity_type, path: &path, title: &title };
    let adoption = quoting::cite(view, plan, &mut draft, new, arguments.evidence.as_ref())?;

    plan.summary = format!("Create {path}");
    let given_date = arguments.metadata.get(CREATED).and_then(Value::as_str);
    let created = Created {
        mem: folder.mem.name.into(),
        title,
        file_path: path,
        created_date: given_date.map_or_else(|| plan.stamp(), Into::into),
        type_guidance: type_guidance(entity_type),
        adoption,
    };
    Ok((draft, created))
}

/// The type that a name means in a mem or, with no name, that the folder gives its files.
fn type_in<'a>(folder: &Folder<'a>, name: Option<&str>) -> Result<Option<&'a EntityType>, Refusal> {
    let schemas = folder.mem.schemas;
    let found = schemas.type_of(name, folder.mem.relative(&paths::join(&folder.path, "new.md")));
    match name {
        Some(name) if found.is_none() && schemas.is_exhaustive() => {
            Err(unknown_types(&[name], schemas.types().map(|it| it.name.as_str()).collect()))
        }
        _ => Ok(found),
    }
}

/// The type, the dates and the title.
pub(crate) fn new_draft<'a>(
    view: &'a View<'a>,
    plan: &Plan,
    folder: &Folder<'a>,
    type_name: Option<&str>,
    path: &str,
    title: &str,
) -> Draft<'a> {
    let stamp = plan.stamp();
    let keys = type_name
        .map(|name| ("type", name))
        .into_iter()
        .chain([(CREATED, &*stamp), (MODIFIED, &stamp)]);
    let yaml: String = keys.map(|(key, value)| yaml_entry(key, &value.into()) + "\n").collect();
    let text = format!("---\n{yaml}---\n\n{}", skeleton(None, title));
    let entity_type = folder.mem.schemas.type_of(type_name, folder.mem.relative(path));
    Draft::new(view, folder.mem, entity_type, path.into(), text)
}
