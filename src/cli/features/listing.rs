//! The text of `features` and `discover`: every kind, and as many features as a person will read.

use std::collections::HashSet;

use console::{Term, measure_text_width, style, truncate_str};
use itertools::Itertools;

use crate::cli::output::{count, counted};
use crate::pb;

/// The lines that features may take before the weakest are left out.
const FEATURE_LINES: usize = 120;
/// The kinds that are listed before the smallest are left out.
const KINDS: usize = 30;
/// The regularities shown under a feature that no hint explains, and under any other.
const REGULARITIES: [usize; 2] = [3, 1];
/// The width that typical members may fill where the output is not a terminal.
const WIDTH: usize = 110;

pub fn render(list: &pb::ListFeaturesResponse, all: bool) -> String {
    let all = all || list.kinds.iter().any(|kind| !kind.members.is_empty());
    let kinds = &list.kinds[..if all { list.kinds.len() } else { list.kinds.len().min(KINDS) }];
    let shown = strongest(kinds, if all { usize::MAX } else { FEATURE_LINES });

    let mut text = summary(list);
    for kind in kinds {
        text += "\n";
        text += &kind_lines(kind);
        let (features, others): (Vec<_>, Vec<_>) =
            kind.features.iter().partition(|f| shown.contains(&*f.id));
        text.extend(features.into_iter().map(feature_lines));
        if !others.is_empty() {
            let names =
                others.iter().map(|feature| format!("{} {}", feature.id, feature.name)).join("; ");
            let line = format!(
                "   {}: {names}",
                counted(others.len(), "weaker feature", "weaker features")
            );
            text += &format!("{}\n", style(truncate_str(&line, width(), "…")).dim());
        }
    }
    if kinds.len() < list.kinds.len() {
        text += &format!(
            "\nAnd {}.\n",
            counted(list.kinds.len() - kinds.len(), "smaller kind", "smaller kinds")
        );
    }
    let features: usize = list.kinds.iter().map(|kind| kind.features.len()).sum();
    let values =
        || list.kinds.iter().flat_map(|kind| &kind.features).flat_map(|feature| &feature.values);
    let hinted = values().any(|value| !value.hints.is_empty())
        || kinds.iter().any(|kind| !kind.hints.is_empty());
    let notes = [
        hinted.then_some(
            "φ is how well a hint about an entity x fits: 0 is chance, and 1 is exact.\n",
        ),
        (shown.len() < features || kinds.len() < list.kinds.len())
            .then_some("--all shows what is left out.\n"),
    ];
    let notes: String = notes.into_iter().flatten().collect();
    if notes.is_empty() { text } else { format!("{text}\n{}\n", style(notes.trim_end()).dim()) }
}

fn summary(list: &pb::ListFeaturesResponse) -> String {
    let mut text = String::new();
    if !list.kinds.is_empty() {
        let features: usize = list.kinds.iter().map(|kind| kind.features.len()).sum();
        text += &format!(
            "{} and {} state {} in {:.1} bits each, down from {:.1}.\n",
            counted(list.kinds.len(), "kind", "kinds"),
            counted(features, "feature", "features"),
            counted(list.facts, "fact", "facts"),
            list.bits_per_fact,
            list.plain_bits_per_fact,
        );
    }
    if !list.remark.is_empty() {
        text += &format!("{}\n", list.remark);
    } else if list.provisional {
        text += "The search has not ended, and hints come last: `facetry status --wait` waits for it.\n";
    }
    text
}

/// The ids of the features that fit in some lines: users' own first, and then each kind's best
/// before any kind's second, unless that saves several times as many bits.
fn strongest(kinds: &[pb::Kind], mut lines: usize) -> HashSet<&str> {
    let claims = kinds.iter().flat_map(|kind| kind.features.iter().zip(1..)).map(
        |(feature, rank): (_, i32)| {
            let chosen = feature.named || feature.pinned;
            (
                if chosen { f64::INFINITY } else { feature.bits_saved / f64::from(rank * rank) },
                feature,
            )
        },
    );
    let features = claims.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, feature)| feature);
    let fitting = features.take_while(|feature| {
        let room = lines > 0;
        lines = lines.saturating_sub(2 + 2 * feature.values.len());
        room
    });
    fitting.map(|feature| feature.id.as_str()).collect()
}

fn width() -> usize {
    Term::stdout().size_checked().map_or(WIDTH, |(_, columns)| columns.into())
}

/// `v40 name (1,200)`, and as many typical members as fit on the line.
fn heading(indent: &str, id: &str, name: &str, size: u32, typical: &[pb::Entity]) -> String {
    let start = format!("{indent}{} {} ({})", style(id).cyan(), style(name).bold(), count(size));
    let mut room = width().saturating_sub(measure_text_width(&start));
    let fitting = typical.iter().enumerate().take_while(|(index, entity)| {
        room = room.saturating_sub(measure_text_width(&entity.label) + 2);
        *index == 0 || room > 0
    });
    let examples = fitting.map(|(_, entity)| &entity.label).join(", ");
    format!("{}\n", format!("{start}  {}", style(examples).dim()).trim_end())
}

fn best_hint(indent: &str, hints: &[pb::Hint]) -> Option<String> {
    hints.first().map(|hint| {
        format!("{indent}{} {}\n", style(format!("φ {:.2}", hint.phi)).green(), hint.text)
    })
}

pub fn members(indent: &str, members: &[String]) -> Option<String> {
    (!members.is_empty()).then(|| format!("{indent}members: {}\n", members.join(", ")))
}

pub fn remark(indent: &str, remark: &str) -> Option<String> {
    (!remark.is_empty()).then(|| format!("{indent}{}\n", style(remark).yellow()))
}

fn kind_lines(kind: &pb::Kind) -> String {
    let name = format!("{}{}", kind.name, if kind.pinned { ", pinned" } else { "" });
    let first = heading("", &kind.id, &name, kind.size, &kind.typical);
    let listed = members("   ", &kind.members).filter(|_| kind.features.is_empty());
    [Some(first), best_hint("   ", &kind.hints), remark("   ", &kind.remark), listed]
        .into_iter()
        .flatten()
        .collect()
}

/// `f12 name  saves 1,200 bits`.
pub fn feature_heading(feature: &pb::Feature) -> String {
    let bits = count(feature.bits_saved.abs().round() as u64);
    let verb = if feature.bits_saved < 0.0 { "costs" } else { "saves" };
    let pinned = if feature.pinned { ", pinned" } else { "" };
    format!(
        "{} {}  {verb} {bits} bits{pinned}\n",
        style(&feature.id).cyan(),
        style(&feature.name).bold().underlined()
    )
}

pub fn feature_lines(feature: &pb::Feature) -> String {
    let mut text = format!("   {}", feature_heading(feature));
    text.extend(remark("      ", &feature.remark));
    let explained = feature.values.iter().any(|value| !value.hints.is_empty());
    for value in &feature.values {
        text += &heading("      ", &value.id, &value.name, value.size, &value.typical);
        text.extend(best_hint("         ", &value.hints));
        text.extend(remark("         ", &value.remark).filter(|_| explained));
        text.extend(members("         ", &value.members));
    }
    let regularities = feature.regularities.iter().take(REGULARITIES[usize::from(explained)]);
    text.extend(regularities.map(|regularity| format!("      • {}\n", regularity.text)));
    text
}
