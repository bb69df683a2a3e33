//! The messages, client and server of `proto/facetry/v1`, with their proto3 JSON mapping.

#[allow(clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/facetry.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/facetry.v1.serde.rs"));
}

pub use generated::*;

use crate::graph;

/// The encoded descriptors, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

impl From<Fact> for graph::Fact {
    fn from(Fact { predicate, args }: Fact) -> Self {
        graph::Fact { predicate, args }
    }
}

impl From<graph::Fact> for Fact {
    fn from(graph::Fact { predicate, args }: graph::Fact) -> Self {
        Fact { predicate, args }
    }
}

/// A batch of that one pattern, under the same options.
impl From<CompleteRequest> for CompleteBatchRequest {
    fn from(request: CompleteRequest) -> Self {
        let CompleteRequest { pattern, top, method, candidates, kind, skip_reasons } = request;
        let (patterns, reasons) = (Vec::from_iter(pattern), !skip_reasons);
        CompleteBatchRequest { patterns, top, method, candidates, kind, reasons }
    }
}
