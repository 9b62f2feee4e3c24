//! What a person's decision needs from the engine. The decisions themselves are in `wikic-review`.

mod decision;
mod view;

pub use decision::{DecisionPlan, DecisionTerms};
pub use view::ReviewView;
