//! Chooses a batch of experiments of one type, each for what it adds to those before it.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Experiment, Subject};
use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job};
use crate::models::Archive;

/// The cells read for one batch, over all kinds. A larger kind shows a different part each time.
const MOST_CELLS: usize = 400_000;
const LEAST_OBJECTS: usize = 100;
/// The leads of one kind that take part in the choice, beyond the size of the batch.
const SHORTLIST: usize = 2_000;
/// Each experiment about a kind takes this share off the next one's merit.
const SAME_KIND: f64 = 0.03;

/// A possible experiment.
pub struct Lead<D> {
    pub subject: Subject,
    pub gain: f64,
    /// What it has in common with other leads of its kind, each with how much of the lead's gain is
    /// left after one experiment that has it too.
    pub topics: Vec<(Topic, f64)>,
    pub design: D,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Entity(TermId),
    Attribute(usize),
    /// Of the best model.
    Class(usize),
    /// Objects that the models cannot tell apart, by the index of the first.
    Equals(usize),
}

/// One type of experiment.
pub trait Design: Sized + Send {
    /// The possible experiments about a kind, looking at some of its objects, by their index.
    fn leads(kb: &Kb, archive: &Archive, objects: &[usize]) -> Vec<Lead<Self>>;

    fn explain<'a>(lead: Lead<Self>, kb: &Kb, archive: &'a Archive) -> Experiment<'a>;
}

pub fn choose<'a, D: Design>(
    kb: &Kb,
    archives: &[&'a Archive],
    top: usize,
    job: &Job<()>,
) -> Result<Vec<Experiment<'a>>, Cancelled> {
    let members = archives.iter().map(|archive| archive.size()).sum::<usize>();
    let shortlist = |(kind, archive): (usize, &&Archive)| {
        job.check()?;
        let room = MOST_CELLS * archive.size() / members / archive.attributes.len();
        let step = archive.objects.len().div_ceil(room.max(LEAST_OBJECTS));
        let objects = (kb.graph.revision() as usize % step..archive.objects.len()).step_by(step);
        let objects = objects.filter(|&index| kb.graph.degree(archive.objects[index]) > 0);
        let mut leads = D::leads(kb, archive, &objects.collect_vec());
        leads.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let open =
            leads.into_iter().filter(|lead| lead.gain > 0.0 && !lead.subject.is_answered(kb));
        // A doubt about many things matters more than one about a few.
        let importance = (archive.size() as f64).sqrt();
        Ok(open
            .take(top + SHORTLIST)
            .map(|lead| (importance * lead.gain, kind, lead))
            .collect_vec())
    };
    let lists = archives.par_iter().enumerate().map(shortlist).collect::<Result<Vec<_>, _>>()?;
    let mut leads = lists.into_iter().flatten().collect_vec();

    let mut batch = Vec::new();
    while batch.len() < top {
        job.check()?;
        let Some(best) = leads.iter().position_min_by(|a, b| b.0.total_cmp(&a.0)) else { break };
        let (_, kind, lead) = leads.remove(best);
        let covered: FxHashMap<_, _> = lead.topics.iter().copied().collect();
        for (merit, _, other) in leads.iter_mut().filter(|(_, other, _)| *other == kind) {
            let left = other.topics.iter().filter_map(|(topic, _)| covered.get(topic));
            *merit *= (1.0 - SAME_KIND) * left.product::<f64>();
        }
        batch.push(D::explain(lead, kb, archives[kind]));
    }
    Ok(batch)
}
