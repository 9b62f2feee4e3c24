//! Compiling a plan in memory, to learn what it would add to the findings.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::config::private_owner;
use wikic_compiler::graph::Node;
use wikic_compiler::rules::{Diagnostic, Severity, UNRESOLVED_LINK};
use wikic_compiler::{FileId, Snapshot, paths};

use super::{Plan, Receipt, Request, Warning, contents, faults};
use crate::Caller;
use crate::check::FileReport;
use crate::refusal::{Code, Refusal};
use crate::tools::writing::placement::Places;
use crate::view::{Indexes, View};
use crate::workspace::Workspace;

const MOST_WARNINGS: usize = 50;

pub(super) struct Outcome {
    pub faults: Vec<Refusal>,
    /// With the warnings and the stubs that go.
    pub receipt: Receipt,
}

/// What a file's part in the workspace is, before or after the plan.
struct State {
    report: FileReport,
    targets: Vec<Option<FileId>>,
}

/// Leaves the workspace as it was. The outcome tells only of what the caller may read.
pub(super) fn run(
    workspace: &mut Workspace,
    plan: &Plan,
    request: &Request,
    indexes: &Indexes,
    caller: &Caller,
) -> Outcome {
    let stubs = linked_stubs(&workspace.snapshot(), plan);
    let (before, after) = (contents(plan, false), contents(plan, true));
    // Which files matter shows only by trying, so the earlier state is read after going back.
    let mut affected = workspace.try_out(after.clone());
    affected.extend(workspace.try_out(before.clone()));
    let affected = Vec::from_iter(indexmap::IndexSet::<FileId>::from_iter(affected));
    let mut earlier = states(&workspace.snapshot(), &affected);
    let moved = plan.files.iter().filter_map(|file| Some((file.to.clone()?, file.from.clone()?)));
    let moved: FxHashMap<Arc<str>, Arc<str>> = moved.collect();
    // A tool has checked the hierarchy while it planned. A decision only carries texts over.
    let places =
        request.is_decision.then(|| Places::before(&View::new(workspace, indexes, caller), plan));
    workspace.try_out(after);

    let view = View::new(workspace, indexes, caller).with_authored(plan);
    let snapshot = view.unfiltered();
    let mut has_errors = false;
    let mut receipt = Receipt::default();
    let mut errors = Vec::new();
    let mut later = Vec::from_iter(states(snapshot, &affected));
    later.sort_by(|a, b| a.0.cmp(&b.0));
    for (path, mut state) in later {
        let old = earlier.remove(moved.get(&path).unwrap_or(&path));
        if let Some(old) = &old {
            keep_new(
                &mut state.report.diagnostics,
                &old.report.diagnostics,
                !plan.moves.is_empty(),
            );
            receipt
                .warnings
                .extend(captured_link(&view, old, &state).filter(|_| plan.moves.is_empty()));
        }
        state.report.diagnostics.retain(|it| !awaits_move(snapshot, plan, &path, it));
        let refuses = |it: &Diagnostic| {
            it.severity == Severity::Error && !request.tolerated.contains(&it.rule)
        };
        // Nobody is held up by another's private notes, which no CI sees.
        has_errors |= state.report.diagnostics.iter().any(refuses)
            && (private_owner(&path).is_none() || view.may_know_of_path(&path));
        view.censor(&mut state.report);
        state.report.diagnostics.extend(view.links_out_of_sight(&path, plan));
        let (new_errors, others) = state.report.diagnostics.drain(..).partition(refuses);
        let mut warnings = FileReport { diagnostics: others, ..state.report.clone() };
        warnings.diagnostics.retain(|it| it.severity >= Severity::Warning);
        receipt.warnings.extend(warnings.findings().map(Warning::Finding));
        errors.extend(
            Some(FileReport { diagnostics: new_errors, ..state.report })
                .filter(|it| !it.diagnostics.is_empty()),
        );
    }
    receipt.orphan_stubs_removed = gone_stubs(snapshot, stubs);
    cap(&mut receipt.warnings);
    receipt.warnings.extend((!plan.moves.is_empty()).then(|| unread_notes(&view)).flatten());

    let mut faults = faults::of_findings(&view, &errors);
    if has_errors && faults.is_empty() {
        let message =
            "the write would add an error that involves a file which the caller may not read";
        let remedy = "Ask a person with wider access to make this change.";
        faults.push(Refusal::new(Code::ValidationFailed, message).with_remedy(remedy));
    }
    if let Some(places) = places.filter(|_| faults.is_empty()) {
        // The shared indexes stand for the workspace as it is, not as it is tried out.
        faults = places.faults(&View::new(workspace, &Indexes::default(), caller), plan);
    }
    drop(view);
    workspace.try_out(before);
    Outcome { faults, receipt }
}

fn states(snapshot: &Snapshot, files: &[FileId]) -> FxHashMap<Arc<str>, State> {
    let states = snapshot.map_files(files, |snapshot, file| {
        let (path, content) = (snapshot.path(file).clone(), snapshot.content(file).clone());
        let targets = snapshot.resolutions(file).iter().map(|it| it.file()).collect();
        let report =
            FileReport { path: path.clone(), content, diagnostics: snapshot.diagnostics(file) };
        snapshot.is_entity(file).then_some((path, State { report, targets }))
    });
    states.into_iter().flatten().collect()
}

/// Findings are the same if rule and subject are, wherever they stand. A move respells the link
/// targets that subjects hold, so then they are only counted by rule.
fn keep_new(found: &mut Vec<Diagnostic>, known: &[Diagnostic], ignores_subjects: bool) {
    let key = |it: &Diagnostic| {
        (it.rule.name, if ignores_subjects { String::new() } else { it.subject.to_string() })
    };
    let mut counts = FxHashMap::<_, usize>::default();
    known.iter().for_each(|it| *counts.entry(key(it)).or_default() += 1);
    found.retain(|it| {
        let left = counts.get_mut(&key(it)).filter(|count| **count > 0);
        left.map(|count| *count -= 1).is_none()
    });
}

/// A new name can take over a link in a file that the write does not touch.
fn captured_link(view: &View<'_>, old: &State, new: &State) -> Option<Warning> {
    let snapshot = view.unfiltered();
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

fn unread_notes(view: &View<'_>) -> Option<Warning> {
    let mut unread = view.entities().filter(|entity| entity.readable_text().is_err());
    let first = unread.next()?.path();
    let others =
        Some(unread.count()).filter(|count| *count > 0).map(|count| format!(" and {count} more"));
    Some(Warning::Notice {
        rule: "unread-notes",
        message: format!(
            "`{first}`{} could not be read, so no link there was updated",
            others.unwrap_or_default()
        ),
        help: "`check` names the cause, and after that any link that is broken",
    })
}

fn linked_stubs(snapshot: &Snapshot, plan: &Plan) -> Vec<Node> {
    let files = plan.authored().filter_map(|file| snapshot.file(file.from.as_ref()?));
    let targets = files.flat_map(|file| snapshot.edges(file)).map(|edge| edge.to);
    let mut seen = FxHashSet::default();
    targets.filter(|node| matches!(node, Node::Stub(_)) && seen.insert(node.clone())).collect()
}

/// The ids of those that nothing links to any more. Each possible referrer is read once.
fn gone_stubs(snapshot: &Snapshot, mut stubs: Vec<Node>) -> Vec<String> {
    let names = stubs.iter().filter_map(|node| match node {
        Node::Stub(stub) => Some(stub.name.as_str()),
        Node::Entity(_) => None,
    });
    let edges = snapshot.map_files(&snapshot.files_mentioning(names), |it, file| it.edges(file));
    let linked = FxHashSet::from_iter(edges.into_iter().flatten().map(|edge| edge.to));
    stubs.retain(|stub| !linked.contains(stub));
    let ids = stubs.iter().map(|stub| snapshot.node_id(stub));
    ids.filter(|id| snapshot.find_entity(id).is_none()).collect()
}

fn cap(warnings: &mut Vec<Warning>) {
    let more = warnings.len().saturating_sub(MOST_WARNINGS);
    warnings.truncate(MOST_WARNINGS);
    let message = format!("and {more} more warnings");
    warnings.extend((more > 0).then_some(Warning::Notice {
        rule: "more-warnings",
        message,
        help: "`check` lists them",
    }));
}
