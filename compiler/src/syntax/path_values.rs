//! YAML values that refer to a file without being links.

use super::{
    Document, Found, Link, LinkPlace, LinkSyntax, Node, Quoting, Scalar, base, yaml_links,
};
use crate::paths;
use crate::text::Span;

/// These hold a note's own names.
const OWN_KEYS: [&str; 8] =
    ["title", "aliases", "tags", "id", "slug", "url", "permalink", "redirect_from"];

impl Document {
    /// The frontmatter values that could be the path of a file, such as `cover: img/boat.png`, and
    /// the stamp that names an archived note's successor.
    pub(crate) fn path_values(&self) -> Vec<Link> {
        let mut links = Vec::new();
        for entry in self.entries().iter().filter(|entry| !OWN_KEYS.contains(&&*entry.key)) {
            if entry.key == "wikic" {
                let successor = entry.value.get("archived").and_then(|it| it.get("successor"));
                successor.into_iter().for_each(|node| {
                    node.for_each_scalar(&mut |span, it| {
                        links.extend(value(LinkSyntax::Wiki, span, it))
                    });
                });
                continue;
            }
            entry.value.for_each_scalar(&mut |span, scalar| {
                if is_like_a_path(&scalar.text) {
                    links.extend(value(LinkSyntax::Value, span, scalar));
                }
            });
        }
        links
    }
}

fn is_like_a_path(text: &str) -> bool {
    let Some((_, extension)) = paths::file_name(text).rsplit_once('.') else { return false };
    extension.contains(char::is_alphabetic)
        && extension.chars().all(char::is_alphanumeric)
        && !text.contains("://")
}

fn value(syntax: LinkSyntax, span: Span, scalar: &Scalar) -> Option<Link> {
    let quotes = match scalar.quoting {
        Quoting::Plain => 0,
        Quoting::Single | Quoting::Double => 1,
        _ => return None,
    };
    // What is shorter than its value is an alias, and the value is found at its anchor.
    if scalar.text.contains("[[") || span.len() < scalar.text.len() + 2 * quotes {
        return None;
    }
    let source = Span::new(span.start() + quotes, span.end() - quotes);
    let link = Link::plain(syntax, source, scalar.text.clone());
    Some(Link { place: LinkPlace::Frontmatter(scalar.quoting), is_optional: true, ..link })
}

/// The links in the strings of a whole YAML file, and in the formulas among them.
pub(crate) fn links_in_yaml(text: &str, root: &Node) -> Vec<Link> {
    let mut found = Found::default();
    root.for_each_scalar(&mut |span, scalar| {
        if text[span].contains("[[") {
            yaml_links::scan_string(text, span, scalar.quoting, &mut found);
        }
    });
    let in_formulas = base::links(text, root).into_iter();
    let mut links =
        Vec::from_iter(found.links.into_iter().filter(Link::is_wiki).chain(in_formulas));
    links.sort_by_key(|link| link.target_span);
    links.dedup_by_key(|link| link.target_span);
    links
}
