//! Numbered records in sled, with the syncing and checking that sled itself leaves out.

use std::fs::{self, File};
use std::io::ErrorKind::{InvalidData, NotFound, UnexpectedEof};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::{At, Error};
use super::head::{self, Head};
use super::record::Record;
use super::{Shelf, disk};

/// Records are read once, on opening, so a cache would only hold memory.
const CACHE_BYTES: u64 = 4 * 1024 * 1024;
/// An insert may make sled rewrite a whole leaf, of up to this many values.
const VALUES_PER_LEAF: u64 = 17;

pub struct Log {
    dir: PathBuf,
    /// sled's own folder.
    path: PathBuf,
    /// Taken only on drop.
    db: Option<sled::Db>,
    head: Head,
    committed: u64,
    bytes: u64,
    largest: u64,
    /// sled names a blob by its log position, so later ones have greater names.
    last_synced_blob: Option<u64>,
    failed: bool,
}

impl Log {
    /// The first log of a new store.
    pub fn first(dir: &Path) -> Result<Log, Error> {
        // The draft marks a store as unfinished. Without it, a log that has no head has lost it.
        let draft = disk::draft(dir, head::FILE);
        let is_log = |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with("log-");
        if !draft.exists() && fs::read_dir(dir).at(dir)?.flatten().any(is_log) {
            return Err(Error::damaged(&dir.join(head::FILE), "it is missing"));
        }
        Shelf::new(dir).clear()?;
        fs::write(&draft, []).at(&draft)?;
        disk::sync(dir)?;
        Log::create(dir, 0)
    }

    /// An empty log, which counts for nothing until it is [adopted](Self::adopt).
    pub fn create(dir: &Path, generation: u64) -> Result<Log, Error> {
        let path = log_path(dir, generation);
        if path.exists() {
            fs::remove_dir_all(&path).at(&path)?;
        }
        Log::connect(dir, Head { generation, records: 0 })
    }

    /// Opens the current log, and replays every record. Fails if an acknowledged one is missing.
    pub fn open(dir: &Path, head: Head, mut replay: impl FnMut(Record)) -> Result<Log, Error> {
        let path = log_path(dir, head.generation);
        await_release(&path);
        let read =
            AssertUnwindSafe(|| {
                let mut log = Log::connect(dir, Head { records: 0, ..head })?;
                for entry in log.db().iter() {
                    let (key, value) = entry.map_err(|error| Error::damaged(&path, error))?;
                    let number = log.head.records;
                    if *key != number.to_be_bytes() {
                        return Err(Error::damaged(&path, format!("record {number} is missing")));
                    }
                    replay(disk::unseal(&value).map_err(|cause| {
                        Error::damaged(&path, format!("record {number}: {cause}"))
                    })?);
                    log.count(value.len());
                }
                Ok(log)
            });
        let log = catch_unwind(read)
            .unwrap_or_else(|_| Err(Error::damaged(&path, "sled cannot read it")))?;
        if log.head.records < head.records {
            let cause =
                format!("{} of {} acknowledged records are left", log.head.records, head.records);
            return Err(Error::damaged(&path, cause));
        }
        Ok(log)
    }

    fn connect(dir: &Path, head: Head) -> Result<Log, Error> {
        disk::check_room(dir, 0)?;
        let path = log_path(dir, head.generation);
        let config =
            sled::Config::new().path(&path).cache_capacity(CACHE_BYTES).flush_every_ms(None);
        let db = match config.open() {
            Err(sled::Error::Io(error))
                if !matches!(error.kind(), UnexpectedEof | InvalidData | NotFound) =>
            {
                return Err(error).at(&path);
            }
            other => other.map_err(|error| Error::damaged(&path, error))?,
        };
        let (dir, db) = (dir.into(), Some(db));
        Ok(Log {
            dir,
            path,
            db,
            head,
            committed: 0,
            bytes: 0,
            largest: 0,
            last_synced_blob: None,
            failed: false,
        })
    }

    pub fn generation(&self) -> u64 {
        self.head.generation
    }

    pub fn records(&self) -> u64 {
        self.head.records
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Fails unless the disk can safely take this many more bytes of records.
    pub fn check_room(&self, bytes: u64) -> Result<(), Error> {
        disk::check_room(&self.dir, 2 * (bytes + self.bytes.min(self.largest * VALUES_PER_LEAF)))
    }

    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        let value = disk::seal(record);
        let (key, bytes) = (self.head.records.to_be_bytes(), value.len());
        let inserted = self.db().insert(key, value);
        self.failed |= inserted.is_err();
        inserted.at(&self.path)?;
        self.count(bytes);
        Ok(())
    }

    /// Makes the appended records durable, and only then counts them as acknowledged.
    pub fn commit(&mut self) -> Result<(), Error> {
        if self.committed < self.head.records {
            self.sync()?;
            self.head.overwrite(&self.dir)?;
            self.committed = self.head.records;
        }
        Ok(())
    }

    /// Makes this log durable, down to sled's own small files, and makes it the store's current one.
    pub fn adopt(&mut self) -> Result<(), Error> {
        self.sync()?;
        for entry in fs::read_dir(&self.path).at(&self.path)? {
            disk::sync(&entry.at(&self.path)?.path())?;
        }
        disk::sync(&self.path)?;
        disk::sync(&self.dir)?;
        self.head.create(&self.dir)?;
        self.committed = self.head.records;
        Ok(())
    }

    /// Deletes the log that a compaction replaced, or that an interrupted one left behind.
    pub fn remove_other_generations(&self) -> Result<(), Error> {
        let generation = self.generation();
        let others = [generation.checked_sub(1), Some(generation + 1)].into_iter().flatten();
        others
            .map(|other| log_path(&self.dir, other))
            .filter(|path| path.exists())
            .try_for_each(|path| fs::remove_dir_all(&path).at(&path))
    }

    /// On Linux sled's flush syncs neither its file's size nor the blobs that hold large values.
    fn sync(&mut self) -> Result<(), Error> {
        let flushed = self.db().flush();
        self.failed |= flushed.is_err();
        flushed.at(&self.path)?;
        let blobs = self.path.join("blobs");
        let synced = self.last_synced_blob;
        for entry in fs::read_dir(&blobs).at(&blobs)? {
            let entry = entry.at(&blobs)?;
            let number = entry.file_name().to_str().and_then(|name| name.parse().ok());
            if number > synced {
                // sled deletes a superseded blob whenever it likes.
                disk::sync(&entry.path())
                    .or_else(|error| if entry.path().exists() { Err(error) } else { Ok(()) })?;
                self.last_synced_blob = self.last_synced_blob.max(number);
            }
        }
        if self.last_synced_blob > synced {
            disk::sync(&blobs)?;
        }
        disk::sync(&self.path.join("db"))
    }

    fn count(&mut self, bytes: usize) {
        self.head.records += 1;
        self.bytes += bytes as u64;
        self.largest = self.largest.max(bytes as u64);
    }

    fn db(&self) -> &sled::Db {
        self.db.as_ref().expect("present until dropped")
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        if self.failed {
            // After an I/O error sled's own drop waits for ever for a flush.
            std::mem::forget(self.db.take());
        }
    }
}

/// sled's background threads keep its file locked for a moment after its last handle is dropped.
fn await_release(path: &Path) {
    let locked = || File::open(path.join("db")).is_ok_and(|file| file.try_lock().is_err());
    for _ in (0..1000).take_while(|_| locked()) {
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn log_path(dir: &Path, generation: u64) -> PathBuf {
    dir.join(format!("log-{generation}"))
}
