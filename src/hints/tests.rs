use std::collections::HashMap;

use itertools::Itertools;
use rand::RngExt;

use super::oracle::verify;
use super::*;
use crate::graph::Fact;
use crate::job::task_rng;

/// Entities `e0`, `e1`, … and the facts that `about` gives for each, as words.
struct World {
    kb: Kb,
    entities: Vec<TermId>,
}

impl World {
    fn new(count: usize, mut about: impl FnMut(usize) -> Vec<String>) -> World {
        let mut facts = Vec::new();
        for number in 0..count {
            for line in about(number).into_iter().chain(["thing x".into()]) {
                let spell =
                    |word: &str| if word == "x" { format!("e{number}") } else { word.into() };
                let words = line.split(' ').map(spell).collect_vec();
                facts.push(Fact::new(&words[0], &words[1..]));
            }
        }
        let kb: Kb = facts.iter().collect();
        let entities = (0..count).map(|n| kb.graph.term(&format!("e{n}")).unwrap()).collect();
        World { kb, entities }
    }

    fn those(&self, test: impl Fn(usize) -> bool) -> Vec<TermId> {
        (0..self.entities.len()).filter(|&n| test(n)).map(|n| self.entities[n]).collect()
    }

    /// The hints of a target, each checked against the facts.
    fn hints_with(&self, target: Target, groups: &[(&str, &[TermId])]) -> Vec<Hint> {
        let named = || groups.iter().map(|&(id, members)| (id.to_owned(), members));
        let (kb, job) = (&self.kb, Job::<()>::unattended(0));
        let hints = describe(kb, &self.entities, &[target], &Groups::new(named()), &job);
        let hints = hints.unwrap().remove(0);
        let sets: HashMap<_, _> =
            named().map(|(id, set)| (id, set.iter().copied().collect())).collect();
        hints.iter().for_each(|hint| verify(kb, hint, &self.entities, target.members, &sets));
        assert!(hints.is_sorted_by(|a, b| a.counts.phi() >= b.counts.phi()));
        hints
    }

    fn hints(&self, test: impl Fn(usize) -> bool) -> Vec<Hint> {
        self.hints_with(self.those(test)[..].into(), &[])
    }

    /// The text of the best hint, which must be perfect.
    fn exact(&self, test: impl Fn(usize) -> bool) -> String {
        let best = &self.hints(test)[0];
        assert!(best.counts.phi() > 0.999_999, "{best:?}");
        best.text(&self.kb, &str::to_owned)
    }
}

fn when(test: bool, fact: &str) -> Option<String> {
    test.then(|| fact.to_owned())
}

fn menagerie() -> World {
    World::new(420, |n| {
        let always = [
            format!("colour x {}", ["red", "green", "blue", "grey", "pink"][n % 5]),
            format!("weight x {}.5", 3 * n),
            format!("share x farming {} y1996", n % 7 * 10 + 1),
            format!("share x industry {} y1996", n % 11 * 7),
        ];
        let some = [when(n % 2 == 0, "flies x"), when(n % 3 == 0, "hunts e1 x")];
        let meals = (0..n % 4).map(|meal| format!("eats x food{}", (n / 4 + meal) % 90));
        always.into_iter().chain(some.into_iter().flatten()).chain(meals).collect()
    })
}

#[test]
fn every_form_of_condition_is_found() {
    let world = menagerie();
    assert_eq!(world.exact(|n| n % 2 == 0), "flies(x)");
    assert_eq!(world.exact(|n| n % 2 == 1), "not flies(x)");
    assert_eq!(world.exact(|n| n % 3 == 0), "hunts(_, x)");
    assert_eq!(world.exact(|n| n % 5 == 1), "colour(x, green)");
    assert_eq!(world.exact(|n| n % 4 >= 2), "eats(x, _) 2+ times");
    assert_eq!(world.exact(|n| n >= 100), "weight(x, ≥ 300)");
    assert_eq!(world.exact(|n| n % 7 < 3), "share(x, farming, ≤ 30, _)");
}

#[test]
fn conditions_combine() {
    let world = menagerie();
    assert_eq!(world.exact(|n| n % 3 == 0 && n % 2 == 1), "hunts(_, x) and not flies(x)");
    assert_eq!(world.exact(|n| (100..200).contains(&n)), "weight(x, ≤ 600) and weight(x, ≥ 300)");
    assert_eq!(
        world.exact(|n| (n % 5 == 0 || n % 3 == 0) && n % 2 == 0),
        "(hunts(_, x) or colour(x, red)) and flies(x)"
    );
}

#[test]
fn a_group_describes_a_set_unless_that_is_circular() {
    let world = World::new(400, |n| vec![format!("knows x e{}", (n + 2) % 400)]);
    let even = world.those(|n| n % 2 == 0);
    let groups = [("g", &even[..])];
    let hints = world.hints_with(even[..].into(), &groups);
    assert_eq!(hints[0].text(&world.kb, &|id| format!("the {id}")), "knows(x, some [the g])");
    assert_eq!(world.hints_with(Target { members: &even, circular: &["g".into()] }, &groups), []);
}

/// Random facts of several arities, with skewed constants and numbers.
fn noise(seed: u64, count: usize) -> World {
    let mut rng = task_rng(seed, &[]);
    World::new(count, |_| {
        let mut skewed = |range: usize| (rng.random::<f64>().powi(3) * range as f64) as usize;
        let mut facts = vec![
            format!("size x {}.5", skewed(1000)),
            format!("colour x c{}", skewed(6)),
            format!("sold x e{} {}.5", skewed(4), skewed(50)),
        ];
        facts.extend((0..skewed(12)).map(|_| format!("p{} x e{}", skewed(5), skewed(count))));
        facts
    })
}

#[test]
fn random_sets_get_no_hints() {
    for (seed, count) in [(1, 12), (2, 40), (3, 150), (4, 1500)] {
        let (world, mut rng) = (noise(seed, count), task_rng(seed, &[1]));
        let mut draw =
            |share| world.entities.iter().copied().filter(|_| rng.random_bool(share)).collect();
        let sets: Vec<Vec<TermId>> =
            [0.5, 0.2, 0.05].repeat(8).into_iter().map(&mut draw).collect();
        let targets = sets.iter().map(|set| Target::from(&set[..])).collect_vec();
        let group = draw(0.3);
        let groups = Groups::new([("g".to_owned(), &group[..])]);
        let hints =
            describe(&world.kb, &world.entities, &targets, &groups, &Job::<()>::unattended(0));
        assert_eq!(hints.unwrap().concat(), [], "{count} entities");
    }
}

#[test]
fn the_figures_of_imperfect_hints_follow_from_the_facts() {
    let mut checked = 0;
    for seed in 0..12 {
        let (world, mut rng) = (noise(seed, 300), task_rng(seed, &[1]));
        let graph = &world.kb.graph;
        let group = world.those(|n| n % 3 == 0);
        let leaning = |&entity: &TermId| {
            let friends =
                graph.links(entity).filter(|link| group.contains(&link.args[link.args.len() - 1]));
            let score = if seed % 2 == 0 { friends.count() * 3 } else { graph.degree(entity) };
            score + rng.random_range(0..4) > 7
        };
        let members = world.entities.iter().copied().filter(leaning).collect_vec();
        let hints = world.hints_with(members[..].into(), &[("g", &group)]);
        assert!(hints.iter().all(|hint| hint.bits_saved().0 >= chance::MARGIN - 1e-6));
        checked += hints.len();
    }
    assert!(checked > 30, "only {checked} hints");
}

#[test]
fn a_rare_set_in_a_sampled_universe_is_described_exactly() {
    let rare = |n: usize| n.is_multiple_of(1000);
    let world = World::new(40_000, |n| {
        [when(n % 2 == 0, "even x"), when(rare(n) || n == 2, "rare x")]
            .into_iter()
            .flatten()
            .collect()
    });
    let best = &world.hints(rare)[0];
    assert_eq!(best.text(&world.kb, &str::to_owned), "rare(x)");
    assert_eq!((best.counts.hits, &best.outsiders[..]), (40, &world.entities[2..3]));
}

#[test]
fn trivial_sets_get_no_hints() {
    let world = menagerie();
    assert_eq!(
        [world.hints(|_| true), world.hints(|_| false), world.hints(|n| n == 7)],
        [[], [], []]
    );
    let nobody = [Target::from(&[][..])];
    let hints =
        describe(&Kb::default(), &[], &nobody, &Groups::default(), &Job::<()>::unattended(0));
    assert_eq!(hints, Ok(vec![vec![]]));
}

#[test]
fn sets_that_one_predicate_tells_apart_restate_it() {
    let world = menagerie();
    let restates = |test: fn(usize) -> bool| {
        let sets = [world.hints(test), world.hints(|n| !test(n))];
        restated(&world.kb, sets.iter().map(Vec::as_slice)).map(|id| world.kb.graph.predicate(id))
    };
    assert_eq!(restates(|n| n % 5 < 2), Some("colour"));
    assert_eq!(restates(|n| n % 5 == 0 && n % 2 == 0), None);
}

#[test]
fn a_name_outlasts_a_slip_that_would_have_kept_it_from_being_chosen() {
    let world = menagerie();
    let mut hints = world.hints(|n| n % 5 == 0);
    hints.truncate(1);
    hints[0].counts.members = 2 * hints[0].counts.hits + 1;
    let name = |former| name_siblings(&world.kb, [(&hints[..], former)]).remove(0);
    assert_eq!([name(None), name(Some("colour: red"))], [None, Some("colour: red".into())]);
}

#[test]
fn siblings_get_short_and_different_names() {
    let world = menagerie();
    let red_or_green = world.hints(|n| n % 5 < 2);
    let sets = [&red_or_green[..], &red_or_green[..1], &world.hints(|n| n >= 100), &[]];
    let named = name_siblings(&world.kb, sets.map(|hints| (hints, None)));
    let named = named.iter().map(Option::as_deref).collect_vec();
    assert_eq!(named, [Some("colour: red or green"), None, Some("weight ≥ 300"), None]);
}
