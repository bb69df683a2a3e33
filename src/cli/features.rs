//! `features`, `hints`, `describe`, `name`, `pin` and `watch`.

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Verb {}

impl Verb {
    pub fn run(self, _: &Context) -> Result<()> {
        match self {}
    }
}

/// What `discover` shows of the features.
pub fn overview(
    call: &crate::server::Call,
    _members: bool,
) -> Result<crate::pb::ListFeaturesResponse> {
    Ok(crate::server::features::list(call, Default::default())?)
}

pub fn render(_: &crate::pb::ListFeaturesResponse) -> String {
    String::new()
}
