//! Kinds and their orthogonal features (MDL/OC).
