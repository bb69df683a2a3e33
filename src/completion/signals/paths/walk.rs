//! Follows all the rules of a trie from one term, over the facts as they are now.

use super::{LONGEST, Rules};
use crate::completion::signals::step::Hidden;
use crate::completion::signals::tally::Tally;
use crate::graph::{Graph, Link, TermId};

/// The most links followed for the first step of a rule.
const FIRST_FAN: usize = 1024;
/// A later step with more links than this says little about any one of them, and is not taken.
const LATER_FAN: usize = 128;
/// The most trails of one rule that are taken further.
const FRONTIER: usize = 48;
/// Links examined, after which only rules of one step are followed.
const WORK: usize = 60_000;

/// One way through the facts, over distinct terms.
#[derive(Debug, Clone, Copy)]
pub struct Trail {
    /// The terms passed, the last first. The source fills the rest.
    pub terms: [TermId; LONGEST + 1],
    /// Less the better connected the terms on the way are.
    damping: f32,
}

/// How a rule reaches one term.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reach {
    pub trails: f32,
    /// The sum of the trails' dampings.
    pub damped: f32,
}

impl Reach {
    /// What a rule's weight is multiplied by.
    pub fn strength(self) -> f32 {
        self.trails.sqrt()
    }
}

/// The buffers of a walk.
pub struct Walker {
    /// By rule: the trails that wait to be visited.
    waiting: Vec<Vec<Trail>>,
    stack: Vec<u32>,
    ends: Tally<Reach>,
}

impl Walker {
    pub fn new(term_count: usize) -> Walker {
        Walker { waiting: Vec::new(), stack: Vec::new(), ends: Tally::new(term_count) }
    }

    /// Visits each rule that fires, with the terms that it reaches and its trails.
    /// Returns the number of links examined.
    pub fn walk(
        &mut self,
        graph: &Graph,
        rules: &Rules,
        source: TermId,
        hidden: Hidden,
        mut visit: impl FnMut(usize, &Tally<Reach>, &[Trail]),
    ) -> usize {
        if self.waiting.len() < rules.0.len() {
            self.waiting.resize(rules.0.len(), Vec::new());
        }
        self.waiting[0].push(Trail { terms: [source; LONGEST + 1], damping: 1.0 });
        self.stack.push(0);
        let mut work = 0;
        while let Some(index) = self.stack.pop() {
            let index = index as usize;
            let mut trails = std::mem::take(&mut self.waiting[index]);
            if rules.0[index].counts.predicted > 0 {
                self.ends.clear();
                for trail in &trails {
                    let reach = self.ends.entry(trail.terms[0]);
                    reach.trails += 1.0;
                    reach.damped += trail.damping;
                }
                visit(index, &self.ends, &trails);
            }
            if work < WORK && !rules.0[index].children.is_empty() {
                for trail in trails.iter().step_by(trails.len().div_ceil(FRONTIER)) {
                    work += self.extend(graph, rules, index, trail, hidden);
                }
            }
            trails.clear();
            self.waiting[index] = trails;
        }
        work
    }

    /// Takes a trail one step further for each child of a rule. Returns the work done.
    fn extend(
        &mut self,
        graph: &Graph,
        rules: &Rules,
        index: usize,
        trail: &Trail,
        hidden: Hidden,
    ) -> usize {
        let range = &rules.0[index].children;
        let children = &rules.0[range.start as usize..range.end as usize];
        let (here, is_source) = (trail.terms[0], index == 0);
        let degree = graph.degree(here);
        let mut next = *trail;
        next.terms.copy_within(..LONGEST, 1);
        if !is_source {
            next.damping /= (degree as f32).sqrt();
        }
        let mut take = |child: usize, link: &Link| {
            next.terms[0] = children[child].step.end(graph, link);
            if !trail.terms.contains(&next.terms[0]) && !hidden.hides(graph, link) {
                let child = range.start + child as u32;
                let waiting = &mut self.waiting[child as usize];
                if waiting.is_empty() {
                    self.stack.push(child);
                }
                waiting.push(next);
            }
        };

        // A look-up costs about as much as reading this many links.
        const LOOK_UP: usize = 12;
        if degree <= (LOOK_UP * children.len()).min(4 * LATER_FAN) {
            let (mut slot, mut matching) = (None, 0..0);
            graph.links(here).for_each(|link| {
                if slot != Some(link.slot) {
                    let start = children.partition_point(|rule| rule.step.from() < link.slot);
                    let same =
                        children[start..].iter().take_while(|rule| rule.step.from() == link.slot);
                    (slot, matching) = (Some(link.slot), start..start + same.count());
                }
                matching.clone().for_each(|child| take(child, &link));
            });
            return degree;
        }
        let mut work = LOOK_UP * children.len();
        for (child, rule) in children.iter().enumerate() {
            let fan = graph.degree_in(here, rule.step.from());
            if fan > 0 && (is_source || fan <= LATER_FAN) {
                let links = graph.links_in(here, rule.step.from());
                links.take(FIRST_FAN).for_each(|link| take(child, &link));
                work += fan.min(FIRST_FAN);
            }
        }
        work
    }
}
