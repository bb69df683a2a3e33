//! Discovers features, models, completions and experiments in a knowledge base.
//!
//! `docs/architecture.md` maps the modules and says what each must never know.

pub mod anneal;
pub mod cli;
pub mod coding;
pub mod completion;
pub mod engine;
pub mod experiments;
pub mod features;
pub mod formats;
pub mod graph;
pub mod hints;
pub mod interpret;
pub mod job;
pub mod limits;
pub mod models;
pub mod pb;
pub mod server;
pub mod store;
mod vector;
pub mod web;
