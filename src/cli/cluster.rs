//! `tasks`, `work` and `submit`: the three steps that a cluster's driver repeats.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::Context;
use super::learning::Threads;
use crate::engine::{self, TaskId};
use crate::limits::PAGE_BYTES;
use crate::pb;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Wait for the next tasks of a `serve --cluster`, and print their ids; none once it has settled
    Tasks {
        /// Where to write the snapshot that `work` needs for them
        snapshot: PathBuf,
    },
    /// Run one task over a snapshot; needs no daemon
    Work {
        snapshot: PathBuf,
        task: TaskId,
        /// Where to write the result
        result: PathBuf,
        #[command(flatten)]
        threads: Threads,
    },
    /// Give the daemon the result of a task, which it checks
    Submit { task: TaskId, result: PathBuf },
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        let read = |path: &PathBuf| {
            fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        match self {
            Verb::Tasks { snapshot } => cx.with_client(async |client| {
                let mut file = File::create(&snapshot)
                    .with_context(|| format!("cannot write {}", snapshot.display()))?;
                let mut pages = client.list_tasks(pb::ListTasksRequest {}).await?.into_inner();
                let first = pages.message().await?.unwrap_or_default();
                while let Some(page) = pages.message().await? {
                    file.write_all(&page.snapshot)?;
                }
                cx.out.show(&first, |first| {
                    first.tasks.iter().map(|task| format!("{task}\n")).collect()
                })
            }),
            Verb::Work { snapshot, task, result, threads } => {
                threads.install();
                let done = engine::work(&read(&snapshot)?, task)?;
                fs::write(&result, done)
                    .with_context(|| format!("cannot write {}", result.display()))
            }
            Verb::Submit { task, result } => cx.with_client(async |client| {
                let (result, mut response) = (read(&result)?, pb::SubmitTaskResponse::default());
                for start in (0..result.len().max(1)).step_by(PAGE_BYTES) {
                    let end = result.len().min(start + PAGE_BYTES);
                    let piece = pb::SubmitTaskRequest {
                        task: task.to_string(),
                        result: result[start..end].into(),
                        offset: start as u64,
                        more: end < result.len(),
                    };
                    response = client.submit_task(piece).await?.into_inner();
                }
                cx.out.show(&response, |response| {
                    if response.wanted { "Taken.\n" } else { "No longer needed.\n" }.into()
                })
            }),
        }
    }
}
