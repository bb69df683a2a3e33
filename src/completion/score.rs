//! The probability of a whole fact, stored or not.

use super::oracle::Ranked;
use super::question::{Args, Question};
use super::{Oracle, Reason};
use crate::graph::{Kb, RelationId, Role, Rows, TermId};

/// The share of stored facts that is taken to be wrong, before any evidence.
const MISTAKES: f64 = 0.01;
/// The most positions of a fact that are asked about.
const POSITIONS: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct ScoredFact {
    pub relation: RelationId,
    pub args: Args,
    pub probability: f64,
    pub reasons: Vec<Reason>,
}

/// One argument of a fact, ranked among the other candidates for its place.
struct Placed {
    ranked: Ranked,
    row: usize,
}

impl Oracle<'_> {
    /// The chance that a fact is true.
    pub fn score(&mut self, relation: RelationId, args: &[TermId], explain: bool) -> ScoredFact {
        let kb = self.sources.kb;
        let (probability, reasons) = match () {
            () if kb.graph.contains(relation, args) => self.doubt(relation, args, explain),
            () if kb.is_refuted(relation, args) => (0.0, Vec::new()),
            () => self.expect(relation, args, explain),
        };
        ScoredFact { relation, args: args.into(), probability, reasons }
    }

    /// Each position gives its own estimate of an absent fact's chance. This is their geometric mean.
    fn expect(
        &mut self,
        relation: RelationId,
        args: &[TermId],
        explain: bool,
    ) -> (f64, Vec<Reason>) {
        let kb = self.sources.kb;
        let placed: Vec<_> =
            positions(kb, relation).map(|blank| self.place(kb, relation, args, blank)).collect();
        let mean = placed.iter().map(|one| one.ranked.absolute(one.row).ln()).sum::<f64>()
            / placed.len() as f64;
        // The position with the fewest rivals has the plainest story.
        let clearest = placed
            .iter()
            .max_by(|a, b| a.ranked.conditional(a.row).total_cmp(&b.ranked.conditional(b.row)));
        let reasons =
            clearest.filter(|_| explain).map(|one| self.verdict(kb, &one.ranked, one.row));
        (if placed.is_empty() { 0.0 } else { mean.exp() }, reasons.unwrap_or_default())
    }

    /// A stored fact is either true, or has a term that was put in by mistake. The rest of the KB
    /// tells how much likelier each of its terms is in the first case than in the second.
    fn doubt(
        &mut self,
        relation: RelationId,
        args: &[TermId],
        explain: bool,
    ) -> (f64, Vec<Reason>) {
        let whole = self.sources.kb;
        let mut fact = Rows::default();
        fact.push(relation, args);
        let kb = &Kb { graph: whole.graph.edited(Rows::default(), &fact), ..whole.clone() };

        let mut against: Vec<(f64, Vec<Reason>)> = Vec::new();
        for blank in positions(kb, relation) {
            let slot = kb.graph.relation(relation).slot(blank);
            if let Some(belief) = self.belief(kb, &Question::about(relation, args, blank)) {
                against.extend(kb.quantity(slot, args[blank]).map(|value| belief.surprise(value)));
            }
        }
        // Any exact number is unlikely, and nothing can be said of a term that is in no other fact.
        if against.is_empty() && args.iter().all(|&term| kb.graph.degree(term) > 0) {
            for blank in positions(kb, relation) {
                let Placed { ranked, row } = self.place(kb, relation, args, blank);
                let census = self.gatherer.lore.census(kb, ranked.shortlist.slot);
                let frequency = f64::from(ranked.shortlist.clues[row].frequency) + 1.0;
                let fitting = 0.5
                    * (1.0 / (census.distinct + 1) as f64 + frequency / (census.facts + 1) as f64);
                // A mistake seldom brings a term that is new to the slot.
                let by_mistake = if frequency > 1.0 {
                    fitting
                } else {
                    fitting.min(1.0 / kb.graph.term_count() as f64)
                };
                let odds = by_mistake / ranked.ranking.outlook.share(ranked.ranking.shares[row]);
                against.push((
                    odds,
                    if explain { self.verdict(kb, &ranked, row) } else { Vec::new() },
                ));
            }
        }
        let mean =
            against.iter().map(|(odds, _)| odds.ln()).sum::<f64>() / against.len().max(1) as f64;
        let worst = against.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        (
            1.0 / (1.0 + MISTAKES * mean.exp()),
            worst.filter(|_| explain).map(|worst| worst.1).unwrap_or_default(),
        )
    }

    fn place(&mut self, kb: &Kb, relation: RelationId, args: &[TermId], blank: usize) -> Placed {
        let ranked = self.rank(kb, Question::about(relation, args, blank), 0, &args[blank..=blank]);
        let row = ranked.shortlist.terms.iter().position(|&term| term == args[blank]);
        Placed { row: row.expect("it was asked for"), ranked }
    }
}

fn positions(kb: &Kb, relation: RelationId) -> impl Iterator<Item = usize> {
    let slots = kb.graph.relation(relation).slots().enumerate();
    slots
        .filter(|&(_, slot)| kb.role(slot) != Role::Labels)
        .map(|(position, _)| position)
        .take(POSITIONS)
}
