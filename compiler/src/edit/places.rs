//! Changing the text under a heading of any level, or that of a block.

use super::outline::is_closed;
use super::sections::{LEFT_OPEN, appended, fillings, is_open, patched, replacing};
use super::{EditError, without_blank_lines};
use crate::syntax::{Document, MarkKind, parse};
use crate::text::{
    Span, TextEdit, apply_edits, fold, line_end, line_ending, line_start, lines, with_line_ending,
};

const ESCAPES: EditError = EditError::Escapes(
    "would change the note outside its own place: a heading in it has to be of a deeper level",
);
const DEEPEST_LEVEL: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// With all subheadings.
    pub body: Span,
    /// Under an H1, the text before the first section. New text with no section of its own goes there.
    pub(super) lead: Option<Span>,
    /// The headings in it are deeper than this.
    pub level: u8,
    /// Its index in `Document::sections`, if it is the whole of one.
    pub section: Option<usize>,
    /// A block's id, without the `^`.
    pub(super) id: Option<Span>,
}

#[derive(Clone, Copy)]
pub enum SectionEdit<'a> {
    Replace(&'a str),
    Append(&'a str),
    Patch { old: &'a str, new: &'a str },
}

impl<'a> SectionEdit<'a> {
    pub fn new_text(self) -> &'a str {
        let (Self::Replace(new) | Self::Append(new) | Self::Patch { new, .. }) = self;
        new
    }

    pub fn with_new_text(self, new: &'a str) -> SectionEdit<'a> {
        match self {
            Self::Replace(_) => Self::Replace(new),
            Self::Append(_) => Self::Append(new),
            Self::Patch { old, .. } => Self::Patch { old, new },
        }
    }
}

impl Place {
    /// The paragraph that a block id ends, or the list item with all that is indented under it.
    pub(super) fn of_block(document: &Document, text: &str, id: Span) -> Place {
        let above = document.headings.iter().rfind(|it| it.span.end() < id.start());
        let top = above.map_or(document.body_start(), |it| it.span.end());
        let (mut start, mut end) = (line_start(text, id.start()), line_end(text, id.end()));
        // An id on a line of its own names the whole list, table or quote above it.
        let stands_alone = text[start..id.start()].trim() == "^";
        let mut earlier = Vec::from_iter(lines(&text[top.min(start)..start]));
        while stands_alone && earlier.pop_if(|it| it.trim().is_empty()).is_some() {}
        while (stands_alone || !is_item(&text[start..]))
            && let Some(line) = earlier.pop_if(|it| !it.trim().is_empty())
        {
            start = Span::of(line, text).start();
        }
        let indent = |line: &str| line.len() - line.trim_start().len();
        if !stands_alone && is_item(&text[start..]) {
            let own = indent(&text[start..]);
            let below = lines(&text[end..]).skip(1).take_while(|it| indent(it) > own);
            end = below.last().map_or(end, |it| Span::of(it, text).end());
        }
        Place {
            body: Span::new(start, end),
            lead: None,
            level: DEEPEST_LEVEL,
            section: None,
            id: Some(id),
        }
    }

    fn region_for(&self, edit: SectionEdit) -> Span {
        let has_section = |new: &str| parse(new).sections(new).next().is_some();
        match (self.lead, edit) {
            (Some(lead), SectionEdit::Replace(new) | SectionEdit::Append(new))
                if !has_section(new) =>
            {
                lead
            }
            _ => self.body,
        }
    }
}

/// Makes all the edits, whose places must not overlap, and gives for each whether it changed
/// anything. `document` is that of `text`.
pub fn edit_places(
    text: &str,
    document: &Document,
    edits: &[(Place, SectionEdit)],
) -> Result<(String, Vec<bool>), EditError> {
    let (mut changes, mut has_changed) = (Vec::new(), Vec::new());
    for (place, edit) in edits {
        let region = place.region_for(*edit);
        let old = without_blank_lines(&text[region]);
        let new = match *edit {
            SectionEdit::Replace(new) => match place.id {
                Some(id) => with_block_id(text, id, replacing(text, old, new)),
                None => replacing(text, old, new),
            },
            SectionEdit::Append(new) => appended(text, old, new)?,
            SectionEdit::Patch { old: wanted, new } => patched(text, old, wanted, new)?,
        };
        let differs = with_line_ending(&new, "\n") != with_line_ending(old, "\n");
        has_changed.push(differs);
        changes.push((region, place.level, differs.then_some(new)));
    }
    changes.sort_by_key(|it| it.0);
    if changes.windows(2).any(|pair| pair[0].0.end() >= pair[1].0.start()) {
        return Err(ESCAPES);
    }
    let changes = Vec::from_iter(
        changes.into_iter().filter_map(|(region, level, new)| Some((region, level, new?))),
    );
    let was_closed = is_closed(text);
    // Several edits get one try, since each may need another number of line endings.
    for attempt in 0..if changes.len() == 1 { 3 } else { 1 } {
        let splices =
            changes.iter().map(|(region, _, new)| fillings(text, *region, new, 1).nth(attempt));
        let Some(splices) = splices.collect::<Option<Vec<TextEdit>>>() else { break };
        let edited = apply_edits(text, &splices).ok_or(ESCAPES)?;
        let regions = changes.iter().zip(&splices).map(|((region, level, _), splice)| {
            (*region, region.len() + splice.text.len() - splice.span.len(), *level)
        });
        if keeps_the_rest(document, &parse(&edited), regions) && is_closed(&edited) >= was_closed {
            return Ok((edited, has_changed));
        }
    }
    Err(if changes.iter().any(|it| is_open(&it.2)) {
        EditError::Escapes(LEFT_OPEN)
    } else {
        ESCAPES
    })
}

/// A block keeps its id as a section keeps its heading, so that links to it hold.
fn with_block_id(text: &str, id: Span, mut new: String) -> String {
    let name = &text[id];
    let has_it =
        parse(&new).marks_of(MarkKind::BlockId).any(|it| fold(&new[it.range()]) == fold(name));
    if new.is_empty() || has_it {
        return new;
    }
    let stood_alone = text[line_start(text, id.start())..id.start()].trim() == "^";
    let last_line = new[line_start(&new, new.len())..].trim_start();
    if stood_alone || ["```", "~~~", "$$", "|"].iter().any(|it| last_line.starts_with(it)) {
        return format!("{new}{}^{name}", line_ending(text).repeat(2));
    }
    let end = if is_item(&new) { line_end(&new, 0) } else { new.len() };
    new.insert_str(end, &format!(" ^{name}"));
    new
}

/// Whether the headings outside the regions are where they were, and those inside are deep enough.
/// Each region comes with its new length and its level.
fn keeps_the_rest(
    before: &Document,
    after: &Document,
    regions: impl Iterator<Item = (Span, usize, u8)>,
) -> bool {
    let [mut old, mut new] =
        [before, after].map(|it| it.headings.iter().filter(|it| !it.nested).peekable());
    let (mut old_end, mut new_end) = (0, 0);
    let rest = (Span::empty(u32::MAX as usize), 0, 0);
    for (region, length, level) in regions.chain([rest]) {
        let moved = |offset: usize| offset - old_end + new_end;
        while let Some(kept) = old.next_if(|it| it.span.start() < region.start()) {
            let is_same = new.next().is_some_and(|it| {
                (it.span.start(), it.level, &it.text)
                    == (moved(kept.span.start()), kept.level, &kept.text)
            });
            if !is_same {
                return false;
            }
        }
        let start = moved(region.start());
        (old_end, new_end) = (region.end(), start + length);
        while old.next_if(|it| it.span.start() < old_end).is_some() {}
        while let Some(inner) = new.next_if(|it| it.span.start() < new_end) {
            if inner.level <= level || inner.span.start() < start || inner.span.end() > new_end {
                return false;
            }
        }
    }
    before.body_start() == after.body_start()
}

fn is_item(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    let after_number = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let signs: &[char] =
        if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number.strip_prefix(signs).is_some_and(|it| it.starts_with([' ', '\t']))
}
