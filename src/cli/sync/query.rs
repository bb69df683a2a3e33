//! What to ask an endpoint. The user's query is sent as it is, and graphs go beside it as
//! parameters, so that no name is ever spliced into SPARQL.

use crate::formats::solutions::Shape;

const DEFAULT_GRAPH: &str = "SELECT ?s ?p ?o { ?s ?p ?o }";
const ALL_GRAPHS: &str = "SELECT ?s ?p ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";

pub struct Query {
    pub text: String,
    pub graphs: Vec<String>,
    pub shape: Shape,
}

impl Query {
    pub fn new(text: Option<String>, graphs: Vec<String>, shape: Shape) -> Query {
        let everything = if graphs.is_empty() { ALL_GRAPHS } else { DEFAULT_GRAPH };
        Query { text: text.unwrap_or_else(|| everything.to_owned()), graphs, shape }
    }

    /// What tells this query from others to the same endpoint. It is empty for the default.
    pub fn identity(&self) -> String {
        let graphs = self.graphs.join(" ");
        match &self.shape {
            Shape::Facts if self.text == ALL_GRAPHS => graphs,
            Shape::Facts => format!("{} {graphs}", self.text),
            Shape::Table => format!("{} {graphs} table", self.text),
            Shape::Arguments(predicate) => format!("{} {graphs} of {predicate}", self.text),
        }
    }

    /// For a SELECT, the query that counts its rows.
    pub fn counting(&self) -> Option<String> {
        let starts = |text: &str, word: &str| {
            text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let mut body = self.text.trim_start();
        while !starts(body, "SELECT") {
            let declaration = starts(body, "PREFIX") || starts(body, "BASE");
            let end = if declaration { '>' } else { body.starts_with('#').then_some('\n')? };
            body = body.split_once(end)?.1.trim_start();
        }
        let prologue = &self.text[..self.text.len() - body.len()];
        Some(format!("{prologue}SELECT (COUNT(*) AS ?facetryRows) {{ {body}\n}}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_select_is_counted_and_its_prologue_stays_in_front() {
        let counting = |text: &str| Query::new(Some(text.into()), vec![], Shape::Facts).counting();
        assert_eq!(
            counting("# select\nprefix e: <e:#select> select * {} # end").unwrap(),
            "# select\nprefix e: <e:#select> SELECT (COUNT(*) AS ?facetryRows) { select * {} # end\n}"
        );
        assert_eq!(counting("CONSTRUCT { ?s ?p ?o } { SELECT * { ?s ?p ?o } }"), None);
    }
}
