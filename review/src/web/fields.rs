//! Reading a form, and checking where it comes from.

use axum::extract::{Form, FromRequest, Request};
use axum::http::HeaderMap;
use axum::response::Response;
use wikic_engine::refusal::{Code, Refusal};

use super::logins::{Draft, Visitor};
use super::pages::{INBOX, hash_of_text};
use super::state::refused;
use crate::decisions::invalid;
use crate::{Decision, Target};

/// The fields of a form. A name can occur more than once.
#[derive(Default)]
pub(super) struct Fields(Vec<(String, String)>);

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Fields, Response> {
        let form = Form::from_request(request, state).await.map_err(|rejection| {
            let message = format!("cannot read the form: {}", rejection.body_text());
            refused(None, &invalid(message, "send it from its page"), "")
        })?;
        Ok(Fields(form.0))
    }
}

impl Fields {
    /// For a sender who is not logged in, and so gets no more room than the login form has.
    /// `None` if the form is longer.
    pub async fn of_stranger(request: Request) -> Option<Fields> {
        const MAX_BYTES: usize = 2 << 20;
        if require_own_page(request.headers()).is_err() {
            return Some(Fields::default());
        }
        let body = axum::body::to_bytes(request.into_body(), MAX_BYTES).await.ok()?;
        Some(Fields(form_urlencoded::parse(&body).into_owned().collect()))
    }

    pub fn get<'a>(&'a self, name: &'a str) -> &'a str {
        self.all(name).next().unwrap_or_default()
    }

    /// Where the form leads back to, if that is one of our routes, or else the inbox. This prevents
    /// open redirects.
    pub fn back(&self) -> &str {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_%?=&#+.*".contains(&byte);
        let route = self.get("back");
        let is_ours = route.strip_prefix(INBOX).is_some_and(|it| it.starts_with(['/', '?', '#']));
        if is_ours && route.bytes().all(is_plain) && !route.contains("/..") { route } else { INBOX }
    }

    pub fn check_sender(&self, headers: &HeaderMap, visitor: &Visitor) -> Result<(), Refusal> {
        require_own_page(headers)?;
        if self.get("form_token") == visitor.form_token { Ok(()) } else { Err(foreign_form()) }
    }

    /// What the person typed, if anything.
    pub fn draft(&self) -> Option<Draft> {
        let (text, reason) = (self.edited_text(), self.get("reason"));
        if text.is_none() && reason.trim().is_empty() {
            return None;
        }
        Some(Draft {
            route: self.back().into(),
            text: text.map(Into::into),
            shown_text: self.get("shown_text").into(),
            reason: reason.into(),
        })
    }

    /// `target` is one, and `targets` a list of changes.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.all("target").chain(self.all("targets").flat_map(str::split_whitespace))
    }

    pub fn decision(&self) -> Result<Decision, Refusal> {
        let targets = Vec::from_iter(self.targets().map(Target::from));
        if targets.iter().any(|target| target.hash.is_none()) {
            return Err(invalid("the form names no hash", "send it from its page"));
        }
        let (verdict, argument) = match (self.get("verdict"), self.edited_text()) {
            // Whichever button confirms, it confirms what the person sees in the text field.
            ("confirm", Some(_)) | ("edit", _) => ("edit", "text"),
            ("share" | "defer" | "resume", Some(_)) => {
                let remedy = "confirm with it, or open the change again to drop it";
                return Err(invalid("that would lose your edit", remedy));
            }
            ("share", None) => ("share", "source_hash"),
            ("merge", _) => ("merge", "into"),
            (verdict, _) => (verdict, "visibility"),
        };
        Decision::parse(verdict, targets, self.get(argument))
    }

    fn edited_text(&self) -> Option<&str> {
        self.all("text").next().filter(|text| hash_of_text(text) != self.get("shown_text"))
    }

    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// Checks `Sec-Fetch-Site`, which also tells another port of this host from ours.
pub(super) fn require_own_page(headers: &HeaderMap) -> Result<(), Refusal> {
    match headers.get("sec-fetch-site") {
        Some(site) if site != "same-origin" => Err(foreign_form()),
        _ => Ok(()),
    }
}

fn foreign_form() -> Refusal {
    Refusal::new(Code::HostNotAllowed, "this form does not come from a page of your present login")
        .with_remedy("look at the page again, and decide there")
}
