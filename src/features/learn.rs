//! One round of learning: warm from the last result, and cold as well if much has changed.

use itertools::Itertools;

use super::carry::{self, Carried, Start};
use super::identity::give_ids;
use super::kinds::{self, Inherited};
use super::message::Message;
use super::report::report;
use super::search::{Solution, Worker};
use super::{Features, MOST_FEATURES, MOST_VALUES, Settings};
use crate::coding::Bits;
use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job, task_rng};

/// Features are sought afresh once this share of the facts, or of a kind's, has changed.
const STALE: f64 = 0.2;
/// A cold result replaces a warm one only if it is shorter by this share, as ids are worth keeping.
const WORTH_CHANGING: f64 = 1e-4;

/// The kinds of entities alone, largest first, each in id order.
pub fn find_kinds(kb: &Kb) -> Vec<Vec<TermId>> {
    kinds::find(kb, &Inherited::default())
}

/// Finds the kinds and features of a knowledge base.
///
/// `previous` is the last result that was published, finished or not. Its ids are carried over,
/// and its pinned features keep their members. A shape is cut down to the limits.
pub fn learn(
    kb: &Kb,
    settings: &Settings,
    previous: Option<&Features>,
    job: &Job<Features>,
) -> Result<Features, Cancelled> {
    let nothing = Features::default();
    let previous = previous.unwrap_or(&nothing);
    let shape = settings.shape.as_ref().map(|shape| {
        shape.iter().take(MOST_FEATURES).map(|&width| width.clamp(1, MOST_VALUES)).collect_vec()
    });
    let round = Round { kb, settings, shape, job };
    let churn = kb.graph.churn();
    let can_start_warm = previous.settings == *settings && !previous.kinds().is_empty();
    let Some(cold_churn) = previous.history.cold_churn.filter(|_| can_start_warm) else {
        return round.cold(previous, None);
    };
    let same_roles = previous.alphabet.roles.iter().zip(kb.roles()).all(|(&then, now)| then == now);
    if same_roles && previous.history.churn == churn && !previous.history.had_pins {
        return Ok(previous.clone());
    }
    let is_near = (churn.abs_diff(cold_churn) as f64) < STALE * previous.history.cold_facts as f64;
    if same_roles && is_near {
        return round.warm(previous, STALE);
    }
    // The cold search will look after every kind, however much it has changed.
    let warm = round.warm(previous, f64::INFINITY)?;
    job.offer(|| warm.clone());
    round.cold(&warm, Some(warm.bits))
}

impl Features {
    /// The same features as they would be on fewer facts: each symbol takes the value that those
    /// speak for. That lets the other facts test them.
    pub fn refitted<M>(&self, kb: &Kb, job: &Job<M>) -> Result<Features, Cancelled> {
        let message = carry::message(kb, self.settings.code, self, Start::Warm);
        let mut solution = Carried::new(kb, &message, self, Start::Warm).solution;
        Worker::new(&message.corpus, None, task_rng(job.seed, &[]), job).forget(&mut solution);
        job.check()?;
        Ok(report(&message, &solution, &self.settings))
    }
}

struct Round<'a> {
    kb: &'a Kb,
    settings: &'a Settings,
    shape: Option<Vec<usize>>,
    job: &'a Job<'a, Features>,
}

impl Round<'_> {
    fn worker<'a>(&'a self, message: &'a Message, start: Start) -> Worker<'a> {
        let rng = task_rng(self.job.seed, &[start as u64]);
        Worker::new(&message.corpus, self.shape.as_deref(), rng, self.job)
    }

    fn result(&self, message: &Message, solution: &Solution, earlier: &[&Features]) -> Features {
        let mut result = report(message, solution, self.settings);
        give_ids(&mut result, earlier, &self.kb.decisions);
        result.history.churn = self.kb.graph.churn();
        result.history.had_pins = !self.kb.decisions.pins.is_empty();
        result
    }

    /// The last result brought up to date. A kind is searched again once its occurrences have
    /// changed by the share `tolerated`.
    fn warm(&self, previous: &Features, tolerated: f64) -> Result<Features, Cancelled> {
        (self.job.progress)("updating", 0.0);
        let message = carry::message(self.kb, self.settings.code, previous, Start::Warm);
        self.job.check()?;
        let carried = Carried::new(self.kb, &message, previous, Start::Warm);
        let (mut worker, mut solution) =
            (self.worker(&message, Start::Warm), carried.solution.clone());
        carried.place_newcomers(&worker, &mut solution, false);
        let searched_at = |kind: usize| {
            let then = carried.origins[kind].map_or(1, |old| previous.kinds[old].searched_at);
            let change = then.abs_diff(message.corpus.kinds[kind].occurrences);
            ((change as f64) < tolerated * then as f64).then_some(then)
        };
        let mut stale = message.corpus.all_kinds();
        stale.retain(|&kind| searched_at(kind).is_none());
        worker.update(&mut solution, &stale);
        self.job.check()?;
        let mut result = self.result(&message, &solution, &[previous]);
        for (index, kind) in result.kinds.iter_mut().enumerate() {
            kind.searched_at = searched_at(index).unwrap_or(kind.searched_at);
        }
        result.history.cold_churn = previous.history.cold_churn;
        result.history.cold_facts = previous.history.cold_facts;
        Ok(result)
    }

    /// Searches from nothing but the pins. With a length to beat, `previous` stands unless beaten.
    fn cold(&self, previous: &Features, to_beat: Option<Bits>) -> Result<Features, Cancelled> {
        (self.job.progress)("finding kinds", 0.0);
        let message = carry::message(self.kb, self.settings.code, previous, Start::Cold);
        self.job.check()?;
        let carried = Carried::new(self.kb, &message, previous, Start::Cold);
        let (mut worker, mut start) =
            (self.worker(&message, Start::Cold), carried.solution.clone());
        carried.place_newcomers(&worker, &mut start, true);
        // Users may have named what was offered, so its ids come before those of `previous`.
        let unless_beaten = |solution: &Solution, offered: Option<&Features>| {
            let earlier = offered.into_iter().chain([previous]).collect_vec();
            let result = self.result(&message, solution, &earlier);
            let wins = |warm: Bits| result.bits.0 < warm.0 * (1.0 - WORTH_CHANGING);
            (offered.is_some() || to_beat.is_none_or(wins)).then_some(result)
        };
        let mut offered = None;
        let mut solution = worker.search(&start, |solution, done| {
            (self.job.progress)("annealing", done);
            if self.job.publish.is_some()
                && self.job.check().is_ok()
                && let Some(result) = unless_beaten(solution, offered.as_ref())
            {
                self.job.offer(|| offered.insert(result).clone());
            }
        });
        self.job.check()?;
        carried.place_newcomers(&worker, &mut solution, true);
        let result = unless_beaten(&solution, offered.as_ref());
        let mut result = result.unwrap_or_else(|| previous.clone());
        result.history.cold_churn = Some(self.kb.graph.churn());
        result.history.cold_facts = self.kb.graph.len();
        Ok(result)
    }
}
