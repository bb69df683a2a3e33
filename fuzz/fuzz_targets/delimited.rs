#![no_main]

use facetry_fuzz::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Setting up a reader is most of the cost, so each input is read in just one way.
    let formats = [None, None, Some(Format::Table), Some(Format::Tuples)];
    facetry_fuzz::check(bytes, formats[bytes.len() % formats.len()]);
});
