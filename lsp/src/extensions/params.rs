//! What several requests take.

use serde::Deserialize;
use tower_lsp_server::ls_types::Uri;

#[derive(Deserialize)]
pub(crate) struct UriParams {
    pub uri: Uri,
}
