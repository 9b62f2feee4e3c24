//! A draft's Relationships rows.

use wikic_compiler::config::private_owner;
use wikic_compiler::edit::{self, NewRow};
use wikic_compiler::schema::{ManualAuthoring, REFERENCES, Relationship, Role};
use wikic_compiler::syntax;
use wikic_compiler::text::relationship_name;

use super::Draft;
use crate::refusal::{Code, Refusal};
use crate::view::{Edge, Node, Proposal};

/// What a row says besides its relationship and target.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowExtras<'a> {
    pub(crate) description: Option<&'a str>,
    pub(crate) proposal: Option<Proposal>,
}

impl<'a> Draft<'a> {
    /// Adds a row, or gives the one that is there this description.
    pub(crate) fn relate(
        &mut self,
        argument: &str,
        name: &str,
        to: &str,
        description: Option<&str>,
    ) -> bool {
        self.relate_with(argument, name, to, RowExtras { description, proposal: None })
    }

    /// A settled row is never turned back into a proposal.
    pub(crate) fn relate_with(
        &mut self,
        argument: &str,
        name: &str,
        to: &str,
        extras: RowExtras,
    ) -> bool {
        self.put_row(argument, name, &self.view.link_target(&self.path, to), extras)
    }

    /// Links to a file that the same plan creates.
    pub(crate) fn relate_to_planned(&mut self, argument: &str, name: &str, path: &str) {
        match self.view.target_of_planned(&self.path, path) {
            Some(target) => _ = self.put_row(argument, name, &target, RowExtras::default()),
            None => self.faults.push(
                Refusal::new(
                    Code::VisibilityWidening,
                    format!("`{argument}` leads from a shared entity to a private one"),
                )
                .with_remedy("Link from the private entity to the shared one instead."),
            ),
        }
    }

    /// The mark on the row of this edge.
    pub(crate) fn proposal_of(&self, name: &str, to: &str) -> Option<Proposal> {
        let (name, target) = (relationship_name(name), self.view.link_target(&self.path, to));
        let index = *self.view.rows_of_edge(&self.path, &self.text, &name, &target).first()?;
        Proposal::of_row(&self.text, &syntax::parse(&self.text).rows[index])
    }

    pub(crate) fn relationship_for(&self, role: Role) -> Option<&'a Relationship> {
        self.mem.relationship_for(self.entity_type, role)
    }

    pub(crate) fn unrelate(&mut self, argument: &str, name: &str, to: &str) -> bool {
        let (name, target) = (relationship_name(name), self.view.link_target(&self.path, to));
        let rows = self.view.rows_of_edge(&self.path, &self.text, &name, &target);
        let edges =
            self.entity.map(|it| self.view.edges_from(&Node::Entity(it))).unwrap_or_default();
        let is_this_edge = |edge: &Edge| {
            edge.rel_type == name && self.view.link_target(&self.path, &edge.other.id()) == target
        };
        if let Some(edge) = edges
            .iter()
            .find(|it| is_this_edge(it))
            .filter(|it| rows.is_empty() && it.source.name() != "explicit")
        {
            self.fault(
                argument,
                format!(
                    "comes from a link in the {}; take that out with `update`",
                    edge.source.name()
                ),
            );
        }
        rows.into_iter().rev().fold(false, |changed, row| {
            self.apply(argument, edit::remove_row(&self.text, row)) | changed
        })
    }

    fn put_row(&mut self, argument: &str, name: &str, target: &str, extras: RowExtras) -> bool {
        let name = relationship_name(name);
        let declared = self.mem.schemas.relationship(self.type_name(), &name);
        let is_forbidden = name == REFERENCES
            || declared.is_some_and(|it| it.manual_authoring == ManualAuthoring::Forbidden);
        let refused = match declared {
            Some(declared) if declared.computed.is_some() => {
                Some((Code::ComputedKindRejected, "is computed, and never stored"))
            }
            _ if is_forbidden => {
                Some((Code::RelationManualAuthoringForbidden, "is not written as a relationship"))
            }
            _ => None,
        };
        if let Some((code, cause)) = refused {
            self.faults.push(
                Refusal::new(code, format!("`{name}` {cause}")).with_detail("rel_type", &name),
            );
            return false;
        }
        if name.is_empty() {
            self.fault(argument, "needs the name of a relationship as its `type`");
            return false;
        }
        let description =
            extras.description.map(|it| self.view.with_ordinary_links(&self.path, it));
        let is_contested = declared.is_some_and(|it| it.role == Some(Role::Supersedes))
            && self.would_overrule(target);
        let proposal = extras.proposal.or(is_contested.then(Proposal::default));
        let add = |text: &str, description: &str| {
            let facts = proposal.map(|it| it.to_string()).unwrap_or_default();
            edit::add_row(text, &NewRow { name: &name, target, description, facts: &facts })
        };
        let Some(&index) = self.view.rows_of_edge(&self.path, &self.text, &name, target).first()
        else {
            self.proposes |= proposal.is_some();
            return self
                .apply(argument, add(&self.text, description.as_deref().unwrap_or_default()));
        };
        let row = syntax::parse(&self.text).rows[index].clone();
        let edited = match (Proposal::of_row(&self.text, &row).zip(extras.proposal), &description) {
            (Some((old, new)), _) if old != new => {
                self.proposes = true;
                let description =
                    description.as_deref().unwrap_or(&self.text[row.description.range()]);
                edit::remove_row(&self.text, index).and_then(|text| add(&text, description))
            }
            (_, Some(description)) => edit::describe_row(&self.text, index, description),
            (_, None) => return false,
        };
        self.apply(argument, edited)
    }

    /// Whether superseding the target would set an agent's word over a person's, or retire for all
    /// what the caller may only read. Checkpoints are meant to give way, and a new shared quoted
    /// entity is held as a whole instead.
    fn would_overrule(&self, target: &str) -> bool {
        let Some(target) = self.view.entity_linked(&self.path, target) else { return false };
        let is_private = private_owner(&self.path).is_some();
        let is_own_claim =
            self.entity.is_none() && self.traits().quoted && is_private == target.is_private();
        let gives_way =
            is_own_claim || (target.traits().one_per_scope && self.traits().one_per_scope);
        (!is_private && !self.view.may_write(&target))
            || (!self.view.caller().is_person() && target.is_persons_work() && !gives_way)
    }
}
