//! Dense ids. They are saved with the facts, so they mean the same after a restart.

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as an index into a dense table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// An interned term or predicate name.
    TermId
}
id! {
    /// A predicate at one arity.
    RelationId
}
id! {
    /// One argument position of a relation.
    SlotId
}
