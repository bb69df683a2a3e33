//! Past a stated limit comes a refusal with the right status, and the daemon goes on.

use facetry::limits;
use facetry::pb::{Fact, GetStatusRequest, IngestRequest, ListFactsRequest};
use tonic::Code;

use crate::support::{Daemon, FAMILY, eventually, fact, ingest};

fn request(facts: Vec<Fact>) -> IngestRequest {
    IngestRequest { facts, ..Default::default() }
}

#[tokio::test]
async fn a_batch_is_taken_up_to_each_limit_and_refused_past_it() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let long = |bytes| request(vec![fact(&["p", &"x".repeat(bytes)])]);
    let wide = |arity| request(vec![fact(&vec!["p"; arity + 1])]);
    let named = |bytes| IngestRequest { source: "s".repeat(bytes), ..long(1) };
    let cases: [(&dyn Fn(usize) -> IngestRequest, _); 3] =
        [(&long, limits::TERM_BYTES), (&wide, limits::ARITY), (&named, limits::NAME_BYTES)];
    for (make, limit) in cases {
        assert_eq!(ingest(&mut client, make(limit)).await.unwrap().added, 1);
        let refusal = ingest(&mut client, make(limit + 1)).await.unwrap_err();
        assert!(
            refusal.code() == Code::InvalidArgument
                && refusal.message().contains(&limit.to_string()),
            "{refusal}"
        );
    }
    let huge = request(vec![fact(&["p", &"x".repeat(1024)]); limits::REQUEST_BYTES / 1024]);
    assert_eq!(ingest(&mut client, huge).await.unwrap_err().code(), Code::OutOfRange);
    let top = limits::RESULTS as u32 + 1;
    assert_eq!(
        client.get_status(GetStatusRequest { top, wait: false }).await.unwrap_err().code(),
        Code::InvalidArgument
    );
    assert_eq!(daemon.settle()["facts"], "3");
}

#[test]
fn streams_past_the_limit_are_refused_until_their_clients_go() {
    let daemon = Daemon::start(&[]);
    let clients = tokio::runtime::Runtime::new().unwrap();
    let mut open = Vec::new();
    clients.block_on(async {
        let mut client = daemon.client().await;
        for stream in 0..limits::STREAMS {
            // HTTP/2 has a lower limit of its own for each connection.
            if stream % 100 == 0 {
                client = daemon.client().await;
            }
            open.push(client.ingest(tokio_stream::pending::<IngestRequest>()).await.unwrap());
        }
        let refusal = client.get_status(GetStatusRequest::default()).await.unwrap_err();
        assert_eq!(refusal.code(), Code::ResourceExhausted);
    });
    drop(clients);
    eventually("a place is free", || daemon.run(&["status"]).status.success().then_some(()));
}

#[test]
fn past_the_memory_limit_facts_are_refused_and_retractions_taken() {
    let mut first = Daemon::start(&[FAMILY]);
    first.kill();
    let daemon = Daemon::open(&first.data, &["--max-memory", "1"]).unwrap();
    assert!(daemon.pipe(&["ingest", "-"], "a\tp\tb\n").error().contains("--max-memory"));
    daemon.pipe(&["retract", "-"], "Colin\tuncle\tArthur\n").ok();
    assert_eq!(daemon.json(&["status"])["facts"], "111");
}

#[tokio::test]
async fn a_slow_reader_holds_up_no_writer_and_sees_one_revision() {
    let daemon = Daemon::start(&["--learners", "features"]);
    let mut client = daemon.client().await;
    let labels = (0..10_000).map(|i| fact(&["label", &format!("e{i}"), &format!("{i:01000}")]));
    ingest(&mut client, request(labels.collect())).await.unwrap();

    let mut reader = daemon.client().await;
    let mut pages = reader.list_facts(ListFactsRequest::default()).await.unwrap().into_inner();
    let mut read = pages.message().await.unwrap().unwrap().facts.len();
    let emptied =
        ingest(&mut client, IngestRequest { replace: true, ..Default::default() }).await.unwrap();
    assert_eq!(emptied.removed, 10_000);
    while let Some(page) = pages.message().await.unwrap() {
        assert!(prost::Message::encoded_len(&page) < 4 << 20);
        read += page.facts.len();
    }
    assert_eq!(read, 10_000);
}
