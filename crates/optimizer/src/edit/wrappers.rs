//! Between the objects of the Vector API and the vectors that they hold.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{ClassRef, FieldRef, VectorShape, VectorSort, layout};

use super::Editor;
use crate::context::Context;
use crate::ir::*;

/// A class of vectors, masks or shuffles.
#[derive(Clone, Copy, PartialEq)]
pub struct Wrapper {
    pub class: ClassRef,
    pub shape: VectorShape,
    /// Its one field, and the class of the array in that.
    pub field: FieldRef,
    pub array: ClassRef,
}

impl Wrapper {
    /// `None` too unless the code can make its instances.
    pub fn of(context: &Context, class: ClassRef) -> Option<Wrapper> {
        let shape = class.vector_shape().filter(|_| context.processor.has_vectors)?;
        let descriptor = match shape.element() {
            Kind::Boolean => b"[Z",
            Kind::Byte => b"[B",
            Kind::Short => b"[S",
            Kind::Int => b"[I",
            Kind::Long => b"[J",
            Kind::Float => b"[F",
            _ => b"[D",
        };
        let (field, array) = (*class.instance_fields().first()?, context.declared(class, descriptor).class?);
        context.is_ready(class).then_some(Wrapper { class, shape, field, array })
    }

    /// For the class of a `Wrap` or an `Unwrap`.
    pub fn known(context: &Context, class: ClassRef) -> Wrapper {
        Wrapper::of(context, class).expect("building has checked the class")
    }

    /// Its elements and their padding, in bytes.
    pub fn padded_size(self) -> u8 {
        self.shape.stored_size().next_multiple_of(8)
    }
}

impl Editor<'_> {
    /// The object is of just that class.
    pub fn unwrap(&mut self, wrapper: Wrapper, object: Value) -> Value {
        if let Op::Wrap(_) = self.graph[object].op {
            return self.graph[object].args[0];
        }
        let elements = self.emit(Op::Unwrap(wrapper.class), Ty::Packed, &[object]);
        self.elements_to_lanes(wrapper.shape, elements)
    }

    pub fn elements_to_lanes(&mut self, shape: VectorShape, elements: Value) -> Value {
        if shape.sort != VectorSort::Mask {
            return elements;
        }
        let (widened, zero) = (self.resize(Kind::Byte, shape.lane, elements), self.splat_bits(shape.lane, 0));
        let is_false = self.packed(Packed::Compare(Test::Equal), shape.lane, &[widened, zero]);
        self.not_lanes(is_false)
    }

    pub fn lanes_to_elements(&mut self, shape: VectorShape, lanes: Value) -> Value {
        if shape.sort != VectorSort::Mask {
            return lanes;
        }
        let bytes = self.resize(shape.lane, Kind::Byte, lanes);
        self.lanewise_with(Binary::And, Kind::Byte, bytes, 1)
    }

    /// What a `Wrap` that has turned out to be needed does.
    pub fn make_wrapper(&mut self, wrapper: Wrapper, lanes: Value, state: Option<StateId>) -> Value {
        let (elements, length) = (self.lanes_to_elements(wrapper.shape, lanes), self.int(wrapper.shape.lanes.into()));
        let (array, start) =
            (self.emit(Op::New(wrapper.array), Ty::Ref, &[length]), self.constant(Ty::Long, layout::ARRAY_DATA as i64));
        self.packed(Packed::Store(wrapper.padded_size()), wrapper.shape.lane, &[array, start, elements]);
        let object = self.emit(Op::New(wrapper.class), Ty::Ref, &[]);
        (self.graph[array].state, self.graph[object].state) = (state, state);
        self.emit(Op::store(Location::Field(wrapper.field)), Ty::Void, &[object, array]);
        self.emit(Op::ConstructorFence, Ty::Void, &[object]);
        object
    }
}
