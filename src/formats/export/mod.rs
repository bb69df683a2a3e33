//! Discoveries in a KB's own syntax. `docs/export.md` lists the vocabulary.
//!
//! Every statement holds a term in the reserved namespace, so none is stored if it is read back.
//! That is why a completion is described, and never asserted.

mod spelling;

use std::io::{self, Write};

use itertools::Itertools;

use crate::graph::Fact;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Syntax {
    #[value(alias = "ttl")]
    Turtle,
    Kif,
    #[value(alias = "pl")]
    Prolog,
    Csv,
    Jsonl,
}

/// What sort of discovery a concept is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Kind,
    Feature,
    Value,
    Model,
    Class,
}

/// A kind, a value or a class with its members, or the feature or model that holds some of those.
#[derive(Debug, Clone, Copy)]
pub struct Concept<'a> {
    pub sort: Sort,
    pub id: &'a str,
    pub name: &'a str,
    /// The id of the kind that it divides, or is a subclass of.
    pub kind: Option<&'a str>,
    /// The id of the feature of a value, or of the model of a class.
    pub part_of: Option<&'a str>,
    pub descriptions: &'a [String],
    pub members: &'a [String],
}

impl<'a> Concept<'a> {
    /// A concept of which nothing more is said.
    pub fn new(sort: Sort, id: &'a str, name: &'a str) -> Self {
        Concept { sort, id, name, kind: None, part_of: None, descriptions: &[], members: &[] }
    }
}

/// One side of a statement.
#[derive(Clone, Copy)]
enum Node<'a> {
    /// A name in the reserved namespace.
    Own(&'a str),
    /// One of the KB's terms.
    Term(&'a str),
    Text(&'a str),
    Number(f64),
}

pub struct Writer<W> {
    syntax: Syntax,
    /// The namespace that Turtle gives to terms that are not IRIs.
    base: String,
    out: W,
}

impl<W: Write> Writer<W> {
    /// Starts an export. `base` must be an IRI.
    pub fn new(syntax: Syntax, base: &str, mut out: W) -> io::Result<Self> {
        out.write_all(match syntax {
            Syntax::Turtle => include_bytes!("preamble.ttl"),
            Syntax::Prolog => include_bytes!("preamble.pl"),
            Syntax::Kif => b";; Derived by facetry: discovered, not asserted.\n",
            Syntax::Csv => b"subject,predicate,object\n",
            Syntax::Jsonl => b"",
        })?;
        Ok(Writer { syntax, base: base.to_owned(), out })
    }

    pub fn concept(&mut self, concept: &Concept) -> io::Result<()> {
        let (this, sort) = (Node::Own(concept.id), format!("{:?}", concept.sort));
        self.state(this, "instance", Node::Own(&sort))?;
        self.state(this, "name", Node::Text(concept.name))?;
        if let Some(kind) = concept.kind {
            let divides = matches!(concept.sort, Sort::Feature | Sort::Model);
            self.state(this, if divides { "divides" } else { "subclass" }, Node::Own(kind))?;
        }
        if let Some(whole) = concept.part_of {
            self.state(this, "partOf", Node::Own(whole))?;
        }
        for description in concept.descriptions {
            self.state(this, "description", Node::Text(description))?;
        }
        concept.members.iter().try_for_each(|term| self.state(Node::Term(term), "instance", this))
    }

    /// A fact that is not stored, with its probability and the reasons for it.
    pub fn completion(
        &mut self,
        fact: &Fact,
        probability: f64,
        reasons: &[&str],
    ) -> io::Result<()> {
        // Named after the fact, so that a later export says more of the same thing.
        let digest = blake3::hash(&serde_json::to_vec(fact)?).to_hex();
        let id = format!("c{}", &digest[..16]);
        let this = Node::Own(&id);
        self.state(this, "instance", Node::Own("Completion"))?;
        self.state(this, "probability", Node::Number(probability))?;
        let terms = || fact.args.iter().map(|arg| self.spell(Node::Term(arg)));
        let predicate = || self.spell(Node::Term(&fact.predicate));
        let nested = match self.syntax {
            Syntax::Kif => Some(format!("({} {})", predicate(), terms().join(" "))),
            Syntax::Prolog => {
                Some(format!("{}({})", spelling::prolog_atom(&fact.predicate), terms().join(", ")))
            }
            Syntax::Turtle | Syntax::Csv | Syntax::Jsonl => None,
        };
        if let Some(nested) = nested {
            self.write(&self.spell(this), "fact", &nested)?;
        } else {
            self.state(this, "predicate", Node::Term(&fact.predicate))?;
            for (arg, place) in fact.args.iter().zip(1..) {
                self.state(this, &format!("arg{place}"), Node::Term(arg))?;
            }
        }
        reasons.iter().try_for_each(|reason| self.state(this, "reason", Node::Text(reason)))
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush()?;
        Ok(self.out)
    }

    fn state(&mut self, subject: Node, verb: &str, object: Node) -> io::Result<()> {
        let subject = match (self.syntax, subject) {
            (Syntax::Turtle, Node::Term(term)) => spelling::turtle_resource(term, &self.base),
            _ => self.spell(subject),
        };
        self.write(&subject, verb, &self.spell(object))
    }

    fn spell(&self, node: Node) -> String {
        match (self.syntax, node) {
            (Syntax::Jsonl, Node::Number(number)) => format!("\"{number:.4}\""),
            (_, Node::Number(number)) => format!("{number:.4}"),
            (Syntax::Turtle | Syntax::Kif | Syntax::Csv, Node::Own(id)) => format!("facetry:{id}"),
            (_, Node::Own(id)) => self.spell(Node::Term(&format!("facetry:{id}"))),
            (Syntax::Turtle, Node::Term(term)) => spelling::turtle_term(term, &self.base),
            (Syntax::Turtle, Node::Text(text)) => oxrdf::Literal::from(text).to_string(),
            (Syntax::Kif, Node::Term(term)) => spelling::kif_term(term),
            (Syntax::Kif, Node::Text(text)) => spelling::kif_string(text),
            (Syntax::Prolog, Node::Term(term)) => spelling::prolog_term(term),
            (Syntax::Prolog, Node::Text(text)) => spelling::prolog_atom(text),
            (Syntax::Csv, Node::Term(text) | Node::Text(text)) => spelling::cell(text),
            (Syntax::Jsonl, Node::Term(text) | Node::Text(text)) => {
                serde_json::Value::from(text).to_string()
            }
        }
    }

    /// Writes one statement, with the syntax's own word for the verb where it has one.
    fn write(&mut self, subject: &str, verb: &str, object: &str) -> io::Result<()> {
        let out = &mut self.out;
        match (self.syntax, verb) {
            (Syntax::Turtle, "instance") => writeln!(out, "{subject} a {object} ."),
            (Syntax::Turtle, "subclass") => writeln!(out, "{subject} rdfs:subClassOf {object} ."),
            (Syntax::Turtle, "name") => writeln!(out, "{subject} rdfs:label {object} ."),
            (Syntax::Turtle, "description") => writeln!(out, "{subject} rdfs:comment {object} ."),
            (Syntax::Turtle, _) => writeln!(out, "{subject} facetry:{verb} {object} ."),
            (Syntax::Kif, "instance" | "subclass") => writeln!(out, "({verb} {subject} {object})"),
            (Syntax::Kif, "name") => {
                writeln!(out, "(termFormat EnglishLanguage {subject} {object})")
            }
            (Syntax::Kif, "description") => {
                writeln!(out, "(documentation {subject} EnglishLanguage {object})")
            }
            (Syntax::Kif, _) => writeln!(out, "(facetry:{verb} {subject} {object})"),
            (Syntax::Prolog, _) => writeln!(out, "'facetry:{verb}'({subject}, {object})."),
            (Syntax::Csv, _) => {
                let mut row =
                    csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
                row.write_record([subject, &format!("facetry:{verb}"), object])?;
                out.write_all(&row.into_inner().map_err(|error| error.into_error())?)
            }
            (Syntax::Jsonl, _) => {
                writeln!(out, r#"{{"predicate":"facetry:{verb}","args":[{subject},{object}]}}"#)
            }
        }
    }
}
