//! Reads a kind's table from the facts, within a bounded size.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::attributes::{self, Attribute};
use super::table::digest;
use super::{Models, Population};
use crate::graph::{Kb, TermId};
use crate::job::{Cancelled, Job};

/// The members whose facts decide a kind's attributes.
const SURVEYED: usize = 10_000;
/// The cells and the objects of all tables together. A kind with more than its share is learnt from
/// a sample.
const MOST_CELLS: f64 = 4e6;
const MOST_OBJECTS: f64 = 2e5;
/// A sample is a multiple of this, so that it does not shift whenever some kind gains a member.
const SAMPLE_STEP: usize = 2_000;

pub struct Reading {
    pub attributes: Vec<Attribute>,
    /// The members that were read and those that were not, both ascending.
    pub objects: Vec<TermId>,
    pub others: Vec<TermId>,
    /// The objects' values, end to end.
    pub cells: Vec<f64>,
    pub digest: u64,
}

/// Splits members into a sample of at most `most` and the rest, both ascending. Members are drawn
/// by a hash, so that a write leaves the sample nearly as it was.
fn sample(members: &[TermId], most: usize) -> (Vec<TermId>, Vec<TermId>) {
    let mut drawn = members.to_vec();
    let mut rest = Vec::new();
    if drawn.len() > most {
        drawn
            .select_nth_unstable_by_key(most, |term| (FxBuildHasher.hash_one((term, term)), *term));
        rest = drawn.split_off(most);
    }
    drawn.sort_unstable();
    rest.sort_unstable();
    (drawn, rest)
}

impl Reading {
    /// `None` if the kind has no attributes. `share` is its share of the members of all kinds.
    pub fn new(
        kb: &Kb,
        kind: &Population,
        share: f64,
        job: &Job<Models>,
    ) -> Result<Option<Reading>, Cancelled> {
        job.check()?;
        let attributes = attributes::derive(kb, &sample(&kind.members, SURVEYED).0);
        if attributes.is_empty() {
            return Ok(None);
        }
        let room = share * MOST_OBJECTS.min(MOST_CELLS / attributes.len() as f64);
        let (objects, others) =
            sample(&kind.members, (room as usize).max(1).next_multiple_of(SAMPLE_STEP));
        let read = |objects: &[TermId]| {
            let mut cells = Vec::with_capacity(objects.len() * attributes.len());
            objects
                .iter()
                .for_each(|&object| attributes::read(kb, &attributes, object, &mut cells));
            job.check().map(|()| cells)
        };
        let cells = objects.par_chunks(1024).map(read).collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Some(Reading { digest: digest(&cells), attributes, objects, others, cells }))
    }
}
