//! `serve`: the daemon's process, from its options to its exit.

use std::io::IsTerminal;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::Context;
use super::client::DEFAULT_ADDRESS;
use super::ingest::Input;
use super::learning::Discovering;
use crate::engine::{Engine, Learner, Settings, memory};
use crate::server::{self, Access, Tls};

/// How long open requests get to end. Whatever was acknowledged is durable already.
const GRACE: Duration = Duration::from_secs(2);
/// The default share of the machine's memory past which new facts are refused.
const MEMORY_SHARE: f64 = 0.75;

#[derive(clap::Args)]
pub struct Args {
    /// Files of facts to add at the start; `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder of the store
    #[arg(long, env = "FACETRY_DATA", default_value = DEFAULT_DATA, value_name = "DIR")]
    data: PathBuf,
    /// The address to listen on; any but loopback needs a token, or --open
    #[arg(long, env = "FACETRY_LISTEN", default_value = DEFAULT_ADDRESS, value_name = "ADDR")]
    listen: String,
    /// Refuse new facts while the daemon uses more megabytes than this [default: 75% of the machine's]
    #[arg(long, env = "FACETRY_MAX_MEMORY", value_name = "MB")]
    max_memory: Option<u64>,
    /// Leave the tasks of searches from cold to workers, which a driver must hand them to
    #[arg(long, env = "FACETRY_CLUSTER")]
    cluster: bool,
    /// The least level to log on standard error: error, warn, info or debug
    #[arg(long, env = "FACETRY_LOG", default_value = "info", value_name = "LEVEL")]
    log: LevelFilter,
    /// Log one JSON object a line
    #[arg(long, env = "FACETRY_LOG_JSON")]
    log_json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    access: AccessOptions,
    #[command(flatten)]
    learning: Discovering,
}

pub const DEFAULT_DATA: &str = "facetry-data";

#[derive(clap::Args)]
#[command(next_help_heading = "Access")]
struct AccessOptions {
    /// A token that allows only reading
    #[arg(
        long,
        env = "FACETRY_READ_TOKEN",
        hide_env_values = true,
        hide_default_value = true,
        value_name = "TOKEN"
    )]
    read_token: Option<String>,
    /// Let anyone who can reach the address read and write, with no token
    #[arg(long, env = "FACETRY_OPEN")]
    open: bool,
    /// A host name to answer to when there is no token, besides localhost and IP addresses
    #[arg(long, env = "FACETRY_ALLOW_HOST", value_delimiter = ',', value_name = "NAME")]
    allow_host: Vec<String>,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "FACETRY_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The PEM key of --tls-cert
    #[arg(long, env = "FACETRY_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,
}

impl AccessOptions {
    fn resolve(self, write_token: Option<String>, local: bool) -> Result<(Access, Option<Tls>)> {
        let access = Access { write_token, read_token: self.read_token, hosts: self.allow_host };
        for token in access.write_token.iter().chain(&access.read_token) {
            ensure!(
                !token.is_empty() && token.bytes().all(|b| b.is_ascii_graphic()),
                "a token must be printable ASCII without spaces, and not empty"
            );
        }
        ensure!(
            access.write_token.is_none() || access.write_token != access.read_token,
            "the two tokens must differ"
        );
        ensure!(
            local || access.has_tokens() || self.open,
            "other machines could reach this address. Set a token (FACETRY_TOKEN), or pass --open to let anyone read and write"
        );
        let tls = match (self.tls_cert, self.tls_key) {
            (Some(certificate), Some(key)) => Some(Tls::load(&certificate, &key)?),
            (None, None) => None,
            _ => bail!("--tls-cert and --tls-key go together"),
        };
        if !local && tls.is_none() {
            tracing::warn!("facts and tokens cross the network unencrypted; see --tls-cert");
        }
        Ok((access, tls))
    }
}

impl Args {
    pub fn run(self, cx: &Context) -> Result<()> {
        start_logging(self.log, self.log_json);
        let addresses: Vec<_> = std::net::ToSocketAddrs::to_socket_addrs(&self.listen)
            .with_context(|| {
                format!("`{}` is not an address such as {DEFAULT_ADDRESS}", self.listen)
            })?
            .collect();
        let (access, tls) = self
            .access
            .resolve(cx.connection.token.clone(), addresses.iter().all(|a| a.ip().is_loopback()))?;
        // Clients that come while the store opens wait in the listener's queue.
        let listener = TcpListener::bind(&addresses[..])
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        listener.set_nonblocking(true)?;
        let url = format!(
            "{}://{}",
            if tls.is_some() { "https" } else { "http" },
            listener.local_addr()?
        );

        let default_memory =
            || memory::installed().map(|bytes| (bytes as f64 * MEMORY_SHARE) as u64);
        let max_memory = self
            .max_memory
            .map(|megabytes| megabytes.saturating_mul(1_000_000))
            .or_else(default_memory);
        let settings = Settings {
            early_results: true,
            cluster: self.cluster,
            max_memory,
            ..self.learning.settings(&Learner::ALL)?
        };
        let facts =
            (!self.files.is_empty()).then(|| self.input.read_set(&self.files)).transpose()?;
        let mut engine = Engine::open(&self.data, settings)?;
        facts.map(|facts| engine.load(facts)).transpose()?;
        engine.start();

        let (engine, stop, terminated) =
            (Arc::new(engine), CancellationToken::new(), cx.termination()?);
        let view = engine.view();
        tracing::info!(url, data = ?self.data, facts = view.kb.graph.len(), revision = view.revision(), "serving");
        drop(view);
        cx.out.bytes(format!("facetry is serving gRPC and its web page at {url}\n").as_bytes())?;
        cx.runtime.block_on(async {
            let serving = tokio::spawn(server::serve(
                engine.clone(),
                listener.try_into()?,
                access,
                tls,
                stop.clone(),
            ));
            terminated.await;
            tracing::info!("stopping");
            stop.cancel();
            engine.stop();
            drop(tokio::time::timeout(GRACE, serving).await);
            anyhow::Ok(())
        })?;
        // Its threads may be in the middle of long work, all of which is safe to cut short.
        std::mem::forget(engine);
        Ok(())
    }
}

fn start_logging(level: LevelFilter, json: bool) {
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let lines = if json {
        lines.json().boxed()
    } else {
        lines.with_ansi(std::io::stderr().is_terminal()).boxed()
    };
    // The libraries' own traces would show headers and stored bytes, and so tokens and terms.
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("facetry", level))
        .init();
}
