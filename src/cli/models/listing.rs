//! The text of `models`, and its short form for `discover`.

use console::style;
use itertools::Itertools;

use crate::cli::features::{best_hint, heading, members};
use crate::cli::output::{count, counted, table};
use crate::pb;

/// The kinds, and the classes of each one's best model, that an overview shows.
const OVERVIEW_KINDS: usize = 6;
const OVERVIEW_CLASSES: usize = 8;
/// The classes of each kind's best model that a list of all kinds shows.
const LISTED_CLASSES: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The largest classes of the largest kinds.
    Overview,
    /// The largest classes of each kind's best model, with a hint.
    All,
    /// Every class of every model, with a hint.
    Kind,
    /// Every class with its hints and statements.
    Model,
}

/// Odds of `e` to the power `nits` against 1.
pub fn odds(nits: f64) -> String {
    match nits {
        ..2.3 => format!("{:.1} to 1", nits.exp()),
        ..14.0 => format!("{} to 1", count(nits.exp().round() as u64)),
        _ => format!("e^{nits:.0} to 1"),
    }
}

pub fn model_line(model: &pb::Model) -> String {
    let standing = match (model.nits_behind > 0.0, model.classes.len()) {
        (true, _) => format!("{} against", odds(model.nits_behind)),
        (false, 1) => "the best".into(),
        (false, _) => {
            format!("the best, {} shorter than one class", count(model.nits_saved.round() as u64))
        }
    };
    let classes = counted(model.classes.len(), "class", "classes");
    let title = if model.classes.len() > 1 || model.named {
        format!("{classes} {}", model.name)
    } else {
        classes
    };
    let figures = format!("{} nits: {standing}", count(model.nits.round() as u64));
    format!("  {} {}  {}\n", style(&model.id).cyan(), style(title).bold(), style(figures).dim())
}

fn class_lines(class: &pb::ModelClass, detail: Detail) -> String {
    let indent = "         ";
    let mut text =
        format!("     {}", heading(&class.id, &class.name, class.size, &[], &class.typical));
    let hints = match detail {
        Detail::Overview => 0,
        Detail::All | Detail::Kind => 1,
        Detail::Model => class.hints.len(),
    };
    text.extend((0..hints).filter_map(|rank| best_hint(indent, &class.hints[rank..])));
    if detail == Detail::Model && !class.statements.is_empty() {
        let row = |each: &pb::Statement| {
            [&each.attribute, &each.in_class, &each.in_kind].map(String::clone)
        };
        let title = format!("states {}", counted(class.stated, "attribute", "attributes"));
        let head = [title, "in the class".into(), "in the kind".into()];
        text += &table(
            indent,
            &std::iter::once(head).chain(class.statements.iter().map(row)).collect_vec(),
        );
    }
    text.extend(members(indent, &class.members));
    text
}

fn kind_lines(models: &[pb::Model], detail: Detail) -> String {
    let first = &models[0];
    let name =
        if first.kind_name == first.kind { String::new() } else { format!(" {}", first.kind_name) };
    let sampled = if first.objects < first.size {
        format!(" ({} learnt from)", count(first.objects))
    } else {
        String::new()
    };
    let mut text = format!(
        "Models of {}{}: {}{sampled}, {}\n",
        style(&first.kind).cyan(),
        style(name).bold(),
        counted(first.size, "member", "members"),
        counted(first.attributes, "attribute", "attributes"),
    );
    let (listed, others) =
        models.split_at(if detail == Detail::Overview { 1 } else { models.len() });
    for (rank, model) in listed.iter().enumerate() {
        text += &model_line(model);
        let shown = match (detail, rank) {
            (Detail::Kind | Detail::Model, _) => model.classes.len(),
            (Detail::All, 0) => LISTED_CLASSES,
            (Detail::Overview, 0) => OVERVIEW_CLASSES,
            _ => continue,
        };
        if detail == Detail::Model {
            text.extend(model.space.iter().map(|change| format!("     {change}\n")));
        }
        let classes = model
            .classes
            .iter()
            .filter(|class| model.classes.len() > 1 || !class.members.is_empty());
        text.extend(classes.take(shown).map(|class| class_lines(class, detail)));
        if let Some(rest @ 1..) = model.classes.len().checked_sub(shown) {
            text += &format!(
                "     {}\n",
                style(format!("and {}", counted(rest, "smaller class", "smaller classes"))).dim()
            );
        }
    }
    if !others.is_empty() {
        let other = |model: &pb::Model| {
            format!(
                "{} ({}, +{} nits)",
                model.id,
                counted(model.classes.len(), "class", "classes"),
                count(model.nits_behind.round() as u64)
            )
        };
        text += &format!(
            "  {}\n",
            style(format!("Rivals: {}", others.iter().map(other).join(", "))).dim()
        );
    }
    text
}

pub fn render(list: &pb::ListModelsResponse, detail: Detail) -> String {
    let Some(first) = list.models.first() else { return format!("{}\n", list.note) };
    let with_members = first.classes.iter().any(|class| !class.members.is_empty());
    let detail = if with_members { detail.max(Detail::Kind) } else { detail };
    let kinds = list.models.chunk_by(|a, b| a.kind == b.kind).collect_vec();
    let shown = if detail == Detail::Overview { OVERVIEW_KINDS } else { kinds.len() };
    let mut text = kinds.iter().take(shown).map(|models| kind_lines(models, detail)).join("\n");
    let note = match (detail, kinds.len().saturating_sub(shown)) {
        (Detail::Model, _) | (Detail::Overview, 0) => return text,
        (Detail::Overview, rest) => format!(
            "And the models of {}; --json has them all.",
            counted(rest, "smaller kind", "smaller kinds")
        ),
        _ => "`models ID` shows more of one kind or model, and `compare ID ID` how two differ."
            .into(),
    };
    text += &format!("\n{}\n", style(note).dim());
    text
}
