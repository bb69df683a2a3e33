//! A blank in a slot of quantities: an estimate with an interval.
//!
//! The slot's stored values are weighted by how well their bins go with the known terms. Where the
//! mixture models have an expectation too, the two are averaged.

use super::question::Question;
use super::{Oracle, Reason};
use crate::graph::{Kb, Role, rounded};
use crate::models::{Density, Distribution};
use crate::vector::sigmoid;

/// Stored values that are read.
const SAMPLE: usize = 2000;
/// The chance that the quantity lies below the interval, and that it lies above.
const TAIL: f64 = 0.05;
/// The weight that every bin keeps, so that a sure guess still has an interval.
const FLOOR: f64 = 0.005;

#[derive(Debug, Clone, PartialEq)]
pub struct Estimate {
    /// The median.
    pub value: f64,
    /// The interval holds the quantity nine times in ten.
    pub low: f64,
    pub high: f64,
    pub unit: String,
    pub reasons: Vec<Reason>,
}

/// A distribution over one unknown quantity.
pub(super) struct Belief {
    /// Ascending values, each with the weight of all up to it. The last weight is 1.
    points: Vec<(f64, f64)>,
    density: Option<Density>,
    unit: String,
    reasons: Vec<Reason>,
}

impl Oracle<'_> {
    /// There is none unless the blank is in a slot that holds some finite quantity.
    pub(super) fn belief(&mut self, kb: &Kb, question: &Question) -> Option<Belief> {
        let (graph, slot) = (&kb.graph, question.slot(&kb.graph));
        let unit = kb.schema.info(slot).filter(|info| info.role == Role::Quantities)?.unit.clone();
        let stride = graph.count(question.relation).div_ceil(SAMPLE).clamp(1, 50);
        let sample = graph.rows(question.relation).step_by(stride).take(SAMPLE);
        let mut values: Vec<f64> =
            sample.filter_map(|args| kb.quantity(slot, args[question.blank])).collect();
        values.sort_unstable_by(f64::total_cmp);
        let mut weights = vec![1.0; values.len()];
        let (mut density, mut reasons) = (None, Vec::new());

        let anchors = question.anchors(graph);
        if let Some(anchor) =
            anchors.iter().find(|anchor| kb.role(anchor.step.from()) == Role::Entities)
        {
            let associations = &self.sources.completer.signals.associations;
            let traits = &associations.traits;
            if let Some(bins) =
                traits.bins(slot).filter(|bins| traits.group(anchor.step).len() == bins.count())
            {
                let group = traits.group(anchor.step);
                let mut own = traits.of(kb, anchor.term);
                own.retain(|index| !group.contains(index));
                let profile = associations.profile(&own);
                let chances: Vec<_> =
                    group.clone().map(|bin| sigmoid(associations.logit(&profile, bin))).collect();
                let mut sizes = vec![0.0; bins.count()];
                values.iter().for_each(|&value| sizes[bins.bin(value)] += 1.0);
                for (weight, bin) in
                    weights.iter_mut().zip(values.iter().map(|&value| bins.bin(value)))
                {
                    *weight = (f64::from(chances[bin]) + FLOOR) / sizes[bin];
                }
                let likeliest =
                    group.zip(chances).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(bin, _)| bin);
                reasons.extend(
                    likeliest.and_then(|bin| self.association(kb, anchor.term, anchor.step, bin)),
                );
            }
            let prediction = self
                .sources
                .models
                .and_then(|models| models.predict(kb, anchor.term, anchor.step.from(), slot));
            if let Some(prediction) = prediction
                && let Distribution::Quantity(expected) = &prediction.distribution
            {
                density = Some(expected.clone());
                reasons.insert(0, Reason::model(kb, anchor.term, &prediction));
            }
        }
        if reasons.is_empty() {
            reasons.push(Reason::remark(
                "frequency",
                format!("the spread of {} stored values", values.len()),
            ));
        }
        let (total, mut sum): (f64, f64) = (weights.iter().sum(), 0.0);
        let points = values.into_iter().zip(weights).map(|(value, weight)| {
            sum += weight;
            (value, sum / total)
        });
        Some(Belief { points: points.collect(), density, unit, reasons })
            .filter(|belief| !belief.points.is_empty())
    }
}

impl Belief {
    pub fn estimate(self, explain: bool) -> Estimate {
        let [low, value, high] = [TAIL, 0.5, 1.0 - TAIL].map(|share| self.quantile(share));
        Estimate {
            value,
            low,
            high,
            unit: self.unit,
            reasons: if explain { self.reasons } else { Vec::new() },
        }
    }

    /// How much likelier a value is as a mistake than as the truth, and why.
    pub fn surprise(self, value: f64) -> (f64, Vec<Reason>) {
        let weight_before =
            |place: usize| place.checked_sub(1).map_or(0.0, |last| self.points[last].1);
        let below = weight_before(self.points.partition_point(|point| point.0 <= value));
        let above = 1.0 - weight_before(self.points.partition_point(|point| point.0 < value));
        // Some value has to be the greatest, so a sample alone can show only so much.
        let seen = below.min(above).max(0.5 / self.points.len() as f64);
        let modelled = self
            .density
            .as_ref()
            .map(|density| density.cdf(value))
            .map(|below| below.min(1.0 - below));
        let tail = modelled.map_or(seen, |modelled| (seen * modelled.max(1e-6)).sqrt());

        let Estimate { low, high, mut reasons, .. } = self.estimate(true);
        let range =
            format!("the other facts suggest a value from {} to {}", rounded(low), rounded(high));
        reasons.insert(0, Reason::remark("rival", range));
        (0.1 / tail, reasons)
    }

    fn quantile(&self, share: f64) -> f64 {
        let seen = self.points
            [self.points.partition_point(|point| point.1 < share).min(self.points.len() - 1)]
        .0;
        self.density.as_ref().map_or(seen, |density| seen.midpoint(density.quantile(share)))
    }
}
