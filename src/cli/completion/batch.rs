//! `--batch`: JSON facts in, one a line, and JSON answers out, one a line and in order.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status, Streaming};

use crate::cli::Context;
use crate::cli::client::Client;
use crate::cli::output::json_line;
use crate::{formats, limits, pb};

/// Bytes of input that are read at a time, and about the most in one request.
const CHUNK: usize = 1 << 18;

#[derive(Deserialize)]
#[serde(expecting = r#"an object such as {"predicate": "p", "args": ["a", null]}"#)]
struct Line<'a> {
    predicate: Option<String>,
    /// Raw, so that a number keeps its own spelling.
    #[serde(borrow)]
    args: Vec<Option<&'a RawValue>>,
}

/// Streams a file's facts to the daemon in requests of at most `size`, and prints the answers.
/// A malformed line ends the run, after the answers to the lines before it.
pub fn run<Q: Send + 'static, R, A: Serialize>(
    cx: &Context,
    path: &Path,
    size: usize,
    request: impl Fn(Vec<pb::Fact>) -> Q + Send + 'static,
    call: impl AsyncFnOnce(&mut Client, ReceiverStream<Q>) -> Result<Response<Streaming<R>>, Status>,
    answers: fn(R) -> Vec<A>,
) -> Result<()> {
    let name = formats::name(path);
    let input = formats::open(path).with_context(|| format!("cannot read {name}"))?;
    let (sender, requests) = mpsc::channel(2);
    let reader = std::thread::spawn(move || {
        read(&name, BufReader::with_capacity(CHUNK, input), size, |facts| {
            sender.blocking_send(request(facts)).is_ok()
        })
    });
    cx.with_client(async |client| {
        let mut responses = call(client, ReceiverStream::new(requests)).await?.into_inner();
        while let Some(response) = responses.message().await? {
            let lines: String = answers(response).iter().map(json_line).collect::<Result<_>>()?;
            cx.out.bytes(lines.as_bytes())?;
        }
        Ok(())
    })?;
    reader.join().expect("reading does not panic")
}

/// Hands on the facts in groups, until `send` returns false.
fn read(
    name: &str,
    mut input: BufReader<impl Read>,
    size: usize,
    mut send: impl FnMut(Vec<pb::Fact>) -> bool,
) -> Result<()> {
    let (mut facts, mut line) = (Vec::new(), String::new());
    for number in 1.. {
        line.clear();
        let length = input.by_ref().take(limits::REQUEST_BYTES as u64).read_line(&mut line);
        let fact = length.map_err(anyhow::Error::from).and_then(|_| parse(&line));
        let is_last = line.is_empty() || fact.is_err();
        let outcome = fact.map(|fact| facts.extend(fact));
        // A program that waits for an answer before it writes more gets that answer.
        let is_due = is_last || facts.len() >= size || !input.buffer().contains(&b'\n');
        if (is_due && !facts.is_empty() && !send(std::mem::take(&mut facts))) || is_last {
            return outcome.with_context(|| format!("{name}:{number}"));
        }
    }
    Ok(())
}

fn parse(line: &str) -> Result<Option<pb::Fact>> {
    if line.trim().is_empty() {
        return Ok(None);
    }
    let unplaced = |error: serde_json::Error| {
        anyhow::anyhow!(error.to_string().replace(" at line 1 column", " at column"))
    };
    let Line { predicate, args } = serde_json::from_str(line.trim_end()).map_err(unplaced)?;
    let term = |arg: Option<&RawValue>| match arg.map_or("\"\"", RawValue::get) {
        json if json.starts_with('"') => Ok(serde_json::from_str(json)?),
        json if json.starts_with(['[', '{']) => {
            bail!("an argument is not a string, a number or null")
        }
        json => Ok(json.to_owned()),
    };
    Ok(Some(pb::Fact {
        predicate: predicate.unwrap_or_default(),
        args: args.into_iter().map(term).collect::<Result<_>>()?,
    }))
}
