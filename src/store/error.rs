//! What can go wrong with a store, in words that say what to do about it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::FORMAT;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: Arc<io::Error> },
    #[error("{} holds other files and is not a facetry store; choose a new or empty folder", .0.display())]
    NotAStore(PathBuf),
    #[error("{} already holds a store; restore into a new or empty folder", .0.display())]
    Occupied(PathBuf),
    #[error("the store in {} is in use by another facetry process", .0.display())]
    InUse(PathBuf),
    #[error("{} has format {found}, and this facetry reads format {FORMAT}; upgrade facetry", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error(
        "the store is damaged and will not be served: {}: {cause}. Restore a backup into a new folder with \
         `facetry restore`, or ingest the sources into one",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "the store is damaged and will not be served: {}: {cause}. Restore a backup with `facetry restore`, \
         or delete that file to learn again, which drops the names and pins that belong to it",
        path.display()
    )]
    DamagedResult { path: PathBuf, cause: String },
    #[error("this is not a whole facetry backup: {0}")]
    BadBackup(String),
    #[error("the disk that holds {} is full: {free} bytes are free, and {needed} are needed", path.display())]
    Full { path: PathBuf, free: u64, needed: u64 },
    #[error("this batch could take the store past its limit of {limit} {what}")]
    OutOfIds { what: &'static str, limit: usize },
    #[error("writes are refused until the daemon is restarted, because one failed: {0}")]
    Failed(String),
}

impl Error {
    pub(super) fn damaged(path: &Path, cause: impl ToString) -> Error {
        Error::Damaged { path: path.into(), cause: cause.to_string() }
    }
}

/// Adds the path to an I/O error.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { path: path.into(), cause: Arc::new(cause.into()) })
    }
}
