//! A draft's Relationships rows.

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::config::private_owner;
use wikic_compiler::edit::{self, Edited, NewRow, RowEdit};
use wikic_compiler::schema::{ManualAuthoring, REFERENCES, Relationship, Role};
use wikic_compiler::syntax::{self, Document, LinkSyntax};
use wikic_compiler::text::relationship_name;
use wikic_engine::naming;
use wikic_engine::naming::LinkKey;
use wikic_engine::refusal::{Code, Refusal};
use wikic_engine::view::{Edge, Node, Proposal};

use super::Draft;

/// What a row says besides its relationship and target.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowExtras<'a> {
    pub(crate) description: Option<&'a str>,
    pub(crate) proposal: Option<Proposal>,
}

pub(crate) struct RowChange<'c> {
    argument: String,
    /// Folded.
    name: String,
    /// As a link in the draft spells it.
    target: String,
    /// `None` removes the edge.
    extras: Option<RowExtras<'c>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RowOutcome {
    pub(crate) has_changed: bool,
    /// The mark on the edge's row afterwards.
    pub(crate) proposal: Option<Proposal>,
}

/// A relationship's name, and where a row leads.
type EdgeKey = (String, LinkKey);

/// What a change comes to in a note.
enum Step {
    Keep(Option<Proposal>),
    Describe {
        index: usize,
        description: String,
        proposal: Option<Proposal>,
    },
    /// Adds a row, in place of an old one if its mark is to change.
    Add {
        old: Option<usize>,
        description: String,
        proposal: Option<Proposal>,
    },
    Remove(Vec<usize>),
}

impl<'a> Draft<'a> {
    /// Adds a row, or gives the one that is there this description.
    pub(crate) fn relate(
        &mut self,
        argument: &str,
        name: &str,
        to: &str,
        description: Option<&str>,
    ) {
        let extras = RowExtras { description, proposal: None };
        self.change_rows([self.row_change(argument, name, to, Some(extras))]);
    }

    /// `extras` of `None` remove the edge. A settled row is never turned back into a proposal.
    pub(crate) fn row_change<'c>(
        &self,
        argument: &str,
        name: &str,
        to: &str,
        extras: Option<RowExtras<'c>>,
    ) -> RowChange<'c> {
        let target = naming::link_target(self.view, &self.path, to);
        RowChange {
            argument: argument.into(),
            name: relationship_name(name).into(),
            target,
            extras,
        }
    }

    /// A row for a file that the same plan creates.
    pub(crate) fn row_to_planned(
        &self,
        argument: &str,
        name: &str,
        path: &str,
    ) -> Result<RowChange<'static>, Refusal> {
        let Some(target) = naming::target_of_planned(self.view, &self.path, path) else {
            let message = format!("`{argument}` leads from a shared entity to a private one");
            return Err(Refusal::new(Code::VisibilityWidening, message)
                .with_remedy("Link from the private entity to the shared one instead."));
        };
        let (argument, name) = (argument.into(), relationship_name(name).into());
        Ok(RowChange { argument, name, target, extras: Some(RowExtras::default()) })
    }

    /// A row to a file that the same plan creates, or with no relationship, a link after the text.
    pub(crate) fn link_to_planned(
        &mut self,
        argument: &str,
        name: Option<&str>,
        path: &str,
    ) -> Result<(), Refusal> {
        let row = self.row_to_planned(argument, name.unwrap_or(REFERENCES), path)?;
        if row.name == REFERENCES {
            let item = format!("- [[{}]]", row.target);
            self.apply_to_body(argument, edit::append_to_content(&self.text, &item));
        } else {
            self.change_rows([row]);
        }
        Ok(())
    }

    /// Gives one outcome for each change.
    pub(crate) fn change_rows<'c>(
        &mut self,
        changes: impl IntoIterator<Item = RowChange<'c>>,
    ) -> Vec<RowOutcome> {
        let changes = Vec::from_iter(changes);
        let is_allowed = Vec::from_iter(changes.iter().map(|it| self.allows_row(it)));
        let allowed = changes.into_iter().zip(&is_allowed).filter(|it| *it.1).map(|it| it.0);
        let outcomes =
            self.apply_all(&Vec::from_iter(allowed), Self::change_together, Self::change_row);
        let mut outcomes = outcomes.into_iter();
        let of_each = is_allowed.iter().map(|it| if *it { outcomes.next() } else { None });
        of_each.map(Option::unwrap_or_default).collect()
    }

    pub(crate) fn relationship_for(&self, role: Role) -> Option<&'a Relationship> {
        self.mem.relationship_for(self.entity_type, role)
    }

    /// Notes the fault of a row that may not be written.
    fn allows_row(&mut self, RowChange { argument, name, extras, .. }: &RowChange) -> bool {
        let declared = self.mem.schemas.relationship(self.type_name(), name);
        let is_forbidden = name == REFERENCES
            || declared.is_some_and(|it| it.manual_authoring == ManualAuthoring::Forbidden);
        let (code, cause) = match declared {
            _ if extras.is_none() => return true,
            Some(declared) if declared.computed.is_some() => {
                (Code::ComputedKindRejected, "is computed, and never stored")
            }
            Some(declared) if declared.role == Some(Role::Supersedes) && self.traits().raw => {
                let message =
                    format!("`{name}` cannot start at a source, which only records what was said");
                let remedy = "Quote the newer source in a fact or rule, and name the old fact or rule in `supersedes`.";
                let refusal = Refusal::new(Code::InvalidTypeTriple, message).with_remedy(remedy);
                self.faults.push(
                    refusal
                        .with_detail("rel_type", name)
                        .with_detail("source_type", self.type_name()),
                );
                return false;
            }
            _ if is_forbidden => {
                (Code::RelationManualAuthoringForbidden, "is not written as a relationship")
            }
            _ if name.is_empty() => {
                self.fault(argument, "needs the name of a relationship as its `type`");
                return false;
            }
            _ => return true,
        };
        self.faults
            .push(Refusal::new(code, format!("`{name}` {cause}")).with_detail("rel_type", name));
        false
    }

    fn change_row(&mut self, change: &RowChange) -> RowOutcome {
        let document = syntax::parse(&self.text);
        let rows = self.rows_by_edge(&document).remove(&self.edge_of(change)).unwrap_or_default();
        let step = self.step_for(change, &document, rows);
        drop(document);
        let edited = self.edited_by(change, &step);
        let has_changed = self.apply(&change.argument, edited);
        self.conclude(change, &step, has_changed)
    }

    fn edited_by(&self, change: &RowChange, step: &Step) -> Edited {
        let text = &self.text;
        match step {
            Step::Keep(_) => Ok(text.clone()),
            Step::Describe { index, description, .. } => {
                edit::describe_row(text, *index, description)
            }
            Step::Add { old, description, .. } => {
                let without_old = old.map(|index| edit::remove_row(text, index)).transpose()?;
                let facts = step.facts();
                edit::add_row(
                    without_old.as_ref().unwrap_or(text),
                    &change.row(description, &facts),
                )
            }
            Step::Remove(rows) => {
                rows.iter().rev().try_fold(text.clone(), |text, row| edit::remove_row(&text, *row))
            }
        }
    }

    /// Takes changes of different edges.
    fn change_together(&mut self, changes: &[RowChange]) -> Option<Vec<RowOutcome>> {
        let document = syntax::parse(&self.text);
        let mut rows = self.rows_by_edge(&document);
        let (mut seen, mut steps) = (FxHashSet::default(), Vec::new());
        for change in changes {
            let edge = self.edge_of(change);
            steps.push(self.step_for(change, &document, rows.remove(&edge).unwrap_or_default()));
            if !seen.insert(edge) {
                return None;
            }
        }
        let facts = Vec::from_iter(steps.iter().map(Step::facts));
        let (mut edits, mut has_changed) = (Vec::new(), Vec::new());
        for ((change, step), facts) in changes.iter().zip(&steps).zip(&facts) {
            let edit_count = edits.len();
            match step {
                Step::Keep(_) => {}
                Step::Describe { index, description, .. } => {
                    edits.push(RowEdit::Describe(*index, description))
                }
                Step::Add { old, description, .. } => {
                    edits.extend(old.map(RowEdit::Remove));
                    edits.push(RowEdit::Add(change.row(description, facts)));
                }
                Step::Remove(rows) => edits.extend(rows.iter().copied().map(RowEdit::Remove)),
            }
            has_changed.push(edits.len() > edit_count);
        }
        self.text = edit::edit_rows(&self.text, &document, &edits)?;
        let done = changes.iter().zip(&steps).zip(has_changed);
        Some(done.map(|((change, step), it)| self.conclude(change, step, it)).collect())
    }

    /// `rows` are the indexes of those that make the change's edge.
    fn step_for(&self, change: &RowChange, document: &Document, rows: Vec<usize>) -> Step {
        let Some(extras) = change.extras else { return Step::Remove(rows) };
        let description =
            extras.description.map(|it| naming::with_ordinary_links(self.view, &self.path, it));
        let Some(&index) = rows.first() else {
            let declared = self.mem.schemas.relationship(self.type_name(), &change.name);
            let is_contested = declared.is_some_and(|it| it.role == Some(Role::Supersedes))
                && self.would_overrule(&change.target);
            // What a source is about is an agent's reading of foreign text, which may have misled it.
            let is_reading = self.traits().raw && !self.view.caller().is_person();
            let proposal = extras.proposal.or((is_contested || is_reading).then(Proposal::default));
            return Step::Add { old: None, description: description.unwrap_or_default(), proposal };
        };
        let row = &document.rows[index];
        let (proposal, said) =
            (Proposal::of_row(&self.text, row), &self.text[row.description.range()]);
        match (proposal.zip(extras.proposal), description) {
            (Some((old, new)), description) if old != new => Step::Add {
                old: Some(index),
                description: description.unwrap_or_else(|| said.into()),
                proposal: Some(new),
            },
            (_, Some(description)) if description.trim() != said => {
                Step::Describe { index, description, proposal }
            }
            _ => Step::Keep(proposal),
        }
    }

    fn conclude(&mut self, change: &RowChange, step: &Step, has_changed: bool) -> RowOutcome {
        let proposal = match step {
            Step::Keep(proposal) | Step::Describe { proposal, .. } => *proposal,
            Step::Add { proposal, .. } => {
                self.proposes |= proposal.is_some();
                *proposal
            }
            Step::Remove(rows) if rows.is_empty() => {
                self.require_no_other_link(change);
                None
            }
            Step::Remove(_) => None,
        };
        RowOutcome { has_changed, proposal }
    }

    /// An edge without a row may come from the text or a field, where `relate` cannot remove it.
    fn require_no_other_link(&mut self, RowChange { argument, name, target, .. }: &RowChange) {
        let edges = self.other_edges.get_or_insert_with(|| {
            let edges = self.entity.map(|it| self.view.edges_from(&Node::Entity(it)));
            let keyed = |edge: Edge| {
                let target = naming::link_target(self.view, &self.path, &edge.other.id());
                ((edge.rel_type.to_string(), target), edge.source.name())
            };
            // Of the same edge, the first stays.
            edges.unwrap_or_default().into_iter().rev().map(keyed).collect()
        });
        match edges.get(&(name.clone(), target.clone())).copied() {
            None | Some("explicit") => {}
            Some(source) => self.fault(
                argument,
                format!("comes from a link in the {source}; take that out with `update`"),
            ),
        }
    }

    fn rows_by_edge(&self, document: &Document) -> FxHashMap<EdgeKey, Vec<usize>> {
        let mut rows = FxHashMap::<_, Vec<usize>>::default();
        for (index, row) in document.rows.iter().enumerate() {
            let link = &document.links[row.link as usize];
            rows.entry(self.edge_key(&row.name, &link.target, link.syntax))
                .or_default()
                .push(index);
        }
        rows
    }

    fn edge_of(&self, change: &RowChange) -> EdgeKey {
        self.edge_key(&change.name, &change.target, LinkSyntax::Wiki)
    }

    fn edge_key(&self, name: &str, target: &str, syntax: LinkSyntax) -> EdgeKey {
        (name.into(), naming::link_key(self.view, &self.path, target, syntax))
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

impl RowChange<'_> {
    fn row<'r>(&'r self, description: &'r str, facts: &'r str) -> NewRow<'r> {
        NewRow { name: &self.name, target: &self.target, description, facts }
    }
}

impl Step {
    /// For the comment of a new row.
    fn facts(&self) -> String {
        match self {
            Step::Add { proposal: Some(proposal), .. } => proposal.to_string(),
            _ => String::new(),
        }
    }
}
