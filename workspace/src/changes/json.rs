//! A record or an entry as the bytes of its file.

use wikic_compiler::text::decode;

use super::{Change, FORMAT, FileRecord};

pub(super) fn bytes_of(change: &Change) -> Vec<u8> {
    (serde_json::to_string_pretty(change).unwrap_or_default() + "\n").into_bytes()
}

pub(super) fn parse(bytes: &[u8]) -> Result<Change, String> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let (text, _) = decode(bytes).map_err(|error| error.message)?;
    let mut change = serde_json::from_str::<Change>(&text);
    if let Ok(Change { format: 1, files, .. }) = &mut change {
        files.iter_mut().for_each(FileRecord::infer_visibility);
    }
    let header = || Some(serde_json::from_str::<Header>(&text).ok()?.format);
    match change.as_ref().map(|it| it.format).ok().or_else(header) {
        Some(format) if format > FORMAT => {
            Err(format!("it has format {format}, which needs a newer wikic"))
        }
        _ => change.map_err(|error| match text.lines().position(|it| it.starts_with("<<<<<<<")) {
            Some(index) => format!("it has a merge conflict at line {}", index + 1),
            None => format!("it is damaged at line {}", error.line()),
        }),
    }
}
