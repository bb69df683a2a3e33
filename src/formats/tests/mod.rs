mod delimited;
mod export;
mod logic;
mod rdf;

use std::collections::BTreeSet;
use std::io::{Read, Write};

use clap::Parser;
use proptest::test_runner::{Config, RngSeed};
use serde::Deserialize;

use super::*;
use crate::graph::Fact;

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn options(flags: &str) -> Options {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Flags {
        #[command(flatten)]
        options: Options,
    }
    Flags::parse_from(flags.split_whitespace()).options
}

/// Reads text as the file named by the first word of a command line, with the flags that follow.
fn attempt(command: &str, bytes: impl Read) -> Result<(Vec<Fact>, Report), Error> {
    let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
    let mut facts = Vec::new();
    let mut sink = |predicate: &str, args: &[&str]| facts.push(Fact::new(predicate, args));
    let report = read_stream(name, bytes, &options(flags), &mut sink)?;
    Ok((facts, report))
}

#[track_caller]
fn facts(command: &str, text: impl AsRef<[u8]>) -> Vec<String> {
    attempt(command, text.as_ref()).unwrap().0.iter().map(Fact::to_string).collect()
}

#[track_caller]
fn report(command: &str, text: impl AsRef<[u8]>) -> Report {
    attempt(command, text.as_ref()).unwrap().1
}

#[track_caller]
fn error(command: &str, text: impl AsRef<[u8]>) -> String {
    attempt(command, text.as_ref()).unwrap_err().to_string()
}

#[test]
fn each_awkward_file_gives_its_stated_result() {
    #[derive(Deserialize)]
    struct Case {
        files: Vec<String>,
        why: String,
        #[serde(default)]
        flags: Vec<String>,
        facts: Option<BTreeSet<Vec<String>>>,
        count: Option<usize>,
        error: Option<Vec<String>>,
    }
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../../../tests/inputs/cases.json")).unwrap();
    for case in cases {
        let (options, mut found) = (options(&case.flags.join(" ")), BTreeSet::new());
        let result = case.files.iter().try_for_each(|file| {
            let mut sink = |predicate: &str, args: &[&str]| {
                found.insert([&[predicate], args].concat().into_iter().map(Into::into).collect());
            };
            read(&Path::new("tests/inputs").join(file), &options, &mut sink).map(drop)
        });
        match (result, case.facts, case.error) {
            (Ok(()), Some(facts), _) => assert_eq!(found, facts, "{}", case.why),
            (Ok(()), None, _) => assert_eq!(Some(found.len()), case.count, "{}", case.why),
            (Err(error), _, Some(words)) => {
                assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}")
            }
            (Err(error), ..) => panic!("{}: {error}", case.why),
        }
    }
}

const ONE_FACT: [&str; 7] = [
    "a\tp\tb\n",
    "a p b\n",
    "{\"predicate\": \"p\", \"args\": [\"a\", \"b\"]}\n",
    "; KIF\n(p a b)\n",
    "% Prolog\np(a, b).\n",
    "# N-Triples\n<a> <p> <b> .\n",
    "subject,predicate,object\na,p,b\n",
];

#[test]
fn a_stream_without_a_name_is_told_by_its_first_statement() {
    for text in ONE_FACT {
        assert_eq!(facts("-", text), ["p(a, b)"], "{text}");
    }
}

#[test]
fn line_ends_and_chunking_change_nothing() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    for text in ONE_FACT {
        for end in ["\r\n", "\r"] {
            let trickled = attempt("-", Trickle(text.replace('\n', end).as_bytes()));
            assert_eq!(trickled, attempt("-", text.as_bytes()), "{text}");
        }
    }
}

#[test]
fn gzip_is_unpacked_and_never_taken_for_whole_when_cut() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all("(p a b)\n".repeat(50_000).as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    assert_eq!(report("kb.kif.gz", &packed).facts, 50_000);
    for format in ["kif", "prolog", "jsonl", "triples", "turtle"] {
        let command = format!("kb.gz --skip-bad --format {format}");
        let cut = error(&command, &packed[..packed.len() - 4]);
        assert_eq!(cut, "kb.gz: unexpected end of file", "{format}");
    }
}

#[test]
fn other_encodings_are_refused_until_named() {
    let latin = b"a\tp\tb\nZo\xeb\tp\tb\n";
    assert!(error("f.tsv", latin).starts_with("f.tsv, line 2: the text is not UTF-8"));
    assert_eq!(facts("f.tsv --encoding latin1", latin)[1], "p(Zoë, b)");
}

#[test]
fn utf16_that_ends_within_a_character_is_decoded_to_its_end() {
    for length in 0..40 {
        let units = format!("\u{feff}a\tp\t{}", "b".repeat(length));
        let bytes: Vec<_> = units.encode_utf16().flat_map(u16::to_le_bytes).chain([0]).collect();
        assert!(facts("f.txt", bytes)[0].ends_with("\u{fffd})"));
    }
}

#[test]
fn json_keeps_the_text_of_numbers_and_refuses_blanks() {
    let line = |args| format!("{{\"args\": [{args}], \"predicate\": \"p\", \"note\": 1}}\n");
    assert_eq!(facts("f.jsonl", line(r#""Zo\u00eb", 1.10, true"#)), ["p(Zoë, 1.10, true)"]);
    let blank = line("\"a\"") + &line("\"a\", null");
    assert_eq!(error("f.jsonl", blank), "f.jsonl, line 2: argument 2 is not a string or a number");
}

#[test]
fn malformed_json_is_not_taken_for_a_table() {
    assert!(error("f.json", "// a, b\n{\"a\": 1, \"b\": 2}").contains("must be one object"));
}

#[test]
fn exported_discoveries_are_counted_and_left_out() {
    let report = report("f.tsv", "a\tp\tb\na\tp\tfacetry:k1\nurn:facetry:k1\tp\tb\n");
    assert_eq!((report.facts, report.derived), (1, 2));
}

#[test]
fn an_endless_row_or_form_is_refused() {
    let starts =
        [("f.csv", "a,p,b\nc,p,\""), ("f.jsonl", "\n{"), ("f.kif", "\n(p \""), ("f.pl", "\np('")];
    for (name, start) in starts {
        let endless = start.as_bytes().chain(io::repeat(b'x'));
        assert_eq!(attempt(name, endless).unwrap_err().line, Some(2), "{name}");
    }
}
