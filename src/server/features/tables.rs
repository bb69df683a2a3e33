//! A feature's tables and regularities, and two features crossed, as messages.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use tonic::Status;

use crate::features::{Cell, Feature, Pattern, Predicate};
use crate::graph::Kb;
use crate::interpret::{Concept, Interpreted, Regularity, by_table};
use crate::pb;
use crate::server::terms::entity;

/// The most rows given of one table, or predicates of one regularity.
const MOST: usize = 256;

fn spelled(kb: &Kb, predicate: Predicate) -> String {
    match predicate {
        Predicate::Relation(id) => kb.graph.predicate(id).into(),
        Predicate::Value(id) => id.to_string(),
    }
}

fn cells(kb: &Kb, result: &Interpreted, cells: &[Cell]) -> Vec<pb::TableCell> {
    let cell = |cell: &Cell| match *cell {
        Cell::Value(id) => pb::TableCell { id: id.to_string(), text: result.name(kb, id.into()) },
        Cell::Kind(id) => pb::TableCell { id: id.to_string(), text: result.name(kb, id.into()) },
        _ => pb::TableCell { id: String::new(), text: result.cell_text(kb, cell) },
    };
    cells.iter().map(cell).collect()
}

pub fn regularity(kb: &Kb, result: &Interpreted, regularity: &Regularity) -> pb::Regularity {
    pb::Regularity {
        text: regularity.text(kb, result),
        predicates: regularity
            .predicates
            .iter()
            .take(MOST)
            .map(|&each| spelled(kb, each))
            .collect(),
        cells: cells(kb, result, &regularity.cells),
        count: regularity.count as u32,
        of: regularity.of as u32,
    }
}

pub fn tables(
    kb: &Kb,
    result: &Interpreted,
    feature: &Feature,
    top: usize,
) -> Vec<pb::FeatureTable> {
    let row = |row: &&Pattern| pb::TableRow {
        cells: cells(kb, result, &row.cells),
        count: row.count as u32,
    };
    let table = |rows: Vec<&Pattern>| pb::FeatureTable {
        predicate: spelled(kb, rows[0].predicate),
        label: result.predicate_text(kb, rows[0].predicate),
        facts: rows.iter().map(|row| row.count as u32).sum(),
        rows: rows.iter().take(MOST).map(row).collect(),
    };
    by_table(feature, &result.features.patterns(kb, feature.id)).take(top).map(table).collect()
}

pub fn grid(
    kb: &Kb,
    rows: Concept,
    columns: Concept,
    top: usize,
) -> Result<Vec<pb::GridCell>, Status> {
    let (kind, row, column) = match (rows, columns) {
        (Concept::Feature(kind, row), Concept::Feature(other, column)) if kind.id == other.id => {
            (kind, row, column)
        }
        _ => {
            let message =
                format!("{} and {} are not two features of one kind", rows.id(), columns.id());
            return Err(Status::invalid_argument(message));
        }
    };
    let members = izip!(kind.values_held(row), kind.values_held(column), &kind.members)
        .map(|(&row, &column, &term)| {
            ((usize::from(row), usize::from(column)), (Reverse(kb.graph.degree(term)), term))
        })
        .filter(|&(_, (Reverse(degree), _))| degree > 0);
    let cells = members.into_group_map().into_iter().sorted_unstable_by_key(|&(values, _)| values);
    let cells = cells.map(|(values, members)| pb::GridCell {
        row: row.values[values.0].id.to_string(),
        column: column.values[values.1].id.to_string(),
        size: members.len() as u32,
        typical: members.into_iter().k_smallest(top).map(|(_, term)| entity(kb, term)).collect(),
    });
    Ok(cells.collect())
}
