//! What the features expect in one blank: a share for each class, divided among its symbols.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Features;
use crate::graph::{Kb, SlotId, TermId};

pub struct Forecast<'a> {
    features: &'a Features,
    kb: &'a Kb,
    slot: SlotId,
    /// By kind and class: the probability of a symbol for each of its occurrences, and one more.
    rates: BTreeMap<usize, Vec<f64>>,
}

impl<'a> Forecast<'a> {
    /// `weights` tell by kind how likely each class is, up to a common factor.
    pub(super) fn new(
        features: &'a Features,
        kb: &'a Kb,
        slot: SlotId,
        mut weights: BTreeMap<usize, Vec<f64>>,
    ) -> Option<Self> {
        let total: f64 = weights.values().flatten().sum();
        for (&kind, weights) in &mut weights {
            let classes = &features.index().kinds[kind].classes;
            weights
                .iter_mut()
                .zip(classes)
                .for_each(|(weight, class)| *weight /= total * class.weight);
        }
        (total > 0.0).then_some(Forecast { features, kb, slot, rates: weights })
    }

    /// Every term that could fill the blank, likeliest first, with its probability.
    pub fn likeliest(&self) -> impl Iterator<Item = (f64, TermId)> {
        let Forecast { features, kb, slot, .. } = *self;
        let by_class = self.rates.iter().flat_map(move |(&kind, rates)| {
            let (classes, kind) = (&features.index().kinds[kind].classes, &features.kinds[kind]);
            classes.iter().zip(rates).map(move |(class, rate)| {
                class.numbers.iter().map(move |&number| {
                    let own = f64::from(kind.occurrences[number as usize]) + 1.0;
                    (rate * own, kind.symbol(number as usize))
                })
            })
        });
        by_class.kmerge_by(|a, b| a.0 > b.0).filter_map(move |(share, symbol)| {
            let term = features.alphabet.term(symbol)?;
            // Under the shared code, predicates and other slots' bins are in the same kind.
            let fits =
                kb.graph.degree(term) > 0 && features.alphabet.symbol(kb, slot, term) == symbol;
            fits.then_some((share, term))
        })
    }

    /// A term's probability, and how many times that is what its frequency alone would give it.
    /// There are none for a term that is newer than the features.
    pub fn of(&self, term: TermId) -> Option<(f64, f64)> {
        let (features, index) = (self.features, self.features.index());
        let address = index.address(features.alphabet.symbol(self.kb, self.slot, term))?;
        let (kind, number) = (address.kind as usize, address.number as usize);
        let Some(rates) = self.rates.get(&kind) else { return Some((0.0, 0.0)) };
        let rate = rates[index.kinds[kind].class(&features.kinds[kind].vector(number))?];
        let own = f64::from(features.kinds[kind].occurrences[number]) + 1.0;
        Some((rate * own, rate * index.kinds[kind].occurrences))
    }
}
