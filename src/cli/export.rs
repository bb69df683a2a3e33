//! `export`: the discoveries, in the KB's own syntax.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use itertools::Itertools;

use super::Context;
use super::client::Client;
use super::output::{count, printable};
use crate::formats::export::{Concept, Sort, Syntax, Writer};
use crate::{limits, pb};

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Write the discoveries in the KB's own syntax, marked so that they never come back as evidence
    Export(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The syntax to write [default: from the extension of --output, or else turtle]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Syntax>,
    /// The file to write, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to export [default: all that the daemon learns]
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PARTS")]
    only: Vec<Part>,
    /// The least probability of an exported completion
    #[arg(long, default_value = "0.8", value_parser = probability, value_name = "P")]
    min_probability: f64,
    /// The most completions to export
    #[arg(long, default_value = "10000", value_name = "K")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=limits::RESULTS as i64))]
    top: u32,
    /// Export every model, and not only each kind's best and those that a user has named
    #[arg(long)]
    all_models: bool,
    /// For Turtle: the namespace of terms that are not IRIs
    #[arg(long, default_value = "urn:facetry:term:", value_name = "IRI")]
    #[arg(value_parser = |iri: &str| oxrdf::NamedNode::new(iri))]
    base: oxrdf::NamedNode,
    /// First wait until every learner has settled
    #[arg(long)]
    wait: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// The kinds of things
    Kinds,
    /// The features of each kind, and their values
    Features,
    /// The models of each kind, and their classes
    Classes,
    /// Likely facts that are not stored
    Completions,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=1.0).contains(number));
    number.ok_or("a probability is a number from 0 to 1")
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        let Verb::Export(args) = self;
        let extension = args.output.as_ref().and_then(|path| path.extension()?.to_str());
        let named = extension.and_then(|extension| Syntax::from_str(extension, true).ok());
        let usual = if cx.out.json { Syntax::Jsonl } else { Syntax::Turtle };
        let syntax = args.format.or(named).unwrap_or(usual);
        // It is written out only when it is whole, so that a failure leaves an earlier export alone.
        let mut writer = Writer::new(syntax, args.base.as_str(), Vec::new())?;
        cx.with_client(async |client| args.gather(client, &mut writer).await)?;
        let text = writer.finish()?;
        match &args.output {
            Some(path) => std::fs::write(path, text)
                .with_context(|| format!("cannot write {}", path.display())),
            None if std::io::stdout().is_terminal() => {
                let safe = String::from_utf8_lossy(&text).split('\n').map(printable).join("\n");
                cx.out.bytes(safe.as_bytes())
            }
            None => cx.out.bytes(&text),
        }
    }
}

impl Args {
    async fn gather(&self, client: &mut Client, writer: &mut Writer<Vec<u8>>) -> Result<()> {
        let status = client.get_status(pb::GetStatusRequest { wait: self.wait, top: 1 }).await?;
        let learners = status.into_inner().learners;
        if learners.iter().any(|learner| !learner.settled) {
            eprintln!("note: the daemon is still learning; --wait exports its settled results");
        }
        let wanted = |part, learner: &str| {
            let running = learners.iter().any(|running| running.name == learner);
            self.only.contains(&part) || (self.only.is_empty() && running)
        };
        let (kinds, features) =
            (wanted(Part::Kinds, "features"), wanted(Part::Features, "features"));
        if kinds || features {
            let request = pb::ListFeaturesRequest { members: true, ..Default::default() };
            for kind in client.list_features(request).await?.into_inner().kinds {
                if kinds {
                    write_kind(&kind, writer)?;
                }
                for feature in kind.features.iter().filter(|_| features) {
                    write_feature(feature, &kind.id, writer)?;
                }
            }
        }
        if wanted(Part::Classes, "models") {
            let request = pb::ListModelsRequest { members: true, ..Default::default() };
            let mut seen = HashSet::new();
            for model in client.list_models(request).await?.into_inner().models {
                let named = model.named || model.classes.iter().any(|class| class.named);
                if seen.insert(model.kind.clone()) || named || self.all_models {
                    write_model(&model, writer)?;
                }
            }
        }
        if wanted(Part::Completions, "completion") {
            self.gather_completions(client, writer).await?;
        }
        Ok(())
    }

    async fn gather_completions(
        &self,
        client: &mut Client,
        writer: &mut Writer<Vec<u8>>,
    ) -> Result<()> {
        let request = pb::ListMissingRequest { top: self.top, ..Default::default() };
        let mut likely = client.list_missing(request).await?.into_inner().facts;
        likely.retain(|scored| scored.probability >= self.min_probability);
        if likely.len() == self.top as usize {
            eprintln!(
                "note: there may be more than {} such completions; see --top",
                count(self.top)
            );
        }
        for pb::ScoredFact { fact, probability, reasons, .. } in likely {
            let reasons = reasons.iter().map(|reason| reason.text.as_str()).collect_vec();
            writer.completion(&fact.unwrap_or_default().into(), probability, &reasons)?;
        }
        Ok(())
    }
}

/// Each hint with how well it fits, since few are exact.
fn descriptions(hints: &[pb::Hint]) -> Vec<String> {
    let describe = |pb::Hint { text, hits, size, covered, .. }: &pb::Hint| {
        format!("{text}: true of {hits} of the {size} members, and of {} others", covered - hits)
    };
    hints.iter().map(describe).collect()
}

fn write_kind(kind: &pb::Kind, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
    let (descriptions, members) = (&descriptions(&kind.hints), &kind.members);
    writer.concept(&Concept {
        descriptions,
        members,
        ..Concept::new(Sort::Kind, &kind.id, &kind.name)
    })
}

fn write_feature(
    feature: &pb::Feature,
    kind: &str,
    writer: &mut Writer<Vec<u8>>,
) -> std::io::Result<()> {
    let rows = feature.regularities.iter().map(|regularity| regularity.text.clone()).collect_vec();
    let whole = Concept::new(Sort::Feature, &feature.id, &feature.name);
    writer.concept(&Concept { kind: Some(kind), descriptions: &rows, ..whole })?;
    feature.values.iter().try_for_each(|value| {
        writer.concept(&Concept {
            kind: Some(kind),
            part_of: Some(&feature.id),
            descriptions: &descriptions(&value.hints),
            members: &value.members,
            ..Concept::new(Sort::Value, &value.id, &value.name)
        })
    })
}

fn write_model(model: &pb::Model, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
    let kind = Some(model.kind.as_str());
    writer.concept(&Concept { kind, ..Concept::new(Sort::Model, &model.id, &model.name) })?;
    model.classes.iter().try_for_each(|class| {
        writer.concept(&Concept {
            kind,
            part_of: Some(&model.id),
            descriptions: &descriptions(&class.hints),
            members: &class.members,
            ..Concept::new(Sort::Class, &class.id, &class.name)
        })
    })
}
