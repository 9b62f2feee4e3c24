//! Reading a file to import. Each error is a sentence about "it", which follows the file's name.

use std::io::Read;
use std::path::Path;

use wikic_compiler::text::decode;
use wikic_workspace::disk;

pub(super) fn read_bytes(file: &Path, most: usize) -> Result<Vec<u8>, String> {
    let cause = |error| disk::cause(&error);
    if !file.metadata().map_err(cause)?.is_file() {
        return Err("it is not a regular file".into());
    }
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|it| it.take(most as u64 + 1).read_to_end(&mut bytes))
        .map_err(cause)?;
    if bytes.len() > most {
        return Err(format!("it is larger than the limit of {} MiB", most >> 20));
    }
    Ok(bytes)
}

pub(super) fn to_text(bytes: &[u8]) -> Result<String, String> {
    match decode(bytes) {
        Ok((text, _)) => Ok(text.into_owned()),
        Err(error) => Err(error.to_string().replacen("the file", "it", 1)),
    }
}
