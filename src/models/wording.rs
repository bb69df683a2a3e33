//! Attributes, their values and their distributions in words.

use itertools::Itertools;

use super::attributes::{Attribute, Values};
use super::coding::{Coding, Warp};
use super::distribution::Density;
use super::factor::Marginal;
use super::model::{Archive, Model};
use crate::graph::{Kb, rounded};

/// An attribute for which a class has its own distribution.
#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub column: usize,
    pub mark: Mark,
    /// The attribute with the state that marks the class, such as `occupation: singer`.
    pub subject: String,
    pub in_class: String,
    pub in_kind: String,
    /// Of the kind's distribution from the class's, in nits.
    pub divergence: f64,
}

/// What sets a class apart in one attribute.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    State(usize),
    AtLeast(f64),
    AtMost(f64),
}

/// A probability as a percentage that is never rounded to certainty.
pub fn percent(share: f64) -> String {
    match (100.0 * share).round() {
        ..1.0 => "<1%".into(),
        100.0.. => ">99%".into(),
        whole => format!("{whole}%"),
    }
}

impl Model {
    /// The middle four fifths of a quantity's density, cut to the range of the known values.
    pub fn interval(&self, column: usize, density: &Density) -> String {
        let (low, high) = self.space.coding(column).bounds();
        let end = |share| rounded(density.quantile(share).clamp(low, high));
        [0.1, 0.9].map(end).iter().dedup().join(" to ")
    }
}

impl Attribute {
    /// The fact that the attribute is about, such as `member of(Peru, _)`.
    pub fn pattern(&self, kb: &Kb, entity: &str, value: &str) -> String {
        let slot = kb.graph.slot(self.slot);
        let mut args = vec!["_"; kb.graph.relation(slot.relation).arity];
        args[slot.position] = entity;
        if let Some(to) = self.to() {
            args[kb.graph.slot(to).position] = value;
        }
        format!("{}({})", kb.display_predicate(slot.relation), args.join(", "))
    }

    /// The predicate, if the attribute reads as a column of a table: the entity first, then its value.
    pub fn heading(&self, kb: &Kb) -> Option<String> {
        let slot = kb.graph.slot(self.slot);
        let plain = slot.position == 0 && kb.graph.relation(slot.relation).arity == 2;
        plain.then(|| kb.display_predicate(slot.relation).into())
    }

    fn with_value(&self, kb: &Kb, value: &str) -> String {
        self.heading(kb)
            .map_or_else(|| self.pattern(kb, "x", value), |heading| format!("{heading}: {value}"))
    }

    pub fn name(&self, kb: &Kb) -> String {
        match self.values {
            Values::Present => {
                self.with_value(kb, if self.heading(kb).is_some() { "any" } else { "_" })
            }
            Values::Constant { term, .. } => self.with_value(kb, &kb.display(term)),
            _ => self.heading(kb).unwrap_or_else(|| self.pattern(kb, "x", "?")),
        }
    }

    /// One of its states alone.
    pub fn state_name(&self, kb: &Kb, state: usize) -> String {
        match &self.values {
            Values::States { terms, .. } => {
                terms.get(state).map_or("a rare value".into(), |&term| kb.display(term).into())
            }
            _ => if state == 1 { "yes" } else { "no" }.into(),
        }
    }

    /// What it is to have a mark, such as `legs: 4` or `not occupation: singer`.
    pub fn condition(&self, kb: &Kb, mark: Mark) -> String {
        match (mark, &self.values) {
            (Mark::AtLeast(value), _) => self.with_value(kb, &format!("≥ {}", rounded(value))),
            (Mark::AtMost(value), _) => self.with_value(kb, &format!("≤ {}", rounded(value))),
            (Mark::State(state), Values::States { .. }) => {
                self.with_value(kb, &self.state_name(kb, state))
            }
            (Mark::State(1), _) => self.name(kb),
            (Mark::State(_), Values::Present) if self.heading(kb).is_some() => {
                self.with_value(kb, "none")
            }
            (Mark::State(_), _) => format!("not {}", self.name(kb)),
        }
    }
}

impl Archive {
    /// The attributes that a class states, those that say most about it first.
    pub fn statements(
        &self,
        kb: &Kb,
        model: &Model,
        class: usize,
    ) -> impl Iterator<Item = Statement> {
        let profile = &model.classes[class].profile;
        let said = |(column, own, population): (usize, Marginal, Marginal)| {
            (
                model.space.known(profile, column) * own.divergence(&population),
                column,
                own,
                population,
            )
        };
        let ranked =
            model.space.statements(profile).map(said).sorted_by(|a, b| b.0.total_cmp(&a.0));
        ranked.map(move |(_, column, own, population)| {
            let (attribute, coding) = (&self.attributes[column], model.space.coding(column));
            let (mark, subject, [in_class, in_kind]) = match (coding, &own, &population) {
                (Coding::States(_), Marginal::States(own), Marginal::States(all)) => {
                    let excess = |state: usize| own[state] - all[state];
                    let state = (0..own.len())
                        .max_by(|&a, &b| excess(a).total_cmp(&excess(b)))
                        .unwrap_or(0);
                    let mark = Mark::State(state);
                    (mark, attribute.condition(kb, mark), [own[state], all[state]].map(percent))
                }
                _ => {
                    let densities =
                        [&own, &population].map(|marginal| Density::of(coding, marginal));
                    let [own, all] = [0, 1].map(|side| densities[side].quantile(0.5));
                    let mark =
                        if own > all { Mark::AtLeast } else { Mark::AtMost }(own.midpoint(all));
                    (
                        mark,
                        attribute.name(kb),
                        densities.map(|density| model.interval(column, &density)),
                    )
                }
            };
            Statement {
                column,
                mark,
                subject,
                in_class,
                in_kind,
                divergence: own.divergence(&population),
            }
        })
    }

    /// How a model's space differs from the one where each attribute stands alone and each quantity
    /// is normal.
    pub fn space_changes(&self, kb: &Kb, model: &Model) -> Vec<String> {
        let names = |columns: &[usize]| {
            columns.iter().map(|&column| self.attributes[column].name(kb)).join(" × ")
        };
        let joins = model.space.factors.iter().filter(|factor| factor.columns.len() > 1);
        let joins = joins.map(|factor| format!("joined: {}", names(&factor.columns)));
        let recoded = (0..self.attributes.len()).filter_map(|column| {
            let form = match model.space.coding(column) {
                Coding::Values(_) | Coding::Bins { .. } => "discrete",
                Coding::Normal(scale) if scale.warp == Warp::Log => "log-normal",
                Coding::Normal(scale) if scale.warp == Warp::Root => "normal in its cube root",
                Coding::Normal(_) | Coding::States(_) => return None,
            };
            Some(format!("{form}: {}", names(&[column])))
        });
        joins.chain(recoded).collect()
    }
}
