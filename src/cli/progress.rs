//! A progress bar for learning, on standard error. It shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::printable;
use crate::pb;

/// How often to look at the learners.
pub const TICK: Duration = Duration::from_millis(100);

pub struct LearningBar(ProgressBar);

impl LearningBar {
    pub fn new() -> LearningBar {
        let style = ProgressStyle::with_template(
            "{prefix:>10.bold} [{bar:30}] {percent:>3}% {elapsed:>3} {wide_msg}",
        );
        let style = style.expect("the template is valid").progress_chars("=> ");
        LearningBar(ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear))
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
