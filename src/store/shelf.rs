//! The learners' saved results, one checksummed file each.
//!
//! They stay out of sled because each save replaces a large value, which sled would keep on disk
//! long after, and because a save must not hold up the writer.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk;
use super::error::{At, Error};

const EXTENSION: &str = "learnt";

/// Any thread may use one, but only one at a time for each name.
#[derive(Debug, Clone)]
pub struct Shelf {
    dir: PathBuf,
}

impl Shelf {
    pub(super) fn new(dir: &Path) -> Shelf {
        Shelf { dir: dir.into() }
    }

    pub fn save(&self, name: &str, result: &impl Serialize) -> Result<(), Error> {
        self.put(name, &disk::seal(result))
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let path = self.dir.join(name).with_extension(EXTENSION);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => disk::unseal(&bytes.at(&path)?)
                .map(Some)
                .map_err(|cause| Error::DamagedResult { path, cause }),
        }
    }

    pub(super) fn put(&self, name: &str, sealed: &[u8]) -> Result<(), Error> {
        disk::check_room(&self.dir, sealed.len() as u64)?;
        disk::replace(&self.dir, &format!("{name}.{EXTENSION}"), sealed)
    }

    /// Every saved result by name, still sealed.
    pub(super) fn contents(&self) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let name =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.files()?.map(|path| Ok((name(&path), fs::read(&path).at(&path)?))).collect()
    }

    /// Removes what an interrupted restore left, which would not match the ids of a new log.
    pub(super) fn clear(&self) -> Result<(), Error> {
        self.files()?.try_for_each(|path| fs::remove_file(&path).at(&path))
    }

    fn files(&self) -> Result<impl Iterator<Item = PathBuf>, Error> {
        let paths = fs::read_dir(&self.dir).at(&self.dir)?.flatten().map(|entry| entry.path());
        Ok(paths.filter(|path| path.extension() == Some(EXTENSION.as_ref())))
    }
}
