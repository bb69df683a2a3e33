//! Whatever a term holds, an export of it has the same number of statements, and all are derived.

#![no_main]

use facetry_fuzz::formats::export::{Syntax, Writer};
use facetry_fuzz::formats::{Format, Options};
use facetry_fuzz::graph::Fact;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (syntax, format, statements) in [
        (Syntax::Turtle, Format::Turtle, 5),
        (Syntax::Kif, Format::Kif, 4),
        (Syntax::Prolog, Format::Prolog, 4),
        (Syntax::Csv, Format::Triples, 5),
        (Syntax::Jsonl, Format::Jsonl, 5),
    ] {
        let mut writer = Writer::new(syntax, "urn:x:", Vec::new()).unwrap();
        writer.completion(&Fact::new(text, &[text]), 0.5, &[text]).unwrap();
        // A term of nothing, or one with a NUL in a cell, is rightly refused.
        let options = Options { skip_bad: true, ..format.into() };
        let (facts, report) = facetry_fuzz::read(&writer.finish().unwrap()[..], &options).unwrap();
        assert_eq!((facts, report.derived + report.refused), (vec![], statements), "{format}");
    }
});
