//! Notifications and requests to the editor. Sending never blocks the worker.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::ProgressToken;
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::request::Request;
use wikic_workspace::progress::Progress;

type Delivery = Pin<Box<dyn Future<Output = ()> + Send>>;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Outbox {
    client: Client,
    runtime: Handle,
    in_order: mpsc::UnboundedSender<Delivery>,
}

impl Outbox {
    pub fn new(client: Client) -> Outbox {
        let (in_order, mut deliveries) = mpsc::unbounded_channel::<Delivery>();
        tokio::spawn(async move {
            while let Some(delivery) = deliveries.recv().await {
                delivery.await;
            }
        });
        Outbox { client, runtime: Handle::current(), in_order }
    }

    pub fn notify<N: Notification + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        _ = self
            .in_order
            .send(Box::pin(async move { client.send_notification::<N>(params).await }));
    }

    /// For requests whose response is ignored.
    pub fn request<R: Request + 'static>(&self, params: R::Params) {
        let client = self.client.clone();
        self.runtime.spawn(async move { _ = client.send_request::<R>(params).await });
    }

    /// Shows a progress bar until the returned value is dropped.
    pub fn show_progress(&self, title: String, progress: Arc<Progress>) -> impl Sized + use<> {
        let (guard, mut finished) = oneshot::channel::<()>();
        let client = self.client.clone();
        self.runtime.spawn(async move {
            let token = ProgressToken::String(format!("wikic/{}", client.next_request_id()));
            if client.create_work_done_progress(token.clone()).await.is_err() {
                return;
            }
            let shown = client.progress(token, title).with_percentage(0).begin().await;
            let mut percentage = 0;
            while tokio::time::timeout(PROGRESS_INTERVAL, &mut finished).await.is_err() {
                let state = progress.state();
                percentage =
                    (state.done * 100).checked_div(state.total).unwrap_or(0).max(percentage);
                shown.report_with_message(state.stage, percentage as u32).await;
            }
            shown.finish().await;
        });
        guard
    }
}
