//! Reading files with a progress bar, and telling the user what was passed over.

use std::path::{Path, PathBuf};

use anyhow::Result;
use console::style;
use itertools::Itertools;

use crate::cli::output::{count, counted, printable};
use crate::cli::progress::bar;
use crate::formats::{self, Options, Report, Sink};
use crate::graph::FactSet;

/// How to read files: the options that `ingest`, `serve`, `discover` and `eval` share.
#[derive(clap::Args)]
pub struct Input {
    #[command(flatten)]
    pub(super) options: Options,
}

impl Input {
    /// Reads whole files into memory, for the commands that run an engine of their own.
    pub fn read_set(&self, files: &[PathBuf]) -> Result<FactSet> {
        let mut facts = FactSet::default();
        self.read(files, &mut |predicate, args| facts.insert(predicate, args))?;
        Ok(facts)
    }

    pub fn read(&self, files: &[PathBuf], sink: &mut Sink) -> Result<()> {
        for path in files {
            let report = read_file(path, &self.options, sink)?;
            tell(&formats::name(path), &report);
        }
        Ok(())
    }
}

pub(super) fn read_file(path: &Path, options: &Options, sink: &mut Sink) -> Result<Report> {
    let length = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let bar = bar("reading", length, "{bytes}");
    bar.set_message(printable(&formats::name(path)).into_owned());
    Ok(formats::read_with_progress(path, options, &mut |bytes| bar.inc(bytes as u64), sink)?)
}

/// Says on standard error whatever in a file did not simply become a fact.
pub fn tell(name: &str, report: &Report) {
    let say = |label: &str, text: &str| {
        eprintln!("{} {}", style(label).for_stderr().yellow().bold(), printable(text));
    };
    report.refusals.iter().for_each(|refusal| say("refused:", &refusal.to_string()));
    let unlisted = report.refused - report.refusals.len() as u64;
    if unlisted > 0 {
        say("refused:", &format!("{name}: {} more", count(unlisted)));
    }
    let skipped = [
        (report.refused, "bad row", "bad rows"),
        (report.rules, "rule or directive", "rules or directives"),
        (report.derived, "statement derived by facetry", "statements derived by facetry"),
    ];
    let skipped = skipped.iter().filter(|(number, ..)| *number > 0);
    let skipped = skipped.map(|&(number, one, many)| counted(number, one, many)).join(", ");
    if !skipped.is_empty() {
        say("note:", &format!("{name}: skipped {skipped}"));
    } else if report.facts == 0 {
        say("note:", &format!("{name}: there are no facts in it"));
    }
    report.notes.iter().for_each(|note| say("note:", &format!("{name}: {note}")));
}
