//! Internal to grimsey: the `profile`, `profman` and `profgen` commands.

#![forbid(unsafe_code)]

pub mod profgen;
pub mod profile;
pub mod profman;
