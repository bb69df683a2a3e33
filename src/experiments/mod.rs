//! What to find out next: experiments where good but different models disagree, and their answers.

mod answer;
mod batch;
mod example;
mod prescription;
mod question;
mod subject;
#[cfg(test)]
mod tests;

use itertools::Itertools;

pub use answer::{Record, Reply, Unanswerable};
pub use subject::Subject;

use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job};
use crate::models::{Archive, Model};

/// The ways of finding something out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    /// Find out one value of a known thing.
    Question,
    /// Get more things like a known one.
    Example,
    /// Find or make a thing with given values.
    Prescription,
}

#[derive(Debug, Clone)]
pub struct Experiment<'a> {
    pub subject: Subject,
    pub archive: &'a Archive,
    /// Comparable among experiments of one type.
    pub gain: f64,
    /// What to do, as a sentence.
    pub instruction: String,
    /// Of the two models that it separates most, or of the only one.
    pub expectations: Vec<Expectation<'a>>,
    /// For a question: the likely answers with their chances, likeliest first.
    pub choices: Vec<(TermId, f64)>,
    /// For a prescription: the values that the thing must have.
    pub conditions: Vec<String>,
}

/// What one model expects of an experiment.
#[derive(Debug, Clone)]
pub struct Expectation<'a> {
    pub model: &'a Model,
    /// The index of the class in which the model puts the thing.
    pub class: usize,
    pub class_name: String,
    /// Reads on from the model's id: `expects 4 (80%)`.
    pub text: String,
    pub probability: f64,
}

impl<'a> Expectation<'a> {
    /// `text` is given the name of the class.
    fn new(
        kb: &Kb,
        model: &'a Model,
        class: usize,
        probability: f64,
        text: impl FnOnce(&str) -> String,
    ) -> Self {
        let class_name = model.class_names(kb).swap_remove(class);
        Expectation { model, class, text: text(&class_name), class_name, probability }
    }
}

impl Experiment<'_> {
    /// What to do, which models that separates, and what each of them expects.
    pub fn text(&self) -> String {
        let mut views =
            self.expectations.iter().map(|each| format!("{} {}", each.model.id(), each.text));
        format!("{} {}.", self.instruction, views.join(", while "))
    }
}

/// The two models of an archive whose `difference`, weighted by how good both are, is greatest.
fn most_separated(archive: &Archive, difference: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let weights = archive.weights();
    let merit = |&(a, b): &(usize, usize)| (weights[a] * weights[b]).powf(0.25) * difference(a, b);
    let best = pairs(weights.len()).max_by(|a, b| merit(a).total_cmp(&merit(b)));
    best.map_or(vec![0], |(a, b)| vec![a, b])
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// The Shannon entropy of a distribution, in nits.
fn entropy(chances: &[f64]) -> f64 {
    chances.iter().filter(|&&chance| chance > 0.0).map(|chance| -chance * chance.ln()).sum()
}

/// The best `top` experiments about some kinds, of the given types in turn. Those that have been
/// answered are left out.
pub fn suggest<'a>(
    kb: &Kb,
    archives: &[&'a Archive],
    types: &[By],
    top: usize,
    job: &Job<()>,
) -> Result<Vec<Experiment<'a>>, Cancelled> {
    let of_type = |by: &By| match by {
        By::Question => batch::choose::<question::Question>(kb, archives, top, job),
        By::Example => batch::choose::<example::Example>(kb, archives, top, job),
        By::Prescription => batch::choose::<prescription::Prescription>(kb, archives, top, job),
    };
    let lists = types.iter().map(of_type).collect::<Result<Vec<_>, _>>()?;
    let ranked = lists.into_iter().flat_map(|list| list.into_iter().enumerate());
    Ok(ranked
        .sorted_by_key(|&(rank, _)| rank)
        .take(top)
        .map(|(_, experiment)| experiment)
        .collect())
}
