//! Look-ups over a result, which are built on first use and never saved.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::alphabet::Symbol;
use super::{Features, Kind, MOST_FEATURES};

/// A symbol's value in each layer.
pub(super) type Vector = [u8; MOST_FEATURES];

/// A symbol's kind, and its number within that kind.
#[derive(Debug, Clone, Copy)]
pub(super) struct Address {
    pub kind: u32,
    pub number: u32,
}

/// The symbols of one kind that share a vector.
#[derive(Debug, Clone)]
pub(super) struct Class {
    pub vector: Vector,
    /// Commonest first.
    pub numbers: Vec<u32>,
    /// The occurrences of them all, with a pseudo-count of one each.
    pub weight: f64,
}

#[derive(Debug, Clone)]
pub(super) struct KindIndex {
    /// Sorted by vector.
    pub classes: Vec<Class>,
    pub occurrences: f64,
    /// For each feature, the share of the kind's occurrences that each value has.
    pub shares: Vec<Vec<f64>>,
}

#[derive(Debug, Clone)]
pub(super) struct Index {
    terms: Vec<Option<Address>>,
    states: FxHashMap<Symbol, Address>,
    pub kinds: Vec<KindIndex>,
}

impl Features {
    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.kinds))
    }
}

impl Kind {
    pub(super) fn vector(&self, number: usize) -> Vector {
        let mut vector = Vector::default();
        self.features.iter().for_each(|feature| vector[feature.layer] = feature.held[number]);
        vector
    }
}

impl Index {
    fn new(kinds: &[Kind]) -> Index {
        let last = kinds.iter().filter_map(|kind| kind.members.last()).max();
        let mut terms = vec![None; last.map_or(0, |term| term.index() + 1)];
        let mut states = FxHashMap::default();
        for (index, kind) in (0..).zip(kinds) {
            for (number, symbol) in (0..).zip(kind.symbols()) {
                let address = Address { kind: index, number };
                match symbol {
                    Symbol::Term(term) => terms[term.index()] = Some(address),
                    state => drop(states.insert(state, address)),
                }
            }
        }
        Index { terms, states, kinds: kinds.iter().map(KindIndex::new).collect() }
    }

    pub fn address(&self, symbol: Symbol) -> Option<Address> {
        match symbol {
            Symbol::Term(term) => *self.terms.get(term.index())?,
            state => self.states.get(&state).copied(),
        }
    }
}

impl KindIndex {
    fn new(kind: &Kind) -> KindIndex {
        let weight = |number: u32| f64::from(kind.occurrences[number as usize]) + 1.0;
        let mut by_vector = FxHashMap::<Vector, Vec<u32>>::default();
        for number in 0..kind.occurrences.len() {
            by_vector.entry(kind.vector(number)).or_default().push(number as u32);
        }
        let class = |(vector, mut numbers): (Vector, Vec<u32>)| {
            numbers.sort_by_key(|&number| Reverse(kind.occurrences[number as usize]));
            Class { vector, weight: numbers.iter().copied().map(weight).sum(), numbers }
        };
        let classes = by_vector.into_iter().sorted_unstable().map(class).collect_vec();
        let occurrences: f64 = kind.occurrences.iter().copied().map(f64::from).sum();
        let shares = kind.features.iter().map(|feature| {
            let values = feature.values.len();
            let mut counts = vec![1.0 / values as f64; values];
            for (&value, &count) in feature.held.iter().zip(&kind.occurrences) {
                counts[usize::from(value)] += f64::from(count);
            }
            counts.into_iter().map(|count| count / (occurrences + 1.0)).collect()
        });
        KindIndex { classes, occurrences, shares: shares.collect() }
    }

    /// The index of the class with a vector, if any symbol has it.
    pub fn class(&self, vector: &Vector) -> Option<usize> {
        self.classes.binary_search_by(|class| class.vector.cmp(vector)).ok()
    }

    /// The weight of that class, or 0.
    pub fn weight(&self, vector: &Vector) -> f64 {
        self.class(vector).map_or(0.0, |class| self.classes[class].weight)
    }
}
