//! What became of a file: its facts go to the sink, and all else is counted or refused.

use std::{fmt, io};

use super::{Format, Sink};
use crate::limits;

/// The most refusals, and the most notes, that a report spells out.
const LISTED: usize = 20;

pub(super) const NOT_UTF8: &str =
    "the text is not UTF-8: name its encoding, as in --encoding windows-1252";

/// Why a file, or one line of it, cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    pub file: String,
    /// Counted from 1.
    pub line: Option<u64>,
    pub cause: String,
}

/// What was in a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// The format as given or as worked out.
    pub format: Format,
    /// Facts given to the sink, repeats included.
    pub facts: u64,
    /// Rules, directives and other forms that are not ground facts.
    pub rules: u64,
    /// Facts in the namespace of facetry's own exports.
    pub derived: u64,
    /// Malformed rows and forms that were passed over.
    pub refused: u64,
    /// The first few of those.
    pub refusals: Vec<Error>,
    /// Choices made in reading that a user may want to check.
    pub notes: Vec<String>,
}

/// An [`Error`] that has yet to be given its file.
#[derive(Debug)]
pub(super) struct Fault {
    line: Option<u64>,
    cause: String,
}

impl Fault {
    pub fn at(line: u64, cause: impl fmt::Display) -> Fault {
        Fault { line: Some(line), cause: cause.to_string() }
    }

    pub fn whole(cause: impl fmt::Display) -> Fault {
        Fault { line: None, cause: cause.to_string() }
    }

    pub fn in_file(self, file: &str) -> Error {
        Error { file: file.to_owned(), line: self.line, cause: self.cause }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        Fault::whole(error)
    }
}

/// Some of a user's text for a message: quoted, short, and with control characters escaped.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Where every reader puts what it finds.
pub(super) struct Collector<'a> {
    pub file: &'a str,
    skip_bad: bool,
    sink: &'a mut Sink<'a>,
    report: Report,
}

impl<'a> Collector<'a> {
    pub fn new(file: &'a str, skip_bad: bool, sink: &'a mut Sink<'a>) -> Self {
        Collector { file, skip_bad, sink, report: Report::default() }
    }

    pub fn fact(
        &mut self,
        line: impl Into<Option<u64>>,
        predicate: &str,
        args: &[&str],
    ) -> Result<(), Fault> {
        if let Err(bad) = limits::check_fact(predicate, args) {
            return self.refuse(Fault { line: line.into(), cause: bad.to_string() });
        }
        if limits::is_derived(predicate, args) {
            self.derived();
        } else {
            self.report.facts += 1;
            (self.sink)(predicate, args);
        }
        Ok(())
    }

    pub fn rule(&mut self) {
        self.report.rules += 1;
    }

    pub fn derived(&mut self) {
        self.report.derived += 1;
    }

    /// For a fault after which reading can go on: an error, unless bad rows are to be skipped.
    pub fn refuse(&mut self, fault: Fault) -> Result<(), Fault> {
        if !self.skip_bad {
            return Err(fault);
        }
        self.report.refused += 1;
        if self.report.refusals.len() < LISTED {
            self.report.refusals.push(fault.in_file(self.file));
        }
        Ok(())
    }

    pub fn note(&mut self, note: String) {
        if self.report.notes.len() < LISTED {
            self.report.notes.push(note);
        }
    }

    pub fn finish(self, format: Format) -> Report {
        Report { format, ..self.report }
    }
}
