//! The errors of the crates below, as refusals.

use wikic_search::IndexError;
use wikic_workspace::StorageError;
use wikic_workspace::changes::Damage;

use super::codes::Code;
use super::details::{Detail, Refusal};

impl From<StorageError> for Refusal {
    fn from(error: StorageError) -> Refusal {
        match error {
            StorageError::CannotWrite { path, cause } => {
                Refusal::new(Code::WriteFailed, format!("cannot write `{path}`: {cause}"))
                    .with_detail("path", path)
                    .with_detail("cause", cause)
            }
            StorageError::CannotRead { path, cause, remedy } => {
                Refusal::new(Code::WorkspaceUnavailable, format!("cannot read `{path}`: {cause}"))
                    .with_remedy(remedy)
            }
            StorageError::Locked => {
                Refusal::new(Code::RateLimited, "another write still holds the workspace")
                    .with(Detail::RetryAfterMs(1000))
            }
            StorageError::Interrupted { cause, remedy } => Refusal::new(
                Code::WriteFailed,
                format!("an earlier write was interrupted, and {cause}"),
            )
            .with_detail("cause", cause)
            .with_remedy(remedy),
        }
    }
}

impl From<Damage> for Refusal {
    fn from(Damage { path, cause, .. }: Damage) -> Refusal {
        Refusal::new(Code::DamagedRecord, format!("cannot read `{path}`: {cause}"))
            .with_detail("path", path)
            .with_remedy("mend the file, restore it or delete it; nothing has been changed")
    }
}

impl From<IndexError> for Refusal {
    fn from(error: IndexError) -> Refusal {
        Refusal::new(Code::InternalError, error.to_string())
    }
}

pub(crate) fn write_failed(path: &str, error: &std::io::Error) -> Refusal {
    StorageError::writing(path, error).into()
}
