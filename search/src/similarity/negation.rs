//! The words that turn a sentence into its opposite.

/// `words` are in lower case, and split at apostrophes.
pub fn has_negation(words: &[String]) -> bool {
    (0..words.len()).any(|at| starts_with_negation(&words[at..]))
}

pub fn starts_with_negation(words: &[String]) -> bool {
    const CONTRACTED: &str = "ain aren can couldn daren didn doesn don hadn hasn haven isn mightn \
        mustn needn oughtn shan shouldn wasn weren won wouldn";
    match words {
        [verb, t, ..] if t == "t" && CONTRACTED.split(' ').any(|it| it == verb) => true,
        [word, ..] => is_negation(word),
        [] => false,
    }
}

pub(super) fn is_negation(word: &str) -> bool {
    matches!(word, "not" | "no" | "never" | "cannot" | "none" | "nobody" | "nothing")
        || matches!(word, "neither" | "nor" | "nicht" | "nie" | "niemals" | "jamais" | "nunca")
        || word.starts_with("kein")
}
