//! The named sets of entities that a hint may speak of: "is related to something in this group".

use rustc_hash::FxHashMap;

use crate::graph::TermId;

/// Sets of entities, each under an id of the caller's. They may overlap.
#[derive(Debug, Clone, Default)]
pub struct Groups {
    ids: Vec<String>,
    numbers: FxHashMap<String, u32>,
    /// Where each term's groups start in `memberships`, and where the last term's end.
    starts: Vec<u32>,
    memberships: Vec<u32>,
}

impl Groups {
    pub fn new<'a>(groups: impl IntoIterator<Item = (String, &'a [TermId])>) -> Groups {
        let (ids, sets): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
        let members = || sets.iter().flat_map(|set| set.iter());
        // A counting sort by term, which fills each term's stretch from its end.
        let mut starts = vec![0; members().max().map_or(0, |last| last.index() + 2)];
        members().for_each(|term| starts[term.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut memberships = vec![0; total as usize];
        for (number, set) in (0..).zip(&sets) {
            for term in *set {
                starts[term.index()] -= 1;
                memberships[starts[term.index()] as usize] = number;
            }
        }
        Groups { numbers: ids.iter().cloned().zip(0..).collect(), ids, starts, memberships }
    }

    pub(super) fn count(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn id(&self, number: u32) -> &str {
        &self.ids[number as usize]
    }

    pub(super) fn number(&self, id: &str) -> Option<u32> {
        self.numbers.get(id).copied()
    }

    /// The numbers of the groups that a term is in.
    pub(super) fn of(&self, term: TermId) -> &[u32] {
        match self.starts.get(term.index()..term.index() + 2) {
            Some(&[start, end]) => &self.memberships[start as usize..end as usize],
            _ => &[],
        }
    }
}
