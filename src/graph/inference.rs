//! Works out what each slot holds from its terms. `docs/input.md` states the rules for users.

use itertools::Itertools;
use rayon::prelude::*;

use super::names::{local_name, path_names};
use super::{
    Decisions, Graph, Quantity, RelationId, Role, Schema, SchemaSettings, SlotId, SlotInfo, TermId,
    lexical_form,
};

/// Local names of the predicates that label things by convention, best first.
const LABEL_NAMES: [&str; 5] = ["prefLabel", "label", "name", "names", "title"];
/// Terms examined in a slot.
const SAMPLE: usize = 512;
/// The most states that a slot of categories has.
const MOST_CATEGORIES: usize = 64;
/// The share of a slot's terms that must have a property for the slot to have it.
const NEARLY_ALL: f64 = 0.9;
/// Below this many facts, the number of distinct terms says nothing.
const FEW_FACTS: usize = 8;

/// The measurements of one slot from which its role follows.
#[derive(Default)]
struct Profile {
    facts: usize,
    distinct: usize,
    /// Whether the other arguments nearly always determine this one.
    single_valued: bool,
    /// Distinct terms, evenly spaced by id.
    sample: Vec<TermId>,
}

impl Profile {
    fn share(&self, test: impl Fn(TermId) -> bool) -> f64 {
        self.sample.iter().filter(|&&term| test(term)).count() as f64
            / self.sample.len().max(1) as f64
    }

    fn mostly_unique(&self) -> bool {
        self.facts < FEW_FACTS || self.distinct * 2 > self.facts
    }
}

/// The different terms among `count` occurrences, in order.
fn distinct(occurrences: impl Iterator<Item = TermId>, count: usize, terms: usize) -> Vec<TermId> {
    if count * 32 < terms {
        return occurrences.sorted_unstable().dedup().collect();
    }
    let mut seen = vec![false; terms];
    occurrences.for_each(|term| seen[term.index()] = true);
    seen.into_iter().positions(|seen| seen).map(|id| TermId(id as u32)).collect()
}

fn profiles(graph: &Graph, relation: RelationId) -> Vec<Profile> {
    let (facts, arity) = (graph.count(relation), graph.relation(relation).arity);
    let column = |position: usize| {
        let terms =
            distinct(graph.rows(relation).map(|args| args[position]), facts, graph.term_count());
        let sample = terms.iter().copied().step_by(terms.len().div_ceil(SAMPLE).max(1)).collect();
        Profile { facts, distinct: terms.len(), single_valued: false, sample }
    };
    let mut profiles: Vec<_> = (0..arity).map(column).collect();
    for position in 1..arity {
        let contexts = if arity == 2 {
            profiles[0].distinct
        } else {
            let context = |args: &[TermId]| {
                std::hash::BuildHasher::hash_one(
                    &rustc_hash::FxBuildHasher,
                    (&args[..position], &args[position + 1..]),
                )
            };
            graph.rows(relation).map(context).sorted_unstable().dedup().count()
        };
        profiles[position].single_valued = contexts as f64 >= NEARLY_ALL * facts as f64;
    }
    profiles
}

struct Inference<'a> {
    graph: &'a Graph,
    profiles: Vec<Profile>,
}

impl Schema {
    /// Reads every slot of a graph. The cost is linear in the facts.
    pub fn infer(graph: &Graph, decisions: &Decisions, settings: &SchemaSettings) -> Schema {
        let relations = (0..graph.relation_count() as u32).into_par_iter();
        let profiles = relations.flat_map_iter(|id| profiles(graph, RelationId(id))).collect();
        let inference = Inference { graph, profiles };

        let mut infos: Vec<SlotInfo> =
            graph.slots().map(|slot| inference.literal_info(slot, decisions, settings)).collect();
        inference.find_numbered_entities(&mut infos);
        inference.find_categories(&mut infos);

        let rank = |slot| label_rank(graph.predicate(graph.slot(slot).relation), settings);
        let naming = graph
            .slots()
            .filter(|slot| infos[slot.index()].names)
            .sorted_by_key(|&slot| rank(slot).unwrap_or(usize::MAX));
        let entities = inference.entities(&infos, |_| true).into_iter().filter(|&is| is).count();
        Schema {
            naming: naming.collect(),
            path_names: path_names(graph),
            entities,
            slots: infos,
            aliases: Default::default(),
        }
    }
}

/// Where a predicate stands among those that give labels.
fn label_rank(predicate: &str, settings: &SchemaSettings) -> Option<usize> {
    let chosen = &settings.label_predicates;
    let known =
        || LABEL_NAMES.iter().position(|name| name.eq_ignore_ascii_case(local_name(predicate)));
    chosen.iter().position(|name| name == predicate).or_else(|| Some(chosen.len() + known()?))
}

impl Inference<'_> {
    fn quoted_share(&self, slot: SlotId) -> f64 {
        self.profiles[slot.index()].share(|term| self.graph.text(term).starts_with('"'))
    }

    /// The role as far as a slot's own spellings tell: labels, quantities, or else entities.
    fn literal_info(
        &self,
        slot: SlotId,
        decisions: &Decisions,
        settings: &SchemaSettings,
    ) -> SlotInfo {
        let (graph, profile, place) =
            (self.graph, &self.profiles[slot.index()], self.graph.slot(slot));
        let (relation, predicate) =
            (graph.relation(place.relation), graph.predicate(place.relation));
        let quantities =
            profile.sample.iter().filter_map(|&term| Quantity::parse(graph.text(term)));
        let units = quantities.counts_by(|quantity| quantity.unit);
        let unit =
            units.iter().max_by_key(|&(unit, count)| (count, unit)).map_or("", |(unit, _)| unit);
        // One marker such as "n/a" among a few distinct numbers does not make them names.
        let numbers = units.values().sum::<usize>();
        let numeric = numbers as f64 >= NEARLY_ALL * profile.sample.len() as f64
            || (numbers >= 3 && numbers + 1 == profile.sample.len());

        let quoted = self.quoted_share(slot) >= NEARLY_ALL;
        // KIF writes `(names "Peru" Peru)`, so the label is second unless only the first is quoted.
        let label_first =
            || self.quoted_share(relation.slot(0)) > self.quoted_share(relation.slot(1));
        let label_place = relation.arity == 2 && place.position == usize::from(!label_first());
        let rank = label_rank(predicate, settings).filter(|_| label_place);
        // A column of classes is often called "label": only a chosen predicate may repeat itself.
        let labelling = rank
            .is_some_and(|rank| rank < settings.label_predicates.len() || profile.mostly_unique());

        let found = if labelling {
            Role::Labels
        } else if numeric && (place.position > 0 || quoted || !unit.is_empty()) {
            Role::Quantities
        } else if quoted
            && place.position > 0
            // Where the subjects are quoted too, quotes are only how this KB writes names.
            && self.quoted_share(relation.slot(0)) < NEARLY_ALL
            && (profile.mostly_unique() || profile.distinct > MOST_CATEGORIES)
        {
            Role::Labels
        } else {
            Role::Entities
        };
        let chosen = decisions.roles.get(&(predicate.to_owned(), place.position)).copied();
        let role = chosen.unwrap_or(found);
        SlotInfo {
            role,
            overridden: chosen.is_some(),
            distinct: profile.distinct,
            unit: if role == Role::Quantities { unit.to_owned() } else { String::new() },
            names: role == Role::Labels && relation.arity == 2 && (labelling || chosen.is_some()),
            example: profile.sample.first().copied(),
        }
    }

    /// Turns slots of whole numbers that are really names, as in WN18RR, back into entities.
    fn find_numbered_entities(&self, infos: &mut [SlotInfo]) {
        let graph = self.graph;
        let digits = |term: TermId| graph.text(term).bytes().all(|byte| byte.is_ascii_digit());
        let subject_slots: Vec<_> = graph
            .relations()
            .map(|id| graph.relation(id).slot(0))
            .filter(|slot| infos[slot.index()].role == Role::Entities)
            .collect();
        let mut is_subject = vec![false; graph.term_count()];
        for slot in
            subject_slots.iter().filter(|slot| self.profiles[slot.index()].share(digits) > 0.0)
        {
            graph
                .rows(graph.slot(*slot).relation)
                .for_each(|args| is_subject[args[0].index()] = true);
        }
        let whole = |term: TermId| graph.text(term).parse::<u64>().ok();
        let subjects =
            (0..graph.term_count() as u32).map(TermId).filter(|term| is_subject[term.index()]);
        let names: Vec<u64> = subjects.filter_map(whole).collect();
        // Where subjects are numbered densely, as rows often are, any small number names one by chance.
        let chance = names
            .iter()
            .minmax()
            .into_option()
            .map_or(0.0, |(low, high)| names.len() as f64 / ((high - low) as f64 + 1.0));

        let candidates = |infos: &[SlotInfo]| -> Vec<usize> {
            let open = |info: &SlotInfo| info.role == Role::Quantities && !info.overridden;
            (0..infos.len())
                .filter(|&i| open(&infos[i]) && self.profiles[i].share(digits) >= 1.0)
                .collect()
        };
        let hits = |profile: &Profile| profile.share(|term| is_subject[term.index()]);
        let mut linked_by_number = false;
        for index in candidates(infos) {
            let profile = &self.profiles[index];
            let padded = profile
                .share(|term| graph.text(term).len() > 2 && graph.text(term).starts_with('0'))
                > 0.1;
            let many_valued =
                !profile.single_valued && profile.distinct > FEW_FACTS && !names.is_empty();
            if padded || many_valued || (chance < 0.1 && hits(profile) >= 0.3) {
                infos[index].role = Role::Entities;
                linked_by_number |= hits(profile) >= 0.3;
            }
        }
        for index in candidates(infos) {
            if linked_by_number && hits(&self.profiles[index]) >= 0.5 {
                infos[index].role = Role::Entities;
            }
        }
    }

    /// Finds the single-valued slots of a few repeated terms that have no facts of their own.
    fn find_categories(&self, infos: &mut [SlotInfo]) {
        let graph = self.graph;
        let few_states = |index: usize| {
            let (info, profile) = (&infos[index], &self.profiles[index]);
            let most = match info.role {
                Role::Entities => MOST_CATEGORIES,
                // Two numbers, such as 0 and 1, are flags.
                Role::Quantities => 2,
                Role::Categories | Role::Labels => 0,
            };
            !info.overridden
                && profile.single_valued
                && profile.distinct <= most
                && !profile.mostly_unique()
        };
        let candidate: Vec<bool> = (0..infos.len()).map(few_states).collect();
        if !candidate.contains(&true) {
            return;
        }
        let is_entity = self.entities(infos, |slot| !candidate[slot.index()]);
        for (index, info) in infos.iter_mut().enumerate().filter(|&(index, _)| candidate[index]) {
            let literal = |term| lexical_form(graph.text(term)) != graph.text(term);
            if info.role == Role::Quantities
                || self.profiles[index].share(|t| is_entity[t.index()] && !literal(t)) < 0.5
            {
                (info.role, info.unit) = (Role::Categories, String::new());
            }
        }
    }

    /// For each term, whether it is in one of the `counted` slots of entities. Having a label is not enough.
    fn entities(&self, infos: &[SlotInfo], counted: impl Fn(SlotId) -> bool) -> Vec<bool> {
        let graph = self.graph;
        let mut is_entity = vec![false; graph.term_count()];
        for id in graph.relations() {
            let relation = graph.relation(id);
            let role = |slot: SlotId| infos[slot.index()].role;
            if relation.arity == 2 && relation.slots().any(|slot| role(slot) == Role::Labels) {
                continue;
            }
            for (position, slot) in relation.slots().enumerate() {
                if role(slot) == Role::Entities && counted(slot) {
                    graph.rows(id).for_each(|args| is_entity[args[position].index()] = true);
                }
            }
        }
        is_entity
    }
}
