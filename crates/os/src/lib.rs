//! What the VM needs of the operating system. No other crate assumes a page size or a coherent instruction cache.
//!
//! Internal to grimsey: this API changes without notice.

mod executable;
pub mod futex;
pub mod huge_pages;
mod leased_file;
mod program;
mod region;
pub mod signal;
pub mod thread;

pub use executable::ExecutableMemory;
pub use leased_file::LeasedFile;
pub use program::{own_file, program_break};
pub use region::{HUGE_PAGE, Region, fault_in_background, page_size, quarantine, release_pages};
