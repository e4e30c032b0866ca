//! What is known to be in the heap, so that loads can be left out, and stores to new objects need mark no card.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{ClassRef, Constant, MemoryOrder, Writes, abi, layout};

use super::Editor;
use crate::ir::*;

/// Bounds the time that each load and store takes. The oldest contents are forgotten first.
const MAX_CONTENTS: usize = 80;
/// A store to a longer array of references marks its card even if the array is new.
const MAX_PREMARKED_LENGTH: i64 = ((abi::PREMARKED_BYTES - layout::ARRAY_DATA) / 4) as i64;

#[derive(Clone, Copy, PartialEq)]
struct Content {
    location: Location,
    object: Value,
    /// For a field, the object again.
    index: Value,
    value: Value,
}

#[derive(Clone, Default)]
pub struct Memory {
    contents: Vec<Content>,
    /// The latest new object, with a bit for each four bytes that are still zero.
    untouched: Option<(Value, u64)>,
    /// An object that has been made since the last safepoint.
    young: Option<Value>,
    /// If there has been no safepoint since the entry or since tests of the code's validity, those tests.
    validated_by: Option<Values>,
}

impl Memory {
    pub fn at_entry() -> Memory {
        Memory { validated_by: Some(Values::new()), ..Memory::default() }
    }

    pub fn common<'m>(mut all: impl Iterator<Item = &'m Memory>) -> Memory {
        let mut common = all.next().cloned().unwrap_or_default();
        for other in all {
            common.contents.retain(|content| other.contents.contains(content));
            if common.untouched != other.untouched {
                common.untouched = None;
            }
            if common.young != other.young {
                common.young = None;
            }
            match (&mut common.validated_by, &other.validated_by) {
                (Some(tests), Some(more)) => {
                    for test in more {
                        if !tests.contains(test) {
                            tests.push(*test);
                        }
                    }
                }
                _ => common.validated_by = None,
            }
        }
        common
    }

    pub fn enter_loop(&mut self, may_change: impl Fn(Location) -> bool) {
        self.contents.retain(|content| !may_change(content.location));
        (self.untouched, self.young, self.validated_by) = (None, None, None);
    }

    fn add(&mut self, content: Content) {
        if self.contents.len() == MAX_CONTENTS {
            self.contents.remove(0);
        }
        self.contents.push(content);
    }
}

impl Editor<'_> {
    fn memory(&mut self) -> &mut Memory {
        &mut self.memory[self.current.index()]
    }

    /// Whether no class can have come since the code was found valid. The guards that have found so then stand for more
    /// than their own object, which a null operand says, and must stay where they are.
    pub(super) fn rely_on_validity(&mut self) -> bool {
        let (Some(guards), null) = (self.memory().validated_by.clone(), self.null()) else { return false };
        for guard in guards {
            self.graph[guard].args.fill(null);
        }
        true
    }

    /// Forgets what a safepoint would change, and a later pass could not put back.
    pub fn allow_safepoint(&mut self) {
        let memory = self.memory();
        memory.contents.retain(|content| !content.location.is_liveness());
        memory.validated_by = None;
    }

    pub(super) fn note_validated(&mut self, guard: Value) {
        self.memory().validated_by = Some(Values::from_slice(&[guard]));
    }

    /// For any node but a store.
    pub(super) fn note_effects(&mut self, value: Value) {
        let (op, length) = (self.graph[value].op, self.graph[value].args.first().copied());
        let is_small =
            matches!(op, Op::New(_)) && length.is_none_or(|length| self.facts(length).high <= MAX_PREMARKED_LENGTH);
        let (memory, change) = (self.memory(), op.change());
        if change != Change::Nothing {
            memory.contents.retain(|content| !change.touches(content.location));
            memory.untouched = memory.untouched.filter(|_| change == Change::Liveness);
        }
        if op.is_safepoint() {
            (memory.young, memory.validated_by) = (is_small.then_some(value), None);
        }
        if matches!(op, Op::New(_)) {
            memory.untouched = Some((value, u64::MAX));
        }
    }

    /// The bit of [`Memory::untouched`] at which a place starts.
    fn word_bit(&self, location: Location, index: Value) -> Option<u64> {
        let index = if matches!(location, Location::Field(_)) { 0 } else { self.graph.constant(index)? };
        1u64.checked_shl((location.offset(index) / 4).try_into().ok()?)
    }

    fn is_untouched(&self, location: Location, object: Value, index: Value) -> bool {
        let untouched = self.memory[self.current.index()].untouched.filter(|untouched| untouched.0 == object);
        untouched.zip(self.word_bit(location, index)).is_some_and(|((_, words), bit)| words & bit != 0)
    }

    pub(super) fn load(&mut self, location: Location, order: MemoryOrder, ty: Ty, args: &[Value]) -> Value {
        let (object, index) = (args[0], args[args.len() - 1]);
        if let Some(known) = self.recall_content(location, order, ty, object, index) {
            // Whatever has shown the array's class says more of the element than its source did.
            self.graph[known].is_narrowed |= location == Location::Element(Kind::Reference);
            return self.coerce(known, ty);
        }
        let facts = match location {
            Location::Field(field) if ty == Ty::Ref => {
                Facts { is_non_null: field.is_never_null(), ..self.context.declared(field.class(), field.descriptor()) }
            }
            Location::Element(Kind::Reference) => {
                Facts::instance(self.facts(object).class.and_then(|class| class.component()))
            }
            _ if ty.is_integer() => Facts::of_kind(location.kind()),
            _ => Facts::any(ty),
        };
        let value = self.append(Op::Load(location, order), ty, args, facts);
        if order == MemoryOrder::Plain {
            self.memory().add(Content { location, object, index, value });
        } else {
            self.note_effects(value);
        }
        value
    }

    fn recall_content(
        &mut self,
        location: Location,
        order: MemoryOrder,
        ty: Ty,
        object: Value,
        index: Value,
    ) -> Option<Value> {
        let is_it =
            |content: &&Content| (content.object, content.index) == (object, index) && content.location == location;
        if let (MemoryOrder::Plain, Some(content)) = (order, self.memory().contents.iter().rfind(is_it)) {
            return Some(content.value);
        }
        let constant = match (self.graph[object].op, location) {
            (Op::Box(own), Location::Field(field)) if own == field => return Some(self.graph[object].args[0]),
            (Op::Object(holder), Location::Field(field)) => self.context.vm.constant_field(holder, field)?,
            (Op::Object(array), Location::Element(kind)) => {
                self.context.vm.constant_element(array, kind, self.graph.constant(index)?)?
            }
            _ if order == MemoryOrder::Plain && self.is_untouched(location, object, index) => Constant::Bits(0),
            _ => return None,
        };
        Some(self.known(ty, constant))
    }

    /// Gives [`Value::NONE`] for a store that would change nothing.
    pub(super) fn store(&mut self, location: Location, order: MemoryOrder, args: &[Value]) -> Value {
        let (object, index, value) = (args[0], args[args.len() - 2], args[args.len() - 1]);
        let is_zero = self.graph.constant(value) == Some(0);
        if is_zero && order == MemoryOrder::Plain && self.is_untouched(location, object, index) {
            // The next new object ends what is known of this one's zeros.
            self.memory().add(Content { location, object, index, value });
            return Value::NONE;
        }
        let mut memory = std::mem::take(self.memory());
        let marks_card = location.kind() == Kind::Reference && !is_zero && memory.young != Some(object);
        let mut args = Values::from_slice(args);
        if let Some(last) = args.last_mut() {
            *last = self.uncut(value, location.kind());
        }
        let store = self.append(Op::Store { location, order, marks_card }, Ty::Void, &args, Facts::any(Ty::Void));
        memory.contents.retain(|content| {
            let are_apart = matches!(location, Location::Element(_)) && self.differ(content.index, index);
            !content.location.overlaps(location) || are_apart || self.are_distinct(content.object, object)
        });
        if let Some((new, words)) = memory.untouched.filter(|&(new, _)| !self.are_distinct(new, object)) {
            memory.untouched = self.word_bit(location, index).map(|bit| (new, words & !bit));
        }
        if order == MemoryOrder::Plain {
            memory.add(Content { location, object, index, value: self.narrow(value, location.kind()) });
        }
        *self.memory() = memory;
        store
    }

    /// What `Unsafe` can write through this object or null, if that is no field.
    pub(super) fn reach_of_raw_store(&self, kind: Kind, object: Value) -> Option<Writes> {
        let component = self.facts(object).class.and_then(|class| class.component());
        match kind {
            Kind::Reference => None,
            _ if self.graph.constant(object).is_some() => Some(Writes::Nothing),
            _ => component.is_some_and(ClassRef::is_primitive).then_some(Writes::PrimitiveArrays),
        }
    }

    /// A store cuts its value down by itself.
    fn uncut(&self, value: Value, kind: Kind) -> Value {
        let node = &self.graph[value];
        match (node.op, kind.size()) {
            (Op::Unary(Unary::ToByte), 1) | (Op::Unary(Unary::ToShort), 2) => node.args[0],
            (Op::Binary(Binary::And), size @ (1 | 2))
                if self.graph.constant(node.args[1]) == Some((1 << (8 * size)) - 1) =>
            {
                node.args[0]
            }
            _ => value,
        }
    }

    fn differ(&self, a: Value, b: Value) -> bool {
        let ((base_a, plus_a), (base_b, plus_b)) = (self.graph.split_sum(a), self.graph.split_sum(b));
        let (x, y) = (self.graph[a].facts, self.graph[b].facts);
        (base_a == base_b && plus_a != plus_b) || x.high < y.low || y.high < x.low
    }
}
