//! The VM's side of `java.lang.foreign`: calls to C, calls from C, and closing an arena that other threads use.
//!
//! The JDK takes structs apart and chooses a register or a stack slot for each piece, so what comes here is a list of
//! primitives and their places.
//!
//! A downcall's stub is machine code made for its *shape*. It is entered like a method and has no Java frame, so the
//! stack is walked from its caller. Shapes are few and have no address of a function in them, so a stub is shared and
//! never freed, and a thread may stay in one for as long as C likes.
//!
//! An upcall's stub only has to give C an address of its own. All go on to one routine that saves the registers.
//!
//! Invariant: compiled code holds no stub's address. It loads that from the last argument of `linkToNative`.

mod arenas;

mod upcall;

use std::sync::LazyLock;

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;

pub use upcall::{Upcall, UpcallHost};

use crate::Thread;
use crate::arch::downcall;
use crate::code::stub_memory;
use crate::sync::{Mutex, rank};

/// Where an argument or a result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// These two are registers, by their numbers in the processor's encoding.
    Integer(u8),
    Vector(u8),
    /// With its offset among the arguments on the stack.
    Stack(u16),
    /// The function to call.
    Target,
    /// The address at which a result in two registers is kept.
    ReturnBuffer,
    /// The address at which `errno` is kept.
    CapturedState,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Downcall {
    /// A reference stands for two of Java's arguments: an array or null, and an offset. C gets their sum.
    pub arguments: Vec<(Kind, Storage)>,
    pub results: Vec<Storage>,
    /// Whether the thread stays running, so that no object moves. C must be quick, and make no upcall.
    pub is_critical: bool,
}

impl Downcall {
    /// The address of its stub. `None` if there is no memory for one.
    pub fn stub(self) -> Option<usize> {
        static STUBS: LazyLock<Mutex<HashMap<Downcall, usize>, rank::Client>> = LazyLock::new(Mutex::default);
        let mut stubs = STUBS.lock();
        if let Some(&known) = stubs.get(&self) {
            return Some(known);
        }
        let stub = stub_memory::add(&downcall::stub(&self, resume))?;
        stubs.insert(self, stub);
        Some(stub)
    }
}

/// C has returned, and a safepoint is wanted or under way.
extern "C" fn resume(mut t: Thread) {
    t.stopped(|| ());
    t.poll();
}
