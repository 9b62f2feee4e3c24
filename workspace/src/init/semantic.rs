//! Turning search by meaning on in the text of `wikic.toml`, which keeps all else that it has.

use serde::Deserialize;
use toml::Spanned;
use wikic_compiler::config::{CONFIG_FILE, Config};
use wikic_compiler::text::line_ending;

use super::files::InitError;

#[derive(Deserialize)]
struct File {
    search: Option<Search>,
}

#[derive(Deserialize)]
struct Search {
    semantic: Option<Spanned<bool>>,
}

pub(super) fn turned_on(text: &str) -> Result<String, InitError> {
    let (mut edited, newline) = (text.to_owned(), line_ending(text));
    let setting = format!("[search]{newline}semantic = true");
    match toml::from_str::<File>(text).ok().and_then(|file| file.search) {
        Some(Search { semantic: Some(value) }) => edited.replace_range(value.span(), "true"),
        Some(_) => edited = text.replacen("[search]", &setting, 1),
        None => edited += &format!("{newline}{setting}{newline}"),
    }
    match Config::parse(&edited, "notes") {
        Ok(config) if config.search.semantic => Ok(edited),
        _ => Err(InitError::new(
            format!("cannot add the setting to {CONFIG_FILE}"),
            "mend what `wikic check` reports there, or write `semantic = true` under `[search]`",
        )),
    }
}
