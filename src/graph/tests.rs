use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn stored(graph: &Graph) -> BTreeSet<Fact> {
    graph.relations().flat_map(|id| graph.rows(id).map(move |args| graph.spell(id, args))).collect()
}

fn facts(most: usize) -> impl Strategy<Value = Vec<Fact>> {
    let fact =
        ("[pq]", prop::collection::vec("[a-c]", 1..4)).prop_map(|(p, args)| Fact::new(&p, &args));
    prop::collection::vec(fact, 0..most)
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    /// Each merge is planned before one write and put in place after it.
    #[test]
    fn a_graph_behaves_like_a_set(writes in prop::collection::vec((facts(12), facts(12)), 1..12), slack in 0.0..4.0) {
        let (mut graph, mut expected) = (Graph::default(), BTreeSet::new());
        for (added, removed) in writes {
            let merge = graph.merge_due(slack, None);
            graph = graph.with_facts(&[], &removed).with_facts(&added, &[]);
            if let Some(merge) = merge {
                graph = graph.with_merged(merge.run());
            }
            expected.retain(|fact| !removed.contains(fact));
            expected.extend(added);

            prop_assert_eq!(&stored(&graph), &expected);
            prop_assert_eq!(&stored(&graph.merged()), &expected);
            prop_assert_eq!(graph.len(), expected.len());
            for term in graph.terms() {
                let occurrences = expected.iter().flat_map(|fact| &fact.args).filter(|arg| *arg == graph.text(term));
                prop_assert_eq!(graph.degree(term), occurrences.count());
                prop_assert_eq!(graph.degree(term), graph.links(term).count());
                for link in graph.links(term) {
                    let slot = graph.slot(link.slot);
                    prop_assert_eq!(link.args[slot.position], term);
                    prop_assert!(graph.contains(slot.relation, &link.args));
                    let alike = graph.links(term).filter(|other| other.slot == link.slot).count();
                    prop_assert_eq!(graph.links_in(term, link.slot).count(), alike);
                    prop_assert_eq!(graph.degree_in(term, link.slot), alike);
                }
            }
        }
    }

    #[test]
    fn ids_do_not_depend_on_the_order_of_the_facts(facts in facts(30)) {
        let spellings = |graph: Graph| graph.terms().map(|id| (id, graph.text(id).to_owned())).collect::<Vec<_>>();
        prop_assert_eq!(spellings(Graph::from_facts(&facts)), spellings(Graph::from_facts(facts.iter().rev())));
    }
}

/// The roles of the second arguments, where `row(i)` lists the binary facts about thing `i`.
fn roles<const N: usize>(row: impl Fn(usize) -> [(&'static str, String, String); N]) -> [Role; N] {
    let facts: Vec<_> = (1..=60).flat_map(&row).map(|(p, s, o)| Fact::new(p, &[s, o])).collect();
    let kb = Kb::from_iter(&facts);
    row(1).map(|(p, ..)| kb.role(kb.graph.relation(kb.graph.find_relation(p, 2).unwrap()).slot(1)))
}

#[test]
fn slots_get_the_role_of_what_they_hold() {
    // Rows numbered 1 to 60: the number of legs also happens to name a row.
    let found = roles(|i| {
        let fact = |predicate, object| (predicate, i.to_string(), object);
        [
            fact("legs", (i % 4 * 2).to_string()),
            fact("tame", (i % 2).to_string()),
            fact("coat", format!("coat{}", i % 3)),
            fact("label", format!("class{}", i % 3)),
            fact("name", format!("Pet {i}")),
            fact("comment", format!("\"Found on day {i}\"")),
            fact("owner", format!("person{}", i % 40)),
        ]
    });
    use Role::*;
    assert_eq!(found, [Quantities, Categories, Categories, Categories, Labels, Labels, Entities]);
}

#[test]
fn numbers_that_name_things_are_entities() {
    let sparse = roles(|i| [("hypernym", (i * 977).to_string(), ((i / 2 + 1) * 977).to_string())]);
    let dense = roles(|i| {
        let to =
            |predicate, step: usize| (predicate, i.to_string(), ((i + step) % 60 + 1).to_string());
        [to("knows", 1), to("knows", 7), to("boss", 3)]
    });
    assert_eq!((sparse, dense), ([Role::Entities], [Role::Entities; 3]));
}

#[test]
fn terms_are_shown_by_their_labels() {
    let label = "http://www.w3.org/2000/01/rdf-schema#label";
    let kb = Kb::from_iter(&[
        Fact::new(label, &["http://example.org/q1", "\"Meer\"@de"]),
        Fact::new(label, &["http://example.org/q1", "\"the \\\"sea\\\"\"@en"]),
        Fact::new("names", &["\"Peru\"", "PE"]),
        Fact::new("http://example.org/borders", &["PE", "http://example.org/q1"]),
    ]);
    let shown: Vec<_> = kb
        .evidence()
        .flat_map(|id| kb.graph.rows(id).map(|args| kb.display_fact(id, args)).collect::<Vec<_>>())
        .collect();
    assert_eq!(shown, ["borders(Peru, the \"sea\")"]);
}

#[test]
fn terms_are_found_by_label_or_short_name_where_that_is_unambiguous() {
    let kb = Kb::from_iter(&[
        Fact::new("label", &["q1", "Paris"]),
        Fact::new("label", &["q2", "Paris"]),
        Fact::new("label", &["q3", "France"]),
        Fact::new("http://example.org/in", &["q1", "q3"]),
        Fact::new("http://example.org/in", &["q2", "http://example.org/Texas"]),
    ]);
    let find = |text| kb.find(text).map(|term| kb.graph.text(term)).map_err(|e| e.to_string());
    assert_eq!(
        [find("q1"), find("France"), find("Texas")],
        [Ok("q1"), Ok("q3"), Ok("http://example.org/Texas")]
    );
    assert_eq!(find("Paris").unwrap_err(), "`Paris` could mean any of q1, q2; give one of those");
    assert_eq!(find("Rome").unwrap_err(), "no stored fact mentions `Rome`");
    assert_eq!(kb.find_predicate("in", 2).ok(), kb.graph.find_relation("http://example.org/in", 2));
    assert!(kb.find_predicate("in", 3).is_err());
}

#[test]
fn predicates_that_are_paths_get_short_distinct_names() {
    let paths =
        ["/film/film/genre", "/tv/program/genre", "/people/person/spouse./people/marriage/place"];
    let kb = Kb::from_iter(&paths.map(|path| Fact::new(path, &["a", "b"])));
    for (path, short) in paths.into_iter().zip(["film/genre", "program/genre", "spouse.place"]) {
        let relation = kb.graph.find_relation(path, 2).unwrap();
        assert_eq!(
            (&*kb.display_predicate(relation), kb.find_predicate(short, 2)),
            (short, Ok(relation))
        );
    }
}
