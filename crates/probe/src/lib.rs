//! Shows compiled code, and where the time went. Each tool is an observer of the runtime's events.
//!
//! Internal to grimsey: this API changes without notice.

mod code_dump;
mod cpu_profile;
mod filter;
mod hot_methods;
mod jitdump;
mod output;
mod perf_map;
mod sampler;
mod trace;
mod verified_calls;
mod x86_64;

pub use code_dump::CodeDump;
pub use cpu_profile::CpuProfile;
pub use filter::{Filter, Pattern};
pub use hot_methods::HotMethods;
pub use jitdump::Jitdump;
pub use output::Output;
pub use perf_map::PerfMap;
pub use sampler::{Sampler, Sink};
pub use trace::Trace;
pub use verified_calls::VerifiedCalls;
