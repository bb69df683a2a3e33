//! How client commands reach the daemon.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig};

use crate::pb::facetry_client::FacetryClient;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7411";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub type Link = InterceptedService<Channel, Bearer>;
pub type Client = FacetryClient<Link>;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Common options")]
pub struct Connection {
    /// The daemon to talk to: HOST:PORT, or https://HOST:PORT for TLS
    #[arg(long, global = true, env = "FACETRY_SERVER", default_value = DEFAULT_ADDRESS, value_name = "ADDR")]
    pub server: String,
    /// The token to present; for `serve`, the one that allows reading and writing
    #[arg(
        long,
        global = true,
        env = "FACETRY_TOKEN",
        hide_env_values = true,
        hide_default_value = true
    )]
    pub token: Option<String>,
    /// A PEM certificate to trust for TLS, in place of the system's
    #[arg(long, global = true, env = "FACETRY_CA_CERT", value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
}

impl Connection {
    pub async fn connect(&self) -> Result<Client> {
        Ok(FacetryClient::new(self.link().await?).max_decoding_message_size(usize::MAX))
    }

    pub async fn link(&self) -> Result<Link> {
        let server = &self.server;
        let scheme = if self.ca_cert.is_some() { "https" } else { "http" };
        let uri =
            if server.contains("://") { server.clone() } else { format!("{scheme}://{server}") };
        let mut endpoint = Channel::from_shared(uri.clone())
            .with_context(|| format!("`{server}` is not an address"))?;
        if uri.starts_with("https://") {
            endpoint = endpoint.tls_config(match &self.ca_cert {
                Some(path) => {
                    let pem = std::fs::read(path)
                        .with_context(|| format!("cannot read {}", path.display()))?;
                    ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem))
                }
                None => ClientTlsConfig::new().with_native_roots(),
            })?;
        }
        let channel = endpoint.connect_timeout(CONNECT_TIMEOUT).connect().await.map_err(|error| {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            anyhow!("cannot reach a daemon at {server}: {cause}. Start one with `facetry serve`, or name another with --server")
        })?;
        let header = self.token.as_ref().map(|token| format!("Bearer {token}").parse()).transpose();
        let bearer = Bearer(header.context("the token may hold only printable ASCII")?);
        Ok(InterceptedService::new(channel, bearer))
    }
}

/// Adds the token, if there is one, to every request.
#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(
        &mut self,
        mut request: tonic::Request<()>,
    ) -> Result<tonic::Request<()>, tonic::Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}
