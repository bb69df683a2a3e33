//! The verbs that need a daemon of their own, or none.

use axum::http::StatusCode;
use facetry::pb;
use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::net::TcpListener;

use crate::call::{CLI, GRPC, cli, rpc};
use crate::input::Input;
use crate::session::Session;
use crate::support::{Daemon, facetry, run};
use crate::table::{Column, Times, clocked, repeat};

/// Times a command that needs no daemon.
fn alone(args: &[&str]) -> f64 {
    clocked(|| run(&mut facetry(args), "").ok())
}

pub fn without_daemon(input: &Input, column: &mut Column) {
    for (title, args) in [
        ("`discover`", ["discover", &input.file]),
        ("`eval`", ["eval", &input.file]),
        ("`completions`", ["completions", "bash"]),
    ] {
        column.add(title, Times::cli(repeat(|_| Some(alone(&args)))));
    }
}

/// Restores a backup of a settled daemon, and starts a daemon on that store.
pub fn recover(session: &Session, column: &mut Column) {
    let backup = session.daemon.file("backup", "");
    session.daemon.run(&["backup", &backup]).ok();
    let store = |n| session.daemon.dir.path().join(format!("restored{n}"));
    let restore = |n| Some(alone(&["restore", &backup, "--data", store(n).to_str().unwrap()]));
    column.add("`restore`", Times::cli(repeat(restore)));
    let serve = |_| Some(clocked(|| Daemon::open(&store(0), &[]).unwrap()));
    column.add("`serve`, on that store", Times::cli(repeat(serve)));
}

/// Mirrors all the facts into an empty daemon, from an endpoint that has its reply ready.
pub fn sync(input: &Input, column: &mut Column) {
    let binding = |(variable, term): (&str, &String)| {
        let term = utf8_percent_encode(term, NON_ALPHANUMERIC);
        format!(r#""{variable}":{{"type":"uri","value":"urn:x:{term}"}}"#)
    };
    let row =
        |terms| format!("{{{}}}", ["p", "s", "o"].into_iter().zip(terms).map(binding).join(","));
    let rows = input.facts.iter().map(row).join(",");
    let reply = format!(r#"{{"head":{{"vars":["s","p","o"]}},"results":{{"bindings":[{rows}]}}}}"#);
    let reply = axum::body::Bytes::from(reply);
    let endpoint = axum::Router::new().fallback(async move |form: String| {
        if form.contains("COUNT") { Err(StatusCode::NOT_IMPLEMENTED) } else { Ok(reply) }
    });

    let session = Session::start(&[]);
    let listener = session.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/query", listener.local_addr().unwrap());
    session.runtime.spawn(axum::serve(listener, endpoint).into_future());
    column
        .add("`sync`, all", Times::cli(vec![clocked(|| session.daemon.run(&["sync", &url]).ok())]));
}

/// The first tasks of a search for features.
pub fn cluster(input: &Input, column: &mut Column) {
    let mut session = Session::start(&["--cluster", "--learners", "features", &input.file]);
    let [snapshot, result] = ["snapshot", "result"].map(|name| session.daemon.file(name, ""));
    let tasks = session.daemon.run(&["tasks", &snapshot]).ok();
    let listed = session.read(|_| cli(&["tasks", &snapshot]).grpc(rpc!(pages list_tasks {})));
    column.add("`tasks`", listed);

    // A result is taken only once, so each interface submits a task of its own.
    let (mut worked, mut submitted) = (Vec::new(), Times::default());
    for (task, interface) in tasks.lines().zip([CLI, GRPC]) {
        worked.push(alone(&["work", &snapshot, task, &result]));
        let bytes = std::fs::read(&result).unwrap();
        let request =
            pb::SubmitTaskRequest { task: task.into(), result: bytes, ..Default::default() };
        let mut call = cli(&["submit", task, &result]).grpc(rpc!(submit_task request));
        submitted.0[interface].push(session.send(call.0[interface].take().unwrap()));
    }
    column.add("`work`", Times::cli(worked));
    column.add("`submit`", submitted);
}
