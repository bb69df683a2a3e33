//! One entity's kind and values: as learnt, or worked out from its live facts if it is new.

use itertools::Itertools;
use smallvec::SmallVec;

use super::alphabet::{Element, Symbol};
use super::index::{Address, Vector};
use super::patterns::Group;
use super::{Feature, Features, Kind, Value};
use crate::graph::{Kb, Link, TermId};

/// The facts that are read to place a new entity. More would hardly change the answer.
const MOST_LINKS: usize = 256;

#[derive(Debug, Clone)]
pub struct Placement<'a> {
    pub kind: &'a Kind,
    /// One for each of the kind's features, in their order.
    pub values: Vec<Holding<'a>>,
    /// False if the entity is newer than the result, and was placed from its facts just now.
    pub learnt: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Holding<'a> {
    pub feature: &'a Feature,
    pub value: &'a Value,
    /// The index of the value among the feature's.
    pub index: usize,
    /// The probability of this value, given the entity's facts and all other entities' values.
    pub firmness: f64,
}

/// One fact of a new entity, as far as the result knows its other elements.
struct Evidence<'a> {
    /// The entity's own element.
    element: usize,
    others: SmallVec<[Option<Address>; 4]>,
    groups: &'a [Group],
}

impl Features {
    /// The kind that an entity was learnt in, and its index among that kind's members.
    pub fn member(&self, term: TermId) -> Option<(&Kind, usize)> {
        let Address { kind, number } = self.index().address(Symbol::Term(term))?;
        Some((&self.kinds[kind as usize], number as usize))
    }

    /// An entity's kind and values. There are none for a term that is no entity, or whose facts
    /// all have predicates newer than the result.
    pub fn place(&self, kb: &Kb, term: TermId) -> Option<Placement<'_>> {
        let Some((kind, number)) = self.member(term) else {
            return self.place_new(kb, term).map(|(_, placement)| placement);
        };
        let values = kind.features.iter().map(|feature| {
            let firmness = 1.0 / (1.0 + f64::from(-feature.odds[number]).exp());
            Holding::new(feature, usize::from(feature.held[number]), firmness)
        });
        Some(Placement { kind, values: values.collect(), learnt: true })
    }

    /// The index of a new entity's kind, and its placement.
    pub(super) fn place_new(&self, kb: &Kb, term: TermId) -> Option<(u32, Placement<'_>)> {
        let links = kb.graph.links(term).step_by(kb.graph.degree(term).div_ceil(MOST_LINKS).max(1));
        let evidence = links.filter_map(|link| self.evidence(kb, term, link)).collect_vec();
        let index = self.likeliest_kind(&evidence)?;
        let kind = &self.kinds[index as usize];
        let shares = &self.index().kinds[index as usize].shares;
        let values = kind.features.iter().zip(shares).map(|(feature, shares)| {
            // Features are close to independent, so each is judged alone.
            let score = |value: usize| {
                let fit = |fact: &Evidence| self.fit(fact, index, feature.layer, value as u8);
                let fits = evidence.iter().filter_map(fit).map(|fit| (fit / shares[value]).ln());
                (feature.values[value].size as f64 + 1.0).ln() + fits.sum::<f64>()
            };
            let scores = (0..feature.values.len()).map(score).collect_vec();
            let best = scores.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
            let total: f64 = scores.iter().map(|score| (score - scores[best]).exp()).sum();
            Holding::new(feature, best, 1.0 / total)
        });
        Some((index, Placement { kind, values: values.collect(), learnt: false }))
    }

    fn evidence(&self, kb: &Kb, term: TermId, link: Link) -> Option<Evidence<'_>> {
        let (head, elements) = self.alphabet.elements(kb, kb.graph.slot(link.slot).relation);
        let own = |e: &Element| matches!(e, Element::Argument { slot, .. } if *slot == link.slot);
        let element = elements.iter().position(own)?;
        let address = |&e: &Element| self.index().address(self.alphabet.read(kb, e, &link.args));
        let groups = self.groups_of(head);
        let is_entity = self.alphabet.symbol(kb, link.slot, term) == Symbol::Term(term);
        (is_entity && !groups.is_empty()).then(|| Evidence {
            element,
            others: elements.iter().map(address).collect(),
            groups,
        })
    }

    /// Naive Bayes over the slots that the entity fills.
    fn likeliest_kind(&self, evidence: &[Evidence]) -> Option<u32> {
        let kinds = self.kinds();
        let mut scores = kinds.iter().map(|kind| (kind.members.len() as f64).ln()).collect_vec();
        let everything: f64 = self.index().kinds.iter().map(|kind| kind.occurrences).sum();
        for fact in evidence {
            let mut counts = vec![0.0; kinds.len()];
            for group in fact.groups {
                if let Some(count) = counts.get_mut(group.kinds[fact.element] as usize) {
                    *count += f64::from(group.facts);
                }
            }
            for ((score, count), kind) in scores.iter_mut().zip(counts).zip(&self.index().kinds) {
                *score += (count / kind.occurrences + 0.1 / everything).ln();
            }
        }
        let best = scores.iter().position_max_by(|a, b| a.total_cmp(b));
        best.filter(|_| !evidence.is_empty()).map(|kind| kind as u32)
    }

    /// Proportional to the probability of a fact's values in one layer, if the new entity had
    /// `value`. `None` if no learnt fact has these kinds.
    fn fit(&self, fact: &Evidence, kind: u32, layer: usize, value: u8) -> Option<f64> {
        let held = |address: Address| {
            let feature = self.kinds[address.kind as usize].at_layer(layer)?;
            Some(feature.held[address.number as usize])
        };
        let mut values: SmallVec<[_; 4]> = fact.others.iter().map(|&a| held(a?)).collect();
        values[fact.element] = Some(value);
        let groups = fact.groups.iter().filter(|group| {
            group.kinds[fact.element] == kind
                && group.admits(fact.others.iter().map(|other| other.map(|address| address.kind)))
        });
        groups.map(|g| f64::from(g.facts) * self.likelihood(g, layer, &values)).sum1()
    }
}

impl Group {
    /// Whether the group has those kinds that are given.
    pub(super) fn admits(&self, kinds: impl Iterator<Item = Option<u32>>) -> bool {
        kinds.zip(&self.kinds).all(|(given, &kind)| given.is_none_or(|given| given == kind))
    }
}

impl<'a> Holding<'a> {
    fn new(feature: &'a Feature, index: usize, firmness: f64) -> Self {
        Holding { feature, value: &feature.values[index], index, firmness }
    }
}

impl Placement<'_> {
    pub(super) fn vector(&self) -> Vector {
        let mut vector = Vector::default();
        self.values.iter().for_each(|held| vector[held.feature.layer] = held.index as u8);
        vector
    }
}
