//! `sync`: mirrors a SPARQL endpoint as a source of its own.

mod endpoint;
mod query;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use futures_util::FutureExt;

use super::Context;
use super::ingest::{Change, send, tell};
use super::output::explain;
use crate::formats::solutions::Shape;
use endpoint::Endpoint;
use query::Query;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Mirror a SPARQL endpoint or query, retractions included
    Sync(Box<Args>),
}

#[derive(clap::Args)]
pub struct Args {
    /// The endpoint's address for queries, such as http://localhost:7878/query
    #[arg(value_name = "URL")]
    endpoint: String,
    /// A SELECT or CONSTRUCT query [default: every triple]
    #[arg(long, value_name = "SPARQL")]
    query: Option<String>,
    /// A file that holds the query
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    query_file: Option<PathBuf>,
    /// Query only this named graph; may be repeated
    #[arg(long, value_name = "IRI")]
    graph: Vec<String>,
    /// Make the variables of a SELECT the arguments of this predicate
    #[arg(long, value_name = "NAME")]
    predicate: Option<String>,
    /// Make each variable of a SELECT a predicate of the first
    #[arg(long, conflicts_with = "predicate")]
    table: bool,
    /// The source to replace [default: named after the endpoint and the query]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Go on until stopped, with this pause between rounds, such as 30s or 5m
    #[arg(long, visible_alias = "interval", value_name = "TIME", value_parser = duration)]
    every: Option<Duration>,
    /// Give up on an endpoint that sends nothing for this long
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "5m")]
    timeout: Duration,
    /// Pass over rows of a SELECT that cannot be facts, such as those with a term over the limit
    #[arg(long)]
    skip_bad: bool,
    /// The Authorization header to send to the endpoint, such as "Bearer …"
    #[arg(
        long,
        env = "FACETRY_SPARQL_AUTHORIZATION",
        hide_env_values = true,
        hide_default_value = true,
        value_name = "VALUE"
    )]
    sparql_authorization: Option<String>,
}

/// A time with its unit, or a number of seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds.or_else(|| humantime::parse_duration(text).ok());
    let year = Duration::from_secs(365 * 24 * 3600);
    let sensible = duration.filter(|duration| !duration.is_zero() && *duration <= year);
    sensible.ok_or("give a time such as 30s, 5m or 1h, of at most a year")
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        let Verb::Sync(args) = self;
        let args = *args;
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let text = args.query_file.as_ref().map(read).transpose()?.or(args.query);
        let shape = if args.table { Shape::Table } else { Shape::Facts };
        let query = Query::new(text, args.graph, args.predicate.map_or(shape, Shape::Arguments));
        let endpoint = Endpoint::new(&args.endpoint, args.sparql_authorization, args.timeout)?;
        let source = args.source.unwrap_or_else(|| endpoint.source_name(&query));
        let (mirror, stop) = (Arc::new((endpoint, query)), cx.termination()?.shared());

        cx.runtime.block_on(async {
            let link = cx.connection.link().await?;
            loop {
                let mirror = mirror.clone();
                let fetch = tokio::task::spawn_blocking(move || {
                    let (endpoint, query) = &*mirror;
                    let (spool, report) = endpoint.fetch(query, args.skip_bad)?;
                    tell(&endpoint.name, &report);
                    anyhow::Ok(spool)
                });
                let fetched = tokio::select! {
                    fetched = fetch => fetched?,
                    () = stop.clone() => Err(anyhow::anyhow!("interrupted")),
                };
                let round = match fetched.context("nothing was changed") {
                    Ok(spool) => {
                        let source = source.clone();
                        send(&cx.out, &link, spool, Change::Replace, source, stop.clone()).await
                    }
                    Err(error) => Err(error),
                };
                let Some(pause) = args.every else { return round };
                if let Err(error) = round {
                    eprintln!("error: {}", explain(&error));
                }
                if tokio::time::timeout(pause, stop.clone()).await.is_ok() {
                    return Ok(());
                }
            }
        })
    }
}
