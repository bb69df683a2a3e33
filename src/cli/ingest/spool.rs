//! Parsed facts that wait to be sent, in batches, on disk once they outgrow a little memory.

use std::io::{self, Read, Seek, Write};

use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};
use tempfile::SpooledTempFile;

/// A batch ends with the fact that takes it past this size, which suits the daemon's writer.
const BATCH_BYTES: usize = 1024 * 1024;
const MEMORY_BYTES: usize = 16 * BATCH_BYTES;

/// The field numbers of `facts` in both requests, and of `predicate` and `args` in a fact.
const FACTS: u32 = 1;
const PREDICATE: u32 = 1;
const ARGS: u32 = 2;

/// Some facts, encoded as the `facts` field of an `IngestRequest` or a `RetractRequest`.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    facts: u64,
}

pub struct Spool {
    file: SpooledTempFile,
    /// The bytes and the facts of each batch in the file.
    sizes: Vec<(usize, u64)>,
    last: Batch,
    failure: Option<io::Error>,
}

impl Spool {
    pub fn new() -> Spool {
        let file = tempfile::spooled_tempfile(MEMORY_BYTES);
        Spool { file, sizes: Vec::new(), last: Batch::default(), failure: None }
    }

    /// Encodes a fact from borrowed terms, which saves the allocations that a message would need.
    pub fn push(&mut self, predicate: &str, args: &[&str]) {
        let Batch { bytes, facts } = &mut self.last;
        if bytes.len() >= BATCH_BYTES {
            if self.failure.is_none() {
                self.failure = self.file.write_all(bytes).err();
            }
            self.sizes.push((bytes.len(), std::mem::take(facts)));
            bytes.clear();
        }
        let fields =
            || [(PREDICATE, predicate)].into_iter().chain(args.iter().map(|&arg| (ARGS, arg)));
        let length =
            fields().map(|(_, term)| 1 + encoded_len_varint(term.len() as u64) + term.len());
        let mut field = |number, length: usize, content: &str| {
            encode_key(number, WireType::LengthDelimited, bytes);
            encode_varint(length as u64, bytes);
            bytes.extend_from_slice(content.as_bytes());
        };
        field(FACTS, length.sum(), "");
        fields().for_each(|(number, term)| field(number, term.len(), term));
        *facts += 1;
    }

    /// The number of facts in each batch. There is always a batch, though it may be empty.
    pub fn counts(&self) -> Vec<u64> {
        self.sizes.iter().map(|&(_, facts)| facts).chain([self.last.facts]).collect()
    }

    /// The encoded batches, in order.
    pub fn batches(mut self) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
        self.failure.map_or_else(|| self.file.rewind(), Err)?;
        let stored = self.sizes.into_iter().map(move |(length, _)| {
            let mut bytes = vec![0; length];
            self.file.read_exact(&mut bytes).map(|()| bytes)
        });
        Ok(stored.chain([Ok(self.last.bytes)]))
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::graph::Fact;
    use crate::pb;

    #[test]
    fn batches_decode_to_the_facts_that_were_pushed() {
        let fact = |n: usize| Fact::new("p", &["é".repeat(n * 40), n.to_string()]);
        let mut spool = Spool::new();
        for fact in (1..700).map(fact) {
            spool.push(&fact.predicate, &[&fact.args[0], &fact.args[1]]);
        }
        assert!(spool.file.is_rolled());
        let counts = spool.counts();
        let decode =
            |bytes: io::Result<Vec<u8>>| pb::RetractRequest::decode(&*bytes.unwrap()).unwrap();
        let batches: Vec<_> = spool.batches().unwrap().map(decode).collect();
        assert!(batches.iter().map(|batch| batch.facts.len() as u64).eq(counts));
        assert!(
            batches
                .into_iter()
                .flat_map(|batch| batch.facts)
                .map(Fact::from)
                .eq((1..700).map(fact))
        );
    }
}
