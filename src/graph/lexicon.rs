//! The spelling of each term, and the term of each spelling.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use hashbrown::HashTable;
use rayon::prelude::*;

use super::TermId;

/// Spellings that are looked up together. The table is locked for one such stretch at a time.
const STRETCH: usize = 512;

/// A term with the hash of its spelling, so that neither probing nor growing reads the spelling.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    term: TermId,
}

/// The table wants good bits at both ends of 64.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// One writer appends while any number of readers read. Spelling a term takes no lock.
#[derive(Default)]
pub(super) struct Lexicon {
    /// Empty where a term has been forgotten: ids are never used twice.
    texts: boxcar::Vec<Box<str>>,
    terms: RwLock<HashTable<Slot>>,
    hasher: foldhash::fast::RandomState,
}

impl Lexicon {
    pub fn len(&self) -> usize {
        self.texts.count()
    }

    pub fn text(&self, term: TermId) -> &str {
        &self.texts[term.index()]
    }

    pub fn find(&self, text: &str) -> Option<TermId> {
        let hash = self.hash(text);
        let is_it = |slot: &Slot| slot.hash == hash && self.text(slot.term) == text;
        self.table().find(spread(hash), is_it).map(|slot| slot.term)
    }

    /// Takes the next id for a spelling that is not known yet, or for an empty one.
    pub fn push(&self, text: Box<str>) -> TermId {
        let hash = (!text.is_empty()).then(|| self.hash(&text));
        let term = TermId(self.texts.push(text) as u32);
        if let Some(hash) = hash {
            let mut table = self.terms.write().unwrap_or_else(PoisonError::into_inner);
            table.insert_unique(spread(hash), Slot { hash, term }, |slot| spread(slot.hash));
        }
        term
    }

    pub fn intern(&self, text: &str) -> TermId {
        self.find(text).unwrap_or_else(|| self.push(text.into()))
    }

    /// The terms of those spellings that are surely known. It may miss one in millions.
    ///
    /// A look-up in a large lexicon waits for memory four times. Taking each step for many
    /// spellings in turn lets the processor overlap those waits.
    pub fn find_most(&self, texts: &[&str]) -> Vec<Option<TermId>> {
        let stretch = |texts: &[&str]| {
            let hashes: Vec<_> = texts.iter().map(|text| self.hash(text)).collect();
            let table = self.table();
            let probe = |hash| Some(table.find(spread(hash), |slot| slot.hash == hash)?.term);
            let guesses: Vec<_> = hashes.into_iter().map(probe).collect();
            drop(table);
            let spell = |guess: &Option<TermId>| guess.map(|term| &self.texts[term.index()]);
            let spellings: Vec<_> = guesses.iter().map(spell).collect();
            black_box(spellings.iter().flatten().map(|text| text.as_bytes()[0]).max());
            let is_right =
                |index: usize| spellings[index].is_some_and(|text| **text == *texts[index]);
            Vec::from_iter(
                (0..).zip(guesses).map(|(index, guess)| guess.filter(|_| is_right(index))),
            )
        };
        // A small write must not queue behind the queries that share these threads.
        if texts.len() < 8 * STRETCH {
            return texts.chunks(STRETCH).flat_map(stretch).collect();
        }
        texts.par_chunks(STRETCH).flat_map_iter(stretch).collect()
    }

    fn hash(&self, text: &str) -> u32 {
        self.hasher.hash_one(text) as u32
    }

    fn table(&self) -> RwLockReadGuard<'_, HashTable<Slot>> {
        self.terms.read().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So many spellings that some share a hash.
    #[test]
    fn every_spelling_has_a_term_of_its_own() {
        let texts: Vec<_> = (0..300_000).map(|number| format!("t{number}")).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let (lexicon, known) = (Lexicon::default(), 200_000);
        assert!((0..).zip(&texts[..known]).all(|(id, text)| lexicon.intern(text) == TermId(id)));
        let found = lexicon.find_most(&texts);
        assert!(found.iter().flatten().count() > known - 100);
        for (id, (text, found)) in (0..).zip(texts.iter().zip(found)) {
            let term = (id < known as u32).then_some(TermId(id));
            assert!(lexicon.find(text) == term && (found == term || found.is_none()), "{text}");
        }
    }
}
