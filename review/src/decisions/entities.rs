//! Decisions on entities: archiving, restoring, and widening who may read them.

use serde_json::Value;
use wikic_compiler::config::{Visibility, private_owner};
use wikic_compiler::provenance::{ARCHIVED, ArchiveStamp, OWN, VISIBILITY};
use wikic_compiler::text::excerpt;
use wikic_compiler::{edit, paths, syntax};
use wikic_engine::refusal::Refusal;

use super::planner::{Planner, invalid, summary};
use super::targets::{self, Target};

impl Planner<'_, '_, '_> {
    pub(super) fn archive(&mut self, targets: &[Target]) -> Result<String, Refusal> {
        let paths = targets::entities(self.view, targets)?;
        paths.iter().try_for_each(|path| self.stamp_archived(path, None))?;
        Ok(summary("Archive", "entities", paths.iter().map(String::as_str)))
    }

    pub(super) fn restore(&mut self, targets: &[Target]) -> Result<String, Refusal> {
        let paths = targets::entities(self.view, targets)?;
        for path in &paths {
            if !self.is_archived(path)? {
                let message = format!("`{}` is not archived", excerpt(path));
                return Err(invalid(message, "nothing has been changed"));
            }
            self.set_own_stamp(path, ARCHIVED, None)?;
        }
        Ok(summary("Restore", "entities", paths.iter().map(String::as_str)))
    }

    pub(super) fn promote(
        &mut self,
        targets: &[Target],
        to: Visibility,
    ) -> Result<String, Refusal> {
        let paths = targets::entities(self.view, targets)?;
        let mut shared = Vec::new();
        for path in &paths {
            let visibility = self.view.visibility(path);
            if visibility >= to {
                let message =
                    format!("`{}` is visible to `{}` already", excerpt(path), visibility.name());
                return Err(invalid(message, "promoting only widens"));
            }
            shared.push(self.widen(path, to)?);
        }
        // Only now, since a quoted source may itself be among the promoted entities.
        for (path, shared) in paths.iter().zip(&shared) {
            self.share_source_of_promoted(path, shared)?;
        }
        let verb = format!("Promote to {}", to.name());
        Ok(summary(&verb, "entities", paths.iter().map(String::as_str)))
    }

    /// Returns the new path. A private entity moves to the same place in the shared mem, so its
    /// owner's links still resolve.
    pub(super) fn widen(&mut self, path: &str, to: Visibility) -> Result<String, Refusal> {
        let shared = match self.view.snapshot().config().mem_of(path) {
            Some(mem) if private_owner(path).is_some() => {
                paths::join(&mem.path, mem.relative(path))
            }
            _ => path.into(),
        };
        let stamp = if to > Visibility::Project { Some(to.name().into()) } else { None };
        self.set_own_stamp(path, VISIBILITY, stamp)?;
        if syntax::parse(&self.files.text(path)?).visibility.effective() != to {
            let message = format!("the visibility of `{}` would still be unclear", excerpt(path));
            return Err(invalid(message, "mend its frontmatter by hand"));
        }
        if shared != path {
            self.files.relocate(path, &shared)?;
        }
        Ok(shared)
    }

    pub(super) fn stamp_archived(
        &mut self,
        path: &str,
        successor: Option<&str>,
    ) -> Result<(), Refusal> {
        if self.is_archived(path)? {
            let message = format!("`{}` is archived already", excerpt(path));
            return Err(invalid(message, "nothing has been changed"));
        }
        let stamp = ArchiveStamp {
            by: &self.view.person(),
            at: &self.plan.stamp(),
            reason: self.reason,
            successor,
        };
        let stamp = serde_json::to_value(stamp).ok();
        self.set_own_stamp(path, ARCHIVED, stamp)
    }

    pub(super) fn is_archived(&self, path: &str) -> Result<bool, Refusal> {
        Ok(syntax::parse(&self.files.text(path)?).is_archived())
    }

    fn set_own_stamp(
        &mut self,
        path: &str,
        key: &str,
        stamp: Option<Value>,
    ) -> Result<(), Refusal> {
        let document = syntax::parse(&self.files.text(path)?);
        let Some(stamps) = document.provenance().own_with(key, stamp) else {
            let message = format!("the key `wikic` in `{}` holds other data", excerpt(path));
            return Err(invalid(message, "give that key another name"));
        };
        if stamps.as_object().is_some_and(|it| it.is_empty()) {
            return self.files.edit(path, |text| edit::unset_field(text, OWN));
        }
        self.files.edit(path, |text| edit::set_field(text, OWN, &stamps))
    }
}
