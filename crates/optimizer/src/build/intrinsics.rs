//! Calls that become a few nodes.

use grimsey_bytecode::Insn;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{
    Access, Cause, ClassRef, FieldRef, Intrinsic, Linked, Mark, MemoryOrder, MethodRef, Special, ThreadSlot,
};

use super::Builder;
use super::calls::Site;
use super::classes::Trait;
use crate::edit::{Condition, Editor, Step};
use crate::ir::*;

/// The most fields or elements that `clone` is spelled out for.
const MAX_CLONED: usize = 16;

/// The ordinary field that `Unsafe` is sure to mean. As an access to that, it makes the optimiser forget nothing else.
fn field_at(e: &Editor, object: Value, offset: Value, kind: Kind) -> Option<FieldRef> {
    let (offset, facts) = (e.graph.constant(offset)?, e.facts(object));
    // `Unsafe` reads any byte but zero as true.
    let is_ordinary = |field: &FieldRef| {
        let is_special = field.is_final() || field.is_liveness() || field.is_never_null();
        !is_special && kind != Kind::Boolean && matches!(field.orders().0, MemoryOrder::Plain | MemoryOrder::Volatile)
    };
    let mut fields = facts.class.filter(|_| facts.is_non_null)?.instance_fields().into_iter();
    fields.find(|field| (i64::from(field.offset()), field.kind()) == (offset, kind)).filter(is_ordinary)
}

impl Builder<'_> {
    /// `Ok` means that the call is still to be made.
    pub fn try_intrinsic(&mut self, method: MethodRef, site: &Site) -> Step {
        let result = match (method.special(), self.e.context.vm.intrinsic(method)) {
            (Some(known), _) => self.library_method(known, method, site)?,
            (None, Some(Intrinsic::Construct)) => self.construct(site.args[0])?,
            (None, Some(intrinsic)) => self.instruction_like(intrinsic, method, &site.args),
            (None, None) => None,
        };
        if result.is_some() { self.resume(site, result) } else { Ok(()) }
    }

    fn instruction_like(&mut self, intrinsic: Intrinsic, method: MethodRef, args: &[Value]) -> Option<Value> {
        let (e, ty) = (&mut self.e, Ty::of_result(method));
        Some(match intrinsic {
            Intrinsic::Getter { .. } | Intrinsic::Construct => return None,
            Intrinsic::Empty => Value::NONE,
            Intrinsic::Identity => e.coerce(args[0], ty),
            Intrinsic::GetClass => e.emit(Op::ClassOf, ty, args),
            Intrinsic::Thread(slot) => e.emit(Op::Thread(slot), ty, args),
            Intrinsic::Sqrt => e.unary(Unary::Sqrt, ty, args[0]),
            Intrinsic::Min { .. } => e.binary(Binary::Min, args[0], args[1]),
            Intrinsic::Max { .. } => e.binary(Binary::Max, args[0], args[1]),
            Intrinsic::RotateLeft { .. } => e.binary(Binary::RotateLeft, args[0], args[1]),
            Intrinsic::RotateRight { .. } => {
                let count = e.unary(Unary::Neg, Ty::Int, args[1]);
                e.binary(Binary::RotateLeft, args[0], count)
            }
            Intrinsic::LeadingZeros { .. } => e.unary(Unary::LeadingZeros, ty, args[0]),
            Intrinsic::TrailingZeros { .. } => e.unary(Unary::TrailingZeros, ty, args[0]),
            Intrinsic::MultiplyHigh => e.binary(Binary::MultiplyHigh, args[0], args[1]),
            Intrinsic::Fence(order) => e.emit(Op::Fence(order), ty, &[]),
            Intrinsic::Unsafe { access, kind, order } => {
                let op = Op::Unsafe { access, kind, order };
                if !op.is_plain_load() {
                    self.frame.shared = None;
                }
                match (access, field_at(e, args[1], args[2], kind).map(Location::Field)) {
                    (Access::Get, Some(field)) => e.emit(Op::Load(field, order), ty, &args[1..2]),
                    (Access::Put, Some(location)) => {
                        let marks_card = kind == Kind::Reference;
                        e.emit(Op::Store { location, order, marks_card }, ty, &[args[1], args[3]])
                    }
                    _ => e.emit(op, ty, &args[1..]),
                }
            }
        })
    }

    fn library_method(&mut self, known: Special, method: MethodRef, site: &Site) -> Step<Option<Value>> {
        let (args, ty, vm) = (&site.args[..], Ty::of_result(method), self.e.context.vm);
        let class = args.first().and_then(|&first| self.e.as_class(first));
        Ok(match known {
            Special::IsArray => Some(self.class_trait(args[0], Trait::IsArray)),
            Special::IsPrimitive => Some(self.class_trait(args[0], Trait::IsPrimitive)),
            Special::IsInterface => Some(self.class_trait(args[0], Trait::IsInterface)),
            Special::Superclass => Some(self.superclass(args[0], method.class())),
            Special::Modifiers => {
                self.known_modifiers(site)?;
                None
            }
            Special::IsInstance => Some(self.is_instance(args[0], args[1])),
            Special::IsAssignableFrom => self.is_assignable_from(args[0], args[1])?,
            Special::MultiplyAdd if !self.e.context.processor.fuses => None,
            Special::MultiplyAdd => Some(self.e.emit(Op::MultiplyAdd, ty, args)),
            Special::AddExact => self.exactly(Binary::Add, args)?,
            Special::SubtractExact => self.exactly(Binary::Sub, args)?,
            Special::MultiplyExact => self.exactly(Binary::Mul, args)?,
            Special::RefersTo => {
                let Some(referent) = method.special_field() else { return Ok(None) };
                self.frame.shared = None;
                let referent = self.e.emit(Op::load(Location::Field(referent)), Ty::Ref, &args[..1]);
                Some(self.e.flag(Condition::new(Test::Equal, referent, args[1])))
            }
            Special::SiteTarget => self.bet_on_target(method, args[0], MemoryOrder::Opaque)?,
            Special::VolatileSiteTarget => self.bet_on_target(method, args[0], MemoryOrder::Volatile)?,
            Special::Floor => Some(self.e.unary(Unary::Floor, ty, args[0])),
            Special::Ceil => Some(self.e.unary(Unary::Ceil, ty, args[0])),
            Special::Rint => Some(self.e.unary(Unary::Rint, ty, args[0])),
            Special::Abs => Some(self.e.unary(Unary::Abs, ty, args[0])),
            Special::BitCount => Some(self.e.unary(Unary::BitCount, ty, args[0])),
            Special::ReverseBytes => Some(self.e.unary(Unary::ReverseBytes, ty, args[0])),
            Special::FloatingMin => Some(self.e.binary(Binary::Min, args[0], args[1])),
            Special::FloatingMax => Some(self.e.binary(Binary::Max, args[0], args[1])),
            Special::Power if self.e.graph.constant(args[1]) == Some(2f64.to_bits() as i64) => {
                Some(self.e.binary(Binary::Mul, args[0], args[0]))
            }
            Special::Power => None,
            Special::CallerClass => self.inlined_caller().map(|class| self.e.class_object(class)),
            Special::Clone => self.clone_object(args[0]),
            Special::Vector(which) => self.vector_method(which, method, args)?,
            Special::ValueOf => {
                let Some((field, cache)) = self.box_parts(method) else { return Ok(None) };
                Some(self.emit_fallible(Op::Box(field), ty, &[args[0], cache]))
            }
            Special::KeepAlive => {
                self.e.keep_alive(args[0]);
                Some(Value::NONE)
            }
            Special::IsCompileConstant => Some(self.e.int(self.e.as_object(args[0]).is_some().into())),
            Special::ProfileBoolean => Some(args[0]),
            Special::CheckCustomized => self.e.as_object(args[0]).map(|_| Value::NONE),
            Special::CheckIndex | Special::CheckSession | Special::NewArray if self.is_marked(Mark::Declined) => None,
            Special::CheckSession => self.check_session(method, args[0])?,
            Special::CheckIndex => {
                self.require_natural(args[1])?;
                self.guard_for(Condition::new(Test::Below, args[0], args[1]), Cause::Blamed(Mark::Declined))?;
                Some(args[0])
            }
            Special::NewArray => {
                let Some(array) = class.and_then(|component| vm.array_class(component)) else { return Ok(None) };
                self.require_natural(args[1])?;
                Some(self.new_array(array, args[1])?)
            }
            Special::ArrayLength => {
                let facts = self.e.facts(args[0]);
                let is_array = facts.is_non_null && facts.class.is_some_and(|class| class.component().is_some());
                if is_array { Some(self.e.length(args[0])) } else { None }
            }
            Special::ArrayCopy => {
                self.copy_array(method, site)?;
                None
            }
            Special::CopyMemory => self.copy_memory(args),
            Special::SameBytes | Special::CompareLatin1 => {
                self.compare_strings(known, method, site)?;
                None
            }
            Special::LinkToNative => {
                let fields = self.e.facts(args[args.len() - 1]).exact_class().map(|class| class.instance_fields());
                if let Some(stub) = fields.unwrap_or_default().iter().find(|field| field.kind() == Kind::Long) {
                    self.call(method, Route::Stub(stub.offset()), site)?;
                }
                None
            }
            Special::InvokeBasic | Special::LinkToExact | Special::LinkToVirtual => {
                self.call_through_handle(known, site)?;
                None
            }
        })
    }

    /// `None` if the method has to be called, since it has thrown here.
    fn exactly(&mut self, op: Binary, args: &[Value]) -> Step<Option<Value>> {
        if self.is_marked(Mark::Declined) {
            return Ok(None);
        }
        self.guard_for(Condition::new(Test::Overflows(op), args[0], args[1]).not(), Cause::Blamed(Mark::Declined))?;
        Ok(Some(self.e.binary(op, args[0], args[1])))
    }

    /// `Object`'s constructor is called only for an object that may have a finalizer.
    fn construct(&mut self, object: Value) -> Step<Option<Value>> {
        let facts = self.e.facts(object);
        if let Some(class) = facts.exact_class() {
            return Ok((!class.has_finalizer()).then_some(Value::NONE));
        }
        if self.is_marked(Mark::Declined) || facts.class.is_some_and(|class| class.has_finalizer()) {
            return Ok(None);
        }
        let class = self.e.emit(Op::ClassOf, Ty::Ref, &[object]);
        let has_none = Condition::new(Test::Equal, self.class_trait(class, Trait::HasFinalizer), self.e.int(0));
        self.guard_for(has_none, Cause::Blamed(Mark::Declined))?;
        Ok(Some(Value::NONE))
    }

    /// The caller of the current method, if that asks with reason and is inlined.
    fn inlined_caller(&self) -> Option<ClassRef> {
        let mut methods = self.scopes.iter().rev().map(|scope| scope.code.method);
        methods.next().filter(|asker| asker.is_caller_sensitive())?;
        methods.find(|method| !method.is_transparent()).map(|caller| caller.class())
    }

    /// Copies a small object of a known class piece by piece, so that the copy may never have to be made.
    fn clone_object(&mut self, original: Value) -> Option<Value> {
        let class = self.e.facts(original).exact_class()?;
        let (length, pieces): (_, Vec<(Location, Option<Value>)>) = if class.component().is_some() {
            let length = self.e.length(original);
            let count = self.e.graph.constant(length).filter(|&count| count <= MAX_CLONED as i64)?;
            let location = Location::element(class.element_kind());
            (Some(length), (0..count).map(|index| (location, Some(self.e.int(index)))).collect())
        } else if class.is_plain_cloneable() {
            (None, class.instance_fields().into_iter().map(|field| (Location::Field(field), None)).collect())
        } else {
            return None;
        };
        if pieces.len() > MAX_CLONED || pieces.iter().any(|piece| !Op::load(piece.0).is_plain_load()) {
            return None;
        }
        let copy = self.emit_fallible(Op::New(class), Ty::Ref, length.as_slice());
        for (location, index) in pieces {
            let place = |object: Value| [object].into_iter().chain(index).collect::<Values>();
            let (value, mut args) =
                (self.e.emit(Op::load(location), Ty::of(location.kind()), &place(original)), place(copy));
            args.push(value);
            self.e.emit(Op::store(location), Ty::Void, &args);
        }
        if length.is_none() {
            // Some of its fields may be final.
            self.fence_constructor(copy);
        }
        Some(copy)
    }

    /// The method's own test of the owner is a branch in a program with more than one kind of arena. A guard can leave a
    /// loop, and a branch cannot.
    fn check_session(&mut self, method: MethodRef, session: Value) -> Step<Option<Value>> {
        let fields = [Kind::Reference, Kind::Int].map(|kind| self.first_field_read(method, kind));
        let [Some(owner), Some(state)] = fields.map(|field| field.map(Location::Field)) else { return Ok(None) };
        let owner = self.e.emit(Op::load(owner), Ty::Ref, &[session]);
        let is_shared = self.e.non_null(owner).not();
        if !self.e.proves(is_shared) {
            let is_own = Condition::new(Test::Equal, owner, self.e.emit(Op::Thread(ThreadSlot::Current), Ty::Ref, &[]));
            let [is_shared, is_own] = [is_shared, is_own].map(|condition| self.e.flag(condition));
            let is_forbidden = Condition::new(Test::Equal, self.e.binary(Binary::Or, is_shared, is_own), self.e.int(0));
            self.guard_for(is_forbidden.not(), Cause::Blamed(Mark::Declined))?;
        }
        let state = self.e.emit(Op::load(state), Ty::Int, &[session]);
        self.require_natural(state)?;
        Ok(Some(Value::NONE))
    }

    /// The first field of this kind that a method reads.
    fn first_field_read(&self, method: MethodRef, wanted: Kind) -> Option<FieldRef> {
        let vm = self.e.context.vm;
        let symbol = vm.bytecode(method)?.insns.iter().find_map(|insn| match *insn {
            Insn::GetField { kind, field, .. } | Insn::GetStatic { kind, field, .. } if kind == wanted => Some(field),
            _ => None,
        })?;
        if let Linked::Field(field) = vm.link(method, symbol)? { Some(field) } else { None }
    }

    pub fn require_natural(&mut self, value: Value) -> Step {
        let zero = self.e.constant(self.e.ty(value), 0);
        self.guard_for(Condition::new(Test::Less, value, zero).not(), Cause::Blamed(Mark::Declined))
    }

    /// The field of a box, and the array of shared boxes that `valueOf` reads.
    fn box_parts(&mut self, value_of: MethodRef) -> Option<(FieldRef, Value)> {
        let (vm, cache) = (self.e.context.vm, self.first_field_read(value_of, Kind::Reference)?);
        let array = vm.constant_field(vm.class_object(cache.class()), cache)?.object()?;
        Some((*value_of.class().instance_fields().first()?, self.e.object(array)))
    }
}
