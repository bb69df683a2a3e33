//! What is learnt from the facts to speak for or against a candidate. Each signal is a table of
//! rules or weights that is applied to the facts as they are at the time of a query.

pub mod analogues;
pub mod associations;
pub mod census;
pub mod overlaps;
pub mod paths;
pub mod portraits;
pub mod step;
pub mod tally;
pub mod traits;

use std::sync::Arc;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{Kb, RelationId, Role, SlotId, TermId};
use crate::job::{Cancelled, Job, task_rng};
use associations::Associations;
use census::Census;
use overlaps::Overlaps;
use paths::Rules;
use portraits::Portraits;
use step::Step;
use traits::Traits;

/// Links examined for the path rules of one step of a pair, of all steps together, and for each fact.
const STEP_BUDGET: usize = 4_000_000;
const PATH_BUDGET: usize = 400_000_000;
const FACT_BUDGET: usize = 30_000;
/// Links examined for rules that a query needs and that have not been learnt.
pub const QUICK_BUDGET: usize = 50_000;
/// The tasks that the path rules are learnt in.
const TASKS: usize = 32;
/// Links read in fitting the associations.
const ASSOCIATION_BUDGET: usize = 40_000_000;
/// The most entities whose portraits are kept.
const PORTRAITS: usize = 60_000;
/// A relation's rules are counted again when its size has changed by this share.
const OUTGROWN: f64 = 0.05;

type Censuses = FxHashMap<SlotId, Arc<Census>>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Signals {
    /// The churn of the graph whose entities the portraits show.
    pub drawn_at: u64,
    pub censuses: Censuses,
    pub rules: FxHashMap<Step, Arc<Rules>>,
    pub overlaps: FxHashMap<SlotId, Arc<Overlaps>>,
    pub associations: Arc<Associations>,
    pub portraits: Arc<Portraits>,
}

impl Signals {
    pub fn learn<M>(kb: &Kb, job: &Job<M>) -> Result<Signals, Cancelled> {
        let mut signals = Signals::default();
        let relations = signals.take_censuses(kb);
        let traits = Traits::find(kb, &signals.censuses);
        let (associations, counted) = rayon::join(
            || {
                let (mut entities, mut rng) = (entities(kb), task_rng(job.seed, &[0]));
                entities.shuffle(&mut rng);
                Associations::learn(kb, traits, &entities, ASSOCIATION_BUDGET, &mut rng, job)
            },
            || signals.count_rules(kb, &relations, job),
        );
        counted?;
        signals.associations = Arc::new(associations?);
        signals.redraw(kb, job)?;
        Ok(signals)
    }

    /// Learns the rules of the relations that are new or have changed much.
    pub fn recount<M>(&mut self, kb: &Kb, job: &Job<M>) -> Result<(), Cancelled> {
        let relations = self.take_censuses(kb);
        self.count_rules(kb, &relations, job)
    }

    /// Draws the entities that are new or whose facts have changed.
    pub fn redraw<M>(&mut self, kb: &Kb, job: &Job<M>) -> Result<(), Cancelled> {
        let mut entities = entities(kb);
        entities.sort_by_cached_key(|&term| std::cmp::Reverse(kb.graph.degree(term)));
        entities.truncate(PORTRAITS);
        self.portraits =
            Arc::new(Portraits::draw(kb, &self.associations, &entities, &self.portraits, job)?);
        self.drawn_at = kb.graph.churn();
        Ok(())
    }

    /// Whether a slot's relation has doubled since it was counted, so that a quick count is better.
    pub fn is_outgrown(&self, kb: &Kb, slot: SlotId) -> bool {
        let then = self.censuses.get(&slot).map_or(0, |census| census.facts);
        kb.graph.count(kb.graph.slot(slot).relation) >= 2 * then
    }

    /// Counts the slots of the relations that are new or have changed much, and returns those.
    fn take_censuses(&mut self, kb: &Kb) -> Vec<RelationId> {
        let graph = &kb.graph;
        let outgrown = |&id: &RelationId| {
            let then =
                self.censuses.get(&graph.relation(id).slot(0)).map_or(0, |census| census.facts);
            graph.count(id).abs_diff(then) as f64 > OUTGROWN * then as f64
        };
        let relations: Vec<_> = kb.evidence().filter(outgrown).collect();
        let slots = relations.par_iter().flat_map_iter(|&id| graph.relation(id).slots());
        let taken: Vec<_> =
            slots.map(|slot| (slot, Arc::new(Census::take(graph, slot, usize::MAX)))).collect();
        self.censuses.extend(taken);
        relations
    }

    fn count_rules<M>(
        &mut self,
        kb: &Kb,
        relations: &[RelationId],
        job: &Job<M>,
    ) -> Result<(), Cancelled> {
        let graph = &kb.graph;
        // Larger relations are asked about more, and have more rules to tell apart.
        let claim = |id| (graph.count(id) as f64).sqrt();
        let claims: f64 =
            kb.evidence().map(|id| claim(id) * Step::all(kb, id).count() as f64).sum();
        let budget = |id| {
            ((PATH_BUDGET.min(FACT_BUDGET * graph.len()) as f64 * claim(id) / claims) as usize)
                .min(STEP_BUDGET / graph.relation(id).arity.saturating_sub(1).max(1))
        };
        // What is left out here is learnt when a query needs it, and as well.
        let worthwhile = || relations.iter().copied().filter(|&id| budget(id) > QUICK_BUDGET / 4);
        for id in relations {
            Step::all(kb, *id).for_each(|step| drop(self.rules.remove(&step)));
            graph.relation(*id).slots().for_each(|slot| drop(self.overlaps.remove(&slot)));
        }

        let steps: Vec<_> =
            worthwhile().flat_map(|id| Step::all(kb, id).map(move |step| (id, step))).collect();
        // Every task takes steps from all over the list, so that they are about equally long.
        let tasks = steps.len().min(TASKS);
        let share = |task: usize| steps.iter().skip(task).step_by(tasks);
        let learn = |&(id, step): &(RelationId, Step)| {
            job.check()?;
            let mut rng = task_rng(job.seed, &[1, step.from().0.into(), step.to().0.into()]);
            let fillers = self.censuses[&step.to()].distinct;
            Ok(Arc::new(Rules::learn(kb, step, fillers, budget(id).max(QUICK_BUDGET), &mut rng)))
        };
        let is_sound = |task, learnt: &Vec<Arc<Rules>>| {
            learnt.len() == share(task).len() && learnt.iter().all(|rules| rules.is_sound(graph))
        };
        let learnt = job.tasks().run(tasks, |task| share(task).map(learn).collect(), is_sound)?;
        for (task, learnt) in learnt.into_iter().enumerate() {
            self.rules.extend(share(task).map(|&(_, step)| step).zip(learnt));
        }

        let long = worthwhile().filter(|&id| graph.relation(id).arity > 2);
        let slots: Vec<_> =
            long.flat_map(|id| graph.relation(id).slots().map(move |slot| (id, slot))).collect();
        let overlaps = slots.into_par_iter().map(|(id, slot)| {
            job.check()?;
            let mut rng = task_rng(job.seed, &[2, slot.0.into()]);
            Ok((slot, Arc::new(Overlaps::learn(graph, slot, 4 * budget(id), &mut rng))))
        });
        self.overlaps.extend(overlaps.collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }
}

/// The terms that are an entity in some fact.
pub fn entities(kb: &Kb) -> Vec<TermId> {
    let is_entity = |&term: &TermId| {
        kb.graph.links(term).take(64).any(|link| kb.role(link.slot) == Role::Entities)
    };
    kb.graph.terms().filter(is_entity).collect()
}
