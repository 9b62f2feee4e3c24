//! The frontmatter, as a list of keys and values.

use super::Renderer;
use super::blocks::Part;
use super::limits::ITEMS;
use super::tree::{self, shown_label};
use crate::FileId;
use crate::syntax::{Entry, Node, Quoting, Value};

impl Renderer<'_> {
    pub(super) fn write_properties(&mut self, file: FileId) {
        let (document, text) = (self.snapshot.document(file), self.snapshot.text(file));
        let Some(frontmatter) = &document.frontmatter else { return };
        if frontmatter.is_partial {
            self.html.notice("The frontmatter has a fault, so it is shown as it is written.");
            self.html.markup("<pre><code>").text(&text[frontmatter.yaml]).markup("</code></pre>");
            return;
        }
        let entries = Vec::from_iter(frontmatter.entries.iter().filter(|it| has_value(&it.value)));
        if entries.is_empty() {
            return;
        }
        self.html.markup("<dl class=\"wikic-properties\">");
        for Entry { key, value, .. } in entries {
            self.html.markup("<dt>").text(key).markup("</dt><dd>");
            if key == "tags" {
                let tags =
                    document.tags(text).take_while(|it| it.1.start() < frontmatter.span.end());
                for (name, _) in tags {
                    self.write_tag(name);
                    self.html.markup(" ");
                }
            } else {
                self.write_property(file, value);
            }
            self.html.markup("</dd>");
        }
        self.html.markup("</dl>");
    }

    /// The YAML reader bounds the recursion.
    fn write_property(&mut self, file: FileId, node: &Node) {
        match &node.value {
            Value::Scalar(scalar) => match scalar.text.as_str() {
                _ if node.is_null() => {}
                "true" | "false" if scalar.quoting == Quoting::Plain => {
                    self.html.checkbox(scalar.text == "true");
                }
                words => self.write_with_links(file, node, words),
            },
            Value::List(items) => {
                let has_maps = items.iter().any(|it| matches!(it.value, Value::Map(_)));
                let separator = if has_maps { "<br>" } else { ", " };
                self.write_items(items, separator, |it, item| it.write_property(file, item));
            }
            Value::Map(entries) => self.write_items(entries, " · ", |it, entry| {
                it.write_key(&entry.key);
                it.write_property(file, &entry.value);
            }),
        }
    }

    pub(super) fn write_key(&mut self, key: &str) {
        self.html.markup("<span class=\"wikic-key\">").text(key).markup(":</span> ");
    }

    pub(super) fn write_items<T>(
        &mut self,
        items: &[T],
        separator: &'static str,
        mut write: impl FnMut(&mut Self, &T),
    ) {
        for (index, item) in items.iter().enumerate() {
            self.html.markup(if index == 0 { "" } else { separator });
            if index == ITEMS || self.html.is_full() {
                self.html.text(&format!("and {} more", items.len() - index));
                return;
            }
            write(self, item);
        }
    }

    /// `words` is the value of the scalar `node`.
    fn write_with_links(&mut self, file: FileId, node: &Node, mut words: &str) {
        let (links, text) = (&self.snapshot.document(file).links, self.snapshot.text(file));
        let first = links.partition_point(|it| it.span.start() < node.span.start());
        let within =
            links.iter().enumerate().skip(first).take_while(|it| node.span.covers(it.1.span));
        for (index, link) in within {
            // With an escape or a line break in it, the link is not spelled as in the file.
            let by_brackets = || {
                let (before, rest) = words.split_once("[[")?;
                Some((before, rest.split_once("]]")?.1))
            };
            let Some((before, after)) = words.split_once(&text[link.span]).or_else(by_brackets)
            else {
                break;
            };
            self.html.prose(before);
            let label = tree::Node::leaf(tree::Kind::Text(shown_label(link, text)), link.span);
            self.write_link(&mut Part::bare(file), index, link.is_embed, &[label]);
            words = after;
        }
        self.html.prose(words);
    }
}

fn has_value(node: &Node) -> bool {
    match &node.value {
        Value::Scalar(_) => node.text().is_some_and(|it| !it.trim().is_empty()),
        Value::List(items) => items.iter().any(has_value),
        Value::Map(entries) => !entries.is_empty(),
    }
}
