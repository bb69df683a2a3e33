//! What a search takes over from the last result: everything for a warm start, and for a cold one
//! only what is pinned.

use std::sync::Arc;

use itertools::Itertools;

use super::kinds::Inherited;
use super::message::Message;
use super::search::{Solution, Worker};
use super::{Code, Features, MOST_FEATURES};
use crate::graph::Kb;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Cold,
    Warm,
}

pub(super) struct Carried {
    pub solution: Solution,
    /// By kind, the earlier kind that most of it comes from.
    pub origins: Vec<Option<usize>>,
    /// The layer and kind of each feature, with the symbols that had no value in it.
    newcomers: Vec<(usize, usize, Vec<usize>)>,
}

/// The message of a knowledge base, with the kinds that must or may stay as they were.
pub(super) fn message(kb: &Kb, code: Code, previous: &Features, start: Start) -> Message {
    let mut inherited = Inherited::default();
    for kind in previous.kinds() {
        let pinned = kb.decisions.pins_kind(kind);
        if pinned || start == Start::Warm {
            let index = inherited.pinned.len();
            inherited.pinned.push(pinned);
            let members =
                kind.members.iter().zip(&kind.occurrences).map(|(&term, &n)| (term, index, n));
            inherited.members.extend(members);
        }
    }
    Message::new(kb, code, &inherited)
}

impl Carried {
    pub fn new(kb: &Kb, message: &Message, previous: &Features, start: Start) -> Carried {
        let corpus = &message.corpus;
        let (mut solution, mut origins, mut newcomers) = (Solution::new(corpus), vec![], vec![]);
        for kind in corpus.all_kinds() {
            let symbols = message.symbols_of(kind).iter();
            let addresses = symbols.map(|&symbol| previous.index().address(symbol)).collect_vec();
            let sources = addresses.iter().flatten().map(|address| address.kind as usize).counts();
            let origin =
                sources.iter().max_by_key(|&(old, count)| (count, old)).map(|(&old, _)| old);
            // A few entities that have left a large kind are no heirs to its features.
            let origin =
                origin.filter(|old| 2 * sources[old] > previous.kinds[*old].occurrences.len());
            origins.push(origin);
            if let (Some(old), Start::Warm) = (origin, start) {
                Arc::make_mut(&mut solution.strictness)[kind] = previous.kinds[old].strictness;
            }
            let features = sources.keys().sorted().flat_map(|&old| {
                let features = previous.kinds[old].features.iter();
                features.map(move |feature| (kb.decisions.pins_feature(feature), old, feature))
            });
            for (pinned, old, feature) in features.sorted_by_key(|(pinned, ..)| !pinned) {
                let mut layers = (feature.layer..MOST_FEATURES).chain(0..feature.layer);
                let wanted = pinned || (start == Start::Warm && origin == Some(old));
                let Some(layer) = layers.find(|&l| wanted && solution.width(l, kind) == 1) else {
                    continue;
                };
                let held = addresses.iter().map(|address| {
                    let address = address.filter(|address| address.kind as usize == old)?;
                    Some(feature.held[address.number as usize])
                });
                let values = held.clone().map(Option::unwrap_or_default).collect_vec();
                solution.set(corpus, layer, kind, feature.values.len(), &values);
                solution.layer_mut(layer).pinned[kind] = pinned;
                let symbols = corpus.kinds[kind].symbols.clone().zip(held);
                let new = symbols.filter(|(_, held)| held.is_none()).map(|(symbol, _)| symbol);
                newcomers.push((layer, kind, new.collect()));
            }
        }
        Carried { solution, origins, newcomers }
    }

    /// Gives values to the new symbols of the features that were carried over, or of the pinned.
    pub fn place_newcomers(&self, worker: &Worker, solution: &mut Solution, only_pinned: bool) {
        // Twice, as newcomers may be each other's only evidence.
        for (layer, kind, symbols) in self.newcomers.iter().chain(&self.newcomers) {
            if !only_pinned || solution.is_pinned(*layer, *kind) {
                worker.place(solution, *layer, *kind, symbols);
            }
        }
    }
}
