//! Descriptions of sets of entities in the predicates of the KB.
