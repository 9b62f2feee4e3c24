//! A draft's place in the hierarchy, and the names that it goes by.

use rustc_hash::FxHashSet;
use serde_json::Value;
use wikic_compiler::edit::{self, EditError};
use wikic_compiler::schema::Role;
use wikic_compiler::text::{TextEdit, apply_edits, fold};
use wikic_compiler::{paths, syntax};
use wikic_engine::hierarchy::{self, Placement, Step};
use wikic_engine::naming;
use wikic_engine::view::Entity;

use super::{Draft, checked_title};
use crate::breadcrumbs::Breadcrumbs;

impl<'a> Draft<'a> {
    /// Changes the link to the parent where it stands, so that one line differs.
    pub(crate) fn set_parent(&mut self, argument: &str, parent: Option<Entity<'_>>) {
        if parent.is_some_and(|it| it.is_archived()) {
            return self.fault(argument, "is archived");
        }
        let document = syntax::parse(&self.text);
        let edited = match (&self.mem.parent_links(&document, self.entity_type)[..], parent) {
            ([], None) => return,
            ([], Some(parent)) => {
                return match self.relationship_for(Role::Hierarchy) {
                    Some(it) => self.relate(argument, &it.name, &parent.id(), None),
                    None => self.fault(argument, "needs a relationship with the role `hierarchy`"),
                };
            }
            ([old], None) => match old.row {
                Some(row) => edit::remove_row(
                    &self.text,
                    document.rows.partition_point(|it| it.link < row.link),
                ),
                None => edit::unset_field(&self.text, &self.text[old.name_span.range()]),
            },
            ([old], Some(parent)) => {
                let link = &document.links[old.link];
                if hierarchy::parent_by_link(self.view, &self.path, link)
                    .is_some_and(|it| it.key() == parent.key())
                {
                    return;
                }
                // A label or a heading belonged to the old parent, so a wiki-link is written anew.
                let target = naming::link_target(self.view, &self.path, &parent.id());
                let change =
                    match link.is_wiki() && old.row.is_some() && syntax::fits_wiki_link(&target) {
                        true => Some(TextEdit::replace(link.span, format!("[[{target}]]"))),
                        false if link.is_wiki() => link.retarget(&self.text, &target),
                        false => {
                            let folder = paths::folder_of(&self.path);
                            link.retarget(&self.text, &paths::relative(folder, parent.path()))
                        }
                    };
                let edited = change.and_then(|it| apply_edits(&self.text, &[it]));
                edited.ok_or(EditError::Escapes("has a name that this link cannot hold"))
            }
            _ => {
                return self.fault(argument, "would replace several parents; use `relate` instead");
            }
        };
        self.apply(argument, edited);
    }

    /// Gives those that are new.
    pub(crate) fn add_aliases(&mut self, argument: &str, given: &[String]) -> Vec<String> {
        if given.is_empty() {
            return Vec::new();
        }
        let document = syntax::parse(&self.text);
        let items = document.field("aliases").map_or(&[][..], syntax::Node::items);
        if items.iter().any(|it| it.text().is_none() && !it.is_null()) {
            self.fault(argument, "cannot be added, since `aliases` holds more than names");
            return Vec::new();
        }
        let mut aliases = Vec::from_iter(items.iter().filter_map(|it| it.text()).map(String::from));
        let (old_count, title) = (aliases.len(), self.title_in(&document));
        for (index, alias) in given.iter().enumerate() {
            let alias = match checked_title(&format!("{argument}[{index}]"), alias, self.traits()) {
                Ok(alias) => alias,
                Err(fault) => {
                    self.argument_faults.push(fault);
                    continue;
                }
            };
            if aliases.iter().chain([&title]).any(|known| fold(known) == fold(&alias)) {
                continue;
            }
            aliases.push(alias);
        }
        if aliases.len() > old_count {
            self.teaches_alias = true;
            self.stamp("aliases", &Value::from(aliases.clone()));
        }
        aliases.split_off(old_count)
    }

    /// Checks a `named` entity's new names and parent, whichever tool gave them, and says where it is.
    pub(super) fn settle(&mut self) -> Option<Breadcrumbs> {
        let entity_type = self.entity_type.filter(|it| it.traits.named)?;
        let document = syntax::parse(&self.text);
        let links = self.mem.parent_links(&document, self.entity_type);
        let parent = links.first().and_then(|it| {
            hierarchy::parent_by_link(self.view, &self.path, &document.links[it.link])
        });
        let title = self.title_in(&document);
        let known = FxHashSet::from_iter(self.entity.iter().flat_map(|it| it.document().aliases()));
        for alias in document.aliases().filter(|alias| !known.contains(alias)) {
            self.faults.extend(self.placement(&title, None).require_free_alias(alias).err());
            self.teaches_alias = true;
        }
        let old_links =
            self.entity.map(|it| self.mem.parent_links(it.document(), self.entity_type));
        if links.len() > old_links.map_or(0, |it| it.len()).max(1) {
            self.fault("type", "would give it a second parent; use `move` to change the first");
        }
        let key = |entity: Option<Entity<'_>>| entity.map(|it| it.key());
        let is_moved =
            self.entity.is_none_or(|it| key(hierarchy::parent(self.view, &it)) != key(parent));
        let placement = self.placement(&title, parent);
        if is_moved || self.entity.is_some_and(|it| it.title() != title) {
            self.faults.extend(placement.require_no_twin().err());
        }
        // A cycle is the compiler's to report.
        if is_moved && placement.require_no_cycle().is_ok() {
            self.faults.extend(placement.require_depth(&entity_type.traits).err());
        }
        let type_name = Some(entity_type.name.to_string());
        let own = Step { id: self.id(), name: title, type_name };
        Some(Breadcrumbs::planned(self.view, parent, own))
    }

    fn placement<'t>(&self, title: &'t str, parent: Option<Entity<'a>>) -> Placement<'t>
    where
        'a: 't,
    {
        Placement { view: self.view, mem: self.mem, entity: self.entity, title, parent }
    }

    fn title_in(&self, document: &syntax::Document) -> String {
        document.title().or(self.entity.map(|it| it.title())).unwrap_or_default().into()
    }
}
