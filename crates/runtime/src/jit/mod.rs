//! What the runtime does for its compilers: deciding when to compile, inline caches, call cells, installing code, and
//! telling the collector of the heap pointers that all these hold.

#[path = "x86_64.rs"]
pub mod abi;
mod call_cell;
mod code;
mod code_cache;
mod facts;
mod inline_cache;
mod install;
mod interface;
mod intrinsic;
mod perf_map;
pub(crate) mod roots;
pub(crate) mod tiering;

use std::io;

pub use call_cell::CallCell;
pub use code::Code;
pub use facts::Fact;
pub(crate) use inline_cache::Profile;
pub use inline_cache::{InlineCache, Receivers};
pub use install::Compilation;
pub use interface::*;
pub use intrinsic::{Access, Intrinsic};
pub(crate) use roots::Holdings;

use crate::Options;

pub struct Jit {
    compiler: Box<dyn Compiler>,
    thresholds: tiering::Thresholds,
    cache: code_cache::CodeCache,
    patches: call_cell::PatchQueue,
    perf_map: Option<perf_map::PerfMap>,
}

impl Jit {
    pub(crate) fn new(options: &Options, compiler: Box<dyn Compiler>) -> io::Result<Jit> {
        Ok(Jit {
            compiler,
            thresholds: tiering::Thresholds::new(options),
            cache: code_cache::CodeCache::new()?,
            patches: call_cell::PatchQueue::default(),
            perf_map: options.perf_map.then(perf_map::PerfMap::create).transpose()?,
        })
    }

    /// The compiled code that contains `pc`.
    #[inline]
    pub(crate) fn code_at(&self, pc: usize) -> Option<&'static Code> {
        self.cache.find(pc)
    }

    /// The number of changes to call cells that wait for a safepoint.
    pub fn queued_patches(&self) -> usize {
        self.patches.len()
    }

    /// Call while the world is stopped.
    pub(crate) fn apply_patches(&self) {
        self.patches.apply();
    }
}
