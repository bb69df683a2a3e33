//! What a reader should be told where a result is missing or means less than it seems to.

use super::{Concept, Interpreted};
use crate::graph::Kb;

impl Interpreted {
    /// Why there are no features, if there are none.
    pub fn why_no_features(&self) -> Option<&'static str> {
        let features = &self.features;
        Some(if features.features().next().is_some() {
            return None;
        } else if !self.is_finished() {
            "The search for features has not ended yet."
        } else if features.facts() == 0 {
            "There are no facts to learn from. Labels are shown, but never learnt from."
        } else if features.kinds().len() > 1 {
            "There are kinds but no features: within each kind, no way of sorting the entities \
             makes the facts shorter to state."
        } else {
            "No structure was found: no way of sorting the entities makes the facts shorter to \
             state. They may be unrelated to one another, or too few for a pattern to pay for itself."
        })
    }

    /// A caution about one concept, if there is cause for one.
    pub fn remark(&self, kb: &Kb, concept: Concept) -> Option<String> {
        let undescribed = self.is_finished() && self.hints(concept.id()).is_empty();
        match concept {
            Concept::Feature(_, feature) if self.is_finished() && feature.bits_saved.0 <= 0.0 => {
                Some("It costs more bits than it saves, so it may be chance.".into())
            }
            Concept::Feature(_, feature) => {
                let predicate = kb.display_predicate(self.restates(kb, feature)?);
                Some(format!("It only restates `{predicate}`."))
            }
            Concept::Kind(_) if self.features.kinds().len() == 1 => None,
            Concept::Kind(_) | Concept::Value(..) => {
                undescribed.then(|| "No hint describes it better than chance would.".into())
            }
        }
    }
}
