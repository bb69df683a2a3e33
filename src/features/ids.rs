//! The ids that users see. Each names one concept, and is never given to another.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! concept_id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// Reads an id exactly as it is displayed.
            pub fn parse(text: &str) -> Option<Self> {
                let id = Self(text.strip_prefix($prefix)?.parse().ok()?);
                (id.to_string() == text).then_some(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    };
}

concept_id! {
    /// Shown as `k3`.
    KindId, "k"
}
concept_id! {
    /// Shown as `f12`.
    FeatureId, "f"
}
concept_id! {
    /// Shown as `v40`.
    ValueId, "v"
}
