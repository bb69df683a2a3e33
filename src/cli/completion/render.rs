//! Completions and scores as text.

use std::fmt::Write;

use console::style;

use crate::cli::output::counted;
use crate::graph::rounded;
use crate::pb;

/// The candidates whose reasons are shown unless all are asked for.
const EXPLAINED: usize = 3;
/// The reasons shown for each fact of a list.
const LISTED_REASONS: usize = 2;

pub fn completion(response: &pb::CompleteResponse, all_reasons: bool) -> String {
    let mut text = String::new();
    if let Some(pb::Estimate { value, low, high, unit, reasons }) = &response.estimate {
        let [value, low, high] = [value, low, high].map(|&number| rounded(number));
        let estimate = format!("about {value} {unit}");
        let _ = writeln!(
            text,
            "{}, and from {low} to {high} nine times in ten",
            style(estimate.trim_end()).bold()
        );
        text += &because(reasons);
    }
    // Beside an estimate, only an exact value that is really likely is worth a line.
    let candidates = response
        .candidates
        .iter()
        .filter(|candidate| response.estimate.is_none() || candidate.probability >= 0.2);
    for (place, candidate) in candidates.enumerate() {
        let spelled = if candidate.labels == candidate.terms {
            String::new()
        } else {
            format!("  {}", candidate.terms.join(", "))
        };
        let _ = writeln!(
            text,
            "{}  {}{}",
            percent(candidate.probability),
            style(candidate.labels.join(", ")).bold(),
            style(spelled).dim()
        );
        if all_reasons || place < EXPLAINED {
            text += &because(&candidate.reasons);
        }
    }
    if response.stored > 0 {
        let stored = counted(response.stored, "stored answer is", "stored answers are");
        text += &remark(&format!(
            "{stored} left out, and the probabilities assume that there is another"
        ));
    }
    text + &remark(&response.note)
        + &caution(!response.calibrated && !response.candidates.is_empty())
}

pub fn score(response: &pb::ScoreResponse) -> String {
    if !response.unknown.is_empty() {
        return remark(&response.note);
    }
    let standing =
        if response.stored { "stored, and judged by the other facts" } else { "not stored" };
    let head = format!("{}  {standing}\n", percent(response.probability));
    head + &because(&response.reasons) + &remark(&response.note) + &caution(!response.calibrated)
}

pub fn review(facts: &[pb::ScoredFact], note: &str) -> String {
    let line = |fact: &pb::ScoredFact| {
        let shown = crate::graph::Fact::from(fact.shown.clone().unwrap_or_default());
        let reasons = &fact.reasons[..fact.reasons.len().min(LISTED_REASONS)];
        format!("{}  {}\n{}", percent(fact.probability), style(shown).bold(), because(reasons))
    };
    facts.iter().map(line).collect::<String>() + &remark(note)
}

/// Never 0% or 100%, which no prediction deserves.
fn percent(probability: f64) -> String {
    match 100.0 * probability {
        ..0.1 => "<0.1%".into(),
        percent @ ..9.95 => format!("{percent:>4.1}%"),
        percent @ ..99.5 => format!("{percent:>4.0}%"),
        _ => " >99%".into(),
    }
}

fn because(reasons: &[pb::Reason]) -> String {
    reasons.iter().map(|reason| format!("         {}\n", style(&reason.text).dim())).collect()
}

fn remark(note: &str) -> String {
    if note.is_empty() { String::new() } else { format!("Note: {note}.\n") }
}

fn caution(is_rough: bool) -> String {
    remark(if is_rough {
        "these probabilities are rough, as they have not been fitted on held-out facts"
    } else {
        ""
    })
}
