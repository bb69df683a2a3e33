//! `status` and `slot`: the state of the daemon, and what its slots hold.

use anyhow::Result;
use console::style;
use itertools::Itertools;

use super::Context;
use super::client::Client;
use super::output::{count, counted, table};
use super::progress::{LearningBar, TICK};
use crate::{limits, pb};

/// Predicates listed as text, unless all are asked for.
const LISTED: u32 = 15;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Show counts, what each slot holds, and the progress of each learner
    Status {
        /// Return only when every learner has settled on the latest revision
        #[arg(long)]
        wait: bool,
        /// List the slots of every predicate
        #[arg(long)]
        slots: bool,
    },
    /// Say what a slot holds, where facetry has judged it wrongly
    Slot {
        predicate: String,
        /// The argument, counted from 1
        position: u32,
        role: Role,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Role {
    /// Take the override back
    Auto = pb::SlotRole::Unspecified as isize,
    Entities = pb::SlotRole::Entities as isize,
    Categories = pb::SlotRole::Categories as isize,
    Quantities = pb::SlotRole::Quantities as isize,
    Labels = pb::SlotRole::Labels as isize,
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        cx.with_client(async |client| match self {
            Verb::Status { wait, slots } => {
                let top = if slots { limits::RESULTS as u32 } else if cx.out.json { 0 } else { LISTED };
                let mut watcher = client.clone();
                let status = tokio::select! {
                    status = client.get_status(pb::GetStatusRequest { wait, top }) => status?.into_inner(),
                    Err(error) = show_progress(&mut watcher), if wait => return Err(error),
                };
                cx.out.show(&status, render)
            }
            Verb::Slot { predicate, position, role } => {
                let response = client.set_role(pb::SetRoleRequest { predicate, position, role: role as i32 }).await?;
                cx.out.show(response.get_ref(), |response| {
                    let note = if response.in_use { "" } else { " No stored fact has this slot yet." };
                    format!("Saved as revision {}.{note}\n", response.revision)
                })
            }
        })
    }
}

async fn show_progress(client: &mut Client) -> Result<()> {
    let bar = LearningBar::new();
    while !bar.is_hidden() {
        tokio::time::sleep(TICK).await;
        bar.update(
            &client
                .get_status(pb::GetStatusRequest { wait: false, top: 1 })
                .await?
                .get_ref()
                .learners,
        );
    }
    Ok(())
}

fn render(status: &pb::GetStatusResponse) -> String {
    let mut text = format!(
        "Revision {}: {}, {}, {}\n",
        status.revision,
        counted(status.facts, "fact", "facts"),
        counted(status.entities, "entity", "entities"),
        counted(status.predicate_count, "predicate", "predicates"),
    );
    if !status.write_failure.is_empty() {
        text += &format!(
            "{} {}\n",
            style("The last write was refused:").red().bold(),
            status.write_failure
        );
    }
    if status.facts == 0 {
        return text + "Add facts with `facetry ingest FILE`.\n";
    }
    if status.bits_per_fact > 0.0 {
        text += &format!("The features send them in {:.2} bits a fact.\n", status.bits_per_fact);
    }
    let learners = status
        .learners
        .iter()
        .map(|l| [l.name.clone(), format!("{:.1}", l.cpu_seconds), activity(l)]);
    let sources = status
        .sources
        .iter()
        .map(|source| [source.name.clone(), count(source.facts), String::new()]);
    text += &section(["Learner", "CPU-s", "State"], learners);
    text += &section(["Source", "Facts", ""], sources);
    text += &render_slots(&status.predicates);
    match status.predicate_count - status.predicates.len() as u64 {
        0 => text,
        more => text + &format!("and {} more; --slots lists them all\n", count(more)),
    }
}

fn activity(learner: &pb::LearnerStatus) -> String {
    if !learner.failure.is_empty() {
        format!("{} and will try again: {}", style("failed").red().bold(), learner.failure)
    } else if learner.settled {
        "settled".into()
    } else if learner.stage.is_empty() {
        "waiting for its turn".into()
    } else {
        format!("{} ({:.0}%)", learner.stage, 100.0 * learner.progress)
    }
}

/// A table of predicates with what their slots hold.
pub fn render_slots(predicates: &[pb::PredicateStatus]) -> String {
    let slot = |slot: &pb::SlotStatus| {
        let role = slot.role().as_str_name().trim_start_matches("SLOT_ROLE_").to_lowercase();
        let unit = if slot.unit.is_empty() { String::new() } else { format!(" in {}", slot.unit) };
        format!(
            "{} {role}{unit}{}",
            count(slot.distinct),
            if slot.overridden { " (as set)" } else { "" }
        )
    };
    let row = |p: &pb::PredicateStatus| {
        [count(p.facts), format!("{}({})", p.label, p.slots.iter().map(slot).join(", "))]
    };
    section(["Facts", "Predicate, and what its slots hold"], predicates.iter().map(row))
}

fn section<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = std::iter::once(header.map(|title| style(title).bold().to_string()))
        .chain(rows)
        .collect_vec();
    format!("\n{}", table("", &rows))
}
