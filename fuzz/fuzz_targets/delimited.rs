#![no_main]

use facetry_fuzz::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for format in [None, Some(Format::Table), Some(Format::Tuples)] {
        facetry_fuzz::check(bytes, format);
    }
});
