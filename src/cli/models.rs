//! `models`, `compare`, `experiments` and `answer`.

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Verb {}

impl Verb {
    pub fn run(self, _: &Context) -> Result<()> {
        match self {}
    }
}

/// The options of `serve` and `discover` that concern models.
#[derive(clap::Args)]
#[group(id = "models-options")]
pub struct Options {}

impl Options {
    pub fn settings(&self) -> crate::models::Settings {
        Default::default()
    }
}

/// What `discover` shows of the models.
pub fn overview(
    call: &crate::server::Call,
    _members: bool,
) -> Result<crate::pb::ListModelsResponse> {
    Ok(crate::server::models::list(call, Default::default())?)
}

pub fn render_overview(_: &crate::pb::ListModelsResponse) -> String {
    String::new()
}
