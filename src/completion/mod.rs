//! Completion of blanks in facts.
