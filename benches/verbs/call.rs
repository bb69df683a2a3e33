//! One use of a verb, as each interface spells it.

use facetry::cli::client::Client;
use futures_util::future::LocalBoxFuture;
use serde_json::{Value, json};

/// Sends a request, and reads the whole reply.
pub type Rpc = Box<dyn FnOnce(Client) -> LocalBoxFuture<'static, Result<(), tonic::Status>>>;

pub enum Request {
    /// Arguments, and standard input.
    Cli(Vec<String>, String),
    Grpc(Rpc),
    /// A method's name, its arguments and its keywords.
    Python(Value),
}

/// A request for each interface that has the verb, in the order of the table.
#[derive(Default)]
pub struct Call(pub [Option<Request>; 3]);

pub const CLI: usize = 0;
pub const GRPC: usize = 1;
pub const PYTHON: usize = 2;

impl Call {
    pub fn cli(self, args: &[&str]) -> Call {
        self.piped(args, String::new())
    }

    pub fn piped(mut self, args: &[&str], input: String) -> Call {
        self.0[CLI] = Some(Request::Cli(args.iter().map(|&arg| arg.into()).collect(), input));
        self
    }

    pub fn grpc(mut self, rpc: Rpc) -> Call {
        self.0[GRPC] = Some(Request::Grpc(rpc));
        self
    }

    pub fn python(mut self, method: &str, args: Value, keywords: Value) -> Call {
        self.0[PYTHON] = Some(Request::Python(json!([method, args, keywords])));
        self
    }
}

pub fn cli(args: &[&str]) -> Call {
    Call::default().cli(args)
}

/// An [`Rpc`] from a method of the client and its request, in the proto3 JSON mapping. `pages`
/// reads a stream of replies, and `stream` also sends a list of ready messages.
macro_rules! rpc {
    (stream $method:ident $requests:expr) => {
        rpc!(@pages $method tokio_stream::iter($requests))
    };
    (pages $method:ident $request:tt) => {
        rpc!(@pages $method rpc!(@request $request))
    };
    ($method:ident $request:tt) => {{
        let request = rpc!(@request $request);
        Box::new(|mut client| Box::pin(async move { client.$method(request).await.map(drop) }))
    }};
    (@pages $method:ident $request:expr) => {{
        let request = $request;
        Box::new(|mut client| {
            Box::pin(async move {
                let mut pages = client.$method(request).await?.into_inner();
                while pages.message().await?.is_some() {}
                Ok(())
            })
        })
    }};
    (@request $request:tt) => {
        tonic::Request::new(serde_json::from_value(serde_json::json!($request)).unwrap())
    };
}
pub(crate) use rpc;
