//! Reflection without method handles, on the releases whose accessors are built on them.
//!
//! Starting `java.lang.invoke` costs a short run more than all its reflection does, and a handle that is no constant is
//! slow to call. So each method or constructor gets a small hidden class at its first reflective call, as each shape of
//! field does. There is no native stage before that: it would be a second path, and its frame would pin a virtual thread.
//!
//! What such a class cannot do is left to the JDK: the members of a hidden class, which nothing can name, and methods
//! that ask who their caller is.

use foldhash::HashMap;
use grimsey_bytecode::descriptor;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Definition, Handle, Implementation, KnownMethod, Loader, Method, Result, Thread, Value};

use super::members::{field_of, method_of};
use crate::bind::around;
use crate::lang::invoke::spun;
use crate::release::common::reflection::FIELD_TYPE;
use crate::release::jdk21::accessors::{
    FieldShape, NEEDS_NATIVE_ACCESSOR, NEW_CONSTRUCTOR_ACCESSOR, NEW_FIELD_ACCESSOR, NEW_METHOD_ACCESSOR, OFFSET,
    OWNER, TYPE, helpers_of, invoker,
};

const NO_HANDLE: Value = Value::Ref(Handle::NULL);

/// A side table of a loader: the accessors' classes, by the serial numbers of the host and of the method's class, and the
/// method's index. The JDK forgets its accessors when memory is short, and asks again.
#[derive(Default)]
struct Invokers(Mutex<HashMap<(u64, u64, u32), &'static Class>>);

static FIELD_ACCESSORS: Mutex<Vec<(FieldShape, &'static Class)>> = Mutex::new(Vec::new());

/// `make` gives an accessor, or nothing if the JDK is to.
fn factory(make: fn(&mut Thread, &[Value]) -> Result<Option<Handle>>) -> Option<Implementation> {
    Some(around(move |t, original, arguments| match make(t, arguments)? {
        Some(accessor) => Ok(accessor.into()),
        None => t.call(original, arguments),
    }))
}

pub fn for_method(_: &'static Method) -> Option<Implementation> {
    factory(|t, arguments| {
        let (reflected, is_caller_sensitive) = (arguments[0], arguments[1].int() != 0);
        if is_caller_sensitive || NEEDS_NATIVE_ACCESSOR.call(t, &[reflected])?.int() != 0 {
            return Ok(None);
        }
        let method = method_of(t, reflected.handle())?;
        let Some(class) = invoker_of(t, method.class, method)? else { return Ok(None) };
        instantiate(t, class, &NEW_METHOD_ACCESSOR, &[reflected, NO_HANDLE, false.into()]).map(Some)
    })
}

pub fn for_constructor(_: &'static Method) -> Option<Implementation> {
    factory(|t, arguments| {
        if NEEDS_NATIVE_ACCESSOR.call(t, arguments)?.int() != 0 {
            return Ok(None);
        }
        let made = method_of(t, arguments[0].handle())?.class;
        constructor_accessor(t, made, arguments[0])
    })
}

/// Deserialisation runs a superclass's constructor on an instance of a subclass.
pub fn for_serialization(_: &'static Method) -> Option<Implementation> {
    factory(|t, arguments| {
        let (made, constructor) = (arguments[0].handle().as_class(t)?, method_of(t, arguments[1].handle())?);
        let owner = constructor.class;
        let has_parameters = descriptor::parameters(constructor.descriptor).next().is_some();
        let is_nameable = std::ptr::eq(owner.loader, made.loader)
            || (!has_parameters && owner.loader.is_boot() && made.loader.introduce(t, owner)?);
        if !made.is_subtype_of(owner) || owner.is_hidden || !is_nameable {
            return Ok(None);
        }
        constructor_accessor(t, made, arguments[1])
    })
}

fn constructor_accessor(t: &mut Thread, made: &'static Class, reflected: Value) -> Result<Option<Handle>> {
    if !made.is_instantiable() {
        return Ok(None);
    }
    let constructor = method_of(t, reflected.handle())?;
    let Some(class) = invoker_of(t, made, constructor)? else { return Ok(None) };
    instantiate(t, class, &NEW_CONSTRUCTOR_ACCESSOR, &[reflected, NO_HANDLE]).map(Some)
}

/// The class that calls `method`, which lies beside `host`. Initialises that, as the JDK would.
fn invoker_of(t: &mut Thread, host: &'static Class, method: &'static Method) -> Result<Option<&'static Class>> {
    if host.is_hidden {
        return Ok(None);
    }
    host.initialize(t)?;
    let (Invokers(invokers), key) = (host.home.side_table(), (host.serial, method.class.serial, method.index));
    if let Some(&known) = invokers.lock().get(&key) {
        return Ok(Some(known));
    }
    // A loader of the program's need not find these, and must not notice that they are wanted.
    for name in helpers_of(method) {
        let helper = Loader::boot().resolve(t, name.as_bytes())?;
        if !host.loader.introduce(t, helper)? {
            return Ok(None);
        }
    }
    let name = [host.name, format!("$$Accessor${}", method.index).as_bytes()].concat();
    let Some(file) = invoker(&name, method, host) else { return Ok(None) };
    let class = spun::define_beside(t, host, file, None, true)?;
    Ok(Some(*invokers.lock().entry(key).or_insert(class)))
}

pub fn for_field(_: &'static Method) -> Option<Implementation> {
    factory(|t, arguments| {
        let (reflected, is_read_only) = (arguments[0], arguments[1].int() != 0);
        let field = field_of(t, reflected.handle())?;
        field.class.initialize(t)?;
        let (is_static, is_volatile) = (field.is_static(), field.is_volatile());
        let Some(class) = field_accessor(t, FieldShape { kind: field.kind, is_static, is_volatile, is_read_only })?
        else {
            return Ok(None);
        };
        let arguments = [reflected, NO_HANDLE, NO_HANDLE, is_read_only.into(), is_static.into()];
        let accessor = instantiate(t, class, &NEW_FIELD_ACCESSOR, &arguments)?;
        let (object, at) = (accessor.obj(t), |name| class.field_offset(name).expect("the VM has written the class"));
        object.set_ref(at(OWNER), field.class.handle().get(t));
        object.set_ref(at(TYPE), FIELD_TYPE.of(reflected.handle().obj(t)));
        object.set(at(OFFSET), i64::from(field.offset));
        Ok(Some(accessor))
    })
}

fn field_accessor(t: &mut Thread, shape: FieldShape) -> Result<Option<&'static Class>> {
    if let Some(known) = FIELD_ACCESSORS.lock().iter().find(|known| known.0 == shape) {
        return Ok(Some(known.1));
    }
    let Some(file) = shape.accessor() else { return Ok(None) };
    let class = spun::define(t, file, Definition { hidden: true, ..Definition::new(Loader::boot(), "reflection") })?;
    FIELD_ACCESSORS.lock().push((shape, class));
    Ok(Some(class))
}

/// The classes have no constructors of their own.
fn instantiate(t: &mut Thread, class: &'static Class, inherited: &KnownMethod, arguments: &[Value]) -> Result<Handle> {
    class.initialize(t)?;
    let (constructor, accessor) = (inherited.get(t)?, t.new_object(class)?);
    t.call(constructor, &[&[accessor.into()], arguments].concat())?;
    Ok(accessor)
}
