use super::*;

#[test]
fn every_syntax_spells_a_fact_alike() {
    let xml = r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="e:">
        <rdf:Description rdf:about="e:s"><e:p xml:lang="pt">a"b</e:p></rdf:Description></rdf:RDF>"#;
    assert!(error("f.rdf", xml.replace("</rdf:RDF>", "")).contains("ends before"));
    for (name, text) in [
        ("f.nt", r#"<e:s> <e:p> "a\"b"@pt ."#),
        ("f.nq", r#"<e:s> <e:p> "a\u0022b"@pt <e:g> ."#),
        ("f.TTL", r#"@prefix e: <e:> . e:s e:p 'a"b'@PT ."#),
        ("f.trig", r#"<e:g> { <e:s> <e:p> 'a"b'@pt }"#),
        ("f.n3", r#"<e:s> <e:p> 'a"b'@pt . { <e:s> <e:p> <e:o> } => { <e:o> <e:p> <e:s> } ."#),
        ("f.owl", xml),
        ("f.json", r#"{"@id": "e:s", "e:p": {"@value": "a\"b", "@language": "pt"}}"#),
    ] {
        assert_eq!(facts(name, text), [r#"e:p(e:s, "a\"b"@pt)"#], "{name}");
    }
}

#[test]
fn unlabelled_blank_nodes_get_the_same_names_each_time() {
    let text = "<e:s> <e:p> [ <e:q> \"a\\t_:b\" ], [] .";
    let (read, _) = attempt("f.ttl", text.as_bytes()).unwrap();
    assert_eq!(read, attempt("copy.ttl", text.as_bytes()).unwrap().0);
    assert_eq!(read[1].args, [&read[0].args[1], "\"a\\t_:b\""]);
    assert_ne!(read[0].args[1], read[2].args[1]);
}

#[test]
fn a_bad_line_is_named_or_skipped() {
    let text = "<e:s> <e:p> <e:a> .\n<e:s> oops <e:b> .\n<e:s> <e:p> <e:c> .\n";
    assert!(error("f.nt", text).starts_with("f.nt, line 2: "));
    let report = report("f.nt --skip-bad", text);
    assert_eq!((report.facts, report.refused), (2, 1));
    let unclosed = "<e:s> <e:p> <e:a , <e:b> .\n";
    assert!(error("f.ttl", unclosed).contains("is a > missing?"));
}

#[test]
fn an_n3_rule_is_no_bad_row_even_after_one() {
    let text = "<e:s> <e:p> <e:a> .\n<e:s> oops <e:b> .\n{ ?x <e:p> ?y } => { ?y <e:p> ?x } .\n";
    let report = report("f.n3 --skip-bad", text);
    assert_eq!((report.facts, report.rules, report.refused), (1, 1, 1));
}

#[test]
fn a_graph_in_the_reserved_namespace_is_derived() {
    let report = report("f.nq", "<e:s> <e:p> <e:o> <urn:facetry:export> .");
    assert_eq!((report.facts, report.derived), (0, 1));
}

#[test]
fn entities_may_abbreviate_but_not_multiply() {
    let xml = |levels: usize| {
        let entity = |n| format!("<!ENTITY e{} \"{}\">", n + 1, format!("&e{n};").repeat(10));
        let entities: String = (0..levels).map(entity).collect();
        format!(
            r#"<!DOCTYPE r [<!ENTITY e0 "e:">{entities}]>
            <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="e:">
            <rdf:Description rdf:about="&e0;s" e:p="o"/></rdf:RDF>"#
        )
    };
    assert_eq!(facts("f.rdf", xml(1)), ["e:p(e:s, \"o\")"]);
    assert_eq!(
        error("f.rdf", xml(6)),
        "f.rdf: an XML entity is longer than the limit of 512 bytes"
    );
}

#[test]
fn contexts_are_read_up_to_the_limit_on_nesting() {
    let json = |levels: usize| {
        let (open, close) = (r#"{"a": {"@id": "e:[{", "@context": "#, "}}");
        format!(r#"{{"@context": {}{{}}{}, "a": 1}}"#, open.repeat(levels), close.repeat(levels))
    };
    assert_eq!(report("f.jsonld", json(63)).facts, 1);
    assert!(error("f.jsonld", json(30_000)).contains("nested more deeply"));
}
