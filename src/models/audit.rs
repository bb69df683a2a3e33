//! Checks models that another machine claims to have found.

use std::sync::Arc;

use itertools::Itertools;

use super::coding::{Coding, Scale};
use super::encoded::Encoded;
use super::factor::{Estimate, Factor};
use super::mixture::{MOST_CLASSES, Mixture};
use super::model::Model;
use super::respace::may_join;
use super::table::Table;

/// A model holds its classes and not the shares that they came from. Sharing the objects again
/// gives a length that differs by less than this share of it, and this many nits.
const TOLERANCE: (f64, f64) = (0.01, 5.0);

/// Whether a factor sends its columns in ways that the table offers.
fn is_on_offer(table: &Table, factor: &Factor) -> bool {
    let offered = |(column, coding): (usize, Coding)| {
        table.columns[column].codings().into_iter().any(|offer| match (offer, &coding) {
            (Coding::Normal(offer), &Coding::Normal(scale)) => {
                Scale { spread: scale.spread, ..offer } == scale && scale.spread > 0.0
            }
            (offer, coding) => offer == *coding,
        })
    };
    factor.columns.len() == factor.codings.len()
        && factor.members().all(offered)
        && may_join(factor.codings.iter())
}

fn is_well_formed(table: &Table, model: &Model) -> bool {
    let (space, classes) = (&model.space, &model.classes);
    let columns = space.factors.iter().flat_map(|factor| factor.columns.iter().copied());
    let sizes = model.labels.iter().counts_by(|&label| usize::from(label));
    let class_fits = |(index, class): (usize, &super::Class)| {
        sizes.get(&index) == Some(&class.size)
            && class.profile.stated.len() == space.factors.len()
            && class.profile.cells.len() == space.cells()
            && class
                .profile
                .cells
                .iter()
                .chain([&class.profile.weight])
                .all(|cell| cell.is_finite())
    };
    columns.sorted().eq(0..table.width())
        && space.factors.iter().all(|factor| is_on_offer(table, factor))
        && space.refitted(table) == *space
        && model.labels.len() == table.rows.len()
        && (sizes.len() == classes.len() && classes.len() <= MOST_CLASSES)
        && classes.iter().enumerate().all(class_fits)
        && (model.number, model.last_class) == (0, 0)
}

/// Whether some models fit a table, are in order, and have the lengths that they claim.
pub fn is_sound(table: &Arc<Table>, models: &[Model]) -> bool {
    let has_its_length = |model: &Model| {
        let data = Arc::new(Encoded::new(table.clone(), model.space.clone()));
        let classes = model.classes.iter().map(|class| &class.profile).collect_vec();
        let nits = Mixture::of_profiles(data, &classes, Estimate::Expected).nits;
        (nits - model.nits).abs() < TOLERANCE.0 * nits + TOLERANCE.1
    };
    !models.is_empty()
        && models.is_sorted_by_key(|model| model.nits)
        && models.iter().all(|model| is_well_formed(table, model) && has_its_length(model))
}
