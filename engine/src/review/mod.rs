//! What a person's decision needs from the engine. The decisions themselves are in `wikic-review`.

mod decision;
mod edited;
mod later;
mod permission;
mod reading;
mod undo_data;
mod view;

pub use decision::{DecisionPlan, DecisionTerms};
pub use later::Standing;
pub use reading::TextHit;
pub use view::ReviewView;
