//! Checks the types of references in a lowered method, for DEX and class files alike.
//!
//! # Goals
//!
//! The tiers read a field at a fixed offset with no test of the object's class, so wrong bytecode must become a
//! `VerifyError` before it can become a stray load. Lowering has already put primitives and references in separate
//! banks of registers; what is left is to show that each reference has the class that its use needs. That happens at a
//! method's first call, as part of every program's start-up, so it has to be cheap.
//!
//! 1. [`flow`] finds the [`values`] that each reference register may hold. A value is named by its source, and where
//!    paths meet only the inputs are noted, so a dead register costs next to nothing.
//! 2. [`rules`] says what each instruction demands of its operands.
//! 3. [`demands`] follows each demand back to the sources, and compares names.
//!
//! # Invariants
//!
//! - **Verifying loads no class, and so runs no Java.** What names alone cannot settle is an [`Assumption`], which the
//!   caller judges. If it cannot yet, it gets an [`OpenAssumption`], and must check that when the source's symbol is
//!   linked: until then no such object can be in the method.
//! - **A tier may trust** that a value has the class that a descriptor gives it, and that a receiver has the class that
//!   *declares* the member.
//! - **A tier may not trust** an interface type, an array of one, or the range of a `boolean`, `byte`, `char` or `short`
//!   in a register. As on HotSpot and ART, any object may pass for an interface; calls and array stores check that when
//!   they run.
//! - **No method takes long.** Work that may grow faster than the method is counted against a budget.
//!
//! # Roads not taken
//!
//! - *Merging paths into a common superclass,* as the JVM specification's type inference does. Finding that class
//!   means loading the others, which runs the program's class loaders.
//! - *Checking stack maps.* Old class files and DEX have none, and they describe the code before it was lowered.
//! - *A verifier for each format.* The lowered code is what runs, so checking it covers both. Nor is DEX first turned
//!   into JVM bytecode, which would lose large methods, untyped zeros and ART's looser rules.

mod demands;
mod flow;
mod monitors;
mod patch;
mod rules;
mod subroutines;
mod values;

use std::cell::Cell;

use crate::{Body, ClassDef, Error, Format, MethodDef, Name, Result, Symbol, SymbolId, Target, access, descriptor};
use demands::Pending;
use flow::Blocks;
use values::{Graph, Value};

/// The method that a body belongs to.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub format: Format,
    pub class: Name<'a>,
    pub superclass: Option<Name<'a>>,
    pub method: MethodDef<'a>,
}

impl<'a> Subject<'a> {
    pub fn of(class: &ClassDef<'a>, method: usize) -> Subject<'a> {
        Subject { format: class.format, class: class.name, superclass: class.superclass, method: class.methods[method] }
    }
}

/// The method is sound if `to` is an interface, or a superclass of `from` or of `tested`. None of them is an array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assumption<'a> {
    pub from: Name<'a>,
    /// A class that an `instance-of` has shown the value to have as well.
    pub tested: Option<Name<'a>>,
    pub to: Name<'a>,
    /// The field or method that the value is the receiver of, where ART's rules for that are looser.
    pub user: Option<&'a Symbol<'a>>,
    /// Where the value is used.
    pub pc: u32,
}

impl Assumption<'_> {
    /// The error for when it does not hold.
    pub fn refusal(&self) -> Error {
        Error::Verify { pc: self.pc, cause: demands::mismatch(self.from, self.to) }
    }
}

/// An assumption that has to be checked when its source is linked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OpenAssumption {
    /// No object that it is about is in the method until this symbol is linked.
    pub source: SymbolId,
    from: Box<[u8]>,
    tested: Option<Box<[u8]>>,
    to: Box<[u8]>,
    user: Option<SymbolId>,
    pc: u32,
}

impl OpenAssumption {
    pub fn get<'s>(&'s self, body: &'s Body) -> Assumption<'s> {
        let user = self.user.map(|id| &body.symbols[usize::from(id.0)]);
        Assumption { from: &self.from, tested: self.tested.as_deref(), to: &self.to, user, pc: self.pc }
    }
}

/// The working tables, which a thread reuses from one method to the next.
#[derive(Default)]
struct Scratch {
    /// The value of each reference register, and then of `this` in a constructor.
    registers: Vec<Value>,
    blocks: Blocks,
    graph: Graph,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

struct Verifier<'v, 'a> {
    body: &'v Body<'a>,
    subject: Subject<'a>,
    registers: &'v mut Vec<Value>,
    blocks: &'v mut Blocks,
    graph: &'v mut Graph,
    /// The type of each parameter, the receiver first.
    parameters: Vec<Name<'a>>,
    /// The instruction being checked.
    index: Target,
    /// Counts the changes to `registers`.
    version: u64,
    /// What is left of the work that may grow faster than the method does.
    budget: usize,
    pending: Vec<Pending<'v>>,
    /// Says whether an assumption is known to hold or to fail.
    judge: &'v mut dyn FnMut(&Assumption) -> Option<bool>,
    open: Vec<OpenAssumption>,
    /// Each `bastore`, and whether an array that it meets is a `boolean[]`.
    byte_stores: Vec<(Target, bool)>,
}

/// Checks `body`, makes its stores into a `boolean[]` keep one bit, and holds it to structured locking.
///
/// `judge` says whether an assumption is known to hold or to fail. Returns the others, in the order of their sources.
pub fn method<'a>(
    body: &mut Body<'a>,
    subject: Subject<'a>,
    judge: &mut dyn FnMut(&Assumption) -> Option<bool>,
) -> Result<Vec<OpenAssumption>> {
    // While a thread exits, its scratch may be gone already.
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let Scratch { registers, blocks, graph } = &mut *scratch;
    let receiver = (subject.method.flags & access::STATIC == 0).then_some(subject.class);
    let mut parameters = Vec::with_capacity(body.parameters.len());
    parameters.extend(
        receiver.into_iter().chain(descriptor::parameters(subject.method.descriptor).map(descriptor::class_name)),
    );
    let mut verifier = Verifier {
        body,
        subject,
        registers,
        blocks,
        graph,
        parameters,
        index: 0,
        version: 0,
        budget: 1 << 27,
        pending: Vec::new(),
        judge,
        open: Vec::new(),
        byte_stores: Vec::new(),
    };
    let outcome = verifier.follow_control().and_then(|()| verifier.settle_pending());
    let Verifier { mut open, byte_stores, .. } = verifier;
    let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    outcome?;
    body.mask_stores(byte_stores)?;
    open.sort_unstable();
    open.dedup_by(|a, b| {
        (a.source, &a.from, &a.tested, &a.to, a.user) == (b.source, &b.from, &b.tested, &b.to, b.user)
    });
    if open.last().is_some_and(|last| usize::from(last.source.0) == body.symbols.len()) {
        body.link_on_entry(subject.class)?;
    }
    body.enforce_structured_locking()?;
    Ok(open)
}

impl Verifier<'_, '_> {
    fn is_dex(&self) -> bool {
        self.subject.format == Format::Dex
    }

    #[cold]
    fn refuse(&self, cause: impl ToString) -> Error {
        Error::Verify { pc: self.body.pcs[self.index as usize], cause: cause.to_string() }
    }

    #[inline]
    fn spend(&mut self, units: usize) -> Result<()> {
        let left = self.budget.checked_sub(units);
        self.budget = left.ok_or_else(|| self.refuse("the method's control flow is too complex to analyse"))?;
        Ok(())
    }
}
