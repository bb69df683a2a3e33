//! `discover`: learn once, and print what was found.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde_json::{Map, Value};

use super::ingest::Input;
use super::learning::Discovering;
use super::output::{json_line, rendered};
use super::scratch::Scratch;
use super::{Context, features, models};
use crate::engine::Learner;
use crate::{pb, server};

#[derive(clap::Args)]
pub struct Args {
    /// Files of facts; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: Input,
    /// List every member of each kind, value and class
    #[arg(long)]
    members: bool,
    /// Show every feature, and not only the strongest
    #[arg(long)]
    all: bool,
    /// Also write what was found as one HTML file, to open in a browser or send to a colleague
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    learning: Discovering,
}

impl Args {
    pub fn run(self, cx: &Context) -> Result<()> {
        // Only the report shows completions.
        let learners = if self.report.is_some() {
            &Learner::ALL[..]
        } else {
            &[Learner::Features, Learner::Models]
        };
        let settings = self.learning.settings(learners)?;
        let scratch = Scratch::learn(cx, self.input.read_set(&self.files)?, settings)?;
        let call = &scratch.call;
        if let Some(path) = &self.report {
            std::fs::write(path, crate::web::report(call)?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let ran = |learner| call.require(learner).is_ok();
        let members = self.members;
        let request = pb::ListFeaturesRequest { members, ..Default::default() };
        let kinds =
            ran(Learner::Features).then(|| server::features::list(call, request)).transpose()?;
        let request = pb::ListModelsRequest { members, ..Default::default() };
        let models =
            ran(Learner::Models).then(|| server::models::list(call, request)).transpose()?;
        if !cx.out.json {
            let kinds =
                kinds.map(|kinds| rendered(&kinds, |kinds| features::listing(kinds, self.all)));
            let models = models.map(|models| rendered(&models, models::render_overview));
            let parts = kinds.into_iter().chain(models).collect::<Result<Vec<_>>>()?;
            return cx.out.bytes(parts.join("\n").as_bytes());
        }
        // One object with the fields of both responses.
        let mut all = Map::new();
        for part in [
            serde_json::to_value(models.unwrap_or_default())?,
            serde_json::to_value(kinds.unwrap_or_default())?,
        ] {
            if let Value::Object(fields) = part {
                all.extend(fields);
            }
        }
        cx.out.bytes(json_line(&all)?.as_bytes())
    }
}
