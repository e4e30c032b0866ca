//! The signature-polymorphic methods that only find their target and jump to it. Only the JDK's lambda forms call
//! these, and never with a null handle or with a member that is not resolved.

use crate::arch::linkers;
use crate::code::stub_memory;
use crate::{Implementation, Method, Result, Thread, errors, known};

impl Implementation {
    /// `invokeBasic`.
    pub fn handle_linker(t: &mut Thread) -> Result<Implementation> {
        let offsets = known::offsets_to_target(t)?;
        install(t, &linkers::to_method(0, &offsets))
    }

    /// `linkToStatic`, whose argument at `position` is a `MemberName`.
    pub fn member_linker(t: &mut Thread, position: usize) -> Result<Implementation> {
        let [_, _, from_member @ ..] = known::offsets_to_target(t)?;
        install(t, &linkers::to_method(position, &from_member))
    }

    /// `linkToSpecial`, or if it `selects` by the receiver `linkToVirtual` and `linkToInterface`. A call with a null
    /// receiver goes on to `on_null`, which is never unloaded.
    pub fn instance_linker(t: &mut Thread, position: usize, selects: bool, on_null: &Method) -> Result<Implementation> {
        let [_, _, from_member @ ..] = known::offsets_to_target(t)?;
        install(t, &linkers::to_instance_method(position, &from_member, selects, on_null.id))
    }

    /// `linkToNative`, whose argument at `position` has the address of a [downcall's](crate::foreign) stub at `offset`.
    pub fn native_linker(t: &mut Thread, position: usize, offset: usize) -> Result<Implementation> {
        install(t, &linkers::to_stub(position, offset))
    }
}

fn install(t: &mut Thread, code: &[u8]) -> Result<Implementation> {
    stub_memory::add(code).map(Implementation::Stub).ok_or_else(|| t.throw(errors::OUT_OF_MEMORY, "no room for a stub"))
}
