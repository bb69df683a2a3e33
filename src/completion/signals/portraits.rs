//! What is worked out once about an entity, and again when its facts change.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::analogues::{Analogue, Finder};
use super::associations::{Associations, Profile};
use super::step::Step;
use crate::graph::{Graph, Kb, TermId};
use crate::job::{Cancelled, Job};

/// An entity with more links than this is a hub.
const FINGERPRINTED: usize = 256;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Portrait {
    fingerprint: u64,
    pub profile: Profile,
    pub analogues: Vec<Analogue>,
    /// Steps by which the entity probably lacks a fact, each with its analogues' vote.
    pub leads: Vec<(f32, Step)>,
}

impl Portrait {
    pub fn draw(
        kb: &Kb,
        associations: &Associations,
        term: TermId,
        finder: &mut Finder,
    ) -> Portrait {
        let profile = associations.profile(&associations.traits.of(kb, term));
        let analogues = finder.analogues(kb, term, None);
        Portrait {
            fingerprint: fingerprint(&kb.graph, term),
            profile,
            analogues,
            leads: finder.leads(),
        }
    }

    /// Whether the entity still has the facts that this was drawn from.
    pub fn is_current(&self, graph: &Graph, term: TermId) -> bool {
        self.fingerprint == fingerprint(graph, term)
    }
}

/// A sum, as the order of links changes when layers are merged.
fn fingerprint(graph: &Graph, term: TermId) -> u64 {
    let degree = graph.degree(term);
    if degree > FINGERPRINTED {
        // A hub's portrait holds until its size has changed by a few percent.
        return u64::from((degree as f32).to_bits() >> 19);
    }
    graph.links(term).fold(0, |sum, link| {
        let mut hasher = rustc_hash::FxHasher::default();
        (link.slot, &*link.args).hash(&mut hasher);
        sum.wrapping_add(hasher.finish())
    })
}

/// The portraits of the best connected entities. Any other is drawn when it is asked about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Portraits {
    /// By term: one more than its index in `drawn`, or 0.
    places: Vec<u32>,
    drawn: Vec<(TermId, Arc<Portrait>)>,
}

impl Portraits {
    /// Draws `entities`, keeping the analogues in `earlier` of those whose facts are the same.
    pub fn draw<M>(
        kb: &Kb,
        associations: &Associations,
        entities: &[TermId],
        earlier: &Portraits,
        job: &Job<M>,
    ) -> Result<Portraits, Cancelled> {
        let draw = |finder: &mut Finder, &term: &TermId| {
            job.check()?;
            let kept = earlier.get(term).filter(|portrait| portrait.is_current(&kb.graph, term));
            Ok((
                term,
                kept.cloned()
                    .unwrap_or_else(|| Arc::new(Portrait::draw(kb, associations, term, finder))),
            ))
        };
        let finder = || Finder::new(kb.graph.term_count());
        let drawn = entities
            .par_iter()
            .with_min_len(256)
            .map_init(finder, draw)
            .collect::<Result<_, _>>()?;
        let mut places = vec![0; entities.iter().max().map_or(0, |last| last.index() + 1)];
        (1..).zip(entities).for_each(|(place, term)| places[term.index()] = place);
        Ok(Portraits { places, drawn })
    }

    #[inline]
    pub fn get(&self, term: TermId) -> Option<&Arc<Portrait>> {
        self.drawn
            .get((*self.places.get(term.index())? as usize).wrapping_sub(1))
            .map(|(_, portrait)| portrait)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TermId, &Portrait)> {
        self.drawn.iter().map(|(term, portrait)| (*term, &**portrait))
    }
}
