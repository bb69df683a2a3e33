//! The text of `watch`.

use console::style;

use crate::cli::output::counted;
use crate::pb::{self, ChangeType};

pub fn render(page: &pb::WatchResponse, starts_update: bool) -> String {
    let early = if page.provisional { ", still searching" } else { "" };
    let heading = style(format!("Learnt from revision {}{early}", page.revision)).bold();
    let heading = starts_update.then(|| format!("{heading}\n"));
    heading
        .into_iter()
        .chain(page.changes.iter().map(change))
        .chain(page.moves.iter().map(moved))
        .collect()
}

fn change(change: &pb::ConceptChange) -> String {
    let pb::ConceptChange { id, parent, name, .. } = change;
    let size = counted(change.size, "member", "members");
    let place = if parent.is_empty() { String::new() } else { format!(" in {parent}") };
    let event = match change.r#type() {
        ChangeType::Appeared => format!("[{name}] appeared{place}, with {size}"),
        ChangeType::Gone => format!("[{name}] is gone"),
        ChangeType::Renamed => format!("is now called [{name}]"),
        ChangeType::Pinned => format!("[{name}] is pinned"),
        ChangeType::Unpinned => format!("[{name}] is no longer pinned"),
        ChangeType::Resized => format!("[{name}] now has {size}"),
        ChangeType::Unspecified => format!("[{name}] has changed"),
    };
    format!("  {} {event}\n", style(id).cyan())
}

fn moved(moved: &pb::MemberMove) -> String {
    let label = moved.entity.as_ref().map_or("", |entity| &entity.label);
    match (moved.from.as_str(), moved.to.as_str()) {
        ("", to) => format!("  {label} joined {to}\n"),
        (from, "") => format!("  {label} left {from}\n"),
        (from, to) => format!("  {label} moved from {from} to {to}\n"),
    }
}
