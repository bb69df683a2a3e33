//! Kinds: groups of entities that fill the same slots.
//!
//! Entities start in many small groups, move to the group that explains their slots best, and
//! groups that share their slots are merged. What is left has nearly pure slots, so that kinds do
//! not take over distinctions that belong to features.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::lists::Lists;
use crate::graph::{Kb, Role, TermId};

/// The commonest slots, which alone are read.
const MOST_SLOTS: usize = 4096;
const MOST_SEEDS: usize = 400;
/// The entities that the first rounds look at, shared equally among the seeds.
const SAMPLE: usize = 65_536;
/// Two groups are one kind if this share of the smaller's occurrences is matched in the other.
const SAME_KIND: f64 = 0.45;
/// If less than this share of the occurrences is then in its slot's main group, the groups are cut
/// along features, such as the sexes of a family, and are merged at half that overlap.
const PURE: f64 = 0.8;
/// A slot that this share of all entities fills, such as that of `type`, does not count as impure.
const GENERIC: f64 = 0.6;
/// Below this share, two groups stay apart whether or not that saves bits.
const DISJOINT: f64 = 0.1;
/// Groups with fewer occurrences say too little to be kinds of their own.
const FEW_OCCURRENCES: f64 = 8.0;

/// The kinds that an earlier result hands on.
#[derive(Default)]
pub(super) struct Inherited {
    /// For each kind, whether it is pinned. Two pinned kinds are never merged.
    pub pinned: Vec<bool>,
    /// An entity, its kind, and its occurrences then. It stays unless those have changed.
    pub members: Vec<(TermId, usize, u32)>,
}

#[derive(Clone, Copy)]
struct Member {
    term: TermId,
    group: usize,
    locked: bool,
    /// The number of entities that this one stands for in a sample.
    weight: f64,
}

#[derive(Clone)]
struct Profile {
    by_slot: Vec<f64>,
    occurrences: f64,
    members: f64,
}

struct Grouping {
    /// By term: each slot that it fills, numbered from the commonest, and how often.
    fills: Lists<(u32, u32)>,
    slots: usize,
    /// By slot.
    generic: Vec<bool>,
    /// By group.
    pinned: Vec<bool>,
}

/// The kinds of entities, largest first, each in id order.
pub(super) fn find(kb: &Kb, inherited: &Inherited) -> Vec<Vec<TermId>> {
    let (mut grouping, entities) = Grouping::read(kb);
    let mut members = grouping.seed(entities, inherited);
    let mut sample = sample(&members);
    for _ in 0..3 {
        grouping.reassign(&grouping.profiles(&sample), &mut sample);
    }
    let mut renamed = grouping.merge(&mut sample);
    for _ in 0..2 {
        members.iter_mut().for_each(|member| member.group = renamed[member.group]);
        grouping.reassign(&grouping.profiles(&sample), &mut members);
        renamed = grouping.merge(&mut members);
        sample.clone_from(&members);
    }
    let kinds = members.iter().map(|member| (member.group, member.term)).into_group_map();
    kinds.into_values().sorted_by_key(|terms| (Reverse(terms.len()), terms[0])).collect()
}

fn sample(members: &[Member]) -> Vec<Member> {
    let groups = members.iter().copied().into_group_map_by(|member| member.group);
    let each = SAMPLE.div_ceil(groups.len().max(1));
    let thinned = groups.into_iter().sorted_by_key(|(group, _)| *group).flat_map(|(_, members)| {
        let step = members.len().div_ceil(each);
        members.into_iter().step_by(step).map(move |m| Member { weight: step as f64, ..m })
    });
    thinned.collect()
}

impl Grouping {
    fn read(kb: &Kb) -> (Grouping, Vec<TermId>) {
        let graph = &kb.graph;
        let slots = (kb.evidence().flat_map(|id| graph.relation(id).slots()))
            .filter(|&slot| kb.role(slot) == Role::Entities)
            .map(|slot| graph.slot(slot))
            .sorted_by_cached_key(|slot| Reverse(graph.count(slot.relation)));
        let mut counts = vec![0; graph.term_count()];
        let mut is_entity = vec![false; graph.term_count()];
        let (mut columns, mut unread_surplus) = (Vec::new(), 0);
        for slot in slots {
            let mut fillers = Vec::new();
            for term in graph.rows(slot.relation).map(|args| args[slot.position].index()) {
                fillers.extend((counts[term] == 0).then_some(term));
                (counts[term], is_entity[term]) = (counts[term] + 1, true);
            }
            let counted = |term: usize| (term as u32, std::mem::take(&mut counts[term]));
            let column = fillers.into_iter().map(counted).collect_vec();
            let is_read = columns.len() < MOST_SLOTS;
            unread_surplus += graph.count(slot.relation) as i64 * if is_read { -1 } else { 1 };
            columns.extend(is_read.then_some(column));
        }
        // A minority of the occurrences, spread over so many slots, would give kinds by chance.
        if unread_surplus > 0 {
            columns.clear();
        }
        let fills = Lists::gather(graph.term_count(), |add| {
            for (slot, column) in (0..).zip(&columns) {
                column.iter().for_each(|&(term, count)| add(term as usize, (slot, count)));
            }
        });
        let entities = is_entity.iter().positions(|&is| is).map(|term| TermId(term as u32));
        let entities = entities.collect_vec();
        let generic = columns.iter().map(|c| c.len() as f64 > GENERIC * entities.len() as f64);
        let generic = generic.collect();
        (Grouping { fills, slots: columns.len(), generic, pinned: Vec::new() }, entities)
    }

    /// Puts each entity in its inherited kind, or else with those that fill the same slot most.
    fn seed(&mut self, entities: Vec<TermId>, inherited: &Inherited) -> Vec<Member> {
        let held = |&(term, kind, then): &(TermId, usize, u32)| {
            let now: u32 = self.fills.get(term.index()).iter().map(|&(_, count)| count).sum();
            (term, (kind, inherited.pinned[kind] || now == then))
        };
        let known: rustc_hash::FxHashMap<_, _> = inherited.members.iter().map(held).collect();
        let main_slot = |term: TermId| {
            let fills = self.fills.get(term.index()).iter();
            fills.max_by_key(|&&(slot, count)| (count, slot)).copied()
        };
        let fresh = entities.iter().filter(|term| !known.contains_key(term));
        let seeds = fresh.filter_map(|&term| main_slot(term));
        let seeds = seeds.map(|(slot, count)| (slot, u64::from(count))).into_grouping_map().sum();
        let seeds =
            seeds.into_iter().k_smallest_by_key(MOST_SEEDS, |&(slot, n)| (Reverse(n), slot));
        let rest = inherited.pinned.len();
        let mut group_of = vec![rest; self.slots];
        let mut groups = rest + 1;
        for (slot, _) in seeds {
            (group_of[slot as usize], groups) = (groups, groups + 1);
        }
        let member = |term: TermId| {
            let seeded =
                || (main_slot(term).map_or(rest, |(slot, _)| group_of[slot as usize]), false);
            let (group, locked) = known.get(&term).copied().unwrap_or_else(seeded);
            Member { term, group, locked, weight: 1.0 }
        };
        let members = entities.into_iter().map(member).collect();
        self.pinned = inherited.pinned.iter().copied().pad_using(groups, |_| false).collect();
        members
    }

    fn profiles(&self, members: &[Member]) -> Vec<Profile> {
        let empty = Profile { by_slot: vec![0.0; self.slots], occurrences: 0.0, members: 0.0 };
        let mut profiles = vec![empty; self.pinned.len()];
        for member in members {
            let profile = &mut profiles[member.group];
            profile.members += member.weight;
            for &(slot, count) in self.fills.get(member.term.index()) {
                profile.by_slot[slot as usize] += member.weight * f64::from(count);
                profile.occurrences += member.weight * f64::from(count);
            }
        }
        profiles
    }

    /// Moves each entity to the group under which its slots are likeliest.
    fn reassign(&self, profiles: &[Profile], members: &mut [Member]) {
        let live = profiles.iter().enumerate().filter(|(_, p)| p.members > 0.0).collect_vec();
        let total: f64 = profiles.iter().map(|profile| profile.occurrences).sum();
        let column = |slot: usize| {
            let overall = (live.iter().map(|(_, p)| p.by_slot[slot]).sum::<f64>() + 1.0) / total;
            let share = |p: &Profile| (p.by_slot[slot] + overall) / (p.occurrences + 1.0);
            live.iter().map(|(_, profile)| share(profile).ln() as f32).collect_vec()
        };
        let columns = (0..self.slots).map(column).collect_vec();
        let priors = live.iter().map(|(_, profile)| profile.members.ln() as f32).collect_vec();
        members.par_iter_mut().filter(|member| !member.locked).for_each(|member| {
            let (fills, mut scores) = (self.fills.get(member.term.index()), priors.clone());
            for &(slot, count) in fills {
                for (score, log) in scores.iter_mut().zip(&columns[slot as usize]) {
                    *score += count as f32 * log;
                }
            }
            let best = scores.iter().position_max_by(|a, b| a.total_cmp(b));
            member.group = best.filter(|_| !fills.is_empty()).map_or(member.group, |b| live[b].0);
        });
    }

    /// Merges groups until the rest are kinds. Returns where each went.
    fn merge(&mut self, members: &mut [Member]) -> Vec<usize> {
        let renamed = self.merge_above(SAME_KIND, members);
        let profiles = self.profiles(members);
        let (mut main, mut total) = (0.0, 0.0);
        for slot in self.generic.iter().positions(|generic| !generic) {
            let counts = profiles.iter().map(|profile| profile.by_slot[slot]);
            (main, total) =
                (main + counts.clone().fold(0.0, f64::max), total + counts.sum::<f64>());
        }
        if main >= PURE * total {
            return renamed;
        }
        let again = self.merge_above(SAME_KIND / 2.0, members);
        renamed.into_iter().map(|group| again[group]).collect()
    }

    /// Merges the groups that overlap by `enough`, the most alike first.
    fn merge_above(&mut self, enough: f64, members: &mut [Member]) -> Vec<usize> {
        let mut profiles = self.profiles(members);
        let mut renamed = (0..profiles.len()).collect_vec();
        let mut live = profiles.iter().positions(|profile| profile.members > 0.0).collect_vec();
        let pair = |profiles: &[Profile], a: usize, b: usize| {
            profiles[a]
                .reason_to_join(&profiles[b], enough)
                .map(|reason| (reason, a.min(b), a.max(b)))
        };
        let pairs = live.iter().copied().array_combinations();
        let mut pairs = pairs.filter_map(|[a, b]| pair(&profiles, a, b)).collect_vec();
        loop {
            pairs.retain(|&(_, a, b)| !(self.pinned[a] && self.pinned[b]));
            let Some(&(_, kept, gone)) = pairs.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            profiles[kept] = profiles[kept].joined(&profiles[gone]);
            self.pinned[kept] |= self.pinned[gone];
            renamed.iter_mut().filter(|group| **group == gone).for_each(|group| *group = kept);
            live.retain(|&group| group != gone);
            pairs.retain(|&(_, a, b)| ![a, b].iter().any(|&group| group == kept || group == gone));
            let others = live.iter().filter(|&&other| other != kept);
            pairs.extend(others.filter_map(|&other| pair(&profiles, kept, other)));
        }
        members.iter_mut().for_each(|member| member.group = renamed[member.group]);
        renamed
    }
}

impl Profile {
    fn joined(&self, other: &Profile) -> Profile {
        Profile {
            by_slot: self.by_slot.iter().zip(&other.by_slot).map(|(a, b)| a + b).collect(),
            occurrences: self.occurrences + other.occurrences,
            members: self.members + other.members,
        }
    }

    /// How alike two groups are, if they should be one kind.
    fn reason_to_join(&self, other: &Profile, enough: f64) -> Option<f64> {
        let slots = || self.by_slot.iter().zip(&other.by_slot);
        let smaller = self.occurrences.min(other.occurrences);
        let overlap = slots().map(|(a, b)| a.min(*b)).sum::<f64>() / smaller.max(1.0);
        let saves_bits = || {
            let mixed: f64 = slots().map(|(&a, &b)| nits_to_tell_apart(a, b)).sum();
            nits_to_tell_apart(self.occurrences, other.occurrences) - mixed
                > nits_to_tell_apart(self.members, other.members)
        };
        let both_few = self.occurrences.max(other.occurrences) < FEW_OCCURRENCES;
        let related = overlap > DISJOINT && (smaller < FEW_OCCURRENCES || !saves_bits());
        // Of two groups that each hold all of a third's slots, the one that is more like it wins.
        let likeness = || {
            let shares = slots().map(|(a, b)| (a / self.occurrences).min(b / other.occurrences));
            if smaller > 0.0 { shares.sum() } else { 0.0 }
        };
        (overlap >= enough || both_few || related).then(likeness)
    }
}

fn nits_to_tell_apart(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * (b / a).ln_1p() + b * (a / b).ln_1p() }
}
