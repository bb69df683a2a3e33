//! The text of `hints` and `describe`.

use console::style;
use itertools::Itertools;

use super::listing::{feature_heading, feature_lines, remark};
use super::members;
use crate::cli::output::{count, counted, table};
use crate::pb;

pub fn concept(response: &pb::GetHintsResponse) -> String {
    let title = format!("{} {}", style(&response.id).cyan(), style(&response.name).bold());
    let mut sections = match &response.kind {
        Some(kind) if kind.id == response.id => kind_sections(&title, kind),
        Some(kind) => kind
            .features
            .iter()
            .flat_map(|feature| part_sections(response, &title, kind, feature))
            .collect(),
        None if response.hints.is_empty() => {
            vec![format!("{title}\nNo hint describes it better than chance would.\n")]
        }
        None => vec![format!("{title}\n"), hints(&response.hints)],
    };
    if response.provisional {
        sections.push("The search has not ended, so hints are missing or out of date.\n".into());
    }
    sections.into_iter().filter(|section| !section.is_empty()).join("\n")
}

fn kind_sections(title: &str, kind: &pb::Kind) -> Vec<String> {
    let pinned = if kind.pinned { ", pinned" } else { "" };
    let size = counted(kind.size, "entity", "entities");
    let about = about(&kind.typical, &kind.remark, &kind.members);
    let features = kind.features.iter().map(|feature| feature_lines(feature, true)).collect();
    vec![format!("{title}: a kind of {size}{pinned}\n{about}"), hints(&kind.hints), features]
}

/// The sections on a feature, or on one of its values.
fn part_sections(
    response: &pb::GetHintsResponse,
    title: &str,
    kind: &pb::Kind,
    feature: &pb::Feature,
) -> Vec<String> {
    let whole = format!("{} [{}]", kind.id, kind.name);
    let mut sections = Vec::new();
    if feature.id == response.id {
        let remark = remark("", &feature.remark).unwrap_or_default();
        sections.push(format!("{}A feature of {whole}.\n{remark}", feature_heading(feature)));
    }
    for value in &feature.values {
        let share = format!("{} of {}", count(value.size), count(kind.size));
        let about = about(&value.typical, &value.remark, &value.members);
        if feature.id == response.id {
            let best: String = value.hints.iter().take(1).map(hint).collect();
            sections.push(format!(
                "{} {}: {share}\n{about}{best}",
                style(&value.id).cyan(),
                style(&value.name).bold()
            ));
        } else {
            sections.push(format!(
                "{title}: {share} in {whole}\nA value of {} [{}].\n{about}",
                feature.id, feature.name
            ));
            sections.push(hints(&value.hints));
        }
    }
    sections.push(
        feature.regularities.iter().map(|regularity| format!("• {}\n", regularity.text)).collect(),
    );
    sections.push(grid(&response.grid));
    sections
}

fn labels(entities: &[pb::Entity]) -> String {
    entities.iter().map(|entity| &entity.label).join(", ")
}

fn about(typical: &[pb::Entity], caution: &str, all: &[String]) -> String {
    let typical = (!typical.is_empty()).then(|| format!("Typical: {}\n", labels(typical)));
    [typical, members("", all), remark("", caution)].into_iter().flatten().collect()
}

fn hints(hints: &[pb::Hint]) -> String {
    hints.iter().map(hint).collect()
}

fn hint(hint: &pb::Hint) -> String {
    let mut text = format!(
        "{} {}\n       precision {:.2} ({} of {} that fit are members), recall {:.2} ({} of {} members fit)\n",
        style(format!("φ {:.2}", hint.phi)).green(),
        hint.text,
        hint.precision,
        count(hint.hits),
        count(hint.covered),
        hint.recall,
        count(hint.hits),
        count(hint.size),
    );
    let exceptions = [
        ("fit, but are not members", &hint.outsiders, hint.covered),
        ("members that do not fit", &hint.missed, hint.size),
    ];
    for (what, listed, all) in exceptions.into_iter().filter(|(_, listed, _)| !listed.is_empty()) {
        let unlisted = (all - hint.hits) as usize - listed.len();
        let more =
            if unlisted > 0 { format!(" and {} more", count(unlisted)) } else { String::new() };
        text += &format!("       {}\n", style(format!("{what}: {}{more}", labels(listed))).dim());
    }
    text
}

fn grid(cells: &[pb::GridCell]) -> String {
    let row = |cell: &pb::GridCell| {
        [
            cell.row.clone(),
            cell.column.clone(),
            count(cell.size),
            labels(&cell.typical[..cell.typical.len().min(3)]),
        ]
    };
    table("", &cells.iter().map(row).collect_vec())
}

pub fn entity(response: &pb::DescribeResponse) -> String {
    let pb::Entity { term, label } = response.entity.clone().unwrap_or_default();
    let spelled = if term == label { String::new() } else { format!(" ({term})") };
    let mut text = format!(
        "{}{spelled}, in {}\n",
        style(label).bold(),
        counted(response.facts, "fact", "facts")
    );
    text.extend(remark("", &response.remark));
    if !response.kind.is_empty() {
        text += &format!("Kind: {} {}\n", style(&response.kind).cyan(), response.kind_name);
    }
    if response.newly_placed {
        text += "It is newer than the features, and was placed from its facts just now.\n";
    }
    for (headings, memberships) in
        [(["feature", "value"], &response.values), (["model", "class"], &response.classes)]
    {
        let row = |each: &pb::Membership| {
            [
                format!("{} {}", style(&each.of).cyan(), each.of_name),
                format!("{:.2}", each.firmness),
                format!("{} {}", style(&each.id).cyan(), style(&each.name).bold()),
            ]
        };
        let headings =
            [headings[0], "firmness", headings[1]].map(|word| style(word).dim().to_string());
        if !memberships.is_empty() {
            text += &format!(
                "\n{}",
                table(
                    "  ",
                    &[headings].into_iter().chain(memberships.iter().map(row)).collect_vec()
                )
            );
        }
    }
    text
}
