//! Repeated timings, and their Markdown table.

use std::fmt;
use std::time::Instant;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::call::{CLI, GRPC};
use crate::support::{facetry, run};

/// The most calls through one interface. There are fewer once they have taken `ENOUGH` seconds.
pub const CALLS: usize = 6;
const ENOUGH: f64 = 1.0;
/// A first call is shown if it takes this many times the median, and this many seconds more.
const SLOW_FIRST: (f64, f64) = (3.0, 0.02);

/// The seconds that some work takes on the clock.
pub fn clocked<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = work();
    start.elapsed().as_secs_f64()
}

/// The seconds of a few calls, which are handed their numbers.
pub fn repeat(mut call: impl FnMut(usize) -> Option<f64>) -> Vec<f64> {
    let mut seconds = Vec::new();
    while seconds.len() < CALLS && seconds.iter().sum::<f64>() < ENOUGH {
        let Some(taken) = call(seconds.len()) else { break };
        seconds.push(taken);
    }
    seconds
}

/// The seconds of each call through each interface.
#[derive(Default, Serialize, Deserialize)]
pub struct Times(pub [Vec<f64>; 3]);

impl Times {
    /// For a verb that only the command line has.
    pub fn cli(seconds: Vec<f64>) -> Times {
        Times([seconds, Vec::new(), Vec::new()])
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let medians = self.0.each_ref().map(|seconds| median(seconds));
        let shown = medians.iter().rposition(Option::is_some).map_or(1, |last| last + 1);
        let mut cells = medians[..shown].iter().map(|median| median.map_or("–".into(), millis));
        write!(f, "{}", cells.join(" / "))?;
        let earliest = if self.0[GRPC].is_empty() { CLI } else { GRPC };
        match self.0[earliest].first().zip(medians[earliest]) {
            Some((&first, median))
                if first > (SLOW_FIRST.0 * median).max(median + SLOW_FIRST.1) =>
            {
                write!(f, " (first {})", millis(first))
            }
            _ => Ok(()),
        }
    }
}

/// Of two in the middle it is the lower, so that a slow first call of two is left out.
fn median(seconds: &[f64]) -> Option<f64> {
    seconds.iter().copied().sorted_by(f64::total_cmp).nth(seconds.len().checked_sub(1)? / 2)
}

fn millis(seconds: f64) -> String {
    let millis = 1000.0 * seconds;
    format!("{millis:.*}", usize::from(millis < 9.95))
}

/// The timings on one input.
#[derive(Serialize, Deserialize)]
pub struct Column {
    heading: String,
    /// A title starts with its verb, in backticks.
    rows: Vec<(String, Times)>,
}

impl Column {
    pub fn new(heading: String) -> Column {
        eprintln!("{heading}");
        Column { heading, rows: Vec::new() }
    }

    pub fn add(&mut self, title: &str, times: Times) {
        eprintln!("  {title}: {times}");
        self.rows.push((title.into(), times));
    }

    fn cell(&self, title: &str) -> String {
        let row = self.rows.iter().find(|row| row.0 == title);
        row.map_or_else(String::new, |(_, times)| times.to_string())
    }

    /// Keeps a new verb from going unmeasured.
    pub fn check_that_every_verb_is_here(&self) {
        let help = run(&mut facetry(&["--help"]), "").ok();
        let commands = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let commands = commands.map_while(|line| line.strip_prefix("  "));
        for verb in commands.filter_map(|line| line.split(' ').next()) {
            let here = |(title, _): &(String, _)| title.split(['`', ' ']).nth(1) == Some(verb);
            assert!(
                ["", "help"].contains(&verb) || self.rows.iter().any(here),
                "`{verb}` has no row"
            );
        }
    }
}

pub struct Table(pub Vec<Column>);

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let headings = self.0.iter().map(|column| &column.heading).join(" | ");
        writeln!(f, "| ms: CLI / gRPC / Python | {headings} |")?;
        writeln!(f, "|---|{}", "---|".repeat(self.0.len()))?;
        for title in self.0.iter().flat_map(|column| &column.rows).map(|row| &row.0).unique() {
            let cells = self.0.iter().map(|column| column.cell(title)).join(" | ");
            writeln!(f, "| {title} | {cells} |")?;
        }
        Ok(())
    }
}
