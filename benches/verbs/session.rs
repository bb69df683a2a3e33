//! A daemon with a client of each sort, and the clock around their requests.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use facetry::cli::client::Client;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::call::{CLI, Call, GRPC, PYTHON, Request};
use crate::support::Daemon;
use crate::table::{CALLS, Times, clocked, repeat};

pub struct Session {
    // Before the daemon, so that it ends first.
    python: Option<Python>,
    pub daemon: Daemon,
    pub runtime: Runtime,
    client: Client,
}

impl Session {
    pub fn start(args: &[&str]) -> Session {
        let (daemon, runtime) = (Daemon::start(args), Runtime::new().unwrap());
        let client = runtime.block_on(daemon.client());
        Session { python: None, daemon, runtime, client }
    }

    /// The seconds that one request takes, which must succeed.
    pub fn send(&mut self, request: Request) -> f64 {
        match request {
            Request::Cli(args, input) => {
                let args = Vec::from_iter(args.iter().map(String::as_str));
                match args[0] {
                    "watch" => self.first_line(&args),
                    _ => clocked(|| self.daemon.pipe(&args, &input).ok()),
                }
            }
            Request::Grpc(rpc) => {
                clocked(|| self.runtime.block_on(rpc(self.client.clone())).unwrap())
            }
            Request::Python(call) => {
                self.python.get_or_insert_with(|| Python::start(&self.daemon.url)).send(&call)
            }
        }
    }

    /// Times a query. Every interface makes the same few calls, which are numbered from 0.
    pub fn read(&mut self, call: impl Fn(usize) -> Call) -> Times {
        self.write(|n| call(n % CALLS))
    }

    /// Times a change. No two calls get the same number, so that each can change something.
    pub fn write(&mut self, call: impl Fn(usize) -> Call) -> Times {
        let mut times = Times::default();
        // gRPC has the least overhead, and so shows best what the very first call costs.
        for interface in [GRPC, CLI, PYTHON] {
            times.0[interface] = repeat(|n| {
                call(interface * CALLS + n).0[interface].take().map(|request| self.send(request))
            });
        }
        times
    }

    /// For a command that never ends.
    fn first_line(&self, args: &[&str]) -> f64 {
        let start = Instant::now();
        let mut process = self.daemon.command(args).stdout(Stdio::piped()).spawn().unwrap();
        line_of(&mut process);
        let seconds = start.elapsed().as_secs_f64();
        process.kill().unwrap();
        process.wait().unwrap();
        seconds
    }
}

/// `client.py`, which times its own calls.
struct Python(Child);

impl Python {
    fn start(url: &str) -> Python {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/verbs/client.py");
        let mut python = Command::new("python3");
        python.args([script, url]).stdin(Stdio::piped()).stdout(Stdio::piped());
        Python(python.spawn().unwrap())
    }

    fn send(&mut self, call: &Value) -> f64 {
        self.0.stdin.as_mut().unwrap().write_all(format!("{call}\n").as_bytes()).unwrap();
        line_of(&mut self.0).parse().unwrap()
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        self.0.wait().unwrap();
    }
}

fn line_of(process: &mut Child) -> String {
    let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next();
    line.expect("the process ended without an answer").unwrap()
}
