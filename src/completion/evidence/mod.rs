//! Applies the signals to one question: finds the candidates, and what speaks for each.
//!
//! Each signal scatters its findings over a pool of thousands of terms. The best few by each signal
//! make a shortlist, and only those get the costlier checks and reach the ranker.

mod clues;
mod scatter;
mod shortlist;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::question::Anchor;
use super::signals::analogues::{Analogue, Finder};
use super::signals::census::Census;
use super::signals::overlaps::Overlaps;
use super::signals::paths::{Rules, Walker};
use super::signals::portraits::Portrait;
use super::signals::step::Step;
use super::signals::tally::Tally;
use super::signals::{QUICK_BUDGET, Signals};
use crate::features::Features;
use crate::graph::{Graph, Kb, Role, SlotId, TermId};
use crate::job::task_rng;
pub use clues::{Clues, Inputs, Setting, Signal};
pub use shortlist::Shortlist;

/// Portraits drawn for queries that are kept for later ones.
const REMEMBERED: usize = 4096;

/// The buffers of a series of questions, and what had to be learnt on the way.
pub struct Gatherer<'a> {
    pub lore: Lore<'a>,
    pub walker: Walker,
    features: Option<&'a Features>,
    pool: Tally<clues::Scattered>,
}

impl<'a> Gatherer<'a> {
    /// A gatherer for graphs with no ids beyond those of `graph`.
    pub fn new(signals: &'a Signals, features: Option<&'a Features>, graph: &Graph) -> Self {
        let lore =
            Lore { signals, late: Signals::default(), drawn: FxHashMap::default(), finder: None };
        Gatherer {
            lore,
            features,
            walker: Walker::new(graph),
            pool: Tally::new(graph.term_count()),
        }
    }
}

/// The learnt signals, with their gaps filled on demand. That is how a new predicate or entity can
/// be asked about at once, and anything at all before the first round of learning.
pub struct Lore<'a> {
    pub signals: &'a Signals,
    late: Signals,
    drawn: FxHashMap<TermId, Arc<Portrait>>,
    finder: Option<Finder>,
}

impl Lore<'_> {
    pub fn census(&mut self, kb: &Kb, slot: SlotId) -> Arc<Census> {
        let take = || Arc::new(Census::take(&kb.graph, slot, QUICK_BUDGET));
        let learnt =
            self.signals.censuses.get(&slot).filter(|_| !self.signals.is_outgrown(kb, slot));
        learnt.unwrap_or_else(|| self.late.censuses.entry(slot).or_insert_with(take)).clone()
    }

    pub fn rules(&mut self, kb: &Kb, step: Step) -> Arc<Rules> {
        if let Some(rules) =
            self.signals.rules.get(&step).filter(|_| !self.signals.is_outgrown(kb, step.to()))
        {
            return rules.clone();
        }
        let fillers = self.census(kb, step.to()).distinct;
        let learn =
            || Arc::new(Rules::learn(kb, step, fillers, QUICK_BUDGET, &mut task_rng(0, &[])));
        self.late.rules.entry(step).or_insert_with(learn).clone()
    }

    pub fn overlaps(&mut self, kb: &Kb, slot: SlotId) -> Arc<Overlaps> {
        let learn =
            || Arc::new(Overlaps::learn(&kb.graph, slot, QUICK_BUDGET, &mut task_rng(0, &[])));
        let learnt =
            self.signals.overlaps.get(&slot).filter(|_| !self.signals.is_outgrown(kb, slot));
        learnt.unwrap_or_else(|| self.late.overlaps.entry(slot).or_insert_with(learn)).clone()
    }

    /// The analogues that vote on what an anchor's step leads to. A category is often known of only
    /// some entities, and then it pays to look for analogues among those.
    pub fn voters<'p>(
        &mut self,
        kb: &Kb,
        anchor: Anchor,
        portrait: &'p Portrait,
    ) -> Cow<'p, [Analogue]> {
        let (slot, all) = (anchor.step.from(), &portrait.analogues);
        let knowing =
            || all.iter().filter(|analogue| kb.graph.degree_in(analogue.term, slot) > 0).count();
        if kb.role(anchor.step.to()) != Role::Categories || 4 * knowing() >= 3 * all.len() {
            return all.into();
        }
        self.finder(kb).analogues(kb, anchor.term, Some(slot)).into()
    }

    fn finder(&mut self, kb: &Kb) -> &mut Finder {
        self.finder.get_or_insert_with(|| Finder::new(kb.graph.term_count()))
    }

    /// A term's portrait as of the facts in `kb`.
    pub fn portrait(&mut self, kb: &Kb, term: TermId) -> Arc<Portrait> {
        let (graph, signals) = (&kb.graph, self.signals);
        let unchanged = signals.drawn_at == graph.churn();
        let learnt = signals
            .portraits
            .get(term)
            .filter(|portrait| unchanged || portrait.is_current(graph, term));
        let drawn = || self.drawn.get(&term).filter(|portrait| portrait.is_current(graph, term));
        if let Some(portrait) = learnt.or_else(drawn) {
            return portrait.clone();
        }
        if self.drawn.len() >= REMEMBERED {
            self.drawn.clear();
        }
        let portrait = Arc::new(Portrait::draw(kb, &signals.associations, term, self.finder(kb)));
        self.drawn.insert(term, portrait.clone());
        portrait
    }
}
