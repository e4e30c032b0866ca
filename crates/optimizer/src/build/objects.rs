//! Fields, arrays, allocation, casts and monitors.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Operands, PrimReg, RefReg, Reg, SymbolId};
use grimsey_compiler::{Cause, ClassRef, FieldRef, Linked, Mark, Service};

use super::Builder;
use super::paths::HeldLock;
use crate::edit::{Condition, Step};
use crate::ir::*;

/// A service fills longer arrays.
const MAX_FILLED: usize = 64;
/// The most inner arrays that are made without a service.
const MAX_NESTED: i64 = 20;

impl Builder<'_> {
    pub fn check_null(&mut self, value: Value) -> Step {
        let condition = self.e.non_null(value);
        self.check(condition, Service::ThrowNull, &[])
    }

    pub fn checked_reference(&mut self, reg: RefReg) -> Step<Value> {
        let value = self.reference(reg);
        self.check_null(value)?;
        Ok(value)
    }

    pub fn linked_class(&mut self, symbol: SymbolId) -> Step<ClassRef> {
        let Linked::Class(class) = self.link(symbol)? else { unreachable!("the symbol is a class") };
        Ok(class)
    }

    /// Code that is hot inside a static initialiser must work then, and be quick afterwards.
    pub fn require_initialized(&mut self, class: ClassRef) {
        if self.e.context.is_ready(class) {
            return;
        }
        let object = self.e.class_object(class);
        let is_done = Condition::about(Test::Initialized, object);
        let [done, unfinished] = self.e.branch(is_done, 0.999);
        if let Some(block) = unfinished {
            self.e.current = block;
            self.emit_throwing(Op::Service(Service::Initialize), Ty::Void, &[object]);
        }
        let blocks: Vec<BlockId> = done.into_iter().chain(unfinished.map(|_| self.e.current)).collect();
        self.e.merge(&blocks, &[]);
        // This thread may use the class from here on, whether or not it is the one that initialises it.
        self.e.assume(is_done);
    }

    /// The field, and the object or the class object that has it.
    fn field(&mut self, object: Option<RefReg>, symbol: SymbolId) -> Step<(FieldRef, Value)> {
        let Linked::Field(field) = self.link(symbol)? else { unreachable!("the symbol is a field") };
        let holder = match object {
            Some(object) => self.checked_reference(object)?,
            None => {
                self.require_initialized(field.class());
                self.e.class_object(field.class())
            }
        };
        Ok((field, holder))
    }

    pub fn get_field(&mut self, object: Option<RefReg>, symbol: SymbolId) -> Step<Value> {
        let (field, holder) = self.field(object, symbol)?;
        let load = Op::load(Location::Field(field));
        if !load.is_plain_load() {
            // Read again, it might give another value, and the interpreter would not see what the guard has.
            self.frame.shared = None;
        }
        let loaded = self.e.emit(load, Ty::of(field.kind()), &[holder]);
        self.recall_frozen(holder, field, loaded)
    }

    pub fn put_field(&mut self, object: Option<RefReg>, symbol: SymbolId, src: Reg) -> Step {
        let (field, holder) = self.field(object, symbol)?;
        let value = self.get(src, Ty::of(field.kind()));
        self.store(Location::Field(field), &[holder, value]);
        if field.kind() == Kind::Reference {
            self.note_frozen(holder, field, value);
        }
        Ok(())
    }

    fn store(&mut self, location: Location, args: &[Value]) {
        let mut args = Values::from_slice(args);
        if let Some(stored) = args.last_mut() {
            *stored = self.escaping(*stored);
        }
        let (usual, is_new) = (self.e.place, |value: Value| matches!(self.e.graph[value].op, Op::New(_) | Op::Box(_)));
        // The object may be all that escapes on this path.
        let stored = args[args.len() - 1];
        if is_new(stored) && self.e.graph[stored].block != self.e.current {
            self.e.place = self.new_place(true);
            self.e.allow_safepoint();
        }
        self.e.emit(Op::store(location), Ty::Void, &args);
        self.e.place = usual;
        // The interpreter would make the object anew.
        let is_new = matches!(self.e.graph[args[0]].op, Op::New(_));
        self.frame.shared = self.frame.shared.filter(|shared| is_new && args[0] >= shared.first_node);
    }

    fn element(&mut self, array: RefReg, index: PrimReg) -> Step<[Value; 2]> {
        let (array, index) = (self.checked_reference(array)?, self.int(index));
        let length = self.e.length(array);
        self.check(Condition::new(Test::Below, index, length), Service::ThrowBounds, &[index, length])?;
        Ok([array, index])
    }

    pub fn get_element(&mut self, kind: Kind, dst: Reg, array: RefReg, index: PrimReg) -> Step<Value> {
        let (args, natural) = (self.element(array, index)?, Ty::of(kind));
        let ty = Some(self.wanted(dst, natural)).filter(|ty| ty.bits() as usize == 8 * kind.size()).unwrap_or(natural);
        Ok(self.e.emit(Op::load(Location::element(kind)), ty, &args))
    }

    pub fn put_element(&mut self, kind: Kind, src: Reg, array: RefReg, index: PrimReg) -> Step {
        let ([array, index], natural) = (self.element(array, index)?, Ty::of(kind));
        let held = self.frame.registers[grimsey_compiler::abi::register_position(self.code().body, src)];
        let fits = held != Value::NONE && self.e.ty(held).bits() as usize == 8 * kind.size();
        let value = if fits { held } else { self.get(src, natural) };
        if kind == Kind::Reference {
            self.check(Condition::new(Test::Storable(None), array, value), Service::ThrowStore, &[value])?;
        }
        self.store(Location::element(kind), &[array, index, value]);
        Ok(())
    }

    pub fn fill_array(&mut self, array: RefReg, data: u32) -> Step {
        let (array, data) = (self.checked_reference(array)?, self.code().body.array_data[data as usize]);
        let elements = data.bytes.chunks_exact(data.element_size.into());
        let kind = match (data.element_size, self.e.facts(array).class.map(ClassRef::element_kind)) {
            (1, _) => Some(Kind::Byte),
            (2, known) => known.filter(|kind| kind.size() == 2),
            (size, _) => Some(if size == 4 { Kind::Int } else { Kind::Long }),
        };
        let (length, count) = (self.e.length(array), self.e.int(elements.len() as i64));
        self.guard_for(Condition::new(Test::Less, length, count).not(), Cause::RarePath)?;
        let (Some(kind), ..=MAX_FILLED) = (kind, elements.len()) else {
            self.emit_throwing(Op::Service(Service::FillArray), Ty::Void, &[array]);
            return Ok(());
        };
        for (bytes, index) in elements.zip(0..) {
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte));
            let args = [array, self.e.int(index), self.e.constant(Ty::of(kind), bits)];
            self.store(Location::element(kind), &args);
        }
        Ok(())
    }

    /// Where a handler might want the error, a node that fails leaves the throwing to the interpreter.
    pub fn emit_fallible(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        let state = if self.has_handlers() { Some(self.state()) } else { None };
        let value = self.emit_here(op, ty, args);
        self.e.graph[value].state = state;
        value
    }

    pub fn new_object(&mut self, symbol: SymbolId) -> Step<Value> {
        let class = self.linked_class(symbol)?;
        self.require_initialized(class);

        Ok(self.emit_fallible(Op::New(class), Ty::Ref, &[]))
    }

    pub fn new_array(&mut self, class: ClassRef, length: Value) -> Step<Value> {
        let zero = self.e.int(0);
        self.check(Condition::new(Test::Less, length, zero).not(), Service::ThrowNegativeSize, &[length])?;
        Ok(self.emit_fallible(Op::New(class), Ty::Ref, &[length]))
    }

    pub fn new_nested_array(&mut self, symbol: SymbolId, lengths: Operands) -> Step<Value> {
        let class = self.linked_class(symbol)?;
        let lengths: Values = self.code().body.operands(lengths).iter().map(|&reg| self.get(reg, Ty::Int)).collect();
        let mut outer = lengths[..lengths.len() - 1].iter().map(|&length| self.e.graph.constant(length));
        let is_small =
            outer.try_fold(1, |count, length| Some(count * length?).filter(|it| (1..=MAX_NESTED).contains(it)));
        if is_small.is_some() && !self.is_marked(Mark::Declined) {
            self.require_natural(lengths[lengths.len() - 1])?;
            return Ok(self.nest_arrays(class, &lengths));
        }
        let mut args = vec![self.e.class_object(class), self.e.constant(Ty::Long, lengths.len() as i64)];
        args.extend(lengths);
        Ok(self.emit_throwing(Op::Service(Service::AllocateNested), Ty::Ref, &args))
    }

    /// All lengths but the last are constants.
    fn nest_arrays(&mut self, class: ClassRef, lengths: &[Value]) -> Value {
        let count = self.e.graph.constant(lengths[0]).filter(|_| lengths.len() > 1).unwrap_or(0);
        // The outer one is made last, so that it is young as it is filled.
        let inner: Vec<Value> =
            (0..count).filter_map(|_| Some(self.nest_arrays(class.component()?, &lengths[1..]))).collect();
        let array = self.emit_fallible(Op::New(class), Ty::Ref, &lengths[..1]);
        for (element, index) in inner.into_iter().zip(0..) {
            let args = [array, self.e.int(index), element];
            self.e.emit(Op::store(Location::Element(Kind::Reference)), Ty::Void, &args);
        }
        array
    }

    /// `None` if the object is null, which is all that has come here as long as the class is not linked.
    fn tested_class(&mut self, object: Value, symbol: SymbolId) -> Step<Option<ClassRef>> {
        let cause = match self.e.context.vm.link(self.code().method, symbol) {
            Some(Linked::Class(class)) => return Ok(Some(class)),
            Some(_) => Cause::RarePath,
            None => Cause::Speculation,
        };
        let is_null = self.e.non_null(object).not();
        self.guard_for(is_null, cause)?;
        Ok(None)
    }

    pub fn check_cast(&mut self, object: RefReg, symbol: SymbolId) -> Step {
        let value = self.reference(object);
        let Some(class) = self.tested_class(value, symbol)? else { return Ok(()) };
        self.guard_for_next_use(object, value, class.display_offset().is_none() && !class.is_leaf())?;
        let class_object = self.e.class_object(class);
        self.check(
            Condition::about(Test::Instance(class, Null::Passes), value),
            Service::ThrowCast,
            &[value, class_object],
        )
    }

    pub fn instance_of(&mut self, object: RefReg, symbol: SymbolId) -> Step<Value> {
        let value = self.reference(object);
        Ok(match self.tested_class(value, symbol)? {
            Some(class) => self.e.flag(Condition::about(Test::Instance(class, Null::Fails), value)),
            None => self.e.int(0),
        })
    }

    pub fn lock(&mut self, object: RefReg) -> Step {
        let object = self.checked_reference(object)?;
        let is_nested = self.choices.elides_nested_locks && self.frame.locks.iter().any(|lock| lock.object == object);
        if !is_nested {
            self.emit_here(Op::Lock, Ty::Void, &[object]);
            self.frame.shared = None;
        }
        self.frame.locks.push(HeldLock { object, is_nested });
        Ok(())
    }

    pub fn unlock(&mut self, object: RefReg) -> Step {
        let object = self.checked_reference(object)?;
        match self.frame.locks.pop_if(|lock| lock.object == object) {
            Some(HeldLock { is_nested: true, .. }) => return Ok(()),
            Some(_) => {
                self.emit_here(Op::Unlock, Ty::Void, &[object]);
            }
            None => {
                self.frame.agree_on_locks(&[])?;
                match self.is_marked(Mark::Threw) {
                    true => self.emit_throwing(Op::Service(Service::Unlock), Ty::Void, &[object]),
                    false => self.emit_fallible(Op::Unlock, Ty::Void, &[object]),
                };
            }
        }
        self.frame.shared = None;
        Ok(())
    }
}
