//! KIF and CycL. A ground nested term is one term, spelled with single spaces.

use std::io::BufRead;
use std::ops::Range;

use super::report::excerpt;
use super::scanner::{Scanner, emit, too_deep};
use super::{Collector, Fault};
use crate::limits::NESTING;

/// What heads a form that states no single fact even if it has no variable.
const OPERATORS: [&str; 16] = [
    "=>",
    "<=",
    "<=>",
    "not",
    "or",
    "xor",
    "forall",
    "exists",
    "implies",
    "equiv",
    "forAll",
    "thereExists",
    "in-microtheory",
    "in-package",
    "defrelation",
    "deffunction",
];

/// One top-level form.
#[derive(Default)]
struct Form {
    text: Vec<u8>,
    /// Every word, string and list within it, in order of their starts.
    parts: Vec<Part>,
    /// The lists that have yet to be closed, as places in `parts`.
    open: Vec<usize>,
    has_variable: bool,
}

struct Part {
    span: Range<usize>,
    depth: usize,
}

pub(super) fn read(text: impl BufRead, out: &mut Collector) -> Result<(), Fault> {
    Scanner::run(text, |scanner| {
        let mut form = Form::default();
        while let Some(line) = form.scan(scanner)? {
            if form.text[0] != b'(' {
                let found = excerpt(&String::from_utf8_lossy(&form.text));
                out.refuse(Fault::at(line, format!("{found} stands outside any form")))?;
            } else if form.parts.iter().any(|part| part.depth > NESTING) {
                out.refuse(Fault::at(line, too_deep()))?;
            } else if form.has_variable {
                out.rule();
            } else {
                form.state(0, line, out)?;
            }
        }
        Ok(())
    })
}

impl Form {
    /// Reads the next form or stray word, and gives the line on which it starts.
    fn scan(&mut self, scanner: &mut Scanner<impl BufRead>) -> Result<Option<u64>, Fault> {
        self.text.clear();
        self.parts.clear();
        self.has_variable = false;
        let mut line = scanner.line;
        while self.text.is_empty() || !self.open.is_empty() {
            if self.text.is_empty() {
                scanner.between_forms();
                line = scanner.line;
            }
            match scanner.next() {
                None if self.text.is_empty() => return Ok(None),
                None => return Err(Fault::at(line, "the form that starts here lacks a ) or a \"")),
                Some(byte) if byte.is_ascii_whitespace() => {}
                Some(b';') => _ = scanner.skip_past(b"\n"),
                Some(b'#') if scanner.eat(b'|') => {
                    let line = scanner.line;
                    if !scanner.skip_past(b"|#") {
                        return Err(Fault::at(line, "the comment that starts here lacks its |#"));
                    }
                }
                Some(b')') => {
                    self.text.push(b')');
                    if let Some(list) = self.open.pop() {
                        self.parts[list].span.end = self.text.len();
                    }
                }
                Some(first) => self.scan_part(first, scanner)?,
            }
        }
        Ok(Some(line))
    }

    fn scan_part(&mut self, first: u8, scanner: &mut Scanner<impl BufRead>) -> Result<(), Fault> {
        let text = &mut self.text;
        if text.last().is_some_and(|&last| last != b'(') {
            text.push(b' ');
        }
        let (start, depth, line) = (text.len(), self.open.len(), scanner.line);
        let in_word = |byte: u8| !byte.is_ascii_whitespace() && !b"()\";".contains(&byte);
        // CycL's #$ marks a constant, and is not part of its name.
        if !(first == b'#' && scanner.eat(b'$') && scanner.peek().is_some_and(in_word)) {
            text.push(first);
        }
        match first {
            b'(' => self.open.push(self.parts.len()),
            b'"' => loop {
                scanner.copy_while(|byte| byte != b'"' && byte != b'\\', text);
                let unclosed = || Fault::at(line, "the string that starts here is never closed");
                let byte = scanner.next().ok_or_else(unclosed)?;
                text.push(byte);
                if byte == b'"' {
                    break;
                }
                text.extend(scanner.next());
            },
            _ => scanner.copy_while(in_word, text),
        }
        self.has_variable |= matches!(first, b'?' | b'@');
        self.parts.push(Part { span: start..text.len(), depth });
        Ok(())
    }

    /// The places of the members of the list at `list`.
    fn members(&self, list: usize) -> impl Iterator<Item = usize> {
        let depth = self.parts[list].depth;
        (list + 1..self.parts.len())
            .take_while(move |&part| self.parts[part].depth > depth)
            .filter(move |&part| self.parts[part].depth == depth + 1)
    }

    /// Gives out the fact that a ground list states, or each fact of a conjunction.
    fn state(&self, list: usize, line: u64, out: &mut Collector) -> Result<(), Fault> {
        let spell = |part: usize| &self.text[self.parts[part].span.clone()];
        match self.members(list).next().map(spell) {
            Some(b"and") => {
                self.members(list).skip(1).try_for_each(|part| self.state(part, line, out))
            }
            Some(head) if OPERATORS.iter().any(|name| name.as_bytes() == head) => {
                out.rule();
                Ok(())
            }
            _ => emit(line, self.members(list).map(spell), out),
        }
    }
}
