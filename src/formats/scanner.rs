//! What the readers of KIF and Prolog share: bytes with line numbers, and a fact being spelled out.

use std::io::{self, BufRead};

use smallvec::SmallVec;

use super::input::ROW_BYTES;
use super::report::NOT_UTF8;
use super::{Collector, Fault};
use crate::limits::NESTING;

pub(super) struct Scanner<R> {
    text: R,
    pub line: u64,
    /// Bytes taken since the current form began.
    taken: usize,
    /// Why the bytes ended early, if they did.
    failure: Option<io::Error>,
}

impl<R: BufRead> Scanner<R> {
    /// Runs a parser. A failure to read outranks whatever the parser made of the early end.
    pub fn run(text: R, parse: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        let mut scanner = Scanner { text, line: 1, taken: 0, failure: None };
        let result = parse(&mut scanner);
        if scanner.taken > ROW_BYTES && result.is_ok() {
            return Err(Fault::at(scanner.line, format!("longer than {ROW_BYTES} bytes")));
        }
        scanner.failure.map_or(result, |error| Err(error.into()))
    }

    /// The next byte. A form that has outgrown the limit sees the end of the input.
    pub fn peek(&mut self) -> Option<u8> {
        if self.taken > ROW_BYTES || self.failure.is_some() {
            return None;
        }
        match self.text.fill_buf() {
            Ok(bytes) => bytes.first().copied(),
            Err(error) => {
                self.failure = Some(error);
                None
            }
        }
    }

    pub fn next_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let byte = self.peek().filter(|&byte| wanted(byte))?;
        self.text.consume(1);
        self.taken += 1;
        self.line += u64::from(byte == b'\n');
        Some(byte)
    }

    pub fn next(&mut self) -> Option<u8> {
        self.next_if(|_| true)
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        self.next_if(|next| next == byte).is_some()
    }

    pub fn copy_while(&mut self, wanted: impl Fn(u8) -> bool, into: &mut Vec<u8>) {
        into.extend(std::iter::from_fn(|| self.next_if(&wanted)));
    }

    /// Passes over everything up to and including `end`, and says whether it was there.
    pub fn skip_past(&mut self, end: &[u8]) -> bool {
        let mut last = [0; 2];
        while let Some(byte) = self.next() {
            last = [last[1], byte];
            if last.ends_with(end) {
                return true;
            }
        }
        false
    }

    /// Starts the count towards the limit on one form again.
    pub fn between_forms(&mut self) {
        if self.taken <= ROW_BYTES {
            self.taken = 0;
        }
    }
}

/// The cause for which a form that is too deep is refused.
pub(super) fn too_deep() -> String {
    format!("terms are nested more deeply than the limit of {NESTING}")
}

/// Gives the collector a fact whose terms, predicate first, are bytes not yet known to be text.
pub(super) fn emit<'a>(
    line: u64,
    terms: impl Iterator<Item = &'a [u8]>,
    out: &mut Collector,
) -> Result<(), Fault> {
    let Ok(terms) = terms.map(str::from_utf8).collect::<Result<SmallVec<[&str; 8]>, _>>() else {
        return out.refuse(Fault::at(line, NOT_UTF8));
    };
    let (predicate, args) = terms.split_first().unwrap_or((&"", &[]));
    out.fact(line, predicate, args)
}
