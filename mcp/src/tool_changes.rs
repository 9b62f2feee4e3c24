//! Noticing that a caller is offered other tools, as after an edit of the config or a schema.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::sync::watch;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_workspace::progress::Progress;

/// While files keep changing, the tools are listed no more often than this.
const PAUSE: Duration = Duration::from_millis(250);

/// The value is whether the connection is still open. Every other send is a change.
#[derive(Clone)]
pub(crate) struct ToolChanges(watch::Sender<bool>);

pub(crate) struct Listener(watch::Receiver<bool>);

impl ToolChanges {
    /// Loads the workspace on a thread of its own, which then follows it.
    pub(crate) fn follow(engine: Arc<Engine>, caller: Caller) -> ToolChanges {
        let changes = watch::Sender::new(true);
        let (edits, edited) = mpsc::sync_channel(1);
        engine.on_disk_change(move || _ = edits.try_send(()));
        let sender = changes.clone();
        std::thread::spawn(move || {
            engine.load(&Progress::default());
            let mut known = wikic_tools::list(engine.for_tools(&caller));
            while edited.recv().is_ok() {
                std::thread::sleep(PAUSE);
                let offered = wikic_tools::list(engine.for_tools(&caller));
                if offered != known {
                    known = offered;
                    sender.send_modify(|_| {});
                }
            }
        });
        ToolChanges(changes)
    }

    /// Hears of the changes from now on.
    pub(crate) fn listen(&self) -> Listener {
        Listener(self.0.subscribe())
    }

    /// Ends every listener, so that the server need not wait for a subscription when it exits.
    pub(crate) fn close(&self) {
        self.0.send_replace(false);
    }
}

impl Listener {
    /// Waits for a change. False once the connection is closed.
    pub(crate) async fn next(&mut self) -> bool {
        let is_open = *self.0.borrow();
        is_open && self.0.changed().await.is_ok() && *self.0.borrow()
    }
}
