//! The settings of VitePress and Docusaurus. They are programs, so only literal values are read.

use super::{Preset, Reader};
use crate::paths;
use crate::syntax::{Node, pattern};

pub(super) fn vitepress(reader: &mut Reader, preset: &mut Preset) {
    let names = ["config.ts", "config.mts", "config.js", "config.mjs", "config/index.ts"];
    let script =
        without_comments(&names.map(|name| reader.text(&format!(".vitepress/{name}"))).concat());
    let source = string(&script, "srcDir").unwrap_or_else(|| ".".into());
    preset.move_source(&source);
    preset.links.roots.shift_remove("public");
    preset.links.roots.insert(paths::join(&source, "public"), "/".into());
    let settings = objects_after(&script, r"defineConfig\w*\(|export\s+default").next();
    preset.links.base_url = settings.and_then(|it| string(&it, "base"));
    // `rewrites: { 'en/:rest*': ':rest*' }`
    let rewrite = pattern(r#"['"]([^'":]+)/:\w+\*['"]\s*:\s*['"]([^'":]*):\w+\*['"]"#);
    for found in rewrite.captures_iter(&script) {
        preset.links.roots.insert(paths::join(&source, &found[1]), format!("/{}", &found[2]));
    }
}

pub(super) fn docusaurus(reader: &mut Reader, preset: &mut Preset) {
    let script = without_comments(&reader.text(reader.marker));
    preset.links.base_url = base_url(&script);
    let mut docs_url = "/docs".to_owned();
    for (plugin, dates) in [("docs", ""), ("blog", "/:year/:month/:day/:name")] {
        let opener = format!(r#"\b{plugin}\s*:|content-{plugin}['"]\s*,"#);
        for options in objects_after(&script, &opener) {
            let (folder, url) = (string(&options, "path"), string(&options, "routeBasePath"));
            if folder.is_none() && url.is_none() {
                continue;
            }
            let folder = folder.unwrap_or_else(|| plugin.into());
            let url = format!("/{}", url.as_deref().unwrap_or(plugin).trim_matches('/'));
            if plugin == "docs" && string(&options, "id").is_none_or(|id| id == "default") {
                docs_url.clone_from(&url);
                let current =
                    preset.translations.iter_mut().filter(|it| it.0.ends_with("/current"));
                current.for_each(|(_, original)| original.clone_from(&folder));
            }
            preset.sources.push(folder.clone());
            preset.links.roots.insert(folder, url + dates);
        }
    }
    let versions = reader.data("versions.json");
    for (index, version) in versions.items().iter().filter_map(Node::text).enumerate() {
        let folder = format!("versioned_docs/version-{version}");
        preset.links.roots.insert(folder.clone(), format!("{docs_url}/{version}"));
        if index == 0 {
            preset.second_urls.push((folder, docs_url.clone()));
            preset.second_urls.push(("docs".into(), format!("{docs_url}/next")));
        }
    }
}

/// It often depends on where the site is built: `preview ? '/' : '/project/'`. A link is tried with
/// and without it, so the longest choice serves both.
fn base_url(script: &str) -> Option<String> {
    let (setting, path) =
        (pattern(r#"\bbaseUrl['"]?\s*[:=]([^,;]*)"#), pattern(r#"['"`](/[^'"`$]*)['"`]"#));
    let values = setting.captures_iter(script).filter_map(|it| it.get(1));
    let choices = values.flat_map(|it| path.captures_iter(it.as_str())).map(|it| it[1].to_owned());
    choices.max_by_key(String::len)
}

fn without_comments(script: &str) -> String {
    let string = r#"'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`]*`"#;
    pattern(&format!(r"({string})|//.*|(?s:/\*.*?\*/)")).replace_all(script, "$1").into_owned()
}

/// The first `key: 'value'`.
fn string(script: &str, key: &str) -> Option<String> {
    let entry = pattern(&format!(r#"\b{key}['"]?\s*:\s*['"`]([^'"`$]*)['"`]"#));
    Some(entry.captures(script)?[1].into())
}

/// The source of each object that follows a match of `opener`, without the objects within it.
fn objects_after<'a>(script: &'a str, opener: &str) -> impl Iterator<Item = String> + use<'a> {
    let opener = pattern(&format!(r"(?:{opener})[\s(]*\{{"));
    let starts = Vec::from_iter(opener.find_iter(script).map(|it| it.end()));
    starts.into_iter().map(|start| {
        let (mut depth, mut own) = (0, String::new());
        for character in script[start..].chars() {
            match character {
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                '{' => depth += 1,
                _ if depth == 0 => own.push(character),
                _ => {}
            }
        }
        own
    })
}
