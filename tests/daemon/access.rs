//! Who may read and write.

use crate::support::{Daemon, FAMILY, facetry, http, run};

const FACT: &str = r#"{"facts": [{"predicate": "p", "args": ["a"]}]}"#;

#[test]
fn an_address_beyond_loopback_needs_a_token_or_a_flag() {
    let data = tempfile::tempdir().unwrap();
    // The refusal comes before any socket is opened.
    let refusal = Daemon::open(data.path(), &["--listen", "0.0.0.0:0"]).err().unwrap().error();
    assert!(refusal.contains("FACETRY_TOKEN") && refusal.contains("--open"), "{refusal}");
    let refusal = Daemon::open(data.path(), &["--token", ""]).err().unwrap().error();
    assert!(refusal.contains("not empty"), "{refusal}");
}

#[test]
fn tokens_allow_what_they_say_and_never_reach_the_log() {
    let daemon = Daemon::start(&[
        FAMILY,
        "--token",
        "writing-secret",
        "--read-token",
        "reading-secret",
        "--log",
        "trace",
    ]);
    let with =
        |token, args: &[&str]| run(daemon.command(args).env("FACETRY_TOKEN", token), "a\tp\tb\n");
    assert!(daemon.run(&["facts"]).error().contains("needs a token"));
    assert!(with("guessed-secret", &["facts"]).error().contains("the token is wrong"));
    let kind = with("reading-secret", &["status", "--wait"]);
    let kind = kind
        .status
        .success()
        .then(|| with("reading-secret", &["features", "--json"]).json())
        .unwrap();
    let feature = kind["kinds"][0]["features"][0]["id"].as_str().unwrap();

    for write in [
        &["ingest", "-"][..],
        &["retract", "-"],
        &["slot", "p", "1", "labels"],
        &["name", feature, "mine"],
        &["pin", feature],
    ] {
        assert!(with("reading-secret", write).error().contains("may only read"), "{write:?}");
        with("writing-secret", write).ok();
    }
    let url = |path| format!("{}{path}", daemon.url);
    let reader = [("authorization", "Bearer reading-secret")];
    assert_eq!(http(&url("/json/GetStatus"), &[], Some("{}")).0, 401);
    assert_eq!(http(&url("/json/Ingest"), &reader, Some(FACT)).0, 403);
    assert_eq!(
        [http(&url("/metrics"), &[], None).0, http(&url("/metrics"), &reader, None).0],
        [401, 200]
    );
    assert_eq!(http(&url("/readyz"), &[], None).0, 200);
    assert!(!daemon.log().contains("-secret"));
    assert!(!with("writing-secret", &["serve", "--help"]).ok().contains("-secret"));
}

#[test]
fn other_sites_in_a_browser_can_neither_read_nor_write() {
    let daemon = Daemon::start(&["--allow-host", "kb.example"]);
    let code = |rpc, headers: &[(&str, &str)], body| {
        http(&format!("{}/json/{rpc}", daemon.url), headers, Some(body)).0
    };
    for (rpc, body) in [("GetStatus", "{}"), ("Ingest", FACT)] {
        for origin in ["http://other.example", "http://127.0.0.1:1", "null"] {
            assert_eq!(code(rpc, &[("origin", origin)], body), 403);
        }
        assert_eq!(
            code(rpc, &[("host", "other.example"), ("origin", "http://other.example")], body),
            403
        );
    }
    assert_eq!(daemon.json(&["status"])["facts"], "0");
    assert_eq!(code("Ingest", &[("origin", &daemon.url)], FACT), 200);
    assert_eq!(code("GetStatus", &[("host", "kb.example:7411")], "{}"), 200);
    assert_eq!(http(&format!("{}/no/such/page", daemon.url), &[], None).0, 404);
}

#[test]
fn tls_is_served_and_checked() {
    let dir = tempfile::tempdir().unwrap();
    let save = |name: &str, pem: String| {
        std::fs::write(dir.path().join(name), pem).unwrap();
        dir.path().join(name).to_str().unwrap().to_owned()
    };
    let [ours, theirs] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let (certificate, key) =
        (save("cert.pem", ours.cert.pem()), save("key.pem", ours.signing_key.serialize_pem()));
    let daemon = Daemon::start(&[FAMILY, "--tls-cert", &certificate, "--tls-key", &key]);

    assert_eq!(daemon.json(&["status", "--ca-cert", &certificate])["facts"], "112");
    assert!(
        daemon
            .run(&["status", "--ca-cert", &save("other.pem", theirs.cert.pem())])
            .error()
            .contains("certificate")
    );
    run(&mut facetry(&["status", "--server", &daemon.url.replace("https", "http")]), "").error();
}
