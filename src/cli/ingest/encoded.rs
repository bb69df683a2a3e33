//! Calls with requests that are already encoded, which the generated client would have to decode.

use std::marker::PhantomData;

use anyhow::Result;
use prost::Message;
use prost::bytes::BufMut;
use tonic::client::Grpc;
use tonic::codec::{BufferSettings, Codec, EncodeBuf, Encoder};
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstDecoder;

use crate::cli::client::Link;

/// Streams `requests` to the method at `path`, and gives its replies.
pub async fn call<R: Message + Default + 'static>(
    link: &Link,
    path: &str,
    requests: impl Iterator<Item = Vec<u8>> + Send + 'static,
) -> Result<Streaming<R>> {
    let mut grpc = Grpc::new(link.clone());
    grpc.ready().await?;
    let request = Request::new(tokio_stream::iter(requests));
    Ok(grpc.streaming(request, path.parse()?, Verbatim(PhantomData)).await?.into_inner())
}

struct Verbatim<R>(PhantomData<R>);

impl<R: Message + Default + 'static> Codec for Verbatim<R> {
    type Encode = Vec<u8>;
    type Decode = R;
    type Encoder = Self;
    type Decoder = ProstDecoder<R>;

    fn encoder(&mut self) -> Self {
        Verbatim(PhantomData)
    }

    fn decoder(&mut self) -> ProstDecoder<R> {
        ProstDecoder::new(BufferSettings::default())
    }
}

impl<R> Encoder for Verbatim<R> {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, request: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&request);
        Ok(())
    }
}
