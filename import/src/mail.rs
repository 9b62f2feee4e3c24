//! A mail in MIME form, with its attachments.

use std::borrow::Cow;

use jiff::Timestamp;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::{Addr, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use wikic_compiler::text::{Encoding, excerpt};
use wikic_engine::evidence::{Kind, NewSource, domain_of};
use wikic_workspace::hex;

use super::{files, html, transfer};

pub(super) const MAX_MAIL_BYTES: usize = 64 << 20;
/// Also bounds how deeply mails can be nested in each other.
const MAX_PARTS: usize = 500;
const MAX_RECIPIENTS: usize = 50;

/// The mail, and then what came with it.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<NewSource>, String> {
    let is_marked = Encoding::of(bytes) != Encoding::Utf8;
    let bytes = as_sent(bytes, is_marked)?;
    let is_part =
        |line: &&[u8]| line.get(..13).is_some_and(|it| it.eq_ignore_ascii_case(b"content-type:"));
    if bytes.split(|byte| *byte == b'\n').filter(is_part).count() > MAX_PARTS {
        return Err(format!("it has more than {MAX_PARTS} parts"));
    }
    let Some(message) = MessageParser::default().parse(&*bytes).filter(has_mail_headers) else {
        files::to_text(&bytes)?;
        return Err("it is not a mail: it starts with no `From`, `Subject` or `Message-ID`".into());
    };
    let conforming = transfer::conforming(&message, &bytes);
    let message =
        conforming.as_ref().and_then(|it| MessageParser::default().parse(it)).unwrap_or(message);
    if is_unclosed(&message) || message.parts.iter().any(|part| part.is_encoding_problem) {
        return Err("it is cut off, or a part of it is not in the encoding that it declares".into());
    }
    let mut sources = vec![mail(&message)];
    let mut enclosing = vec![&message];
    while let Some(message) = enclosing.pop() {
        if is_marked && message.parts.iter().any(contradicts_mark) {
            return Err("it has a byte order mark, but a part declares another character set; \
                set that part's `charset` to `utf-8`"
                .into());
        }
        for part in message.attachments() {
            let attachment = match &part.body {
                PartType::Message(forwarded) => {
                    enclosing.push(forwarded);
                    forwarded_mail(forwarded)
                }
                _ => attachment(part, &message.raw_message),
            };
            // Whatever an attachment says of its origin, the mail's sender is the one who said so.
            let NewSource { sender, recipients, timestamp, .. } = &sources[0];
            let (sender, recipients, timestamp) = (sender.clone(), recipients.clone(), *timestamp);
            sources.push(NewSource { sender, recipients, timestamp, ..attachment });
        }
    }
    if sources.len() == 1 && sources[0].text.is_empty() && message.subject().is_none() {
        return Err("it has no subject, text or attachment".into());
    }
    Ok(sources)
}

/// Undoes what an editor does to a mail: UTF-16, a byte order mark, and lone carriage returns.
pub(super) fn as_sent(bytes: &[u8], is_marked: bool) -> Result<Cow<'_, [u8]>, String> {
    // Without a mark, each part names its own character set, and the parser decodes it.
    let mut bytes =
        if is_marked { Cow::Owned(files::to_text(bytes)?.into_bytes()) } else { bytes.into() };
    if !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Ok(bytes)
}

/// An editor that saves a mail as Unicode leaves its headers alone, so the parser would misread it.
fn contradicts_mark(part: &MessagePart) -> bool {
    let charset = part.content_type().and_then(|it| it.attribute("charset"));
    part.encoding == mail_parser::Encoding::None
        && charset.is_some_and(|it| !it.replace('-', "").eq_ignore_ascii_case("utf8"))
        && !part.contents().is_ascii()
}

/// Whether a mail of several parts ends before the line that closes the last one.
fn is_unclosed(message: &Message) -> bool {
    let kind = message.content_type().filter(|it| it.ctype().eq_ignore_ascii_case("multipart"));
    kind.and_then(|it| it.attribute("boundary")).is_some_and(|boundary| {
        let closing = format!("--{boundary}--");
        !message
            .raw_message
            .rsplit(|byte| *byte == b'\n')
            .any(|it| it.starts_with(closing.as_bytes()))
    })
}

fn has_mail_headers(message: &Message) -> bool {
    !message.parts.is_empty()
        && (message.from().is_some()
            || message.subject().is_some()
            || message.message_id().is_some())
}

fn mail(message: &Message) -> NewSource {
    let title = message.subject().unwrap_or("(no subject)");
    let ids = |header: &HeaderValue| {
        Vec::from_iter(header.as_text_list().unwrap_or_default().iter().map(|it| it.to_string()))
    };
    let date = message.date().filter(|date| date.is_valid());
    NewSource {
        external_id: message.message_id().map(Into::into),
        timestamp: date.and_then(|date| Timestamp::from_second(date.to_timestamp()).ok()),
        link: message.header_raw("Archived-At").map(|it| it.trim().trim_matches(['<', '>']).into()),
        sender: message.from().and_then(|it| it.first()).and_then(mailbox),
        recipients: recipients(message),
        answered_id: ids(message.in_reply_to())
            .into_iter()
            .next()
            .or_else(|| ids(message.references()).pop()),
        ..NewSource::new(Kind::Mail, title, &body(message))
    }
}

/// Whether a sender is external may rest on these, so a long list keeps one of another domain.
fn recipients(message: &Message) -> Vec<String> {
    let delivered_to =
        message.header_raw("Delivered-To").map(|it| it.trim().trim_matches(['<', '>']));
    let lists = [message.to(), message.cc(), message.bcc()].into_iter().flatten();
    let mut all =
        delivered_to.into_iter().chain(lists.flat_map(|it| it.iter()).filter_map(Addr::address));
    let mut kept = Vec::from_iter(all.by_ref().take(MAX_RECIPIENTS).map(String::from));
    let first_domain = kept.first().and_then(|it| domain_of(it));
    kept.extend(all.find(|it| domain_of(it) != first_domain).map(String::from));
    kept
}

/// The plain text, and the HTML's too if the plain part lacks most of its words, as a stub does.
fn body(message: &Message) -> String {
    let joined = |ids: &[u32]| {
        let parts = ids.iter().filter_map(|id| message.parts.get(*id as usize));
        Vec::from_iter(parts.filter_map(text_of)).join("\n\n")
    };
    let words = |text: &str| {
        let prose = text.split_whitespace().filter(|it| !it.contains("://"));
        let words = prose.flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
        FxHashSet::from_iter(words.filter(|it| !it.is_empty()).map(str::to_lowercase))
    };
    let mut alternatives = message.html_body.clone();
    alternatives.retain(|id| !message.text_body.contains(id));
    let (plain, rich) = (joined(&message.text_body), joined(&alternatives));
    let wanted = words(&rich);
    let is_stub =
        !wanted.is_empty() && wanted.intersection(&words(&plain)).count() * 2 < wanted.len();
    if is_stub { format!("{}\n\n{rich}", plain.trim_end()) } else { plain }
}

fn forwarded_mail(message: &Message) -> NewSource {
    let NewSource { title, text, sender, .. } = mail(message);
    let from = sender.map(|sender| format!("From: {sender}\n\n")).unwrap_or_default();
    NewSource::new(Kind::Attachment, &title, &(from + &text))
}

/// Of one that is not text, only the name, type, size and hash are kept.
fn attachment(part: &MessagePart, raw: &[u8]) -> NewSource {
    let name = part.attachment_name().unwrap_or("(unnamed attachment)");
    let text = match marked_text(part, raw).or_else(|| text_of(part)) {
        None if is_named_as_text(name) => files::to_text(part.contents()).ok(),
        text => text,
    };
    let media_type = part.content_type().map_or("unknown type".into(), |it| {
        format!("{}/{}", it.ctype(), it.subtype().unwrap_or("*"))
    });
    let (size, hash) = (part.contents().len(), hex(&Sha256::digest(part.contents())));
    NewSource {
        not_stored: text.is_none().then(|| format!("{media_type}, {size} bytes, SHA-256 {hash}")),
        ..NewSource::new(Kind::Attachment, name, &text.unwrap_or_default())
    }
}

fn is_named_as_text(name: &str) -> bool {
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    matches!(&*extension, "txt" | "md" | "csv" | "tsv" | "json" | "xml" | "ics" | "vtt" | "log")
}

/// An attached file's byte order mark decides, as it would on the disk. The parser ignores it.
fn marked_text(part: &MessagePart, raw: &[u8]) -> Option<String> {
    if part.encoding != mail_parser::Encoding::Base64 || !part.is_text() {
        return None;
    }
    let bytes = base64_decode(raw.get(part.offset_body as usize..part.offset_end as usize)?)?;
    if Encoding::of(&bytes) == Encoding::Utf8 {
        return None;
    }
    let text = files::to_text(&bytes).ok()?;
    Some(if part.is_text_html() { html::to_text(&text) } else { text })
}

/// What of a source could not be read as text.
pub(super) fn loss_in(source: &NewSource) -> Option<String> {
    let name = excerpt(&source.title);
    if source.not_stored.is_some() && is_named_as_text(&source.title) {
        return Some(format!("`{name}` is not UTF-8, so only its name, size and hash are kept"));
    }
    let mut texts = [&source.title, &source.text].into_iter().chain(&source.sender);
    if texts.any(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
        return Some(format!("`{name}` has `�` for bytes that are not in its character set"));
    }
    None
}

fn text_of(part: &MessagePart) -> Option<String> {
    let is = |name, value| {
        let attribute = part.content_type().and_then(|it| it.attribute(name));
        attribute.is_some_and(|it| it.eq_ignore_ascii_case(value))
    };
    match &part.body {
        PartType::Html(html) => Some(html::to_text(html)),
        PartType::Text(text) if is("format", "flowed") => Some(unflowed(text, is("delsp", "yes"))),
        PartType::Text(text) => Some(text.to_string()),
        _ => None,
    }
}

/// Joins the lines that the sender's program broke, which end in a space (RFC 3676).
fn unflowed(text: &str, deletes_space: bool) -> String {
    let depth = |line: &str| line.len() - line.trim_start_matches('>').len();
    let (mut joined, mut continues) = (String::new(), false);
    let mut lines = text.lines().peekable();
    while let Some(whole) = lines.next() {
        let (marks, words) = whole.split_at(depth(whole));
        let words = words.strip_prefix(' ').unwrap_or(words);
        if !continues && !marks.is_empty() {
            joined += &whole[..whole.len() - words.len()];
        }
        let goes_on = |next: &&str| depth(next) == marks.len() && *next != "-- ";
        continues = words.ends_with(' ') && words != "-- " && lines.peek().is_some_and(goes_on);
        joined += if continues && deletes_space { &words[..words.len() - 1] } else { words };
        joined += if continues { "" } else { "\n" };
    }
    joined
}

fn mailbox(address: &Addr) -> Option<String> {
    match (address.name(), address.address()) {
        (Some(name), Some(address)) => Some(format!("{name} <{address}>")),
        // A name must not pass for the address that is missing.
        (Some(name), None) => archived_mailbox(name).or_else(|| Some(format!("{name} <>"))),
        (None, address) => address.map(Into::into),
    }
}

/// The archives of mailing lists write `ed at example.org (Ed)`.
fn archived_mailbox(written: &str) -> Option<String> {
    let (address, name) = written.strip_suffix(')')?.split_once(" (")?;
    let (user, domain) = address.split_once(" at ")?;
    let is_plain = |part: &str| part.chars().all(|it| it.is_alphanumeric() || "._+-".contains(it));
    if !is_plain(user) || !is_plain(domain) || !domain.contains('.') {
        return None;
    }
    Some(format!("{name} <{user}@{domain}>"))
}

#[cfg(test)]
mod tests {
    use wikic_workspace::ContentHash;

    use super::*;

    #[test]
    fn a_sender_is_read_as_list_archives_write_it() {
        let message = MessageParser::default().parse("From: ed at t.test (Ed)\n\nHi").unwrap();
        assert_eq!(mail(&message).sender.unwrap(), "Ed <ed@t.test>");
    }

    #[test]
    fn an_attachment_has_its_whole_digest_and_an_id_from_the_start_of_it() {
        let raw = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\nYWJj";
        let message = MessageParser::default().parse(raw).unwrap();
        let source = attachment(message.root_part(), raw.as_bytes());
        let start = "application/pdf, 3 bytes, SHA-256 ba7816bf8f01cfea";
        let rest = "414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(source.not_stored, Some(format!("{start}{rest}")));
        let hash = ContentHash::of_bytes(format!("\n\n{start}\n").as_bytes());
        assert_eq!(source.id(), format!("sha256:{hash}"));
    }
}
