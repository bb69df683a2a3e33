//! One column of a table: whether it holds numbers or dates, and the term for each of its cells.

use itertools::Itertools;

use super::dates::{Order, iso};
use super::numbers::{Spelling, plain};
use crate::formats::report::excerpt;
use crate::formats::{Collector, Decimal, Options};

/// What stands for "unknown" among numbers and dates. Among names, `NA` may be Namibia.
const NO_NUMBER: [&str; 13] =
    ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "unknown", "-", "--", "–", "."];
/// What stands for "unknown" in any column.
const NO_VALUE: [&str; 10] =
    ["", "?", "\\N", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"];

pub fn among(words: &[&str], cell: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

pub fn is_unknown(cell: &str, measured: bool) -> bool {
    NO_VALUE.contains(&cell) || (measured && among(&NO_NUMBER, cell))
}

pub struct Column {
    /// Empty for a column that gives no facts.
    pub name: String,
    pub numeric: bool,
    /// The decimal mark, if the user or the first rows have shown it.
    pub decimal: Option<Decimal>,
    /// The orders of day and month that fit the first rows. There are none unless it holds dates.
    orders: Vec<Order>,
    /// Whether the user has been told of an odd cell in it.
    noted: bool,
}

impl Column {
    /// A column as its first cells show it.
    pub fn new<'c>(name: &str, cells: impl Iterator<Item = &'c str>, options: &Options) -> Column {
        let given = |cell: &&str| options.missing.iter().all(|marker| marker != cell);
        let known: Vec<_> = cells.filter(|cell| !is_unknown(cell, true)).filter(given).collect();
        let numbers: Vec<_> = known.iter().filter_map(|cell| Spelling::of(cell)).collect();
        let numeric = numbers.len() * 3 >= known.len() * 2 && !known.is_empty();
        let shown = numbers.iter().filter_map(|spelling| spelling.mark()).all_equal_value().ok();
        let decimal = options.decimal.or(shown.filter(|_| numeric));
        let orders = if known.is_empty() { vec![] } else { Order::fitting(known.into_iter()) };
        Column { name: name.to_owned(), numeric, decimal, orders, noted: false }
    }

    /// The term for a cell, unless it is unknown.
    pub fn value<'c>(
        &mut self,
        line: u64,
        cell: &'c str,
        buffer: &'c mut String,
        out: &mut Collector,
    ) -> Option<&'c str> {
        let simple = cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
        let pointed = self.numeric && self.decimal != Some(Decimal::Comma);
        if simple && pointed && cell.ends_with(char::is_numeric) {
            return Some(cell);
        }
        if is_unknown(cell, self.numeric || !self.orders.is_empty()) {
            return None;
        }
        if let Some(spelling) = self.numeric.then(|| Spelling::of(cell)).flatten() {
            return plain(cell, spelling.mark().or(self.decimal).unwrap_or(Decimal::Point), buffer);
        }
        if let [order] = self.orders[..]
            && let Some(date) = iso(cell, order, buffer)
        {
            return Some(date);
        }
        if !self.noted
            && let Some(advice) = self.advice(cell)
        {
            self.noted = true;
            let (cell, name) = (excerpt(cell), excerpt(&self.name));
            out.note(format!("line {line}: {cell} under {name} is kept as a name; {advice}"));
        }
        Some(cell)
    }

    /// What to do about a cell that was probably not meant as a name.
    fn advice(&self, cell: &str) -> Option<&'static str> {
        if self.numeric {
            Some("the rest are numbers, so if it means unknown, use --missing")
        } else if !self.orders.is_empty() {
            Some("it is unclear which is the day and which the month, so write dates as 2024-01-31")
        } else if matches!(cell, "NA" | "N/A" | "n/a" | "NaN" | "NULL") {
            Some("if it means unknown, use --missing")
        } else {
            has_unit(cell).then_some("a quantity is a bare number, with its unit in the header")
        }
    }
}

/// Whether a cell is like `5.1 cm`, `12%` or `$5`.
fn has_unit(cell: &str) -> bool {
    let priced = cell.strip_prefix(['$', '€', '£']).or_else(|| cell.strip_suffix('%'));
    let measured = || cell.rsplit_once(' ').filter(|(_, unit)| unit.len() <= 4).map(|(n, _)| n);
    priced.or_else(measured).is_some_and(|amount| Spelling::of(amount.trim()).is_some())
}
