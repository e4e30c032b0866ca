//! Shows compiled code, and where the time went. Each tool is an observer of the runtime's events.
//!
//! Internal to grimsey: this API changes without notice.

mod code_dump;
mod cpu_profile;
mod deoptimizations;
mod filter;
mod hot_methods;
mod jit_report;
mod jitdump;
mod output;
mod perf_map;
mod sampler;
mod trace;
mod verified_calls;
mod x86_64;

pub use code_dump::CodeDump;
pub use cpu_profile::CpuProfile;
pub use deoptimizations::Deoptimizations;
pub use filter::{Filter, Pattern};
pub use hot_methods::HotMethods;
pub use jit_report::JitReport;
pub use jitdump::Jitdump;
pub use output::Output;
pub use perf_map::PerfMap;
pub use sampler::{Sampler, Sink};
pub use trace::Trace;
pub use verified_calls::VerifiedCalls;
