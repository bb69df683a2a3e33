//! Works out from the first rows whether a file holds triples or a table, and where its header is.

use itertools::Itertools;

use super::numbers::Spelling;
use super::rows::{Row, commonest};
use crate::formats::report::excerpt;
use crate::formats::{Collector, Fault, Format};

/// What headers call the subject, the predicate and the object of a triple.
const TRIPLE_NAMES: [&[&str]; 3] = [
    &["subject", "subj", "sub", "s", "head", "h", "source", "src", "from", "node1", "entity", "id"],
    &["predicate", "pred", "p", "relation", "relationship", "rel", "r", "property", "attribute"],
    &["object", "obj", "o", "tail", "t", "target", "dst", "to", "node2", "value"],
];
/// What they may also call the predicate, when there are just three columns.
const EDGE_NAMES: [&str; 4] = ["type", "label", "edge", "verb"];
/// The most rows of titles above a header.
const TITLE_ROWS: usize = 20;
/// Below this many rows, that a value does not come again says nothing.
pub const FEW_ROWS: usize = 8;

pub const TUPLES_HINT: &str = "if each row is a predicate and its arguments, use --format tuples";

pub enum Layout {
    /// The columns of subject, predicate and object, and the place of the header, if there is one.
    Triples {
        columns: [usize; 3],
        header: Option<usize>,
    },
    Tuples,
    Table {
        header: usize,
    },
}

const PLAIN_TRIPLES: Layout = Layout::Triples { columns: [0, 1, 2], header: None };

impl Layout {
    pub fn of(
        rows: &[Row],
        format: Option<Format>,
        tabbed: bool,
        out: &mut Collector,
    ) -> Result<Layout, Fault> {
        if format == Some(Format::Tuples) {
            return Ok(Layout::Tuples);
        }
        if rows.is_empty() {
            return Ok(PLAIN_TRIPLES);
        }
        let header = header_place(rows);
        let table = Layout::Table { header };
        if format == Some(Format::Table) {
            return Ok(table);
        }
        let (first, body) = (&rows[header], &rows[header + 1..]);
        if let Some(columns) = triple_columns(first) {
            return Ok(Layout::Triples { columns, header: Some(header) });
        }
        if format == Some(Format::Triples) {
            return Ok(PLAIN_TRIPLES);
        }

        let (cells, alike) = commonest(rows[header..].iter().map(|row| row.cells.len()));
        let ragged = alike * 10 < (rows.len() - header) * 9;
        let names_entity = first.cell(0).is_empty()
            || is_id(first.cell(0))
            || first.cells.iter().any(|name| name.eq_ignore_ascii_case("id"));
        let headed = could_be_header(first, body) && (names_entity || !ragged);
        let triples = rows.iter().filter(|row| row.width() == 3).count();
        if ragged && !headed && rows.len() >= FEW_ROWS && predicate_first(rows) {
            Err(Fault::whole(format!("the rows differ in width: {TUPLES_HINT}")))
        } else if headed && names_entity {
            Ok(table)
        } else if first.width() == 3 || (!headed && triples * 2 >= rows.len()) {
            three_columns(rows, header, headed, tabbed, out)
        } else if cells == 1 {
            let cause = format!(
                "no tab, comma, semicolon or bar separates the cells of {}: use --separator, or \
                 name another format with --format",
                excerpt(first.cell(0))
            );
            Err(Fault::at(first.line, cause))
        } else if headed {
            let mut cells = body.iter().flat_map(|row| &row.cells);
            if !cells.any(|cell| Spelling::of(cell).is_some()) {
                let names = excerpt(&first.cells.join(", "));
                out.note(format!("read as a table with the header {names}; {TUPLES_HINT}"));
            }
            Ok(table)
        } else {
            let cause = format!(
                "{} cells are not a triple, and these do not look like a header: {TUPLES_HINT}; \
                 if they do name the columns, use --format table",
                first.width()
            );
            Err(Fault::at(first.line, cause))
        }
    }
}

/// Three columns under no known header are the one case in which a file may be either.
fn three_columns(
    rows: &[Row],
    header: usize,
    headed: bool,
    tabbed: bool,
    out: &mut Collector,
) -> Result<Layout, Fault> {
    let (first, body) = (&rows[header], &rows[header + 1..]);
    let column = |column| body.iter().map(move |row| row.cell(column));
    let names = excerpt(&first.cells.join(", "));
    if !headed || body.is_empty() {
        if rows.len() >= FEW_ROWS && predicate_first(rows) {
            out.note(format!(
                "read as triples, though the first column repeats most: {TUPLES_HINT}"
            ));
        }
        return Ok(PLAIN_TRIPLES);
    }
    let numbers = column(1).filter(|cell| Spelling::of(cell).is_some()).count();
    if numbers * 2 > column(1).filter(|cell| !cell.is_empty()).count() {
        // A number is no predicate.
        Ok(Layout::Table { header })
    } else if !column(0).all_unique() || (tabbed && body.len() < FEW_ROWS) {
        if body.len() >= FEW_ROWS || column(0).all_unique() {
            out.note(format!(
                "read as triples, starting with {names}: if that is a header, use --format table, \
                 or change it to subject, predicate, object"
            ));
        }
        Ok(PLAIN_TRIPLES)
    } else {
        let cause = format!(
            "this could be triples, or a table with the header {names}: \
             use --format triples or --format table"
        );
        Err(Fault::at(first.line, cause))
    }
}

/// The first row that is not a title, a line about the export, or names of groups of columns.
fn header_place(rows: &[Row]) -> usize {
    let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
    let full = rows.iter().take(2 * TITLE_ROWS).map(filled).max().unwrap_or(0);
    let (cells, _) = commonest(rows.iter().map(|row| row.cells.len()));
    let title = |row: &Row| {
        let unnamed_index = row.cell(0).is_empty() && filled(row) + 1 == full;
        let sparse = filled(row) * 3 <= full * 2 || row.cells.len() < cells.min(full);
        sparse && !unnamed_index
    };
    let place = rows.iter().take(TITLE_ROWS).position(|row| !title(row)).unwrap_or(0);
    // One overlong row among short ones is a mistake, not a header.
    if rows[place].cells.len() > cells && place > 1 && place + 1 < rows.len() { 0 } else { place }
}

fn triple_columns(header: &Row) -> Option<[usize; 3]> {
    let named = |names: &[&str]| {
        header.cells.iter().position(|cell| {
            let cell = cell.trim_start_matches(['?', ':', '#', ' ']).to_ascii_lowercase();
            let stem = cell.split_once(['_', ' ']).filter(|(_, end)| end.len() <= 6);
            let suffixed = stem.filter(|(_, end)| ["id", "name", "type", "entity"].contains(end));
            names.contains(&suffixed.map_or(&cell, |(stem, _)| stem))
        })
    };
    let named_columns = header.cells.iter().filter(|cell| !cell.is_empty()).count();
    let just_three = named_columns == 3;
    let [subject, predicate, object] =
        TRIPLE_NAMES.map(|names| names.iter().find_map(|name| named(&[name])));
    let (subject, object) = (subject?, object?);
    // `id, attribute, value` are triples, but `id, type, value` and any wider file are tables.
    let by_id = is_id(header.cell(subject));
    let predicate = predicate.filter(|_| just_three || !by_id);
    let edge = || named(&EDGE_NAMES).filter(|_| just_three && !by_id);
    let columns = [subject, predicate.or_else(edge)?, object];
    // Single letters name the columns of many a table, and the terms of many a toy example.
    let letters = columns.map(|column| header.cell(column).trim_start_matches('?')).concat();
    let usual = ["spo", "hrt"].iter().any(|usual| letters.eq_ignore_ascii_case(usual));
    let worded = columns.iter().all(|&column| header.cell(column).len() > 1);
    (worded || (usual && just_three)).then_some(columns)
}

/// Whether a column's name says that it identifies the rows.
pub fn is_id(name: &str) -> bool {
    ["id", "identifier", "entity", "key", "uri", "iri", "name"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}

/// Names of columns are no numbers, unless years, and do not come again below.
fn could_be_header(first: &Row, body: &[Row]) -> bool {
    let (wide, led_by_id) = (first.width() > 3, is_id(first.cell(0)));
    let comes_again = |(column, name): (usize, &String)| {
        // A triple's terms may come again in any place.
        let anywhere = !wide && !led_by_id;
        let holds = |row: &Row| row.cell(column) == name || (anywhere && row.cells.contains(name));
        !name.is_empty() && body.iter().any(|row| row.cells != first.cells && holds(row))
    };
    let mut names = first.cells.iter().enumerate();
    if wide && (led_by_id || first.cell(0).is_empty()) {
        return !names.take(1).any(comes_again);
    }
    let year =
        |name: &str| wide && name.parse().is_ok_and(|year: u16| (1800..2200).contains(&year));
    first.cells.iter().all(|name| Spelling::of(name).is_none() || year(name))
        && !names.any(comes_again)
}

/// Whether the first column has far fewer values than the second, as a column of predicates has.
fn predicate_first(rows: &[Row]) -> bool {
    let distinct = |column| rows.iter().map(|row| row.cell(column)).unique().count();
    let widths = rows.iter().map(|row| (row.cell(0), row.width())).unique().count();
    let one_width_each = widths * 2 < distinct(0) * 3;
    one_width_each && distinct(0) * 3 <= distinct(1) && distinct(1) * 20 > rows.len()
}
