//! The engine on a temporary store, for the commands that need no daemon.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

use anyhow::Result;
use tempfile::TempDir;

use super::Context;
use super::progress::{LearningBar, TICK};
use crate::engine::{Engine, Settings};
use crate::graph::FactSet;
use crate::server::{self, Call};

/// The status with which shells report an interrupt.
const INTERRUPTED: i32 = 130;

pub struct Scratch {
    /// For calling the daemon's own handlers on the settled results.
    pub call: Call,
    _dir: TempDir,
}

impl Scratch {
    /// Stores the facts, and learns until every learner has settled.
    pub fn learn(cx: &Context, facts: FactSet, settings: Settings) -> Result<Scratch> {
        let dir = tempfile::Builder::new().prefix("facetry-").tempdir()?;
        let (path, interrupt) = (dir.path().to_owned(), cx.termination()?);
        cx.runtime.spawn(async move {
            interrupt.await;
            // It holds a copy of the user's facts.
            let _ = std::fs::remove_dir_all(path);
            std::process::exit(INTERRUPTED);
        });

        let mut engine = Engine::open(dir.path(), settings)?;
        engine.load(facts)?;
        engine.start();
        let engine = Arc::new(engine);
        std::thread::scope(|scope| {
            let (_learning, done) = mpsc::channel::<()>();
            let engine = &engine;
            scope.spawn(move || {
                let bar = LearningBar::new();
                while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    bar.update(&server::status::learners(&engine.view()));
                }
            });
            engine.settle()
        })?;
        Ok(Scratch { call: Call::local(&engine), _dir: dir })
    }
}
