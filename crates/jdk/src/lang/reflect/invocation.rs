//! `Method.invoke` and `Constructor.newInstance`, until the JDK generates an accessor class.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::{Handle, KnownMethod, Obj, Result, Thread, Thrown, Value, errors};

use super::boxing::{boxed, throw_mismatch, unbox_as};
use super::members::{method_of, parameter_types};

static NEW_TARGET_EXCEPTION: KnownMethod =
    KnownMethod::new("java/lang/reflect/InvocationTargetException", "<init>", "(Ljava/lang/Throwable;)V");

pub fn invoke(t: &mut Thread, reflected: Handle, receiver: Handle, given: Handle) -> Result<Handle> {
    let method = method_of(t, reflected)?;
    method.class.initialize(t)?;
    let (mut target, mut arguments) = (method, Vec::new());
    if !method.is_static() {
        let class = receiver.non_null(t)?.obj(t).class();
        if !class.is_subtype_of(method.class) {
            return Err(t.throw(errors::ILLEGAL_ARGUMENT, "object is not an instance of declaring class"));
        }
        target = class.select(t, method).map_err(|_| wrap_pending(t))?;
        arguments.push(receiver.into());
    }
    convert_arguments(t, reflected, given, &mut arguments)?;
    let result = t.call(target, &arguments).map_err(|_| wrap_pending(t))?;
    boxed(t, method.result_kind(), result)
}

pub fn construct(t: &mut Thread, reflected: Handle, given: Handle) -> Result<Handle> {
    let constructor = method_of(t, reflected)?;
    let class = constructor.class;
    class.initialize(t)?;
    if !class.is_instantiable() {
        return Err(t.throw("java/lang/InstantiationException", class.java_name()));
    }
    let object = t.new_object(class)?;
    let mut arguments = vec![object.into()];
    convert_arguments(t, reflected, given, &mut arguments)?;
    t.call(constructor, &arguments).map_err(|_| wrap_pending(t))?;
    Ok(object)
}

fn convert_arguments(t: &mut Thread, reflected: Handle, given: Handle, arguments: &mut Vec<Value>) -> Result<()> {
    let types = parameter_types(t, reflected);
    if given.get(t).map_or(0, Obj::length) != types.len() {
        return Err(t.throw(errors::ILLEGAL_ARGUMENT, "wrong number of arguments"));
    }
    for (index, wanted) in types.into_iter().enumerate() {
        let argument = t.handle(given.obj(t).element(index));
        arguments.push(match wanted.kind() {
            Some(kind) if kind != Kind::Reference => unbox_as(t, argument, kind)?,
            _ if argument.get(t).is_none_or(|argument| argument.class().is_subtype_of(wanted)) => argument.into(),
            _ => return Err(throw_mismatch(t)),
        });
    }
    Ok(())
}

fn wrap_pending(t: &mut Thread) -> Thrown {
    let cause = t.take_exception();
    NEW_TARGET_EXCEPTION.construct(t, &[cause.into()]).map_or_else(|thrown| thrown, |wrapper| t.throw_object(wrapper))
}
