//! Ids over time: a concept keeps its id while it keeps most of its members.
//!
//! Only the entities that both results know are compared, so growth alone changes no id.

use itertools::Itertools;

use super::alphabet::Symbol;
use super::{Feature, FeatureId, Features, Kind, KindId, ValueId};
use crate::graph::Decisions;

/// Two kinds are the same if more than this share of their union is in both.
const SAME_KIND: f64 = 0.5;
/// Two values are the same if holding one correlates with holding the other at least this well.
const SAME_VALUE: f64 = 0.6;
/// Two features are the same if this share of the members holds the same value in both.
const SAME_FEATURE: f64 = 0.5;

impl Decisions {
    pub(super) fn pins_feature(&self, feature: &Feature) -> bool {
        !self.pins.is_empty()
            && (self.pins.contains(&feature.id.to_string())
                || feature.values.iter().any(|value| self.pins.contains(&value.id.to_string())))
    }

    pub(super) fn pins_kind(&self, kind: &Kind) -> bool {
        self.pins.contains(&kind.id.to_string())
            || kind.features.iter().any(|feature| self.pins_feature(feature))
    }
}

/// Pairs things one to one, the highest scores first.
fn pair_off<T>(mut pairs: Vec<(f64, usize, usize, T)>) -> Vec<(usize, usize, T)> {
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let mut taken: Vec<(usize, usize, T)> = Vec::new();
    for (_, new, old, extra) in pairs {
        if taken.iter().all(|pair| pair.0 != new && pair.1 != old) {
            taken.push((new, old, extra));
        }
    }
    taken
}

/// Gives each concept of `result` the id that it had in the first of some earlier results that had
/// it, or else an unused one. The latest must come first.
pub(super) fn give_ids(result: &mut Features, earlier: &[&Features], decisions: &Decisions) {
    earlier.iter().for_each(|previous| carry_ids(result, previous, decisions));
    let (kinds, mut issued) = (result.kinds().len(), earlier[0].history.issued);
    let mut or_next = |id: u32, sort: usize| {
        issued[sort] += u32::from(id == 0);
        if id == 0 { issued[sort] } else { id }
    };
    for kind in &mut result.kinds[..kinds] {
        kind.id = KindId(or_next(kind.id.0, 0));
        for feature in &mut kind.features {
            feature.id = FeatureId(or_next(feature.id.0, 1));
            feature.values.iter_mut().for_each(|value| value.id = ValueId(or_next(value.id.0, 2)));
        }
    }
    result.history.issued = issued;
}

/// Fills in those ids that are still 0.
fn carry_ids(result: &mut Features, previous: &Features, decisions: &Decisions) {
    let kinds = result.kinds().len();
    // For each pair of a new and an old kind, the numbers in both of the members that they share.
    let shared = result.kinds().iter().enumerate().flat_map(|(new, kind)| {
        kind.members.iter().enumerate().filter_map(move |(number, &term)| {
            let old = previous.index().address(Symbol::Term(term))?;
            Some(((new, old.kind as usize), (number as u32, old.number)))
        })
    });
    let shared =
        shared.into_grouping_map_with_hasher(rustc_hash::FxBuildHasher).collect::<Vec<_>>();
    let (mut in_new, mut in_old) = (vec![0; kinds], vec![0; previous.kinds.len()]);
    for (&(new, old), members) in &shared {
        (in_new[new], in_old[old]) = (in_new[new] + members.len(), in_old[old] + members.len());
    }
    let pinned = previous.kinds.iter().map(|kind| decisions.pins_kind(kind)).collect_vec();
    let alike = shared.iter().filter_map(|(&(new, old), members)| {
        let overlap = members.len() as f64 / (in_new[new] + in_old[old] - members.len()) as f64;
        let score = overlap + f64::from(pinned[old]);
        (score > SAME_KIND).then_some((score, new, old, members))
    });
    for (new, old, _) in pair_off(alike.collect()) {
        let id = previous.kinds[old].id;
        if result.kinds[new].id.0 == 0 && result.kind(id).is_none() {
            result.kinds[new].id = id;
        }
    }

    // A pinned feature is followed even into a kind that has swallowed its own.
    let mut features = vec![Vec::new(); kinds];
    for (&(new, old), members) in &shared {
        let (kind, before) = (&result.kinds[new], &previous.kinds[old]);
        for (earlier, feature) in before.features.iter().enumerate() {
            if result.feature(feature.id).is_some() {
                continue;
            }
            let is_pinned = decisions.pins_feature(feature);
            for (later, candidate) in kind.features.iter().enumerate() {
                let candidates = (candidate.id.0 == 0 && (kind.id == before.id || is_pinned))
                    .then(|| match_values(candidate, feature, members, is_pinned));
                if let Some((share, values)) = candidates.filter(|c| c.0 >= SAME_FEATURE) {
                    let (score, key) = (share + f64::from(is_pinned), old << 8 | earlier);
                    features[new].push((score, later, key, (feature, values)));
                }
            }
        }
    }
    for (kind, candidates) in result.kinds.iter_mut().zip(features) {
        for (later, _, (before, values)) in pair_off(candidates) {
            let feature = &mut kind.features[later];
            feature.id = before.id;
            values
                .into_iter()
                .for_each(|(new, old)| feature.values[new].id = before.values[old].id);
        }
    }
}

/// The values of two features that are the same, and the share of `members` that holds those.
fn match_values(
    new: &Feature,
    old: &Feature,
    members: &[(u32, u32)],
    is_pinned: bool,
) -> (f64, Vec<(usize, usize)>) {
    let mut both = vec![vec![0.0; old.values.len()]; new.values.len()];
    for &(in_new, in_old) in members {
        let (a, b) = (new.held[in_new as usize], old.held[in_old as usize]);
        both[usize::from(a)][usize::from(b)] += 1.0;
    }
    let total = members.len() as f64;
    let pairs =
        (0..new.values.len()).cartesian_product(0..old.values.len()).filter_map(|(a, b)| {
            let (row, column): (f64, f64) =
                (both[a].iter().sum(), both.iter().map(|row| row[b]).sum());
            let spread = (row * (total - row) * column * (total - column)).sqrt();
            // A pinned feature keeps its ids even where a value has lost all its members.
            let identical = is_pinned && row == both[a][b] && column == both[a][b];
            let phi = if identical { 1.0 } else { (total * both[a][b] - row * column) / spread };
            (phi >= SAME_VALUE).then_some((phi, a, b, ()))
        });
    let pairs = pair_off(pairs.collect()).into_iter().map(|(a, b, ())| (a, b)).collect_vec();
    (pairs.iter().map(|&(a, b)| both[a][b]).sum::<f64>() / total, pairs)
}
