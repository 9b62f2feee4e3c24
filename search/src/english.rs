//! What search knows of English beyond its stemmer.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use wikic_compiler::config::Language;

use crate::languages::run_stemmer;

/// The stem of a term. `None` if stemming does not apply to it.
pub(crate) fn stem(term: &str) -> Option<String> {
    if term.len() < 3 || !term.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    run_stemmer(term, Language::English)
}

/// The stems of all forms of a word, which are several for `pay` and `paid`.
pub(crate) fn stems(term: &str) -> Vec<String> {
    // Without the forms that are other words too, such as `left` and `saw`.
    const IRREGULAR: &str = "begin began begun, break broke broken, bring brought, build built, \
        buy bought, catch caught, child children, choose chose chosen, draw drew drawn, \
        drink drank drunk, drive drove driven, eat ate eaten, feed fed, fly flew flown, \
        forget forgot forgotten, freeze froze frozen, give gave given, grow grew grown, \
        hear heard, hide hid hidden, hold held, keep kept, know knew known, lend lent, lose lost, \
        make made, meet met, pay paid, run ran, say said, sell sold, send sent, show shown, \
        sing sang sung, sleep slept, speak spoke spoken, spend spent, steal stole stolen, \
        take took taken, teach taught, think thought, throw threw thrown, \
        understand understood, wear wore worn, write wrote written";
    static GROUPS: LazyLock<FxHashMap<String, Vec<String>>> = LazyLock::new(|| {
        let groups = IRREGULAR.split(", ").map(|it| Vec::from_iter(it.split(' ').filter_map(stem)));
        groups.flat_map(|all| all.clone().into_iter().map(move |one| (one, all.clone()))).collect()
    });
    let Some(own) = stem(term) else { return Vec::new() };
    GROUPS.get(&own).cloned().unwrap_or_else(|| vec![own])
}

/// What all words with this stem begin with. The stemmer may replace the last letter it keeps
/// (`happy` gives `happi`), and two in `dying`, `lying` and `tying`.
pub(crate) fn shared_prefix(stem: &str) -> &str {
    match stem {
        "die" | "lie" | "tie" | "vie" => &stem[..1],
        _ if stem.len() > 2 && stem.ends_with(['e', 'i', 'l', 'y']) => &stem[..stem.len() - 1],
        _ => stem,
    }
}

pub(crate) fn has_stem(term: &str, wanted: &str) -> bool {
    term.starts_with(shared_prefix(wanted)) && stem(term).as_deref().unwrap_or(term) == wanted
}

/// Whether a term is so common in English questions that it says nothing about the topic.
pub(crate) fn is_stop_word(term: &str) -> bool {
    const STOP_WORDS: &str = "a about also am an and any are aren as at be because been being but \
        by can could couldn d did didn do does doesn doing don for from had has have having he her \
        here hers him his how i if in into is isn it its just ll m me my no nor not of on or our \
        ours please re s shall she should shouldn so some such t than that the their theirs them \
        then there these they this those to too us ve very was wasn we were weren what when where \
        which while who whom whose why will with would wouldn you your yours \
        anybody anyone anything ever hadn hasn haven might must really tell whether";
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    SET.contains(term)
}

/// Whether a term only completes a question that begins with `how`, as in "how long".
pub(crate) fn completes_how(term: &str) -> bool {
    matches!(term, "come" | "far" | "long" | "many" | "much" | "often" | "old" | "soon")
}

/// Whether a word frames a question rather than names its topic. It counts in a ranking, but an
/// answer need not repeat it.
pub(crate) fn is_light(term: &str) -> bool {
    const LIGHT: &str = "able actually after again all allow already another available before best \
        both called come contain currently each either else every exactly example exist explain \
        find get give go goes going gone got happen include instead kind know let like look make many \
        may mean mention more most much need now one other out over own possible provide put \
        require right same say see set should something sort specific specify still take thing \
        think try type under up use used using usually via want way went within work";
    static STEMS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        LIGHT.split(' ').map(|it| stem(it).unwrap_or_else(|| it.into())).collect()
    });
    is_stop_word(term) || STEMS.contains(term) || stems(term).iter().any(|it| STEMS.contains(it))
}
