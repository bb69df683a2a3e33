#![no_main]

use facetry_fuzz::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [Format::Kif, Format::Prolog, Format::Datalog, Format::Jsonl] {
        facetry_fuzz::check(bytes, Some(format));
    }
});
