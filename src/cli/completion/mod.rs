//! `complete`, `score`, `missing`, `suspect` and `eval`.

mod batch;
mod eval;
mod render;

use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use crate::pb;
use crate::server::completion::{BATCH, BATCH_CANDIDATES};

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Fill the blanks of a fact, each written `_`: `facetry complete brother Jennifer _`
    Complete {
        #[command(flatten)]
        query: Query,
        /// The most candidates for a pattern
        #[arg(long, default_value_t = 10, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
        top: u32,
        /// What ranks the candidates
        #[arg(long, default_value = "ranker")]
        method: Method,
        /// Choose only from these terms; may be repeated
        #[arg(long = "candidate", value_name = "TERM")]
        candidates: Vec<String>,
        /// Choose only from the members of a kind or a feature's value, such as k3
        #[arg(long, value_name = "ID")]
        kind: Option<String>,
    },
    /// Give the probability that a fact is true: `facetry score brother Jennifer James`
    Score(Query),
    /// List the likeliest facts that are not stored
    Missing(Listing),
    /// List the stored facts that the rest of the KB argues against
    Suspect(Listing),
    /// Measure completion on facts that were not learnt from, with no daemon
    Eval(Box<eval::Args>),
}

#[derive(clap::Args)]
pub struct Query {
    /// A predicate and its arguments, as terms or labels
    #[arg(value_name = "TERM", num_args = 2.., required_unless_present = "batch", allow_negative_numbers = true)]
    terms: Vec<String>,
    /// Read one JSON fact a line, with null for a blank, and print one JSON answer a line; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "terms")]
    batch: Option<PathBuf>,
    /// Give all the reasons; a batch otherwise has none, and text has those of the first few candidates
    #[arg(long)]
    reasons: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Method {
    /// Rules, analogies and associations, with calibrated probabilities
    Ranker,
    /// The orthogonal features alone, as in Derthick's paper
    Features,
}

#[derive(clap::Args)]
pub struct Listing {
    /// Only facts of this predicate
    #[arg(long)]
    predicate: Option<String>,
    /// Only facts with this argument
    #[arg(long, visible_alias = "entity")]
    term: Option<String>,
    /// The most facts to list; a longer list also looks further
    #[arg(long, default_value_t = 20, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
}

impl Query {
    fn fact(&self) -> pb::Fact {
        let mut terms =
            self.terms.iter().map(|term| if term == "_" { String::new() } else { term.clone() });
        pb::Fact { predicate: terms.next().unwrap_or_default(), args: terms.collect() }
    }
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        match self {
            Verb::Complete { query, top, method, candidates, kind } => {
                let method = match method {
                    Method::Ranker => pb::CompletionMethod::Unspecified,
                    Method::Features => pb::CompletionMethod::Features,
                };
                let request = pb::CompleteRequest {
                    pattern: Some(query.fact()),
                    top,
                    method: method.into(),
                    candidates,
                    kind: kind.unwrap_or_default(),
                    skip_reasons: query.batch.is_some() && !query.reasons,
                };
                if let Some(path) = &query.batch {
                    let options = pb::CompleteBatchRequest::from(request);
                    let size = (BATCH_CANDIDATES / 50 / top as usize).clamp(1, BATCH / 10);
                    let request =
                        move |patterns| pb::CompleteBatchRequest { patterns, ..options.clone() };
                    return batch::run(
                        cx,
                        path,
                        size,
                        request,
                        async |client, requests| client.complete_batch(requests).await,
                        |response| response.answers,
                    );
                }
                let response = cx
                    .with_client(async |client| Ok(client.complete(request).await?.into_inner()))?;
                cx.out.show(&response, |response| render::completion(response, query.reasons))
            }
            Verb::Score(query) => {
                let reasons = query.reasons;
                if let Some(path) = &query.batch {
                    let request = move |facts| pb::ScoreBatchRequest { facts, reasons };
                    return batch::run(
                        cx,
                        path,
                        BATCH / 10,
                        request,
                        async |client, requests| client.score_batch(requests).await,
                        |response| response.answers,
                    );
                }
                let request = pb::ScoreRequest { fact: Some(query.fact()), skip_reasons: false };
                let response =
                    cx.with_client(async |client| Ok(client.score(request).await?.into_inner()))?;
                cx.out.show(&response, render::score)
            }
            Verb::Missing(Listing { predicate, term, top }) => {
                let request = pb::ListMissingRequest {
                    predicate: predicate.unwrap_or_default(),
                    term: term.unwrap_or_default(),
                    top,
                };
                let response = cx.with_client(async |client| {
                    Ok(client.list_missing(request).await?.into_inner())
                })?;
                cx.out.show(&response, |response| render::review(&response.facts, &response.note))
            }
            Verb::Suspect(Listing { predicate, term, top }) => {
                let request = pb::ListSuspectRequest {
                    predicate: predicate.unwrap_or_default(),
                    term: term.unwrap_or_default(),
                    top,
                };
                let response = cx.with_client(async |client| {
                    Ok(client.list_suspect(request).await?.into_inner())
                })?;
                cx.out.show(&response, |response| render::review(&response.facts, &response.note))
            }
            Verb::Eval(args) => args.run(cx),
        }
    }
}
