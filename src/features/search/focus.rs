//! Single-symbol moves in one layer, with all the other layers frozen. This is the hot loop.

use std::iter::repeat_n;

use pulp::{Arch, Simd, WithSimd};

use super::census::Census;
use super::door::{Door, Row};
use super::length::Class;
use super::price::{LANES, Price, SHORT, lanes, sum};
use super::solution::Layer;
use super::{Corpus, Counts, Solution};
use crate::features::MOST_VALUES;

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
        let censuses =
            kinds.iter().map(|&kind| Census::new(corpus, solution, layer, kind)).collect();
        let layer = solution.layer_mut(layer);
        let counts = Counts::new(corpus, layer, kinds);
        let (doors, tallies) = Door::all(corpus, &counts);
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
        let (own, width) = (Class::of(self.corpus, symbol), self.censuses[member].width());
        self.censuses[member].change(symbol, old, |class| class.without(own));
        Arch::new().dispatch(Pricing { focus: self, rows, member, symbol });
        let new = choose(&mut self.costs[..width], old);
        self.censuses[member].change(symbol, new, |class| class.with(own));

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
                        let own = |lane| u32::from(start + lane == value as usize);
                        held = sum(simd, held, &lanes(|lane| f64::from(met * own(lane))));
                    }
                }
            }
            long += usize::from(row.facts > SHORT || door.subtracts);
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
    symbol: usize,
}

impl WithSimd for Pricing<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Pricing { focus, rows, member, symbol } = self;
        let (own, width) = (Class::of(focus.corpus, symbol), focus.censuses[member].width());
        for start in (0..width).step_by(LANES) {
            let mut prices = focus.table_prices(simd, rows, start, width);
            focus.costs.as_chunks_mut().0[start / LANES] =
                focus.censuses[member].costs(simd, &mut prices, symbol, own, start);
        }
    }
}
