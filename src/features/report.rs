//! Turns a solution into the result that is published, with ids still to be given.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;

use super::alphabet::{Symbol, windows};
use super::message::Message;
use super::patterns::{Group, Table};
use super::search::{Corpus, Counts, Focus, Measure, Solution, nits};
use super::{Feature, FeatureId, Features, Kind, KindId, Settings, Value, ValueId};
use crate::coding::Nits;

pub(super) fn report(message: &Message, solution: &Solution, settings: &Settings) -> Features {
    let corpus = &message.corpus;
    let mut solution = solution.clone();
    for (layer, kind) in solution.used().into_iter().cartesian_product(corpus.all_kinds()) {
        order_values(corpus, &mut solution, layer, kind);
    }
    let length = nits(corpus, &solution, &solution.used(), &corpus.all_kinds(), Measure::Message);
    let kinds = corpus.all_kinds().into_par_iter().map(|index| kind(message, &solution, index));
    Features {
        settings: settings.clone(),
        alphabet: message.alphabet.clone(),
        kinds: kinds.collect(),
        groups: groups(message, &solution),
        facts: message.facts,
        bits: Nits(message.fixed_nits + length).into(),
        plain_bits: Nits(message.plain_nits).into(),
        ..Features::default()
    }
}

fn sizes(values: &[u8], width: usize) -> Vec<usize> {
    let mut sizes = vec![0; width];
    values.iter().for_each(|&value| sizes[usize::from(value)] += 1);
    sizes
}

/// Puts the largest value first, and drops the empty ones unless the feature is pinned.
fn order_values(corpus: &Corpus, solution: &mut Solution, layer: usize, kind: usize) {
    if !solution.is_pinned(layer, kind) {
        solution.compact(corpus, layer, kind);
    }
    let (values, width) = (solution.feature(corpus, layer, kind), solution.width(layer, kind));
    let sizes = sizes(values, width);
    let mut ranks = vec![0; width];
    (0..).zip((0..width).sorted_by_key(|&v| Reverse(sizes[v]))).for_each(|(r, v)| ranks[v] = r);
    let ranked = values.iter().map(|&value| ranks[usize::from(value)]).collect_vec();
    solution.set(corpus, layer, kind, width, &ranked);
}

fn kind(message: &Message, solution: &Solution, kind: usize) -> Kind {
    let corpus = &message.corpus;
    let (members, states): (Vec<_>, _) =
        message.symbols_of(kind).iter().partition_map(|&symbol| match symbol {
            Symbol::Term(term) => itertools::Either::Left(term),
            state => itertools::Either::Right(state),
        });
    let feature = |layer: usize| {
        let held = solution.feature(corpus, layer, kind).to_vec();
        let sizes = sizes(&held[..members.len()], solution.width(layer, kind));
        let length = |solution| nits(corpus, solution, &[layer], &[kind], Measure::Message);
        let mut without = solution.clone();
        without.remove(corpus, layer, kind);
        Feature {
            id: FeatureId(0),
            bits_saved: Nits(length(&without) - length(solution)).into(),
            values: sizes.into_iter().map(|size| Value { id: ValueId(0), size }).collect(),
            layer,
            held,
            odds: odds(corpus, solution.clone(), layer, kind),
        }
    };
    let layers = solution.used().into_par_iter().filter(|&layer| solution.width(layer, kind) > 1);
    let mut features: Vec<_> = layers.map(feature).collect();
    features.sort_by(|a, b| b.bits_saved.0.total_cmp(&a.bits_saved.0));
    let occurrences = corpus.occurrences[corpus.kinds[kind].symbols.clone()].to_vec();
    Kind {
        id: KindId(0),
        members,
        features,
        states,
        occurrences,
        strictness: solution.strictness[kind],
        searched_at: corpus.kinds[kind].occurrences,
    }
}

fn odds(corpus: &Corpus, mut solution: Solution, layer: usize, kind: usize) -> Vec<f32> {
    let mut focus = Focus::new(corpus, &mut solution, layer, &[kind]);
    let mut odds = Vec::new();
    for symbol in corpus.kinds[kind].symbols.clone() {
        focus.visit(0, symbol, |costs, held| {
            let own = std::mem::replace(&mut costs[held], f64::INFINITY);
            let rival = costs.iter().copied().fold(f64::INFINITY, f64::min);
            let rivals: f64 = costs.iter().map(|cost| (rival - cost).exp()).sum();
            odds.push((rival - own - rivals.ln()) as f32);
            held
        });
    }
    odds
}

fn groups(message: &Message, solution: &Solution) -> Vec<Group> {
    let corpus = &message.corpus;
    let count = |layer| (layer, Counts::new(corpus, solution.layer(layer), &corpus.all_kinds()));
    let layers: Vec<_> = solution.used().into_par_iter().map(count).collect();
    let groups = message.groups.iter().map(|heading| {
        let tables = layers.iter().flat_map(|(layer, counts)| {
            windows(heading.kinds.len()).enumerate().filter_map(|(index, window)| {
                let rows = counts.rows(heading.first_sheet + index)?.collect();
                Some(Table { layer: *layer, window, rows })
            })
        });
        let (head, kinds, facts) = (heading.head, heading.kinds.clone(), heading.facts);
        Group { head, kinds, facts, tables: tables.collect() }
    });
    groups.collect()
}
