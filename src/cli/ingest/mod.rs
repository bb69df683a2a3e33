//! `ingest` and `retract`. Both parse all their input before they send any of it, so that a
//! malformed row leaves the store as it was.

mod dry_run;
mod encoded;
mod input;
mod send;
mod spool;

use std::path::PathBuf;

use anyhow::Result;

use super::Context;

pub use input::{Input, tell};
pub use send::{Change, send};
pub use spool::Spool;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Add the facts in files; exit status 0 means that they are durable
    Ingest {
        /// Also retract every other fact of this source
        #[arg(long, requires = "source")]
        replace: bool,
        /// Store nothing: show what would be stored, what each slot holds, and what is refused
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        files: Files,
    },
    /// Take back the facts in files
    Retract(Files),
}

#[derive(clap::Args)]
pub struct Files {
    /// Files of facts, plain or gzipped; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Who asserts the facts; a fact is stored while any source does [default: default]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    #[command(flatten)]
    input: Input,
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        let (files, change) = match self {
            Verb::Ingest { dry_run: true, files, .. } => {
                return dry_run::run(cx, &files.input, &files.paths);
            }
            Verb::Ingest { replace: true, files, .. } => (files, Change::Replace),
            Verb::Ingest { files, .. } => (files, Change::Add),
            Verb::Retract(files) => (files, Change::Retract),
        };
        // Connecting first spares the user a long wait for the news that there is no daemon.
        let link = cx.runtime.block_on(cx.connection.link())?;
        let mut spool = Spool::new();
        files.input.read(&files.paths, &mut |predicate, args| spool.push(predicate, args))?;
        let (source, interrupt) = (files.source.unwrap_or_default(), cx.termination()?);
        cx.runtime.block_on(send(&cx.out, &link, spool, change, source, interrupt))
    }
}
