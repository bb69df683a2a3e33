//! The command line: a thin adapter over the gRPC client, or over an engine of its own.

mod backup;
pub mod client;
mod cluster;
mod completion;
mod config;
mod discover;
mod export;
mod facts;
mod features;
mod ingest;
mod learning;
mod models;
mod output;
mod progress;
mod scratch;
mod serve;
mod status;
mod sync;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use client::{Client, Connection};
use output::Output;

/// Discovers the hidden features of a knowledge base, explains them, completes its facts and
/// suggests what to find out next.
#[derive(Parser)]
#[command(name = "facetry", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// Print JSON in place of text
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// A TOML file of defaults for options; flags and environment variables win over it
    #[arg(
        long,
        global = true,
        env = "FACETRY_CONFIG",
        value_name = "FILE",
        help_heading = "Common options"
    )]
    config: Option<std::path::PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Verb {
    /// Learn from files, print what was found and exit; needs no daemon
    Discover(discover::Args),
    /// Run the daemon
    Serve(serve::Args),
    #[command(flatten)]
    Ingest(ingest::Verb),
    #[command(flatten)]
    Sync(sync::Verb),
    /// Print the stored facts
    Facts(facts::Args),
    #[command(flatten)]
    Status(status::Verb),
    #[command(flatten)]
    Features(features::Verb),
    #[command(flatten)]
    Completion(completion::Verb),
    #[command(flatten)]
    Models(models::Verb),
    #[command(flatten)]
    Export(export::Verb),
    #[command(flatten)]
    Backup(backup::Verb),
    #[command(flatten)]
    Cluster(cluster::Verb),
    /// Print the script that completes facetry's commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// What every verb is handed.
struct Context {
    out: Output,
    connection: Connection,
    runtime: tokio::runtime::Runtime,
}

impl Context {
    /// Connects to the daemon, and runs `work` to its end.
    fn with_client<T>(&self, work: impl AsyncFnOnce(&mut Client) -> Result<T>) -> Result<T> {
        self.runtime.block_on(async { work(&mut self.connection.connect().await?).await })
    }

    /// Ends at SIGTERM or SIGINT, which from now on no longer end the process.
    fn termination(&self) -> Result<impl Future<Output = ()> + use<>> {
        let _runtime = self.runtime.enter();
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        })
    }
}

pub fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // Whoever read the output, such as `head`, has had enough.
    if error
        .downcast_ref::<output::Closed>()
        .is_some_and(|closed| closed.0.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {}", output::explain(&error));
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let cli = Cli::from_arg_matches(&config::with_file_defaults(Cli::command())?.get_matches())?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    // Each open request may hold a blocking thread, and a batch stream two.
    let runtime =
        runtime.enable_all().max_blocking_threads(2 * crate::limits::STREAMS + 8).build()?;
    let cx = Context { out: Output { json: cli.json }, connection: cli.connection, runtime };
    let outcome = match cli.verb {
        Verb::Discover(args) => args.run(&cx),
        Verb::Serve(args) => args.run(&cx),
        Verb::Ingest(verb) => verb.run(&cx),
        Verb::Sync(verb) => verb.run(&cx),
        Verb::Facts(args) => args.run(&cx),
        Verb::Status(verb) => verb.run(&cx),
        Verb::Features(verb) => verb.run(&cx),
        Verb::Completion(verb) => verb.run(&cx),
        Verb::Models(verb) => verb.run(&cx),
        Verb::Export(verb) => verb.run(&cx),
        Verb::Backup(verb) => verb.run(&cx),
        Verb::Cluster(verb) => verb.run(&cx),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "facetry", &mut script);
            cx.out.bytes(&script)
        }
    };
    cx.runtime.shutdown_background();
    outcome
}
