//! `facts`: the stored facts, one a line.

use anyhow::Result;
use itertools::Itertools;

use super::Context;
use super::output::{json_line, printable};
use crate::pb;

#[derive(clap::Args)]
pub struct Args {
    /// Only facts of this predicate
    #[arg(long)]
    predicate: Option<String>,
    /// Only facts with this argument
    #[arg(long)]
    term: Option<String>,
    /// Only facts that this source asserts
    #[arg(long)]
    source: Option<String>,
    /// Show labels in place of terms
    #[arg(long)]
    labels: bool,
}

impl Args {
    pub fn run(self, cx: &Context) -> Result<()> {
        let [predicate, term, source] =
            [self.predicate, self.term, self.source].map(Option::unwrap_or_default);
        let request =
            pb::ListFactsRequest { predicate, term, source, limit: 0, labels: self.labels };
        let line = |fact: &pb::Fact| match cx.out.json {
            true => json_line(fact),
            false => Ok(std::iter::once(&fact.predicate)
                .chain(&fact.args)
                .map(|term| printable(term))
                .join("\t")
                + "\n"),
        };
        cx.with_client(async |client| {
            let mut pages = client.list_facts(request).await?.into_inner();
            while let Some(page) = pages.message().await? {
                let facts = if self.labels { page.shown } else { page.facts };
                cx.out.bytes(facts.iter().map(line).collect::<Result<String>>()?.as_bytes())?;
            }
            Ok(())
        })
    }
}
