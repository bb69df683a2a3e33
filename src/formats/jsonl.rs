//! JSON Lines: one `{"predicate": …, "args": […]}` a line, as `facetry facts --json` prints.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use serde::Deserialize;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::input::ROW_BYTES;
use super::report::NOT_UTF8;
use super::{Collector, Fault};

const SHAPE: &str = r#"each line must be one object, as in {"predicate": "p", "args": ["a", "b"]}"#;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    predicate: Cow<'a, str>,
    /// Raw, so that `1.10` and twenty-digit numbers keep their own text.
    #[serde(borrow)]
    args: SmallVec<[&'a RawValue; 8]>,
}

pub(super) fn read(mut text: impl BufRead, out: &mut Collector) -> Result<(), Fault> {
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        if text.by_ref().take(ROW_BYTES as u64).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        if bytes.len() == ROW_BYTES {
            return Err(Fault::at(number, format!("longer than {ROW_BYTES} bytes; {SHAPE}")));
        }
        match parse(bytes.trim_ascii_end()) {
            Ok(None) => {}
            Ok(Some((predicate, args))) => {
                let args: SmallVec<[&str; 8]> = args.iter().map(AsRef::as_ref).collect();
                out.fact(number, &predicate, &args)?;
            }
            Err(cause) => out.refuse(Fault::at(number, cause))?,
        }
    }
    Ok(())
}

type Parsed<'a> = (Cow<'a, str>, SmallVec<[Cow<'a, str>; 8]>);

fn parse(line: &[u8]) -> Result<Option<Parsed<'_>>, String> {
    if line.is_empty() {
        return Ok(None);
    }
    let line = str::from_utf8(line).map_err(|_| NOT_UTF8)?;
    let Line { predicate, args } = serde_json::from_str(line).map_err(|error| {
        format!("{}; {SHAPE}", error.to_string().replace(" at line 1 column", " at column"))
    })?;
    let terms = args.iter().zip(1..).map(|(arg, place)| {
        term(arg.get()).ok_or_else(|| format!("argument {place} is not a string or a number"))
    });
    Ok(Some((predicate, terms.collect::<Result<_, _>>()?)))
}

fn term(json: &str) -> Option<Cow<'_, str>> {
    match json.as_bytes()[0] {
        b'"' if json.contains('\\') => serde_json::from_str(json).ok().map(Cow::Owned),
        b'"' => Some(json[1..json.len() - 1].into()),
        b'[' | b'{' | b'n' => None,
        _ => Some(json.into()),
    }
}
