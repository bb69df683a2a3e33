//! The text of `features` and `discover`: every kind, and as many features as a person will read.

use std::collections::HashSet;

use console::{Term, measure_text_width, style, truncate_str};
use itertools::Itertools;

use crate::cli::output::{count, counted};
use crate::pb;

/// The lines that features may take before the weakest are left out.
const FEATURE_LINES: usize = 120;
/// The kinds that are listed before the smallest are left out.
const KINDS: usize = 20;
/// The values of a feature that are listed before the smallest are left out.
const VALUES: usize = 6;
/// The regularities shown under a feature that no hint explains, and under any other.
const REGULARITIES: [usize; 2] = [3, 2];
/// The width that typical members may fill where the output is not a terminal.
const WIDTH: usize = 110;
const VALUE_INDENT: &str = "      ";

pub fn listing(list: &pb::ListFeaturesResponse, all: bool) -> String {
    let all = all || list.kinds.iter().any(|kind| !kind.members.is_empty());
    let kinds = &list.kinds[..if all { list.kinds.len() } else { list.kinds.len().min(KINDS) }];
    let shown = strongest(kinds, if all { usize::MAX } else { FEATURE_LINES });

    let mut text = summary(list);
    for kind in kinds {
        text += "\n";
        text += &kind_lines(kind);
        let (features, others): (Vec<_>, Vec<_>) =
            kind.features.iter().partition(|f| shown.contains(&*f.id));
        text.extend(features.into_iter().map(|feature| feature_lines(feature, all)));
        if !others.is_empty() {
            let names =
                others.iter().map(|feature| format!("{} {}", feature.id, feature.name)).join("; ");
            text += &aside(&format!("   not shown: {names}"));
        }
    }
    if kinds.len() < list.kinds.len() {
        text += &format!(
            "\nAnd {}.\n",
            counted(list.kinds.len() - kinds.len(), "smaller kind", "smaller kinds")
        );
    }
    let in_full = |feature: &pb::Feature| {
        shown.contains(&*feature.id) && shown_values(feature, all) == feature.values.len()
    };
    let whole = kinds.len() == list.kinds.len()
        && kinds.iter().flat_map(|kind| &kind.features).all(in_full);
    let values =
        || list.kinds.iter().flat_map(|kind| &kind.features).flat_map(|feature| &feature.values);
    let hinted = values().any(|value| !value.hints.is_empty())
        || kinds.iter().any(|kind| !kind.hints.is_empty());
    let notes = [
        hinted.then_some(
            "φ is how well a hint about an entity x fits: 0 is chance, and 1 is exact.\n",
        ),
        (!whole).then_some("--all shows what is left out.\n"),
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
        lines = lines.saturating_sub(3 + 2 * feature.values.len().min(VALUES));
        room
    });
    fitting.map(|feature| feature.id.as_str()).collect()
}

fn width() -> usize {
    Term::stdout().size_checked().map_or(WIDTH, |(_, columns)| columns.into())
}

/// One faint line, cut to the width.
fn aside(line: &str) -> String {
    format!("{}\n", style(truncate_str(line, width(), "…")).dim())
}

/// `v40 name (1,200, note)`, and as many typical members as fit on the line.
pub fn heading(
    id: &str,
    name: &str,
    size: u32,
    notes: &[(bool, &str)],
    typical: &[pb::Entity],
) -> String {
    let notes: String =
        notes.iter().filter(|note| note.0).flat_map(|note| [", ", note.1]).collect();
    let start = format!("{} {} ({}{notes})", style(id).cyan(), style(name).bold(), count(size));
    let mut room = width().saturating_sub(measure_text_width(&start) + VALUE_INDENT.len());
    let fitting = typical.iter().enumerate().take_while(|(index, entity)| {
        room = room.saturating_sub(measure_text_width(&entity.label) + 2);
        *index == 0 || room > 0
    });
    let examples = fitting.map(|(_, entity)| &entity.label).join(", ");
    format!("{}\n", format!("{start}  {}", style(examples).dim()).trim_end())
}

pub fn best_hint(indent: &str, hints: &[pb::Hint]) -> Option<String> {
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
    let notes = [(kind.pinned, "pinned"), (!kind.remark.is_empty(), "no hint")];
    let mut text = heading(&kind.id, &kind.name, kind.size, &notes, &kind.typical);
    text.extend(best_hint("   ", &kind.hints));
    text.extend(members("   ", &kind.members).filter(|_| kind.features.is_empty()));
    text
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

pub fn feature_lines(feature: &pb::Feature, all: bool) -> String {
    let mut text = format!("   {}", feature_heading(feature));
    text.extend(remark(VALUE_INDENT, &feature.remark));
    let (values, smaller) = feature.values.split_at(shown_values(feature, all));
    let deeper = format!("{VALUE_INDENT}   ");
    for value in values {
        let notes = [(!value.remark.is_empty(), "no hint")];
        text += VALUE_INDENT;
        text += &heading(&value.id, &value.name, value.size, &notes, &value.typical);
        text.extend(best_hint(&deeper, &value.hints));
        text.extend(members(&deeper, &value.members));
    }
    if !smaller.is_empty() {
        let names = smaller.iter().map(|value| format!("{} {}", value.id, value.name)).join("; ");
        text += &aside(&format!("{VALUE_INDENT}{} smaller values: {names}", smaller.len()));
    }
    let explained = feature.values.iter().any(|value| !value.hints.is_empty());
    let regularities = feature.regularities.iter().take(REGULARITIES[usize::from(explained)]);
    text.extend(regularities.map(|regularity| format!("{VALUE_INDENT}• {}\n", regularity.text)));
    text
}

fn shown_values(feature: &pb::Feature, all: bool) -> usize {
    // Saying that one value is left out would take as much room as showing it.
    if all || feature.values.len() <= VALUES + 1 { feature.values.len() } else { VALUES }
}
