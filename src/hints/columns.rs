//! The index that the search reads: for each measure, the sampled entities that have a score.
//!
//! A column lists its entities from the highest score down, so a condition is a prefix of a column,
//! and one pass over it judges every threshold.

use std::cmp::Reverse;
use std::mem::discriminant;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Groups;
use super::measure::{Measure, Reader};
use super::universe::Universe;
use crate::coding::ln_factorial;
use crate::graph::{Kb, SlotId, TermId};
use crate::job::{Cancelled, Job};

/// The most entities in the fair sample. The search counts in 16 bits.
const SAMPLE: usize = 1 << 14;
/// The scores after which the fair sample ends early, and the same again for the top-ups.
const SCORES: usize = 1 << 21;
/// A set with fewer members than this in the fair sample is topped up with more of its own.
const TOP_UP: usize = 128;
/// The constants of an entity with more facts than this in a slot are not indexed.
const HUB: usize = 4096;
/// The most thresholds tried on one measure.
const CUTS: usize = 512;

/// A threshold: the first `len` rows of a column pass it.
pub(super) struct Cut {
    pub len: usize,
    /// The least score that passes, and the greatest that does not.
    pub least: f64,
    pub excluded: Option<f64>,
    /// The bits that it takes to name this test among all.
    pub cost: f64,
}

pub(super) struct Column {
    pub slot: SlotId,
    pub measure: Measure,
    /// Whether the measure asks for a constant that is one particular thing, and no class of things.
    pub is_particular: bool,
    pub rows: Vec<u32>,
    pub cuts: Vec<Cut>,
}

pub(super) struct Columns {
    /// Longest first.
    pub columns: Vec<Column>,
    /// The first `fair` rows are the first entities of the universe; top-ups follow.
    pub fair: usize,
    pub rows: usize,
    /// For each set, the rows of a fair sample of its members.
    pub samples: Vec<Vec<u32>>,
    pub ln_factorials: Vec<f64>,
}

/// Scores, as they are read row by row.
struct Scores<'a> {
    reader: Reader<'a>,
    by_measure: FxHashMap<(SlotId, Measure), Vec<(u32, f64)>>,
    rows: u32,
    len: usize,
}

impl Scores<'_> {
    fn add_row(&mut self, entity: TermId) -> u32 {
        let row = self.rows;
        self.reader.read(
            entity,
            |_| true,
            |slot, measure, score, facts| {
                if facts > HUB
                    && matches!(
                        measure,
                        Measure::With(_) | Measure::Quantity { given: Some(_), .. }
                    )
                {
                    return;
                }
                let column = self.by_measure.entry((slot, measure)).or_default();
                match column.last_mut() {
                    Some((last, greatest)) if *last == row => *greatest = score.max(*greatest),
                    _ => column.push((row, score)),
                }
                self.len += 1;
            },
        );
        self.rows += 1;
        row
    }
}

impl Columns {
    pub fn new<M>(
        kb: &Kb,
        universe: &Universe,
        groups: &Groups,
        job: &Job<M>,
    ) -> Result<Columns, Cancelled> {
        let reader = Reader::new(kb, groups);
        let mut scores = Scores { reader, by_measure: FxHashMap::default(), rows: 0, len: 0 };
        for &entity in universe.entities.iter().take(SAMPLE) {
            if scores.len < SCORES {
                job.check()?;
                scores.add_row(entity);
            }
        }
        let fair = scores.rows;
        let mut topped_up = FxHashMap::<u32, u32>::default();
        let mut samples = Vec::new();
        for set in &universe.sets {
            job.check()?;
            let (sampled, others) = set.split_at(set.partition_point(|&place| place < fair));
            let mut rows = sampled.to_vec();
            for &place in others.iter().take(TOP_UP.saturating_sub(rows.len())) {
                if scores.len < 2 * SCORES {
                    let entity = universe.entities[place as usize];
                    rows.push(*topped_up.entry(place).or_insert_with(|| scores.add_row(entity)));
                }
            }
            samples.push(rows);
        }

        let shared = scores.by_measure.into_iter().filter(|(_, scores)| scores.len() > 1);
        let mut columns = shared.map(|(key, scores)| Column::new(kb, key, scores)).collect_vec();
        columns.sort_unstable_by_key(|column| {
            (Reverse(column.rows.len()), column.slot, column.measure)
        });
        price(&mut columns);
        let ln_factorials = (0..=scores.rows as usize).map(ln_factorial).collect();
        Ok(Columns {
            columns,
            fair: fair as usize,
            rows: scores.rows as usize,
            samples,
            ln_factorials,
        })
    }
}

impl Column {
    fn new(kb: &Kb, (slot, measure): (SlotId, Measure), mut scores: Vec<(u32, f64)>) -> Column {
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let cut = |len: usize| {
            let (least, excluded) = (scores[len - 1].1, scores.get(len).map(|next| next.1));
            (excluded != Some(least)).then_some(Cut { len, least, excluded, cost: 0.0 })
        };
        let mut cuts = (1..=scores.len()).filter_map(cut).collect_vec();
        if cuts.len() > CUTS {
            let step = cuts.len().div_ceil(CUTS);
            cuts = cuts.into_iter().rev().step_by(step).rev().collect();
        }
        let is_particular =
            matches!(measure, Measure::With(argument) if argument.is_particular(kb, slot));
        Column {
            slot,
            measure,
            is_particular,
            rows: scores.iter().map(|&(row, _)| row).collect(),
            cuts,
        }
    }
}

/// Gives each test its length in a prefix code: the slot, the form, the column and the cut. Simple
/// forms get short words, so that they win ties and are within reach of a small KB's evidence.
fn price(columns: &mut [Column]) {
    let family = |column: &Column| {
        let given = matches!(column.measure, Measure::Quantity { given: Some(_), .. });
        (column.slot, discriminant(&column.measure), given)
    };
    let slots = columns.iter().map(|column| column.slot).unique().count();
    let mut families = FxHashMap::<_, usize>::default();
    columns.iter().for_each(|column| *families.entry(family(column)).or_default() += 1);
    for column in columns {
        let choices = (slots * families[&family(column)]) as f64;
        let cuts = column.cuts.len() as f64;
        for cut in &mut column.cuts {
            let form_and_cut = match column.measure {
                Measure::Fills => 2.0,
                Measure::With(_) => 4.0,
                Measure::Quantity { given: None, .. } => 8.0 * cuts,
                Measure::Related { .. } => 16.0 * cuts,
                Measure::Count | Measure::Quantity { .. } => 32.0 * cuts,
            };
            cut.cost = (choices * form_and_cut).log2();
        }
    }
}
