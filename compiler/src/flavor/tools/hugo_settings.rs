//! Hugo's settings as one tree, which a site may spread over many files.

use super::{Reader, entries};
use crate::flavor::SETTINGS_FOLDER;
use crate::paths;
use crate::syntax::{Entry, Node, Value};
use crate::text::Span;

/// The keys that bear on links, and that can have a file of their own.
const KEYS: [&str; 5] = ["languages", "markup", "module", "permalinks", "taxonomies"];

/// The marker, with `module.toml` as its key `module` and `languages.en.toml` as `languages.en`.
pub(super) fn read(reader: &mut Reader) -> Node {
    let mut root = reader.data(reader.marker);
    let (markers, folder) = (reader.markers, paths::join(reader.folder, SETTINGS_FOLDER));
    for path in markers.paths.iter().filter(|path| paths::folder_of(path) == folder) {
        let name = paths::file_name(path);
        let keys = Vec::from_iter(name.split('.'));
        let keys = &keys[..keys.len() - 1];
        if keys.first().is_some_and(|key| KEYS.contains(key)) {
            let part = reader.data(&paths::join(SETTINGS_FOLDER, name));
            root = with(&root, keys, part);
        }
    }
    root
}

/// `node` with the entries of `part` added at a path of keys.
fn with(node: &Node, keys: &[&str], part: Node) -> Node {
    let map =
        |entries: Vec<Entry>| Node { span: Span::default(), value: Value::Map(entries.into()) };
    let mut own = entries(Some(node)).to_vec();
    let Some((key, rest)) = keys.split_first() else {
        return map([entries(Some(&part)), &own[..]].concat());
    };
    match own.iter_mut().find(|it| it.key.eq_ignore_ascii_case(key)) {
        Some(entry) => entry.value = with(&entry.value, rest, part),
        None => {
            let value = with(&map(Vec::new()), rest, part);
            own.push(Entry { key: (*key).into(), key_span: Span::default(), value });
        }
    }
    map(own)
}
