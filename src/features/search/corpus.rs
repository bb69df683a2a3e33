//! The facts in the form that the search reads: by table, and by symbol.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Solution;
use crate::features::alphabet::TABLE_WIDTH;
use crate::features::lists::Lists;

pub type Columns<T> = SmallVec<[T; TABLE_WIDTH]>;

/// The tuples of symbols that one table counts, in every layer.
pub struct Sheet {
    pub kinds: Columns<usize>,
    tuples: Vec<u32>,
    /// How many facts each tuple stands for. Empty if each stands for one.
    weights: Vec<u32>,
    pub facts: u32,
    /// -1 if the length is taken off the message, which makes another table conditional on this.
    pub sign: f64,
}

#[derive(Clone)]
pub struct KindInfo {
    pub symbols: Range<usize>,
    /// False for the categories or bins of one slot.
    pub of_entities: bool,
    /// Whether degrees vary more than a pseudo-count of one expects.
    pub skewed: bool,
    pub occurrences: u64,
    pub sheets: Vec<usize>,
}

/// A tuple as one of its symbols sees it.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub port: u32,
    /// The symbol in the first of the other columns.
    pub other: u32,
}

pub struct Corpus {
    pub kinds: Vec<KindInfo>,
    pub sheets: Vec<Sheet>,
    /// By symbol.
    pub occurrences: Vec<u32>,
    /// By symbol, how many of the message's symbols it stands for.
    pub members: Vec<u32>,
    /// The ways to be in a sheet: the columns that a symbol fills, as a bit mask.
    pub(super) ports: Vec<u8>,
    /// By sheet.
    pub(super) ports_of: Vec<Range<usize>>,
    /// By symbol, with those of one sheet together.
    pub(super) links: Lists<Link>,
    /// Beside each link, the symbol in the second other column. Empty if no sheet has three.
    pub(super) thirds: Vec<u32>,
    /// Beside each link, its weight. Empty if all are one.
    pub(super) weights: Vec<u32>,
}

impl Sheet {
    pub fn new(kinds: Columns<usize>, tuples: Vec<u32>, weights: Vec<u32>, sign: f64) -> Sheet {
        let facts = weights.iter().copied().sum1().unwrap_or((tuples.len() / kinds.len()) as u32);
        Sheet { kinds, tuples, weights, facts, sign }
    }

    /// The number of different tuples.
    pub fn size(&self) -> usize {
        self.tuples.len() / self.kinds.len()
    }

    /// Each tuple, with the number of facts that it stands for.
    pub fn rows(&self) -> impl Iterator<Item = (&[u32], u32)> {
        let tuples = self.tuples.chunks_exact(self.kinds.len()).enumerate();
        tuples.map(|(row, tuple)| (tuple, self.weights.get(row).copied().unwrap_or(1)))
    }

    /// The same for a sheet of `N` columns, several times faster.
    pub fn fixed_rows<const N: usize>(&self) -> impl Iterator<Item = (&[u32; N], u32)> {
        let tuples = self.tuples.as_chunks().0.iter().enumerate();
        tuples.map(|(row, tuple)| (tuple, self.weights.get(row).copied().unwrap_or(1)))
    }

    /// By column, each symbol's share of the facts.
    fn shares(&self) -> Vec<FxHashMap<u32, f64>> {
        let mut shares = vec![FxHashMap::default(); self.kinds.len()];
        for (tuple, weight) in self.rows() {
            for (&symbol, shares) in tuple.iter().zip(&mut shares) {
                *shares.entry(symbol).or_default() += f64::from(weight) / f64::from(self.facts);
            }
        }
        shares
    }

    /// The sheet that counts the rows of several, with their symbols renamed.
    fn pooling(sheets: &[&Sheet], rename: impl Fn(u32) -> u32) -> Sheet {
        let mut counts = FxHashMap::<[u32; TABLE_WIDTH], u32>::default();
        for (tuple, weight) in sheets.iter().flat_map(|sheet| sheet.rows()) {
            let renamed = std::array::from_fn(|column| tuple.get(column).map_or(0, |&s| rename(s)));
            *counts.entry(renamed).or_default() += weight;
        }
        let Sheet { kinds, sign, .. } = sheets[0];
        let tuples = counts.keys().flat_map(|tuple| &tuple[..kinds.len()]).copied().collect();
        Sheet::new(kinds.clone(), tuples, counts.into_values().collect(), *sign)
    }

    /// Each different symbol of each tuple: the columns that it fills, the others, and the weight.
    fn for_each_link(&self, mut visit: impl FnMut(usize, u8, [u32; 2], u32)) {
        for (tuple, weight) in self.rows() {
            for (column, &symbol) in tuple.iter().enumerate() {
                let (mut columns, mut others, mut found) = (0_u8, [0; TABLE_WIDTH], 0);
                for (place, &other) in tuple.iter().enumerate() {
                    columns |= u8::from(other == symbol) << place;
                    others[found] = other;
                    found += usize::from(other != symbol);
                }
                if columns.trailing_zeros() as usize == column {
                    visit(symbol as usize, columns, [others[0], others[1]], weight);
                }
            }
        }
    }
}

impl Corpus {
    /// `sizes` counts the symbols of each kind, of which the first `entity_kinds` hold entities.
    pub fn new(
        sizes: &[usize],
        entity_kinds: usize,
        occurrences: Vec<u32>,
        sheets: Vec<Sheet>,
    ) -> Corpus {
        let kind = |(index, symbols): (usize, Range<usize>)| {
            let counts = || occurrences[symbols.clone()].iter().map(|&count| f64::from(count));
            let (size, total) = (symbols.len() as f64, counts().sum::<f64>());
            let mean = total / size;
            let variance = counts().map(|count| (count - mean).powi(2)).sum::<f64>() / size;
            let (of_entities, skewed) = (index < entity_kinds, variance > mean * (mean + 1.0));
            KindInfo { symbols, of_entities, skewed, occurrences: total as u64, sheets: Vec::new() }
        };
        let kinds = ranges(sizes).enumerate().map(kind).collect();
        Corpus::linked(kinds, sheets, vec![1; occurrences.len()], occurrences)
    }

    fn linked(
        mut kinds: Vec<KindInfo>,
        sheets: Vec<Sheet>,
        members: Vec<u32>,
        occurrences: Vec<u32>,
    ) -> Corpus {
        let (mut ports, mut ports_of, mut port_ids) = (Vec::new(), Vec::new(), Vec::new());
        for (index, sheet) in sheets.iter().enumerate() {
            sheet.kinds.iter().sorted().dedup().for_each(|&kind| kinds[kind].sheets.push(index));
            let (start, mut ids) = (ports.len(), [0; 1 << TABLE_WIDTH]);
            for columns in 1..1 << sheet.kinds.len() {
                let filled = sheet.kinds.iter().enumerate().filter(|(c, _)| columns >> c & 1 == 1);
                if filled.map(|(_, kind)| kind).all_equal() {
                    ids[usize::from(columns)] = ports.len() as u32;
                    ports.push(columns);
                }
            }
            ports_of.push(start..ports.len());
            port_ids.push(ids);
        }
        fn gather<T: Copy + Default>(
            symbols: usize,
            sheets: &[Sheet],
            item: impl Fn(usize, u8, [u32; 2], u32) -> T,
        ) -> Lists<T> {
            Lists::gather(symbols, |add| {
                for (index, sheet) in sheets.iter().enumerate() {
                    sheet.for_each_link(|symbol, columns, others, weight| {
                        add(symbol, item(index, columns, others, weight));
                    });
                }
            })
        }
        let symbols = members.len();
        let links = gather(symbols, &sheets, |sheet, columns, others, _| Link {
            port: port_ids[sheet][usize::from(columns)],
            other: others[0],
        });
        let (mut thirds, mut weights) = (Vec::new(), Vec::new());
        if sheets.iter().any(|sheet| sheet.kinds.len() == TABLE_WIDTH) {
            thirds = gather(symbols, &sheets, |_, _, others, _| others[1]).items;
        }
        if sheets.iter().any(|sheet| !sheet.weights.is_empty()) {
            weights = gather(symbols, &sheets, |_, _, _, weight| weight).items;
        }
        Corpus { kinds, sheets, occurrences, members, ports, ports_of, links, thirds, weights }
    }

    pub fn symbols(&self) -> usize {
        self.members.len()
    }

    /// The number of links, to which the work of a sweep is proportional.
    pub fn size(&self) -> u64 {
        self.links.items.len() as u64
    }

    pub fn all_kinds(&self) -> Vec<usize> {
        (0..self.kinds.len()).collect()
    }

    /// Whether each symbol stands for several.
    pub(super) fn is_contracted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The corpus in which the symbols that share a vector are one block, the same solution over
    /// it, and each symbol's block. Every solution of it is as long as the same one of this corpus.
    pub fn contract(&self, solution: &Solution) -> (Corpus, Solution, Vec<u32>) {
        let (mut blocks, mut sizes, mut count) = (Vec::new(), Vec::new(), 0);
        for kind in 0..self.kinds.len() {
            let (classes, size) = solution.classes(self, kind, None);
            blocks.extend(classes.into_iter().map(|class| class + count as u32));
            sizes.push(size);
            count += size;
        }
        let summed = |by_symbol: &[u32]| {
            let mut sums = vec![0; count];
            blocks.iter().zip(by_symbol).for_each(|(&block, count)| sums[block as usize] += count);
            sums
        };
        let sheets = self.sheets.iter().map(|s| Sheet::pooling(&[s], |s| blocks[s as usize]));
        let kinds = (self.kinds.iter().zip(ranges(&sizes))).map(|(kind, symbols)| KindInfo {
            symbols,
            sheets: Vec::new(),
            ..*kind
        });
        let (members, occurrences) = (summed(&self.members), summed(&self.occurrences));
        let mut delegates = vec![0; count];
        (0..).zip(&blocks).for_each(|(symbol, &block)| delegates[block as usize] = symbol);
        let contracted = Corpus::linked(kinds.collect(), sheets.collect(), members, occurrences);
        (contracted, solution.gathered(&delegates), blocks)
    }

    /// The pairs of equal facts that a kind would be in, were arguments drawn independently.
    pub(super) fn expected_repeats(&self, kind: usize) -> f64 {
        let repeats = |sheet: &Sheet| {
            let same = sheet.shares().into_iter().map(|s| s.values().map(|p| p * p).sum::<f64>());
            f64::from(sheet.facts).powi(2) / 2.0 * same.product::<f64>()
        };
        let sheets = self.kinds[kind].sheets.iter().map(|&sheet| &self.sheets[sheet]);
        let of_entities = |sheet: &&Sheet| sheet.kinds.iter().all(|&k| self.kinds[k].of_entities);
        sheets.filter(|sheet| sheet.kinds.len() > 1).filter(of_entities).map(repeats).sum()
    }

    /// The corpus without the tuples that are no commoner than chance would make them.
    pub(super) fn without_strays(&self) -> Corpus {
        let mut occurrences = vec![0; self.symbols()];
        let mut clean = |sheet: &Sheet| {
            let (shares, facts) = (sheet.shares(), f64::from(sheet.facts));
            let (mut tuples, mut weights) = (Vec::new(), Vec::new());
            for (tuple, weight) in sheet.rows() {
                let each = tuple.iter().zip(&shares).map(|(symbol, shares)| shares[symbol]);
                let chance = facts * each.product::<f64>();
                if f64::from(weight) > (0.75 * chance).max(2.0) {
                    tuples.extend_from_slice(tuple);
                    weights.push(weight);
                    tuple.iter().for_each(|&symbol| occurrences[symbol as usize] += weight);
                }
            }
            Sheet::new(sheet.kinds.clone(), tuples, weights, 1.0)
        };
        let sheets = self.sheets.iter().filter(|sheet| sheet.sign > 0.0).map(&mut clean).collect();
        let kinds = self.kinds.iter().map(|kind| KindInfo { sheets: Vec::new(), ..kind.clone() });
        Corpus::linked(kinds.collect(), sheets, self.members.clone(), occurrences)
    }

    /// The corpus in which all predicates that take the same kinds share a table.
    pub(super) fn pooled(&self) -> Corpus {
        let mut pools = BTreeMap::<_, Vec<_>>::new();
        for sheet in self.sheets.iter().filter(|sheet| sheet.sign > 0.0) {
            pools.entry(&sheet.kinds).or_default().push(sheet);
        }
        let sheets = pools.values().map(|sheets| Sheet::pooling(sheets, |symbol| symbol)).collect();
        let kinds = self.kinds.iter().map(|kind| KindInfo { sheets: Vec::new(), ..kind.clone() });
        Corpus::linked(kinds.collect(), sheets, self.members.clone(), self.occurrences.clone())
    }
}

fn ranges(sizes: &[usize]) -> impl Iterator<Item = Range<usize>> {
    sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size)..*next))
}
