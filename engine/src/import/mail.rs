//! A mail in MIME form, with its attachments.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::UTF_8;
use jiff::Timestamp;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::{
    Addr, Encoding, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType,
};
use regex::bytes::{Captures, Regex};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::{charset, html};
use crate::evidence::signals::domain_of;
use crate::evidence::source::{Kind, NewSource};
use crate::hash::hex;

/// Also bounds how deeply mails can be nested in each other.
const MOST_PARTS: usize = 500;
const MOST_RECIPIENTS: usize = 50;

/// The mail, and then what came with it.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<NewSource>, String> {
    let bytes = as_sent(bytes)?;
    let is_part =
        |line: &&[u8]| line.get(..13).is_some_and(|it| it.eq_ignore_ascii_case(b"content-type:"));
    if bytes.split(|byte| *byte == b'\n').filter(is_part).count() > MOST_PARTS {
        return Err(format!("it has more than {MOST_PARTS} parts"));
    }
    let message = parse(&bytes)?;
    let mended = with_utf8_headers(&message);
    let message = mended.as_deref().map_or(Ok(message), parse)?;
    if is_unclosed(&message) || message.parts.iter().any(|part| part.is_encoding_problem) {
        return Err("it is cut off, or a part of it is not in the encoding that it declares".into());
    }
    let mut sources = vec![mail(&message)];
    let mut enclosing = vec![&message];
    while let Some(message) = enclosing.pop() {
        for part in message.attachments() {
            let attachment = match &part.body {
                PartType::Message(forwarded) => {
                    enclosing.push(forwarded);
                    forwarded_mail(forwarded)
                }
                _ => attachment(message, part),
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

fn parse(bytes: &[u8]) -> Result<Message<'_>, &'static str> {
    let message = MessageParser::default().parse(bytes).filter(has_mail_headers);
    message.ok_or("it is not a mail: it starts with no `From`, `Subject` or `Message-ID`")
}

/// Undoes what an editor does to a mail: UTF-16, a byte order mark, and lone carriage returns.
fn as_sent(bytes: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    let mut bytes = match charset::marked_encoding(bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => Cow::Borrowed(&bytes[mark..]),
        Some(_) => Cow::Owned(charset::decode(bytes)?.into_bytes()),
        None => Cow::Borrowed(bytes),
    };
    if !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Ok(bytes)
}

/// The mail anew, if a header has raw bytes of an older encoding. The bodies stay as they are.
fn with_utf8_headers(message: &Message) -> Option<Vec<u8>> {
    let raw = &*message.raw_message;
    let (mut parts, mut next) = (Vec::from_iter(&message.parts), 0);
    while let Some(part) = parts.get(next).copied() {
        if let (PartType::Message(forwarded), Encoding::None) = (&part.body, part.encoding) {
            parts.extend(&forwarded.parts);
        }
        next += 1;
    }
    let mut headers =
        Vec::from_iter(parts.iter().map(|it| it.offset_header as usize..it.offset_body as usize));
    headers.retain(|it| raw.get(it.clone()).is_some_and(|it| std::str::from_utf8(it).is_err()));
    headers.sort_by_key(|it| it.start);
    headers.first()?;
    let labels = parts.iter().filter_map(|part| attribute(part, "charset"));
    let declared = labels
        .filter_map(|label| encoding_rs::Encoding::for_label(label.as_bytes()))
        .find(|it| it.is_ascii_compatible() && *it != UTF_8);
    let encoding = declared.unwrap_or_else(|| charset::guess(raw));
    let (mut mended, mut done) = (Vec::new(), 0);
    for header in headers {
        mended.extend(raw.get(done..header.start)?);
        done = header.end;
        for line in raw[header].split_inclusive(|byte| *byte == b'\n') {
            mended.extend(charset::decode_as(line, encoding).bytes());
        }
    }
    mended.extend(&raw[done..]);
    Some(mended)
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
    let mut kept = Vec::from_iter(all.by_ref().take(MOST_RECIPIENTS).map(String::from));
    let first_domain = kept.first().and_then(|it| domain_of(it));
    kept.extend(all.find(|it| domain_of(it) != first_domain).map(String::from));
    kept
}

/// The plain text, and the HTML's too if the plain part lacks most of its words, as a stub does.
fn body(message: &Message) -> String {
    let joined = |ids: &[u32]| {
        let parts = ids.iter().filter_map(|id| message.parts.get(*id as usize));
        Vec::from_iter(parts.filter_map(|part| text_of(message, part))).join("\n\n")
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
fn attachment(message: &Message, part: &MessagePart) -> NewSource {
    let name = part.attachment_name().unwrap_or("(unnamed attachment)");
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_text = matches!(
        &*extension,
        "txt" | "md" | "csv" | "tsv" | "json" | "xml" | "ics" | "vtt" | "log"
    );
    let text = text_of(message, part)
        .or_else(|| charset::decode(part.contents()).ok().filter(|_| is_text));
    let media_type = part.content_type().map_or("unknown type".into(), |it| {
        format!("{}/{}", it.ctype(), it.subtype().unwrap_or("*"))
    });
    let (size, hash) = (part.contents().len(), hex(&Sha256::digest(part.contents())));
    NewSource {
        not_stored: text.is_none().then(|| format!("{media_type}, {size} bytes, SHA-256 {hash}")),
        ..NewSource::new(Kind::Attachment, name, &text.unwrap_or_default())
    }
}

fn attribute<'a>(part: &'a MessagePart, name: &str) -> Option<&'a str> {
    part.content_type()?.attribute(name)
}

fn text_of(message: &Message, part: &MessagePart) -> Option<String> {
    let (PartType::Text(parsed) | PartType::Html(parsed)) = &part.body else { return None };
    let text = decoded(message, part).unwrap_or_else(|| parsed.to_string());
    let is = |name, value| attribute(part, name).is_some_and(|it| it.eq_ignore_ascii_case(value));
    Some(match part.body {
        PartType::Html(_) => html::to_text(&text),
        _ if is("format", "flowed") => unflowed(&text, is("delsp", "yes")),
        _ => text,
    })
}

/// The text of a part, whose declared character set may be missing or wrong.
fn decoded(message: &Message, part: &MessagePart) -> Option<String> {
    let raw = message.raw_message.get(part.offset_body as usize..part.offset_end as usize)?;
    let bytes = match part.encoding {
        Encoding::None => Cow::Borrowed(raw),
        Encoding::QuotedPrintable => unquoted(raw),
        Encoding::Base64 => Cow::Owned(base64_decode(raw)?),
    };
    // Text in an older encoding is next to never valid UTF-8 by chance.
    if let Ok(text) = std::str::from_utf8(&bytes)
        && !text.is_ascii()
    {
        return Some(text.into());
    }
    let decoder = attribute(part, "charset").and_then(|it| charset_decoder(it.as_bytes()));
    let text = decoder.map_or_else(|| String::from_utf8_lossy(&bytes).into(), |it| it(&bytes));
    let is_wrong = text.contains(char::REPLACEMENT_CHARACTER);
    Some(is_wrong.then(|| charset::decode(&bytes).ok()).flatten().unwrap_or(text))
}

/// Decodes quoted-printable. The parser drops what follows a `=` that the sender did not encode.
fn unquoted(raw: &[u8]) -> Cow<'_, [u8]> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)=([0-9A-Fa-f]{2})|=[ \t]*(?:\r?\n|\z)|[ \t]+(\r?\n)")
            .expect("the pattern is valid")
    });
    CODE.replace_all(raw, |code: &Captures| {
        let digits = code.get(1).and_then(|it| std::str::from_utf8(it.as_bytes()).ok());
        let byte = digits.and_then(|it| u8::from_str_radix(it, 16).ok());
        let line_end = code.get(2).map_or(&[][..], |it| it.as_bytes());
        [byte.as_slice(), line_end].concat()
    })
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
        (Some(name), None) => Some(format!("{name} <>")),
        (None, address) => address.map(Into::into),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::file_hash;

    #[test]
    fn an_attachment_has_its_whole_digest_and_an_id_from_the_start_of_it() {
        let raw = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\nYWJj";
        let message = MessageParser::default().parse(raw).unwrap();
        let source = attachment(&message, message.root_part());
        let start = "application/pdf, 3 bytes, SHA-256 ba7816bf8f01cfea";
        let rest = "414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(source.not_stored, Some(format!("{start}{rest}")));
        let hash = file_hash(format!("\n\n{start}\n").as_bytes());
        assert_eq!(source.id(), format!("sha256:{hash}"));
    }
}
