//! A knowledge base as the message sees it: numbered symbols, and facts grouped by their kinds.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Code;
use super::alphabet::{Alphabet, Element, Head, Scale, Symbol, windows};
use super::kinds::{self, Inherited};
use super::search::{Corpus, Sheet};
use crate::coding::{adaptive_nits, ln_factorial};
use crate::graph::{Bins, Kb, RelationId, Role, SlotId, TermId};

/// The most quantile bins of a slot of quantities.
const MOST_BINS: usize = 8;

pub(super) struct Message {
    pub alphabet: Alphabet,
    /// Kind after kind, and sorted within each.
    pub symbols: Vec<Symbol>,
    /// Sorted by head, and then by kinds.
    pub groups: Vec<Heading>,
    pub corpus: Corpus,
    pub facts: usize,
    /// The part of the message that no feature changes.
    pub fixed_nits: f64,
    /// The whole message with one kind of entities and no features.
    pub plain_nits: f64,
}

/// The facts with one head and one tuple of kinds.
pub(super) struct Heading {
    pub head: Head,
    pub kinds: Vec<u32>,
    pub facts: u32,
    /// The sheets of its windows follow one another from here.
    pub first_sheet: usize,
}

type Tuples = BTreeMap<(Head, SmallVec<[u32; 4]>), Vec<u32>>;

impl Message {
    pub fn new(kb: &Kb, code: Code, inherited: &Inherited) -> Message {
        let alphabet = alphabet(kb, code);
        let members = match code {
            Code::PerPredicate => kinds::find(kb, inherited),
            Code::Shared => Vec::new(),
        };
        let mut kinds = (members.into_iter())
            .map(|terms| terms.into_iter().map(Symbol::Term).collect_vec())
            .collect_vec();
        let mut entity_kinds = kinds.len();
        kinds.extend(other_symbols(kb, &alphabet));
        if code == Code::Shared && !kinds.is_empty() {
            (kinds, entity_kinds) =
                (vec![kinds.concat().into_iter().sorted().dedup().collect()], 1);
        }

        let (mut groups, mut sheets) = (Vec::new(), Vec::new());
        let mut occurrences = vec![0; kinds.iter().map(Vec::len).sum()];
        for ((head, kinds), tuples) in tuples(kb, &alphabet, &kinds) {
            tuples.iter().for_each(|&symbol| occurrences[symbol as usize] += 1);
            let (facts, first_sheet) = ((tuples.len() / kinds.len()) as u32, sheets.len());
            let sheet = |window: &[usize], sign: f64| {
                let facts = tuples.chunks_exact(kinds.len());
                let cells = facts.flat_map(|fact| window.iter().map(|&element| fact[element]));
                let kinds = window.iter().map(|&element| kinds[element] as usize).collect();
                Sheet::new(kinds, cells.collect(), Vec::new(), sign)
            };
            sheets.extend(windows(kinds.len()).map(|window| sheet(&window, 1.0)));
            sheets.extend(windows(kinds.len()).skip(1).map(|_| sheet(&[0], -1.0)));
            groups.push(Heading { head, kinds: kinds.to_vec(), facts, first_sheet });
        }
        let sizes = kinds.iter().map(Vec::len).collect_vec();
        let corpus = Corpus::new(&sizes, entity_kinds, occurrences, sheets);
        let (fixed_nits, plain_nits) = fixed_and_plain_nits(&groups, &corpus, entity_kinds);
        let facts = groups.iter().map(|group| group.facts as usize).sum();
        Message { alphabet, symbols: kinds.concat(), groups, corpus, facts, fixed_nits, plain_nits }
    }

    pub fn symbols_of(&self, kind: usize) -> &[Symbol] {
        &self.symbols[self.corpus.kinds[kind].symbols.clone()]
    }
}

fn column(kb: &Kb, slot: SlotId) -> impl Iterator<Item = TermId> {
    let slot = kb.graph.slot(slot);
    kb.graph.rows(slot.relation).map(move |args| args[slot.position])
}

fn learnt_slots(kb: &Kb) -> impl Iterator<Item = SlotId> {
    let slots = kb.evidence().flat_map(|id| kb.graph.relation(id).slots());
    slots.filter(|&slot| kb.role(slot) != Role::Labels)
}

fn alphabet(kb: &Kb, code: Code) -> Alphabet {
    let scale = |slot: SlotId| {
        let numbers = column(kb, slot).filter_map(|term| Some((kb.quantity(slot, term)?, term)));
        let numbers =
            numbers.sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).collect_vec();
        let values = numbers.iter().map(|&(value, _)| value).collect();
        let bins = Bins::quantiles(values, numbers.len().isqrt().clamp(2, MOST_BINS));
        let binned = numbers.chunk_by(|a, b| bins.bin(a.0) == bins.bin(b.0));
        (slot, Scale { medians: binned.map(|bin| bin[bin.len() / 2].1).collect(), bins })
    };
    let slots = learnt_slots(kb).filter(|&slot| kb.role(slot) == Role::Quantities).collect_vec();
    Alphabet { code, roles: kb.roles(), scales: slots.into_par_iter().map(scale).collect() }
}

/// Slot by slot, the symbols that are in no kind of entities.
fn other_symbols(kb: &Kb, alphabet: &Alphabet) -> Vec<Vec<Symbol>> {
    let shared = alphabet.code == Code::Shared;
    let slots = learnt_slots(kb).filter(|&slot| shared || kb.role(slot) != Role::Entities);
    let symbols = |slot| {
        let terms = column(kb, slot).sorted_unstable().dedup();
        let predicate = kb.graph.relation(kb.graph.slot(slot).relation).predicate;
        let symbols = terms.map(|term| alphabet.symbol(kb, slot, term));
        symbols.chain(shared.then_some(Symbol::Term(predicate))).sorted_unstable().dedup().collect()
    };
    slots.collect_vec().into_par_iter().map(symbols).collect()
}

/// Every fact as a tuple of symbols' numbers.
fn tuples(kb: &Kb, alphabet: &Alphabet, kinds: &[Vec<Symbol>]) -> Tuples {
    let mut terms = vec![(0, 0); kb.graph.term_count()];
    let mut states = FxHashMap::default();
    let kinded =
        (0..).zip(kinds).flat_map(|(kind, symbols)| symbols.iter().map(move |s| (kind, s)));
    for (number, (kind, &symbol)) in (0..).zip(kinded) {
        match symbol {
            Symbol::Term(term) => terms[term.index()] = (kind, number),
            state => drop(states.insert(state, (kind, number))),
        }
    }
    let read = |relation: RelationId| {
        let (head, elements) = alphabet.elements(kb, relation);
        let mut groups = FxHashMap::<SmallVec<[u32; 4]>, Vec<u32>>::default();
        for args in kb.graph.rows(relation) {
            let address = |element: &Element| match alphabet.read(kb, *element, args) {
                Symbol::Term(term) => terms[term.index()],
                state => states[&state],
            };
            let (kinds, numbers): (_, SmallVec<[u32; 4]>) = elements.iter().map(address).unzip();
            groups.entry(kinds).or_default().extend_from_slice(&numbers);
        }
        groups.into_iter().map(move |(kinds, tuples)| ((head, kinds), tuples))
    };
    let relations = kb.evidence().collect_vec();
    let parts: Vec<_> = relations.into_par_iter().flat_map_iter(read).collect();
    let mut tuples = Tuples::new();
    parts.into_iter().for_each(|(key, mut part)| tuples.entry(key).or_default().append(&mut part));
    tuples
}

fn fixed_and_plain_nits(groups: &[Heading], corpus: &Corpus, entity_kinds: usize) -> (f64, f64) {
    let send = |counts: Vec<f64>, states: f64, pseudo: f64| {
        if counts.is_empty() { 0.0 } else { adaptive_nits(counts, states, pseudo) }
    };
    let facts = |groups: &[Heading]| groups.iter().map(|g| f64::from(g.facts)).collect_vec();
    let heads = groups.chunk_by(|a, b| a.head == b.head).collect_vec();
    let by_head = heads.iter().map(|groups| facts(groups).into_iter().sum()).collect();
    let head_nits = send(by_head, heads.len() as f64, 1.0);
    let kind_tuples = heads.iter().map(|groups| {
        let entities = groups[0].kinds.iter().filter(|&&kind| (kind as usize) < entity_kinds);
        let cells = (entity_kinds as f64).powi(entities.count() as i32);
        send(facts(groups), cells, 1.0 / cells)
    });
    let (entities, attributes) = corpus.kinds.split_at(entity_kinds);
    let sizes = entities.iter().map(|kind| kind.symbols.len() as f64).collect();
    let orders: f64 = corpus.occurrences.iter().map(|&count| ln_factorial(count as usize)).sum();
    let fixed = head_nits + kind_tuples.sum::<f64>() + send(sizes, entity_kinds as f64, 1.0);

    let all_entities = 0..entities.last().map_or(0, |kind| kind.symbols.end);
    let alphabets = attributes.iter().map(|kind| kind.symbols.clone()).chain([all_entities]);
    let plain = alphabets.map(|symbols| {
        let counts = corpus.occurrences[symbols.clone()].iter().copied().map(f64::from);
        send(counts.collect(), symbols.len() as f64, 1.0)
    });
    (fixed - orders, head_nits + plain.sum::<f64>())
}
