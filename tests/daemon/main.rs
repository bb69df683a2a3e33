//! Tests of the real binary, as its users run it. They share one executable, which links once.

mod access;
mod cluster;
mod completion;
mod crashes;
mod damage;
mod degenerate;
mod export;
mod features;
mod formats;
mod limits;
mod models;
mod operations;
mod spine;
mod support;
mod upgrade;
mod web;
