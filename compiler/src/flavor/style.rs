//! How a tool writes notes, so that one which wikic writes there looks like the others.

use serde::Deserialize;

use crate::syntax::fits_wiki_link;
use crate::text::{file_names_for, is_portable_name, one_line, slug};

/// Leaves room for a number and `.md`, in any Unicode form.
const LONGEST_STEM_BYTES: usize = 160;
/// What some file system or a link cannot hold.
const NOT_IN_NAMES: &str = "\\/:*?\"<>|#^[]";

/// Folders and files start at the folder of the site.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NoteStyle {
    /// The notes are another tool's: they get no dates and no session.
    #[serde(skip)]
    pub is_foreign: bool,
    pub file_names: FileNames,
    pub title: TitlePlace,
    /// The tool shows no note without an `id`.
    pub needs_id: bool,
    pub block_lists: bool,
    pub markdown_links: bool,
    pub link_paths: LinkPaths,
    /// Its writers link to notes that they have yet to write.
    pub links_ahead: bool,
    pub new_folder: Option<String>,
    pub templates: Option<String>,
    /// For `{{date}}` and `{{time}}` in templates, as Moment.js patterns.
    pub date_format: Option<String>,
    pub time_format: Option<String>,
    pub daily: Option<DailyNotes>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DailyNotes {
    pub folder: String,
    /// A Moment.js pattern, which may hold folders.
    pub format: String,
    pub template: Option<String>,
}

/// What a file named after `Getting started` is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileNames {
    /// `getting-started`
    #[default]
    Slugs,
    /// A slug for each part between dots.
    Hierarchy,
    /// `Getting started`
    Titles,
    /// The title, with `___` for `/`.
    Namespaces,
    /// `Getting-started`
    Hyphens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TitlePlace {
    #[default]
    Heading,
    Field,
    FileName,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LinkPaths {
    #[default]
    Shortest,
    Relative,
    /// From the folder of the site.
    Absolute,
}

impl NoteStyle {
    /// wikic's own.
    pub fn plain() -> &'static NoteStyle {
        static PLAIN: std::sync::LazyLock<NoteStyle> = std::sync::LazyLock::new(NoteStyle::default);
        &PLAIN
    }

    /// The names that a new note with this title may take, in order and without end.
    pub fn file_names_for(&self, title: &str) -> Box<dyn Iterator<Item = String>> {
        let Some(stem) = self.stem_for(title) else { return Box::new(file_names_for(title)) };
        let gap = if matches!(self.file_names, FileNames::Titles | FileNames::Namespaces) {
            ' '
        } else {
            '-'
        };
        let first = format!("{stem}.md");
        Box::new(
            [first].into_iter().chain((2..).map(move |number| format!("{stem}{gap}{number}.md"))),
        )
    }

    /// Where the note in a file of this stem has its title. A name that loses some of it will not do.
    pub fn title_place(&self, stem: &str, title: &str) -> TitlePlace {
        match self.title {
            TitlePlace::FileName if stem != title && stem != self.spelled(title) => {
                TitlePlace::Heading
            }
            place => place,
        }
    }

    /// `None` if it has to be the slug.
    fn stem_for(&self, title: &str) -> Option<String> {
        let stem = match self.file_names {
            FileNames::Slugs => return None,
            FileNames::Hierarchy => {
                Vec::from_iter(title.split('.').map(slug).filter(|it| !it.is_empty())).join(".")
            }
            names => {
                let is_dropped = |it: char| {
                    NOT_IN_NAMES.contains(it) && (it, names) != ('/', FileNames::Namespaces)
                };
                self.spelled(&one_line(&title.replace(is_dropped, " ")))
            }
        };
        let stem = stem[..stem.floor_char_boundary(LONGEST_STEM_BYTES)]
            .trim_start_matches(['.', ' '])
            .trim_end();
        (fits_wiki_link(stem) && !stem.is_empty() && is_portable_name(&format!("{stem}.md")))
            .then(|| stem.into())
    }

    fn spelled(&self, title: &str) -> String {
        match self.file_names {
            FileNames::Namespaces => title.replace('/', "___"),
            FileNames::Hyphens => title.replace(' ', "-"),
            _ => title.into(),
        }
    }
}
