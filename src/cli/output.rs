//! Standard output, as text or JSON. Terms are users' text, so none of their control characters
//! reaches the terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Standard output could not be written to.
#[derive(Debug, thiserror::Error)]
#[error("cannot write the output")]
pub struct Closed(#[source] pub io::Error);

pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a response as one line of JSON, or else as `render` puts it. `render` sees every string
    /// already made [`printable`], may style its text with `console`, and ends it with a newline.
    pub fn show<T: Serialize + DeserializeOwned>(
        &self,
        response: &T,
        render: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        let text = if self.json { json_line(response)? } else { rendered(response, render)? };
        self.bytes(text.as_bytes())
    }

    /// Prints bytes as they are: for data that a program will read, or text that is already safe.
    pub fn bytes(&self, bytes: &[u8]) -> Result<()> {
        let mut out = io::stdout().lock();
        Ok(out.write_all(bytes).and_then(|()| out.flush()).map_err(Closed)?)
    }
}

/// A message in the proto3 JSON mapping, with a newline.
pub fn json_line(message: &impl Serialize) -> Result<String> {
    // Defaults are spelled out for the sake of scripts, but an empty list of members that were
    // not asked for would mislead. Quotes within strings are escaped, so only a field can match.
    let json = serde_json::to_string(message)?.replace(r#","members":[]"#, "");
    // JSON itself escapes only the first 32 control characters.
    let escaped = escape(&json, |c| format!("\\u{:04x}", u32::from(c)));
    Ok(format!("{escaped}\n"))
}

/// What `render` makes of a response whose strings are all [`printable`].
pub fn rendered<T: Serialize + DeserializeOwned>(
    response: &T,
    render: impl FnOnce(&T) -> String,
) -> Result<String> {
    let mut value = serde_json::to_value(response)?;
    Ok(if make_printable(&mut value) {
        render(&serde_json::from_value(value)?)
    } else {
        render(response)
    })
}

/// Returns whether anything had to change.
fn make_printable(value: &mut Value) -> bool {
    match value {
        Value::String(text) => match printable(text) {
            Cow::Owned(safe) => {
                *text = safe;
                true
            }
            Cow::Borrowed(_) => false,
        },
        Value::Array(items) => {
            items.iter_mut().map(make_printable).filter(|&changed| changed).count() > 0
        }
        Value::Object(fields) => {
            fields.values_mut().map(make_printable).filter(|&changed| changed).count() > 0
        }
        _ => false,
    }
}

/// Text with its control characters spelled out, such as `\n` and `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| c.escape_default().to_string())
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    // The second kind reorders the text around it.
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_control) {
        return text.into();
    }
    text.chars().map(|c| if is_control(c) { spell(c) } else { c.into() }).collect::<String>().into()
}

/// An error with its causes, for a person.
pub fn explain(error: &anyhow::Error) -> String {
    let causes = error.chain().take_while_inclusive(|cause| !cause.is::<tonic::Status>());
    let mut texts = causes.map(|cause| {
        cause
            .downcast_ref::<tonic::Status>()
            .map_or_else(|| cause.to_string(), |s| s.message().into())
    });
    texts.join(": ").lines().map(printable).join("\n")
}

/// A number with commas between its thousands.
pub fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// `1 fact`, `1,200 facts`.
pub fn counted(number: impl TryInto<u64>, one: &str, many: &str) -> String {
    let number = count(number);
    format!("{number} {}", if number == "1" { one } else { many })
}

/// Rows as aligned columns. A column whose cells, after the first row, all start with a digit is set flush right.
pub fn table<const N: usize>(indent: &str, rows: &[[String; N]]) -> String {
    use console::{Alignment, measure_text_width, pad_str};
    let widths: [usize; N] = std::array::from_fn(|i| {
        rows.iter().map(|row| measure_text_width(&row[i])).max().unwrap_or(0)
    });
    let numeric =
        |i: usize| rows.iter().skip(1).all(|row| row[i].starts_with(|c: char| c.is_ascii_digit()));
    let aligns: [_; N] = std::array::from_fn(|i| {
        if i + 1 < N && rows.len() > 1 && numeric(i) { Alignment::Right } else { Alignment::Left }
    });
    let line =
        |row: &[String; N]| (0..N).map(|i| pad_str(&row[i], widths[i], aligns[i], None)).join("  ");
    rows.iter().map(|row| format!("{indent}{}\n", line(row).trim_end())).collect()
}
