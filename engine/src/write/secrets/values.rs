//! Whether a value in a credential's place is one, or only stands for one.

use std::sync::LazyLock;

use mail_parser::decoders::base64::base64_decode;
use percent_encoding::percent_decode_str;
use regex::Regex;

/// A value with one of these in it, in any letter case, is an example.
const MARKERS: [&str; 16] = [
    "example",
    "redacted",
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "replaceme",
    "replace_me",
    "replace-me",
    "your_",
    "your-",
    "goeshere",
    "xxxxx",
    "***",
    "...",
    "…",
];

/// Parts of the values that standards and vendors print in their manuals: Stripe's test key, the
/// sample web token's signature, and the tokens and login of RFC 6749 and RFC 7617.
const PUBLISHED: [&str; 5] = [
    "4eC39HqLyjWDarjt",
    "SflKxwRJSMeKKF2QT4fw",
    "2YotnFZFEjr1zCsi",
    "tGzv3JOkF0XG5Qx2",
    "open sesame",
];

/// For a value whose prefix has already said what it is.
pub(super) fn is_token(value: &str) -> bool {
    !is_example(value) && !is_phrase(value)
}

/// For a value after a word that prose uses too, such as `Bearer`.
pub(super) fn is_opaque(value: &str) -> bool {
    is_token(value) && !is_word(value.trim_end_matches('.'))
}

/// For a value after a name that code assigns other names to, such as `api_key`.
pub(super) fn is_random(value: &str) -> bool {
    is_opaque(value) && value.contains(|c: char| c.is_ascii_digit()) && !value.starts_with('/')
}

/// For a value after a bare `token` or `secret`, where the name of one stands as often.
pub(super) fn is_generated(value: &str) -> bool {
    let parts = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_uuid = parts().map(str::len).eq([8, 4, 4, 4, 12]);
    let is_address = value.starts_with("0x") && value.len() == 42;
    let has_noise = parts().any(|part| part.len() >= 12 && !is_word(part));
    is_random(value) && (is_uuid || has_noise) && !is_address
}

/// For the Base64 of `name:password`.
pub(super) fn is_login(encoded: &str) -> bool {
    let padded = format!("{encoded}{}", "=".repeat(encoded.len().wrapping_neg() % 4));
    let decoded = base64_decode(padded.as_bytes()).and_then(|it| String::from_utf8(it).ok());
    let Some(login) = decoded else { return false };
    // `echo` ends what it encodes with a line break.
    let login = login.trim_end();
    match login.split_once(':') {
        _ if login.contains(char::is_control) => false,
        // Some services take a key as the name, and no password.
        Some((name, "")) => name.len() >= 16 && is_random(name),
        Some((_, password)) => is_password(password),
        None => false,
    }
}

/// For a place that only a password has, so that a weak one counts too.
pub(super) fn is_password(value: &str) -> bool {
    static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            // A template, a variable or the name of one.
            r"(?-u)^(?:\\?[<{\[(]|&lt;|[$#%@][{(]|\$env:|%s$|%\w+%|:\w+$|__\w+__$",
            r"|\\?\$(?:[A-Z0-9_]+|[a-z0-9_]+|[A-Za-z_]+)$|[A-Z]+(?:_[A-Z0-9]+)+$",
            // A mask, or only such words as a manual puts there.
            r"|(?i:[-_.*#?x]|pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|access|auth|app",
            r"|credentials?|user(?:name)?|my|your|the|a|some|new|old|real|strong|secure|here|goes",
            r"|insert|enter|change(?:it|this)|db|database|hidden|masked|removed|omitted|todo|none",
            r"|null|true|false|value|string|foo|bar|baz|test|dummy|sample|fake|admin|root|guest",
            r"|postgres|mysql|redis|random|tiger)*$)",
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    // `%VAR%` would be lost in decoding, and `%3Cname%3E` shows only after it.
    let value = value.trim_end_matches([',', '.', ')', '\\']);
    let decoded = percent_decode_str(value).decode_utf8_lossy();
    let is_stand_in = |value: &str| STAND_IN.is_match(value) || is_example(value);
    value.contains(char::is_alphanumeric) && !is_stand_in(value) && !is_stand_in(&decoded)
}

/// For a value after `password:`, where prose, code and the name of a hash stand too.
pub(super) fn is_chosen_password(value: &str) -> bool {
    let value = value.trim_end_matches(['*', '_']);
    let classes = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
    let is_mixed = classes.iter().all(|is_in_class| value.chars().any(|c| is_in_class(&c)));
    let is_code_or_hash = value.contains(['(', '[', '/']) || value.starts_with(['$', ':']);
    value.len() >= 10 && is_mixed && !is_code_or_hash && is_password(value) && !is_phrase(value)
}

fn is_example(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    MARKERS.iter().any(|marker| lower.contains(marker))
        || PUBLISHED.iter().any(|known| value.contains(known))
        || value.chars().all(|c| matches!(c, '0' | '-' | '_'))
}

/// Words with separators between them, as in `TOKEN_GOES_HERE` or `settings.oauth2.token`.
fn is_phrase(value: &str) -> bool {
    let parts = || value.split(['-', '_', '.', '/']).filter(|part| !part.is_empty());
    parts().count() > 1 && parts().all(is_word)
}

/// Letters that seldom change their case, and at most a small number after them.
fn is_word(part: &str) -> bool {
    let letters = part.trim_end_matches(|c: char| c.is_ascii_digit()).as_bytes();
    let humps =
        letters.windows(2).filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    letters.iter().all(u8::is_ascii_alphabetic)
        && letters.len() <= 24
        && part.len() - letters.len() <= 3
        && humps.count() * 6 <= letters.len()
}
