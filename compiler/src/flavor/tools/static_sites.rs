//! The settings of MkDocs, mdBook, Hugo and Jekyll.

use super::{Preset, Reader, at, entries, hugo_settings, items_at, path_of_url, text_at};
use crate::flavor::UrlStyle;
use crate::paths;
use crate::syntax::Node;

pub(super) fn mkdocs(reader: &mut Reader, preset: &mut Preset) {
    let (root, folder) = (reader.data(reader.marker), reader.folder);
    let docs = reader.source(&root, "docs_dir").unwrap_or("docs");
    preset.move_source(docs);
    preset.links.base_url = text_at(&root, "site_url").map(path_of_url);
    if text_at(&root, "use_directory_urls").is_some_and(|it| it.eq_ignore_ascii_case("false")) {
        preset.links.urls = Some(UrlStyle::Files);
    }
    // Either key is a mapping, or a list of names and mappings.
    let lists = ["plugins", "markdown_extensions"].map(|key| items_at(&root, key));
    for item in lists.into_iter().flatten() {
        let named = entries(Some(item)).iter().map(|it| (it.key.as_str(), &it.value));
        for (name, options) in named.chain(item.text().map(|name| (name, item))) {
            // What such a file defines, every note can use. Without it, any label may be right.
            for file in items_at(options, "auto_append").iter().filter_map(Node::text) {
                let starts = items_at(options, "base_path").iter().filter_map(Node::text);
                let places = starts.chain(["."]).map(|start| paths::join(start, file));
                let mut places = places.map(|place| paths::join(folder, &place));
                let Some(text) = places.find_map(|place| (reader.read)(&place).ok()) else {
                    preset.links.ignore.push("[*]".into());
                    continue;
                };
                let labels = text.lines().filter_map(|it| it.trim_start().split_once("]:"));
                let labels = labels.filter(|(label, _)| label.starts_with('['));
                preset.links.ignore.extend(labels.map(|(label, _)| format!("{label}]")));
            }
            if matches!(name, "mkdocstrings" | "autorefs") {
                // These define labels outside the note.
                preset.links.ignore.push("[*]".into());
            } else if matches!(name, "blog" | "material/blog") {
                let blog = text_at(options, "blog_dir").unwrap_or("blog");
                let url = format!("/{blog}/:year/:month/:day/:title/");
                preset.links.roots.insert(format!("{docs}/{blog}/posts"), url);
                preset.links.url_fields = Some(vec!["slug".into()]);
            }
        }
    }
}

pub(super) fn mdbook(reader: &mut Reader, preset: &mut Preset) {
    let root = reader.data(reader.marker);
    preset.move_source(reader.source(&root, "book.src").unwrap_or("src"));
    preset.links.base_url = text_at(&root, "output.html.site-url").map(path_of_url);
}

pub(super) fn hugo(reader: &mut Reader, preset: &mut Preset) -> bool {
    // Many programs have a `config.toml`. Zola's has `base_url`.
    if reader.marker.starts_with("config.") {
        let text = reader.text(reader.marker).to_ascii_lowercase();
        if !text.lines().any(|line| line.starts_with("baseurl")) {
            return false;
        }
    }
    let root = hugo_settings::read(reader);
    let is_on = |key| text_at(&root, key) == Some("true");
    preset.links.base_url = text_at(&root, "baseURL").map(path_of_url);
    preset.links.lowercase_urls = Some(!is_on("disablePathToLower"));
    preset.links.term_ids = Some(is_on("markup.goldmark.parser.autoDefinitionTermID"));
    if is_on("uglyURLs") {
        preset.links.urls = Some(UrlStyle::Files);
    }
    let content = reader.source(&root, "contentDir").unwrap_or("content");
    preset.move_source(content);
    // Each folder of content, with the start of its URLs.
    let mut contents = vec![(content.to_owned(), String::new())];
    let themes = items_at(&root, "theme").iter().filter_map(Node::text);
    let themes = themes.map(|it| paths::join(text_at(&root, "themesDir").unwrap_or("themes"), it));
    // A theme holds the site that shows it off, and names itself on the command line.
    let is_example = paths::join(&reader.markers.workspace, reader.folder).ends_with("exampleSite");
    for theme in themes.chain(if is_example { Some("..".to_owned()) } else { None }) {
        preset
            .links
            .roots
            .extend(["static", "assets"].map(|it| (paths::join(&theme, it), "/".into())));
    }
    for folder in items_at(&root, "staticDir").iter().filter_map(Node::text) {
        preset.links.roots.insert(folder.into(), "/".into());
    }
    for mount in items_at(&root, "module.mounts") {
        let Some((source, target)) = text_at(mount, "source").zip(text_at(mount, "target")) else {
            continue;
        };
        let (kind, url) = target.split_once('/').unwrap_or((target, ""));
        if matches!(kind, "content" | "static" | "assets") {
            preset.links.roots.insert(source.into(), format!("/{url}"));
        }
        if kind == "content" {
            preset.sources.push(source.into());
            contents.push((source.into(), String::new()));
        }
    }
    let main_language = text_at(&root, "defaultContentLanguage").unwrap_or("en");
    for language in entries(at(&root, "languages")) {
        let (code, is_main) = (&language.key, language.key == main_language);
        preset.languages.insert(if is_main { 0 } else { preset.languages.len() }, code.to_string());
        let Some(folder) = text_at(&language.value, "contentDir") else { continue };
        preset.sources.push(folder.into());
        let start = if is_main { String::new() } else { format!("/{code}") };
        preset.links.roots.insert(folder.into(), format!("{start}/"));
        contents.push((folder.into(), start));
        if is_main {
            preset.second_urls.push((folder.into(), format!("/{code}")));
        }
    }
    for section in entries(at(&root, "permalinks.page").or(at(&root, "permalinks"))) {
        let Some(url) = section.value.text() else { continue };
        let url = [":slugorfilename", ":slugorcontentbasename", ":contentbasename", ":filename"]
            .iter()
            .fold(url.to_owned(), |url, name| url.replace(name, ":name"))
            .replace(":slug", ":title")
            .replace(":sections", &section.key)
            .replace(":section", &section.key);
        for (folder, start) in &contents {
            preset.links.roots.insert(paths::join(folder, &section.key), format!("{start}/{url}"));
        }
    }
    let taxonomies = match at(&root, "taxonomies") {
        Some(own) => Vec::from_iter(entries(Some(own)).iter().filter_map(|it| it.value.text())),
        None => vec!["tags", "categories"],
    };
    preset
        .links
        .ignore
        .extend(taxonomies.iter().flat_map(|it| [format!("/{it}"), format!("/{it}/*")]));
    true
}

pub(super) fn jekyll(reader: &mut Reader, preset: &mut Preset) -> bool {
    let root = reader.data(reader.marker);
    // Hexo and Jupyter Book use the same file name.
    if ["source_dir", "execute", "sphinx"].iter().any(|key| at(&root, key).is_some()) {
        return false;
    }
    let source = reader.source(&root, "source").unwrap_or(".");
    preset.move_source(source);
    preset.links.base_url = text_at(&root, "baseurl").map(path_of_url);
    let default_url = preset.links.roots.shift_remove("_posts").unwrap_or_default();
    let post_url = match text_at(&root, "permalink") {
        None | Some("date") => &default_url,
        Some("pretty") => "/:categories/:year/:month/:day/:name/",
        Some("none") => "/:categories/:name.html",
        Some(own) => own,
    };
    if post_url.ends_with('/') {
        preset.links.urls = Some(UrlStyle::Folders);
    }

    let holder = paths::join(source, text_at(&root, "collections_dir").unwrap_or_default());
    let mut add = |name: &str, url: &str| {
        let url = (url.replace(":collection", name).replace(":output_ext", ".html"))
            .replace(":title", ":name")
            .replace(":slug", ":name");
        preset.links.roots.insert(paths::join(&holder, &format!("_{name}")), url);
    };
    add("posts", post_url);
    items_at(&root, "collections")
        .iter()
        .filter_map(Node::text)
        .for_each(|name| add(name, "/:collection"));
    for collection in entries(at(&root, "collections")) {
        let usual = if collection.key == "posts" { post_url } else { "/:collection" };
        add(&collection.key, text_at(&collection.value, "permalink").unwrap_or(usual));
    }
    for default in items_at(&root, "defaults") {
        if let Some((name, url)) =
            text_at(default, "scope.type").zip(text_at(default, "values.permalink"))
        {
            add(name, url);
        }
    }
    let excluded = items_at(&root, "exclude").iter().filter_map(Node::text);
    preset.skipped.extend(excluded.map(|it| paths::join(source, it)));
    true
}
