//! One round of the learner: reads each kind's table, and searches those that have changed.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::attributes::Attribute;
use super::audit::is_sound;
use super::describe::describe;
use super::identity::{labels_of, number, publishable};
use super::model::{Archive, History, Model, Models};
use super::reading::Reading;
use super::search::{Reach, Search};
use super::table::Table;
use super::{Population, Settings};
use crate::graph::Kb;
use crate::job::{Cancelled, Job, task_rng};

/// Only this many kinds get models, the largest ones.
pub const MOST_KINDS: usize = 32;
/// A kind needs this many members to get models.
pub const LEAST_MEMBERS: usize = 4;
/// Kinds are searched, and offered, this many at a time.
const BATCH: usize = 8;
/// The work of a round from scratch, over all kinds, in the unit of `Encoded::work`.
const COLD_BUDGET: f64 = 1e9;
/// A warm round gets this share of it.
const WARM_SHARE: f64 = 0.1;
/// A table of at most this many cells is always searched from scratch too, as that costs little.
const SMALL_CELLS: usize = 32_000;
/// After these shares of the facts have changed, a larger one is searched warm, or cold.
const WARM_CHURN: f64 = 0.002;
const COLD_CHURN: f64 = 0.2;

/// The search of one kind whose table has changed.
struct Task<'a> {
    kind: &'a Population,
    reading: Reading,
    previous: Option<&'a Archive>,
    reach: Reach,
    budget: usize,
    /// As it will be after the search.
    history: History,
}

/// What a kind needs in this round.
enum Need<'a> {
    /// Its table is as it was.
    Nothing(Arc<Archive>),
    Search(Task<'a>),
}

impl<'a> Need<'a> {
    /// `effort` is the kind's share of the round's work.
    fn of(
        kb: &Kb,
        kind: &'a Population,
        reading: Reading,
        previous: Option<&'a Arc<Archive>>,
        settings: &Settings,
        effort: f64,
    ) -> Self {
        let comparable = previous.filter(|previous| previous.history.settings == *settings);
        if let Some(previous) = comparable
            && previous.history.digest == reading.digest
            && (&previous.objects, &previous.attributes) == (&reading.objects, &reading.attributes)
        {
            return Need::Nothing(match previous.others == reading.others {
                true => previous.clone(),
                false => Arc::new(Archive { others: reading.others, ..Archive::clone(previous) }),
            });
        }
        let churn = kb.graph.churn();
        let changed = |since: u64| churn.abs_diff(since) as f64 / kb.graph.len() as f64;
        let mut history = History {
            settings: settings.clone(),
            digest: reading.digest,
            cold_churn: churn,
            warm_churn: churn,
        };
        let (mut reach, mut budget) = (Reach::Cold, COLD_BUDGET * effort);
        // A small kind can be replaced whole while the rest of a large KB stands still.
        let overlaps = |previous: &Archive| {
            let kept = reading
                .objects
                .iter()
                .filter(|object| previous.objects.binary_search(object).is_ok());
            kept.count() as f64 > (1.0 - COLD_CHURN) * reading.objects.len() as f64
        };
        if let Some(previous) =
            comparable.filter(|it| changed(it.history.cold_churn) < COLD_CHURN && overlaps(it))
        {
            (history.cold_churn, budget) = (previous.history.cold_churn, WARM_SHARE * budget);
            if reading.cells.len() > SMALL_CELLS {
                reach = Reach::Warm;
                if changed(previous.history.warm_churn) < WARM_CHURN {
                    (reach, history.warm_churn) = (Reach::Refit, previous.history.warm_churn);
                }
            }
        }
        let previous = previous.map(|previous| &**previous);
        Need::Search(Task { kind, reading, previous, reach, budget: budget as usize, history })
    }
}

impl Task<'_> {
    fn table(&self) -> Arc<Table> {
        let states = self.reading.attributes.iter().map(Attribute::states).collect_vec();
        Arc::new(Table::new(&states, &self.reading.cells))
    }

    /// The kind's models, not yet numbered or described, and the length with one class.
    fn run(&self, job: &Job<Models>) -> Result<(Vec<Model>, f64), Cancelled> {
        let search = Search {
            reach: self.reach,
            settings: &self.history.settings,
            seed: rand::Rng::next_u64(&mut task_rng(job.seed, &[self.reading.digest])),
            budget: self.budget,
            check: &|| job.check(),
        };
        let earlier =
            self.previous.map_or(vec![], |previous| labels_of(previous, &self.reading.objects));
        let found = search.run(self.table(), &earlier)?;
        Ok((found.models.iter().map(publishable).collect(), found.baseline))
    }

    fn into_archive(self, (models, one_class_nits): (Vec<Model>, f64)) -> Archive {
        let Reading { attributes, objects, others, .. } = self.reading;
        let (kind, history) = (self.kind.id.clone(), self.history);
        Archive { kind, attributes, objects, others, models, one_class_nits, history }
    }
}

/// Runs the searches that some kinds need, and adds their archives to `models`.
fn settle(
    kb: &Kb,
    needs: Vec<Need>,
    models: &mut Models,
    job: &Job<Models>,
) -> Result<(), Cancelled> {
    let mut tasks = Vec::new();
    for need in needs {
        match need {
            Need::Nothing(archive) => models.archives.push(archive),
            Need::Search(task) => tasks.push(task),
        }
    }
    let found = job.tasks().run(
        tasks.len(),
        |index| tasks[index].run(job),
        |index, (found, baseline)| baseline.is_finite() && is_sound(&tasks[index].table(), found),
    )?;
    let finish = |(task, found): (Task, _)| {
        let previous = task.previous;
        let mut archive = task.into_archive(found);
        number(&mut archive, previous, &mut models.last_number);
        archive
    };
    let mut archives = tasks.into_iter().zip(found).map(finish).collect_vec();
    archives.par_iter_mut().try_for_each(|archive| describe(kb, archive, job))?;
    models.archives.extend(archives.into_iter().map(Arc::new));
    Ok(())
}

/// Searches for the models of each kind, starting from the `previous` ones and keeping their ids.
pub fn learn(
    kb: &Kb,
    kinds: &[Population],
    settings: &Settings,
    previous: Option<&Models>,
    job: &Job<Models>,
) -> Result<Models, Cancelled> {
    let eligible = kinds.iter().filter(|kind| kind.members.len() >= LEAST_MEMBERS);
    let kinds =
        eligible.sorted_by_key(|kind| Reverse(kind.members.len())).take(MOST_KINDS).collect_vec();
    let size = |kind: &&Population| kind.members.len() as f64;
    let members = kinds.iter().map(size).sum::<f64>();
    // Past its sample's size a kind costs no more to search, so the work goes by square roots.
    let roots = kinds.iter().map(|kind| size(kind).sqrt()).sum::<f64>();
    let effort = |kind: &&Population| size(kind).sqrt() / roots;
    let earlier =
        |kind: &&Population| previous?.archives.iter().find(|archive| archive.kind == kind.id);
    let rank = |archive: &Arc<Archive>| kinds.iter().position(|kind| kind.id == archive.kind);

    let last_number = previous.map_or(0, |previous| previous.last_number);
    let mut models = Models { archives: vec![], last_number };
    for (batch, done) in kinds.chunks(BATCH).zip((0..).step_by(BATCH)) {
        (job.progress)("searching", kinds[..done].iter().map(effort).sum());
        let need = |kind| {
            let reading = Reading::new(kb, kind, size(&kind) / members, job)?;
            Ok(reading.map(|reading| {
                Need::of(kb, kind, reading, earlier(&kind), settings, effort(&kind))
            }))
        };
        let needs = batch.par_iter().copied().map(need).collect::<Result<Vec<_>, _>>()?;
        settle(kb, needs.into_iter().flatten().collect(), &mut models, job)?;
        models.archives.sort_by_key(rank);

        let waiting = &kinds[done + batch.len()..];
        if previous.is_none_or(|previous| previous.archives.is_empty()) && !waiting.is_empty() {
            job.offer(|| models.clone());
        }
    }
    Ok(models)
}
