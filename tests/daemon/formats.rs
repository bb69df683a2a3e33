//! `ingest`, `retract` and `sync` against a real daemon.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::{Daemon, eventually, facetry, run};

fn daemon() -> Daemon {
    Daemon::start(&["--learners", "features"])
}

/// The stored facts, each as its terms joined by spaces.
fn stored(daemon: &Daemon) -> Vec<String> {
    let facts = daemon.run(&["facts", "--json"]).json_lines();
    let spell = |fact| {
        let facetry::pb::Fact { predicate, args } = serde_json::from_value(fact).unwrap();
        format!("{predicate} {}", args.join(" "))
    };
    let mut facts: Vec<_> = facts.into_iter().map(spell).collect();
    facts.sort();
    facts
}

/// Triples with long names, which fill a batch with few facts.
fn several_batches() -> String {
    (0..300).map(|n| format!("{n:x>10000}\tp\tb\n")).collect()
}

#[test]
fn a_malformed_row_after_several_batches_leaves_the_store_as_it_was() {
    let daemon = daemon();
    let file = daemon.file("long.tsv", several_batches() + "c\tp\t\n");
    let error = daemon.run(&["ingest", &file]).error();
    assert!(error.contains("long.tsv, line 301: the object is empty"), "{error}");
    assert_eq!(daemon.json(&["status"])["revision"], "0");

    let skipping = daemon.run(&["ingest", "--skip-bad", &file]);
    assert!(skipping.stderr.contains("skipped 1 bad row"), "{skipping:?}");
    assert!(skipping.ok().starts_with("Added 300 facts."));
}

#[test]
fn replacing_and_retracting_touch_one_source() {
    let daemon = daemon();
    daemon.pipe(&["ingest", "-"], "(p a b) (p c d)").ok();
    daemon.pipe(&["ingest", "-", "--source", "crm"], &(several_batches() + "a\tp\tb\n")).ok();
    let replace = ["ingest", "-", "--source", "crm", "--replace"];
    let unchanged = daemon.pipe(&replace, &several_batches()).ok();
    assert!(
        unchanged.starts_with("Added 0 facts and retracted 1; 300 already there."),
        "{unchanged}"
    );
    daemon.pipe(&replace, "p(c, d). p(e, f).").ok();
    assert_eq!(stored(&daemon), ["p a b", "p c d", "p e f"]);

    let retracted = daemon.pipe(&["retract", "-"], "a,p,b\nc,p,d\ne,p,f\n").ok();
    assert!(
        retracted.starts_with("Retracted 2 facts; 1 not in this source; 2 still"),
        "{retracted}"
    );
    assert_eq!(stored(&daemon), ["p c d", "p e f"]);
}

#[test]
fn a_lost_daemon_is_reported_with_what_it_acknowledged() {
    let mut daemon = daemon();
    let mut command = daemon.command(&["ingest", "-"]);
    command.stdin(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
    let mut client = command.spawn().unwrap();
    // More than a pipe holds, so the client has connected and is reading by the time this returns.
    client.stdin.as_mut().unwrap().write_all(several_batches().as_bytes()).unwrap();
    daemon.kill();
    let ended = client.wait_with_output().unwrap();
    let error = String::from_utf8(ended.stderr).unwrap();
    assert!(
        !ended.status.success() && error.contains("none of the 300 facts was acknowledged"),
        "{error}"
    );
}

#[test]
fn a_dry_run_needs_no_daemon_and_shows_every_refusal() {
    let text = "rex\tlegs\t4\ntom\tlegs\t\nRex\tlegs\t3\nann\n";
    let dry = run(&mut facetry(&["ingest", "--dry-run", "-"]), text);
    for expected in ["legs(2 entities, 2 quantities)", "\"Rex\" and \"rex\""] {
        assert!(dry.stdout.contains(expected), "{dry:?}");
    }
    let error = dry.error();
    assert!(error.contains("line 2") && error.contains("line 4"), "{error}");
    let json =
        run(&mut facetry(&["ingest", "--dry-run", "--skip-bad", "--json", "-"]), text).json();
    assert_eq!((&json["facts"], &json["files"][0]["refused"]), (&json!(2), &json!(2)));
}

/// An endpoint that gives set replies to queries that count, and to all others.
struct Endpoint {
    url: String,
    replies: Arc<Mutex<[String; 2]>>,
}

impl Endpoint {
    fn start() -> Endpoint {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/query", listener.local_addr().unwrap());
        let replies = Arc::<Mutex<[String; 2]>>::default();
        let set = replies.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let headers = stream.by_ref().lines().map_while(Result::ok);
                let length = headers
                    .take_while(|line| !line.is_empty())
                    .filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let (length, mut query) = (length.last().unwrap_or(0), String::new());
                let _ = stream.by_ref().take(length).read_to_string(&mut query);
                let reply = set.lock().unwrap()[usize::from(!query.contains("COUNT"))].clone();
                let _ = stream.get_mut().write_all(reply.as_bytes());
            }
        });
        Endpoint { url, replies }
    }

    fn set(&self, count: usize, reply: String) {
        let row = json!({"n": {"type": "literal", "value": count.to_string()}});
        let counted = json!({"head": {"vars": ["n"]}, "results": {"bindings": [row]}});
        *self.replies.lock().unwrap() = [ok("", &counted.to_string()), reply];
    }
}

/// A reply whose end is that of its connection.
fn ok(headers: &str, body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nconnection: close\r\n{headers}\r\n{body}")
}

fn solutions(objects: &[&str]) -> String {
    let iri = |name: &str| json!({"type": "uri", "value": format!("e:{name}")});
    let row = |object: &&str| json!({"s": iri("s"), "p": iri("p"), "o": iri(object)});
    let rows: Vec<_> = objects.iter().map(row).collect();
    json!({"head": {"vars": ["o", "p", "s"]}, "results": {"bindings": rows}}).to_string()
}

#[test]
fn a_failed_or_truncated_reply_never_retracts_anything() {
    let (daemon, endpoint) = (daemon(), Endpoint::start());
    let sync = |query: &[&str]| {
        let args = [&["sync", &endpoint.url, "--source", "kb", "--skip-bad"], query].concat();
        run(daemon.command(&args).env("NO_PROXY", "127.0.0.1"), "")
    };
    endpoint.set(2, ok("", &solutions(&["a", "b"])));
    sync(&[]).ok();

    let (short, triple) = (solutions(&["a"]), "<e:s> <e:p> <e:a> .\n");
    let rdf =
        |framing: &str, body: &str| ok(&format!("content-type: text/turtle\r\n{framing}"), body);
    let (select, construct) = (&[][..], &["--query", "CONSTRUCT WHERE { ?s ?p ?o }"][..]);
    for (query, count, reply, cause) in [
        (select, 1, "HTTP/1.1 503 Busy\r\n\r\ntry later".to_owned(), "503"),
        (select, 1, String::new(), "no reply"),
        (select, 1, ok("", ""), "cut short"),
        (select, 1, ok("", short.trim_end_matches([']', '}'])), "cut short"),
        (select, 1, ok("", &short[..short.len() - 3]), "cut short"),
        (select, 1, ok("", "<html>Please log in</html>"), "not SPARQL"),
        (select, 1, ok("x-sql-state: S1TAT\r\n", &short), "partial"),
        (select, 2, ok("", &short), "counts 2 rows, and sent 1"),
        (construct, 1, rdf("", triple), "does not mark the end"),
        (construct, 1, rdf("content-length: 40\r\n", triple), "/query: "),
        (
            construct,
            1,
            rdf("transfer-encoding: chunked\r\n", &format!("14\r\n{triple}\r\n")),
            "/query: ",
        ),
        (construct, 1, rdf("content-length: 27\r\n", &format!("{triple}timeout")), "line 2"),
    ] {
        endpoint.set(count, reply.clone());
        let error = sync(query).error();
        assert!(error.contains("nothing was changed") && error.contains(cause), "{reply}: {error}");
    }
    assert_eq!(stored(&daemon), ["e:p e:s e:a", "e:p e:s e:b"]);
}

#[test]
fn a_mirror_on_an_interval_outlives_a_failure_and_follows_retractions() {
    let (daemon, endpoint) = (daemon(), Endpoint::start());
    let mut command = daemon.command(&["sync", &endpoint.url, "--every", "20ms"]);
    command.env("NO_PROXY", "127.0.0.1").stdout(std::process::Stdio::null());
    let mut mirror = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut complaints = BufReader::new(mirror.stderr.take().unwrap()).lines();
    assert!(complaints.next().unwrap().unwrap().contains("nothing was changed"));
    for object in ["a", "b"] {
        endpoint.set(1, ok("", &solutions(&[object])));
        let expected = [format!("e:p e:s e:{object}")];
        eventually("the mirror follows", || (stored(&daemon) == expected).then_some(()));
    }
    let pid = rustix::process::Pid::from_child(&mirror);
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    assert!(mirror.wait().unwrap().success());
}
