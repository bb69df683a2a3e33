//! What to find out next.
