//! What all requests share.

use std::sync::Arc;
use std::time::Duration;

use wikic_engine::Engine;
use wikic_engine::refusal::{Code, Refusal};

use super::rate_limit::RateLimiter;

pub(super) struct Service {
    pub engine: Arc<Engine>,
    pub limiter: RateLimiter,
    pub read_timeout: Duration,
}

impl Service {
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let engine = Arc::clone(&self.engine);
        let finished = crate::blocking::run(move || work(&engine)).await;
        finished.map_err(|_| Refusal::new(Code::InternalError, "the call failed unexpectedly"))?
    }
}
