//! How far to discount the evidence about each entity.
//!
//! The code takes facts to be independent, but real ones come in bursts: an actor with one
//! nomination has ten. Taken at its word, the code then spreads the entities of which a feature
//! says nothing over all its values, and adds features that nobody could describe. So the search
//! charges several times over for assigning values, as quasi-likelihood does for overdispersion.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::corpus::KindInfo;
use super::length::{assignment_nits, tally};
use super::{Corpus, Solution, Worker};

const STRICTEST: f64 = 6.0;
/// In a smaller kind, bursts cannot be told from features that are still to be found.
const FEWEST_MEMBERS: usize = 100;

impl Worker<'_> {
    /// Sets the strictness of some kinds to the square of their dispersion, as facts that burst in
    /// their slots also burst in their other arguments. It is never so high that the kind's first
    /// feature would not pay for itself twice.
    pub(super) fn calibrate(&mut self, solution: &mut Solution, kinds: &[usize]) {
        let (corpus, free) = (self.corpus, self.shape.is_none());
        let is_large = |kind: &KindInfo| kind.of_entities && kind.symbols.len() >= FEWEST_MEMBERS;
        for &kind in kinds.iter().filter(|&&kind| free && is_large(&corpus.kinds[kind])) {
            Arc::make_mut(&mut solution.strictness)[kind] = 1.0;
            let held = |&layer: &usize| solution.width(layer, kind) > 1;
            let Some(layer) = solution.used().into_iter().find(held) else { continue };
            let (values, width) =
                (solution.feature(corpus, layer, kind), solution.width(layer, kind));
            let classes = values.iter().map(|&value| usize::from(value));
            let cost = assignment_nits(&tally(corpus, &corpus.kinds[kind], width, classes));
            let dispersion = dispersion(corpus, kind, values, width);
            let mut without = solution.clone();
            without.remove(corpus, layer, kind);
            let times = 1.0 - self.gain(solution, &without, &[kind]) / cost;
            let strictness = dispersion.powi(2).min(times / 2.0).clamp(1.0, STRICTEST);
            Arc::make_mut(&mut solution.strictness)[kind] = strictness;
        }
    }
}

/// How much more the symbols of a value differ in their use of each port than independent facts
/// would make them: Pearson's statistic over its expectation, which is 1 for such facts. A port that
/// varies less, as that of a birthplace does, or more only by chance, counts as 1.
fn dispersion(corpus: &Corpus, kind: usize, values: &[u8], width: usize) -> f64 {
    /// One port among the symbols of one value.
    #[derive(Clone, Copy, Default)]
    struct Use {
        links: f64,
        /// The sum over the symbols of their links here, squared, over their degree.
        squares: f64,
    }
    let mut uses = FxHashMap::<(u32, u8), Use>::default();
    let (mut links, mut members) = (vec![0.0; width], vec![0.0; width]);
    for (symbol, &value) in corpus.kinds[kind].symbols.clone().zip(values) {
        let own = corpus.links.get(symbol);
        links[usize::from(value)] += own.len() as f64;
        members[usize::from(value)] += 1.0;
        for (count, port) in own.iter().map(|link| link.port).sorted_unstable().dedup_with_count() {
            let entry = uses.entry((port, value)).or_default();
            entry.links += count as f64;
            entry.squares += (count * count) as f64 / own.len() as f64;
        }
    }
    let weighted = uses.iter().map(|(&(_, value), used)| {
        let share = used.links / links[usize::from(value)];
        let expected = (members[usize::from(value)] - 1.0) * (1.0 - share);
        let statistic = used.squares / share - used.links;
        let chance = (2.0 / members[usize::from(value)]).sqrt();
        used.links
            * if expected > 0.0 { (statistic / expected - 2.0 * chance).max(1.0) } else { 1.0 }
    });
    weighted.sum::<f64>() / links.iter().sum::<f64>()
}
