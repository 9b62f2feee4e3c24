//! Compiling a plan in memory, to learn what it would add to the findings.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::config::private_owner;
use wikic_compiler::graph::Node;
use wikic_compiler::rename::{self, LinkKey};
use wikic_compiler::rules::{Diagnostic, ORPHAN, Severity, UNRESOLVED_LINK};
use wikic_compiler::{Content, EntityId, FileId, Snapshot, paths};
use wikic_workspace::report::FileReport;
use wikic_workspace::{FileChange, Tentative, Workspace};

use super::faults;
use super::request::{Authority, Receipt, Request};
use crate::access::Caller;
use crate::hierarchy::Places;
use crate::plan::Plan;
use crate::refusal::{Refusal, hidden_obstacle};
use crate::view::{Indexes, View};
use crate::warning::Warning;

const MAX_WARNINGS: usize = 50;

#[derive(Default)]
pub(super) struct Outcome {
    pub faults: Vec<Refusal>,
    /// With the warnings and the stubs that go.
    pub receipt: Receipt,
    /// Whether a link in a person's note would come to mean another note.
    pub captures_persons_link: bool,
    pub link_meanings: Vec<LinkKey>,
}

/// What a file's part in the workspace is, before or after the plan.
struct State {
    file: FileId,
    report: FileReport,
    /// The findings as the caller would be shown them.
    seen: Vec<Diagnostic>,
    targets: Vec<Option<FileId>>,
}

/// Leaves the workspace as it was. The outcome tells only of what the caller may read.
pub(super) fn run(
    workspace: &mut Workspace,
    plan: &Plan,
    authority: Authority,
    request: &Request,
    indexes: &Indexes,
    caller: &Caller,
) -> Outcome {
    let stubs = linked_stubs(&View::new(workspace, indexes, caller), plan);
    let workspace = &mut Tentative::new(workspace, &plan.files);
    // Which files matter shows only by trying, so the earlier state is read after going back.
    let mut affected = workspace.apply();
    affected.extend(possible_orphans(&View::new(workspace, indexes, caller), plan));
    affected.extend(workspace.undo());
    affected.extend(possible_orphans(&View::new(workspace, indexes, caller), plan));
    let affected = Vec::from_iter(indexmap::IndexSet::<FileId>::from_iter(affected));
    let mut earlier = states(&View::new(workspace, indexes, caller), &affected);
    let mut link_meanings = meanings(&workspace.snapshot(), plan, |it| (&it.from, &it.after));
    let moved = plan.files.iter().filter_map(|file| Some((file.to.clone()?, file.from.clone()?)));
    let moved: FxHashMap<Arc<str>, Arc<str>> = moved.collect();
    // A tool has checked the hierarchy while it planned. A decision only carries texts over.
    let places = (authority == Authority::Decision)
        .then(|| Places::before(&View::new(workspace, indexes, caller), plan));
    workspace.apply();

    let view = View::new(workspace, indexes, caller)
        .with_authored(plan.authored().filter_map(|file| file.to.as_deref()));
    let snapshot = &view.snapshot;
    link_meanings.extend(meanings(snapshot, plan, |it| (&it.to, &it.before)));
    link_meanings.sort();
    link_meanings.dedup();
    let authored = FxHashSet::from_iter(plan.authored().map(|it| it.path()));
    let removes = plan.authored().any(|it| it.to.is_none());
    let (mut has_errors, mut captures_persons_link) = (false, false);
    let mut receipt = Receipt::default();
    let mut errors = Vec::new();
    let mut later = Vec::from_iter(states(&view, &affected));
    later.sort_by(|a, b| a.0.cmp(&b.0));
    for (path, mut state) in later {
        let old = earlier.remove(moved.get(&path).unwrap_or(&path));
        if let Some(old) = &old {
            let has_moves = !plan.moves.is_empty();
            keep_new(&mut state.report.diagnostics, &old.report.diagnostics, has_moves);
            keep_new(&mut state.seen, &old.seen, has_moves);
            if let Some(warning) = captured_link(&view, old, &state).filter(|_| !has_moves) {
                receipt.warnings.push(warning);
                captures_persons_link |= snapshot.head(state.file).provenance().is_persons_work();
            }
        }
        for found in [&mut state.report.diagnostics, &mut state.seen] {
            found.retain(|it| !awaits_move(snapshot, plan, &path, it));
            excuse_links(&view, state.file, authored.contains(&*path), removes, found);
        }
        let refuses = |it: &Diagnostic| {
            it.severity == Severity::Error && !request.tolerated.contains(&it.rule)
        };
        receipt.warnings.extend(take_undecided(&mut state, plan));
        state.report.diagnostics.retain(refuses);
        has_errors |= stands_in_the_way(&view, &state);
        state.report.diagnostics.clear();
        let (new_errors, others) = state.seen.into_iter().partition(refuses);
        let mut warnings = FileReport { diagnostics: others, ..state.report.clone() };
        warnings.diagnostics.retain(|it| it.severity >= Severity::Warning);
        receipt.warnings.extend(warnings.findings().map(Warning::Finding));
        errors.extend(
            Some(FileReport { diagnostics: new_errors, ..state.report })
                .filter(|it| !it.diagnostics.is_empty()),
        );
    }
    receipt.orphan_stubs_removed = gone_stubs(&view, stubs);
    cap(&mut receipt.warnings);

    let mut faults = faults::of_findings(&view, &errors, plan, authority);
    // Only a write that would otherwise be made and recorded learns that something hidden is there.
    let is_unrecorded =
        view.is_bound_by_grants() && (request.is_dry_run || !plan.faults.is_empty());
    if has_errors && faults.is_empty() && !is_unrecorded {
        faults.push(hidden_obstacle());
    }
    if let Some(places) = places.filter(|_| faults.is_empty()) {
        // The shared indexes stand for the workspace as it is, not as it is tried out.
        faults = places.faults(&View::new(workspace, &Indexes::default(), caller), plan);
    }
    Outcome { faults, receipt, captures_persons_link, link_meanings }
}

/// `side` gives the path that a file has in the snapshot, and its content on the other side of the plan.
fn meanings(
    snapshot: &Snapshot,
    plan: &Plan,
    side: fn(&FileChange) -> (&Option<Arc<str>>, &Content),
) -> Vec<LinkKey> {
    let of_file = |(path, other): (&Option<Arc<str>>, &Content)| {
        Some(rename::link_meanings(snapshot, snapshot.file(path.as_ref()?)?, other.shown_text()))
    };
    plan.authored().map(side).filter_map(of_file).flatten().collect()
}

/// Makes warnings of the links that a deletion breaks, and of a new link to a note that is yet to be
/// written, in a vault whose writers do that and which has no `wikic.toml` to say otherwise.
fn excuse_links(
    view: &View<'_>,
    file: FileId,
    is_authored: bool,
    removes: bool,
    found: &mut [Diagnostic],
) {
    let snapshot = &view.snapshot;
    let links_ahead =
        is_authored && snapshot.site(file).style.links_ahead && !view.workspace.has_config_file();
    let links = &snapshot.document(file).links;
    for finding in found.iter_mut().filter(|it| *it.rule == UNRESOLVED_LINK) {
        let link =
            links.binary_search_by_key(&finding.span, |it| it.span).ok().map(|it| &links[it]);
        let asks_for_note = || link.is_some_and(|it| snapshot.stub_of_link(file, it).is_some());
        if (removes && !is_authored) || (links_ahead && asks_for_note()) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
}

/// What the written files link to. To a caller it may lose its last link while hidden ones remain.
fn possible_orphans(view: &View<'_>, plan: &Plan) -> Vec<FileId> {
    let snapshot = &view.snapshot;
    if !view.is_bound_by_grants() || !snapshot.config().may_report(&ORPHAN) {
        return Vec::new();
    }
    let files = plan.authored().flat_map(|file| file.from.iter().chain(&file.to));
    let links =
        files.filter_map(|path| snapshot.file(path)).flat_map(|it| snapshot.resolutions(it));
    links.filter_map(|resolution| resolution.file()).collect()
}

fn states(view: &View<'_>, files: &[FileId]) -> FxHashMap<Arc<str>, State> {
    let states = view.snapshot.map_files(files, |snapshot, file| {
        let (path, content) = (snapshot.path(file).clone(), snapshot.content(file).clone());
        let targets = snapshot.resolutions(file).iter().map(|it| it.file()).collect();
        let report = FileReport { path, content, diagnostics: snapshot.diagnostics(file) };
        snapshot.is_entity(file).then_some(State { file, report, seen: Vec::new(), targets })
    });
    let with_seen = |mut state: State| {
        if view.is_bound_by_grants() {
            state.seen = view.diagnostics(state.file);
        } else if view.may_know_of(state.file) {
            state.seen = state.report.diagnostics.clone();
        }
        (state.report.path.clone(), state)
    };
    states.into_iter().flatten().map(with_seen).collect()
}

/// Takes out the findings that a hidden note might undo, and tells the writer of a note which rules
/// that leaves unchecked. Of other notes nothing is said, since hidden ones decide which are looked at.
fn take_undecided(state: &mut State, plan: &Plan) -> Vec<Warning> {
    let mut undecided = Vec::from_iter(state.seen.extract_if(.., |it| it.is_undecided));
    let path = &state.report.path;
    let is_written = || plan.authored().any(|file| file.to.as_ref() == Some(path));
    undecided.retain(|it| it.severity >= Severity::Warning && is_written());
    undecided.dedup_by_key(|it| it.rule.name);
    let notice = |it: Diagnostic| Warning::Notice {
        rule: "unchecked-rule",
        message: format!(
            "whether `{path}` keeps the rule `{}` may depend on notes that the caller may not read",
            it.rule.name
        ),
        help: "`schema` states the rule; see to your part of it, since CI will judge it",
    };
    undecided.into_iter().map(notice).collect()
}

/// Whether the new errors in a state refuse the write, even if the caller is not shown them.
fn stands_in_the_way(view: &View<'_>, state: &State) -> bool {
    // A house rule can ask anything of a hidden note, and each refusal would tell the answer.
    let counts = |it: &&Diagnostic| !(it.rule.is_house_rule() && view.is_bound_by_grants());
    let errors = Vec::from_iter(state.report.diagnostics.iter().filter(counts));
    if errors.is_empty() {
        return false;
    }
    if !view.may_know_of(state.file) {
        // Nobody is held up by another's private notes, which no CI sees.
        return private_owner(&state.report.path).is_none();
    }
    // Such a link is judged as a broken one, or it could ask for a hidden note's headings and type.
    let hidden = view.links_out_of_sight(state.file);
    errors.iter().any(|error| {
        let next = hidden.get(hidden.partition_point(|link| link.end() <= error.span.start()));
        !next.is_some_and(|link| link.overlaps(error.span))
    })
}

/// Findings are the same if rule and subject are, wherever they stand. A move respells the link
/// targets that subjects hold, so then those that are left are counted by rule.
pub(super) fn keep_new(found: &mut Vec<Diagnostic>, known: &[Diagnostic], ignores_subjects: bool) {
    fn take<K: Eq + Hash>(counts: &mut FxHashMap<K, usize>, key: K) -> bool {
        counts.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
    let key = |it: &Diagnostic| ((it.rule.name, it.is_undecided), it.subject.to_string());
    let mut counts = FxHashMap::<_, usize>::default();
    known.iter().for_each(|it| *counts.entry(key(it)).or_default() += 1);
    found.retain(|it| !take(&mut counts, key(it)));
    if ignores_subjects {
        let mut by_rule = FxHashMap::<_, usize>::default();
        counts
            .into_iter()
            .for_each(|((rule, _), count)| *by_rule.entry(rule).or_default() += count);
        found.retain(|it| !take(&mut by_rule, (it.rule.name, it.is_undecided)));
    }
}

/// A new name can take over a link in a file that the write does not touch.
fn captured_link(view: &View<'_>, old: &State, new: &State) -> Option<Warning> {
    let snapshot = &view.snapshot;
    let pairs =
        old.targets.iter().zip(&new.targets).filter(|_| old.report.content == new.report.content);
    let (was, is) = pairs.filter_map(|(was, is)| was.zip(*is)).find(|(was, is)| was != is)?;
    let [path, was, is] = [&new.report.path, snapshot.path(was), snapshot.path(is)];
    [path, was, is].iter().all(|it| view.may_know_of_path(it)).then(|| Warning::Notice {
        rule: "captured-link",
        message: format!("a link in `{path}` meant `{was}` and now means `{is}`"),
        help: "if that is wrong, give that link its folder, or this entity another name",
    })
}

/// Whether a link leads into a moved folder, to something that is only on the disk and so has not
/// moved yet.
fn awaits_move(snapshot: &Snapshot, plan: &Plan, path: &str, finding: &Diagnostic) -> bool {
    let applies = |_: &FileId| *finding.rule == UNRESOLVED_LINK && !plan.moves.is_empty();
    let Some(file) = snapshot.file(path).filter(applies) else { return false };
    let links = &snapshot.document(file).links;
    let Ok(index) = links.binary_search_by_key(&finding.span, |link| link.span) else {
        return false;
    };
    let starts = [paths::folder_of(path), &snapshot.mem(file).path, ""];
    let targets = starts.map(|start| paths::join(start, &links[index].target));
    let is_moved =
        |target: &String| plan.moves.iter().any(|it| paths::strip_folder(target, &it.to).is_some());
    !links[index].is_wiki() && targets.iter().any(is_moved)
}

fn linked_stubs(view: &View<'_>, plan: &Plan) -> Vec<Node> {
    let files = plan.authored().filter_map(|file| view.snapshot.file(file.from.as_ref()?));
    let targets = view.graph_edges_from(&Vec::from_iter(files)).into_iter().map(|edge| edge.to);
    let mut seen = FxHashSet::default();
    targets.filter(|node| matches!(node, Node::Stub(_)) && seen.insert(node.clone())).collect()
}

/// The ids of those that nothing links to any more. Each possible referrer is read once.
fn gone_stubs(view: &View<'_>, mut stubs: Vec<Node>) -> Vec<EntityId> {
    let snapshot = &view.snapshot;
    let names = stubs.iter().filter_map(|node| match node {
        Node::Stub(stub) => Some(stub.name.as_str()),
        Node::Entity(_) => None,
    });
    let edges = view.graph_edges_from(&snapshot.files_mentioning(names));
    let linked = FxHashSet::from_iter(edges.into_iter().map(|edge| edge.to));
    stubs.retain(|stub| !linked.contains(stub));
    let ids = stubs.iter().map(|stub| snapshot.node_id(stub));
    ids.filter(|id| !snapshot.find_entity(id).is_some_and(|file| view.may_know_of(file))).collect()
}

pub(super) fn cap(warnings: &mut Vec<Warning>) {
    let more = warnings.len().saturating_sub(MAX_WARNINGS);
    warnings.truncate(MAX_WARNINGS);
    let message = format!("and {more} more warnings");
    warnings.extend((more > 0).then_some(Warning::Notice {
        rule: "more-warnings",
        message,
        help: "`check` lists them",
    }));
}
