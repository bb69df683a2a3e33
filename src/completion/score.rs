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
        let reasons = if explain { self.story(kb, &placed) } else { Vec::new() };
        (if placed.is_empty() { 0.0 } else { mean.exp() }, reasons)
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

        let (mut against, mut reasons) = (Vec::new(), Vec::new());
        for blank in positions(kb, relation) {
            let value = kb.quantity(kb.graph.relation(relation).slot(blank), args[blank]);
            if let Some((value, belief)) =
                value.zip(self.belief(kb, &Question::about(relation, args, blank)))
            {
                let (odds, why) = belief.surprise(value);
                against.push(odds);
                reasons.extend(why.into_iter().filter(|_| explain));
            }
        }
        // Any exact number is unlikely, and nothing can be said of a term that is in no other fact.
        if against.is_empty() && args.iter().all(|&term| kb.graph.degree(term) > 0) {
            let placed: Vec<_> = positions(kb, relation)
                .map(|blank| self.place(kb, relation, args, blank))
                .collect();
            against.extend(placed.iter().map(|one| self.odds_of_mistake(kb, one)));
            reasons = if explain { self.story(kb, &placed) } else { Vec::new() };
        }
        let mean = against.iter().map(|odds| odds.ln()).sum::<f64>() / against.len().max(1) as f64;
        (1.0 / (1.0 + MISTAKES * mean.exp()), reasons)
    }

    /// How much likelier a term is as a random filler of its slot than as the true one.
    fn odds_of_mistake(&mut self, kb: &Kb, Placed { ranked, row }: &Placed) -> f64 {
        let census = self.gatherer.lore.census(kb, ranked.shortlist.slot);
        let frequency = f64::from(ranked.shortlist.clues[*row].frequency) + 1.0;
        let fitting =
            0.5 * (1.0 / (census.distinct + 1) as f64 + frequency / (census.facts + 1) as f64);
        // A term that is new to the slot could have been any.
        let by_mistake =
            if frequency > 1.0 { fitting } else { fitting.min(1.0 / kb.graph.term_count() as f64) };
        by_mistake / ranked.ranking.outlook.share(ranked.ranking.shares[*row])
    }

    /// The reasons of the position with the fewest stored answers, where a rival means most. Among
    /// equals that is the last, which is usually the one that the others determine.
    fn story(&mut self, kb: &Kb, placed: &[Placed]) -> Vec<Reason> {
        let narrowest =
            placed.iter().rev().min_by_key(|one| one.ranked.shortlist.setting.stored as usize);
        narrowest.map(|one| self.verdict(kb, &one.ranked, one.row)).unwrap_or_default()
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
