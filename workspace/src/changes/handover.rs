//! The records of private entities that get another owner.

use wikic_compiler::config::PRIVATE_FOLDER;
use wikic_compiler::paths;

use super::json::bytes_of;
use super::store::Home;
use crate::state::Layout;

/// The records that name one of the owner's files, shared ones too. Each has its present path, and
/// its bytes before and after. One that cannot be read is not among them.
pub(crate) fn records_handed_over(
    layout: &Layout,
    from: &str,
    to: &str,
) -> Vec<(String, [Vec<u8>; 2])> {
    let [old, new] = [from, to].map(|owner| paths::join(PRIVATE_FOLDER, owner));
    let mut records = Vec::new();
    for home in [Home::Local, Home::Private(from.into())] {
        for (path, mut change, bytes) in home.records(layout) {
            if change.follow_folder(&old, &new) {
                records.push((path, [bytes, bytes_of(&change)]));
            }
        }
    }
    records
}
