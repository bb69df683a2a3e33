//! A generated KB with skewed degrees, ten facts an entity and three planted features.

use std::io::{BufWriter, Write};
use std::path::Path;

use facetry::job::{Rng, task_rng};
use rand::RngExt;

pub const PREDICATES: usize = 24;
/// An entity's number modulo this gives its planted features of 2, 3 and 4 values.
const CLASSES: usize = 24;

/// Low numbers are hubs: the `n`-th entity's degree falls as `1 / √n`.
pub fn skewed(entities: usize, rng: &mut Rng) -> usize {
    (rng.random::<f64>().powi(2) * entities as f64) as usize
}

/// Each predicate shifts the subject's class to the object's, but for a tenth of noise.
pub fn generate(
    path: &Path,
    facts: usize,
    line: fn(usize, usize, usize) -> String,
) -> std::io::Result<()> {
    let (entities, mut rng) = (facts / 10, task_rng(1, &[]));
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    for _ in 0..facts {
        let (subject, predicate, mut object) = (
            rng.random_range(0..entities),
            rng.random_range(0..PREDICATES),
            skewed(entities, &mut rng),
        );
        if rng.random_bool(0.9) {
            let shifted = |unit: usize, values: usize| (subject / unit + predicate) % values * unit;
            object = object / CLASSES * CLASSES + shifted(1, 2) + shifted(2, 3) + shifted(6, 4);
        }
        writeln!(out, "{}", line(subject, predicate, object))?;
    }
    out.flush()
}
