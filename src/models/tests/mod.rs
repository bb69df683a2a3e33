//! Tests of the learner as a whole. `lengths` checks the mathematics against brute force.

mod facts;
mod lengths;
mod search;
