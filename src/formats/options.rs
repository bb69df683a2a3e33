//! The formats, how a file's format is told, and what users can say about their input.

use std::fmt;

use clap::ValueEnum;
use encoding_rs::Encoding;

use super::Fault;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Rows of subject, predicate, object
    #[default]
    Triples,
    /// Rows of a predicate and any number of arguments
    Tuples,
    /// A header, then one entity a row
    Table,
    /// One {"predicate": …, "args": […]} a line
    #[value(alias = "ndjson")]
    Jsonl,
    /// KIF or CycL
    #[value(alias = "cycl")]
    Kif,
    /// Prolog facts
    Prolog,
    /// Datalog facts, whose strings are names
    Datalog,
    /// RDF as N-Triples
    #[value(alias = "nt", alias = "n-triples")]
    Ntriples,
    /// RDF as N-Quads
    #[value(alias = "nq", alias = "n-quads")]
    Nquads,
    /// RDF as Turtle
    #[value(alias = "ttl")]
    Turtle,
    /// RDF as TriG
    Trig,
    /// RDF as N3
    N3,
    /// RDF as XML
    #[value(alias = "rdf", alias = "rdf-xml")]
    Rdfxml,
    /// RDF as JSON-LD
    #[value(alias = "json-ld")]
    Jsonld,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

impl Format {
    /// The format that a file's extension stands for, or else that of its first statement.
    /// `None` is delimited text.
    pub(super) fn of(name: &str, sample: &str) -> Result<Option<Format>, Fault> {
        let name = name.to_ascii_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, end)| end);
        let unread = |advice| Fault::whole(format!(".{extension} files are not read: {advice}"));
        Ok(match extension {
            "csv" => None,
            "json" => Some(Format::of_json(sample)),
            "xml" => Some(Format::Rdfxml),
            "pl" | "pro" => Some(Format::Prolog),
            "dl" => Some(Format::Datalog),
            "xlsx" | "xls" | "ods" | "parquet" => return Err(unread("save it as CSV")),
            "zip" | "bz2" | "xz" | "zst" => return Err(unread("unpack it, or use gzip")),
            other => Format::from_str(other, false).ok().or_else(|| Format::of_text(sample)),
        })
    }

    fn of_json(sample: &str) -> Format {
        let linked = sample.contains("\"@context\"") || sample.contains("\"@id\"");
        if linked { Format::Jsonld } else { Format::Jsonl }
    }

    fn of_text(sample: &str) -> Option<Format> {
        let remark = |line: &str| line.is_empty() || line.starts_with(['#', ';', '%']);
        let line = sample.lines().map(str::trim).find(|line| !remark(line))?;
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        let call = line.split_once('(').is_some_and(|(name, _)| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        });
        if starts(&["{\"", "{ ", "[{"]) || line == "{" || line == "[" {
            Some(Format::of_json(sample))
        } else if starts(&["<?xml", "<rdf:RDF", "<!DOCTYPE"]) {
            Some(Format::Rdfxml)
        } else if starts(&["@prefix", "@base", "PREFIX ", "BASE "])
            || (starts(&["<", "_:"]) && line.ends_with([';', '.', '{']))
        {
            // Turtle and N-Triples are both TriG.
            Some(Format::Trig)
        } else if line.contains('\t') {
            None
        } else if starts(&["("]) {
            Some(Format::Kif)
        } else if starts(&[":-", "/*"]) || (call && (line.contains(").") || line.contains(":-"))) {
            Some(Format::Prolog)
        } else {
            None
        }
    }
}

/// What stands before the fraction of a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// How to read input. Whatever is not given is worked out from each file.
#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "input")]
#[command(next_help_heading = "Reading files")]
pub struct Options {
    /// The format of the files [default: from each one's name and first rows]
    #[arg(long, value_enum, ignore_case = true)]
    pub format: Option<Format>,
    /// Pass over malformed rows and count them, instead of stopping at the first
    #[arg(long)]
    pub skip_bad: bool,
    /// The character between cells, or `tab` [default: from the first rows]
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    pub separator: Option<u8>,
    /// The decimal mark of numbers in cells [default: from the first rows of a table]
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// The column of a table that names each row's entity [default: `id`, or else the first]
    #[arg(long, value_name = "NAME")]
    pub id_column: Option<String>,
    /// A cell of a table that means "unknown", such as NA or -999; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// The encoding of files without a byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

impl From<Format> for Options {
    fn from(format: Format) -> Options {
        Options { format: Some(format), ..Options::default() }
    }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(byte),
        _ => Err("a separator is `tab`, or one ASCII character other than a quote"),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("not a known encoding; some are windows-1252, latin1, shift_jis and utf-16le")
}
