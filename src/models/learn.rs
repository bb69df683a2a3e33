//! One round of the learner: reads each kind's table, and searches those that have changed.

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::attributes::{self, Attribute};
use super::describe::describe;
use super::identity::{labels_of, number, publishable};
use super::model::{Archive, History, Models};
use super::search::Search;
use super::table::{Table, digest};
use super::{Population, Settings};
use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job, task_rng};

/// Only this many kinds get models, the largest ones.
pub const MOST_KINDS: usize = 32;
/// A kind needs this many members to get models.
pub const LEAST_MEMBERS: usize = 4;
/// Kinds are searched, and offered, this many at a time.
const BATCH: usize = 8;
/// The members whose facts decide a kind's attributes.
const SURVEYED: usize = 10_000;
/// The cells of all tables together. A kind with more than its share is learnt from a sample.
const MOST_CELLS: usize = 4_000_000;
const LEAST_OBJECTS: usize = 1_000;
/// The work of a round from scratch, over all kinds, in the unit of `Encoded::work`.
const COLD_BUDGET: usize = 1_000_000_000;
/// A warm round gets this fraction of it.
const WARM_DIVISOR: usize = 10;
/// A table of at most this many cells is always searched from scratch too, as that costs little.
const SMALL_CELLS: usize = 32_000;
/// After this share of the facts has changed, every table is.
const COLD_CHURN: f64 = 0.2;

/// Splits members into a sample of at most `most` and the rest, both ascending. Members are drawn
/// by a hash, so that a write leaves the sample nearly as it was.
fn sample(members: &[TermId], most: usize) -> (Vec<TermId>, Vec<TermId>) {
    let mut drawn = members.to_vec();
    let mut rest = Vec::new();
    if drawn.len() > most {
        drawn
            .select_nth_unstable_by_key(most, |term| (FxBuildHasher.hash_one((term, term)), *term));
        rest = drawn.split_off(most);
    }
    drawn.sort_unstable();
    rest.sort_unstable();
    (drawn, rest)
}

/// The search of one kind.
struct Task<'a> {
    kb: &'a Kb,
    kind: &'a Population,
    /// The kind's share of the members of all kinds, and of the work.
    share: f64,
    effort: f64,
    settings: &'a Settings,
    previous: Option<&'a Arc<Archive>>,
}

impl Task<'_> {
    /// The values of some objects, end to end.
    fn read(
        &self,
        attributes: &[Attribute],
        objects: &[TermId],
        job: &Job<Models>,
    ) -> Result<Vec<f64>, Cancelled> {
        let chunk = |objects: &[TermId]| {
            let mut cells = Vec::with_capacity(objects.len() * attributes.len());
            objects
                .iter()
                .for_each(|&object| attributes::read(self.kb, attributes, object, &mut cells));
            job.check().map(|()| cells)
        };
        Ok(objects.par_chunks(1024).map(chunk).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The kind's archive with its models not yet numbered, or `None` if it has no attributes.
    fn run(&self, job: &Job<Models>) -> Result<Option<Outcome>, Cancelled> {
        job.check()?;
        let attributes = attributes::derive(self.kb, &sample(&self.kind.members, SURVEYED).0);
        if attributes.is_empty() {
            return Ok(None);
        }
        // Rounded, so that the sample does not shift whenever any kind gains a member.
        let room = (MOST_CELLS as f64 * self.share) as usize / attributes.len();
        let room = (room / LEAST_OBJECTS).max(1) * LEAST_OBJECTS;
        let (objects, others) = sample(&self.kind.members, room);
        let cells = self.read(&attributes, &objects, job)?;

        let (digest, churn) = (digest(&cells), self.kb.graph.churn());
        let previous = self.previous.filter(|previous| previous.history.settings == *self.settings);
        if let Some(previous) = previous
            && (previous.history.digest, &previous.objects) == (digest, &objects)
            && previous.attributes == attributes
        {
            return Ok(Some(Outcome::Unchanged(if previous.others == others {
                previous.clone()
            } else {
                Arc::new(Archive { others, ..Archive::clone(previous) })
            })));
        }
        let recent =
            |&then: &u64| (churn.abs_diff(then) as f64) < COLD_CHURN * self.kb.graph.len() as f64;
        let cold_churn = previous.map(|previous| previous.history.cold_churn).filter(recent);
        let budget = (COLD_BUDGET as f64 * self.effort) as usize;
        let search = Search {
            settings: self.settings,
            seed: rand::Rng::next_u64(&mut task_rng(job.seed, &[digest])),
            budget: if cold_churn.is_some() { budget / WARM_DIVISOR } else { budget },
            check: &|| job.check(),
        };
        let states = attributes.iter().map(Attribute::states).collect_vec();
        let cold = cold_churn.is_none() || cells.len() <= SMALL_CELLS;
        let table = Arc::new(Table::new(&states, &cells));
        drop(cells);
        let earlier = self.previous.map_or(vec![], |previous| labels_of(previous, &objects));
        let found = search.run(table, &earlier, cold)?;
        let mut archive = Archive {
            kind: self.kind.id.clone(),
            attributes,
            objects,
            others,
            models: found.models.iter().map(publishable).collect(),
            one_class_nits: found.baseline,
            history: History {
                settings: self.settings.clone(),
                digest,
                cold_churn: cold_churn.unwrap_or(churn),
            },
        };
        drop(found);
        describe(self.kb, &mut archive, job)?;
        Ok(Some(Outcome::Searched(archive)))
    }
}

enum Outcome {
    Unchanged(Arc<Archive>),
    Searched(Archive),
}

/// Searches for the models of each kind, starting from the `previous` ones and keeping their ids.
pub fn learn(
    kb: &Kb,
    kinds: &[Population],
    settings: &Settings,
    previous: Option<&Models>,
    job: &Job<Models>,
) -> Result<Models, Cancelled> {
    let size = |&index: &usize| kinds[index].members.len();
    let eligible = (0..kinds.len()).filter(|index| size(index) >= LEAST_MEMBERS);
    let largest = eligible.sorted_by_key(|index| std::cmp::Reverse(size(index))).take(MOST_KINDS);
    let chosen = largest.collect_vec();
    let members = chosen.iter().map(size).sum::<usize>() as f64;
    // Past its sample's size a kind costs no more to search, so the work goes by square roots.
    let roots = chosen.iter().map(|index| (size(index) as f64).sqrt()).sum::<f64>();
    let archives = previous.map_or(&[][..], |previous| &previous.archives);
    let task = |index: &usize| Task {
        kb,
        kind: &kinds[*index],
        share: size(index) as f64 / members,
        effort: (size(index) as f64).sqrt() / roots,
        settings,
        previous: archives.iter().find(|archive| archive.kind == kinds[*index].id),
    };
    let tasks = chosen.iter().map(task).collect_vec();

    let mut models = Models {
        archives: vec![],
        last_number: previous.map_or(0, |previous| previous.last_number),
    };
    for (batch, done) in tasks.chunks(BATCH).zip((0..).step_by(BATCH)) {
        (job.progress)("searching", tasks[..done].iter().map(|task| task.effort).sum());
        let outcomes = batch.par_iter().with_max_len(1).map(|task| task.run(job));
        for (task, outcome) in batch.iter().zip(outcomes.collect::<Result<Vec<_>, _>>()?) {
            models.archives.extend(outcome.map(|outcome| match outcome {
                Outcome::Unchanged(archive) => archive,
                Outcome::Searched(mut archive) => {
                    let previous = task.previous.map(|previous| &**previous);
                    number(&mut archive, previous, &mut models.last_number);
                    Arc::new(archive)
                }
            }));
        }
        let waiting = &tasks[done + batch.len()..];
        if waiting.iter().any(|task| task.previous.is_none()) {
            job.offer(|| {
                let mut early = models.clone();
                early.archives.extend(waiting.iter().filter_map(|task| task.previous.cloned()));
                early
            });
        }
    }
    Ok(models)
}
