//! All that a tool can reach.

use std::io;

use wikic_workspace::questions::QuestionFile;

use crate::access::Caller;
use crate::engine::Engine;
use crate::plan::Plan;
use crate::refusal::Refusal;
use crate::view::View;
use crate::write::{Authority, Receipt, Request};

/// The engine on behalf of one caller. Nothing leads from here to the [`Engine`] itself, so a tool
/// can neither read past the caller's grants nor write with a person's authority.
#[derive(Clone, Copy)]
pub struct ToolContext<'a> {
    engine: &'a Engine,
    pub caller: &'a Caller,
}

impl Engine {
    pub fn for_tools<'a>(&'a self, caller: &'a Caller) -> ToolContext<'a> {
        ToolContext { engine: self, caller }
    }
}

impl ToolContext<'_> {
    /// Writers wait while `work` runs, so it must not write or read again.
    pub fn read<T>(self, work: impl FnOnce(&View<'_>) -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.engine.read(self.caller, work)
    }

    /// Plans a write and carries it out whole, or refuses it and leaves every byte as it was.
    /// `planner` runs again if one of its files turns out to have been edited.
    pub fn write<T>(
        self,
        request: &Request,
        planner: impl Fn(&View<'_>, &mut Plan) -> Result<T, Refusal>,
    ) -> Result<(T, Receipt), Refusal> {
        self.engine.write(self.caller, Authority::Tool, request, planner)
    }

    /// Takes in the present state of the file that a name means, without waiting for the watcher.
    pub fn reread(self, name: &str) {
        self.engine.reread(name);
    }

    /// Whether a file turned out to have changed under the last `read`, so that it is worth repeating.
    pub fn has_outdated_files(self) -> bool {
        self.engine.has_outdated_files()
    }

    /// For after a panic, which may have left an update half done.
    pub fn reload(self) {
        self.engine.reload();
    }

    /// Of the person whom the caller is or acts for.
    pub fn questions(self) -> Result<io::Result<QuestionFile>, Refusal> {
        let person = self.read(|view| Ok(view.owner().map(String::from)))?;
        let person = person.ok_or(io::ErrorKind::PermissionDenied.into());
        Ok(person.and_then(|it| QuestionFile::open(&self.engine.layout(), &it, true)))
    }
}
