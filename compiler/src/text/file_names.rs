use super::slug;

/// Leaves room for a suffix and `.md` on every file system, in any Unicode form.
const LONGEST_SLUG_BYTES: usize = 120;
/// The longest name that the common file systems take.
pub(crate) const LONGEST_NAME_BYTES: usize = 255;

/// The names that a new note with this title may take, in order and without end: its slug, then
/// the slug with `-2`, `-3` and so on.
pub fn file_names_for(title: &str) -> impl Iterator<Item = String> + use<> {
    let stem = file_stem_for(title, LONGEST_SLUG_BYTES);
    let plain = Some(format!("{stem}.md")).filter(|name| is_portable_name(name));
    plain.into_iter().chain((2..).map(move |number| format!("{stem}-{number}.md")))
}

/// The slug of a title, cut to fit and never empty.
pub fn file_stem_for(title: &str, longest_bytes: usize) -> String {
    let slug = slug(title);
    let stem = slug[..slug.floor_char_boundary(longest_bytes)].trim_end_matches('-');
    String::from(if stem.is_empty() { "untitled" } else { stem })
}

/// Whether Windows, macOS and Linux can all hold a file of this name.
pub fn is_portable_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let is_device = match stem.trim_end_matches(' ').split_at_checked(3) {
        Some(("com" | "lpt", number)) => {
            number.parse().is_ok_and(|it: char| it.is_ascii_digit() || "¹²³".contains(it))
        }
        Some(("con", "" | "in$" | "out$") | ("prn" | "aux" | "nul", "")) => true,
        _ => false,
    };
    let is_forbidden = |c: char| c.is_control() || "<>:\"\\|?*".contains(c);
    !is_device
        && name.len() <= LONGEST_NAME_BYTES
        && !name.ends_with([' ', '.'])
        && !name.contains(is_forbidden)
}
