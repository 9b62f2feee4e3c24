//! The text of an HTML mail, with nothing put between its words that would get in a quote's way.
//!
//! It reads tokens and builds no tree: building one takes quadratic time in the depth of nesting.

use html5gum::{DefaultEmitter, StartTag, State, Token, Tokenizer};
use indexmap::IndexSet;
use wikic_compiler::text::one_line;
use wikic_engine::evidence::shortened_line;

const LONGEST_LABEL: usize = 80;
/// Elements whose content is not markup, and is not shown.
const UNSHOWN: [&str; 5] = ["script", "style", "title", "iframe", "noembed"];

/// The targets of its links follow the text. What a style hides is kept, so that it is assessed.
pub(super) fn to_text(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut tokens, mut page) = (Tokenizer::new_with_emitter(html, emitter), Page::default());
    let lower_case = html.to_ascii_lowercase();
    let mut ends_left = UNSHOWN.map(|name| lower_case.matches(&format!("</{name}")).count());
    while let Some(Ok(token)) = tokens.next() {
        match token {
            // Mail is read without scripts, so there is markup in it.
            Token::StartTag(tag) if &tag.name[..] == b"noscript" => tokens.set_state(State::Data),
            Token::StartTag(tag) => {
                match UNSHOWN.iter().position(|it| it.as_bytes() == &tag.name[..]) {
                    // With no end, it would swallow the rest of the mail.
                    Some(kind) if tag.self_closing || ends_left[kind] == 0 => {
                        tokens.set_state(State::Data)
                    }
                    Some(kind) => (page.is_skipped, ends_left[kind]) = (true, ends_left[kind] - 1),
                    None => page.open(&tag),
                }
            }
            Token::EndTag(tag) => page.close(&tag.name),
            Token::String(text) if !page.is_skipped => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.end_link();
    page.end_strike();
    let links = Vec::from_iter(page.links).join("\n");
    [page.text.trim_end(), &links].join("\n\n").trim_matches('\n').into()
}

#[derive(Default)]
struct Page {
    text: String,
    links: IndexSet<String>,
    /// Its target, and where its label starts.
    open_link: Option<(String, usize)>,
    /// The element that is struck out, and how many of its name are open.
    struck: Option<(Vec<u8>, usize)>,
    has_open_strike: bool,
    /// Pending output, written before the next word.
    line_breaks: usize,
    space: &'static str,
    starts_item: bool,
    mark_before_number: Option<char>,
    is_skipped: bool,
    is_preformatted: bool,
}

impl Page {
    fn open(&mut self, tag: &StartTag<()>) {
        let attribute = |name: &str| {
            let (_, value) = tag.attributes.iter().find(|it| &it.0[..] == name.as_bytes())?;
            Some(String::from_utf8_lossy(value).into_owned())
        };
        self.separate(&tag.name);
        let style = attribute("style").unwrap_or_default().to_ascii_lowercase();
        let is_empty = tag.self_closing || matches!(&tag.name[..], b"img" | b"br" | b"hr");
        let strikes =
            style.contains("line-through") || matches!(&tag.name[..], b"s" | b"del" | b"strike");
        // These need no end tag, and end where the next one starts.
        let is_sibling = matches!(&tag.name[..], b"p" | b"li" | b"td" | b"tr");
        self.struck.take_if(|(name, _)| is_sibling && name[..] == tag.name[..]);
        match &mut self.struck {
            _ if is_empty => {}
            Some((name, depth)) => *depth += usize::from(name[..] == tag.name[..]),
            None => self.struck = strikes.then(|| (tag.name.to_vec(), 1)),
        }
        match &tag.name[..] {
            b"li" => self.starts_item = true,
            b"pre" => self.is_preformatted = true,
            b"sup" => self.mark_before_number = Some('^'),
            b"sub" if self.text.ends_with(char::is_numeric) => self.mark_before_number = Some('_'),
            b"img" => attribute("alt").iter().for_each(|alt| self.write(&format!(" {alt} "))),
            b"a" => {
                self.end_link();
                self.open_link = attribute("href").map(|target| (target, self.text.len()));
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &[u8]) {
        self.is_skipped = false;
        if let Some((_, depth)) = self.struck.as_mut().filter(|it| it.0 == name) {
            *depth -= 1;
        }
        if self.struck.take_if(|it| it.1 == 0).is_some() {
            self.end_strike();
        }
        self.separate(name);
        match name {
            b"pre" => self.is_preformatted = false,
            b"sup" | b"sub" => self.mark_before_number = None,
            b"li" => self.starts_item = false,
            b"a" => self.end_link(),
            _ => {}
        }
    }

    /// What both the start and the end of an element do.
    fn separate(&mut self, name: &[u8]) {
        match name {
            b"br" => self.line_breaks = 2.min(self.line_breaks + 1),
            // A space would join `1` and `250` into one number.
            b"td" | b"th" | b"button" | b"option" => self.space = "\t",
            b"div" | b"li" | b"tr" | b"dt" | b"dd" | b"caption" | b"figcaption" | b"summary"
            | b"legend" | b"center" | b"address" => self.line_breaks = self.line_breaks.max(1),
            b"p" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"table" | b"ul" | b"ol"
            | b"dl" | b"blockquote" | b"pre" | b"hr" | b"header" | b"footer" | b"section"
            | b"article" | b"aside" | b"nav" | b"main" | b"figure" | b"details" | b"form"
            | b"fieldset" | b"textarea" => self.line_breaks = 2,
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        for character in text.chars() {
            if character.is_whitespace() && !self.is_preformatted {
                self.space = if self.space.is_empty() { " " } else { self.space };
                continue;
            }
            if self.line_breaks > 0 || self.struck.is_none() {
                self.end_strike();
            }
            let gap = match std::mem::take(&mut self.line_breaks) {
                0 => self.space,
                count => &"\n\n"[..count],
            };
            self.text += if self.text.is_empty() { "" } else { gap };
            self.text += if std::mem::take(&mut self.starts_item) { "- " } else { "" };
            self.space = "";
            // What is struck out must not read as if it held, on any of its lines.
            if self.struck.is_some() && !std::mem::replace(&mut self.has_open_strike, true) {
                self.text += "~~";
            }
            let is_number = character.is_numeric() || matches!(character, '-' | '−' | '+');
            self.text.extend(self.mark_before_number.take().filter(|_| is_number));
            self.text.push(character);
        }
    }

    fn end_strike(&mut self) {
        self.text += if std::mem::take(&mut self.has_open_strike) { "~~" } else { "" };
    }

    fn end_link(&mut self) {
        let Some((target, start)) = self.open_link.take() else { return };
        let (label, target) =
            (self.text[start..].trim().trim_start_matches("- "), one_line(&target));
        let is_shown = target.trim_start_matches("mailto:") == label;
        if !target.is_empty() && !target.starts_with('#') && !is_shown {
            let line = format!("{} <{target}>", shortened_line(label, LONGEST_LABEL));
            self.links.insert(line.trim_start().into());
        }
    }
}
