//! The reply to a SPARQL SELECT, as facts.
//!
//! Only the JSON form is read. It is the one whose parser can tell a reply that was cut short.

use std::io::{BufReader, Read};

use oxrdf::{Term, Variable};
use smallvec::SmallVec;
use sparesults::{
    QueryResultsFormat, QueryResultsParser, ReaderQueryResultsParserOutput, ReaderSolutionsParser,
};

use super::input::BUFFER_BYTES;
use super::{Collector, Error, Fault, Format, Report, Sink};

/// What a row of solutions states.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    /// `?p` is the predicate, and the other variables are its arguments.
    Facts,
    /// All the variables are arguments of this predicate.
    Arguments(String),
    /// The first variable is an entity, and each of the others a predicate of it.
    Table,
}

/// Reads solutions, and also says how many rows there were.
///
/// The name is for messages, and keeps these blank nodes apart from any others.
pub fn read(
    name: &str,
    json: impl Read,
    shape: &Shape,
    skip_bad: bool,
    sink: &mut Sink,
) -> Result<(Report, u64), Error> {
    let mut out = Collector::new(name, skip_bad, sink);
    let rows = read_rows(json, shape, &mut out).map_err(|fault| fault.in_file(name))?;
    Ok((out.finish(if *shape == Shape::Table { Format::Table } else { Format::Tuples }), rows))
}

/// The number in the reply to a query that only counts.
pub fn count(json: impl Read) -> Option<u64> {
    match open(json).ok()?.next()?.ok()?.values() {
        [Some(Term::Literal(count))] => count.value().parse().ok(),
        _ => None,
    }
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::whole(format!("the reply is cut short, or is not SPARQL results in JSON: {error}"))
}

fn open(json: impl Read) -> Result<ReaderSolutionsParser<impl Read>, Fault> {
    let parser = QueryResultsParser::from_format(QueryResultsFormat::Json);
    match parser.for_reader(BufReader::with_capacity(BUFFER_BYTES, json)).map_err(unreadable)? {
        ReaderQueryResultsParserOutput::Solutions(rows) => Ok(rows),
        ReaderQueryResultsParserOutput::Boolean(_) => {
            Err(Fault::whole("an ASK query gives no facts: use SELECT or CONSTRUCT"))
        }
    }
}

fn read_rows(json: impl Read, shape: &Shape, out: &mut Collector) -> Result<u64, Fault> {
    let solutions = open(json)?;
    let variables = solutions.variables().to_vec();
    let order = column_order(&variables, shape)?;
    let scope = blake3::hash(out.file.as_bytes()).to_hex();
    let mut rows = 0;
    for solution in solutions {
        let solution = solution.map_err(unreadable)?;
        rows += 1;
        let spell = |&column: &usize| match solution.get(column) {
            Some(Term::NamedNode(iri)) => iri.as_str().to_owned(),
            Some(Term::BlankNode(node)) => format!("_:{}-{}", &scope[..16], node.as_str()),
            Some(literal) => literal.to_string(),
            None => String::new(),
        };
        let spelled: SmallVec<[String; 8]> = order.iter().map(spell).collect();
        let terms: SmallVec<[&str; 8]> = spelled.iter().map(String::as_str).collect();
        let needed = if *shape == Shape::Table { &terms[..1] } else { &terms[..] };
        if let Some(place) = needed.iter().position(|term| term.is_empty()) {
            let variable = &variables[order[place]];
            out.refuse(Fault::whole(format!("{variable} is unbound in row {rows}")))?;
            continue;
        }
        match shape {
            Shape::Facts => out.fact(None, terms[0], &terms[1..])?,
            Shape::Arguments(predicate) => out.fact(None, predicate, &terms)?,
            Shape::Table => {
                for (&column, value) in order.iter().zip(&terms).skip(1) {
                    if !value.is_empty() {
                        out.fact(None, variables[column].as_str(), &[terms[0], value])?;
                    }
                }
            }
        }
    }
    Ok(rows)
}

/// The variables as listed, but for `?p`, `?s` and `?o`: `SELECT *` lists them in any order.
fn column_order(variables: &[Variable], shape: &Shape) -> Result<Vec<usize>, Fault> {
    let rank = |&column: &usize| match variables[column].as_str() {
        "p" | "predicate" if *shape == Shape::Facts => 0,
        "s" | "subject" => 1,
        "o" | "object" => 3,
        _ => 2,
    };
    let mut order: Vec<_> = (0..variables.len()).collect();
    order.sort_by_key(rank);
    match order.first() {
        None => Err(Fault::whole("the query selects no variable")),
        Some(first) if *shape == Shape::Facts && rank(first) != 0 => Err(Fault::whole(
            "the query selects no ?p: select the predicate as ?p, name one with --predicate, or \
             make each variable a predicate with --table",
        )),
        Some(_) => Ok(order),
    }
}
