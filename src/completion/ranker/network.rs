//! A network with one hidden layer, small enough to score a candidate in tens of nanoseconds.

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::completion::evidence::Inputs;
use crate::graph::SlotId;
use crate::job::{Cancelled, Job, Rng, task_rng};
use crate::vector::{add_scaled, dot, vectorised};

/// Inputs, and hidden units.
const WIDTH: usize = size_of::<Inputs>() / size_of::<f32>();
type Row = [f32; WIDTH];

/// Lessons in one step of Adam.
const BATCH: usize = 16;
const RATE: f32 = 0.004;
/// A slot's shift is seldom touched, so it moves this much faster.
const SLOT_BOOST: f32 = 3.0;

/// `OUT` outputs, each a linear function of the inputs plus one of the hidden units. Each slot
/// shifts the hidden units in its own way, and so has its own mix of the signals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Network<const OUT: usize> {
    /// Rows: one for each input, two for each output, and one for each slot.
    weights: Vec<f32>,
    slots: FxHashMap<SlotId, usize>,
}

/// Inputs in half the space, for the many that fitting holds at once.
#[derive(Clone, Copy)]
pub struct Packed([i16; WIDTH]);

impl Packed {
    const UNIT: f32 = 1024.0;

    pub fn new(inputs: &Inputs) -> Packed {
        Packed(inputs.map(|input| (input * Packed::UNIT) as i16))
    }

    #[inline(always)]
    pub fn inputs(&self) -> Inputs {
        let mut inputs = [0.0; WIDTH];
        for (input, &packed) in inputs.iter_mut().zip(&self.0) {
            *input = f32::from(packed) / Packed::UNIT;
        }
        inputs
    }
}

/// Some inputs whose outputs are judged together.
pub trait Lesson<const OUT: usize> {
    fn slot(&self) -> SlotId;
    /// Which of the twins learns it.
    fn half(&self) -> bool;
    fn rows(&self) -> &[Packed];
    /// Replaces each output by the slope of the loss in it.
    fn judge(&self, outputs: &mut [[f32; OUT]]);
}

/// Two networks, each fitted on half of the lessons. Together they are better than either, and each
/// gives honest outputs for the other's half.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Twins<const OUT: usize>(Network<OUT>, Network<OUT>);

impl<const OUT: usize> Twins<OUT> {
    pub fn fit<M, L: Lesson<OUT> + Sync>(
        lessons: &[L],
        schedule: Schedule,
        job: &Job<M>,
    ) -> Result<Self, Cancelled> {
        let fit = |half: bool| {
            let lessons = lessons.iter().filter(|lesson| lesson.half() == half).collect();
            Network::fit(
                lessons,
                schedule,
                &mut task_rng(job.seed, &[5, OUT as u64, half.into()]),
                job,
            )
        };
        let (first, second) = rayon::join(|| fit(false), || fit(true));
        Ok(Twins(first?, second?))
    }

    pub fn outputs(&self, slot: SlotId, rows: &[Inputs]) -> Vec<[f32; OUT]> {
        let both = self.0.outputs(slot, rows).into_iter().zip(self.1.outputs(slot, rows));
        both.map(|(first, second)| std::array::from_fn(|k| 0.5 * (first[k] + second[k]))).collect()
    }

    /// The outputs of the network that was not fitted on this half.
    pub fn unseen_outputs(&self, half: bool, slot: SlotId, rows: &[Inputs]) -> Vec<[f32; OUT]> {
        if half { &self.0 } else { &self.1 }.outputs(slot, rows)
    }
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    /// How hard the weights are drawn to zero, as against the lessons' losses added up.
    pub decay: f32,
    /// The same for each lesson, where there are so few that this is less.
    pub most_decay: f32,
}

impl<const OUT: usize> Default for Network<OUT> {
    /// Every output is 0.
    fn default() -> Self {
        Network { weights: vec![0.0; Self::SHARED * WIDTH], slots: FxHashMap::default() }
    }
}

impl<const OUT: usize> Network<OUT> {
    const SHARED: usize = WIDTH + 2 * OUT;

    #[inline(always)]
    fn row(&self, index: usize) -> &Row {
        &self.weights.as_chunks().0[index]
    }

    fn outputs(&self, slot: SlotId, rows: &[Inputs]) -> Vec<[f32; OUT]> {
        let shift = self.slots.get(&slot).map_or(&[0.0; WIDTH], |&index| self.row(index));
        let mut outputs = Vec::with_capacity(rows.len());
        vectorised(
            #[inline(always)]
            || {
                for inputs in rows {
                    outputs.push(self.forward(shift, inputs).1);
                }
            },
        );
        outputs
    }

    #[inline(always)]
    fn forward(&self, shift: &Row, inputs: &Inputs) -> (Row, [f32; OUT]) {
        let mut hidden = *shift;
        for (&input, row) in inputs.iter().zip(self.weights.as_chunks().0) {
            add_scaled(&mut hidden, input, row);
        }
        for unit in &mut hidden {
            *unit = if *unit > 0.0 { *unit } else { 0.0 };
        }
        let mut outputs = [0.0; OUT];
        for (k, output) in outputs.iter_mut().enumerate() {
            *output =
                dot(&hidden, self.row(WIDTH + 2 * k)) + dot(inputs, self.row(WIDTH + 2 * k + 1));
        }
        (hidden, outputs)
    }

    /// Fits a network by Adam, with a rate that falls to zero.
    fn fit<M>(
        mut lessons: Vec<&impl Lesson<OUT>>,
        Schedule { epochs, decay, most_decay }: Schedule,
        rng: &mut Rng,
        job: &Job<M>,
    ) -> Result<Self, Cancelled> {
        let mut network = Self::default();
        if lessons.is_empty() {
            return Ok(network);
        }
        network.weights[..WIDTH * WIDTH].fill_with(|| rng.random_range(-0.2..0.2));
        for lesson in &lessons {
            let next = Self::SHARED + network.slots.len();
            network.slots.entry(lesson.slot()).or_insert(next);
        }
        let rows = Self::SHARED + network.slots.len();
        network.weights.resize(rows * WIDTH, 0.0);
        let mut slopes = vec![[0.0; WIDTH]; rows];
        let mut moments = vec![([0.0; WIDTH], [0.01; WIDTH]); rows];
        let (steps, mut done) = (epochs * lessons.len().div_ceil(BATCH), 0);
        // Few lessons make few steps, which must be longer.
        let first_rate = RATE * (1500.0 / steps as f32).sqrt().clamp(1.0, 5.0);
        let decay = (decay / lessons.len() as f32).min(most_decay);
        for _ in 0..epochs {
            lessons.shuffle(rng);
            for batch in lessons.chunks(BATCH) {
                job.check()?;
                let rate = first_rate * (1.0 - done as f32 / steps as f32);
                done += 1;
                vectorised(
                    #[inline(always)]
                    || {
                        let mut touched = Vec::from_iter(0..Self::SHARED);
                        for &lesson in batch {
                            touched.push(network.slots[&lesson.slot()]);
                            network.backward(lesson, &mut slopes);
                        }
                        touched[Self::SHARED..].sort_unstable();
                        touched.dedup();
                        for row in touched {
                            let weights = &mut network.weights.as_chunks_mut().0[row];
                            let rate = if row < Self::SHARED { rate } else { rate * SLOT_BOOST };
                            adam(weights, &mut slopes[row], &mut moments[row], rate, decay);
                        }
                    },
                );
            }
        }
        Ok(network)
    }

    /// Adds one lesson's slopes.
    #[inline(always)]
    fn backward(&self, lesson: &impl Lesson<OUT>, slopes: &mut [Row]) {
        let slot = self.slots[&lesson.slot()];
        let size = lesson.rows().len();
        let (mut hiddens, mut errors) = (Vec::with_capacity(size), Vec::with_capacity(size));
        for packed in lesson.rows() {
            let (hidden, outputs) = self.forward(self.row(slot), &packed.inputs());
            hiddens.push(hidden);
            errors.push(outputs);
        }
        lesson.judge(&mut errors);
        for ((packed, hidden), errors) in lesson.rows().iter().zip(&hiddens).zip(&errors) {
            if errors.iter().all(|error| error.abs() < 1e-4) {
                continue;
            }
            let (inputs, mut inner) = (packed.inputs(), [0.0; WIDTH]);
            for (k, &error) in errors.iter().enumerate() {
                add_scaled(&mut inner, error, self.row(WIDTH + 2 * k));
                add_scaled(&mut slopes[WIDTH + 2 * k], error, hidden);
                add_scaled(&mut slopes[WIDTH + 2 * k + 1], error, &inputs);
            }
            for (slope, &unit) in inner.iter_mut().zip(hidden) {
                *slope = if unit > 0.0 { *slope } else { 0.0 };
            }
            add_scaled(&mut slopes[slot], 1.0, &inner);
            for (&input, row) in inputs.iter().zip(&mut *slopes) {
                add_scaled(row, input, &inner);
            }
        }
    }
}

#[inline(always)]
fn adam(
    weights: &mut Row,
    slopes: &mut Row,
    (means, squares): &mut (Row, Row),
    rate: f32,
    decay: f32,
) {
    for i in 0..WIDTH {
        // The offsets keep an idle unit's moments from fading into subnormal numbers, which are slow.
        means[i] += 0.1 * (slopes[i] - means[i]) + 1e-12;
        squares[i] += 0.01 * (slopes[i] * slopes[i] - squares[i]) + 1e-6;
        weights[i] -= rate * (means[i] / squares[i].sqrt() + decay * weights[i]);
    }
    *slopes = [0.0; WIDTH];
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The loss is half the sum of the squared outputs.
    impl Lesson<2> for Vec<Packed> {
        fn slot(&self) -> SlotId {
            SlotId(0)
        }

        fn half(&self) -> bool {
            false
        }

        fn rows(&self) -> &[Packed] {
            self
        }

        fn judge(&self, _: &mut [[f32; 2]]) {}
    }

    #[test]
    fn slopes_agree_with_finite_differences() {
        let (mut rng, rows) = (task_rng(0, &[]), Network::<2>::SHARED + 1);
        let mut random = |_| rng.random_range(-0.2..0.2);
        let weights = (0..rows * WIDTH).map(&mut random).collect();
        let network =
            Network::<2> { weights, slots: [(SlotId(0), rows - 1)].into_iter().collect() };
        let lesson = vec![Packed::new(&std::array::from_fn(random))];
        let mut slopes = vec![[0.0; WIDTH]; rows];
        network.backward(&lesson, &mut slopes);
        for (index, slope) in slopes.as_flattened().iter().enumerate().step_by(7) {
            let loss = |shift: f32| {
                let mut shifted = network.clone();
                shifted.weights[index] += shift;
                shifted.outputs(SlotId(0), &[lesson[0].inputs()])[0]
                    .iter()
                    .map(|y| 0.5 * y * y)
                    .sum::<f32>()
            };
            assert!(((loss(1e-3) - loss(-1e-3)) / 2e-3 - slope).abs() < 1e-3, "weight {index}");
        }
    }
}
