//! A generational, moving, precise collector: a copying nursery, a card table, and an old space that is compacted in one
//! pause while it is small, and marked beside the program once it is large.
//!
//! It knows nothing of Java. An object is a run of 8-byte words whose first four bytes refer to its class, which is
//! itself an object; everything else it learns through [`Model`]. Stopping threads is the caller's job.
//!
//! Internal to grimsey: this API changes without notice.

pub mod barrier;
mod bitmap;
mod collect;
mod compact;
mod cycle;
mod heap;
#[cfg(all(test, loom))]
mod interleavings;
mod mark;
mod minor;
mod model;
mod object_map;
mod old;
mod plab;
mod pool;
mod reference;
mod sizing;
mod space;
mod tlabs;
mod verify;
mod work;
mod x86_64;

pub use collect::{Collection, Due, Step};
pub use heap::{Config, Heap, MAX_HEAP, Tuning};
pub use model::{Edges, Model, Slots, Tracer};
pub use reference::{Ref, Slot};
pub use tlabs::{TLAB_SIZE, Taken, Tlabs};
