//! The text of `experiments`.

use console::style;
use itertools::Itertools;

use crate::pb;

fn lines(experiment: &pb::Experiment) -> String {
    let mut text = format!(
        "{}  {}  {}\n",
        style(&experiment.id).cyan(),
        style(&experiment.instruction).bold(),
        style(format!("({})", experiment.kind_name)).dim(),
    );
    text.extend(
        experiment.expectations.iter().map(|each| format!("    {} {}\n", each.model, each.text)),
    );
    text
}

pub fn render(response: &pb::SuggestExperimentsResponse) -> String {
    if response.experiments.is_empty() {
        return format!("{}\n", response.note);
    }
    let how = "`answer ID VALUE|true|false|unknown` records what you find, and `ingest` takes new things.";
    format!("{}\n{}\n", response.experiments.iter().map(lines).join(""), style(how).dim())
}
