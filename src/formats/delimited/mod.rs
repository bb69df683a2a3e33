//! Delimited text: triples, tuples and tables, as programs and spreadsheets save them.

mod column;
mod dates;
mod layout;
mod numbers;
mod rows;
mod table;

use foldhash::HashMap;

use super::input::Input;
use super::report::excerpt;
use super::{Collector, Decimal, Fault, Format, Options};
use layout::{Layout, TUPLES_HINT};
use numbers::Spelling;
use rows::{Dialect, Row, Rows, is_blank, width};
use table::Table;

/// Reads the format given, or else triples or a table, and says which.
pub(super) fn read(
    input: Input,
    format: Option<Format>,
    options: &Options,
    out: &mut Collector,
) -> Result<Format, Fault> {
    let text = input.sample();
    let mut dialect = Dialect::of(&text, options.separator);
    let mut sample = dialect.sample(&text);
    let layout = Layout::of(&sample, format, dialect.separator == b'\t', out);
    let layout = layout.map_err(|fault| unreadable_row(&text, dialect).unwrap_or(fault))?;
    let header_line = match layout {
        Layout::Triples { header: Some(place), .. } | Layout::Table { header: place } => {
            if place > 0 {
                let line = sample[place].line;
                out.note(format!(
                    "line {line} is the header, and the lines above it were passed over"
                ));
            }
            sample[place].line
        }
        _ => 0,
    };
    if matches!(layout, Layout::Table { .. }) && !dialect.quoting && quotes_pair_up(&sample) {
        dialect.quoting = true;
        sample = dialect.sample(&text);
    }
    let (above, body) = sample.split_at(sample.partition_point(|row| row.line <= header_line));
    let header = above.last();
    let rows = Body { rows: Rows::new(input.text(), dialect), header };

    match (layout, header) {
        (Layout::Table { .. }, Some(header)) => {
            let mut table = Table::new(header, body, options, out)?;
            rows.each(out, |line, cells, out| table.row(line, cells, out))?;
            Ok(Format::Table)
        }
        (Layout::Triples { columns, .. }, _) => {
            note_what_triples_leave(header, body, columns, options, out);
            read_triples(rows, columns, options.decimal, out).map(|()| Format::Triples)
        }
        _ => read_tuples(rows, body, out).map(|()| Format::Tuples),
    }
}

/// A fault in the first row, which explains why no layout fits better than the layout's own does.
fn unreadable_row(text: &str, dialect: Dialect) -> Option<Fault> {
    let mut rows = Rows::new(text.as_bytes(), dialect);
    let line = rows.advance().ok()??;
    rows.cells().err().map(|cause| Fault::at(line, cause))
}

/// Whether every cell that opens with a quote also ends with one, as a spreadsheet's do.
fn quotes_pair_up(rows: &[Row]) -> bool {
    let cells = rows.iter().flat_map(|row| &row.cells);
    cells.filter(|cell| cell.starts_with('"')).all(|cell| cell.len() > 1 && cell.ends_with('"'))
}

/// The rows below the header that hold anything.
struct Body<'a, R> {
    rows: Rows<R>,
    header: Option<&'a Row>,
}

impl<R: std::io::Read> Body<'_, R> {
    fn each(
        mut self,
        out: &mut Collector,
        mut visit: impl FnMut(u64, &[&str], &mut Collector) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        while let Some(line) = self.rows.advance()? {
            match self.rows.cells() {
                Err(cause) => out.refuse(Fault::at(line, cause))?,
                Ok(cells) => {
                    // Files that were joined end to end repeat their header.
                    let heading = |header: &Row| line <= header.line || header.cells == cells[..];
                    if !is_blank(&cells) && !self.header.is_some_and(heading) {
                        visit(line, &cells, out)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn note_what_triples_leave(
    header: Option<&Row>,
    body: &[Row],
    columns: [usize; 3],
    options: &Options,
    out: &mut Collector,
) {
    for (place, name) in header.iter().flat_map(|header| header.cells.iter().enumerate()) {
        if !name.is_empty() && !columns.contains(&place) {
            out.note(format!(
                "the column {} is no part of a triple, and was left out",
                excerpt(name)
            ));
        }
    }
    let comma =
        |row: &&Row| Spelling::of(row.cell(columns[2])) == Some(Spelling::Marked(Decimal::Comma));
    if let Some(row) = body.iter().find(comma).filter(|_| options.decimal.is_none()) {
        let (line, cell) = (row.line, row.cell(columns[2]));
        out.note(format!(
            "line {line}: {cell} is kept as a name; for a number, use --decimal comma"
        ));
    }
}

fn read_triples(
    rows: Body<impl std::io::Read>,
    columns: [usize; 3],
    decimal: Option<Decimal>,
    out: &mut Collector,
) -> Result<(), Fault> {
    let expected = rows.header.map_or(3, Row::width);
    let mut number = String::new();
    rows.each(out, |line, cells, out| {
        if cells.len() < expected || width(cells) > expected || width(cells) == 1 {
            let found = width(cells);
            let cause = match found {
                1 => format!("expected {expected} cells, and found only {}", excerpt(cells[0])),
                _ => format!("expected {expected} cells, and found {found}; {TUPLES_HINT}"),
            };
            return out.refuse(Fault::at(line, cause));
        }
        let terms @ [subject, predicate, object] = columns.map(|column| cells[column]);
        if let Some(empty) = terms.iter().position(|term| term.is_empty()) {
            let part = ["subject", "predicate", "object"][empty];
            return out.refuse(Fault::at(line, format!("the {part} is empty")));
        }
        let plain = decimal.and_then(|decimal| numbers::plain(object, decimal, &mut number));
        out.fact(line, predicate, &[subject, plain.unwrap_or(object)])
    })
}

fn read_tuples(
    rows: Body<impl std::io::Read>,
    sample: &[Row],
    out: &mut Collector,
) -> Result<(), Fault> {
    // A spreadsheet pads short rows. An empty last cell is a lost term only where the same
    // predicate is seen to fill it.
    let mut widest = HashMap::<&str, usize>::default();
    for row in sample {
        let width = widest.entry(row.cell(0)).or_default();
        *width = row.width().max(*width);
    }
    rows.each(out, |line, cells, out| {
        let mut end = width(cells);
        if end < cells.len() {
            end = widest.get(cells[0]).map_or(end, |&widest| widest.clamp(end, cells.len()));
        }
        out.fact(line, cells[0], &cells[1..end])
    })
}
