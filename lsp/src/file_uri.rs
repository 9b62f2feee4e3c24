//! `file:` URIs and paths. The library's conversions lose the server of a Windows share.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tower_lsp_server::ls_types::Uri;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// `None` unless it is a `file:` URI: `git:` and `untitled:` have paths too.
pub(crate) fn to_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let path = match share_of_uri(uri) {
        Some(share) if cfg!(windows) => PathBuf::from(share),
        _ => uri.to_file_path()?.into_owned(),
    };
    if path.is_absolute() { Some(path) } else { None }
}

pub(crate) fn from_path(path: &Path) -> Option<Uri> {
    match uri_of_share(&path.to_string_lossy()) {
        Some(uri) if cfg!(windows) => Some(uri),
        _ => Uri::from_file_path(path),
    }
}

/// `\\server\share\…`, from `file://server/share/…` or from `file:////server/share/…`.
fn share_of_uri(uri: &Uri) -> Option<String> {
    let path = uri.path().decode().to_string_lossy();
    let host = uri.authority().map_or("", |it| it.host());
    let host = percent_encoding::percent_decode_str(host).decode_utf8_lossy();
    let place = if host.is_empty() {
        path.strip_prefix("//")?.trim_start_matches('/').to_owned()
    } else {
        format!("{host}{path}")
    };
    // `file://localhost/C:/…` is a drive.
    if let Some(("localhost", local)) = place.split_once('/')
        && local.get(1..2) == Some(":")
    {
        return Some(local.replace('/', "\\"));
    }
    Some(format!(r"\\{}", place.replace('/', "\\")))
}

/// A canonical path spells a share as `\\?\UNC\server\share`.
fn uri_of_share(path: &str) -> Option<Uri> {
    let place = path.strip_prefix(r"\\?\UNC\").or_else(|| path.strip_prefix(r"\\"))?;
    if place.starts_with(r"?\") {
        return None;
    }
    format!("file://{}", utf8_percent_encode(&place.replace('\\', "/"), ESCAPED)).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_share_keeps_its_server() {
        let share = |uri: &str| share_of_uri(&uri.parse().unwrap());
        let uri = |path: &str| uri_of_share(path).map(|it| it.as_str().to_owned());
        for (spelled, path) in [
            ("file://nas/team/My%20Notes/%C3%A9.md", r"\\nas\team\My Notes\é.md"),
            ("file://wsl%24/Debian/a.md", r"\\wsl$\Debian\a.md"),
        ] {
            assert_eq!(share(spelled).as_deref(), Some(path));
            assert_eq!(uri(path).as_deref(), Some(spelled));
        }
        assert_eq!(share("file:////nas/team/a.md").as_deref(), Some(r"\\nas\team\a.md"));
        assert_eq!(share("file://localhost/C:/a.md").as_deref(), Some(r"C:\a.md"));
        assert_eq!(uri(r"\\?\UNC\nas\team\a.md").as_deref(), Some("file://nas/team/a.md"));
        assert_eq!((share("file:///c%3A/a.md"), uri(r"\\?\C:\a.md")), (None, None));
    }
}
