//! A KB's terms in each syntax. A term that the syntax could have given is written as it came, so
//! that it joins with the KB. Any other is quoted, so that it can never be read as more than text.

use std::str::FromStr;

use oxrdf::{Literal, NamedNode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::formats::{Format, read_stream};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Whether a term is a decimal number that every syntax reads, and would print the same way.
fn is_number(term: &str) -> bool {
    let unsigned = term.strip_prefix('-').unwrap_or(term);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    digits(whole) && digits(fraction) && (whole == "0" || !whole.starts_with('0'))
}

/// An IRI: the term itself, or else the term within the namespace `base`.
pub fn turtle_resource(term: &str, base: &str) -> String {
    match NamedNode::new(term) {
        Ok(iri) => iri.to_string(),
        Err(_) => format!("<{base}{}>", utf8_percent_encode(term, RESERVED)),
    }
}

pub fn turtle_term(term: &str, base: &str) -> String {
    match Literal::from_str(term) {
        Ok(literal) if term.starts_with('"') => literal.to_string(),
        _ => turtle_resource(term, base),
    }
}

pub fn kif_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub fn kif_term(term: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || "-_+./:".contains(c);
    let reads_back = || {
        let (form, mut same) = (format!("(p {term})"), false);
        let mut compare = |_: &str, args: &[&str]| same = args == [term];
        read_stream("", form.as_bytes(), &Format::Kif.into(), &mut compare).is_ok() && same
    };
    // Lisp readers give meanings of their own to the other punctuation, outside strings.
    let tame = term.starts_with('"') || term.chars().all(|c| in_word(c) || "() ".contains(c));
    let word = term.chars().all(in_word) && term != ".";
    if word || (tame && reads_back()) { term.to_owned() } else { kif_string(term) }
}

pub fn prolog_atom(text: &str) -> String {
    let mut atom = String::from('\'');
    for character in text.chars() {
        match character {
            '\'' | '\\' => atom.extend(['\\', character]),
            _ if character.is_control() => atom += &format!("\\x{:x}\\", u32::from(character)),
            _ => atom.push(character),
        }
    }
    atom + "'"
}

pub fn prolog_term(term: &str) -> String {
    let inside = term.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let plain = |c: char| !c.is_control() && c != '"' && c != '\\';
    let string = inside.is_some_and(|text| text.chars().all(plain));
    if is_number(term) || string { term.to_owned() } else { prolog_atom(term) }
}

/// A cell that no spreadsheet takes for a formula.
pub fn cell(text: &str) -> String {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number(text);
    if formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}
