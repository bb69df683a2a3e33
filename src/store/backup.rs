//! A whole store as one file: a signature, then checksummed items, each after its length.

use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::{At, Error};
use super::head::Head;
use super::log::Log;
use super::record::Record;
use super::{FORMAT, Shelf, Store, disk};

const SIGNATURE: &[u8; 15] = b"facetry backup\n";

#[derive(Serialize, Deserialize)]
enum Item<R> {
    Format(u32),
    Record(R),
    Learnt {
        name: String,
        sealed: Vec<u8>,
    },
    /// Tells a whole file from one that was cut short.
    End,
}

impl Store {
    /// Writes the facts, sources, decisions and saved results.
    pub fn backup(&mut self, mut out: impl Write) -> Result<(), Error> {
        self.commit()?;
        let place = Path::new("the backup");
        out.write_all(SIGNATURE).at(place)?;
        let mut put = |item: Item<&Record>| {
            let sealed = disk::seal(&item);
            out.write_all(&(sealed.len() as u64).to_le_bytes())
                .and_then(|()| out.write_all(&sealed))
                .at(place)
        };
        put(Item::Format(FORMAT))?;
        self.state.dump(self.state.graph.catalog(), |record| put(Item::Record(record)))?;
        for (name, sealed) in self.shelf().contents()? {
            put(Item::Learnt { name, sealed })?;
        }
        put(Item::End)?;
        out.flush().at(place)
    }
}

/// Makes a store in `dir`, which must not hold one, from a backup. A failure leaves no store.
pub fn restore(mut backup: impl Read, dir: &Path) -> Result<(), Error> {
    let mut signature = [0; SIGNATURE.len()];
    if backup.read_exact(&mut signature).is_err() || signature != *SIGNATURE {
        return Err(Error::BadBackup("it does not start like one".into()));
    }
    let _lock = super::lock(dir)?;
    if Head::read(dir)?.is_some() {
        return Err(Error::Occupied(dir.into()));
    }
    let (mut log, mut results) = (Log::first(dir)?, Vec::new());
    loop {
        let sealed = next_item(&mut backup).map_err(|error| Error::BadBackup(error.to_string()))?;
        match disk::unseal(&sealed).map_err(Error::BadBackup)? {
            Item::Format(found) if found > FORMAT => {
                return Err(Error::Newer { path: "the backup".into(), found });
            }
            Item::Format(_) => {}
            Item::Record(record) => {
                log.check_room(sealed.len() as u64)?;
                log.append(&record)?;
            }
            Item::Learnt { name, sealed } if name.chars().all(char::is_alphanumeric) => {
                results.push((name, sealed))
            }
            Item::Learnt { name, .. } => {
                return Err(Error::BadBackup(format!("{name:?} is not a learner")));
            }
            Item::End => break,
        }
    }
    results.iter().try_for_each(|(name, sealed)| Shelf::new(dir).put(name, sealed))?;
    log.adopt()
}

fn next_item(backup: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut sealed) = ([0; 8], Vec::new());
    backup.read_exact(&mut length).map_err(|_| io::Error::other("it was cut short"))?;
    backup.take(u64::from_le_bytes(length)).read_to_end(&mut sealed)?;
    Ok(sealed)
}
