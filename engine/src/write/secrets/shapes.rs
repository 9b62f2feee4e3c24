//! What credentials look like.

use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexSet};

use super::tables::cells_with_headers;
use super::values::{
    is_chosen_password, is_generated, is_login, is_opaque, is_password, is_random, is_token,
};

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Credential<'a> {
    pub kind: &'static str,
    pub value: &'a str,
}

/// The kind, a pattern whose one matching group is the value, and whether such a value is real.
/// A value ends its pattern or nearly so, which keeps the search for all matches linear.
type Shape = (&'static str, &'static str, fn(&str) -> bool);

const SHAPES: &[Shape] = &[
    (
        "private key",
        concat!(
            r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----",
            r"(?:BREAK|(?:Proc-Type|DEK-Info|Version|Comment):(?:-?[^\n\\-])*)*",
            r"([A-Za-z0-9+/]{16}[A-Za-z0-9+/=]*(?:BREAK+[A-Za-z0-9+/]{16}[A-Za-z0-9+/=]*)*)",
        ),
        is_token,
    ),
    ("AWS access key", r"\b(?:AKIA|ASIA)([0-9A-Z]{16})\b", is_token),
    ("AWS secret key", r"(?i-u:secret_?access_?key)IS([A-Za-z0-9/+]{40,})", is_token),
    ("Azure account key", r"(?:Account|SharedAccess)Key=([A-Za-z0-9/+]{40,})", is_token),
    ("Google API key", r"\b(?:AIza([0-9A-Za-z_-]{35,})|GOCSPX-([0-9A-Za-z_-]{28,}))", is_token),
    (
        "GitHub token",
        r"\b(?:gh[pousr]_([A-Za-z0-9]{30,})|github_pat_([A-Za-z0-9_]{22,}))",
        is_token,
    ),
    ("GitLab token", r"\bgl(?:pat|dt|rt|ptt)-([A-Za-z0-9_-]{20,})", is_token),
    ("Slack token", r"\bxox[abeprs]-[0-9]{6}([A-Za-z0-9-]{6,})", is_token),
    (
        "Slack token",
        r"hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/([A-Za-z0-9]{20,})",
        is_token,
    ),
    ("Discord webhook", r"discord(?:app)?\.com/api/webhooks/[0-9]+/([A-Za-z0-9_-]{60,})", is_token),
    ("Stripe key", r"\b(?:[sr]k_(?:live|test)|whsec)_([A-Za-z0-9]{16,})", is_token),
    (
        "API key",
        r"\bsk-(?:(?:ant|proj|svcacct|admin)-([A-Za-z0-9_-]{20,})|([A-Za-z0-9]{20,}))",
        is_token,
    ),
    ("SendGrid key", r"\bSG\.[A-Za-z0-9_-]{22}\.([A-Za-z0-9_-]{43,})", is_token),
    ("DigitalOcean token", r"\bdo[opr]_v1_([0-9a-f]{64})", is_token),
    ("Shopify token", r"\bshp(?:at|ca|pa|ss)_([0-9a-f]{32})", is_token),
    ("Vault token", r"\bhv[sb]\.([A-Za-z0-9_-]{24,})", is_random),
    ("age key", r"\bAGE-SECRET-KEY-1([A-Z0-9]{58})", is_token),
    (
        "package registry token",
        r"\b(?:(?:npm_|hf_)([A-Za-z0-9]{30,})|(?:pypi-Ag|dckr_pat_)([A-Za-z0-9_-]{27,}))",
        is_token,
    ),
    ("wikic token", r"\bwikic_([A-Za-z0-9]{32,})", is_token),
    (
        "JSON web token",
        r"\beyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.([A-Za-z0-9_-]{16,})",
        is_token,
    ),
    ("bearer token", r"\b(?i-u:bearer)[ \t]+([A-Za-z0-9._~+/-]{16,})", is_opaque),
    (
        "authorization token",
        r"(?i-u:authorization)IS(?i-u:token|api-?key|bot)[ \t]+([A-Za-z0-9._~+/-]{16,})",
        is_opaque,
    ),
    ("Basic authentication", r"\b(?i-u:basic)[ \t]+([A-Za-z0-9+/]{8,})", is_login),
    ("Basic authentication", r#"(?:_auth|"auth)IS([A-Za-z0-9+/]{8,})"#, is_login),
    (
        "password in a URL",
        concat!(
            r"[a-z0-9]://(?:\[[0-9a-fA-F:]+\]|[^\s:/@?#]*:(?:",
            // These have no group, and so pass: the digest of `image:tag@sha256:…`, a port with
            // something after it, and a manual's plain word for a server on the reader's machine.
            r"[^\s/@]+@sha(?:256|384|512):|[0-9]{1,5}[?#,)\]|<]",
            r"|[a-z_-]{1,20}@(?:localhost|127\.0\.0\.1|\[::1\])\.?(?:[^A-Za-z0-9.-]|$)",
            r#"|([^\s/@"`]+)@[A-Za-z0-9\[$<{]))"#,
        ),
        is_password,
    ),
    (
        "password in a connection string",
        r"jdbc:oracle:[a-z]+:[A-Za-z0-9_]+/([^\s/@]+)@",
        is_password,
    ),
    (
        "password in a connection string",
        concat!(
            r"(?i-u:[?&;]password|[?&;]passwd|;pwd|=[!-:>-~]+; (?:password|pwd)",
            r"|\b(?:host|port|user|dbname)=[A-Za-z0-9_.,:/@-]+ password)=",
            r#"["']?([^\s&;"'`]+)"#,
        ),
        is_password,
    ),
    (
        "password in a connection string",
        r#"\b(?i-u:password|pwd)=([^\s&;"'`=]+); ?[A-Za-z][A-Za-z ]{1,24}="#,
        is_password,
    ),
    (
        "password in a command",
        r#"\bcurl[ \t](?:(?:[^\n]|\\\r?\n)*?\s)??(?:-u ?|--user[ =])["']?[^\s:"']+:([^\s"'`]+)"#,
        is_password,
    ),
    (
        "password in a command",
        r#"(?:\bPGPASSWORD|\bMYSQL_PWD|--password)=["']?([^\s"'`]+)"#,
        is_password,
    ),
    ("password", r#"(?i-u:password|passwd|passphrase)IS([^\s"'`|]{8,})"#, is_chosen_password),
    (
        "API key",
        concat!(
            r"(?i-u:api[ _-]?key|(?:client|app|api)[ _-]?secret|secret[ _-]?key",
            r"|(?:access|api|auth|bearer|private|refresh)[ _-]?token)IS([A-Za-z0-9._~+/-]{20,})",
        ),
        is_random,
    ),
    // In lower case a longer name is as likely a `page_token`, and in capitals it is a variable.
    (
        "token",
        r"(?:\b_{0,2}(?i-u:token|secret)|_(?:TOKEN|SECRET))IS([A-Za-z0-9._~+/-]{20,})",
        is_generated,
    ),
];

/// What the patterns' capitals stand for.
const PARTS: [(&str, &str); 4] = [
    // From a name to its value: in JSON, YAML, a header, a shell, a Dataview field or a table row.
    ("IS", r"MARKS[ \t]*(?:::[ \t]|:=|=>|:MARKS[ \t]*\||[:=|：])(?:MARKS[ \t]+)?MARKS"),
    // Quotes, emphasis and code around either.
    ("MARKS", r#"[\\"'`*_]{0,4}"#),
    // Between the lines of a key, also in a string or a quote.
    ("BREAK", r"(?:[ \t\r\n>]|\\[rn])"),
    // ASCII word boundaries keep the search fast on text in any script.
    (r"\b", r"(?-u:\b)"),
];

pub(super) fn credentials_in(text: &str) -> impl Iterator<Item = Credential<'_>> {
    // A column's header names each value below it.
    let in_columns = cells_with_headers(text).filter_map(|(header, value)| {
        let field = format!("{header}: {value}");
        let kind = by_shape(&field).next()?.kind;
        by_shape(value).next().is_none().then_some(Credential { kind, value })
    });
    by_shape(text).chain(in_columns)
}

fn by_shape(text: &str) -> impl Iterator<Item = Credential<'_>> {
    static ANY: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(SHAPES.iter().map(|shape| expanded(shape.1))).expect("the patterns are valid")
    });
    static EACH: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    ANY.matches(text).into_iter().flat_map(move |index| {
        let (kind, pattern, is_real) = SHAPES[index];
        let regex = EACH[index]
            .get_or_init(|| Regex::new(&expanded(pattern)).expect("the pattern is valid"));
        let values = regex.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
        let values = values.map(|it| it.as_str()).filter(move |value| is_real(value));
        values.map(move |value| Credential { kind, value })
    })
}

fn expanded(pattern: &str) -> String {
    PARTS.iter().fold(pattern.into(), |pattern, (name, part)| pattern.replace(name, part))
}
