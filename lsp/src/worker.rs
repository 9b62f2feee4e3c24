//! The thread that holds the session, and does one thing at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, Result};

use crate::outbox::Outbox;
use crate::session::{SAVE_TIME, Session};

type Job = Box<dyn FnOnce(&mut Session) + Send>;

/// After this long without a message, a burst of changes is over.
const IDLE_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(crate) struct Worker {
    jobs: Sender<Job>,
}

impl Worker {
    pub fn start(outbox: Outbox, directory: PathBuf) -> Worker {
        let (jobs, queue) = mpsc::channel();
        let worker = Worker { jobs };
        let handle = worker.clone();
        let on_disk_change = Arc::new(move |folder: PathBuf, change| {
            handle.tell(move |session| session.apply_disk_change(&folder, &change));
        });
        std::thread::spawn(move || run(Session::new(outbox, on_disk_change, directory), &queue));
        worker
    }

    pub fn tell(&self, job: impl FnOnce(&mut Session) + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
    }

    /// Queues a request now. Dropping the future cancels it, unless it has started.
    pub fn ask<Params: Send + 'static, Answer: Send + 'static>(
        &self,
        answer: fn(&Session, Params) -> Result<Answer>,
        params: Params,
    ) -> impl Future<Output = Result<Answer>> + Send + use<Params, Answer> {
        self.queue(move |session| answer(session, params))
    }

    /// Like `ask`, for a request that changes the session or writes.
    pub fn ask_to_change<Params: Send + 'static, Answer: Send + 'static>(
        &self,
        answer: fn(&mut Session, Params) -> Result<Answer>,
        params: Params,
    ) -> impl Future<Output = Result<Answer>> + Send + use<Params, Answer> {
        self.queue(move |session| answer(session, params))
    }

    fn queue<
        Answer: Send + 'static,
        Work: FnOnce(&mut Session) -> Result<Answer> + Send + 'static,
    >(
        &self,
        answer: Work,
    ) -> impl Future<Output = Result<Answer>> + Send + use<Answer, Work> {
        let (reply, replied) = oneshot::channel();
        self.tell(move |session| {
            if !reply.is_closed() {
                session.compile_edits();
                _ = reply.send(answer(session));
            }
        });
        let message = "wikic hit a bug while answering; its log says where".into();
        async { replied.await.unwrap_or(Err(Error { message, ..Error::internal_error() })) }
    }
}

/// Messages come before findings, and findings are made in small steps, so a keystroke never waits
/// behind a whole workspace.
fn run(mut session: Session, queue: &Receiver<Job>) {
    loop {
        let job: Job = match queue.try_recv() {
            Ok(job) => job,
            Err(_) if session.has_work() => Box::new(Session::work),
            Err(_) => match queue.recv_timeout(time_until_idle_work(&session)) {
                Ok(job) => job,
                Err(RecvTimeoutError::Timeout) => Box::new(Session::on_idle),
                Err(RecvTimeoutError::Disconnected) => return,
            },
        };
        // The panic hook has logged it, and a request's dropped reply tells the editor.
        _ = catch_unwind(AssertUnwindSafe(|| job(&mut session)));
    }
}

fn time_until_idle_work(session: &Session) -> Duration {
    if !session.is_idle {
        return IDLE_DELAY;
    }
    if session.has_backdated_files() { SAVE_TIME } else { Duration::MAX }
}
