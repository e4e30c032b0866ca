//! Signature-polymorphic calls: the linkers that lambda forms use, and `invoke` and its like, which the JDK links.

use std::sync::LazyLock;

use foldhash::HashMap;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{HandleKind, MemberRef};
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Call, Class, Dispatch, Global, Implementation, Method, MethodId, Result, Thread, errors};

use super::call_site::link_in_java;
use super::constant::method_type;
use crate::lang::foreign;
use crate::release::common::invoke::{
    INVOKE_BASIC, LINK_METHOD, LINK_TO_INTERFACE, LINK_TO_NATIVE, LINK_TO_SPECIAL, LINK_TO_STATIC, LINK_TO_VIRTUAL,
};

/// By the declared method, and the erased descriptor.
type Linkers = HashMap<(MethodId, Vec<u8>), &'static Method>;
static LINKERS: LazyLock<Mutex<Linkers>> = LazyLock::new(Mutex::default);

pub fn link_polymorphic(
    t: &mut Thread,
    caller: &'static Class,
    declared: &'static Method,
    member: &MemberRef<'static>,
) -> Result<Call> {
    if let Some(method) = linker(t, declared, member.descriptor)? {
        let dispatch = if method.is_static() { Dispatch::Static } else { Dispatch::Direct };
        return Ok(Call { method, dispatch, appendix: Global::NULL });
    }
    let (name, call_type) = (t.intern_mutf8(member.name)?, method_type(t, caller, member.descriptor)?);
    let kind = HandleKind::InvokeVirtual as i32;
    let call = link_in_java(t, caller, |t, outbox| {
        LINK_METHOD
            .call(t, &[caller.into(), kind.into(), declared.class.into(), name.into(), call_type.into(), outbox.into()])
    })?;
    // A direct call checks the handle for null, but initialises nothing.
    call.method.class.initialize(t)?;
    Ok(Call { dispatch: Dispatch::Direct, ..call })
}

/// The variant of `invokeBasic` or of a `linkTo` method for a descriptor. `None` for the other polymorphic methods.
pub(super) fn linker(t: &mut Thread, declared: &'static Method, descriptor: &[u8]) -> Result<Option<&'static Method>> {
    // The member name is the last argument, which the callee does not look at.
    let last = descriptor::parameters(descriptor).count().saturating_sub(1);
    let key = (declared.id, erase(descriptor));
    if let Some(&known) = LINKERS.lock().get(&key) {
        return Ok(Some(known));
    }
    let erased: &'static [u8] = key.1.clone().leak();
    let implementation = match declared.name {
        INVOKE_BASIC => Implementation::handle_linker(t)?,
        LINK_TO_STATIC => Implementation::member_linker(t, last)?,
        LINK_TO_SPECIAL | LINK_TO_VIRTUAL | LINK_TO_INTERFACE => {
            let throw = Implementation::Forward(Box::new(|t, _, _| Err(t.throw_bare(errors::NULL_POINTER))));
            let on_null = declared.variant(t, erased, throw)?;
            Implementation::instance_linker(t, last, declared.name != LINK_TO_SPECIAL, on_null)?
        }
        LINK_TO_NATIVE => foreign::linker(t, last)?,
        _ => return Ok(None),
    };
    let variant = declared.variant(t, erased, implementation)?;
    Ok(Some(*LINKERS.lock().entry(key).or_insert(variant)))
}

/// Makes each reference type `Object`, and each type narrower than `int` an `int`.
fn erase(method: &[u8]) -> Vec<u8> {
    fn basic(name: &[u8]) -> &[u8] {
        match Kind::of(name) {
            Some(Kind::Reference) => b"Ljava/lang/Object;",
            Some(kind) if kind.size() < 4 => b"I",
            _ => name,
        }
    }
    let parameters: Vec<&[u8]> = descriptor::parameters(method).map(basic).collect();
    [b"(", &parameters.concat()[..], b")", basic(descriptor::result(method))].concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn erasure_leaves_only_the_basic_types() {
        assert_eq!(super::erase(b"(ZC[JLa/B;FD)S"), b"(IILjava/lang/Object;Ljava/lang/Object;FD)I");
        assert_eq!(super::erase(b"(J)V"), b"(J)V");
    }
}
