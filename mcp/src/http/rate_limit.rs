//! How many calls one principal may send.

use std::num::NonZeroU32;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use wikic_engine::refusal::{Code, Detail, Refusal};

/// Allows a burst of one minute's calls, and an even rate after that.
pub(super) struct RateLimiter(Option<DefaultKeyedRateLimiter<String>>);

impl RateLimiter {
    /// Zero is no limit.
    pub fn new(calls_per_minute: u32) -> RateLimiter {
        let quota = NonZeroU32::new(calls_per_minute).map(Quota::per_minute);
        RateLimiter(quota.map(DefaultKeyedRateLimiter::keyed))
    }

    /// Counts one call. A refused one does not count.
    pub fn admit(&self, principal: &str) -> Result<(), Refusal> {
        let Some(limiter) = &self.0 else { return Ok(()) };
        let Err(refused) = limiter.check_key(&principal.to_owned()) else { return Ok(()) };
        let limit = refused.quota().burst_size().get();
        let wait = refused.wait_time_from(limiter.clock().now());
        Err(Refusal::new(Code::RateLimited, format!("more than {limit} calls in a minute"))
            .with_detail("limit_per_minute", limit)
            .with(Detail::RetryAfterMs(wait.as_millis() as u64 + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_call_is_told_how_long_to_wait_and_does_not_count() {
        let limiter = RateLimiter::new(1);
        assert!(limiter.admit("a").is_ok() && limiter.admit("b").is_ok());
        for _ in 0..3 {
            let wait = limiter.admit("a").unwrap_err().retry_after_ms();
            assert!(matches!(wait, Some(1..=60_001)), "{wait:?}");
        }
    }
}
