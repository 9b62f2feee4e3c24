//! Committing a write: each file in its own repository, and nothing that wikic did not write.

mod attempt;
mod blobs;
mod hooks;
mod message;
mod queue;
mod replay;
mod repository;
mod scratch;
mod selection;
mod split;

pub use attempt::Cause;
pub use queue::Place;
use repository::Repository;
pub use repository::is_run_by_git;
use split::Share;
pub use split::Written;

#[derive(Default)]
pub struct Outcome {
    /// Of several, the one with the file that the write is about.
    pub commit: Option<String>,
    pub omissions: Vec<Omission>,
}

/// Files that are written and not committed.
pub struct Omission {
    /// Workspace paths.
    pub paths: Vec<String>,
    pub cause: Cause,
}

/// Waits for the commits of earlier writes. The caller holds no lock, since hooks may take long.
pub fn commit(written: &Written<'_>, place: Result<Place, Cause>) -> Outcome {
    let turn = place.and_then(|place| {
        if place.wait_for_turn() {
            return Ok(place);
        }
        let seconds = queue::PATIENCE.as_secs();
        Err(Cause::Busy(format!("the commit of an earlier write has taken over {seconds} s")))
    });
    let (shares, outside) = split::by_repository(written);
    let mut outcome = Outcome::default();
    if !outside.is_empty() {
        let cause = Cause::Failed("there is no git repository".into());
        outcome.omissions.push(Omission { paths: outside, cause });
    }
    for share in shares {
        let done = match &turn {
            Ok(_) => commit_share(written, &share, &mut outcome),
            Err(cause) => Err(cause.clone()),
        };
        if let Err(cause) = done {
            let paths = share.part.edits.iter().map(|it| share.in_workspace(it.path())).collect();
            outcome.omissions.push(Omission { paths, cause });
        }
    }
    outcome
}

fn commit_share(written: &Written<'_>, share: &Share, outcome: &mut Outcome) -> Result<(), Cause> {
    let repository = Repository::open(&share.top)?;
    let message_for =
        |committed: &[_]| message::message(written.change, &written.files, committed, share);
    let mut done = attempt::commit(&repository, &share.part, message_for)?;
    outcome.commit = outcome.commit.take().or(done.commit);
    done.left_out.sort_by_key(|(_, cause)| *cause);
    for group in done.left_out.chunk_by(|a, b| a.1 == b.1) {
        let paths = group.iter().map(|(path, _)| share.in_workspace(path)).collect();
        outcome.omissions.push(Omission { paths, cause: Cause::Mixed(group[0].1) });
    }
    Ok(())
}
