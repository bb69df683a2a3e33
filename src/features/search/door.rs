//! Where a symbol's facts are counted in the tables of one layer.

use std::ops::Range;

use super::{Corpus, Counts};

/// How the links of one port index their table.
#[derive(Clone, Copy, Default)]
pub(super) struct Door {
    /// The start of the table among the cells.
    pub table: u32,
    /// The start of the port's own, equally large, stretch of the tallies.
    pub tally: u32,
    /// The stride of the symbol itself.
    pub own: u32,
    pub others: [u32; 2],
    pub pseudo_count: f64,
    pub subtracts: bool,
    /// Those that the symbol fills, as a bit mask.
    columns: u8,
    /// The table's first port.
    pub first: u32,
}

/// The facts of the symbol in hand that share a port and the values of their other symbols.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub port: u32,
    /// The cell within the table, were the symbol's value 0.
    pub base: u32,
    pub facts: u32,
    /// The values in the other columns.
    pub others: [u8; 2],
}

impl Door {
    /// The door of each port, and the number of tallies that they need.
    pub fn all(corpus: &Corpus, counts: &Counts) -> (Vec<Door>, usize) {
        let (mut doors, mut tallies) = (vec![Door::default(); corpus.ports.len()], 0);
        for table in &counts.tables {
            let sheet = &corpus.sheets[table.sheet];
            for port in corpus.ports_of[table.sheet].clone() {
                let (door, mut others) = (&mut doors[port], 0);
                for (column, &stride) in table.strides[..sheet.kinds.len()].iter().enumerate() {
                    if corpus.ports[port] >> column & 1 == 1 {
                        door.own += stride as u32;
                    } else {
                        (door.others[others], others) = (stride as u32, others + 1);
                    }
                }
                (door.table, door.tally) = (table.start as u32, tallies as u32);
                (door.pseudo_count, door.subtracts) = (table.pseudo_count(), sheet.sign < 0.0);
                door.first = corpus.ports_of[table.sheet].start as u32;
                door.columns = corpus.ports[port];
                tallies += table.size;
            }
        }
        (doors, tallies)
    }

    /// Where a row is counted under some value.
    #[inline(always)]
    pub fn cell(&self, row: &Row, value: usize) -> usize {
        (self.table + row.base) as usize + value * self.own as usize
    }

    /// The values under which a row can share a cell with one that enters by another door. Where
    /// that has the symbol and this has another, the two must have the same value.
    #[inline(always)]
    pub fn meetings(&self, row: &Row, other: &Door, width: usize) -> Range<u32> {
        let theirs = other.columns & !self.columns;
        if theirs == 0 {
            return 0..width as u32;
        }
        let is_second = !self.columns & (theirs - 1) & !theirs != 0;
        let value = u32::from(row.others[usize::from(is_second)]);
        value..value + 1
    }
}
