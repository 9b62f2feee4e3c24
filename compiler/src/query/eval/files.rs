//! The fields and functions of files. A link has those of the file that it leads to.

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::{Applied, Evaluator, argument};
use crate::paths;
use crate::query::language::Call;
use crate::query::values::Mismatch;
use crate::query::{Fact, File, Type, Value, builtins};
use crate::text::{excerpt, fold, relationship_name};

impl Evaluator<'_> {
    /// `of.properties.name`
    pub(super) fn property(&mut self, of: &Value, name: &CompactString) -> Result<Value, Mismatch> {
        if let Some(file) = single(of).as_file() {
            return self.read(file.index, Fact::Property(name.clone()));
        }
        let properties = self.member(single(of), "properties")?;
        self.member(&properties, name)
    }

    pub(super) fn file_field(&mut self, of: &Value, name: &str) -> Applied {
        let Some(file) = of.as_file() else { return Ok(self.of_broken_link(name)) };
        let file_name = paths::file_name(&file.path);
        let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
        let fact = match name {
            "file" => return Ok(Some(Value::File(file.clone()))),
            "path" => return Ok(Some(Value::text(&*file.path))),
            "name" => return Ok(Some(Value::text(paths::without_note_extension(file_name)))),
            "basename" => return Ok(Some(Value::text(stem))),
            "ext" => return Ok(Some(Value::text(extension.to_lowercase()))),
            "folder" if file_name.len() == file.path.len() => return Ok(Some(Value::text("/"))),
            "folder" => return Ok(Some(Value::text(paths::folder_of(&file.path)))),
            "backlinks" => Fact::Incoming(None),
            "ctime" => Fact::Created,
            "embeds" => Fact::Embeds,
            "headings" => Fact::Headings,
            "id" => Fact::Id,
            "links" => Fact::Links,
            "mem" => Fact::Mem,
            "mtime" => Fact::Modified,
            "properties" => Fact::Properties,
            "size" => Fact::Size,
            "tags" => Fact::Tags,
            "tasks" => Fact::Tasks,
            "title" => Fact::Title,
            "type" => Fact::Type,
            _ => return Ok(None),
        };
        self.read(file.index, fact).map(Some)
    }

    pub(super) fn file_method(&mut self, of: &Value, call: &Call, arguments: &[Value]) -> Applied {
        let (name, first) = (call.name.as_str(), argument(arguments, 0));
        if name == "asLink" {
            return Ok(Some(Value::Link(self.link_to(of, first)?.into())));
        }
        let Some(file) = of.as_file() else { return Ok(self.of_broken_link(name)) };
        let relationship = || relationship_name(&first.to_text());
        Ok(Some(match name {
            "asFile" => Value::File(file.clone()),
            "hasProperty" => self.read(file.index, Fact::HasProperty(first.to_text().into()))?,
            "matches" => self.read(file.index, Fact::Matches(first.to_text().into()))?,
            "related" => self.read(file.index, Fact::Related(relationship()))?,
            "incoming" => self.read(file.index, Fact::Incoming(Some(relationship())))?,
            "hasTag" => {
                let tags = self.read(file.index, Fact::Tags)?;
                return self.contains(&tags, "containsAny", arguments);
            }
            "hasLink" | "linksTo" => {
                let links = self.read(file.index, Fact::Links)?;
                Value::Boolean(self.holds(&links, single(first))?)
            }
            "inFolder" => {
                let (folder, path) =
                    (fold(first.to_text().trim_matches('/')), fold(paths::folder_of(&file.path)));
                Value::Boolean(!first.is_null() && paths::strip_folder(&path, &folder).is_some())
            }
            "reaches" => {
                let is_fixed = call.arguments.iter().all(|it| it.is_constant);
                Value::Boolean(self.reaches(
                    file,
                    relationship(),
                    argument(arguments, 1),
                    is_fixed,
                )?)
            }
            _ => return Ok(None),
        }))
    }

    /// A link that leads nowhere has every member of a file, and each is null.
    fn of_broken_link(&mut self, name: &str) -> Option<Value> {
        let is_of_files = |receiver| matches!(receiver, Some(Type::File | Type::Link));
        builtins().iter().find(|it| it.name == name && is_of_files(it.receiver))?;
        self.has_met_missing_file = true;
        Some(Value::Null)
    }

    fn reaches(
        &mut self,
        from: &File,
        relationship: CompactString,
        goal: &Value,
        is_fixed: bool,
    ) -> Result<bool, Mismatch> {
        if goal.is_empty() {
            return Ok(false);
        }
        let link = self.link_to(goal, &Value::Null)?;
        self.has_met_missing_file |= link.file.is_none();
        let goal = match link.file {
            Some(file) => file.index,
            None if is_fixed => {
                let message = format!("no file is named `{}`", excerpt(&link.target));
                return Err(Mismatch::new(message, "name it as a link would"));
            }
            None => return Ok(false),
        };
        // One search backwards from a fixed goal serves every row.
        if is_fixed
            && let Value::Boolean(holds) =
                self.read(from.index, Fact::Reaches(relationship.clone(), goal))?
        {
            return Ok(holds);
        }
        let (mut open, mut seen) = (vec![from.index], FxHashSet::default());
        while let Some(file) = open.pop() {
            const BYTES_OF_A_HOP: usize = 256;
            self.spend(BYTES_OF_A_HOP)?;
            let next = self.read(file, Fact::Related(relationship.clone()))?;
            for next in next.items().iter().filter_map(Value::as_file) {
                if next.index == goal {
                    return Ok(true);
                }
                if seen.insert(next.index) {
                    open.push(next.index);
                }
            }
        }
        Ok(false)
    }
}

/// The item of a list of one, or else the value itself.
fn single(value: &Value) -> &Value {
    match value.items() {
        [only] => only,
        _ => value,
    }
}
