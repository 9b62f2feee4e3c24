//! Opening the model and its vectors when they are first needed.

use std::sync::Arc;

use wikic_compiler::text::excerpt;
use wikic_embedding::{Model, ModelFiles, VectorFolder};
use wikic_workspace::disk::{self, below};
use wikic_workspace::state::{Layout, VECTOR_CACHE};

use crate::view::{Meaning, Upkeep, View};

/// All that is needed of the workspace to open the model, so that it need not stay locked.
#[derive(Clone)]
pub(super) struct Setup {
    pub model: String,
    pub layout: Layout,
}

impl Setup {
    /// `None` if search by meaning is off.
    pub(super) fn of(view: &View<'_>) -> Option<Setup> {
        let config = &view.snapshot.config().search;
        if !config.semantic {
            return None;
        }
        Some(Setup { model: config.model.clone(), layout: view.layout().clone() })
    }

    pub(super) fn folder(&self) -> VectorFolder {
        VectorFolder(below(self.layout.local(), VECTOR_CACHE))
    }

    pub(super) fn files(&self) -> Result<ModelFiles, String> {
        ModelFiles::find(&self.model, self.layout.root()).map_err(|it| self.problem(it))
    }

    pub(super) fn problem(&self, cause: impl std::fmt::Display) -> String {
        format!("the model `{}` {cause}", excerpt(&self.model))
    }

    pub(super) fn start_file(&self, model: &Model) -> Result<(), String> {
        let folder = self.layout.create_local_folder(VECTOR_CACHE).map_err(unsaved)?;
        VectorFolder(folder).start(model).map_err(unsaved)
    }
}

pub(super) fn unsaved(error: std::io::Error) -> String {
    format!("cannot keep the vectors in local state: {}", disk::cause(&error))
}

impl Meaning {
    /// The model, with `vectors` brought up to date. The error says why search goes by words alone.
    pub(super) fn open(&self, setup: &Setup) -> Result<Arc<Model>, String> {
        let (model, folder) = (self.model(setup)?, setup.folder());
        if !folder.file_of(&model).is_file() {
            // Hours of work are not thrown away for what may be a damaged file.
            if !folder.files().is_empty() {
                return Err(setup.problem("is not the one that the vectors were made with"));
            }
            if matches!(self.upkeep, Upkeep::Editor | Upkeep::ReadOnly) {
                return Err("no passage has been embedded yet".into());
            }
            let files = setup.files()?;
            if let Err(error) = files.verify() {
                *self.model.lock() = Some((files.stamp(), Err(error.clone())));
                return Err(setup.problem(error));
            }
            setup.start_file(&model)?;
        }
        self.vectors.write().refresh(&folder, &model).map_err(unsaved)?;
        Ok(model)
    }

    /// Whether `open` would not have to wait for the model.
    pub(super) fn is_loaded(&self) -> bool {
        self.model.try_lock().is_some_and(|known| matches!(*known, Some((_, Ok(_)))))
    }

    pub(super) fn model(&self, setup: &Setup) -> Result<Arc<Model>, String> {
        let files = setup.files()?;
        let (stamp, mut known) = (files.stamp(), self.model.lock());
        known.take_if(|(earlier, _)| *earlier != stamp);
        let (_, model) = known.get_or_insert_with(|| (stamp, Model::open(&files).map(Arc::new)));
        model.clone().map_err(|error| setup.problem(error))
    }
}
