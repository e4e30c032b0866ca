//! Calls from C to Java, and making objects.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Class, Handle, Method, Result, Thread, Value, errors, text};

use crate::env::{JMethod, Text, enter, enter_typed, from_c};
use crate::x86_64::{Returned, VaList};

const INSTANTIATION_EXCEPTION: &str = "java/lang/InstantiationException";

/// One of the forms in which C passes a method's arguments.
pub trait ArgumentList {
    fn reader(self) -> impl FnMut(Kind) -> u64;
}

impl ArgumentList for &VaList {
    fn reader(self) -> impl FnMut(Kind) -> u64 {
        // Reading a copy leaves the caller's list fit for another call, as on HotSpot.
        let mut list = self.clone();
        // SAFETY: C passes the arguments that the method takes.
        move |kind| unsafe { list.next(kind) }
    }
}

/// `const jvalue *`.
#[repr(transparent)]
pub struct Array(*const u64);

impl ArgumentList for Array {
    fn reader(self) -> impl FnMut(Kind) -> u64 {
        let mut indices = 0..;
        // SAFETY: as above.
        move |_| unsafe { self.0.add(indices.next().unwrap_or(0)).read_volatile() }
    }
}

fn gather(method: &Method, receiver: Handle, list: impl ArgumentList) -> Vec<Value> {
    let receiver = (!method.is_static()).then_some(Value::Ref(receiver));
    let (parameters, mut read) = (method.argument_kinds().skip(receiver.iter().len()), list.reader());
    receiver.into_iter().chain(parameters.map(|kind| from_c(kind, read(kind)))).collect()
}

/// An object that C has not asked for gets no local reference, which nobody would delete.
fn result<const WANTS_OBJECT: bool>(value: Value) -> Value {
    match value {
        Value::Ref(object) if !WANTS_OBJECT => (!object.is_null()).into(),
        _ => value,
    }
}

/// Serves static methods too: their class is where the receiver would be.
pub extern "C" fn call<A: ArgumentList, const WANTS_OBJECT: bool>(
    env: Thread,
    receiver: Handle,
    method: JMethod,
    list: A,
) -> Returned {
    enter_typed(env, |t| {
        let method = method.get(t)?;
        t.invoke(method, &gather(method, receiver, list)).map(result::<WANTS_OBJECT>)
    })
}

pub extern "C" fn call_nonvirtual<A: ArgumentList, const WANTS_OBJECT: bool>(
    env: Thread,
    receiver: Handle,
    _class: Handle,
    method: JMethod,
    list: A,
) -> Returned {
    enter_typed(env, |t| {
        let (method, receiver) = (method.get(t)?, receiver.non_null(t)?);
        t.call(method, &gather(method, receiver, list)).map(result::<WANTS_OBJECT>)
    })
}

pub extern "C" fn new_object<A: ArgumentList>(env: Thread, class: Handle, constructor: JMethod, list: A) -> Handle {
    enter(env, |t| {
        let (class, constructor) = (class.as_class(t)?, constructor.get(t)?);
        let object = instantiate(t, class)?;
        t.call(constructor, &gather(constructor, object, list)).map(|_| object)
    })
}

variadic!(call_for_object, 3, call::<&VaList, true>);
variadic!(call_variadic, 3, call::<&VaList, false>);
variadic!(call_nonvirtual_for_object, 4, call_nonvirtual::<&VaList, true>);
variadic!(call_nonvirtual_variadic, 4, call_nonvirtual::<&VaList, false>);
variadic!(new_object_variadic, 3, new_object::<&VaList>);

pub fn instantiate(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    if !class.is_instantiable() {
        return Err(t.throw(INSTANTIATION_EXCEPTION, class.java_name()));
    }
    class.initialize(t)?;
    t.new_object(class)
}

pub extern "C" fn method_id<const IS_STATIC: bool>(
    env: Thread,
    class: Handle,
    name: Text,
    descriptor: Text,
) -> JMethod {
    enter(env, |t| {
        let (class, name, descriptor) = (class.as_class(t)?, name.get().unwrap_or(b"<init>"), descriptor.bytes());
        class.initialize(t)?;
        let method = class.find_method(name, descriptor).filter(|method| method.is_static() == IS_STATIC);
        method.map(JMethod::of).ok_or_else(|| {
            let prefix: &[u8] = if IS_STATIC { b"static " } else { b"" };
            t.throw(
                errors::NO_SUCH_METHOD,
                text::display(&[prefix, &class.descriptor(), b".", name, descriptor].concat()),
            )
        })
    })
}

jni_functions! {
    fn allocate_object(t, class: Handle) -> Handle {
        let class = class.as_class(t)?;
        instantiate(t, class)
    }
}
