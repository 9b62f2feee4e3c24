//! `[principals]`: who has access, and to what.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::file::Text;
use super::load::{Loader, choose};
use super::{Mem, MemId, PathKind};
use crate::text::fold;

/// Owns the private entities of a workspace that lists no principals.
pub const LOCAL_PERSON: &str = "local";

#[derive(Clone, Debug)]
pub struct Principal {
    pub name: String,
    pub kind: PrincipalKind,
    /// The name of a person.
    pub acts_for: Option<String>,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PrincipalKind {
    Person,
    Agent,
    /// A program that imports material.
    Feeder,
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub mem: MemId,
    /// From the mem's root. The grant holds there and below.
    pub folder: String,
    pub verbs: Vec<Verb>,
    /// The widest audience that may be written for.
    pub ceiling: Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Read,
    Write,
    Review,
}

// From the narrowest audience to the widest: the owner, the scope's readers, anyone with a grant in
// the mem, and everyone. No doc comments, so that tools offer it as a plain list of names.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Private,
    Project,
    Team,
    Org,
}

impl Visibility {
    pub const ALL: [Visibility; 4] =
        [Visibility::Private, Visibility::Project, Visibility::Team, Visibility::Org];

    pub fn name(self) -> &'static str {
        match self {
            Visibility::Private => "private",
            Visibility::Project => "project",
            Visibility::Team => "team",
            Visibility::Org => "org",
        }
    }
}

impl Grant {
    /// Whether it holds in a folder of a mem. Names are compared as in links.
    pub fn covers(&self, mem: MemId, folder: &str) -> bool {
        self.mem == mem && super::is_within(folder, &self.folder)
    }
}

/// The name is also that of a folder, and stands in ids, stamps and logs.
pub fn is_principal_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(char::is_alphanumeric)
        && !name.ends_with('.')
        && name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PrincipalTable {
    /// Only a person can review.
    kind: PrincipalKind,
    /// The person whose private entities an agent or feeder works with.
    #[serde(default)]
    #[schemars(with = "String")]
    acts_for: Option<Text>,
    /// What it may do, and where. With none, it may do nothing.
    #[serde(default)]
    grants: Vec<GrantTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GrantTable {
    /// `<mem>` or `<mem>/<folder>`. The grant holds there and below.
    #[schemars(with = "String")]
    scope: Text,
    /// None of these implies another.
    #[schemars(with = "Vec<Verb>")]
    can: Vec<Spanned<Verb>>,
    /// The widest visibility that it may write. The default is `org`.
    #[serde(default)]
    #[schemars(with = "Visibility")]
    visibility: Option<Visibility>,
}

impl Loader {
    pub(super) fn principals(
        &mut self,
        tables: &IndexMap<Text, PrincipalTable>,
        mems: &[Mem],
    ) -> Vec<Principal> {
        let people = tables.iter().filter(|(_, table)| table.kind == PrincipalKind::Person);
        let people = Vec::from_iter(people.map(|(name, _)| name.get_ref().as_str()));
        let mut principals: Vec<Principal> = Vec::new();
        for (name, table) in tables {
            if !is_principal_name(name.get_ref()) {
                let help =
                    "use up to 64 letters, digits and `- _ . @`, with a letter or digit first";
                self.fault(name, "a principal cannot be named", help);
            } else if principals.iter().any(|it| fold(&it.name) == fold(name.get_ref())) {
                self.fault(
                    name,
                    "two principals have the name",
                    "names must differ in more than case",
                );
            }
            if let Some(person) = &table.acts_for {
                self.check_acts_for(table.kind, person, &people);
            }
            let grants = table.grants.iter().filter_map(|it| self.grant(it, table.kind, mems));
            principals.push(Principal {
                name: name.get_ref().clone(),
                kind: table.kind,
                acts_for: table.acts_for.as_ref().map(|person| person.get_ref().clone()),
                grants: grants.collect(),
            });
        }
        principals
    }

    fn check_acts_for(&mut self, kind: PrincipalKind, person: &Text, people: &[&str]) {
        if kind == PrincipalKind::Person {
            self.fault(person, "a person cannot act for", "remove `acts_for`, or correct `kind`");
        } else if people.is_empty() {
            self.fault(person, "there is no person named", "list them, with `kind = \"person\"`");
        } else if !people.contains(&person.get_ref().as_str()) {
            self.fault(person, "there is no person named", choose(person.get_ref(), people));
        }
    }

    fn grant(&mut self, table: &GrantTable, kind: PrincipalKind, mems: &[Mem]) -> Option<Grant> {
        let review = table.can.iter().find(|verb| *verb.get_ref() == Verb::Review);
        if let Some(review) = review.filter(|_| kind != PrincipalKind::Person) {
            let help = "take it out: programs propose, and people decide";
            self.fault(&Text::new(review.span(), "review".into()), "only a person can", help);
        }
        if table.can.is_empty() {
            self.fault(
                &table.scope,
                "no verb is granted in",
                "list some of `read`, `write` and `review`",
            );
        }

        let (mem, folder) = self.scope("grant", &table.scope, mems)?;
        Some(Grant {
            mem,
            folder,
            verbs: table.can.iter().map(|verb| *verb.get_ref()).collect(),
            ceiling: table.visibility.unwrap_or(Visibility::Org),
        })
    }

    /// A mem, and a folder from its root.
    pub(super) fn scope(
        &mut self,
        key: &'static str,
        written: &Text,
        mems: &[Mem],
    ) -> Option<(MemId, String)> {
        self.note_path(key, PathKind::Scope, written);
        let scope = written.get_ref().trim().trim_end_matches('/');
        let (name, folder) = scope.split_once('/').unwrap_or((scope, ""));
        let is_odd =
            |name: &str| name.is_empty() || name.starts_with('.') || name.contains(['*', '\\']);
        if folder.split_terminator('/').any(is_odd) {
            let help = "write `<mem>` or `<mem>/<folder>`, with no pattern: it covers all below it";
            self.fault(written, "cannot read the scope", help);
        }
        let Some(mem) = mems.iter().find(|mem| fold(&mem.name) == fold(name)) else {
            let names = Vec::from_iter(mems.iter().map(|mem| mem.name.as_str()));
            self.fault(written, "no mem begins the scope", choose(name, &names));
            return None;
        };
        Some((mem.id, folder.into()))
    }
}
