//! A real daemon on a free port, and the commands that talk to it. The benchmarks use this too.

// No one program uses all of it.
#![allow(dead_code)]

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use facetry::cli::client::{Client, Connection};
use facetry::pb;
use serde_json::Value;
use tempfile::TempDir;

pub const FAMILY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/family.tsv");

/// The binary, with none of the settings of whoever runs the tests.
pub fn facetry(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facetry"));
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FACETRY_"))
    {
        command.env_remove(name);
    }
    command.args(args).env("RUST_BACKTRACE", "0");
    command
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.status.success(), "{self:#?}");
        self.stdout
    }

    /// The message of a command that must have failed cleanly.
    #[track_caller]
    pub fn error(self) -> String {
        assert!(matches!(self.status.code(), Some(1 | 2)), "{self:#?}");
        self.stderr
    }

    /// One JSON value a line.
    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}

/// Runs a command to its end, with `input` as its standard input.
pub fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command may rightly stop reading early.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status, stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A daemon with a temporary folder of its own. Dropping it kills it.
pub struct Daemon {
    process: Child,
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    /// Its store.
    pub data: PathBuf,
    /// Holds the store by default, and has room for a test's own files.
    pub dir: TempDir,
    args: Vec<String>,
}

impl Daemon {
    /// Runs `facetry serve` with these further arguments, and waits until it serves.
    pub fn start(args: &[&str]) -> Daemon {
        let dir = tempfile::tempdir().unwrap();
        Daemon::launch(dir.path().join("store"), dir, args.iter().map(|&arg| arg.into()).collect())
            .unwrap()
    }

    /// Like [`Daemon::start`] on a given store; the daemon's last words if it refuses to serve.
    pub fn open(data: &Path, args: &[&str]) -> Result<Daemon, Ran> {
        Daemon::launch(
            data.into(),
            tempfile::tempdir().unwrap(),
            args.iter().map(|&arg| arg.into()).collect(),
        )
    }

    fn launch(data: PathBuf, dir: TempDir, args: Vec<String>) -> Result<Daemon, Ran> {
        let (process, url) = spawn(&data, dir.path(), &args)?;
        Ok(Daemon { process, url, data, dir, args })
    }

    /// Kills the daemon with SIGKILL, and starts another with the same store and arguments.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.url) = spawn(&self.data, self.dir.path(), &self.args).unwrap();
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Sends SIGTERM, and waits for the exit.
    pub fn terminate(&mut self) -> ExitStatus {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        eventually("the daemon exits", || self.process.try_wait().unwrap())
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.dir.path().join("log")).unwrap()
    }

    /// A client command, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = facetry(args);
        command.env("FACETRY_SERVER", &self.url);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        run(&mut self.command(args), "")
    }

    /// Runs a client command with `input` as its standard input.
    pub fn pipe(&self, args: &[&str], input: &str) -> Ran {
        run(&mut self.command(args), input)
    }

    /// Runs a client command with `--json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--json"]].concat()).json()
    }

    /// Waits until every learner has settled, and returns the status.
    #[track_caller]
    pub fn settle(&self) -> Value {
        self.json(&["status", "--wait"])
    }

    /// Writes a file in the daemon's folder, and returns its path.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.dir.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path.to_str().unwrap().into()
    }

    pub async fn client(&self) -> Client {
        Connection { server: self.url.clone(), ..Connection::default() }.connect().await.unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The daemon's log:\n{}", self.log());
        }
    }
}

fn spawn(data: &Path, dir: &Path, args: &[String]) -> Result<(Child, String), Ran> {
    let log = dir.join("log");
    let mut command = facetry(&["serve"]);
    command.env("FACETRY_LISTEN", "127.0.0.1:0").arg("--data").arg(data).args(args);
    command.stderr(File::options().create(true).append(true).open(&log).unwrap());
    let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = String::new();
    BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut stdout).unwrap();
    match stdout.split_whitespace().find(|word| word.contains("://")) {
        Some(url) => Ok((process, url.into())),
        None => Err(Ran {
            status: process.wait().unwrap(),
            stdout,
            stderr: std::fs::read_to_string(log).unwrap(),
        }),
    }
}

/// Waits for something that happens in the background. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut happened: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = happened() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A fact from its terms, predicate first.
pub fn fact(terms: &[&str]) -> pb::Fact {
    facetry::graph::Fact::new(terms[0], &terms[1..]).into()
}

/// Sends one batch, and waits for its acknowledgement.
pub async fn ingest(
    client: &mut Client,
    request: pb::IngestRequest,
) -> Result<pb::IngestResponse, tonic::Status> {
    let answer = client.ingest(tokio_stream::once(request)).await?.into_inner().message().await?;
    answer.ok_or_else(|| tonic::Status::unavailable("the stream ended"))
}

/// The status and body of a request to a daemon: a POST of JSON if there is a body, and else a GET.
pub fn http(url: &str, headers: &[(&str, &str)], json: Option<&str>) -> (u16, String) {
    let mut request =
        ureq::http::Request::builder().uri(url).method(if json.is_some() { "POST" } else { "GET" });
    for (name, value) in headers.iter().chain(json.map(|_| &("content-type", "application/json"))) {
        request = request.header(*name, *value);
    }
    let agent =
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let mut response = agent.run(request.body(json.unwrap_or_default()).unwrap()).unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

/// The paths of all files below a folder, relative to it and in order.
pub fn files_under(root: &Path) -> Vec<PathBuf> {
    let below = |entry: std::fs::DirEntry| match entry.path().is_dir() {
        true => files_under(&entry.path())
            .iter()
            .map(|file| Path::new(&entry.file_name()).join(file))
            .collect(),
        false => vec![entry.file_name().into()],
    };
    let mut files: Vec<PathBuf> =
        root.read_dir().into_iter().flatten().flatten().flat_map(below).collect();
    files.sort();
    files
}

pub fn copy_tree(from: &Path, to: &Path) {
    for file in files_under(from) {
        std::fs::create_dir_all(to.join(&file).parent().unwrap()).unwrap();
        std::fs::copy(from.join(&file), to.join(&file)).unwrap();
    }
}

/// What Linux says that a daemon has used, for the benchmarks.
impl Daemon {
    pub fn cpu_seconds(&self) -> f64 {
        /// `USER_HZ`, which is the same on every architecture in use.
        const TICKS_PER_SECOND: f64 = 100.0;
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.pid())).unwrap();
        let user_and_system = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
        user_and_system.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_PER_SECOND
    }

    /// Resident megabytes now, and at their peak.
    pub fn megabytes(&self) -> (f64, f64) {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let read = |field| {
            let kibibytes = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
            kibibytes.trim().trim_end_matches(" kB").parse::<f64>().unwrap() * 1024.0 / 1e6
        };
        (read("VmRSS:"), read("VmHWM:"))
    }
}
