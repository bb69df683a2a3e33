//! The second stage of a query: picks the candidates worth ranking, and completes their clues.

use std::sync::Arc;

use super::Gatherer;
use super::clues::{Analogous, Clues, Expected, Scattered, Setting};
use crate::completion::question::{ANCHORS, Anchor, Question};
use crate::completion::signals::associations::Profile;
use crate::completion::signals::census::Census;
use crate::completion::signals::portraits::Portrait;
use crate::completion::signals::tally::Best;
use crate::completion::signals::traits::Trait;
use crate::features::Forecast;
use crate::graph::{Kb, Role, SlotId, TermId};
use crate::vector::{dot, vectorised};

/// The candidates that each signal nominates for the core of a shortlist.
const NOMINEES: usize = 14;

/// The candidates for one blank, none of which makes a stored or refuted fact unless it was asked for.
pub struct Shortlist {
    pub slot: SlotId,
    pub setting: Setting,
    pub terms: Vec<TermId>,
    pub clues: Vec<Clues>,
    /// The first this many depend on the question alone. Scores and probabilities are relative to
    /// them, and so don't change with the number of results wanted.
    pub core: usize,
}

impl Shortlist {
    /// How many of the first candidates share out the answer: the core, or all if it is empty.
    pub fn compared(&self) -> usize {
        if self.core > 0 { self.core } else { self.terms.len() }
    }
}

/// An anchor with what the associations know of it.
struct Known {
    anchor: Anchor,
    portrait: Arc<Portrait>,
    /// The trait of leading to it from the blank.
    converse: Option<Trait>,
}

impl Gatherer<'_> {
    /// Finds at least `wanted` candidates if there are so many, and adds those in `also`.
    pub fn gather(
        &mut self,
        kb: &Kb,
        question: &Question,
        wanted: usize,
        also: &[TermId],
    ) -> Shortlist {
        let (graph, slot) = (&kb.graph, question.slot(&kb.graph));
        let traits = &self.lore.signals.associations.traits;
        let anchors = question.anchors(graph).into_iter().take(ANCHORS);
        let known: Vec<_> = anchors
            .map(|anchor| Known {
                anchor,
                portrait: self.lore.portrait(kb, anchor.term),
                converse: traits.leading(kb, anchor.step.reversed(), anchor.term),
            })
            .collect();
        let census = self.lore.census(kb, slot);
        let mut setting = self.setting(kb, &known, &census);

        self.pool.clear();
        question.stored(graph, |term| {
            self.pool.entry(term).stored = true;
            setting.stored += 1.0;
        });
        for (index, known) in known.iter().enumerate() {
            self.scatter(kb, known.anchor, 1 << index, &known.portrait, &mut setting);
        }
        if known.len() > 1 {
            self.scatter_overlaps(kb, question);
        }

        let count = NOMINEES.max(wanted);
        let mut lists = self.nominate(kb, slot, &known, &census, count);
        let forecast =
            (self.features.filter(|_| kb.role(slot) != Role::Quantities)).and_then(|features| {
                features.forecast(kb, question.relation, &question.args, question.blank)
            });
        let expected = forecast.iter().flat_map(Forecast::likeliest);
        let expected = expected.filter(|&(_, term)| self.is_open(term)).take(count);
        lists.push(expected.map(|(probability, term)| (probability as f32, term)).collect());
        let expected = &lists[lists.len() - 1];
        setting.likeliest = expected.first().map_or(0.0, |best| best.0);
        // Only a hub's stored answers can have escaped their mark.
        let is_new = |term| {
            let args = || question.filled(term);
            let unmarked = setting.stored >= Question::STORED as f32 || known.len() > 1;
            !(unmarked && args().is_some_and(|args| graph.contains(question.relation, &args)))
                && (kb.decisions.verdicts.is_empty()
                    || !args().is_some_and(|args| kb.is_refuted(question.relation, &args)))
        };
        let (mut terms, mut core) = (Vec::new(), 0);
        for rank in 0..count {
            // Where features are all that there is to go by, a long list needs all of their nominees.
            let is_full = rank >= NOMINEES && terms.len() >= 2 * wanted;
            let lists = if is_full { std::slice::from_ref(expected) } else { &lists };
            for &(_, term) in lists.iter().filter_map(|list| list.get(rank)) {
                if !std::mem::replace(&mut self.pool.entry(term).listed, true)
                    && is_new(term)
                    && graph.degree(term) > 0
                {
                    terms.push(term);
                }
            }
            if rank < NOMINEES {
                core = terms.len();
            }
        }
        let mut listed =
            rustc_hash::FxHashSet::from_iter(terms.iter().copied().filter(|_| !also.is_empty()));
        terms.extend(also.iter().filter(|&&term| listed.insert(term)));

        let clues: Vec<_> = terms
            .iter()
            .map(|&term| {
                // A term that is asked about is worth drawing again if its facts have changed.
                let learnt = self.lore.signals.portraits.get(term);
                let redrawn =
                    learnt.filter(|_| also == [term]).map(|_| self.lore.portrait(kb, term));
                let expected = forecast.as_ref().and_then(|forecast| forecast.of(term));
                Clues {
                    expected: expected.map(|(probability, lift)| Expected {
                        probability: probability as f32,
                        lift: lift as f32,
                    }),
                    ..self.clues(kb, slot, &known, term, redrawn.as_ref().or(learnt))
                }
            })
            .collect();
        let strongest = clues[..core]
            .iter()
            .map(Clues::strengths)
            .reduce(|a, b| std::array::from_fn(|i| a[i].max(b[i])));
        setting.strongest = strongest.unwrap_or_default();
        Shortlist { slot, setting, terms, clues, core }
    }

    fn is_open(&self, term: TermId) -> bool {
        !self.pool.get(term).is_some_and(|clues| clues.stored)
    }

    fn setting(&mut self, kb: &Kb, known: &[Known], census: &Census) -> Setting {
        let mut setting = Setting {
            anchors: known.len() as f32,
            facts: census.facts as f32,
            fan_in: census.fan(),
            novelty: census.novelty(),
            ..Setting::default()
        };
        if let Some(Known { anchor: Anchor { term, step, .. }, portrait, .. }) = known.first() {
            let (graph, associations) = (&kb.graph, &self.lore.signals.associations);
            let own = self.lore.census(kb, step.from());
            (setting.fan_out, setting.anchor_novelty) = (own.fan(), own.novelty());
            setting.degree = graph.degree(*term) as f32;
            setting.frequency = graph.degree_in(*term, step.from()) as f32;
            setting.reverse_frequency = graph.degree_in(*term, step.to()) as f32;
            if let Some(filling) = associations.traits.filling(step.from()) {
                setting.fitness.add(associations.logit(&portrait.profile, filling));
            }
        }
        setting
    }

    /// Each signal's `count` best candidates, best first.
    fn nominate(
        &self,
        kb: &Kb,
        slot: SlotId,
        known: &[Known],
        census: &Census,
        count: usize,
    ) -> Vec<Vec<(f32, TermId)>> {
        let signals = self.lore.signals;
        let associations = &*signals.associations;
        let is_open = |term| self.is_open(term);

        let mut lists: [Best; 6] = std::array::from_fn(|_| Best::new(count, 0.0));
        for (term, clues) in self.pool.iter().filter(|(_, clues)| !clues.stored) {
            let Scattered { paths, overlaps, vote, echo, .. } = *clues;
            let together =
                (vote.max(0.0) + 0.01) * (echo.max(0.0) + 0.01) * (paths.damped + 0.003) - 3.1e-7;
            let scores = [
                paths.score,
                paths.confidences.best + 0.1 * paths.damped,
                overlaps.sum,
                vote,
                echo,
                together,
            ];
            lists.iter_mut().zip(scores).for_each(|(list, score)| list.offer(score, || Some(term)));
        }
        let mut lists = Vec::from(lists.map(Best::sorted));

        for Known { anchor, portrait, converse } in known {
            let (mut forward, mut backward) =
                (Best::new(count, f32::MIN), Best::new(count, f32::MIN));
            vectorised(
                #[inline(always)]
                || {
                    if kb.role(slot) != Role::Quantities && associations.traits.bins(slot).is_none()
                    {
                        for effect in associations.traits.group(anchor.step) {
                            let term = || {
                                Some(associations.traits.term(effect)).filter(|&term| is_open(term))
                            };
                            forward.offer(associations.logit(&portrait.profile, effect), term);
                        }
                    }
                    let Some(converse) = *converse else { return };
                    for &(term, _) in &census.fillers {
                        if let Some(portrait) = signals.portraits.get(term) {
                            let logit = associations.logit(&portrait.profile, converse);
                            backward.offer(logit, || is_open(term).then_some(term));
                        }
                    }
                },
            );
            lists.extend([forward.sorted(), backward.sorted()]);
        }
        if let Some(filling) = associations.traits.filling(slot).filter(|_| known.is_empty()) {
            let mut fitting = Best::new(count, f32::MIN);
            for (term, portrait) in signals.portraits.iter() {
                fitting.offer(associations.logit(&portrait.profile, filling), || {
                    is_open(term).then_some(term)
                });
            }
            lists.push(fitting.sorted());
        }
        let common = census.fillers.iter().filter(|filler| is_open(filler.0)).take(count);
        lists.push(common.map(|&(term, count)| (count as f32, term)).collect());
        lists
    }

    fn clues(
        &self,
        kb: &Kb,
        slot: SlotId,
        known: &[Known],
        term: TermId,
        portrait: Option<&Arc<Portrait>>,
    ) -> Clues {
        let (graph, associations) = (&kb.graph, &*self.lore.signals.associations);
        let mut clues = Clues {
            scattered: self.pool.get(term).copied().unwrap_or_default(),
            frequency: graph.degree_in(term, slot) as f32,
            degree: graph.degree(term) as f32,
            reverse_frequency: known
                .first()
                .map_or(0, |first| graph.degree_in(term, first.anchor.step.from()))
                as f32,
            is_anchor: known.iter().any(|known| known.anchor.term == term),
            ..Clues::default()
        };
        for known in known {
            if let Some(effect) = associations.traits.leading(kb, known.anchor.step, term) {
                clues.association.add(associations.logit(&known.portrait.profile, effect));
            }
        }
        let Some(portrait) = portrait else { return clues };
        if let Some(filling) = associations.traits.filling(slot) {
            clues.fitness.add(associations.logit(&portrait.profile, filling));
        }
        for known in known {
            clues.affinity += cosine(&portrait.profile, &known.portrait.profile);
            if let Some(converse) = known.converse {
                clues.converse.add(associations.logit(&portrait.profile, converse));
            }
        }
        clues.affinity /= known.len().max(1) as f32;
        clues.analogous = self.analogous(portrait, known);
        clues
    }

    fn analogous(&self, portrait: &Portrait, known: &[Known]) -> Analogous {
        let (mut sums, share) = (Analogous::default(), 1.0 / known.len().max(1) as f32);
        for analogue in &portrait.analogues {
            let weight = analogue.weight;
            sums.weight += weight;
            if known.iter().any(|known| known.anchor.term == analogue.term) {
                sums.anchor += weight;
            }
            if let Some(clues) = self.pool.get(analogue.term) {
                let answered = share * clues.answered.count_ones() as f32;
                sums.answered += weight * answered;
                sums.answered_count += answered;
                sums.vote += weight * clues.vote;
                sums.linked += weight * share * clues.linked.count_ones() as f32;
                sums.confidence += weight * clues.paths.confidences.best;
                sums.echo += weight * clues.echo;
            }
        }
        sums
    }
}

fn cosine(a: &Profile, b: &Profile) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-6)
}
