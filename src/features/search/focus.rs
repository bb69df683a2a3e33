//! Single-symbol moves in one layer, with all the other layers frozen. This is the hot loop.

use itertools::Itertools;
use smallvec::SmallVec;

use super::length::{Class, ln_factorial, ln_rising, tally};
use super::solution::Layer;
use super::{Corpus, Counts, Solution};
use crate::features::MOST_VALUES;

/// Rows of up to this many facts are multiplied out, which needs no logarithm.
const SHORT_ROW: u32 = 6;
/// A product of this many counts, and one short row more, cannot leave the range of a float.
const MOST_FACTORS: u32 = 24;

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
}

/// The facts of the symbol in hand that share a port and the values of their other symbols.
#[derive(Clone, Copy, Default)]
struct Row {
    port: u32,
    /// The cell within the table, were the symbol's value 0.
    base: u32,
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
    counts: Counts,
    censuses: Vec<Census>,
    doors: Vec<Door>,
    /// The number of facts in each of `rows`. All zero between moves.
    tallies: Vec<u32>,
    rows: Vec<Row>,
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
                tallies += table.size;
            }
        }
        let (tallies, rows) = (vec![0; tallies], Vec::new());
        Focus { corpus, layer, counts, censuses, doors, tallies, rows, work: 0 }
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
        self.shift(rows, old, u32::wrapping_sub);
        let mut costs = [0.0; MOST_VALUES];
        let costs = &mut costs[..self.censuses[member].values.len()];
        self.table_costs(rows, costs);

        let census = &mut self.censuses[member];
        let (kind, own) = (&self.corpus.kinds[census.kind], Class::of(self.corpus, symbol));
        let first = census.firsts[symbol - kind.symbols.start] as usize;
        let (classes, values) = (&mut census.classes[first..], &mut census.values);
        (classes[old], values[old]) = (classes[old].without(own), values[old].without(own));
        for ((cost, class), value) in costs.iter_mut().zip(&*classes).zip(&*values) {
            *cost += class.with(own).nits(kind.skewed) - class.nits(kind.skewed);
            *cost -= census.strictness
                * (ln_factorial(value.members + own.members) - ln_factorial(value.members));
        }
        let new = choose(costs, old);
        (classes[new], values[new]) = (classes[new].with(own), values[new].with(own));

        self.shift(rows, new, u32::wrapping_add);
        for row in &self.rows[..rows] {
            self.tallies[(self.doors[row.port as usize].tally + row.base) as usize] = 0;
        }
        self.layer.values[symbol] = new as u8;
        self.work += (40 + 20 * costs.len() + rows * (8 + costs.len())) as u64;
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
            let mut base = u32::from(values[link.other as usize]) * door.others[0];
            if let Some(&third) = corpus.thirds.get(index) {
                base += u32::from(values[third as usize]) * door.others[1];
            }
            // Written every time and kept only if new, as a branch here would be unpredictable.
            let tally = &mut self.tallies[(door.tally + base) as usize];
            self.rows[rows] = Row { port: link.port, base };
            rows += usize::from(*tally == 0);
            *tally += corpus.weights.get(index).copied().unwrap_or(1);
        }
        rows
    }

    fn shift(&mut self, rows: usize, value: usize, change: impl Fn(u32, u32) -> u32) {
        for row in &self.rows[..rows] {
            let door = &self.doors[row.port as usize];
            let cell = (door.table + row.base + value as u32 * door.own) as usize;
            let facts = self.tallies[(door.tally + row.base) as usize];
            self.counts.cells[cell] = change(self.counts.cells[cell], facts);
        }
    }

    /// Adds the cost of putting the rows back into the tables, under each value.
    fn table_costs(&mut self, rows: usize, costs: &mut [f64]) {
        let (mut products, mut held) = ([1.0_f64; MOST_VALUES], [0.0; MOST_VALUES]);
        let (products, held) = (&mut products[..costs.len()], &mut held[..costs.len()]);
        let flush = |costs: &mut [f64], products: &mut [f64]| {
            for (cost, product) in costs.iter_mut().zip(products) {
                *cost -= std::mem::replace(product, 1.0).ln();
            }
        };
        let (mut factors, mut table) = (0, u32::MAX);
        let mut entered = SmallVec::<[u32; 8]>::new();
        for row in &self.rows[..rows] {
            let door = &self.doors[row.port as usize];
            let cells = &self.counts.cells[(door.table + row.base) as usize..];
            for (value, held) in held.iter_mut().enumerate() {
                *held = f64::from(cells[value * door.own as usize]) + door.pseudo_count;
            }
            if door.table != table {
                table = door.table;
                entered.clear();
            }
            // Rows that enter one table by different ports can meet in a cell. There, those of
            // the port that comes first go in first.
            for &earlier in entered.iter().take_while(|&&port| port != row.port) {
                let earlier = &self.doors[earlier as usize];
                for (value, held) in (0..).zip(held.iter_mut()) {
                    let base = (row.base + value * door.own).checked_sub(value * earlier.own);
                    *held += base.map_or(0, |b| self.tallies[(earlier.tally + b) as usize]) as f64;
                }
            }
            if !entered.contains(&row.port) {
                entered.push(row.port);
            }
            let facts = self.tallies[(door.tally + row.base) as usize];
            if facts > SHORT_ROW || door.subtracts {
                let sign = if door.subtracts { -1.0 } else { 1.0 };
                costs.iter_mut().zip(&*held).for_each(|(c, &x)| *c -= sign * ln_rising(x, facts));
                self.work += 20 * costs.len() as u64;
                continue;
            }
            for earlier in 0..facts {
                products.iter_mut().zip(&*held).for_each(|(p, x)| *p *= x + f64::from(earlier));
            }
            factors += facts;
            if factors >= MOST_FACTORS {
                flush(costs, products);
                factors = 0;
            }
        }
        flush(costs, products);
    }
}
