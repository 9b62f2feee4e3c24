//! The one place that reads the time of day.

use jiff::Timestamp;
use wikic_compiler::schema::parse_instant;

/// The present, unless the environment variable `WIKIC_NOW` holds a date, or a date and time.
pub fn now() -> Timestamp {
    let fixed = std::env::var("WIKIC_NOW").ok().and_then(|text| parse_instant(&text));
    fixed.unwrap_or_else(Timestamp::now)
}
