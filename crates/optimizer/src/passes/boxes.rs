//! What `valueOf` does, for a box that has turned out to be needed.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{FieldRef, LOWEST_SHARED_BOX};

use crate::edit::{Condition, Editor};
use crate::ir::*;

/// Takes the arguments and the state of a `Box` node, and returns the box.
pub fn expand(e: &mut Editor, field: FieldRef, args: &[Value], state: Option<StateId>) -> Value {
    let (number, cache) = (args[0], args[1]);
    let (position, length) = (e.binary_with(Binary::Sub, number, LOWEST_SHARED_BOX.into()), e.length(cache));
    let length = e.coerce(length, e.ty(number));
    let [shared, own] = e.branch(Condition::new(Test::Below, position, length), 0.5);
    let mut boxes = Values::new();
    if let Some(block) = shared {
        e.current = block;
        let index = e.coerce(position, Ty::Int);
        let found = e.emit(Op::load(Location::Element(Kind::Reference)), Ty::Ref, &[cache, index]);
        let non_null = e.non_null(found);
        e.assume(non_null);
        boxes.push(found);
    }
    if let Some(block) = own {
        e.current = block;
        let made = e.emit(Op::New(field.class()), Ty::Ref, &[]);
        e.graph[made].state = state;
        e.emit(Op::store(Location::Field(field)), Ty::Void, &[made, number]);
        e.emit(Op::ConstructorFence, Ty::Void, &[made]);
        boxes.push(made);
    }
    e.merge(&shared.into_iter().chain(own).collect::<Vec<_>>(), &[boxes])[0]
}
