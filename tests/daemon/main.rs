//! Tests of the real binary, as its users run it. They share one executable, which links once.

mod completion;
mod export;
mod features;
mod formats;
mod models;
mod support;
mod web;
