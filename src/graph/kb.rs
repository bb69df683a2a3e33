//! The view of a knowledge base that learners and queries work on.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;

use super::names::{local_name, unquoted};
use super::{
    Decisions, Fact, Graph, Quantity, RelationId, Role, Schema, SchemaSettings, SlotId, TermId,
    Verdict,
};

/// Facts, with the roles of their slots and the users' decisions. Cloning is cheap.
///
/// A query may see a graph that is newer than the schema, and newer than any learnt result.
#[derive(Clone, Default)]
pub struct Kb {
    pub graph: Graph,
    pub schema: Arc<Schema>,
    pub decisions: Decisions,
}

impl Kb {
    /// A graph with no decisions and its schema worked out.
    pub fn new(graph: Graph) -> Kb {
        let decisions = Decisions::default();
        let schema = Arc::new(Schema::infer(&graph, &decisions, &SchemaSettings::default()));
        Kb { graph, schema, decisions }
    }

    pub fn role(&self, slot: SlotId) -> Role {
        self.schema.role(slot)
    }

    /// The relations to learn from: those with facts, less those that only attach a label.
    /// A longer relation may still have a slot of labels, which a learner passes over.
    pub fn evidence(&self) -> impl Iterator<Item = RelationId> {
        self.graph.relations().filter(|&id| self.is_evidence(id))
    }

    pub fn is_evidence(&self, id: RelationId) -> bool {
        let relation = self.graph.relation(id);
        let learnt = relation.slots().filter(|&slot| self.role(slot) != Role::Labels).count();
        learnt >= relation.arity.min(2)
    }

    /// The value of a term in a slot of quantities, unless it is not a finite number in the slot's unit.
    pub fn quantity(&self, slot: SlotId, term: TermId) -> Option<f64> {
        let (quantity, info) = (Quantity::parse(self.graph.text(term))?, self.schema.info(slot)?);
        (quantity.value.is_finite() && quantity.unit == info.unit).then_some(quantity.value)
    }

    /// The role of every slot, by id.
    pub fn roles(&self) -> Vec<Role> {
        self.graph.slots().map(|slot| self.role(slot)).collect()
    }

    /// The facts of the relations to learn from.
    pub fn evident_facts(&self) -> impl Iterator<Item = (RelationId, &[TermId])> {
        self.evidence().flat_map(|id| self.graph.rows(id).map(move |args| (id, args)))
    }

    /// Whether a user has said that a fact is false, or that nothing fills one of its places.
    pub fn is_refuted(&self, relation: RelationId, args: &[TermId]) -> bool {
        let verdicts = &self.decisions.verdicts;
        if verdicts.is_empty() {
            return false;
        }
        let mut fact = self.graph.spell(relation, args);
        let is_false = |fact: &Fact| verdicts.get(fact) == Some(&Verdict::False);
        is_false(&fact)
            || (0..args.len()).any(|blank| {
                let term = std::mem::take(&mut fact.args[blank]);
                let is_unfilled = is_false(&fact);
                fact.args[blank] = term;
                is_unfilled
            })
    }

    /// Whether a fact is neither stored nor refuted, and so may be offered.
    pub fn is_open(&self, relation: RelationId, args: &[TermId]) -> bool {
        !self.graph.contains(relation, args) && !self.is_refuted(relation, args)
    }

    /// A term's label, if it has one. English and untagged labels come first.
    pub fn label(&self, term: TermId) -> Option<Cow<'_, str>> {
        let foreign =
            |text: &str| text.rsplit_once("\"@").is_some_and(|(_, tag)| !tag.starts_with("en"));
        let best = self.schema.naming.iter().find_map(|&slot| {
            let (labelled, position) = self.labelled_slot(slot);
            let labels = self
                .graph
                .links_in(term, labelled)
                .map(|link| self.graph.text(link.args[position]));
            labels.min_by_key(|&text| (foreign(text), text))
        });
        best.map(unquoted)
    }

    /// How to show a term to a person: its label, or else a short form of its spelling.
    pub fn display(&self, term: TermId) -> Cow<'_, str> {
        self.label(term).unwrap_or_else(|| self.short_name(term))
    }

    pub(super) fn short_name(&self, term: TermId) -> Cow<'_, str> {
        let path = self.schema.path_names.get(&term).map(|name| Cow::Borrowed(&**name));
        path.unwrap_or_else(|| unquoted(local_name(self.graph.text(term))))
    }

    /// How to show a relation's predicate to a person.
    pub fn display_predicate(&self, relation: RelationId) -> Cow<'_, str> {
        self.display(self.graph.relation(relation).predicate)
    }

    /// How to show a fact to a person: `brother(Jennifer, James)`.
    pub fn display_fact(&self, relation: RelationId, args: &[TermId]) -> String {
        let args = args.iter().map(|&arg| self.display(arg)).join(", ");
        format!("{}({args})", self.display_predicate(relation))
    }

    /// For a slot of labels: the slot of the things labelled, and the labels' own position.
    pub(super) fn labelled_slot(&self, labels: SlotId) -> (SlotId, usize) {
        let slot = self.graph.slot(labels);
        (self.graph.relation(slot.relation).slot(1 - slot.position), slot.position)
    }
}

impl<'a> FromIterator<&'a Fact> for Kb {
    fn from_iter<I: IntoIterator<Item = &'a Fact>>(facts: I) -> Kb {
        Kb::new(Graph::from_facts(facts))
    }
}
