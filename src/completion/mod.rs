//! Completion of blanks in facts.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Completer;
pub fn learn(
    _: &crate::graph::Kb,
    _: Option<&crate::features::Features>,
    _: Option<&crate::models::Models>,
    _: Option<&Completer>,
    _: &crate::job::Job<Completer>,
) -> Result<Completer, crate::job::Cancelled> {
    Ok(Completer)
}
