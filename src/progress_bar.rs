//! A progress bar on a terminal, for the runs that turn out to be long.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use wikic_workspace::progress::Progress;

const DELAY: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(80);

pub fn with_progress_bar<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(&progress);
    }
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        let progress = &progress;
        scope.spawn(move || {
            let style =
                ProgressStyle::with_template("{msg:>10} [{bar:40}] {human_pos}/{human_len}");
            let style =
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
            let bar = ProgressBar::no_length().with_style(style);
            let mut wait = DELAY;
            while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let state = progress.state();
                bar.set_message(state.stage);
                if state.total > 0 {
                    bar.set_length(state.total as u64);
                    bar.set_position(state.done as u64);
                }
                wait = REDRAW;
            }
            bar.finish_and_clear();
        });
        work(progress)
    })
}
