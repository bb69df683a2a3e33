//! Single-symbol moves in one layer, with all the other layers frozen. This is the hot loop.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;
use pulp::{Arch, Simd, WithSimd};

use super::length::{Class, tally};
use super::price::{LANES, Lanes, Price, lanes, sum};
use super::solution::Layer;
use super::{Corpus, Counts, Solution};
use crate::features::MOST_VALUES;

/// Stands for the count of an empty class, and cancels out.
const NOBODY: f64 = 1e-12;

/// How the links of one port index their table.
#[derive(Clone, Copy, Default)]
struct Door {
    /// The start of the table among the cells.
    table: u32,
    /// The start of the port's own, equally large, stretch of the tallies.
    tally: u32,
    /// The stride of the symbol itself.
    own: u32,
    others: [u32; 2],
    pseudo_count: f64,
    subtracts: bool,
    /// Those that the symbol fills, as a bit mask.
    columns: u8,
    /// The table's first port.
    first: u32,
}

/// The facts of the symbol in hand that share a port and the values of their other symbols.
#[derive(Clone, Copy, Default)]
struct Row {
    port: u32,
    /// The cell within the table, were the symbol's value 0.
    base: u32,
    facts: u32,
    /// The values in the other columns.
    others: [u8; 2],
}

impl Door {
    /// Where a row is counted under some value.
    fn cell(&self, row: &Row, value: usize) -> usize {
        (self.table + row.base) as usize + value * self.own as usize
    }

    /// The values under which a row can share a cell with one that enters by another door. Where
    /// that has the symbol and this has another, the two must have the same value.
    fn meetings(&self, row: &Row, other: &Door, width: usize) -> Range<u32> {
        let theirs = other.columns & !self.columns;
        if theirs == 0 {
            return 0..width as u32;
        }
        let is_second = !self.columns & (theirs - 1) & !theirs != 0;
        let value = u32::from(row.others[usize::from(is_second)]);
        value..value + 1
    }
}

/// The symbols of one kind, summed by value.
struct Census {
    kind: usize,
    strictness: f64,
    /// By symbol, the first of the classes that its other features leave open to it.
    firsts: Vec<u32>,
    classes: Vec<Class>,
    values: Vec<Class>,
}

pub struct Focus<'a> {
    corpus: &'a Corpus,
    layer: &'a mut Layer,
    /// Those of the tables, and then enough for spare lanes to read.
    cells: Vec<f64>,
    censuses: Vec<Census>,
    doors: Vec<Door>,
    /// The number of facts in each of `rows`. All zero between moves.
    tallies: Vec<u32>,
    rows: Vec<Row>,
    costs: [f64; MOST_VALUES],
    /// Roughly the nanoseconds that the moves so far have taken.
    pub work: u64,
}

impl<'a> Focus<'a> {
    /// Each of `kinds` must have a feature in the layer.
    pub fn new(
        corpus: &'a Corpus,
        solution: &'a mut Solution,
        layer: usize,
        kinds: &[usize],
    ) -> Self {
        let census = |&kind: &usize| {
            let (info, width) = (&corpus.kinds[kind], solution.width(layer, kind));
            let (contexts, count) = solution.classes(corpus, kind, Some(layer));
            let firsts = contexts.into_iter().map(|context| context * width as u32).collect_vec();
            let values = || solution.feature(corpus, layer, kind).iter().map(|&v| usize::from(v));
            let vectors = firsts.iter().zip(values()).map(|(&first, value)| first as usize + value);
            let classes = tally(corpus, info, count * width, vectors);
            Census {
                kind,
                strictness: solution.strictness[kind],
                firsts,
                classes,
                values: tally(corpus, info, width, values()),
            }
        };
        let censuses = kinds.iter().map(census).collect();
        let layer = solution.layer_mut(layer);
        let counts = Counts::new(corpus, layer, kinds);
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
        let (tallies, rows) = (vec![0; tallies], Vec::new());
        let padding = LANES * doors.iter().map(|door| door.own as usize).max().unwrap_or(0);
        let cells =
            counts.cells.iter().map(|&count| count.into()).chain(repeat_n(0.0, padding)).collect();
        Focus { corpus, layer, cells, censuses, doors, tallies, rows, costs: [0.0; _], work: 0 }
    }

    /// Gives a symbol the value that `choose` picks, and says whether that is a new one.
    ///
    /// `choose` is handed the length of the message under each value, less a common term, and the
    /// present value. `member` says which of the kinds in focus the symbol is of.
    pub fn visit(
        &mut self,
        member: usize,
        symbol: usize,
        choose: impl FnOnce(&mut [f64], usize) -> usize,
    ) -> bool {
        let old = usize::from(self.layer.values[symbol]);
        let rows = self.gather(symbol);
        for row in &mut self.rows[..rows] {
            let door = &self.doors[row.port as usize];
            row.facts = self.tallies[(door.tally + row.base) as usize];
            self.cells[door.cell(row, old)] -= f64::from(row.facts);
        }
        let census = &mut self.censuses[member];
        let (kind, own) = (&self.corpus.kinds[census.kind], Class::of(self.corpus, symbol));
        let (first, width) =
            (census.firsts[symbol - kind.symbols.start] as usize, census.values.len());
        census.change(first, old, |class| class.without(own));
        let skewed = kind.skewed;
        Arch::new().dispatch(Pricing { focus: self, rows, member, first, own, skewed });
        let new = choose(&mut self.costs[..width], old);
        self.censuses[member].change(first, new, |class| class.with(own));

        for row in &self.rows[..rows] {
            let door = &self.doors[row.port as usize];
            self.cells[door.cell(row, new)] += f64::from(row.facts);
            self.tallies[(door.tally + row.base) as usize] = 0;
        }
        self.layer.values[symbol] = new as u8;
        self.work += (40 + 20 * width + rows * (8 + width)) as u64;
        new != old
    }

    /// Groups a symbol's facts into rows, and returns the number of those.
    fn gather(&mut self, symbol: usize) -> usize {
        let (corpus, values) = (self.corpus, &self.layer.values[..]);
        let links = corpus.links.range(symbol);
        if self.rows.len() < links.len() {
            self.rows.resize(links.len(), Row::default());
        }
        self.work += 2 * links.len() as u64;
        let mut rows = 0;
        for (index, link) in links.clone().zip(&corpus.links.items[links]) {
            let door = &self.doors[link.port as usize];
            let third = corpus.thirds.get(index).map_or(0, |&third| values[third as usize]);
            let others = [values[link.other as usize], third];
            let base = u32::from(others[0]) * door.others[0] + u32::from(third) * door.others[1];
            // Written every time and kept only if new, as a branch here would be unpredictable.
            let tally = &mut self.tallies[(door.tally + base) as usize];
            self.rows[rows] = Row { port: link.port, base, facts: 0, others };
            rows += usize::from(*tally == 0);
            *tally += corpus.weights.get(index).copied().unwrap_or(1);
        }
        rows
    }

    /// What putting the rows back into the tables earns and loses, under the values from `start` on.
    #[inline(always)]
    fn table_prices<S: Simd>(
        &mut self,
        simd: S,
        rows: usize,
        start: usize,
        width: usize,
    ) -> [Price; 2] {
        let [mut gains, mut losses] = [Price::ZERO; 2];
        let mut long = 0;
        for row in &self.rows[..rows] {
            let door = &self.doors[row.port as usize];
            let stride = door.own as usize;
            let cells = &self.cells[door.cell(row, start)..][..(LANES - 1) * stride + 1];
            let mut held =
                sum(simd, [door.pseudo_count; LANES], &lanes(|lane| cells[lane * stride]));
            // Rows that enter one table by different ports can meet in a cell. There, those of
            // the port that comes first go in first.
            for earlier in &self.doors[door.first as usize..row.port as usize] {
                for value in door.meetings(row, earlier, width) {
                    let base = (row.base + value * door.own).checked_sub(value * earlier.own);
                    let met = base.map_or(0, |base| self.tallies[(earlier.tally + base) as usize]);
                    if met > 0 {
                        held = sum(
                            simd,
                            held,
                            &lanes(|lane| {
                                f64::from(met * u32::from(start + lane == value as usize))
                            }),
                        );
                    }
                }
            }
            long += usize::from(row.facts > 6 || door.subtracts);
            if door.subtracts {
                losses.rise(simd, held, row.facts);
            } else {
                gains.rise(simd, held, row.facts);
            }
        }
        self.work += if start == 0 { (20 * long * width) as u64 } else { 0 };
        [gains, losses]
    }
}

/// The work of filling in a focus's costs, which is compiled for each set of vector instructions.
struct Pricing<'f, 'a> {
    focus: &'f mut Focus<'a>,
    rows: usize,
    member: usize,
    first: usize,
    own: Class,
    skewed: bool,
}

impl WithSimd for Pricing<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Pricing { focus, rows, member, first, own, skewed } = self;
        let width = focus.censuses[member].values.len();
        for start in (0..width).step_by(LANES) {
            let mut prices = focus.table_prices(simd, rows, start, width);
            // Spare lanes repeat the last value.
            let values = std::array::from_fn(|lane| (start + lane).min(width - 1));
            focus.costs.as_chunks_mut().0[start / LANES] =
                focus.censuses[member].costs(simd, &mut prices, first, own, skewed, &values);
        }
    }
}

impl Census {
    fn change(&mut self, first: usize, value: usize, change: impl Fn(Class) -> Class) {
        for class in [&mut self.classes[first + value], &mut self.values[value]] {
            *class = change(*class);
        }
    }

    /// The cost of giving each of some values to `own`, given what its facts earn and lose in the tables.
    #[inline(always)]
    fn costs(
        &self,
        simd: impl Simd,
        [gains, losses]: &mut [Price; 2],
        first: usize,
        own: Class,
        degrees_known: bool,
        values: &[usize; LANES],
    ) -> Lanes {
        let classes = values.map(|value| self.classes[first + value]);
        let occurrences = lanes(|i| f64::from(classes[i].occurrences));
        if !degrees_known {
            let members = lanes(|i| f64::from(classes[i].members).max(NOBODY));
            losses.rise(
                simd,
                lanes(|i| occurrences[i] + members[i]),
                own.occurrences + own.members,
            );
            gains.rise(simd, members, own.members);
        } else if own.occurrences > 0 {
            losses.rise(simd, lanes(|i| occurrences[i] + 1.0), own.occurrences);
        }
        let mut assignment = Price::ZERO;
        let members = lanes(|i| f64::from(self.values[values[i]].members) + 1.0);
        assignment.rise(simd, members, own.members);
        let (gains, losses, assignment) = (gains.total(), losses.total(), assignment.total());
        lanes(|i| losses[i] - gains[i] - self.strictness * assignment[i])
    }
}
