//! Bytes to facts, and facts to bytes. `docs/input.md` describes the formats for users.
//!
//! Every reader streams: it holds the start of its input, from which it works out the layout, and
//! after that one row or form at a time.

mod delimited;
pub mod export;
mod input;
mod jsonl;
mod kif;
mod options;
mod prolog;
mod rdf;
mod report;
mod scanner;
pub mod solutions;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::graph::{FactSet, Graph};
use input::{Input, Tap};
use report::{Collector, Fault};

pub use options::{Decimal, Format, Options};
pub use report::{Error, Report};

/// Takes each fact's predicate and arguments, which are well formed and within the limits.
pub type Sink<'a> = dyn FnMut(&str, &[&str]) + 'a;

/// Reads a file, or standard input if the path is `-`.
///
/// The sink may have been given some facts by the time of an error.
pub fn read(path: &Path, options: &Options, sink: &mut Sink) -> Result<Report, Error> {
    read_with_progress(path, options, &mut |_| (), sink)
}

/// Like [`read`], and tells `progress` how many more bytes of the file it has taken.
pub fn read_with_progress(
    path: &Path,
    options: &Options,
    progress: &mut dyn FnMut(usize),
    sink: &mut Sink,
) -> Result<Report, Error> {
    let name = name(path);
    let bytes = open(path).map_err(|error| Fault::from(error).in_file(&name))?;
    let bytes = Tap::new(bytes, |chunk| {
        progress(chunk.len());
        Ok(())
    });
    read_stream(&name, bytes, options, sink)
}

/// The bytes of a file, or of standard input if the path is `-`.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// What messages call a file.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Reads any bytes. The name is for messages, and its extension may give the format.
pub fn read_stream(
    name: &str,
    bytes: impl Read,
    options: &Options,
    sink: &mut Sink,
) -> Result<Report, Error> {
    let mut out = Collector::new(name, options.skip_bad, sink);
    let format = dispatch(name, bytes, options, &mut out).map_err(|fault| fault.in_file(name))?;
    Ok(out.finish(format))
}

fn dispatch(
    name: &str,
    bytes: impl Read,
    options: &Options,
    out: &mut Collector,
) -> Result<Format, Fault> {
    let input = Input::open(bytes, options.encoding)?;
    let format = match options.format {
        None => Format::of(name, &input.sample())?,
        given => given,
    };
    match format {
        None | Some(Format::Triples | Format::Tuples | Format::Table) => {
            delimited::read(input, format, options, out)
        }
        Some(format @ Format::Jsonl) => jsonl::read(input.text(), out).map(|()| format),
        Some(format @ Format::Kif) => kif::read(input.text(), out).map(|()| format),
        Some(format @ (Format::Prolog | Format::Datalog)) => {
            prolog::read(input.text(), format, out).map(|()| format)
        }
        Some(format) => rdf::read(input.bytes(), format, out).map(|()| format),
    }
}

/// Reads files into one graph, whose ids do not depend on the order of the facts.
pub fn load(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &Options,
) -> Result<Graph, Error> {
    let mut facts = FactSet::default();
    for path in paths {
        read(path.as_ref(), options, &mut |predicate, args| facts.insert(predicate, args))?;
    }
    Ok(Graph::from_set(facts))
}
