use std::borrow::Cow;

use super::fold;

/// The candidate that `word` is most likely a typo of. Ties go to the earlier one.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word);
    candidates
        .into_iter()
        .filter_map(|candidate| Some((typo_distance(&word, &fold(candidate))?, candidate)))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The number of edits between two folded names, if it is small enough for a typo.
pub fn typo_distance(word: &str, candidate: &str) -> Option<usize> {
    const LONGEST_NAME: usize = 200;
    let length = word.chars().count();
    let allowed = match length {
        0..=2 => 0,
        3..=5 => 1,
        6..=14 => 2,
        15..=LONGEST_NAME => 3,
        _ => return None,
    };
    if length.abs_diff(candidate.chars().count()) > allowed {
        return None;
    }
    // One edit brings in or takes out at most two characters, which is far cheaper to rule out.
    let characters = |name: &str| name.chars().fold(0u64, |set, c| set | 1 << (c as u32 % 64));
    if (characters(word) ^ characters(candidate)).count_ones() as usize > 2 * allowed {
        return None;
    }
    Some(strsim::osa_distance(word, candidate)).filter(|distance| *distance <= allowed)
}

/// A user's text made fit for a one-line message: short, and with control characters escaped.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 120;
    if text.len() <= LONGEST && !text.contains(char::is_control) {
        return text.into();
    }
    let mut shown = String::new();
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == LONGEST => return (shown + "…").into(),
            control if control.is_control() => shown.extend(control.escape_default()),
            other => shown.push(other),
        }
    }
    shown.into()
}
