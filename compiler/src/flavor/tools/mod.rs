//! Reading what a tool's own settings say about links.

mod edn;
mod hugo_settings;
mod notebooks;
mod scripts;
mod static_sites;

use super::settings::Preset;
use super::{Flavor, Markers};
use crate::paths;
use crate::syntax::{
    Entry, Node, Problem, Quoting, Scalar, Value, malformed, parse_json, parse_yaml,
};
use crate::text::{Span, line_start};

pub(crate) use notebooks::OBSIDIAN_FILES;

/// A settings file that cannot be parsed.
pub(crate) struct ToolFault {
    pub path: String,
    pub text: String,
    pub problem: Problem,
}

/// A folder of notes as a settings file names it.
#[derive(Clone, Debug)]
pub(crate) struct NamedFolder {
    pub key: &'static str,
    /// Its workspace path.
    pub folder: String,
    /// The settings file, and the place of the value in it.
    pub path: String,
    pub text: String,
    pub span: Span,
}

/// Reads files by their path from the folder of a site.
pub(super) struct Reader<'a> {
    pub folder: &'a str,
    pub marker: &'a str,
    pub markers: &'a Markers,
    pub named: &'a mut Vec<NamedFolder>,
    pub read: &'a mut dyn FnMut(&str) -> Result<String, String>,
    pub faults: &'a mut Vec<ToolFault>,
}

/// Corrects a preset. False if the marker turns out to be another tool's file.
pub(super) fn correct(flavor: Flavor, reader: &mut Reader, preset: &mut Preset) -> bool {
    match flavor {
        Flavor::Obsidian => notebooks::obsidian(reader, preset),
        Flavor::Dendron => notebooks::dendron(reader, preset),
        Flavor::Logseq => notebooks::logseq(reader, preset),
        Flavor::Mkdocs => static_sites::mkdocs(reader, preset),
        Flavor::Mdbook => static_sites::mdbook(reader, preset),
        Flavor::Hugo => return static_sites::hugo(reader, preset),
        Flavor::Jekyll => return static_sites::jekyll(reader, preset),
        Flavor::Vitepress => scripts::vitepress(reader, preset),
        Flavor::Docusaurus => scripts::docusaurus(reader, preset),
        Flavor::Plain | Flavor::GithubWiki | Flavor::GitlabWiki => {}
    }
    true
}

impl Reader<'_> {
    /// Empty if the file cannot be read.
    fn text(&mut self, name: &str) -> String {
        (self.read)(&paths::join(self.folder, name)).unwrap_or_default()
    }

    /// A file of YAML, JSON or TOML. One that is missing has no keys, and one that is broken those
    /// before its fault.
    fn data(&mut self, name: &str) -> Node {
        let text = self.text(name);
        let parse = |text: &str| match name.rsplit('.').next() {
            Some("json") => parse_json(text),
            Some("toml") => parse_toml(text).map(Some),
            _ => parse_yaml_with_repeats(text),
        };
        let root = parse(&text).unwrap_or_else(|problem| {
            const MAX_LINES_BACK: usize = 20;
            let before = |end: &usize| Some(line_start(&text, text[..*end].trim_end().len()));
            let ends = std::iter::successors(Some(line_start(&text, problem.span.start())), before);
            let root = ends.take(MAX_LINES_BACK).find_map(|end| parse(&text[..end]).ok());
            self.fault(name, text.clone(), problem);
            root.flatten()
        });
        root.unwrap_or(Node { span: Span::default(), value: Value::Map(Box::default()) })
    }

    fn fault(&mut self, name: &str, text: String, problem: Problem) {
        self.faults.push(ToolFault { path: paths::join(self.folder, name), text, problem });
    }

    /// The folder of notes at a path of keys in `root`, which is a part of the marker. It is noted,
    /// so that a check can say if there is no such folder.
    fn source<'n>(&mut self, root: &'n Node, keys: &'static str) -> Option<&'n str> {
        let (node, key) = (at(root, keys)?, keys.rsplit('.').next()?);
        let (value, text) = (node.text()?, self.text(self.marker));
        let by_search = || {
            let after = text.to_ascii_lowercase().find(&key.to_ascii_lowercase())? + key.len();
            let start = after + text[after..].find(value)?;
            Some(Span::new(start, start + value.len()))
        };
        let is_there = text.get(node.span.range()).is_some_and(|it| it.contains(value));
        let span = if is_there { node.span } else { by_search().unwrap_or_default() };
        let [folder, path] = [value, self.marker].map(|it| paths::join(self.folder, it));
        if folder != self.folder {
            self.named.push(NamedFolder { key, folder, path, text, span });
        }
        Some(value)
    }
}

/// Ruby and Python let a key appear twice, so that is no fault here. The later one is read.
fn parse_yaml_with_repeats(text: &str) -> Result<Option<Node>, Problem> {
    const MAX_REPEATS: usize = 20;
    let mut text = text.to_owned();
    for _ in 0..MAX_REPEATS {
        match parse_yaml(&text) {
            Err(problem) if problem.message.ends_with("appears twice") => {
                let key =
                    text[problem.span.range()].split(':').next().unwrap_or_default().to_owned();
                let indent = &text[line_start(&text, problem.span.start())..problem.span.start()];
                let earlier = format!("\n{indent}{key}:");
                let Some(at) = format!("\n{}", &text[..problem.span.start()]).rfind(&earlier)
                else {
                    break;
                };
                let start = at + indent.len();
                let stand_in = format!("{:_<1$}", start % 10, key.len());
                text.replace_range(start..start + key.len(), &stand_in);
            }
            parsed => return parsed,
        }
    }
    Ok(None)
}

/// The nodes have no spans.
pub(super) fn parse_toml(text: &str) -> Result<Node, Problem> {
    fn node(value: &toml::Value) -> Node {
        let entry = |(key, value): (&String, _)| Entry {
            key: key.into(),
            key_span: Span::default(),
            value: node(value),
        };
        let scalar =
            |text: &str| Value::Scalar(Scalar { text: text.into(), quoting: Quoting::Double });
        let value = match value {
            toml::Value::Table(table) => Value::Map(table.iter().map(entry).collect()),
            toml::Value::Array(items) => Value::List(items.iter().map(node).collect()),
            toml::Value::String(text) => scalar(text),
            other => scalar(&other.to_string()),
        };
        Node { span: Span::default(), value }
    }
    match toml::from_str::<toml::Table>(text) {
        Ok(table) => Ok(node(&toml::Value::Table(table))),
        Err(error) => {
            Err(malformed(text, error.span().unwrap_or_default().start, "TOML", error.message()))
        }
    }
}

/// The value at a path of keys such as `book.src`. Hugo reads keys in any letter case.
fn at<'a>(root: &'a Node, keys: &str) -> Option<&'a Node> {
    keys.split('.').try_fold(root, |node, key| {
        entries(Some(node)).iter().find(|it| it.key.eq_ignore_ascii_case(key)).map(|it| &it.value)
    })
}

fn text_at<'a>(root: &'a Node, keys: &str) -> Option<&'a str> {
    at(root, keys)?.text()
}

fn items_at<'a>(root: &'a Node, keys: &str) -> &'a [Node] {
    at(root, keys).map_or(&[], Node::items)
}

fn entries(node: Option<&Node>) -> &[Entry] {
    match node.map(|it| &it.value) {
        Some(Value::Map(entries)) => entries,
        _ => &[],
    }
}

/// The path of `https://host/path`, or `url` if it is a path already.
fn path_of_url(url: &str) -> String {
    match url.split_once("//") {
        Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path).into(),
        None => url.into(),
    }
}

impl Preset {
    /// For a tool that has one folder of notes, which its settings can name.
    fn move_source(&mut self, folder: &str) {
        let old = self.sources.pop().unwrap_or_else(|| ".".into());
        self.sources.push(folder.into());
        let url = self.links.roots.shift_remove(&old).unwrap_or_else(|| "/".into());
        self.links.roots.insert(folder.into(), url);
    }
}
