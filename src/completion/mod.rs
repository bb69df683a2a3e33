//! Completion: what is missing from the KB, and what is wrong in it.
//!
//! A [`Completer`] is learnt, and an [`Oracle`] answers with it. A query flows from `signals`
//! through `evidence` to the `ranker`. `docs/completion.md` describes the method.

mod blanks;
mod eval;
mod evidence;
mod learn;
mod oracle;
mod pattern;
mod quantity;
mod question;
mod ranker;
mod reasons;
mod review;
mod score;
mod signals;
#[cfg(test)]
mod tests;

pub use eval::{Evaluation, Figures, Metrics, calibration_error, evaluate};
pub use learn::Completer;
pub use oracle::{Oracle, Sources};
pub use pattern::{Candidate, Completion, Pattern, Wish};
pub use quantity::Estimate;
pub use reasons::Reason;
pub use review::{Review, Scope};
pub use score::ScoredFact;
