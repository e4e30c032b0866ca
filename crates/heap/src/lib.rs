//! A generational, moving, precise collector: a copying nursery, a card table and a mark-compact old space.
//!
//! It knows nothing of Java. An object is a run of 8-byte words whose first four bytes refer to its class, which is
//! itself an object; everything else it learns through [`Model`]. Stopping threads is the caller's job.
//!
//! Internal to grimsey: this API changes without notice.

pub mod barrier;
mod bitmap;
mod heap;
mod major;
mod minor;
mod model;
mod reference;

mod sizing;
mod space;
mod verify;
mod x86_64;

pub use heap::{Collection, Config, Heap, MAX_HEAP, Taken};
pub use model::{Edges, Model, Slots, Tracer};
pub use reference::{Ref, Slot};
