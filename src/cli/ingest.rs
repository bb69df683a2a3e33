//! `ingest` and `retract`.

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Verb {}

impl Verb {
    pub fn run(self, _: &Context) -> Result<()> {
        match self {}
    }
}

/// How to read files: the options that `ingest`, `serve`, `discover` and `eval` share.
#[derive(clap::Args)]
pub struct Input {
    #[command(flatten)]
    options: crate::formats::Options,
}

impl Input {
    /// Reads whole files into memory, for the commands that run an engine of their own.
    pub fn read_set(&self, files: &[std::path::PathBuf]) -> Result<crate::graph::FactSet> {
        let mut facts = crate::graph::FactSet::default();
        for path in files {
            crate::formats::read(path, &self.options, &mut |predicate, args| {
                facts.insert(predicate, args)
            })?;
        }
        Ok(facts)
    }
}
