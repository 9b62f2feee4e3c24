//! How many calls one principal may send.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Caller;
use crate::refusal::{Code, Refusal};

const MINUTE: Duration = Duration::from_secs(60);

/// A minute's calls may come at once. After that they are let in evenly.
pub struct RateLimiter {
    calls_per_minute: u32,
    /// For each principal, when its calls so far would be through at the even pace.
    busy_until: Mutex<FxHashMap<String, Instant>>,
}

impl RateLimiter {
    /// Zero is no limit.
    pub fn new(calls_per_minute: u32) -> RateLimiter {
        RateLimiter { calls_per_minute, busy_until: Mutex::default() }
    }

    /// Counts one call. A refused one does not count.
    pub fn admit(&self, caller: &Caller, now: Instant) -> Result<(), Refusal> {
        let Some(pace) = MINUTE.checked_div(self.calls_per_minute) else { return Ok(()) };
        let mut principals = self.busy_until.lock();
        let busy_until = principals.entry(caller.principal().into()).or_insert(now);
        let with_this_call = now.max(*busy_until) + pace;
        let wait = with_this_call.saturating_duration_since(now + MINUTE);
        if wait.is_zero() {
            *busy_until = with_this_call;
            return Ok(());
        }
        let message = format!("more than {} calls in a minute", self.calls_per_minute);
        Err(Refusal::new(Code::RateLimited, message)
            .with_detail("limit_per_minute", self.calls_per_minute)
            .with_detail("retry_after_ms", wait.as_millis() as u64 + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_that_waits_as_told_is_let_in() {
        let (limiter, caller, start) = (RateLimiter::new(3), Caller::local("a/1"), Instant::now());
        assert!((0..3).all(|_| limiter.admit(&caller, start).is_ok()));
        let wait = limiter.admit(&caller, start).unwrap_err().details["retry_after_ms"].as_u64();
        assert_eq!(wait, Some(20_001));
        let later = start + Duration::from_millis(20_001);
        assert!(limiter.admit(&caller, later).is_ok());
        assert!(limiter.admit(&caller, later).is_err());
    }
}
