//! `Unsafe`'s access to objects, fields and threads. Its callers vouch for the offsets and addresses that they pass.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst, fence};
use std::time::Duration;

use grimsey_bytecode::MemoryOrder;
use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::barrier;
use grimsey_runtime::compiler::Access;
use grimsey_runtime::{Arguments, Class, Handle, Implementation, Method, Result, Thread, Value, errors, known, layout};

use super::{class_loader, memory};
use crate::bind::clock;
use crate::lang::{reflect, threads};

pub fn implement(name: &str, method: &'static Method) -> Option<Implementation> {
    if method.descriptor.starts_with(b"(Ljava/lang/Object;J") {
        let exchanged = name.strip_prefix("compareAndExchange").and(method.result_kind());
        if let Some(kind) = exchanged {
            return Some(Implementation::Native(Box::new(move |t, _, arguments| {
                guarded(t, arguments, Some(kind), move |t| exchange(t, arguments, kind).unwrap_or_else(|found| found))
            })));
        }
        if let Some((access, kind, order)) = known::unsafe_access(name) {
            return Some(Implementation::Native(Box::new(move |t, _, arguments| {
                guarded(t, arguments, (access != Access::Get).then_some(kind), move |t| {
                    perform(t, arguments, access, kind, order)
                })
            })));
        }
    }
    Some(match name {
        "loadFence" | "storeFence" | "fullFence" => native!(|_| fence(SeqCst)),
        "objectFieldOffset0" | "staticFieldOffset0" => {
            native!(|t, _: Handle, field: Handle| i64::from(reflect::field_of(t, field)?.offset))
        }
        "objectFieldOffset1" => native!(|t, _: Handle, class: Handle, name: Handle| {
            let offset = class.as_class(t)?.field_offset(&name.obj(t).string_mutf8());
            offset.ok_or_else(|| t.throw_bare(errors::INTERNAL))? as i64
        }),
        "staticFieldBase0" => native!(|t, _: Handle, field: Handle| reflect::field_of(t, field)?.class),
        "arrayBaseOffset0" => {
            native!(|t, _: Handle, class: Handle| array_class(t, class).map(|_| layout::ARRAY_DATA as i32)?)
        }
        "arrayIndexScale0" => {
            native!(|t, _: Handle, class: Handle| array_class(t, class)?.element_kind().size() as i32)
        }
        "shouldBeInitialized0" => native!(|t, _: Handle, class: Handle| !class.as_class(t)?.is_initialized()),
        "ensureClassInitialized0" => native!(|t, _: Handle, class: Handle| class.as_class(t)?.initialize(t)?),
        "allocateInstance" => native!(|t, _: Handle, class: Handle| {
            let class = class.as_class(t)?;
            if !class.is_instantiable() {
                let error = if class == known::CLASS.get(t)? {
                    "java/lang/IllegalAccessException"
                } else {
                    "java/lang/InstantiationException"
                };
                return Err(t.throw(error, class.java_name()));
            }
            class.initialize(t)?;
            t.new_object(class)?
        }),
        "defineClass0" => native!(|t,
                                   _: Handle,
                                   name: Handle,
                                   array: Handle,
                                   start: i32,
                                   length: i32,
                                   loader: Handle,
                                   domain: Handle| {
            let bytes = class_loader::bytes_of(t, array, start, length)?;
            class_loader::define(t, loader, name, bytes, domain, Handle::NULL)?
        }),
        "throwException" => native!(|t, _: Handle, exception: Handle| {
            let exception = exception.non_null(t)?;
            Err::<(), _>(t.throw_object(exception))?
        }),
        "park" => native!(|t, _: Handle, is_absolute: bool, time: i64| {
            let amount = time.max(0) as u64;
            t.park(match time {
                _ if is_absolute => Some(Duration::from_millis(amount).saturating_sub(clock::wall_clock())),
                0 => None,
                _ => Some(Duration::from_nanos(amount)),
            })?
        }),
        "unpark" => native!(|t, _: Handle, thread: Handle| {
            if threads::CLASS.is_instance(t, thread)?
                && let Some(state) = threads::state_of(t, thread)
            {
                state.unpark();
            }
        }),
        _ => return None,
    })
}

fn array_class(t: &mut Thread, class: Handle) -> Result<&'static Class> {
    Some(class.as_class(t)?)
        .filter(|class| class.component().is_some())
        .ok_or_else(|| t.throw_bare("java/io/InvalidClassException"))
}

/// Without an object, the address may be in a mapped file.
#[inline]
fn guarded(
    t: &mut Thread,
    arguments: Arguments,
    stores: Option<Kind>,
    work: impl FnOnce(&Thread) -> u64 + Copy,
) -> Result<Value> {
    let thread = &*t;
    let bits = match (arguments.object(t, 1), stores) {
        (Some(_), Some(Kind::Reference)) => {
            let address = target(t, arguments);
            Some(barrier::write_range(address..address + 4, || work(t)))
        }
        (Some(_), _) => Some(work(t)),
        (None, _) => t.try_access(|| work(thread)),
    };
    bits.map(Value::Prim).ok_or_else(|| t.throw_bus_error())
}

/// The address that the object and the offset, arguments 1 and 2, name.
fn target(t: &Thread, arguments: Arguments) -> usize {
    memory::address(t, arguments.handle(t, 1), arguments.bits(t, 2) as i64) as usize
}

/// Returns bits, which a native method may do for a reference too, as no safepoint follows.
fn perform(t: &Thread, arguments: Arguments, access: Access, kind: Kind, order: MemoryOrder) -> u64 {
    let (address, value) = (target(t, arguments), arguments.bits(t, 3));
    macro_rules! as_type {
        ($type:ty) => {
            match access {
                // SAFETY: the caller vouches for the address.
                Access::Get => unsafe { (address as *const $type).read_unaligned() as u64 },
                Access::CompareAndSet => exchange(t, arguments, kind).is_ok().into(),
                Access::Put => {
                    // SAFETY: the caller vouches for the address.
                    unsafe { (address as *mut $type).write_unaligned(value as $type) };
                    if order == MemoryOrder::Volatile {
                        fence(SeqCst);
                    }
                    0
                }
            }
        };
    }
    match kind {
        Kind::Boolean if access == Access::Get => (as_type!(u8) != 0).into(),
        Kind::Boolean | Kind::Byte => as_type!(i8),
        Kind::Char => as_type!(u16),
        Kind::Short => as_type!(i16),
        Kind::Int | Kind::Float | Kind::Reference => as_type!(u32),
        Kind::Long | Kind::Double => as_type!(u64),
    }
}

/// Either way, the result is what was found.
fn exchange(t: &Thread, arguments: Arguments, kind: Kind) -> std::result::Result<u64, u64> {
    let (address, expected, new) = (target(t, arguments), arguments.bits(t, 3), arguments.bits(t, 4));
    if kind == Kind::Long {
        // SAFETY: the caller vouches for the address and its alignment.
        return unsafe { AtomicU64::from_ptr(address as *mut u64) }.compare_exchange(expected, new, SeqCst, SeqCst);
    }
    // SAFETY: as above.
    let word = unsafe { AtomicU32::from_ptr(address as *mut u32) };
    word.compare_exchange(expected as u32, new as u32, SeqCst, SeqCst).map(u64::from).map_err(u64::from)
}
