//! Bytes to facts, and facts to bytes.
