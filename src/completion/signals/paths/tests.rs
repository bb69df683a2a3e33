use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::completion::signals::step::Hidden;
use crate::graph::{Fact, Kb, TermId};
use crate::job::task_rng;

/// A few facts of two pair relations and a triple relation, over seven terms.
fn facts() -> impl Strategy<Value = Vec<Fact>> {
    prop::collection::vec((0..3usize, prop::array::uniform3(0..7u8)), 1..25).prop_map(|facts| {
        let fact = |&(predicate, args): &(usize, [u8; 3])| {
            Fact::new(
                ["p", "q", "t"][predicate],
                &args.map(|arg| format!("e{arg}"))[..2 + predicate / 2],
            )
        };
        facts.iter().map(fact).collect()
    })
}

/// Without a schema every slot holds entities.
fn all_entities(facts: &[Fact]) -> Kb {
    Kb { graph: Graph::from_facts(facts), ..Kb::default() }
}

/// By end, the number of ways to follow some steps over distinct terms, found by reading every fact.
fn trails(
    graph: &Graph,
    steps: &[Step],
    passed: &mut Vec<TermId>,
    ends: &mut BTreeMap<TermId, usize>,
) {
    let here = *passed.last().unwrap();
    let Some((step, rest)) = steps.split_first() else {
        return *ends.entry(here).or_default() += 1;
    };
    let (from, to) = (graph.slot(step.from()), graph.slot(step.to()));
    for args in graph.rows(from.relation) {
        if args[from.position] == here && !passed.contains(&args[to.position]) {
            passed.push(args[to.position]);
            trails(graph, rest, passed, ends);
            passed.pop();
        }
    }
}

fn ends(graph: &Graph, body: &Body, source: TermId) -> BTreeMap<TermId, usize> {
    let mut ends = BTreeMap::new();
    trails(graph, &body[..length(body)], &mut vec![source], &mut ends);
    ends
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_walk_finds_every_trail(facts in facts(), picks in prop::collection::vec(prop::collection::vec(0..99usize, 1..4), 1..30)) {
        let kb = all_entities(&facts);
        let graph = &kb.graph;
        let steps: Vec<_> = graph.relations().flat_map(|id| Step::all(&kb, id)).collect();
        let body = |picks: &Vec<usize>| std::array::from_fn(|i| picks.get(i).map_or(Step::NONE, |pick| steps[pick % steps.len()]));
        let mut rules = Rules::of_bodies(graph, 1, picks.iter().map(body));
        rules.trie.iter_mut().for_each(|rule| rule.counts.predicted = 1);
        let mut walker = Walker::new(graph);
        for source in graph.terms() {
            let mut found = vec![BTreeMap::new(); rules.trie.len()];
            walker.walk(graph, &rules, source, Hidden::NOTHING, |fired| {
                let count = |strength: f32| (strength * strength).round() as usize;
                found[fired.rule] = fired.ends.iter().map(|(end, reach)| (end, count(reach.strength()))).collect();
            });
            for (index, found) in found.iter().enumerate() {
                prop_assert_eq!(found, &ends(graph, &rules.body(index), source));
            }
        }
    }

    #[test]
    fn a_small_relations_counts_are_exact(facts in facts()) {
        let kb = all_entities(&facts);
        let graph = &kb.graph;
        for head in graph.relations().filter(|&id| graph.relation(id).arity == 2).flat_map(|id| Step::all(&kb, id)) {
            let rules = Rules::learn(&kb, head, 7, 100_000, &mut task_rng(0, &[]));
            prop_assert!(rules.is_sound(graph));
            for (body, rule) in rules.iter() {
                let mut counts = Counts::default();
                for source in graph.terms().filter(|&term| graph.degree_in(term, head.from()) > 0) {
                    for end in ends(graph, &body, source).into_keys() {
                        counts.count(head.follow(graph, source).any(|answer| answer == end));
                    }
                }
                prop_assert_eq!(rule.counts, counts);
            }
        }
    }
}
