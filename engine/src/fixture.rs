//! A view of notes that exist only in memory, for the features' tests.

use wikic_compiler::Content;
use wikic_workspace::{FileChange, OpenOptions, Tentative, Workspace};

use crate::access::Caller;
use crate::view::{Entity, Indexes, View};

/// `kim` may read the folder `open` alone.
const CONFIG: &str = "
mems.m = { path = '.', schemas = ['memory', 'org'] }
principals.kim = { kind = 'person', grants = [{ scope = 'm/open', can = ['read'] }] }";

/// Each note of `fixture` begins with a line `//- PATH`. `None` is the person who may read all.
pub(crate) fn with_view(fixture: &str, principal: Option<&str>, check: impl FnOnce(&View<'_>)) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("wikic.toml"), CONFIG).unwrap();
    let mut workspace = Workspace::open(folder.path(), OpenOptions::default());
    assert!(workspace.setup_reports().is_empty());
    let caller = match principal {
        Some(_) => Caller::local("").acting_as(workspace.config(), principal).unwrap(),
        None => Caller::local_person(),
    };
    let notes = fixture.split("//- ").filter_map(|it| it.split_once('\n'));
    let notes = Vec::from_iter(notes.map(|(path, text)| FileChange {
        from: None,
        to: Some(path.into()),
        before: Content::Missing,
        after: Content::from_bytes(text.as_bytes()),
        is_referrer: false,
    }));
    let mut workspace = Tentative::new(&mut workspace, &notes);
    workspace.apply();
    check(&View::new(&workspace, &Indexes::default(), &caller));
}

pub(crate) fn paths<'a>(entities: impl IntoIterator<Item = Entity<'a>>) -> Vec<&'a str> {
    entities.into_iter().map(|it| it.path()).collect()
}
