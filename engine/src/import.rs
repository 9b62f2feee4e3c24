//! Writing the sources of one file, with the edges to its thread and attachments.

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use serde_json::Value;
use wikic_compiler::config::PrincipalKind;
use wikic_compiler::schema::check_scalar;
use wikic_compiler::{EntityId, Scope, edit, paths};

use crate::access::Caller;
use crate::engine::Engine;
use crate::evidence::{
    ANSWERED_ID, ATTACHED_TO, EXTERNAL_ID, IN_REPLY_TO, LINK, NewSource, folder_for_sources,
    header, link_to, provenance,
};
use crate::naming::{self, Folder};
use crate::plan::Plan;
use crate::refusal::{Code, Refusal};
use crate::view::{Entity, View};
use crate::write::{Authority, Request};

/// What holds for all files of one import. What a mail says of itself comes first.
#[derive(Default)]
pub struct ImportOptions {
    pub scope: Option<Scope>,
    pub external_id: Option<String>,
    pub timestamp: Option<Timestamp>,
    pub link: Option<String>,
    pub sender: Option<String>,
    pub is_dry_run: bool,
    /// Stores what the scan for credentials would refuse. No agent may ask for it.
    pub allows_secrets: bool,
}

/// One source that a file gave.
#[derive(Debug, serde::Serialize)]
pub struct Imported {
    pub id: EntityId,
    pub title: String,
    pub status: ImportStatus,
    /// The type, size and hash of an attachment that has no text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_stored: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ImportStatus {
    Imported,
    Unchanged,
    /// It waits in the inbox, as the review policy asks.
    Held,
}

/// The shared sources of one mem, looked up once for a whole import. Paths are checked again on use.
pub struct Store<'a> {
    options: &'a ImportOptions,
    by_external_id: FxHashMap<String, Vec<String>>,
    /// Replies, by the external id of what they answer.
    replies: FxHashMap<String, Vec<String>>,
}

impl<'a> Store<'a> {
    /// Fails only for what no file could get past.
    pub fn open(
        engine: &Engine,
        caller: &Caller,
        options: &'a ImportOptions,
    ) -> Result<Store<'a>, Refusal> {
        if options.allows_secrets && caller.kind() == PrincipalKind::Agent {
            let message = "only a person can import what looks like a credential";
            return Err(Refusal::new(Code::PersonRequired, message)
                .with_remedy("leave out `--allow-secrets`, or ask a person to import the file"));
        }
        engine.read(caller, |view| Store::of(view, options))
    }

    fn of(view: &View<'_>, options: &'a ImportOptions) -> Result<Store<'a>, Refusal> {
        let (folder, source_type) = folder_for_sources(view, options.scope.as_ref(), None)?;
        if let Some((field, link)) = source_type.field(LINK).zip(options.link.as_deref()) {
            check_scalar(field, link)
                .map_err(|fault| Refusal::new(Code::InvalidArguments, fault.message))?;
        }
        let mut store =
            Store { options, by_external_id: FxHashMap::default(), replies: FxHashMap::default() };
        let sources =
            view.entities().filter(|it| it.traits().raw && it.mem().name == folder.mem.name);
        sources.filter(|it| !it.is_private()).for_each(|source| store.enter(&source));
        Ok(store)
    }

    pub fn add(
        &mut self,
        engine: &Engine,
        caller: &Caller,
        sources: &[NewSource],
    ) -> Result<Vec<Imported>, Refusal> {
        let request =
            Request { action: "import", is_dry_run: self.options.is_dry_run, ..Request::default() };
        let (planned, receipt) =
            engine.write(caller, Authority::Import, &request, |view, plan| {
                self.plan(view, plan, sources)
            })?;
        engine.read(caller, |view| {
            let new = planned.iter().filter(|it| it.1.status == ImportStatus::Imported);
            new.filter_map(|it| view.entity_at(&it.0)).for_each(|source| self.enter(&source));
            Ok(())
        })?;
        let settled = |(_, imported): (String, Imported)| match imported.status {
            ImportStatus::Imported if receipt.is_held() => {
                Imported { status: ImportStatus::Held, ..imported }
            }
            _ => imported,
        };
        Ok(planned.into_iter().map(settled).collect())
    }

    fn enter(&mut self, source: &Entity<'_>) {
        for (key, paths) in
            [(EXTERNAL_ID, &mut self.by_external_id), (ANSWERED_ID, &mut self.replies)]
        {
            if let Some(id) = source.field_text(key) {
                paths.entry(id.into()).or_default().push(source.path().into());
            }
        }
    }

    /// Gives each source's path too.
    fn plan(
        &self,
        view: &View<'_>,
        plan: &mut Plan,
        sources: &[NewSource],
    ) -> Result<Vec<(String, Imported)>, Refusal> {
        let (folder, source_type) = folder_for_sources(view, self.options.scope.as_ref(), None)?;
        plan.allows_secrets = self.options.allows_secrets;
        let mut planned: Vec<(String, Imported)> = Vec::new();
        for source in sources {
            let path = self.path_of(view, &folder, source);
            let status = if naming::is_taken(view, &path) {
                ImportStatus::Unchanged
            } else {
                let answered = source
                    .answered_id
                    .as_deref()
                    .and_then(|id| listed(view, &self.by_external_id, &header(id)).next());
                let link =
                    |path: Option<&str>| Value::from(path.map(|path| link_to(&folder, path)));
                let mut fields = vec![
                    (IN_REPLY_TO, link(answered.map(|it| it.path()))),
                    (ATTACHED_TO, link(planned.first().map(|it| it.0.as_str()))),
                ];
                fields.extend(provenance(view, plan, &folder, None));
                plan.create(&path, source.file_text(source_type, fields));
                self.join_earlier_replies(view, plan, &folder, source, &link(Some(&path)));
                ImportStatus::Imported
            };
            let (id, title, not_stored) =
                (folder.mem.entity_id(&path), source.title.clone(), source.not_stored.clone());
            planned.push((path, Imported { id, title, status, not_stored }));
        }
        plan.summary = format!("Import {}", planned[0].0);
        Ok(planned)
    }

    /// Where it is already, also after a rename or a move further down, or else where it goes.
    fn path_of(&self, view: &View<'_>, folder: &Folder<'_>, source: &NewSource) -> String {
        let is_same = |known: &Entity<'_>| {
            paths::strip_folder(known.path(), &folder.path).is_some()
                && source.has_text(known.stored_text())
        };
        let known = listed(view, &self.by_external_id, &source.id()).find(is_same);
        known.map_or_else(|| source.path_in(&folder.path), |it| it.path().into())
    }

    /// Mail does not always arrive in order. A reply that cannot be edited stays without the edge.
    fn join_earlier_replies(
        &self,
        view: &View<'_>,
        plan: &mut Plan,
        folder: &Folder<'_>,
        source: &NewSource,
        link: &Value,
    ) {
        for reply in listed(view, &self.replies, &source.id()) {
            let is_beside = paths::strip_folder(reply.path(), &folder.path).is_some();
            if is_beside
                && reply.field_text(IN_REPLY_TO).is_none()
                && let Ok(text) = edit::set_field(reply.text(), IN_REPLY_TO, link)
            {
                plan.edit(&reply, text);
            }
        }
    }
}

fn listed<'v>(
    view: &'v View<'_>,
    paths: &FxHashMap<String, Vec<String>>,
    id: &str,
) -> std::vec::IntoIter<Entity<'v>> {
    Vec::from_iter(paths.get(id).into_iter().flatten().filter_map(|path| view.entity_at(path)))
        .into_iter()
}
