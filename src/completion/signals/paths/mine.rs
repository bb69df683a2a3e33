//! Finds the bodies worth counting: the ways in which the two ends of stored facts are otherwise linked.

use rustc_hash::FxHashMap;

use super::{Body, LONGEST, length};
use crate::completion::signals::step::{Hidden, Step, steps_of};
use crate::graph::{Kb, Row, TermId};

const RADIUS: usize = LONGEST.div_ceil(2);
/// Links read of either end of a fact.
const NEIGHBOURS: usize = 1500;
/// A neighbourhood is searched a step further only if that reads at most this many links. So long
/// rules are found where the graph is sparse, which is where short ones fail.
const SPARSE: usize = 300;
/// The most bodies kept of at most two steps, and of more.
const SHORT_BODIES: usize = 2500;
const LONG_BODIES: usize = 400;
/// The facts that a longer body must link. There are so many that a few will do so by chance.
const LONG_SUPPORT: u32 = 5;

/// A way out from one end of a fact.
#[derive(Clone, Copy)]
struct Ray {
    end: TermId,
    steps: [Step; RADIUS],
    /// The terms before `end`.
    passed: [TermId; RADIUS],
    /// Tells the last fact from others, if it is longer than a pair. Two steps within one fact are one step.
    fact: Option<*const TermId>,
}

/// The bodies seen so far, each with the number of facts that it linked and the last of them.
#[derive(Default)]
pub struct Miner {
    support: FxHashMap<Body, (u32, u32)>,
    facts: u32,
    pub work: usize,
}

impl Miner {
    /// Notes the bodies that lead from `source` to `answer`.
    pub fn examine(&mut self, kb: &Kb, source: TermId, answer: TermId, hidden: Hidden) {
        self.facts += 1;
        let outward = self.rays(kb, source, answer, hidden);
        // Rules of one step are cheap, and one that is never right is strong evidence against.
        for ray in &outward[1] {
            self.note(std::array::from_fn(|i| if i == 0 { ray.steps[0] } else { Step::NONE }));
        }
        if source == answer {
            return;
        }
        let inward = self.rays(kb, answer, source, hidden);
        for steps in 2..=LONGEST {
            let (out, back) = (steps.div_ceil(2), steps / 2);
            for right in inward[back].iter().filter(|ray| ray.end != source) {
                let start = outward[out].partition_point(|ray| ray.end < right.end);
                for left in
                    outward[out][start..].iter().take_while(|ray| ray.end == right.end).take(64)
                {
                    if (left.fact.is_none() || left.fact != right.fact)
                        && !left.passed.iter().any(|term| right.passed.contains(term))
                    {
                        self.note(std::array::from_fn(|i| match i {
                            _ if i < out => left.steps[i],
                            _ if i < steps => right.steps[steps - 1 - i].reversed(),
                            _ => Step::NONE,
                        }));
                    }
                }
            }
        }
    }

    /// The best supported bodies, less the one that merely restates a binary `head`.
    pub fn bodies(self, head: Option<Step>) -> Vec<Body> {
        let useful = |body: &Body, support: u32| match length(body) {
            1 => Some(body[0]) != head,
            2 => support >= 2,
            _ => support >= LONG_SUPPORT,
        };
        let kept = self.support.into_iter().filter(|(body, (support, _))| useful(body, *support));
        let mut ranked: Vec<_> =
            kept.map(|(body, (support, _))| (u32::MAX - support, body)).collect();
        ranked.sort_unstable();
        let bodies = || ranked.iter().map(|&(_, body)| body);
        let short = bodies().filter(|body| length(body) <= 2).take(SHORT_BODIES);
        short.chain(bodies().filter(|body| length(body) > 2).take(LONG_BODIES)).collect()
    }

    fn note(&mut self, body: Body) {
        let (support, last) = self.support.entry(body).or_default();
        *support += u32::from(*last != self.facts);
        *last = self.facts;
        self.work += 2;
    }

    /// The rays from `centre` that don't pass through `other`, by length and sorted by their ends.
    fn rays(
        &mut self,
        kb: &Kb,
        centre: TermId,
        other: TermId,
        hidden: Hidden,
    ) -> [Vec<Ray>; RADIUS + 1] {
        let graph = &kb.graph;
        let mut rays: [Vec<Ray>; RADIUS + 1] = Default::default();
        rays[0].push(Ray {
            end: centre,
            steps: [Step::NONE; RADIUS],
            passed: [centre; RADIUS],
            fact: None,
        });
        for steps in 0..RADIUS {
            let open = || {
                let is_open = |ray: &&Ray| ray.end != other && graph.degree(ray.end) <= SPARSE / 2;
                rays[steps].iter().filter(move |ray| steps == 0 || is_open(ray))
            };
            if steps > 0
                && (rays[steps].len() > SPARSE / 2
                    || open().map(|ray| graph.degree(ray.end)).sum::<usize>() > SPARSE)
            {
                break;
            }
            let mut longer = Vec::new();
            for ray in open() {
                let mut next = *ray;
                next.passed[steps] = ray.end;
                for link in
                    graph.links(ray.end).take(NEIGHBOURS).filter(|link| !hidden.hides(graph, link))
                {
                    next.fact =
                        if let Row::Tuple(args) = link.args { Some(args.as_ptr()) } else { None };
                    if next.fact.is_some() && next.fact == ray.fact {
                        continue;
                    }
                    steps_of(graph, ray.end, &link, |step, end| {
                        if step.joins(kb) && !next.passed.contains(&end) {
                            (next.end, next.steps[steps]) = (end, step);
                            longer.push(next);
                        }
                    });
                }
            }
            longer.sort_unstable_by_key(|ray| ray.end);
            self.work += 2 * longer.len();
            rays[steps + 1] = longer;
        }
        rays
    }
}
