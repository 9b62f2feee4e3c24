//! The note of a day.

use jiff::civil::Date as Day;
use jiff::tz::TimeZone;

use super::{filled_template, sites_of, stem_of, style_at, titled};
use crate::edit::Edited;
use crate::query::Date;
use crate::{FileId, Snapshot, paths};

/// The name of today's note, wherever a note is named.
pub const TODAY: &str = "today";

/// It need not exist.
pub struct DailyNote {
    pub path: String,
    pub day: Day,
    pub template: Option<FileId>,
}

/// The daily note that `today` means, or a date such as `2026-03-14` where that is a daily note's
/// name. `None` unless exactly one vault keeps daily notes.
pub fn daily_note(snapshot: &Snapshot, name: &str, zone: &TimeZone) -> Option<DailyNote> {
    let (name, today) = (name.trim(), zone.to_datetime(snapshot.now()).date());
    let day = name.parse().unwrap_or(today);
    let config = snapshot.config();
    let mut found = config.mems().iter().flat_map(sites_of).filter_map(|site| {
        let daily = site.style.daily.as_ref()?;
        let name = Date::day(day, zone).format(&daily.format, zone);
        let folder = site.path_at(&site.sources[0], &daily.folder);
        let path = paths::join(&folder, &format!("{name}.md"));
        let template = daily.template.as_ref().and_then(|it| {
            snapshot.file(
                &site.path_at(&site.folder, &format!("{}.md", paths::without_note_extension(it))),
            )
        });
        let is_inside = !paths::leaves_workspace(&path) && config.mem_of(&path).is_some();
        is_inside.then_some(DailyNote { path, day, template })
    });
    let first = found.next()?;
    let is_meant = name == TODAY || name == stem_of(&first.path);
    (is_meant && found.all(|it| it.path == first.path)).then_some(first)
}

impl DailyNote {
    pub fn title(&self) -> &str {
        stem_of(&self.path)
    }

    /// What a person starts it with.
    pub fn starting_text(&self, snapshot: &Snapshot, zone: &TimeZone) -> Edited {
        let text = match self.template {
            Some(it) => filled_template(snapshot, it, self.title(), Some(self.day), zone)?,
            None => String::new(),
        };
        Ok(titled(style_at(snapshot, &self.path), &self.path, self.title(), text))
    }
}
