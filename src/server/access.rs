//! Who may call: tokens, and the checks that keep other sites in a browser away from a local daemon.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderName, ORIGIN};
use axum::http::uri::{Authority, Uri};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;
use tonic::Status;

use super::errors;

/// Paths that tell nothing of the KB, and so need no token: probes, and the web page's own files.
const PUBLIC: [&str; 4] = ["/grpc.health.v1.Health/", "/healthz", "/readyz", "/assets/"];

/// With no token set, anyone who can reach the port may read and write.
// No `Debug`, so that a token cannot slip into a log.
#[derive(Clone, Default)]
pub struct Access {
    pub write_token: Option<String>,
    pub read_token: Option<String>,
    /// Names that the daemon answers to without a token, besides `localhost` and IP addresses.
    pub hosts: Vec<String>,
}

/// What the caller of one request may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grant {
    Read,
    Write,
}

impl Grant {
    pub fn check_write(self) -> Result<(), Status> {
        if self == Grant::Write {
            Ok(())
        } else {
            Err(Status::permission_denied("this token may only read"))
        }
    }
}

impl Access {
    pub fn has_tokens(&self) -> bool {
        self.write_token.is_some() || self.read_token.is_some()
    }

    fn admit(&self, request: &Request) -> Result<Grant, Status> {
        let header = |name: HeaderName| {
            request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
        };
        let host =
            request.uri().authority().cloned().or_else(|| header(HOST)?.parse::<Authority>().ok());
        if header(ORIGIN).is_some_and(|origin| {
            !origin.parse().is_ok_and(|uri: Uri| host.is_some() && uri.authority() == host.as_ref())
        }) {
            return Err(Status::permission_denied("requests from other sites are refused"));
        }
        let path = request.uri().path();
        if path == "/" || PUBLIC.iter().any(|prefix| path.starts_with(prefix)) {
            return Ok(Grant::Read);
        }
        if !self.has_tokens() {
            // Another site can point its own name at this address, and its pages would then pass for ours.
            let refusal = "the daemon does not answer to this host name; add it with --allow-host";
            return host
                .filter(|host| self.answers_to(host.host()))
                .map(|_| Grant::Write)
                .ok_or_else(|| Status::permission_denied(refusal));
        }
        let given = header(AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        let given = given.ok_or_else(|| {
            Status::unauthenticated("this daemon needs a token (--token or FACETRY_TOKEN)")
        })?;
        let is = |token: &Option<String>| {
            token.as_ref().is_some_and(|token| token.as_bytes().ct_eq(given.as_bytes()).into())
        };
        let grant = [(&self.write_token, Grant::Write), (&self.read_token, Grant::Read)]
            .into_iter()
            .find(|(token, _)| is(token));
        grant.map(|(_, grant)| grant).ok_or_else(|| Status::unauthenticated("the token is wrong"))
    }

    fn answers_to(&self, host: &str) -> bool {
        let mut names = self.hosts.iter().map(String::as_str).chain(["localhost"]);
        host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || names.any(|name| name.eq_ignore_ascii_case(host))
    }
}

/// Refuses a request, or passes it on with its [`Grant`].
pub async fn guard(
    State(access): State<Arc<Access>>,
    mut request: Request,
    next: Next,
) -> Response {
    let is_grpc = request
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|value| value.as_bytes().starts_with(b"application/grpc"));
    match access.admit(&request) {
        Ok(grant) => {
            request.extensions_mut().insert(grant);
            next.run(request).await
        }
        Err(status) if is_grpc => status.into_http(),
        Err(status) => errors::to_http(status),
    }
}
