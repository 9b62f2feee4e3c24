use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use wikic_compiler::config::Config;
use wikic_engine::access::Caller;
use wikic_engine::{Engine, EngineOptions};
use wikic_workspace::disk::below;
use wikic_workspace::report::Report;
use wikic_workspace::{Located, OpenOptions, Workspace, locate, read_config};

use crate::failure::Failure;
use crate::progress_bar::with_progress_bar;

/// Where a command runs.
pub struct Context {
    /// The current folder, or that of `-C`. Absolute, and free of symlinks.
    pub directory: PathBuf,
}

impl Context {
    pub fn new(directory: Option<PathBuf>) -> Result<Context, Failure> {
        let given = directory.unwrap_or_else(|| ".".into());
        let located = locate(&given, Path::new("."))?;
        Ok(Context { directory: below(&located.root, &located.path) })
    }

    pub fn locate(&self, path: &Path) -> Result<Located, Failure> {
        Ok(locate(&self.directory, path)?)
    }

    /// The root of the workspace that the command runs in.
    pub fn root(&self) -> Result<PathBuf, Failure> {
        Ok(self.locate(Path::new("."))?.root)
    }

    /// Fails on a faulty config. The workspace is never dropped, since exiting frees it faster.
    pub fn workspace(&self) -> Result<ManuallyDrop<Workspace>, Failure> {
        let workspace = self.open(&self.root()?, Vec::new());
        self.require_configured(&workspace).map(|()| workspace)
    }

    /// Opens a workspace even if its config is faulty.
    pub fn open(&self, root: &Path, denied: Vec<String>) -> ManuallyDrop<Workspace> {
        let open = |progress: &_| {
            let progress = Some(progress);
            Workspace::open(
                root,
                OpenOptions { denied, progress, is_shared_only: true, is_quiet: false },
            )
        };
        ManuallyDrop::new(with_progress_bar(open))
    }

    pub fn require_configured(&self, workspace: &Workspace) -> Result<(), Failure> {
        if workspace.is_configured() {
            return Ok(());
        }
        Err(self.faulty_setup(workspace.root(), workspace.check(&[], &Default::default())))
    }

    /// An engine that has read the workspace. Like a workspace, it is never freed.
    pub fn engine(&self) -> Result<ManuallyDrop<Engine>, Failure> {
        let engine = ManuallyDrop::new(Engine::new(&self.root()?, EngineOptions::default()));
        with_progress_bar(|progress| engine.load(progress));
        Ok(engine)
    }

    /// Fails if the config is faulty.
    pub fn config(&self) -> Result<Config, Failure> {
        let root = self.root()?;
        read_config(&root).map_err(|files| self.faulty_setup(&root, Report::of_files(files)))
    }

    /// `faults` are those of the workspace at `root`.
    pub fn faulty_setup(&self, root: &Path, faults: Report) -> Failure {
        let mut shown = Report::default();
        shown.append(&self.shown(root), faults);
        Failure::Setup(shown.files)
    }

    /// A program that calls tools, as the principal that `--as` names.
    pub fn agent(&self, principal: Option<&str>) -> Result<Caller, Failure> {
        let caller = Caller::local(concat!("wikic/", env!("CARGO_PKG_VERSION")));
        match self.config() {
            Ok(config) => Ok(caller.acting_as(&config, principal)?),
            // Each call then reports the faulty config, until it is fixed.
            Err(_) if principal.is_none() => Ok(caller),
            Err(failure) => Err(failure),
        }
    }

    /// The principal that `--as` names, or else the operator.
    pub fn reader(&self, principal: Option<&str>) -> Result<Caller, Failure> {
        match principal {
            None => Ok(Caller::local_person()),
            name => Ok(Caller::local_person().acting_as(&self.config()?, name)?),
        }
    }

    /// An absolute path as the user would type it here, with `/`.
    pub fn shown(&self, path: &Path) -> String {
        let slashed = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if let Ok(below) = path.strip_prefix(&self.directory) {
            return slashed(below);
        }
        match self.directory.strip_prefix(path) {
            Ok(above) => vec![".."; above.components().count()].join("/"),
            Err(_) => slashed(path),
        }
    }
}
