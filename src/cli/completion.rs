//! `complete`, `score`, `missing`, `suspect` and `eval`.

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Verb {}

impl Verb {
    pub fn run(self, _: &Context) -> Result<()> {
        match self {}
    }
}
