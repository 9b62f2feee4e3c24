//! Who may read and write what.
//!
//! [`Access`] holds the rules. `View::may_read` applies them to every read, and the write pipeline's
//! grant step to every write.

use wikic_compiler::config::{
    Config, Grant, LOCAL_PERSON, Mem, MemId, Principal, PrincipalKind, Verb, Visibility,
    private_owner,
};
use wikic_compiler::syntax::Document;
use wikic_compiler::text::{closest, excerpt};
use wikic_compiler::{FileId, Snapshot, paths};

use crate::refusal::{Code, Refusal};

/// Who a caller is. Their grants are looked up on every call, so that an edit applies at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Identity {
    /// The person at the command line, who can open the files anyway.
    Operator,
    /// The local person or their agent, who exist only while no principals are listed.
    Local(PrincipalKind),
    Listed {
        name: String,
        kind: PrincipalKind,
    },
}

impl Identity {
    /// The principal of this name or, with none listed, the local person or their agent.
    pub(crate) fn named(config: &Config, name: Option<&str>) -> Result<Identity, Refusal> {
        let names = Vec::from_iter(config.principals.iter().map(|it| it.name.as_str()));
        if let Some(found) = config.principals.iter().find(|it| Some(&*it.name) == name) {
            return Ok(Identity::Listed { name: found.name.clone(), kind: found.kind });
        }
        let message = match name {
            None if names.is_empty() => return Ok(Identity::Local(PrincipalKind::Agent)),
            Some(LOCAL_PERSON) if names.is_empty() => {
                return Ok(Identity::Local(PrincipalKind::Person));
            }
            None => "wikic.toml lists principals, so `--as` has to name one".into(),
            Some(name) => format!("wikic.toml lists no principal named `{}`", excerpt(name)),
        };
        let remedy = match name.and_then(|name| closest(name, names.iter().copied())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if names.is_empty() => "add it under `[principals]`".into(),
            None => format!("expected one of `{}`", names.join("`, `")),
        };
        Err(Refusal::new(Code::Unauthenticated, message).with_remedy(remedy))
    }

    pub(crate) fn kind(&self) -> PrincipalKind {
        match self {
            Identity::Operator => PrincipalKind::Person,
            Identity::Local(kind) | Identity::Listed { kind, .. } => *kind,
        }
    }
}

/// What one caller may do under one config.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    /// All that is shared, and the private entities of the local person.
    Local,
    Granted(&'a Principal),
    /// The config no longer knows the caller.
    Nobody,
}

/// Where a file is filed, and for whom.
#[derive(Clone, Copy)]
pub(crate) struct Filing<'a> {
    mem: &'a Mem,
    /// From the mem's root.
    folder: &'a str,
    owner: Option<&'a str>,
    pub(crate) visibility: Visibility,
}

impl<'a> Filing<'a> {
    pub(crate) fn of(mem: &'a Mem, path: &'a str, document: Option<&Document>) -> Filing<'a> {
        Filing::at(mem, path, document.map_or(Visibility::Project, |it| it.visibility.effective()))
    }

    /// Of a file that declares this visibility, which counts for nothing in private storage.
    pub(crate) fn at(mem: &'a Mem, path: &'a str, declared: Visibility) -> Filing<'a> {
        let owner = private_owner(path);
        let visibility = if owner.is_some() { Visibility::Private } else { declared };
        Filing { mem, folder: paths::folder_of(mem.relative(path)), owner, visibility }
    }

    pub(crate) fn moved_to(self, folder: &'a str) -> Filing<'a> {
        Filing { folder, ..self }
    }

    /// Of something new in a folder, given from the mem's root.
    pub(crate) fn in_folder(mem: &'a Mem, folder: &'a str, visibility: Visibility) -> Filing<'a> {
        Filing { mem, folder, owner: None, visibility }
    }
}

impl<'a> Access<'a> {
    pub(crate) fn of(config: &'a Config, identity: &Identity) -> Access<'a> {
        match identity {
            Identity::Operator => Access::Local,
            Identity::Local(_) if config.principals.is_empty() => Access::Local,
            Identity::Local(_) => Access::Nobody,
            Identity::Listed { name, kind } => {
                let found =
                    config.principals.iter().find(|it| it.name == *name && it.kind == *kind);
                found.map_or(Access::Nobody, Access::Granted)
            }
        }
    }

    /// Whether a note or an attachment may be read.
    pub(crate) fn may_know_of(self, snapshot: &Snapshot, file: FileId) -> bool {
        let path = snapshot.path(file);
        if matches!(self, Access::Local) && private_owner(path).is_none() {
            return true;
        }
        self.may_read(&Filing::at(snapshot.mem(file), path, snapshot.summary(file).visibility))
    }

    pub(crate) fn require_known(self) -> Result<(), Refusal> {
        let message = "wikic.toml does not list this caller among its principals";
        match self {
            Access::Nobody => Err(Refusal::new(Code::Unauthenticated, message)),
            _ => Ok(()),
        }
    }

    /// Refuses a caller who has this verb nowhere.
    pub(crate) fn require(self, verb: Verb) -> Result<(), Refusal> {
        if matches!(self, Access::Local) || self.grants(verb).next().is_some() {
            return Ok(());
        }
        let verb = verb_name(verb);
        Err(Refusal::new(Code::ChannelNotAllowed, format!("the caller has no grant to {verb}"))
            .with_detail("verb", verb))
    }

    /// Whose private entities the caller works with.
    pub(crate) fn owner(self) -> Option<&'a str> {
        match self {
            Access::Local => Some(LOCAL_PERSON),
            Access::Granted(principal) => {
                Some(principal.acts_for.as_ref().unwrap_or(&principal.name))
            }
            Access::Nobody => None,
        }
    }

    pub(crate) fn has_grant_in(self, mem: MemId) -> bool {
        match self {
            Access::Local => true,
            Access::Granted(principal) => principal.grants.iter().any(|grant| grant.mem == mem),
            Access::Nobody => false,
        }
    }

    pub(crate) fn may_read(self, filing: &Filing) -> bool {
        let Access::Granted(principal) = self else {
            return matches!(self, Access::Local) && self.is_own_or_shared(filing);
        };
        let reads_scope =
            || self.grants(Verb::Read).any(|it| it.covers(filing.mem.id, filing.folder));
        let reads_anything = || self.grants(Verb::Read).next().is_some();
        match filing.visibility {
            // An agent does not get, through its person's private notes, what its grants withhold.
            Visibility::Private => {
                filing.owner == self.owner()
                    && (reads_scope() || (principal.acts_for.is_none() && reads_anything()))
            }
            Visibility::Project => reads_scope(),
            Visibility::Team => reads_anything() && self.has_grant_in(filing.mem.id),
            Visibility::Org => reads_anything(),
        }
    }

    /// The refusal tells only of the caller's own grants, so it is the same whatever is there.
    pub(crate) fn check_write(self, filing: &Filing) -> Result<(), Refusal> {
        self.check_change(Verb::Write, filing)
    }

    /// For writing or reviewing. People need no grant to decide on their own private entities.
    pub(crate) fn check_change(self, verb: Verb, filing: &Filing) -> Result<(), Refusal> {
        let covering = self.grants(verb).filter(|it| it.covers(filing.mem.id, filing.folder));
        let ceiling = match self {
            _ if !self.is_own_or_shared(filing) => None,
            Access::Local => Some(Visibility::Org),
            _ if verb == Verb::Review && filing.owner.is_some() => Some(Visibility::Private),
            _ => covering.map(|grant| grant.ceiling).max(),
        };
        let scope = || excerpt(&paths::join(&filing.mem.name, filing.folder)).into_owned();
        let Some(ceiling) = ceiling else {
            let in_mem = self.grants(verb).filter(|grant| grant.mem == filing.mem.id);
            let allowed = in_mem.map(|grant| paths::join(&filing.mem.name, &grant.folder));
            let message = format!("the caller may not {} in `{}`", verb_name(verb), scope());
            return Err(Refusal::new(Code::ScopeNotGranted, message)
                .with_detail("scope", scope())
                .with_detail("allowed", Vec::from_iter(allowed)));
        };
        if filing.visibility <= ceiling {
            return Ok(());
        }
        let (wanted, widest) = (filing.visibility.name(), ceiling.name());
        let message =
            format!("`{wanted}` is wider than `{widest}`, the caller's ceiling in `{}`", scope());
        Err(Refusal::new(Code::VisibilityWidening, message)
            .with_detail("visibility", wanted)
            .with_detail("ceiling", widest))
    }

    fn is_own_or_shared(self, filing: &Filing) -> bool {
        filing.owner.is_none() || filing.owner == self.owner()
    }

    fn grants(self, verb: Verb) -> impl Iterator<Item = &'a Grant> {
        let grants = match self {
            Access::Granted(principal) => &principal.grants[..],
            _ => &[],
        };
        grants.iter().filter(move |grant| grant.verbs.contains(&verb))
    }
}

fn verb_name(verb: Verb) -> &'static str {
    match verb {
        Verb::Read => "read",
        Verb::Write => "write",
        Verb::Review => "review",
    }
}
