//! Who is logged in. Logins live in memory, and end with the server.

use std::time::{Duration, Instant};

use axum::http::{HeaderMap, header};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wikic_engine::Engine;
use wikic_engine::access::Caller;
use wikic_engine::refusal::{Code, Refusal};

const LOGIN_LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
const LINK_LIFETIME: Duration = Duration::from_secs(15 * 60);
const MAX_LOGINS: usize = 10_000;

pub(super) struct Logins {
    cookie_name: String,
    /// By the cookie's value.
    logins: Mutex<FxHashMap<String, Login>>,
    /// By the code of a one-time link.
    invitations: Mutex<FxHashMap<String, (Caller, Instant)>>,
}

#[derive(Clone)]
pub(super) enum Credential {
    /// Checked on every request, so that revoking the token ends the login.
    Token(String),
    Invited(Caller),
}

#[derive(Clone)]
struct Login {
    credential: Credential,
    form_token: String,
    began: Instant,
    /// For the next page.
    notice: Option<Notice>,
    /// For the next visit of its page.
    draft: Option<Draft>,
}

/// What the last decision did.
#[derive(Clone)]
pub(super) struct Notice {
    pub summary: String,
    pub warnings: Vec<String>,
    /// The verdict that takes it back, and its targets.
    pub take_back: Option<(&'static str, Vec<String>)>,
}

/// What a person typed for a decision that was not taken.
#[derive(Clone, Default)]
pub(super) struct Draft {
    /// The page on which they typed it.
    pub route: String,
    /// `None` if they left the text as it was.
    pub text: Option<String>,
    /// The hash of the text that they started from.
    pub shown_text: String,
    pub reason: String,
}

/// The logged-in person of one request.
#[derive(Clone)]
pub(super) struct Visitor {
    pub person: Caller,
    /// Empty for a bearer token, which no browser sends by itself.
    pub form_token: String,
    pub notice: Option<Notice>,
    pub draft: Option<Draft>,
    /// The page that they are on.
    pub route: String,
}

impl Visitor {
    /// For a form that leads to another place than the top of this page.
    pub fn at(&self, route: String) -> Visitor {
        let (person, form_token) = (self.person.clone(), self.form_token.clone());
        Visitor { person, form_token, notice: None, draft: None, route }
    }
}

impl Logins {
    pub fn new(port: u16) -> Logins {
        Logins {
            cookie_name: format!("wikic-{port}"),
            logins: Mutex::default(),
            invitations: Mutex::default(),
        }
    }

    pub fn visitor(
        &self,
        engine: &Engine,
        headers: &HeaderMap,
        route: &str,
    ) -> Result<Visitor, Refusal> {
        let route = route.to_owned();
        if let Some(value) = headers.get(header::AUTHORIZATION)
            && let Some((scheme, token)) = value.to_str().unwrap_or_default().split_once(' ')
            && scheme.eq_ignore_ascii_case("bearer")
        {
            let person = Credential::Token(token.trim().into()).person(engine)?;
            let form_token = String::new();
            return Ok(Visitor { person, form_token, notice: None, draft: None, route });
        }
        let login = self.logins.lock().get_mut(self.cookie(headers)).map(|login| {
            let draft = login.draft.take_if(|it| it.route == route);
            Login { notice: login.notice.take(), draft, ..login.clone() }
        });
        let login = login.filter(|login| login.began.elapsed() < LOGIN_LIFETIME);
        let login = login.ok_or_else(|| Refusal::new(Code::Unauthenticated, ""))?;
        let Login { credential, form_token, notice, draft, .. } = login;
        Ok(Visitor { person: credential.person(engine)?, form_token, notice, draft, route })
    }

    /// Returns the `Set-Cookie` header. It is `Lax`, so that the login holds for a link from a
    /// chat.
    pub fn begin(
        &self,
        engine: &Engine,
        credential: Credential,
        headers: &HeaderMap,
        draft: Option<Draft>,
    ) -> Result<String, Refusal> {
        credential.person(engine)?;
        let (key, form_token) = (secret()?, secret()?);
        let mut logins = self.logins.lock();
        if logins.len() >= MAX_LOGINS {
            let oldest = logins.values().map(|login| login.began).min();
            logins.retain(|_, login| Some(login.began) != oldest);
        }
        let login = Login { credential, form_token, began: Instant::now(), notice: None, draft };
        logins.insert(key.clone(), login);
        let is_https =
            headers.get(header::ORIGIN).is_some_and(|it| it.as_bytes().starts_with(b"https:"));
        let (name, secure) = (&self.cookie_name, if is_https { "; Secure" } else { "" });
        Ok(format!(
            "{name}={key}; Path=/review; Max-Age={}; HttpOnly; SameSite=Lax{secure}",
            LOGIN_LIFETIME.as_secs()
        ))
    }

    pub fn end(&self, headers: &HeaderMap) {
        self.logins.lock().remove(self.cookie(headers));
    }

    pub fn set_notice(&self, headers: &HeaderMap, notice: Notice) {
        if let Some(login) = self.logins.lock().get_mut(self.cookie(headers)) {
            login.notice = Some(notice);
        }
    }

    pub fn set_draft(&self, headers: &HeaderMap, draft: Option<Draft>) {
        if let Some(login) = self.logins.lock().get_mut(self.cookie(headers)) {
            login.draft = draft;
        }
    }

    pub(crate) fn invite(&self, person: Caller) -> Result<String, Refusal> {
        let code = secret()?;
        self.invitations.lock().insert(code.clone(), (person, Instant::now()));
        Ok(code)
    }

    pub fn accept(&self, code: &str) -> Result<Credential, Refusal> {
        match self.invitations.lock().remove(code) {
            Some((person, at)) if at.elapsed() < LINK_LIFETIME => Ok(Credential::Invited(person)),
            _ => {
                Err(Refusal::new(Code::Unauthenticated, "this link has been used, or has expired"))
            }
        }
    }

    fn cookie<'a>(&self, headers: &'a HeaderMap) -> &'a str {
        let lines = headers.get_all(header::COOKIE).into_iter();
        let pairs = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
        pairs.find(|(name, _)| *name == self.cookie_name).map_or("", |(_, value)| value)
    }
}

impl Credential {
    fn person(&self, engine: &Engine) -> Result<Caller, Refusal> {
        let caller = match self {
            Credential::Token(token) => engine.authenticate(token)?,
            Credential::Invited(person) => person.clone(),
        };
        if !caller.is_person() {
            let message = "this token is a program's, and only a person can review";
            return Err(Refusal::new(Code::PersonRequired, message));
        }
        Ok(caller)
    }
}

fn secret() -> Result<String, Refusal> {
    let half = || {
        getrandom::u64().map_err(|error| {
            Refusal::new(Code::InternalError, format!("the system gives no random bytes: {error}"))
        })
    };
    Ok(format!("{:016x}{:016x}", half()?, half()?))
}
