//! `features`, `hints`, `describe`, `name`, `pin` and `watch`.

mod detail;
mod listing;
mod updates;

use anyhow::Result;

pub use listing::{best_hint, heading, listing, members};

use super::Context;
use crate::pb;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Show the kinds of things, their features and values, and what each means
    Features {
        /// Show only this kind, such as k3, in full
        kind: Option<String>,
        /// Show every feature, and not only the strongest
        #[arg(long)]
        all: bool,
        /// List every member of each kind and value
        #[arg(long)]
        members: bool,
    },
    /// Explain one kind, feature, value or class: all its hints, with counts and exceptions
    Hints {
        /// Such as k3, f12, v40 or m7.2
        id: String,
        /// How many typical members and regularities to show
        #[arg(long, value_name = "K", default_value_t = 10)]
        top: u32,
        /// List every member
        #[arg(long)]
        members: bool,
        /// Count a feature's values against those of another feature of its kind
        #[arg(long, value_name = "FEATURE")]
        cross: Option<String>,
    },
    /// Show one entity's kind and values, and how firmly it holds each
    Describe {
        /// A term, or its label
        term: String,
    },
    /// Give a kind, feature, value, model or class a lasting name
    Name {
        id: String,
        #[arg(required_unless_present = "undo")]
        text: Option<String>,
        /// Go back to the automatic name
        #[arg(long, conflicts_with = "text")]
        undo: bool,
    },
    /// Make a feature or a kind keep its members; new entities still join it
    Pin {
        id: String,
        /// Let it change again
        #[arg(long)]
        undo: bool,
    },
    /// Print what changes among the kinds, features, values and their members, until interrupted
    Watch {
        /// Start with everything that exists now
        #[arg(long)]
        from_start: bool,
        /// Leave out the entities that move
        #[arg(long)]
        concepts_only: bool,
        /// Also follow the early results of a search that has not ended
        #[arg(long)]
        provisional: bool,
    },
}

impl Verb {
    pub fn run(self, cx: &Context) -> Result<()> {
        cx.with_client(async |client| match self {
            Verb::Features { kind, all, members } => {
                let all = all || kind.is_some();
                let request = pb::ListFeaturesRequest { members, kind: kind.unwrap_or_default() };
                cx.out
                    .show(client.list_features(request).await?.get_ref(), |list| listing(list, all))
            }
            Verb::Hints { id, top, members, cross } => {
                let request = pb::GetHintsRequest {
                    id,
                    members,
                    top,
                    crossed_with: cross.unwrap_or_default(),
                };
                cx.out.show(client.get_hints(request).await?.get_ref(), detail::concept)
            }
            Verb::Describe { term } => cx.out.show(
                client.describe(pb::DescribeRequest { term }).await?.get_ref(),
                detail::entity,
            ),
            Verb::Name { id, text, .. } => {
                let response =
                    client.name(pb::NameRequest { id, name: text.unwrap_or_default() }).await?;
                cx.out.show(response.get_ref(), |saved| {
                    format!("Saved as revision {}.\n", saved.revision)
                })
            }
            Verb::Pin { id, undo } => {
                let effect =
                    if undo { "may change again" } else { "keeps its members from now on" };
                cx.out.show(client.pin(pb::PinRequest { id, undo }).await?.get_ref(), |saved| {
                    format!("{} {effect}. Saved as revision {}.\n", saved.id, saved.revision)
                })
            }
            Verb::Watch { from_start, concepts_only, provisional } => {
                let request = pb::WatchRequest { from_start, concepts_only, provisional };
                let mut pages = client.watch(request).await?.into_inner();
                let mut starts_update = true;
                while let Some(page) = pages.message().await? {
                    cx.out.show(&page, |page| updates::render(page, starts_update))?;
                    starts_update = !page.more;
                }
                Ok(())
            }
        })
    }
}
