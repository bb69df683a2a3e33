//! Asks a SPARQL endpoint, and gives back facts only if the reply is whole.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio_rustls::rustls::crypto::ring;
use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use super::query::Query;
use crate::cli::ingest::Spool;
use crate::formats::{self, Format, Options, Report, solutions};

const SOLUTIONS: &str = "application/sparql-results+json";
const TRIPLES: &str = "application/n-triples, text/turtle;q=0.9, application/rdf+xml;q=0.5";
/// Headers with which Virtuoso marks a reply that it capped, or that ran out of time.
const PARTIAL: [&str; 2] = ["x-sparql-maxrows", "x-sql-state"];
/// How much of an endpoint's error page is shown.
const EXCERPT_BYTES: u64 = 300;

pub struct Endpoint {
    url: Uri,
    /// The address without its password and parameters, which may be secret.
    pub name: String,
    authorization: Option<String>,
    agent: Agent,
}

impl Endpoint {
    pub fn new(url: &str, authorization: Option<String>, timeout: Duration) -> Result<Endpoint> {
        let wrong = "the endpoint must be an address that starts with http:// or https://";
        let url: Uri = url.parse().context(wrong)?;
        let scheme = url.scheme_str().filter(|scheme| ["http", "https"].contains(scheme));
        let host = url.authority().and_then(|authority| authority.as_str().rsplit('@').next());
        let (scheme, host) = scheme.zip(host).context(wrong)?;
        let name = format!("{scheme}://{host}{}", url.path());
        #[allow(deprecated, reason = "the provider that the server uses, for the same reason")]
        let provider = Arc::new(ring::default_provider());
        let agent = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .user_agent(concat!("facetry/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            // A redirect would turn the POST into a GET without its query.
            .max_redirects(0)
            .max_idle_connections(0)
            .timeout_connect(Some(timeout))
            .timeout_per_write(Some(timeout))
            .timeout_per_read(Some(timeout))
            .build()
            .new_agent();
        Ok(Endpoint { url, name, authorization, agent })
    }

    /// A source of its own for each endpoint and query, so that two mirrors never undo each other.
    pub fn source_name(&self, query: &Query) -> String {
        match self.url.query().unwrap_or_default().to_owned() + &query.identity() {
            plain if plain.is_empty() => self.name.clone(),
            identity => {
                format!("{}#{}", self.name, &blake3::hash(identity.as_bytes()).to_hex()[..8])
            }
        }
    }

    pub fn fetch(&self, query: &Query, skip_bad: bool) -> Result<(Spool, Report)> {
        let mut spool = Spool::new();
        let mut sink = |predicate: &str, args: &[&str]| spool.push(predicate, args);
        let report = match query.counting() {
            Some(counting) => {
                // Public endpoints cap their results without a word. Not all of them can count.
                let count = || {
                    let reply = self.ask(&counting, query, SOLUTIONS).ok()?;
                    solutions::count(reply.into_body().into_reader())
                };
                let before = count();
                let json = self.ask(&query.text, query, SOLUTIONS)?.into_body().into_reader();
                let (report, rows) =
                    solutions::read(&self.name, json, &query.shape, skip_bad, &mut sink)?;
                // The KB may just have shrunk, so a shortfall is counted again.
                let short = |counted: &u64| rows < *counted;
                if let Some(counted) =
                    before.filter(short).map(|n| count().unwrap_or(n)).filter(short)
                {
                    bail!(
                        "{} counts {counted} rows, and sent {rows}: if it caps its results, \
                         mirror smaller queries",
                        self.name
                    );
                }
                report
            }
            None => {
                let reply = self.ask(&query.text, query, TRIPLES)?;
                // A cut between two triples leaves good syntax, so only HTTP can show it.
                let framed = ["content-length", "transfer-encoding"];
                ensure!(
                    framed.iter().any(|header| reply.headers().contains_key(*header)),
                    "{} does not mark the end of its reply, so a cut would go unseen: use SELECT",
                    self.name
                );
                let format = match reply.body().mime_type().unwrap_or_default() {
                    "application/n-triples" => Format::Ntriples,
                    "text/turtle" => Format::Turtle,
                    "application/rdf+xml" => Format::Rdfxml,
                    other => bail!("{} sent `{other}`, which is not RDF", self.name),
                };
                // Nothing is skipped, as an endpoint that fails midway appends its error as text.
                let options = Options::from(format);
                formats::read_stream(
                    &self.name,
                    reply.into_body().into_reader(),
                    &options,
                    &mut sink,
                )?
            }
        };
        Ok((spool, report))
    }

    fn ask(&self, text: &str, query: &Query, accept: &str) -> Result<Response<Body>> {
        let mut request = self.agent.post(&self.url).header("accept", accept);
        if accept == TRIPLES {
            // Unpacking a reply would hide its length.
            request = request.header("accept-encoding", "identity");
        }
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        let graphs = query.graphs.iter().map(|graph| ("default-graph-uri", graph.as_str()));
        let reply = request.send_form([("query", text)].into_iter().chain(graphs));
        let reply = reply.with_context(|| format!("no reply from {}", self.name))?;
        let status = reply.status();
        if status != 200 {
            let mut page = Vec::new();
            // The status is the news, whether or not its page arrives.
            let _ = reply.into_body().into_reader().take(EXCERPT_BYTES).read_to_end(&mut page);
            bail!("{} answered {status}: {}", self.name, String::from_utf8_lossy(&page).trim());
        }
        if let Some(header) = PARTIAL.iter().find(|header| reply.headers().contains_key(**header)) {
            bail!("{} marked its reply as partial, with {header}", self.name);
        }
        Ok(reply)
    }
}
