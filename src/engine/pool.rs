//! A learner's own threads: they give way to queries, and their CPU time is the learner's.

use std::sync::atomic::{AtomicU64, Ordering};

use cpu_time::ThreadTime;

use super::Learner;

pub struct Pool {
    threads: rayon::ThreadPool,
    /// The CPU time of each thread when it last looked.
    nanoseconds: Vec<AtomicU64>,
}

impl Pool {
    pub fn new(learner: Learner, threads: usize) -> Pool {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(move |i| format!("{learner}-{i}"));
        let threads =
            builder.start_handler(|_| give_way()).build().expect("the system has room for threads");
        let nanoseconds = (0..threads.current_num_threads()).map(|_| AtomicU64::new(0)).collect();
        Pool { threads, nanoseconds }
    }

    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let result = self.threads.install(work);
        self.threads.broadcast(|_| self.cpu_seconds());
        result
    }

    /// Exact after [`run`](Self::run). During it, exact for the calling thread and a little behind for others.
    pub fn cpu_seconds(&self) -> f64 {
        if let Some(index) = self.threads.current_thread_index() {
            self.nanoseconds[index]
                .store(ThreadTime::now().as_duration().as_nanos() as u64, Ordering::Relaxed);
        }
        self.nanoseconds.iter().map(|time| time.load(Ordering::Relaxed)).sum::<u64>() as f64 / 1e9
    }
}

/// Only Linux keeps a priority for each thread; elsewhere this would slow the whole process.
fn give_way() {
    const NICENESS: i32 = 5;
    if cfg!(target_os = "linux") {
        // Learning at full priority is no fault.
        let _ = rustix::process::nice(NICENESS);
    }
}
