use clap::ValueEnum;
use proptest::prelude::*;

use super::*;
use crate::formats::export::{Concept, Sort, Syntax, Writer};

fn export(syntax: Syntax, text: &str) -> String {
    let mut writer = Writer::new(syntax, "http://example.org/", Vec::new()).unwrap();
    let value = Concept {
        sort: Sort::Value,
        id: "v2",
        name: text,
        kind: Some("k1"),
        part_of: Some("f1"),
        descriptions: &[text.to_owned()],
        members: &[text.to_owned()],
    };
    writer.concept(&value).unwrap();
    writer.completion(&Fact::new(text, &[text, "b"]), 0.93, &[text]).unwrap();
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn terms_are_written_as_their_own_syntax_gave_them() {
    for (syntax, term, expected) in [
        (Syntax::Turtle, "http://a.org/x", "<http://a.org/x> a facetry:v2 ."),
        (Syntax::Turtle, "São Paulo", "<http://example.org/S%C3%A3o%20Paulo> a facetry:v2 ."),
        (Syntax::Turtle, "\"mar\"@pt", "facetry:arg1 \"mar\"@pt ."),
        (Syntax::Kif, "(CapitalFn Peru)", "(instance (CapitalFn Peru) facetry:v2)"),
        (Syntax::Kif, "?x", "(instance \"?x\" facetry:v2)"),
        (Syntax::Prolog, "4", "'facetry:instance'(4, 'facetry:v2')."),
        (Syntax::Prolog, "007", "'facetry:instance'('007', 'facetry:v2')."),
        (Syntax::Csv, "=1+1", "\n'=1+1,facetry:instance,facetry:v2"),
        (Syntax::Csv, "-4", "\n-4,facetry:instance,facetry:v2"),
    ] {
        let written = export(syntax, term);
        assert!(written.contains(expected), "{expected} is not in\n{written}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_stays_text_and_nothing_read_back_is_evidence(
        text in r#"(["'()\\.,;:<>?#%|@= \n\taé1]|\(p a\)|\)\. p\(a|> \. <a> <p> <b){1,8}"#,
    ) {
        for (&syntax, (file, statements)) in Syntax::value_variants()
            .iter()
            .zip([("f.ttl", 12), ("f.kif", 10), ("f.pl", 10), ("f.csv", 12), ("f.jsonl", 12)])
        {
            // A cell of nothing but spaces is an empty one.
            prop_assume!(!text.trim().is_empty());
            let report = report(file, export(syntax, &text));
            prop_assert_eq!((report.facts, report.derived), (0, statements), "{}", file);
        }
    }
}
