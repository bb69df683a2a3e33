//! What a result answers, and what odd knowledge bases get.

use std::sync::LazyLock;

use super::*;

static PLANTED: LazyLock<(Kb, Features)> = LazyLock::new(|| {
    let kb: Kb = planted(0..36, 500, 1).iter().collect();
    let saved = postcard::to_stdvec(&learnt(&kb, &Settings::default(), None)).unwrap();
    (kb, postcard::from_bytes(&saved).unwrap())
});

fn number(kb: &Kb, term: TermId) -> usize {
    kb.graph.text(term)[1..].parse().unwrap()
}

#[test]
fn tables_read_as_the_planted_rules() {
    let (kb, found) = &*PLANTED;
    assert_eq!(found.features().count(), 2);
    let (feature, turns) =
        (planted_feature(kb, found, 3).unwrap(), kb.graph.find_relation("turns", 2).unwrap());
    let mut rows = found.patterns(kb, feature.id);
    rows.retain(|row| row.predicate == Predicate::Relation(turns));
    assert_eq!(rows.len(), 3);
    assert_eq!(rows.iter().map(|row| row.count).sum::<usize>(), kb.graph.count(turns));
    let args = kb.graph.rows(turns).next().unwrap();
    let used = found.patterns_of(kb, turns, args);
    assert!(
        used.iter().any(|used| rows
            .iter()
            .any(|row| (&row.cells, row.count) == (&used.cells, used.count)))
    );
}

#[test]
fn completions_are_the_probabilities_of_the_code() {
    let (kb, found) = &*PLANTED;
    let (turns, e0) = (term(kb, "turns"), term(kb, "e0"));
    let all = found.complete(kb, Some(turns), &[Some(e0), None], 100, |_, _| true);
    let chance = |c: &Candidate| found.probability(kb, c.relation, &c.args);
    let total: f64 = all.iter().map(chance).sum();
    assert_eq!(all.len(), 36);
    assert!(all.iter().all(|c| (c.share - chance(c) / total).abs() < 1e-9));
    assert!(all[..12].iter().all(|c| number(kb, c.args[1]) % 3 == 1));
}

#[test]
fn any_position_may_be_blank() {
    let (kb, found) = &*PLANTED;
    let known = |text: &str| kb.graph.term(text);
    let best = |[predicate, from, to]: [&str; 3]| {
        let is_new = |relation, args: &[TermId]| !kb.graph.contains(relation, args);
        let best =
            found.complete(kb, known(predicate), &[known(from), known(to)], 1, is_new).remove(0);
        assert!(is_new(best.relation, &best.args));
        (kb.graph.predicate(best.relation), number(kb, best.args[0]), number(kb, best.args[1]))
    };
    assert_eq!(best(["flips", "_", "e0"]).1 % 2, 1);
    let (predicate, from, to) = best(["_"; 3]);
    assert_eq!(
        (from + 1) % if predicate == "flips" { 2 } else { 3 },
        to % if predicate == "flips" { 2 } else { 3 }
    );
    let between =
        |to| found.complete(kb, None, &[known("e0"), known(to)], 1, |_, _| true)[0].relation;
    assert_eq!([between("e3"), between("e4")].map(|id| kb.graph.predicate(id)), ["flips", "turns"]);
}

#[test]
fn an_unseen_entity_is_placed_from_its_live_facts() {
    let (kb, found) = &*PLANTED;
    let added = parse("flips new e1; turns new e4; turns e2 new; flips e3 new; unheard lone e1");
    let kb = &Kb { graph: kb.graph.with_facts(&added, &[]), ..kb.clone() };
    let ids = |placed: &Placement| placed.values.iter().map(|held| held.value.id).collect_vec();
    let (new, like) =
        (found.place(kb, term(kb, "new")).unwrap(), found.place(kb, term(kb, "e0")).unwrap());
    assert_eq!((ids(&new), new.learnt, like.learnt), (ids(&like), false, true));
    assert!(new.values.iter().chain(&like.values).all(|held| held.firmness > 0.95));
    assert!(found.place(kb, term(kb, "lone")).is_none());
    let next =
        found.complete(kb, kb.graph.term("turns"), &[kb.graph.term("new"), None], 1, |_, _| true);
    assert_eq!(number(kb, next[0].args[1]) % 3, 1);
}

#[test]
fn categories_and_quantities_drive_a_feature() {
    let row = |i: usize| {
        let (weight, coat, diet) = [(i, "fur", "meat"), (1000 + i, "hide", "grass")][i % 2];
        parse(&format!("weight e{i} {weight}; coat e{i} {coat}; diet e{i} {diet}"))
    };
    let kb: Kb = (0..64).flat_map(row).collect_vec().iter().collect();
    let found = learnt(&kb, &Settings::default(), None);
    let cells = found.patterns(&kb, planted_feature(&kb, &found, 2).unwrap().id);
    let cells = cells.into_iter().map(|mut row| row.cells.remove(1)).collect_vec();
    assert!(cells.contains(&Cell::Categories(vec![term(&kb, "fur")])));
    assert!(cells.contains(&Cell::Quantities(vec![Interval { low: 1001.0, high: f64::INFINITY }])));
    let best =
        found.complete(&kb, kb.graph.term("weight"), &[kb.graph.term("e1"), None], 1, |_, _| true);
    assert!(kb.graph.text(best[0].args[1]).parse::<u32>().unwrap() > 1000);
}

#[test]
fn kinds_follow_the_slots() {
    let facts = (0..30).flat_map(|i| {
        parse(&format!(
            "livesIn p{i} c{}; knows p{i} p{}; near c{} c{}",
            i % 6,
            (i + 7) % 30,
            i % 6,
            i / 6
        ))
    });
    let kb: Kb = facts.collect_vec().iter().collect();
    let initials =
        |terms: &Vec<TermId>| terms.iter().map(|&t| &kb.graph.text(t)[..1]).unique().join("");
    assert_eq!(find_kinds(&kb).iter().map(initials).collect_vec(), ["p", "c"]);
}

#[test]
fn degenerate_knowledge_bases_get_no_features() {
    let many = |fact: fn(usize) -> String| (0..40).map(fact).join(";");
    let cases = [
        String::new(),
        "likes a b".into(),
        "label a \"A\"".into(),
        "same a a".into(),
        format!("long {}", (0..64).map(|i| format!("a{i}")).join(" ")),
        many(|i| format!("unary e{i}")),
        many(|i| format!("hub h e{i}")),
        many(|i| format!("p{i} a{i} b{i}")),
        many(|i| format!("constant e{i} 7; endless e{i} INF")),
    ];
    for (case, code) in cases.iter().cartesian_product([Code::PerPredicate, Code::Shared]) {
        let kb: Kb = parse(case).iter().collect();
        let found = learnt(&kb, &Settings { code, shape: None }, None);
        assert!(found.bits_per_fact().is_finite() && found.bits_per_fact() > -1e-9, "{case}");
        // The paper's code needs features to tell predicates and positions apart.
        assert!(code == Code::Shared || found.features().count() == 0, "{case}");
        found.complete(&kb, None, &[None, None], 3, |_, _| true);
    }
    let shaped = Settings { shape: Some(vec![5, 2]), ..Settings::default() };
    assert_eq!(learnt(&parse("likes a b").iter().collect(), &shaped, None).facts(), 1);
}
