//! The tools that show a run to profilers and to people, on the programs in `tests/tools`.

#[path = "../support/mod.rs"]
mod support;

mod agent;
mod attach;
mod beans;
mod debugger;
mod fixtures;
mod instrument;
mod probes;
mod self_verify;
