//! Progress bars, on standard error. They show only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::printable;
use crate::pb;

/// How often to look at the learners.
pub const TICK: Duration = Duration::from_millis(100);

/// `amount` is the template for how much is done. Without a length, the bar is a spinner.
pub fn bar(verb: &'static str, length: Option<u64>, amount: &str) -> ProgressBar {
    let share = if length.is_some() { "[{bar:30}] {percent:>3}%" } else { "{spinner}" };
    let template = format!("{{prefix:>10.bold}} {share} {amount} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style.progress_chars("=> "))
        .with_prefix(verb)
        .with_finish(ProgressFinish::AndClear)
}

pub struct LearningBar(ProgressBar);

impl LearningBar {
    pub fn new() -> LearningBar {
        LearningBar(bar("", Some(1000), "{elapsed:>3}"))
    }

    pub fn is_hidden(&self) -> bool {
        self.0.is_hidden()
    }

    /// Shows the first learner that is at work.
    pub fn update(&self, learners: &[pb::LearnerStatus]) {
        if let Some(learner) = learners.iter().find(|learner| !learner.stage.is_empty()) {
            self.0.set_prefix(learner.name.clone());
            self.0.set_message(printable(&learner.stage).into_owned());
            self.0.set_position((learner.progress * 1000.0) as u64);
        }
    }
}
