use itertools::Itertools;

use super::*;
use crate::graph::{Fact, Verdict};
use crate::models::Models;
use crate::models::fixtures::{learnt, states, table};

const ALL: [By; 3] = [By::Question, By::Example, By::Prescription];

fn batch<'a>(kb: &Kb, models: &'a Models, types: &[By], top: usize) -> Vec<Experiment<'a>> {
    suggest(kb, &[&models.archives[0]], types, top, &Job::unattended(0)).unwrap()
}

/// Three classes told by `a0` to `a5`; `a6` is noise. Nothing tells the class of `o0`, and `o1` only
/// lacks a value that its class makes plain.
fn with_gaps() -> (Kb, Models) {
    learnt(&table(90, 1, |object, rng| {
        let mut row = [states(object % 3, 3, 6, 0.05, rng), states(0, 3, 2, 1.0, rng)].concat();
        row[..[7, 1].get(object).copied().unwrap_or(0)].fill(String::new());
        row
    }))
}

fn apply(kb: &mut Kb, record: Record) {
    kb.graph = kb.graph.with_facts(record.assert.as_slice(), record.retract.as_slice());
    for decision in record.decisions {
        kb.decisions.apply(decision);
    }
}

#[test]
fn the_first_question_is_for_a_telling_value_of_the_thing_in_doubt() {
    let (kb, models) = with_gaps();
    let first = batch(&kb, &models, &[By::Question], 1).remove(0);
    let question = first.subject.question(&kb).unwrap();
    assert_eq!(question.args, ["o0", ""]);
    assert_ne!(question.predicate, "a6");
    assert!(first.text().starts_with(&format!("Find out “{}” for o0. m", question.predicate)));
    assert!((first.choices.iter().map(|choice| choice.1).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn examples_go_to_the_rare_classes_of_the_papers_problem() {
    let sizes = [2, 3, 12, 12, 12, 14, 14, 16, 16, 16];
    let classes =
        sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]).collect_vec();
    let (kb, models) = learnt(&table(classes.len(), 0, |object, _| {
        (0..10).map(|column| u8::from(column == classes[object]).to_string()).collect()
    }));
    let class = |experiment: &Experiment| {
        classes[kb.graph.text(experiment.subject.entity().unwrap())[1..].parse::<usize>().unwrap()]
    };
    let chosen =
        batch(&kb, &models, &[By::Example], 4).iter().map(class).sorted().dedup().collect_vec();
    assert_eq!(chosen, [0, 1]);
}

#[test]
fn a_prescription_is_common_under_one_model_and_rarer_under_another() {
    let (kb, models) = learnt(&table(120, 2, |object, rng| states(object % 6, 6, 5, 0.3, rng)));
    let first = batch(&kb, &models, &[By::Prescription], 1).remove(0);
    let [a, b] = [0, 1].map(|index| first.expectations[index].probability);
    assert!(first.conditions.len() >= 2 && a.max(b) > 1.5 * a.min(b), "{}", first.text());
}

#[test]
fn what_has_been_answered_is_not_asked_again_until_it_is_forgotten() {
    let (mut kb, models) = with_gaps();
    let ids = |kb: &Kb| {
        batch(kb, &models, &ALL, 6).iter().map(|each| each.subject.to_string()).collect_vec()
    };
    let before = ids(&kb);
    assert_eq!(before.iter().map(|id| &id[..1]).join(""), "qepqep");
    let answer_all = |kb: &mut Kb, words: [&str; 2]| {
        for (id, word) in before.iter().zip(words.iter().cycle()) {
            let subject = Subject::parse(kb, id).unwrap();
            assert_eq!(&subject.to_string(), id);
            let record = Record::of_experiment(kb, &subject, Reply::Text((*word).into())).unwrap();
            apply(kb, record);
        }
    };
    answer_all(&mut kb, ["false", "cannot find out"]);
    assert!(ids(&kb).iter().all(|id| !before.contains(id)));
    answer_all(&mut kb, ["forget"; 2]);
    assert_eq!(ids(&kb), before);
}

#[test]
fn ids_that_were_never_given_out_are_refused() {
    let kb = Kb::from_iter(&[Fact::new("likes", &["a", "b"])]);
    for id in [
        "", "é", "q", "q1", "q1.2", "q9.0", "q1.0.9", "q1.0.1.1", "e3", "e-1", "p", "p0.", "p5.x",
        "m1",
    ] {
        assert_eq!(Subject::parse(&kb, id), None, "{id}");
    }
}

#[test]
fn typed_answers_are_read_as_a_person_means_them() {
    let mut facts = table(12, 0, |object, _| {
        vec![
            ["true", "false"][object % 2].into(),
            object.to_string(),
            format!("o{}", (object + 1) % 12),
        ]
    });
    facts.push(Fact::new("label", &["o5", "Five"]));
    let kb = Kb::from_iter(&facts);
    let answer = |predicate: &str, value: &str, text: &str| match Record::of_fact(
        &kb,
        Fact::new(predicate, &["new", value]),
        Reply::Text(text.into()),
    ) {
        Ok(record) => record.assert.map_or(record.text, |fact| fact.to_string()),
        Err(cause) => cause.to_string(),
    };
    assert_eq!(answer("a0", "", "false"), "a0(new, false)");
    assert_eq!(answer("a2", "", "false"), "Noted that nothing fills a2(new, _).");
    assert_eq!(answer("a2", "", "Five"), "a2(new, o5)");
    assert_eq!(answer("a2", "o5", "Yes"), "a2(new, o5)");
    assert_eq!(answer("a1", "", "-2.5"), "a1(new, -2.5)");
    assert!(answer("a1", "", "many").contains("asks for a quantity"));
    assert!(answer("a2", "", "true").contains("asks for a value"));
    assert!(answer("a2", "o5", "o6").contains("takes no value"));
}

#[test]
fn a_verdict_on_a_stored_fact_confirms_or_retracts_it() {
    let fact = Fact::new("likes", &["a", "b"]);
    let mut kb = Kb::from_iter([&fact]);
    let mut answer = |reply| {
        let record = Record::of_fact(&kb, fact.clone(), reply).unwrap();
        apply(&mut kb, record);
        (kb.graph.len(), kb.decisions.verdicts.get(&fact).copied())
    };
    assert_eq!(answer(Reply::True), (1, Some(Verdict::Confirmed)));
    assert_eq!(answer(Reply::False), (0, Some(Verdict::False)));
    assert_eq!(answer(Reply::CannotFindOut), (0, Some(Verdict::False)));
    assert_eq!(answer(Reply::True), (1, None));
}
