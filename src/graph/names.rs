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
/// `/film/actor/film./film/performance/film`: the last step of each hop, `film.film`, with the step
/// before it where that alone would be shared (`film/genre`, `tv_program/genre`).
pub(super) fn path_names(graph: &Graph) -> FxHashMap<TermId, Box<str>> {
    let shortened = |term: TermId, steps: usize| {
        let tail = |(hop, text): (usize, &str)| {
            text.split('/').tail(if hop == 0 { steps } else { 1 }).join("/")
        };
        graph.text(term)[1..].split("./").enumerate().map(tail).join(".")
    };
    let predicates = graph.relations().map(|id| graph.relation(id).predicate).unique();
    let mut paths = predicates.filter(|&term| graph.text(term).starts_with('/')).collect_vec();
    let mut names = FxHashMap::default();
    for steps in 1..=3 {
        let uses = paths.iter().counts_by(|&term| shortened(term, steps));
        paths.retain(|&term| {
            let name = shortened(term, steps);
            let distinct =
                uses[&name] == 1 && !name.is_empty() && graph.find_relation(&name, 2).is_none();
            if distinct {
                names.insert(term, name.into());
            }
            !distinct
        });
    }
    names
}
