//! The paper's completion: a blank is filled with what makes the fact shortest to send.

use std::collections::BTreeMap;

use itertools::Itertools;
use smallvec::SmallVec;

use super::alphabet::{Element, Symbol, TABLE_WIDTH};
use super::index::Vector;
use super::patterns::Group;
use super::{Features, Forecast, Pattern};
use crate::graph::{Kb, RelationId, TermId};

/// With several blanks, the partial fillings that are carried on to the next blank.
const BEAM: usize = 32;

/// A fact that fills the blanks of a pattern.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub relation: RelationId,
    /// All the arguments. A quantity is the median of its bin.
    pub args: Vec<TermId>,
    /// Its share of the probability of all ways to fill the blanks, stored facts among them.
    pub share: f64,
}

/// What the tables know of one element.
#[derive(Clone, Copy)]
struct Seat {
    kind: u32,
    vector: Vector,
    /// The probability of this symbol among those with its vector.
    share: f64,
}

type Seats = SmallVec<[Option<Seat>; 4]>;

#[derive(Clone)]
struct Partial {
    relation: RelationId,
    args: Vec<Option<TermId>>,
    share: f64,
}

impl Features {
    /// The `top` likeliest facts, best first, that match a pattern and that `wanted` accepts.
    /// `None` is a blank. A blank in a slot of labels has no candidates.
    pub fn complete(
        &self,
        kb: &Kb,
        predicate: Option<TermId>,
        args: &[Option<TermId>],
        top: usize,
        wanted: impl Fn(RelationId, &[TermId]) -> bool,
    ) -> Vec<Candidate> {
        let whole = |partial: &Partial| partial.args.iter().copied().collect::<Option<Vec<_>>>();
        let keep = |partial: &Partial| whole(partial).is_none_or(|a| wanted(partial.relation, &a));
        let best = |partials: Vec<Partial>, count: usize| {
            let ranked = partials.into_iter().sorted_by(|a, b| b.share.total_cmp(&a.share));
            ranked.filter(keep).take(count).collect_vec()
        };
        let blanks = args.iter().positions(Option::is_none).collect_vec();
        let width = |filled: usize| if filled == blanks.len() { top } else { BEAM };
        let mut beam = best(self.relations(kb, predicate, args), width(0));
        for (done, &blank) in blanks.iter().enumerate() {
            let count = width(done + 1);
            let longer = beam.iter().flat_map(|partial| self.fill(kb, partial, blank, count, keep));
            beam = best(longer.collect(), count);
        }
        let candidate = |partial: Partial| {
            let Partial { relation, share, .. } = partial;
            Some(Candidate { relation, args: whole(&partial)?, share })
        };
        beam.into_iter().filter_map(candidate).collect()
    }

    /// The probability that the next fact sent is this one. It is 0 if no learnt fact has the same
    /// predicate and kinds. An argument that cannot be placed counts as any.
    pub fn probability(&self, kb: &Kb, relation: RelationId, args: &[TermId]) -> f64 {
        let (groups, seats) = self.seats(kb, relation, |position| Some(args[position]));
        self.joint(groups, &seats)
    }

    /// The table rows that a fact falls in, one for each layer. A count may be 0.
    pub fn patterns_of(&self, kb: &Kb, relation: RelationId, args: &[TermId]) -> Vec<Pattern> {
        let (groups, seats) = self.seats(kb, relation, |position| Some(args[position]));
        let Some(group) = admitted(groups, &seats).next() else { return Vec::new() };
        let patterns = group.tables.iter().enumerate().filter_map(|(number, table)| {
            let mut row = [0; TABLE_WIDTH];
            for (value, &element) in row.iter_mut().zip(&table.window) {
                *value = seats[element]?.vector[table.layer];
            }
            let count = table.rows.iter().find(|known| known.0 == row).map_or(0, |known| known.1);
            Some(self.pattern(kb, group, table, number, (row, count)))
        });
        patterns.collect()
    }

    /// The relations that a pattern could have, with their shares.
    fn relations(
        &self,
        kb: &Kb,
        predicate: Option<TermId>,
        args: &[Option<TermId>],
    ) -> Vec<Partial> {
        let partial = |relation, share| Partial { relation, args: args.to_vec(), share };
        if let Some(predicate) = predicate {
            let relation = kb.graph.find_relation(kb.graph.text(predicate), args.len());
            return relation.map(|relation| partial(relation, 1.0)).into_iter().collect();
        }
        let weigh = |relation| {
            let (groups, seats) = self.seats(kb, relation, |position| args[position]);
            (relation, self.joint(groups, &seats))
        };
        let relations = kb.evidence().filter(|&id| kb.graph.relation(id).arity == args.len());
        let weights = relations.map(weigh).filter(|&(_, weight)| weight > 0.0).collect_vec();
        let total: f64 = weights.iter().map(|&(_, weight)| weight).sum();
        weights.into_iter().map(|(relation, weight)| partial(relation, weight / total)).collect()
    }

    /// The `count` likeliest ways to fill one blank, whatever later blanks may hold.
    fn fill(
        &self,
        kb: &Kb,
        partial: &Partial,
        blank: usize,
        count: usize,
        keep: impl Fn(&Partial) -> bool,
    ) -> Vec<Partial> {
        let forecast = self.forecast(kb, partial.relation, &partial.args, blank);
        let filled = forecast.iter().flat_map(Forecast::likeliest).map(|(share, term)| {
            let mut filled = Partial { share: partial.share * share, ..partial.clone() };
            filled.args[blank] = Some(term);
            filled
        });
        filled.filter(keep).take(count).collect()
    }

    /// What the tables expect at one position of a fact, given the arguments that are known.
    pub fn forecast<'a>(
        &'a self,
        kb: &'a Kb,
        relation: RelationId,
        args: &[Option<TermId>],
        blank: usize,
    ) -> Option<Forecast<'a>> {
        let elements = self.alphabet.elements(kb, relation).1;
        let (element, slot) =
            elements.iter().enumerate().find_map(|(index, element)| match *element {
                Element::Argument { position, slot } if position == blank => Some((index, slot)),
                _ => None,
            })?;
        let (groups, mut seats) = self.seats(kb, relation, |place| args[place]);
        if admitted(groups, &seats).next().is_none() {
            // The tables know nothing of such arguments, but still know what the slot holds.
            seats.fill(None);
        }
        Forecast::new(self, kb, slot, self.class_weights(groups, &seats, element))
    }

    /// By kind, how likely each of its classes is at one element, up to a common factor.
    fn class_weights(
        &self,
        groups: &[Group],
        seats: &Seats,
        element: usize,
    ) -> BTreeMap<usize, Vec<f64>> {
        let mut weights = BTreeMap::new();
        for group in admitted(groups, seats) {
            let index = group.kinds[element] as usize;
            let (kind, classes) = (&self.kinds[index], &self.index().kinds[index].classes);
            let by_value = |layer: usize| {
                let mut values = values_at(seats, layer);
                let likelihood = |value: usize| {
                    values[element] = Some(value as u8);
                    self.likelihood(group, layer, &values)
                };
                (layer, (0..kind.width(layer)).map(likelihood).collect_vec())
            };
            let layers = group.layers().map(by_value).collect_vec();
            let sums = weights.entry(index).or_insert_with(|| vec![0.0; classes.len()]);
            for (sum, class) in sums.iter_mut().zip(classes) {
                let each = layers.iter().map(|(layer, p)| p[usize::from(class.vector[*layer])]);
                *sum += f64::from(group.facts) * each.product::<f64>();
            }
        }
        weights
    }

    /// The probability of a fact with those elements that are known.
    fn joint(&self, groups: &[Group], seats: &Seats) -> f64 {
        let tuples = admitted(groups, seats).map(|group| {
            let each = group.layers().map(|l| self.likelihood(group, l, &values_at(seats, l)));
            f64::from(group.facts) * each.product::<f64>()
        });
        let symbols: f64 = seats.iter().flatten().map(|seat| seat.share).product();
        tuples.sum::<f64>() / self.facts.max(1) as f64 * symbols
    }

    fn seats(
        &self,
        kb: &Kb,
        relation: RelationId,
        arg: impl Fn(usize) -> Option<TermId>,
    ) -> (&[Group], Seats) {
        let (head, elements) = self.alphabet.elements(kb, relation);
        let seat = |element| match element {
            Element::Predicate(predicate) => self.seat(kb, Symbol::Term(predicate)),
            Element::Argument { position, slot } => {
                self.seat(kb, self.alphabet.symbol(kb, slot, arg(position)?))
            }
        };
        (self.groups_of(head), elements.into_iter().map(seat).collect())
    }

    fn seat(&self, kb: &Kb, symbol: Symbol) -> Option<Seat> {
        let index = self.index();
        if let Some(address) = index.address(symbol) {
            let (kind, number) = (&self.kinds[address.kind as usize], address.number as usize);
            let (vector, own) = (kind.vector(number), f64::from(kind.occurrences[number]) + 1.0);
            let share = own / index.kinds[address.kind as usize].weight(&vector);
            return Some(Seat { kind: address.kind, vector, share });
        }
        let Symbol::Term(term) = symbol else { return None };
        let (kind, placement) = self.place_new(kb, term)?;
        let (vector, own) = (placement.vector(), kb.graph.degree(term) as f64 + 1.0);
        Some(Seat { kind, vector, share: own / (index.kinds[kind as usize].weight(&vector) + own) })
    }
}

impl Group {
    fn layers(&self) -> impl Iterator<Item = usize> {
        self.tables.iter().map(|table| table.layer).dedup()
    }
}

fn admitted<'a>(groups: &'a [Group], seats: &Seats) -> impl Iterator<Item = &'a Group> {
    groups.iter().filter(|group| group.admits(seats.iter().map(|seat| seat.map(|seat| seat.kind))))
}

fn values_at(seats: &Seats, layer: usize) -> SmallVec<[Option<u8>; 4]> {
    seats.iter().map(|seat| seat.map(|seat| seat.vector[layer])).collect()
}
