//! The RDF syntaxes. An IRI loses its angle brackets, and a literal keeps its N-Triples spelling.

mod guards;

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};

use oxrdf::{GraphName, Quad, TermRef};
use oxrdfio::{RdfFormat, RdfParseError, RdfParser};
use rustc_hash::FxHashMap;

use super::input::{BUFFER_BYTES, Tap};
use super::report::{NOT_UTF8, excerpt};
use super::{Collector, Fault, Format};
use crate::limits;
use guards::{JsonGuard, XmlGuard};

pub(super) fn read(bytes: impl Read, format: Format, out: &mut Collector) -> Result<(), Fault> {
    let mut digest = blake3::Hasher::new();
    let (mut xml, mut json) = (XmlGuard::default(), JsonGuard::default());
    let bytes = Tap::new(bytes, |chunk| {
        digest.update(chunk);
        match format {
            Format::Rdfxml => xml.observe(chunk),
            Format::Jsonld => json.observe(chunk),
            _ => Ok(()),
        }
    });
    let (mut speller, mut subject, mut object) = (Speller::default(), String::new(), String::new());
    // A blank node is named after the whole file, so that two files never share one and a second
    // reading gives the same facts. Its facts therefore wait until the file has been seen.
    let mut waiting = BufWriter::new(tempfile::spooled_tempfile(16 * BUFFER_BYTES));
    let (mut last_bad_line, mut any_statement) = (None, false);

    // Published dumps are full of IRIs that a strict parser refuses, and it is twice as slow.
    let parser = RdfParser::from_format(syntax(format)).lenient();
    for quad in parser.for_reader(BufReader::with_capacity(BUFFER_BYTES, bytes)) {
        let quad = match quad {
            Ok(quad) => quad,
            Err(RdfParseError::Io(error)) => return Err(error.into()),
            Err(RdfParseError::Syntax(error)) => {
                let line = error.location().map(|place| place.start.line + 1);
                let fault = syntax_fault(line, &error.to_string());
                if matches!(format, Format::Rdfxml | Format::Jsonld) {
                    return Err(fault);
                }
                // Sound N3 that is not RDF, such as a rule's variables, is an error with no place.
                if format == Format::N3 && line.is_none() {
                    continue;
                }
                // One mistake can give several errors.
                if line.is_none() || std::mem::replace(&mut last_bad_line, line) != line {
                    out.refuse(fault)?;
                }
                continue;
            }
        };
        any_statement = true;
        if let Some(iri) = broken_iri(&quad) {
            let cause = format!("the IRI {} runs past its end: is a > missing?", excerpt(iri));
            out.refuse(Fault::whole(cause))?;
            continue;
        }
        match &quad.graph_name {
            // N3 puts the two sides of a rule in unnamed graphs.
            GraphName::BlankNode(_) if format == Format::N3 => continue,
            GraphName::NamedNode(graph) if limits::is_derived(graph.as_str(), &[""; 0]) => {
                out.derived();
                continue;
            }
            _ => {}
        }
        let predicate = quad.predicate.as_str();
        if format == Format::N3 && predicate == "http://www.w3.org/2000/10/swap/log#implies" {
            out.rule();
            continue;
        }
        let subject = speller.spell(quad.subject.as_ref().into(), &mut subject);
        let object = speller.spell(quad.object.as_ref(), &mut object);
        if quad.subject.is_blank_node() || quad.object.is_blank_node() {
            writeln!(waiting, "{predicate}\t{subject}\t{object}")?;
        } else {
            out.fact(None, predicate, &[subject, object])?;
        }
    }

    if xml.is_cut_short() && any_statement {
        return Err(Fault::whole("the file ends before its </rdf:RDF>"));
    }

    let scope = format!("_:{}-", &digest.finalize().to_hex()[..16]);
    let mut waiting = waiting.into_inner().map_err(|error| error.into_error())?;
    waiting.rewind()?;
    for line in BufReader::new(waiting).lines() {
        // No IRI holds a tab, and a literal escapes it.
        let line = line?.replace("\t_:", &format!("\t{scope}"));
        let terms: Vec<_> = line.split('\t').collect();
        out.fact(None, terms[0], &terms[1..])?;
    }
    Ok(())
}

fn syntax(format: Format) -> RdfFormat {
    match format {
        Format::Ntriples => RdfFormat::NTriples,
        Format::Nquads => RdfFormat::NQuads,
        Format::Turtle => RdfFormat::Turtle,
        Format::N3 => RdfFormat::N3,
        Format::Rdfxml => RdfFormat::RdfXml,
        Format::Jsonld => RdfFormat::JsonLd { profile: Default::default() },
        _ => RdfFormat::TriG,
    }
}

fn syntax_fault(line: Option<u64>, message: &str) -> Fault {
    let placed = message.strip_prefix("Parser error ").and_then(|rest| rest.split_once(": "));
    let cause = placed.map_or(message, |(_, cause)| cause);
    let cause = if cause.contains("UTF-8") { NOT_UTF8 } else { cause };
    line.map_or_else(|| Fault::whole(cause), |line| Fault::at(line, cause))
}

/// An IRI that has swallowed what follows it, which the lenient parser lets through.
fn broken_iri(quad: &Quad) -> Option<&str> {
    let terms =
        [quad.subject.as_ref().into(), quad.predicate.as_ref().into(), quad.object.as_ref()];
    let iris = terms.into_iter().filter_map(|term| match term {
        TermRef::NamedNode(iri) => Some(iri.as_str()),
        TermRef::Literal(literal) => Some(literal.datatype().as_str()),
        TermRef::BlankNode(_) => None,
    });
    iris.into_iter().find(|iri| memchr::memchr3(b'<', b'\n', b'\t', iri.as_bytes()).is_some())
}

#[derive(Default)]
struct Speller {
    /// The parser gives `[]` a random id, which is replaced by its place in the file.
    unlabelled: FxHashMap<u128, usize>,
}

impl Speller {
    fn spell<'a>(&mut self, term: TermRef<'a>, buffer: &'a mut String) -> &'a str {
        let random = match term {
            TermRef::NamedNode(iri) => return iri.as_str(),
            TermRef::BlankNode(node) => node.unique_id().filter(|&id| id > u128::from(u64::MAX)),
            TermRef::Literal(_) => None,
        };
        buffer.clear();
        let next = self.unlabelled.len();
        // No label starts with a hyphen. Writing to a string cannot fail.
        let _ = match random {
            Some(id) => write!(buffer, "_:-{}", self.unlabelled.entry(id).or_insert(next)),
            None => write!(buffer, "{term}"),
        };
        buffer
    }
}
