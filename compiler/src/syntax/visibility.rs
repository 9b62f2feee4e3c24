//! Who may read a note, by its own word: `wikic: { visibility: … }`.
//!
//! A stamp that is mistyped, misplaced or part of broken frontmatter may have been meant to hide the
//! note. So whatever looks like one and cannot be read with certainty is `Unclear`. So is a
//! `visibility: private` that lacks the `wikic` key.

use super::blocks::Layout;
use super::{Entry, Found, Frontmatter, Node, Value, frontmatter};
use crate::Content;
use crate::config::Visibility;
use crate::provenance::{OWN as OWN_KEY, VISIBILITY as VISIBILITY_KEY};
use crate::text::{Span, fold, lines, typo_distance};

const CONFLICT_START: &str = "<<<<<<<";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclaredVisibility {
    #[default]
    Absent,
    Stated(Visibility),
    /// With the place that raises the doubt.
    Unclear(Span),
}

impl DeclaredVisibility {
    /// What is unclear counts as the narrowest.
    pub fn effective(self) -> Visibility {
        match self {
            DeclaredVisibility::Absent => Visibility::Project,
            DeclaredVisibility::Stated(visibility) => visibility,
            DeclaredVisibility::Unclear(_) => Visibility::Private,
        }
    }

    /// Quicker than parsing, since it seldom has to read the body.
    pub fn of(content: &Content) -> DeclaredVisibility {
        let Some(text) = content.text() else { return DeclaredVisibility::without_text(content) };
        let frontmatter = frontmatter::parse(text, &mut Found::default());
        if may_name_own_key(&text[frontmatter.as_ref().map_or(0, |it| it.span.end())..]) {
            return super::parse(text).visibility;
        }
        read(text, frontmatter.as_ref(), &Layout::default())
    }

    /// For a file with no text to parse. A fault in the body leaves the frontmatter legible.
    pub(super) fn without_text(content: &Content) -> DeclaredVisibility {
        let unclear = DeclaredVisibility::Unclear(Span::default());
        match content {
            Content::Undecodable(error) if !error.preview.is_empty() => {
                let start = super::parse(&error.preview);
                if may_go_on_in_body(&error.preview, start.frontmatter.as_ref()) {
                    return unclear;
                }
                start.visibility
            }
            _ if content.is_note() => unclear,
            _ => DeclaredVisibility::Absent,
        }
    }
}

pub(super) fn read(
    text: &str,
    frontmatter: Option<&Frontmatter>,
    layout: &Layout,
) -> DeclaredVisibility {
    let entries = frontmatter.map_or(&[][..], |it| &it.entries);
    let body_start = frontmatter.map_or(0, |it| it.span.end());
    let in_broken_frontmatter = match frontmatter {
        _ if may_go_on_in_body(text, frontmatter) => stamp_line(text, text),
        Some(it) if it.is_partial => stamp_line(&text[it.yaml], text),
        _ => None,
    };
    let doubt = in_broken_frontmatter
        .or_else(|| mistyped_stamp(entries))
        .or_else(|| stamp_in_body(text, body_start, layout));
    if let Some(span) = doubt {
        return DeclaredVisibility::Unclear(span);
    }
    let own = entries.iter().find(|entry| entry.key == OWN_KEY);
    let stated = match own.and_then(|entry| entry.value.get(VISIBILITY_KEY)) {
        Some(stamp) => named_by(stamp),
        None => DeclaredVisibility::Absent,
    };
    // No tool stamps the default, so a person who has done so means the bare key otherwise.
    match entries.iter().find(|entry| is_bare_private(entry)) {
        Some(bare)
            if !matches!(
                stated,
                DeclaredVisibility::Stated(Visibility::Project | Visibility::Private)
            ) =>
        {
            DeclaredVisibility::Unclear(bare.key_span)
        }
        _ => stated,
    }
}

fn named_by(stamp: &Node) -> DeclaredVisibility {
    let name = stamp.text().unwrap_or_default().trim();
    match Visibility::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name)) {
        Some(visibility) => DeclaredVisibility::Stated(visibility),
        None => DeclaredVisibility::Unclear(stamp.span),
    }
}

/// `visibility: private`, in any likely spelling.
fn is_bare_private(entry: &Entry) -> bool {
    let is_private = |node: &Node| node.text().is_some_and(says_private);
    let has_value = match &entry.value.value {
        Value::List(items) => items.iter().any(is_private),
        _ => is_private(&entry.value),
    };
    has_value && is_spelled_like_visibility(&entry.key)
}

fn is_bare_private_line(line: &str) -> bool {
    let Some((key, value)) = line.split_once([':', '=']) else { return false };
    says_private(value) && is_spelled_like_visibility(key.trim_matches([' ', '\t', '"', '\'']))
}

fn says_private(value: &str) -> bool {
    let mut words = value.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words.next().is_some_and(|word| word.eq_ignore_ascii_case(Visibility::Private.name()))
}

fn is_spelled_like_visibility(key: &str) -> bool {
    typo_distance(VISIBILITY_KEY, &key.to_lowercase()).is_some()
}

/// Whether there is no telling where the frontmatter ends: it is opened and not recognised, or a
/// merge conflict holds one of its `---` lines.
fn may_go_on_in_body(text: &str, frontmatter: Option<&Frontmatter>) -> bool {
    let Some(frontmatter) = frontmatter else {
        return lines(text.trim_start()).next().is_some_and(is_delimiter);
    };
    frontmatter.is_partial && text[frontmatter.yaml].contains(CONFLICT_START)
}

/// `---`, its usual misspellings, the `+++` of TOML, or a conflict marker.
fn is_delimiter(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    ["--", "—", "–", "+++", CONFLICT_START, "=======", ">>>>>>>"]
        .iter()
        .any(|it| line.starts_with(it))
}

/// The first line of `part` that has to do with the stamps, where YAML cannot say what it means.
fn stamp_line(part: &str, text: &str) -> Option<Span> {
    let names_own_key = part.to_ascii_lowercase().contains(OWN_KEY);
    let is_stamp = |line: &&str| {
        starts_with_own_key(line)
            || is_bare_private_line(line)
            || (names_own_key && line.to_ascii_lowercase().contains("visib"))
    };
    lines(part).find(is_stamp).map(|line| Span::of(line, text))
}

fn starts_with_own_key(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"#`".contains(c));
    let Some((start, rest)) = line.split_at_checked(OWN_KEY.len()) else { return false };
    let rest = rest.trim_start_matches(['"', '\'', ' ', '\t']);
    start.eq_ignore_ascii_case(OWN_KEY)
        && (rest.is_empty() || rest.starts_with([':', '=', '{', ']']))
}

/// In valid YAML, a stamp with another spelling or in another place than the one that counts.
fn mistyped_stamp(entries: &[Entry]) -> Option<Span> {
    for (index, entry) in entries.iter().enumerate() {
        if entry.key != OWN_KEY {
            match foreign_stamp(entry) {
                Some(span) => return Some(span),
                None => continue,
            }
        }
        let is_mistyped = match &entry.value.value {
            // The values of the other stamps are free text, such as a session or a reason.
            Value::Map(stamps) => {
                stamps.iter().any(|it| it.key != VISIBILITY_KEY && has_visibility_key(it))
            }
            _ => mentions(&entry.value, "visib") || mentions(&entry.value, "private"),
        };
        // A line that has lost its indentation.
        let is_outdented = entries.get(index + 1).is_some_and(|next| {
            is_visibility_key(&next.key)
                && entry.value.get(VISIBILITY_KEY).is_none()
                && (entry.value.is_null() || mentions(&next.value, "private"))
        });
        if is_mistyped || is_outdented {
            return Some(entry.key_span);
        }
    }
    None
}

/// A key like `wikic` at any depth, with `private` in or below it. A merge key leads to one too.
/// The nesting limit of YAML bounds the recursion, here and below.
fn foreign_stamp(entry: &Entry) -> Option<Span> {
    let is_like_own = match entry.key.get(..OWN_KEY.len()) {
        Some(start) if start.eq_ignore_ascii_case(OWN_KEY) => true,
        _ if matches!(entry.value.value, Value::Scalar(_)) => false,
        _ => typo_distance(OWN_KEY, &fold(&entry.key)).is_some() && has_visibility_key(entry),
    };
    if is_like_own && (contains(&entry.key, "private") || mentions(&entry.value, "private")) {
        return Some(entry.key_span);
    }
    find_in_entries(&entry.value, &foreign_stamp)
}

fn has_visibility_key(entry: &Entry) -> bool {
    let below = |inner: &Entry| has_visibility_key(inner).then_some(());
    is_visibility_key(&entry.key) || find_in_entries(&entry.value, &below).is_some()
}

fn is_visibility_key(key: &str) -> bool {
    let key = key.to_lowercase();
    key.contains("visib") || key == "private" || typo_distance(VISIBILITY_KEY, &key).is_some()
}

/// Tries the entries of a map, or of the maps in a list.
fn find_in_entries<T>(node: &Node, find: &dyn Fn(&Entry) -> Option<T>) -> Option<T> {
    match &node.value {
        Value::Scalar(_) => None,
        Value::List(items) => items.iter().find_map(|item| find_in_entries(item, find)),
        Value::Map(entries) => entries.iter().find_map(find),
    }
}

/// In any key or value.
fn mentions(node: &Node, word: &str) -> bool {
    match &node.value {
        Value::Scalar(scalar) => contains(&scalar.text, word),
        Value::List(items) => items.iter().any(|item| mentions(item, word)),
        Value::Map(entries) => {
            entries.iter().any(|it| contains(&it.key, word) || mentions(&it.value, word))
        }
    }
}

fn contains(text: &str, word: &str) -> bool {
    text.to_ascii_lowercase().contains(word)
}

/// Frontmatter that something has pushed down into the body, or that lacks a `---`: lines like YAML with
/// a stamp, which start the file or touch a delimiter. Code and other prose only speak of stamps.
fn stamp_in_body(text: &str, body_start: usize, layout: &Layout) -> Option<Span> {
    let body = &text[body_start..];
    if !may_name_own_key(body) {
        return None;
    }
    let (mut stamp, mut is_delimited, mut is_narrowed) = (None, body_start == 0, false);
    for line in lines(body).filter(|line| !line.trim().is_empty()) {
        let span = Span::of(line, text);
        if is_delimiter(line) {
            is_delimited = true;
        } else if starts_with_own_key(line) && !layout.opaque.contains(span.start()) {
            stamp = Some(span);
        } else if !looks_like_yaml(line) {
            (stamp, is_delimited, is_narrowed) = (None, false, false);
        }
        is_narrowed |= stamp.is_some() && contains(line, "private");
        if is_narrowed && is_delimited {
            return stamp;
        }
    }
    None
}

fn may_name_own_key(text: &str) -> bool {
    text.contains("ikic") || text.contains("IKIC")
}

fn looks_like_yaml(line: &str) -> bool {
    line.starts_with([' ', '\t', '-']) || line.split_once(':').is_some_and(|it| !it.0.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::parse;

    #[test]
    fn a_stamp_is_read_however_yaml_spells_it() {
        for yaml in [
            "wikic: { visibility: team }",
            "\"wikic\":\n  session: private\n  visibility: ' Team '",
            "base: &base { visibility: team }\nwikic: *base",
        ] {
            let found = parse(&format!("---\n{yaml}\n---\n")).visibility;
            assert_eq!(found, DeclaredVisibility::Stated(Visibility::Team), "{yaml}");
        }
    }

    #[test]
    fn what_may_have_been_meant_to_hide_a_note_is_unclear() {
        const STAMP: &str = "wikic: { visibility: private }";
        let frontmatter = [
            "wikic: { session: a }\nSTAMP",
            "wikic: { visibility: org }\nSTAMP",
            "wikic:\n  visibility: org\n  visibility: private",
            "wikic: { visibility: private",
            "wikic:\n\tvisibility: private",
            "wikic: visibility: private",
            "title: \"open\nSTAMP",
            "{ a: b, wikic: { visibility: private }",
            "<<<<<<< ours\nwikic: { visibility: org }\n=======\nSTAMP\n>>>>>>> theirs",
            "a: b\n<<<<<<< ours\n---\n=======\n\nSTAMP\n\n>>>>>>> theirs",
            "wikic: { visibility: [private] }",
            "wikic: { visibility: { private: true } }",
            "wikic: { visibility: }",
            "wikic: { visibility: secret }",
            "wikic: { visibility:private }",
            "wikic: { Visibility: private }",
            "wikic: { visiblity: private }",
            "wikic: { private: true }",
            "wikic: private",
            "wikic:\n  - visibility: private",
            "wikic:\nvisibility: private",
            "wikic:\n  session: a\nvisibility: private",
            "wikic:\n  archived:\n    visibility: private",
            "Wikic: { visibility: private }",
            "wiki: { visibility: private }",
            "wikic.visibility: private",
            "tags:\n  STAMP",
            "base: &base { visibility: private }\nwikic: { <<: *base }",
            "<<: { STAMP }",
            "visibility: private",
            "title: A\nVisibility: 'Private'",
            "visiblity: [private]",
            "visibility: private, only Kim",
            "visibility: private\nwikic: { visibility: team }",
            "visibility: public\nvisibility: private",
            "title: a: b\nvisibility: private",
        ];
        let whole = [
            "---\ntitle: A\n\nSTAMP\n# A",
            "STAMP\n---\n# A",
            "STAMP\n\n# A",
            "--\nSTAMP\n--\n",
            "+++\n[wikic]\nvisibility = 'private'\n+++\n",
            "# A\n\n---\nwikic:\n  visibility: private\n---\n",
            "Stray\n\n---\n\nSTAMP\n\n---\n",
            "---\na: b\n---\n---\nSTAMP\n---\n",
            "<<<<<<< ours\n# A\n=======\n---\nSTAMP\n---\n>>>>>>> theirs\n",
        ];
        let fenced = frontmatter.map(|yaml| format!("---\n{yaml}\n---\n# A\n"));
        for text in fenced.iter().map(String::as_str).chain(whole) {
            for ending in ["\n", "\r\n"] {
                let text = text.replace("STAMP", STAMP).replace('\n', ending);
                assert!(
                    matches!(parse(&text).visibility, DeclaredVisibility::Unclear(_)),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn a_stated_default_frees_the_bare_key_for_other_uses() {
        let found = parse("---\nwikic: { visibility: project }\nvisibility: private\n---\n");
        assert_eq!(found.visibility, DeclaredVisibility::Stated(Visibility::Project));
    }

    #[test]
    fn other_faults_and_words_about_stamps_hide_nothing() {
        for text in [
            "---\ntitle: Using wikic: a guide\n---\n",
            "---\ngenerated: { by: wikic/0.1.0 }\ntags: [a\n---\n",
            "---\nvisibility: public\nwiki: { page: private }\n---\n",
            "---\nrepo: { visibility: private }\nrepo_visibility: private\n---\n",
            "---\nvisibility: not private\n---\nvisibility: private\n",
            "---\nwikic: { also: [private], archived: { reason: visibility } }\n---\n",
            "---\nwikic: { session: a }\n---\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
            "# A\n```yaml\n---\nwikic: { visibility: private }\n---\n```\n",
            "# A\nWrite this:\n\nwikic: { visibility: private }\n",
            "`wikic: { visibility: private }` hides a note.\n\n---\n",
        ] {
            assert_eq!(parse(text).visibility, DeclaredVisibility::Absent, "{text}");
        }
    }

    #[test]
    fn a_file_without_text_is_unclear_unless_its_start_can_be_read() {
        let of = |bytes: &[u8]| DeclaredVisibility::of(&Content::from_bytes(bytes));
        assert_eq!(of(b"# Cr\xE8me").effective(), Visibility::Project);
        assert_eq!(of(b"---\na: b\n---\nCr\xE8me").effective(), Visibility::Project);
        for bytes in [
            &b"---\nwikic: { visibility: private }\n---\nCr\xE8me"[..],
            b"---\ntitle: Cr\xE8me\nwikic: { visibility: private }\n---\n",
            b"-\0-\0-\0",
        ] {
            assert_eq!(of(bytes).effective(), Visibility::Private);
        }
    }
}
