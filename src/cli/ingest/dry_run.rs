//! `ingest --dry-run`: what would be stored, what each slot holds, and what is refused and why.

use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::input::{Input, read_file, tell};
use crate::cli::Context;
use crate::cli::output::{count, counted};
use crate::cli::status::render_slots;
use crate::formats::{self, Options};
use crate::graph::{FactSet, Graph, Kb, Quantity, Role};
use crate::{pb, server};

const PREDICATES: usize = 1000;
const LOOK_ALIKES: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DryRun {
    files: Vec<File>,
    /// Without repeats.
    facts: u64,
    predicate_count: u64,
    predicates: Vec<pb::PredicateStatus>,
    look_alikes: Vec<[String; 2]>,
}

#[derive(Serialize, Deserialize)]
struct File {
    name: String,
    format: String,
    facts: u64,
    rules: u64,
    derived: u64,
    refused: u64,
    refusals: Vec<String>,
    notes: Vec<String>,
}

pub fn run(cx: &Context, input: &Input, paths: &[PathBuf]) -> Result<()> {
    // One run shows all that is wrong, though a real one would stop at the first.
    let options = Options { skip_bad: true, ..input.options.clone() };
    let (mut facts, mut files) = (FactSet::default(), Vec::new());
    for path in paths {
        let name = formats::name(path);
        let report =
            read_file(path, &options, &mut |predicate, args| facts.insert(predicate, args))?;
        tell(&name, &report);
        let formats::Report { format, facts, rules, derived, refused, refusals, notes } = report;
        let (format, refusals) =
            (format.to_string(), refusals.iter().map(|r| r.to_string()).collect());
        files.push(File { name, format, facts, rules, derived, refused, refusals, notes });
    }
    let refused: u64 = files.iter().map(|file| file.refused).sum();
    let kb = Kb::new(Graph::from_set(facts));
    let (predicate_count, predicates) = server::status::predicates(&kb, PREDICATES);
    let (facts, look_alikes) = (kb.graph.len() as u64, look_alikes(&kb));
    cx.out.show(&DryRun { files, facts, predicate_count, predicates, look_alikes }, render)?;
    ensure!(
        refused == 0 || input.options.skip_bad,
        "{} would stop the ingest; --skip-bad passes over bad rows",
        counted(refused, "bad row", "bad rows")
    );
    Ok(())
}

fn render(run: &DryRun) -> String {
    let mut text = String::new();
    for File { name, format, facts, .. } in &run.files {
        let _ = writeln!(text, "{name}: {}, read as {format}", counted(*facts, "fact", "facts"));
    }
    if run.facts > 0 {
        text += &render_slots(&run.predicates);
    }
    if run.predicate_count > run.predicates.len() as u64 {
        let _ =
            writeln!(text, "and {} more", count(run.predicate_count - run.predicates.len() as u64));
    }
    if !run.look_alikes.is_empty() {
        text += "\nThese look alike, and would be different terms:\n";
        text.extend(
            run.look_alikes.iter().map(|[one, other]| format!("  {one:?} and {other:?}\n")),
        );
    }
    let facts = counted(run.facts, "different fact", "different facts");
    text + &format!("\n{facts} in all. This was a dry run, so nothing was stored.\n")
}

/// Pairs of names that differ only in case, accents, spaces or a last stop.
fn look_alikes(kb: &Kb) -> Vec<[String; 2]> {
    let graph = &kb.graph;
    let mut is_name = vec![false; graph.term_count()];
    let mut predicates = Vec::new();
    for id in graph.relations() {
        let relation = graph.relation(id);
        predicates.push(relation.predicate);
        for (position, slot) in relation.slots().enumerate() {
            if matches!(kb.role(slot), Role::Entities | Role::Categories) {
                graph.rows(id).for_each(|args| is_name[args[position].index()] = true);
            }
        }
    }
    let names =
        (0..).map(crate::graph::TermId).zip(is_name).filter_map(|(id, is)| is.then_some(id));
    // Predicates are compared only with each other: `country` and `Country` are often both meant.
    let terms = predicates.into_iter().map(|id| (true, id)).chain(names.map(|id| (false, id)));
    let mut seen = foldhash::HashMap::default();
    let pairs = terms.filter_map(|(is_predicate, id)| {
        let text = Some(graph.text(id)).filter(|text| Quantity::parse(text).is_none())?;
        let folded = text
            .trim_end_matches(['.', ',', ';'])
            .nfkd()
            .filter(|&c| !unicode_normalization::char::is_combining_mark(c) && !c.is_whitespace());
        match seen.entry((is_predicate, folded.flat_map(char::to_lowercase).collect::<String>())) {
            Entry::Occupied(first) if *first.get() != text => {
                Some([*first.get(), text].map(String::from))
            }
            entry => {
                entry.or_insert(text);
                None
            }
        }
    });
    pairs.take(LOOK_ALIKES).collect()
}
