//! The search for features. It sees numbered symbols and tables, and knows nothing of terms.

mod blocks;
mod census;
mod corpus;
mod counts;
mod door;
mod factors;
mod focus;
mod grow;
mod improve;
mod length;
mod moves;
mod plan;
mod price;
mod solution;
mod spectral;
mod strictness;
mod ties;
mod trim;
mod worker;

pub(super) use corpus::{Corpus, Sheet};
pub(super) use counts::Counts;
pub(super) use focus::Focus;
pub(super) use length::{Measure, nits};
pub(super) use solution::Solution;
pub(super) use worker::Worker;
