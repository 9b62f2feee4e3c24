//! Bringing mail, transcripts and documents in as sources.

mod files;
mod html;
mod mail;
mod meeting;
mod store;

use std::path::Path;

use files::{read_bytes, to_text};
use store::Store;
pub use store::{ImportOptions, ImportStatus, Imported};
use wikic_compiler::config::PrincipalKind;
use wikic_compiler::text::lines;
use wikic_compiler::{MAX_FILE_BYTES, syntax};
use wikic_workspace::progress::Progress;

use crate::access::Caller;
use crate::engine::Engine;
use crate::evidence::{Kind, NewSource};
use crate::refusal::{Code, FoundCredential, Refusal};

const MAX_MAIL_BYTES: usize = 64 << 20;
/// Leaves room for the frontmatter.
const MAX_TEXT_BYTES: usize = MAX_FILE_BYTES - (1 << 20);

impl Engine {
    /// Makes each file one change, and gives for each its sources or why it was skipped. Fails
    /// only for what no file could get past.
    pub fn import(
        &self,
        caller: &Caller,
        files: &[impl AsRef<Path>],
        options: &ImportOptions,
        progress: &Progress,
    ) -> Result<Vec<Result<Vec<Imported>, String>>, Refusal> {
        if options.allows_secrets && caller.kind() == PrincipalKind::Agent {
            let message = "only a person can import what looks like a credential";
            return Err(Refusal::new(Code::PersonRequired, message)
                .with_remedy("leave out `--allow-secrets`, or ask a person to import the file"));
        }
        let mut store = self.read(caller, |view| Store::open(view, options))?;
        progress.begin("importing", files.len());
        let import = |file: &Path| {
            let stored = read(file, options).map(|sources| store.add(self, caller, &sources));
            progress.advance(1);
            stored.and_then(|it| {
                it.map_err(|refusal| match refusal.credentials() {
                    [FoundCredential { kind, .. }, ..] => {
                        format!("it holds a credential: {kind}; take it out, or a person can import it with `--allow-secrets`")
                    }
                    _ => refusal.message,
                })
            })
        };
        Ok(files.iter().map(AsRef::as_ref).map(import).collect())
    }
}

/// The file's own source, and then its attachments.
fn read(file: &Path, options: &ImportOptions) -> Result<Vec<NewSource>, String> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let text = || {
        let text = to_text(&read_bytes(file, 2 * MAX_TEXT_BYTES)?)?;
        Ok::<_, String>(Vec::from_iter(lines(&text)).join("\n"))
    };
    let mut sources = match extension.as_str() {
        "eml" => mail::read(&read_bytes(file, MAX_MAIL_BYTES)?)?,
        "vtt" => {
            let vtt = text()?;
            let (title, text) = meeting::read(&vtt)?;
            vec![NewSource::new(Kind::Meeting, if title.is_empty() { &name } else { title }, &text)]
        }
        "md" | "markdown" | "txt" => {
            let text = Some(text()?).filter(|it| !it.trim().is_empty()).ok_or("it is empty")?;
            // Before parsing, which takes many times the memory of the text.
            require_storable(&text)?;
            let document =
                if extension == "txt" { Default::default() } else { syntax::parse(&text) };
            vec![NewSource::new(Kind::Document, document.title().unwrap_or(&name), &text)]
        }
        _ => return Err("its name ends in none of `.eml`, `.vtt`, `.md` and `.txt`".into()),
    };
    sources.iter().try_for_each(|source| require_storable(&source.text))?;
    let own = &mut sources[0];
    own.external_id = own.external_id.take().or_else(|| options.external_id.clone());
    own.timestamp = own.timestamp.or(options.timestamp);
    own.link = own.link.take().or_else(|| options.link.clone());
    own.sender = own.sender.take().or_else(|| options.sender.clone());
    let id = own.id();
    for (number, attachment) in sources.iter_mut().enumerate().skip(1) {
        attachment.external_id = Some(format!("{id}#{number}"));
    }
    Ok(sources)
}

fn require_storable(text: &str) -> Result<(), String> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(format!("its text is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20));
    }
    Ok(())
}
