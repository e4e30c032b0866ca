//! Why optimised code leaves a frame to the interpreter, for people to read.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Reason {
    Null,
    Bounds,
    Receiver,
    Cast,
    Hierarchy,
    Branch,
    Unreached,
    Handler,
    Hoisted,
    Ranges,
    LongLoop,
    Declined,
    CallSite,
    Throw,
    Request,
}

/// In the order of the variants.
const NAMES: [&str; 15] = [
    "null check",
    "range check",
    "class check",
    "cast",
    "broken assumption",
    "untaken branch",
    "unreached code",
    "unused handler",
    "hoisted check",
    "loop bounds",
    "long loop",
    "declined intrinsic",
    "changed call site",
    "error to throw",
    "another thread's request",
];

/// Those of all the guards that share an exit.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Reasons(pub(crate) u16);

impl Reasons {
    pub fn add(&mut self, reason: Reason) {
        self.0 |= 1 << reason as u16;
    }
}

impl fmt::Display for Reasons {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = NAMES.into_iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|it| it.1);
        out.write_str(&names.collect::<Vec<_>>().join(" or "))
    }
}
