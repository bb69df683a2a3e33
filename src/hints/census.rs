//! Counts hints over the whole universe, in one pass over its entities' facts.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::measure::{Measure, Reader};
use super::universe::Universe;
use super::{Counts, Groups, Hint, Join};
use crate::graph::{Kb, SlotId, TermId};
use crate::job::{Cancelled, Job};

/// The exceptions of each sort that a hint keeps.
const EXCEPTIONS: usize = 5;
/// Entities are judged a word at a time.
const WORD: usize = u64::BITS as usize;
/// The entities in one parallel task.
const TASK: usize = 64 * WORD;

/// The best-connected few of some entities, best first: a reader is likeliest to know those.
#[derive(Clone, Default)]
struct Notable(Vec<(Reverse<usize>, TermId)>);

impl Notable {
    fn offer(&mut self, entity: (Reverse<usize>, TermId)) {
        if self.0.get(EXCEPTIONS - 1).is_none_or(|last| entity < *last) {
            self.0.insert(self.0.partition_point(|better| *better < entity), entity);
            self.0.truncate(EXCEPTIONS);
        }
    }

    fn terms(&self) -> Vec<TermId> {
        self.0.iter().map(|&(_, term)| term).collect()
    }
}

/// One hint's figures over a part of the universe.
#[derive(Clone, Default)]
struct Tally {
    hits: u32,
    covered: u32,
    outsiders: Notable,
    missed: Notable,
}

impl Tally {
    fn merged(mut self, other: Tally) -> Tally {
        self.hits += other.hits;
        self.covered += other.covered;
        other.outsiders.0.into_iter().for_each(|entity| self.outsiders.offer(entity));
        other.missed.0.into_iter().for_each(|entity| self.missed.offer(entity));
        self
    }
}

struct Census<'a> {
    kb: &'a Kb,
    universe: &'a Universe,
    groups: &'a Groups,
    hints: &'a [Vec<Hint>],
    slots: FxHashSet<SlotId>,
    /// For each measure, the conditions on it: their number among all, and the least passing score.
    tests: FxHashMap<(SlotId, Measure), Vec<(usize, f64)>>,
    conditions: usize,
}

/// Fills in the counts and exceptions of the hints of each of the universe's sets.
pub(super) fn count<M>(
    kb: &Kb,
    universe: &Universe,
    groups: &Groups,
    mut hints: Vec<Vec<Hint>>,
    job: &Job<M>,
) -> Result<Vec<Vec<Hint>>, Cancelled> {
    let conditions = hints.iter().flatten().flat_map(|hint| &hint.conditions).collect_vec();
    if conditions.is_empty() {
        return Ok(hints);
    }
    let mut tests = FxHashMap::<_, Vec<_>>::default();
    for (number, condition) in conditions.iter().enumerate() {
        if let Some((measure, least)) = Measure::of(&condition.test, groups) {
            tests.entry((condition.slot, measure)).or_default().push((number, least));
        }
    }
    let slots = tests.keys().map(|&(slot, _)| slot).collect();
    let census =
        Census { kb, universe, groups, hints: &hints, slots, tests, conditions: conditions.len() };
    let tasks = universe.entities.par_chunks(TASK).enumerate();
    let tallies = tasks
        .map(|(task, entities)| job.check().map(|()| census.tally(task * TASK, entities)))
        .try_reduce_with(|a, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.merged(b)).collect()));

    let mut tallies = tallies.transpose()?.into_iter().flatten();
    for (hints, set) in hints.iter_mut().zip(&universe.sets) {
        for (hint, Tally { hits, covered, outsiders, missed }) in hints.iter_mut().zip(&mut tallies)
        {
            let (members, universe) = (set.len() as u32, universe.entities.len() as u32);
            hint.counts = Counts { hits, covered, members, universe };
            (hint.outsiders, hint.missed) = (outsiders.terms(), missed.terms());
        }
    }
    Ok(hints)
}

impl Census<'_> {
    /// The figures of every hint over the entities from place `start` on.
    fn tally(&self, start: usize, entities: &[TermId]) -> Vec<Tally> {
        let mut reader = Reader::new(self.kb, self.groups);
        let mut tallies = vec![Tally::default(); self.hints.iter().map(Vec::len).sum()];
        for (start, block) in (start..).step_by(WORD).zip(entities.chunks(WORD)) {
            let ranks =
                block.iter().map(|&term| (Reverse(self.kb.graph.degree(term)), term)).collect_vec();
            let mut passing = self.passing(&mut reader, block).into_iter();
            let mut tallies = tallies.iter_mut();
            for (hints, set) in self.hints.iter().zip(&self.universe.sets) {
                let from_start = &set[set.partition_point(|&place| (place as usize) < start)..];
                let bits = from_start
                    .iter()
                    .map(|&place| place as usize - start)
                    .take_while(|&bit| bit < WORD);
                let members = bits.fold(0u64, |word, bit| word | 1 << bit);
                for (hint, tally) in hints.iter().zip(&mut tallies) {
                    let mut fitting = 0;
                    for (condition, passes) in hint.conditions.iter().zip(&mut passing) {
                        let holds = if condition.negated { !passes } else { passes };
                        fitting = if condition.join == Join::And {
                            fitting & holds
                        } else {
                            fitting | holds
                        };
                    }
                    fitting &= u64::MAX >> (WORD - block.len());
                    tally.hits += (fitting & members).count_ones();
                    tally.covered += fitting.count_ones();
                    ones(fitting & !members).for_each(|bit| tally.outsiders.offer(ranks[bit]));
                    ones(members & !fitting).for_each(|bit| tally.missed.offer(ranks[bit]));
                }
            }
        }
        tallies
    }

    /// For each condition, a bit for each entity of the block that passes its test.
    fn passing(&self, reader: &mut Reader, block: &[TermId]) -> Vec<u64> {
        let mut passing = vec![0; self.conditions];
        for (bit, &entity) in block.iter().enumerate() {
            reader.read(
                entity,
                |slot| self.slots.contains(&slot),
                |slot, measure, score, _| {
                    for &(number, least) in self.tests.get(&(slot, measure)).into_iter().flatten() {
                        passing[number] |= u64::from(score >= least) << bit;
                    }
                },
            );
        }
        passing
    }
}

/// The places of the bits that are set.
fn ones(word: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
