//! Core reflection.
