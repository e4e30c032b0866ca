//! Memory orders.
//!
//! An instruction cannot name its order, since whether a field is volatile is known only once its symbol is linked.
//! From there on, the facts about symbols and the optimiser's graph carry it, and a back end decides what it costs.

/// What other threads may see of an access, and of those around it. These are the access modes of `VarHandle`.
///
/// A fence has an order too: `Acquire` keeps earlier loads before all that follows, `Release` keeps all that is earlier
/// before later stores, and `Volatile` keeps everything in order. An `Opaque` fence binds only the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOrder {
    /// May be merged with another access, moved, or left out.
    Plain,
    /// Happens, in order with the other accesses of the same variable.
    Opaque,
    /// Later accesses stay after this load.
    Acquire,
    /// Earlier accesses stay before this store.
    Release,
    /// Acquires or releases, and all threads see all such accesses in one order.
    Volatile,
}
