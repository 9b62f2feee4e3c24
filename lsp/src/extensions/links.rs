//! Where the wiki-links of a note lead.

use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Uri;
use wikic_compiler::resolve::{FragmentTarget, github_slug};

use crate::session::Session;

#[derive(Deserialize)]
pub(crate) struct UriParams {
    pub uri: Uri,
}

#[derive(Serialize)]
pub(crate) struct ResolvedLink {
    destination: String,
    uri: Uri,
    anchor: Option<String>,
}

/// Where each wiki-link of a note leads, for the preview.
pub(crate) fn links(session: &Session, params: UriParams) -> Result<Vec<ResolvedLink>> {
    let Some(note) = session.note(&params.uri) else { return Ok(Vec::new()) };
    let snapshot = &note.view.snapshot;
    let links = snapshot.links(note.file).filter(|(link, _)| link.is_wiki()).filter_map(
        |(link, resolution)| {
            let target = resolution.file()?;
            let place =
                link.fragment.as_ref().and_then(|it| snapshot.anchors(target)?.find(&it.text));
            let anchor = match place {
                Some(FragmentTarget::Heading(index)) => {
                    Some(github_slug(&snapshot.document(target).headings[index].text).into())
                }
                _ => None,
            };
            let inside = note.text()[link.span]
                .trim_start_matches('!')
                .strip_prefix("[[")?
                .strip_suffix("]]")?;
            let destination = inside.split('|').next()?.trim_end_matches('\\').trim().to_owned();
            Some(ResolvedLink { destination, uri: note.view.file_uri(target)?, anchor })
        },
    );
    Ok(links.collect())
}
