use proptest::prelude::*;

use super::*;

const PETS: [&str; 4] = ["legs(rex, 4)", "kg(rex, 12.5)", "legs(tweety, 2)", "kg(tweety, 0.02)"];

#[test]
fn a_table_survives_spreadsheet_habits() {
    for text in [
        "id,legs,kg\nrex,4,12.5\ntweety,2,0.02",
        "id;legs;kg\nrex;4;12,5\ntweety;2;0,02\n;;\n",
        "sep=;\nid;legs;kg\nrex;4;12,5\ntweety;2;0,02\n",
        "id|legs|kg\nrex|4|12.5\ntweety|2|0.02\n",
        "id,legs,kg\nrex,4,\"12,5\"\ntweety,2,\"0,02\"\n",
        "Pets, 2024\n\npet,legs,kg\nrex,4,12.5\ntweety,2,0.02\n",
        "Pets,,\nExported,today,\n,,\nid,legs,kg\nrex,4,12.5\ntweety,2,0.02\n",
        "id,legs,kg,\nrex, 4, 12.5,\n  \ntweety, 2, 0.02,\nTotal,6,12.52,\n",
        "id,legs,kg\n,count,kilograms\nrex,4,12.5\ntweety,2,0.02\n",
        "\"id\"\t\"legs\"\t\"kg\"\n\"rex\"\t4\t12.5\n\"tweety\"\t2\t0.02\n",
        ",name,legs,kg\n0,rex,4,12.5\n1,tweety,2,0.02\n",
        ",legs,kg\nrex,4,12.5\ntweety,2,0.02\n",
        "legs,kg,id\n4,12.5,rex\n2,0.02,tweety\n",
        "id,legs,kg\nrex,4,12.5\nid,legs,kg\ntweety,2,0.02\nnemo,NA,#DIV/0!\n",
    ] {
        assert_eq!(facts("pets.csv", text), PETS, "{text}");
    }
}

#[test]
fn na_is_unknown_only_among_numbers() {
    let text = "id,code,area\nnamibia,NA,n/a\nperu,PE,1285216\nchile,?,-999\n";
    let read = facts("f.csv --missing -999", text);
    assert_eq!(read, ["code(namibia, NA)", "code(peru, PE)", "area(peru, 1285216)"]);
    assert!(report("f.csv", text).notes[0].contains("\"NA\" under \"code\" is kept as a name"));
}

#[test]
fn a_comma_that_could_be_either_mark_is_not_guessed() {
    let text = "id;people\nlima;1,234\n";
    assert!(error("f.csv", text).starts_with("f.csv, line 2: the comma in 1,234 may mark"));
    assert_eq!(facts("f.csv --decimal point", text), ["people(lima, 1234)"]);
    assert_eq!(facts("f.csv --decimal comma", text), ["people(lima, 1.234)"]);
    let shown = facts("f.csv", "id;people;area\nlima;1.234;2 672,3\n");
    assert_eq!(shown, ["people(lima, 1234)", "area(lima, 2672.3)"]);
}

#[test]
fn dates_become_iso_where_the_column_shows_their_order() {
    let table = |first: &str, second: &str| format!("id;born\nana;{first}\nzoe;{second}\nmax;NA\n");
    for (first, second) in [
        ("31/01/2024", "01/02/2024"),
        ("1/31/2024", "2/1/2024"),
        ("31.01.2024", "01.02.2024"),
        ("2024/01/31", "2024/02/01"),
        ("31 Jan 2024", "February 1, 2024"),
    ] {
        let read = facts("f.csv", table(first, second));
        assert_eq!(read, ["born(ana, 2024-01-31)", "born(zoe, 2024-02-01)"]);
    }
    let unclear = table("03/01/2024", "01/02/2024");
    assert_eq!(facts("f.csv", &unclear)[0], "born(ana, 03/01/2024)");
    assert!(report("f.csv", &unclear).notes[0].contains("which is the day"));
}

#[test]
fn rows_without_names_are_numbered() {
    let text = "length,width\n5.1,3.5\n4.9,3.5\n";
    assert_eq!(facts("data/iris.csv", text)[2], "length(iris-2, 4.9)");
    assert_eq!(facts("iris.csv --id-column length", text), ["width(5.1, 3.5)", "width(4.9, 3.5)"]);
}

#[test]
fn a_file_that_could_be_triples_or_a_table_names_the_flag() {
    let text = "pet,coat,size\nrex,short,big\ntom,long,small\n";
    assert!(error("f.csv", text).ends_with("use --format triples or --format table"));
    assert_eq!(facts("f.csv --format triples", text)[0], "coat(pet, size)");
    assert_eq!(facts("f.csv --format table", text)[0], "coat(rex, short)");
}

#[test]
fn a_header_of_triples_gives_the_order_of_the_columns() {
    for text in ["tail,head,relation\nb,a,p\n", "source,target,relation,weight\na,b,p,1\n"] {
        assert_eq!(facts("f.csv", text), ["p(a, b)"]);
    }
}

#[test]
fn names_that_look_like_something_else_do_not_mislead() {
    for (text, first) in [
        ("id,property,value,city\nh1,flat,90,Lima\n", "property(h1, flat)"),
        ("country,2019,2020,2021\nPeru,32,33,34\n", "2019(Peru, 32)"),
        ("ana,name,Ana\nzoe,age,41\nana,age,40\n", "name(ana, Ana)"),
        ("entity,isa,top\nthing,isa,entity\n", "isa(entity, top)"),
        ("(none),isa,top\n", "isa((none), top)"),
    ] {
        assert_eq!(facts("f.csv", text)[0], first);
    }
}

#[test]
fn tuples_without_their_flag_are_told_so() {
    let rows = |row: fn(usize) -> String| (0..20).map(row).collect::<String>();
    let ragged =
        rows(|n| [format!("sold\tp{n}\tq\tr\n"), format!("knows\tp{n}\tq\n")][n % 2].clone());
    assert!(error("f.tsv --skip-bad", ragged).contains("--format tuples"));
    assert!(error("f.tsv", rows(|n| format!("sold\tp{n}\tq\tr\n"))).contains("--format tuples"));
    let binary = report("f.tsv", rows(|n| format!("knows\tp{n}\tq\n")));
    assert!(binary.notes[0].contains("--format tuples"));
}

#[test]
fn padding_is_not_an_argument_but_a_lost_term_is_refused() {
    let command = "f.csv --format tuples";
    assert_eq!(facts(command, "sold,a,b\nretired,a,\n"), ["sold(a, b)", "retired(a)"]);
    assert_eq!(error(command, "sold,a,b\nsold,a,\n"), "f.csv, line 2: argument 2 is empty");
}

#[test]
fn quotes_in_a_tab_separated_file_of_facts_are_part_of_the_term() {
    let read = facts("f.tsv", "a\tname\t\"Weird Al\" Yankovic\nb\tname\t\"mar\"@pt\n");
    assert_eq!(read, ["name(a, \"Weird Al\" Yankovic)", "name(b, \"mar\"@pt)"]);
}

#[test]
fn a_spreadsheet_s_quotes_are_not() {
    assert_eq!(facts("f.tsv", "a\tp\tb\nc\tp\t\"5\"\" disk\"\n")[1], "p(c, 5\" disk)");
    assert_eq!(facts("f.tsv", "a\tp\tb\nc\tp\t\"two\nlines\"\n")[1], "p(c, two\nlines)");
}

#[test]
fn tabs_within_quoted_cells_are_not_the_separator() {
    let text = "subject,predicate,object\na,p,\"b\tc\nd\te\"\n";
    assert_eq!(facts("f.csv", text), ["p(a, b\tc\nd\te)"]);
}

#[test]
fn a_stray_quote_never_swallows_rows_silently() {
    let unclosed = error("f.csv", "a,p,b\r\n\r\nc,p,\"d\r\ne,p,f\r\n");
    assert_eq!(unclosed, "f.csv, line 3: a quote opened in this row is never closed");
    let paired = error("f.csv", "a,p,b\nc,p,\"d\ne,p,f\ng,p,\"h\n");
    assert_eq!(paired, "f.csv, line 2: a quote opened in this row takes in the rows below it");
}

#[test]
fn bad_rows_are_skipped_whole_and_counted() {
    let text = "id,note,legs\nrex,\"two\nlines\",4\n,x,2\ntom,y\nann,z,2\n";
    let report = report("f.csv --skip-bad", text);
    assert_eq!((report.facts, report.refused), (4, 2));
    assert_eq!(report.refusals.iter().map(|e| e.line).collect::<Vec<_>>(), [Some(4), Some(5)]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_a_csv_writer_saves_is_read_back(
        rows in prop::collection::vec(prop::array::uniform3("[a-cé][a-c,;\"' ]{0,4}[a-c]"), 1..6),
        separator in prop::sample::select(&b",;|"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["subject", "predicate", "object"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let expected: Vec<_> = rows.iter().map(|[s, p, o]| format!("{p}({s}, {o})")).collect();
        prop_assert_eq!(facts("f.csv", writer.into_inner().unwrap()), expected);
    }
}
