//! IngestFile: a whole file in one request, for clients that cannot parse it themselves.
//!
//! The facts are one batch, and so all in memory at once. A small request can stand for endless
//! text (gzip) and a little text for endless facts (a long prefix, used often), so both are bounded.

use std::cell::Cell;
use std::io::{self, Read};

use clap::ValueEnum;
use flate2::bufread::MultiGzDecoder;
use tonic::Status;

use super::{Call, check_name};
use crate::formats::{self, Format, Options};
use crate::graph::Fact;
use crate::pb;
use crate::store::Write;

/// Bytes in a file once it is unpacked.
const TEXT_BYTES: usize = 64 << 20;
/// Memory for its facts.
const FACT_BYTES: usize = 256 << 20;

pub fn ingest_file(
    call: &Call,
    request: pb::IngestFileRequest,
) -> Result<pb::IngestFileResponse, Status> {
    let pb::IngestFileRequest { name, data, format, source, skip_bad } = request;
    call.grant.check_write()?;
    check_name("file name", &name)?;
    check_name("source", &source)?;
    let options = Options { format: named_format(&format)?, skip_bad, ..Options::default() };
    let text = unpack(&name, data)?;

    let (mut assert, held) = (Vec::new(), Cell::new(0));
    let fits = || held.get() <= FACT_BYTES;
    let input = While { bytes: &text[..], wanted: || fits() && call.check().is_ok() };
    let report = formats::read_stream(&name, input, &options, &mut |predicate, args| {
        let terms = args.iter().chain([&predicate]);
        held.update(|held| held + terms.map(|term| term.len() + size_of::<Fact>()).sum::<usize>());
        if fits() {
            assert.push(Fact::new(predicate, args));
        }
    });
    if !fits() {
        return Err(too_large(&name, "has more facts than one request may hold"));
    }
    call.check()?;
    let report = report.map_err(|error| Status::invalid_argument(error.to_string()))?;

    let receipt = call.write(Write { source, assert, ..Write::default() })?;
    Ok(pb::IngestFileResponse {
        revision: receipt.revision,
        format: report.format.to_string(),
        facts: report.facts,
        added: receipt.added,
        rules: report.rules,
        derived: report.derived,
        refused: report.refused,
        refusals: report.refusals.iter().map(ToString::to_string).collect(),
        notes: report.notes,
    })
}

fn named_format(name: &str) -> Result<Option<Format>, Status> {
    let unknown = |_| Status::invalid_argument("not a format; `facetry ingest --help` lists them");
    (!name.is_empty()).then(|| Format::from_str(name, true).map_err(unknown)).transpose()
}

/// Unpacks gzip here, where the text can be measured, so that the readers never have to.
fn unpack(name: &str, data: Vec<u8>) -> Result<Vec<u8>, Status> {
    let is_gzip = |bytes: &[u8]| bytes.first() == Some(&0x1f);
    if !is_gzip(&data) {
        return Ok(data);
    }
    let mut text = Vec::new();
    let read = MultiGzDecoder::new(&data[..]).take(TEXT_BYTES as u64 + 1).read_to_end(&mut text);
    read.map_err(|error| Status::invalid_argument(format!("{name}: {error}")))?;
    if text.len() > TEXT_BYTES {
        Err(too_large(name, &format!("unpacks to more than {} MiB", TEXT_BYTES >> 20)))
    } else if is_gzip(&text) {
        Err(Status::invalid_argument(format!("{name} is gzipped twice: unpack it once")))
    } else {
        Ok(text)
    }
}

fn too_large(name: &str, how: &str) -> Status {
    Status::resource_exhausted(format!("{name} {how}; `facetry ingest` takes files of any size"))
}

/// Bytes that fail once they are no longer wanted, which is the only way to stop a reader.
struct While<'a, F> {
    bytes: &'a [u8],
    wanted: F,
}

impl<F: Fn() -> bool> Read for While<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if (self.wanted)() { self.bytes.read(buffer) } else { Err(io::Error::other("stopped")) }
    }
}
