//! The small English words that decide whether, for whom and how firmly a sentence holds.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Qualifier {
    /// A duty, or "all". A rule is commonly phrased with one, whatever its source says.
    Firm,
    /// It marks who acts, in a passive sentence.
    Agent,
    Condition,
    /// A permission, a part of a group, a bound or an alternative.
    Limit,
    /// It reports a sentence, or disputes it.
    Doubt,
}

/// With the first of the words that mean the same.
pub(super) fn qualifier(word: &str) -> Option<(Qualifier, &'static str)> {
    const GROUPS: [(Qualifier, &str); 5] = [
        (Qualifier::Firm, "must shall, all each every always"),
        (Qualifier::Agent, "by"),
        (
            Qualifier::Condition,
            "if when whenever provided assuming, unless, only, except excluding, until, while, \
             but however although though, depending",
        ),
        (
            Qualifier::Limit,
            "may can, could might, should ought, would, some several certain, most, many, few, \
             usually normally generally typically often, sometimes occasionally, rarely seldom, \
             over above, under below, least, before, after, or",
        ),
        (
            Qualifier::Doubt,
            "maybe perhaps possibly probably, whether, proposed proposes propose proposal \
             proposals suggested suggests suggest suggestion idea ideas, rejected declined refused \
             denied withdrawn, claimed claims alleged allegedly rumour rumor, think thinks thought \
             hope hopes wish suppose imagine, wrong false untrue incorrect nope disagree, \
             formerly previously",
        ),
    ];
    GROUPS.into_iter().find_map(|(kind, groups)| {
        let group = groups.split(", ").find(|it| it.split(' ').any(|known| known == word))?;
        Some((kind, group.split(' ').next()?))
    })
}

/// Whether words that a quote leaves out ask, limit or dispute what it says.
pub(super) fn casts_doubt(left_out: &str) -> bool {
    let standing = Vec::from_iter(left_out.split("~~").step_by(2)).join(" ");
    let weakens = |word: &String| {
        qualifier(word).is_some_and(|(kind, _)| !matches!(kind, Qualifier::Firm | Qualifier::Agent))
    };
    is_question(&standing) || lowercase_words(&standing).iter().any(weakens)
}

/// The `?` in an address is none.
pub(super) fn is_question(text: &str) -> bool {
    let mut words = text.split_whitespace();
    text.contains('？')
        || words.any(|it| it.trim_end_matches(['"', '”', ')', '*', '!']).ends_with('?'))
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty())
}

pub(super) fn lowercase_words(text: &str) -> Vec<String> {
    words(text).map(str::to_lowercase).collect()
}
