//! Times within a transcript.

/// `01:02:03.456`, `02:03` or `123`.
pub fn parse_seconds(time: &str) -> Option<u32> {
    let time = time.trim();
    let (whole, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    let parts = Vec::from_iter(whole.split(':'));
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    if parts.len() > 3 || !parts.iter().chain([&fraction]).all(is_number) {
        return None;
    }
    parts.iter().try_fold(0u32, |sum, part| sum.checked_mul(60)?.checked_add(part.parse().ok()?))
}

pub fn clock_time(seconds: u32) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
