//! Bringing mail, transcripts and documents in as sources.

mod files;
mod html;
mod mail;
mod mbox;
mod meeting;
mod transfer;

use std::path::Path;

use files::{read_bytes, to_text};
use mail::MAX_MAIL_BYTES;
use mbox::Mailbox;
use wikic_compiler::text::lines;
use wikic_compiler::{MAX_FILE_BYTES, syntax};
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::evidence::{Kind, NewSource};
use wikic_engine::import::{ImportOptions, Imported, Store};
use wikic_engine::refusal::{FoundCredential, Refusal};
use wikic_workspace::progress::Progress;

/// Leaves room for the frontmatter.
const MAX_TEXT_BYTES: usize = MAX_FILE_BYTES - (1 << 20);

/// What became of one file.
#[derive(Default)]
pub struct ImportedFile {
    pub sources: Vec<Imported>,
    /// Why it was skipped or, for a mailbox, why each mail was that is not among the sources.
    pub errors: Vec<String>,
    /// What was imported, but not whole.
    pub losses: Vec<String>,
}

/// Makes each file, and each mail of a mailbox, one change. Fails only for what no file could
/// get past.
pub fn import(
    engine: &Engine,
    caller: &Caller,
    files: &[impl AsRef<Path>],
    options: &ImportOptions,
    progress: &Progress,
) -> Result<Vec<ImportedFile>, Refusal> {
    let mut store = Store::open(engine, caller, options)?;
    progress.begin("importing", files.len());
    let import = |file: &Path| {
        let mut outcome = ImportedFile::default();
        let mut add = |place: &str, sources: Result<Vec<NewSource>, String>| {
            let sources = sources.and_then(|it| completed(it, options));
            let losses = sources.iter().flatten().filter_map(mail::loss_in);
            outcome.losses.extend(losses.map(|loss| format!("{place}{loss}")));
            match sources.and_then(|it| store.add(engine, caller, &it).map_err(cause)) {
                Ok(imported) => outcome.sources.extend(imported),
                Err(cause) => outcome.errors.push(format!("{place}{cause}")),
            }
        };
        match mailbox(file) {
            Ok(Some(mails)) => {
                for (number, mail) in (1..).zip(mails) {
                    add(&format!("mail {number}: "), mail.and_then(|it| mail::read(&it)));
                }
            }
            Ok(None) => add("", read(file)),
            Err(cause) => add("", Err(cause)),
        }
        progress.advance(1);
        outcome
    };
    Ok(files.iter().map(AsRef::as_ref).map(import).collect())
}

fn cause(refusal: Refusal) -> String {
    match refusal.credentials() {
        [FoundCredential { kind, .. }, ..] => format!(
            "it holds a credential: {kind}; take it out, or a person can import it with `--allow-secrets`"
        ),
        _ => refusal.message,
    }
}

fn extension_of(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Mail programs give a mailbox all sorts of names, or none, so its first lines decide.
fn mailbox(file: &Path) -> Result<Option<Mailbox>, String> {
    match extension_of(file).as_str() {
        "md" | "markdown" | "txt" | "vtt" => Ok(None),
        _ => Mailbox::open(file),
    }
}

/// The file's own source, and then its attachments.
fn read(file: &Path) -> Result<Vec<NewSource>, String> {
    let extension = extension_of(file);
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let text = || {
        let text = to_text(&read_bytes(file, 2 * MAX_TEXT_BYTES)?)?;
        Ok::<_, String>(Vec::from_iter(lines(&text)).join("\n"))
    };
    Ok(match extension.as_str() {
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
        "mbox" => return Err("it is not a mailbox: it does not start with a line `From …`".into()),
        _ => {
            return Err("its name ends in none of `.eml`, `.mbox`, `.vtt`, `.md` and `.txt`".into());
        }
    })
}

/// With what the options say of them, and an id for each attachment.
fn completed(
    mut sources: Vec<NewSource>,
    options: &ImportOptions,
) -> Result<Vec<NewSource>, String> {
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
