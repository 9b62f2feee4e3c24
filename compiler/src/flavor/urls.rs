//! The URLs that a site publishes a file at.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::site::Root;
use super::tools::parse_toml;
use super::{Site, UrlStyle};
use crate::paths;
use crate::syntax::{Document, Node, toml_frontmatter};
use crate::text::{fold, slug};

/// What a note's frontmatter says of its URL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Address {
    /// `url` or `permalink`
    whole: Option<CompactString>,
    slug: Option<CompactString>,
    id: Option<CompactString>,
    /// `aliases` or `redirect_from`
    redirects: Vec<CompactString>,
    title: Option<CompactString>,
    date: Option<CompactString>,
    categories: Vec<CompactString>,
}

impl Address {
    pub fn of(site: &Site, document: &Document, text: &str) -> Option<Box<Address>> {
        if site.urls == UrlStyle::None {
            return None;
        }
        let toml = toml_frontmatter(text)
            .and_then(|it| parse_toml(text[it].trim().trim_matches('+')).ok());
        let field = |key: &str| toml.as_ref().map_or_else(|| document.field(key), |it| it.get(key));
        let texts = |key: &str| {
            let items = field(key).map_or(&[][..], Node::items).iter();
            Vec::from_iter(
                items
                    .filter_map(|it| it.get("created").unwrap_or(it).text())
                    .map(CompactString::from),
            )
        };
        let chosen = |keys: &[&str]| {
            let keys = keys.iter().filter(|key| site.url_fields.iter().any(|it| it == *key));
            Vec::from_iter(keys.flat_map(|key| texts(key)).filter(|it| !it.is_empty()))
        };
        Some(Box::new(Address {
            whole: chosen(&["url", "permalink"]).pop(),
            slug: chosen(&["slug"]).pop(),
            id: chosen(&["id"]).pop(),
            redirects: chosen(&["aliases", "redirect_from"]),
            title: texts("title").pop().or(document.title().map(Into::into)),
            date: texts("date").pop(),
            categories: [texts("category"), texts("categories")].concat(),
        }))
    }
}

/// The form in which URLs are compared.
pub(crate) fn url_key(url: &str) -> CompactString {
    let url = paths::join("", url);
    let is_index = matches!(paths::file_name(&url), "index" | "index.html");
    fold(&if is_index { paths::folder_of(&url) } else { &url }.replace(' ', "-"))
}

impl Site {
    /// Each URL of the file at a workspace path, the proper one first. They start with `/`, and
    /// leave out the `base_url`.
    pub(crate) fn urls_of(&self, path: &str, address: Option<&Address>) -> Vec<String> {
        if let Some((language, original)) = self.translated(path) {
            let urls = self.own_urls(&original, address).into_iter();
            return urls.map(|url| format!("/{language}{url}")).collect();
        }
        self.own_urls(path, address)
    }

    /// For a note that is a translation, its language and the path of the note that it stands for.
    pub(crate) fn translated(&self, path: &str) -> Option<(String, String)> {
        if self.translations.is_empty() || !paths::is_note(path) {
            return None;
        }
        let inside = self.path_in(&self.folder, path)?;
        self.translations.iter().find_map(|(pattern, original)| {
            let (start, end) = pattern.split_once("*/")?;
            let (language, rest) = inside.strip_prefix(start)?.split_once('/')?;
            let original = paths::join(original, paths::strip_folder(rest, end)?);
            Some((language.into(), self.path_at(&self.folder, &original)))
        })
    }

    fn is_script_page(&self, path: &str) -> bool {
        [".js", ".jsx", ".ts", ".tsx"].iter().any(|it| path.ends_with(it))
            && self.is_in_any(&self.script_pages, path)
    }

    fn own_urls(&self, path: &str, address: Option<&Address>) -> Vec<String> {
        let holds = |root: &&Root| self.path_in(&root.folder, path).is_some();
        let Some(innermost) = self.roots.iter().find(holds) else { return Vec::new() };
        let mut inside = self.path_in(&innermost.folder, path).unwrap_or_default();
        let roots = self.roots.iter().filter(|root| root.folder == innermost.folder);
        if self.is_script_page(path) {
            inside = inside.rsplit_once('.').unwrap_or_default().0.to_owned().into();
        } else if !paths::is_note(path) {
            return roots.map(|root| tidy(&format!("{}/{inside}", root.prefix()))).collect();
        }
        let unknown = Address::default();
        let address = address.unwrap_or(&unknown);
        let mut urls = match &address.whole {
            Some(url) => vec![tidy(&url.replace(":path", paths::without_note_extension(&inside)))],
            None => Vec::from_iter(roots.flat_map(|root| self.page_urls(root, &inside, address))),
        };
        let beside =
            urls.first().map_or("", |url| paths::folder_of(url.trim_end_matches('/'))).to_owned();
        urls.extend(address.redirects.iter().map(|url| match url.starts_with('/') {
            true => tidy(url),
            false => tidy(&format!("{beside}/{url}")),
        }));
        urls
    }

    /// The keys under which a page is found by URL.
    pub(crate) fn url_keys(&self, path: &str, address: Option<&Address>) -> Vec<CompactString> {
        if self.urls == UrlStyle::None || !(paths::is_note(path) || self.is_script_page(path)) {
            return Vec::new();
        }
        // Servers find `b.html` for `b`, and a URL that ends in a name is written to such a file.
        let keys = |url: String| match url.strip_suffix(".html") {
            Some(bare) => vec![url_key(&url), url_key(bare)],
            None if url.ends_with('/') => vec![url_key(&url)],
            None => vec![url_key(&url), url_key(&format!("{url}.html"))],
        };
        self.urls_of(path, address).into_iter().flat_map(keys).collect()
    }

    /// Where the file would lie that is published unchanged at a URL, which has no `base_url`.
    pub(crate) fn paths_at_url<'a>(&'a self, url: &'a str) -> impl Iterator<Item = String> + 'a {
        self.roots.iter().filter_map(move |root| {
            let inside = paths::strip_folder(url, root.prefix().trim_matches('/'))?;
            Some(self.path_at(&root.folder, inside))
        })
    }

    /// `inside` is the note's path in the root's folder.
    fn page_urls(&self, root: &Root, inside: &str, address: &Address) -> Vec<String> {
        let (stem, language) = self.split_language(paths::without_note_extension(inside));
        let (folder, file) = (paths::folder_of(stem), paths::file_name(stem));
        let is_index = ["index", "_index", "readme"].contains(&&*fold(file))
            || (self.number_prefixes && fold(file) == fold(paths::file_name(folder)));
        let ending = if self.urls == UrlStyle::Folders { "/" } else { ".html" };

        let way = if self.number_prefixes { &without_numbers(stem) } else { stem };
        let (parent, name) = (paths::folder_of(way), paths::file_name(way));
        let mut pages = match address.slug.as_ref().or(address.id.as_ref().filter(|_| !is_index)) {
            Some(slug) if slug.ends_with('/') => vec![slug.to_string()],
            Some(slug) if slug.starts_with('/') => vec![format!("{slug}{ending}")],
            // The slug of a folder's page stands for the folder, where a folder is a page.
            Some(slug) if is_index && self.sections => {
                vec![format!("{}/{slug}{ending}", paths::folder_of(parent))]
            }
            Some(slug) => vec![format!("{parent}/{slug}{ending}")],
            None if is_index => vec![format!("{parent}/")],
            None => vec![format!("{parent}/{name}{ending}")],
        };
        if fold(file) == "readme" {
            pages.push(format!("{parent}/{name}{ending}"));
        }
        let mut urls = Vec::from_iter(pages.iter().map(|page| format!("{}/{page}", root.prefix())));
        if root.url.contains(':') && file != "_index" {
            let own = if is_index && !folder.is_empty() { folder } else { stem };
            if let Some(filled) = fill(&root.url, own, address, address.date.as_deref()) {
                // Docusaurus lets a slug stand for the whole pattern.
                urls.truncate(usize::from(address.slug.is_some() && self.number_prefixes));
                urls.push(filled);
                let days =
                    address.date.iter().filter(|_| self.local_dates).flat_map(|it| days_around(it));
                urls.extend(days.filter_map(|day| fill(&root.url, own, address, Some(&day))));
            }
        }
        let finish = |url: String| {
            let url = tidy(&format!("{language}/{url}"));
            if self.lowercase_urls { url.to_lowercase().replace(' ', "-") } else { url }
        };
        urls.into_iter().map(finish).collect()
    }

    /// `about.fr` is `about` under `fr`. The first language has no folder of its own.
    fn split_language<'a>(&self, stem: &'a str) -> (&'a str, &'a str) {
        let Some((name, code)) = stem.rsplit_once('.') else { return (stem, "") };
        match self.languages.iter().position(|it| it == code) {
            Some(0) => (name, ""),
            Some(_) => (name, code),
            None => (stem, ""),
        }
    }
}

impl Root {
    /// The part of the URL before any placeholder.
    fn prefix(&self) -> &str {
        self.url.split_once(':').map_or(&self.url, |(start, _)| paths::folder_of(start))
    }
}

/// A pattern with the values of the note at `stem`. `None` if it needs a date and the note has none.
fn fill(pattern: &str, stem: &str, address: &Address, date: Option<&str>) -> Option<String> {
    let file = paths::file_name(stem);
    let in_name = split_date(file).or_else(|| split_date(stem));
    let date = date.and_then(split_date).or(in_name).map(|(date, _)| date);
    let name = address.slug.as_deref().unwrap_or(in_name.map_or(file, |(_, name)| name));
    let title = address
        .slug
        .clone()
        .or(address.title.as_deref().map(|it| slug(&it.replace(['\'', '’'], ""))));
    let categories = address.categories.iter().flat_map(|it| it.split(' '));
    let mut url = pattern
        .replace(":categories", &Vec::from_iter(categories).join("/").to_lowercase())
        .replace(":path", stem)
        .replace(":name", name)
        .replace(":title", title.as_deref().unwrap_or(name));
    for (placeholder, digits) in [(":year", 0..4), (":month", 5..7), (":day", 8..10)] {
        if url.contains(placeholder) {
            url = url.replace(placeholder, &date?[digits]);
        }
    }
    Some(url)
}

/// The days that a time with an offset can fall on in other time zones.
fn days_around(time: &str) -> Vec<String> {
    let Some((date, clock)) = time.split_at_checked(10) else { return Vec::new() };
    let Ok(date) = date.parse::<jiff::civil::Date>() else { return Vec::new() };
    if !clock.contains(['+', '-', 'Z']) {
        return Vec::new();
    }
    [date.yesterday(), date.tomorrow()].into_iter().flatten().map(|it| it.to_string()).collect()
}

/// `2024-05-01-name` as its date and its name.
fn split_date(text: &str) -> Option<(&str, &str)> {
    let (date, rest) = text.split_at_checked(10)?;
    let fits = |(at, byte): (usize, u8)| match at {
        4 | 7 => matches!(byte, b'-' | b'/'),
        _ => byte.is_ascii_digit(),
    };
    if date.bytes().enumerate().all(fits) {
        Some((date, rest.trim_start_matches(['-', '/'])))
    } else {
        None
    }
}

/// Takes `01-` off each name. What starts like a date or a version stays whole.
fn without_numbers(path: &str) -> String {
    let is_separator = |c: char| matches!(c, '-' | '_' | '.');
    let names = path.split('/').map(|name| {
        let after = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let rest = after.trim_start().trim_start_matches(is_separator).trim_start();
        let has_number = after.len() < name.len() && after.trim_start().starts_with(is_separator);
        if has_number && rest.starts_with(|c: char| !c.is_ascii_digit()) { rest } else { name }
    });
    Vec::from_iter(names).join("/")
}

/// One slash at the start and between names, and at the end if there was one.
fn tidy(url: &str) -> String {
    let path = paths::join("", url);
    format!("/{path}{}", if url.ends_with('/') && !path.is_empty() { "/" } else { "" })
}
