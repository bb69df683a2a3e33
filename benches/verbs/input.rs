//! A file of facts, and the ones that the verbs ask about.

use std::path::Path;

use facetry::formats::{self, Options};
use facetry::job::task_rng;
use itertools::Itertools;
use rand::seq::SliceRandom;

/// Predicate first.
pub type Triple<'a> = [&'a str; 3];

pub struct Input {
    pub file: String,
    /// In the file's order.
    pub facts: Vec<[String; 3]>,
    shuffled: Vec<usize>,
}

impl Input {
    pub fn read(file: &Path) -> Input {
        let mut facts = Vec::new();
        let mut keep = |predicate: &str, args: &[&str]| {
            facts.push([predicate, args[0], args[1]].map(String::from));
        };
        formats::read(file, &Options::default(), &mut keep).unwrap();
        let mut shuffled = Vec::from_iter(0..facts.len());
        shuffled.shuffle(&mut task_rng(0, &[]));
        Input { file: file.to_str().unwrap().into(), facts, shuffled }
    }

    /// The `n`-th fact in a random order, so that a term comes up in proportion to its degree.
    pub fn sample(&self, n: usize) -> Triple<'_> {
        self.facts[self.shuffled[n % self.facts.len()]].each_ref().map(String::as_str)
    }

    /// The term with the most facts.
    pub fn hub(&self) -> &str {
        let degrees = self.facts.iter().flat_map(|fact| &fact[1..]).counts();
        degrees.into_iter().max_by_key(|&(term, degree)| (degree, term)).unwrap().0
    }
}
