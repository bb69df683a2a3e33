//! Rows of cells: which separator and quoting a file uses, and each row with its line.

use std::io::{self, Read};

use itertools::Itertools;
use smallvec::SmallVec;

use crate::formats::Fault;
use crate::formats::input::{BUFFER_BYTES, ROW_BYTES};
use crate::formats::report::NOT_UTF8;

/// The rows from which the layout of a file is worked out.
const SAMPLE_ROWS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub separator: u8,
    /// Whether quotes wrap a cell, or are part of its term.
    pub quoting: bool,
}

/// One of the first rows of a file.
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The number of cells up to the last that holds anything.
    pub fn width(&self) -> usize {
        width(&self.cells)
    }
}

pub fn width(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

/// The commonest of some widths, and how common it is. The wider wins a tie.
pub fn commonest(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    widths.counts().into_iter().max_by_key(|&(width, rows)| (rows, width)).unwrap_or((0, 0))
}

impl Dialect {
    pub fn of(sample: &str, separator: Option<u8>) -> Dialect {
        let separator = separator.unwrap_or_else(|| likeliest_separator(sample));
        Dialect { separator, quoting: separator != b'\t' || has_quoted_cells(sample) }
    }

    pub fn sample(self, sample: &str) -> Vec<Row> {
        let (mut reader, mut rows) = (Rows::new(sample.as_bytes(), self), Vec::new());
        while rows.len() < SAMPLE_ROWS
            && let Ok(Some(line)) = reader.advance()
        {
            if let Ok(cells) = reader.cells()
                && !is_blank(&cells)
            {
                rows.push(Row { line, cells: cells.iter().map(|&cell| cell.into()).collect() });
            }
        }
        rows
    }
}

/// The separator that splits the most rows alike.
fn likeliest_separator(sample: &str) -> u8 {
    let lines = || sample.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_ROWS);
    let tabbed = lines().filter(|line| line.contains('\t')).count();
    if tabbed == lines().count() {
        return b'\t';
    }
    let votes = b",|;\t".map(|separator| {
        let rows = Dialect { separator, quoting: true }.sample(sample);
        let (_, alike) = commonest(rows.iter().map(|row| row.cells.len()).filter(|&n| n > 1));
        (separator, alike, alike == rows.len())
    });
    let best = votes.into_iter().filter(|vote| vote.1 > 0).max_by_key(|vote| (vote.2, vote.1));
    match best {
        Some((separator, _, true)) => separator,
        // Tuples differ in width and so lose the vote, but a tab is seldom anything else.
        _ if tabbed * 2 > lines().count() => b'\t',
        Some((separator, ..)) => separator,
        None if lines().all(|line| line.trim_end().split(' ').count() == 3) => b' ',
        None => b'\t',
    }
}

/// In a tab-separated file of facts, quotes mark literals, unless they show a spreadsheet's hand:
/// around every name, doubled within a cell, or around a tab or a line break.
fn has_quoted_cells(sample: &str) -> bool {
    let rows = |quoting| Dialect { separator: b'\t', quoting }.sample(sample);
    let even = |rows: &[Row]| rows.len() > 1 && rows.iter().map(|row| row.cells.len()).all_equal();
    let doubled = |cell: &String| {
        let inside = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.is_some_and(|text| text.contains('"') && !text.replace("\"\"", "").contains('"'))
    };
    let wrapped = |row: &Row| row.cells.iter().take(2).all(|cell| cell.starts_with('"'));
    let bare = rows(false);
    bare.first().is_some_and(wrapped)
        || bare.iter().flat_map(|row| &row.cells).any(doubled)
        || (!even(&bare) && even(&rows(true)))
}

/// Whether a row is empty, a comment, or the fence around a pasted block.
pub fn is_blank(cells: &[&str]) -> bool {
    let width = width(cells);
    width == 0 || (width == 1 && (cells[0].starts_with('#') || cells[0].starts_with("```")))
}

/// Text that ends early for a row that is too long, and that remembers having ended.
struct Rationed<R> {
    text: io::Take<R>,
    ended: bool,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer).inspect(|&length| self.ended = length == 0)
    }
}

pub struct Rows<R> {
    reader: csv::Reader<Rationed<R>>,
    record: csv::ByteRecord,
    dialect: Dialect,
    breaks: u64,
}

impl<R: Read> Rows<R> {
    /// Every line of the text must end in `\n`.
    pub fn new(text: R, dialect: Dialect) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(dialect.separator)
            .quoting(dialect.quoting)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(Rationed { text: text.take(0), ended: false });
        Rows { reader, record: csv::ByteRecord::new(), dialect, breaks: 0 }
    }

    /// Moves to the next row, and gives the line on which it starts.
    pub fn advance(&mut self) -> Result<Option<u64>, Fault> {
        self.reader.get_mut().text.set_limit(ROW_BYTES as u64);
        let more = self.reader.read_byte_record(&mut self.record).map_err(Fault::whole)?;
        self.breaks = match self.dialect.quoting {
            true => memchr::memchr_iter(b'\n', self.record.as_slice()).count() as u64,
            false => 0,
        };
        // Only a row that was cut short runs into the end of the text rather than of a line.
        let cut = more && self.reader.get_ref().ended;
        let line = self.reader.position().line() - self.breaks - u64::from(more && !cut);
        if cut && self.breaks > 0 {
            Err(Fault::at(line, "a quote opened in this row is never closed"))
        } else if self.reader.get_ref().text.limit() == 0 {
            Err(Fault::at(line, format!("the row is longer than {ROW_BYTES} bytes")))
        } else {
            Ok(more.then_some(line))
        }
    }

    /// The current row's cells, without the spaces around them.
    pub fn cells(&self) -> Result<SmallVec<[&str; 32]>, &'static str> {
        let text = str::from_utf8(self.record.as_slice()).map_err(|_| NOT_UTF8)?;
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Err("the row holds a NUL byte: if the file is UTF-16, use --encoding utf-16le");
        }
        let (mut cells, mut start) = (SmallVec::<[&str; 32]>::new(), 0);
        for cell in &self.record {
            cells.push(text.get(start..start + cell.len()).ok_or(NOT_UTF8)?.trim());
            start += cell.len();
        }
        let whole_row = |line: &str| {
            line.split(char::from(self.dialect.separator)).count() == cells.len() && cells.len() > 2
        };
        // Two stray quotes pair up, and what lies between them then looks like rows.
        let swallows = |cell: &&str| cell.contains('\n') && cell.lines().skip(1).all(whole_row);
        if self.breaks > 0 && cells.iter().any(swallows) {
            return Err("a quote opened in this row takes in the rows below it");
        }
        Ok(cells)
    }
}
