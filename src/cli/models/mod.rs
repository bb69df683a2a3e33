//! `models`, `compare`, `experiments` and `answer`.

mod comparison;
mod experiments;
mod listing;

use anyhow::{Result, bail};

use super::Context;
use crate::experiments::By;
use crate::pb;
use crate::pb::answer_request::{Answer, Question};
use listing::Detail;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Show each kind's best mixture models that differ from one another
    Models {
        /// Show only this kind, such as k3, or this model, such as m7, in more detail
        id: Option<String>,
        /// List every member of each class
        #[arg(long)]
        members: bool,
    },
    /// Show how two models of one kind differ, and the entities in dispute
    Compare {
        /// A model, such as m7
        first: String,
        /// Another model of the same kind
        second: String,
        /// How many of the entities in dispute to show
        #[arg(long, value_name = "K", default_value_t = 10)]
        top: u32,
    },
    /// Suggest what to find out next, where the models disagree
    Experiments {
        /// How many to suggest
        #[arg(long, value_name = "K", default_value_t = 10)]
        top: u32,
        /// Suggest one type only [default: all three in turn]
        #[arg(long)]
        by: Option<By>,
        /// Ask about one kind only, such as k3
        #[arg(long)]
        kind: Option<String>,
    },
    /// Record what an experiment found, or a verdict on any fact
    #[command(override_usage = "facetry answer [OPTIONS] <ID> <ANSWER>\n       \
                                facetry answer [OPTIONS] --fact <PREDICATE> <ARG>... <ANSWER>")]
    Answer {
        /// An experiment's id, and then a value, `true`, `false`, `unknown` (cannot find out) or
        /// `forget` (take a verdict back)
        #[arg(required = true, num_args = 2.., value_name = "WORDS", allow_negative_numbers = true)]
        words: Vec<String>,
        /// Answer for a fact, given by its terms, and not for an experiment; `_` is a blank
        #[arg(long)]
        fact: bool,
        /// Store the answer as it is spelled, even if it is a label or a word such as `unknown`
        #[arg(long)]
        literal: bool,
    },
}

fn answer_request(words: &[String], fact: bool, literal: bool) -> Result<pb::AnswerRequest> {
    let (question, text) = match (words, fact) {
        ([id, answer @ ..], false) => (Question::Id(id.clone()), answer.join(" ")),
        ([predicate, args @ .., answer], true) if !args.is_empty() => {
            let args = args.iter().map(|arg| if arg == "_" { "" } else { arg }.into()).collect();
            (Question::Fact(pb::Fact { predicate: predicate.clone(), args }), answer.clone())
        }
        _ => bail!("--fact needs a predicate, its arguments and then the answer"),
    };
    let answer = if literal { Answer::Value(text) } else { Answer::Text(text) };
    Ok(pb::AnswerRequest { question: Some(question), answer: Some(answer) })
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        cx.with_client(async |client| match self {
            Verb::Models { id, members } => {
                let detail = match &id {
                    Some(id) if id.starts_with('m') => Detail::Model,
                    Some(_) => Detail::Kind,
                    None => Detail::All,
                };
                let request = pb::ListModelsRequest { members, id: id.unwrap_or_default() };
                cx.out.show(client.list_models(request).await?.get_ref(), |list| {
                    listing::render(list, detail)
                })
            }
            Verb::Compare { first, second, top } => {
                let request = pb::CompareModelsRequest { first, second, top };
                cx.out.show(client.compare_models(request).await?.get_ref(), comparison::render)
            }
            Verb::Experiments { top, by, kind } => {
                let by = by.map(pb::ExperimentType::from).unwrap_or_default().into();
                let request =
                    pb::SuggestExperimentsRequest { top, by, kind: kind.unwrap_or_default() };
                cx.out
                    .show(client.suggest_experiments(request).await?.get_ref(), experiments::render)
            }
            Verb::Answer { words, fact, literal } => {
                let response = client.answer(answer_request(&words, fact, literal)?).await?;
                cx.out.show(response.get_ref(), |saved| {
                    format!("{} Saved as revision {}.\n", saved.text, saved.revision)
                })
            }
        })
    }
}

/// What `discover` shows of the models.
pub fn render_overview(list: &pb::ListModelsResponse) -> String {
    listing::render(list, Detail::Overview)
}
