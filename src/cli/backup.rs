//! `backup` and `restore`.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::json;

use super::Context;
use super::output::counted;
use super::serve::DEFAULT_DATA;
use crate::pb;
use crate::store::{self, Store};

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Copy a running daemon's facts, names, pins, answers and results to one file
    Backup {
        /// The file to write; it is replaced only once the new one is whole
        file: PathBuf,
    },
    /// Make a new store from a backup, for `serve` to open
    Restore {
        /// A file that `backup` wrote
        file: PathBuf,
        /// The folder of the new store
        #[arg(long, env = "FACETRY_DATA", default_value = DEFAULT_DATA, value_name = "DIR")]
        data: PathBuf,
    },
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        let (revision, text) = match self {
            Verb::Backup { file } => {
                let revision = backup(cx, &file)
                    .with_context(|| format!("no backup was written to {}", file.display()))?;
                (revision, format!("Saved revision {revision} in {}.\n", file.display()))
            }
            Verb::Restore { file, data } => {
                let restore =
                    || anyhow::Ok(store::restore(BufReader::new(File::open(&file)?), &data)?);
                restore().with_context(|| format!("cannot restore {}", file.display()))?;
                let graph = Store::open(&data)?.state().graph.clone();
                let facts = counted(graph.len(), "fact", "facts");
                (
                    graph.revision(),
                    format!(
                        "Restored revision {} with {facts} in {}.\n",
                        graph.revision(),
                        data.display()
                    ),
                )
            }
        };
        cx.out.show(&json!({ "revision": revision.to_string() }), |_| text)
    }
}

fn backup(cx: &Context, path: &Path) -> Result<u64> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().context("that is not a file's name")?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    let revision = cx.with_client(async |client| {
        let (mut pieces, mut revision) =
            (client.backup(pb::BackupRequest {}).await?.into_inner(), 0);
        while let Some(piece) = pieces.message().await? {
            draft.write_all(&piece.data)?;
            revision = piece.revision;
        }
        Ok(revision)
    })?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    File::open(folder)?.sync_all()?;
    Ok(revision)
}
