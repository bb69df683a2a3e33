//! Follows all the rules of a trie from one term, over the facts as they are now.

use std::ops::Range;

use super::{LONGEST, Rules};
use crate::completion::signals::step::Hidden;
use crate::completion::signals::tally::Tally;
use crate::graph::{Graph, Link, SlotId, TermId};

/// The most links followed for the first step of a rule about a pair.
const FIRST_FAN: usize = 1024;
/// A later step with more links than this says little about any one of them, and is not taken.
const LATER_FAN: usize = 128;
/// The most trails of one rule that are taken further.
const FRONTIER: usize = 48;
/// Links examined for a pair, after which no trail is taken further.
const WORK: usize = 60_000;
/// Looking up a slot's links costs about as much as reading this many.
const LOOK_UP: usize = 12;

/// A way through the facts, over distinct terms, that is being taken further.
#[derive(Clone, Copy)]
struct Stem {
    /// The terms passed, the last first. The source fills the rest.
    terms: [TermId; LONGEST],
    /// Less the better connected the terms on the way are.
    damping: f32,
}

/// One step past a stem.
#[derive(Clone, Copy)]
struct Trail {
    end: TermId,
    stem: u32,
}

/// How a rule reaches one term.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reach {
    trails: f32,
    /// The sum of the trails' dampings.
    pub damped: f32,
    /// Of one of the trails.
    stem: u32,
}

impl Reach {
    /// What a rule's weight is multiplied by.
    pub fn strength(self) -> f32 {
        self.trails.sqrt()
    }
}

/// What one rule found.
pub struct Fired<'a> {
    pub rule: usize,
    pub ends: &'a Tally<Reach>,
    stems: &'a [Stem],
}

impl Fired<'_> {
    /// The terms on one way to `end`, the last first.
    pub fn trail(&self, end: TermId) -> Option<[TermId; LONGEST + 1]> {
        let stem = &self.stems[self.ends.get(end)?.stem as usize];
        Some(std::array::from_fn(|i| if i == 0 { end } else { stem.terms[i - 1] }))
    }
}

/// The children of a rule whose last step leaves one slot.
#[derive(Clone)]
struct Fork {
    slot: SlotId,
    children: Range<u32>,
}

/// The buffers of a walk.
pub struct Walker {
    /// By rule: the trails that wait to be visited.
    waiting: Vec<Vec<Trail>>,
    stems: Vec<Stem>,
    stack: Vec<u32>,
    ends: Tally<Reach>,
    /// Of the rule that is being extended, and by slot the index of its fork, if that points back.
    forks: Vec<Fork>,
    fork_places: Vec<u32>,
}

impl Walker {
    pub fn new(graph: &Graph) -> Walker {
        Walker {
            waiting: Vec::new(),
            stems: Vec::new(),
            stack: Vec::new(),
            ends: Tally::new(graph.term_count()),
            forks: Vec::new(),
            fork_places: vec![0; graph.slot_count()],
        }
    }

    /// Visits each rule that fires, and returns the number of links examined.
    pub fn walk(
        &mut self,
        graph: &Graph,
        rules: &Rules,
        source: TermId,
        hidden: Hidden,
        mut visit: impl FnMut(Fired),
    ) -> usize {
        if self.waiting.len() < rules.trie.len() {
            self.waiting.resize(rules.trie.len(), Vec::new());
        }
        self.stems.clear();
        self.stems.push(Stem { terms: [source; LONGEST], damping: 1.0 });
        self.waiting[0].push(Trail { end: source, stem: 0 });
        self.stack.push(0);
        let mut work = 0;
        while let Some(index) = self.stack.pop() {
            let (index, rule) = (index as usize, &rules.trie[index as usize]);
            let mut trails = std::mem::take(&mut self.waiting[index]);
            if rule.counts.predicted > 0 {
                self.ends.clear();
                for &Trail { end, stem } in &trails {
                    let reach = self.ends.entry(end);
                    let damped = reach.damped + self.stems[stem as usize].damping;
                    *reach = Reach { trails: reach.trails + 1.0, damped, stem };
                }
                visit(Fired { rule: index, ends: &self.ends, stems: &self.stems });
            }
            if work * rules.walks < WORK && !rule.children.is_empty() {
                self.fork(rules, rule.children.clone());
                let stride = (trails.len() * rules.walks).div_ceil(FRONTIER);
                for &trail in trails.iter().step_by(stride) {
                    work += self.extend(graph, rules, index == 0, trail, hidden);
                }
                let children = rule.children.clone().rev();
                self.stack
                    .extend(children.filter(|&child| !self.waiting[child as usize].is_empty()));
            }
            trails.clear();
            self.waiting[index] = trails;
        }
        work
    }

    fn fork(&mut self, rules: &Rules, children: Range<u32>) {
        self.forks.clear();
        for child in children {
            let slot = rules.trie[child as usize].step.from();
            match self.forks.last_mut() {
                Some(fork) if fork.slot == slot => fork.children.end += 1,
                _ => {
                    self.fork_places[slot.index()] = self.forks.len() as u32;
                    self.forks.push(Fork { slot, children: child..child + 1 });
                }
            }
        }
    }

    /// Takes a trail one step further along each fork. Returns the work done.
    fn extend(
        &mut self,
        graph: &Graph,
        rules: &Rules,
        is_source: bool,
        trail: Trail,
        hidden: Hidden,
    ) -> usize {
        let Walker { waiting, stems, forks, fork_places, .. } = self;
        let (here, before, degree) =
            (trail.end, stems[trail.stem as usize], graph.degree(trail.end));
        let terms = std::array::from_fn(|i| if i == 0 { here } else { before.terms[i - 1] });
        let damping = if is_source { 1.0 } else { before.damping / (degree as f32).sqrt() };
        let stem = stems.len() as u32;
        stems.push(Stem { terms, damping });
        let mut branch = Branch { graph, rules, hidden, terms, stem, waiting };

        if degree <= (LOOK_UP * forks.len()).min(4 * LATER_FAN) {
            graph.visit_links(here, None, degree, |link| {
                let fork = forks.get(fork_places[link.slot.index()] as usize);
                if let Some(fork) = fork.filter(|fork| fork.slot == link.slot) {
                    branch.take(fork, link);
                }
            });
            return degree;
        }
        let mut work = LOOK_UP * forks.len();
        for fork in &*forks {
            let fan = graph.degree_in(here, fork.slot);
            if fan > 0 && (is_source || fan * fork.children.len() <= LATER_FAN) {
                let read = fan.min(FIRST_FAN / rules.walks / fork.children.len() + 1);
                graph.visit_links(here, Some(fork.slot), read, |link| branch.take(fork, link));
                work += read * fork.children.len();
            }
        }
        work
    }
}

/// A stem whose links are being read.
struct Branch<'a> {
    graph: &'a Graph,
    rules: &'a Rules,
    hidden: Hidden<'a>,
    terms: [TermId; LONGEST],
    stem: u32,
    waiting: &'a mut [Vec<Trail>],
}

impl Branch<'_> {
    #[inline(always)]
    fn take(&mut self, fork: &Fork, link: &Link) {
        if self.hidden.hides(self.graph, link) {
            return;
        }
        for child in fork.children.start as usize..fork.children.end as usize {
            let end = link.args[usize::from(self.rules.trie[child].position)];
            if self.terms.iter().fold(true, |is_new, &passed| is_new & (passed != end)) {
                self.waiting[child].push(Trail { end, stem: self.stem });
            }
        }
    }
}
