//! facetry's readers and writers without the daemon around them, which keeps the build short.

#[path = "../../src/formats/mod.rs"]
pub mod formats;
#[path = "../../src/graph/mod.rs"]
pub mod graph;
#[path = "../../src/limits.rs"]
pub mod limits;

use std::io::Read;

use formats::{Error, Format, Options, Report};
use graph::Fact;

pub fn read(bytes: impl Read, options: &Options) -> Result<(Vec<Fact>, Report), Error> {
    let mut facts = Vec::new();
    let mut sink = |predicate: &str, args: &[&str]| facts.push(Fact::new(predicate, args));
    let report = formats::read_stream("input", bytes, options, &mut sink)?;
    Ok((facts, report))
}

/// Checks that neither the chunks in which bytes arrive nor `--skip-bad` change a good file's facts,
/// and that `--skip-bad` never passes over a fault without counting it.
pub fn check(bytes: &[u8], format: Option<Format>) {
    let strict = read(bytes, &Options { format, ..Options::default() });
    let (first, second) = bytes.split_at(bytes.len() / 2);
    let lenient =
        read(first.chain(second), &Options { format, skip_bad: true, ..Options::default() });
    match (&strict, &lenient) {
        (Ok(_), _) => assert_eq!(strict, lenient),
        (Err(error), Ok((_, report))) => assert_eq!(report.refusals.first(), Some(error)),
        (Err(_), Err(_)) => {}
    }
}
