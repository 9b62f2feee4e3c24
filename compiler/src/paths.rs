//! Workspace paths: relative to the workspace's root, with `/` on every platform.

/// The folder that holds `path`. The root is the empty string.
#[inline]
pub fn folder_of(path: &str) -> &str {
    &path[..last_slash(path).unwrap_or(0)]
}

#[inline]
pub fn file_name(path: &str) -> &str {
    &path[last_slash(path).map_or(0, |slash| slash + 1)..]
}

/// On a text as short as a name, this is quicker than `rfind`.
#[inline]
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

/// `path`, then each folder that holds it, up to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| (!it.is_empty()).then(|| folder_of(it)))
}

#[inline]
pub fn is_note(path: &str) -> bool {
    without_note_extension(path).len() < path.len()
}

pub fn is_mdx(path: &str) -> bool {
    without_extension(path, ".mdx").is_some()
}

/// An Obsidian canvas.
pub fn is_canvas(path: &str) -> bool {
    without_extension(path, ".canvas").is_some()
}

/// An Obsidian base.
pub fn is_base(path: &str) -> bool {
    without_extension(path, ".base").is_some()
}

/// Whether the file is read and parsed: a note, a canvas or a base.
pub fn is_document(path: &str) -> bool {
    is_note(path) || is_canvas(path) || is_base(path)
}

pub const NOTE_EXTENSIONS: [&str; 3] = [".md", ".markdown", ".mdx"];

/// `path` without any of the `NOTE_EXTENSIONS`.
#[inline]
pub fn without_note_extension(path: &str) -> &str {
    if let Some(stem) = path.strip_suffix(".md") {
        return stem;
    }
    NOTE_EXTENSIONS.iter().find_map(|it| without_extension(path, it)).unwrap_or(path)
}

/// `extension` has its dot, and matches in any letter case.
pub fn without_extension<'a>(path: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, end) = path.split_at_checked(path.len().checked_sub(extension.len())?)?;
    if end.eq_ignore_ascii_case(extension) { Some(stem) } else { None }
}

/// `path` as seen from `folder`, if it is that folder or lies below it.
#[inline]
pub fn strip_folder<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Follows `relative` from `folder`. The result starts with `..` if it leaves the workspace.
pub fn join(folder: &str, relative: &str) -> String {
    let mut joined = String::with_capacity(folder.len() + relative.len() + 4);
    joined.push_str(folder);
    for segment in relative.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment == ".." && !matches!(file_name(&joined), "" | "..") {
            joined.truncate(folder_of(&joined).len());
            continue;
        }
        if !joined.is_empty() {
            joined.push('/');
        }
        joined.push_str(segment);
    }
    joined
}

/// The way from `folder` to `path`, so that `join(folder, relative(folder, path))` is `path`.
pub fn relative(folder: &str, path: &str) -> String {
    let mut shared = folder;
    let mut way = String::new();
    loop {
        if let Some(rest) = strip_folder(path, shared) {
            return way + rest;
        }
        way.push_str("../");
        shared = folder_of(shared);
    }
}

pub fn leaves_workspace(path: &str) -> bool {
    strip_folder(path, "..").is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_and_relates_paths() {
        assert_eq!(join("a/b", ".././c//d.md"), "a/c/d.md");
        assert_eq!(join("a", "../../../x"), "../../x");
        assert_eq!(relative("a/b", "a/bc/d.md"), "../bc/d.md");
        assert_eq!(relative("", "a.md"), "a.md");
    }
}
