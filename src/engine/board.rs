//! What the engine's threads share: the published view, and the rounds that pass between stages.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::stages::Stage;
use super::{Error, Learner, LearnerState, Learnt, Point, Results, Settings, View};
use crate::graph::Kb;
use crate::store::{Shelf, Store};

/// Points kept of each learner's code length.
const HISTORY: usize = 500;

/// A snapshot to learn from, with what the earlier stages made of it.
#[derive(Clone)]
pub struct Round {
    pub kb: Kb,
    pub results: Results,
}

/// A round that a learner is working on.
pub struct Running {
    pub kb: Kb,
    pub cancelled: Arc<AtomicBool>,
}

#[derive(Default)]
pub struct Schedule {
    /// The newest round that each learner has yet to take up.
    pub waiting: BTreeMap<Learner, Round>,
    pub running: BTreeMap<Learner, Running>,
    stopping: bool,
}

pub struct Board {
    pub settings: Settings,
    /// Whether the writer has a bulk of facts in hand.
    pub loading: AtomicBool,
    view: watch::Sender<Arc<View>>,
    /// Also orders the changes of the view. Readers never take it.
    schedule: Mutex<Schedule>,
    changed: Condvar,
    shelf: Shelf,
    /// For each learner, whether its published result is newer than its file.
    unsaved: [AtomicBool; 3],
    saving: [Mutex<()>; 3],
    opened: Instant,
}

impl Board {
    pub fn new(store: &Store, settings: Settings) -> Board {
        let learners =
            settings.learners.iter().map(|&learner| (learner, LearnerState::default())).collect();
        let board = Board {
            settings,
            loading: AtomicBool::new(false),
            view: watch::Sender::new(Arc::new(View { learners, ..View::default() })),
            schedule: Mutex::default(),
            changed: Condvar::new(),
            shelf: store.shelf(),
            unsaved: Default::default(),
            saving: Default::default(),
            opened: Instant::now(),
        };
        board.show(store);
        board
    }

    pub fn view(&self) -> Arc<View> {
        self.view.borrow().clone()
    }

    pub fn subscribe(&self) -> watch::Receiver<Arc<View>> {
        self.view.subscribe()
    }

    /// Publishes a changed copy of the view, and wakes whoever waits.
    pub fn update(&self, change: impl FnOnce(&mut View, &mut Schedule)) {
        let mut schedule = self.lock();
        let mut view = View::clone(&self.view());
        change(&mut view, &mut schedule);
        let old = self.view.send_replace(Arc::new(view));
        drop(schedule);
        self.changed.notify_all();
        // This may be the last hold on a large index, which takes a while to free.
        drop(old);
    }

    pub fn update_learner(&self, learner: Learner, change: impl FnOnce(&mut LearnerState)) {
        self.update(|view, _| change(view.learners.entry(learner).or_default()));
    }

    /// Publishes the contents of a store, which must be committed.
    pub fn show(&self, store: &Store) {
        let state = store.state();
        self.update(|view, _| {
            (view.kb.graph, view.kb.decisions) = (state.graph.clone(), state.decisions.clone());
            view.sources = state.sources.clone();
        });
    }

    /// Waits until `ready` gives something; `None` if the engine stops first.
    pub fn wait_for<T>(
        &self,
        mut ready: impl FnMut(&Arc<View>, &mut Schedule) -> Option<T>,
    ) -> Option<T> {
        let mut found = None;
        drop(self.changed.wait_while(self.lock(), |schedule| {
            found = if schedule.stopping { None } else { ready(&self.view(), schedule) };
            found.is_none() && !schedule.stopping
        }));
        found
    }

    /// Sleeps, but no longer than until the engine stops or the view says `enough`.
    pub fn pause(&self, time: Duration, enough: impl Fn(&View) -> bool) {
        drop(self.changed.wait_timeout_while(self.lock(), time, |schedule| {
            !schedule.stopping && !enough(&self.view())
        }));
    }

    pub fn stop(&self) {
        self.update(|_, schedule| {
            schedule.stopping = true;
            schedule
                .running
                .values()
                .for_each(|running| running.cancelled.store(true, Ordering::Relaxed));
        });
    }

    pub fn is_stopping(&self) -> bool {
        self.lock().stopping
    }

    /// The learner that comes after `stage`, or first of all after `None`.
    pub fn next_learner(&self, stage: Option<Learner>) -> Option<Learner> {
        self.settings.learners.iter().copied().find(|&learner| Some(learner) > stage)
    }

    pub fn publish<M: Stage>(&self, learnt: Arc<Learnt<M>>) {
        let seconds = self.opened.elapsed().as_secs_f64();
        let point =
            learnt.length().map(|length| Point { seconds, revision: learnt.revision, length });
        self.update(|view, _| {
            *M::place(&mut view.results) = Some(learnt);
            self.unsaved[M::LEARNER as usize].store(true, Ordering::SeqCst);
            let history = &mut view.learners.entry(M::LEARNER).or_default().history;
            history.extend(point);
            if history.len() > HISTORY {
                history.pop_front();
            }
        });
    }

    pub fn published<M: Stage>(&self) -> Option<Arc<Learnt<M>>> {
        M::place(&mut self.view().results.clone()).take()
    }

    /// Makes the published result durable, unless it already is.
    pub fn save<M: Stage>(&self) -> Result<(), Error> {
        let unsaved = &self.unsaved[M::LEARNER as usize];
        let _saving = self.saving[M::LEARNER as usize].lock();
        let due = {
            let _no_publishing = self.lock();
            self.published::<M>().filter(|_| unsaved.swap(false, Ordering::SeqCst))
        };
        let saved = due.map_or(Ok(()), |learnt| self.shelf.save(M::LEARNER.name(), &learnt));
        Ok(saved.inspect_err(|_| unsaved.store(true, Ordering::SeqCst))?)
    }

    /// Publishes the saved result, and says whether there was one.
    pub fn restore<M: Stage>(&self) -> Result<bool, Error> {
        let Some(learnt) = self.shelf.load::<Learnt<M>>(M::LEARNER.name())? else {
            return Ok(false);
        };
        self.publish(Arc::new(learnt));
        self.unsaved[M::LEARNER as usize].store(false, Ordering::SeqCst);
        Ok(true)
    }

    fn lock(&self) -> MutexGuard<'_, Schedule> {
        self.schedule.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
