//! A table: one entity a row, a column a predicate, an empty cell unknown.

use std::fmt::Write;
use std::path::Path;

use itertools::Itertools;

use super::column::{Column, among, is_unknown};
use super::layout::{FEW_ROWS, is_id};
use super::numbers::Spelling;
use super::rows::{Row, width};
use crate::formats::report::excerpt;
use crate::formats::{Collector, Fault, Options};
use crate::limits::{BadFact, TERM_BYTES};

const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

pub struct Table<'a> {
    columns: Vec<Column>,
    /// The column that names the entities. Without one, rows are numbered after the file.
    id: Option<usize>,
    missing: &'a [String],
    /// The line of a row of units below the header.
    units: Option<u64>,
    stem: String,
    rows: u64,
    buffer: String,
}

impl<'a> Table<'a> {
    pub fn new(
        header: &Row,
        body: &[Row],
        options: &'a Options,
        out: &mut Collector,
    ) -> Result<Self, Fault> {
        let names = &header.cells[..header.width()];
        if let Some(name) = names.iter().filter(|name| !name.is_empty()).duplicates().next() {
            return Err(Fault::at(header.line, format!("two columns are named {}", excerpt(name))));
        }
        let column = |(place, name): (usize, &String)| {
            Column::new(name, body.iter().map(|row| row.cell(place)), options)
        };
        let mut columns: Vec<_> = names.iter().enumerate().map(column).collect();
        let id = id_column(header, body, options)?;
        if let Some(id) = id {
            (columns[id].name, columns[id].numeric) = (String::new(), false);
        }
        // A file has one decimal mark, so a column of whole thousands takes it from the others.
        let shared = columns.iter().filter_map(|column| column.decimal).all_equal_value().ok();
        columns.iter_mut().for_each(|column| column.decimal = column.decimal.or(shared));

        let units = body.first().filter(|row| holds_units(row, &columns, id));
        let stem = Path::new(out.file).file_prefix().unwrap_or_default().to_string_lossy();
        let stem = stem.replace("standard input", "row");
        if id.is_none() {
            out.note(format!(
                "no column names the rows, so they are {stem}-1, {stem}-2, …: choose one with \
                 --id-column"
            ));
        }
        let ids = body.iter().filter_map(|row| Some(row.cell(id?)).filter(|id| !id.is_empty()));
        if let Some(name) = ids.duplicates().next() {
            out.note(format!("rows with the same name, such as {}, are one entity", excerpt(name)));
        }
        let (missing, units) = (&options.missing[..], units.map(|row| row.line));
        Ok(Table { columns, id, missing, units, stem, rows: 0, buffer: String::new() })
    }

    pub fn row(&mut self, line: u64, cells: &[&str], out: &mut Collector) -> Result<(), Fault> {
        if let Some(what) = self.not_an_entity(line, cells) {
            out.note(format!("line {line} was passed over as a row of {what}"));
            return Ok(());
        }
        self.rows += 1;
        // The row is checked first, so that it gives all its facts or none.
        if let Some(cause) = self.fault(cells) {
            return out.refuse(Fault::at(line, cause));
        }
        let length = self.stem.len();
        let entity = match self.id {
            Some(id) => cells[id],
            None => {
                let _ = write!(self.stem, "-{}", self.rows);
                &self.stem
            }
        };
        for (column, &cell) in self.columns.iter_mut().zip(cells) {
            if !column.name.is_empty() && !self.missing.iter().any(|marker| marker == cell) {
                let value = column.value(line, cell, &mut self.buffer, out);
                value.map_or(Ok(()), |value| out.fact(line, &column.name, &[entity, value]))?;
            }
        }
        self.stem.truncate(length);
        Ok(())
    }

    fn not_an_entity(&self, line: u64, cells: &[&str]) -> Option<&'static str> {
        let rest = || self.columns.iter().zip(cells).skip(1);
        let totals = among(&TOTALS, cells[0].trim_end_matches(':'))
            && rest().all(|(column, cell)| column.numeric || cell.is_empty());
        (self.units == Some(line)).then_some("units").or(totals.then_some("totals"))
    }

    fn fault(&self, cells: &[&str]) -> Option<String> {
        let expected = self.columns.len();
        if cells.len() < expected || width(cells) > expected {
            let found = if cells.len() < expected { cells.len() } else { width(cells) };
            return Some(format!("the header has {expected} cells, and this row has {found}"));
        }
        if let Some(id) = self.id.filter(|&id| cells[id].is_empty()) {
            return Some(format!("cell {}, which names the row's entity, is empty", id + 1));
        }
        self.columns.iter().zip(cells).enumerate().find_map(|(place, (column, cell))| {
            let open = column.numeric && column.decimal.is_none() && cell.contains(',');
            if cell.len() > TERM_BYTES {
                Some(BadFact::TermTooLong(cell.len()).to_string())
            } else if open && Spelling::of(cell) == Some(Spelling::Ambiguous) {
                Some(format!(
                    "the comma in {cell} may mark thousands or a fraction: use --decimal point or \
                     --decimal comma"
                ))
            } else {
                let unnamed = column.name.is_empty() && place > 0 && Some(place) != self.id;
                (unnamed && !cell.is_empty())
                    .then(|| format!("cell {} is in a column that has no name", place + 1))
            }
        })
    }
}

/// Whether a row has words where the others have numbers, or has no name and no number.
fn holds_units(row: &Row, columns: &[Column], id: Option<usize>) -> bool {
    let cells = columns.iter().zip(&row.cells).filter(|(column, _)| column.numeric);
    let words: Vec<_> = cells.map(|(_, cell)| cell).filter(|cell| !cell.is_empty()).collect();
    let known = words.iter().filter(|word| !is_unknown(word, true)).count();
    let nameless = row.cell(id.unwrap_or(0)).is_empty();
    let numeral =
        |word: &&String| word.starts_with(char::is_numeric) || Spelling::of(word).is_some();
    (known > 1 || (nameless && !words.is_empty())) && !words.iter().any(numeral)
}

/// The column that the user chose, or one named like `id`, or else the first if it could be names.
fn id_column(header: &Row, body: &[Row], options: &Options) -> Result<Option<usize>, Fault> {
    let names = &header.cells[..header.width()];
    if let Some(chosen) = &options.id_column {
        let absent = || Fault::at(header.line, format!("no column is named {}", excerpt(chosen)));
        return names.iter().position(|name| name == chosen).map(Some).ok_or_else(absent);
    }
    let identifies = |&column: &usize| {
        let cells = || body.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
        let numbers: Vec<_> = cells().map_while(Spelling::of).collect();
        let fractions = numbers.iter().any(|spelling| spelling.mark().is_some());
        let least = if numbers.len() == cells().count() { 100 } else { 90 };
        let enough = cells().unique().count() * 100 >= cells().count() * least;
        !fractions && enough && (cells().count() * 2 >= body.len() || body.len() < FEW_ROWS)
    };
    let called_id = names.iter().position(|name| name.eq_ignore_ascii_case("id"));
    let leading = |place: usize| names.get(place).is_some_and(|name| is_id(name)).then_some(place);
    // A data frame's unnamed index gives way to a column of names after it.
    let after_index = leading(1).filter(|_| names[0].is_empty()).filter(identifies);
    let elsewhere = || (1..names.len()).filter_map(leading).find(identifies);
    Ok(called_id.or(after_index).or(Some(0).filter(identifies)).or_else(elsewhere))
}
