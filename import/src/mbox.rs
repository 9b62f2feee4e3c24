//! A mailbox: mails one after the other, each under a line such as `From ana Wed Jul  1 10:00:00 2026`.
//!
//! mail-parser's reader starts a mail at every line that begins with "From ", and many programs do
//! not escape those in a text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use wikic_compiler::text::Encoding;
use wikic_workspace::disk;

use super::files::read_bytes;
use super::mail::{MAX_MAIL_BYTES, as_sent};

const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

/// Reads one mail at a time, so a mailbox may have any size.
pub(super) struct Mailbox {
    reader: Box<dyn BufRead>,
    /// The byte order mark of the file, which holds for each of its mails.
    mark: &'static [u8],
    /// The first line of the next mail.
    next_line: Vec<u8>,
}

impl Mailbox {
    /// `None` if the file does not start as a mailbox does.
    pub(super) fn open(file: &Path) -> Result<Option<Mailbox>, String> {
        let cause = |error| disk::cause(&error);
        if !file.metadata().map_err(cause)?.is_file() {
            return Ok(None);
        }
        let mut reader = BufReader::new(File::open(file).map_err(cause)?);
        let start = reader.fill_buf().map_err(cause)?;
        let is_marked = Encoding::of(start) != Encoding::Utf8;
        let has_lone_returns = start.starts_with(b"From ") && !start.contains(&b'\n');
        let mut mailbox = Mailbox { reader: Box::new(reader), mark: b"", next_line: Vec::new() };
        if is_marked || has_lone_returns {
            let bytes = as_sent(&read_bytes(file, MAX_MAIL_BYTES)?, is_marked)?.into_owned();
            mailbox.reader = Box::new(io::Cursor::new(bytes));
            mailbox.mark = if is_marked { UTF8_MARK } else { b"" };
        }
        let mut first = mailbox.line().map_err(cause)?;
        while !first.is_empty() && first.trim_ascii().is_empty() {
            first = mailbox.line().map_err(cause)?;
        }
        mailbox.next_line = mailbox.line().map_err(cause)?;
        let is_mailbox = first.starts_with(b"From ") && is_header(&mailbox.next_line);
        Ok(if is_mailbox { Some(mailbox) } else { None })
    }

    /// Empty at the end of the file.
    fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        self.reader.by_ref().take(MAX_MAIL_BYTES as u64).read_until(b'\n', &mut line)?;
        Ok(line)
    }

    /// It stops growing once it is past the limit.
    fn mail(&mut self, mut line: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut mail = self.mark.to_vec();
        while !line.is_empty() {
            let next = self.line()?;
            if is_separator(&line) && is_header(&next) {
                self.next_line = next;
                break;
            }
            let quotes = line.iter().take_while(|byte| **byte == b'>').count();
            let is_escaped = quotes > 0 && line[quotes..].starts_with(b"From ");
            if mail.len() <= MAX_MAIL_BYTES {
                mail.extend_from_slice(&line[usize::from(is_escaped)..]);
            }
            line = next;
        }
        // The empty line after a mail belongs to the mailbox.
        if mail.ends_with(b"\n\n") {
            mail.pop();
        } else if mail.ends_with(b"\n\r\n") {
            mail.truncate(mail.len() - 2);
        }
        Ok(mail)
    }
}

impl Iterator for Mailbox {
    type Item = Result<Vec<u8>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let first = std::mem::take(&mut self.next_line);
        if first.is_empty() {
            return None;
        }
        Some(match self.mail(first) {
            Ok(mail) if mail.len() > MAX_MAIL_BYTES => {
                Err(format!("it is larger than the limit of {} MiB", MAX_MAIL_BYTES >> 20))
            }
            read => read.map_err(|error| disk::cause(&error)),
        })
    }
}

fn is_separator(line: &[u8]) -> bool {
    static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u) \A From\ (?: \S* \s* \z
            | .* \b (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) ,? \s .* \d:\d\d )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    line.starts_with(b"From ") && SEPARATOR.is_match(line)
}

fn is_header(line: &[u8]) -> bool {
    let name = line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    let length = name.count();
    length > 0 && line.get(length) == Some(&b':')
}
