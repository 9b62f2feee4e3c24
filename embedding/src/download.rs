//! Downloading a model from the Hugging Face hub, into the layout of its own clients.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use crate::error::ModelError;
use crate::files::{
    CONFIG_FILE, ModelFiles, OPTIONAL_FILES, REQUIRED_FILES, Source, commit_of, for_each_chunk,
    hub_home, is_plain_name, is_sha256, sha256_of, variable,
};
use crate::model::{Model, shape_of};

pub enum DownloadEvent {
    /// A file of so many bytes, or 0 if that is not known.
    Begin(usize),
    Advance(usize),
}

/// Makes sure that a model of the hub is in the cache, and whole. It asks the hub nothing if that is
/// so already, and never for a model in a folder.
pub fn download(name: &str, root: &Path, report: &dyn Fn(DownloadEvent)) -> Result<(), ModelError> {
    let Source::Hub(repository) = Source::of(name, root)? else { return Ok(()) };
    let cached = ModelFiles::find(name, root).and_then(|it| it.verify().and(Model::open(&it)));
    let damaged = match &cached {
        Err(ModelError::Damaged { file, .. }) => Some(*file),
        Err(error @ ModelError::Unsupported(_)) => return Err(error.clone()),
        _ => None,
    };
    let known = commit_of(&repository);
    let cache = |commit: String| Cache { repository: repository.clone(), commit };
    // Another client may have fetched only the files that it needs.
    if cached.is_ok() && known.clone().is_some_and(|it| cache(it).missing(None).is_empty()) {
        return Ok(());
    }
    let fetched = Hub::new(name).and_then(|hub| {
        let commit = match known {
            Some(commit) => commit,
            None => hub.newest_commit()?,
        };
        hub.fetch_all(&cache(commit), damaged, report)
    });
    match (cached, fetched) {
        (Ok(_), _) | (_, Ok(())) => Ok(()),
        (Err(ModelError::Damaged { file, cause }), Err(error)) => {
            Err(ModelError::damaged(file, format!("{cause}, and it {error}")))
        }
        (_, Err(error)) => Err(error),
    }
}

/// One commit of one model in the cache.
struct Cache {
    repository: PathBuf,
    commit: String,
}

impl Cache {
    fn path(&self, folder: &str, file: &str) -> PathBuf {
        self.repository.join(folder).join(&self.commit).join(file)
    }

    /// The config first, and the weights last.
    fn missing(&self, damaged: Option<&str>) -> Vec<&'static str> {
        let (config, large) = REQUIRED_FILES.split_at(1);
        let all = config.iter().chain(&OPTIONAL_FILES).chain(large).copied();
        let is_known =
            |file| self.path("snapshots", file).is_file() || self.path(".no_exist", file).exists();
        all.filter(|file| damaged == Some(*file) || !is_known(*file)).collect()
    }

    fn store(&self, file: &str, download: tempfile::NamedTempFile, etag: &str) -> io::Result<()> {
        let place = self.path("snapshots", file);
        create_folder_of(&place)?;
        let _ = fs::remove_file(&place);
        #[cfg(unix)]
        if is_plain_name(etag) {
            download.persist(self.repository.join("blobs").join(etag))?;
            let up = "../".repeat(2 + file.matches('/').count());
            return std::os::unix::fs::symlink(format!("{up}blobs/{etag}"), place);
        }
        let _ = etag;
        download.persist(place)?;
        Ok(())
    }
}

struct Hub<'a> {
    name: &'a str,
    endpoint: String,
    agent: Agent,
    token: Option<String>,
}

impl<'a> Hub<'a> {
    fn new(name: &'a str) -> Result<Hub<'a>, ModelError> {
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        if matches!(offline.as_str(), "1" | "on" | "yes" | "true") {
            return Err(ModelError::Download("`HF_HUB_OFFLINE` is set".into()));
        }
        let bundle = ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"].into_iter().find_map(variable);
        let mut roots = rustls_native_certs::load_native_certs().certs;
        if let Some(bundle) = bundle {
            roots.extend(
                rustls_native_certs::load_certs_from_paths(Some(bundle.as_ref()), None).certs,
            );
        }
        let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        #[allow(deprecated, reason = "its successor takes minutes to build, for a public download")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::Specific(Arc::new(roots)))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|it| it.parse().ok());
        let patience = Some(Duration::from_secs(seconds.unwrap_or(30u32).into()));
        // The agent takes its proxy from the usual variables.
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("wikic/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience);
        let token_file = variable("HF_TOKEN_PATH").map(PathBuf::from);
        let stored =
            || fs::read_to_string(token_file.or_else(|| Some(hub_home()?.join("token")))?).ok();
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Ok(Hub {
            name,
            endpoint: endpoint.trim_end_matches('/').into(),
            agent: config.build().new_agent(),
            token: variable("HF_TOKEN").or_else(stored).map(|token| token.trim().into()),
        })
    }

    fn newest_commit(&self) -> Result<String, ModelError> {
        let mut address = self.address("main", CONFIG_FILE);
        // A model that was renamed redirects to its new name.
        for _ in 0..4 {
            let response = self.head(&address)?;
            let commit = header(&response, "x-repo-commit").filter(|it| is_plain_name(it));
            match (commit, header(&response, "location")) {
                _ if response.status().as_u16() >= 400 => {
                    return Err(self.refusal(&response, CONFIG_FILE));
                }
                (Some(commit), _) => return Ok(commit.into()),
                (None, Some(path)) if path.starts_with('/') => {
                    address = format!("{}{path}", self.endpoint)
                }
                _ => break,
            }
        }
        Err(ModelError::Download(format!("{} does not answer as the hub does", self.endpoint)))
    }

    fn fetch_all(
        &self,
        cache: &Cache,
        damaged: Option<&str>,
        report: &dyn Fn(DownloadEvent),
    ) -> Result<(), ModelError> {
        let unwritable = |error: io::Error| {
            ModelError::Download(format!(
                "cannot write to `{}`: {error}",
                cache.repository.display()
            ))
        };
        for file in cache.missing(damaged) {
            let address = self.address(&cache.commit, file);
            // Only the first answer, before any redirect, has the file's hash.
            let first = self.head(&address)?;
            if first.status() == 404 && OPTIONAL_FILES.contains(&file) {
                write(&cache.path(".no_exist", file), "").map_err(unwritable)?;
                continue;
            }
            let etag = header(&first, "x-linked-etag").or_else(|| header(&first, "etag"));
            let etag = etag.unwrap_or_default().trim_start_matches("W/").trim_matches('"');
            let response =
                self.signed(self.agent.get(&address)).call().map_err(|it| self.failure(&it))?;
            if response.status() != 200 {
                return Err(self.refusal(&response, file));
            }
            let blobs = cache.repository.join("blobs");
            fs::create_dir_all(&blobs).map_err(unwritable)?;
            let mut download = new_file_in(&blobs).map_err(unwritable)?;
            report(DownloadEvent::Begin(response.body().content_length().unwrap_or(0) as usize));
            let copied = for_each_chunk(response.into_body().into_reader(), &mut |chunk| {
                report(DownloadEvent::Advance(chunk.len()));
                download.write_all(chunk)
            });
            copied.map_err(|error| ModelError::Download(format!("`{file}` broke off: {error}")))?;
            if is_sha256(etag) && sha256_of(download.path()).map_err(unwritable)? != etag {
                return Err(ModelError::Download(format!("`{file}` arrived damaged")));
            }
            cache.store(file, download, etag).map_err(unwritable)?;
            shape_of(&ModelFiles { name: self.name.into(), folder: cache.path("snapshots", "") })?;
        }
        write(&cache.repository.join("refs").join("main"), &cache.commit).map_err(unwritable)
    }

    fn address(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", self.endpoint, self.name)
    }

    fn head(&self, address: &str) -> Result<Response<Body>, ModelError> {
        let request = self.signed(self.agent.head(address)).config().max_redirects(0).build();
        request.call().map_err(|error| self.failure(&error))
    }

    fn signed(&self, request: RequestBuilder<WithoutBody>) -> RequestBuilder<WithoutBody> {
        match &self.token {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    fn failure(&self, error: &dyn Error) -> ModelError {
        ModelError::Download(format!("there is no answer from {}: {error}", self.endpoint))
    }

    fn refusal(&self, response: &Response<Body>, file: &str) -> ModelError {
        ModelError::Download(match response.status().as_u16() {
            401 | 403 | 404 if file == CONFIG_FILE => {
                "the hub has no model of that name, or gives it only for an `HF_TOKEN`".into()
            }
            404 => format!("the hub has no `{file}` for it"),
            status => format!("{} answers {status} for `{file}`", self.endpoint),
        })
    }
}

fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// Not for its owner alone, as a temporary file would be: accounts may share the cache.
fn new_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    let create = |path: &Path| fs::File::create_new(path);
    tempfile::Builder::new().suffix(".incomplete").make_in(folder, create)
}

fn create_folder_of(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    create_folder_of(path)?;
    fs::write(path, text)
}
