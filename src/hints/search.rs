//! A beam search for the conditions that best tell one set from the rest of its universe.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::chance::{MARGIN, surprise};
use super::columns::{Column, Columns};
use super::formula::{Formula, MOST_CONDITIONS, Step, Tally, WORTH_READING};
use super::hint::phi;
use super::measure::Measure;
use super::universe::Universe;
use super::{Counts, Join};

/// The descriptions of each length that are extended.
const BEAM: usize = 5;
/// The columns, best alone first, that are tried in combinations, and the most from one slot.
const SHORTLIST: usize = 96;
const SHORTLIST_PER_SLOT: usize = 16;

/// A condition that is weaker than this alone is not tried in combinations.
const FAINT_PHI: f64 = 0.05;

/// A row adds its mark to a sum of four 16-bit counts: others and members that the formula at hand
/// leaves out, then others and members that fit it. A row outside this set's sample is marked 0.
const OTHER: u64 = 1;
const MEMBER: u64 = 1 << 16;
const FITTING: u32 = 32;

fn unpack(marks: u64) -> Tally {
    Tally { members: (marks >> 16) as u16 as u32, others: marks as u16 as u32 }
}

struct Search<'a> {
    columns: &'a Columns,
    marks: Vec<u64>,
    sampled: Tally,
    /// How many members and other entities of the universe each sampled one stands for.
    weights: [f64; 2],
}

/// The descriptions of one set of the universe that beat chance, best first.
pub(super) fn search<'a>(
    columns: &'a Columns,
    universe: &Universe,
    set: usize,
    circular: &[u32],
) -> Vec<Formula<'a>> {
    let Some(search) = Search::new(columns, universe, set) else { return Vec::new() };
    let singles = search.singles(circular);
    let shortlist = singles.iter().map(|single| single.steps[0].column).collect_vec();

    let mut beam = singles.iter().take(BEAM).cloned().collect_vec();
    let mut found = singles;
    for _ in 1..MOST_CONDITIONS {
        let longer =
            beam.iter().flat_map(|formula| search.extensions(formula, shortlist.iter().copied()));
        beam = ranked(longer.collect())
            .dedup_by(|a, b| a.fitting == b.fitting)
            .take(4 * BEAM)
            .filter(|formula| search.needs_every_step(formula))
            .take(BEAM)
            .collect();
        found.extend_from_slice(&beam);
    }
    found.retain(|formula| formula.saving >= MARGIN);
    ranked(found).collect()
}

fn better(a: &Formula, b: &Formula) -> Ordering {
    b.merit.total_cmp(&a.merit).then(a.cost.total_cmp(&b.cost))
}

fn ranked(mut formulas: Vec<Formula>) -> impl Iterator<Item = Formula> {
    formulas.sort_by(better);
    formulas.into_iter()
}

impl<'a> Search<'a> {
    /// `None` unless the sample has both members and others.
    fn new(columns: &'a Columns, universe: &Universe, set: usize) -> Option<Self> {
        let mut marks = vec![OTHER; columns.fair];
        marks.resize(columns.rows, 0);
        columns.samples[set].iter().for_each(|&row| marks[row as usize] = MEMBER);
        let sampled = unpack(marks.iter().sum());
        let members = universe.sets[set].len();
        let weights = [
            members as f64 / f64::from(sampled.members),
            (universe.entities.len() - members) as f64 / f64::from(sampled.others),
        ];
        (sampled.members > 0 && sampled.others > 0).then_some(Search {
            columns,
            marks,
            sampled,
            weights,
        })
    }

    #[inline]
    fn phi(&self, fitting: Tally) -> f64 {
        let weighed = |tally: Tally| {
            let members = f64::from(tally.members) * self.weights[0];
            (members, members + f64::from(tally.others) * self.weights[1])
        };
        let ((hits, covered), (members, universe)) = (weighed(fitting), weighed(self.sampled));
        phi(hits, covered, members, universe)
    }

    fn surprise(&self, fitting: Tally) -> f64 {
        let counts = Counts {
            hits: fitting.members,
            covered: fitting.members + fitting.others,
            members: self.sampled.members,
            universe: self.sampled.members + self.sampled.others,
        };
        surprise(counts, |n| self.columns.ln_factorials[n])
    }

    /// The best single condition on each of the most telling columns, best first.
    fn singles(&self, circular: &[u32]) -> Vec<Formula<'a>> {
        // A shorter column cannot move phi by enough to be worth reading.
        let shortest = f64::from(self.sampled.members.min(self.sampled.others)) * WORTH_READING;
        let columns =
            self.columns.columns.iter().take_while(|column| column.rows.len() as f64 >= shortest);
        let allowed = columns.filter(|column| !matches!(column.measure, Measure::Related { group, .. } if circular.contains(&group)));
        let mut taken = FxHashMap::<_, usize>::default();
        let slot_has_room = |single: &Formula| {
            let count = taken.entry(single.steps[0].column.slot).or_default();
            *count += 1;
            *count <= SHORTLIST_PER_SLOT
        };
        let singles = self.extensions(&Formula::default(), allowed).into_iter();
        singles
            .k_smallest_relaxed_by(4 * SHORTLIST, better)
            .filter(slot_has_room)
            .take(SHORTLIST)
            .collect()
    }

    /// The rows' marks, moved up where they fit some steps.
    fn marked(&self, steps: &[Step]) -> Vec<u64> {
        let mut fits = vec![false; self.marks.len()];
        for (index, step) in steps.iter().enumerate() {
            let mut passes = vec![step.negated; fits.len()];
            let rows = &step.column.rows[..step.column.cuts[step.cut].len];
            rows.iter().for_each(|&row| passes[row as usize] = !step.negated);
            let and = index > 0 && step.join == Join::And;
            for (fits, passes) in fits.iter_mut().zip(passes) {
                *fits = if and { *fits & passes } else { *fits | passes };
            }
        }
        self.marks
            .iter()
            .zip(fits)
            .map(|(&mark, fits)| if fits { mark << FITTING } else { mark })
            .collect()
    }

    /// For each column, the best way to add a condition on it that pays for itself, if any does.
    /// A first condition need not pay, since it may do so together with a second.
    fn extensions(
        &self,
        formula: &Formula<'a>,
        columns: impl Iterator<Item = &'a Column>,
    ) -> Vec<Formula<'a>> {
        let marks = self.marked(&formula.steps);
        let first = formula.steps.is_empty();
        let joins: &[Join] = if first { &[Join::Or] } else { &[Join::Or, Join::And] };
        let extend = |column: &'a Column| {
            let mut best = None;
            let mut best_gain = if first { FAINT_PHI - WORTH_READING } else { 0.0 };
            let (mut sum, mut start) = (0, 0);
            for (cut, threshold) in column.cuts.iter().enumerate() {
                sum += column.rows[start..threshold.len]
                    .iter()
                    .map(|&row| marks[row as usize])
                    .sum::<u64>();
                start = threshold.len;
                for &join in joins {
                    for negated in [false, true] {
                        let step = Step { join, negated, column, cut };
                        let fitting = self.fitting(formula.fitting, &step, sum);
                        let phi = self.phi(fitting);
                        let gain = phi - formula.phi - step.burden();
                        if gain > best_gain {
                            let saving = self.surprise(fitting) - formula.cost - step.cost();
                            if first || saving > formula.saving {
                                (best, best_gain) = (Some((step, fitting, phi, saving)), gain);
                            }
                        }
                    }
                }
            }
            let (step, fitting, phi, saving) = best?;
            let mut steps = formula.steps.clone();
            steps.push(step);
            let (merit, cost) = (formula.merit + best_gain, formula.cost + step.cost());
            let recall = f64::from(fitting.members) / f64::from(self.sampled.members);
            Some(Formula { steps, fitting, phi, recall, merit, cost, saving })
        };
        columns.filter_map(extend).collect()
    }

    /// What fits after a step, from what fitted before and the summed marks of the step's rows.
    #[inline]
    fn fitting(&self, before: Tally, step: &Step, sum: u64) -> Tally {
        let count = |part: fn(Tally) -> u32| {
            let (left_out, fitted) = (part(unpack(sum)), part(unpack(sum >> FITTING)));
            match (step.join, step.negated) {
                (Join::And, false) => fitted,
                (Join::And, true) => part(before) - fitted,
                (Join::Or, false) => part(before) + left_out,
                (Join::Or, true) => part(self.sampled) - left_out,
            }
        };
        Tally { members: count(|tally| tally.members), others: count(|tally| tally.others) }
    }

    /// Whether the earlier steps still pay for themselves, now that the last is there.
    fn needs_every_step(&self, formula: &Formula) -> bool {
        (0..formula.steps.len() - 1).all(|dropped| {
            let mut steps = formula.steps.clone();
            let step = steps.remove(dropped);
            let fitting = unpack(self.marked(&steps).iter().sum::<u64>() >> FITTING);
            formula.phi - self.phi(fitting) > step.burden()
                && self.surprise(formula.fitting) - self.surprise(fitting) > step.cost()
        })
    }
}
