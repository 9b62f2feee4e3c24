//! The functions that stand on their own.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::tz::TimeZone;

use super::{Applied, BYTES_OF_A_LOOKUP, Evaluator, argument};
use crate::paths;
use crate::query::values::{Date, Duration, Link, Mismatch, conform, statistic};
use crate::query::{Type, Value};
use crate::schema::parse_number;
use crate::text::excerpt;

impl Evaluator<'_> {
    pub(super) fn global(&mut self, name: &str, arguments: &[Value]) -> Applied {
        let (first, zone) = (argument(arguments, 0), self.now.time_zone());
        if name != "list" {
            self.spend(arguments.iter().map(Value::bytes).sum())?;
        }
        Ok(Some(match (name, first) {
            ("now", _) => Value::Date(self.present()),
            ("today", _) => Value::Date(Date::day(self.now.date(), zone)),
            ("random", _) => self.random(),
            ("list", Value::List(_)) => first.clone(),
            ("list", _) => Value::list(first.items().iter().cloned()),
            ("min" | "max", _) => extreme(name, arguments, zone)?,
            (_, Value::Null) => Value::Null,
            ("date" | "duration" | "number", _) if first.is_empty() => Value::Null,
            ("date", Value::Date(_)) | ("duration", Value::Duration(_)) => first.clone(),
            // A link to a daily note.
            ("date", Value::Link(link)) => {
                Value::Date(Date::read(paths::file_name(&link.target), zone)?)
            }
            ("date", _) => Value::Date(Date::read(&first.to_text(), zone)?),
            ("duration", _) => Value::Duration(Duration::read(&first.to_text())?),
            ("number", Value::Boolean(holds)) => Value::Number(f64::from(*holds)),
            ("number", Value::Date(date)) => {
                Value::Number(date.microseconds.div_euclid(1000) as f64)
            }
            ("number", _) => {
                let text = first.to_text();
                Value::number(first.as_number().or_else(|| parse_number(text.trim())).ok_or_else(
                    || {
                        Mismatch::new(
                            format!("`{}` is not a number", excerpt(&text)),
                            "a number is digits with an optional `.`",
                        )
                    },
                )?)
            }
            ("escapeHTML", _) => Value::text(escape_html(&first.to_text())),
            ("html", _) => Value::Markup(Type::Html, first.to_text().into()),
            ("icon", _) => Value::Markup(Type::Icon, first.to_text().into()),
            ("image", Value::Link(link)) => Value::Markup(Type::Image, link.target.clone()),
            ("image", _) => Value::Markup(Type::Image, first.to_text().into()),
            ("file", _) => {
                let file = self.link_to(first, &Value::Null)?.file;
                self.has_met_missing_file |= file.is_none();
                file.map_or(Value::Null, Value::File)
            }
            ("link", _) => Value::Link(self.link_to(first, argument(arguments, 1))?.into()),
            _ => return Ok(None),
        }))
    }

    pub(super) fn link_to(&mut self, target: &Value, label: &Value) -> Result<Link, Mismatch> {
        let link = match target {
            Value::File(file) => Link {
                target: (*file.path).into(),
                fragment: None,
                label: None,
                file: Some(file.clone()),
            },
            Value::Link(link) => Link::clone(link),
            Value::List(list) if list.items.len() == 1 => {
                return self.link_to(&list.items[0], label);
            }
            Value::List(_) => {
                let help = "go through its items, as in `list(owner).filter(value.asFile()…)`";
                return Err(Mismatch::new("expected one link, found a list", help));
            }
            Value::Object(_) => return Err(Mismatch::expected("one link", Type::Object)),
            _ => self.resolve(Link::read(&target.to_text()))?,
        };
        Ok(if label.is_null() {
            link
        } else {
            Link { label: Some(label.to_text().into()), ..link }
        })
    }

    pub(super) fn resolve(&mut self, link: Link) -> Result<Link, Mismatch> {
        if !self.found_files.contains_key(&link.target) {
            self.spend(BYTES_OF_A_LOOKUP)?;
            self.found_files.insert(link.target.clone(), self.world.find(&link.target));
        }
        Ok(Link { file: self.found_files[&link.target].clone(), ..link })
    }

    /// Fixed by the moment and the row, so that a row's sort key and its cell agree.
    fn random(&mut self) -> Value {
        self.random_draws += 1;
        let row = (self.row.file.as_ref().map(|it| &it.path), self.row.item.to_text());
        let seed = (self.now.timestamp(), row, self.random_draws);
        let bits = BuildHasherDefault::<DefaultHasher>::default().hash_one(seed);
        Value::Number((bits >> 11) as f64 / (1u64 << 53) as f64)
    }
}

fn extreme(name: &str, arguments: &[Value], zone: &TimeZone) -> Result<Value, Mismatch> {
    let mut values = Vec::from_iter(arguments.iter().flat_map(Value::items).cloned());
    match conform(name, values.iter_mut().collect(), zone) {
        Some(left_out) => Err(left_out.mismatch),
        None => Ok(statistic(name, &values).unwrap_or_default()),
    }
}

fn escape_html(text: &str) -> String {
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    escapes.iter().fold(text.to_owned(), |text, (sign, escaped)| text.replace(sign, escaped))
}
