//! Diverse MML mixture models.
