//! Ranking, calibration and learning time on the published splits.

use facetry::completion::{
    Completer, Figures, Pattern, Sources, Wish, calibration_error, evaluate,
};
use facetry::formats::{self, Format, Options};
use facetry::graph::{Fact, Kb};
use facetry::interpret;
use facetry::job::Job;
use rustc_hash::FxHashSet;

use crate::common::{data, timed, wanted};

pub const SETS: [&str; 7] =
    ["kinships", "umls", "codex-s", "wn18rr", "fb15k-237", "fb-auto", "jf17k"];

pub fn format(set: &str) -> Format {
    if matches!(set, "fb-auto" | "jf17k") { Format::Tuples } else { Format::Triples }
}

pub fn read(path: &str, format: Format) -> Vec<Fact> {
    let mut facts = Vec::new();
    formats::read(&data(path), &Options::from(format), &mut |predicate, args| {
        facts.push(Fact::new(predicate, args))
    })
    .unwrap();
    facts
}

pub fn split(set: &str, name: &str) -> Vec<Fact> {
    read(&format!("{set}/{name}.tsv"), format(set))
}

pub fn learn(facts: &[Fact]) -> (Kb, Completer) {
    let kb: Kb = facts.iter().collect();
    let completer = Completer::learn(&kb, None, None, &Job::unattended(0)).unwrap();
    (kb, completer)
}

/// A fact with one argument blanked.
pub fn blanked(fact: &Fact, blank: usize) -> Fact {
    let mut pattern = fact.clone();
    pattern.args[blank].clear();
    pattern
}

pub fn run() {
    for set in SETS.into_iter().filter(|set| wanted(&format!("ranking/{set}"))) {
        let [train, valid, test] = ["train", "valid", "test"].map(|name| split(set, name));
        let ((kb, alone), seconds) = timed(|| learn(&train));
        let report = |name: &str, sources: Sources, seconds: f64| {
            let Figures { completion, frequency, calibration_error, .. } =
                evaluate(sources, &test, &valid).overall;
            println!(
                "{name}: MRR {:.3}, Hits@1 {:.3}, Hits@10 {:.3}, slot frequency {:.3}, calibration error {calibration_error:.3}, learning {seconds:.1} CPU-s",
                completion.mrr, completion.hits_at_1, completion.hits_at_10, frequency.mrr,
            );
        };
        report(&format!("{set} alone"), Sources::new(&kb, Some(&alone), None), seconds);

        let found = interpret::learn(&kb, &Default::default(), None, &Job::unattended(0)).unwrap();
        let (completer, seconds) = timed(|| {
            Completer::learn(&kb, Some(&found.features), None, &Job::unattended(0)).unwrap()
        });
        let sources =
            Sources { features: Some(&found), ..Sources::new(&kb, Some(&completer), None) };
        report(&format!("{set} with features"), sources, seconds);
        if set == "fb15k-237" {
            unlinked(sources, &test, &valid);
        }
    }
}

/// FB15k-237's makers dropped every validation and test fact whose two entities share a training
/// fact. This shows what that does to the figures.
fn unlinked(sources: Sources, test: &[Fact], valid: &[Fact]) {
    let (kb, graph, mut oracle) = (sources.kb, &sources.kb.graph, sources.oracle());
    let known: FxHashSet<_> =
        test.iter().chain(valid).filter_map(|fact| graph.resolve(fact)).collect();
    let pairs = graph.relations().flat_map(|id| graph.rows(id));
    let linked: FxHashSet<_> =
        pairs.flat_map(|args| [[args[0], args[1]], [args[1], args[0]]]).collect();
    let mut claims = [Vec::new(), Vec::new()];
    for pattern in test.iter().flat_map(|fact| [0, 1].map(|blank| blanked(fact, blank))) {
        let Some(pattern) = Pattern::find(kb, &pattern).0 else { continue };
        let Some(best) = oracle.complete(&pattern, &Wish::top(1)).candidates.pop() else {
            continue;
        };
        let args = pattern.filled(&best).unwrap();
        let is_right = known.contains(&(best.relation, args.to_vec()));
        claims[usize::from(linked.contains(&args[..]))].push((best.probability, is_right));
    }
    for (name, claims) in ["shares no", "shares a"].into_iter().zip(claims) {
        let (right, error) = (
            claims.iter().filter(|claim| claim.1).count(),
            calibration_error(claims.iter().copied()),
        );
        println!(
            "  top candidate {name} training fact with the known term: {right} of {} right, calibration error {error:.3}",
            claims.len()
        );
    }
}
