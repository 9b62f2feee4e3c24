//! What mail programs and mailing lists put into a part against its transfer encoding: a bare `=` in
//! quoted-printable, and a footer after base64. This encodes those bytes as they should have been.
//! Decoding them, and reading them as text, is left to the parser.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mail_parser::{Encoding, Message, MessagePart, MimeHeaders, PartType};

/// The mail with such parts encoded properly. `None` if it has none.
pub(super) fn conforming(message: &Message, raw: &[u8]) -> Option<Vec<u8>> {
    let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    let mut open = vec![message];
    while let Some(message) = open.pop() {
        for part in &message.parts {
            match &part.body {
                // The offsets within an encoded mail are not offsets into `raw`.
                PartType::Message(inner) if part.encoding == Encoding::None => open.push(inner),
                PartType::Multipart(_) => {}
                _ => {
                    let range = part.offset_body as usize..part.offset_end as usize;
                    let body = raw.get(range.clone()).and_then(|body| encoded_anew(part, body));
                    edits.extend(body.map(|body| (range, body)));
                }
            }
        }
    }
    if edits.is_empty() {
        return None;
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut whole, mut end) = (Vec::with_capacity(raw.len()), 0);
    for (range, body) in edits {
        whole.extend_from_slice(raw.get(end..range.start)?);
        whole.extend(body);
        end = range.end;
    }
    whole.extend_from_slice(&raw[end..]);
    Some(whole)
}

fn encoded_anew(part: &MessagePart, body: &[u8]) -> Option<Vec<u8>> {
    let encoding = part.content_transfer_encoding()?.trim();
    if encoding.eq_ignore_ascii_case("quoted-printable") {
        return Some(with_signs_escaped(body)).filter(|escaped| escaped.len() > body.len());
    }
    if !encoding.eq_ignore_ascii_case("base64") {
        return None;
    }
    let (data, footer) = body.split_at(start_of_footer(body)?);
    let mut data = data.trim_ascii_end().to_vec();
    let digits = data.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
    data.resize(data.len() + digits.next_multiple_of(4) - digits, b'=');
    // A footer is no part of an attached file.
    let is_text = part.content_type().is_none_or(|it| it.ctype().eq_ignore_ascii_case("text"));
    if is_text && part.attachment_name().is_none() {
        data.push(b'\n');
        let mut footer = footer.to_vec();
        let subtype = part.content_type().and_then(|it| it.subtype());
        if subtype.is_some_and(|it| it.eq_ignore_ascii_case("html")) {
            let text = Vec::from_iter(footer.split(|byte| *byte == b'<')).join(&b"&lt;"[..]);
            footer = [&b"<pre>"[..], &text[..], &b"</pre>"[..]].concat();
        }
        data.extend(BASE64_STANDARD.encode([&b"\n"[..], &footer[..]].concat()).bytes());
    }
    data.push(b'\n');
    Some(data)
}

/// What a `=` in quoted-printable starts.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// Nothing that an encoder writes.
    Bare,
    /// A code that is as likely to be text, as in `limit=20`.
    Doubtful,
    Encoded,
}

/// A bare `=` is itself. So is a doubtful one, in a part that has bare ones and no sure code.
fn with_signs_escaped(body: &[u8]) -> Vec<u8> {
    let places = (0..body.len()).filter(|at| body[*at] == b'=');
    let signs = Vec::from_iter(places.map(|at| sign_at(body, at)));
    let is_unencoded = signs.contains(&Sign::Bare) && !signs.contains(&Sign::Encoded);
    let (mut escaped, mut signs) = (Vec::with_capacity(body.len()), signs.into_iter());
    for byte in body {
        escaped.push(*byte);
        if *byte == b'=' && (signs.next() == Some(Sign::Bare) || is_unencoded) {
            escaped.extend_from_slice(b"3D");
        }
    }
    escaped
}

fn sign_at(body: &[u8], at: usize) -> Sign {
    let (before, rest) = (&body[..at], &body[at + 1..]);
    if before.ends_with(b"=") {
        return Sign::Bare;
    }
    if rest.iter().find(|it| !matches!(it, b' ' | b'\t' | b'\r')).is_none_or(|it| *it == b'\n') {
        return Sign::Encoded;
    }
    let digit = |at: usize| char::from(*rest.get(at)?).to_digit(16);
    let Some((high, low)) = digit(0).zip(digit(1)) else { return Sign::Bare };
    // An encoder has no cause to escape a letter or digit, but for `From` or for all of them.
    let is_alone = !rest[2..].starts_with(b"=")
        && !before.ends_with(b"\n")
        && at.checked_sub(3).is_some_and(|earlier| body[earlier] != b'=');
    let ends_line = rest.get(2).is_none_or(|it| matches!(it, b'\r' | b'\n'));
    match (high * 16 + low) as u8 {
        code if code.is_ascii_alphanumeric() && is_alone => Sign::Bare,
        b'=' | 0xA0.. => Sign::Encoded,
        b' ' if ends_line => Sign::Encoded,
        _ => Sign::Doubtful,
    }
}

fn is_encoded_text(line: &[u8]) -> bool {
    let text = BASE64_STANDARD.decode(line).ok().and_then(|it| String::from_utf8(it).ok());
    text.is_some_and(|text| text.chars().all(|it| it.is_whitespace() || !it.is_control()))
}

/// `None` if nothing follows the data, or if more data does: then the part is damaged.
fn start_of_footer(body: &[u8]) -> Option<usize> {
    /// Encoders write lines of 60 to 76 characters, and few words are as long as this.
    const FULL_LINE: usize = 40;
    let is_data =
        |line: &[u8]| line.iter().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(it));
    let (mut start, mut has_data, mut has_ended) = (0, false, false);
    let mut was_short = false;
    for whole in body.split_inclusive(|byte| *byte == b'\n') {
        let line = whole.trim_ascii();
        let is_word = line.len() > 2 && line[1..].iter().all(u8::is_ascii_lowercase);
        let is_whole = line.len() % 4 == 0;
        let goes_on = line.len() >= FULL_LINE
            || (is_whole && line.ends_with(b"="))
            || (!is_word && is_encoded_text(line));
        // Data without padding ends at a short line, or before a word that cannot be data.
        has_ended |= (was_short && (is_word || !is_whole)) || (has_data && is_word && !is_whole);
        was_short = (1..FULL_LINE).contains(&line.len());
        if !is_data(line) || (has_ended && !line.is_empty() && !goes_on) {
            let mut later = body[start..].split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
            let is_rule = |line: &[u8]| line.iter().all(|byte| *byte == b'=');
            let has_more = later.any(|it| it.len() >= FULL_LINE && is_data(it) && !is_rule(it));
            // A long line without a space is data with a wrong byte, unless it is a rule or an address.
            let digits = line.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
            let is_damaged = !has_ended && digits >= FULL_LINE && !line.contains(&b' ');
            return if has_data && !has_more && !is_damaged { Some(start) } else { None };
        }
        has_ended = has_data && line.is_empty() || line.ends_with(b"=");
        has_data |= !line.is_empty();
        start += whole.len();
    }
    None
}
