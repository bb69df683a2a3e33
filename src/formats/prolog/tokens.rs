//! Splits Prolog or Datalog into clauses, and clauses into tokens.

use std::io::BufRead;
use std::ops::Range;

use crate::formats::scanner::Scanner;
use crate::formats::{Fault, Format};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A plain atom or a number.
    Word,
    Variable,
    /// Still in its quotes, of any of the three sorts.
    Quoted,
    /// An operator.
    Symbol,
    Open,
    Close,
    Comma,
}

pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The tokens up to a full stop. There are none in a directive that is not written in Prolog.
#[derive(Default)]
pub struct Clause {
    text: Vec<u8>,
    pub tokens: Vec<Token>,
}

pub fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn in_symbol(byte: u8) -> bool {
    b"+-*/\\^<>=~:?@#&$".contains(&byte)
}

impl Clause {
    pub fn spell(&self, token: &Token) -> &[u8] {
        &self.text[token.span.clone()]
    }

    /// Reads the next clause, and gives the line on which it starts.
    pub fn scan(
        &mut self,
        scanner: &mut Scanner<impl BufRead>,
        dialect: Format,
    ) -> Result<Option<u64>, Fault> {
        self.text.clear();
        self.tokens.clear();
        let (datalog, mut line) = (dialect == Format::Datalog, scanner.line);
        loop {
            let fresh = self.tokens.is_empty();
            if fresh {
                scanner.between_forms();
                line = scanner.line;
            }
            match scanner.next() {
                None if fresh => return Ok(None),
                None => {
                    return Err(Fault::at(line, "the clause that starts here lacks its full stop"));
                }
                Some(byte) if byte.is_ascii_whitespace() => {}
                Some(b'%') => _ = scanner.skip_past(b"\n"),
                Some(b'/') if (fresh || datalog) && scanner.eat(b'/') => {
                    scanner.skip_past(b"\n");
                }
                Some(b'/') if scanner.eat(b'*') => {
                    let line = scanner.line;
                    if !scanner.skip_past(b"*/") {
                        return Err(Fault::at(line, "the comment that starts here lacks its */"));
                    }
                }
                Some(b'.' | b'#') if fresh => {
                    skip_declaration(scanner);
                    return Ok(Some(line));
                }
                Some(b'.') if self.ends_at_stop(scanner.peek()) => return Ok(Some(line)),
                Some(first) => self.scan_token(first, scanner)?,
            }
        }
    }

    /// Whether a dot is a full stop. Datalog needs no space after one that follows a bracket.
    fn ends_at_stop(&self, next: Option<u8>) -> bool {
        let after_bracket = self.tokens.last().is_some_and(|last| self.spell(last) == b")");
        after_bracket || next.is_none_or(|next| next.is_ascii_whitespace() || next == b'%')
    }

    fn scan_token(&mut self, first: u8, scanner: &mut Scanner<impl BufRead>) -> Result<(), Fault> {
        let (text, line) = (&mut self.text, scanner.line);
        let start = text.len();
        text.push(first);
        let kind = match first {
            b'(' | b'[' | b'{' => Kind::Open,
            b')' | b']' | b'}' => Kind::Close,
            b',' => Kind::Comma,
            b'\'' | b'"' | b'`' => {
                let closed = copy_quoted(first, scanner, text);
                closed.ok_or_else(|| Fault::at(line, "the quote opened here is never closed"))?;
                Kind::Quoted
            }
            // A character code, such as 0'a, opens no quote.
            b'0' if scanner.eat(b'\'') => {
                let code = scanner.next();
                let second = scanner.next_if(|next| code == Some(b'\\') || code == Some(next));
                text.extend([Some(b'\''), code, second].into_iter().flatten());
                scanner.copy_while(in_word, text);
                Kind::Word
            }
            // Some Datalogs write a variable as ?x.
            b'?' if scanner.peek().is_some_and(in_word) => Kind::Variable,
            _ if in_word(first) => {
                scanner.copy_while(in_word, text);
                let initial = text[start..].utf8_chunks().next().map(|chunk| chunk.valid());
                let capital = initial.is_some_and(|word| word.starts_with(char::is_uppercase));
                if capital || first == b'_' { Kind::Variable } else { Kind::Word }
            }
            _ => {
                if in_symbol(first) {
                    scanner.copy_while(in_symbol, text);
                }
                Kind::Symbol
            }
        };
        self.tokens.push(Token { kind, span: start..text.len() });
        Ok(())
    }
}

/// Copies up to and including the closing quote.
fn copy_quoted(quote: u8, scanner: &mut Scanner<impl BufRead>, text: &mut Vec<u8>) -> Option<()> {
    loop {
        let byte = scanner.next()?;
        text.push(byte);
        if byte == b'\\' {
            let escaped = scanner.next()?;
            text.push(escaped);
            // A numeric escape ends in a backslash that escapes nothing.
            if escaped == b'x' || escaped.is_ascii_digit() {
                scanner.copy_while(|byte| byte.is_ascii_hexdigit(), text);
                text.extend(scanner.next_if(|byte| byte == b'\\'));
            }
        } else if byte == quote {
            let Some(doubled) = scanner.next_if(|next| next == quote) else { return Some(()) };
            text.push(doubled);
        }
    }
}

/// Passes over `.decl edge(…)` or `#include …`, which end with their line or their brackets.
fn skip_declaration(scanner: &mut Scanner<impl BufRead>) {
    while let Some(byte) = scanner.next_if(|byte| byte != b'\n') {
        match byte {
            b'(' => _ = scanner.skip_past(b")"),
            b'/' if scanner.eat(b'/') => while scanner.next_if(|byte| byte != b'\n').is_some() {},
            _ => {}
        }
    }
}
