//! Writes proxies' classes on the releases that would start their class-file API for that, which is over a hundred
//! classes. Every program that reads an annotation makes a proxy.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::spin::{self, ProxyMethod};
use grimsey_bytecode::{MemberRef, access};
use grimsey_runtime::known::OBJECT;
use grimsey_runtime::{Class, Handle, Implementation, KnownMethod, Method, Obj, Result, Thread, Value};

use super::members::method_of;
use crate::bind::around;
use crate::lang::loading::with_slashes;
use crate::release::common::reflection::{METHOD, METHOD_RETURN_TYPE};
use crate::release::jdk25::SAVES_PROXIES;

static TO_ARRAY: KnownMethod = KnownMethod::new("java/util/List", "toArray", "()[Ljava/lang/Object;");
static METHODS: KnownMethod = KnownMethod::new("java/lang/Class", "getMethods", "()[Ljava/lang/reflect/Method;");
static IS_SET: KnownMethod = KnownMethod::new("java/lang/Boolean", "getBoolean", "(Ljava/lang/String;)Z");

/// A method that the proxy must have.
struct Wanted {
    method: &'static Method,
    /// The first of the proxy's supertypes to have it.
    supertype: &'static Class,
    /// `None` for `Object`'s methods, until an interface repeats them.
    result: Option<&'static Class>,
    /// What all of the supertypes that have it allow it to throw.
    exceptions: Vec<&'static Class>,
}

/// The JDK's generator runs for what is unusual or wrong, and has the words for it.
pub fn generator(_: &'static Method) -> Option<Implementation> {
    Some(around(|t, original, arguments| match generate(t, arguments)? {
        Some(file) => t.new_primitive_array(Kind::Byte, &file).map(Value::from),
        None => {
            initialize_late(t, original.class)?;
            t.call(original, arguments)
        }
    }))
}

/// The generator's initialiser starts the class-file API, and so has been put off. No other code uses its fields.
fn initialize_late(t: &mut Thread, generator: &'static Class) -> Result<()> {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    t.lock(generator.handle());
    let outcome = match generator.declared_method(b"<clinit>", b"()V") {
        Some(initializer) if !IS_DONE.load(Relaxed) => initializer.original(t).and_then(|it| t.call(it, &[])).map(drop),
        _ => Ok(()),
    };
    IS_DONE.store(outcome.is_ok(), Relaxed);
    t.unlock(generator.handle()).and(outcome)
}

fn generate(t: &mut Thread, arguments: &[Value]) -> Result<Option<Vec<u8>>> {
    let &[_loader, name, interfaces, flags] = arguments else { return Ok(None) };
    let property = t.new_string(SAVES_PROXIES)?;
    if IS_SET.call(t, &[property.into()])?.int() != 0 {
        return Ok(None);
    }
    let interfaces = TO_ARRAY.call(t, &[interfaces])?.handle();
    let interfaces = classes_in(interfaces.get(t));
    let wanted = wanted_methods(t, &interfaces)?;
    if !have_compatible_results(&wanted) {
        return Ok(None);
    }
    let describe = |Wanted { method, supertype, exceptions, .. }: &Wanted| ProxyMethod {
        member: MemberRef { class: supertype.name, name: method.name, descriptor: method.descriptor },
        is_varargs: method.flags & access::VARARGS != 0,
        exceptions: exceptions.iter().map(|class| class.name).collect(),
    };
    let (name, methods) = (with_slashes(name.handle().obj(t).string_mutf8()), wanted.iter().map(describe));
    let interfaces: Vec<_> = interfaces.iter().map(|class| class.name).collect();
    Ok(spin::proxy(&name, flags.int() as u16, &interfaces, &methods.collect::<Vec<_>>()))
}

fn classes_in(array: Option<Obj>) -> Vec<&'static Class> {
    array
        .into_iter()
        .flat_map(|all| (0..all.length()).filter_map(move |at| all.element(at)))
        .map(Obj::as_class)
        .collect()
}

fn wanted_methods(t: &mut Thread, interfaces: &[&'static Class]) -> Result<Vec<Wanted>> {
    let object = OBJECT.get(t)?;
    let of_object = object.methods().iter().filter(|it| matches!(it.name, b"hashCode" | b"equals" | b"toString"));
    let mut wanted: Vec<_> =
        of_object.map(|method| Wanted { method, supertype: object, result: None, exceptions: Vec::new() }).collect();
    let mut positions: HashMap<_, _> =
        wanted.iter().map(|it| (it.method.name, it.method.descriptor)).zip(0..).collect();
    for &supertype in interfaces {
        let all = METHODS.call(t, &[supertype.into()])?.handle();
        for index in 0..all.obj(t).length() {
            let reflected: Handle = t.handle(all.obj(t).element(index));
            let method = method_of(t, reflected)?;
            if method.is_static() {
                continue;
            }
            let result = METHOD_RETURN_TYPE.of(reflected.obj(t)).map(Obj::as_class);
            let exceptions = classes_in(METHOD.exception_types.of(reflected.obj(t)));
            let position = *positions.entry((method.name, method.descriptor)).or_insert(wanted.len());
            match wanted.get_mut(position) {
                Some(earlier) => {
                    earlier.exceptions = allowed_by_both(&earlier.exceptions, &exceptions);
                    earlier.result = result;
                }
                None => wanted.push(Wanted { method, supertype, result, exceptions }),
            }
        }
    }
    Ok(wanted)
}

fn allowed_by_both(first: &[&'static Class], second: &[&'static Class]) -> Vec<&'static Class> {
    let allows = |all: &[&'static Class], class: &'static Class| all.iter().any(|&it| class.is_subtype_of(it));
    let mut both = Vec::new();
    for &class in second.iter().chain(first) {
        if allows(first, class) && allows(second, class) && !both.contains(&class) {
            both.push(class);
        }
    }
    both
}

/// Among methods that differ only in their results, one result must be a subtype of all.
fn have_compatible_results(wanted: &[Wanted]) -> bool {
    let mut groups = HashMap::<_, Vec<_>>::default();
    for Wanted { method, result, .. } in wanted {
        let parameters = &method.descriptor[..method.descriptor.len() - descriptor::result(method.descriptor).len()];
        groups.entry((method.name, parameters)).or_default().push(*result);
    }
    let fits_all = |results: &[Option<&'static Class>], one: &'static Class| {
        !one.is_primitive() && results.iter().all(|other| other.is_some_and(|other| one.is_subtype_of(other)))
    };
    groups.values().all(|results| results.len() == 1 || results.iter().flatten().any(|one| fits_all(results, one)))
}
