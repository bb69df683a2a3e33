//! A whole graph as plain data, with its ids, for sending to another machine.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Catalog, Graph, Names, Rows};

/// The names, the facts, the revision and the churn.
type Image = (Names, Rows, u64, u64);

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.catalog().names(0..self.term_count(), 0..self.relation_count());
        let rows = self.facts().collect();
        Image::serialize(&(names, rows, self.revision(), self.churn()), serializer)
    }
}

/// Gives a graph of one layer, as [`Graph::merged`] does.
impl<'de> Deserialize<'de> for Graph {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Graph, D::Error> {
        let (names, rows, revision, churn) = Image::deserialize(deserializer)?;
        let catalog = Catalog::default();
        catalog.interner().extend(names);
        Ok(Graph::default().restamped(Arc::new(catalog), revision, churn).with_only(rows))
    }
}
