use super::slug;

/// Leaves room for a suffix and `.md` on every file system, in any Unicode form.
const LONGEST_SLUG_BYTES: usize = 120;
const LONGEST_NAME_BYTES: usize = 255;

/// The names that a new note with this title may take, in order and without end: its slug, then
/// the slug with `-2`, `-3` and so on.
pub fn file_names_for(title: &str) -> impl Iterator<Item = String> + use<> {
    let slug = slug(title);
    let stem = slug[..slug.floor_char_boundary(LONGEST_SLUG_BYTES)].trim_end_matches('-');
    let stem = if stem.is_empty() { "untitled" } else { stem }.to_owned();
    let plain = Some(format!("{stem}.md")).filter(|name| is_portable_name(name));
    plain.into_iter().chain((2..).map(move |number| format!("{stem}-{number}.md")))
}

/// Whether Windows, macOS and Linux can all hold a file of this name.
pub fn is_portable_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let is_device = match stem.as_bytes() {
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
        other => matches!(other, b"con" | b"prn" | b"aux" | b"nul"),
    };
    let is_forbidden = |c: char| c.is_control() || "<>:\"\\|?*".contains(c);
    !is_device
        && name.len() <= LONGEST_NAME_BYTES
        && !name.ends_with([' ', '.'])
        && !name.contains(is_forbidden)
}
