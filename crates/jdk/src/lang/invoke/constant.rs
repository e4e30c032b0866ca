//! Method types, method handles and dynamic constants, and the arguments of bootstrap methods.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Bootstrapped, Constant, HandleKind, HandleRef, MemberRef};
use grimsey_runtime::known::OBJECT;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Global, Handle, Result, Thread, Value, constant_value, errors};

use crate::lang::reflect::boxing::{boxed, unbox_as};
use crate::lang::reflect::class_array;
use crate::release::common::invoke::{FIND_TYPE, LINK_HANDLE};
use crate::release::{Bootstrap, release};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Handle(u8, MemberRef<'static>),
    Dynamic(u32, u64),
}

/// A constant, or the `LinkageError` that making it threw. The class holds the objects.
#[derive(Clone, Copy)]
enum Outcome {
    Bits(u64),
    Object(Global),
    Failed(Global),
}

/// A side table of a loader: its classes' constants, by serial number and key. Each method has its own symbols, but a
/// constant is the same for all the methods of a class.
#[derive(Default)]
struct Made(Mutex<HashMap<(u64, Key), Outcome>>);

pub fn make_constant(t: &mut Thread, caller: &'static Class, constant: &Constant<'static>) -> Result<Value> {
    match constant {
        Constant::MethodType(descriptor) => method_type(t, caller, descriptor).map(Value::from),
        Constant::MethodHandle(handle) => method_handle(t, caller, *handle),
        Constant::Dynamic(site) => {
            // Each file that a class has had numbers its constants in its own way.
            let content =
                if caller.is_redefined() { xxhash_rust::xxh3::xxh3_64(format!("{site:?}").as_bytes()) } else { 0 };
            once(t, caller, Key::Dynamic(site.index, content), |t| dynamic_constant(t, caller, site))
        }
        plain => constant_value(t, caller, plain),
    }
}

/// Threads may race to make a constant, and all get the first outcome.
fn once(
    t: &mut Thread,
    caller: &'static Class,
    key: Key,
    make: impl FnOnce(&mut Thread) -> Result<Value>,
) -> Result<Value> {
    let Made(made) = caller.home.side_table();
    let known = made.lock().get(&(caller.serial, key)).copied();
    let outcome = match known {
        Some(outcome) => outcome,
        None => {
            let outcome = match make(t) {
                Ok(Value::Ref(object)) => Outcome::Object(caller.hold(t, object)),
                Ok(Value::Prim(bits)) => Outcome::Bits(bits),
                Err(_) => Outcome::Failed(caller.hold(t, t.catch(errors::LINKAGE)?)),
            };
            *made.lock().entry((caller.serial, key)).or_insert(outcome)
        }
    };
    match outcome {
        Outcome::Bits(bits) => Ok(Value::Prim(bits)),
        Outcome::Object(object) => Ok(object.into()),
        Outcome::Failed(error) => Err(t.throw_object(error.handle())),
    }
}

/// The type that a field descriptor or `V` means to `caller`, if it may use it.
fn resolve_type(t: &mut Thread, caller: &'static Class, name: &[u8]) -> Result<&'static Class> {
    match Kind::of(name) {
        Some(Kind::Reference) => caller.resolve_class(t, descriptor::class_name(name)),
        _ => caller.loader.resolve_type(t, name),
    }
}

/// The parameter types of a method descriptor, and its result type.
pub(super) fn resolve_types(
    t: &mut Thread,
    caller: &'static Class,
    method: &[u8],
) -> Result<(Vec<&'static Class>, &'static Class)> {
    let parameters = descriptor::parameters(method).map(|name| resolve_type(t, caller, name)).collect::<Result<_>>()?;
    Ok((parameters, resolve_type(t, caller, descriptor::result(method))?))
}

pub(super) fn method_type(t: &mut Thread, caller: &'static Class, method: &[u8]) -> Result<Handle> {
    let (parameters, result) = resolve_types(t, caller, method)?;
    let parameters = class_array(t, &parameters)?;
    Ok(FIND_TYPE.call(t, &[result.into(), parameters.into()])?.handle())
}

/// The handle as a class file would have it. DEX does not tell interfaces apart, and may call any nest mate directly.
pub(super) fn in_class_file_terms(
    caller: &'static Class,
    named: &'static Class,
    handle: HandleRef<'static>,
) -> HandleRef<'static> {
    if !caller.is_dex() {
        return handle;
    }
    let is_private =
        || named.find_method(handle.member.name, handle.member.descriptor).is_some_and(|method| method.is_private());
    let dispatching = if named.is_interface() { HandleKind::InvokeInterface } else { HandleKind::InvokeVirtual };
    let kind = match handle.kind {
        HandleKind::InvokeVirtual => dispatching,
        HandleKind::InvokeSpecial if named != caller && is_private() => dispatching,
        kind => kind,
    };
    HandleRef { kind, on_interface: Some(named.is_interface()), ..handle }
}

fn method_handle(t: &mut Thread, caller: &'static Class, handle: HandleRef<'static>) -> Result<Value> {
    once(t, caller, Key::Handle(handle.kind as u8, handle.member), |t| {
        let named = caller.resolve_class(t, handle.member.class)?;
        let HandleRef { kind, member, on_interface } = in_class_file_terms(caller, named, handle);
        let is_method = member.descriptor.starts_with(b"(");
        if is_method && on_interface != Some(named.is_interface()) {
            let (wanted, found) = if named.is_interface() {
                ("InterfaceMethodRef", "MethodRef")
            } else {
                ("MethodRef", "InterfaceMethodRef")
            };
            let method = grimsey_runtime::text::source_method(Some(member.class), member.name, member.descriptor);
            let message = format!(
                "Inconsistent constant pool data in classfile for class {}. \
                 Method '{method}' is CONSTANT_{found} and should be CONSTANT_{wanted}",
                named.java_name()
            );
            return Err(t.throw(errors::INCOMPATIBLE_CLASS_CHANGE, message));
        }
        let member_type = if is_method {
            method_type(t, caller, member.descriptor)?
        } else {
            resolve_type(t, caller, member.descriptor)?.handle()
        };
        let name = t.intern_mutf8(member.name)?;
        LINK_HANDLE.call(t, &[caller.into(), (kind as i32).into(), named.into(), name.into(), member_type.into()])
    })
}

fn dynamic_constant(t: &mut Thread, caller: &'static Class, site: &Bootstrapped<'static>) -> Result<Value> {
    t.check_stack()?;
    let arguments = bootstrap_arguments(t, caller, site, |t| Ok(resolve_type(t, caller, site.descriptor)?.handle()))?;
    let constant = (release().link_constant)(t, arguments)?;
    match Kind::of(site.descriptor) {
        Some(Kind::Reference) | None => Ok(constant),
        Some(kind) => unbox_as(t, constant.handle(), kind),
    }
}

pub(super) fn bootstrap_arguments(
    t: &mut Thread,
    caller: &'static Class,
    site: &Bootstrapped<'static>,
    site_type: impl FnOnce(&mut Thread) -> Result<Handle>,
) -> Result<Bootstrap> {
    let bootstrap = method_handle(t, caller, site.bootstrap)?;
    let (name, site_type) = (t.intern_mutf8(site.name)?, site_type(t)?);
    let mut rest = Handle::NULL;
    if !site.arguments.is_empty() {
        let parameters: Vec<_> = descriptor::parameters(site.bootstrap.member.descriptor).skip(3).collect();
        let element = OBJECT.get(t)?;
        rest = t.new_array_from(element, site.arguments.iter().enumerate(), |t, (index, constant)| {
            let parameter = if caller.is_dex() { parameters.get(index).or(parameters.last()) } else { None };
            let value = constant_value(t, caller, constant)?;
            boxed(t, kind_of(constant, parameter.copied()), value)
        })?;
    }
    Ok(Bootstrap { caller, index: site.index as i32, method: bootstrap, name, site_type, arguments: rest })
}

/// In DEX an `Int` may stand for a narrower value, which only the type of its `parameter` shows.
fn kind_of(constant: &Constant, parameter: Option<&[u8]>) -> Option<Kind> {
    match constant {
        Constant::Int(_) => {
            let wanted = parameter.and_then(|name| Kind::of(name.strip_prefix(b"[").unwrap_or(name)));
            wanted.filter(|kind| kind.size() < 4).or(Some(Kind::Int))
        }
        Constant::Long(_) => Some(Kind::Long),
        Constant::Float(_) => Some(Kind::Float),
        Constant::Double(_) => Some(Kind::Double),
        Constant::Dynamic(site) => Kind::of(site.descriptor),
        _ => Some(Kind::Reference),
    }
}
