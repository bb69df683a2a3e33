//! An assignment of values to symbols. Cloning is cheap, and a layer is copied when it changes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Corpus;
use crate::features::{MOST_FEATURES, MOST_VALUES};

/// The `i`-th features of all kinds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layer {
    /// By symbol.
    pub values: Vec<u8>,
    /// By kind, the number of values, which is one where the kind has no feature.
    pub widths: Vec<usize>,
    /// By kind, whether the search must leave the feature as it is.
    pub pinned: Vec<bool>,
}

#[derive(Debug, Clone)]
pub struct Solution {
    layers: Vec<Arc<Layer>>,
    /// By kind, how many times over the search charges for sending the symbols' values. Only
    /// solutions that agree in this can be compared.
    pub strictness: Arc<[f64]>,
}

/// The result of a task: some layers, each with its index.
#[derive(Serialize, Deserialize)]
pub(super) struct Patch(Vec<(usize, Arc<Layer>)>);

impl Solution {
    /// No features.
    pub fn new(corpus: &Corpus) -> Solution {
        let (symbols, kinds) = (corpus.symbols(), corpus.kinds.len());
        let empty =
            Layer { values: vec![0; symbols], widths: vec![1; kinds], pinned: vec![false; kinds] };
        Solution {
            layers: std::iter::repeat_n(Arc::new(empty), MOST_FEATURES).collect(),
            strictness: vec![1.0; kinds].into(),
        }
    }

    pub fn layer(&self, layer: usize) -> &Layer {
        &self.layers[layer]
    }

    pub fn layer_mut(&mut self, layer: usize) -> &mut Layer {
        Arc::make_mut(&mut self.layers[layer])
    }

    pub fn width(&self, layer: usize, kind: usize) -> usize {
        self.layers[layer].widths[kind]
    }

    pub fn is_pinned(&self, layer: usize, kind: usize) -> bool {
        self.layers[layer].pinned[kind]
    }

    /// Whether a kind has a feature in a layer, and the search may change it.
    pub fn is_free(&self, layer: usize, kind: usize) -> bool {
        self.width(layer, kind) > 1 && !self.is_pinned(layer, kind)
    }

    /// The layers in which some kind has a feature.
    pub fn used(&self) -> Vec<usize> {
        let used = |&layer: &usize| self.layers[layer].widths.iter().any(|&width| width > 1);
        (0..MOST_FEATURES).filter(used).collect()
    }

    /// Whether some feature has enough values to be a product, other than of two binary ones.
    pub(super) fn may_hold_a_product(&self) -> bool {
        self.layers.iter().flat_map(|layer| &layer.widths).any(|&width| width >= 6)
    }

    /// The layers that may differ from those of the solution that this one was cloned from.
    pub fn changed_from(&self, origin: &Solution) -> Vec<usize> {
        let same = |layer: usize| Arc::ptr_eq(&self.layers[layer], &origin.layers[layer]);
        (0..MOST_FEATURES).filter(|&layer| !same(layer)).collect()
    }

    /// The layers that differ from those of the solution that this one was cloned from.
    pub(super) fn patch_from(&self, origin: &Solution) -> Patch {
        Patch(self.changed_from(origin).into_iter().map(|l| (l, self.layers[l].clone())).collect())
    }

    pub(super) fn patched(&self, patch: Patch) -> Solution {
        let mut patched = self.clone();
        patch.0.into_iter().for_each(|(index, layer)| patched.layers[index] = layer);
        patched
    }

    /// Whether a patch from another machine is well formed, and leaves the pinned features alone.
    pub(super) fn admits(&self, corpus: &Corpus, patch: &Patch) -> bool {
        patch.0.iter().all(|(index, new)| {
            let Some(old) = self.layers.get(*index) else { return false };
            let is_sound = |kind: usize| {
                let (symbols, width) = (corpus.kinds[kind].symbols.clone(), new.widths[kind]);
                let values = &new.values[symbols.clone()];
                let is_same = width == old.widths[kind] && *values == old.values[symbols];
                width <= MOST_VALUES
                    && values.iter().all(|&value| usize::from(value) < width)
                    && (is_same || !old.pinned[kind])
            };
            (new.values.len(), new.widths.len()) == (old.values.len(), old.widths.len())
                && new.pinned == old.pinned
                && (0..corpus.kinds.len()).all(is_sound)
        })
    }

    /// The values of a kind's symbols in a layer.
    pub fn feature(&self, corpus: &Corpus, layer: usize, kind: usize) -> &[u8] {
        &self.layers[layer].values[corpus.kinds[kind].symbols.clone()]
    }

    pub fn set(&mut self, corpus: &Corpus, layer: usize, kind: usize, width: usize, values: &[u8]) {
        let layer = self.layer_mut(layer);
        layer.values[corpus.kinds[kind].symbols.clone()].copy_from_slice(values);
        layer.widths[kind] = width;
    }

    /// Makes a kind's feature in layer `to` a copy of its feature in layer `from` of `source`.
    pub fn copy(&mut self, corpus: &Corpus, to: usize, kind: usize, source: &Self, from: usize) {
        self.set(corpus, to, kind, source.width(from, kind), source.feature(corpus, from, kind));
    }

    pub fn remove(&mut self, corpus: &Corpus, layer: usize, kind: usize) {
        self.set(corpus, layer, kind, 1, &vec![0; corpus.kinds[kind].symbols.len()]);
    }

    /// This solution without the free features of some kinds.
    pub fn bare(&self, corpus: &Corpus, kinds: &[usize]) -> Solution {
        let mut bare = self.clone();
        for (layer, &kind) in itertools::iproduct!(self.used(), kinds) {
            if self.is_free(layer, kind) {
                bare.remove(corpus, layer, kind);
            }
        }
        bare
    }

    /// Exchanges two values of a feature among the symbols with certain values of another.
    pub fn relabel(
        &mut self,
        corpus: &Corpus,
        kind: usize,
        (layer, [a, b]): (usize, [u8; 2]),
        (within, chosen): (usize, &[u8]),
    ) {
        let pairs =
            self.feature(corpus, layer, kind).iter().zip(self.feature(corpus, within, kind));
        let exchanged = pairs.map(|(&value, other)| {
            if chosen.contains(other) && (value == a || value == b) { a + b - value } else { value }
        });
        let values: Vec<u8> = exchanged.collect();
        self.set(corpus, layer, kind, self.width(layer, kind), &values);
    }

    /// Renumbers a feature's values so that none is unused.
    pub fn compact(&mut self, corpus: &Corpus, layer: usize, kind: usize) {
        let mut classes = vec![0; corpus.kinds[kind].symbols.len()];
        let width = self.width(layer, kind);
        let used = refine(&mut classes, 1, self.feature(corpus, layer, kind), width);
        if used < width {
            let values: Vec<u8> = classes.into_iter().map(|class| class as u8).collect();
            self.set(corpus, layer, kind, used, &values);
        }
    }

    /// Numbers the vectors of a kind's symbols, with one layer left out, and counts them.
    pub fn classes(&self, corpus: &Corpus, kind: usize, but: Option<usize>) -> (Vec<u32>, usize) {
        let (mut classes, mut count) = (vec![0; corpus.kinds[kind].symbols.len()], 1);
        for layer in (0..MOST_FEATURES).filter(|&l| Some(l) != but && self.width(l, kind) > 1) {
            let values = self.feature(corpus, layer, kind);
            count = refine(&mut classes, count, values, self.width(layer, kind));
        }
        (classes, count)
    }

    /// The solution of another corpus, whose symbols take the values of the given ones here.
    pub fn gathered(&self, sources: &[u32]) -> Solution {
        let gather = |layer: &Arc<Layer>| {
            let values = sources.iter().map(|&source| layer.values[source as usize]).collect();
            Arc::new(Layer { values, widths: layer.widths.clone(), pinned: layer.pinned.clone() })
        };
        Solution {
            layers: self.layers.iter().map(gather).collect(),
            strictness: self.strictness.clone(),
        }
    }
}

/// Splits `count` classes by the values of their symbols. Returns the new count.
pub(super) fn refine(classes: &mut [u32], count: usize, values: &[u8], width: usize) -> usize {
    let (mut numbers, mut next) = (vec![u32::MAX; count * width], 0);
    for (class, &value) in classes.iter_mut().zip(values) {
        let number = &mut numbers[*class as usize * width + usize::from(value)];
        if *number == u32::MAX {
            (*number, next) = (next, next + 1);
        }
        *class = *number;
    }
    next as usize
}
