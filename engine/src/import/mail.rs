//! A mail in MIME form, with its attachments.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::Timestamp;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::html::html_to_text;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{
    Addr, Encoding, HeaderValue, Message, MessageParser, MessagePart, MimeHeaders, PartType,
};
use regex::Regex;

use super::charset;
use crate::evidence::source::{Kind, NewSource};
use crate::hash::file_hash;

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
    let message = MessageParser::default().parse(&*bytes).filter(has_mail_headers);
    let message =
        message.ok_or("it is not a mail: it starts with no `From`, `Subject` or `Message-ID`")?;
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

/// Undoes what an editor does to a mail: UTF-16, a byte order mark, lone carriage returns, and
/// another encoding than the one in which its headers could be read.
fn as_sent(bytes: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?im)^(content-type:(?:.*\r?\n[ \t])*?.*?charset\s*=\s*"?)[\w.:-]+"#)
            .expect("the pattern is valid")
    });
    let mut bytes = Cow::Borrowed(bytes);
    let mut lines = bytes.split(|byte| matches!(byte, b'\n' | b'\r'));
    let subject = lines.find(|line| line.starts_with(b"Subject:")).unwrap_or_default();
    if charset::marked_encoding(&bytes).is_some() || std::str::from_utf8(subject).is_err() {
        let text = charset::decode(&bytes)?;
        // Parts in plain bytes are UTF-8 now, whatever they declare. Encoded parts are ASCII.
        let text =
            if text.is_ascii() { text } else { CHARSET.replace_all(&text, "${1}utf-8").into() };
        bytes = Cow::Owned(text.into_bytes());
    }
    if !bytes.contains(&b'\n') {
        bytes.to_mut().iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    Ok(bytes)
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
    let bodies = Vec::from_iter(message.text_bodies().filter_map(|part| text_of(message, part)));
    let title = message.subject().unwrap_or("(no subject)");
    let ids = |header: &HeaderValue| {
        Vec::from_iter(header.as_text_list().unwrap_or_default().iter().map(|it| it.to_string()))
    };
    let delivered_to =
        message.header_raw("Delivered-To").map(|it| it.trim().trim_matches(['<', '>']).to_owned());
    let to = message.to().into_iter().flat_map(|it| it.iter()).filter_map(Addr::address);
    let date = message.date().filter(|date| date.is_valid());
    NewSource {
        external_id: message.message_id().map(Into::into),
        timestamp: date.and_then(|date| Timestamp::from_second(date.to_timestamp()).ok()),
        link: message.header_raw("Archived-At").map(|it| it.trim().trim_matches(['<', '>']).into()),
        sender: message.from().and_then(|it| it.first()).and_then(mailbox),
        recipients: delivered_to
            .into_iter()
            .chain(to.map(Into::into))
            .take(MOST_RECIPIENTS)
            .collect(),
        answered_id: ids(message.in_reply_to())
            .into_iter()
            .next()
            .or_else(|| ids(message.references()).pop()),
        ..NewSource::new(Kind::Mail, title, &bodies.join("\n\n"))
    }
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
    let (size, hash) = (part.contents().len(), file_hash(part.contents()));
    NewSource {
        not_stored: text.is_none().then(|| format!("{media_type}, {size} bytes, SHA-256 {hash}")),
        ..NewSource::new(Kind::Attachment, name, &text.unwrap_or_default())
    }
}

fn text_of(message: &Message, part: &MessagePart) -> Option<String> {
    let (PartType::Text(decoded) | PartType::Html(decoded)) = &part.body else { return None };
    let text = redecoded(message, part, decoded).unwrap_or_else(|| decoded.to_string());
    let is = |name: &str, value: &str| {
        part.content_type()
            .and_then(|it| it.attribute(name))
            .is_some_and(|it| it.eq_ignore_ascii_case(value))
    };
    Some(match part.body {
        PartType::Html(_) => without_markup(&text),
        _ if is("format", "flowed") => unflowed(&text, is("delsp", "yes")),
        _ => text,
    })
}

/// The text of a part whose declared character set is missing or wrong.
fn redecoded(message: &Message, part: &MessagePart, decoded: &str) -> Option<String> {
    let raw = message.raw_message.get(part.offset_body as usize..part.offset_end as usize)?;
    let bytes = match part.encoding {
        Encoding::None => raw.to_vec(),
        Encoding::QuotedPrintable => quoted_printable_decode(raw)?,
        Encoding::Base64 => base64_decode(raw)?,
    };
    // Text in an older encoding is next to never valid UTF-8 by chance.
    let is_utf8 = !bytes.is_ascii() && std::str::from_utf8(&bytes).is_ok();
    let is_wrong = is_utf8 || decoded.contains(char::REPLACEMENT_CHARACTER);
    is_wrong.then(|| charset::decode(&bytes).ok()).flatten()
}

/// The parser's conversion ends lines only at `<br>` and `</p>`, and would run blocks together.
fn without_markup(html: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)<(style|script|head|template)\s[^>]*>",
            r"(?i)</?(?:p|h[1-6]|table|ul|ol|blockquote|pre|hr)(?:\s[^>]*)?/?>",
            r"(?i)(?:</?(?:div|li|tr|dt|dd)(?:\s[^>]*)?>\s*)+|<br\s[^>]*>",
            r"(?i)</t[dh]>",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let mut html = html.to_owned();
    for (pattern, new) in PATTERNS.iter().zip(["<$1>", "<br><br>", "<br>", " "]) {
        html = pattern.replace_all(&html, new).into_owned();
    }
    let text = html_to_text(&html);
    let mut lines = Vec::from_iter(text.lines().map(str::trim));
    lines.dedup_by(|next, previous| next.is_empty() && previous.is_empty());
    lines.join("\n")
}

/// Joins the lines that the sender's program broke, which end in a space (RFC 3676).
fn unflowed(text: &str, deletes_space: bool) -> String {
    let mut joined = String::new();
    let mut continues = false;
    for line in text.lines() {
        let line = if continues { line.trim_start_matches('>') } else { line };
        let line = line.strip_prefix(' ').unwrap_or(line);
        continues = line.ends_with(' ') && line != "-- ";
        joined += if continues && deletes_space { &line[..line.len() - 1] } else { line };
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
