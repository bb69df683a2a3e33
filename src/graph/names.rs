//! Short forms of terms, for showing to people.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Graph, TermId, lexical_form};

/// The part of a web IRI after its namespace, or the whole of any other term.
pub(super) fn local_name(term: &str) -> &str {
    let is_iri = term.starts_with("http://") || term.starts_with("https://");
    let prefixed = term.strip_prefix("rdfs:").or_else(|| term.strip_prefix("skos:"));
    let local = term.rsplit(['/', '#']).next().filter(|name| is_iri && !name.is_empty());
    local.or(prefixed).unwrap_or(term)
}

/// The text of a literal, or the whole of any other term.
pub(super) fn unquoted(term: &str) -> Cow<'_, str> {
    let text = lexical_form(term);
    if text.len() < term.len() && text.contains('\\') {
        // The escapes of N-Triples and KIF strings are nearly those of JSON.
        serde_json::from_str(&format!("\"{text}\"")).map_or(text.into(), Cow::Owned)
    } else {
        text.into()
    }
}

/// Short and still distinct names for the predicates that are spelled as paths, such as
/// `/film/actor/film./film/performance/film`: as few of the last steps of each hop as tell it from the others.
pub(super) fn path_names(graph: &Graph) -> FxHashMap<TermId, Box<str>> {
    let predicates = graph.relations().map(|id| graph.relation(id).predicate).unique();
    let paths = predicates.filter(|&term| graph.text(term).starts_with('/')).collect_vec();
    let mut names = FxHashMap::default();
    for (first_steps, last_steps) in [(0, 1), (1, 1), (2, 1), (1, 2), (3, 3)] {
        let tail = |hop: &str, steps: usize| hop.split('/').tail(steps).join("/");
        let shortened = |term: TermId| match graph.text(term)[1..].split_once("./") {
            // One word, such as `source`, says too little without the first hop.
            Some((_, last)) if first_steps == 0 && tail(last, 1).contains('_') => {
                tail(last, last_steps)
            }
            Some((first, last)) => {
                format!("{}.{}", tail(first, first_steps.max(1)), tail(last, last_steps))
            }
            None => tail(&graph.text(term)[1..], first_steps.max(1)),
        };
        let uses = paths.iter().counts_by(|&term| shortened(term));
        for (&term, name) in paths.iter().map(|term| (term, shortened(*term))) {
            if uses[&name] == 1 && !name.is_empty() && graph.find_relation(&name, 2).is_none() {
                names.entry(term).or_insert(name.into());
            }
        }
    }
    names
}
