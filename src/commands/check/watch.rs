//! `--watch`.

use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::mpsc;

use wikic_workspace::{Update, Watcher};

use super::args::{Args, Format};
use super::report::{print, report};
use super::targets::{Selections, Target, open};
use crate::commands::Context;
use crate::failure::{Failure, Outcome};
use crate::output::note;

const CLEAR_SCREEN: &[u8] = b"\x1b[2J\x1b[H";

pub(super) fn run(context: &Context, args: &Args, selections: Selections) -> Outcome {
    let (sender, changes) = mpsc::channel();
    let watch = |root: &std::path::PathBuf| {
        let (sender, watched) = (sender.clone(), root.clone());
        Watcher::start(root, move |change| _ = sender.send((watched.clone(), change))).map_err(
            |error| {
                let message = format!("cannot watch `{}`: {error}", root.display());
                Failure::new(message, "run the check without `--watch`")
            },
        )
    };
    let _watchers = selections.keys().map(watch).collect::<Result<Vec<_>, _>>()?;
    drop(sender);

    let mut targets = open(context, args, selections.clone());
    // The baseline may be in a folder that is not watched.
    let baseline_stamp = || {
        let found = context.directory.join(args.baseline.as_ref()?).metadata().ok()?;
        Some((found.len(), found.modified().ok()))
    };
    let mut baseline = baseline_stamp();
    show(context, args, &targets)?;
    while let Ok(first) = changes.recv() {
        let mut is_outdated = false;
        for (root, change) in [first].into_iter().chain(changes.try_iter()) {
            for target in targets.iter_mut().filter(|it| it.workspace.root().starts_with(&root)) {
                is_outdated |= target.workspace.refresh(&change) != Update::Files(Vec::new());
            }
        }
        if is_outdated
            && targets.iter().any(|it| it.workspace.inner_workspaces() != it.workspace.ceded())
        {
            let old = std::mem::replace(&mut targets, open(context, args, selections.clone()));
            old.into_iter().for_each(|it| drop(ManuallyDrop::into_inner(it.workspace)));
        }
        is_outdated |= std::mem::replace(&mut baseline, baseline_stamp()) != baseline;
        if is_outdated {
            show(context, args, &targets)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn show(context: &Context, args: &Args, targets: &[Target]) -> io::Result<()> {
    if matches!(args.format, Format::Human | Format::Concise) && io::stdout().is_terminal() {
        let mut out = anstream::stdout();
        out.write_all(CLEAR_SCREEN).and_then(|()| out.flush())?;
    }
    match report(context, args, targets) {
        Ok(report) => print(args.format, &report)?,
        // A config is often broken for a moment while someone edits it.
        Err(failure) => _ = failure.report(),
    }
    note("watching for changes; press Ctrl-C to stop");
    Ok(())
}
