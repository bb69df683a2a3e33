//! The text of `compare`.

use std::cmp::Reverse;

use itertools::Itertools;

use super::listing::{model_line, odds};
use crate::cli::output::{count, table};
use crate::models::percent;
use crate::pb;

/// The classes of the second model that are named for each class of the first.
const DESTINATIONS: usize = 3;

fn class_title(model: &pb::Model, id: &str) -> String {
    let class = model.classes.iter().find(|class| class.id == id);
    class.map_or_else(
        || id.into(),
        |class| format!("{id} {}", console::truncate_str(&class.name, 44, "…")),
    )
}

/// Table P as a list, which stays readable with dozens of classes.
fn overlaps(first: &pb::Model, second: &pb::Model, rows: &[pb::ContingencyRow]) -> String {
    let mut lines =
        vec![[format!("In {}", first.id), "objects".into(), format!("In {}", second.id)]];
    for (class, row) in first.classes.iter().zip(rows) {
        let cells = row.counts.iter().zip(&second.classes).filter(|&(&objects, _)| objects > 0);
        let cells = cells.sorted_by_key(|&(objects, _)| Reverse(objects)).collect_vec();
        let (named, rest) =
            cells.split_at(if cells.len() > DESTINATIONS + 1 { DESTINATIONS } else { cells.len() });
        let mut title = class_title(first, &class.id);
        for &(&objects, other) in named {
            let sign = if other.id == row.counterpart { '=' } else { '≠' };
            let destination = format!("{sign} {}", class_title(second, &other.id));
            lines.push([std::mem::take(&mut title), count(objects), destination]);
        }
        if !rest.is_empty() {
            let objects = rest.iter().map(|&(objects, _)| objects).sum::<u32>();
            lines.push([String::new(), count(objects), format!("  {} other classes", rest.len())]);
        }
    }
    table("  ", &lines)
}

pub fn render(response: &pb::CompareModelsResponse) -> String {
    let (Some(first), Some(second)) = (&response.first, &response.second) else {
        return String::new();
    };
    let favoured = if response.log_odds < 0.0 { second } else { first };
    let lambdas = |name: &str, lambdas: Option<pb::Lambdas>| {
        let pb::Lambdas { second_from_first, first_from_second } = lambdas.unwrap_or_default();
        [name.into(), format!("{second_from_first:.2}"), format!("{first_from_second:.2}")]
    };
    let direction = |to: &pb::Model, from: &pb::Model| format!("{} from {}", to.id, from.id);
    let measures = [
        ["λ (0 no help, 1 no error)".into(), direction(second, first), direction(first, second)],
        lambdas("predictions", response.predictions),
        lambdas("descriptions", response.descriptions),
    ];
    let mut text = format!(
        "{}{}The posterior odds are {} for {}.\n\n{}{}\n\n{}\n{} of {} objects are in dispute (≠).\n",
        model_line(first),
        model_line(second),
        odds(response.log_odds.abs()),
        favoured.id,
        table("  ", &measures),
        response.reading,
        overlaps(first, second, &response.rows),
        count(response.disputed),
        count(first.objects),
    );
    let dispute = |each: &pb::Dispute| {
        let placed =
            |model, class, share| format!("{} ({})", class_title(model, class), percent(share));
        [
            each.entity.as_ref().map(|entity| entity.label.clone()).unwrap_or_default(),
            placed(first, &each.first_class, each.first_membership),
            placed(second, &each.second_class, each.second_membership),
        ]
    };
    text += &table("  ", &response.disputes.iter().map(dispute).collect_vec());
    text
}
