//! Interpreting a call so that the program cannot tell. The interpreter runs each instruction but for loads, stores,
//! locks and calls.
//!
//! Invariant: the collector does not see a rehearsal's frames, so it is given up after any collection, before it touches
//! another object. It links nothing and initialises nothing, since that can collect in the middle of an instruction.

use foldhash::HashSet;
use grimsey_bytecode::{Insn, Operands, PrimReg, RefReg, Reg, SymbolId, Target};
use grimsey_heap::Ref;

use super::overlay::{Overlay, Site, Variable};
use crate::class::Behaviour;
use crate::exec::interpreter::{Flow, execute};
use crate::exec::operations::Context;
use crate::exec::{Frame, unwind};
use crate::link::Link;
use crate::{Dispatch, Field, Method, Obj, Thread, known, vm};

const MAX_STEPS: usize = 4_000_000;
const MAX_DEPTH: usize = 200;

pub enum Halt {
    /// The exception is pending.
    Threw(Site),
    /// What comes next could not be taken back, or could differ in the real run.
    GaveUp,
}

pub type Step<T> = Result<T, Halt>;

pub fn require(condition: bool) -> Step<()> {
    if condition { Ok(()) } else { Err(Halt::GaveUp) }
}

pub struct Rehearsal {
    pub heap: Overlay,
    /// The exceptions that the VM has made. Their contents are no part of the overlay.
    opaque: HashSet<u32>,
    collections: u64,
    steps: usize,
    depth: usize,
}

fn collections() -> u64 {
    vm().stats.minor_collections.get() + vm().stats.major_collections.get()
}

impl Rehearsal {
    pub fn new() -> Rehearsal {
        Rehearsal {
            heap: Overlay::default(),
            opaque: HashSet::default(),
            collections: collections(),
            steps: 0,
            depth: 0,
        }
    }

    /// Call after whatever can collect.
    pub fn survive(&self) -> Step<()> {
        require(collections() == self.collections)
    }

    pub fn spend(&mut self, steps: usize) -> Step<()> {
        self.steps += steps;
        require(self.steps <= MAX_STEPS)
    }

    pub fn object<'t>(&self, _: &'t Thread, bits: u64) -> Option<Obj<'t>> {
        // SAFETY: the bits are a reference of this rehearsal's, which has survived so far.
        unsafe { Obj::from_ref(Ref(bits as u32)) }
    }

    /// Returns the result, and the instruction that has returned it.
    pub fn call(&mut self, t: &mut Thread, method: &'static Method, arguments: &[u64]) -> Step<(u64, Site)> {
        let version = method.version().ok_or(Halt::GaveUp)?;
        let lowered = version.lowered().ok_or(Halt::GaveUp)?;
        require(self.depth < MAX_DEPTH && (&raw const lowered as usize) > t.stack_limit.get())?;
        let mut words = vec![0u64; version.frame_size as usize / 8];
        // SAFETY: the words are as many as the method's frame has, and outlive this one.
        let frame = unsafe { Frame::new(words.as_mut_ptr_range().end as usize, &lowered.body) };
        for (&reg, &bits) in lowered.body.parameters.iter().zip(arguments) {
            frame.set(reg, bits);
        }
        self.depth += 1;
        let outcome = self.run(t, &Context::new(version, frame));
        self.depth -= 1;
        outcome
    }

    fn run(&mut self, t: &mut Thread, context: &Context) -> Step<(u64, Site)> {
        let mut index: Target = 0;
        loop {
            self.spend(1)?;
            let site = Site { method: context.method, index };
            index = match self.step(t, context, site) {
                Ok(Flow::Next) => index + 1,
                Ok(Flow::Jump(target)) => target,
                Ok(Flow::MustBlock) => unreachable!("a rehearsal takes no lock"),
                Ok(Flow::Return(value)) => return Ok((value, site)),
                Err(Halt::Threw(origin)) => {
                    let handler = unwind::catch(t, context.version, context.frame, index);
                    self.survive().and(handler.ok_or(Halt::Threw(origin)))?
                }
                Err(Halt::GaveUp) => return Err(Halt::GaveUp),
            };
        }
    }

    fn step(&mut self, t: &mut Thread, context: &Context, site: Site) -> Step<Flow> {
        let (frame, insn) = (context.frame, &context.lowered.body.insns[site.index as usize]);
        if let Some((at, reg)) = self.accessed(t, context, insn)? {
            match insn.dst() {
                Some(_) => frame.set(reg, self.heap.read(at)),
                None => self.heap.write(at, frame.get(reg), site),
            }
            return Ok(Flow::Next);
        }
        match *insn {
            Insn::Invoke { dst, callee, arguments } => {
                if let Some(result) = self.invoke(t, context, site, callee, arguments)? {
                    if let Some(dst) = dst {
                        frame.set(dst, result);
                    }
                    return Ok(Flow::Next);
                }
            }
            Insn::MonitorEnter { object } | Insn::MonitorExit { object } if !frame.reference(object).is_null() => {
                return Ok(Flow::Next);
            }
            Insn::FillArray { array, .. } => require(self.heap.is_fresh(frame.reference(array)))?,
            Insn::New { class, .. } => require(
                matches!(linked(context, class)?, Link::Class(class) if class.is_initialized() && !class.has_finalizer),
            )?,
            Insn::CheckCast { object, .. } | Insn::InstanceOf { object, .. } if frame.reference(object).is_null() => {}
            Insn::LoadConstant { constant: id, .. }
            | Insn::NewArray { class: id, .. }
            | Insn::NewMultiArray { class: id, .. }
            | Insn::CheckCast { class: id, .. }
            | Insn::InstanceOf { class: id, .. } => _ = linked(context, id)?,
            _ => {}
        }
        let flow = execute(t, context, site.index, insn);
        self.survive()?;
        let Ok(flow) = flow else { return Err(self.thrown(t, context, site)) };
        match *insn {
            Insn::New { dst, .. } | Insn::NewArray { dst, .. } => self.heap.adopt(frame.reference(dst)),
            Insn::NewMultiArray { dst, .. } => self.adopt_nested(frame.object(t, dst), site)?,
            Insn::FillArray { array, .. } => self.note_contents(frame.object(t, array), site)?,
            _ => {}
        }
        Ok(flow)
    }

    fn thrown(&mut self, t: &Thread, context: &Context, site: Site) -> Halt {
        let insn = context.lowered.body.insns[site.index as usize];
        if !matches!(insn, Insn::Throw { exception } if !context.frame.reference(exception).is_null()) {
            self.heap.adopt(t.exception.get());
            self.opaque.insert(t.exception.get().0);
        }
        let is_exhausted = self.object(t, t.exception.get().0.into()).is_none_or(|it| known::is_exhaustion(it.class()));
        if is_exhausted { Halt::GaveUp } else { Halt::Threw(site) }
    }

    /// The variable and the register of a load or a store, unless it is about to throw.
    fn accessed<'t>(&self, t: &'t Thread, context: &Context, insn: &Insn) -> Step<Option<(Variable<'t>, Reg)>> {
        let frame = context.frame;
        let element = |array: RefReg, index: PrimReg| Variable::element(frame.object(t, array)?, frame.int(index));
        Ok(match *insn {
            Insn::GetField { dst: reg, object, field, .. } | Insn::PutField { src: reg, object, field, .. } => {
                let field = steady_field(context, field)?;
                require(!self.opaque.contains(&frame.reference(object).0))?;
                frame.object(t, object).map(|object| (Variable::field(object, field), reg))
            }
            Insn::GetStatic { dst: reg, field, .. } | Insn::PutStatic { src: reg, field, .. } => {
                let field = steady_field(context, field)?;
                require(field.class.is_initialized())?;
                Some((Variable::field(field.class.object(t), field), reg))
            }
            Insn::ArrayGet { dst, array, index, .. } => element(array, index).map(|at| (at, dst)),
            Insn::ArrayPut { src, array, index, .. } => {
                let value = if let Reg::Ref(src) = src { frame.object(t, src) } else { None };
                element(array, index).filter(|at| can_hold(at.object, value)).map(|at| (at, src))
            }
            _ => None,
        })
    }

    /// `None` for a null receiver.
    fn invoke(
        &mut self,
        t: &mut Thread,
        context: &Context,
        site: Site,
        callee: SymbolId,
        arguments: Operands,
    ) -> Step<Option<u64>> {
        let Link::Call(call) = linked(context, callee)? else { return Err(Halt::GaveUp) };
        let values = context.lowered.body.operands(arguments).iter().map(|&reg| context.frame.get(reg));
        let values: Vec<u64> = values.chain([call.appendix.to_ref().0.into()]).collect();
        let target = match call.dispatch {
            Dispatch::Static => require(call.method.class.is_initialized()).map(|()| call.method)?,
            dispatch => match self.object(t, values[0]).map(Obj::class) {
                None => return Ok(None),
                Some(_) if dispatch == Dispatch::Direct => call.method,
                Some(class) => class.select(t, call.method).map_err(|_| Halt::GaveUp)?,
            },
        };
        let behaviour = target.prepare(t).map_err(|_| Halt::GaveUp)?.behaviour;
        self.survive().and(require(!known::has_private_scratch(target)))?;
        match behaviour {
            Behaviour::Bytecode(_) => self.call(t, target, &values).map(|returned| Some(returned.0)),
            Behaviour::Rust(_) => self.call_native(t, target, &values, site).map(Some),
        }
    }

    fn adopt_nested(&mut self, array: Option<Obj>, site: Site) -> Step<()> {
        let Some(array) = array else { return Ok(()) };
        self.heap.adopt(array.to_ref());
        if array.class().component().is_some_and(|component| component.component().is_some()) {
            self.note_contents(Some(array), site)?;
            for index in 0..array.length() {
                self.adopt_nested(array.element(index), site)?;
            }
        }
        Ok(())
    }

    /// For a fresh array that has been filled directly.
    fn note_contents(&mut self, array: Option<Obj>, site: Site) -> Step<()> {
        let array = array.ok_or(Halt::GaveUp)?;
        self.spend(array.length())?;
        for at in (0..).map_while(|index| Variable::element(array, index)) {
            require(!self.heap.stores.contains_key(&(array.to_ref().0, at.offset)))?;
            self.heap.write(at, array.get_bits(at.kind, at.offset), site);
        }
        Ok(())
    }
}

pub fn can_hold(array: Obj, value: Option<Obj>) -> bool {
    value.is_none_or(|value| array.class().component().is_some_and(|component| value.class().is_subtype_of(component)))
}

fn linked(context: &Context, id: SymbolId) -> Step<Link> {
    let link = context.lowered.links.get(id);
    link.copied().filter(|link| !matches!(link, Link::Failed(_))).ok_or(Halt::GaveUp)
}

fn steady_field(context: &Context, id: SymbolId) -> Step<&'static Field> {
    match linked(context, id)? {
        Link::Field(field) if !known::is_written_by_vm(field) => Ok(field),
        _ => Err(Halt::GaveUp),
    }
}
