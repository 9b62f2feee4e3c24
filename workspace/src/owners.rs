//! Private entities whose owner is no principal, as when the first ones are listed.

use wikic_compiler::config::{Config, LOCAL_PERSON, PRIVATE_FOLDER, is_principal_name};
use wikic_compiler::paths;

use crate::disk::{is_real_folder, names_in};
use crate::state::Layout;

/// Those who can have private entities under this config.
pub fn possible_owners(config: &Config) -> Vec<&str> {
    if config.principals.is_empty() {
        return vec![LOCAL_PERSON];
    }
    let on_their_own = config.principals.iter().filter(|it| it.acts_for.is_none());
    on_their_own.map(|it| it.name.as_str()).collect()
}

/// Those who have private entities that no principal can reach.
pub fn former_owners(layout: &Layout, config: &Config) -> Vec<String> {
    let possible = possible_owners(config);
    let has_notes = |owner: &str| {
        let files = files_in(layout, &paths::join(PRIVATE_FOLDER, owner));
        files.iter().any(|path| paths::is_note(path))
    };
    let names = names_in(&layout.absolute(PRIVATE_FOLDER)).into_iter();
    names
        .filter(|it| is_principal_name(it) && !possible.contains(&it.as_str()) && has_notes(it))
        .collect()
}

pub(crate) fn warn_of_former_owners(layout: &Layout, config: &Config) {
    for owner in former_owners(layout, config) {
        tracing::warn!(
            "`{owner}` is no principal, so no agent reaches their private entities; \
             `wikic state hand-over {owner} NAME` gives them to one"
        );
    }
}

/// The workspace paths of all files in and below a folder.
pub(crate) fn files_in(layout: &Layout, folder: &str) -> Vec<String> {
    let (mut files, mut open) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        let place = layout.absolute(&path);
        if is_real_folder(&place) {
            open.extend(names_in(&place).iter().map(|name| paths::join(&path, name)));
        } else if place.is_file() {
            files.push(path);
        }
    }
    files
}
