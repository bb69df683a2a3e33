//! The file that says how much of the log was acknowledged.
//!
//! sled takes damage for a torn write and silently drops all that follows it, so the only way to
//! notice a loss is to keep the count somewhere else.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::error::{At, Error};
use super::{FORMAT, disk};

pub const FILE: &str = "head";

/// Fixed-width fields, so that the file is always one short overwrite of a single sector.
type Fields = ([u8; 4], [u8; 8], [u8; 8]);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Head {
    /// Which `log-N` folder is current. Each compaction makes the next.
    pub generation: u64,
    pub records: u64,
}

impl Head {
    /// `None` if no store was ever completed in this folder.
    pub fn read(dir: &Path) -> Result<Option<Head>, Error> {
        let path = dir.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.at(&path)?,
        };
        let damaged = |cause| Error::damaged(&path, cause);
        // Every format starts with its number and ends with a checksum, whatever lies between.
        let found = u32::from_le_bytes(disk::unseal(&bytes).map_err(damaged)?);
        if found > FORMAT {
            return Err(Error::Newer { path, found });
        }
        let (_, generation, records): Fields = disk::unseal(&bytes).map_err(damaged)?;
        Ok(Some(Head {
            generation: u64::from_le_bytes(generation),
            records: u64::from_le_bytes(records),
        }))
    }

    pub fn create(self, dir: &Path) -> Result<(), Error> {
        disk::replace(dir, FILE, &self.sealed())
    }

    pub fn overwrite(self, dir: &Path) -> Result<(), Error> {
        let path = dir.join(FILE);
        let file = File::options().write(true).open(&path).at(&path)?;
        file.write_all_at(&self.sealed(), 0).and_then(|()| file.sync_data()).at(&path)
    }

    fn sealed(self) -> Vec<u8> {
        let fields: Fields =
            (FORMAT.to_le_bytes(), self.generation.to_le_bytes(), self.records.to_le_bytes());
        disk::seal(&fields)
    }
}
