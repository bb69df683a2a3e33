//! Prolog and Datalog facts. An atom loses its quotes, and a ground compound term is one term.

mod tokens;

use std::io::BufRead;

use itertools::Itertools;

use super::report::excerpt;
use super::scanner::{Scanner, emit, too_deep};
use super::{Collector, Fault, Format};
use crate::limits::NESTING;
use tokens::{Clause, Kind, Token, in_word};

/// The operators that make a clause a rule, a directive, a query or an uncertain fact.
const NECKS: [&[u8]; 7] = [b":-", b"?-", b"-->", b"=>", b"<-", b"::", b";"];

pub(super) fn read(text: impl BufRead, dialect: Format, out: &mut Collector) -> Result<(), Fault> {
    Scanner::run(text, |scanner| {
        let mut clause = Clause::default();
        let mut terms = Terms { dialect, text: Vec::new(), bounds: Vec::new() };
        while let Some(line) = clause.scan(scanner, dialect)? {
            match terms.take(&clause) {
                Ok(true) => {
                    let spans = terms.bounds.iter().tuple_windows();
                    emit(line, spans.map(|(&start, &end)| &terms.text[start..end]), out)?;
                }
                Ok(false) => out.rule(),
                Err(cause) => out.refuse(Fault::at(line, cause))?,
            }
        }
        Ok(())
    })
}

/// A fact's predicate and arguments, end to end.
struct Terms {
    dialect: Format,
    text: Vec<u8>,
    bounds: Vec<usize>,
}

impl Terms {
    /// Spells out a clause, and says whether it is a ground fact.
    fn take(&mut self, clause: &Clause) -> Result<bool, String> {
        let mut tokens = &clause.tokens[..];
        while let [_module, colon, rest @ ..] = tokens
            && clause.spell(colon) == b":"
        {
            tokens = rest;
        }
        let neck = |token: &Token| NECKS.iter().any(|neck| clause.spell(token).starts_with(neck));
        let found = |token| excerpt(&String::from_utf8_lossy(clause.spell(token)));
        let (name, rest) = match tokens {
            [] | [_] => return Ok(false),
            [name, open, rest @ ..] if clause.spell(open) == b"(" && !neck(name) => (name, rest),
            _ if tokens.iter().any(neck) => return Ok(false),
            [first, ..] => {
                return Err(format!("expected name(argument, …), and found {}", found(first)));
            }
        };
        self.text.clear();
        self.bounds.splice(.., [0]);
        self.push(clause, std::slice::from_ref(name));

        let (mut closers, mut start) = (smallvec::SmallVec::<[u8; NESTING]>::from_slice(b")"), 0);
        for (index, token) in rest.iter().enumerate() {
            match (token.kind, clause.spell(token)) {
                (Kind::Open, _) if closers.len() == NESTING => return Err(too_deep()),
                (Kind::Open, b"(") => closers.push(b')'),
                (Kind::Open, b"[") => closers.push(b']'),
                (Kind::Open, _) => closers.push(b'}'),
                (Kind::Close, closer) if closers.pop() != Some(closer[0]) => {
                    return Err(format!("{} closes another sort of bracket", found(token)));
                }
                _ => {}
            }
            if closers.is_empty() || (closers.len() == 1 && token.kind == Kind::Comma) {
                self.push(clause, &rest[start..index]);
                start = index + 1;
            }
            if closers.is_empty() {
                // What follows a head is a neck, or more heads and then a neck.
                return match &rest[start..] {
                    [] => Ok(rest.iter().all(|token| token.kind != Kind::Variable)),
                    [next, ..] if next.kind == Kind::Symbol || next.kind == Kind::Comma => {
                        Ok(false)
                    }
                    [next, ..] => Err(format!("a full stop is missing before {}", found(next))),
                };
            }
        }
        Err("a bracket is never closed".to_owned())
    }

    fn push(&mut self, clause: &Clause, tokens: &[Token]) {
        let (start, dialect) = (self.text.len(), self.dialect);
        let is_name = |token: &Token| {
            token.kind == Kind::Quoted
                && (clause.spell(token)[0] == b'\'' || dialect == Format::Datalog)
        };
        match tokens {
            [token] if is_name(token) => unquote(clause.spell(token), &mut self.text),
            _ => {
                for spelled in tokens.iter().map(|token| clause.spell(token)) {
                    let last = self.text[start..].last();
                    if last.is_some_and(|&last| in_word(last)) && in_word(spelled[0]) {
                        self.text.push(b' ');
                    }
                    self.text.extend_from_slice(spelled);
                }
            }
        }
        self.bounds.push(self.text.len());
    }
}

/// Appends the text between two quotes, with its escapes resolved.
fn unquote(quoted: &[u8], text: &mut Vec<u8>) {
    let (quote, mut rest) = (quoted[0], &quoted[1..quoted.len() - 1]);
    while let [byte, after @ ..] = rest {
        rest = after;
        match (*byte, after) {
            (b'\\', [_, ..]) => rest = unescape(after, text),
            (byte, [_doubled, after @ ..]) if byte == quote => {
                text.push(quote);
                rest = after;
            }
            (byte, _) => text.push(byte),
        }
    }
}

/// Appends what the escape after a backslash stands for, and returns what follows it.
fn unescape<'a>(escape: &'a [u8], text: &mut Vec<u8>) -> &'a [u8] {
    let (digits, radix, most) = match escape[0] {
        b'x' => (&escape[1..], 16, usize::MAX),
        b'u' => (&escape[1..], 16, 4),
        b'U' => (&escape[1..], 16, 8),
        b'0'..=b'7' => (escape, 8, usize::MAX),
        b'\n' => return &escape[1..],
        letter => {
            let known = b"abtnvfr".iter().position(|&known| known == letter);
            text.push(known.map_or(letter, |place| 7 + place as u8));
            return &escape[1..];
        }
    };
    let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (length, code) = values.fold((0, 0u32), |(length, code), value| {
        (length + 1, code.saturating_mul(radix).saturating_add(value))
    });
    let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    let rest = &digits[length..];
    rest.strip_prefix(b"\\").filter(|_| most == usize::MAX).unwrap_or(rest)
}
