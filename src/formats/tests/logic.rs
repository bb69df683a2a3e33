use super::*;
use crate::limits::NESTING;

#[test]
fn kif_gives_ground_facts_and_counts_the_rest() {
    let text = r#"#| a (block) |# (and (p a) (q "say \"(\"" ( F  #$B ) ) (not (p b)))
        (=> (p a) (q a)) (p ?X) (p @ROW) (note a "why?")"#;
    assert_eq!(facts("f.kif", text), ["p(a)", r#"q("say \"(\"", (F B))"#, "note(a, \"why?\")"]);
    assert_eq!(report("f.kif", text).rules, 4);
}

#[test]
fn kif_faults_name_the_line_on_which_they_start() {
    let unclosed = error("f.kif --skip-bad", "(p a)\n(p (F b)\n(p c)\n");
    assert_eq!(unclosed, "f.kif, line 2: the form that starts here lacks a ) or a \"");
    assert_eq!(error("f.kif", "(p a)\n(p b))"), "f.kif, line 2: \")\" stands outside any form");
    assert_eq!(facts("f.kif --skip-bad", "(p a)) stray () (p b)"), ["p(a)", "p(b)"]);
}

#[test]
fn prolog_gives_ground_facts_and_counts_the_rest() {
    let text = r#"
        kb:p('it''s', 'a\x41\\n', "text", -1.5e3, 0'., f( 'B c' , [1, 2|t] ), a mod b). % p(no).
        p(X). p(_). p(Élan). p(a) :- q. :- initialization(main). 0.3::p(a). s --> [a]. ready.
        'São Paulo'(été)."#;
    let first = "p(it's, aA\n, \"text\", -1.5e3, 0'., f('B c',[1,2|t]), a mod b)";
    assert_eq!(facts("f.pl", text), [first, "São Paulo(été)"]);
    assert_eq!(report("f.pl", text).rules, 8);
}

#[test]
fn datalog_strings_are_names() {
    let text = ".decl edge(a: symbol,\n b: symbol) // (\n#include \"x\"\n.output edge\n\
                edge(\"A\", \"b\").edge(\"b\", 3). // c\npath(x, y) :- edge(x, y).\nedge(?x, 1).";
    assert_eq!(facts("f.dl", text), ["edge(A, b)", "edge(b, 3)"]);
}

#[test]
fn prolog_faults_name_their_line_and_cause() {
    for (text, cause) in [
        ("p(b)\np(c).", "a full stop is missing before \"p\""),
        ("p(b, c.", "a bracket is never closed"),
        ("p(b].", "\"]\" closes another sort of bracket"),
        ("p(b,).", "argument 2 is empty"),
        ("p('b).", "the quote opened here is never closed"),
        ("ana likes zoe.", "expected name(argument, …), and found \"ana\""),
        ("p(b)", "the clause that starts here lacks its full stop"),
    ] {
        assert_eq!(error("f.pl", format!("p(a).\n{text}")), format!("f.pl, line 2: {cause}"));
    }
}

#[test]
fn nesting_is_read_up_to_the_limit() {
    let kif = |depth| format!("{}a{}", "(f ".repeat(depth), ")".repeat(depth));
    let prolog = |depth| format!("{}a{}.", "f(".repeat(depth), ")".repeat(depth));
    assert_eq!(report("f.kif", kif(NESTING)).facts + report("f.pl", prolog(NESTING)).facts, 2);
    for depth in [NESTING + 1, 100_000] {
        assert!(error("f.kif", kif(depth)).contains("nested more deeply"));
        assert!(error("f.pl", prolog(depth)).contains("nested more deeply"));
    }
}
