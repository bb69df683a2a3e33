//! Checksummed values, and the file operations that make them durable.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{At, Error};

/// Space that is always left free: sled hangs, or corrupts its files, on a full disk.
const RESERVE_BYTES: u64 = 16 * 1024 * 1024;

/// A value in postcard's encoding, followed by its CRC-32.
pub fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes =
        postcard::to_stdvec(value).expect("stored types have sequences of known length");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub fn unseal<'a, T: Deserialize<'a>>(sealed: &'a [u8]) -> Result<T, String> {
    match sealed.split_last_chunk() {
        Some((bytes, &sum)) if crc32fast::hash(bytes) == u32::from_le_bytes(sum) => {
            postcard::from_bytes(bytes).map_err(|error| format!("it cannot be decoded ({error})"))
        }
        _ => Err("its checksum is wrong".into()),
    }
}

/// Syncs a file, or the list of a folder's files.
pub fn sync(path: &Path) -> Result<(), Error> {
    File::open(path).and_then(|file| file.sync_all()).at(path)
}

/// Where the next contents of a file are written.
pub fn draft(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!("{name}.draft"))
}

/// Replaces a file so that a crash leaves the old contents or the new.
pub fn replace(dir: &Path, name: &str, bytes: &[u8]) -> Result<(), Error> {
    let draft = draft(dir, name);
    File::create(&draft)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .at(&draft)?;
    fs::rename(&draft, dir.join(name)).at(&draft)?;
    sync(dir)
}

/// Makes a folder that only its owner can read, unless it exists.
pub fn create_private_dir(dir: &Path) -> Result<(), Error> {
    if !dir.is_dir() {
        DirBuilder::new().recursive(true).mode(0o700).create(dir).at(dir)?;
        sync(&dir.join(".."))?;
    }
    Ok(())
}

pub fn check_room(dir: &Path, bytes: u64) -> Result<(), Error> {
    let (free, needed) = (fs4::available_space(dir).at(dir)?, bytes + RESERVE_BYTES);
    if free < needed { Err(Error::Full { path: dir.into(), free, needed }) } else { Ok(()) }
}
