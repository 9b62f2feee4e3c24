//! The engine blocks, so its calls run off the threads that speak the protocol.

use std::time::{Duration, Instant};

use tokio::task::JoinError;

/// A call this slow has probably allocated memory for the whole workspace.
const SLOW: Duration = Duration::from_millis(500);

pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    let task = tokio::task::spawn_blocking(move || {
        let (start, result) = (Instant::now(), work());
        if start.elapsed() >= SLOW {
            // The allocator would keep what was freed, and the next such call would add to it.
            mimalloc::collect(true);
        }
        result
    });
    task.await
}
