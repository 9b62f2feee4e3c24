//! What still mentions an old name after a rename.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wikic_compiler::config::{Mem, private_owner};
use wikic_compiler::rename::{OldName, Plan};
use wikic_compiler::resolve::Resolution;
use wikic_compiler::text::{LineIndex, Span, TextEdit, apply_edits, excerpt, line_end, line_start};
use wikic_compiler::{FileId, Snapshot, paths};

use crate::git;
use crate::workspace::{Workspace, read_text};

/// Larger files are data or bundles, in which a name would be found by chance.
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    /// The workspace path after the rename. It starts with `..` for the rest of the repository.
    pub path: String,
    /// From 1.
    pub line: usize,
    pub text: String,
}

impl Leftover {
    /// One line for a message. `None` if there are none.
    pub fn summary(leftovers: &[Leftover]) -> Option<String> {
        const MAX_NAMED: usize = 20;
        let places = leftovers.iter().take(MAX_NAMED).map(|it| format!("{}:{}", it.path, it.line));
        let others = match leftovers.len().saturating_sub(MAX_NAMED) {
            _ if leftovers.is_empty() => return None,
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!("the old name still stands at {}{others}", Vec::from_iter(places).join(", ")))
    }
}

impl Workspace {
    /// Sorted. It looks at code, prose and every other text file, as the plan leaves them.
    pub fn leftovers(&self, plan: &Plan) -> Vec<Leftover> {
        let snapshot = self.snapshot();
        let own_name = self.root().file_name().unwrap_or_default().to_string_lossy();
        let names = Vec::from_iter(plan.moves.iter().flat_map(|moved| {
            OldName::all(&snapshot, moved, self.absolute(&moved.from).is_dir(), &own_name)
        }));
        if names.is_empty() {
            return Vec::new();
        }
        let search = Search { plan, names };
        let edits = FxHashMap::from_iter(plan.edits.iter().map(|it| (it.file, &it.edits[..])));
        let mut documents = Vec::from_iter(snapshot.documents());
        let sites = Vec::from_iter(self.config().mems().iter().flat_map(Mem::sites));
        let is_current = |path: &str| !sites.iter().any(|site| site.is_backup(path));
        documents.retain(|file| {
            private_owner(snapshot.path(*file)).is_none() && is_current(snapshot.path(*file))
        });
        let in_documents = snapshot.map_files(&documents, |snapshot, file| {
            search.in_document(snapshot, file, edits.get(&file).copied().unwrap_or_default())
        });

        let layout = self.layout();
        let mut others =
            [self.other_files(), self.ignored_documents(), self.tracked_files_outside()].concat();
        others.retain(|path| is_current(path));
        let in_others = others.par_iter().flat_map_iter(|path| {
            let place = layout.absolute(path);
            let found =
                if paths::is_document(path) { place.metadata() } else { place.symlink_metadata() };
            let is_small = found.is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
            let text = if is_small { read_text(layout.root(), path).ok() } else { None };
            text.map(|text| search.in_other_file(path, &text)).unwrap_or_default()
        });
        let mut found = [in_documents.concat(), in_others.collect()].concat();
        found.sort();
        found.dedup();
        found
    }

    /// The rest of the repository, such as a README that links into the workspace.
    fn tracked_files_outside(&self) -> Vec<String> {
        let inside = &self.config().folder_in_repository;
        if inside.is_empty() {
            return Vec::new();
        }
        let top = paths::relative(inside, "");
        let arguments = ["-c", "core.fsmonitor=false", "ls-files", "-z", top.as_str()];
        let mut files = git::fields(&git::run(self.root(), &arguments, &[]).unwrap_or_default());
        files.retain(|path| paths::leaves_workspace(path));
        files
    }
}

struct Search<'a> {
    plan: &'a Plan,
    names: Vec<OldName>,
}

impl Search<'_> {
    fn in_document(&self, snapshot: &Snapshot, file: FileId, edits: &[TextEdit]) -> Vec<Leftover> {
        let text = edited(snapshot.text(file), edits);
        let mut spans = self.mentions(&text);
        if spans.is_empty() {
            return Vec::new();
        }
        // A link that led somewhere has been mended already, or means another file.
        let (document, resolutions) = (snapshot.parse_as(file, &text), snapshot.resolutions(file));
        let is_in_link = |span: &Span| {
            let started = document.links.partition_point(|it| it.span.start() <= span.start());
            (0..started).rev().take(2).any(|index| {
                document.links[index].span.covers(*span)
                    && resolutions.get(index) != Some(&Resolution::Unresolved)
            })
        };
        spans.retain(|span| !is_in_link(span));
        self.lines(snapshot.path(file), &text, &spans)
    }

    fn in_other_file(&self, path: &str, text: &str) -> Vec<Leftover> {
        let own = self.plan.settings.iter().find(|it| *it.path == *path);
        let text = own.map_or(text.into(), |it| edited(&it.text, &it.edits));
        self.lines(path, &text, &self.mentions(&text))
    }

    fn mentions(&self, text: &str) -> Vec<Span> {
        let mut spans = Vec::from_iter(self.names.iter().flat_map(|name| name.mentions(text)));
        spans.sort();
        spans
    }

    fn lines(&self, path: &str, text: &str, spans: &[Span]) -> Vec<Leftover> {
        let path = self.plan.follow(path);
        let index = LineIndex::new(if spans.is_empty() { "" } else { text });
        let mut starts =
            Vec::from_iter(spans.iter().map(|it| (index.line_of(it.start()), it.start())));
        starts.dedup_by_key(|(line, _)| *line);
        let leftover = |(line, at): (usize, usize)| {
            let start = line_start(text, at).max(text.floor_char_boundary(at.saturating_sub(40)));
            let text = excerpt(text[start..line_end(text, at)].trim()).into_owned();
            Leftover { path: path.clone(), line: line + 1, text }
        };
        starts.into_iter().map(leftover).collect()
    }
}

fn edited<'a>(text: &'a str, edits: &[TextEdit]) -> Cow<'a, str> {
    if edits.is_empty() {
        return text.into();
    }
    apply_edits(text, edits).map_or(text.into(), Cow::Owned)
}
