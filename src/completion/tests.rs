//! Tests of completion as a whole, on small KBs whose right answers are plain.

use std::sync::LazyLock;

use itertools::Itertools;

use super::*;
use crate::graph::{Decision, Fact, Kb, Verdict};
use crate::job::Job;

/// `"p a _"`, where `_` is a blank.
fn fact(text: &str) -> Fact {
    let terms = text.split(' ').map(|term| if term == "_" { "" } else { term }).collect_vec();
    Fact::new(terms[0], &terms[1..])
}

fn learnt(facts: impl IntoIterator<Item = String>) -> (Kb, Completer) {
    let kb: Kb = facts.into_iter().map(|text| fact(&text)).collect_vec().iter().collect();
    let completer = Completer::learn(&kb, None, None, &Job::unattended(0)).unwrap();
    (kb, completer)
}

/// Couples with a child each, and three people who are unmarried. One fact of each sort is left out.
fn village() -> impl Iterator<Item = String> {
    let household = |i: usize| {
        let (town, tongue) =
            [("york", "english"), ("rome", "italian"), ("oslo", "norwegian")][i % 3];
        let family = [
            format!("wife m{i} w{i}"),
            format!("husband w{i} m{i}"),
            format!("father c{i} m{i}"),
            format!("mother c{i} w{i}"),
        ];
        let rest = [
            format!("wed m{i} w{i} church{}", i % 4),
            format!("feast church{} m{i} w{i}", i % 4),
            format!("height m{i} {}", 160 + 15 * (i % 3) + i % 4),
        ];
        let homes = [
            format!("lives m{i} {town}"),
            format!("speaks m{i} {tongue}"),
            format!("lives w{i} {town}"),
        ];
        family
            .into_iter()
            .chain(rest)
            .chain(homes)
            .chain(i.is_multiple_of(3).then(|| format!("drinksTea m{i}")))
    };
    let absent = [
        "wife m0 w0",
        "mother c1 w1",
        "speaks m2 norwegian",
        "wed m3 w3 church3",
        "height m5 191",
        "drinksTea m6",
    ];
    let single = (0..3).flat_map(|i| [format!("lives s{i} york"), format!("speaks s{i} english")]);
    (0..21).flat_map(household).chain(single).filter(move |fact| !absent.contains(&fact.as_str()))
}

static VILLAGE: LazyLock<(Kb, Completer)> = LazyLock::new(|| learnt(village()));

fn taught(kb: &Kb) -> Sources<'_> {
    Sources::new(kb, Some(&VILLAGE.1), None)
}

fn edited(added: &[&str], removed: &[&str]) -> Kb {
    let [added, removed] =
        [added, removed].map(|facts| facts.iter().map(|text| fact(text)).collect_vec());
    Kb { graph: VILLAGE.0.graph.with_facts(&added, &removed), ..VILLAGE.0.clone() }
}

fn complete(sources: Sources, pattern: &str, top: usize) -> (Pattern, Completion) {
    let pattern = Pattern::find(sources.kb, &fact(pattern)).0.unwrap();
    let completion =
        sources.oracle().complete(&pattern, &Wish { explained: top, ..Wish::top(top) });
    (pattern, completion)
}

fn answers(sources: Sources, pattern: &str, top: usize) -> Vec<Fact> {
    let (pattern, completion) = complete(sources, pattern, top);
    let spell =
        |found: &Candidate| sources.kb.graph.spell(found.relation, &pattern.filled(found).unwrap());
    completion.candidates.iter().map(spell).collect()
}

fn score(sources: Sources, text: &str) -> f64 {
    let (relation, args) = sources.kb.graph.resolve(&fact(text)).unwrap();
    sources.oracle().score(relation, &args, true).probability
}

/// The first `top` missing facts of the whole KB, and as many suspects.
fn reviews(sources: Sources, top: usize) -> [Vec<Fact>; 2] {
    let relations = sources.kb.evidence().collect_vec();
    let scope = Scope { relations: &relations, term: None, top, explained: top, check: &|| Ok(()) };
    [sources.missing(scope), sources.suspect(scope)].map(|review| {
        let facts = review.unwrap().facts;
        assert!(facts.iter().all(|fact| (0.0..=1.0).contains(&fact.probability)), "{facts:?}");
        facts.iter().map(|fact| sources.kb.graph.spell(fact.relation, &fact.args)).collect()
    })
}

fn decided(kb: &Kb, text: &str, verdict: Verdict) -> Kb {
    let mut kb = kb.clone();
    kb.decisions.apply(Decision::Verdict { fact: fact(text), verdict: Some(verdict) });
    kb
}

#[test]
fn any_blank_of_any_fact_is_filled() {
    let cases = [
        ("wife m0 w0", &["wife m0 _", "wife _ w0", "_ m0 w0", "_ m0 _", "wife _ _"][..]),
        ("mother c1 w1", &["mother c1 _", "_ c1 _"]),
        ("speaks m2 norwegian", &["speaks m2 _"]),
        ("wed m3 w3 church3", &["wed m3 w3 _", "wed _ w3 church3", "wed m3 _ _"]),
    ];
    for (answer, patterns) in cases {
        for pattern in patterns {
            assert_eq!(answers(taught(&VILLAGE.0), pattern, 1), [fact(answer)], "{pattern}");
        }
    }
    assert!(answers(taught(&VILLAGE.0), "drinksTea _", 4).contains(&fact("drinksTea m6")));
}

#[test]
fn there_are_answers_before_anything_is_learnt() {
    let untaught = Sources::new(&VILLAGE.0, None, None);
    for (pattern, answer) in [
        ("wife m0 _", "wife m0 w0"),
        ("mother c1 _", "mother c1 w1"),
        ("speaks m2 _", "speaks m2 norwegian"),
        ("wed m3 w3 _", "wed m3 w3 church3"),
    ] {
        assert_eq!(answers(untaught, pattern, 1), [fact(answer)]);
    }
}

#[test]
fn a_quantity_gets_an_interval_from_its_entitys_other_facts() {
    let Estimate { value, low, high, .. } =
        complete(taught(&VILLAGE.0), "height m5 _", 1).1.estimate.unwrap();
    assert!(value > 185.0 && low <= 191.0 && 191.0 <= high, "{low} {value} {high}");
}

#[test]
fn facts_terms_and_predicates_newer_than_the_completer_are_evidence() {
    let kb = edited(
        &["husband eve adam", "lives adam rome", "spouse m1 w1", "spouse m2 w2", "spouse m3 w3"],
        &[],
    );
    for (pattern, answer) in [
        ("wife adam _", "wife adam eve"),
        ("speaks adam _", "speaks adam italian"),
        ("spouse m4 _", "spouse m4 w4"),
    ] {
        assert_eq!(answers(taught(&kb), pattern, 1), [fact(answer)]);
    }
    let kb =
        edited(&[], &["husband w0 m0", "father c0 m0", "wed m0 w0 church0", "feast church0 m0 w0"]);
    assert!(score(taught(&kb), "wife m0 w0") < 0.2 * score(taught(&VILLAGE.0), "wife m0 w0"));
}

#[test]
fn reasons_cite_stored_facts_and_true_counts() {
    let kb = &VILLAGE.0;
    for pattern in
        ["wife m0 _", "lives _ york", "wed m3 w3 _", "speaks m2 _", "drinksTea _", "_ c1 _"]
    {
        for candidate in complete(taught(kb), pattern, 5).1.candidates {
            assert!(!candidate.reasons.is_empty(), "{pattern}");
            let mut facts = candidate.reasons.iter().flat_map(|reason| &reason.facts);
            assert!(facts.all(|(relation, args)| kb.graph.contains(*relation, args)), "{pattern}");
        }
    }
    let first = complete(taught(kb), "mother c1 _", 1).1.candidates.remove(0).reasons.remove(0);
    assert!(
        first.rule.starts_with("mother(X, Y) ← father(X, A), ") && first.weight > 1.0,
        "{first:?}"
    );
    assert!(
        first.facts.len() == 2
            && first.counts.correct == first.counts.predicted
            && first.counts.correct >= 19,
        "{first:?}"
    );
}

#[test]
fn a_longer_list_only_adds_to_a_shorter_one_and_repeats_nothing() {
    let (kb, sources) = (&VILLAGE.0, taught(&VILLAGE.0));
    let [short, long] = [3, 60].map(|top| complete(sources, "lives _ york", top).1.candidates);
    assert_eq!(short, long[..3]);
    assert!(long.is_sorted_by(|a, b| a.probability >= b.probability));
    let facts = answers(sources, "lives _ york", 60);
    assert!(
        facts.iter().all_unique()
            && facts
                .iter()
                .filter_map(|fact| kb.graph.resolve(fact))
                .all(|(id, args)| !kb.graph.contains(id, &args))
    );
}

#[test]
fn the_unmarried_get_no_likely_spouse() {
    let sources = taught(&VILLAGE.0);
    let married = score(sources, "wife m0 w0");
    assert!(married > 0.5, "{married}");
    assert!((0..21).all(|i| score(sources, &format!("wife s0 w{i}")) < 0.05));
    assert!(score(sources, "wife m1 w2") < 0.05);
}

#[test]
fn a_pattern_with_no_answer_gets_no_likely_one() {
    let best = |pattern| complete(taught(&VILLAGE.0), pattern, 1).1.candidates[0].probability;
    assert!(best("wife m0 _") > 0.9 && best("mother c1 _") > 0.9);
    for pattern in ["wife w1 _", "mother c2 _", "father c3 _", "husband m4 _"] {
        assert!(best(pattern) < 0.5, "{pattern}: {}", best(pattern));
    }
}

#[test]
fn features_answer_where_no_rule_can() {
    use rand::RngExt;
    // Each of 600 people knows a few at random of the next of six tribes.
    let mut rng = crate::job::task_rng(0, &[]);
    let mut pair = |i: usize| [i % 600, rng.random_range(0..100) * 6 + (i + 1) % 6];
    let facts = (0..6000).map(|i| Fact::new("knows", &pair(i).map(|n| format!("p{n}"))));
    let kb: Kb = facts.collect_vec().iter().collect();
    let result =
        crate::interpret::learn(&kb, &Default::default(), None, &Job::unattended(0)).unwrap();
    let completer =
        Completer::learn(&kb, Some(&result.features), None, &Job::unattended(0)).unwrap();
    let sources = Sources { features: Some(&result), ..Sources::new(&kb, Some(&completer), None) };
    let tribe = |fact: &Fact| fact.args[1][1..].parse::<usize>().unwrap() % 6;
    assert!(answers(sources, "knows p0 _", 70).iter().all(|fact| tribe(fact) == 1));
    let candidates = complete(sources, "knows p0 _", 5).1.candidates;
    assert!(
        candidates.iter().flat_map(|found| &found.reasons).any(|reason| reason.signal == "feature")
    );
}

#[test]
fn reviews_find_gaps_and_mistakes_until_a_user_has_spoken() {
    let kb = edited(&["father c7 m8"], &["father c7 m7"]);
    let (gap, mistake) = (fact("mother c1 w1"), fact("father c7 m8"));
    let [missing, suspect] = reviews(taught(&kb), 20);
    assert!(missing.contains(&gap) && suspect[..3].contains(&mistake), "{missing:?} {suspect:?}");

    let checked = decided(&kb, "father c7 m8", Verdict::Confirmed);
    for refuted in ["mother c1 w1", "mother c1 _"] {
        let kb = decided(&checked, refuted, Verdict::False);
        let [missing, suspect] = reviews(taught(&kb), 20);
        assert!(!missing.contains(&gap) && !suspect.contains(&mistake), "{refuted}");
        assert!(!answers(taught(&kb), "mother _ w1", 50).contains(&gap), "{refuted}");
        assert_eq!(score(taught(&kb), "mother c1 w1"), 0.0, "{refuted}");
    }
}

#[test]
fn a_completer_is_the_same_on_one_thread_and_once_saved() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert!(pool.install(|| learnt(village()).1) == VILLAGE.1);
    assert!(
        postcard::from_bytes::<Completer>(&postcard::to_stdvec(&VILLAGE.1).unwrap()).unwrap()
            == VILLAGE.1
    );
}

#[test]
fn a_small_change_learns_its_own_rules_and_keeps_the_rest() {
    let kb = edited(&["spouse m1 w1", "spouse m2 w2"], &[]);
    let (old, new) =
        (&VILLAGE.1, Completer::learn(&kb, None, Some(&VILLAGE.1), &Job::unattended(0)).unwrap());
    assert!(std::sync::Arc::ptr_eq(&old.ranker, &new.ranker));
    assert_eq!(new.signals.rules.len(), old.signals.rules.len() + 2);
}

#[test]
fn degenerate_kbs_get_answers_within_bounds() {
    let many = |count: usize, fact: fn(usize) -> String| (0..count).map(fact).collect_vec();
    let cases = [
        (Vec::new(), None),
        (vec!["p a b".into()], Some("p b _")),
        (many(30, |i| format!("u{} e{}", i % 4, i / 2)), Some("u0 _")),
        (many(40, |i| format!("p e{i} e{i}")), Some("_ e1 _")),
        (many(60, |i| format!("p{i} a{i} b{i}")), Some("_ _ _")),
        (many(60, |i| format!("p hub e{i}")), Some("p hub _")),
        (
            many(30, |i| format!("size e{i} {}", ["7", "7", "inf", "1e308", "-1e308"][i % 5])),
            Some("size e1 _"),
        ),
        (
            many(12, |i| {
                format!("wide{}", (0..12).map(|k| format!(" e{}", (i * k + i) % 30)).join(""))
            }),
            None,
        ),
    ];
    for (facts, pattern) in cases {
        let (kb, completer) = learnt(facts);
        let sources = Sources::new(&kb, Some(&completer), None);
        assert_eq!(reviews(sources, 1)[1].len(), kb.graph.len().min(1));
        let Completion { candidates, estimate, .. } =
            pattern.map(|pattern| complete(sources, pattern, 5).1).unwrap_or_default();
        assert!(
            candidates.iter().all(|found| (0.0..=1.0).contains(&found.probability)),
            "{candidates:?}"
        );
        assert!(
            estimate
                .is_none_or(|estimate| estimate.low <= estimate.high && estimate.value.is_finite())
        );
    }
}
