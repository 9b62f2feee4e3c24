/// Why a model cannot be used. Each message follows the model's name.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ModelError {
    #[error("is not downloaded")]
    NotDownloaded,
    #[error("is neither a folder nor a name on the Hugging Face hub, such as `owner/name`")]
    Unknown,
    #[error("has no `{0}`")]
    Incomplete(&'static str),
    #[error("is damaged: `{file}`: {cause}")]
    Damaged { file: &'static str, cause: String },
    #[error("cannot be run: {0}")]
    Unsupported(String),
    #[error("cannot be downloaded: {0}")]
    Download(String),
}

impl ModelError {
    pub(crate) fn damaged(file: &'static str, cause: impl ToString) -> ModelError {
        ModelError::Damaged { file, cause: cause.to_string() }
    }
}
